//! Finds the table row, list item or card that an element belongs to, and the text that identifies it.

use std::rc::Rc;

use surefoot_core::fingerprint::{Fingerprint, Kind};
use surefoot_core::labels::names_an_action;
use surefoot_core::probe::Purpose;
use surefoot_core::row_key;
use surefoot_core::row_key::Piece;
use surefoot_core::words::{clip, fold};
use web_sys::Element;

use crate::pieces::LONGEST_PIECE;
use crate::reader::Reader;
use crate::repeats::{is_one_of_several, repeats};
use crate::{columns, dom, fields, lines, names, pieces};

const TABLE_ROWS: &str = "tr, [role=row]";
const HEADER_ROWS: &str = "thead > tr, :has(> [role=columnheader])";
const ITEMS: &str =
    "li, article, [role=listitem], [role=article], [class$=card i], [class*='card ' i], [class$=tile i]";
const OUTER_LIMITS: &str = "body, main, dialog, [role=main], [role=dialog], [role=alertdialog]";

/// A row, list item or card, with its texts.
pub struct Record {
    /// `None` if the record has no element of its own and is only a line of sibling nodes.
    pub element: Option<Element>,
    pub pieces: Rc<[Piece]>,
}

/// The record that the element belongs to. `fingerprint` is its fingerprint so far.
pub fn find(reader: &Reader, element: &Element, fingerprint: &Fingerprint) -> Option<Record> {
    let Some(row) = around(reader, element, fingerprint) else {
        let is_a_line = matches!(fingerprint.kind(), Kind::Button | Kind::Checkbox)
            && lines::others(reader, element).next().is_some();
        let pieces = is_a_line.then(|| lines::pieces(element)).filter(|pieces| !pieces.is_empty())?;
        return Some(Record { element: None, pieces: pieces.into() });
    };
    // Leave out the field's own value, because the step is about to change it.
    let own = fields::value(element).map(|value| fold(&value));
    let pieces = row_pieces(reader, &row).iter().filter(|piece| Some(&piece.text) != own.as_ref()).cloned().collect();
    Some(Record { element: Some(row), pieces })
}

fn around(reader: &Reader, element: &Element, fingerprint: &Fingerprint) -> Option<Element> {
    let own = pieces::of(reader, element);
    let wording = fingerprint.wording();
    let is_label = |piece: &Piece| !wording.is_empty() && (piece.text == wording || wording.starts_with(&piece.text));
    let is_own = |piece: &Piece| own.iter().any(|other| other.text == piece.text) || is_label(piece);
    // In a form, the text beside a field is its label, not a row name. A button or checkbox has its own label, so the
    // text beside it can name a row.
    let is_named_by_itself = matches!(fingerprint.kind(), Kind::Button | Kind::Checkbox | Kind::Content);

    let start = usize::from(!pieces::is_composite(reader, element));
    let around =
        dom::self_and_ancestors(element).skip(start).take(12).take_while(|outer| !dom::is(outer, OUTER_LIMITS));
    for outer in around {
        let pieces = row_pieces(reader, &outer);
        let mut others = pieces.iter().filter(|piece| outer == *element || !is_own(piece)).peekable();
        let is_row = if dom::is(&outer, TABLE_ROWS) {
            if dom::is(&outer, HEADER_ROWS) {
                return None;
            }
            if !is_named_by_itself && pieces.first().is_some_and(is_label) && fingerprint.column.is_empty() {
                return None;
            }
            !pieces.is_empty() && (outer.child_element_count() > 1 || !related_rows(&outer).is_empty())
        } else if others.peek().is_none() {
            false
        } else {
            let is_item = dom::is(&outer, ITEMS) && (is_named_by_itself || fingerprint.label.is_empty());
            (is_item && others.any(|piece| !piece.is_link) && is_one_of_several(&outer))
                || repeats(reader, &outer, element)
        };
        if is_row {
            return Some(outer);
        }
    }
    None
}

