//! Implements `surefoot record`: records the user's actions in a browser, and keeps the flow file up to date.

mod canvas;
pub mod screen;
mod session;
mod viewer;

use std::path::{Component, Path};
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use surefoot_base::files;
use surefoot_base::outcome::Failure;
use surefoot_base::settings::Settings;
use surefoot_core::credentials::clean_address;
use surefoot_core::flow::{Action, CheckAction, Flow, Viewport, escape_variables};
use surefoot_core::recording::{Cause, Event, PickKind, Recording, relative_to};
use surefoot_driver::{BrowserError, LoadError, RecorderControl, Tabs, now};
use surefoot_formats::library::AutosavedFlow;
use surefoot_pixels::pictures;
use tokio::sync::mpsc;
use tokio::time::Instant;
use url::Url;

pub use canvas::Canvases;
pub use session::Session;

/// A command that the user can give in the terminal while recording.
#[derive(Clone, Copy)]
pub enum Command {
    Pick(PickKind),
    CheckUrl,
    CheckTitle,
    Stop,
}

pub enum Progress<'a> {
    Flow(&'a Flow),
    /// The next click picks an element.
    Picking,
    /// An action was seen but could not be recorded.
    Lost(String),
    /// The recording has ended, but its last steps could not be saved to the file.
    Unsaved(&'a Flow),
    Saved(&'a Flow),
    /// Recording of the desktop starts after this delay.
    Waiting(Duration),
}

/// Records until the first tab is closed or the user says stop. The file is saved after every action,
/// so however this ends, nothing is lost.
async fn record(
    tabs: &Tabs,
    url: &Url,
    out: &Path,
    settings: &Settings,
    mut commands: mpsc::UnboundedReceiver<Command>,
    on_progress: impl Fn(Progress),
) -> Result<Flow, Failure> {
    let tab = tabs.first();
    let view = tab.top().await?.view().await?;
    let mut recorder = tabs.start_recording(&settings.test_id_attributes);
    let (mark, control, time) = (tab.mark(), recorder.control(), now());
    if let Some(LoadError { reason, .. }) = tab.navigate(url.as_str()).await? {
        return Err(Failure::usage(format!("{} could not be opened: {reason}.", clean_address(url.as_str())))
            .with_remedy("Check the URL, and that the application is running."));
    }
    tab.wait_for_navigation(&mark, Instant::now() + settings.timeout).await?;

    // The first step opens the URL that the user gave, not the one that it redirected to this time.
    let (viewport, url) = (Viewport::new(view.width as u32, view.height as u32), url.clone());
    let mut next = Some(Ok(Event::Started {
        tab: 0,
        url: url.to_string(),
        viewport,
        locale: view.locale,
        timezone: view.timezone,
        status: None,
        time,
    }));
    let (name, mut is_first_navigation) = (surefoot_formats::stem(out), true);
    let follow = async {
        let (mut recording, mut flow) = (Recording::default(), Flow::new(&name));
        let (mut canvases, ocr, folder) = (Canvases::default(), pictures::ocr(settings), out.parent().unwrap_or(out));
        let (mut has_unsaved_steps, mut has_queued_events, mut file) = (false, false, AutosavedFlow::new(out));
        while let Some(event) = next {
            let event = match event.map_err(|error| format!("An action in a frame was not recorded. {error}")) {
                Ok(Event::Observed { tab, frames, observation }) => {
                    tokio::task::block_in_place(|| canvases.convert(*observation, &ocr, folder))
                        .map(|(observation, _)| Event::Observed { tab, frames, observation: observation.into() })
                        .map_err(|failure| format!("An action on a canvas was not recorded. {}", failure.message))
                }
                other => other,
            };
            match event {
                // The first step already covers this navigation. Record it only as that step's destination, not as a
                // new step.
                Ok(Event::Navigated { tab, url, status, .. }) if std::mem::take(&mut is_first_navigation) => {
                    recording.add(Event::Navigated { tab, url, cause: Cause::Page, status, time });
                }
                Ok(event) => recording.add(event),
                Err(why) => on_progress(Progress::Lost(why)),
            }
            // Rebuild the flow only once the event queue is empty: a page may send hundreds of requests at once, and
            // few of them change the flow.
            has_queued_events = recorder.has_more() && !flow.steps.is_empty();
            let news =
                Some(&recording).filter(|_| !has_queued_events).map(|it| it.to_flow(&name)).filter(|now| *now != flow);
            if let Some(now) = news {
                flow = now;
                tracing::debug!(steps = flow.steps.len(), "the recording has changed");
                let saved = keep_files(&recording, folder).and_then(|()| file.save(&flow));
                match saved {
                    // If the first save fails, stop now, before the user records steps that cannot be saved.
                    Err(failure) if flow.steps.len() <= 1 => return Err(failure),
                    Err(failure) if !has_unsaved_steps => {
                        has_unsaved_steps = true;
                        on_progress(Progress::Lost(format!(
                            "{} Recording goes on: make room before you finish.",
                            failure.message
                        )));
                    }
                    saved => has_unsaved_steps = saved.is_err(),
                }
                file.notice.take().into_iter().for_each(|notice| on_progress(Progress::Lost(notice)));
                on_progress(Progress::Flow(&flow));
            }
            next = recorder.next().await;
        }
        if has_unsaved_steps || has_queued_events {
            flow = recording.to_flow(&name);
            let saved = keep_files(&recording, folder).and_then(|()| file.save(&flow));
            saved.inspect_err(|_| on_progress(Progress::Unsaved(&flow)))?;
        }
        Ok(flow)
    };
    let handle_commands = async {
        while let Some(command) = commands.recv().await {
            match carry_out(command, &*control, &url).await {
                Ok(()) if matches!(command, Command::Pick(_)) => on_progress(Progress::Picking),
                Ok(()) => {}
                Err(error) => on_progress(Progress::Lost(format!("The check was not added. {error}"))),
            }
        }
        std::future::pending().await
    };
    tokio::select! {
        flow = follow => flow,
        never = handle_commands => never,
    }
}

/// Writes the files that were uploaded to where the flow in `folder` expects them.
pub fn keep_files(recording: &Recording, folder: &Path) -> Result<(), Failure> {
    for (path, content) in recording.files() {
        let parts: Vec<Component> = Path::new(path).components().collect();
        let is_ours = matches!(parts[..], [Component::Normal(first), Component::Normal(_), Component::Normal(_)] if first == "files");
        // The path contains a hash of the content, so an existing file need not be written again.
        let file = Some(folder.join(path)).filter(|file| is_ours && !file.exists());
        if let Some((file, content)) = file.and_then(|file| Some((file, BASE64_STANDARD.decode(content).ok()?))) {
            files::write_atomically(&file, &content)?;
        }
    }
    Ok(())
}

async fn carry_out(command: Command, control: &dyn RecorderControl, start: &Url) -> Result<(), BrowserError> {
    let view = async || control.current_tab()?.top().await?.view().await;
    match command {
        Command::Pick(pick) => control.pick(Some(pick)),
        Command::CheckUrl => {
            let url = clean_address(&view().await?.url);
            control.add(Action::Check(CheckAction::AssertUrl {
                url: escape_variables(relative_to(&start.origin(), &url)),
                contains: false,
            }));
        }
        Command::CheckTitle => control.add(Action::Check(CheckAction::AssertTitle {
            title: escape_variables(&view().await?.title),
            contains: false,
        })),
        Command::Stop => control.stop(),
    }
    Ok(())
}
