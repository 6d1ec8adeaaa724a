//! The local rungs, for one element in one document: its selectors, then its fingerprint.

use std::time::Duration;

use surefoot_core::fingerprint::Fingerprint;
use surefoot_core::matching::{Refusal, Verified, Verifier};
use surefoot_core::probe::{Candidate, Handle, Hits, Lens, Scope, Search, Snapshot};
use surefoot_core::target::Target;
use tokio::time::Instant;

use super::Found;
use super::settling::Settling;
use crate::browser::{BrowserError, Document, Tab};
use crate::outcome::Rung;

/// A sweep gives way after this long, so that the step can mind its deadline.
const SWEEP_TURN: Duration = Duration::from_millis(500);

pub struct Seeker<'a> {
    pub target: &'a Target,
    pub lens: Lens,
    may_heal: bool,
    watched: Option<(Document, Settling)>,
    /// The last full look, from which a failure is explained.
    pub snapshot: Snapshot,
    /// The like records that were there before the flow made its own.
    pub old: &'a [Fingerprint],
    sweep: Sweep,
}

/// A virtual list holds only the rows in view, so it is leafed through once before a row counts as gone.
#[derive(Clone, Copy, PartialEq)]
enum Sweep {
    NotBegun,
    UnderWay,
    Done,
}

impl<'a> Seeker<'a> {
    pub fn new(target: &'a Target, lens: Lens, may_heal: bool) -> Seeker<'a> {
        Seeker {
            target,
            lens,
            may_heal,
            watched: None,
            snapshot: Snapshot::default(),
            old: &[],
            sweep: Sweep::NotBegun,
        }
    }

    pub async fn look(&mut self, tab: &Tab, document: &Document, is_last: bool) -> Result<Option<Found>, BrowserError> {
        let quick = document.search(&self.search(Scope::FirstUnique)).await?;
        if let Some(found) = self.unchanged_hit(&quick, true) {
            return Ok(Some(found));
        }
        self.survey(document).await?;
        if !is_last && let Some(outcome) = self.sweep(document).await? {
            return Ok(outcome);
        }
        let mut settling = match self.watched.take() {
            Some((watched, settling)) if watched == *document && !tab.is_loading() => settling,
            _ => Settling::begin(),
        };
        settling.observe(&self.snapshot, tab.is_fetching());
        let found = self.judge(&settling, is_last);
        self.watched = Some((document.clone(), settling));
        Ok(found)
    }

    /// Takes a full look without judging it.
    pub async fn survey(&mut self, document: &Document) -> Result<&Snapshot, BrowserError> {
        // Asking about every plain element is slow, so that is done only where the recording found a root in one.
        let hosts = self.target.fingerprint.iter().flat_map(|recorded| &recorded.shadow);
        document.open_closed_roots(hosts.clone().any(|host| !host.contains('-'))).await?;
        let whole_page = |recorded: &Fingerprint| Scope::Page { kind: recorded.kind(), tag: recorded.tag.clone() };
        self.snapshot = document
            .search(&self.search(self.target.fingerprint.as_ref().map_or(Scope::AllSelectors, whole_page)))
            .await?;
        Ok(&self.snapshot)
    }

    /// A renamed id must not make an absence check pass while the same control is on show.
    pub async fn is_showing(&mut self, document: &Document) -> Result<bool, BrowserError> {
        self.survey(document).await?;
        let mut hits = self.snapshot.hits.iter().flat_map(|hits| self.visible(hits));
        let Some(recorded) = &self.target.fingerprint else { return Ok(hits.next().is_some()) };
        let verifier = Verifier::new(recorded, &self.snapshot);
        let is_it = |hit: &Candidate| !matches!(verifier.verify(hit), Err(Refusal::Veto(_) | Refusal::Weak));
        Ok(hits.any(is_it)
            || verifier.best().is_some_and(|best| best.has_same_wording && !recorded.wording().is_empty()))
    }

    pub fn verifier(&self) -> Option<Verifier<'_>> {
        Some(Verifier::new(self.target.fingerprint.as_ref()?, &self.snapshot).knowing(self.old))
    }

    pub fn quiet_for(&self) -> Duration {
        self.watched.as_ref().map_or(Duration::ZERO, |(_, settling)| settling.quiet_for())
    }

    /// Stands for what the page offered at the last look.
    pub fn digest(&self) -> u64 {
        self.watched.as_ref().map_or(0, |(_, settling)| settling.digest)
    }

