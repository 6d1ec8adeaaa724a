//! Ensures that a secret is typed only on the origin that it belongs to.

use surefoot_base::outcome::Failure;
use surefoot_core::flow::{Action, Step, TabAction, secret_reference};
use url::Url;

use super::Plan;

/// The origins on which a step may type its secrets. An empty list allows every origin.
#[derive(Clone, Default)]
pub struct Origins(Vec<String>);

impl Origins {
    /// Allows the step's own `origin`. If it has none, allows the base URL's origin and the last origin that the flow
    /// named before this step.
    pub fn of(step: &Step, last_named: Option<&String>, plan: &Plan) -> Origins {
        let own = step
            .origin
            .as_deref()
            .map(|origin| plan.base.resolve(origin).map_or(origin.to_owned(), |url| of(url.as_str())));
        let home = Some(plan.base.home()).filter(|home| !home.is_empty());
        Origins(own.map_or_else(|| home.into_iter().chain(last_named.cloned()).collect(), |own| vec![own]))
    }

    /// Fails unless the origin is allowed. `address` is the URL or origin of the document that would get the secret.
    pub fn check(&self, address: &str) -> Result<(), Failure> {
        let origin = of(address);
        let is_it = |allowed: &String| *allowed == origin || allowed.replacen("http://", "https://", 1) == origin;
        if self.0.is_empty() || self.0.iter().any(is_it) {
            return Ok(());
        }
        Err(Failure {
            expected: self.0.last().cloned(),
            actual: Some(origin.clone()),
            ..Failure::test("The secret was not typed, because the page is on another origin than it belongs to.")
                .with_remedy(format!("If {origin} is meant to get it, give the step that as its `origin`."))
        })
    }
}

/// Returns the URL's origin. For a local file or an invalid URL, that is `null`.
pub fn of(address: &str) -> String {
    Url::parse(address).map_or("null".to_owned(), |url| url.origin().ascii_serialization())
}

/// The origin that a step opens, or led to at recording.
pub fn named_by(step: &Step, plan: &Plan) -> Option<String> {
    let opened = if let Action::Tab(TabAction::Navigate { url }) = &step.action { Some(url) } else { None };
    let led_to = step.effect.as_ref().and_then(|effect| effect.navigates.as_ref()).filter(|url| !url.is_empty());
    plan.base.resolve(led_to.or(opened)?).ok().map(|url| of(url.as_str()))
}

/// Returns a `navigate` step's URL with the values of the secrets that the `written` step refers to filled in.
pub fn with_secrets(address: &str, written: &Step, plan: &Plan) -> String {
    written.secrets_in_address().fold(address.to_owned(), |address, name| {
        // A token copied from a URL is already percent-encoded, so `%` is not encoded again.
        let value: String = url::form_urlencoded::byte_serialize(plan.secrets.value(name).as_bytes()).collect();
        address.replace(&secret_reference(name), &value.replace("%25", "%"))
    })
}
