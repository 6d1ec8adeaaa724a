//! Copying a page's markup as it is now.

use serde::Deserialize;

use crate::error::BrowserError;
use crate::tab::Tab;

/// A page comes as a flat list of these, because it can nest deeper than a JSON parser allows.
#[derive(Deserialize)]
#[serde(untagged)]
pub enum MarkupNode {
    Text(String),
    /// An element's tag and attributes.
    Start(String, Vec<(String, String)>),
    End,
}

impl Tab {
    pub async fn snapshot(&self) -> Result<Vec<MarkupNode>, BrowserError> {
        let source = include_str!("snapshot.js").replacen("export ", "", 1);
        BrowserError::parse(self.top().await?.call_isolated(source).await?)
    }
}
