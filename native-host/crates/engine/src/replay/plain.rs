//! Runs the steps that need neither a page nor a screen, such as `wait`, `set` and `repeat`.

use std::time::Duration;

use serde_json::Value;
use surefoot_base::outcome::Failure;
use surefoot_core::flow::{Action, Amount, CheckAction, ControlAction};
use surefoot_formats::variables::{Scope, text_of};

use super::expect;
use super::ready::misrouted;
use super::state::Replay;

const LONGEST_WAIT: Duration = Duration::from_secs(24 * 60 * 60);

impl Replay<'_> {
    /// Runs such a step. For a loop, returns whether another iteration starts.
    #[deny(clippy::wildcard_enum_match_arm)]
    pub(super) async fn take_without_page(&mut self, action: &Action, scope: Scope) -> Result<bool, Failure> {
        use CheckAction::*;
        use ControlAction::*;
        let round = self.control_flow.rounds();
        match action {
            Action::Control(Wait { ms }) => {
                tokio::time::sleep(Duration::from_millis(number(ms)?).min(LONGEST_WAIT)).await
            }
            Action::Control(Set { variable, value, json }) => {
                let text = &*self.plan.text(value);
                let parse = || {
                    serde_json::from_str(text).map_err(|error| {
                        Failure::test(format!("The value is not JSON: {error}.")).with_remedy("Correct the step.")
                    })
                };
                self.variables.store(scope, variable, if *json { parse()? } else { text.into() });
            }
            Action::Check(AssertVariable { variable, text }) => {
                expect::variable(&text_of(&self.value_of(variable, scope)?), text)?
            }
            Action::Control(Repeat { times }) => return Ok(round < number(times)?),
            Action::Control(ForEach { list, variable }) => {
                let Value::Array(items) = self.value_of(list, scope)? else {
                    return Err(Failure::test(format!("The variable \"{list}\" holds no list."))
                        .with_remedy("Give it one with a script, or with `set` and `json`."));
                };
                let Some(item) = items.into_iter().nth(round as usize) else { return Ok(false) };
                self.variables.store(scope, variable, item);
            }
            // The message of a `log` step is its title, and the others only mark a place in the flow.
            Action::Control(Log { .. } | Comment { .. } | Do { .. } | Else {} | End {}) => {}
            Action::Check(_)
            | Action::Tab(_)
            | Action::Input(_)
            | Action::Control(Call { .. } | Script { .. } | If { .. } | ElseIf { .. } | While { .. }) => {
                return Err(misrouted());
            }
        }
        Ok(true)
    }

    fn value_of(&mut self, name: &str, scope: Scope) -> Result<Value, Failure> {
        self.variables.get(name, scope).map_err(|problem| Failure::test(format!("It cannot be read: {problem}")))
    }
}

fn number(amount: &Amount) -> Result<u64, Failure> {
    amount.get().ok_or_else(|| {
        Failure::test(format!("\"{amount}\" is not a whole number.")).with_remedy("Check the step that stores it.")
    })
}
