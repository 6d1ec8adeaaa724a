//! A secret is typed only on the origin that it belongs to.

use surefoot_core::flow::{Action, Input, Step, secret_reference};
use url::Url;

use super::Plan;
use super::ready::Halt;
use super::step::Taking;
use crate::browser::Document;
use crate::outcome::Failure;

/// Where a step may type its secrets. With none listed, it may anywhere.
#[derive(Clone, Default)]
pub struct Origins(Vec<String>);

impl Origins {
    /// The step's own `origin`. Without one: the base URL's, and the last one that the flow names before the step.
    pub fn of(step: &Step, last_named: Option<&String>, plan: &Plan) -> Origins {
        let own = step
            .origin
            .as_deref()
            .map(|origin| plan.base.resolve(origin).map_or(origin.to_owned(), |url| of(url.as_str())));
        let home = Some(plan.base.home()).filter(|home| !home.is_empty());
        Origins(own.map_or_else(|| home.into_iter().chain(last_named.cloned()).collect(), |own| vec![own]))
    }

    /// `address` is that of the document that would get the secret, or its origin.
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

/// A local file has the origin `null`.
pub fn of(address: &str) -> String {
    Url::parse(address).map_or("null".to_owned(), |url| url.origin().ascii_serialization())
}

/// The origin that a step opens, or led to at recording.
pub fn named_by(step: &Step, plan: &Plan) -> Option<String> {
    let opened = if let Action::Navigate { url } = &step.action { Some(url) } else { None };
    let led_to = step.effect.as_ref().and_then(|effect| effect.navigates.as_ref()).filter(|url| !url.is_empty());
    plan.base.resolve(led_to.or(opened)?).ok().map(|url| of(url.as_str()))
}

/// The address of a `navigate` step, with the secrets that its `written` form refers to.
pub fn with_secrets(address: &str, written: &Step, plan: &Plan) -> String {
    written.secrets_in_address().fold(address.to_owned(), |address, name| {
        // A token that was copied from an address is encoded already.
        let value: String = url::form_urlencoded::byte_serialize(plan.secrets.value(name).as_bytes()).collect();
        address.replace(&secret_reference(name), &value.replace("%25", "%"))
    })
}

impl Taking<'_, '_> {
    pub fn origins(&self) -> Origins {
        // The agent has a gate of its own, and `learn` is there to find out.
        let is_open = self.replay.is_improvising || (self.replay.options.learns && self.step.origin.is_none());
        if is_open {
            Origins::default()
        } else {
            Origins::of(self.step, self.replay.last_origin.as_ref(), self.replay.plan)
        }
    }

    /// Call this before typing into the document.
    pub async fn check_origin(&mut self, document: &Document) -> Result<(), Halt> {
        let is_secret = |input: &Input| match input {
            Input::Secret { .. } => true,
            // A variable may have been given a secret.
            Input::Text(text) => self.replay.plan.secrets.is_in(text),
        };
        if !self.step.action.is_check() && self.step.inputs().any(is_secret) {
            let origin = of(&document.view().await?.origin);
            self.origins().check(&origin)?;
            let written = if origin == self.replay.plan.base.home() { "/".to_owned() } else { origin };
            self.lesson.iter_mut().for_each(|lesson| lesson.origin = Some(written.clone()));
        }
        Ok(())
    }
}
