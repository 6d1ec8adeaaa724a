//! Takes and saves a run's screenshots. A screenshot that cannot be taken never fails a step.

use std::io::Write;
use std::path::Path;
use std::time::Duration;

use surefoot_base::outcome::Shot;
use surefoot_base::secrets::Secrets;
use surefoot_base::settings::Screenshots;
use surefoot_core::geometry::Rect;
use surefoot_core::probe::View;
use surefoot_desktop::Frame;
use surefoot_driver::{BrowserError, Screenshot, Tab};

const SCREENSHOT_TIMEOUT: Duration = Duration::from_secs(10);

pub struct Camera<'a> {
    secrets: &'a Secrets,
    folder: &'a Path,
    pub mode: Screenshots,
    pub taken: usize,
    last: Option<(Shot, View)>,
    /// The warning to show if the last screenshot could not be taken.
    pub trouble: Option<String>,
}

impl<'a> Camera<'a> {
    pub fn new(secrets: &'a Secrets, folder: &'a Path, mode: Screenshots) -> Camera<'a> {
        Camera { secrets, folder, mode, taken: 0, last: None, trouble: None }
    }

    /// Takes over the mode and the file numbering of `other`, so that their file names do not collide.
    pub fn continue_from(&mut self, other: &Camera) {
        (self.mode, self.taken, self.last) = (other.mode, other.taken, None);
    }

    pub async fn take(&mut self, tab: &Tab, outline: Option<Rect>) -> Option<Shot> {
        let outcome = tokio::time::timeout(SCREENSHOT_TIMEOUT, self.save(tab))
            .await
            .unwrap_or_else(|_| Err("the page drew nothing in time".to_owned()));
        self.last = outcome.map_err(|why| self.trouble = Some(format!("There is no screenshot: {why}"))).ok();
        self.last.as_ref().map(|(shot, _)| Shot { outline, ..shot.clone() })
    }

    /// Reuses the last screenshot if the view has not changed since, which halves the number of screenshots.
    pub async fn reuse_or_take(&mut self, tab: &Tab, outline: Rect) -> Option<Shot> {
        let now = async { tab.top().await?.view().await }.await.ok();
        match self.last.as_ref().filter(|(_, view)| Some(view) == now.as_ref()) {
            Some((shot, _)) => Some(Shot { outline: Some(outline), ..shot.clone() }),
            None => self.take(tab, Some(outline)).await,
        }
    }

    /// Saves a capture of a desktop or a VNC screen as a screenshot.
    pub async fn keep(&mut self, frame: Frame, outline: Option<Rect>) -> Option<Shot> {
        let (width, height) = (frame.width().into(), frame.height().into());
        let encode = move || Screenshot::jpeg(&frame);
        let file =
            self.write(encode).await.map_err(|why| self.trouble = Some(format!("There is no screenshot: {why}")));
        Some(Shot { file: file.ok()?, width, height, outline })
    }

    async fn save(&mut self, tab: &Tab) -> Result<(Shot, View), String> {
        let secrets = (!self.secrets.is_empty()).then(|| self.secrets.hidden_texts());
        let screenshot = tab.steady_screenshot(false, secrets).await.map_err(|error| error.to_string())?;
        let view = screenshot.view.clone();
        let file = self.write(move || screenshot.into_jpeg()).await?;
        Ok((Shot { file, width: view.width, height: view.height, outline: None }, view))
    }

    /// Encodes and writes the next numbered JPEG file, and returns its name.
    async fn write(
        &mut self,
        jpeg: impl FnOnce() -> Result<Vec<u8>, BrowserError> + Send + 'static,
    ) -> Result<String, String> {
        self.taken += 1;
        let file = format!("{:04}.jpg", self.taken);
        let path = self.folder.join(&file);
        let write =
            move || surefoot_base::files::create_privately(&path)?.write_all(&jpeg().map_err(std::io::Error::other)?);
        let written = tokio::task::spawn_blocking(write).await.map_err(std::io::Error::other).flatten();
        written.map(|()| file).map_err(|error| error.to_string())
    }
}
