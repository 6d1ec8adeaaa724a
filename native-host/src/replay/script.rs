//! Runs a flow's own JavaScript: scripts, conditions, and expressions that a step waits for.

use serde_json::Value;
use surefoot_core::flow::{Action, MOST_ROUNDS, rewrite_script};
use surefoot_core::probe::Purpose;
use surefoot_core::target::Target;

use super::expect;
use super::ready::Halt;
use super::step::Taking;
use crate::browser::{BrowserError, Tab};
use crate::heal::Finder;
use crate::outcome::Failure;

impl Taking<'_, '_> {
    pub async fn try_script(&mut self, code: &str, frames: &[Target]) -> Result<(), Halt> {
        // The line break ends a trailing `//` comment in the code, which would otherwise swallow the closing brackets.
        let condition = format!("return !!(await ({}\n));", code.trim_end().trim_end_matches(';'));
        let round = self.replay.course.rounds();
        match &self.step.action {
            Action::Script { variable, .. } => {
                let value = match self.run(code, frames, variable.is_some()).await? {
                    Ok(outcome) => outcome.map_err(thrown)?,
                    // The script ran and the page went away. Count that as success, because a retry would run it twice.
                    Err(BrowserError::Gone | BrowserError::Closed) => Value::Null,
                    Err(error) => return Err(error.into()),
                };
                variable.iter().for_each(|name| self.replay.variables.store(self.planned.scope, name, value.clone()));
            }
            Action::AssertScript { .. } => expect::script(self.run(&condition, frames, true).await??)?,
            Action::While { at_least_once: true, .. } if round == 0 => {}
            action => {
                self.enters = self.run(&condition, frames, true).await??.map_err(thrown)? == true;
                if let Action::While { limit, .. } = action
                    && self.enters
                    && round >= limit.unwrap_or(MOST_ROUNDS)
                {
                    return Err(Failure::test(format!("The condition still holds after {round} rounds."))
                        .with_remedy("Check the loop's steps. If it needs more rounds, raise its `limit`.")
                        .into());
                }
            }
        }
        Ok(())
    }

    /// Runs `body` in the page. The outer error means that the code did not run, the middle one that the browser failed
    /// while it ran, and the inner one that the code threw or timed out.
    async fn run(
        &mut self,
        body: &str,
        frames: &[Target],
        returns: bool,
    ) -> Result<Result<Result<Value, String>, BrowserError>, Halt> {
        needs_the_debugger(self.tab)?;
        let way = Target { frames: frames.to_vec(), ..Target::default() };
        let mut finder = Finder::new(self.tab, &way, self.lens(Purpose::Inspect), self.replay.options.means);
        let Some(place) = finder.place().await? else { return Err(expect::unmet(finder.failure())) };

        // Pass the variables' values as arguments, so that no value is ever parsed as code.
        let mut values = Vec::new();
        let body = rewrite_script(body, |name| {
            values.push(self.replay.variables.get(name, self.planned.scope).ok()?);
            Some(format!("surefootValues[{}]", values.len() - 1))
        });
        let result = if returns { "value instanceof Date ? value.toJSON() : value" } else { "null" };
        let function = format!(
            "function (surefootValues) {{ return (async function () {{\n{body}\n}}).call(window).then((value) => {result}); }}"
        );
        let document = place.document.in_page(None).await?;
        let call = tokio::time::timeout(self.timeout, document.call(function, vec![values.into()])).await;
        Ok(match call {
            Err(_) | Ok(Err(BrowserError::Unresponsive(_))) => {
                Ok(Err(format!("it did not finish within {:.0?}", self.timeout)))
            }
            Ok(outcome) => outcome,
        })
    }
}

pub fn needs_the_debugger(tab: &Tab) -> Result<(), Failure> {
    if tab.is_synthetic() {
        return Err(Failure::environment("Without the debugger, no script can run in the page.")
            .with_remedy("Run this flow with `surefoot run`."));
    }
    Ok(())
}

fn thrown(error: String) -> Failure {
    Failure::test(format!("The script failed: {}.", error.trim_end_matches('.')))
        .with_remedy("Correct the script, or the steps before it.")
}
