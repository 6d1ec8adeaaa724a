//! Which step comes next: conditions and loops.

use std::collections::BTreeMap;

use surefoot_core::flow::{Action, Block};

use super::calls::Planned;

/// Steps are known by their position in the plan.
pub struct Course<'a> {
    steps: &'a [Planned],
    blocks: &'a [Option<Block>],
    next: usize,
    /// For each loop under way, how many rounds it has begun.
    rounds: BTreeMap<usize, u64>,
    /// A step has failed, so the rest are only listed.
    pub has_stopped: bool,
}

impl<'a> Course<'a> {
    pub fn new(steps: &'a [Planned], blocks: &'a [Option<Block>]) -> Course<'a> {
        let mut course = Course { steps, blocks, next: 0, rounds: BTreeMap::new(), has_stopped: false };
        course.go_to(0, false);
        course
    }

    pub fn upcoming(&self) -> Option<(usize, &'a Planned)> {
        Some((self.next, self.steps.get(self.next)?))
    }

    /// How many rounds the upcoming loop has had.
    pub fn rounds(&self) -> u64 {
        self.rounds.get(&self.next).copied().unwrap_or_default()
    }

    /// What the upcoming condition or loop decided, for its title.
    pub fn verdict(&self, enters: bool) -> String {
        match (self.is_loop(self.next), enters) {
            (true, true) => format!(": round {}", self.rounds() + 1),
            (true, false) => ": done".to_owned(),
            (false, _) => format!(": {}", if enters { "yes" } else { "no" }),
        }
    }

    /// Moves on from the upcoming step. `enters` is what a condition or a loop decided.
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

    /// Goes past what is no step to take. With `seeks_a_branch`, no branch of this `if` has been taken yet.
    fn go_to(&mut self, mut at: usize, mut seeks_a_branch: bool) {
        while let Some(planned) = self.steps.get(at) {
            let is_past_its_branch = !std::mem::take(&mut seeks_a_branch);
            at = match (&planned.step.action, self.blocks[at].filter(|_| !self.has_stopped)) {
                (Action::ElseIf { .. } | Action::Else {}, Some(block)) if is_past_its_branch => block.end + 1,
                (Action::End {}, Some(block)) if self.is_loop(block.start) => block.start,
                (Action::Else {} | Action::End {} | Action::Comment { .. }, _) => at + 1,
                _ => break,
            };
        }
        self.next = at;
    }

    fn is_loop(&self, at: usize) -> bool {
        matches!(self.steps[at].step.action, Action::While { .. } | Action::Repeat { .. } | Action::ForEach { .. })
    }
}
