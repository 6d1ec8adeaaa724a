//! Reading a whole page as it is now.

use serde::Deserialize;

use super::connection::BrowserError;
use super::tab::Tab;

/// A page in the order of its markup. A list, since a page can be deeper than JSON may be.
#[derive(Deserialize)]
#[serde(untagged)]
pub enum Piece {
    Text(String),
    /// An element's tag and attributes.
    Start(String, Vec<(String, String)>),
    End,
}

impl Tab {
    pub async fn snapshot(&self) -> Result<Vec<Piece>, BrowserError> {
        let function = include_str!("snapshot/read.js").replacen("export ", "", 1);
        self.top().await?.evaluate(function).await
    }
}
