//! Sends the webhook and each job's callback. Both are signed as <https://www.standardwebhooks.com> specifies.

use std::sync::Arc;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use jiff::Timestamp;
use ring::hmac;
use serde_json::{Value, json};
use surefoot_base::outcome::Failure;
use surefoot_base::settings::{Private, Webhook, WebhookTrigger, parse_web_url};
use surefoot_base::{digest, web};
use surefoot_store::{Callback, JobRecord, JobStatus, QueueName, Ticket};
use url::Url;

use super::node::Node;

const PREFIX: &str = "whsec_";
const TIMEOUT: Duration = Duration::from_secs(15);
/// The delay doubles from one second, so webhooks are retried for about 4.5 hours and callbacks for about 4 minutes.
const WEBHOOK_RETRIES: u32 = 14;
const CALLBACK_RETRIES: u32 = 8;

pub fn check(webhook: &Webhook) -> Result<(), Failure> {
    match (&webhook.url, &webhook.secret) {
        (Some(_), None) => Err(Failure::usage("webhook.url is set, but webhook.secret is not.")
            .with_remedy("Set SUREFOOT_WEBHOOK_SECRET to whsec_ followed by what `openssl rand -base64 24` prints.")),
        (_, Some(Private(secret))) if key(secret).is_none() => {
            Err(Failure::usage("webhook.secret begins with whsec_, but the rest is not base64.")
                .with_remedy("Copy it again."))
        }
        _ => Ok(()),
    }
}

pub fn new_callback(url: &str) -> Result<Callback, Failure> {
    let url =
        parse_web_url(url).map_err(|remedy| Failure::usage(format!("The callback URL cannot be used: {remedy}.")))?;
    Ok(Callback { url: url.into(), secret: format!("{PREFIX}{}", BASE64_STANDARD.encode(digest::random_bytes()?)) })
}

pub async fn send_webhook(node: Arc<Node>, Ticket { job: id, tries }: Ticket) -> Result<(), Failure> {
    let (store, Webhook { url, secret, on }) = (&node.store, &node.settings.webhook);
    let Some(job) = store.job(&id).await?.filter(|job| job.webhook.as_deref() == Some("pending")) else {
        return Ok(());
    };
    let is_wanted = match on {
        WebhookTrigger::All => true,
        WebhookTrigger::Heals => job.status.is_bad() || job.status == JobStatus::Healed,
        WebhookTrigger::Failures => job.status.is_bad(),
    };
    let Some((Private(url), Private(secret))) = url.as_ref().zip(secret.as_ref()).filter(|_| is_wanted) else {
        return store.set_webhook_state(&id, None).await;
    };
    match post(&node, url, secret, &id, &payload(job)).await {
        Ok(()) => store.set_webhook_state(&id, Some("delivered")).await,
        Err(why) if tries < WEBHOOK_RETRIES => {
            node.log_failure(&Failure::environment(format!("The webhook did not arrive: {why}.")));
            retry(&node, QueueName::Webhooks, id, tries).await
        }
        Err(why) => {
            (node.log)(&format!("warning: The webhook for {id} was given up: {why}."));
            store.set_webhook_state(&id, Some(&why)).await
        }
    }
}

pub async fn call_back(node: Arc<Node>, Ticket { job, mut tries }: Ticket) -> Result<(), Failure> {
    while let Some((Callback { url, secret }, event)) = node.store.next_callback(&job).await? {
        let Ok(url) = url.parse() else { return node.store.drop_callback(&job).await };
        match post(&node, &url, &secret, &format!("{job}-{}", event.number), &json!(event)).await {
            Ok(()) => node.store.mark_callback_sent(&event).await.map(|()| tries = 0)?,
            Err(_) if tries < CALLBACK_RETRIES => return retry(&node, QueueName::Callbacks, job, tries).await,
            Err(why) => {
                (node.log)(&format!("warning: The callback of {job} was given up: {why}."));
                return node.store.drop_callback(&job).await;
            }
        }
    }
    Ok(())
}

/// Queues a retry with exponential backoff. The extra second is there because the queue rounds down to whole seconds.
async fn retry(node: &Node, line: QueueName, job: String, tries: u32) -> Result<(), Failure> {
    node.store.push(&line, &Ticket { job, tries: tries + 1 }, Duration::from_secs((1 << tries) + 1)).await
}

fn payload(job: JobRecord) -> Value {
    let reason = job.failure.as_ref().map(|failure| format!(" {}", failure.message)).unwrap_or_default();
    // Chat services display `text` and treat angle brackets as a link or a mention, so those are escaped.
    let text = format!("{}: {}.{reason}", job.name, job.status.word());
    let text = text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    let timestamp = job.ended_ms.and_then(|ended| Timestamp::from_millisecond(ended).ok());
    json!({ "type": format!("job.{}", job.status.word()), "timestamp": timestamp, "text": text, "data": job })
}

/// Posts a signed payload. The error message omits the URL, which may contain a credential.
async fn post(node: &Node, url: &Url, secret: &str, id: &str, payload: &Value) -> Result<(), String> {
    let (body, time) = (payload.to_string(), Timestamp::now().as_second());
    let signature = hmac::sign(&key(secret).ok_or("the secret is damaged")?, format!("{id}.{time}.{body}").as_bytes());
    let client = web::client(url, &node.settings.outgoing, |builder| {
        builder.timeout(TIMEOUT).redirect(reqwest::redirect::Policy::none())
    });
    let request =
        client.map_err(|failure| failure.message)?.post(url.clone()).header("content-type", "application/json");
    let request = request.header("webhook-id", id).header("webhook-timestamp", time);
    let request = request.header("webhook-signature", format!("v1,{}", BASE64_STANDARD.encode(signature)));
    let status = request.body(body).send().await.map_err(|error| web::root_cause(&error.without_url()))?.status();
    status.is_success().then_some(()).ok_or_else(|| format!("the receiver answered {}", status.as_u16()))
}

fn key(secret: &str) -> Option<hmac::Key> {
    let bytes = secret.strip_prefix(PREFIX).map_or(Ok(secret.into()), |encoded| BASE64_STANDARD.decode(encoded));
    Some(hmac::Key::new(hmac::HMAC_SHA256, &bytes.ok()?))
}
