//! Implements `surefoot learn`: after a passing run, adds the fingerprints and outcomes that it observed to the steps
//! that lack them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use surefoot_base::files;
use surefoot_base::outcome::{Failure, RunResult, Status};
use surefoot_core::flow::{Action, Effect, Flow, InputAction, Step};
use surefoot_core::selector::Selector;
use surefoot_core::target::Target;
use surefoot_driver::Browser;
use surefoot_engine::replay::LearntStep;

use super::progress::OnProgress;
use super::spec::RunSpec;
use super::state::{Run, Runner};
use crate::target_pictures::TargetPictures;

/// Describes a flow file that `learn` wrote.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Learnt {
    pub file: PathBuf,
    /// How many steps gained a fingerprint, an outcome or a picture, in it and in the flows that it calls.
    pub steps: usize,
    /// The names of the secrets that replaced plain-text passwords found during the run.
    pub secrets: Vec<String>,
}

impl Runner {
    /// Runs a flow and, if it passes, saves it to `out` with fingerprints and outcomes. Existing ones are not
    /// overwritten, because a heal is written to the file only when someone accepts it.
    pub async fn learn(
        &self,
        browser: Option<&Browser>,
        job: &RunSpec,
        out: &Path,
        on_progress: OnProgress<'_>,
    ) -> (RunResult, Option<Learnt>) {
        let Run { mut result, learnt_steps, folder, .. } =
            self.run_fresh(browser, Run::new(job, on_progress, true)).await;
        if result.status == Status::Failed {
            return (result, None);
        }
        let is_new = !out.exists();
        match save(job, out, learnt_steps, &folder.unwrap_or_default()) {
            Ok(learnt) => (result, Some(learnt).filter(|learnt| is_new || learnt.steps > 0)),
            Err(failure) => {
                result.fail(failure);
                (result, None)
            }
        }
    }
}

fn save(job: &RunSpec, out: &Path, learnt_steps: Vec<LearntStep>, run_folder: &Path) -> Result<Learnt, Failure> {
    let mut by_file = BTreeMap::<_, Vec<LearntStep>>::from([(None, Vec::new())]);
    merge_iterations(learnt_steps)
        .for_each(|learnt_step| by_file.entry(learnt_step.file.clone()).or_default().push(learnt_step));
    let (mut steps, mut secrets) = (0, Vec::new());
    for (file, learnt_steps) in by_file {
        let place = file.as_deref().unwrap_or(out);
        if file.is_some() || job.file.as_deref() == Some(out) {
            steps += surefoot_formats::update(place, |flow| {
                apply_learnt_targets(flow, learnt_steps, (place, run_folder))
                    .map_err(|failure| failure.at(place.display()))
            })?;
            continue;
        }
        let mut flow = Flow::clone(&job.flow);
        steps += apply_learnt_targets(&mut flow, learnt_steps, (out, run_folder))?;
        // In another tool's recording, password fields can be recognised only now that they have fingerprints.
        secrets = surefoot_formats::hide_passwords(&mut flow);
        let _lock = files::lock(out)?;
        if out.exists() {
            return Err(changed().at(out.display()));
        }
        surefoot_formats::save(&flow, out)?;
    }
    Ok(Learnt { file: out.to_owned(), steps, secrets })
}

/// Applies what was learnt to the flow's steps, and returns how many of them changed.
fn apply_learnt_targets(
    flow: &mut Flow,
    learnt_steps: Vec<LearntStep>,
    (file, run_folder): (&Path, &Path),
) -> Result<usize, Failure> {
    let (length, mut count, mut pictures) = (flow.steps.len(), 0, TargetPictures::default());
    let is_learnt = |action: &Action| action.target().is_some_and(|target| target.fingerprint.is_some());
    for learnt_step in learnt_steps {
        let step = flow
            .steps
            .get_mut(learnt_step.index)
            .filter(|it| it.id == learnt_step.id && length == learnt_step.flow_length);
        match step {
            Some(step) if step.action == learnt_step.action => {
                let (before, shot) = (step.clone(), learnt_step.shot.clone());
                apply(learnt_step, step);
                if let Some((target, shot)) = step.action.target_mut().filter(|it| it.picture.is_empty()).zip(shot) {
                    pictures.take_from_shot(target, run_folder, &shot);
                }
                count += usize::from(*step != before);
            }
            // Another run that calls this flow has added the fingerprint since we read the file.
            Some(step) if is_learnt(&step.action) && !is_learnt(&learnt_step.action) => {}
            _ => return Err(changed()),
        }
    }
    pictures.write_used(flow, &file.with_file_name("")).map(|()| count)
}

fn changed() -> Failure {
    Failure::usage("it was changed while it was being learnt, so nothing was written to it.")
        .with_remedy("Learn it again.")
}

/// Merges the observations into one for each step, dropping whatever differed between iterations of a loop.
fn merge_iterations(learnt_steps: Vec<LearntStep>) -> impl Iterator<Item = LearntStep> {
    let mut each = BTreeMap::<_, LearntStep>::new();
    for learnt_step in learnt_steps {
        let first = each.entry((learnt_step.file.clone(), learnt_step.index)).or_insert_with(|| learnt_step.clone());
        first.target.take_if(|first| Some(first.describe()) != learnt_step.target.as_ref().map(Target::describe));
        first.origin.take_if(|first| Some(&*first) != learnt_step.origin.as_ref());
        if first.effect != learnt_step.effect {
            first.effect = Effect::default();
        }
    }
    each.into_values()
}

fn apply(learnt_step: LearntStep, step: &mut Step) {
    let LearntStep { target, is_same_element, to, effect, origin, .. } = learnt_step;
    if effect != Effect::default() {
        step.effect.get_or_insert_default().complete(effect);
    }
    step.origin = step.origin.take().or(origin);
    let Some(mut learnt) = target else { return };
    // On a control, a click offset is no better than clicking the centre, and it breaks when the control is restyled.
    let is_control = learnt.fingerprint.as_deref().is_some_and(|fingerprint| {
        fingerprint.kind() != surefoot_core::fingerprint::Kind::Content && fingerprint.role != "clickable"
    });
    if let Action::Input(InputAction::Click { position, .. } | InputAction::DoubleClick { position, .. }) =
        &mut step.action
    {
        position.take_if(|_| is_control || !is_same_element);
    }
    if let (Action::Input(InputAction::Drag { to: written, .. }), Some(mut learnt)) = (&mut step.action, to) {
        keep_selectors(written, &mut learnt);
        **written = learnt;
    }
    if let Some(written) = step.action.target_mut() {
        if is_same_element {
            keep_selectors(written, &mut learnt);
        }
        learnt
            .frames
            .iter_mut()
            .rev()
            .zip(written.frames.iter().rev())
            .for_each(|(frame, written)| keep_selectors(written, frame));
        *written = learnt;
    }
}

/// Puts the step's existing selectors before the learnt ones. Selectors by frame index are dropped, because they were
/// only a stopgap until the frame was learnt.
fn keep_selectors(written: &Target, learnt: &mut Target) {
    let kept = written.selectors.iter().filter(|selector| selector.frame_index.is_none());
    let kept: Vec<_> = kept.map(|selector| Selector { fallback: false, ..selector.clone() }).collect();
    learnt.selectors.retain(|selector| !kept.contains(selector));
    learnt.selectors.splice(0..0, kept);
}
