//! Dispatches the messages of one extension connection. Requests are answered in order, except that replays, desktop
//! captures and database queries run concurrently with later requests.

use std::cell::Cell;
use std::future;
use std::pin::Pin;
use std::rc::Rc;

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use serde_json::Value;
use surefoot_base::outcome::Failure;
use surefoot_base::settings::Settings;
use surefoot_base::{framing, settings};
use surefoot_desktop::Frame;
use surefoot_formats::library;
use surefoot_runner::draft::{scrub, unsaved};
use surefoot_runner::runs::RunSpec;
use tokio::sync::mpsc::{Receiver, UnboundedSender};

use super::draft_requests::DraftRequests;
use super::history::History;
use super::protocol::Request;
use super::replay::{Replay, SharedRunner, Work};
use super::replies::{EditableSettings, Reply};
use super::{agent, desktop_capture, port, replies, transfer};

const REINSTALL: &str = "Run `surefoot install` in a terminal, then reload Surefoot on the browser's Extensions page.";

pub struct Session {
    outgoing: UnboundedSender<Value>,
    is_greeted: bool,
    drafts: DraftRequests,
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
            drafts: DraftRequests::new(settings),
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
                    Some(Err(error)) => self.send(replies::error(&port::failed(error))),
                    None => break,
                },
                Some(reply) = self.pending.next() => self.send(reply),
                (id, run) = ended(&mut self.replay) => {
                    self.replay = None;
                    if let Ok(Reply::Replay(Some(end))) = &run {
                        self.drafts.note_run(&end.id);
                    }
                    self.send(replies::reply(id, run));
                }
            }
        }
        self.replay = None;
        while let Some(reply) = self.pending.next().await {
            self.send(reply);
        }
    }

    fn receive(&mut self, message: Value) {
        // Only the type is logged, because a message can hold secrets. A replay's DevTools traffic is logged by the driver.
        message["type"].as_str().filter(|kind| *kind != "cdp").inspect(|kind| tracing::debug!(kind, "request"));
        let answer = match (message["type"].as_str(), message["id"].as_u64()) {
            (Some("hello"), _) => self.greet(&message),
            _ if !self.is_greeted => replies::error(&protocol_error("the first message must be a hello")),
            (Some("echo"), _) => message,
            (_, None) => replies::error(&protocol_error("it has no `id`")),
            (_, Some(id)) => {
                let request = serde_json::from_value(message).map_err(|error| protocol_error(&error.to_string()));
                match request.and_then(|request| self.carry_out(id, request)).transpose() {
                    Some(outcome) => replies::reply(id, outcome),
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
        replies::error(&Failure::environment(message).with_remedy(REINSTALL))
    }

    /// Handles one request. Returns `None` if the reply is sent later, or if the request has no reply.
    fn carry_out(&mut self, id: u64, request: Request) -> Result<Option<Reply>, Failure> {
        Ok(match request {
            Request::List => self.reply_later(id, self.history.clone().library(self.drafts.settings()?.clone())),
            Request::Read { file } => Some(self.drafts.read(&file)?),
            Request::Draft { journal, restart, entries } => Some(self.drafts.apply_entries(journal, restart, entries)?),
            Request::Recover { draft } => {
                Some(Reply::Recover(unsaved::read(&self.drafts.settings()?.home, &draft)?.into()))
            }
            Request::Abandon { draft } => {
                unsaved::remove(&self.drafts.settings()?.home, &draft);
                Some(Reply::Abandon(()))
            }
            Request::Delete { file } => {
                Some(library::delete(&self.drafts.settings()?.flows, &file).map(Reply::Delete)?)
            }
            Request::Picture { observation } => Some(self.drafts.picture(*observation)),
            Request::Check { edit } => Some(self.drafts.check(*edit)?),
            Request::Fields { step } => Some(self.drafts.fields(&step)?),
            Request::Target { step } => Some(self.drafts.target(&step)?),
            Request::ScrubUrl { url } => Some(Reply::ScrubUrl(surefoot_core::credentials::clean_address(&url))),
            Request::ScrubAnswer { question, answer } => Some(Reply::ScrubAnswer(scrub::answer(&question, &answer))),
            Request::ReadTraffic { top, events } => {
                Some(Reply::ReadTraffic(surefoot_cdp::read_request(&top, &events).map(Box::new)))
            }
            Request::Keep { observation } => Some(self.drafts.keep(observation)?),
            Request::Canvas { observation } => Some(self.drafts.canvas(*observation)?),
            Request::CaptureDesktop => {
                let (captured, marked) =
                    (desktop_capture::capture(self.drafts.settings()?.clone()), self.marked.clone());
                self.reply_later(
                    id,
                    async move { captured.await.map(|frame| marked.set(frame)).map(Reply::CaptureDesktop) },
                )
            }
            Request::CaptureViewport { page } => {
                let (captured, marked) =
                    (desktop_capture::capture(self.drafts.settings()?.clone()), self.marked.take());
                self.reply_later(id, async move { desktop_capture::crop_to_page(marked, captured.await?, page).await })
            }
            Request::Save { name, replace } => {
                let ((outcome, file, run), history) =
                    (self.drafts.save(name.as_deref(), replace)?, self.history.clone());
                self.reply_later(id, async move {
                    if let Some(run) = run {
                        // The flow is saved either way. Without this, it is only listed without its result.
                        let _ = history.file_run_under(run, file.clone()).await;
                    }
                    Ok(Reply::Save { outcome, file: file.display().to_string() })
                })
            }
            Request::Discard => Some(self.drafts.discard()?),
            Request::Replay { until, secrets, model } => {
                let mut job = self.drafts.job(until.as_deref(), secrets)?;
                job.agent_controls.model = model;
                self.start(id, job, Work::Replay)?
            }
            Request::Repair { secrets } => self.start(id, self.drafts.saved_job(secrets)?, Work::Repair)?,
            Request::Models => Some(agent::models(self.drafts.settings()?)?),
            Request::Agent { task, model, url, viewport } => {
                let (job, task) = agent::job(task, model, &url, viewport)?;
                self.start(id, job, Work::Task(Box::new(task)))?
            }
            Request::History { file } => self.reply_later(id, self.history.clone().runs(file)),
            Request::Run { run } => self.reply_later(id, self.history.clone().run(run)),
            Request::Shot { run, file } => self.reply_later(id, self.history.clone().shot(run, file)),
            Request::Failures { since } => self.reply_later(id, self.history.clone().failures(since)),
            Request::Heals { file } => {
                self.reply_later(id, self.history.clone().heals(self.drafts.with_called_flows(file)?))
            }
            Request::Decide { heal, accept } => {
                self.reply_later(id, self.history.clone().decide(self.drafts.settings()?.flows.clone(), heal, accept))
            }
            Request::Rejected { file } => {
                self.reply_later(id, self.history.clone().rejected(self.drafts.with_called_flows(file)?))
            }
            Request::Restore { heal } => {
                self.reply_later(id, self.history.clone().restore(self.drafts.settings()?.flows.clone(), heal))
            }
            Request::Import { name, content, replace } => {
                Some(transfer::import(&name, &content, replace, self.drafts.settings()?)?)
            }
            Request::Export { file, to, browser } => {
                Some(transfer::export(&file, to, browser, self.drafts.settings()?)?)
            }
            Request::Settings => {
                let values = settings::file::read(self.drafts.settings().ok())?;
                Some(Reply::Settings(EditableSettings { file: settings::file::path()?.display().to_string(), values }))
            }
            Request::SaveSettings { values } => {
                settings::file::write(&values)?;
                (self.drafts.settings, self.runner) = (Settings::load(), SharedRunner::default());
                Some(Reply::SaveSettings(()))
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
            Request::RepairAnswer { answer } => {
                self.replay(id).iter().for_each(|replay| replay.answer_repair(answer));
                None
            }
            Request::Stop => {
                self.replay.take_if(|replay| replay.id == id && !replay.ask_to_end()).map(|_| Reply::Replay(None))
            }
        })
    }

    fn reply_later(&self, id: u64, result: impl Future<Output = Result<Reply, Failure>> + 'static) -> Option<Reply> {
        self.pending.push(Box::pin(async move { replies::reply(id, result.await) }));
        None
    }

    fn start(&mut self, id: u64, job: RunSpec, work: Work) -> Result<Option<Reply>, Failure> {
        if self.replay.is_some() {
            return Err(Failure::usage("A replay is already running.").with_remedy("Stop it first."));
        }
        self.replay = Some(Replay::new(
            id,
            (job, work),
            self.drafts.settings()?.clone(),
            self.runner.clone(),
            self.outgoing.clone(),
        ));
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
async fn ended(replay: &mut Option<Replay>) -> (u64, Result<Reply, Failure>) {
    match replay {
        Some(replay) => (replay.id, replay.run.as_mut().await),
        None => future::pending().await,
    }
}

fn protocol_error(problem: &str) -> Failure {
    Failure::usage(format!("The host cannot read a message from the extension: {problem}.")).with_remedy(REINSTALL)
}
