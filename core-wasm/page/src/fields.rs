//! Reads and sets the values of form fields, and detects the fields that hold secrets.

use std::cell::RefCell;

use js_sys::{Reflect, WeakSet};
use surefoot_core::credentials::{looks_like_a_secret, names_a_password, names_a_secret};
use surefoot_core::flow::{SelectMode, SelectOption};
use surefoot_core::probe::{Caret, Entry, NotYet, Reading};
use surefoot_core::words::fold;
use wasm_bindgen::JsCast;
use web_sys::{
    Element, Event, EventInit, HtmlElement, HtmlFormElement, HtmlInputElement, HtmlOptionElement, HtmlSelectElement,
    HtmlTextAreaElement,
};

use crate::{code_boxes, code_editor, dom, editor, labels, names, roles};

thread_local! {
    /// Fields that have been seen to hold a password. A "Show password" button turns them into plain text fields.
    static ONCE_SECRET: WeakSet = WeakSet::new();
    /// The ids and names of those fields, for pages that show the password by replacing the field with a new element.
    static ONCE_SECRET_NAMES: RefCell<Vec<[String; 2]>> = const { RefCell::new(Vec::new()) };
}

pub fn read(element: &Element) -> Reading {
    let shown = element
        .dyn_ref::<HtmlElement>()
        .filter(|_| dom::shadow_root(element).is_none() && !dom::is(element, "input, textarea, :has(slot)"));
    Reading {
        shown_text: shown.map(|shown| fold(&shown.inner_text())),
        text: if dom::is(element, "input, textarea") {
            fold(&value(element).unwrap_or_default())
        } else {
            names::visible_text(element)
        },
        value: value(element),
        entry: entry(element),
        checked: checked(element),
        chosen: match element.local_name().as_str() {
            "select" => chosen(element).into_iter().filter_map(|option| option.label).collect(),
            _ => Vec::new(),
        },
        is_editable: !dom::is(element, ":disabled, [readonly]"),
        focused: dom::focused().is_some_and(|focused| dom::contains(element, &focused)),
        is_secret: is_secret(element),
        is_password: is_password(element),
        is_editor: roles::is_editor(element),
        takes_code: code_editor::takes_code(element),
        takes_files: takes_files(element),
        code_boxes: code_boxes::row_of(element).iter().flatten().filter_map(value).collect(),
        rect: labels::visible_parts(element).first().map(dom::rect),
    }
}

pub fn value(element: &Element) -> Option<String> {
    match element.local_name().as_str() {
        "input" => element.dyn_ref().map(HtmlInputElement::value),
        "textarea" if let Some(frame) = code_editor::frame(element) => Some(code_editor::text(&frame)),
        "textarea" => element.dyn_ref().map(HtmlTextAreaElement::value),
        "select" => element.dyn_ref().map(HtmlSelectElement::value),
        _ if roles::is_editor(element) => Some(editor::text(element)),
        _ => None,
    }
}

/// Returns an attribute as written in the markup. Live state (`value`, `checked`, `selected`, `disabled`) and names
/// that are not attributes are read from the DOM property.
pub fn attribute(element: &Element, name: &str) -> Option<String> {
    let property = || {
        let value = Reflect::get(element, &name.into()).ok()?;
        let number = || value.as_f64().map(|number| number.to_string());
        value.as_string().or_else(number).or_else(|| value.as_bool().filter(|it| *it).map(|it| it.to_string()))
    };
    match name {
        "checked" | "selected" | "disabled" => property(),
        "style" => Reflect::get(&Reflect::get(element, &name.into()).ok()?, &"cssText".into()).ok()?.as_string(),
        "value" => property().or_else(|| element.get_attribute(name)),
        _ => element.get_attribute(name).or_else(|| property().filter(|text| !text.is_empty())),
    }
}

pub fn entry(element: &Element) -> Option<Entry> {
    match (element.local_name().as_str(), roles::input_type(element).as_str()) {
        ("select", _) => Some(Entry::List),
        ("input", "date" | "time" | "datetime-local" | "month" | "week" | "color" | "range") => Some(Entry::Direct),
        ("input", "button" | "submit" | "reset" | "image" | "file" | "checkbox" | "radio" | "hidden") => None,
        ("input" | "textarea", _) => Some(Entry::Keys),
        _ => roles::is_editor(element).then_some(Entry::Keys),
    }
}

