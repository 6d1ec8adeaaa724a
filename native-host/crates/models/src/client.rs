//! Sends a prompt to a hosted model of any provider, with a circuit breaker, the spending cap and retries.

use std::sync::{Arc, Mutex};

use reqwest::header::HeaderValue;
use serde_json::Value;
use surefoot_base::outcome::{Failure, Usage};
use surefoot_base::secrets::{hide_from_log, keyring};
use surefoot_base::settings::{ModelPurpose, ModelSettings, Outgoing, Provider};
use surefoot_base::threads::lock;
use surefoot_base::web::is_loopback;
use url::Url;

use crate::breaker::Breaker;
use crate::budget::Budget;
use crate::http::Endpoint;
use crate::prompt::Prompt;
use crate::providers::wire_format::{MAX_OUTPUT_TOKENS, Tokens, WireFormat};
use crate::retry::{Policy, RequestFailure};
use crate::table::Model;
use crate::{ModelError, providers};

/// The dollars per million input and output tokens that count against the spending cap if a model has no known price.
const ASSUMED_PRICES: (f64, f64) = (10.0, 50.0);

pub struct Client {
    pub model: Model,
    /// Picks with a lower confidence than this are not tried.
    pub(crate) confidence_floor: f64,
    used_for: ModelPurpose,
    wire: &'static dyn WireFormat,
    endpoint: Endpoint,
    /// The API key, kept in order to remove it from error messages in which a gateway repeats it.
    key: Option<String>,
    is_local: bool,
    breaker: Breaker,
    policy: Policy,
    budget: Arc<Budget>,
}

impl Client {
    /// Creates a client without making a request. A provider's own host requires an API key, but another host may not.
    pub(crate) fn new(
        settings: &ModelSettings,
        model: Model,
        budget: Arc<Budget>,
        outgoing: &Outgoing,
    ) -> Result<Client, Failure> {
        let key = key_of(model.provider);
        Client::with_key(settings, model, budget, outgoing, key)
    }

    fn with_key(
        settings: &ModelSettings,
        model: Model,
        budget: Arc<Budget>,
        outgoing: &Outgoing,
        key: Option<String>,
    ) -> Result<Client, Failure> {
        let (wire, used_for, name) = (providers::wire(model.provider), settings.used_for, model.provider.key_name());
        let usual = Url::parse(wire.default_url()).map_err(|error| Failure::usage(error.to_string()))?;
        let (kind, base) = (used_for.word(), settings.url.as_ref().unwrap_or(&usual));
        if !matches!(base.scheme(), "http" | "https") {
            return Err(Failure::usage(format!("The {kind} URL is not an http or https URL."))
                .with_remedy(format!("Set {} or {kind}.url to one such as {usual}.", used_for.variable("url"))));
        }
        let mut headers = wire.headers();
        if let Some(key) = &key {
            let (header, text) =
                if providers::is_an_azure_deployment(base) { ("api-key", key.clone()) } else { wire.key_header(key) };
            let mut value = HeaderValue::from_str(&text).ok().filter(|_| key.is_ascii()).ok_or_else(|| {
                Failure::usage(format!("{name} holds a character that no key has."))
                    .with_remedy("Copy the key again, on one line.")
            })?;
            value.set_sensitive(true);
            headers.insert(header, value);
        } else if base.host() == usual.host() && !model.provider.is_self_hosted() {
            return Err(Failure::usage(format!("The {kind} model needs {name}, which is not set.")).with_remedy(
                format!(
                    "Set {name}, or keep it with `surefoot secret set {name}`. If {} is another provider's, set {}. Or \
                 turn {kind} off: unset {} and {kind}.model.",
                    model.id,
                    used_for.variable("provider"),
                    used_for.variable("model"),
                ),
            ));
        }
        headers.extend(settings.headers.clone().map(|own| own.0).unwrap_or_default());
        let ModelSettings { retries, backoff_min, backoff_max, confidence_floor, .. } = *settings;
        Ok(Client {
            endpoint: Endpoint::new(providers::address(wire, base), headers, settings.timeout, outgoing)?,
            is_local: is_loopback(base) || model.provider.is_self_hosted(),
            breaker: Breaker::new(settings.breaker_failures, settings.breaker_pause),
            policy: Policy { retries, backoff_min, backoff_max },
            model,
            confidence_floor,
            used_for,
            wire,
            key,
            budget,
        })
    }

