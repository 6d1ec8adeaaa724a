//! The files that a step gives to a page.

use std::path::{Path, PathBuf};

use base64::prelude::{BASE64_STANDARD, Engine};
use surefoot_core::probe::FileContent;

use crate::error::BrowserError;

/// Encoded as base64, this much still fits into one message to the extension.
const MAX_CONTENT_MIB: u64 = 40;

/// For the page core's `giveFiles`, where the browser cannot take paths. `place` says where that is.
pub async fn contents(files: &[PathBuf], place: &str) -> Result<Vec<FileContent>, BrowserError> {
    let refused = |message| BrowserError::Refused { method: "the upload".to_owned(), message };
    let size: u64 = files.iter().filter_map(|file| file.metadata().ok()).map(|file| file.len()).sum();
    if size > MAX_CONTENT_MIB << 20 {
        return Err(refused(format!("{place} its files may have {MAX_CONTENT_MIB} MiB in all")));
    }
    let mut contents = Vec::new();
    for file in files {
        contents.push(content(file).await.map_err(|error| refused(format!("{}: {error}", file.display())))?);
    }
    Ok(contents)
}

async fn content(file: &Path) -> std::io::Result<FileContent> {
    Ok(FileContent {
        name: file.file_name().unwrap_or_default().to_string_lossy().into_owned(),
        media_type: mime_guess::from_path(file).first_raw().unwrap_or_default().to_owned(),
        base64: BASE64_STANDARD.encode(tokio::fs::read(file).await?),
    })
}

pub fn paths(files: &[PathBuf]) -> Vec<String> {
    files.iter().map(|file| file.to_string_lossy().into_owned()).collect()
}
