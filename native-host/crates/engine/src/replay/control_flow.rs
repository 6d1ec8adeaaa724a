//! Control flow: decides which step runs next, following conditions and loops.

use std::collections::BTreeMap;

use surefoot_core::flow::{Action, Block, ControlAction};
use surefoot_formats::flat_flow::PlannedStep;

/// The run's position in the plan and its loop counters. Steps are identified by their index in the plan.
pub struct ControlFlow<'a> {
    steps: &'a [PlannedStep],
    blocks: &'a [Option<Block>],
    next: usize,
    /// For each running loop, how many iterations it has started.
    pub rounds: BTreeMap<usize, u64>,
    /// Set once a failure has stopped the run. The remaining steps are only reported as skipped.
    pub has_stopped: bool,
}

impl<'a> ControlFlow<'a> {
    pub fn new(steps: &'a [PlannedStep], blocks: &'a [Option<Block>]) -> ControlFlow<'a> {
        let mut control_flow = ControlFlow { steps, blocks, next: 0, rounds: BTreeMap::new(), has_stopped: false };
        control_flow.go_to(0, false);
        control_flow
    }

    pub fn upcoming(&self) -> Option<(usize, &'a PlannedStep)> {
        Some((self.next, self.steps.get(self.next)?))
    }

    /// How many iterations the upcoming loop has run so far.
    pub fn rounds(&self) -> u64 {
        self.rounds.get(&self.next).copied().unwrap_or_default()
    }

    /// Returns the suffix for the title of the upcoming condition or loop, such as ": yes" or ": round 2".
    pub fn verdict(&self, enters: bool) -> String {
        match (self.is_loop(self.next), enters) {
            (true, true) => format!(": round {}", self.rounds() + 1),
            (true, false) => ": done".to_owned(),
            (false, _) => format!(": {}", if enters { "yes" } else { "no" }),
        }
    }

    /// Moves past the upcoming step. For a condition or a loop, `enters` says whether its body runs.
    pub fn advance(&mut self, enters: bool) {
        let at = self.next;
        match self.blocks[at].filter(|_| !self.has_stopped) {
            Some(block) if self.is_loop(at) && !enters => {
                self.rounds.remove(&at);
                self.go_to(block.end + 1, false);
            }
            Some(block) if !enters => self.go_to(block.next, true),
            _ => {
                if self.is_loop(at) {
                    *self.rounds.entry(at).or_default() += 1;
                }
                self.go_to(at + 1, false);
            }
        }
    }

    /// Moves to the first executable step from `at`, passing `else`, `end` and comments. `seeks_a_branch` means that no
    /// branch of the current `if` has run yet.
    pub fn go_to(&mut self, mut at: usize, mut seeks_a_branch: bool) {
        while let Some(planned) = self.steps.get(at) {
            let is_past_its_branch = !std::mem::take(&mut seeks_a_branch);
            at = match (&planned.step.action, self.blocks[at].filter(|_| !self.has_stopped)) {
                (Action::Control(ControlAction::ElseIf { .. } | ControlAction::Else {}), Some(block))
                    if is_past_its_branch =>
                {
                    block.end + 1
                }
                (Action::Control(ControlAction::End {}), Some(block)) if self.is_loop(block.start) => block.start,
                (
                    Action::Control(ControlAction::Else {} | ControlAction::End {} | ControlAction::Comment { .. }),
                    _,
                ) => at + 1,
                _ => break,
            };
        }
        self.next = at;
    }

    fn is_loop(&self, at: usize) -> bool {
        matches!(
            self.steps[at].step.action,
            Action::Control(ControlAction::While { .. } | ControlAction::Repeat { .. } | ControlAction::ForEach { .. })
        )
    }
}
