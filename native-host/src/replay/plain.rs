//! Runs the steps that need neither a page nor a screen, such as `wait`, `set` and `repeat`.

use std::time::Duration;

use serde_json::Value;
use surefoot_core::flow::{Action, Amount};

use super::variables::{Scope, text_of};
use super::{Replay, expect};
use crate::outcome::Failure;

const LONGEST_WAIT: Duration = Duration::from_secs(24 * 60 * 60);

impl Replay<'_> {
    /// Runs such a step. For a loop, returns whether another iteration starts.
    pub(super) async fn take_plain(&mut self, action: &Action, scope: Scope) -> Result<bool, Failure> {
        let round = self.course.rounds();
        match action {
            Action::Wait { ms } => tokio::time::sleep(Duration::from_millis(number(ms)?).min(LONGEST_WAIT)).await,
            Action::Set { variable, value, json } => {
                let text = self.plan.text(value);
                let parse = || {
                    serde_json::from_str(text).map_err(|error| {
                        Failure::test(format!("The value is not JSON: {error}.")).with_remedy("Correct the step.")
                    })
                };
                self.variables.store(scope, variable, if *json { parse()? } else { text.into() });
            }
            Action::AssertVariable { variable, text } => {
                expect::variable(&text_of(&self.value_of(variable, scope)?), text)?
            }
            Action::Repeat { times } => return Ok(round < number(times)?),
            Action::ForEach { list, variable } => {
                let Value::Array(items) = self.value_of(list, scope)? else {
                    return Err(Failure::test(format!("The variable \"{list}\" holds no list."))
                        .with_remedy("Give it one with a script, or with `set` and `json`."));
                };
                let Some(item) = items.into_iter().nth(round as usize) else { return Ok(false) };
                self.variables.store(scope, variable, item);
            }
            // A `log` step has nothing to do, because its message is its title.
            _ => {}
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
