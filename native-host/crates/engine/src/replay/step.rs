//! Runs one step in a page: finds the element, waits until it is ready, acts, waits for the effect, takes a screenshot.

use std::time::Duration;

use surefoot_base::outcome::{Failure, FailureKind, Rung, Status, StepResult, Usage};
use surefoot_base::settings::Screenshots;
use surefoot_core::fingerprint::Fingerprint;
use surefoot_core::flow::{Action, CheckAction, Dialog, Input, InputAction, Step};
use surefoot_core::probe::{InspectOptions, NotYet, Purpose};
use surefoot_core::target::Target;
use surefoot_driver::{BrowserError, Document, Mark, Tab, Tabs};
use surefoot_store::Slot;
use tokio::time::Instant;

use super::effects::BeforeInput;
use super::obstacles::Obstacles;
use super::origins::{Origins, of};
use super::ready::Halt;
use super::state::Replay;
use super::step_run::{Changes, StepExtras, StepRun};
use super::{LearntStep, act};
use crate::heal::{HealOptions, ModelHealer, TargetFinder};

const LONGEST_PAUSE: Duration = Duration::from_millis(100);
/// An element that is found only on the last attempt still gets this long to become ready.
const GRACE: Duration = Duration::from_secs(1);
/// An editor copies its text to the form only after a pause in the typing. Leaving it starts that pause anew, so a
/// form that is sent sooner than any person could would go without the text.
const TIME_TO_HAND_OVER: Duration = Duration::from_millis(600);
/// How long an optional step without its own timeout, or an agent's step, waits for its target.
const OPTIONAL_WAIT: Duration = Duration::from_secs(2);

/// Runs the step at `index` in the plan, and fills in its result.
pub(super) async fn take<'a>(
    replay: &mut Replay<'a>,
    index: usize,
    step: &Step,
    (tabs, tab): (&Tabs, &Tab),
    result: &mut StepResult,
) -> StepExtras {
    let old = replay.records.seen.remove(&index).unwrap_or_default();
    let mut run = StepRun::new(replay, index, step, (tabs, tab), result);
    let mut outcome = run.act_and_wait(index, &old).await;
    if let Err(trouble) = run.finish_visual(&mut outcome).await {
        run.remarks.push(format!("Its picture could not be kept for review. {}", trouble.message));
    }
    if outcome == Ok(true) && run.later_steps().next().is_none() {
        outcome = run.replay.check_fields(true).await.map(|()| true);
    }
    let StepRun { learnt, seen, remarks, slot, began, enters, .. } = run;

    // If the step closed its tab, take the URL and the screenshot from the first tab.
    let shown = if tab.is_closed() { tabs.first() } else { tab };
    result.duration_ms = began.elapsed().as_millis() as u64;
    result.url = Some(shown.url());
    replay.judged = Some(shown.mark());
    result.status = Status::of(&outcome, result.heal.is_some());
    result.failure = outcome.err();
    result.warnings.extend(remarks);
    replay.dialogs.finish(result.failure.is_some());
    let gave_input = step.action.target().is_some() && !step.action.is_check();
    if gave_input && !tab.capabilities().trusted_input && !std::mem::replace(&mut replay.has_warned_synthetic, true) {
        result.warnings.push(
            "The debugger is blocked here, so this run's events are synthetic, and the tab keeps its own size, locale and time zone. A page can tell such events, and may ignore them."
                .to_owned(),
        );
    }

    let wants_picture = match &result.failure {
        Some(failure) => replay.camera.mode != Screenshots::Off && failure.kind == FailureKind::Test,
        None => {
            replay.camera.mode == Screenshots::All && result.status != Status::Skipped && !step.action.is_control_flow()
        }
    };
    if wants_picture && !shown.is_closed() {
        let outline = seen.filter(|_| step.action.is_check()).map(|seen| seen.rect);
        result.after = replay.camera.take(shown, outline).await;
        // A check changes nothing, so one screenshot serves as both "before" and "after".
        if outline.is_some() {
            result.before = result.after.clone();
        }
    }
    result.warnings.extend(replay.camera.trouble.take());
    let has_passed_embeddings = match (&result.heal, &result.failure) {
        (Some(heal), _) => heal.rung > Rung::Trial && heal.rung != Rung::Outcome,
        (None, failure) => failure.iter().flat_map(|it| &it.attempts).any(|attempt| attempt.rung == Rung::Fingerprint),
    };
    let HealOptions { may_heal, models, .. } = replay.options.heal_options;
    let embeddings = models.embeddings.as_ref().filter(|_| may_heal && has_passed_embeddings);
    result.warnings.extend(embeddings.and_then(|embeddings| embeddings.notice()));
    let learnt = learnt.filter(|_| result.status == Status::Passed);
    let learnt = learnt.map(|learnt| LearntStep { shot: result.before.clone(), ..learnt });
    StepExtras { learnt, slot: step.action.target().map(|_| slot), enters }
}

