//! Begins and ends the trial of a step whose control has a new label, and notes what proves a heal.

use std::time::Duration;

use surefoot_base::outcome::{Failure, Rung};
use surefoot_core::fingerprint::Fingerprint;
use surefoot_core::flow::{Action, Effect, InputAction, Write};
use surefoot_core::labels::Risk;
use surefoot_core::probe::NotYet;
use surefoot_core::traffic::{Input, recent};
use surefoot_driver::{Document, Tabs, now};
use tokio::sync::mpsc;
use tokio::time::sleep;

use super::ready::Halt;
use super::state::Replay;
use super::step_run::StepRun;
use crate::heal::Located;
use crate::trial::{Expectation, Gate, Sockets, TIME_FOR_THE_WRITE, Trial};

/// How many steps back a field's autosave may have been recorded, and still be sent during this one.
const STEPS_FOR_AN_AUTOSAVE: usize = 8;
/// A page may notice the response to its write a moment later, and only then send another write.
const TIME_FOR_A_FURTHER_WRITE: Duration = Duration::from_millis(150);
const CONFIDENCE_WHEN_PROVEN: f64 = 0.99;

/// Whether the step's recorded outcome can show that a control with any label is the same one.
fn can_prove(effect: &Effect) -> bool {
    match &effect.writes[..] {
        [] => effect.navigates.as_ref().is_some_and(|address| address.contains(char::is_alphabetic)),
        writes => writes.iter().any(Write::is_distinctive),
    }
}

impl StepRun<'_, '_> {
    /// If a control with another label may be tried for this step, returns the risk of its recorded requests.
    pub fn trial_risk(&self) -> Option<Option<Risk>> {
        let effect = self.step.effect.as_ref().filter(|effect| can_prove(effect) && !self.shares_its_write())?;
        let is_a_click = matches!(self.step.action, Action::Input(InputAction::Click { .. }));
        let may_try = is_a_click && !self.step.optional && self.may_hold();
        may_try.then(|| effect.writes.iter().filter_map(Write::risk).max())
    }

    fn may_hold(&self) -> bool {
        self.tab.capabilities().holds_requests && !self.replay.is_agent_step
    }

    /// Whether a step on another control of the same row sends the same request, which then serves two meanings.
    fn shares_its_write(&self) -> bool {
        let control = |action: &Action| {
            let fingerprint = action.fingerprint()?;
            Some((fingerprint.wording().to_owned(), fingerprint.path.clone()))
        };
        let writes = |effect: &Option<Effect>| effect.as_ref().map(|it| it.writes.clone()).unwrap_or_default();
        let (own, own_writes) = (control(&self.planned.step.action), writes(&self.planned.step.effect));
        self.replay.plan.layout.steps.iter().any(|other| {
            let is_relabelled =
                own.as_ref().zip(control(&other.step.action)).is_some_and(|(a, b)| a.0 != b.0 && a.1 == b.1);
            is_relabelled && !own_writes.is_empty() && writes(&other.step.effect) == own_writes
        })
    }

    /// Starts to hold requests if the located control has a new label. Call this just before the input.
    pub async fn begin_trial(&mut self, input: &InputAction, located: &Located) -> Result<(), Halt> {
        let presses =
            matches!(input, InputAction::Click { .. } | InputAction::DoubleClick { .. } | InputAction::Check { .. });
        let recorded = self.step.action.fingerprint();
        let is_due = presses && located.found.verified.has_new_label && self.may_hold();
        let Some(recorded) = recorded.filter(|_| is_due) else { return Ok(()) };
        let (found, needs_proof) = (&located.found.verified.candidate().fingerprint, located.found.rung == Rung::Trial);
        // A trial that fails leaves the page, which would end the repair. The person at hand decides instead.
        let has_an_outcome =
            self.step.effect.as_ref().is_some_and(|it| !it.writes.is_empty() || it.navigates.is_some());
        if self.replay.options.repair.is_some() && has_an_outcome && located.found.rung != Rung::Remembered {
            let failure = Failure::test(format!("It may now be {}, which was not clicked.", found.describe()));
            return Err(Failure { sought: Some(recorded.describe()), ..failure }.into());
        }
        if needs_proof {
            self.ask_before_trial(found).await?;
        }
        let (holder, incoming) = mpsc::unbounded_channel();
        let (gate, progress) = Gate::new(self.expectation([recorded, found], needs_proof), self.tabs.clone());
        let (gate, label) = (tokio::spawn(gate.run(incoming)).abort_handle(), found.wording().to_owned());
        let trial = self.replay.trial.insert(Trial { progress, gate, sockets: None, label });
        self.tabs.hold_requests(Some(holder)).await?;
        if needs_proof {
            let documents: Vec<Document> = located.place.frames().iter().map(|(outer, _)| outer.clone()).collect();
            trial.sockets = Some(Sockets::hold(documents.iter().chain([&located.place.document])).await?);
        }
        Ok(())
    }

