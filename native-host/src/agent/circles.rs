//! Noticing that the agent gets nowhere.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

const WARN_AT: usize = 3;
const MOST_FAILURES: usize = 5;

#[derive(Default)]
pub struct Circles {
    /// How often each thing was done on each page.
    turns: HashMap<u64, usize>,
    failures: usize,
}

#[derive(Debug, PartialEq)]
pub enum Verdict {
    GoOn,
    Warn,
    Circling,
    KeepsFailing,
}

impl Circles {
    /// `seen` is the observation that the turn began with, and `done` what its calls came to.
    pub fn note(&mut self, seen: &str, done: &[String], has_failed: bool) -> Verdict {
        // The same page has other numbers on each visit.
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
            _ if self.failures >= MOST_FAILURES => Verdict::KeepsFailing,
            WARN_AT => Verdict::Warn,
            times if times > WARN_AT => Verdict::Circling,
            _ => Verdict::GoOn,
        }
    }
}
