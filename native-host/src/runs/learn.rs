//! Learning: writing what a passing run saw into the steps that had only selectors.

use std::path::{Path, PathBuf};

use surefoot_core::flow::{Action, Step};
use surefoot_core::target::Target;

use super::{Job, OnProgress, Run, Runner};
use crate::browser::Browser;
use crate::formats;
use crate::outcome::{RunResult, Status};
use crate::replay::Lesson;

/// A flow file that a run wrote.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Learnt {
    pub file: PathBuf,
    /// How many steps gained a fingerprint.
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
        let (mut result, lessons) = self.run_fresh(browser, Run::new(job, on_progress, true)).await;
        if result.status == Status::Failed || (lessons.is_empty() && out.exists()) {
            return (result, None);
        }
        let (mut flow, steps) = (job.flow.clone(), lessons.len());
        for lesson in lessons {
            let step = &mut flow.steps[lesson.index];
            apply(lesson, step);
        }
        // Only now is it known which fields of another tool's recording take a password.
        let secrets = if job.file.as_deref() == Some(out) { Vec::new() } else { formats::hide_passwords(&mut flow) };
        match formats::save(&flow, out) {
            Ok(()) => (result, Some(Learnt { file: out.to_owned(), steps, secrets })),
            Err(failure) => {
                result.fail(failure);
                (result, None)
            }
        }
    }
}

fn apply(lesson: Lesson, step: &mut Step) {
    let Lesson { target: mut learnt, is_same_element, to, effect, .. } = lesson;
    step.effect = step.effect.take().or(effect);
    // An offset into a control says nothing that its centre does not, and breaks when it is restyled.
    let is_control = learnt
        .fingerprint
        .as_ref()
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
        learnt.frames.iter_mut().zip(&written.frames).for_each(|(frame, written)| keep_selectors(written, frame));
        *written = learnt;
    }
}

/// What the user wrote stays, and stays first. A frame's index only ever was a stopgap.
fn keep_selectors(written: &Target, learnt: &mut Target) {
    learnt.selectors.retain(|selector| !written.selectors.contains(selector));
    learnt.selectors.splice(0..0, written.selectors.iter().filter(|selector| selector.frame_index.is_none()).cloned());
}
