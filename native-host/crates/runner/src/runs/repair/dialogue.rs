//! What a repair asks the person, and what they can answer. The terminal, the repair window and the side panel all show
//! these.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use surefoot_base::outcome::Failure;
use surefoot_base::threads::Stop;
use surefoot_core::geometry::Rect;
use tokio::sync::mpsc::UnboundedReceiver;

#[derive(Clone, Serialize, JsonSchema)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum RepairPrompt {
    /// Steps are being replayed, and nothing is asked.
    Running,
    Paused(Box<Pause>),
    /// The next click in the page picks the step's new target.
    Pointing,
    /// What the person does is being recorded.
    Recording {
        steps: Vec<String>,
        /// Whether the failed step has given its input. If it is kept, the new steps then go after it, and otherwise
        /// before it.
        has_acted: bool,
        /// The key that ends the recording, if it is of the desktop, where no window of ours may be used meanwhile.
        stop_key: Option<String>,
    },
    /// Whether the last answer holds for these steps too.
    Later {
        question: String,
        steps: Vec<String>,
    },
    /// Whether to save these changes.
    Confirm {
        changes: Vec<Difference>,
        remarks: Vec<String>,
    },
}

#[derive(Clone, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Pause {
    /// The step's number in its own file, from 1.
    pub number: usize,
    pub title: String,
    pub failure: Failure,
    /// The target as it was recorded, and the page or the screen now. Each is a data URL.
    pub recorded: Option<String>,
    pub now: Option<String>,
    pub candidates: Vec<RepairCandidate>,
    /// The step as it would be if what happened were accepted.
    pub accepts: Option<String>,
    pub can_point: bool,
    /// Whether a target is pointed at in the picture `now`, and not in the page.
    pub is_on_pixels: bool,
    /// A condition or a loop can only be tried again.
    pub can_edit: bool,
    /// Whether the step has given its input, which trying it again would repeat.
    pub has_acted: bool,
    /// Why the last answer could not be used.
    pub notice: Option<String>,
}

#[derive(Clone, Serialize, JsonSchema)]
pub struct RepairCandidate {
    pub description: String,
    /// Its box, in shares of the width and the height of the picture `now`.
    pub area: Rect,
}

/// A step that is changed, added or removed.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Difference {
    /// The name of the flow's file.
    pub file: String,
    pub number: usize,
    pub old: Option<String>,
    pub new: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum RepairAnswer {
    /// Takes the candidate with this number, from 1.
    Choose {
        number: usize,
    },
    Point,
    /// Takes the control at this point of the picture `now`, in shares of its width and height.
    PointAt {
        x: f64,
        y: f64,
    },
    Record,
    /// The recorded steps take the failed step's place.
    Done,
    /// The recorded steps are added, and the failed step stays.
    Keep,
    /// Ends the pointing or the recording, and changes nothing.
    Cancel,
    Accept,
    Retry,
    Skip,
    Delete,
    Stop,
    Yes,
    No,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RepairEnd {
    /// Whether the run reached the flow's end with no step skipped, and all changes were saved.
    pub is_repaired: bool,
    pub summary: String,
}

/// The connection to the person.
pub struct Guide<'a> {
    pub on_prompt: &'a (dyn Fn(RepairPrompt) + Sync),
    pub answers: UnboundedReceiver<RepairAnswer>,
    /// Ends the run as the answer `Stop` does, also while nothing is asked.
    pub stop: Stop,
}

impl Guide<'_> {
    pub(super) fn show(&self, prompt: RepairPrompt) {
        (self.on_prompt)(prompt);
    }

    pub(super) async fn answer(&mut self) -> RepairAnswer {
        tokio::select! {
            biased;
            () = self.stop.requested() => RepairAnswer::Stop,
            answer = self.answers.recv() => answer.unwrap_or(RepairAnswer::Stop),
        }
    }

    /// Asks until the answer is yes or no. Whether to save is asked even after a stop, so that the repairs so far are not
    /// lost. Any other question takes a stop for no.
    pub(super) async fn agrees(&mut self, question: RepairPrompt) -> bool {
        let is_last = matches!(question, RepairPrompt::Confirm { .. });
        loop {
            self.show(question.clone());
            let answer = tokio::select! {
                () = self.stop.requested(), if !is_last => None,
                answer = self.answers.recv() => answer,
            };
            match answer {
                Some(RepairAnswer::Yes) => return true,
                Some(RepairAnswer::No) | None => return false,
                Some(_) => {}
            }
        }
    }
}
