//! Handles the requests about the draft, which is the flow that is open in the side panel.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use serde_json::{Value, json};
use surefoot_core::flow::{Action, Step};
use surefoot_core::recording::{Event, Observation, Recording};
use surefoot_sight::Ocr;

use super::shapes;
use crate::draft::{self, Draft, Edit, Entry};
use crate::library::{self, Saved};
use crate::outcome::Failure;
use crate::record::Canvases;
use crate::runs::Job;
use crate::settings::Settings;
use crate::store::TRIAL;
use crate::{formats, pictures, record};

/// The flow name under which the runs of an unsaved recording are stored.
const UNSAVED: &str = "Unsaved recording";

pub struct Desk {
    /// If the settings are invalid, every request that needs them fails with this error, so that the panel shows it.
    pub settings: Result<Settings, Failure>,
    draft: Draft,
    canvases: Canvases,
    ocr: Option<Arc<Ocr>>,
}

impl Desk {
    pub fn new(settings: Result<Settings, Failure>) -> Desk {
        Desk { settings, draft: Draft::default(), canvases: Canvases::default(), ocr: None }
    }

    pub fn settings(&self) -> Result<&Settings, Failure> {
        self.settings.as_ref().map_err(Failure::clone)
    }

    /// Reads a flow file. The extension may read only files inside the flows folder.
    pub fn read(&self, file: &Path) -> Result<Value, Failure> {
        library::require_inside(&self.settings()?.flows, file)?;
        // Hash the file before loading it, so that a change between the two reads is detected on saving.
        let stamp = library::stamp(file);
        Ok(json!({ "type": "opened", "file": shapes::path(file), "flow": formats::load(file)?, "stamp": stamp }))
    }

    pub fn fold(&mut self, restart: bool, entries: Vec<Entry>) -> Result<Value, Failure> {
        if restart {
            self.draft = Draft::default();
        }
        entries.into_iter().for_each(|entry| self.draft.add(entry));
        Ok(shapes::draft(&self.draft, self.settings()?))
    }

    pub fn check(&self, edit: Edit) -> Result<Value, Failure> {
        self.draft.check(edit).map(|()| Value::Null)
    }

    pub fn fields(&self, step: &str) -> Result<Value, Failure> {
        let steps = self.draft.flow().steps;
        Ok(json!(draft::fields(&steps[draft::index_of(&steps, step)?])))
    }

    pub fn target(&self, step: &str) -> Result<Value, Failure> {
        let (flow, settings) = (self.draft.flow(), self.settings()?);
        let target = flow.steps[draft::index_of(&flow.steps, step)?].action.target();
        Ok(target.map(|target| shapes::target(target, &flow, settings)).into())
    }

    /// Saves the uploaded files of an observation beside the draft, and returns the paths of those that are new.
    pub fn keep(&self, observation: Box<Observation>) -> Result<Value, Failure> {
        let (folder, mut recording) = (self.folder()?, Recording::default());
        recording.add(Event::Observed { tab: 0, frames: Vec::new(), observation });
        let new: Vec<_> = recording.files().map(|(path, _)| path).filter(|path| !folder.join(path).exists()).collect();
        record::keep_files(&recording, folder)?;
        Ok(json!(new))
    }

    pub fn canvas(&mut self, observation: Observation) -> Result<Value, Failure> {
        let folder = self.folder()?.to_owned();
        let ocr = match self.ocr.take() {
            Some(ocr) => ocr,
            None => pictures::ocr(self.settings()?),
        };
        let (observation, kept) = self.canvases.convert(observation, self.ocr.insert(ocr), &folder)?;
        Ok(json!({ "observation": observation, "kept": kept }))
    }

    pub fn save(&self, name: Option<&str>, replace: bool) -> Result<Value, Failure> {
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
                ("saved", file)
            }
            Saved::Taken(file) => ("taken", file),
            Saved::Changed(file) => ("changed", file),
        };
        Ok(json!({ "outcome": outcome, "file": shapes::path(&file) }))
    }

    pub fn discard(&mut self) -> Result<Value, Failure> {
        let folder = self.folder()?;
        self.draft.spare_files(None).into_iter().for_each(|path| library::remove_upload(folder, path));
        self.draft = Draft::default();
        Ok(Value::Null)
    }

    pub fn job(&self, until: Option<&str>, secrets: BTreeMap<String, String>) -> Result<Job, Failure> {
        self.folder()?;
        let mut flow = self.draft.flow();
        if let Some(step) = until {
            flow.steps.truncate(draft::index_of(&flow.steps, step)? + 1);
            let ends = flow.steps.iter().filter(|step| step.action == Action::End {}).count();
            let open = flow.steps.iter().filter(|step| step.action.opens_block()).count().saturating_sub(ends);
            flow.steps.extend(std::iter::repeat_n(Step::new(String::new(), Action::End {}), open));
        }
        match &self.draft.origin {
            Some(origin) if origin.flow != flow => flow.name += TRIAL,
            None if flow.name.is_empty() => flow.name = UNSAVED.to_owned(),
            _ => {}
        }
        Ok(Job { secrets, ..Job::new(flow, self.draft.file().map(Path::to_owned)) })
    }

    /// Returns the draft's folder. The draft's path comes from the extension's journal, so it is checked to be inside
    /// the flows folder.
    fn folder(&self) -> Result<&Path, Failure> {
        let library = &self.settings()?.flows;
        self.draft.file().map_or(Ok(()), |file| library::require_inside(library, file))?;
        Ok(self.draft.folder(library))
    }
}
