//! Chooses the recorded element in one snapshot of a page. It tries the recorded selectors, a remembered heal and the
//! fingerprint, in that order. When to take a snapshot, and when a page has settled, is for the engine to say.

use surefoot_core::probe::{Candidate, Handle, Hits, Snapshot};
use surefoot_core::rung::Rung;
use surefoot_core::target::Target;

use super::match_context::Rules;
use super::verdict::{Refusal, Verified};
use super::verifier::Verifier;

/// An absence check looks for the recorded label among this many of the best-matching candidates.
const MAX_LIKELY: usize = 12;

#[derive(Clone, Copy)]
pub struct Lookup<'a> {
    pub target: &'a Target,
    /// Its `hits` list the recorded selectors first, and those of the remembered heal after them.
    pub snapshot: &'a Snapshot,
    pub rules: Rules<'a>,
    /// If false, only the recorded selectors count.
    pub may_heal: bool,
    /// The target that an earlier run healed to.
    pub remembered: Option<&'a Target>,
    /// Whether a target without a fingerprint may use its fallback selectors.
    pub falls_back: bool,
    /// The labels that [`Verifier::pairs_to_embed`] gave, each with its embedding's similarity to the recorded label.
    pub closeness: &'a [(String, f64)],
}

#[derive(Clone)]
pub struct Found {
    pub verified: Verified,
    pub rung: Rung,
    /// The index of the recorded selector that found the element, and how many elements that selector matches.
    pub selector: Option<(usize, usize)>,
}

impl Found {
    pub fn by(rung: Rung, verified: Verified) -> Found {
        Found { verified, rung, selector: None }
    }

    /// Whether the element has its recorded label, or the label that it had when it was last healed.
    pub fn is_expected(&self) -> bool {
        self.verified.has_same_wording || self.rung == Rung::Remembered
    }
}

impl<'a> Lookup<'a> {
    /// A lookup that may heal, with nothing remembered and no embeddings.
    pub fn new(target: &'a Target, snapshot: &'a Snapshot, rules: Rules<'a>) -> Lookup<'a> {
        Lookup { target, snapshot, rules, may_heal: true, remembered: None, falls_back: false, closeness: &[] }
    }

    /// `None` for a target without a fingerprint.
    pub fn verifier(&self) -> Option<Verifier<'a>> {
        let verifier = Verifier::new(self.target.fingerprint.as_deref()?, self.snapshot, self.rules);
        Some(verifier.with_closeness(&self.closeness.iter().map(|(_, closeness)| *closeness).collect::<Vec<_>>()))
    }

    /// Whether none of the selectors that may be used matches anything.
    pub fn has_no_hits(&self) -> bool {
        self.usable_hits().all(|(_, hits)| hits.count == 0)
    }

    /// Returns the match that the verifier accepts in the snapshot.
    pub fn accepted(&self) -> Option<Found> {
        if let Some(found) = self.unchanged_hit(true) {
            return Some(found);
        }
        let each = self.usable_hits();
        let mut hits = each.flat_map(|(index, hits)| self.visible(hits).map(move |hit| (hit, (index, hits.count))));
        let by_selector = |verified, selector| Found { verified, rung: Rung::Selectors, selector: Some(selector) };
        let Some(verifier) = self.verifier() else {
            return hits.next().map(|(hit, selector)| by_selector(Verified::unlearnt(hit), selector));
        };
        // If a path selector leads to a control with another label, that may be chance. It does not count as a selector
        // match, and the control can be taken only as a heal.
        let counts = |verified: &Verified, index: usize| {
            (verified.has_same_wording || !self.target.selectors[index].is_a_path())
                && (self.may_heal || !verified.has_new_label)
        };
        let selected = hits.find_map(|(hit, selector)| {
            Some(by_selector(verifier.verify_hit(hit).ok().filter(|verified| counts(verified, selector.0))?, selector))
        });
        if selected.is_some() || !self.may_heal {
            return selected;
        }
        let recalled = self.recall(&verifier).ok().map(|verified| Found::by(Rung::Remembered, verified));
        // A record's place among the others is data, so finding it elsewhere in its list is no heal.
        let by_fingerprint = |verified: Verified| {
            Found::by(if verified.has_only_moved { Rung::Selectors } else { Rung::Fingerprint }, verified)
        };
        recalled.or_else(|| verifier.best().or_else(|| verifier.by_its_text()).map(by_fingerprint))
    }

