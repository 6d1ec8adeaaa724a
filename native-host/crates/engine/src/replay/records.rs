//! Tells the record (such as a table row) that a run creates from similar ones left by earlier runs, by noting which
//! ones exist before it is created.

use std::collections::BTreeMap;

use surefoot_core::fingerprint::Fingerprint;
use surefoot_core::flow::{Action, Input, InputAction, Step};
use surefoot_driver::{Mark, Tab};

use super::Plan;

/// The records that existed before the run created its own. Steps are identified by their index in the plan.
#[derive(Default)]
pub struct ExistingRecords {
    /// For a step that types a record's text, the later steps that use the record.
    users: BTreeMap<usize, Vec<usize>>,
    pub seen: BTreeMap<usize, Vec<Fingerprint>>,
    /// For a step that uses a record, the page on which no such record was seen.
    unseen_on: BTreeMap<usize, Mark>,
}

impl ExistingRecords {
    pub fn of(plan: &Plan) -> ExistingRecords {
        let (mut old, mut typed_at) = (ExistingRecords::default(), BTreeMap::new());
        for (index, planned) in plan.layout.steps.iter().enumerate() {
            if planned
                .step
                .action
                .target()
                .and_then(|target| target.fingerprint.as_deref())
                .is_some_and(|fingerprint| fingerprint.newest)
            {
                let typing = variables_in(&planned.step, "target")
                    .into_iter()
                    .filter_map(|name| typed_at.get(&(planned.scope, name)))
                    .max();
                typing.into_iter().for_each(|typing| old.users.entry(*typing).or_default().push(index));
            }
            if let Action::Input(InputAction::Fill { value: Input::Text(_), .. }) = planned.step.action {
                // Only the first step counts: typing the value again, as into a search field, creates no second record.
                for name in variables_in(&planned.step, "value") {
                    typed_at.entry((planned.scope, name)).or_insert(index);
                }
            }
        }
        old
    }

    pub fn users_of(&self, typing: usize) -> Vec<usize> {
        self.users.get(&typing).cloned().unwrap_or_default()
    }

    pub fn note(&mut self, user: usize, records: Vec<Fingerprint>, tab: &Tab) {
        match records.is_empty() {
            true => self.unseen_on.insert(user, tab.mark()),
            false => self.unseen_on.remove(&user),
        };
        self.seen.insert(user, records);
    }

    /// Whether the page may have got its list only after the records were noted, yet from before the new one was saved.
    /// A page that was loaded since then cannot have.
    pub fn may_be_stale(&self, user: usize, tab: &Tab) -> bool {
        self.unseen_on.get(&user).is_some_and(|noted| !tab.has_a_new_page(noted))
    }
}

fn variables_in(step: &Step, wanted: &str) -> Vec<String> {
    step.variables_used().into_iter().filter(|(field, _)| *field == wanted).map(|(_, name)| name).collect()
}
