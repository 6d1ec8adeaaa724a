//! Learning: writing what a passing run saw into the steps that had only selectors.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::path::{Path, PathBuf};

use surefoot_core::flow::{Action, Flow, Step};
use surefoot_core::selector::Selector;
use surefoot_core::target::Target;

use super::{Job, OnProgress, Run, Runner};
use crate::browser::Browser;
use crate::formats;
use crate::outcome::{Failure, RunResult, Status};
use crate::replay::Lesson;

/// A flow file that a run wrote.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Learnt {
    pub file: PathBuf,
    /// How many steps gained a fingerprint, in it and in the flows that it calls.
    pub steps: usize,
    /// The secrets that took the place of passwords which this run came upon.
    pub secrets: Vec<String>,
}

impl Runner {
    /// Runs a flow and, if it passes, saves it to `out` with fingerprints. A step that has one keeps it,
    /// healed or not: a heal reaches the file only when someone accepts it.
    pub async fn learn(
        &self,
        browser: Option<&Browser>,
        job: &Job,
        out: &Path,
        on_progress: OnProgress<'_>,
    ) -> (RunResult, Option<Learnt>) {
        let Run { mut result, lessons, .. } = self.run_fresh(browser, Run::new(job, on_progress, true)).await;
        if result.status == Status::Failed || (lessons.is_empty() && out.exists()) {
            return (result, None);
        }
        match save(job, out, lessons) {
            Ok(learnt) => (result, Some(learnt)),
            Err(failure) => {
                result.fail(failure);
                (result, None)
            }
        }
    }
}

fn save(job: &Job, out: &Path, lessons: Vec<Lesson>) -> Result<Learnt, Failure> {
    let is_its_own_file = job.file.as_deref() == Some(out);
    let (mut flows, mut steps) = (BTreeMap::new(), 0);
    if !is_its_own_file {
        flows.insert(None, Flow::clone(&job.flow));
    }
    for lesson in agreed(lessons) {
        // Another run that calls the flow may have taught it since it was read.
        let flow = match flows.entry(lesson.file.clone()) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(formats::load(lesson.file.as_deref().unwrap_or(out))?),
        };
        let is_unlearnt = |step: &&mut Step| step.action.target().is_some_and(|target| target.fingerprint.is_none());
        if let Some(step) = flow.steps.iter_mut().find(|step| step.id == lesson.id).filter(is_unlearnt) {
            apply(lesson, step);
            steps += 1;
        }
    }
    // Only now is it known which fields of another tool's recording take a password.
    let secrets = flows.get_mut(&None).filter(|_| !is_its_own_file).map(formats::hide_passwords).unwrap_or_default();
    flows.iter().try_for_each(|(file, flow)| formats::save(flow, file.as_deref().unwrap_or(out)))?;
    Ok(Learnt { file: out.to_owned(), steps, secrets })
}

/// One lesson for each step. A step that met another element in each round of a loop has none to learn.
fn agreed(lessons: Vec<Lesson>) -> impl Iterator<Item = Lesson> {
    let mut each = BTreeMap::<_, Option<Lesson>>::new();
    for lesson in lessons {
        let first = each.entry((lesson.file.clone(), lesson.id.clone())).or_insert_with(|| Some(lesson.clone()));
        first.take_if(|first| first.target.describe() != lesson.target.describe());
        first
            .iter_mut()
            .for_each(|first| drop(first.effect.take_if(|effect| Some(&*effect) != lesson.effect.as_ref())));
    }
    each.into_values().flatten()
}

fn apply(lesson: Lesson, step: &mut Step) {
    let Lesson { target: mut learnt, is_same_element, to, effect, .. } = lesson;
    step.effect = step.effect.take().or(effect);
    // An offset into a control says nothing that its centre does not, and breaks when it is restyled.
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

/// What the user wrote stays, and stays first. A frame's index only ever was a stopgap.
fn keep_selectors(written: &Target, learnt: &mut Target) {
    let kept = written.selectors.iter().filter(|selector| selector.frame_index.is_none());
    let kept: Vec<_> = kept.map(|selector| Selector { fallback: false, ..selector.clone() }).collect();
    learnt.selectors.retain(|selector| !kept.contains(selector));
    learnt.selectors.splice(0..0, kept);
}
