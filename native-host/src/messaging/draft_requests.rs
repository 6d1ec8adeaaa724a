//! Handles the requests about the draft, which is the flow that is open in the side panel.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use surefoot_base::outcome::Failure;
use surefoot_base::settings::Settings;
use surefoot_core::flow::{Action, ControlAction, Step};
use surefoot_core::recording::{Event, Observation, Recording};
use surefoot_formats::library::{self, Saved};
use surefoot_pixels::{Ocr, pictures};
use surefoot_runner::draft::{self, Draft, Edit, Entry};
use surefoot_runner::record;
use surefoot_runner::record::Canvases;
use surefoot_runner::runs::RunSpec;
use surefoot_store::TRIAL;

use super::draft_view::{DraftView, TargetLocation};
use super::replies::{OpenedFlow, Reply, SaveOutcome};

/// The flow name under which the runs of an unsaved recording are stored.
const UNSAVED: &str = "Unsaved recording";

pub struct DraftRequests {
    /// If the settings are invalid, every request that needs them fails with this error, so that the panel shows it.
    pub settings: Result<Settings, Failure>,
    draft: Draft,
    canvases: Canvases,
    ocr: Option<Arc<Ocr>>,
}

impl DraftRequests {
    pub fn new(settings: Result<Settings, Failure>) -> DraftRequests {
        DraftRequests { settings, draft: Draft::default(), canvases: Canvases::default(), ocr: None }
    }

    pub fn settings(&self) -> Result<&Settings, Failure> {
        self.settings.as_ref().map_err(Failure::clone)
    }

    /// Reads a flow file. The extension may read only files inside the flows folder.
    pub fn read(&self, file: &Path) -> Result<Reply, Failure> {
        library::require_inside(&self.settings()?.flows, file)?;
        // Hash the file before loading it, so that a change between the two reads is detected on saving.
        let stamp = library::stamp(file);
        let (flow, file) = (surefoot_formats::load(file)?, file.display().to_string());
        Ok(Reply::Read(Box::new(OpenedFlow::Opened { file, flow, stamp })))
    }

    pub fn apply_entries(&mut self, restart: bool, entries: Vec<Entry>) -> Result<Reply, Failure> {
        if restart {
            self.draft = Draft::default();
        }
        entries.into_iter().for_each(|entry| self.draft.add(entry));
        Ok(Reply::Draft(DraftView::of(&self.draft, self.settings()?)))
    }

    pub fn check(&self, edit: Edit) -> Result<Reply, Failure> {
        self.draft.check(edit).map(Reply::Check)
    }

    pub fn fields(&self, step: &str) -> Result<Reply, Failure> {
        let steps = self.draft.flow().steps;
        Ok(Reply::Fields(draft::fields(&steps[draft::index_of(&steps, step)?])))
    }

    pub fn target(&self, step: &str) -> Result<Reply, Failure> {
        let (flow, settings) = (self.draft.flow(), self.settings()?);
        let target = flow.steps[draft::index_of(&flow.steps, step)?].action.target();
        Ok(Reply::Target(target.map(|target| TargetLocation::of(target, &flow, settings))))
    }

    /// Saves the uploaded files of an observation beside the draft, and returns the paths of those that are new.
    pub fn keep(&self, observation: Box<Observation>) -> Result<Reply, Failure> {
        let (folder, mut recording) = (self.folder()?, Recording::default());
        recording.add(Event::Observed { tab: 0, frames: Vec::new(), observation });
        let new: Vec<_> = recording.files().map(|(path, _)| path).filter(|path| !folder.join(path).exists()).collect();
        record::keep_files(&recording, folder)?;
        Ok(Reply::Keep(new.into_iter().map(String::from).collect()))
    }

    pub fn canvas(&mut self, observation: Observation) -> Result<Reply, Failure> {
        let folder = self.folder()?.to_owned();
        let ocr = match self.ocr.take() {
            Some(ocr) => ocr,
            None => pictures::ocr(self.settings()?),
        };
        let (observation, kept) = self.canvases.convert(observation, self.ocr.insert(ocr), &folder)?;
        Ok(Reply::Canvas { observation: Box::new(observation), kept })
    }

    pub fn save(&self, name: Option<&str>, replace: bool) -> Result<Reply, Failure> {
        let (folder, mut flow) = (self.folder()?, self.draft.flow());
        name.iter().for_each(|name| flow.name = name.trim().to_owned());
        pictures::keep_all(&mut flow, folder)?;
        let saved = match &self.draft.origin {
            Some(origin) => library::save_again(&origin.file, &origin.stamp, &flow, replace)?,
            None => library::save(folder, &flow, replace)?,
        };
        let (outcome, file) = match saved {
            Saved::To(file) => {
                self.draft.spare_files(Some(&flow)).into_iter().for_each(|path| library::remove_upload(folder, path));
                (SaveOutcome::Saved, file)
            }
            Saved::NameInUse(file) => (SaveOutcome::Taken, file),
            Saved::Changed(file) => (SaveOutcome::Changed, file),
        };
        Ok(Reply::Save { outcome, file: file.display().to_string() })
    }

    pub fn discard(&mut self) -> Result<Reply, Failure> {
        let folder = self.folder()?;
        self.draft.spare_files(None).into_iter().for_each(|path| library::remove_upload(folder, path));
        self.draft = Draft::default();
        Ok(Reply::Discard(()))
    }

    pub fn job(&self, until: Option<&str>, secrets: BTreeMap<String, String>) -> Result<RunSpec, Failure> {
        self.folder()?;
        let mut flow = self.draft.flow();
        if let Some(step) = until {
            flow.steps.truncate(draft::index_of(&flow.steps, step)? + 1);
            let ends = flow.steps.iter().filter(|step| step.action == Action::Control(ControlAction::End {})).count();
            let open = flow.steps.iter().filter(|step| step.action.opens_block()).count().saturating_sub(ends);
            flow.steps
                .extend(std::iter::repeat_n(Step::new(String::new(), Action::Control(ControlAction::End {})), open));
        }
        match &self.draft.origin {
            Some(origin) if origin.flow != flow => flow.name += TRIAL,
            None if flow.name.is_empty() => flow.name = UNSAVED.to_owned(),
            _ => {}
        }
        Ok(RunSpec { secrets, ..RunSpec::new(flow, self.draft.file().map(Path::to_owned)) })
    }

    /// Returns the draft's folder. The draft's path comes from the extension's journal, so it is checked to be inside
    /// the flows folder.
    fn folder(&self) -> Result<&Path, Failure> {
        let library = &self.settings()?.flows;
        self.draft.file().map_or(Ok(()), |file| library::require_inside(library, file))?;
        Ok(self.draft.folder(library))
    }
}