pub fn checked(element: &Element) -> Option<bool> {
    if dom::is(element, "input[type=checkbox i], input[type=radio i]") {
        return element.dyn_ref().map(HtmlInputElement::checked);
    }
    dom::attribute(element, "aria-checked").parse().ok()
}

/// Whether the field's value must be kept out of flows and screenshots.
pub fn is_secret(element: &Element) -> bool {
    // A label of more than six words is a sentence, which may mention a secret without asking for one.
    let is_named_so = || {
        let attributes = ["name", "id", "placeholder", "aria-label"].map(|name| dom::attribute(element, name));
        let mut names = attributes.into_iter().chain([names::label(element)]);
        names.any(|name| name.split_whitespace().count() <= 6 && names_a_secret(&name))
    };
    let may_hold_one = || dom::is(element, "input:not([type=email i], [type=search i], [type=url i]), textarea");
    is_password(element)
        || (entry(element) == Some(Entry::Keys)
            && may_hold_one()
            && (dom::is(element, "[autocomplete*=cc-number i]")
                || is_named_so()
                || code_boxes::row_of(element).is_some()
                || value(element).is_some_and(|value| looks_like_a_secret(&value))))
}

fn is_password(element: &Element) -> bool {
    const MARKED: &str = "input:is([type=password i], [autocomplete*=password i], [autocomplete*=one-time-code i], [autocomplete*=cc-csc i])";
    let is_named_so = || {
        let names = names_of(element);
        names.iter().any(|name| names_a_password(name)) || ONCE_SECRET_NAMES.with_borrow(|known| known.contains(&names))
    };
    let is_drawn_as_dots = || !matches!(dom::style(element, "-webkit-text-security").as_str(), "" | "none");
    let is_password = ONCE_SECRET.with(|known| known.has(element))
        || (entry(element) == Some(Entry::Keys) && (dom::is(element, MARKED) || is_named_so() || is_drawn_as_dots()));
    if is_password {
        keep_secret(element);
    }
    is_password
}

pub fn keep_secret(element: &Element) {
    ONCE_SECRET.with(|known| known.add(element));
    let names = names_of(element);
    ONCE_SECRET_NAMES.with_borrow_mut(|known| {
        if names.iter().any(|name| !name.is_empty()) && !known.contains(&names) {
            known.push(names);
        }
    });
}

fn names_of(field: &Element) -> [String; 2] {
    ["id", "name"].map(|name| dom::attribute(field, name))
}

pub fn focus(element: &Element, caret: Caret) -> Result<(), NotYet> {
    if let Caret::InBox(index) = caret {
        let row = code_boxes::row_of(element).unwrap_or_default();
        return focus(row.get(index).ok_or(NotYet::Detached)?, Caret::Around);
    }
    let has_focus = || dom::focused().is_some_and(|focused| dom::contains(element, &focused));
    // An empty editor may hold formatting for the next typed text, and setting a new selection would drop it.
    if has_focus() && value(element).is_some_and(|value| value.is_empty()) {
        return Ok(());
    }
    // Key events reach the page wherever the focus is, so the page itself needs no focusing.
    if dom::is(element, "html, body") && !roles::is_editor(element) {
        return Ok(());
    }
    let _ = element.dyn_ref::<HtmlElement>().ok_or(NotYet::Unfocusable)?.focus();
    if !has_focus() {
        return Err(NotYet::Unfocusable);
    }
    let selection = dom::window().get_selection().ok().flatten();
    match (caret, element.dyn_ref::<HtmlInputElement>(), element.dyn_ref::<HtmlTextAreaElement>()) {
        (Caret::Anywhere | Caret::InBox(_), ..) => {}
        (Caret::Around, Some(input), _) => input.select(),
        (Caret::Around, _, Some(area)) => area.select(),
        (Caret::Around, ..) => drop(selection.map(|selection| selection.select_all_children(element))),
        (Caret::End, None, None) => editor::move_to_end(element),
        // Not every type of field has `setSelectionRange`.
        (Caret::End, ..) => drop(selection.map(|selection| selection.modify("move", "forward", "documentboundary"))),
    }
    Ok(())
}

pub fn set_value(element: &Element, value: &str) -> Result<(), NotYet> {
    let input = element.dyn_ref::<HtmlInputElement>().ok_or_else(|| NotYet::NotA("a field".to_owned()))?;
    let _ = input.focus();
    input.set_value(value);
    announce_change(element);
    Ok(())
}