    /// Returns the match of the first recorded selector that matches exactly one element, provided that the element is
    /// unchanged and its visibility equals `visible`.
    pub fn unchanged_hit(&self, visible: bool) -> Option<Found> {
        self.usable_hits().filter(|(_, hits)| hits.count == 1).find_map(|(index, hits)| {
            let hit = self.snapshot.candidate(*hits.handles.first()?).filter(|hit| hit.visible == visible)?;
            let verified = match &self.target.fingerprint {
                Some(recorded) => Verifier::accept_unchanged(recorded, hit, self.rules)?,
                None => Verified::unlearnt(hit),
            };
            Some(Found { verified, rung: Rung::Selectors, selector: Some((index, 1)) })
        })
    }

    /// Whether the element is visible. This also searches by the recorded label, so that a renamed id cannot make an
    /// absence check pass while the control is still there.
    pub fn is_showing(&self) -> bool {
        let each = self.usable_hits();
        let mut hits = each.flat_map(|(index, hits)| self.visible(hits).map(move |hit| (hit, index)));
        let (Some(recorded), Some(verifier)) = (&self.target.fingerprint, self.verifier()) else {
            return hits.next().is_some();
        };
        // Outside a list, a selector that is not a mere path (an id, say) identifies the element even if its text has
        // changed.
        let is_named = |index: usize| recorded.row.is_none() && !self.target.selectors[index].is_a_path();
        let is_it = |(hit, index): (&Candidate, usize)| {
            is_named(index) || !matches!(verifier.verify_hit(hit), Err(Refusal::Veto(_) | Refusal::Weak))
        };
        let has_its_label = |candidate: &Candidate| verifier.verify_hit(candidate).is_ok_and(|it| it.has_same_wording);
        hits.any(is_it) || (!recorded.wording().is_empty() && verifier.open().take(MAX_LIKELY).any(has_its_label))
    }

    /// Whether the element exists as recorded or remembered, but is hidden.
    pub fn is_hidden(&self) -> bool {
        self.hidden().is_some()
    }

    pub fn hidden(&self) -> Option<Handle> {
        let as_remembered = || {
            let remembered = self.remembered?.fingerprint.as_deref()?;
            let hits = self.remembered_hits().iter().filter(|hits| hits.count == 1);
            let mut hidden =
                hits.filter_map(|hits| self.snapshot.candidate(hits.handles[0])).filter(|hit| !hit.visible);
            hidden.find_map(|hit| Verifier::accept_unchanged(remembered, hit, self.rules))
        };
        let hidden = self.unchanged_hit(false).map(|hidden| hidden.verified).or_else(as_remembered);
        hidden.map(|hidden| hidden.candidate().handle)
    }

    /// Like `hidden`, but for a target without a fingerprint it returns the first selector match.
    pub fn hidden_match(&self) -> Option<Handle> {
        let first = || self.usable_hits().find_map(|(_, hits)| hits.handles.first().copied());
        if self.target.fingerprint.is_some() { self.hidden() } else { first() }
    }

    pub(crate) fn visible<'s>(&'s self, hits: &'s Hits) -> impl Iterator<Item = &'s Candidate> {
        hits.handles.iter().filter_map(|handle| self.snapshot.candidate(*handle)).filter(|hit| hit.visible)
    }

    /// Returns the control of the remembered heal, if it is unchanged since that heal and the verifier accepts it.
    pub(crate) fn recall(&self, verifier: &Verifier) -> Result<Verified, String> {
        let remembered = self.remembered.and_then(|target| target.fingerprint.as_deref());
        let mut why = "its selectors match nothing".to_owned();
        let Some(remembered) = remembered else { return Err(why) };
        let as_then = Verifier::new(remembered, self.snapshot, self.rules);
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

    /// Returns the index and the matches of each recorded selector, except for fallbacks that may not be used yet.
    fn usable_hits(&self) -> impl Iterator<Item = (usize, &Hits)> {
        let each = self.snapshot.hits.iter().take(self.target.selectors.len()).enumerate();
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
}
