//! Runs sentences, which are steps written in natural language. The agent performs each sentence once, and the steps
//! that it took are saved under the sentence in the flow.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::Path;

use surefoot_agent::{Event, tools};
use surefoot_base::outcome::{Failure, StepResult};
use surefoot_core::flow::{Action, ControlAction, Flow, Step, StepIds, TabAction, blocks, escape_variables};
use surefoot_core::words::replace_words;
use surefoot_engine::replay::{Replay, Sentence, check_fixed, on_pixels};
use surefoot_formats::base_url::Base;
use surefoot_formats::library::AutosavedFlow;
use surefoot_pixels::pictures;
use tokio::time::Instant;

use super::client;
use super::progress::{Progress, SentenceSteps};
use super::spec::AgentControls;
use super::state::{Performed, Run, Runner};

impl Runner {
    /// Performs a sentence. Adds the results of its steps to the run, and returns the sentence's own result.
    pub(super) async fn take_sentence(
        &self,
        replay: &mut Replay<'_>,
        sentence: &Sentence<'_>,
        run: &mut Run<'_>,
    ) -> StepResult {
        let (began, job, on_progress) = (Instant::now(), run.job, run.on_progress);
        let file = sentence.called.or(job.file.as_deref());
        let key = Step { id: sentence.id.to_owned(), ..sentence.written.clone() };
        let results = RefCell::new(Vec::new());
        let finished = |result: StepResult| {
            let result = StepResult { id: sentence.written.id.clone(), ..result };
            on_progress(Progress::Finished(&result));
            results.borrow_mut().push(result);
        };
        // Parallel data rows wait on this lock, so that only one of them asks the agent.
        let mut shared = if file.is_some() && !run.is_in_tab { Some(self.performed.lock().await) } else { None };
        let mut known = shared.iter().flat_map(|it| it.iter()).chain(&run.performed);
        let known = known.find(|it| it.file.as_deref() == file && it.sentence == key).map(|it| it.taken.clone());
        let mut usage = None;
        let failure = if let Some(taken) = known {
            drop(shared);
            repeat(replay, sentence, &taken, finished).await
        } else if let Some(calls) = run.calls.take() {
            client::serve(replay, sentence, job, calls, finished).await;
            None
        } else {
            let on_event = |event: Event| match event {
                Event::Planned(parts) => on_progress(Progress::Planned(parts)),
                Event::Acted { card, steps, results } => {
                    results.into_iter().for_each(&finished);
                    on_progress(Progress::Acted { card, steps });
                }
            };
            let (report, mut steps) = self.ask_the_agent(replay, sentence, &job.agent_controls, &on_event).await;
            let mut failure = report.failure.clone();
            usage = Some(report.usage).filter(|usage| usage.calls > 0);
            run.last_task_result = Some((report, steps.clone()));
            if failure.is_none() {
                make_relative(&mut steps, replay.base());
                let mut fixed = parameterize_steps(&mut steps, &sentence.variables);
                fixed.retain(|_, value| replay.secrets().redact(value) == *value);
                let taken = SentenceSteps { steps, fixed };
                // The side panel's draft may differ from its file, so send the steps to the panel instead of writing
                // the file.
                match file.filter(|_| sentence.called.is_some() || !run.is_in_tab) {
                    Some(file) => failure = write_back(file, &key, taken.clone()).err(),
                    None => on_progress(Progress::Performed { sentence: &key, taken: &taken }),
                }
                let performed = Performed { file: file.map(Path::to_owned), sentence: key, taken };
                shared.as_deref_mut().unwrap_or(&mut run.performed).push(performed);
            }
            failure
        };
        run.result.steps.extend(results.take());
        let own = replay.end_sentence(sentence, failure);
        let warnings =
            run.last_task_result.iter().filter(|_| usage.is_some()).flat_map(|(it, _)| it.warnings.clone()).collect();
        replay.secrets().redact_all(StepResult {
            duration_ms: began.elapsed().as_millis() as u64,
            usage,
            warnings,
            ..own
        })
    }

    async fn ask_the_agent(
        &self,
        replay: &mut Replay<'_>,
        sentence: &Sentence<'_>,
        AgentControls { rules, person, stop, model }: &AgentControls,
        on_event: &dyn Fn(Event),
    ) -> (surefoot_agent::Report, Vec<Step>) {
        let team = match self.models.team(&self.settings, model.as_deref()) {
            Ok(team) => team,
            Err(failure) => {
                return (surefoot_agent::Report::new(surefoot_agent::Ending::Failed, Some(failure)), Vec::new());
            }
        };
        let text = &replay.secrets().redact(&sentence.text);
        let task = surefoot_agent::Task { text, team: &team, settings: &self.settings.agent, stop, on_event };
        let work = async |bench: &mut tools::Workbench<'_, '_>| {
            (surefoot_agent::perform(bench, &task).await, std::mem::take(&mut bench.steps))
        };
        tools::with_workbench(replay, sentence, (rules, person.clone()), work).await
    }
}

