//! Finds the element of a text check by the text itself, where its fingerprint finds none.

use super::verdict::Verified;
use super::verifier::Verifier;
use crate::features::evidence::is_notice;
use crate::labels::Relation;
use crate::score::IN_PLACE;
use crate::vetoes::Veto;

impl Verifier<'_> {
    /// The text may count only if it was on the page once at recording, and is there once now. Old text elsewhere, such
    /// as in a legend or a filter, could otherwise make a check pass. No veto may apply, and the element must still be
    /// of the same sort or in the same place.
    pub fn by_its_text(&self) -> Option<Verified> {
        let (recorded, page) = (self.context.recorded, self.context.page?);
        let [handle] = page.showing[..] else { return None };
        let scored = self.ranked.iter().find(|scored| scored.candidate.handle == handle)?;
        let pair = scored.pair();
        let agrees = (recorded.tag == pair.new.tag && pair.layout.remoteness() < 1.0)
            || pair.layout.place() >= IN_PLACE
            || (is_notice(recorded) && is_notice(pair.new));
        // Text that has lost its caption resembles all other bare text, but none of that showed these words.
        let yields = |veto: Veto| matches!(veto, Veto::Taken(_)) && pair.new.wording().is_empty();
        // Under another caption, the same number or word is another figure.
        let is_another_figure = matches!(pair.evidence.relation, Relation::Conflicting | Relation::Unrelated)
            && !pair.evidence.is_translated;
        let is_open = recorded.unique_text
            && !is_another_figure
            && agrees
            && scored.vetoes().all(yields)
            && !self.is_rejected(scored.candidate);
        is_open.then(|| {
            let mut verified = scored.verified(self.chance(scored.candidate));
            verified.reasons.insert(0, "it alone shows the expected text, as at recording".to_owned());
            verified
        })
    }
}
