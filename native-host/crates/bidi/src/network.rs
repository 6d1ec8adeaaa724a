//! Reads the protocol's network events, and answers those that pause a request.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use surefoot_base::settings::proxies_in_environment;
use surefoot_base::threads::lock;
use surefoot_core::traffic::{Request, RequestKind};
use surefoot_driver::now;
use surefoot_driver::sign_in::{BLANK_PAGE, BLANK_PAGE_HTML, site_origin};
use surefoot_driver::support::connection::text;
use surefoot_driver::support::requests::{Outgoing, Progress, Requests, without_query};
use surefoot_driver::support::rules::ChallengeAnswer;
use url::Url;

use crate::context::{Context, DEFAULT_CONTEXT};
use crate::tab::BidiTab;

/// What an event means for the list of requests.
pub enum RequestEvent {
    Sent(Box<Request>, [String; 2]),
    Redirected(u16, String),
    Answered(u16, String),
    /// With the status and the media type, for a response that was not reported before.
    Finished(Option<(u16, String)>),
    Lost(String),
    Cancelled,
    Content(String),
}

impl RequestEvent {
    /// Returns the request that changed.
    pub fn apply<'a>(&self, id: &str, requests: &'a mut Requests) -> Option<&'a Request> {
        let progress = match self {
            // Firefox announces a request again after a redirect or a sign-in.
            RequestEvent::Sent(..) if requests.is_open(id) => return None,
            RequestEvent::Sent(request, frames) => return requests.begin((**request).clone(), frames.clone(), None),
            RequestEvent::Content(content) => return requests.read_content(id, content),
            RequestEvent::Redirected(status, to) => Progress::Redirected { status: *status, to },
            RequestEvent::Answered(status, media_type) => Progress::Answered { status: *status, media_type },
            RequestEvent::Finished(late) => {
                late.iter()
                    .for_each(|(status, kind)| _ = RequestEvent::Answered(*status, kind.clone()).apply(id, requests));
                Progress::Finished
            }
            RequestEvent::Lost(error) => Progress::Lost(error),
            RequestEvent::Cancelled => Progress::Cancelled,
        };
        requests.note(id, progress, None, now())
    }
}

impl BidiTab {
    pub fn read_request_event(&self, method: &str, params: &Value) -> Option<RequestEvent> {
        let answer = || Some((status_of(params)?, text(&params["response"]["mimeType"])));
        let answer = || answer().map(|(status, kind)| (status, kind.split(';').next().unwrap_or_default().to_owned()));
        // The browser may yet sign in and send the request again.
        let is_a_challenge = matches!(status_of(params), Some(401 | 407));
        Some(match (method, redirect_of(params)) {
            ("network.beforeRequestSent", _) => self.read_sent(params)?,
            ("network.responseStarted", None) if !is_a_challenge => {
                answer().map(|it| RequestEvent::Answered(it.0, it.1))?
            }
            ("network.responseCompleted", Some(to)) => RequestEvent::Redirected(status_of(params)?, to),
            ("network.responseCompleted", None) => RequestEvent::Finished(answer().filter(|_| is_a_challenge)),
            ("network.fetchError", _) if is_cancelled(params) => RequestEvent::Cancelled,
            ("network.fetchError", _) => RequestEvent::Lost(text(&params["errorText"])),
            _ => return None,
        })
    }

    fn read_sent(&self, params: &Value) -> Option<RequestEvent> {
        let (frame, body) = (text(&params["context"]), bytes(&params["request"]["body"]));
        let sent = outgoing(&params["request"], body.as_deref());
        let kind = self.kind_of(params, &sent)?;
        let mut request = Request {
            id: text(&params["request"]["request"]),
            page: without_query(sent.url),
            began: params["timestamp"].as_f64().unwrap_or(f64::MAX).min(now()),
            ..sent.summary(kind)
        };
        if kind == RequestKind::Script {
            request.page = self.activity.borrow().frames.get(&frame).map(|it| without_query(&it.url))?;
            request.document = lock(&self.navigations).document_of(&frame);
            lock(&self.triggers).describe(&mut request, sent.method, sent.url);
        }
        Some(RequestEvent::Sent(request.into(), [self.id.clone(), frame]))
    }

    /// `None` for a type of resource that is only shown, or that no script waits for.
    fn kind_of(&self, params: &Value, sent: &Outgoing) -> Option<RequestKind> {
        match params["navigation"].is_string() {
            true if params["context"] == *self.id => Some(RequestKind::Page),
            true => Some(RequestKind::Frame),
            false if sent.header("access-control-request-method").is_some() => None,
            false => is_from_a_script(params).then_some(RequestKind::Script),
        }
    }

    /// Answers a `network.beforeRequestSent` event that has paused its request.
    pub fn decide_request(&self, context: &Context, params: &Value) {
        let (id, body) = (text(&params["request"]["request"]), bytes(&params["request"]["body"]));
        let (connection, sent) = (self.connection.clone(), outgoing(&params["request"], body.as_deref()));
        if sent.url.ends_with(BLANK_PAGE) {
            let headers = [header(("content-type".to_owned(), "text/html".to_owned()))];
            let body = json!({ "type": "string", "value": BLANK_PAGE_HTML });
            let page = json!({ "request": id, "statusCode": 200, "headers": headers, "body": body });
            return connection.notify(&None, "network.provideResponse", page);
        }
        let headers = context.rules.headers_for(&sent).map(|all| all.into_iter().map(header).collect::<Value>());
        let request = id.clone();
        context.rules.decide_request(id, self.kind_of(params, &sent), &sent, move |accept| match accept {
            true => {
                connection.notify(&None, "network.continueRequest", json!({ "request": request, "headers": headers }))
            }
            false => connection.notify(&None, "network.failRequest", json!({ "request": request })),
        });
    }
}