async fn repeat(
    replay: &mut Replay<'_>,
    sentence: &Sentence<'_>,
    SentenceSteps { steps, fixed }: &SentenceSteps,
    finished: impl Fn(StepResult),
) -> Option<Failure> {
    if let Err(failure) = check_fixed(fixed, &sentence.variables) {
        return Some(failure);
    }
    for (step, is_on_pixels) in steps.iter().zip(on_pixels(steps.iter(), sentence.is_on_pixels)) {
        let result = replay.repeat(step, is_on_pixels).await;
        if result.failure.is_some() {
            return result.failure;
        }
        finished(result);
    }
    None
}

/// Makes the steps' URLs relative to the base URL, so that the flow also runs against another one.
pub(super) fn make_relative(steps: &mut [Step], base: &Base) {
    let origin = base.current.as_ref().map(|base| base.origin().ascii_serialization());
    for step in steps {
        step.effect.iter_mut().flat_map(|effect| &mut effect.navigates).for_each(|url| *url = base.shorten(url));
        if let Action::Tab(TabAction::Navigate { url }) = &mut step.action {
            let rest = origin.as_ref().and_then(|origin| url.strip_prefix(origin));
            let rest =
                rest.filter(|rest| rest.starts_with('/') && base.resolve(rest).is_ok_and(|it| it.as_str() == url));
            *url = rest.unwrap_or(url).to_owned();
        }
    }
}

/// Replaces each variable's value in the steps with a reference such as `${name}`, so that the steps still work when
/// the value changes. Returns the variables that no step refers to afterwards.
fn parameterize_steps(steps: &mut [Step], variables: &[(String, String)]) -> BTreeMap<String, String> {
    let mut fixed: BTreeMap<String, String> = variables.iter().cloned().collect();
    let mut variables: Vec<_> = variables.iter().filter(|(_, value)| !value.trim().is_empty()).collect();
    variables.sort_by_key(|(_, value)| std::cmp::Reverse(value.len()));
    for step in steps {
        step.rewrite_texts(&mut |field, text| {
            for (reference, value) in &variables {
                let value = escape_variables(value);
                // A short value, such as 2, occurs by chance inside other text and in selectors.
                let is_distinctive = value.chars().count() >= 3;
                if *text == value && (is_distinctive || field != "target") {
                    text.clone_from(reference);
                } else if is_distinctive {
                    *text = replace_words(text, &value, reference);
                }
            }
            fixed.retain(|reference, _| !text.contains(reference));
        });
    }
    fixed
}

/// Saves a sentence's steps to its file. The file is read again first, because it may have been edited during the run.
fn write_back(file: &Path, sentence: &Step, taken: SentenceSteps) -> Result<(), Failure> {
    surefoot_formats::update(file, |flow| {
        insert_sentence_steps(flow, sentence, taken);
        pictures::keep_all(flow, file.parent().unwrap_or(file)).map(drop)
    })
}

/// Inserts the steps under the sentence, replacing any earlier ones. Does nothing if the sentence has been reworded or
/// removed meanwhile.
pub fn insert_sentence_steps(flow: &mut Flow, sentence: &Step, SentenceSteps { mut steps, fixed }: SentenceSteps) {
    let Some(at) = flow.steps.iter().position(|step| step.id == sentence.id && step.action == sentence.action) else {
        return;
    };
    let old = blocks(flow.steps.iter().map(|step| &step.action)).ok().and_then(|blocks| blocks[at]);
    steps.push(Step::new(String::new(), Action::Control(ControlAction::End {})));
    let mut ids = StepIds::beside(&flow.steps);
    steps.iter_mut().for_each(|step| step.id = ids.next(&step.action));
    flow.steps.splice(at + 1..old.map_or(at, |block| block.end) + 1, steps);
    if let Action::Control(ControlAction::Do { text, performed, fixed: own, .. }) = &mut flow.steps[at].action {
        (*performed, *own) = (Some(text.clone()), fixed);
    }
}

/// Saves a flow that the agent made. The images embedded in its pixel targets are first moved to files beside it.
pub fn save_with_pictures(flow: &mut Flow, to: &mut AutosavedFlow) -> Result<(), Failure> {
    pictures::keep_all(flow, to.file.parent().unwrap_or(&to.file))?;
    to.save(flow)
}
