//! Uploads files through a file input, a file chooser that a click opens, or a drop zone.

use std::path::PathBuf;
use std::time::Duration;

use tokio::time::Instant;

use super::act::{Subject, sent};
use super::ready::Halt;
use crate::outcome::Failure;

pub async fn upload(subject: &Subject<'_>, files: &[PathBuf], is_a_drop: bool, timeout: Duration) -> Result<(), Halt> {
    let (document, handle) = (&subject.place.document, subject.guard.handle);
    if document.read(handle).await??.takes_files {
        subject.check_unchanged().await?;
        return Ok(sent(document.set_files(handle, files).await, Ok(()))??);
    }
    if is_a_drop {
        subject.check_unchanged().await?;
        return Ok(sent(document.drop_files(handle, subject.seen.point, files).await, Ok(()))??);
    }
    document.catch_choosers(true).await?;
    let chosen = async {
        subject.click().await?;
        match sent(document.choose_files(files, Instant::now() + timeout).await, Ok(true))? {
            Ok(true) => Ok(()),
            _ => Err(Failure::test("It was clicked, but no file chooser opened.")
                .with_remedy("Record the step again.")
                .into()),
        }
    };
    let chosen = chosen.await;
    sent(document.catch_choosers(false).await, ())?;
    chosen
}