    /// Returns the origin that requests go to, without any credentials in the URL.
    pub fn origin(&self) -> String {
        self.endpoint.origin()
    }

    /// Sends the prompt and parses the model's text with `read`. Billed tokens are added to `usage` even on failure.
    pub(crate) async fn ask<T>(
        &self,
        prompt: &Prompt,
        usage: &mut Usage,
        read: impl FnOnce(&str) -> Result<T, ModelError>,
    ) -> Result<T, String> {
        self.exchange(prompt, usage, read).await.map_err(|error| self.explain(&error))
    }

    /// Like `ask`, but returns the raw text, and turns an error into a `Failure` for a caller that cannot continue.
    pub async fn consult(&self, prompt: &Prompt, usage: &mut Usage) -> Result<String, Failure> {
        self.exchange(prompt, usage, |text| Ok(text.to_owned())).await.map_err(|error| match error {
            ModelError::OverBudget { .. } | ModelError::NotAdmitted(_) => Failure::test(self.explain(&error)),
            _ => Failure::environment(self.explain(&error)),
        })
    }

    async fn exchange<T>(
        &self,
        prompt: &Prompt,
        usage: &mut Usage,
        read: impl FnOnce(&str) -> Result<T, ModelError>,
    ) -> Result<T, ModelError> {
        let permit = self.breaker.admit()?;
        // A probe is not retried, because one request is enough to learn whether the API is back.
        let policy = if permit.is_probe() { Policy { retries: 0, ..self.policy } } else { self.policy };
        let (request, billed) = (self.wire.request(&self.model, prompt), Mutex::default());
        let text = policy.run(|| self.send(prompt, &request, &billed)).await;
        usage.add(*lock(&billed));
        let answer = text.and_then(|text| read(&text));
        if !matches!(answer, Err(ModelError::OverBudget { .. } | ModelError::NotAdmitted(_))) {
            permit.record(&answer);
        }
        answer
    }

    pub(crate) fn explain(&self, error: &ModelError) -> String {
        error.explain(self.used_for, self.model.provider)
    }

    /// Sends a request once, and returns the model's text.
    async fn send(&self, prompt: &Prompt, request: &Value, billed: &Mutex<Usage>) -> Result<String, RequestFailure> {
        let most = Tokens { input: prompt.most_tokens(), output: MAX_OUTPUT_TOKENS, cost: None };
        if let Some(account) = &self.budget.account {
            account.admit(&self.model.tier).await.map_err(ModelError::NotAdmitted)?;
        }
        let mut reservation = self.budget.reserve(self.charge(most))?;
        let response =
            reservation.cover(self.charge(Tokens { output: 0, ..most }), self.endpoint.post(request)).await?;
        let body = response.body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&response.body);
        let body: Value = serde_json::from_slice(body).unwrap_or_default();
        let calls = self.wire.calls(&body).filter(|_| response.is_success() && !prompt.tools.is_empty());
        let outcome =
            calls.map_or_else(|| self.wire.read(&response, &body, self.key.as_deref()), |it| Ok(it.to_string()));
        // A successful reply that reports no usage still cost money, so charge the estimate of its input.
        let unstated = outcome.is_ok().then_some(Tokens { output: 0, ..most });
        let stated = self.wire.tokens(&body);
        if let Some(tokens) = stated.or(unstated) {
            reservation.settle(self.charge(tokens));
            let Tokens { input, output, .. } = stated.unwrap_or_default();
            let usage = Usage {
                calls: 1,
                input_tokens: input,
                output_tokens: output,
                cost: stated.and_then(|_| self.cost(tokens)),
            };
            lock(billed).add(usage);
            if let Some(account) = &self.budget.account {
                account.debit(self.charge(tokens)).await;
            }
        }
        outcome.map_err(|error| response.request_failure(error))
    }

    /// Returns the cost in US dollars, if it is known.
    fn cost(&self, tokens: Tokens) -> Option<f64> {
        let prices = self.model.input_price.zip(self.model.output_price);
        tokens.cost.or(prices.or(self.is_local.then_some((0.0, 0.0))).map(|prices| price(tokens, prices)))
    }

    fn charge(&self, tokens: Tokens) -> f64 {
        self.cost(tokens).unwrap_or_else(|| price(tokens, ASSUMED_PRICES))
    }
}

