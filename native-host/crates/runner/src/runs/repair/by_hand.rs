//! The answers that the person gives in the application itself: pointing at a control, and taking a step another way.

use std::time::Duration;

use surefoot_base::outcome::Failure;
use surefoot_base::settings::{Address, ScreenChoice};
use surefoot_core::flow::{Action, Effect, Flow, Step};
use surefoot_core::recording::{Cause, Event, Gesture, Recording, TabKey};
use surefoot_core::target::Target;
use surefoot_driver::Tabs;
use tokio::sync::mpsc::unbounded_channel;
use tokio::time::{Instant, sleep, timeout_at};

use super::dialogue::{RepairAnswer, RepairPrompt};
use super::pause::has_a_secret;
use super::paused_step::{Next, PausedStep};
use crate::draft::pick_for;
use crate::record::{self, Command, Converter, screen};
use crate::result_summary::clipped;

/// How long the pages get to report the last key and its requests, once the person has finished.
const TIME_TO_REPORT: Duration = Duration::from_millis(400);

impl PausedStep<'_, '_, '_> {
    /// Returns `None` if the person cancels.
    pub async fn point(&mut self) -> Result<Option<Next>, Failure> {
        let pick = pick_for(&self.planned().step.action);
        let (guide, Some(watcher)) = (&mut self.repair.guide, &mut self.repair.watcher) else { return Ok(None) };
        watcher.take_events();
        watcher.control.pick(pick);
        self.examination.bring_page_to_front();
        guide.show(RepairPrompt::Pointing);
        let picked = loop {
            tokio::select! {
                _ = guide.answer() => break None,
                event = watcher.events.recv() => match event {
                    Some(Ok(Event::Observed { frames, observation, .. })) if matches!(observation.gesture, Gesture::Picked(_)) => {
                        break observation.target.map(|target| Target { frames, ..target });
                    }
                    Some(_) => {}
                    None => break None,
                },
            }
        };
        watcher.control.pick(None);
        let Some(target) = picked else { return Ok(None) };
        let target = self.replay.written_form(self.index, target).ok_or_else(has_a_secret)?;
        self.use_target(target).await
    }

    /// Records what the person does. Returns `None` if they cancel.
    pub async fn record(&mut self) -> Result<Option<Next>, Failure> {
        let address = match &self.plan.screen {
            Some(ScreenChoice::Direct(address)) if self.replay.is_on_pixels(self.index) => address,
            _ => return self.record_in_pages().await,
        };
        let viewer = match self.repair.place.browser.filter(|_| *address != Address::Desktop) {
            Some(browser) => Some(browser.open_context().await?),
            None if *address == Address::Desktop => None,
            None => return Err(Failure::usage("A remote screen is recorded with `surefoot repair` in a terminal.")),
        };
        let recorded = self.record_on_the_screen(viewer.as_ref()).await;
        if let Some(viewer) = viewer {
            viewer.dispose().await;
        }
        recorded
    }

    async fn record_in_pages(&mut self) -> Result<Option<Next>, Failure> {
        let (has_acted, folder) = (self.input.is_some(), self.repair.flows.file_of(self.planned()).with_file_name(""));
        let (mut recording, others) = self.recording(false)?;
        let mut converter = Converter::new(&folder, self.replay.options().settings, self.replay.secrets().clone());
        let (at, repair) = (self.repair.flows.place_of(self.planned())?.1, &mut *self.repair);
        let Some(watcher) = &mut repair.watcher else { return Ok(None) };
        watcher.take_events();
        watcher.control.set_paused(false);
        self.examination.bring_page_to_front();
        // The person must not act before the pages have started their recorders.
        sleep(Duration::from_millis(100)).await;
        let (mut events, mut shown, mut end) = (Vec::new(), None, None::<(RepairAnswer, Instant)>);
        let answer = loop {
            if end.is_none() && watcher.events.is_empty() {
                let steps = titles(&recording.to_flow("").steps, at, others);
                if shown.replace(steps.clone()).as_ref() != Some(&steps) {
                    repair.guide.show(RepairPrompt::Recording { steps, has_acted, stop_key: None });
                }
            }
            let event = match end {
                Some((answer, deadline)) => {
                    timeout_at(deadline, watcher.events.recv()).await.ok().flatten().ok_or(answer)
                }
                None => tokio::select! {
                    event = watcher.events.recv() => event.ok_or(RepairAnswer::Cancel),
                    answer = repair.guide.answer() => {
                        if matches!(answer, RepairAnswer::Done | RepairAnswer::Keep | RepairAnswer::Cancel | RepairAnswer::Stop) {
                            watcher.control.set_paused(true);
                            end = Some((answer, Instant::now() + TIME_TO_REPORT));
                        }
                        shown = None;
                        continue;
                    }
                },
            };
            match event.map(|event| converter.convert(event, &recording, &mut repair.flows.pictures)) {
                Err(answer) => break answer,
                Ok(event) => {
                    let event = event.inspect_err(|why| tracing::warn!(why, "an action is lost")).ok().flatten();
                    event.iter().for_each(|event| recording.add(event.clone()));
                    events.extend(event);
                }
            }
        };
        if !matches!(answer, RepairAnswer::Done | RepairAnswer::Keep) {
            return Ok(None);
        }
        if titles(&recording.to_flow("").steps, at, others).is_empty() {
            return Err(nothing_recorded());
        }
        record::keep_files(&recording, &folder)?;
        self.use_recorded(&events, answer == RepairAnswer::Keep).map(Some)
    }

    async fn record_on_the_screen(&mut self, viewer: Option<&Tabs>) -> Result<Option<Next>, Failure> {
        let (planned, has_acted, options) = (self.planned(), self.input.is_some(), self.replay.options().clone());
        let (file, Some(screen)) = (self.repair.flows.file_of(planned), options.screen) else { return Ok(None) };
        let (before, at) = self.repair.flows.place_of(planned).map(|(flow, at)| (flow.clone(), at))?;
        let (guide, (stop, commands)) = (&mut self.repair.guide, unbounded_channel());
        let (on_prompt, stop_key) = (guide.on_prompt, viewer.is_none().then(|| screen::STOP_KEY.to_owned()));
        let prompt =
            |steps: &[Step], stop_key| RepairPrompt::Recording { steps: titles(steps, 0, 0), has_acted, stop_key };
        let show = |steps: &[Step]| {
            on_prompt(prompt(steps, stop_key.clone()));
            Ok(())
        };
        let on_lost = |why: String| tracing::warn!(why, "an action is lost");
        let place = (&*screen, viewer.map(|tabs| tabs.first()));
        let mut recording =
            Box::pin(screen::record_steps(place, (&before, &file), options.settings, commands, (show, on_lost)));
        let (steps, answer) = tokio::select! {
            steps = &mut recording => {
                let steps = steps?;
                guide.show(prompt(&steps, None));
                (steps, guide.answer().await)
            }
            answer = guide.answer() => {
                let _ = stop.send(Command::Stop);
                (recording.as_mut().await?, answer)
            }
        };
        drop(recording);
        let (mut flow, accepted) = (before.clone(), self.as_it_happened()?);
        let (range, next) = match answer {
            RepairAnswer::Done | RepairAnswer::Keep if steps.is_empty() => return Err(nothing_recorded()),
            RepairAnswer::Done => (at..at + 1, self.onward()),
            RepairAnswer::Keep if has_acted => {
                accepted.into_iter().for_each(|step| flow.steps[at] = step);
                (at + 1..at + 1, self.onward())
            }
            RepairAnswer::Keep => (at..at, self.again()),
            _ => return Ok(None),
        };
        flow.steps.splice(range, steps);
        self.repair.flows.put(planned, flow);
        self.check_flows(before).map(|()| Some(next))
    }

    /// Begins a recording in the failed step's place, and returns it with the number of the flow's other steps. With
    /// `keeps`, the step stays: if it has given its input, before the new steps and with the outcome that it has had
    /// now, and otherwise after them.
    fn recording(&mut self, keeps: bool) -> Result<(Recording, usize), Failure> {
        let tabs = self.repair.place.tabs.ok_or_else(|| Failure::usage("There is no page to record in."))?;
        let (mut flow, at) = self.repair.flows.place_of(self.planned()).map(|(flow, at)| (flow.clone(), at))?;
        let steps = flow.steps.clone();
        let failed = (!keeps || self.input.is_some()).then(|| flow.steps.remove(at));
        let (others, surroundings) = (flow.steps.len(), self.replay.surroundings(self.index));
        let mut recording = record::continuing(flow, at, tabs, &surroundings);
        recording.avoid_ids_of(&steps);
        if let (Some(mut step), Some(time), true) = (failed, self.input, keeps) {
            let own = surroundings.tabs.iter().find(|(_, name)| *name == step.tab);
            let key = own.and_then(|(own, _)| tabs.all().iter().position(|tab| tab == own)).unwrap_or_default();
            self.use_healed_target(&mut step);
            let opens = matches!(step.action, Action::Tab(_));
            recording.add_taken(key as TabKey, step, time);
            for mut event in self.caused.clone() {
                // The browser reports the replay's own navigation as one from its address bar.
                if let (Event::Navigated { cause, .. }, true) = (&mut event, opens) {
                    *cause = Cause::Page;
                }
                recording.add(event);
            }
        }
        Ok((recording, others))
    }

    /// The outcome that the failed step has had.
    pub fn new_effect(&mut self) -> Result<Option<Effect>, Failure> {
        let (at, (recording, _)) = (self.repair.flows.place_of(self.planned())?.1, self.recording(true)?);
        Ok(recording.to_flow("").steps.get(at).and_then(|step| step.effect.clone()))
    }

    /// Puts the steps of these events into the flow. `keeps` is as for `recording`.
    pub fn use_recorded(&mut self, events: &[Event], keeps: bool) -> Result<Next, Failure> {
        let (planned, (mut recording, others)) = (self.planned(), self.recording(keeps)?);
        events.iter().for_each(|event| recording.add(event.clone()));
        let (before, at) = self.repair.flows.place_of(planned).map(|(flow, at)| (flow.clone(), at))?;
        let mut flow = Flow { base_url: before.base_url.clone(), ..recording.to_flow(&before.name) };
        let count = flow.steps.len() - others;
        // Later steps know the tab that the failed step opened by its name.
        let opened = |step: &Step| step.effect.as_ref()?.opens_tab.clone();
        let is_replaced = !keeps || self.input.is_some();
        let names =
            flow.steps[at..at + count].iter().rev().find_map(opened).zip(opened(&planned.step).filter(|_| is_replaced));
        let renamed =
            |name: &str| names.as_ref().filter(|(new, _)| new == name).map_or(name, |(_, old)| old).to_owned();
        for step in &mut flow.steps[at..at + count] {
            let all = step.tab.iter_mut().chain(step.effect.iter_mut().flat_map(|effect| &mut effect.opens_tab));
            all.for_each(|name| *name = renamed(name));
        }
        let variables = flow.variables.clone().into_iter().filter(|(name, _)| !before.variables.contains_key(name));
        let next = Next { variables: variables.collect(), ..if is_replaced { self.onward() } else { self.again() } };
        self.repair.flows.put(planned, flow);
        self.check_flows(before)?;
        for (key, tab) in (0..).zip(self.repair.place.tabs.iter().flat_map(|tabs| tabs.all())) {
            recording.tab_name(key).into_iter().for_each(|name| self.replay.name_tab(renamed(name), tab.clone()));
        }
        Ok(next)
    }
}

/// The titles of the steps from `at` that are not among the flow's `others`.
fn titles(steps: &[Step], at: usize, others: usize) -> Vec<String> {
    steps[at..at + steps.len() - others].iter().map(|step| clipped(&step.describe())).collect()
}

fn nothing_recorded() -> Failure {
    Failure::usage("Nothing was recorded.")
}
