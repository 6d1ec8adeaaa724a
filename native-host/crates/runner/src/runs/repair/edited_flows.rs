//! The flows of a repair: as they are in their files, and with the changes so far.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use surefoot_base::files::real_path;
use surefoot_base::outcome::{Failure, StepResult};
use surefoot_base::secrets;
use surefoot_base::settings::Settings;
use surefoot_core::flow::{Action, Flow, InputAction, Step};
use surefoot_engine::replay::Plan;
use surefoot_formats::files_around;
use surefoot_formats::flat_flow::{Files, PlannedStep};
use surefoot_formats::library::AutosavedFlow;
use surefoot_pixels::pictures;
use surefoot_store::{Slot, Store};

use super::dialogue::Difference;
use super::differences;
use crate::heal_file::heal_ids;
use crate::runs::RunSpec;
use crate::target_pictures::TargetPictures;

/// The value of a secret that was first typed during the repair. Its step is done, so only the plan asks for one.
const NOT_SUPPLIED: &str = "(a secret that was not supplied)";

pub struct EditedFlows {
    main: PathBuf,
    flows: BTreeMap<PathBuf, EditedFlow>,
    pub pictures: TargetPictures,
    /// The pending heals that are among the changes.
    heals: Vec<String>,
}

struct EditedFlow {
    original: Flow,
    edited: Flow,
    file: AutosavedFlow,
}

impl EditedFlows {
    pub fn open(file: &Path) -> Result<EditedFlows, Failure> {
        let (flows, pictures, heals) = Default::default();
        let mut all = EditedFlows { main: real_path(file), flows, pictures, heals };
        all.flow(&real_path(file))?;
        Ok(all)
    }

    pub fn file_of(&self, planned: &PlannedStep) -> PathBuf {
        planned.called.as_ref().map_or_else(|| self.main.clone(), |(_, file)| real_path(file))
    }

    /// The flow that has the step, and the step's position in it.
    pub fn place_of(&mut self, planned: &PlannedStep) -> Result<(&mut Flow, usize), Failure> {
        let flow = &mut self.flow(&self.file_of(planned))?.edited;
        let at = crate::draft::index_of(&flow.steps, &planned.own_id)?;
        Ok((flow, at))
    }

    /// The step's number in its file, which stays the same while other steps are added and deleted. A new step has its
    /// present position.
    pub fn number_of(&mut self, planned: &PlannedStep) -> Result<usize, Failure> {
        let original = &self.flow(&self.file_of(planned))?.original;
        Ok(original.steps.iter().position(|step| step.id == planned.own_id).unwrap_or(planned.index) + 1)
    }

    /// Replaces the flow that has the step.
    pub fn put(&mut self, planned: &PlannedStep, flow: Flow) {
        self.flows.get_mut(&self.file_of(planned)).into_iter().for_each(|it| it.edited = flow.clone());
    }

    fn flow(&mut self, path: &Path) -> Result<&mut EditedFlow, Failure> {
        use std::collections::btree_map::Entry;
        Ok(match self.flows.entry(path.to_owned()) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(place) => {
                let (file, original) = (AutosavedFlow::new(path), surefoot_formats::load(path)?);
                place.insert(EditedFlow { edited: original.clone(), original, file })
            }
        })
    }

    pub fn plan(&self, job: &RunSpec, settings: &Settings) -> Result<Plan, Failure> {
        let load = |file: &Path| match self.flows.get(&real_path(file)) {
            Some(flow) => Ok(flow.edited.clone()),
            None => surefoot_formats::load(file),
        };
        let mut supplied = job.secrets.clone();
        for name in self.new_secrets().filter(|name| secrets::lookup(name).is_none()) {
            supplied.entry(name.to_owned()).or_insert_with(|| NOT_SUPPLIED.to_owned());
        }
        let files = Files { load: &load, ..files_around(Some(&self.main), settings) };
        Plan::new(&load(&self.main)?.into(), &files, settings, (&job.row, &supplied))
    }

    pub fn new_secrets(&self) -> impl Iterator<Item = &str> {
        self.flows.values().flat_map(|EditedFlow { original, edited, .. }| {
            edited.secret_names().into_iter().filter(|name| !original.secret_names().contains(name))
        })
    }

    /// Takes over the heals of a step that has worked, and gives its target a picture if it is a new one.
    pub async fn learn_from(
        &mut self,
        planned: &PlannedStep,
        result: &StepResult,
        store: &Store,
        run_folder: &Path,
    ) -> Result<(), Failure> {
        let (ids, file) = (heal_ids(result), self.file_of(planned));
        if ids.is_empty() && !self.flows.contains_key(&file) {
            return Ok(());
        }
        let mut heals = if ids.is_empty() { Vec::new() } else { store.heals(Some(&file)).await? };
        let (flow, at) = self.place_of(planned)?;
        let step = &mut flow.steps[at];
        heals.retain(|heal| ids.contains(&heal.id) && heal.is_of(&step.id, step));
        for heal in &heals {
            match (heal.key.slot, &mut step.action) {
                (Slot::Effect, _) => step.effect = heal.proposal.effect.as_ref().map(|effect| effect.new.clone()),
                (Slot::To, Action::Input(InputAction::Drag { to, .. })) => **to = heal.proposal.target.clone(),
                (_, action) => action.target_mut().into_iter().for_each(|it| *it = heal.proposal.target.clone()),
            }
        }
        self.heals.extend(heals.into_iter().map(|heal| heal.id));
        let Some(EditedFlow { original, edited, .. }) = self.flows.get_mut(&file) else { return Ok(()) };
        let is_new = |step: &&mut Step| original.steps.iter().all(|old| old.action.target() != step.action.target());
        let target = Some(&mut edited.steps[at]).filter(is_new).and_then(|step| step.action.target_mut());
        if let Some((target, shot)) = target.filter(|it| it.picture.is_empty()).zip(result.before.as_ref()) {
            self.pictures.take_from_shot(target, run_folder, shot);
        }
        Ok(())
    }

    pub fn differences(&self) -> Vec<Difference> {
        let each = self.flows.iter().flat_map(|(file, EditedFlow { original, edited, .. })| {
            differences::between(
                &file.file_name().unwrap_or_default().to_string_lossy(),
                &original.steps,
                &edited.steps,
            )
        });
        each.collect()
    }

    /// Writes the flows that have changed. Returns a notice for each that had to go to another file.
    pub async fn save(&mut self, store: &Store) -> Result<Vec<String>, Failure> {
        let mut notices = Vec::new();
        for (path, EditedFlow { edited, file, .. }) in self.flows.iter_mut().filter(|(_, it)| it.edited != it.original)
        {
            let folder = path.with_file_name("");
            pictures::keep_all(edited, &folder)?;
            self.pictures.write_used(edited, &folder)?;
            file.save(edited)?;
            notices.extend(file.notice.take());
        }
        for id in self.heals.iter().filter(|_| notices.is_empty()) {
            store.forget_heal(id).await?;
        }
        Ok(notices)
    }
}
