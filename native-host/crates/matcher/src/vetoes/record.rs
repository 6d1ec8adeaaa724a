//! Rules out a candidate in another row or column.

use surefoot_core::fingerprint::Kind;
use surefoot_core::words::has_digit;

use super::context::attributes_still_say;
use super::meaning::is_named_by_number;
use super::veto::Veto;
use crate::features::record::{details, details_kept, key_texts};
use crate::features::{Anchor, Pair};
use crate::labels::{Relation, relate};
use crate::link::LinkMatch;

pub fn row(&Pair { old, new, evidence, .. }: &Pair) -> Option<Veto> {
    let recorded = old.row.as_ref()?;
    // A link's URL or a field's id can identify the record when the row's text cannot, unless other rows shared it.
    let is_the_rows_own = |anchor: Anchor| {
        !old.look_alikes.iter().any(|other| other.row_key() != old.row_key() && anchor.is_shared(old, other))
    };
    let has_its_address = evidence.leads == LinkMatch::SameUrl && is_the_rows_own(Anchor::Destination);
    let was_no_row = new.row.is_none()
        && ((has_its_address && evidence.relation == Relation::Same)
            || (old.kind() == Kind::Field && evidence.has(Anchor::Id) && is_the_rows_own(Anchor::Id)));
    // An earlier release took menus and lists of options for rows, and a neighbouring choice for the key.
    let was_a_choice = new.row.is_none()
        && evidence.relation == Relation::Same
        && old.look_alikes.iter().all(|other| other.wording() != old.wording() || other.rect.area() == 0.0)
        && !recorded.key.is_empty()
        && recorded.key.iter().all(|key| old.neighbours.contains(key));
    let has_a_counter =
        recorded.key == [old.wording()] && evidence.relation == Relation::Same && !is_named_by_number(old);
    if key_texts(recorded, new).is_some()
        || was_no_row
        || was_a_choice
        || (has_its_address && (evidence.is_translated || has_a_counter))
    {
        return None;
    }
    let texts: Vec<&String> = new.row.iter().flat_map(|row| &row.texts).chain(new.sections.first()).collect();
    let is_a_known_other = old
        .look_alikes
        .iter()
        .filter_map(|other| other.row.as_ref())
        .any(|other| !other.key.is_empty() && key_texts(other, new).is_some());
    let is_renamed = !is_a_known_other && attributes_still_say(&recorded.key.join(" "), &texts, new);
    (!is_renamed).then(|| Veto::Row(recorded.key.clone()))
}

/// A name may belong to two records, where a number does not. A row that is laid out as recorded, and in which all
/// else differs, is the other one.
pub fn namesake(&Pair { old, new, evidence, .. }: &Pair) -> Option<Veto> {
    // An email address counts twice.
    const ENOUGH_DETAILS: usize = 3;
    let (recorded, row, details) = (old.row.as_ref()?, new.row.as_ref()?, details(old));
    let are_telling = details.len() + usize::from(details.iter().any(|text| text.contains('@'))) >= ENOUGH_DETAILS;
    let is_a_name = !recorded.key.iter().any(|key| has_digit(key)) && !evidence.is_translated;
    let is_laid_out_alike = row.texts.len() >= recorded.texts.len() && row.columns.starts_with(&recorded.columns);
    (is_a_name && are_telling && is_laid_out_alike && details_kept(old, new) == 0)
        .then(|| Veto::Row(recorded.key.iter().chain(details).cloned().collect()))
}

/// The row veto for a control that was recorded outside any row, because a list with one item is not detected as a
/// list. A control with the same markup beside a different name belongs to a different record.
pub fn single_item_row(&Pair { old, new, evidence, .. }: &Pair) -> Option<Veto> {
    let is_built_alike = (&old.tag, &old.classes) == (&new.tag, &new.classes);
    let beside = Some(&new.beside).filter(|beside| !beside.is_empty() && is_built_alike);
    let names: Vec<&String> = new.row.iter().flat_map(|row| &row.texts).chain(beside).collect();
    let is_kept = |name: &&String| matches!(relate(&old.beside, name, &[]), Relation::Same | Relation::Reworded);
    let differs = !old.beside.is_empty() && !names.is_empty() && !names.iter().any(is_kept);
    (differs && old.row.is_none() && !evidence.is_translated && !old.sections.contains(&old.beside))
        .then(|| Veto::Row(vec![old.beside.clone()]))
}

/// Vetoes a candidate in a different column when the column identifies the element. That is the case for an unlabelled
/// cell or field, and for a button that the same row repeats in other columns.
pub fn column(&Pair { old, new, evidence, .. }: &Pair) -> Option<Veto> {
    let is_in_each_column = old.look_alikes.iter().any(|other| {
        other.wording() == old.wording() && other.row_key() == old.row_key() && other.column != old.column
    });
    let is_named_by_column =
        is_in_each_column || (old.wording().is_empty() && old.kind() != Kind::Button && evidence.anchors.is_empty());
    let relation = relate(&old.column, &new.column, &[]);
    let differs = relation != Relation::Unnamed && relation < Relation::Reworded && !evidence.is_translated;
    (is_named_by_column && differs).then(|| Veto::Column(old.column.clone()))
}
