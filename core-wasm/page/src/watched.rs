//! Watches filled fields until the next click or key, because a page may rewrite a field when it loses the focus.

use surefoot_core::field_value::holds;
use surefoot_core::probe::{Entry, Rewritten};
use web_sys::Element;

use crate::{dom, fields};

/// Search and autocomplete fields are not watched, because the page is expected to replace or clear their text.
const AUTOCOMPLETE_FIELDS: &str =
    "[role=combobox], [role=combobox] *, [role=searchbox], [aria-autocomplete], [list], [type=search i]";

#[derive(Default)]
pub struct WatchedFields(Vec<Field>);

struct Field {
    id: u32,
    element: Element,
    accepted: Vec<String>,
    /// The field's value when the watch began, which in a replay is before it is filled.
    before: String,
    /// Whether the field has kept its value while unfocused. After that the page may recalculate it from another field,
    /// and only emptying it or restoring `before` counts as a rewrite.
    is_settled: bool,
    /// Whether the current input committed the field, by moving the focus away or by pressing Enter.
    is_committed: bool,
}

impl WatchedFields {
    pub fn add(&mut self, id: u32, element: &Element, accepted: Vec<String>) {
        self.remove(id, element);
        if dom::is(element, "select") || (dom::is(element, "input, textarea") && !dom::is(element, AUTOCOMPLETE_FIELDS))
        {
            let (element, before) = (element.clone(), shown(element));
            self.0.push(Field { id, element, accepted, before, is_settled: false, is_committed: false });
        }
    }

    pub fn remove(&mut self, id: u32, element: &Element) {
        self.0.retain(|field| field.id != id && field.element != *element);
    }

    pub fn has(&self, element: &Element) -> bool {
        self.0.iter().any(|field| field.element == *element)
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    pub fn accept(&mut self, element: &Element, value: String) {
        self.0
            .iter_mut()
            .filter(|field| field.element == *element)
            .for_each(|field| field.accepted.push(value.clone()));
    }

    /// Marks the field as committed. Call this before the page handles `change` or `focusout`. If the value already
    /// differs, the input itself changed it, as a click on a suggestion does, and the field is no longer watched.
    pub fn commit(&mut self, element: &Element) {
        self.0.retain_mut(|field| {
            let is_first = field.element == *element && !std::mem::replace(&mut field.is_committed, true);
            !is_first || field.holds()
        });
    }

    /// The fields that no longer hold their values. Each is reported once for each new value.
    pub fn rewritten(&mut self, only_committed: bool) -> Vec<Rewritten> {
        self.0.retain_mut(Field::is_still_there);
        let mut found = Vec::new();
        for field in self.0.iter_mut().filter(|field| field.is_committed || !only_committed) {
            let value = shown(&field.element);
            if field.holds() {
                field.is_settled |= dom::focused().as_ref() != Some(&field.element);
            } else if (!field.is_settled || value.is_empty() || value == field.before)
                && !field.is_split_across_inputs(&value)
            {
                found.push(Rewritten {
                    id: field.id,
                    value: value.clone(),
                    is_secret: fields::is_secret(&field.element),
                });
                field.accepted.push(value);
            }
        }
        found
    }
}

impl Field {
    fn holds(&self) -> bool {
        let (value, is_a_list) = (shown(&self.element), fields::entry(&self.element) == Some(Entry::List));
        self.accepted.iter().any(|text| if is_a_list { *text == value } else { holds(&value, text) })
    }

    /// Whether the field is still visible. If the page re-rendered it, switches to the element that replaced it.
    fn is_still_there(&mut self) -> bool {
        if !self.element.is_connected() {
            let all = dom::roots(&dom::document())
                .into_iter()
                .flat_map(|root| dom::select(&root, &self.element.local_name()));
            let key = |element: &Element| ["id", "name", "aria-label"].map(|name| dom::attribute(element, name));
            let own = key(&self.element);
            let like: Vec<Element> =
                all.filter(|other| key(other) == own && own.iter().any(|it| !it.is_empty())).collect();
            let [only] = &like[..] else { return false };
            self.element = only.clone();
        }
        dom::is_visible(&self.element)
    }

    /// Whether the text was spread over several inputs, as with a one-time code where each box takes a
    /// character or two.
    fn is_split_across_inputs(&self, value: &str) -> bool {
        let is_in_the_next = dom::focused().is_some_and(|now| now != self.element && dom::is(&now, "input"));
        let is_full = dom::attribute(&self.element, "maxlength").parse() == Ok(value.chars().count());
        let spelt = || {
            let boxes = dom::self_and_ancestors(&self.element).take(4).map(|outer| dom::select(&outer, "input"));
            boxes.map(|boxes| boxes.iter().skip_while(|it| **it != self.element).map(shown).collect::<String>())
        };
        (is_in_the_next || is_full)
            && !value.is_empty()
            && self.accepted.iter().any(|text| text.starts_with(value) && spelt().any(|all| all.starts_with(text)))
    }
}

/// Returns the field's value or, for a `<select>`, the labels of its selected options.
pub fn shown(element: &Element) -> String {
    match fields::entry(element) {
        Some(Entry::List) => {
            fields::chosen(element).into_iter().filter_map(|it| it.label).collect::<Vec<_>>().join(", ")
        }
        _ => fields::value(element).unwrap_or_default(),
    }
}
