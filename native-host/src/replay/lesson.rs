//! What a step without a fingerprint teaches, made fit to be written into a flow.

use serde_json::Value;
use surefoot_core::flow::{Effect, escape_variables, reference};
use surefoot_core::target::Target;

use super::variables::Variables;
use crate::secrets::Secrets;

/// Without these a fingerprint would stand for another control, or for any row.
const IDENTIFYING: [&str; 4] = ["name", "label", "text", "key"];
/// These hold the page's markup, never what was typed.
const MARKUP: [&str; 3] = ["tag", "role", "type"];

/// What a step acted on, and what it caused.
#[derive(Clone, Debug)]
pub struct Lesson {
    /// The step's position in its flow.
    pub index: usize,
    pub target: Target,
    /// Whether the step's own selectors reach that same element.
    pub is_same_element: bool,
    pub effect: Option<Effect>,
}

impl Lesson {
    /// `None` if the target cannot be told without a secret.
    pub(super) fn fit_for_a_flow(self, secrets: &Secrets, variables: &Variables) -> Option<Lesson> {
        let mut described = serde_json::to_value(&self.target).ok()?;
        if !leave_out_secrets(&mut described, secrets) {
            return None;
        }
        let mut target = serde_json::from_value::<Target>(described).ok()?.escaped();
        // Text that a variable supplied must follow the variable when that changes.
        target.rewrite_texts(&mut |text| {
            if let Some((name, _)) =
                variables.known().find(|(_, value)| !value.is_empty() && escape_variables(value) == *text)
            {
                *text = reference(name);
            }
        });
        let mut effect = self.effect;
        effect
            .iter_mut()
            .flat_map(|effect| &mut effect.navigates)
            .filter(|url| secrets.redact(url) != **url)
            .for_each(String::clear);
        Some(Lesson { target, effect, ..self })
    }
}

/// Drops each part that repeats a secret. Returns false if the whole cannot do without one of them.
fn leave_out_secrets(value: &mut Value, secrets: &Secrets) -> bool {
    let is_clean = |value: &Value| secrets.redact_all(value.clone()) == *value;
    let Value::Object(fields) = value else { return is_clean(value) };
    let mut is_whole = true;
    fields.retain(|name, field| {
        match field {
            _ if MARKUP.contains(&name.as_str()) || is_clean(field) => {}
            Value::Array(frames) if name == "frames" => {
                is_whole &= frames.iter_mut().all(|frame| leave_out_secrets(frame, secrets))
            }
            _ if IDENTIFYING.contains(&name.as_str()) => is_whole = false,
            Value::Array(items) => items.retain(is_clean),
            Value::Object(_) => is_whole &= leave_out_secrets(field, secrets),
            _ => return false,
        }
        true
    });
    is_whole
}
