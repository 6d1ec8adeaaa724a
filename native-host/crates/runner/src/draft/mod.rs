//! The flow that is open in the side panel. It is rebuilt from a journal that the extension keeps,
//! so recorded steps and unsaved edits outlive this process.

mod edit;
mod fields;
mod insert;
mod review;
pub mod scrub;
mod targets;
pub mod unsaved;

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use surefoot_base::outcome::Failure;
use surefoot_core::flow::Flow;
use surefoot_core::recording::{Event, Recording, TabKey};

pub use edit::Edit;
pub use fields::{Field, describe as fields};
pub use insert::index_of;
pub use review::{sites, trouble_with, warnings, with_values};
pub use targets::{is_same_control, pick_for, retarget};

const MAX_UNDOS: usize = 100;

/// One line of the journal.
#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum Entry {
    Opened(Box<SourceFile>),
    /// The draft has been written to this file. It stays open, with all that can be undone.
    Saved(Box<SourceFile>),
    /// A draft that was left unsaved when its browser closed.
    Recovered(Box<unsaved::UnsavedDraft>),
    /// The flow that the agent produced by performing a task.
    Made {
        flow: Box<Flow>,
    },
    /// Recording starts after the step `after`, or at the end. `tabs` are the tabs left open by the earlier steps,
    /// oldest first.
    Began {
        after: Option<String>,
        tabs: Vec<OpenTab>,
    },
    Happened {
        event: Box<Event>,
    },
    Ended,
    Edited {
        edit: Box<Edit>,
    },
    Undone,
    Redone,
    /// The recording put this upload or picture into the flow's folder.
    Kept {
        path: String,
    },
}

/// A flow's file as it was read.
#[derive(Clone, Serialize, Deserialize)]
pub struct SourceFile {
    pub file: PathBuf,
    pub flow: Flow,
    /// A hash of the file's content, to detect whether it has changed since.
    pub stamp: String,
}

#[derive(Deserialize)]
pub struct OpenTab {
    tab: TabKey,
    url: String,
}

pub struct Draft {
    pub origin: Option<SourceFile>,
    kept: Vec<String>,
    /// The flow without the steps of the recording in progress.
    settled: Flow,
    take: Option<ActiveRecording>,
    undos: Vec<Flow>,
    redos: Vec<Flow>,
    /// The step that the last entry inserted for the user to complete.
    pub unfinished: Option<String>,
}

/// A recording in progress, whose steps are inserted into the draft.
struct ActiveRecording {
    recording: Recording,
    /// The ids of the existing steps that come after the insertion point.
    later: Vec<String>,
    /// Each tab with its address.
    tabs: Vec<OpenTab>,
}

impl Default for Draft {
    fn default() -> Draft {
        let (origin, kept, take, undos, redos, unfinished) = Default::default();
        Draft { origin, kept, settled: Flow::new(""), take, undos, redos, unfinished }
    }
}

impl Draft {
    /// Applies a journal entry. An edit that no longer applies is silently skipped: `check` is what reports errors.
    pub fn add(&mut self, entry: Entry) {
        self.unfinished.take_if(|_| !matches!(entry, Entry::Happened { .. }));
        match entry {
            Entry::Saved(origin) => {
                let unnamed = self.undos.iter_mut().chain(&mut self.redos).filter(|_| self.origin.is_none());
                unnamed.for_each(|flow| flow.name.clone_from(&origin.flow.name));
                (self.settled, self.origin, self.kept) = (origin.flow.clone(), Some(*origin), Vec::new());
            }
            Entry::Recovered(draft) => *self = Draft { settled: draft.flow, origin: draft.origin, ..Draft::default() },
            Entry::Opened(origin) => {
                *self = Draft { settled: origin.flow.clone(), origin: Some(*origin), ..Draft::default() }
            }
            Entry::Made { flow } => *self = Draft { settled: *flow, ..Draft::default() },
            Entry::Began { after, tabs } => self.begin(after.as_deref(), tabs),
            Entry::Happened { event } => self.take.iter_mut().for_each(|take| take.add((*event).clone())),
            Entry::Ended => {
                self.settle();
                self.take = None;
            }
            Entry::Edited { edit } => drop(self.edit(*edit)),
            Entry::Undone => self.change(|draft| {
                draft.redos.extend(draft.undos.pop().map(|flow| std::mem::replace(&mut draft.settled, flow)));
            }),
            Entry::Redone => self.change(|draft| {
                draft.undos.extend(draft.redos.pop().map(|flow| std::mem::replace(&mut draft.settled, flow)));
            }),
            Entry::Kept { path } => self.kept.push(path),
        }
    }

    pub fn flow(&self) -> Flow {
        self.take.as_ref().map_or_else(|| self.settled.clone(), |take| take.recording.to_flow(&self.settled.name))
    }

    pub fn file(&self) -> Option<&Path> {
        self.origin.as_ref().map(|origin| origin.file.as_path())
    }

    /// Returns the folder that the flow's upload and call paths are relative to. For an unsaved flow that is `library`.
    pub fn folder<'a>(&'a self, library: &'a Path) -> &'a Path {
        self.file().and_then(Path::parent).unwrap_or(library)
    }

    /// Refuses an edit that would leave a flow that cannot be saved.
    pub fn check(&self, edit: Edit) -> Result<(), Failure> {
        edit.apply(&mut self.flow(), self.file()).map(drop)
    }

