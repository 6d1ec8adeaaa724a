//! The changes that a user can make to a flow.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;
use surefoot_base::outcome::Failure;
use surefoot_core::flow::{Action, ControlAction, Flow, Step, blocks, is_variable_name};
use surefoot_core::target::Target;

use super::fields;
use super::insert::{Insertion, PickedElement, index_of};
use super::targets::{has_no_target, retarget};
use crate::offers::Offer;
use crate::runs::{SentenceSteps, insert_sentence_steps};

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Edit {
    Rename {
        name: String,
    },
    /// Sets some of the fields that `fields::describe` lists.
    Change {
        step: String,
        values: BTreeMap<String, String>,
    },
    /// Moves the step down by so many places, or up if that is less than zero.
    Move {
        step: String,
        by: isize,
    },
    SafeToRepeat {
        is_safe: bool,
    },
    Accept {
        offer: Offer,
    },
    Delete {
        step: String,
    },
    Insert(Insertion),
    /// The agent took these steps for a sentence.
    Perform {
        sentence: Box<Step>,
        taken: SentenceSteps,
    },
    /// Gives the step another target, or a drag another place to drop.
    Retarget {
        step: String,
        is_drop: bool,
        pointed: PickedElement,
    },
    /// Stops using this text to identify the step's row, because the text changes between runs.
    Varies {
        step: String,
        text: String,
    },
    Variables {
        variables: Vec<(String, String)>,
    },
    AddDismissal {
        pointed: PickedElement,
    },
    RemoveDismissal {
        index: usize,
    },
}

impl Edit {
    /// Applies the edit. Returns the id of an inserted step that the user still has to fill in. `file` is the flow's
    /// path.
    pub(super) fn apply(self, flow: &mut Flow, file: Option<&Path>) -> Result<Option<String>, Failure> {
        let mut unfinished = None;
        match self {
            Edit::Rename { name } if name.trim().is_empty() => return Err(Failure::usage("A flow needs a name.")),
            Edit::Rename { name } => flow.name = name.trim().to_owned(),
            Edit::Change { step, values } => {
                let index = index_of(&flow.steps, &step)?;
                fields::apply(&mut flow.steps[index], &values)?;
            }
            Edit::Move { step, by } => {
                let index = index_of(&flow.steps, &step)?;
                let step = flow.steps.remove(index);
                flow.steps.insert(index.saturating_add_signed(by).min(flow.steps.len()), step);
            }
            Edit::SafeToRepeat { is_safe } => flow.safe_to_repeat = is_safe,
            Edit::Accept { offer } => offer.apply(flow),
            Edit::Delete { step } => delete(index_of(&flow.steps, &step)?, &mut flow.steps),
            Edit::Insert(insertion) => unfinished = insertion.apply(flow, file)?,
            Edit::Perform { sentence, taken } => insert_sentence_steps(flow, &sentence, taken),
            Edit::Retarget { step, is_drop, pointed } => {
                let index = index_of(&flow.steps, &step)?;
                retarget(&mut flow.steps[index].action, is_drop, pointed.target()?)?;
            }
            Edit::Varies { step, text } => {
                let index = index_of(&flow.steps, &step)?;
                forget_row_text(flow.steps[index].action.target_mut().ok_or_else(has_no_target)?, &text);
            }
            Edit::Variables { variables } => flow.variables = variables_of(variables)?,
            Edit::AddDismissal { pointed } => flow.dismiss.push(pointed.target()?),
            Edit::RemoveDismissal { index } if index < flow.dismiss.len() => drop(flow.dismiss.remove(index)),
            Edit::RemoveDismissal { .. } => return Err(Failure::usage("That rule is no longer in the flow.")),
        }
        flow.check().map_err(|error| Failure::usage(format!("That cannot be saved: {error}")))?;
        Ok(unfinished)
    }
}

/// Deletes a step. Deleting a condition or loop also deletes its `else` branches and its `end`, but keeps the steps
/// inside it.
fn delete(index: usize, steps: &mut Vec<Step>) {
    let blocks = blocks(steps.iter().map(|step| &step.action)).unwrap_or_default();
    let start_of = |index: usize| Some(blocks.get(index)?.as_ref()?.start);
    let whole = start_of(index).filter(|_| {
        !matches!(steps[index].action, Action::Control(ControlAction::ElseIf { .. } | ControlAction::Else {}))
    });
    let mut positions = 0..;
    steps.retain(|_| positions.next().is_some_and(|at| at != index && (whole.is_none() || start_of(at) != whole)));
}

/// Removes `text` from the texts that identify the target's row. If none is left, any row matches and the first is
/// used.
fn forget_row_text(target: &mut Target, text: &str) {
    let Some(fingerprint) = &mut target.fingerprint else { return };
    let old_key = fingerprint.row_key().to_vec();
    fingerprint.look_alikes.retain(|other| other.row_key() == old_key);
    let rows = fingerprint.look_alikes.iter_mut().map(|other| &mut other.row).chain([&mut fingerprint.row]).flatten();
    rows.for_each(|row| row.key.retain(|key| key != text));
    let remaining = fingerprint.row_key().first().cloned();
    for mut selector in target.selectors.iter_mut().map(Some) {
        while let Some(part) = selector {
            if part.has_text.as_deref() == Some(text) {
                part.has_text.clone_from(&remaining);
            }
            selector = part.within.as_deref_mut();
        }
    }
}

fn variables_of(rows: Vec<(String, String)>) -> Result<BTreeMap<String, String>, Failure> {
    let mut variables = BTreeMap::new();
    for (name, value) in rows.into_iter().filter(|(name, value)| !(name.trim().is_empty() && value.is_empty())) {
        let name = name.trim();
        if !is_variable_name(name) {
            return Err(Failure::usage(format!("\"{name}\" cannot be a variable's name."))
                .with_remedy("Use letters, digits, _ and - only."));
        }
        if variables.insert(name.to_owned(), value).is_some() {
            return Err(Failure::usage(format!("Two variables are named \"{name}\".")).with_remedy("Rename one."));
        }
    }
    Ok(variables)
}