    /// The element is there as it was recorded, and only hidden.
    pub fn is_hidden(&self) -> bool {
        self.hidden().is_some()
    }

    pub fn hidden(&self) -> Option<Handle> {
        self.unchanged_hit(&self.snapshot, false).map(|hidden| hidden.verified.candidate().handle)
    }

    /// `None` if there is no list to leaf through, or no more of it.
    async fn sweep(&mut self, document: &Document) -> Result<Option<Option<Found>>, BrowserError> {
        let with_same_label = |seeker: &Self| seeker.accepted().filter(|found| found.verified.has_same_wording);
        if self.sweep == Sweep::NotBegun && !self.is_hidden() && with_same_label(self).is_none() {
            let likest = self.verifier().and_then(|verifier| Some(verifier.ranking().next()?.handle));
            if let Some(likest) = likest
                && document.begin_sweep(likest).await?
            {
                self.sweep = Sweep::UnderWay;
            }
        }
        let began = Instant::now();
        while self.sweep == Sweep::UnderWay {
            let found = with_same_label(self);
            if found.is_some() || began.elapsed() > SWEEP_TURN {
                return Ok(Some(found));
            }
            if !document.sweep_on().await? {
                self.sweep = Sweep::Done;
            }
            // The list hears of the scroll in one frame, and may draw its rows in the next.
            document.next_frame().await?;
            document.next_frame().await?;
            self.survey(document).await?;
        }
        Ok(None)
    }

    /// What the verifier accepts of the last full look, however restless the page.
    fn accepted(&self) -> Option<Found> {
        if let Some(found) = self.unchanged_hit(&self.snapshot, true) {
            return Some(found);
        }
        let mut hits = self
            .snapshot
            .hits
            .iter()
            .enumerate()
            .flat_map(|(index, hits)| self.visible(hits).map(move |hit| (hit, (index, hits.count))));
        let by_selector = |verified, selector| Found { verified, rung: Rung::Selectors, selector: Some(selector) };
        let Some(verifier) = self.verifier() else {
            return hits.next().map(|(hit, selector)| by_selector(Verified::unlearnt(hit), selector));
        };
        // A path that happens to lead to a control with another label has found nothing: that is a heal.
        let counts =
            |verified: &Verified, index: usize| verified.has_same_wording || !self.target.selectors[index].is_a_path();
        let selected = hits.find_map(|(hit, selector)| {
            Some(by_selector(verifier.verify(hit).ok().filter(|verified| counts(verified, selector.0))?, selector))
        });
        selected.or_else(|| {
            let verified = verifier.best().filter(|_| self.may_heal)?;
            Some(Found { verified, rung: Rung::Fingerprint, selector: None })
        })
    }

    fn judge(&self, settling: &Settling, is_last: bool) -> Option<Found> {
        let found = self.accepted()?;
        if self.target.fingerprint.is_none() || self.unchanged_hit(&self.snapshot, true).is_some() {
            return Some(found);
        }
        let is_time = match self.unchanged_hit(&self.snapshot, false) {
            // Hidden means "not yet". Only a twin, such as the same link in another menu, may stand in.
            Some(hidden) => settling.has_waited_enough() && found.verified.is_twin_of(&hidden.verified),
            None => is_last || settling.allows(found.verified.has_same_wording),
        };
        is_time.then_some(found)
    }

    /// The first selector's only match that nothing has changed about, and that is `visible` or not.
    fn unchanged_hit(&self, snapshot: &Snapshot, visible: bool) -> Option<Found> {
        snapshot.hits.iter().enumerate().filter(|(_, hits)| hits.count == 1).find_map(|(index, hits)| {
            let hit = snapshot.candidate(*hits.handles.first()?).filter(|hit| hit.visible == visible)?;
            let verified = match &self.target.fingerprint {
                Some(recorded) => Verifier::accept_unchanged(recorded, hit)?,
                None => Verified::unlearnt(hit),
            };
            Some(Found { verified, rung: Rung::Selectors, selector: Some((index, 1)) })
        })
    }

    pub fn visible<'s>(&'s self, hits: &'s Hits) -> impl Iterator<Item = &'s Candidate> {
        hits.handles.iter().filter_map(|handle| self.snapshot.candidate(*handle)).filter(|hit| hit.visible)
    }

    fn search(&self, scope: Scope) -> Search {
        Search { lens: self.lens.clone(), selectors: self.target.selectors.clone(), scope }
    }
}
