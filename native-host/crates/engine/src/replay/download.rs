//! Waits for a step's download, checks it, and saves it in the run's folder.

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::{fs, io};

use surefoot_base::files;
use surefoot_base::outcome::Failure;
use surefoot_base::threads::blocking;
use surefoot_core::flow::Effect;
use surefoot_driver::Download;
use tokio::time::Instant;

use super::effects::missing;
use super::expect::mismatch;
use super::step_run::StepRun;

const DOWNLOADS: &str = "downloads";
/// File extensions that may legitimately hold HTML. Some applications export an HTML table as `.xls` or `.doc`.
const MAY_HOLD_HTML: [&str; 8] = ["html", "htm", "xhtml", "xml", "svg", "xls", "doc", ""];
const SNIFFED_BYTES: u64 = 16 << 10;

impl StepRun<'_, '_> {
    /// Waits for a download and checks it against `effect`. `index` is its position among the run's downloads.
    pub async fn wait_for_download(&mut self, effect: &Effect, index: usize, deadline: Instant) -> Result<(), Failure> {
        let recorded = effect.downloads.clone().unwrap_or_default();
        let expected =
            if recorded.is_empty() { "a download".to_owned() } else { format!("the download \"{recorded}\"") };
        let download = self.tabs.wait_for_download(index, deadline).await;
        let Download { name, is_complete, file, size, .. } =
            download.ok_or_else(|| missing("nothing was downloaded", expected.clone(), "no download".to_owned()))?;
        let name = self.replay.plan.secrets.redact(&name);
        if is_complete != Some(true) {
            return Err(Failure::test(format!("The download of \"{name}\" did not finish."))
                .with_remedy("If the server is only slow, raise the timeout."));
        }
        if let Some(file) = &file {
            self.keep_download(file, &name).await?;
        }
        let refuse = |message: &str, what: &str| Err(mismatch(message, expected.clone(), format!("\"{name}\"{what}")));
        if size == Some(0) && !effect.empty_download {
            return refuse("The downloaded file is empty.", ", of 0 bytes");
        } else if !recorded.is_empty() && extension(&recorded) != extension(&name) {
            return refuse("It downloaded another type of file than at recording.", "");
        } else if file.is_some_and(|file| is_unexpected_html(&file, &name)) {
            return refuse("It downloaded a web page in place of the file.", ", which holds HTML");
        }
        if !recorded.is_empty() && !self.replay.supplied(self.planned.scope).is_same_name(&recorded, &name) {
            self.changes.note(expected, format!("the download \"{name}\"")).downloads = Some(name.clone());
        }
        self.learnt.iter_mut().for_each(|learnt| learnt.effect.downloads = Some(name.clone()));
        Ok(())
    }

    async fn keep_download(&mut self, file: &Path, name: &str) -> Result<(), Failure> {
        let name = Path::new(name).file_name().unwrap_or("file".as_ref());
        let kept = Path::new(DOWNLOADS).join(self.result.number.to_string()).join(name);
        let (from, to) = (file.to_owned(), self.replay.options.folder.join(&kept));
        let copy = move || {
            let folder = fs::create_dir_all(to.parent().unwrap_or(&to));
            let copied = folder.and_then(|()| io::copy(&mut File::open(from)?, &mut files::create_privately(&to)?));
            copied.map_err(|error| {
                Failure::environment(format!("The download cannot be kept as {}: {error}.", to.display()))
                    .with_remedy("Check that the disk has room.")
            })
        };
        blocking(copy).await?;
        self.result.download = Some(kept.to_string_lossy().replace('\\', "/"));
        Ok(())
    }
}

/// Returns the lower-case extension, or an empty string if the suffix is not one, as in `report-1.2.2025`.
fn extension(name: &str) -> String {
    let last = name.rsplit_once('.').map_or("", |(_, last)| last);
    if last.contains(char::is_alphabetic) && last.len() <= 5 { last.to_lowercase() } else { String::new() }
}

/// Whether the file is a web page instead of the expected download. A server whose session has expired may send its
/// sign-in page under the requested file name.
fn is_unexpected_html(file: &Path, name: &str) -> bool {
    let mut start = Vec::new();
    let _ = File::open(file).and_then(|file| file.take(SNIFFED_BYTES).read_to_end(&mut start));
    let text = String::from_utf8_lossy(&start).to_lowercase().replace(['"', '\''], "");
    let text = text.trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
    let is_html =
        ["<!doctype html", "<html", "<head", "<body", "<title", "<form", "<h1"].iter().any(|tag| text.starts_with(tag));
    is_html && (!MAY_HOLD_HTML.contains(&&*extension(name)) || text.contains("type=password"))
}
