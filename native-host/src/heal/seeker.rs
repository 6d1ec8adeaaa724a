//! Finds one element in one document with the rungs that run locally: recorded selectors, a remembered heal, the
//! fingerprint and embeddings.

use std::time::Duration;

use surefoot_core::fingerprint::Fingerprint;
use surefoot_core::matching::{Refusal, Rules, Verified, Verifier};
use surefoot_core::probe::{Candidate, Handle, Hits, Lens, Scope, Search, Snapshot, Wanted};
use surefoot_core::target::Target;
use tokio::time::Instant;

use super::settling::Settling;
use super::{Found, Means};
use crate::browser::{BrowserError, Document, Tab};
use crate::outcome::Rung;

/// Scrolling through a virtual list pauses after this long, so that the step can check its deadline.
const SWEEP_TURN: Duration = Duration::from_millis(500);
/// An absence check looks for the recorded label among this many of the best-matching candidates.
const MOST_LIKELY: usize = 12;
/// How long to wait for the main selectors before trying fallback selectors. Without a fingerprint to verify it, a
/// fallback may match a look-alike while the real element is still loading.
const BEFORE_FALLBACKS: Duration = Duration::from_secs(3);

pub struct Seeker<'a> {
    pub target: &'a Target,
    pub lens: Lens,
    pub means: Means<'a>,
    /// The target that an earlier run healed to.
    pub remembered: Option<Target>,
    pub rejected: Vec<Fingerprint>,
    watched: Option<(Document, Settling)>,
    /// The last full snapshot, which is also used to explain a failure. Its `hits` list the recorded selectors first
    /// and the remembered ones after them.
    pub snapshot: Snapshot,
    /// The labels in the snapshot that the verifier was unsure of, each with its embedding similarity to the recorded
    /// label.
    pub closeness: Vec<(String, f64)>,
    /// Similar records that existed before the flow created its own. They must not be matched.
    pub old: &'a [Fingerprint],
    sweep: Sweep,
    /// Whether to read all of a large page. It is set, for example, when a partial snapshot has found nothing.
    pub is_thorough: bool,
    /// Whether the last attempt found a match, which may still have to wait for the page to settle.
    is_waiting: bool,
    began: Instant,
    falls_back: bool,
}

/// The progress of scrolling through a virtual list. Such a list renders only the rows in view, so it is scrolled
/// through once before a row counts as missing.
#[derive(Clone, Copy, PartialEq)]
enum Sweep {
    NotBegun,
    UnderWay,
    Done,
}

