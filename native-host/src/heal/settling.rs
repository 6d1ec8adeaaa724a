//! When a page has stopped changing enough to heal on it. A target that is late is not gone.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::Duration;

use surefoot_core::probe::Snapshot;
use tokio::time::Instant;

/// Some pages never rest, so no heal waits longer than this.
const LONGEST_WAIT: Duration = Duration::from_secs(2);
/// A control with the recorded label is hardly a stand-in for one that is still to come.
const QUIET_FOR_SAME_LABEL: Duration = Duration::from_millis(200);
const QUIET_FOR_OTHER_LABEL: Duration = Duration::from_secs(1);

/// Follows the candidates of one document.
pub struct Settling {
    began: Instant,
    changed: Instant,
    pub digest: u64,
    /// The page neither says that it is busy nor waits for a request.
    pub is_idle: bool,
}

impl Settling {
    pub fn begin() -> Settling {
        Settling { began: Instant::now(), changed: Instant::now(), digest: 0, is_idle: false }
    }

    pub fn observe(&mut self, snapshot: &Snapshot, is_fetching: bool) {
        let digest = digest(snapshot);
        self.is_idle = !snapshot.busy && !is_fetching;
        if digest != self.digest || !self.is_idle {
            self.changed = Instant::now();
        }
        self.digest = digest;
    }

    /// Takes another view of the same page for no change.
    pub fn start_from(&mut self, snapshot: &Snapshot) {
        self.digest = digest(snapshot);
    }

    pub fn quiet_for(&self) -> Duration {
        self.changed.elapsed()
    }

    pub fn has_waited_enough(&self) -> bool {
        self.began.elapsed() >= LONGEST_WAIT
    }

    pub fn allows(&self, has_same_wording: bool) -> bool {
        let quiet = if has_same_wording { QUIET_FOR_SAME_LABEL } else { QUIET_FOR_OTHER_LABEL };
        self.has_waited_enough() || self.quiet_for() >= quiet
    }
}

fn digest(snapshot: &Snapshot) -> u64 {
    let mut hasher = DefaultHasher::new();
    for candidate in snapshot.candidates.iter().filter(|candidate| candidate.visible) {
        let print = &candidate.fingerprint;
        (print.wording(), &print.sections, print.row.as_ref().and_then(|row| row.texts.first())).hash(&mut hasher);
    }
    hasher.finish()
}
