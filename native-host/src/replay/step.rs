//! One step from start to end: find, get ready, act, wait for the effect, take the picture.

use std::time::Duration;

use surefoot_core::fingerprint::Fingerprint;
use surefoot_core::flow::{Action, Dialog, Step};
use surefoot_core::probe::{Lens, NotYet, Purpose};
use surefoot_core::target::Target;
use tokio::time::Instant;

use super::calls::Planned;
use super::effects::Moment;
use super::obstacles::Obstacles;
use super::ready::{Halt, InView};
use super::{Lesson, Replay, act};
use crate::browser::{BrowserError, Mark, Tab};
use crate::heal::{Eyes, Finder};
use crate::outcome::{Failure, FailureKind, Status, StepResult};
use crate::settings::Screenshots;

const LONGEST_PAUSE: Duration = Duration::from_millis(100);
/// An element found on the last look still gets this long to become ready.
const GRACE: Duration = Duration::from_secs(1);
/// The deadline of an optional step that has none of its own.
const OPTIONAL_WAIT: Duration = Duration::from_secs(2);

/// A step under way. Its variables have been filled in.
pub(super) struct Taking<'t, 'a> {
    pub replay: &'t mut Replay<'a>,
    pub planned: &'a Planned,
    pub step: &'t Step,
    pub tab: &'t Tab,
    pub result: &'t mut StepResult,
    pub timeout: Duration,
    pub lesson: Option<Lesson>,
    /// The element of a check, for its picture.
    pub seen: Option<InView>,
    /// The search for where a drag ends.
    pub destination: Option<Finder<'t>>,
    /// What the try that gave the input has to say.
    pub remarks: Vec<String>,
}

/// Takes the step at this position of the plan, and fills in its result.
pub async fn take<'a>(
    replay: &mut Replay<'a>,
    index: usize,
    step: &Step,
    tab: &Tab,
    result: &mut StepResult,
) -> Option<Lesson> {
    let started = Instant::now();
    let timeout = step.timeout.map_or(replay.options.settings.timeout, Duration::from_millis);
    tab.set_patience(timeout);
    let planned = &replay.plan.layout.steps[index];
    let (lesson, seen, destination, remarks) = Default::default();
    let old = replay.records.seen.remove(&index).unwrap_or_default();
    let mut taking = Taking { replay, planned, step, tab, result, timeout, lesson, seen, destination, remarks };
    let outcome = taking.act_and_wait(index, &old).await;
    let Taking { lesson, seen, remarks, .. } = taking;

    // A tab that the step closed has nothing to show.
    let shown = if tab.is_closed() { replay.tabs.first() } else { tab };
    result.duration_ms = started.elapsed().as_millis() as u64;
    result.url = Some(shown.url());
    result.status = match (&outcome, &result.heal) {
        (Err(_), _) => Status::Failed,
        (Ok(false), _) => Status::Skipped,
        (Ok(true), Some(_)) => Status::Healed,
        (Ok(true), None) => Status::Passed,
    };
    result.failure = outcome.err();
    result.warnings.extend(remarks.into_iter().chain(replay.dialogs.finish()));
    let gave_input = step.action.target().is_some() && !step.action.is_check();
    if gave_input && tab.is_synthetic() && !std::mem::replace(&mut replay.has_said_synthetic, true) {
        result.warnings.push(
            "The debugger is blocked here, so this run's events are synthetic, and the tab keeps its own size, locale and time zone. A page can tell such events, and may ignore them."
                .to_owned(),
        );
    }

    let wants_picture = match &result.failure {
        Some(failure) => replay.camera.mode != Screenshots::Off && failure.kind == FailureKind::Test,
        None => replay.camera.mode == Screenshots::All && result.status != Status::Skipped,
    };
    if wants_picture && !shown.is_closed() {
        let outline = seen.filter(|_| step.action.is_check()).map(|seen| seen.rect);
        result.after = replay.camera.take(shown, outline).await;
        // A check changes nothing, so one picture shows how it found the page and how it left it.
        if outline.is_some() {
            result.before = result.after.clone();
        }
    }
    result.warnings.extend(replay.camera.trouble.take());
    lesson.filter(|_| result.status != Status::Skipped)
}

