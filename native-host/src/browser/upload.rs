//! Giving files to a page. An extension may not name paths, so there the content is handed over instead.

use std::path::{Path, PathBuf};

use base64::prelude::{BASE64_STANDARD, Engine};
use chromiumoxide::cdp::browser_protocol::dom::SetFileInputFilesParams;
use chromiumoxide::cdp::browser_protocol::input::{DispatchDragEventType, DragData, DragDataItem};
use chromiumoxide::cdp::browser_protocol::page::SetInterceptFileChooserDialogParams;
use chromiumoxide::cdp::js_protocol::runtime::CallArgument;
use serde_json::json;
use surefoot_core::geometry::Point;
use surefoot_core::probe::{FileContent, Handle};
use tokio::time::Instant;

use super::activity::{Chooser, Wait};
use super::connection::BrowserError;
use super::document::{Document, Reply, argument, parse};

/// As base64, this much still fits into one message to the extension.
const MOST_HANDED_OVER_MIB: u64 = 40;
const COPY: i64 = 1;

impl Document {
    /// Puts the files into a file field.
    pub async fn set_files(&self, field: Handle, files: &[PathBuf]) -> Reply<()> {
        self.put(self.element(field).await?, files).await
    }

    /// Drops the files on an element, which lies at this point of the top viewport.
    pub async fn drop_files(&self, element: Handle, at: Point, files: &[PathBuf]) -> Reply<()> {
        // Only a browser of our own is sure to read paths.
        if self.tab.shared.manner.is_relayed {
            return self.hand_over(self.element(element).await?, files).await;
        }
        // The browser insists on `items`, which is left out of the command when it is empty.
        let items = vec![DragDataItem::new("application/x-surefoot", "")];
        let data = DragData { items, files: Some(paths(files)), drag_operations_mask: COPY };
        for kind in [DispatchDragEventType::DragEnter, DispatchDragEventType::DragOver, DispatchDragEventType::Drop] {
            self.tab.drag_event(kind, at, data.clone()).await?;
        }
        Ok(Ok(()))
    }

    /// While this is on, a file chooser does not open, and `choose_files` can answer for it.
    pub async fn catch_choosers(&self, is_on: bool) -> Result<(), BrowserError> {
        self.tab.shared.activity.send_modify(|activity| activity.chooser = None);
        self.tab.call_in(&self.session, SetInterceptFileChooserDialogParams::new(is_on)).await.map(drop)
    }

    /// Answers the chooser that the page opens. Returns false if it opens none before the deadline.
    pub async fn choose_files(&self, files: &[PathBuf], deadline: Instant) -> Reply<bool> {
        self.tab.wait(deadline, |activity| activity.chooser.is_none().then_some(Wait::ToTheDeadline)).await?;
        let chooser = self.tab.shared.activity.borrow().chooser.clone();
        let Some(Chooser { session, frame, node }) = chooser else { return Ok(Ok(false)) };
        let document = self.tab.document(frame, session).await?;
        Ok(document.put(document.node(node).await?, files).await?.map(|()| true))
    }

    async fn put(&self, field: CallArgument, files: &[PathBuf]) -> Reply<()> {
        // The browser takes no files for "leave the field as it is".
        if files.is_empty() || self.tab.is_synthetic() {
            return self.hand_over(field, files).await;
        }
        let by_path = SetFileInputFilesParams {
            object_id: field.object_id.clone(),
            ..SetFileInputFilesParams::new(paths(files))
        };
        match self.tab.call_in(&self.session, by_path).await {
            Err(BrowserError::Refused { .. }) => self.hand_over(field, files).await,
            other => other.map(|_| Ok(())),
        }
    }

    async fn hand_over(&self, element: CallArgument, files: &[PathBuf]) -> Reply<()> {
        let refused = |message| BrowserError::Refused { method: "the upload".to_owned(), message };
        let size: u64 = files.iter().filter_map(|file| file.metadata().ok()).map(|file| file.len()).sum();
        if size > MOST_HANDED_OVER_MIB << 20 {
            return Err(refused(format!("in your own tab its files may have {MOST_HANDED_OVER_MIB} MiB in all")));
        }
        let mut contents = Vec::new();
        for file in files {
            contents.push(content(file).await.map_err(|error| refused(format!("{}: {error}", file.display())))?);
        }
        parse(self.invoke("giveFiles", vec![element, argument(json!(contents))], true).await?)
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
