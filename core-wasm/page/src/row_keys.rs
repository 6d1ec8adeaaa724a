//! Works out what tells a recorded element's row from the others, and whether the row is a record at all.

use std::rc::Rc;

use surefoot_core::fingerprint::{Fingerprint, Kind};
use surefoot_core::labels::{in_english, is_action, is_filler, terms};
use surefoot_core::probe::Purpose;
use surefoot_core::row_key::{self, Piece};
use surefoot_core::words::has_digit;
use web_sys::Element;

use crate::reader::Reader;
use crate::rows::{Record, TABLE_ROWS, related_rows, row_pieces};
use crate::{dom, lines, pieces, repeats};

/// How many rows on each side are read in full, to see which columns repeat their values.
const SAMPLED_ROWS: usize = 8;
const COMPARED_ROWS: usize = 300;

/// Returns the least text that sets the element's record apart, and whether another row has all of it too.
pub fn key(reader: &Reader, record: &Record, element: &Element) -> (Vec<String>, bool) {
    let mut usable = record.pieces.to_vec();
    if reader.inspect_options.purpose == Purpose::ReadText {
        let read = pieces::of(reader, element);
        usable.retain(|piece| read.iter().all(|other| other.text != piece.text));
    }
    let has_all =
        |pieces: &[Piece], texts: &[&str]| texts.iter().all(|text| pieces.iter().any(|piece| piece.text == *text));
    let choose = |sample: &[Rc<[Piece]>], is_shared: &dyn Fn(&[&str]) -> bool| {
        let key = row_key::choose(&usable, &sample.iter().map(|row| &**row).collect::<Vec<_>>(), is_shared);
        let is_still_shared = is_shared(&key.iter().map(String::as_str).collect::<Vec<_>>());
        (key, is_still_shared)
    };
    let Some(row) = &record.element else {
        let others: Vec<Rc<[Piece]>> =
            lines::others(reader, element).map(|other| lines::pieces(&other).into()).collect();
        return choose(&others, &|texts| others.iter().any(|other| has_all(other, texts)));
    };
    let around = |most| dom::nearest_siblings(row, most);
    let is_its_own = |sibling: &Element| related_rows(sibling).contains(row) || related_rows(row).contains(sibling);
    let is_a_peer = |sibling: &Element| sibling.local_name() == row.local_name() && !is_its_own(sibling);
    let sample: Vec<_> = around(SAMPLED_ROWS).filter(is_a_peer).map(|sibling| row_pieces(reader, &sibling)).collect();
    let siblings: Vec<(Rc<str>, Element)> =
        around(COMPARED_ROWS).map(|sibling| (reader.text(&sibling), sibling)).collect();
    // `textContent` is a cheap first filter. It is applied only to the texts that this row's own `textContent` contains.
    let own_text = dom::text_content(row);
    choose(&sample, &|texts| {
        let might_have = |whole: &str| texts.iter().all(|text| whole.contains(text) || !own_text.contains(text));
        siblings.iter().any(|(whole, sibling)| {
            might_have(whole) && has_all(&row_pieces(reader, sibling), texts) && !is_its_own(sibling)
        })
    })
}

/// Whether the row says which record the element acts on. An item around a control with a name of its own, such as a
/// form's field or a menu's link, only happens to have other text in it.
pub fn names_a_record(reader: &Reader, record: &Record, element: &Element, fingerprint: &Fingerprint) -> bool {
    let Some(row) = record.element.as_ref().filter(|row| !dom::is(row, TABLE_ROWS)) else { return true };
    let label = fingerprint.wording();
    let is_general = || {
        let said = terms(&in_english(label).unwrap_or_else(|| label.to_owned()));
        said.first().is_none_or(|first| is_action(first)) || said.iter().all(|term| is_filler(term))
    };
    let has_own_name = match fingerprint.kind() {
        Kind::Button if fingerprint.role == "link" => !is_general() && !has_digit(&fingerprint.link),
        Kind::Button | Kind::Content => false,
        _ => !fingerprint.label.is_empty(),
    };
    let is_keyed_by_itself = fingerprint.kind() == Kind::Button && fingerprint.row_key() == [label];
    !has_own_name || is_keyed_by_itself || repeats::repeats(reader, row, element)
}
