//! Giving files to a page: by their paths where the browser allows that, and else by their contents.

use std::path::{Path, PathBuf};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use surefoot_core::geometry::Point;
use surefoot_core::probe::FileContent;
use surefoot_driver::{BrowserError, Reply};

use crate::document::CdpDocument;
use crate::runtime::by_value;

/// Encoded as base64, this much still fits into one message to the extension.
const MAX_CONTENT_MIB: u64 = 40;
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
        let refused = |message| BrowserError::Refused { method: "the upload".to_owned(), message };
        let size: u64 = files.iter().filter_map(|file| file.metadata().ok()).map(|file| file.len()).sum();
        if size > MAX_CONTENT_MIB << 20 {
            return Err(refused(format!("in your own tab its files may have {MAX_CONTENT_MIB} MiB in all")));
        }
        let mut contents = Vec::new();
        for file in files {
            contents.push(content(file).await.map_err(|error| refused(format!("{}: {error}", file.display())))?);
        }
        BrowserError::parse(self.invoke("giveFiles", vec![element, by_value(json!(contents))]).await?)
    }
}

async fn content(file: &Path) -> std::io::Result<FileContent> {
    Ok(FileContent {
        name: file.file_name().unwrap_or_default().to_string_lossy().into_owned(),
        media_type: mime_guess::from_path(file).first_raw().unwrap_or_default().to_owned(),
        base64: BASE64_STANDARD.encode(tokio::fs::read(file).await?),
    })
}

fn paths(files: &[PathBuf]) -> Vec<String> {
    files.iter().map(|file| file.to_string_lossy().into_owned()).collect()
}
