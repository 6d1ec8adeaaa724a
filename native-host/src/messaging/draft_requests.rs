//! Handles the requests about the draft, which is the flow that is open in the side panel.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use surefoot_base::outcome::Failure;
use surefoot_base::settings::Settings;
use surefoot_core::flow::Flow;
use surefoot_core::recording::{Event, Observation, Recording};
use surefoot_formats::files_around;
use surefoot_formats::flat_flow::files_used;
use surefoot_formats::library::{self, Saved};
use surefoot_pixels::{Ocr, pictures};
use surefoot_runner::draft::unsaved::{self, UnsavedDraft};
use surefoot_runner::draft::{self, Draft, Edit, Entry};
use surefoot_runner::record;
use surefoot_runner::record::Canvases;
use surefoot_runner::runs::RunSpec;
use surefoot_runner::target_pictures::TargetPictures;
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
    pictures: TargetPictures,
    /// The id of the draft's journal, and the flow as it was last kept under that id while it had unsaved changes.
    unsaved: (String, Option<Flow>),
    /// The flow that was last replayed as a whole, and that run's id once it has ended.
    replayed: Option<(Flow, Option<String>)>,
}

impl DraftRequests {
    pub fn new(settings: Result<Settings, Failure>) -> DraftRequests {
        let (draft, canvases, ocr, pictures, unsaved, replayed) = Default::default();
        DraftRequests { settings, draft, canvases, ocr, pictures, unsaved, replayed }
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

    /// A flow of the library and the files that it uses, among which are the flows that it calls. Without a flow, this is
    /// the whole library.
    pub fn with_called_flows(&self, file: Option<PathBuf>) -> Result<Vec<PathBuf>, Failure> {
        let settings = self.settings()?;
        let Some(file) = file else { return Ok(vec![settings.flows.clone()]) };
        library::require_inside(&settings.flows, &file)?;
        let mut files = files_used(&surefoot_formats::load(&file)?, &files_around(Some(&file), settings));
        files.push(file);
        Ok(files)
    }

    pub fn apply_entries(&mut self, journal: String, restart: bool, entries: Vec<Entry>) -> Result<Reply, Failure> {
        if restart {
            self.draft = Draft::default();
        }
        entries.into_iter().for_each(|entry| self.draft.add(entry));
        let flow = self.draft.flow();
        if let Err(failure) = self.keep_files(journal, &flow) {
            // The draft itself is whole, and saving it reports what is wrong with the disk.
            tracing::warn!(reason = %failure.message, "the draft's files could not be written");
        }
        Ok(Reply::Draft(DraftView::of(&self.draft, flow, self.settings()?)))
    }

    /// Writes the pictures that the draft uses, and the copy of it that outlives the browser.
    fn keep_files(&mut self, journal: String, flow: &Flow) -> Result<(), Failure> {
        let (home, folder) = (self.settings()?.home.clone(), self.folder()?.to_owned());
        let now = (journal, Some(flow.clone()).filter(|flow| self.draft.is_changed(flow)));
        match (&now, now == self.unsaved) {
            (_, true) => {}
            ((id, Some(flow)), _) => {
                unsaved::write(&home, id, &UnsavedDraft { flow: flow.clone(), origin: self.draft.origin.clone() })?
            }
            ((id, None), _) => unsaved::remove(&home, id),
        }
        self.unsaved = now;
        self.pictures.write_used(flow, &folder)
    }

    pub fn picture(&mut self, observation: Observation) -> Reply {
        Reply::Picture(self.pictures.convert(observation, &|text| self.draft.has_a_password(text)).map(Box::new))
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

    /// Also returns the id of the last run, if that was of just this flow.
    pub fn save(
        &mut self,
        name: Option<&str>,
        replace: bool,
    ) -> Result<(SaveOutcome, PathBuf, Option<String>), Failure> {
        let (folder, mut flow) = (&self.folder()?.to_owned(), self.draft.flow());
        let run = self.replayed.as_ref().filter(|(replayed, _)| *replayed == flow).and_then(|(_, run)| run.clone());
        name.iter().for_each(|name| flow.name = name.trim().to_owned());
        pictures::keep_all(&mut flow, folder)?;
        let saved = match &self.draft.origin {
            Some(origin) => library::save_again(&origin.file, &origin.stamp, &flow, replace)?,
            None => library::save(folder, &flow, replace)?,
        };
        Ok(match saved {
            Saved::To(file) => {
                self.draft.spare_files(Some(&flow)).into_iter().for_each(|path| library::remove_upload(folder, path));
                self.pictures.remove_unused(Some(&flow), folder);
                unsaved::remove(&self.settings()?.home, &self.unsaved.0);
                (SaveOutcome::Saved, file, run)
            }
            Saved::NameInUse(file) => (SaveOutcome::Taken, file, None),
            Saved::Changed(file) => (SaveOutcome::Changed, file, None),
        })
    }

    pub fn discard(&mut self) -> Result<Reply, Failure> {
        let folder = &self.folder()?.to_owned();
        self.draft.spare_files(None).into_iter().for_each(|path| library::remove_upload(folder, path));
        self.pictures.remove_unused(None, folder);
        unsaved::remove(&self.settings()?.home, &self.unsaved.0);
        self.draft = Draft::default();
        Ok(Reply::Discard(()))
    }

    /// Notes that the last replay has ended as this run.
    pub fn note_run(&mut self, run: &str) {
        self.replayed.iter_mut().for_each(|(_, id)| *id = Some(run.to_owned()));
    }

    /// The job for a repair, which works on the flow's file.
    pub fn saved_job(&self, secrets: BTreeMap<String, String>) -> Result<RunSpec, Failure> {
        self.folder()?;
        let file = self.draft.file().filter(|_| !self.draft.is_changed(&self.draft.flow()));
        let file = file.ok_or_else(|| Failure::usage("Save the flow before you repair it."))?;
        Ok(RunSpec { secrets, ..RunSpec::new(surefoot_formats::load(file)?, Some(file.to_owned())) })
    }

    pub fn job(&mut self, until: Option<&str>, secrets: BTreeMap<String, String>) -> Result<RunSpec, Failure> {
        self.folder()?;
        let mut flow = self.draft.flow();
        self.replayed = until.is_none().then(|| (flow.clone(), None));
        if let Some(step) = until {
            flow = flow.first_steps(draft::index_of(&flow.steps, step)? + 1);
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
