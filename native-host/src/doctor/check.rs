//! The result of one of the doctor's checks.

use serde::Serialize;
use surefoot_base::outcome::{Failure, Status};

#[derive(Serialize)]
pub struct Check {
    pub name: &'static str,
    /// Skipped where it depends on a check that failed, or where an optional thing is absent.
    pub status: Status,
    pub message: String,
    /// How to fix the problem. Every failed check has a remedy.
    pub remedy: Option<String>,
}

/// The result of one check: a message on success, or the failure.
pub(super) type Finding = Result<String, Failure>;

impl Check {
    pub(super) fn new(name: &'static str, finding: Finding) -> Check {
        match finding {
            Ok(message) => Check { name, status: Status::Passed, message, remedy: None },
            Err(Failure { message, remedy, .. }) => {
                let remedy = remedy.or_else(|| Some("Mend that, then run `surefoot doctor` again.".to_owned()));
                Check { name, status: Status::Failed, message, remedy }
            }
        }
    }

    /// Reports a missing optional dependency as skipped rather than failed, and keeps its remedy.
    pub(super) fn absent(name: &'static str, failure: Failure) -> Check {
        Check { remedy: failure.remedy, ..Check::skipped(name, &failure.message) }
    }

    pub(super) fn skipped(name: &'static str, reason: &str) -> Check {
        Check { name, status: Status::Skipped, message: reason.to_owned(), remedy: None }
    }
}
