//! Asks what is to become of a step that has failed, and changes the flow as the answer says.

use surefoot_base::outcome::{Failure, FailureCode, Rung};
use surefoot_core::flow::{Action, Effect, Flow, Step};
use surefoot_core::geometry::Point;
use surefoot_core::target::Target;
use surefoot_driver::Screenshot;
use surefoot_pixels::pictures;

use super::dialogue::{Pause, RepairAnswer, RepairCandidate, RepairPrompt};
use super::differences;
use super::paused_step::{Next, PausedStep};
use crate::draft::{is_same_control, retarget};
use crate::result_summary::clipped;

impl PausedStep<'_, '_, '_> {
    /// Returns `None` if the person stops the run.
    pub async fn ask(mut self) -> Result<Option<Next>, Failure> {
        let mut pause = self.view()?;
        loop {
            self.repair.guide.show(RepairPrompt::Paused(Box::new(pause.clone())));
            let answer = self.repair.guide.answer().await;
            if !matches!(answer, RepairAnswer::Point) {
                self.examination.remove_outlines().await;
            }
            let outcome = match answer {
                RepairAnswer::Stop => return Ok(None),
                RepairAnswer::Retry => Ok(Some(self.again())),
                RepairAnswer::Choose { number } if (1..=pause.candidates.len()).contains(&number) => {
                    self.use_target(self.examination.suggestions[number - 1].target.clone()).await
                }
                RepairAnswer::Point if pause.can_point && !pause.is_on_pixels => self.point().await,
                RepairAnswer::PointAt { x, y } if pause.can_point && pause.is_on_pixels => {
                    self.point_at(Point { x, y }).await
                }
                RepairAnswer::Accept if pause.accepts.is_some() => self.accept().map(Some),
                RepairAnswer::Record if pause.can_edit => self.record().await,
                RepairAnswer::Skip if pause.can_edit => self.leave_out(false).await.map(Some),
                RepairAnswer::Delete if pause.can_edit => self.leave_out(true).await.map(Some),
                _ => Err(Failure::usage("That is no answer for this step.")),
            };
            pause.notice = match outcome {
                Ok(Some(next)) => return Ok(Some(next)),
                Ok(None) => None,
                Err(failure) => Some(failure.message),
            };
        }
    }

    fn view(&mut self) -> Result<Pause, Failure> {
        let (planned, frame) = (self.planned(), self.examination.frame.as_deref());
        let recorded = planned.recorded_picture.as_ref().and_then(|file| pictures::load(file).ok());
        let jpeg = |picture: &_| Screenshot::jpeg(picture).ok().map(|content| pictures::data_url("a.jpg", &content));
        let (recorded, now) = (recorded.and_then(|picture| jpeg(&picture.into_rgb8())), frame.and_then(jpeg));
        let (action, is_on_pixels) = (&planned.step.action, self.replay.is_on_pixels(self.index));
        let candidates = self.examination.suggestions.iter();
        let candidates = candidates.map(|it| RepairCandidate { description: it.target.describe(), area: it.area });
        Ok(Pause {
            number: self.repair.flows.number_of(planned)?,
            title: clipped(&self.result.title),
            // The answers are the remedy here.
            failure: Failure { remedy: None, ..self.failure.clone() },
            recorded,
            candidates: candidates.collect(),
            accepts: self.as_it_happened()?.map(|step| differences::title(&step, &planned.step)),
            can_point: action.target().is_some() && (!is_on_pixels || now.is_some()),
            now,
            is_on_pixels,
            can_edit: !action.is_control_flow(),
            has_acted: self.input.is_some(),
            notice: None,
        })
    }

    /// The step as it would have to be in order to pass on what has just happened.
    pub fn as_it_happened(&mut self) -> Result<Option<Step>, Failure> {
        let (planned, is_on_pixels) = (self.planned(), self.replay.is_on_pixels(self.index));
        let mut step = match (self.examination.amended.clone(), self.input) {
            (Some(step), _) => step,
            (None, None) => return Ok(None),
            _ if self.failure.code == Some(FailureCode::Unreachable) => return Ok(None),
            (None, Some(_)) if is_on_pixels => {
                let effect = planned.step.effect.clone().map(|effect| Effect {
                    changes: false,
                    opens_window: None,
                    closes_window: false,
                    ..effect
                });
                Step { effect: effect.filter(|effect| *effect != Effect::default()), ..Step::clone(&planned.step) }
            }
            (None, Some(_)) => Step { effect: self.new_effect()?, ..Step::clone(&planned.step) },
        };
        if step == *planned.step {
            return Ok(None);
        }
        step.id.clone_from(&planned.own_id);
        self.use_healed_target(&mut step);
        Ok(Some(step))
    }

    /// A heal is not kept for a step that fails, but a step that is accepted was taken on the healed control.
    pub fn use_healed_target(&mut self, step: &mut Step) {
        let healed = self.result.heal.clone().filter(|heal| heal.rung != Rung::Outcome && self.input.is_some());
        let is_one = step.action.targets().count() == 1;
        let healed = healed.filter(|_| is_one).and_then(|heal| self.replay.written_form(self.index, heal.new));
        step.action.target_mut().into_iter().zip(healed).for_each(|(target, healed)| *target = healed);
    }

    fn accept(&mut self) -> Result<Next, Failure> {
        let is_done = self.input.is_some() || self.index != self.current;
        if self.examination.amended.is_none() && !self.replay.is_on_pixels(self.index) {
            return self.use_recorded(&[], true);
        }
        if let Some(step) = self.as_it_happened()? {
            let (flow, at) = self.repair.flows.place_of(self.planned())?;
            flow.steps[at] = step;
        }
        Ok(if is_done { self.onward() } else { self.again() })
    }

    async fn point_at(&mut self, at: Point) -> Result<Option<Next>, Failure> {
        let frame = self.examination.frame.clone().unwrap_or_default();
        let target = self.replay.point_at_pixels(self.index, frame, at).await?;
        self.use_target(target.ok_or_else(has_a_secret)?).await
    }

    pub async fn use_target(&mut self, target: Target) -> Result<Option<Next>, Failure> {
        let (is_drop, question) = (self.examination.is_about_the_drop, format!("Use {} for", target.describe()));
        let (flow, at) = self.repair.flows.place_of(self.planned())?;
        retarget(&mut flow.steps[at].action, is_drop, target.clone())?;
        let suits = |action: &Action| !is_drop && retarget(&mut action.clone(), false, target.clone()).is_ok();
        for id in self.later_steps(&question, suits).await? {
            let (flow, _) = self.repair.flows.place_of(self.planned())?;
            let mut later = flow.steps.iter_mut().filter(|step| step.id == id);
            later.try_for_each(|step| retarget(&mut step.action, false, target.clone()))?;
        }
        Ok(Some(self.again()))
    }

    async fn leave_out(&mut self, deletes: bool) -> Result<Next, Failure> {
        let (planned, next) = (self.planned(), self.onward());
        let mut ids = self.later_steps(if deletes { "Delete" } else { "Skip" }, |_| true).await?;
        if !deletes {
            let calls = planned.step.id.strip_suffix(&planned.own_id).unwrap_or_default();
            self.repair.to_skip.extend(ids.iter().map(|id| format!("{calls}{id}")));
            self.repair.has_skipped = true;
            return Ok(next);
        }
        ids.push(planned.own_id.clone());
        let flow = self.repair.flows.place_of(planned)?.0;
        let before = flow.clone();
        flow.steps.retain(|step| !ids.contains(&step.id));
        self.check_flows(before).map(|()| next)
    }

    /// Puts the step's flow back as it was `before` if the flows can no longer run, as when a step that stores a
    /// variable is deleted.
    pub fn check_flows(&mut self, before: Flow) -> Result<(), Failure> {
        let checked = self.repair.flows.plan(self.job, self.replay.options().settings).map(drop);
        if checked.is_err() {
            self.repair.flows.put(self.planned(), before);
        }
        checked.map_err(|failure| Failure::usage(format!("The flow could not run after that: {}", failure.message)))
    }

    /// Asks whether the answer holds for the flow's later steps on the same control, and if so returns their ids.
    async fn later_steps(&mut self, verb: &str, suits: impl Fn(&Action) -> bool) -> Result<Vec<String>, Failure> {
        let (planned, failed) = (self.planned(), &self.planned().step.action);
        let (flow, at) = self.repair.flows.place_of(planned)?;
        let later = (1..).zip(&flow.steps).skip(at + 1);
        let later = later.filter(|(_, step)| is_same_control(failed, &step.action) && suits(&step.action));
        let (ids, steps): (Vec<_>, Vec<_>) =
            later.map(|(number, step)| (step.id.clone(), format!("{number}. {}", clipped(&step.describe())))).unzip();
        let these = if ids.len() == 1 { "this later step" } else { "these later steps" };
        let question = format!("{verb} {these} on the same control too?");
        let agrees = !ids.is_empty() && self.repair.guide.agrees(RepairPrompt::Later { question, steps }).await;
        Ok(if agrees { ids } else { Vec::new() })
    }
}

pub fn has_a_secret() -> Failure {
    Failure::usage("A secret is a part of what identifies that control, so it cannot be written to the flow.")
}
