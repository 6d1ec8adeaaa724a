//! Implements `surefoot record`: records the user's actions in a browser, and keeps the flow file up to date.

mod canvas;
mod converter;
mod page;
pub mod screen;
mod session;
mod viewer;

use std::ops::Range;
use std::path::{Component, Path};
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use surefoot_base::files;
use surefoot_base::outcome::{Failure, StepResult};
use surefoot_core::flow::Flow;
use surefoot_core::recording::{Event, PickKind, Recording, TabKey};
use surefoot_driver::Tabs;
use surefoot_engine::replay::Surroundings;

pub use canvas::Canvases;
pub use converter::Converter;
pub use session::{Session, Start};

use crate::offers::{Offer, OfferKind};

/// A command that the user can give in the terminal while recording.
#[derive(Clone, Copy)]
pub enum Command {
    Pick(PickKind),
    CheckUrl,
    CheckTitle,
    /// Accepts the open offers of this kind.
    Accept(OfferKind),
    Stop,
}

pub enum Progress<'a> {
    /// One of the steps before the recorded ones has been replayed.
    Replayed(&'a StepResult),
    /// The whole flow, and which of its steps are new.
    Flow(&'a Flow, Range<usize>),
    Offered(&'a Offer),
    Accepted(&'a Offer),
    /// The next click picks an element.
    Picking,
    /// An action was seen but could not be recorded.
    Lost(String),
    /// The recording has ended, but its last steps could not be saved to the file.
    Unsaved(&'a Flow),
    Saved(&'a Flow, Range<usize>),
    /// Recording of the desktop starts after this delay.
    Waiting(Duration),
}

/// Begins a recording of steps that go into the flow at `at`, in the tabs of the run that has got that far.
pub fn continuing(flow: Flow, at: usize, tabs: &Tabs, surroundings: &Surroundings) -> Recording {
    let (mut recording, all) = (Recording::continuing(flow, at), tabs.all());
    surroundings.base.iter().for_each(|base| recording.use_base(base.clone()));
    recording.use_values(surroundings.values.clone());
    for (tab, name) in &surroundings.tabs {
        let key = all.iter().position(|it| it == tab).unwrap_or_default() as TabKey;
        recording.add(Event::Resumed { tab: key, name: name.clone(), url: tab.url() });
    }
    recording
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