pub fn set_html(element: &Element, html: &str) -> Result<(), NotYet> {
    let editor = element.dyn_ref::<HtmlElement>().filter(|editor| editor.is_content_editable());
    let _ = editor.ok_or_else(|| NotYet::NotA("editable".to_owned()))?.focus();
    element.set_inner_html(html);
    announce_change(element);
    Ok(())
}

/// Selects an `<option>` of a visible `<select>`, as a click on it would. Returns false for any other element.
pub fn pick_option(element: &Element) -> bool {
    let option = element.dyn_ref::<HtmlOptionElement>().filter(|_| !dom::is(element, ":disabled"));
    let list = element.closest("select").ok().flatten().filter(dom::is_visible);
    let Some((option, list)) = option.zip(list) else { return false };
    if !option.selected() {
        option.set_selected(true);
        announce_change(&list);
    }
    true
}

pub fn chosen(select: &Element) -> Vec<SelectOption> {
    let chosen = options(select).into_iter().filter(HtmlOptionElement::selected);
    chosen.map(|option| SelectOption::new(Some(fold(&option.label())), Some(option.value()))).collect()
}

/// Selects the `wanted` options, and returns all that are selected afterwards. `on_chosen` is called before the `input`
/// and `change` events are dispatched.
pub fn choose(
    element: &Element,
    wanted: &[SelectOption],
    mode: SelectMode,
    on_chosen: impl Fn(),
) -> Result<Vec<SelectOption>, NotYet> {
    let select = element.dyn_ref::<HtmlSelectElement>().ok_or_else(|| NotYet::NotA("a list".to_owned()))?;
    let all = options(element);
    let find = |wanted: &SelectOption| {
        let usable = || all.iter().filter(|option| !dom::is(option, ":disabled"));
        let has_label = |option: &&HtmlOptionElement| Some(fold(&option.label())) == wanted.label;
        let has_value = |option: &&HtmlOptionElement| Some(option.value()) == wanted.value;
        // A value with digits is a record id or an index, so it may now belong to a different option. Such a value is
        // not enough when the label does not match.
        let value_decides = wanted.label.is_none()
            || wanted.value.as_ref().is_some_and(|value| !value.is_empty() && !surefoot_core::words::has_digit(value));
        let found = usable().filter(has_label).find(has_value).or_else(|| usable().find(has_label));
        let is_named = |option: &&HtmlOptionElement| {
            Some(option.id()) == wanted.id || u32::try_from(option.index()).ok() == wanted.index
        };
        found
            .or_else(|| usable().find(has_value).filter(|_| value_decides))
            .or_else(|| usable().find(is_named).filter(|_| wanted.label.is_none() && wanted.value.is_none()))
            .ok_or_else(|| NotYet::NoOption(wanted.describe()))
    };
    let picked = wanted.iter().map(find).collect::<Result<Vec<_>, _>>()?;
    if (picked.len() > 1 || mode == SelectMode::Remove) && !select.multiple() {
        return Err(NotYet::NotA("a list that takes several choices".to_owned()));
    }
    let _ = select.focus();
    if mode == SelectMode::Replace {
        select.set_selected_index(-1);
    }
    picked.iter().for_each(|option| option.set_selected(mode != SelectMode::Remove));
    let now = chosen(element);
    on_chosen();
    announce_change(element);
    Ok(now)
}

pub fn submit(element: &Element) -> Result<(), NotYet> {
    let form = element.closest("form").ok().flatten().ok_or_else(|| NotYet::NotA("a form or in one".to_owned()))?;
    form.unchecked_ref::<HtmlFormElement>()
        .request_submit()
        .map_err(|_| NotYet::NotA("a form that can be submitted".to_owned()))
}

fn options(select: &Element) -> Vec<HtmlOptionElement> {
    dom::select(select, "option").into_iter().map(JsCast::unchecked_into).collect()
}

pub fn announce_change(element: &Element) {
    for name in ["input", "change"] {
        let options = EventInit::new();
        options.set_bubbles(true);
        options.set_composed(name == "input");
        let _ = Event::new_with_event_init_dict(name, &options).and_then(|event| element.dispatch_event(&event));
    }
}

pub fn takes_files(element: &Element) -> bool {
    dom::is(element, "input[type=file i]")
}
