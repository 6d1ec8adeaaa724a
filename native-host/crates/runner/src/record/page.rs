//! Records in a browser's pages, and keeps the flow's file up to date.

use std::cell::RefCell;
use std::ops::Range;
use std::path::Path;

use futures_util::FutureExt;
use surefoot_base::outcome::{Failure, FailureKind};
use surefoot_base::secrets::Secrets;
use surefoot_base::settings::Settings;
use surefoot_core::credentials::clean_address;
use surefoot_core::flow::{Action, CheckAction, Flow, Viewport, escape_variables};
use surefoot_core::recording::{Cause, Event, Recording, relative_to};
use surefoot_driver::{BrowserError, Recorder, RecorderControl, Tabs, now};
use surefoot_formats::library::AutosavedFlow;
use tokio::sync::mpsc::UnboundedReceiver;
use tokio::time::Instant;
use url::{Origin, Url};

use super::{Command, Converter, Progress, keep_files};
use crate::offers::{Offer, OfferKind, offers};
use crate::target_pictures::TargetPictures;

/// A recording that is ready for the user's first action.
pub struct Prepared {
    pub recorder: Box<dyn Recorder>,
    pub recording: Recording,
    pub name: String,
    /// How many steps of an existing flow come before and after the new ones.
    pub around: (usize, usize),
    pub origin: Origin,
    pub secrets: Secrets,
    /// When the first step's page was opened, until the browser has reported where that led.
    pub opened: Option<f64>,
}

/// Opens the first page of a new flow.
/// `flow` has no steps yet, and `secrets` are those of its options.
pub async fn open(
    tabs: &Tabs,
    url: &Url,
    (flow, secrets): (Flow, Secrets),
    settings: &Settings,
) -> Result<Prepared, Failure> {
    let tab = tabs.first();
    let view = tab.top().await?.view().await?;
    let recorder = tabs.start_recording(&settings.test_id_attributes);
    let (mark, time) = (tab.mark(), now());
    let error = tab.navigate(url.as_str()).await?;
    // The browser now asks the user for a name and a password, and the recording goes on from there.
    if let Some(failure) = error.filter(|error| !error.asks_for_a_sign_in()).map(|error| error.failure(url.as_str())) {
        return Err(if failure.kind == FailureKind::Test {
            Failure { kind: FailureKind::Usage, ..failure }
        } else {
            failure
        });
    }
    tab.wait_for_navigation(&mark, Instant::now() + settings.timeout).await?;

    // The first step opens the URL that the user gave, not the one that it redirected to this time.
    let (name, origin) = (flow.name.clone(), url.origin());
    let (mut recording, viewport) =
        (Recording::continuing(flow, 0), Viewport::new(view.width as u32, view.height as u32));
    let (locale, timezone) = (view.locale, view.timezone);
    recording.add(Event::Started { tab: 0, url: url.to_string(), viewport, locale, timezone, status: None, time });
    Ok(Prepared { recorder, recording, name, around: (0, 0), origin, secrets, opened: Some(time) })
}

/// The flow's file, and what has been decided about the flow beside its steps.
struct Output<'a, P> {
    file: AutosavedFlow,
    folder: &'a Path,
    name: String,
    around: (usize, usize),
    flow: Flow,
    pictures: TargetPictures,
    /// The offers that are accepted as they come.
    always: &'a [OfferKind],
    offered: Vec<Offer>,
    accepted: Vec<Offer>,
    has_unsaved_steps: bool,
    on_progress: &'a P,
}