impl<'a> Seeker<'a> {
    pub fn new(target: &'a Target, lens: Lens, means: Means<'a>) -> Seeker<'a> {
        let (remembered, rejected, watched, snapshot, closeness) = Default::default();
        Seeker {
            target,
            lens,
            means,
            remembered,
            rejected,
            watched,
            snapshot,
            closeness,
            old: &[],
            sweep: Sweep::NotBegun,
            is_thorough: false,
            is_waiting: false,
            began: Instant::now(),
            falls_back: false,
        }
    }

    pub async fn look(&mut self, tab: &Tab, document: &Document, is_last: bool) -> Result<Option<Found>, BrowserError> {
        self.falls_back = false;
        if !std::mem::take(&mut self.is_waiting) {
            let (lens, selectors) = (self.lens.clone(), self.target.selectors.clone());
            let quick = document.search(&Search { lens, selectors, scope: Scope::FirstUnique }).await?;
            if let Some(found) = self.unchanged_hit(&quick, true) {
                return Ok(Some(found));
            }
        }
        self.survey(document).await?;
        let has_waited = self.began.elapsed() >= BEFORE_FALLBACKS && !tab.is_loading() && !tab.is_fetching();
        self.falls_back = (is_last || has_waited) && self.open_hits(&self.snapshot).all(|(_, hits)| hits.count == 0);
        let mut found = self.accepted();
        let has_its_label = found.as_ref().is_some_and(Found::is_expected);
        if !is_last
            && !has_its_label
            && let Some(outcome) = self.sweep(document, &mut found).await?
        {
            return Ok(outcome);
        }
        let mut settling = match self.watched.take() {
            Some((watched, settling)) if watched == *document && !tab.is_loading() => settling,
            _ => Settling::begin(),
        };
        settling.observe(&self.snapshot, tab.is_fetching());
        // Wait for the page to settle first, so that a control that is merely late does not cause a model to load.
        if found.is_none() && !self.is_hidden() && (is_last || settling.allows(false)) {
            found = self.by_embeddings().await;
            if found.is_none() && self.snapshot.is_partial {
                self.is_thorough = true;
                self.survey(document).await?;
                settling.start_from(&self.snapshot);
                found = self.accepted();
                if found.is_none() {
                    found = self.by_embeddings().await;
                }
            }
        }
        self.is_waiting = found.is_some();
        let found = found.filter(|found| self.is_time_for(found, &settling, is_last));
        self.watched = Some((document.clone(), settling));
        Ok(found)
    }

    /// Takes a new full snapshot of the document, without choosing a candidate.
    pub async fn survey(&mut self, document: &Document) -> Result<(), BrowserError> {
        // Checking every built-in element for a closed shadow root is slow, so do that only if a recorded shadow host
        // is a built-in element (its tag has no hyphen).
        let hosts = self.target.fingerprint.iter().flat_map(|recorded| &recorded.shadow);
        document.open_closed_roots(hosts.clone().any(|host| !host.contains('-'))).await?;
        let targets = [self.target].into_iter().chain(&self.remembered);
        let selectors = targets.flat_map(|target| target.selectors.clone()).collect();
        let scope = self
            .target
            .fingerprint
            .as_deref()
            .map_or(Scope::AllSelectors, |print| Scope::Page(Wanted::of(print, self.is_thorough)));
        self.snapshot = document.search(&Search { lens: self.lens.clone(), selectors, scope }).await?;
        self.closeness.clear();
        Ok(())
    }

    /// Whether the element is visible. This also searches by the recorded label, so that a renamed id cannot make an
    /// absence check pass while the control is still there.
    pub async fn is_showing(&mut self, document: &Document) -> Result<bool, BrowserError> {
        self.survey(document).await?;
        let each = self.open_hits(&self.snapshot);
        let mut hits = each.flat_map(|(index, hits)| self.visible(hits).map(move |hit| (hit, index)));
        let (Some(recorded), Some(verifier)) = (&self.target.fingerprint, self.verifier()) else {
            return Ok(hits.next().is_some());
        };
        // Outside a list, a selector that is not a mere path (an id, say) identifies the element even if its text has
        // changed.
        let is_named = |index: usize| recorded.row.is_none() && !self.target.selectors[index].is_a_path();
        let is_it = |(hit, index): (&Candidate, usize)| {
            is_named(index) || !matches!(verifier.verify_hit(hit), Err(Refusal::Veto(_) | Refusal::Weak))
        };
        let has_its_label = |candidate: &Candidate| verifier.verify_hit(candidate).is_ok_and(|it| it.has_same_wording);
        Ok(hits.any(is_it) || (!recorded.wording().is_empty() && verifier.open().take(MOST_LIKELY).any(has_its_label)))
    }

    pub fn verifier(&self) -> Option<Verifier<'_>> {
        let verifier = Verifier::new(self.target.fingerprint.as_deref()?, &self.snapshot, self.rules());
        Some(verifier.with_closeness(&self.closeness.iter().map(|(_, closeness)| *closeness).collect::<Vec<_>>()))
    }

    pub fn quiet_for(&self) -> Duration {
        self.watched.as_ref().map_or(Duration::ZERO, |(_, settling)| settling.quiet_for())
    }

    /// Returns a hash of the visible candidates at the last attempt, to detect that the page has changed.
    pub fn digest(&self) -> u64 {
        self.watched.as_ref().map_or(0, |(_, settling)| settling.digest)
    }

    /// Whether the element exists as recorded or remembered, but is hidden.
    pub fn is_hidden(&self) -> bool {
        self.hidden().is_some()
    }

    pub fn hidden(&self) -> Option<Handle> {
        let as_remembered = || {
            let remembered = self.remembered.as_ref()?.fingerprint.as_deref()?;
            let hits = self.remembered_hits().iter().filter(|hits| hits.count == 1);
            let mut hidden =
                hits.filter_map(|hits| self.snapshot.candidate(hits.handles[0])).filter(|hit| !hit.visible);
            hidden.find_map(|hit| Verifier::accept_unchanged(remembered, hit, self.rules().lexicon))
        };
        let hidden = self.unchanged_hit(&self.snapshot, false).map(|hidden| hidden.verified).or_else(as_remembered);
        hidden.map(|hidden| hidden.candidate().handle)
    }

    /// Like `hidden`, but for a target without a fingerprint it returns the first selector match.
    pub fn hidden_match(&self) -> Option<Handle> {
        let first = || self.open_hits(&self.snapshot).find_map(|(_, hits)| hits.handles.first().copied());
        if self.target.fingerprint.is_some() { self.hidden() } else { first() }
    }

    pub fn visible<'s>(&'s self, hits: &'s Hits) -> impl Iterator<Item = &'s Candidate> {
        hits.handles.iter().filter_map(|handle| self.snapshot.candidate(*handle)).filter(|hit| hit.visible)
    }

    /// Returns the control of the remembered heal, if it is unchanged since that heal and the verifier accepts it.
    pub fn recall(&self, verifier: &Verifier) -> Result<Verified, String> {
        let remembered = self.remembered.as_ref().and_then(|target| target.fingerprint.as_deref());
        let mut why = "its selectors match nothing".to_owned();
        let Some(remembered) = remembered else { return Err(why) };
        let as_then = Verifier::new(remembered, &self.snapshot, self.rules());
        for hit in self.remembered_hits().iter().flat_map(|hits| self.visible(hits)) {
            let now = hit.fingerprint.describe();
            match (as_then.verify_hit(hit), verifier.verify_pick(hit, true)) {
                (Ok(then), Ok(verified)) if then.has_same_wording => return Ok(verified),
                (Err(refusal), _) | (_, Err(refusal)) => why = format!("its selectors match {now}, but {refusal}"),
                _ => why = format!("its selectors match {now}, which has another label"),
            }
        }
        Err(why)
    }

    /// Scrolls through a virtual list, updating `found` after each scroll. Returns `Some(Some(_))` on a match,
    /// `Some(None)` if this turn's time is up, and `None` if there is no list or its end was reached.
    async fn sweep(
        &mut self,
        document: &Document,
        found: &mut Option<Found>,
    ) -> Result<Option<Option<Found>>, BrowserError> {
        if self.sweep == Sweep::NotBegun && !self.is_hidden() {
            let likest = self.verifier().and_then(|verifier| Some(verifier.ranking().next()?.handle));
            if let Some(likest) = likest
                && document.begin_sweep(likest).await?
            {
                self.sweep = Sweep::UnderWay;
            }
        }
        let began = Instant::now();
        while self.sweep == Sweep::UnderWay {
            if began.elapsed() > SWEEP_TURN {
                return Ok(Some(None));
            }
            if !document.sweep_on().await? {
                self.sweep = Sweep::Done;
            }
            // The list gets the scroll event in one animation frame, and may render its rows only in the next.
            document.next_frame().await?;
            document.next_frame().await?;
            self.survey(document).await?;
            *found = self.accepted();
            if found.as_ref().is_some_and(Found::is_expected) {
                return Ok(Some(found.take()));
            }
        }
        Ok(None)
    }

    /// Returns the match that the verifier accepts in the last snapshot, whether or not the page has settled.
    fn accepted(&self) -> Option<Found> {
        if let Some(found) = self.unchanged_hit(&self.snapshot, true) {
            return Some(found);
        }
        let each = self.open_hits(&self.snapshot);
        let mut hits = each.flat_map(|(index, hits)| self.visible(hits).map(move |hit| (hit, (index, hits.count))));
        let by_selector = |verified, selector| Found { verified, rung: Rung::Selectors, selector: Some(selector) };
        let Some(verifier) = self.verifier() else {
            return hits.next().map(|(hit, selector)| by_selector(Verified::unlearnt(hit), selector));
        };
        // If a path selector leads to a control with another label, that may be chance. It does not count as a selector
        // match, and the control can be taken only as a heal.
        let counts = |verified: &Verified, index: usize| {
            (verified.has_same_wording || !self.target.selectors[index].is_a_path())
                && (self.means.may_heal || !verified.has_new_label)
        };
        let selected = hits.find_map(|(hit, selector)| {
            Some(by_selector(verifier.verify_hit(hit).ok().filter(|verified| counts(verified, selector.0))?, selector))
        });
        if selected.is_some() || !self.means.may_heal {
            return selected;
        }
        let recalled = self.recall(&verifier).ok().map(|verified| Found::by(Rung::Remembered, verified));
        recalled.or_else(|| Some(Found::by(Rung::Fingerprint, verifier.best()?)))
    }

    async fn by_embeddings(&mut self) -> Option<Found> {
        let embeddings = self.means.models.embeddings.as_ref().filter(|_| self.means.may_heal)?;
        let doubts = self.verifier()?.doubts();
        if doubts.is_empty() {
            return None;
        }
        let closeness = embeddings.closeness(&doubts).await?;
        self.closeness = doubts.into_iter().map(|[_, now]| now).zip(closeness).collect();
        Some(Found::by(Rung::Embeddings, self.verifier()?.best()?))
    }

    fn is_time_for(&self, found: &Found, settling: &Settling, is_last: bool) -> bool {
        if self.target.fingerprint.is_none() || self.unchanged_hit(&self.snapshot, true).is_some() {
            return true;
        }
        match self.unchanged_hit(&self.snapshot, false) {
            // The recorded element is hidden, so it may still appear. Only an equivalent control, such as the same link
            // in another menu, may replace it.
            Some(hidden) => settling.has_waited_enough() && found.verified.is_twin_of(&hidden.verified),
            None if found.rung == Rung::Remembered && settling.is_idle => true,
            None if self.is_hidden() => settling.has_waited_enough() && found.verified.has_same_wording,
            None => is_last || settling.allows(found.is_expected()),
        }
    }

    /// Returns the match of the first recorded selector that matches exactly one element, provided that the element is
    /// unchanged and its visibility equals `visible`.
    fn unchanged_hit(&self, snapshot: &Snapshot, visible: bool) -> Option<Found> {
        self.open_hits(snapshot).filter(|(_, hits)| hits.count == 1).find_map(|(index, hits)| {
            let hit = snapshot.candidate(*hits.handles.first()?).filter(|hit| hit.visible == visible)?;
            let verified = match &self.target.fingerprint {
                Some(recorded) => Verifier::accept_unchanged(recorded, hit, self.rules().lexicon)?,
                None => Verified::unlearnt(hit),
            };
            Some(Found { verified, rung: Rung::Selectors, selector: Some((index, 1)) })
        })
    }

    /// Returns the index and the matches of each recorded selector, except for fallbacks that may not be used yet.
    fn open_hits<'s>(&'s self, snapshot: &'s Snapshot) -> impl Iterator<Item = (usize, &'s Hits)> {
        let each = snapshot.hits.iter().take(self.target.selectors.len()).enumerate();
        each.filter(|(index, hits)| {
            let is_verified = self.target.fingerprint.is_some();
            is_verified || !self.target.selectors[*index].fallback || (self.falls_back && hits.count == 1)
        })
    }

    fn recorded_hits(&self) -> &[Hits] {
        &self.snapshot.hits[..self.target.selectors.len().min(self.snapshot.hits.len())]
    }

    fn remembered_hits(&self) -> &[Hits] {
        &self.snapshot.hits[self.recorded_hits().len()..]
    }

    fn rules(&self) -> Rules<'_> {
        Rules {
            lexicon: crate::assets::LEXICON,
            threshold: self.means.threshold,
            old: self.old,
            rejected: &self.rejected,
        }
    }
}
