//! Finds the items of a list that is marked as clickable only as a whole.
//!
//! A page may put one pointer cursor or one `onclick` on a list, and work out the row from the event. Taking the list
//! for the control would lose which row was clicked.

use web_sys::Element;

use crate::dom;

const LISTS: &str = "ul, ol, menu, tbody, [role=list], [role=rowgroup]";
const ITEMS: &str = "li, [role=listitem]";
const ROWS: &str = "tr, [role=row]";

/// Whether the element is built as one of a list's items. This reads no styles, so it is the test to make first.
pub fn may_be_an_item(element: &Element) -> bool {
    dom::is(element, ITEMS) || dom::is(element, ROWS) || alike_siblings(element).next().is_some()
}

/// Whether the element is an item of its own inside `clickable`, and not a line of the one thing that `clickable` shows.
pub fn is_an_item_in(element: &Element, clickable: &Element) -> bool {
    let is_a_record =
        || dom::is(clickable, ITEMS) || dom::is(clickable, ROWS) || alike_siblings(clickable).next().is_some();
    let is_in_a_list = dom::is(clickable, LISTS) || !is_a_record();
    if !has_text(element) {
        false
    } else if dom::is(element, ITEMS) {
        // In a tree or a menu, an item holds the items below it.
        is_in_a_list || dom::is(clickable, ITEMS)
    } else if dom::is(element, ROWS) {
        // A table that only lays out a button has no header, and text in one row.
        let has_header = || dom::select_first(clickable, "th, [role=columnheader]").is_some();
        is_in_a_list
            && !dom::is(element, "thead *")
            && (dom::is(clickable, LISTS)
                || dom::nearest_siblings(element, 2).any(|row| has_text(&row))
                || has_header())
    } else {
        // Alike elements side by side are the cells of one row, unless each is a tile with several texts.
        let (own, is_a_tile) = (dom::rect(element), has_several_texts(element));
        let is_on_another_line = |other: Element| (dom::rect(&other).y - own.y).abs() >= own.height / 2.0;
        let mut between = dom::self_and_ancestors(element).skip(1).take_while(|outer| outer != clickable);
        is_in_a_list
            && !dom::is(element, "td, th, [role=cell], [role=gridcell]")
            && !between.any(|outer| dom::is(&outer, ITEMS) || dom::is(&outer, ROWS) || is_repeated(&outer))
            && (is_a_tile || alike_siblings(element).any(is_on_another_line))
    }
}

fn is_repeated(element: &Element) -> bool {
    has_several_texts(element) && alike_siblings(element).next().is_some()
}

/// The nearest siblings that have text, and the element's tag and first class.
fn alike_siblings(element: &Element) -> impl Iterator<Item = Element> {
    let class = first_class(element);
    let nearby = class.is_some().then(|| dom::nearest_siblings(element, 2)).into_iter().flatten();
    nearby.filter(move |other| {
        other.local_name() == element.local_name() && first_class(other) == class && has_text(other)
    })
}

fn first_class(element: &Element) -> Option<String> {
    dom::attribute(element, "class").split_whitespace().next().map(str::to_owned)
}

fn has_several_texts(element: &Element) -> bool {
    dom::child_elements(element).filter(has_text).nth(1).is_some()
}

fn has_text(element: &Element) -> bool {
    !dom::text_content(element).is_empty()
}
