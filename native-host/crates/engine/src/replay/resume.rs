//! Carries a run over to another plan, so that it can go on after its flow has been edited.

use std::collections::BTreeMap;

use surefoot_base::secrets::Secrets;
use surefoot_core::fingerprint::Fingerprint;
use surefoot_driver::Tab;
use surefoot_formats::variables::Variables;
use tokio::sync::MutexGuard;
use url::Url;

use super::state::{InputHistory, NamedTab, Replay};

/// A run between two plans. Steps are known by their ids, because their positions may change.
pub struct Suspended {
    variables: Variables,
    named: BTreeMap<String, NamedTab>,
    history: InputHistory,
    last_origin: Option<String>,
    clipboard: Option<MutexGuard<'static, ()>>,
    rounds: Vec<(String, u64)>,
    old_records: Vec<(String, Vec<Fingerprint>)>,
    /// How many steps and screenshots it has taken.
    counts: (usize, usize),
    shows_a_secret: bool,
}

/// What a recording needs to know of the run that has led up to it.
#[derive(Clone, Default)]
pub struct Surroundings {
    /// The open tabs that steps can refer to, each with its name. The first tab has none.
    pub tabs: Vec<(Tab, Option<String>)>,
    /// Each variable's name and value.
    pub values: Vec<(String, String)>,
    pub secrets: Secrets,
    pub base: Option<Url>,
}

impl Suspended {
    /// Gives a value to a variable that the edited flow has gained.
    pub fn define(&mut self, name: &str, value: &str) {
        self.variables.store(0, name, value.into());
    }
}

impl Replay<'_> {
    /// When the last step's input began, if it gave any whose consequences the page still shows.
    pub fn last_input(&self) -> Option<f64> {
        self.last_input.filter(|_| !self.must_leave_page)
    }

    pub fn is_on_pixels(&self, index: usize) -> bool {
        self.plan.on_pixels[index]
    }

    /// `index` is that of a step in the plan, whose variables are meant.
    pub fn surroundings(&self, index: usize) -> Surroundings {
        let first = self.tabs.map(|tabs| (tabs.first().clone(), None));
        let named = self.named.iter().filter(|(_, it)| it.frames.is_empty() && !it.tab.is_closed());
        Surroundings {
            tabs: first.into_iter().chain(named.map(|(name, it)| (it.tab.clone(), Some(name.clone())))).collect(),
            values: self.supplied(self.plan.layout.steps.get(index).map_or(0, |it| it.scope)).variables,
            secrets: self.plan.secrets.clone(),
            base: self.plan.base.current.clone(),
        }
    }

    /// Passes over the upcoming step.
    pub fn skip(&mut self) {
        self.control_flow.advance(false);
    }

    pub fn suspend(self) -> Suspended {
        let id = |index: usize| self.plan.layout.steps[index].step.id.clone();
        Suspended {
            rounds: self.control_flow.rounds.iter().map(|(index, rounds)| (id(*index), *rounds)).collect(),
            old_records: self.records.seen.into_iter().map(|(index, seen)| (id(index), seen)).collect(),
            variables: self.variables,
            named: self.named,
            history: self.history,
            last_origin: self.last_origin,
            clipboard: self.clipboard,
            counts: (self.count, self.camera.taken),
            shows_a_secret: self.pixels.shows_a_secret,
        }
    }

    /// Goes on with the first of the steps `next` that this plan still has.
    pub fn resume(&mut self, run: Suspended, next: &[String]) {
        let steps = &self.plan.layout.steps;
        let index = |id: &str| steps.iter().position(|planned| planned.step.id == id);
        self.control_flow.rounds = run.rounds.into_iter().filter_map(|(id, it)| Some((index(&id)?, it))).collect();
        self.records.seen = run.old_records.into_iter().filter_map(|(id, it)| Some((index(&id)?, it))).collect();
        self.control_flow.go_to(next.iter().find_map(|id| index(id)).unwrap_or(steps.len()), false);
        (self.variables, self.named, self.history) = (run.variables, run.named, run.history);
        (self.last_origin, self.clipboard, self.front) = (run.last_origin, run.clipboard, None);
        ((self.count, self.camera.taken), self.pixels.shows_a_secret) = (run.counts, run.shows_a_secret);
    }
}
