//! Finds the table row, list item or card that an element belongs to, and the text that identifies it.

use std::rc::Rc;

use web_sys::Element;

use super::pieces::{self, CELLS, LONGEST_PIECE};
use super::reader::{self, Reader};
use super::{dom, fields, lines, names, roles, surroundings};
use crate::fingerprint::{Fingerprint, Kind};
use crate::matching::names_an_action;
use crate::probe::Purpose;
use crate::row_key::{self, Piece};
use crate::words::{clip, fold, without_digits};

const MOST_CONTROLS_IN_A_ROW: usize = 40;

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

/// The record that the element belongs to. `print` is its fingerprint so far.
pub fn find(reader: &Reader, element: &Element, print: &Fingerprint) -> Option<Record> {
    let Some(row) = around(reader, element, print) else {
        let is_a_line =
            matches!(print.kind(), Kind::Button | Kind::Checkbox) && lines::others(reader, element).next().is_some();
        let pieces = is_a_line.then(|| lines::pieces(element)).filter(|pieces| !pieces.is_empty())?;
        return Some(Record { element: None, pieces: pieces.into() });
    };
    // Leave out the field's own value, because the step is about to change it.
    let own = fields::value(element).map(|value| fold(&value));
    let pieces = row_pieces(reader, &row).iter().filter(|piece| Some(&piece.text) != own.as_ref()).cloned().collect();
    Some(Record { element: Some(row), pieces })
}

