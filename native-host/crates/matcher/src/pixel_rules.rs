//! Matching rules for controls that were read from pixels. These have no markup that could confirm a changed label, so
//! the text that distinguished a control from the others must be unchanged.

use surefoot_core::fingerprint::{Fingerprint, Kind};

use crate::evidence::{Anchor, Evidence};
use crate::layout_evidence::LayoutEvidence;
use crate::match_context::MatchContext;
use crate::meaning::{Relation, relate};
use crate::verdict::Veto;

pub fn suffices(old: &Fingerprint, new: &Fingerprint, evidence: &Evidence, layout: &LayoutEvidence) -> bool {
    if !old.wording().is_empty() {
        return evidence.relation == Relation::Same;
    }
    let is_placed = old.row.is_some() || !old.sections.is_empty() || layout.landmarks >= 0.6;
    if old.kind() == Kind::Button { evidence.has(Anchor::Icon) } else { new.wording().is_empty() && is_placed }
}

pub fn veto(context: &MatchContext, old: &Fingerprint, new: &Fingerprint) -> Option<Veto> {
    let is_same = |a: &str, b: &str| relate(a, b, &[]) == Relation::Same;
    if let Some(title) = old.sections.first().filter(|title| !new.sections.iter().any(|now| is_same(title, now))) {
        return Some(Veto::Section(title.clone()));
    }
    // A control outside a row is on a different screen if hardly any of its surrounding text is left. Rows are exempt,
    // because the text around them is data.
    let page = context.page.filter(|_| old.row.is_none() && old.neighbours.len() >= 4)?;
    let is_there = |name: &&String| page.controls.iter().any(|now| is_same(name, &now.name));
    (old.neighbours.iter().filter(is_there).count() * 5 < old.neighbours.len()).then_some(Veto::Screen)
}
