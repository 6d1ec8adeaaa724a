//! Vetoes for controls that were read from pixels. These have no markup that could confirm a change, so the text that
//! told a control from the others must be unchanged.

use super::veto::Veto;
use crate::features::Pair;
use crate::labels::{Relation, relate};

pub fn section(&Pair { old, new, .. }: &Pair) -> Option<Veto> {
    let title = old.sections.first().filter(|_| old.is_from_pixels())?;
    (!new.sections.iter().any(|now| is_same(title, now))).then(|| Veto::Section(title.clone()))
}

/// A control outside a row is on a different screen if hardly any of its surrounding text is left. Rows are exempt,
/// because the text around them is data.
pub fn screen(&Pair { old, page, .. }: &Pair) -> Option<Veto> {
    let page = page.filter(|_| old.is_from_pixels() && old.row.is_none() && old.neighbours.len() >= 4)?;
    let is_there = |name: &&String| page.controls.iter().any(|now| is_same(name, &now.name));
    (old.neighbours.iter().filter(is_there).count() * 5 < old.neighbours.len()).then_some(Veto::Screen)
}

fn is_same(a: &str, b: &str) -> bool {
    relate(a, b, &[]) == Relation::Same
}
