//! The third stage: the checks that rule out a candidate, whatever its score and whichever rung proposed it.

mod context;
mod meaning;
mod pixels;
mod record;
mod veto;

pub use veto::Veto;

use crate::features::Pair;

type Rule = fn(&Pair) -> Option<Veto>;

/// In the order in which a refusal names them.
pub const VETOES: [(&str, Rule); 18] = [
    ("another kind", meaning::kind),
    ("a link for a submit button", meaning::link_for_submit),
    ("a menu for a button", meaning::menu_for_button),
    ("another row", record::row),
    ("a namesake", record::namesake),
    ("another name beside it", record::single_item_row),
    ("the opposite", meaning::opposite),
    ("another amount", meaning::amount),
    ("a wider scope", meaning::scope),
    ("another meaning", meaning::meaning),
    ("a graver risk", meaning::risk),
    ("another column", record::column),
    ("another destination", meaning::destination),
    ("another dialog", context::dialog),
    ("another section", context::section),
    ("another page", context::page),
    ("pixels: another section", pixels::section),
    ("pixels: another screen", pixels::screen),
];
