//! A run's screenshots. A picture that cannot be taken never fails a step.

use std::path::Path;
use std::time::Duration;

use surefoot_core::geometry::Rect;
use surefoot_core::probe::View;

use crate::browser::{BrowserError, Tab};
use crate::outcome::Shot;
use crate::secrets::Secrets;
use crate::settings::Screenshots;

const PATIENCE: Duration = Duration::from_secs(10);

pub struct Camera<'a> {
    secrets: &'a Secrets,
    folder: &'a Path,
    pub mode: Screenshots,
    taken: usize,
    last: Option<(Shot, View)>,
    /// Why the last picture is missing.
    pub trouble: Option<String>,
}

impl<'a> Camera<'a> {
    pub fn new(secrets: &'a Secrets, folder: &'a Path, mode: Screenshots) -> Camera<'a> {
        Camera { secrets, folder, mode, taken: 0, last: None, trouble: None }
    }

    pub async fn take(&mut self, tab: &Tab, outline: Option<Rect>) -> Option<Shot> {
        let outcome = tokio::time::timeout(PATIENCE, self.save(tab))
            .await
            .unwrap_or_else(|_| Err("the page drew nothing in time".to_owned()));
        self.last = outcome.map_err(|why| self.trouble = Some(format!("There is no screenshot: {why}"))).ok();
        self.last.as_ref().map(|(shot, _)| Shot { outline, ..shot.clone() })
    }

    /// The last picture serves again unless the view has moved since, which saves half of all pictures.
    pub async fn reuse_or_take(&mut self, tab: &Tab, outline: Rect) -> Option<Shot> {
        let now = async { tab.top().await?.view().await }.await.ok();
        match self.last.as_ref().filter(|(_, view)| Some(view) == now.as_ref()) {
            Some((shot, _)) => Some(Shot { outline: Some(outline), ..shot.clone() }),
            None => self.take(tab, Some(outline)).await,
        }
    }

    async fn save(&mut self, tab: &Tab) -> Result<(Shot, View), String> {
        let secrets = (!self.secrets.is_empty()).then(|| self.secrets.hidden_texts());
        let screenshot = loop {
            match tab.screenshot(false, secrets).await {
                Err(BrowserError::Gone) => tokio::time::sleep(Duration::from_millis(20)).await,
                other => break other.map_err(|error| error.to_string())?,
            }
        };
        self.taken += 1;
        let (file, view) = (format!("{:04}.jpg", self.taken), screenshot.view.clone());
        let path = self.folder.join(&file);
        let write = move || std::fs::write(path, screenshot.into_jpeg().map_err(std::io::Error::other)?);
        tokio::task::spawn_blocking(write)
            .await
            .map_err(std::io::Error::other)
            .flatten()
            .map_err(|error| error.to_string())?;
        Ok((Shot { file, width: view.width, height: view.height, outline: None }, view))
    }
}
