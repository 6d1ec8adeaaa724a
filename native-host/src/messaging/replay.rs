//! Runs a replay, a repair or an agent task in the user's own tab. The extension relays the engine's DevTools messages.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::pin::Pin;
use std::rc::Rc;

use serde_json::{Value, json};
use surefoot_agent::tools::{Answer, Person, Question};
use surefoot_base::outcome::Failure;
use surefoot_base::settings::Settings;
use surefoot_base::threads::Stop;
use surefoot_runner::result_summary;
use surefoot_runner::runs::repair::{Guide, RepairAnswer, TIME_TO_SEARCH, Workplace};
use surefoot_runner::runs::{Progress, RunSpec, Runner, Task};
use tokio::sync::OnceCell;
use tokio::sync::mpsc::{self, UnboundedSender};

use super::replies::{self, Notice, Reply};

/// The first replay creates the runner and later replays reuse it, so that they share the models' circuit breakers.
pub type SharedRunner = Rc<OnceCell<Runner>>;

pub enum Work {
    Replay,
    Repair,
    /// Its job must be the one that `Task::job` built.
    Task(Box<Task>),
}

/// A replay, a repair or an agent task in progress. Dropping it cancels the run.
pub struct Replay {
    pub id: u64,
    /// Forwards the tab's DevTools replies and events to the engine. Setting it to `None` signals that the tab is gone.
    pub from_tab: Option<UnboundedSender<Value>>,
    pub run: Pin<Box<dyn Future<Output = Result<Reply, Failure>>>>,
    /// A task or a repair is stopped with this instead of being dropped, so that its steps are not lost.
    stop: Option<Stop>,
    /// The questions that the panel has not answered yet, oldest first.
    questions: Rc<RefCell<VecDeque<Question>>>,
    repair_answers: UnboundedSender<RepairAnswer>,
}

impl Replay {
    pub fn new(
        id: u64,
        (mut job, work): (RunSpec, Work),
        settings: Settings,
        runner: SharedRunner,
        outgoing: UnboundedSender<Value>,
    ) -> Replay {
        let ((connection, wire), (asker, mut asked)) =
            (surefoot_cdp::open_connection(), mpsc::unbounded_channel::<Question>());
        job.agent_controls.person = Some(Person { questions: asker, sees_the_page: true });
        let (stop, questions) = (
            (!matches!(work, Work::Replay)).then(|| job.agent_controls.stop.clone()),
            Rc::<RefCell<VecDeque<_>>>::default(),
        );
        let (mut commands, open) = (wire.outgoing, Rc::clone(&questions));
        let (repair_answers, answers) = mpsc::unbounded_channel();
        let run = async move {
            // Sending fails only once the port has closed, and then the session drops this replay anyway.
            let send = |notice: Notice| drop(outgoing.send(replies::notice(id, &notice)));
            let on_progress = |progress: Progress| notice_of(progress).into_iter().for_each(send);
            let on_prompt = |prompt| send(Notice::Repair { prompt });
            let guide = Guide { on_prompt: &on_prompt, answers, stop: job.agent_controls.stop.clone() };
            let mut run = std::pin::pin!(async {
                let runner = runner.get_or_try_init(|| Runner::new(settings)).await?;
                let tabs = surefoot_cdp::adopt(connection).await?;
                Ok(match &work {
                    Work::Repair => {
                        let place = Workplace { tabs: Some(&tabs), browser: None, time_to_search: TIME_TO_SEARCH };
                        Reply::Repair(runner.repair(place, &job, guide, &on_progress).await?)
                    }
                    Work::Task(task) => Reply::Agent(Box::new(result_summary::task(
                        &runner.perform_in_tab(&tabs, task, &job, &on_progress).await,
                    ))),
                    Work::Replay => {
                        Reply::Replay(Some(result_summary::run(&runner.run_in_tab(&tabs, &job, &on_progress).await)))
                    }
                })
            });
            loop {
                tokio::select! {
                    result = &mut run => return result,
                    Some(command) = commands.recv() => send(Notice::Cdp { message: command }),
                    Some(question) = asked.recv() => if !job.agent_controls.stop.is_requested() {
                        send(Notice::Question { about: question.about, text: question.text.clone() });
                        open.borrow_mut().push_back(question);
                    },
                }
            }
        };
        Replay { id, from_tab: Some(wire.incoming), run: Box::pin(run), stop, questions, repair_answers }
    }

    pub fn answer_repair(&self, answer: RepairAnswer) {
        // This fails only once the repair has ended.
        let _ = self.repair_answers.send(answer);
    }

    pub fn answer(&self, answer: Answer) {
        if let Some(question) = self.questions.borrow_mut().pop_front() {
            let _ = question.answer.send(answer);
        }
    }

    /// Asks a task or a repair to stop. Returns false for a plain replay, which the caller must drop instead.
    pub fn ask_to_end(&self) -> bool {
        self.questions.borrow_mut().clear();
        self.stop.as_ref().inspect(|stop| stop.request()).is_some()
    }
}

fn notice_of(progress: Progress) -> Option<Notice> {
    Some(match progress {
        Progress::Began { run } => Notice::RunBegan { run: run.to_owned() },
        Progress::Started { id } => Notice::StepStarted { step: id.to_owned() },
        Progress::Finished(step) => Notice::StepFinished { step: Box::new(result_summary::step(step)) },
        Progress::Planned(parts) => Notice::Planned { parts: parts.to_vec() },
        Progress::Acted { card, .. } => Notice::Acted { card: result_summary::action(card?) },
        Progress::Performed { sentence, taken } => {
            Notice::Performed { edit: json!({ "type": "perform", "sentence": sentence, "taken": taken }) }
        }
    })
}
