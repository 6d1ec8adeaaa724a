//! Detects interchangeable controls ("twins"), such as the same Save button above and below a form.

use surefoot_core::fingerprint::{Fingerprint, Kind};

use super::evidence::Anchor;
use crate::labels::meaning::{Relation, relate};

/// Whether the two controls are interchangeable. They must have the same label and dialog, and either be nested or
/// share a row and a destination or form.
pub fn are_twins(a: &Fingerprint, b: &Fingerprint) -> bool {
    let same_row = match (&a.row, &b.row) {
        (Some(a), Some(b)) if a.key.is_empty() || b.key.is_empty() => a.texts == b.texts,
        (Some(a), Some(b)) => (&a.key, &a.id) == (&b.key, &b.id),
        (None, None) => true,
        _ => false,
    };
    let same_form =
        a.submits() && b.submits() && (&a.form, &a.field_name, &a.value) == (&b.form, &b.field_name, &b.value);
    let same_destination = Anchor::Destination.is_shared(a, b) && !a.newest && a.kind() == Kind::Button;
    // Two tabs that show one panel do the same, wherever they stand.
    let both_tabs = a.role == "tab" && b.role == "tab";
    (a.holds(b) || b.holds(a) || (same_row && same_form) || (same_destination && (same_row || both_tabs)))
        && a.dialog == b.dialog
        && relate(a.wording(), b.wording(), &[]) == Relation::Same
}
