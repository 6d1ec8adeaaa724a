//! Converts jumps to labels. A flow has no jumps, so one forwards becomes a condition around what it skips, and one
//! backwards becomes a loop. That is possible only where they nest like blocks.

use super::names;
use crate::selenium::blocks::OpenBlock;
use crate::selenium::source::Command;
use crate::selenium::walk::Walk;

const CROSSES: &str = "a jump leads into or out of a condition, a loop or another jump here. Use `if` and `while`.";

impl Walk<'_> {
    pub(super) fn jump(
        &mut self,
        command: &Command,
        all: &[Command],
        index: usize,
        open: &mut Vec<OpenBlock>,
    ) -> Result<(), String> {
        let label = destination(command).unwrap_or(command.target.trim());
        let is_to = |block: &OpenBlock, label: &str| block.label.as_deref() == Some(label);
        let condition = if command.command == "gotoif" { command.target.trim().trim_end_matches(';') } else { "true" };
        if command.command == "label" {
            while open.last().is_some_and(|block| is_to(block, label)) {
                self.block("end", "", None, index, open)?;
            }
            if open.extract_if(.., |block| is_to(block, label)).count() > 0 {
                return Err(CROSSES.to_owned());
            }
            let mut jumps_back = all[index..].iter().filter(|later| destination(later) == Some(label));
            return jumps_back.try_for_each(|_| self.block("do", "", Some(label), index, open));
        }
        let mut places = all.iter().enumerate().filter(|(_, other)| label_of(other) == Some(label));
        let (Some((place, _)), None) = (places.next(), places.next()) else {
            return Err(format!("the test must have exactly one label \"{label}\". Correct the name."));
        };
        if place < index {
            return match open.last() {
                Some(block) if block.command == place => self.block("repeatIf", condition, None, index, open),
                _ => Err(CROSSES.to_owned()),
            };
        }
        // A jump over the place that an earlier jump leads to is the `else` of that one.
        let next = all.get(index + 1).and_then(label_of).filter(|next| *next != label && condition == "true");
        let is_else = |block: &OpenBlock| !block.has_else && next.is_some_and(|next| is_to(block, next));
        if open.last().is_some_and(is_else) {
            self.block("else", "", Some(label), index, open)
        } else {
            self.block("if", &format!("!({condition})"), Some(label), index, open)
        }
    }

    /// Converts a control flow command. `label` marks the block that it opens as a jump's.
    fn block(
        &mut self,
        name: &str,
        condition: &str,
        label: Option<&str>,
        index: usize,
        open: &mut Vec<OpenBlock>,
    ) -> Result<(), String> {
        self.convert_control_flow(name, &Command { target: condition.to_owned(), ..Command::default() }, index, open)?;
        if let (Some(label), Some(block)) = (label, open.last_mut()) {
            block.label = Some(label.to_owned());
        }
        Ok(())
    }

    /// Reports the jumps that are still open where a condition or loop ends, and forgets them so that it can end.
    pub(super) fn close_crossing_jumps(&mut self, open: &mut Vec<OpenBlock>) {
        if std::iter::from_fn(|| open.pop_if(|block| block.label.is_some())).count() > 0 {
            self.error(CROSSES);
        }
    }
}

fn label_of(command: &Command) -> Option<&str> {
    command.command.trim().eq_ignore_ascii_case("label").then(|| command.target.trim())
}

fn destination(command: &Command) -> Option<&str> {
    match names::plain(&command.command).0.as_str() {
        "goto" | "gotolabel" => Some(command.target.trim()),
        "gotoif" => Some(command.value.trim()),
        _ => None,
    }
}
