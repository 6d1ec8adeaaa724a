//! Finds rows that have no element of their own, such as a line of a flat CSS grid or the text between two `<br>`s.

use std::iter::successors;

use surefoot_core::labels::names_an_action;
use surefoot_core::row_key::Piece;
use wasm_bindgen::JsCast;
use web_sys::{Element, Node};

use crate::reader::Reader;
use crate::{dom, pieces, roles};

/// How many siblings to each side are looked at.
const MAX_SIBLINGS: usize = 24;
const MAX_WORDS_IN_A_NAME: usize = 4;

/// Returns the texts of the control's siblings that are on the same line.
pub fn pieces(control: &Element) -> Vec<Piece> {
    let cell = cell_of(control);
    let is_on_line = |node: &Node| {
        node.dyn_ref::<Element>().is_none_or(|other| !dom::is(other, "br") && is_on_same_line(other, &cell))
    };
    let side =
        |step: fn(&Node) -> Option<Node>| successors(step(&cell), step).take(MAX_SIBLINGS).take_while(is_on_line);
    let mut nodes: Vec<Node> = side(Node::previous_sibling).collect();
    nodes.reverse();
    [nodes, side(Node::next_sibling).collect()].into_iter().flat_map(pieces::of_nodes).collect()
}

/// Returns the controls with the same tag, kind and label on the other lines.
pub fn others<'a>(reader: &'a Reader, control: &'a Element) -> impl Iterator<Item = Element> + 'a {
    let (cell, words) = (cell_of(control), reader.words(control));
    let siblings = dom::nearest_siblings(&cell, MAX_SIBLINGS);
    siblings.filter_map(move |sibling| {
        let inner =
            successors(Some(sibling), only_child).take(3).find(|inner| inner.local_name() == control.local_name())?;
        (reader.words(&inner) == words
            && reader.kind(&inner) == reader.kind(control)
            && !is_on_same_line(&inner, control))
        .then_some(inner)
    })
}

/// Returns the name next to an action control that is in no row, such as "Alice" beside "Remove" in a list of one item.
/// Returns an empty string if there is none.
pub fn beside(control: &Element, label: &str) -> String {
    let is_a_name = |piece: &Piece| {
        piece.is_stable_text()
            && !piece.is_link
            && !piece.text.ends_with(['.', ':', '?', '!'])
            && piece.text.split(' ').count() <= MAX_WORDS_IN_A_NAME
    };
    let first = names_an_action(label).then(|| pieces(control).into_iter().next()).flatten();
    first.filter(is_a_name).map(|piece| piece.text).unwrap_or_default()
}

/// Returns the control's outermost wrapper that contains nothing else, or the control itself.
fn cell_of(control: &Element) -> Element {
    let wrapper = |inner: &Element| {
        inner.parent_element().filter(|outer| only_child(outer).is_some() && !dom::is(outer, "body, li, td"))
    };
    successors(Some(control.clone()), wrapper).take(3).last().unwrap_or_else(|| control.clone())
}

fn only_child(outer: &Element) -> Option<Element> {
    let child =
        outer.first_element_child().filter(|_| outer.child_element_count() == 1 && !dom::is(outer, roles::CONTROLS))?;
    let mut nodes = successors(outer.first_child(), Node::next_sibling);
    nodes.all(|node| node.node_type() != Node::TEXT_NODE || dom::text_content(&node).is_empty()).then_some(child)
}

fn is_on_same_line(a: &Element, b: &Element) -> bool {
    let (a, b) = (dom::rect(a), dom::rect(b));
    a.area() == 0.0 || (a.centre().y - b.centre().y).abs() < a.height.max(b.height) / 2.0
}
