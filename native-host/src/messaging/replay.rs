//! A replay in the user's own tab: the engine's DevTools traffic goes through the extension.

use std::pin::Pin;
use std::rc::Rc;

use serde_json::{Value, json};
use tokio::sync::OnceCell;
use tokio::sync::mpsc::UnboundedSender;

use super::shapes;
use crate::browser::{Connection, Tabs};
use crate::outcome::{Failure, RunResult};
use crate::runs::{Job, Progress, Runner};
use crate::settings::Settings;

/// Made by the first replay and shared by the later ones, so that the model's breaker is too.
pub type SharedRunner = Rc<OnceCell<Runner>>;

/// Dropping it cancels the run.
pub struct Replay {
    pub id: u64,
    /// Takes the tab's replies and events. The engine reads `None` as the tab being gone.
    pub from_tab: Option<UnboundedSender<Value>>,
    pub run: Pin<Box<dyn Future<Output = Result<RunResult, Failure>>>>,
}

impl Replay {
    pub fn new(
        id: u64,
        job: Job,
        settings: Settings,
        runner: SharedRunner,
        outgoing: UnboundedSender<Value>,
    ) -> Replay {
        let (connection, wire) = Connection::open();
        let mut commands = wire.outgoing;
        let run = async move {
            // Sending fails only once the port has closed, which ends the session and this with it.
            let send = |notice| drop(outgoing.send(notice));
            let on_progress = |progress: Progress| match progress {
                Progress::Began { run } => send(json!({ "type": "runBegan", "id": id, "run": run })),
                Progress::Started { id: step } => send(json!({ "type": "stepStarted", "id": id, "step": step })),
                Progress::Finished(step) => {
                    send(json!({ "type": "stepFinished", "id": id, "step": shapes::step(step) }))
                }
            };
            let mut run = std::pin::pin!(async {
                let runner = runner.get_or_try_init(|| Runner::new(settings)).await?;
                let tabs = Tabs::adopt(connection).await?;
                Ok(runner.run_in_tab(&tabs, &job, &on_progress).await)
            });
            loop {
                tokio::select! {
                    result = &mut run => return result,
                    Some(command) = commands.recv() => send(json!({ "type": "cdp", "id": id, "message": command })),
                }
            }
        };
        Replay { id, from_tab: Some(wire.incoming), run: Box::pin(run) }
    }
}