/// Records until the first tab is closed or the user says stop. The file is saved after every action, so however this
/// ends, nothing is lost.
pub async fn record(
    prepared: Prepared,
    (file, always): (AutosavedFlow, &[OfferKind]),
    settings: &Settings,
    mut commands: UnboundedReceiver<Command>,
    on_progress: &impl Fn(Progress),
) -> Result<(), Failure> {
    let Prepared { mut recorder, recording, name, around, origin, secrets, mut opened } = prepared;
    let (folder, control) = (file.file.with_file_name(""), recorder.control());
    let (pictures, offered, accepted, has_unsaved_steps) = Default::default();
    let flow = Flow::new("");
    let output = Output {
        file,
        folder: &folder,
        name,
        around,
        flow,
        pictures,
        always,
        offered,
        accepted,
        has_unsaved_steps,
        on_progress,
    };
    let state = RefCell::new((output, recording));
    let update = || {
        let (output, recording) = &mut *state.borrow_mut();
        output.update(recording)
    };
    // If the first save fails, stop now, before the user records steps that cannot be saved.
    update()?;
    let follow = async {
        let mut converter = Converter::new(&folder, settings, secrets);
        loop {
            // Rebuild the flow only once no event is waiting: a page may send hundreds of requests at once, and few of
            // them change the flow.
            let mut next = recorder.next();
            let event = match (&mut next).now_or_never() {
                Some(event) => event,
                None => {
                    let had_unsaved_steps = state.borrow().0.has_unsaved_steps;
                    if let Some(Failure { message, .. }) = update().err().filter(|_| !had_unsaved_steps) {
                        on_progress(Progress::Lost(format!(
                            "{message} Recording goes on: make room before you finish."
                        )));
                    }
                    next.await
                }
            };
            let Some(event) = event else { break };
            let (output, recording) = &mut *state.borrow_mut();
            match (converter.convert(event, recording, &mut output.pictures), opened) {
                // The first step covers this navigation already, so it is only that step's destination.
                (Ok(Some(Event::Navigated { tab, url, status, .. })), Some(time)) => {
                    recording.add(Event::Navigated { tab, url, cause: Cause::Page, status, time });
                    opened = None;
                }
                (Ok(event), _) => event.into_iter().for_each(|event| recording.add(event)),
                (Err(why), _) => on_progress(Progress::Lost(why)),
            }
        }
    };
    let handle_commands = async {
        while let Some(command) = commands.recv().await {
            if let Command::Accept(kind) = command {
                let (output, recording) = &mut *state.borrow_mut();
                output.accept(kind, recording);
            }
            match carry_out(command, &*control, &origin).await {
                Ok(()) if matches!(command, Command::Pick(_)) => on_progress(Progress::Picking),
                Ok(()) => {}
                Err(error) => on_progress(Progress::Lost(format!("The check was not added. {error}"))),
            }
        }
        std::future::pending().await
    };
    tokio::select! {
        () = follow => {}
        () = handle_commands => {}
    }
    let (mut output, recording) = state.into_inner();
    output.update(&recording).inspect_err(|_| on_progress(Progress::Unsaved(&output.flow)))?;
    output.pictures.remove_unused(Some(&output.flow), &folder);
    on_progress(Progress::Saved(&output.flow, output.new_steps(&output.flow)));
    Ok(())
}

impl<P: Fn(Progress)> Output<'_, P> {
    fn new_steps(&self, flow: &Flow) -> Range<usize> {
        self.around.0..flow.steps.len() - self.around.1
    }

    /// The offers about the new steps that have not been accepted.
    fn open_offers(&self, flow: &Flow) -> Vec<Offer> {
        let is_new = |offer: &Offer| flow.steps[self.new_steps(flow)].iter().any(|step| step.id == offer.step);
        offers(flow).into_iter().filter(is_new).collect()
    }

    fn accept(&mut self, kind: OfferKind, recording: &Recording) {
        let offers: Vec<Offer> = self.open_offers(&self.flow).into_iter().filter(|offer| offer.kind == kind).collect();
        if offers.is_empty() {
            (self.on_progress)(Progress::Lost("No step so far has such a name or date.".to_owned()));
        }
        offers.iter().for_each(|offer| (self.on_progress)(Progress::Accepted(offer)));
        self.accepted.extend(offers);
        // A failure is reported when the recording next saves.
        let _ = self.update(recording);
    }

    /// Rebuilds the flow, and saves it if it has changed.
    fn update(&mut self, recording: &Recording) -> Result<(), Failure> {
        let mut flow = recording.to_flow(&self.name);
        self.accepted.iter().for_each(|offer| offer.apply(&mut flow));
        let mut news = self.open_offers(&flow);
        news.retain(|offer| !self.offered.contains(offer));
        for offer in news.iter().filter(|offer| self.always.contains(&offer.kind)) {
            offer.apply(&mut flow);
            self.accepted.push(offer.clone());
        }
        if flow == self.flow && !self.has_unsaved_steps {
            return Ok(());
        }
        self.flow = flow;
        tracing::debug!(steps = self.flow.steps.len(), "the recording has changed");
        let kept = keep_files(recording, self.folder).and_then(|()| self.pictures.write_used(&self.flow, self.folder));
        let saved = kept.and_then(|()| self.file.save(&self.flow));
        self.has_unsaved_steps = saved.is_err();
        self.file.notice.take().into_iter().for_each(|notice| (self.on_progress)(Progress::Lost(notice)));
        if saved.is_ok() || self.flow.steps.len() > 1 {
            (self.on_progress)(Progress::Flow(&self.flow, self.new_steps(&self.flow)));
        }
        for offer in &news {
            let is_accepted = self.accepted.contains(offer);
            (self.on_progress)(if is_accepted { Progress::Accepted(offer) } else { Progress::Offered(offer) });
        }
        self.offered.extend(news);
        saved
    }
}

async fn carry_out(command: Command, control: &dyn RecorderControl, origin: &Origin) -> Result<(), BrowserError> {
    let view = async || control.current_tab()?.top().await?.view().await;
    match command {
        Command::Pick(pick) => control.pick(Some(pick)),
        Command::CheckUrl => {
            let url = clean_address(&view().await?.url);
            control.add(Action::Check(CheckAction::AssertUrl {
                url: escape_variables(relative_to(origin, &url)),
                contains: false,
            }));
        }
        Command::CheckTitle => control.add(Action::Check(CheckAction::AssertTitle {
            title: escape_variables(&view().await?.title),
            contains: false,
        })),
        Command::Accept(_) => {}
        Command::Stop => control.stop(),
    }
    Ok(())
}
