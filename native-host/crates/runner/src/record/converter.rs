//! Turns the events of a page into what a recording may keep: canvas input into steps, and screenshots into pictures.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use surefoot_base::secrets::Secrets;
use surefoot_base::settings::Settings;
use surefoot_core::recording::{Event, Recording};
use surefoot_driver::BrowserError;
use surefoot_pixels::{Ocr, pictures};

use super::canvas::Canvases;
use crate::target_pictures::TargetPictures;

pub struct Converter {
    canvases: Canvases,
    ocr: Arc<Ocr>,
    folder: PathBuf,
    /// The secrets of the run that has led up to the recording.
    secrets: Secrets,
}

impl Converter {
    /// `folder` is the flow's.
    pub fn new(folder: &Path, settings: &Settings, secrets: Secrets) -> Converter {
        Converter { canvases: Canvases::default(), ocr: pictures::ocr(settings), folder: folder.to_owned(), secrets }
    }

    /// Returns the event to add to the recording, if any, or a message about an action that is lost.
    pub fn convert(
        &mut self,
        event: Result<Event, BrowserError>,
        recording: &Recording,
        pictures: &mut TargetPictures,
    ) -> Result<Option<Event>, String> {
        let event = event.map_err(|error| format!("An action in a frame was not recorded. {error}"))?;
        let Event::Observed { tab, frames, observation } = event else { return Ok(Some(event)) };
        tokio::task::block_in_place(|| {
            let is_private = |text: &str| recording.has_a_password(text) || self.secrets.is_in(text);
            let Some(observation) = pictures.convert(*observation, &is_private) else { return Ok(None) };
            let (observation, _) = (self.canvases.convert(observation, &self.ocr, &self.folder))
                .map_err(|failure| format!("An action on a canvas was not recorded. {}", failure.message))?;
            Ok(Some(Event::Observed { tab, frames, observation: observation.into() }))
        })
    }
}
