//! A tab that shows a remote screen, so that a user can work on it while being recorded. It needs no port.

use chromiumoxide::cdp::js_protocol::runtime::EvaluateParams;
use serde::Deserialize;
use serde_json::{Value, json};
use surefoot_core::geometry::Point;
use surefoot_core::recording::Touch;

use super::connection::BrowserError;
use super::document::{parse, result};
use super::tab::Tab;
use super::untyped::Loose;

/// The pointer's place in the screen's pixels, and what the user did there other than move it.
#[derive(Deserialize)]
pub struct Seen {
    pub at: Point,
    pub touch: Option<Touch>,
}

impl Tab {
    pub async fn open_viewer(&self) -> Result<(), BrowserError> {
        self.evaluate(crate::assets::VIEWER.to_owned()).await.map(drop)
    }

    /// `picture` is a data URL, if the screen has changed. Gives what the user has done since the last call.
    pub async fn show_in_viewer(&self, picture: Option<String>) -> Result<Vec<Seen>, BrowserError> {
        parse(self.evaluate(format!("exchange({})", json!(picture))).await?)
    }

    async fn evaluate(&self, script: String) -> Result<Value, BrowserError> {
        let call =
            EvaluateParams { await_promise: Some(true), return_by_value: Some(true), ..EvaluateParams::new(script) };
        result(self.call(Loose(call)).await?)
    }
}
