//! The agent loop: observe the page, ask a model what to do, and run its tool calls, until the task ends.

mod computer;
mod decision;
mod executor_prompt;
mod loop_detection;
mod report;
mod roles;
pub mod tools;

use std::time::Duration;

use serde_json::json;
use surefoot_base::outcome::{Failure, StepResult, Usage};
use surefoot_base::settings::{AgentSettings, Replies};
use surefoot_base::threads::Stop;
use surefoot_core::flow::Step;
use surefoot_models::table::Coordinates;
use surefoot_models::team::RoleClients;
use surefoot_models::{Client, Prompt};
use tokio::time::{Instant, sleep};

pub use report::{Card, Ending, Part, Report};

use crate::tools::{Code, Fault, Observation};
use decision::{Call, MAX_CALLS};
use executor_prompt::History;
use loop_detection::{LoopDetector, Verdict};
use tools::Workbench;

/// After a stop request, an action in progress gets this long to finish, so that it is still recorded in the flow.
const STOP_GRACE_PERIOD: Duration = Duration::from_secs(2);

pub struct Task<'a> {
    pub text: &'a str,
    pub team: &'a RoleClients,
    pub settings: &'a AgentSettings,
    pub stop: &'a Stop,
    pub on_event: &'a dyn Fn(Event),
}

pub enum Event<'a> {
    Planned(&'a [Part]),
    /// Progress: `steps` holds all of the flow's steps so far, and `results` the outcomes of the new ones.
    Acted {
        card: Option<&'a Card>,
        steps: &'a [Step],
        results: Vec<StepResult>,
    },
}

struct AgentRun<'t, 'w, 'a> {
    bench: &'t mut Workbench<'w, 'a>,
    task: &'t Task<'t>,
    report: Report,
    history: History,
    loop_detector: LoopDetector,
    /// Model usage that has not yet been attributed to a `Card`.
    unattributed_usage: Usage,
    first_observation: String,
    /// The URL and the goal for which the page analyser last ran.
    analysed: Option<(String, String)>,
}

/// Why the task ended early.
enum EarlyExit {
    Failed(Failure),
    Aborted,
    OutOfSteps,
}

/// What the executor says when it calls `done`.
struct Claim {
    is_achieved: bool,
    summary: String,
}

pub async fn perform(bench: &mut Workbench<'_, '_>, task: &Task<'_>) -> Report {
    let coordinates = task.team.executor.model.coordinates;
    bench.look.is_in_thousandths = matches!(coordinates, Some(Coordinates::Thousandths | Coordinates::ThousandthsYx));
    (bench.look.limits, bench.look.task) = (task.team.limits, task.text.to_owned());
    let (began, report, history) =
        (Instant::now(), Report::new(Ending::Completed, None), History::new(task.settings.history));
    let (loop_detector, unattributed_usage, first_observation, analysed) = Default::default();
    let mut work =
        AgentRun { bench, task, report, history, loop_detector, unattributed_usage, first_observation, analysed };
    let outcome = tokio::select! {
        outcome = work.run_to_completion() => outcome,
        () = async { task.stop.requested().await; sleep(STOP_GRACE_PERIOD).await } => Err(EarlyExit::Aborted),
    };
    work.tell(None);
    let (status, failure) = match outcome {
        Ok(summary) => {
            work.report.summary = summary;
            (Ending::Completed, None)
        }
        Err(_) if task.stop.is_requested() => (Ending::Aborted, Some(Failure::test("It was stopped."))),
        Err(EarlyExit::Failed(failure)) => (Ending::Failed, Some(failure)),
        Err(EarlyExit::Aborted | EarlyExit::OutOfSteps) => {
            let failure = Failure::test(format!("The task was not done after {} steps.", task.settings.max_steps));
            (Ending::MaxStepsReached, Some(failure.with_remedy("Raise --max-steps, or give a smaller task.")))
        }
    };
    let summary = failure.as_ref().map_or(work.report.summary, |failure| failure.message.clone());
    Report {
        status,
        summary,
        failure,
        url: work.bench.url(),
        duration_ms: began.elapsed().as_millis() as u64,
        ..work.report
    }
}

