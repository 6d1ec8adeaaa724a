//! What a step without a fingerprint teaches, made fit to be written into a flow.

use surefoot_core::flow::{Effect, escape_variables, reference};
use surefoot_core::target::Target;

use super::variables::Variables;
use crate::secrets::Secrets;

/// What a step acted on, and what it caused.
#[derive(Clone, Debug)]
pub struct Lesson {
    /// The step's position in its flow.
    pub index: usize,
    pub target: Target,
    /// Whether the step's own selectors reach that same element.
    pub is_same_element: bool,
    /// Where a drag ended.
    pub to: Option<Target>,
    pub effect: Option<Effect>,
}

impl Lesson {
    /// `None` if the target cannot be told without a secret.
    pub(super) fn fit_for_a_flow(self, secrets: &Secrets, variables: &Variables) -> Option<Lesson> {
        let fit = |mut target: Target| {
            let is_whole = target.leave_out(&|text| secrets.redact(text) != text);
            let mut target = Some(target.escaped()).filter(|_| is_whole)?;
            // Text that a variable supplied must follow the variable when that changes.
            target.rewrite_texts(&mut |text| {
                if let Some((name, _)) =
                    variables.known().find(|(_, value)| !value.is_empty() && escape_variables(value) == *text)
                {
                    *text = reference(name);
                }
            });
            Some(target)
        };
        let (target, to) = (fit(self.target)?, self.to.and_then(fit));
        let mut effect = self.effect;
        effect
            .iter_mut()
            .flat_map(|effect| &mut effect.navigates)
            .filter(|url| secrets.redact(url) != **url)
            .for_each(String::clear);
        Some(Lesson { target, to, effect, ..self })
    }
}
