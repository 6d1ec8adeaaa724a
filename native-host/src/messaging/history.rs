//! Handles the extension's requests that need the database: the list of flows, past runs, heals and failed jobs.

use std::path::PathBuf;
use std::rc::Rc;

use jiff::Timestamp;
use surefoot_base::files;
use surefoot_base::outcome::Failure;
use surefoot_base::settings::{self, Settings};
use surefoot_formats::library;
use surefoot_pixels::pictures;
use surefoot_runner::{draft, result_summary, review};
use surefoot_store::{JobRecord, Store};
use tokio::sync::OnceCell;

use super::replies::{Library, LibraryFlow, Reply, UnsuccessfulJob};

const MAX_RUNS: u32 = 100;

/// Opens the database when it is first needed.
#[derive(Clone, Default)]
pub struct History {
    store: Rc<OnceCell<Store>>,
}

impl History {
    /// Lists the flows with their last results. If the database cannot be read, the results are left out, and the
    /// history request reports the error instead.
    pub async fn library(self, settings: Settings) -> Result<Reply, Failure> {
        let listing = library::list(&settings.flows)?;
        let (store, mut flows) = (self.store().await.ok(), Vec::new());
        for file in &listing.files {
            let last_run = async { store?.last_run(file).await.ok()? }.await;
            let (flow, file_name) =
                (surefoot_formats::load(file).ok(), file.file_name().unwrap_or_default().to_string_lossy());
            let written = file.metadata().and_then(|it| it.modified()).ok().and_then(|it| Timestamp::try_from(it).ok());
            let is_changed_since = last_run.as_ref().zip(written).zip(store).is_some_and(|((run, written), store)| {
                written.as_millisecond() > run.started_ms && !store.ran_before_saving(&run.id, &library::stamp(file))
            });
            flows.push(LibraryFlow {
                place: files::relative_path(&settings.flows, file),
                is_changed_since,
                file: file.display().to_string(),
                steps: flow.as_ref().map(|flow| flow.steps.len()),
                name: flow.map_or_else(|| file_name.into_owned(), |flow| flow.name),
                last_run,
            });
        }
        let unsaved = draft::unsaved::list(&settings.home);
        let (folder, test_id_attributes) = (settings.flows.display().to_string(), settings.test_id_attributes);
        Ok(Reply::List(Library { folder, flows, truncated: listing.truncated, test_id_attributes, unsaved }))
    }

    /// Makes the run of a draft the last result of the flow that the draft was saved as.
    pub async fn file_run_under(self, run: String, file: PathBuf) -> Result<(), Failure> {
        let name = surefoot_formats::load(&file)?.name;
        self.store().await?.file_run_under(&run, (&file, &library::stamp(&file)), &name).await
    }

    pub async fn runs(self, file: Option<PathBuf>) -> Result<Reply, Failure> {
        Ok(Reply::History(self.store().await?.runs(file.as_deref(), MAX_RUNS).await?))
    }

    pub async fn run(self, id: String) -> Result<Reply, Failure> {
        let run = self.store().await?.run(&id).await?;
        run.map(|run| Reply::Run(result_summary::run(&run)))
            .ok_or_else(|| Failure::usage("That run is no longer in the history."))
    }

    pub async fn heals(self, paths: Vec<PathBuf>) -> Result<Reply, Failure> {
        self.heal_summaries(&paths, false).await.map(Reply::Heals)
    }

    pub async fn rejected(self, paths: Vec<PathBuf>) -> Result<Reply, Failure> {
        self.heal_summaries(&paths, true).await.map(Reply::Rejected)
    }

    async fn heal_summaries(&self, paths: &[PathBuf], rejected: bool) -> Result<Vec<review::HealSummary>, Failure> {
        let store = self.store().await?;
        let heals = review::list(store, paths, rejected).await?;
        // Ignore a failed download, because a heal can be reviewed without its screenshots.
        let _ = review::fetch_pictures(store, &heals).await;
        Ok(heals.iter().map(|heal| review::HealSummary::of(heal, store)).collect())
    }

    /// Accepts or rejects a pending heal. The extension may do so only for flows inside the flows folder.
    pub async fn decide(self, library: PathBuf, id: String, accept: bool) -> Result<Reply, Failure> {
        let store = self.store().await?;
        let pending = review::list(store, &[library], false).await?;
        let heal = pending.iter().find(|heal| heal.id == id).ok_or_else(|| review::unknown(&id))?;
        if accept { review::accept(store, heal).await } else { store.reject_heal(&heal.id).await }.map(Reply::Decide)
    }

    /// Takes a rejection back. The extension may do so only for flows inside the flows folder.
    pub async fn restore(self, library: PathBuf, id: String) -> Result<Reply, Failure> {
        let store = self.store().await?;
        let rejected = review::list(store, &[library], true).await?;
        let heal = rejected.iter().find(|heal| heal.id == id).ok_or_else(|| review::unknown(&id))?;
        review::restore(store, heal).await.map(Reply::Restore)
    }

    /// Returns a run's screenshot as a data URL, because an extension cannot read files.
    pub async fn shot(self, run: String, file: String) -> Result<Reply, Failure> {
        let is_a_picture = file.ends_with(".jpg") || file.ends_with(".png");
        let image = if is_a_picture { self.store().await?.read_file(&run, &file).await? } else { None };
        let image = image.ok_or_else(|| Failure::usage("The screenshot is no longer in the run's folder."))?;
        Ok(Reply::Shot(pictures::data_url(&file, &image)))
    }

    /// Returns the jobs that failed or were missed or skipped after `since`, and the time to pass in the next request.
    /// The first request has no `since` and gets no jobs.
    pub async fn failures(self, since: Option<i64>) -> Result<Reply, Failure> {
        let store = self.store().await?;
        // Stay a second behind, because a job's result becomes visible slightly later than its timestamp.
        let until = store.now().await?.as_millisecond() - 1000;
        let jobs = store.unsuccessful_jobs(since.unwrap_or(until), until, MAX_RUNS).await?;
        let summary = |JobRecord { id, name, status, run, worker, failure, .. }| {
            let reason = failure.map(|failure| result_summary::clipped(&failure.message));
            UnsuccessfulJob { id, name, status, run, worker, reason }
        };
        Ok(Reply::Failures { until, jobs: jobs.into_iter().map(summary).collect() })
    }

    async fn store(&self) -> Result<&Store, Failure> {
        // Invalid settings are reported elsewhere. Use the default storage then, so that the local history stays
        // readable.
        let storage = || Settings::load().map(|settings| settings.storage).unwrap_or_default();
        self.store.get_or_try_init(async || Store::open(&settings::home()?, &storage()).await).await
    }
}