fn around(reader: &Reader, element: &Element, print: &Fingerprint) -> Option<Element> {
    let own = pieces::of(reader, element);
    let wording = print.wording();
    let is_label = |piece: &Piece| !wording.is_empty() && (piece.text == wording || wording.starts_with(&piece.text));
    let is_own = |piece: &Piece| own.iter().any(|other| other.text == piece.text) || is_label(piece);
    // In a form, the text beside a field is its label, not a row name. A button or checkbox has its own label, so the
    // text beside it can name a row.
    let is_named_by_itself = matches!(print.kind(), Kind::Button | Kind::Checkbox | Kind::Content);

    let start = usize::from(!pieces::is_composite(reader, element));
    let around = dom::lineage(element).skip(start).take(12).take_while(|outer| !dom::is(outer, OUTER_LIMITS));
    for outer in around {
        let pieces = row_pieces(reader, &outer);
        let mut others = pieces.iter().filter(|piece| outer == *element || !is_own(piece)).peekable();
        let is_row = if dom::is(&outer, TABLE_ROWS) {
            if dom::is(&outer, HEADER_ROWS) {
                return None;
            }
            if !is_named_by_itself && pieces.first().is_some_and(is_label) && print.column.is_empty() {
                return None;
            }
            !pieces.is_empty() && (outer.child_element_count() > 1 || !other_parts(&outer).is_empty())
        } else if others.peek().is_none() {
            false
        } else {
            let is_item = dom::is(&outer, ITEMS) && (is_named_by_itself || print.label.is_empty());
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
    if reader.lens.purpose == Purpose::ReadText {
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
        let is_its_own = |sibling: &Element| other_parts(sibling).contains(row) || other_parts(row).contains(sibling);
        siblings.iter().any(|(whole, sibling)| {
            might_have(whole) && has_all(&row_pieces(reader, sibling), texts) && !is_its_own(sibling)
        })
    })
}

/// Returns the texts of a possible row. For a table row they may also come from related rows (see `other_parts`), from
/// a button in its first cell, or from its fields' values.
fn row_pieces(reader: &Reader, row: &Element) -> Rc<[Piece]> {
    if !dom::is(row, TABLE_ROWS) {
        return pieces::of(reader, row);
    }
    reader.row_pieces.get_or(row, || {
        let parts: Vec<Element> = other_parts(row).into_iter().chain([row.clone()]).collect();
        let piece = |text: String, inner: &Element| Piece {
            text: clip(fold(&text), LONGEST_PIECE),
            column: surroundings::column(inner),
            ..Piece::default()
        };
        let mut all: Vec<Piece> = parts.iter().flat_map(|part| pieces::of(reader, part).to_vec()).collect();
        let leading = dom::child_elements(&parts[0]).find(|cell| !dom::text_content(cell).is_empty());
        let button = leading
            .filter(|cell| pieces::of(reader, cell).is_empty())
            .and_then(|cell| dom::select_first(&cell, "button, [role=button]"));
        let named = button.map(|button| piece(names::visible_text(&button), &button));
        all.splice(..0, named.filter(|named| named.is_lasting() && !names_an_action(&named.text)));
        if !all.iter().any(Piece::is_lasting) {
            let inputs = parts
                .iter()
                .flat_map(|part| dom::select(part, "input:is(:not([type]), [type=text i], [type=email i])"));
            let values = inputs
                .filter(|input| !fields::is_secret(input))
                .filter_map(|input| Some(piece(fields::value(&input)?, &input)));
            all.extend(values.filter(Piece::is_lasting));
        }
        all.into()
    })
}

/// Returns the other rows that show the same record: a grid's pinned columns or, for a details row, the row above it.
fn other_parts(row: &Element) -> Vec<Element> {
    let index = ["aria-rowindex", "row-index", "data-rowindex"]
        .into_iter()
        .find_map(|name| Some((name, row.get_attribute(name)?)));
    if let (Some((name, index)), Ok(Some(grid))) = (index, row.closest("[role=grid], [role=treegrid], [role=table]")) {
        return dom::select(&grid, &crate::escape::css_attribute(name, &index))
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

/// Whether a sibling of `outer` contains the same control as `element`, which makes both of them items of one list.
pub fn repeats(reader: &Reader, outer: &Element, element: &Element) -> bool {
    let tag = outer.local_name();
    let siblings = dom::earlier_siblings(outer).take(2).chain(dom::later_siblings(outer).take(2));
    let mut siblings = siblings.filter(|sibling| sibling.local_name() == tag).peekable();
    if siblings.peek().is_none() || dom::is(outer, CELLS) {
        return false;
    }
    let class = reader::classes(outer).into_iter().next();
    let is_alike = |sibling: &Element| reader::classes(sibling).first() == class.as_ref();
    if outer == element {
        return class.is_some() && siblings.any(|sibling| is_alike(&sibling));
    }
    if reader.kind(element) == Kind::Content {
        let Some(own) = reader::classes(element).into_iter().next() else { return false };
        let css = format!(".{}", crate::escape::css_identifier(&own));
        return siblings.any(|sibling| is_alike(&sibling) && dom::select_first(&sibling, &css).is_some());
    }
    // Titled parts of a page, such as a billing and a shipping address, are sections and not list items.
    if dom::is(outer, "fieldset, section, form, details, [role=group], [role=tabpanel], [role=region]") {
        return false;
    }
    let own = signature(reader, element);
    siblings.any(|sibling| signatures(reader, &sibling, element).contains(&own))
}

/// Whether the element is a list item and not just a card-styled container. It must not look like a form or a whole
/// page, and must have list markup, a similar sibling or a heading.
fn is_one_of_several(item: &Element) -> bool {
    let has_like = |element: &Element| {
        let class = reader::classes(element).into_iter().next();
        let mut siblings = dom::earlier_siblings(element).take(2).chain(dom::later_siblings(element).take(2));
        siblings.any(|sibling| {
            sibling.local_name() == element.local_name() && reader::classes(&sibling).first() == class.as_ref()
        })
    };
    let is_a_form =
        dom::select(item, roles::FIELDS).len() > 1 || dom::select_first(item, "h1, table, [role=grid]").is_some();
    !is_a_form
        && (dom::is(item, "li, [role=listitem]")
            || has_like(item)
            || dom::select_first(item, roles::HEADINGS).is_some())
}

fn signatures(reader: &Reader, row: &Element, like: &Element) -> Rc<[String]> {
    if &*reader.role(like) == "clickable" {
        let same_tag = dom::select(row, &crate::escape::css_identifier(&like.local_name()));
        let clickable =
            same_tag.iter().take(MOST_CONTROLS_IN_A_ROW).filter(|other| &*reader.role(other) == "clickable");
        return clickable
            .map(|other| signature(reader, other))
            .chain(marked_signatures(reader, row).to_vec())
            .collect();
    }
    marked_signatures(reader, row)
}

/// Returns the signatures of the row's elements that match `roles::CONTROLS`.
fn marked_signatures(reader: &Reader, row: &Element) -> Rc<[String]> {
    reader.signatures.get_or(row, || {
        let controls: Vec<Element> =
            dom::roots(row).iter().flat_map(|root| dom::select(root, roles::CONTROLS)).collect();
        let controls = if controls.len() > MOST_CONTROLS_IN_A_ROW { &[][..] } else { &controls };
        controls.iter().map(|control| signature(reader, control)).collect()
    })
}

fn signature(reader: &Reader, control: &Element) -> String {
    let words = reader.words(control);
    let kind = reader.kind(control);
    // Unlabelled fields count as the same only if their `name`s match apart from digits or, without
    // names, their captions do.
    let hint = match kind {
        _ if !words.is_empty() => String::new(),
        Kind::Button | Kind::Checkbox | Kind::Radio => reader::classes(control).concat(),
        _ => match without_digits(&dom::attribute(control, "name")) {
            name if name.is_empty() => surroundings::caption(control, kind),
            name => name,
        },
    };
    format!("{} {words} {hint}", kind.noun())
}
