//! The local rungs, for one element in one document: its selectors, a remembered heal, its fingerprint, embeddings.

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

/// A sweep gives way after this long, so that the step can mind its deadline.
const SWEEP_TURN: Duration = Duration::from_millis(500);
/// An absence check looks for the recorded label among this many of the likest candidates.
const MOST_LIKELY: usize = 12;
/// A fallback that nothing verifies may match a look-alike, so the page first gets this long to show the real thing.
const BEFORE_FALLBACKS: Duration = Duration::from_secs(3);

pub struct Seeker<'a> {
    pub target: &'a Target,
    pub lens: Lens,
    pub means: Means<'a>,
    /// What an earlier run healed it to.
    pub remembered: Option<Target>,
    pub rejected: Vec<Fingerprint>,
    watched: Option<(Document, Settling)>,
    /// The last full look, from which a failure is explained. The remembered selectors' hits follow the recorded ones'.
    pub snapshot: Snapshot,
    /// How close in meaning the labels of that look are, for those that the verifier had doubts about.
    pub closeness: Vec<(String, f64)>,
    /// The like records that were there before the flow made its own.
    pub old: &'a [Fingerprint],
    sweep: Sweep,
    /// Whether a large page is read whole, as it is once a quicker look has found nothing.
    pub is_thorough: bool,
    /// The last look found something, and only waited for the page to rest.
    is_waiting: bool,
    began: Instant,
    falls_back: bool,
}

/// A virtual list holds only the rows in view, so it is leafed through once before a row counts as gone.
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
        // A control that is only late must not cost the loading of a model.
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

    /// Takes a full look without judging it.
    pub async fn survey(&mut self, document: &Document) -> Result<(), BrowserError> {
        // Asking about every plain element is slow, so that is done only where the recording found a root in one.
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

    /// A renamed id must not make an absence check pass while the same control is on show.
    pub async fn is_showing(&mut self, document: &Document) -> Result<bool, BrowserError> {
        self.survey(document).await?;
        let each = self.open_hits(&self.snapshot);
        let mut hits = each.flat_map(|(index, hits)| self.visible(hits).map(move |hit| (hit, index)));
        let (Some(recorded), Some(verifier)) = (&self.target.fingerprint, self.verifier()) else {
            return Ok(hits.next().is_some());
        };
        // Outside a list, a selector that names the element means it whatever it says now.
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

    /// Stands for what the page offered at the last look.
    pub fn digest(&self) -> u64 {
        self.watched.as_ref().map_or(0, |(_, settling)| settling.digest)
    }

    /// The element is there as it was recorded or remembered, and only hidden.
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

    /// The same, but without a fingerprint the first of several matches will do.
    pub fn hidden_match(&self) -> Option<Handle> {
        let first = || self.open_hits(&self.snapshot).find_map(|(_, hits)| hits.handles.first().copied());
        if self.target.fingerprint.is_some() { self.hidden() } else { first() }
    }

    pub fn visible<'s>(&'s self, hits: &'s Hits) -> impl Iterator<Item = &'s Candidate> {
        hits.handles.iter().filter_map(|handle| self.snapshot.candidate(*handle)).filter(|hit| hit.visible)
    }

    /// The remembered control, if it is still as it was then and nothing rules it out.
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

    /// `None` if there is no list to leaf through, or no more of it. `found` is kept up with the last look.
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
            // The list hears of the scroll in one frame, and may draw its rows in the next.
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

    /// What the verifier accepts of the last full look, however restless the page.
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
        // A path that happens to lead to a control with another label has found nothing: that is a heal.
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
            // Hidden means "not yet". Only a twin, such as the same link in another menu, may stand in.
            Some(hidden) => settling.has_waited_enough() && found.verified.is_twin_of(&hidden.verified),
            None if found.rung == Rung::Remembered && settling.is_idle => true,
            None if self.is_hidden() => settling.has_waited_enough() && found.verified.has_same_wording,
            None => is_last || settling.allows(found.is_expected()),
        }
    }

    /// The first recorded selector's only match that nothing has changed about, and that is `visible` or not.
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

    /// The hits of the recorded selectors that may be used by now, each with its selector's position.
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
