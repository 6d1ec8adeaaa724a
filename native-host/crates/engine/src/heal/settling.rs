//! Decides when a page has settled enough for healing, so that a slow target is not mistaken for a missing one.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::Duration;

use surefoot_core::probe::Snapshot;
use tokio::time::Instant;

/// Some pages never settle, so no heal waits longer than this.
const LONGEST_WAIT: Duration = Duration::from_secs(2);
const SHORT_QUIET: Duration = Duration::from_millis(200);
const LONG_QUIET: Duration = Duration::from_secs(1);
/// A page often reacts to typing or a click only after a delay of up to 300 ms, and shows no sign of it before.
const TIME_TO_REACT: Duration = Duration::from_millis(350);

/// How likely a candidate is to be the wrong one, while the right one is still to come.
#[derive(Clone, Copy, PartialEq)]
pub enum Doubt {
    /// It has the recorded label, or a rewording of it for which its selector or its request vouches.
    Slight,
    /// Its label says nothing, but its request is held and compared.
    OnTrial,
    /// Only its new label and its surroundings speak for it.
    Real,
}

/// Tracks when the visible candidates of one document last changed.
pub struct Settling {
    began: Instant,
    changed: Instant,
    /// How long the page had been still before the first look at it, while no later look has found a change.
    head_start: Duration,
    pub digest: u64,
    /// Whether the page has no busy indicator and no pending request.
    pub is_idle: bool,
}

impl Settling {
    pub fn begin() -> Settling {
        let (began, changed) = (Instant::now(), Instant::now());
        Settling { began, changed, head_start: Duration::ZERO, digest: 0, is_idle: false }
    }

    /// `last_cause` is the last time at which something happened that may yet change the page, if that is known.
    pub fn observe(&mut self, snapshot: &Snapshot, is_fetching: bool, last_cause: Option<Instant>) {
        let digest = digest(snapshot);
        self.is_idle = !snapshot.busy && !is_fetching;
        if digest != self.digest || !self.is_idle {
            let still_for = Duration::from_millis(snapshot.still_ms.into());
            let known = last_cause.filter(|_| self.digest == 0 && self.is_idle);
            (self.changed, self.head_start) =
                (Instant::now(), known.map_or(Duration::ZERO, |it| it.elapsed().min(still_for)));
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

    pub fn allows(&self, doubt: Doubt) -> bool {
        self.time_left(doubt).is_zero()
    }

    /// How much longer the page must stay as it is.
    pub fn time_left(&self, doubt: Doubt) -> Duration {
        let quiet = match doubt {
            Doubt::Slight => SHORT_QUIET.saturating_sub(self.head_start),
            Doubt::OnTrial => TIME_TO_REACT,
            Doubt::Real => LONG_QUIET.saturating_sub(self.head_start).max(TIME_TO_REACT),
        };
        quiet.saturating_sub(self.quiet_for()).min(LONGEST_WAIT.saturating_sub(self.began.elapsed()))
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stillness_counts_from_before_the_search_but_not_from_before_its_last_cause() {
        let after = |still_ms, cause_ms, is_fetching| {
            let mut settling = Settling::begin();
            let cause = Instant::now().checked_sub(Duration::from_millis(cause_ms));
            settling.observe(&Snapshot { still_ms, ..Snapshot::default() }, is_fetching, cause);
            settling.head_start.as_secs()
        };
        assert_eq!([after(3000, 5000, false), after(9000, 5000, false), after(9000, 5000, true)], [3, 5, 0]);
    }
}
