//! Uploads files through a file input, a file chooser that a click opens, or a drop zone.

use std::path::PathBuf;
use std::time::Duration;

use surefoot_base::outcome::Failure;
use tokio::time::Instant;

use super::action_target::{ActionTarget, ok_if_gone};
use super::ready::Halt;

pub async fn upload(
    subject: &ActionTarget<'_>,
    files: &[PathBuf],
    is_a_drop: bool,
    timeout: Duration,
) -> Result<(), Halt> {
    let (document, handle) = (&subject.place.document, subject.guard.handle);
    if document.read(handle).await??.takes_files {
        subject.check_unchanged().await?;
        return Ok(ok_if_gone(document.set_files(handle, files).await, Ok(()))??);
    }
    if is_a_drop {
        subject.check_unchanged().await?;
        return Ok(ok_if_gone(document.drop_files(handle, subject.seen.point, files).await, Ok(()))??);
    }
    document.catch_choosers(true).await?;
    let chosen = async {
        subject.click().await?;
        match ok_if_gone(document.choose_files(files, Instant::now() + timeout).await, Ok(true))? {
            Ok(true) => Ok(()),
            _ => Err(Failure::test("It was clicked, but no file chooser opened.")
                .with_remedy("Repair the flow, and take the step another way.")
                .into()),
        }
    };
    let chosen = chosen.await;
    ok_if_gone(document.catch_choosers(false).await, ())?;
    chosen
}