pub fn key_of(provider: Provider) -> Option<String> {
    let name = provider.key_name();
    let key = std::env::var_os(&name).map(|key| key.to_string_lossy().trim().to_owned());
    key.filter(|key| !key.is_empty()).or_else(|| keyring::get(&name).ok().flatten()).inspect(|key| hide_from_log(key))
}

fn price(tokens: Tokens, (input, output): (f64, f64)) -> f64 {
    (tokens.input as f64 * input + tokens.output as f64 * output) / 1e6
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;
    use surefoot_base::outcome::FailureKind;

    fn connect(provider: &str, url: Option<&str>, key: Option<&str>) -> Result<Client, Failure> {
        let second = Duration::from_secs(1);
        let settings = ModelSettings {
            used_for: ModelPurpose::Text,
            model: "model".into(),
            provider: None,
            url: url.map(|url| url.parse().unwrap()),
            headers: None,
            timeout: second,
            retries: 0,
            backoff_min: second,
            backoff_max: second,
            breaker_failures: 1,
            breaker_pause: second,
            confidence_floor: 0.5,
            image_edge: None,
            image_tokens: None,
            answer: None,
        };
        let model = toml::from_str(&format!("id = 'model'\nprovider = '{provider}'")).unwrap();
        Client::with_key(&settings, model, Arc::new(Budget::new(1.0)), &Outgoing::default(), key.map(str::to_owned))
    }

    #[test]
    fn only_a_providers_own_host_needs_a_key() {
        for provider in ["anthropic", "openai", "openrouter"] {
            let failure = connect(provider, None, None).err().unwrap();
            assert_eq!(failure.kind, FailureKind::Usage);
            assert!(failure.remedy.unwrap().contains(&format!("{}_API_KEY", provider.to_uppercase())));
            assert!(connect(provider, Some("http://127.0.0.1:1"), None).is_ok());
        }
        assert!(connect("ollama", None, None).is_ok());
    }

    #[test]
    fn a_mangled_key_or_a_file_url_is_refused_without_showing_the_key() {
        for (url, key) in [("http://127.0.0.1:1", "made\nup"), ("http://127.0.0.1:1", "“made”"), ("file:///a", "made")]
        {
            let failure = connect("anthropic", Some(url), Some(key)).err().unwrap();
            assert_eq!(failure.kind, FailureKind::Usage);
            assert!(!format!("{failure:?}").contains("made"));
        }
    }

    #[test]
    fn a_model_without_a_price_counts_under_the_cap_unless_it_is_on_this_machine() {
        let tokens = Tokens { input: 1_000_000, output: 0, cost: None };
        let remote = connect("openai", Some("https://gateway.test"), None).unwrap();
        assert_eq!((remote.cost(tokens), remote.charge(tokens)), (None, ASSUMED_PRICES.0));
        assert_eq!(connect("openai", Some("http://127.0.0.1:1"), None).unwrap().cost(tokens), Some(0.0));
    }
}
