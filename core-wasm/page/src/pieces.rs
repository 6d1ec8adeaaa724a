//! Splits an element's content into separate runs of text, called pieces.

use std::rc::Rc;

use surefoot_core::row_key;
use surefoot_core::row_key::Piece;
use surefoot_core::words::{clip, fold};
use wasm_bindgen::JsCast;
use web_sys::{Element, Node};

use crate::reader::Reader;
use crate::{columns, dom, names, roles};

const MAX_PIECES: usize = 24;
pub const LONGEST_PIECE: usize = 120;
pub const CELLS: &str = "td, th, [role=cell], [role=gridcell]";

/// The runs of text in an element, without those of the buttons and fields inside it.
pub fn of(reader: &Reader, element: &Element) -> Rc<[Piece]> {
    reader.pieces.get_or(element, || {
        let mut cutter = TextSplitter { skips_hidden: dom::is_drawn(element), pieces: Vec::new(), run: String::new() };
        if !roles::is_editor(element) && !dom::is(element, roles::FIELDS) {
            cutter.nodes(dom::drawn_children(element, &element.local_name()), &Piece::default(), 0);
        }
        cutter.cut(&Piece::default());
        cutter.pieces.into()
    })
}

/// Like `of`, for a list of sibling nodes that have no wrapper element of their own.
pub fn of_nodes(nodes: Vec<Node>) -> Vec<Piece> {
    let mut cutter = TextSplitter { skips_hidden: true, pieces: Vec::new(), run: String::new() };
    cutter.nodes(nodes, &Piece::default(), 0);
    cutter.cut(&Piece::default());
    cutter.pieces
}

/// Whether the element holds several texts, as a card does.
pub fn is_composite(reader: &Reader, element: &Element) -> bool {
    element.child_element_count() > 0 && of(reader, element).len() > 2
}

/// Returns the text that best identifies a card, such as its title.
pub fn lead(reader: &Reader, card: &Element) -> Option<String> {
    row_key::choose(&of(reader, card), &[], |_| false).into_iter().next()
}

/// Says where in its row an element is, in a way that is the same in every row.
fn slot(element: &Element, tag: &str, outer: &str) -> String {
    if dom::is(element, CELLS) {
        return dom::earlier_siblings(element).count().to_string();
    }
    let is_in_a_cell = outer.starts_with(|c: char| c.is_ascii_digit());
    let class = dom::attribute(element, "class");
    if is_in_a_cell {
        outer.to_owned()
    } else {
        format!("{outer}/{tag}.{}", class.split(' ').next().unwrap_or_default())
    }
}

struct TextSplitter {
    skips_hidden: bool,
    pieces: Vec<Piece>,
    run: String,
}

impl TextSplitter {
    fn nodes(&mut self, nodes: Vec<Node>, style: &Piece, depth: usize) {
        for child in nodes {
            match child.node_type() {
                _ if self.pieces.len() >= MAX_PIECES => return,
                Node::TEXT_NODE => self.run += &child.node_value().unwrap_or_default(),
                Node::ELEMENT_NODE if depth < 32 => self.element(child.unchecked_ref(), style, depth + 1),
                _ => {}
            }
        }
    }

    fn element(&mut self, element: &Element, outer: &Piece, depth: usize) {
        let tag = element.local_name();
        // These inline tags do not end a piece, so that a search highlight, for example, does not split a name.
        if matches!(tag.as_str(), "mark" | "em" | "u" | "sub" | "sup" | "wbr" | "bdi" | "slot") {
            return self.nodes(dom::drawn_children(element, &tag), outer, depth);
        }
        self.cut(outer);
        // Buttons are skipped, except in a header cell or a heading, where one may be the only text that names the row.
        const SKIPPED: &str = "script, style, template, select, textarea, svg, [contenteditable], [role=tooltip], \
            [aria-hidden=true]:not([role=gridcell] > *), \
            [class*=icon i]:not(:has(*), a), :is(button, [role=button]):not(th *, :is(h1, h2, h3, h4, h5, h6) *)";
        if dom::is(element, SKIPPED) || (self.skips_hidden && !dom::is_drawn(element)) {
            return;
        }
        let column = if dom::is(element, CELLS) { columns::column(element) } else { outer.column.clone() };
        let is_status = dom::is(element, "[class*=badge i], [class*=status i], [class*=chip i], [class*=pill i], time")
            || matches!(column.to_lowercase().as_str(), "status" | "state");
        let style = Piece {
            text: String::new(),
            is_title: outer.is_title
                || dom::is(element, "h1, h2, h3, h4, h5, h6, [role=heading], th, [role=rowheader], legend"),
            is_link: outer.is_link || tag == "a",
            is_status: outer.is_status || is_status,
            slot: if column.is_empty() { slot(element, &tag, &outer.slot) } else { column.clone() },
            column,
        };
        if tag == "img"
            && self.pieces.is_empty()
            && element.parent_element().is_some_and(|parent| names::visible_text(&parent).is_empty())
        {
            // An image's `alt` should name the card only if no better text does, so it gets the low rank of a status.
            self.run = dom::attribute(element, "alt");
            return self.cut(&Piece { is_status: true, ..style });
        }
        self.nodes(dom::drawn_children(element, &tag), &style, depth);
        self.cut(&style);
    }

    fn cut(&mut self, style: &Piece) {
        let text = clip(fold(&std::mem::take(&mut self.run)), LONGEST_PIECE);
        if text.chars().any(char::is_alphanumeric) && self.pieces.len() < MAX_PIECES {
            self.pieces.push(Piece { text, ..style.clone() });
        }
    }
}
