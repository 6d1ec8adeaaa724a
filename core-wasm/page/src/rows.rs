//! Finds the table row, list item or card that an element belongs to.

use std::rc::Rc;

use surefoot_core::fingerprint::{Fingerprint, Kind, Row};
use surefoot_core::labels::names_an_action;
use surefoot_core::row_key::Piece;
use surefoot_core::words::{clip, fold};
use web_sys::Element;

use crate::pieces::LONGEST_PIECE;
use crate::reader::Reader;
use crate::repeats::{is_one_of_several, repeats};
use crate::{columns, dom, fields, lines, names, pieces};

pub const TABLE_ROWS: &str = "tr, [role=row]";
const HEADER_ROWS: &str = "thead > tr, :has([role=columnheader]):not(:has([role=row]))";
const ITEMS: &str =
    "li, article, [role=listitem], [role=article], [class$=card i], [class*='card ' i], [class$=tile i]";
/// What is inside these is a choice among commands or values, and no record. They may lie in a record's row.
const CHOICES: &str = "[role=menu], [role=menubar], [role=tablist], [role=toolbar], .dropdown-menu";
const OUTER_LIMITS: &str = "body, main, dialog, [role=main], [role=dialog], [role=alertdialog]";

const MAX_TEXTS_OF_A_SHAPE: usize = 4;

/// A row, list item or card, with its texts.
pub struct Record {
    /// `None` if the record has no element of its own and is only a line of sibling nodes.
    pub element: Option<Element>,
    pub pieces: Rc<[Piece]>,
}

impl Record {
    /// The row as a fingerprint has it, without a key.
    pub fn to_row(&self) -> Row {
        Row { id: self.element.as_ref().map(id).unwrap_or_default(), ..Row::of(&self.pieces) }
    }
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

    let start = match element.closest(CHOICES) {
        Ok(Some(choices)) if choices != *element => {
            dom::self_and_ancestors(element).take_while(|it| *it != choices).count() + 1
        }
        _ => usize::from(!pieces::is_composite(reader, element)),
    };
    let around = dom::self_and_ancestors(element).take_while(|outer| outer == element || !dom::is(outer, OUTER_LIMITS));
    let around = around.skip(start).take(12).take_while(|outer| !dom::is(outer, OUTER_LIMITS));
    for outer in around {
        let pieces = row_pieces(reader, &outer);
        let mut others = pieces.iter().filter(|piece| outer == *element || !is_own(piece)).peekable();
        let is_row = if dom::is(&outer, TABLE_ROWS) {
            if dom::is(&outer, HEADER_ROWS) || is_a_week(reader, &outer) {
                return None;
            }
            if !is_named_by_itself && pieces.first().is_some_and(is_label) && fingerprint.column.is_empty() {
                return None;
            }
            !pieces.is_empty() && (outer.child_element_count() > 1 || !related_rows(&outer).is_empty())
        } else if others.peek().is_none() {
            false
        } else if outer.local_name() == "g" {
            // A shape in a diagram belongs to the nearest group that has a label.
            outer != *element && pieces.len() <= MAX_TEXTS_OF_A_SHAPE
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

/// Whether the row is a week of a calendar: its cells hold days of a month, one after another.
fn is_a_week(reader: &Reader, row: &Element) -> bool {
    if !(7..=8).contains(&row.child_element_count()) {
        return false;
    }
    let cells: Vec<Element> = dom::child_elements(row).collect();
    let texts = cells[cells.len() - 7..].iter().map(|cell| reader.text(cell)).filter(|text| !text.is_empty());
    let days: Option<Vec<u8>> = texts.map(|text| text.parse().ok().filter(|day| (1..=31).contains(day))).collect();
    days.is_some_and(|days| !days.is_empty() && days.windows(2).all(|pair| pair[1] == pair[0] + 1 || pair[1] == 1))
}

/// The application's own key for the row's record, or an empty string.
pub fn id(row: &Element) -> String {
    let stated = ["data-id", "data-row-key", "data-key", "data-row-id", "data-pk"]
        .iter()
        .find_map(|name| row.get_attribute(name));
    // Unless the application supplies one, AG Grid's `row-id` is a position in its data.
    let of_a_grid = || row.get_attribute("row-id").filter(|id| id.parse::<u32>().is_err());
    clip(stated.or_else(of_a_grid).unwrap_or_default(), LONGEST_PIECE)
}

/// Returns the texts of a possible row. They may also come from related rows (see `related_rows`), from a button that
/// it begins with, or in a table from its fields' values.
pub fn row_pieces(reader: &Reader, row: &Element) -> Rc<[Piece]> {
    let is_in_a_table = dom::is(row, TABLE_ROWS);
    if !is_in_a_table && !dom::is(row, "li, [role=listitem]") {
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
            .filter(|cell| pieces::of(reader, cell).is_empty() && (is_in_a_table || !all.is_empty()))
            .and_then(|cell| dom::select_first(&cell, "button, [role=button]"));
        let named = button.map(|button| piece(names::visible_text(&button), &button));
        all.splice(..0, named.filter(|named| named.is_stable_text() && !names_an_action(&named.text)));
        if is_in_a_table && !all.iter().any(Piece::is_stable_text) {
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
pub fn related_rows(row: &Element) -> Vec<Element> {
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
