//! Runs a replay or an agent task in the user's own tab. The extension relays the engine's DevTools messages.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::pin::Pin;
use std::rc::Rc;

use serde_json::{Value, json};
use tokio::sync::OnceCell;
use tokio::sync::mpsc::{self, UnboundedSender};

use crate::brief;
use crate::browser::{Connection, Tabs};
use crate::outcome::Failure;
use crate::runs::{Job, Progress, Runner, Task};
use crate::settings::Settings;
use crate::threads::Stop;
use crate::tools::{Answer, Person, Question};

/// The first replay creates the runner and later replays reuse it, so that they share the models' circuit breakers.
pub type SharedRunner = Rc<OnceCell<Runner>>;

/// A replay or agent task in progress. Dropping it cancels the run.
pub struct Replay {
    pub id: u64,
    /// Forwards the tab's DevTools replies and events to the engine. Setting it to `None` signals that the tab is gone.
    pub from_tab: Option<UnboundedSender<Value>>,
    pub run: Pin<Box<dyn Future<Output = Result<Value, Failure>>>>,
    /// Set only for an agent task, which is stopped gracefully instead of dropped so that its flow is not lost.
    stop: Option<Stop>,
    /// The questions that the panel has not answered yet, oldest first.
    questions: Rc<RefCell<VecDeque<Question>>>,
}

impl Replay {
    /// For an agent task, `job` must be the one that `Task::job` built.
    pub fn new(
        id: u64,
        (mut job, task): (Job, Option<Task>),
        settings: Settings,
        runner: SharedRunner,
        outgoing: UnboundedSender<Value>,
    ) -> Replay {
        let ((connection, wire), (asker, mut asked)) = (Connection::open(), mpsc::unbounded_channel::<Question>());
        job.oversight.person = Some(Person { questions: asker, sees_the_page: true });
        let (stop, questions) =
            (task.as_ref().map(|_| job.oversight.stop.clone()), Rc::<RefCell<VecDeque<_>>>::default());
        let (mut commands, open) = (wire.outgoing, Rc::clone(&questions));
        let run = async move {
            // Sending fails only once the port has closed, and then the session drops this replay anyway.
            let send = |mut notice: Value| {
                notice["id"] = id.into();
                drop(outgoing.send(notice))
            };
            let on_progress = |progress: Progress| notice_of(progress).into_iter().for_each(send);
            let mut run = std::pin::pin!(async {
                let runner = runner.get_or_try_init(|| Runner::new(settings)).await?;
                let tabs = Tabs::adopt(connection).await?;
                Ok(match &task {
                    Some(task) => brief::end(&runner.perform_in_tab(&tabs, task, &job, &on_progress).await),
                    None => brief::run(&runner.run_in_tab(&tabs, &job, &on_progress).await),
                })
            });
            loop {
                tokio::select! {
                    result = &mut run => return result,
                    Some(command) = commands.recv() => send(json!({ "type": "cdp", "message": command })),
                    Some(question) = asked.recv() => if !job.oversight.stop.is_requested() {
                        send(json!({ "type": "question", "about": question.about, "text": question.text }));
                        open.borrow_mut().push_back(question);
                    },
                }
            }
        };
        Replay { id, from_tab: Some(wire.incoming), run: Box::pin(run), stop, questions }
    }

    pub fn answer(&self, answer: Answer) {
        if let Some(question) = self.questions.borrow_mut().pop_front() {
            let _ = question.answer.send(answer);
        }
    }

    /// Asks an agent task to stop. Returns false for a plain replay, which the caller must drop instead.
    pub fn ask_to_end(&self) -> bool {
        self.questions.borrow_mut().clear();
        self.stop.as_ref().inspect(|stop| stop.request()).is_some()
    }
}

fn notice_of(progress: Progress) -> Option<Value> {
    Some(match progress {
        Progress::Began { run } => json!({ "type": "runBegan", "run": run }),
        Progress::Started { id } => json!({ "type": "stepStarted", "step": id }),
        Progress::Finished(step) => json!({ "type": "stepFinished", "step": brief::step(step) }),
        Progress::Planned(parts) => json!({ "type": "planned", "parts": parts }),
        Progress::Acted { card, .. } => json!({ "type": "acted", "card": brief::card(card?) }),
        Progress::Performed { sentence, taken } => {
            json!({ "type": "performed", "edit": { "type": "perform", "sentence": sentence, "taken": taken } })
        }
    })
}
