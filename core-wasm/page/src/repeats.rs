//! Tells whether an element is one of several that are built alike, as rows and cards are.

use std::rc::Rc;

use surefoot_core::fingerprint::Kind;
use surefoot_core::words::without_digits;
use web_sys::Element;

use crate::pieces::CELLS;
use crate::reader::Reader;
use crate::{captions, dom, reader, roles};

/// Whether a sibling of `outer` contains the same control as `element`, which makes both of them items of one list.
pub fn repeats(reader: &Reader, outer: &Element, element: &Element) -> bool {
    let tag = outer.local_name();
    let siblings = dom::nearest_siblings(outer, 2);
    // A hidden sibling is another state of the same thing, such as a closed menu or a toolbar for selected rows.
    let is_a_peer =
        |sibling: &Element| sibling.local_name() == tag && (dom::is_visible(sibling) || !dom::is_visible(outer));
    let mut siblings = siblings.filter(is_a_peer).peekable();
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
        let css = format!(".{}", surefoot_core::escape::css_identifier(&own));
        return siblings.any(|sibling| is_alike(&sibling) && dom::select_first(&sibling, &css).is_some());
    }
    // Titled parts of a page, such as a billing and a shipping address, are sections and not list items.
    if dom::is(outer, "fieldset, section, form, details, [role=group], [role=tabpanel], [role=region]") {
        return false;
    }
    let own = signature(reader, element);
    // Unlabelled fields all look the same, so the parts around them must be alike too.
    let is_once_in =
        |part: &Element| signatures(reader, part, element).iter().filter(|other| **other == own).count() == 1;
    let is_unlabelled_field =
        reader.words(element).is_empty() && !matches!(reader.kind(element), Kind::Button | Kind::Checkbox);
    siblings.any(|sibling| {
        signatures(reader, &sibling, element).contains(&own)
            && (!is_unlabelled_field || (is_alike(&sibling) && is_once_in(&sibling)))
    })
}

/// Whether the element is a list item and not just a card-styled container. It must not look like a form or a whole
/// page, and must have list markup, a similar sibling or a heading.
pub(crate) fn is_one_of_several(item: &Element) -> bool {
    let has_like = |element: &Element| {
        let class = reader::classes(element).into_iter().next();
        let mut siblings = dom::nearest_siblings(element, 2);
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
        let same_tag = dom::select(row, &surefoot_core::escape::css_identifier(&like.local_name()));
        let clickable = same_tag.iter().take(MAX_CONTROLS_IN_A_ROW).filter(|other| &*reader.role(other) == "clickable");
        return clickable
            .map(|other| signature(reader, other))
            .chain(control_signatures(reader, row).to_vec())
            .collect();
    }
    control_signatures(reader, row)
}

/// Returns the signatures of the row's elements that match `roles::CONTROLS`.
fn control_signatures(reader: &Reader, row: &Element) -> Rc<[String]> {
    reader.signatures.get_or(row, || {
        let controls: Vec<Element> =
            dom::roots(row).iter().flat_map(|root| dom::select(root, roles::CONTROLS)).collect();
        let controls = if controls.len() > MAX_CONTROLS_IN_A_ROW { &[][..] } else { &controls };
        controls.iter().map(|control| signature(reader, control)).collect()
    })
}

fn signature(reader: &Reader, control: &Element) -> String {
    let words = reader.words(control);
    let kind = reader.kind(control);
    // Unlabelled fields count as the same only if their `name`s match apart from digits or, without
    // names, their captions, ids and classes do.
    let hint = match kind {
        _ if !words.is_empty() => String::new(),
        Kind::Button | Kind::Checkbox | Kind::Radio => reader::classes(control).concat(),
        _ => match without_digits(&dom::attribute(control, "name")) {
            name if name.is_empty() => {
                captions::caption(control, kind)
                    + &without_digits(&dom::attribute(control, "id"))
                    + &reader::classes(control).concat()
            }
            name => name,
        },
    };
    format!("{} {words} {hint}", kind.noun())
}

const MAX_CONTROLS_IN_A_ROW: usize = 40;