impl<'t, 'a: 't> Taking<'t, 'a> {
    /// Returns false if the step is optional and was passed over.
    async fn act_and_wait(&mut self, index: usize, old: &'t [Fingerprint]) -> Result<bool, Failure> {
        if self.tab.is_synthetic() && !self.dialogs().is_empty() {
            return Err(Failure::environment(
                "Without the debugger the page's dialog cannot be answered, so the step was not taken.",
            )
            .with_remedy("Run this flow with `surefoot run`."));
        }
        self.note_old_records(index).await?;
        let (tabs, downloads) = self.replay.tabs.counts();
        let Some(mark) = self.act(old).await? else { return Ok(false) };
        self.wait_for_effects(&Moment { mark, tabs, downloads }).await.map(|()| true)
    }

    /// Tries until the input is given or the deadline has passed. Input is never given twice.
    async fn act(&mut self, old: &'t [Fingerprint]) -> Result<Option<Mark>, Failure> {
        let step = self.step;
        let mut finder = step.action.target().map(|target| self.finder(target, act::use_of(&step.action).purpose));
        finder.iter_mut().for_each(|finder| finder.rule_out(old));
        if let Action::Drag { to, .. } = &step.action {
            self.destination = Some(self.finder(to, super::drag::purpose_of(to)));
        }
        let patience =
            if step.optional && step.timeout.is_none() { self.timeout.min(OPTIONAL_WAIT) } else { self.timeout };
        let (mut deadline, mut has_had_grace) = (Instant::now() + patience, false);
        let (mut pause, mut obstacles) = (Duration::ZERO, Obstacles::new());
        loop {
            let began = Instant::now();
            let is_last = began >= deadline;
            let outcome = match &mut finder {
                Some(finder) => self.try_on_element(finder, is_last, pause.is_zero()).await,
                None => self.try_on_page().await.map(Some),
            };
            let is_out_of_reach = matches!(outcome, Ok(None) | Err(Halt::NotYet(NotYet::Covered(_))));
            let failure = match (outcome, &finder) {
                (Ok(Some(mark)), _) => return Ok(Some(mark)),
                (Err(Halt::Failed(failure)), _) => return Err(*failure),
                _ if !is_last => None,
                (Err(Halt::NotYet(_)), _) if !std::mem::replace(&mut has_had_grace, true) => {
                    // An optional step whose target has turned up is a step like any other.
                    deadline = Instant::now() + GRACE.min(self.timeout).max(self.timeout - patience);
                    None
                }
                (Ok(None), _) if step.optional => {
                    self.result.heal = None;
                    self.remarks = vec!["It is optional, and its target did not turn up.".to_owned()];
                    return Ok(None);
                }
                (Err(Halt::Unmet(failure)), _) => Some(Failure {
                    sought: failure.sought.clone().or(step.action.target().map(Target::describe)),
                    ..*failure
                }),
                (Err(Halt::NotYet(why)), Some(finder)) => Some(finder.unusable(&why)),
                (Ok(None), Some(finder)) => Some(finder.failure()),
                (_, None) => Some(BrowserError::Gone.into()),
            };
            if let Some(failure) = failure {
                // Nothing was done to what an earlier try found, so it was no heal.
                self.result.heal.take_if(|_| failure.expected.is_none());
                return Err(failure);
            }
            // A look at a large page takes long, and the page needs time of its own to get anywhere.
            pause = (pause * 2).clamp(Duration::from_millis(10), LONGEST_PAUSE);
            let rest = pause.max(began.elapsed().min(5 * LONGEST_PAUSE));
            if let Some(finder) = finder.as_mut().filter(|_| is_out_of_reach) {
                self.clear_the_way(&mut obstacles, finder).await?;
            }
            tokio::time::sleep_until(deadline.min(Instant::now() + rest)).await;
        }
    }

    /// Before a record's text is typed, notes the records with that text that are there already.
    async fn note_old_records(&mut self, index: usize) -> Result<(), Failure> {
        for user in self.replay.records.users_of(index) {
            let planned = &self.replay.plan.layout.steps[user];
            let Ok(step) = self.replay.variables.fill(&planned.step, planned.scope) else { continue };
            let Some(target) = step.action.target() else { continue };
            let lens = self.lens(act::use_of(&step.action).purpose);
            match Finder::new(self.tab, target, lens, true, None).like_records().await {
                Err(BrowserError::Gone) => {}
                records => drop(self.replay.records.seen.insert(user, records?)),
            }
        }
        Ok(())
    }

    fn finder(&self, target: &'t Target, purpose: Purpose) -> Finder<'t> {
        let Replay { plan, options, .. } = &*self.replay;
        let eyes = options
            .vision
            .filter(|_| !self.step.optional)
            .map(|vision| Eyes::new(vision, &plan.secrets, act::use_of(&self.step.action).verb));
        Finder::new(self.tab, target, self.lens(purpose), options.may_heal, eyes)
    }

    pub fn lens(&self, purpose: Purpose) -> Lens {
        Lens { purpose, test_id_attributes: self.replay.options.settings.test_id_attributes.clone() }
    }

    pub fn dialogs(&self) -> &'t [Dialog] {
        self.step.effect.as_ref().map_or(&[], |effect| &effect.dialogs)
    }
}
