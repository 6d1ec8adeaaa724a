//! The local rungs, for one element in one document: its selectors, then its fingerprint.

use std::time::Duration;

use surefoot_core::fingerprint::Fingerprint;
use surefoot_core::matching::{Refusal, Verified, Verifier, Veto};
use surefoot_core::probe::{Candidate, Hits, Lens, Scope, Search, Snapshot};
use surefoot_core::target::Target;

use super::Found;
use super::settling::Settling;
use crate::browser::{BrowserError, Document, Tab};
use crate::outcome::{Attempt, Failure, Rung};

/// How many of the likest candidates a failure explains.
const MOST_EXPLAINED: usize = 3;

pub struct Seeker<'a> {
    pub target: &'a Target,
    pub lens: Lens,
    may_heal: bool,
    watched: Option<(Document, Settling)>,
    /// The last full look, from which a failure is explained.
    snapshot: Snapshot,
}

impl<'a> Seeker<'a> {
    pub fn new(target: &'a Target, lens: Lens, may_heal: bool) -> Seeker<'a> {
        Seeker { target, lens, may_heal, watched: None, snapshot: Snapshot::default() }
    }

    pub async fn look(&mut self, tab: &Tab, document: &Document, is_last: bool) -> Result<Option<Found>, BrowserError> {
        let quick = document.search(&self.search(Scope::FirstUnique)).await?;
        if let Some(found) = self.unchanged_hit(&quick, true) {
            return Ok(Some(found));
        }
        self.survey(document).await?;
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

    pub fn quiet_for(&self) -> Duration {
        self.watched.as_ref().map_or(Duration::ZERO, |(_, settling)| settling.quiet_for())
    }

    /// Stands for what the page offered at the last look.
    pub fn digest(&self) -> u64 {
        self.watched.as_ref().map_or(0, |(_, settling)| settling.digest)
    }

    /// The element is there as it was recorded, and only hidden.
    pub fn is_hidden(&self) -> bool {
        self.unchanged_hit(&self.snapshot, false).is_some()
    }

    pub fn failure(&self) -> Failure {
        let verifier = self.target.fingerprint.as_ref().map(|recorded| Verifier::new(recorded, &self.snapshot));
        let refusal = |candidate: &Candidate| verifier.as_ref().and_then(|verifier| verifier.verify(candidate).err());
        let mut attempts = Vec::new();
        for (selector, hits) in self.target.selectors.iter().zip(&self.snapshot.hits) {
            let refusal = match (hits.count, self.visible(hits).next()) {
                _ if hits.invalid => "the browser cannot parse it".to_owned(),
                (0, _) => "matches nothing".to_owned(),
                (_, None) => "matches only what is hidden".to_owned(),
                (1, Some(hit)) => match refusal(hit) {
                    Some(why) => format!("matches {}, but {why}", hit.fingerprint.describe()),
                    None => "matches, but the page did not come to rest".to_owned(),
                },
                (count, _) => format!("matches {count} elements, and none was accepted"),
            };
            attempts.push(Attempt { rung: Rung::Selectors, proposal: selector.to_string(), refusal });
        }

        let likest: Vec<(&Candidate, Option<Refusal>)> = verifier
            .iter()
            .flat_map(Verifier::ranking)
            .take(MOST_EXPLAINED)
            .map(|candidate| (candidate, refusal(candidate)))
            .collect();
        let rung = Rung::Fingerprint;
        attempts.extend(likest.iter().map(|(candidate, why)| Attempt {
            rung,
            proposal: candidate.fingerprint.describe(),
            refusal: why.as_ref().map_or_else(|| "it would do, but healing is off".to_owned(), Refusal::to_string),
        }));
        if let Some(recorded) = self.target.fingerprint.as_ref().filter(|_| likest.is_empty()) {
            attempts.push(Attempt {
                rung,
                proposal: String::new(),
                refusal: format!("the page shows no {}", recorded.kind().noun()),
            });
        }

        let (message, remedy) = match likest.first().map(|(_, why)| why) {
            _ if self.is_hidden() => {
                ("It is there, but hidden.", "Check the earlier steps: one of them should make it appear.")
            }
            _ if verifier.is_none() => (
                "No selector matches it.",
                "Correct the selector. Once the flow passes, `surefoot learn` lets it heal.",
            ),
            Some(None) => ("No recorded selector reaches it.", "Run without --no-heal, or record the step again."),
            Some(Some(Refusal::Ambiguous(_) | Refusal::Recounted { .. })) => (
                "Several controls could be it, so none was touched.",
                "Record the step again, or give the control a test id.",
            ),
            Some(Some(Refusal::Veto(Veto::Row(_)))) => (
                "Its row is gone, and no other row was touched.",
                "If this text varies, put a ${variable} in the step's fingerprint.row.key, or remove the key to take whichever row is first.",
            ),
            _ => (
                "It is gone, and nothing on the page is the same control.",
                "If it was removed or replaced on purpose, record the step again.",
            ),
        };
        Failure { sought: Some(self.target.describe()), attempts, ..Failure::test(message).with_remedy(remedy) }
    }

    fn judge(&self, settling: &Settling, is_last: bool) -> Option<Found> {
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
        let Some(recorded) = &self.target.fingerprint else {
            return hits.next().map(|(hit, selector)| by_selector(Verified::unlearnt(hit), selector));
        };
        let verifier = Verifier::new(recorded, &self.snapshot);
        let found =
            hits.find_map(|(hit, selector)| Some(by_selector(verifier.verify(hit).ok()?, selector))).or_else(|| {
                let verified = verifier.best().filter(|_| self.may_heal)?;
                Some(Found { verified, rung: Rung::Fingerprint, selector: None })
            })?;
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

    fn visible<'s>(&'s self, hits: &'s Hits) -> impl Iterator<Item = &'s Candidate> {
        hits.handles.iter().filter_map(|handle| self.snapshot.candidate(*handle)).filter(|hit| hit.visible)
    }

    fn search(&self, scope: Scope) -> Search {
        Search { lens: self.lens.clone(), selectors: self.target.selectors.clone(), scope }
    }
}
