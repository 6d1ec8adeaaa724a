//! Collects a step's diagnostics: console errors, failed requests and, after a failure, an HTML snapshot of the page.

use std::time::Duration;

use surefoot_base::outcome::{FailureKind, StepResult};
use surefoot_base::secrets::credentials::{clean_text, clean_url};
use surefoot_core::words::abridge;
use surefoot_driver::PageErrors;

use super::snapshot;
use super::state::Replay;

const LONGEST_LOG_MESSAGE: usize = 2000;
const TIME_FOR_A_SNAPSHOT: Duration = Duration::from_secs(5);

impl Replay<'_> {
    pub(super) async fn gather_evidence(&self, result: &mut StepResult) {
        let Some(tabs) = self.tabs else { return };
        let has_failed = result.failure.as_ref().is_some_and(|failure| failure.kind == FailureKind::Test);
        if has_failed && !result.from_pixels && !self.is_agent_step {
            result.evidence.snapshot = self.keep_snapshot(result.number).await;
        }
        let PageErrors { console: errors, requests: mut failed } = tabs.take_errors();
        let shorten = |text: String| abridge(&self.plan.secrets.redact(&text), LONGEST_LOG_MESSAGE);
        failed.iter_mut().for_each(|request| request.url = shorten(clean_url(&request.url)));
        result.evidence.console_errors =
            errors.iter().map(|error| shorten(clean_text(&self.plan.secrets.redact(error)))).collect();
        result.evidence.failed_requests = failed;
    }

    /// Saves the snapshot and returns its file name. Errors are ignored, because the step's own failure already says
    /// why a page cannot be read.
    async fn keep_snapshot(&self, number: usize) -> Option<String> {
        let tab = self.front.as_ref().filter(|tab| tab.capabilities().snapshots)?;
        let pieces = tokio::time::timeout(TIME_FOR_A_SNAPSHOT, tab.snapshot()).await.ok()?.ok()?;
        let (file, html) = (format!("page-{number}.html"), snapshot::html(pieces, &self.plan.secrets));
        surefoot_base::files::write_privately(&self.options.folder.join(&file), html.as_bytes()).ok().map(|()| file)
    }
}
