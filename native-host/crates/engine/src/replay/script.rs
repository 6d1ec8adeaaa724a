//! Runs a flow's own JavaScript: scripts, conditions, and expressions that a step waits for.

use serde_json::Value;
use surefoot_base::outcome::Failure;
use surefoot_core::flow::{Action, CheckAction, ControlAction, MAX_ROUNDS, rewrite_script};
use surefoot_core::probe::Purpose;
use surefoot_core::target::Target;
use surefoot_driver::{BrowserError, Tab};

use super::expect;
use super::ready::{Halt, misrouted};
use super::step_run::StepRun;
use crate::heal::TargetFinder;

impl StepRun<'_, '_> {
    pub async fn try_script(&mut self) -> Result<(), Halt> {
        let (code, frames) = self.step.action.script().ok_or_else(misrouted)?;
        // The line break ends a trailing `//` comment in the code, which would otherwise swallow the closing brackets.
        let condition = format!("return !!(await ({}\n));", code.trim_end().trim_end_matches(';'));
        let round = self.replay.control_flow.rounds();
        match &self.step.action {
            Action::Control(ControlAction::Script { variable, .. }) => {
                let value = match self.run(code, frames, variable.is_some()).await? {
                    Ok(outcome) => outcome.map_err(thrown)?,
                    // The script ran and the page went away. Count that as success, because a retry would run it twice.
                    Err(BrowserError::Gone | BrowserError::Closed) => Value::Null,
                    Err(error) => return Err(error.into()),
                };
                variable.iter().for_each(|name| self.replay.variables.store(self.planned.scope, name, value.clone()));
            }
            Action::Check(CheckAction::AssertScript { .. }) => {
                expect::script(self.run(&condition, frames, true).await??)?
            }
            Action::Control(ControlAction::While { at_least_once: true, .. }) if round == 0 => {}
            action => {
                self.enters = self.run(&condition, frames, true).await??.map_err(thrown)? == true;
                if let Action::Control(ControlAction::While { limit, .. }) = action
                    && self.enters
                    && round >= limit.unwrap_or(MAX_ROUNDS)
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
        require_scripts(self.tab)?;
        let way = Target { frames: frames.to_vec(), ..Target::default() };
        let mut finder =
            TargetFinder::new(self.tab, &way, self.inspect_options(Purpose::Inspect), self.replay.options.heal_options);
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

pub fn require_scripts(tab: &Tab) -> Result<(), Failure> {
    if !tab.capabilities().scripts {
        return Err(Failure::environment("Without the debugger, no script can run in the page.")
            .with_remedy("Run this flow with `surefoot run`."));
    }
    Ok(())
}

fn thrown(error: String) -> Failure {
    Failure::test(format!("The script failed: {}.", error.trim_end_matches('.')))
        .with_remedy("Correct the script, or the steps before it.")
}