/// Waits for the effects in the browser, such as a navigation, of a pixel step that has sent its input.
pub async fn wait_for_effects<'a>(
    replay: &mut Replay<'a>,
    index: usize,
    step: &Step,
    in_tab: (&Tabs, &Tab),
    result: &mut StepResult,
    since: &BeforeInput,
) -> Result<(), Failure> {
    let mut run = StepRun::new(replay, index, step, in_tab, result);
    run.is_on_pixels = true;
    let outcome = run.wait_for_effects(since).await;
    run.result.warnings.append(&mut run.remarks);
    outcome
}

fn only_sets_a_value(action: &Action) -> bool {
    action.fills() || matches!(action, Action::Input(InputAction::Check { .. }))
}

/// How long a step looks for its target.
pub fn search_timeout(step: &Step, timeout: Duration) -> Duration {
    if step.optional && step.timeout.is_none() { timeout.min(OPTIONAL_WAIT) } else { timeout }
}

impl<'t, 'a: 't> StepRun<'t, 'a> {
    fn new(
        replay: &'t mut Replay<'a>,
        index: usize,
        step: &'t Step,
        (tabs, tab): (&'t Tabs, &'t Tab),
        result: &'t mut StepResult,
    ) -> StepRun<'t, 'a> {
        let (planned, timeout) = (&replay.plan.layout.steps[index], replay.timeout_of(step));
        tab.set_timeout(timeout);
        let (seen, destination, remarks, slot, input_began, has_new_label, has_seen_target, is_on_pixels) =
            Default::default();
        StepRun {
            learnt: replay.options.learns.then(|| LearntStep::of(planned)),
            changes: Changes::of(planned),
            input_began,
            has_new_label,
            has_asked: false,
            postback: None,
            has_seen_target,
            is_on_pixels,
            index,
            replay,
            planned,
            step,
            tabs,
            tab,
            result,
            began: Instant::now(),
            timeout,
            enters: true,
            visual_mismatch: None,
            seen,
            destination,
            remarks,
            slot,
        }
    }

    /// Performs the step and waits for its effects. Returns false if the step is optional and was skipped.
    async fn act_and_wait(&mut self, index: usize, old: &'t [Fingerprint]) -> Result<bool, Failure> {
        if !self.tab.capabilities().dialogs && !self.dialogs().is_empty() {
            return Err(Failure::environment(
                "Without the debugger the page's dialog cannot be answered, so the step was not taken.",
            )
            .with_remedy("Run this flow with `surefoot run`."));
        }
        self.note_old_records(index).await?;
        self.replay.load_heals(self.planned).await?;
        self.learn_absent_targets().await;
        if matches!(self.step.action, Action::Input(_)) {
            self.replay.reserve_clipboard(self.tab).await?;
            if let Some(edited) = self.replay.edited {
                tokio::time::sleep_until(edited + TIME_TO_HAND_OVER).await;
            }
        }
        let mut since = BeforeInput::now(self.tabs, self.tab);
        let step = self.step;
        let mut finder =
            step.action.target().map(|target| self.finder(target, act::needs_of(&step.action).purpose, Slot::Target));
        let may_be_stale = self.replay.records.may_be_stale(index, self.tab);
        finder.iter_mut().for_each(|finder| finder.rule_out(old, may_be_stale));
        if let Action::Input(InputAction::Drag { to, .. }) = &step.action {
            self.destination = Some(self.finder(to, super::drag::purpose_of(to), Slot::To));
        }
        // Note the errors already on the page, because only a new one can explain why the form was rejected.
        if step.effect.as_ref().is_some_and(|effect| effect.navigates.is_some() && !effect.writes.is_empty()) {
            since.errors = Some(self.page_state().await.errors);
        }
        let acted = self.act(&mut finder).await;
        self.result.usage = Usage::total(finder.iter().chain(&self.destination).map(TargetFinder::usage));
        let Some(mark) = acted? else { return Ok(false) };
        if !step.action.is_check() && !only_sets_a_value(&step.action) {
            self.replay.last_action = Some(Instant::now());
        }
        if let Some(began) = self.input_began {
            self.replay.history.add(step, began, &since.url);
            self.replay.last_input = Some(began);
            let input = self.replay.history.inputs.len() - 1;
            self.learnt
                .iter_mut()
                .for_each(|learnt| learnt.input = Some((input, self.replay.supplied(self.planned.scope))));
        }
        self.with_trial(async |run| run.wait_for_effects(&BeforeInput { mark, ..since }).await).await.map(|()| true)
    }

    /// Retries until the step is performed or the deadline has passed. Input is never sent twice.
    async fn act(&mut self, finder: &mut Option<TargetFinder<'t>>) -> Result<Option<Mark>, Failure> {
        let step = self.step;
        let timeout = if self.replay.is_agent_step { self.timeout.min(OPTIONAL_WAIT) } else { self.timeout };
        let timeout = self.replay.time_to_search(step, timeout);
        let search_timeout = search_timeout(step, timeout);
        let (mut deadline, mut has_had_grace) = (Instant::now() + search_timeout, false);
        let (mut pause, mut obstacles) = (Duration::ZERO, Obstacles::new());
        loop {
            let began = Instant::now();
            let is_last = began >= deadline;
            self.replay.dialogs.check()?;
            let outcome = match finder.as_mut() {
                Some(finder) => self.try_on_element(finder, is_last, pause.is_zero()).await,
                None => self.try_on_page().await.map(Some),
            };
            if !matches!(outcome, Ok(Some(_))) {
                self.replay.end_trial().await;
            }
            match &outcome {
                Err(Halt::NotYet(why)) => tracing::debug!(?why, "the element is not ready"),
                Err(Halt::Unmet(failure)) => tracing::debug!(reason = %failure.message, "the check does not hold yet"),
                _ => {}
            }
            let is_covered = matches!(outcome, Err(Halt::NotYet(NotYet::Covered(_))));
            let is_out_of_reach = is_covered || matches!(outcome, Ok(None));
            let failure = match (outcome, finder.as_ref()) {
                (Ok(Some(mark)), _) => return Ok(Some(mark)),
                (Err(Halt::Failed(failure)), _) => return Err(*failure),
                _ if !is_last => None,
                (Err(Halt::NotYet(_)), _) if !std::mem::replace(&mut has_had_grace, true) => {
                    // Once an optional step's target has appeared, the step gets the rest of the full timeout.
                    deadline = Instant::now() + GRACE.min(timeout).max(timeout - search_timeout);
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
                // Discard a heal from an earlier attempt, because its element was never acted on.
                self.result.heal.take_if(|_| failure.expected.is_none());
                return Err(failure);
            }
            // Searching a large page keeps it busy, so pause at least as long as the attempt took, up to a limit.
            pause = (pause * 2).clamp(Duration::from_millis(10), LONGEST_PAUSE);
            let rest = pause.max(began.elapsed().min(5 * LONGEST_PAUSE));
            if let Some(finder) = finder.as_mut().filter(|_| is_out_of_reach) {
                self.clear_the_way(&mut obstacles, finder, is_covered).await?;
            }
            self.refuse_a_late_error_page()?;
            let settles_at = finder.as_ref().and_then(TargetFinder::settles_at);
            tokio::time::sleep_until(deadline.min(settles_at.unwrap_or(deadline)).min(Instant::now() + rest)).await;
        }
    }

    /// Before the step types a new record's text, notes the existing records that have the same text.
    async fn note_old_records(&mut self, index: usize) -> Result<(), Failure> {
        for user in self.replay.records.users_of(index) {
            let planned = &self.replay.plan.layout.steps[user];
            let Ok(step) = self.replay.variables.fill(&planned.step, planned.scope) else { continue };
            let Some(target) = step.action.target() else { continue };
            let inspect_options = self.inspect_options(act::needs_of(&step.action).purpose);
            match TargetFinder::new(self.tab, target, inspect_options, self.replay.options.heal_options)
                .similar_records()
                .await
            {
                Err(BrowserError::Gone) => {}
                records => self.replay.records.note(user, records?, self.tab),
            }
        }
        Ok(())
    }

    fn finder(&mut self, target: &'t Target, purpose: Purpose, slot: Slot) -> TargetFinder<'t> {
        let Replay { plan, options, .. } = &*self.replay;
        let mut finder = TargetFinder::new(self.tab, target, self.inspect_options(purpose), options.heal_options);
        finder.count_stillness_since(self.replay.last_action);
        if !self.step.optional && !self.replay.pixels.shows_a_secret {
            let history =
                options.file.filter(|_| slot == Slot::Target).map(|file| (options.store, file, &*self.step.id));
            finder.use_hosted_models(ModelHealer::new(&plan.secrets, act::needs_of(&self.step.action).verb, history));
        }
        if let Action::Check(CheckAction::AssertText { text, not: false, .. }) = &self.step.action {
            finder.expect_text(text);
        }
        if let Some(risk) = self.trial_risk().filter(|_| slot == Slot::Target) {
            finder.allow_trial(risk);
        }
        // Absence and count checks are never healed, not even by a remembered heal.
        if !matches!(
            self.step.action,
            Action::Check(
                CheckAction::AssertHidden { .. } | CheckAction::AssertCount { .. } | CheckAction::AssertMatches { .. }
            )
        ) {
            let (remembered, rejected) = self.replay.recall(self.planned, slot);
            finder.recall(remembered, &rejected);
        }
        finder
    }

    pub fn inspect_options(&self, purpose: Purpose) -> InspectOptions {
        InspectOptions { purpose, test_id_attributes: self.replay.options.settings.test_id_attributes.clone() }
    }

    /// Registers the dialogs that the step expects. Call this just before the input.
    pub fn expect_dialogs(&self) {
        self.replay.dialogs.expect(self.dialogs(), self.replay.plan, self.replay.origins_for(self.step));
    }

    pub fn dialogs(&self) -> &'t [Dialog] {
        self.step.effect.as_ref().map_or(&[], |effect| &effect.dialogs)
    }
}