impl AgentRun<'_, '_, '_> {
    async fn run_to_completion(&mut self) -> Result<String, EarlyExit> {
        let whole = format!("Task: {}", self.task.text);
        self.report.plan = self.plan().await?;
        let mut summary = match self.report.plan.clone() {
            parts if parts.is_empty() => self.run_goal(&whole).await?.into_result(&self.report)?,
            parts => self.run_subtasks(&whole, &parts).await?,
        };
        if let Some(objection) = self.validate().await? {
            self.history.add(format!("The validator does not see the task achieved: {}", json!(objection)));
            summary = self.run_goal(&whole).await?.into_result(&self.report)?;
            if let Some(objection) = self.validate().await? {
                return Err(EarlyExit::Failed(Failure::test(format!(
                    "The validator does not see the task achieved: {objection}"
                ))));
            }
        }
        Ok(summary)
    }

    /// Runs the sub-tasks in order. If one fails, the sub-tasks that depend on it are skipped.
    async fn run_subtasks(&mut self, whole: &str, parts: &[Part]) -> Result<String, EarlyExit> {
        (self.task.on_event)(Event::Planned(parts));
        let (mut achieved, mut summaries, mut first_failure) = (Vec::new(), Vec::new(), None);
        for part in parts {
            if !part.after.iter().all(|id| achieved.contains(id)) {
                self.report
                    .warnings
                    .push(format!("\"{}\" was left out, since what it needs was not achieved.", part.task));
                continue;
            }
            let goal = format!(
                "{whole}\nAchieved so far: {}\nDo only this part now, and then call done: {}",
                json!(summaries),
                part.task
            );
            self.bench.look.task.clone_from(&part.task);
            match self.run_goal(&goal).await?.into_result(&self.report) {
                Ok(summary) => {
                    achieved.push(part.id);
                    summaries.push(summary);
                }
                Err(end) => first_failure = first_failure.or(Some(end)),
            }
        }
        first_failure.map_or(Ok(summaries.join(" ")), Err)
    }

    async fn run_goal(&mut self, goal: &str) -> Result<Claim, EarlyExit> {
        let replies = self.task.settings.replies;
        loop {
            self.bench.has_steps_left().then_some(()).ok_or(EarlyExit::OutOfSteps)?;
            let mut seen = self.observe().await?;
            let page = Some((seen.url.clone(), goal.to_owned()));
            if seen.left_out > self.task.settings.controls && self.analysed != page {
                (self.bench.look.favoured, self.analysed) = (self.narrow(goal).await?, page);
                seen = self.observe().await?;
            }
            let prompt = executor_prompt::prompt(self.bench, replies, goal, &self.history, &seen);
            let (first, mut has_failed) = (self.report.steps.len(), true);
            match decision::read(&self.consult(&self.task.team.executor, &prompt).await?) {
                Ok(mut decision) => {
                    decision.calls.truncate(MAX_CALLS);
                    if replies == Replies::Computer {
                        decision.calls = decision.calls.into_iter().flat_map(computer::translate).collect();
                    }
                    if let Some(claim) = self.carry_out(&decision.reason, &decision.calls).await? {
                        return Ok(claim);
                    }
                    has_failed = self.report.steps.last().is_some_and(|card| card.error.is_some());
                }
                Err(problem) => self.history.add(problem),
            }
            let done: Vec<String> = self.report.steps[first..].iter().map(|card| card.title.clone()).collect();
            let last = self.report.steps[first..].last();
            let why = last.map_or("Its replies could not be read.", |card| {
                card.error.as_ref().map_or(&card.title, |it| &it.message)
            });
            match self.loop_detector.note(&seen.text, &done, has_failed) {
                Verdict::GoOn => {}
                Verdict::Warn => {
                    self.history.add("You are going in circles. Do something else, or call done.".to_owned())
                }
                Verdict::Looping => return Err(stuck(format!("The agent went in circles. {why}"))),
                Verdict::KeepsFailing => return Err(stuck(format!("The agent kept failing. {why}"))),
            }
        }
    }

    /// Runs one turn's tool calls, and returns the claim if one of them was `done`. Stops at the first error, and when
    /// the URL changes, because the remaining calls were meant for the previous page.
    async fn carry_out(&mut self, reason: &str, calls: &[Call]) -> Result<Option<Claim>, EarlyExit> {
        let (url, mut told, mut claim) = (self.bench.url(), Vec::new(), None);
        for (index, call) in calls.iter().enumerate() {
            if self.task.stop.is_requested() {
                return Err(EarlyExit::Aborted);
            }
            let reply = self.bench.call(&call.tool, &call.arguments).await;
            if let Some(fault) = reply.as_ref().err().filter(|fault| fault.code == Code::StepLimit) {
                return Err(fault.clone().into());
            }
            let card = self.card_for(call, if index == 0 { reason } else { "" }, reply.clone());
            let said = reply.as_ref().map_or_else(|fault| json!({ "error": fault }), Clone::clone);
            told.push(format!("{} gave {said}", Call { arguments: card.arguments.clone(), ..call.clone() }));
            self.tell(Some(card));
            match reply {
                Err(fault) if matches!(fault.code, Code::Environment | Code::Captcha) => return Err(fault.into()),
                Ok(reply) if call.tool == "done" => {
                    let summary = reply["summary"].as_str().unwrap_or_default().to_owned();
                    claim = Some(Claim { is_achieved: reply["success"] == true, summary });
                    break;
                }
                Ok(_) if self.bench.url() == url => {}
                _ => {
                    told.extend((index + 1 < calls.len()).then(|| "The other calls were not made.".to_owned()));
                    break;
                }
            }
        }
        self.history.add(format!("You said: {}", json!(reason)));
        self.history.add(told.join("\n"));
        Ok(claim)
    }

    fn card_for(&mut self, call: &Call, reason: &str, reply: Result<serde_json::Value, Fault>) -> Card {
        let mut call = call.clone();
        // Text that was not typed may have been meant for a secret field, and be a real password copied from the task.
        if call.tool == "type_text" && (reply.is_err() || self.bench.results.is_empty()) {
            call.arguments.insert("text".to_owned(), "[withheld]".into());
        }
        let did = reply.as_ref().ok().and_then(|reply| reply["did"].as_str());
        Card {
            number: self.report.steps.len() + 1,
            title: did.map_or_else(|| call.to_string(), str::to_owned),
            tool: call.tool,
            arguments: call.arguments,
            reason: reason.to_owned(),
            shot: self.bench.results.last().and_then(|result| result.before.clone().or(result.after.clone())),
            usage: Usage::total([std::mem::take(&mut self.unattributed_usage)]),
            error: reply.clone().err(),
            result: reply.ok(),
        }
    }

    fn tell(&mut self, card: Option<Card>) {
        let results = std::mem::take(&mut self.bench.results);
        (self.task.on_event)(Event::Acted { card: card.as_ref(), steps: &self.bench.steps, results });
        self.report.steps.extend(card);
    }

    async fn observe(&mut self) -> Result<Observation, EarlyExit> {
        let seen = self.bench.observe().await?;
        if self.first_observation.is_empty() {
            self.first_observation.clone_from(&seen.text);
        }
        Ok(seen)
    }

    async fn consult(&mut self, client: &Client, prompt: &Prompt) -> Result<String, EarlyExit> {
        let mut usage = Usage::default();
        let answer = tokio::select! {
            biased;
            () = self.task.stop.requested() => Err(EarlyExit::Aborted),
            answer = client.consult(prompt, &mut usage) => answer.map_err(EarlyExit::Failed),
        };
        self.unattributed_usage.add(usage);
        self.report.usage.add(usage);
        answer
    }
}

