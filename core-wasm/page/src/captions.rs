//! Finds the text beside an element that serves as its label.

use std::iter::successors;

use surefoot_core::escape::css_identifier;
use surefoot_core::fingerprint::Kind;
use surefoot_core::words::{identifier_words, is_volatile};
use wasm_bindgen::JsCast;
use web_sys::{Element, Node};

use crate::{dom, names, reader, roles};

const MAX_LEVELS_TO_A_LABEL: usize = 7;

/// Returns the nearby text that a user would read as the label of an unlabelled element.
pub fn caption(element: &Element, kind: Kind) -> String {
    if let Some(caption) = caption_below(element).filter(|_| kind == Kind::Content) {
        return caption;
    }
    let follows = matches!(kind, Kind::Checkbox | Kind::Radio);
    let step = if follows { Node::next_sibling } else { Node::previous_sibling };
    for (depth, branch) in dom::self_and_ancestors(element).take(4).enumerate() {
        for sibling in successors(step(&branch), step).take(6) {
            let neighbour = sibling.dyn_ref::<Element>();
            let text = match neighbour {
                Some(other) if dom::is(other, "script, style") || !dom::is_rendered(other) => continue,
                Some(other) if dom::is(other, roles::CONTROLS) || dom::select_first(other, roles::FIELDS).is_some() => {
                    return String::new();
                }
                Some(other) => names::visible_text(other),
                None if sibling.node_type() == Node::TEXT_NODE => dom::text_content(&sibling),
                None => continue,
            };
            if !text.chars().any(char::is_alphanumeric) {
                continue;
            }
            // Any text can precede other text, so plain content needs evidence of a caption, such as a
            // colon or a `<dt>`.
            let is_marked = text.ends_with(':')
                || neighbour.is_some_and(|other| dom::is(other, "dt, th, td, label, [class*=label i]"));
            let is_a_pair = depth == 0
                && dom::parent(&branch)
                    .is_some_and(|pair| pair.child_element_count() <= 2 && !dom::is(&pair, "body, main"));
            let is_heading = neighbour.is_some_and(|other| dom::is(other, roles::HEADINGS));
            let fits = (kind != Kind::Content || is_marked || is_a_pair) && !is_heading && !is_volatile(&text);
            return if fits && text.chars().count() <= 60 { text } else { String::new() };
        }
        if dom::is(&branch, "tr, li, form, fieldset") {
            break;
        }
    }
    String::new()
}

/// A tooltip's library moves the `title` into a data attribute, so that the browser does not show it too.
pub fn tooltip(control: &Element) -> String {
    let names = control.get_attribute_names().to_vec().into_iter().filter_map(|name| name.as_string());
    let mut holders =
        names.filter(|name| ["-title", "-tooltip", "-tooltip-content"].iter().any(|end| name.ends_with(end)));
    let is_short = |text: &String| (1..=40).contains(&text.chars().count());
    holders.find_map(|name| control.get_attribute(&name).filter(is_short)).unwrap_or_default()
}

/// What a person would call a control that has no words of its own: the one label in its part of the form, or else the
/// text that a dropdown shows.
pub fn known_as(control: &Element, kind: Kind) -> String {
    let is_another =
        |other: &Element| !dom::contains(other, control) && !dom::contains(control, other) && dom::is_visible(other);
    let has_no_other_field = |outer: &Element| {
        dom::select(outer, roles::FIELDS).iter().all(|field| !is_another(field) || dom::rect(field).width <= 2.0)
    };
    let parts =
        dom::self_and_ancestors(control).take(MAX_LEVELS_TO_A_LABEL).take_while(|outer| !dom::is(outer, "body, form"));
    // A label inside the control belongs to its menu.
    let labels_in =
        |part: Element| dom::select(&part, "label").into_iter().filter(|it| !dom::contains(control, it)).collect();
    let labels: Option<Vec<Element>> =
        parts.take_while(has_no_other_field).map(labels_in).find(|it: &Vec<_>| !it.is_empty());
    let takes_a_value = kind != Kind::Button || dom::is(control, "[role=combobox]");
    let text = match labels.as_deref() {
        Some([label]) if takes_a_value => dom::without(control, || names::visible_text(label)),
        _ if kind == Kind::Button && takes_a_value => names::text_on_screen(control),
        _ => String::new(),
    };
    if text.chars().count() <= 40 { text } else { String::new() }
}

/// Names a shape that its part of a diagram has twice, by what its group's class adds to its own: "output" for a
/// `port` in a `port-output`.
pub fn of_shape(shape: &Element) -> String {
    let own = reader::classes(shape);
    let css = own.iter().map(|class| format!(".{}", css_identifier(class))).collect::<String>();
    let is_twice = |group: &Element| {
        let part = group.parent_element().filter(|part| !own.is_empty() && !dom::text_content(part).is_empty());
        dom::text_content(group).is_empty() && part.is_some_and(|part| dom::select(&part, &css).len() > 1)
    };
    let group = shape.parent_element().filter(is_twice).map(|group| reader::classes(&group)).unwrap_or_default();
    let known = identifier_words(&own.join(" "));
    let added = identifier_words(group.first().map_or("", String::as_str)).into_iter().filter(|it| !known.contains(it));
    added.collect::<Vec<_>>().join(" ")
}

/// Returns the caption that follows a number, as on a dashboard tile with "42" above "Open orders".
fn caption_below(figure: &Element) -> Option<String> {
    let pair =
        figure.parent_element().filter(|pair| pair.child_element_count() == 2 && !dom::is(pair, "body, main, tr"))?;
    let (own, caption) = (names::visible_text(figure), names::visible_text(&figure.next_element_sibling()?));
    let is_a_figure = own.starts_with(|c: char| !c.is_alphabetic()) && dom::text_content(&pair).starts_with(&own);
    (is_a_figure && !is_volatile(&caption) && caption.chars().count() <= 60).then_some(caption)
}