impl Replay<'_> {
    pub fn origins_for(&self, step: &Step) -> Origins {
        // Allow any origin for the agent, which has its own check, and for `learn`, which has yet to record the origin.
        let is_open = self.is_agent_step || (self.options.learns && step.origin.is_none());
        if is_open { Origins::default() } else { Origins::of(step, self.last_origin.as_ref(), self.plan) }
    }

    pub fn types_a_secret(&self, step: &Step) -> bool {
        let is_secret = |input: &Input| match input {
            Input::Secret { .. } => true,
            // Plain text may contain a secret that came from a variable.
            Input::Text(text) => self.plan.secrets.is_in(text),
        };
        !step.action.is_check() && step.inputs().any(is_secret)
    }
}

impl StepRun<'_, '_> {
    /// Fails if the step would type a secret into a document on the wrong origin. Call this before typing.
    pub async fn check_origin(&mut self, document: &Document) -> Result<(), Halt> {
        if self.replay.types_a_secret(self.step) {
            let origin = of(&document.view().await?.origin);
            self.replay.origins_for(self.step).check(&origin)?;
            let written = if origin == self.replay.plan.base.home() { "/".to_owned() } else { origin };
            self.learnt.iter_mut().for_each(|learnt| learnt.origin = Some(written.clone()));
        }
        Ok(())
    }
}