impl Claim {
    /// Returns the summary, or a failure if the agent gave up. A refused approval or secret field is the likely cause
    /// of giving up, so the latest such error supplies the remedy.
    fn into_result(self, report: &Report) -> Result<String, EarlyExit> {
        let mut faults = report.steps.iter().rev().filter_map(|card| card.error.as_ref());
        let remedy = faults.find_map(|fault| match fault.code {
            Code::NotConfirmed => Some(fault.message.clone()),
            Code::SecretField => Some(fault.hint.clone()),
            _ => None,
        });
        let failure = Failure { remedy, ..Failure::test(format!("The agent gave up: {}", self.summary)) };
        if self.is_achieved { Ok(self.summary) } else { Err(EarlyExit::Failed(failure)) }
    }
}

impl From<Fault> for EarlyExit {
    fn from(Fault { code, message, hint }: Fault) -> EarlyExit {
        match code {
            Code::StepLimit => EarlyExit::OutOfSteps,
            Code::Environment => EarlyExit::Failed(Failure::environment(message).with_remedy(hint)),
            _ => EarlyExit::Failed(Failure::test(message).with_remedy(hint)),
        }
    }
}

fn stuck(message: String) -> EarlyExit {
    EarlyExit::Failed(Failure::test(message).with_remedy("Word the task more exactly, or choose another model."))
}

pub fn read_as_a_decision(text: &str) {
    decision::read(text)
        .into_iter()
        .flat_map(|decision| decision.calls)
        .for_each(|call| drop(computer::translate(call)));
}
