//! Dispatches the messages of one extension connection. Requests are answered in order, except that replays, desktop
//! captures and database queries run concurrently with later requests.

use std::cell::Cell;
use std::future;
use std::pin::Pin;
use std::rc::Rc;

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use serde_json::{Value, json};
use tokio::sync::mpsc::{Receiver, UnboundedSender};

use super::desk::Desk;
use super::history::History;
use super::protocol::{self, Request};
use super::replay::{Replay, SharedRunner};
use super::{agent, shapes, transfer};
use crate::browser::Requests;
use crate::desktop::Frame;
use crate::draft::scrub;
use crate::outcome::Failure;
use crate::runs::{Job, Task};
use crate::settings::Settings;
use crate::{framing, library, settings, viewport};

const REINSTALL: &str = "Run `surefoot install` in a terminal, then reload Surefoot on the browser's Extensions page.";

pub struct Session {
    outgoing: UnboundedSender<Value>,
    is_greeted: bool,
    desk: Desk,
    history: History,
    /// The replies that wait for the database or the desktop.
    pending: FuturesUnordered<Pin<Box<dyn Future<Output = Value>>>>,
    runner: SharedRunner,
    replay: Option<Replay>,
    /// The last desktop capture that was taken while the page showed its position markers.
    marked: Rc<Cell<Frame>>,
}

impl Session {
    pub fn new(outgoing: UnboundedSender<Value>, settings: Result<Settings, Failure>) -> Session {
        let (history, pending, runner, marked) = Default::default();
        Session {
            outgoing,
            is_greeted: false,
            desk: Desk::new(settings),
            history,
            pending,
            runner,
            marked,
            replay: None,
        }
    }

    pub async fn serve(mut self, incoming: &mut Receiver<Result<Value, framing::Error>>) {
        loop {
            tokio::select! {
                message = incoming.recv() => match message {
                    Some(Ok(message)) => self.receive(message),
                    Some(Err(error)) => self.send(protocol::error(&super::failed(error))),
                    None => break,
                },
                Some(reply) = self.pending.next() => self.send(reply),
                (id, run) = ended(&mut self.replay) => {
                    self.replay = None;
                    self.send(protocol::reply(id, run));
                }
            }
        }
        self.replay = None;
        while let Some(reply) = self.pending.next().await {
            self.send(reply);
        }
    }

    fn receive(&mut self, message: Value) {
        let answer = match (message["type"].as_str(), message["id"].as_u64()) {
            (Some("hello"), _) => self.greet(&message),
            _ if !self.is_greeted => protocol::error(&misread("the first message must be a hello")),
            (Some("echo"), _) => message,
            (_, None) => protocol::error(&misread("it has no `id`")),
            (_, Some(id)) => {
                let request = serde_json::from_value(message).map_err(|error| misread(&error.to_string()));
                match request.and_then(|request| self.carry_out(id, request)).transpose() {
                    Some(outcome) => protocol::reply(id, outcome),
                    None => return,
                }
            }
        };
        self.send(answer);
    }

    fn greet(&mut self, hello: &Value) -> Value {
        self.is_greeted = hello["protocol"] == framing::PROTOCOL;
        if self.is_greeted {
            return framing::hello();
        }
        let (theirs, ours) = (hello["version"].as_str().unwrap_or("unknown"), env!("CARGO_PKG_VERSION"));
        let message = format!("The extension ({theirs}) and the host ({ours}) do not speak the same protocol.");
        protocol::error(&Failure::environment(message).with_remedy(REINSTALL))
    }

