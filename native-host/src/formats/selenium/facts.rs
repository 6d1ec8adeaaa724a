//! What is known at a command without running the test. Selenium has a current window and frame, and each step of a
//! flow names its own, so they are followed through conditions and loops.

use std::collections::{BTreeMap, BTreeSet};

use surefoot_core::target::Target;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Subject {
    Window,
    Frame,
    Variable(String),
}

#[derive(Clone, PartialEq)]
pub enum Fact {
    /// The first one has no name.
    Window(Option<String>),
    Frame(Vec<Target>),
    Text(String),
    /// It depends on how the run goes.
    Unknown,
}

/// Each fact, with how many blocks were open when it was established.
type Known = BTreeMap<Subject, (Fact, usize)>;

pub struct Facts {
    now: Known,
    blocks: Vec<Block>,
}

struct Block {
    before: Known,
    /// How the branches so far have ended.
    ends: Vec<Known>,
    /// What its commands take from before it.
    relied_on: BTreeSet<Subject>,
}

impl Facts {
    pub fn at_the_start() -> Facts {
        let now = [(Subject::Window, (Fact::Window(None), 0)), (Subject::Frame, (Fact::Frame(Vec::new()), 0))];
        Facts { now: now.into(), blocks: Vec::new() }
    }

    pub fn set(&mut self, subject: Subject, fact: Fact) {
        self.now.insert(subject, (fact, self.blocks.len()));
    }

    pub fn get(&mut self, subject: &Subject) -> Fact {
        let (fact, depth) = self.now.get(subject).cloned().unwrap_or((Fact::Unknown, 0));
        self.blocks.iter_mut().skip(depth).for_each(|block| block.relied_on.extend([subject.clone()]));
        fact
    }

    /// For copying a value, which a loop may do with another in each round.
    pub fn peek(&self, subject: &Subject) -> Fact {
        match self.now.get(subject) {
            Some((fact, depth)) if *depth == self.blocks.len() || matches!(fact, Fact::Window(_)) => fact.clone(),
            _ => Fact::Unknown,
        }
    }

    pub fn open_block(&mut self) {
        self.blocks.push(Block { before: self.now.clone(), ends: Vec::new(), relied_on: BTreeSet::new() });
    }

    pub fn next_branch(&mut self) {
        if let Some(block) = self.blocks.last_mut() {
            block.ends.push(std::mem::replace(&mut self.now, block.before.clone()));
        }
    }

    /// Returns false if a second round of the block would not begin as the first did.
    pub fn close_block(&mut self, may_be_passed_over: bool) -> bool {
        let Some(Block { before, mut ends, relied_on }) = self.blocks.pop() else { return true };
        let fact = |known: &Known, subject| known.get(subject).map(|(fact, _)| fact.clone());
        let can_repeat = relied_on.iter().all(|subject| fact(&before, subject) == fact(&self.now, subject));
        ends.extend(may_be_passed_over.then_some(before));
        for (subject, (fact, depth)) in ends.into_iter().flatten() {
            let merged = self.now.entry(subject).or_insert((fact.clone(), depth));
            *merged = (if merged.0 == fact { fact } else { Fact::Unknown }, depth.min(merged.1));
        }
        self.now.values_mut().for_each(|(_, depth)| *depth = self.blocks.len().min(*depth));
        can_repeat
    }
}