    /// Whether it has anything to save. `flow` is its flow.
    pub fn is_changed(&self, flow: &Flow) -> bool {
        self.origin.as_ref().map_or(!flow.steps.is_empty(), |origin| origin.flow != *flow)
    }

    /// Whether the text holds a password that was typed in the recording under way.
    pub fn has_a_password(&self, text: &str) -> bool {
        self.take.as_ref().is_some_and(|take| take.recording.has_a_password(text))
    }

    pub fn can_undo(&self) -> bool {
        !self.undos.is_empty() || self.flow().steps.len() > self.settled.steps.len().max(1)
    }

    pub fn can_redo(&self) -> bool {
        !self.redos.is_empty()
    }

    /// Returns the index at which the next recorded step is inserted, or `None` when not recording.
    pub fn cursor(&self, flow: &Flow) -> Option<usize> {
        self.take.as_ref().map(|take| take.cursor(flow))
    }

    /// Returns the files that were saved for this draft but that `flow` does not use.
    pub fn spare_files(&self, flow: Option<&Flow>) -> Vec<&str> {
        let used: Vec<&String> = flow.iter().flat_map(|flow| &flow.steps).flat_map(review::files_of).collect();
        self.kept.iter().filter(|path| !used.contains(path)).map(String::as_str).collect()
    }

    fn begin(&mut self, after: Option<&str>, tabs: Vec<OpenTab>) {
        self.settle();
        let steps = &self.settled.steps;
        let (earlier, later) =
            steps.split_at(after.and_then(|id| index_of(steps, id).ok()).map_or(steps.len(), |index| index + 1));
        let names = if tabs.len() == 1 { vec![insert::tab_after(earlier)] } else { insert::open_tabs(earlier) };
        let mut take = ActiveRecording {
            recording: Recording::continuing(self.settled.clone(), earlier.len()),
            later: later.iter().map(|step| step.id.clone()).collect(),
            tabs: Vec::new(),
        };
        let mut names = names.into_iter();
        for OpenTab { tab, url } in tabs {
            take.add(match names.next() {
                Some(name) => Event::Resumed { tab, name, url },
                None => Event::TabOpened { tab, by_user: true, time: 0.0 },
            });
        }
        self.take = Some(take);
    }

    fn edit(&mut self, edit: Edit) -> Result<(), Failure> {
        let mut flow = self.flow();
        // While recording, insert the step through the recording, so that text it stores is linked to later steps.
        if let (Edit::Insert(insertion), true) = (&edit, self.take.is_some()) {
            let event = insertion.event(&flow, self.file())?;
            self.take.iter_mut().for_each(|take| take.add(event.clone()));
            let flow = self.flow();
            let added = self.cursor(&flow).and_then(|cursor| flow.steps.get(cursor.checked_sub(1)?));
            self.unfinished = added.filter(|_| insertion.is_unfinished()).map(|step| step.id.clone());
            return Ok(());
        }
        self.unfinished = edit.apply(&mut flow, self.file())?;
        self.change(|draft| draft.replace(flow));
        Ok(())
    }

    /// Applies a change to the flow. A `Recording` cannot be edited, so one in progress is ended and a new one
    /// continues in the same tabs.
    fn change(&mut self, change: impl FnOnce(&mut Draft)) {
        self.settle();
        change(self);
        if let Some(take) = &mut self.take {
            let mut next = Recording::continuing(self.settled.clone(), take.cursor(&self.settled));
            for OpenTab { tab, url } in &take.tabs {
                let name = take.recording.tab_name(*tab).map(str::to_owned);
                next.add(Event::Resumed { tab: *tab, name, url: url.clone() });
            }
            take.recording = next;
        }
    }

    /// Takes over the recorded steps one by one, so that each can be undone by itself.
    fn settle(&mut self) {
        let flow = self.flow();
        let (start, end) = self.take.as_ref().map_or((0, 0), |take| (take.cursor(&self.settled), take.cursor(&flow)));
        for cut in start.max(end.saturating_sub(MAX_UNDOS)) + 1..end {
            let mut part = flow.clone();
            part.steps.drain(cut..end);
            self.replace(part);
        }
        self.replace(flow);
    }

    fn replace(&mut self, flow: Flow) {
        // A new flow's first step cannot be undone, because it says where the flow begins.
        if self.origin.is_none() && self.settled.steps.is_empty() && self.undos.is_empty() {
            self.settled = flow;
        } else if flow != self.settled {
            self.undos.push(std::mem::replace(&mut self.settled, flow));
            self.undos.drain(..self.undos.len().saturating_sub(MAX_UNDOS));
            self.redos.clear();
        }
    }
}

impl ActiveRecording {
    fn add(&mut self, event: Event) {
        if let Event::Started { tab, url, .. } | Event::Resumed { tab, url, .. } | Event::Navigated { tab, url, .. } =
            &event
        {
            self.tabs.retain(|open| open.tab != *tab);
            self.tabs.push(OpenTab { tab: *tab, url: url.clone() });
        } else if let Event::TabOpened { tab, .. } = &event {
            self.tabs.push(OpenTab { tab: *tab, url: String::new() });
        }
        self.recording.add(event);
    }

    fn cursor(&self, flow: &Flow) -> usize {
        flow.steps.iter().position(|step| self.later.contains(&step.id)).unwrap_or(flow.steps.len())
    }
}
