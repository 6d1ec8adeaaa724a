//! Detects that the agent is stuck: it repeats the same actions on the same page, or fails turn after turn.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

const WARN_AT: usize = 3;
const MAX_FAILURES: usize = 5;

#[derive(Default)]
pub struct LoopDetector {
    /// How often each turn has occurred, by a hash of the page and the actions taken on it.
    turns: HashMap<u64, usize>,
    failures: usize,
}

#[derive(Debug, PartialEq)]
pub enum Verdict {
    GoOn,
    Warn,
    Looping,
    KeepsFailing,
}

impl LoopDetector {
    /// Records a turn. `seen` is the observation that the turn began with, and `done` holds the titles of its calls.
    pub fn note(&mut self, seen: &str, done: &[String], has_failed: bool) -> Verdict {
        // Control numbers such as `[5]` are left out of the hash, because a page gets new ones on each visit.
        let mut hasher = DefaultHasher::new();
        for line in seen.lines().map(str::trim) {
            line.strip_prefix('[')
                .and_then(|rest| rest.split_once("] "))
                .map_or(line, |(_, rest)| rest)
                .hash(&mut hasher);
        }
        done.hash(&mut hasher);
        let times = self.turns.entry(hasher.finish()).or_default();
        *times += 1;
        self.failures = if has_failed { self.failures + 1 } else { 0 };
        match *times {
            _ if self.failures >= MAX_FAILURES => Verdict::KeepsFailing,
            WARN_AT => Verdict::Warn,
            times if times > WARN_AT => Verdict::Looping,
            _ => Verdict::GoOn,
        }
    }
}
