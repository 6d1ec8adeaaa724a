//! Implements `surefoot learn`: after a passing run, adds the fingerprints and outcomes that it observed to the steps
//! that lack them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use surefoot_core::flow::{Action, Effect, Flow, Step};
use surefoot_core::selector::Selector;
use surefoot_core::target::Target;

use super::{Job, OnProgress, Run, Runner};
use crate::browser::Browser;
use crate::outcome::{Failure, RunResult, Status};
use crate::replay::Lesson;
use crate::{files, formats};

/// Describes a flow file that `learn` wrote.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Learnt {
    pub file: PathBuf,
    /// How many steps gained a fingerprint or an outcome, in it and in the flows that it calls.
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
        job: &Job,
        out: &Path,
        on_progress: OnProgress<'_>,
    ) -> (RunResult, Option<Learnt>) {
        let Run { mut result, lessons, .. } = self.run_fresh(browser, Run::new(job, on_progress, true)).await;
        if result.status == Status::Failed {
            return (result, None);
        }
        let is_new = !out.exists();
        match save(job, out, lessons) {
            Ok(learnt) => (result, Some(learnt).filter(|learnt| is_new || learnt.steps > 0)),
            Err(failure) => {
                result.fail(failure);
                (result, None)
            }
        }
    }
}

fn save(job: &Job, out: &Path, lessons: Vec<Lesson>) -> Result<Learnt, Failure> {
    let mut by_file = BTreeMap::<_, Vec<Lesson>>::from([(None, Vec::new())]);
    agreed(lessons).for_each(|lesson| by_file.entry(lesson.file.clone()).or_default().push(lesson));
    let (mut steps, mut secrets) = (0, Vec::new());
    for (file, lessons) in by_file {
        let place = file.as_deref().unwrap_or(out);
        if file.is_some() || job.file.as_deref() == Some(out) {
            steps +=
                formats::update(place, |flow| teach(flow, lessons).map_err(|failure| failure.at(place.display())))?;
            continue;
        }
        let mut flow = Flow::clone(&job.flow);
        steps += teach(&mut flow, lessons)?;
        // In another tool's recording, password fields can be recognised only now that they have fingerprints.
        secrets = formats::hide_passwords(&mut flow);
        let _lock = files::lock(out)?;
        if out.exists() {
            return Err(changed().at(out.display()));
        }
        formats::save(&flow, out)?;
    }
    Ok(Learnt { file: out.to_owned(), steps, secrets })
}

/// Applies what was learnt to the flow's steps, and returns how many of them changed.
fn teach(flow: &mut Flow, lessons: Vec<Lesson>) -> Result<usize, Failure> {
    let (length, mut count) = (flow.steps.len(), 0);
    let is_learnt = |action: &Action| action.target().is_some_and(|target| target.fingerprint.is_some());
    for lesson in lessons {
        let step = flow.steps.get_mut(lesson.index).filter(|it| it.id == lesson.id && length == lesson.flow_length);
        match step {
            Some(step) if step.action == lesson.action => {
                let before = step.clone();
                apply(lesson, step);
                count += usize::from(*step != before);
            }
            // Another run that calls this flow has added the fingerprint since we read the file.
            Some(step) if is_learnt(&step.action) && !is_learnt(&lesson.action) => {}
            _ => return Err(changed()),
        }
    }
    Ok(count)
}

fn changed() -> Failure {
    Failure::usage("it was changed while it was being learnt, so nothing was written to it.")
        .with_remedy("Learn it again.")
}

/// Merges the observations into one for each step, dropping whatever differed between iterations of a loop.
fn agreed(lessons: Vec<Lesson>) -> impl Iterator<Item = Lesson> {
    let mut each = BTreeMap::<_, Lesson>::new();
    for lesson in lessons {
        let first = each.entry((lesson.file.clone(), lesson.index)).or_insert_with(|| lesson.clone());
        first.target.take_if(|first| Some(first.describe()) != lesson.target.as_ref().map(Target::describe));
        first.origin.take_if(|first| Some(&*first) != lesson.origin.as_ref());
        if first.effect != lesson.effect {
            first.effect = Effect::default();
        }
    }
    each.into_values()
}

fn apply(lesson: Lesson, step: &mut Step) {
    let Lesson { target, is_same_element, to, effect, origin, .. } = lesson;
    if effect != Effect::default() {
        step.effect.get_or_insert_default().complete(effect);
    }
    step.origin = step.origin.take().or(origin);
    let Some(mut learnt) = target else { return };
    // On a control, a click offset is no better than clicking the centre, and it breaks when the control is restyled.
    let is_control = learnt
        .fingerprint
        .as_deref()
        .is_some_and(|print| print.kind() != surefoot_core::fingerprint::Kind::Content && print.role != "clickable");
    if let Action::Click { position, .. } | Action::DoubleClick { position, .. } = &mut step.action {
        position.take_if(|_| is_control || !is_same_element);
    }
    if let (Action::Drag { to: written, .. }, Some(mut learnt)) = (&mut step.action, to) {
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
