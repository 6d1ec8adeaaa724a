//! Giving files to a page: by their paths where the browser allows that, and else by their contents.

use std::path::PathBuf;

use serde_json::{Value, json};
use surefoot_core::geometry::Point;
use surefoot_driver::support::upload::{contents, paths};
use surefoot_driver::{BrowserError, Reply};

use crate::document::CdpDocument;
use crate::runtime::by_value;

/// The bit for "copy" in `dragOperationsMask`.
const COPY: i64 = 1;

impl CdpDocument {
    /// `field` is a `CallArgument` for a file field.
    pub async fn put_files(&self, field: Value, files: &[PathBuf]) -> Reply<()> {
        // Given no paths, the browser would leave the field as it is and not clear it.
        if files.is_empty() || self.tab.options.uses_content_script() {
            return self.send_contents(field, files).await;
        }
        let by_path = json!({ "objectId": field["objectId"], "files": paths(files) });
        match self.call("DOM.setFileInputFiles", by_path).await {
            Err(BrowserError::Refused { .. }) => self.send_contents(field, files).await,
            other => other.map(|_| Ok(())),
        }
    }

    pub async fn drop_paths(&self, at: Point, files: &[PathBuf]) -> Result<(), BrowserError> {
        let items = json!([{ "mimeType": "application/x-surefoot", "data": "" }]);
        let data = json!({ "items": items, "files": paths(files), "dragOperationsMask": COPY });
        for kind in ["dragEnter", "dragOver", "drop"] {
            self.tab.drag_event(kind, at, &data).await?;
        }
        Ok(())
    }

    /// Has the page core put the files into a field, or drop them on another element.
    pub async fn send_contents(&self, element: Value, files: &[PathBuf]) -> Reply<()> {
        let contents = contents(files, "in your own tab").await?;
        BrowserError::parse(self.invoke("giveFiles", vec![element, by_value(json!(contents))]).await?)
    }
}
