//! Handles the extension's requests that need the database: the list of flows, past runs, heals and failed jobs.

use std::path::PathBuf;
use std::rc::Rc;

use serde_json::{Value, json};
use tokio::sync::OnceCell;

use super::shapes;
use crate::brief;
use crate::outcome::Failure;
use crate::settings::{self, Settings};
use crate::store::{Entry, Store};
use crate::{formats, library, pictures, review};

const MOST_RUNS: u32 = 100;

/// Opens the database when it is first needed.
#[derive(Clone, Default)]
pub struct History {
    store: Rc<OnceCell<Store>>,
}

impl History {
    /// Lists the flows with their last results. If the database cannot be read, the results are left out, and the
    /// history request reports the error instead.
    pub async fn library(self, settings: Settings) -> Result<Value, Failure> {
        let listing = library::list(&settings.flows)?;
        let (store, mut flows) = (self.store().await.ok(), Vec::new());
        for file in &listing.files {
            let last_run = async { store?.last_run(file).await.ok()? }.await;
            flows.push(shapes::listed(file, formats::load(file).ok().as_ref(), last_run));
        }
        Ok(json!({
            "folder": shapes::path(&settings.flows),
            "flows": flows,
            "truncated": listing.truncated,
            "testIdAttributes": settings.test_id_attributes,
        }))
    }

    pub async fn runs(self, file: Option<PathBuf>) -> Result<Value, Failure> {
        Ok(json!(self.store().await?.runs(file.as_deref(), MOST_RUNS).await?))
    }

    pub async fn run(self, id: String) -> Result<Value, Failure> {
        let run = self.store().await?.run(&id).await?;
        run.map(|run| brief::run(&run)).ok_or_else(|| Failure::usage("That run is no longer in the history."))
    }

    pub async fn heals(self, file_or_folder: PathBuf) -> Result<Value, Failure> {
        let store = self.store().await?;
        let pending = review::list(store, &[file_or_folder], false).await?;
        // Ignore a failed download, because a heal can be reviewed without its screenshots.
        let _ = review::fetch_pictures(store, &pending).await;
        Ok(pending.iter().map(|heal| json!(review::Summary::of(heal, store))).collect())
    }

    /// Accepts or rejects a pending heal. The extension may do so only for flows inside the flows folder.
    pub async fn decide(self, library: PathBuf, id: String, accept: bool) -> Result<Value, Failure> {
        let store = self.store().await?;
        let pending = review::list(store, &[library], false).await?;
        let heal = pending.iter().find(|heal| heal.id == id).ok_or_else(|| review::unknown(&id))?;
        if accept { review::accept(store, heal).await } else { store.reject_heal(&heal.id).await }.map(|()| Value::Null)
    }

    /// Returns a run's screenshot as a data URL, because an extension cannot read files.
    pub async fn shot(self, run: String, file: String) -> Result<Value, Failure> {
        let is_a_picture = file.ends_with(".jpg") || file.ends_with(".png");
        let image = if is_a_picture { self.store().await?.read_file(&run, &file).await? } else { None };
        let image = image.ok_or_else(|| Failure::usage("The screenshot is no longer in the run's folder."))?;
        Ok(pictures::data_url(&file, &image).into())
    }

    /// Returns the jobs that failed or were missed or skipped after `since`, and the time to pass in the next request.
    /// The first request has no `since` and gets no jobs.
    pub async fn failures(self, since: Option<i64>) -> Result<Value, Failure> {
        let store = self.store().await?;
        // Stay a second behind, because a job's result becomes visible slightly later than its timestamp.
        let until = store.now().await?.as_millisecond() - 1000;
        let jobs = store.bad_ends(since.unwrap_or(until), until, MOST_RUNS).await?;
        let shape = |job: &Entry| {
            let reason = job.failure.as_ref().map(|failure| brief::clipped(failure.message.clone()));
            json!({ "id": job.id, "name": job.name, "status": job.status, "run": job.run, "worker": job.worker, "reason": reason })
        };
        Ok(json!({ "until": until, "jobs": jobs.iter().map(shape).collect::<Value>() }))
    }

    async fn store(&self) -> Result<&Store, Failure> {
        // Invalid settings are reported elsewhere. Use the default storage then, so that the local history stays
        // readable.
        let storage = || Settings::load().map(|settings| settings.storage).unwrap_or_default();
        self.store.get_or_try_init(async || Store::open(&settings::home()?, &storage()).await).await
    }
}
