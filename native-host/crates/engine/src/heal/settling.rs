//! Decides when a page has settled enough for healing, so that a slow target is not mistaken for a missing one.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::Duration;

use surefoot_core::probe::Snapshot;
use tokio::time::Instant;

/// Some pages never settle, so no heal waits longer than this.
const LONGEST_WAIT: Duration = Duration::from_secs(2);
/// A control with the recorded label is unlikely to be the wrong one, so a short quiet period is enough.
const QUIET_FOR_SAME_LABEL: Duration = Duration::from_millis(200);
const QUIET_FOR_OTHER_LABEL: Duration = Duration::from_secs(1);

/// Tracks when the visible candidates of one document last changed.
pub struct Settling {
    began: Instant,
    changed: Instant,
    pub digest: u64,
    /// Whether the page has no busy indicator and no pending request.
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

    /// Adopts a more thorough snapshot of the same page, without counting the difference as a change.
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
        let fingerprint = &candidate.fingerprint;
        (fingerprint.wording(), &fingerprint.sections, fingerprint.row.as_ref().and_then(|row| row.texts.first()))
            .hash(&mut hasher);
    }
    hasher.finish()
}
