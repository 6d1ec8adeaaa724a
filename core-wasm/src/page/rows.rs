//! The table row, list item or card that an element belongs to.

use std::rc::Rc;

use wasm_bindgen::JsCast;
use web_sys::{Element, Node};

use super::reader::{self, Reader};
use super::{dom, names, roles, surroundings};
use crate::fingerprint::{Fingerprint, Kind};
use crate::probe::Purpose;
use crate::row_key::{self, Piece};
use crate::words::{clip, fold};

const MOST_PIECES: usize = 24;
const LONGEST_PIECE: usize = 120;
const MOST_CONTROLS_IN_A_ROW: usize = 40;

const TABLE_ROWS: &str = "tr, [role=row]";
const ITEMS: &str =
    "li, article, [role=listitem], [role=article], [class$=card i], [class*='card ' i], [class$=tile i]";
const OUTER_LIMITS: &str = "body, main, dialog, [role=main], [role=dialog], [role=alertdialog]";

/// The row around the element, whose fingerprint so far is `print`.
pub fn find(reader: &Reader, element: &Element, print: &Fingerprint) -> Option<Element> {
    let own = pieces(reader, element);
    let wording = print.wording();
    let is_label = |piece: &Piece| !wording.is_empty() && (piece.text == wording || wording.starts_with(&piece.text));
    let is_own = |piece: &Piece| own.iter().any(|other| other.text == piece.text) || is_label(piece);
    // In a form, the text beside a field is its label. In a list, the text of a link or checkbox names the row.
    let is_named_by_itself = matches!(print.kind(), Kind::Button | Kind::Checkbox | Kind::Content);

    let start = usize::from(!is_composite(reader, element));
    let around = dom::lineage(element).skip(start).take(12).take_while(|outer| !dom::is(outer, OUTER_LIMITS));
    for outer in around {
        let pieces = pieces(reader, &outer);
        let mut others = pieces.iter().filter(|piece| outer == *element || !is_own(piece)).peekable();
        let is_row = if dom::is(&outer, TABLE_ROWS) {
            if !is_named_by_itself && pieces.first().is_some_and(is_label) && print.column.is_empty() {
                return None;
            }
            !pieces.is_empty() && dom::child_elements(&outer).count() > 1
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

/// Whether the element holds several texts, as a card does.
pub fn is_composite(reader: &Reader, element: &Element) -> bool {
    element.child_element_count() > 0 && pieces(reader, element).len() > 2
}

pub fn texts(reader: &Reader, row: &Element) -> Vec<String> {
    pieces(reader, row).iter().map(|piece| piece.text.clone()).collect()
}

/// The least text that sets the element's row apart from the rows beside it.
pub fn key(reader: &Reader, row: &Element, element: &Element) -> Vec<String> {
    let mut usable = pieces(reader, row).to_vec();
    if reader.lens.purpose == Purpose::ReadText {
        let read = pieces(reader, element);
        usable.retain(|piece| read.iter().all(|other| other.text != piece.text));
    }
    let siblings = dom::earlier_siblings(row).take(300).chain(dom::later_siblings(row).take(300));
    let siblings: Vec<(String, Element)> = siblings.map(|sibling| (dom::text_content(&sibling), sibling)).collect();
    row_key::choose(&usable, |texts| {
        let has_all =
            |sibling| texts.iter().all(|text| pieces(reader, sibling).iter().any(|piece| piece.text == *text));
        // The plain text is a cheap first test, but it does not reach into shadow roots.
        let might_have = |whole: &str| whole.is_empty() || texts.iter().all(|text| whole.contains(text));
        siblings.iter().any(|(whole, sibling)| might_have(whole) && has_all(sibling))
    })
}

/// The runs of text in an element, without those of the buttons and fields inside it.
pub fn pieces(reader: &Reader, element: &Element) -> Rc<[Piece]> {
    reader.pieces.get_or(element, || {
        let mut cutter = Cutter { skips_hidden: dom::is_drawn(element), pieces: Vec::new(), run: String::new() };
        if !roles::is_editor(element) && !dom::is(element, roles::FIELDS) {
            cutter.children(element, &element.local_name(), &Piece::default(), 0);
        }
        cutter.cut(&Piece::default());
        cutter.pieces.into()
    })
}

/// Whether a sibling of `outer` holds the same control as `element`: then both are cards of one list.
pub fn repeats(reader: &Reader, outer: &Element, element: &Element) -> bool {
    let tag = outer.local_name();
    let siblings = dom::earlier_siblings(outer).take(2).chain(dom::later_siblings(outer).take(2));
    let mut siblings = siblings.filter(|sibling| sibling.local_name() == tag).peekable();
    if siblings.peek().is_none() || dom::is(outer, "td, th, [role=cell], [role=gridcell]") {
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
    // Titled parts of a page, such as a billing and a shipping address, are sections.
    if dom::is(outer, "fieldset, section, form, details, [role=group], [role=tabpanel], [role=region]") {
        return false;
    }
    let own = signature(reader, element);
    siblings.any(|sibling| signatures(reader, &sibling, element).contains(&own))
}

/// A lone card is a page's frame, not one of a list, unless its markup says that it is an item.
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
        return clickable.map(|other| signature(reader, other)).collect();
    }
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
    // Unlabelled fields are alike only if what stands before them is, or their names are.
    let hint = match kind {
        _ if !words.is_empty() => String::new(),
        Kind::Button | Kind::Checkbox | Kind::Radio => reader::classes(control).concat(),
        _ => match dom::attribute(control, "name").replace(|c: char| c.is_ascii_digit(), "") {
            name if name.is_empty() => surroundings::caption(control, kind),
            name => name,
        },
    };
    format!("{} {words} {hint}", reader.role(control))
}

struct Cutter {
    skips_hidden: bool,
    pieces: Vec<Piece>,
    run: String,
}

impl Cutter {
    fn children(&mut self, element: &Element, tag: &str, style: &Piece, depth: usize) {
        for child in dom::drawn_children(element, tag) {
            match child.node_type() {
                _ if self.pieces.len() >= MOST_PIECES => return,
                Node::TEXT_NODE => self.run += &child.node_value().unwrap_or_default(),
                Node::ELEMENT_NODE if depth < 32 => self.element(child.unchecked_ref(), style, depth + 1),
                _ => {}
            }
        }
    }

    fn element(&mut self, element: &Element, outer: &Piece, depth: usize) {
        let tag = element.local_name();
        // A search highlight must not split a name.
        if matches!(tag.as_str(), "mark" | "em" | "u" | "sub" | "sup" | "wbr" | "bdi" | "slot") {
            return self.children(element, &tag, outer, depth);
        }
        self.cut(outer);
        // A button in the leading cell may be all that names the row.
        const MUTE: &str = "script, style, template, select, textarea, svg, [contenteditable], [role=tooltip], [aria-hidden=true], \
            [class*=icon i]:not(:has(*), a), :is(button, [role=button]):not(th *, :is(h1, h2, h3, h4, h5, h6) *)";
        if dom::is(element, MUTE) || (self.skips_hidden && !dom::is_drawn(element)) {
            return;
        }
        let is_status = || {
            dom::is(element, "[class*=badge i], [class*=status i], [class*=chip i], [class*=pill i], time")
                || (tag == "td" && matches!(surroundings::column(element).to_lowercase().as_str(), "status" | "state"))
        };
        let style = Piece {
            text: String::new(),
            is_title: outer.is_title
                || dom::is(element, "h1, h2, h3, h4, h5, h6, [role=heading], th, [role=rowheader], legend"),
            is_link: outer.is_link || tag == "a",
            is_status: outer.is_status || is_status(),
        };
        if tag == "img"
            && self.pieces.is_empty()
            && element.parent_element().is_some_and(|parent| names::visible_text(&parent).is_empty())
        {
            // A picture names its card only where nothing better does, so it ranks with the statuses.
            self.run = dom::attribute(element, "alt");
            return self.cut(&Piece { is_status: true, ..style });
        }
        self.children(element, &tag, &style, depth);
        self.cut(&style);
    }

    fn cut(&mut self, style: &Piece) {
        let text = clip(fold(&std::mem::take(&mut self.run)), LONGEST_PIECE);
        if text.chars().any(char::is_alphanumeric) && self.pieces.len() < MOST_PIECES {
            self.pieces.push(Piece { text, ..style.clone() });
        }
    }
}
