//! Tracks the current window, the current frame and constant variables through a test's conditions and loops, without
//! running it. Selenium keeps a current window and frame, whereas each step of a flow must name its own.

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
    /// A window, by its tab name. The first window has no name.
    Window(Option<String>),
    Frame(Vec<Target>),
    Text(String),
    /// The value is known only at run time.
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
    /// The facts at the end of each earlier branch of this block.
    ends: Vec<Known>,
    /// The facts from before the block that its commands have read.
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

    /// Reads a fact in order to copy it, without recording a dependency. Except for windows, a fact from outside the
    /// current block is `Unknown`, because a loop may copy a different value in each iteration.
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

    /// Ends a block and merges the facts of its branches. Returns false if the block changed a fact that it relies on,
    /// so that a second iteration would behave differently from the first.
    pub fn close_block(&mut self, may_be_skipped: bool) -> bool {
        let Some(Block { before, mut ends, relied_on }) = self.blocks.pop() else { return true };
        let fact = |known: &Known, subject| known.get(subject).map(|(fact, _)| fact.clone());
        let can_repeat = relied_on.iter().all(|subject| fact(&before, subject) == fact(&self.now, subject));
        ends.extend(may_be_skipped.then_some(before));
        for (subject, (fact, depth)) in ends.into_iter().flatten() {
            let merged = self.now.entry(subject).or_insert((fact.clone(), depth));
            *merged = (if merged.0 == fact { fact } else { Fact::Unknown }, depth.min(merged.1));
        }
        self.now.values_mut().for_each(|(_, depth)| *depth = self.blocks.len().min(*depth));
        can_repeat
    }
}
