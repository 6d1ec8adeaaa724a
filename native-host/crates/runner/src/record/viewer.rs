//! A tab that shows a remote screen, so that a user can work on it while being recorded. It needs no port.

use serde::Deserialize;
use serde_json::json;
use surefoot_core::geometry::Point;
use surefoot_core::recording::Touch;
use surefoot_driver::{BrowserError, Tab};

#[derive(Deserialize)]
pub struct ViewerInput {
    /// Where the pointer is, in the remote screen's pixels.
    pub at: Point,
    /// What the user did there. `None` if they only moved the pointer.
    pub touch: Option<Touch>,
}

pub async fn open(tab: &Tab) -> Result<(), BrowserError> {
    tab.evaluate(surefoot_page_assets::VIEWER.to_owned()).await.map(drop)
}

/// Shows `picture`, a data URL, if the screen has changed. Returns what the user has done since the last call.
pub async fn exchange(tab: &Tab, picture: Option<String>) -> Result<Vec<ViewerInput>, BrowserError> {
    BrowserError::parse(tab.evaluate(format!("exchange({})", json!(picture))).await?)
}
