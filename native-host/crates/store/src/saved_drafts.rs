//! Gives a saved flow the result that it had as a draft.

use std::path::Path;

use surefoot_base::files;
use surefoot_base::outcome::Failure;

use crate::Store;
use crate::sql::sql;

/// The file in a run's folder that holds the stamp of the flow's file, if that was written after the run.
const STAMP: &str = "flow.sha256";

impl Store {
    /// Files a run of a draft under the flow that the draft has become. `stamp` is that of the flow's file.
    pub async fn file_run_under(&self, run: &str, (file, stamp): (&Path, &str), name: &str) -> Result<(), Failure> {
        files::write_privately(&self.run_folder(run).join(STAMP), stamp.as_bytes())?;
        self.db
            .execute(sql!("UPDATE runs SET file = ?, flow = ? WHERE id = ?", self.key(file), name, run))
            .await
            .map(drop)
    }

    /// Whether the run was of a draft that was then saved as a file with this stamp.
    pub fn ran_before_saving(&self, run: &str, stamp: &str) -> bool {
        files::read_text(&self.run_folder(run).join(STAMP)).is_ok_and(|known| known == stamp)
    }
}
