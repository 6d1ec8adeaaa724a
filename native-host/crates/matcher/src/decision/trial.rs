//! Chooses the one control that may be clicked on trial, with its requests held, when no label settles the matter.

use surefoot_core::fingerprint::Kind;
use surefoot_core::labels::Risk;

use super::scored_candidate::ScoredCandidate;
use super::verdict::Verified;
use super::verifier::Verifier;
use crate::features::Anchor;
use crate::features::evidence::overlap;
use crate::labels::Relation;
use crate::link::LinkMatch;
use crate::score::IN_PLACE;
use crate::vetoes::Veto;

impl Verifier<'_> {
    /// Returns the likeliest control with another label whose place or markup agrees. The caller must keep back
    /// whatever the click sends, unless it is what was recorded. `risk` is that of the recorded requests.
    pub fn for_trial(&self, risk: Option<Risk>) -> Option<Verified> {
        let yields_to_proof = |veto: Veto, scored: &ScoredCandidate| match veto {
            Veto::Meaning(_) => true,
            // The recorded request may show that the step already deleted or paid, in words that no list has.
            Veto::Risk(_) => Risk::of_label(scored.fingerprint().wording()) == risk,
            _ => false,
        };
        let may_be_tried = |scored: &&ScoredCandidate| {
            scored.fingerprint().kind() == Kind::Button
                && agrees(scored)
                && scored.vetoes().all(|veto| yields_to_proof(veto, scored))
                && !self.is_rejected(scored.candidate)
        };
        // If a control with the recorded label is only ambiguous, a click on another label cannot settle that.
        let best =
            self.ranked.iter().find(may_be_tried).filter(|best| best.compared.evidence.relation != Relation::Same)?;
        Some(Verified { has_new_label: true, ..best.verified(self.chance(best.candidate)) })
    }
}

fn agrees(scored: &ScoredCandidate) -> bool {
    let pair = scored.pair();
    let (old, new) = (pair.old, pair.new);
    let is_built_alike = old.tag == new.tag && overlap(&old.classes, &new.classes) >= 0.5;
    let is_marked = pair.evidence.anchors.iter().any(|anchor| *anchor != Anchor::Icon || is_built_alike);
    let both_submit = old.submits() && new.submits();
    let is_in_place = pair.layout.place() >= IN_PLACE;
    let is_in_its_part = old.row.is_some() || old.dialog.is_some() || (!old.form.is_empty() && old.form == new.form);
    let leads_elsewhere = pair.evidence.leads == LinkMatch::Elsewhere;
    is_marked || both_submit || (!leads_elsewhere && (is_in_place || (is_built_alike && is_in_its_part)))
}
