//! What a recording takes over from a run that has led up to it.

use url::Url;

use super::entry::Entry;
use super::event::TabKey;
use super::outcomes::typed_by;
use super::state::Recording;
use crate::address::Supplied;
use crate::flow::{Action, Effect, Flow, Step, StepIds, TabAction, escape_variables, reference};
use crate::words::replace_words;

/// A shorter value would turn up in unrelated text.
const SHORTEST_VALUE: usize = 3;

impl Recording {
    /// Gives the name and the value of each of the run's variables, so that the new steps can follow them.
    pub fn use_values(&mut self, mut values: Vec<(String, String)>) {
        values.retain(|(_, value)| value.chars().count() >= SHORTEST_VALUE);
        values.sort_by_key(|(_, value)| std::cmp::Reverse(value.len()));
        self.values = values;
    }

    /// Makes addresses relative to the base URL of the run, which may be another than the flow's own.
    pub fn use_base(&mut self, base: Url) {
        self.base = Some(base);
    }

    /// Keeps the new steps from getting the ids of these.
    pub fn avoid_ids_of(&mut self, steps: &[Step]) {
        self.ids = StepIds::beside(steps);
    }

    /// Adds a step that the run has taken, with its input at `time`. The events that follow give it a new outcome.
    pub fn add_taken(&mut self, tab: TabKey, step: Step, time: f64) {
        let becomes = step.effect.as_ref().and_then(|effect| effect.becomes.clone());
        let effect = becomes.is_some().then(|| Effect { becomes, ..Effect::default() });
        let element = step.action.target().map_or(Some(0), |_| Some(u32::MAX));
        self.entries.push(Entry { element, ..Entry::new(Step { effect, ..step }, tab, time) });
    }

    /// Makes the step refer to the variables whose values were generated or stored, and so differ in the next run.
    pub(super) fn follow_values(&self, step: &mut Step) {
        for (name, value) in self.values.iter().filter(|(name, value)| self.around.variables.get(name) != Some(value)) {
            let (value, reference) = (escape_variables(value), reference(name));
            step.rewrite_texts(&mut |_, text| *text = replace_words(text, &value, &reference));
        }
    }

    /// What the steps before the recorded ones have typed and opened.
    pub(super) fn supplied_before(&self, flow: &Flow) -> Supplied {
        let earlier = &flow.steps[..self.at];
        let opened = |step: &Step| match &step.action {
            Action::Tab(TabAction::Navigate { url }) => Some(url.clone()),
            _ => None,
        };
        let used: Vec<String> = earlier.iter().flat_map(Step::variables_used).map(|(_, name)| name).collect();
        let written = flow.variables.clone().into_iter().filter(|(name, _)| used.contains(name));
        let variables: Vec<_> = self.values.iter().cloned().chain(written).collect();
        Supplied {
            typed: earlier.iter().filter_map(typed_by).chain(variables.iter().map(|(_, it)| it.clone())).collect(),
            opened: earlier.iter().filter_map(opened).collect(),
            variables,
        }
    }
}
