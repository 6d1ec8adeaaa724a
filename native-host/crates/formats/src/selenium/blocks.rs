//! Converts Selenium's conditions and loops.

use surefoot_core::flow::{Action, ControlAction};

use super::source::{Command, Dialect};
use super::walk::Walk;

const DEEPEST_BLOCK: usize = 32;

/// A condition or loop that has not ended.
pub struct OpenBlock {
    pub command: usize,
    step: usize,
    pub has_else: bool,
    /// For a block that stands for a jump, the label that it jumps to.
    pub label: Option<String>,
}

impl Walk<'_> {
    pub fn convert_control_flow(
        &mut self,
        name: &str,
        command: &Command,
        index: usize,
        open: &mut Vec<OpenBlock>,
    ) -> Result<(), String> {
        use ControlAction::*;
        let has_condition = ["if", "elseIf", "while", "repeatIf"].contains(&name);
        let condition = if has_condition { self.condition(&command.target) } else { String::new() };
        let limit = command.value.trim().parse().ok();
        let opener = open.last().map(|open| &self.steps[open.step].action);
        let (is_an_if, is_a_do) = (
            matches!(opener, Some(Action::Control(If { .. }))),
            matches!(opener, Some(Action::Control(While { at_least_once: true, .. }))),
        );
        if let "elseIf" | "else" = name {
            let block = open.last_mut().filter(|block| is_an_if && !block.has_else);
            block.ok_or("it follows no `if` or `elseIf` that is still open. Move it.")?.has_else = name == "else";
            self.facts.next_branch();
            let action = if name == "else" {
                Action::Control(Else {})
            } else {
                Action::Control(ElseIf { condition, frames: self.frames()? })
            };
            return self.add(action);
        }
        if let "end" | "repeatIf" = name {
            let block = open.pop_if(|_| is_a_do == (name == "repeatIf"));
            let block = block.ok_or("it closes nothing: `repeatIf` closes a `do`, and `end` the others. Remove it.")?;
            if is_a_do {
                self.steps[block.step].action =
                    Action::Control(While { condition, at_least_once: true, limit, frames: self.frames()? });
                self.steps[block.step].tab = self.window()?;
            }
            self.add(Action::Control(End {}))?;
            let can_repeat = self.facts.close_block(!block.has_else && !is_a_do);
            let problem = "the loop ends in another frame or window than it begins in, or changes the name of a \
                test that it runs. Go back before its end.";
            return if can_repeat || is_an_if { Ok(()) } else { Err(problem.to_owned()) };
        }
        if open.len() == DEEPEST_BLOCK {
            return Err(format!("conditions and loops nest at most {DEEPEST_BLOCK} deep. Split the test."));
        }
        self.facts.open_block();
        let action = match name {
            "if" => self.frames().map(|frames| Action::Control(If { condition, frames })),
            "while" => {
                self.frames().map(|frames| Action::Control(While { condition, at_least_once: false, limit, frames }))
            }
            "do" => Ok(Action::Control(While { condition, at_least_once: true, limit, frames: Vec::new() })),
            "times" => self.amount(&command.target).map(|times| Action::Control(Repeat { times })),
            _ => {
                let list = self.names.read(&command.target);
                self.names.store(&command.value).map(|variable| Action::Control(ForEach { list, variable }))
            }
        };
        // A block that cannot be converted is opened anyway, so that its `end` does not cause a second error.
        let stand_in = action.clone().unwrap_or(Action::Control(If { condition: String::new(), frames: Vec::new() }));
        self.note_value(&stand_in, command);
        let added = self.add(stand_in);
        open.push(OpenBlock { command: index, step: self.steps.len() - 1, has_else: false, label: None });
        action.and(added)
    }

    /// Reports a bad condition without failing the command, so that its block still opens or closes.
    fn condition(&mut self, written: &str) -> String {
        let condition = match self.names.dialect {
            _ if written.trim().is_empty() => Err("it has no condition. Give it one.".to_owned()),
            Dialect::Side => Ok(self.names.script(written)),
            dialect => self.expression(written, dialect != Dialect::UiVision),
        };
        condition.unwrap_or_else(|problem| {
            self.error(&problem);
            String::new()
        })
    }
}