    /// Handles one request. Returns `None` if the reply is sent later, or if the request has no reply.
    fn carry_out(&mut self, id: u64, request: Request) -> Result<Option<Value>, Failure> {
        Ok(match request {
            Request::List => self.later(id, self.history.clone().library(self.desk.settings()?.clone())),
            Request::Read { file } => Some(self.desk.read(&file)?),
            Request::Draft { restart, entries } => Some(self.desk.fold(restart, entries)?),
            Request::Check { edit } => Some(self.desk.check(*edit)?),
            Request::Fields { step } => Some(self.desk.fields(&step)?),
            Request::Target { step } => Some(self.desk.target(&step)?),
            Request::ScrubUrl { url } => Some(surefoot_core::credentials::clean_address(&url).into()),
            Request::ScrubAnswer { question, answer } => Some(scrub::answer(&question, &answer).into()),
            Request::ReadTraffic { top, events } => {
                let mut requests = Requests::default();
                events.iter().for_each(|(method, params, time)| _ = requests.hear(method, params, &top, *time));
                // Leave out polling requests, which would flood the journal.
                Some(json!(requests.all().iter().find(|request| !request.is_a_poll())))
            }
            Request::Keep { observation } => Some(self.desk.keep(observation)?),
            Request::Canvas { observation } => Some(self.desk.canvas(*observation)?),
            Request::CaptureDesktop => {
                let (captured, marked) = (viewport::capture(self.desk.settings()?.clone()), self.marked.clone());
                self.later(id, async move { captured.await.map(|frame| marked.set(frame)).map(|()| Value::Null) })
            }
            Request::CaptureViewport { page } => {
                let (captured, marked) = (viewport::capture(self.desk.settings()?.clone()), self.marked.take());
                self.later(id, async move { viewport::cut_out(marked, captured.await?, page).await })
            }
            Request::Save { name, replace } => Some(self.desk.save(name.as_deref(), replace)?),
            Request::Discard => Some(self.desk.discard()?),
            Request::Replay { until, secrets, model } => {
                let mut job = self.desk.job(until.as_deref(), secrets)?;
                job.oversight.model = model;
                self.start(id, (job, None))?
            }
            Request::Models => Some(agent::models(self.desk.settings()?)?),
            Request::Agent { task, model, url, viewport } => {
                self.start(id, agent::job(task, model, &url, viewport)?)?
            }
            Request::History { file } => self.later(id, self.history.clone().runs(file)),
            Request::Run { run } => self.later(id, self.history.clone().run(run)),
            Request::Shot { run, file } => self.later(id, self.history.clone().shot(run, file)),
            Request::Failures { since } => self.later(id, self.history.clone().failures(since)),
            Request::Heals { file } => {
                let library = &self.desk.settings()?.flows;
                file.iter().try_for_each(|file| library::require_inside(library, file))?;
                self.later(id, self.history.clone().heals(file.unwrap_or_else(|| library.clone())))
            }
            Request::Decide { heal, accept } => {
                self.later(id, self.history.clone().decide(self.desk.settings()?.flows.clone(), heal, accept))
            }
            Request::Import { name, content, replace } => {
                Some(transfer::import(&name, &content, replace, self.desk.settings()?)?)
            }
            Request::Export { file, to, browser } => Some(transfer::export(&file, to, browser, self.desk.settings()?)?),
            Request::Settings => {
                let values = settings::file::read(self.desk.settings().ok())?;
                Some(json!({ "file": shapes::path(&settings::file::path()?), "values": values }))
            }
            Request::SaveSettings { values } => {
                settings::file::write(&values)?;
                (self.desk.settings, self.runner) = (Settings::load(), SharedRunner::default());
                Some(Value::Null)
            }
            // A tab can still send messages just after its replay has ended. Those are ignored.
            Request::Cdp { message } => {
                if let Some(from_tab) = self.replay(id).and_then(|replay| replay.from_tab.as_ref()) {
                    let _ = from_tab.send(message);
                }
                None
            }
            Request::TabGone => {
                if let Some(replay) = self.replay(id) {
                    replay.from_tab = None;
                }
                None
            }
            Request::Answer { answer } => {
                self.replay(id).iter().for_each(|replay| replay.answer(answer));
                None
            }
            Request::Stop => self.replay.take_if(|replay| replay.id == id && !replay.ask_to_end()).map(|_| Value::Null),
        })
    }

    fn later(&self, id: u64, result: impl Future<Output = Result<Value, Failure>> + 'static) -> Option<Value> {
        self.pending.push(Box::pin(async move { protocol::reply(id, result.await) }));
        None
    }

    fn start(&mut self, id: u64, work: (Job, Option<Task>)) -> Result<Option<Value>, Failure> {
        if self.replay.is_some() {
            return Err(Failure::usage("A replay is already running.").with_remedy("Stop it first."));
        }
        self.replay =
            Some(Replay::new(id, work, self.desk.settings()?.clone(), self.runner.clone(), self.outgoing.clone()));
        Ok(None)
    }

    fn replay(&mut self, id: u64) -> Option<&mut Replay> {
        self.replay.as_mut().filter(|replay| replay.id == id)
    }

    fn send(&self, message: Value) {
        // Sending fails only if the port is closed, and then `serve` is about to return.
        let _ = self.outgoing.send(message);
    }
}

/// Drives the replay to its end. Never resolves if there is no replay.
async fn ended(replay: &mut Option<Replay>) -> (u64, Result<Value, Failure>) {
    match replay {
        Some(replay) => (replay.id, replay.run.as_mut().await),
        None => future::pending().await,
    }
}

fn misread(problem: &str) -> Failure {
    Failure::usage(format!("The host cannot read a message from the extension: {problem}.")).with_remedy(REINSTALL)
}