    /// A trial is a real click, so in their own tab the user is asked first.
    async fn ask_before_trial(&mut self, found: &Fingerprint) -> Result<(), Halt> {
        let Some(ask) = self.replay.options.before_trial.filter(|_| !std::mem::replace(&mut self.has_asked, true))
        else {
            return Ok(());
        };
        let sought = self.step.action.target().map(|target| target.describe()).unwrap_or_default();
        let question = format!(
            "The {sought} is gone. Click {} in its place? Its request is sent only if it is the recorded one.",
            found.describe()
        );
        if !ask(question).await {
            let failure = Failure::test("It is gone, and you declined to try the control in its place.");
            return Err(Failure {
                sought: Some(sought),
                ..failure.with_remedy("Repair the flow, and point at the right control.")
            }
            .into());
        }
        // The page may have changed while the user was deciding.
        Err(NotYet::Changed.into())
    }

    fn expectation(&self, controls: [&Fingerprint; 2], needs_proof: bool) -> Expectation {
        let (effect, base) = (self.step.effect.clone().unwrap_or_default(), &self.replay.plan.base);
        let earlier = self.replay.plan.layout.steps[..self.index].iter().rev().take(STEPS_FOR_AN_AUTOSAVE);
        let fills = earlier.filter(|planned| planned.step.action.fills()).flat_map(|planned| &planned.step.effect);
        let history = &self.replay.history.inputs;
        let mut inputs = recent(history).to_vec();
        inputs.push(Input::of(&self.step.action, now(), now()));
        Expectation {
            writes: effect.writes,
            led_to: effect.navigates.unwrap_or_default(),
            autosaves: fills.flat_map(|effect| effect.writes.clone()).collect(),
            needs_proof,
            inputs,
            controls: controls.map(Fingerprint::clone),
            supplied: self.replay.supplied(self.planned.scope),
            page: self.tab.url(),
            home: base.home(),
            folder: base.folder().to_owned(),
        }
    }

    /// Runs `effects` under the step's trial, if it has one, and notes what proves the step's heal.
    pub async fn with_trial(
        &mut self,
        effects: impl AsyncFnOnce(&mut Self) -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        let Some(trial) = self.replay.trial.take() else {
            return effects(self).await.inspect(|()| self.note_proof(!self.has_new_label));
        };
        let outcome = tokio::select! {
            biased;
            failure = trial.stopped() => Err(failure),
            outcome = async {
                effects(self).await?;
                if trial.sockets.is_some() && self.has_written() {
                    sleep(TIME_FOR_A_FURTHER_WRITE).await;
                }
                Ok(())
            } => outcome,
        };
        let concluded = trial.conclude(outcome).await;
        match &concluded {
            Ok(is_proven) => self.note_proof(*is_proven),
            Err(_) => self.result.heal.iter_mut().for_each(|heal| heal.confirmed = false),
        }
        let has_stopped_something = trial.progress.borrow().stopped.is_some();
        self.replay.must_leave_page = concluded.is_err() && (has_stopped_something || trial.sockets.is_some());
        self.replay.trial = Some(trial);
        concluded.map(drop)
    }

    /// `has_same_writes` says whether the step's requests are known to be the recorded ones.
    fn note_proof(&mut self, has_same_writes: bool) {
        let (Some(effect), true) = (&self.step.effect, self.input_began.is_some()) else { return };
        let Some(heal) = self.result.heal.as_mut().filter(|heal| heal.outcome.is_none()) else { return };
        let writes = effect.writes.iter().map(|write| Write { status: None, ..write.clone() }.to_string());
        heal.proof = match writes.collect::<Vec<_>>().join("; ") {
            _ if !can_prove(effect) => {
                effect.downloads.as_ref().map(|_| "it downloaded the same kind of file".to_owned())
            }
            writes if writes.is_empty() => effect.navigates.as_ref().map(|to| format!("it led to {to}, as recorded")),
            writes => has_same_writes.then(|| format!("it sent the recorded request, {writes}")),
        };
        // The confidence so far was an estimate from a label that said nothing.
        if heal.rung == Rung::Trial && heal.proof.is_some() {
            heal.confidence = CONFIDENCE_WHEN_PROVEN;
        }
    }
}

impl Replay<'_> {
    /// Stops holding requests. A page whose request was stopped is left first, because it may try again.
    pub(super) async fn end_trial(&mut self) {
        let (Some(trial), Some(tabs)) = (self.trial.take(), self.tabs) else { return };
        if self.must_leave_page {
            leave_pages(tabs).await;
        } else if let Some(sockets) = &trial.sockets {
            sockets.release().await;
        }
        // This fails only if the browser has gone, and then nothing is left to hold.
        let _ = tabs.hold_requests(None).await;
    }
}

async fn leave_pages(tabs: &Tabs) {
    for tab in tabs.all().iter().filter(|tab| !tab.is_closed()) {
        let mark = tab.mark();
        let _ = tab.block_sending(true).await;
        if tab.navigate("about:blank").await.is_ok() {
            let _ = tab.wait_for_navigation(&mark, tokio::time::Instant::now() + TIME_FOR_THE_WRITE).await;
        }
        let _ = tab.block_sending(false).await;
    }
}
