//! Saving the flow that an agent's task makes, so that nothing is lost however the process ends.

use std::path::{Path, PathBuf};
use std::sync::Mutex;

use surefoot_base::files;
use surefoot_base::outcome::Failure;
use surefoot_base::threads::lock;
use surefoot_core::flow::Flow;
use surefoot_formats::library::AutosavedFlow;

use super::sentences::save_with_pictures;

pub struct TaskFile {
    wanted: Mutex<AutosavedFlow>,
    /// If the wanted file exists, only a complete flow may replace it. Until then the steps go into this one.
    unfinished: Option<Mutex<AutosavedFlow>>,
}

impl TaskFile {
    /// Fails if the file cannot be written, or if it exists and `may_replace` is false.
    pub fn new(file: &Path, may_replace: bool) -> Result<TaskFile, Failure> {
        files::check_writable(file)?;
        if file.exists() && !may_replace {
            return Err(Failure::usage(format!("{} exists already.", file.display()))
                .with_remedy("Name another file with --save, or replace it with --force."));
        }
        let unfinished = file.exists().then(|| Mutex::new(AutosavedFlow::new(&file.with_extension("unfinished.json"))));
        Ok(TaskFile { wanted: Mutex::new(AutosavedFlow::new(file)), unfinished })
    }

    /// Returns the file that was written.
    pub fn save(&self, mut flow: Flow, is_complete: bool) -> Result<PathBuf, Failure> {
        let mut to = lock(self.unfinished.as_ref().filter(|_| !is_complete).unwrap_or(&self.wanted));
        save_with_pictures(&mut flow, &mut to)?;
        if let Some(unfinished) = self.unfinished.as_ref().filter(|_| is_complete) {
            let _ = std::fs::remove_file(&lock(unfinished).file);
        }
        Ok(to.file.clone())
    }
}
