//! Answers one extension's messages, in the order that they come.

use std::collections::BTreeMap;
use std::future;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use surefoot_core::flow::Flow;
use surefoot_core::recording::Recording;
use tokio::sync::mpsc::{Receiver, UnboundedSender};

use super::protocol::{self, Request};
use super::replay::{Replay, SharedRunner};
use crate::library::{self, Saved};
use crate::outcome::{Failure, RunResult};
use crate::runs::Job;
use crate::settings::Settings;
use crate::{formats, framing};

const REINSTALL: &str = "Run `surefoot install` in a terminal, then reload Surefoot on the browser's Extensions page.";

/// The name that a run of an unsaved recording is filed under.
const UNSAVED: &str = "Unsaved recording";

pub struct Session {
    outgoing: UnboundedSender<Value>,
    is_greeted: bool,
    /// Bad settings fail each request that needs them, which is how the panel learns of them.
    settings: Result<Settings, Failure>,
    recording: Recording,
    runner: SharedRunner,
    replay: Option<Replay>,
}

impl Session {
    pub fn new(outgoing: UnboundedSender<Value>, settings: Result<Settings, Failure>) -> Session {
        let (recording, runner) = Default::default();
        Session { outgoing, is_greeted: false, settings, recording, runner, replay: None }
    }

    pub async fn serve(mut self, incoming: &mut Receiver<Result<Value, framing::Error>>) {
        loop {
            tokio::select! {
                message = incoming.recv() => match message {
                    Some(Ok(message)) => self.receive(message),
                    Some(Err(error)) => self.send(protocol::error(&super::failed(error))),
                    None => return,
                },
                (id, run) = ended(&mut self.replay) => {
                    self.replay = None;
                    self.send(protocol::reply(id, run.map(|run| protocol::run(&run))));
                }
            }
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

    /// The result, unless there is none to send yet.
    fn carry_out(&mut self, id: u64, request: Request) -> Result<Option<Value>, Failure> {
        Ok(match request {
            Request::List => Some(self.list()?),
            Request::Open { file } => Some(protocol::flow(&self.load(&file)?, Some(&file))),
            Request::Record { restart, events } => {
                if restart {
                    self.recording = Recording::default();
                }
                events.into_iter().for_each(|event| self.recording.add(event));
                Some(protocol::flow(&self.recording.to_flow(UNSAVED), None))
            }
            Request::Save { name, replace } => {
                let flow = self.recording.to_flow(name.trim());
                Some(match library::save(&self.settings()?.flows, &flow, replace)? {
                    Saved::To(file) => json!({ "saved": protocol::flow(&flow, Some(&file)) }),
                    Saved::Taken(file) => json!({ "taken": protocol::path(&file) }),
                })
            }
            Request::Replay { file, secrets } => {
                self.replay = Some(self.start_replay(id, file, secrets)?);
                None
            }
            // A tab goes on talking for a moment after its replay has ended.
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
            Request::Stop => self.replay.take_if(|replay| replay.id == id).map(|_| Value::Null),
        })
    }

    fn list(&self) -> Result<Value, Failure> {
        let settings = self.settings()?;
        let listing = library::list(&settings.flows)?;
        let flows = listing.files.iter().map(|file| protocol::listed(file, formats::load(file).ok().as_ref()));
        Ok(json!({
            "folder": protocol::path(&settings.flows),
            "flows": flows.collect::<Vec<_>>(),
            "truncated": listing.truncated,
            "testIdAttributes": settings.test_id_attributes,
        }))
    }

    /// The extension has no business with any file outside the library.
    fn load(&self, file: &Path) -> Result<Flow, Failure> {
        library::require_inside(&self.settings()?.flows, file)?;
        formats::load(file)
    }

    fn start_replay(
        &self,
        id: u64,
        file: Option<PathBuf>,
        secrets: BTreeMap<String, String>,
    ) -> Result<Replay, Failure> {
        if self.replay.is_some() {
            return Err(Failure::usage("A replay is already running.").with_remedy("Stop it first."));
        }
        let flow = match &file {
            Some(file) => self.load(file)?,
            None => self.recording.to_flow(UNSAVED),
        };
        let job = Job { flow, file, secrets };
        Ok(Replay::new(id, job, self.settings()?.clone(), self.runner.clone(), self.outgoing.clone()))
    }

    fn replay(&mut self, id: u64) -> Option<&mut Replay> {
        self.replay.as_mut().filter(|replay| replay.id == id)
    }

    fn settings(&self) -> Result<&Settings, Failure> {
        self.settings.as_ref().map_err(Failure::clone)
    }

    fn send(&self, message: Value) {
        // With the port closed there is nobody left to tell, and `serve` is about to return.
        let _ = self.outgoing.send(message);
    }
}

/// Drives the replay, if there is one, to its end.
async fn ended(replay: &mut Option<Replay>) -> (u64, Result<RunResult, Failure>) {
    match replay {
        Some(replay) => (replay.id, replay.run.as_mut().await),
        None => future::pending().await,
    }
}

fn misread(problem: &str) -> Failure {
    Failure::usage(format!("The host cannot read a message from the extension: {problem}.")).with_remedy(REINSTALL)
}