impl Context {
    /// Answers a `network.authRequired` event.
    pub fn answer_challenge(&self, params: &Value) {
        let request = text(&params["request"]["request"]);
        let asker = match status_of(params) {
            Some(407) => self.proxy_for(&text(&params["request"]["url"])),
            _ => site_origin(&text(&params["request"]["url"])),
        };
        let is_attended = self.id == DEFAULT_CONTEXT && lock(&self.recording).is_some();
        let mut answer = match self.rules.answer_challenge(request.clone(), asker.unwrap_or_default(), is_attended) {
            ChallengeAnswer::Prompt => json!({ "action": "default" }),
            ChallengeAnswer::Cancel => json!({ "action": "cancel" }),
            ChallengeAnswer::Credentials(own) => {
                let credentials = json!({ "type": "password", "username": own.username, "password": own.password });
                json!({ "action": "provideCredentials", "credentials": credentials })
            }
        };
        answer["request"] = request.into();
        self.connection.notify(&None, "network.continueWithAuth", answer);
    }

    /// The event does not say which proxy asks, and its password must go to no other.
    fn proxy_for(&self, url: &str) -> Option<String> {
        let (is_secure, network) = (url.starts_with("https:") || url.starts_with("wss:"), &self.network);
        let variables = [if is_secure { "https_proxy" } else { "http_proxy" }, "all_proxy"];
        let in_variable = |wanted: &str| proxies_in_environment().find(|(name, _)| name.eq_ignore_ascii_case(wanted));
        let own = network.certificate_proxy.clone().filter(|_| is_secure);
        own.or(network.proxy.as_ref().map(|proxy| proxy.url.clone()))
            .or_else(|| variables.into_iter().find_map(in_variable).map(|(_, proxy)| proxy.server))
    }

    /// Gives the run's permissions to the origin of a page that is about to load. The protocol has no "any origin".
    pub fn permit(&self, url: &str) {
        let Some(origin) = site_origin(url).filter(|origin| !lock(&self.permitted).contains(origin)) else { return };
        for name in &lock(&self.rules.emulation).permissions {
            let grant =
                json!({ "descriptor": { "name": name }, "state": "granted", "origin": origin, "userContext": self.id });
            let reply = self.call("permissions.setPermission", grant);
            // Firefox refuses the name of a permission for which it never asks, such as `clipboard-write`.
            drop(self.prepare(async { Ok(reply.await.unwrap_or_default()) }));
        }
        lock(&self.permitted).push(origin);
    }
}

pub fn is_from_a_script(params: &Value) -> bool {
    matches!(params["request"]["initiatorType"].as_str(), Some("fetch" | "xmlhttprequest"))
        && params["request"]["destination"] == ""
}

pub fn status_of(params: &Value) -> Option<u16> {
    params["response"]["status"].as_u64()?.try_into().ok()
}

/// Whether a `network.fetchError` stands for a request that the page or Surefoot gave up.
pub fn is_cancelled(params: &Value) -> bool {
    ["ABORT", "CANCELLED", "RETARGETED"].iter().any(|word| text(&params["errorText"]).contains(word))
}

/// Where a response sends the browser next.
pub fn redirect_of(params: &Value) -> Option<String> {
    status_of(params).filter(|status| matches!(status, 301..=303 | 307 | 308))?;
    let (_, to) = headers(&params["response"]).into_iter().find(|(name, _)| name.eq_ignore_ascii_case("location"))?;
    Some(Url::parse(params["request"]["url"].as_str()?).ok()?.join(&to).ok()?.into())
}

/// Reads a `network.RequestData`.
pub fn outgoing<'a>(request: &'a Value, body: Option<&'a str>) -> Outgoing<'a> {
    Outgoing {
        method: request["method"].as_str().unwrap_or_default(),
        url: request["url"].as_str().and_then(|url| url.split('#').next()).unwrap_or_default(),
        headers: headers(request),
        body,
        has_body: request["bodySize"].as_u64() > Some(0),
    }
}

/// Those of a request or a response.
pub fn headers(message: &Value) -> Vec<(String, String)> {
    let all = message["headers"].as_array().into_iter().flatten();
    all.map(|header| (text(&header["name"]), bytes(&header["value"]).unwrap_or_default())).collect()
}

fn header((name, value): (String, String)) -> Value {
    json!({ "name": name, "value": { "type": "string", "value": value } })
}

/// Reads a `network.BytesValue`.
pub fn bytes(value: &Value) -> Option<String> {
    let written = value["value"].as_str()?;
    match value["type"] == "base64" {
        true => Some(String::from_utf8_lossy(&BASE64_STANDARD.decode(written).ok()?).into_owned()),
        false => Some(written.to_owned()),
    }
}
