//! Takes an element's fingerprint.

use std::rc::Rc;

use surefoot_core::fingerprint::{CODE, Fingerprint, Kind, Row};
use surefoot_core::probe::Purpose;
use surefoot_core::words::{clip, fold};
use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlButtonElement, HtmlInputElement};

use crate::reader::{LONGEST_TEXT, Reader, classes, drop_badge, form_name, icon, link};
use crate::{captions, code_editor, columns, dom, labels, lines, names, pieces, roles, rows, surroundings};

impl Reader {
    /// Returns the element's fingerprint without look-alikes, neighbours or a row key, which only a
    /// recorded target needs.
    pub fn fingerprint(&self, element: &Element) -> Fingerprint {
        let mut fingerprint = self.own_fingerprint(element);
        let face = labels::visible_parts(element).into_iter().next();
        fingerprint.rect =
            face.map(|face| dom::rect(&face).moved_by(dom::scroll_offset()).rounded()).unwrap_or_default();
        fingerprint.path = self.path(element).to_string();
        fingerprint.dialog = surroundings::dialog(self, element).map(|title| title.to_string());

        let row = rows::find(self, element, &fingerprint);
        fingerprint.sections = surroundings::sections(self, element, row.as_ref().and_then(|row| row.element.as_ref()));
        fingerprint.row = row.map(|row| row.to_row());
        if fingerprint.row.is_none() && fingerprint.kind() == Kind::Button {
            fingerprint.beside = lines::beside(element, fingerprint.wording());
        }
        if self.inspect_options.purpose == Purpose::ReadText {
            let read = names::visible_text(element);
            fingerprint.sections.retain(|title| *title != read);
            fingerprint.dialog.iter_mut().filter(|title| **title == read).for_each(String::clear);
        }
        fingerprint
    }

    /// Returns only the element's row, for callers that do not need the rest of its context.
    pub fn row(&self, element: &Element, own: &Fingerprint) -> Option<Row> {
        rows::find(self, element, own).map(|row| row.to_row())
    }

    /// Returns the element's own attributes and wording, without its context on the page, which is much slower to read.
    pub fn own_fingerprint(&self, element: &Element) -> Fingerprint {
        let attribute = |name| clip(fold(&dom::attribute(element, name)), LONGEST_TEXT);
        let (kind, role, input_type) = (self.kind(element), self.role(element).to_string(), roles::input_type(element));
        let input_type = if code_editor::takes_code(element) { CODE.to_owned() } else { input_type };
        let has_fixed_value =
            matches!(kind, Kind::Button | Kind::Checkbox | Kind::Radio) && dom::is(element, "input, button");
        let mut fingerprint = Fingerprint {
            tag: element.local_name(),
            placeholder: attribute("placeholder"),
            field_name: attribute("name"),
            // The value of an `<input>` button is its label, so it is not stored as a value.
            value: if has_fixed_value && !(kind == Kind::Button && dom::is(element, "input")) {
                attribute("value")
            } else {
                String::new()
            },
            id: attribute("id"),
            classes: classes(element),
            test_id: self.test_id(element).map(|(_, value)| value).unwrap_or_default(),
            link: link(element),
            form: self.form(element),
            icon: if matches!(kind, Kind::Button | Kind::Content) { icon(element) } else { String::new() },
            column: columns::column(element),
            shadow: std::iter::successors(dom::host(element), dom::host).map(|host| host.local_name()).collect(),
            language: dom::document().document_element().map(|root| dom::attribute(&root, "lang")).unwrap_or_default(),
            opens_a_menu: kind == Kind::Button && dom::is(element, roles::MENU_OPENERS),
            role,
            input_type,
            ..Fingerprint::default()
        };
        fingerprint.shadow.reverse();
        self.add_wording(element, &mut fingerprint);
        fingerprint
    }

    fn add_wording(&self, element: &Element, fingerprint: &mut Fingerprint) {
        let kind = fingerprint.kind();
        let shows_its_value = self.inspect_options.purpose == Purpose::ReadText || fingerprint.role == "combobox";
        fingerprint.label = clip(names::label(element), LONGEST_TEXT);
        fingerprint.name = clip(self.name(element).to_string(), LONGEST_TEXT);
        if shows_its_value && fingerprint.placeholder.is_empty() {
            fingerprint.name = fingerprint.label.clone();
        } else if matches!(kind, Kind::Button | Kind::Content) && !dom::is(element, "html, body, main, form") {
            let read = if kind == Kind::Button { names::text_on_screen } else { names::visible_text };
            fingerprint.text = clip(read(element), LONGEST_TEXT);
            // A card or row that is one big control is named by its leading text. The rest of its text is data.
            if fingerprint.label.is_empty() && pieces::is_composite(self, element) {
                fingerprint.name = pieces::lead(self, element).unwrap_or_default();
            }
            if kind == Kind::Button {
                drop_badge(element, [&mut fingerprint.name, &mut fingerprint.text]);
            }
        }
        // The hidden input of a code editor is named by its library, for screen readers.
        if code_editor::frame(element).is_some() {
            (fingerprint.name, fingerprint.label) = Default::default();
        }
        if fingerprint.text == fingerprint.name {
            fingerprint.text.clear();
        }
        let is_unlabelled = fingerprint.label.is_empty() && fingerprint.column.is_empty();
        if is_unlabelled && dom::is(element, roles::SHAPES) {
            fingerprint.caption = captions::of_shape(element);
        } else if is_unlabelled
            && fingerprint.input_type != CODE
            && (shows_its_value || !matches!(kind, Kind::Button | Kind::Content | Kind::Frame))
        {
            fingerprint.caption = captions::caption(element, kind);
        }
    }

    fn form(&self, element: &Element) -> String {
        let owner = element.dyn_ref::<HtmlButtonElement>().and_then(HtmlButtonElement::form).map(Element::from);
        let owner = owner.or_else(|| element.dyn_ref::<HtmlInputElement>()?.form().map(Element::from));
        let form = owner.or_else(|| element.closest("form").ok().flatten());
        form.map(|form| self.forms.get_or(&form, || form_name(&form))).unwrap_or_default()
    }

    fn path(&self, element: &Element) -> Rc<str> {
        self.paths.get_or(element, || {
            // Cache the ancestors' paths from the outermost inwards, to avoid deep recursion.
            let unknown = std::iter::successors(element.parent_element(), |outer| outer.parent_element());
            let unknown: Vec<Element> = unknown.take_while(|outer| self.paths.get(outer).is_none()).collect();
            unknown.iter().rev().for_each(|outer| drop(self.path(outer)));
            let above = element.parent_element().map(|parent| self.path(&parent)).unwrap_or_default();
            match (element.local_name(), self.position(element)) {
                (tag, 1) => format!("{above}/{tag}"),
                (tag, position) => format!("{above}/{tag}[{position}]"),
            }
            .into()
        })
    }
}
