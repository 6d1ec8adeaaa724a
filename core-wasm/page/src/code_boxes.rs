//! A one-time code's row of boxes, each for one character. The row counts as one field.

use surefoot_core::credentials::asks_for_a_code;
use web_sys::Element;

use crate::{dom, names};

const BOX: &str = "input:is(:not([type]), [type=text i], [type=tel i], [type=number i], [type=password i])";
const COUNTS: std::ops::RangeInclusive<usize> = 4..=12;
/// A text around the row that is longer than this is about more than the row.
const LONGEST_PROMPT: usize = 600;

/// All the boxes of the row that this element is one of.
pub fn row_of(element: &Element) -> Option<Vec<Element>> {
    if !dom::is(element, BOX) || !is_for_one_character(element) {
        return None;
    }
    let inputs_in = |outer: &Element| -> Vec<Element> {
        let all = dom::roots(outer).into_iter().flat_map(|root| dom::select(&root, BOX));
        all.filter(|it| dom::is_visible(it) && is_for_one_character(it)).collect()
    };
    // The boxes may be in groups, as in "123-456", so the row is the widest set on the same line.
    let top = dom::rect(element).y;
    let sets = dom::self_and_ancestors(element).skip(1).take(5).map(|outer| (inputs_in(&outer), outer));
    let on_its_line = sets.take_while(|(boxes, _)| boxes.iter().all(|it| (dom::rect(it).y - top).abs() < 10.0));
    let (boxes, outer) = on_its_line.reduce(|best, next| if next.0.len() > best.0.len() { next } else { best })?;
    // A timesheet has rows of small boxes too, so something must say that these are for a code.
    let says_so = |it: &Element| {
        let own = ["autocomplete", "name", "id", "class", "aria-label"].map(|name| dom::attribute(it, name));
        dom::is(it, "[type=password i]") || own.iter().any(|text| asks_for_a_code(text))
    };
    let is_asked_for = || {
        let texts = dom::self_and_ancestors(&outer).take(5).map(|it| names::visible_text(&it));
        boxes.iter().all(|it| dom::attribute(it, "maxlength") == "1")
            && texts.take_while(|text| text.len() <= LONGEST_PROMPT).any(|text| asks_for_a_code(&text))
    };
    (COUNTS.contains(&boxes.len()) && (boxes.iter().chain([&outer]).any(says_so) || is_asked_for())).then_some(boxes)
}

/// Many boxes have no `maxlength`, so that a whole code can be pasted into them. Those are about as wide as high.
fn is_for_one_character(input: &Element) -> bool {
    let is_square = || Some(dom::rect(input)).is_some_and(|rect| rect.width <= rect.height * 1.6);
    dom::attribute(input, "maxlength") == "1" || is_square()
}
