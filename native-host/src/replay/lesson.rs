//! What a step without a fingerprint teaches, made fit to be written into a flow.

use std::path::PathBuf;

use surefoot_core::flow::{Action, Effect, Step, escape_variables, reference};
use surefoot_core::target::Target;

use super::calls::Planned;
use super::variables::Variables;
use crate::secrets::Secrets;

/// What a step acted on, and what it caused.
#[derive(Clone, Debug)]
pub struct Lesson {
    /// The called flow that the step is in.
    pub file: Option<PathBuf>,
    /// The step's id in its flow.
    pub id: String,
    pub target: Target,
    /// Whether the step's own selectors reach that same element.
    pub is_same_element: bool,
    /// Where a drag ended.
    pub to: Option<Target>,
    pub effect: Option<Effect>,
}

impl Lesson {
    /// The error says why it cannot be written down.
    pub(super) fn fit_for_a_flow(
        self,
        planned: &Planned,
        secrets: &Secrets,
        variables: &Variables,
    ) -> Result<Lesson, &'static str> {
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
        let target = fit(self.target).ok_or("a secret is a part of what identifies it")?;
        // With the next value its selector means another element, which this fingerprint would refuse.
        let print = Target { fingerprint: target.fingerprint.clone(), ..Target::default() };
        if planned.step.action.target().is_some_and(has_variables) && !has_variables(&print) {
            return Err("a variable in its selector decides which element it is");
        }
        let to = self.to.and_then(fit);
        let mut effect = self.effect;
        effect
            .iter_mut()
            .flat_map(|effect| &mut effect.navigates)
            .filter(|url| secrets.redact(url) != **url)
            .for_each(String::clear);
        Ok(Lesson { target, to, effect, ..self })
    }
}

fn has_variables(target: &Target) -> bool {
    !Step::new(String::new(), Action::click(target.clone())).variables_used().is_empty()
}
