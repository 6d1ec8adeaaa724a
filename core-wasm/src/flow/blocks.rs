//! Conditions and loops. Their steps are in the flow's one flat list, and an `end` step closes each block.

use super::{Action, ControlAction, FormatError};

/// How many rounds a `while` without a `limit` may take.
pub const MAX_ROUNDS: u64 = 1000;
const DEEPEST_BLOCK: usize = 32;

/// For a step that begins, divides or ends a block: the positions of the steps that it belongs with.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Block {
    pub start: usize,
    /// The next `elseIf`, `else` or `end` of the same block.
    pub next: usize,
    pub end: usize,
}

/// Returns one entry for each action, or the first error in the nesting of the blocks.
pub fn blocks<'a>(actions: impl IntoIterator<Item = &'a Action>) -> Result<Vec<Option<Block>>, FormatError> {
    let actions: Vec<&Action> = actions.into_iter().collect();
    let mut blocks = vec![None; actions.len()];
    let mut open: Vec<Vec<usize>> = Vec::new();
    for (index, action) in actions.iter().enumerate() {
        let fault = |problem: &str| FormatError::new("action", problem).in_step(index);
        match action {
            _ if action.opens_block() && open.len() == DEEPEST_BLOCK => {
                return Err(fault(&format!("conditions and loops nest at most {DEEPEST_BLOCK} deep.")));
            }
            _ if action.opens_block() => open.push(vec![index]),
            Action::Control(ControlAction::ElseIf { .. } | ControlAction::Else {}) => {
                let follows_a_condition = |parts: &&mut Vec<usize>| {
                    parts.last().is_some_and(|last| {
                        matches!(
                            actions[*last],
                            Action::Control(ControlAction::If { .. } | ControlAction::ElseIf { .. })
                        )
                    })
                };
                let parts = open.last_mut().filter(follows_a_condition);
                parts.ok_or_else(|| fault("it follows no `if` or `elseIf` that is still open. Move it."))?.push(index);
            }
            Action::Control(ControlAction::End {}) => {
                let mut parts = open.pop().ok_or_else(|| fault("this `end` closes nothing. Remove it."))?;
                parts.push(index);
                for (position, part) in parts.iter().enumerate() {
                    let next = parts.get(position + 1).copied().unwrap_or(index);
                    blocks[*part] = Some(Block { start: parts[0], next, end: index });
                }
            }
            _ => {}
        }
    }
    match open.pop() {
        Some(parts) => Err(FormatError::new("action", "no `end` closes it. Add one.").in_step(parts[0])),
        None => Ok(blocks),
    }
}
