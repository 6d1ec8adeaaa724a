//! What a run reports while it is in progress.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use surefoot_agent::{Card, Part};
use surefoot_base::outcome::StepResult;
use surefoot_core::flow::Step;

/// The steps that the agent took for a sentence, ready to be inserted under it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SentenceSteps {
    pub(super) steps: Vec<Step>,
    /// The sentence's variables that no step refers to, with the values that they had. The steps are valid only for
    /// those values.
    pub(super) fixed: BTreeMap<String, String>,
}

pub enum Progress<'a> {
    /// The run has its id, which is also its folder's name.
    Began {
        run: &'a str,
    },
    Started {
        id: &'a str,
    },
    Finished(&'a StepResult),
    /// The agent has split its task into these parts.
    Planned(&'a [Part]),
    /// The agent has acted. `steps` are all the steps that it has taken so far.
    Acted {
        card: Option<&'a Card>,
        steps: &'a [Step],
    },
    /// The agent performed a sentence, but the run does not write the flow's file. The listener can insert the steps.
    Performed {
        sentence: &'a Step,
        taken: &'a SentenceSteps,
    },
}

pub type OnProgress<'a> = &'a (dyn Fn(Progress) + Sync);