/// Returns the smallest set of texts that distinguishes the element's record from its siblings.
pub fn key(reader: &Reader, record: &Record, element: &Element) -> Vec<String> {
    let mut usable = record.pieces.to_vec();
    if reader.inspect_options.purpose == Purpose::ReadText {
        let read = pieces::of(reader, element);
        usable.retain(|piece| read.iter().all(|other| other.text != piece.text));
    }
    let has_all =
        |pieces: &[Piece], texts: &[&str]| texts.iter().all(|text| pieces.iter().any(|piece| piece.text == *text));
    let Some(row) = &record.element else {
        let others: Vec<Vec<Piece>> = lines::others(reader, element).map(|other| lines::pieces(&other)).collect();
        return row_key::choose(&usable, |texts| others.iter().any(|other| has_all(other, texts)));
    };
    let siblings = dom::earlier_siblings(row).take(300).chain(dom::later_siblings(row).take(300));
    let siblings: Vec<(Rc<str>, Element)> = siblings.map(|sibling| (reader.text(&sibling), sibling)).collect();
    // `textContent` is a cheap first filter. It is applied only to the texts that this row's own
    // `textContent` contains.
    let own_text = dom::text_content(row);
    row_key::choose(&usable, |texts| {
        let might_have = |whole: &str| texts.iter().all(|text| whole.contains(text) || !own_text.contains(text));
        let is_its_own = |sibling: &Element| related_rows(sibling).contains(row) || related_rows(row).contains(sibling);
        siblings.iter().any(|(whole, sibling)| {
            might_have(whole) && has_all(&row_pieces(reader, sibling), texts) && !is_its_own(sibling)
        })
    })
}

/// Returns the texts of a possible row. For a table row they may also come from related rows (see `related_rows`), from
/// a button in its first cell, or from its fields' values.
fn row_pieces(reader: &Reader, row: &Element) -> Rc<[Piece]> {
    if !dom::is(row, TABLE_ROWS) {
        return pieces::of(reader, row);
    }
    reader.row_pieces.get_or(row, || {
        let parts: Vec<Element> = related_rows(row).into_iter().chain([row.clone()]).collect();
        let piece = |text: String, inner: &Element| Piece {
            text: clip(fold(&text), LONGEST_PIECE),
            column: columns::column(inner),
            ..Piece::default()
        };
        let mut all: Vec<Piece> = parts.iter().flat_map(|part| pieces::of(reader, part).to_vec()).collect();
        let leading = dom::child_elements(&parts[0]).find(|cell| !dom::text_content(cell).is_empty());
        let button = leading
            .filter(|cell| pieces::of(reader, cell).is_empty())
            .and_then(|cell| dom::select_first(&cell, "button, [role=button]"));
        let named = button.map(|button| piece(names::visible_text(&button), &button));
        all.splice(..0, named.filter(|named| named.is_stable_text() && !names_an_action(&named.text)));
        if !all.iter().any(Piece::is_stable_text) {
            let inputs = parts
                .iter()
                .flat_map(|part| dom::select(part, "input:is(:not([type]), [type=text i], [type=email i])"));
            let values = inputs
                .filter(|input| !fields::is_secret(input))
                .filter_map(|input| Some(piece(fields::value(&input)?, &input)));
            all.extend(values.filter(Piece::is_stable_text));
        }
        all.into()
    })
}

/// Returns the other rows that show the same record: a grid's pinned columns or, for a details row, the row above it.
fn related_rows(row: &Element) -> Vec<Element> {
    let index = ["aria-rowindex", "row-index", "data-rowindex"]
        .into_iter()
        .find_map(|name| Some((name, row.get_attribute(name)?)));
    if let (Some((name, index)), Ok(Some(grid))) = (index, row.closest("[role=grid], [role=treegrid], [role=table]")) {
        return dom::select(&grid, &surefoot_core::escape::css_attribute(name, &index))
            .into_iter()
            .filter(|part| part != row)
            .collect();
    }
    let is_details = row.child_element_count() <= 2 && dom::select_first(row, ":scope > td[colspan]").is_some();
    let above = row
        .previous_element_sibling()
        .filter(|above| is_details && above.child_element_count() > row.child_element_count());
    above.filter(|above| above.last_element_child().is_some_and(|cell| dom::is(&cell, "td"))).into_iter().collect()
}
