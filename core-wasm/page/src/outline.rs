//! Builds the outline of a document that is shown to a model: its accessibility tree, including the controls.

use surefoot_core::fingerprint::Kind;
use surefoot_core::geometry::Rect;
use surefoot_core::outline::{Line, Outline};
use surefoot_core::words::{clip, fold};
use wasm_bindgen::JsCast;
use web_sys::{Element, Node};

use crate::reader::Reader;
use crate::{captions, control_info, dom, fields, handles, labels, names, reader, roles};

const MAX_LINES: usize = 20_000;
const DEEPEST: usize = 200;
const LONGEST_TEXT: usize = 4000;
const LONGEST_NAME: usize = 120;
const MAX_OPTIONS: usize = 20;

/// The value format of each input type that requires a special one.
const FORMATS: [(&str, &str); 6] = [
    ("date", "YYYY-MM-DD"),
    ("time", "HH:MM"),
    ("datetime-local", "YYYY-MM-DDTHH:MM"),
    ("month", "YYYY-MM"),
    ("week", "YYYY-Www"),
    ("color", "#rrggbb"),
];

/// The container roles that get a line in the outline, because they give context to their content.
const CONTAINERS: &str = "dialog alertdialog alert status form search navigation main banner contentinfo table grid \
    row list listitem article group radiogroup tablist tabpanel menu listbox tree";

pub fn outline(reader: &Reader) -> Outline {
    handles::unpin();
    let mut walker = Walker { reader, outline: Outline::default(), text: String::new(), text_rect: None, depth: 0 };
    if let Some(root) = dom::document().document_element() {
        walker.element(&root, 0);
    }
    walker.end_text();
    walker.outline
}

struct Walker<'a> {
    reader: &'a Reader,
    outline: Outline,
    /// The text collected for the current line. `text_rect` is the box of the element in which it began.
    text: String,
    text_rect: Option<Rect>,
    depth: usize,
}

impl Walker<'_> {
    fn element(&mut self, element: &Element, level: usize) {
        let tag = element.local_name();
        if self.outline.lines.len() >= MAX_LINES || level > DEEPEST {
            self.outline.is_cut = true;
            return;
        }
        if tag == "br" {
            return self.end_text();
        }
        let is_skipped =
            matches!(tag.as_str(), "head" | "script" | "style" | "template" | "noscript" | "title" | "desc");
        // Inputs are not skipped here, because a checkbox that CSS hides is still visible through its label.
        if is_skipped || (tag != "input" && !dom::is_rendered(element)) {
            return;
        }
        let (role, kind) = (self.reader.role(element), self.reader.kind(element));
        if matches!(tag.as_str(), "iframe" | "img" | "canvas" | "input" | "div") && !self.outline.has_captcha {
            self.outline.has_captcha = control_info::is_a_captcha(element);
        }
        match (kind, tag.as_str()) {
            (Kind::Frame, _) if dom::is_visible(element) => {
                let name = ["name", "id", "title"].iter().find_map(|name| element.get_attribute(name));
                self.add(element, Line::FRAME, name.unwrap_or_default(), Vec::new(), true);
            }
            (Kind::Frame, _) => {}
            (Kind::Content, "canvas") if dom::is_visible(element) => {
                self.add(element, "canvas", names::label(element), Vec::new(), true);
            }
            (Kind::Content, _) if dom::attribute(element, "draggable") != "true" => {
                self.content(element, &tag, &role, level);
            }
            _ => self.control(element, &tag, &role, kind, level),
        }
    }

    fn content(&mut self, element: &Element, tag: &str, role: &str, level: usize) {
        let is_a_leaf = matches!(role, "img" | "heading") && dom::select_first(element, roles::CONTROLS).is_none();
        if is_a_leaf {
            let name = self.reader.name(element).to_string();
            if !name.is_empty() && dom::is_visible(element) {
                self.add(element, role, name, Vec::new(), false);
            }
        } else if matches!(role, "progressbar" | "meter") || matches!(tag, "progress" | "meter") {
            let amount =
                ["aria-valuetext", "aria-valuenow", "value"].iter().find_map(|name| element.get_attribute(name));
            let most = ["aria-valuemax", "max"].iter().find_map(|name| element.get_attribute(name));
            let states =
                amount.map(|it| format!("value {it:?}")).into_iter().chain(most.map(|it| format!("of {it:?}")));
            self.add(element, "progressbar", names::label(element), states.collect(), false);
        } else if tag == "details" {
            let name = dom::select_first(element, "summary").map(|summary| names::visible_text(&summary));
            self.add(element, "group", name.unwrap_or_default(), Vec::new(), false);
            self.below(element, tag, level);
        } else if role == "heading" || CONTAINERS.split(' ').any(|container| container == role) {
            self.add(element, role, self.reader.name(element).to_string(), Vec::new(), false);
            let own = self.outline.lines.len();
            self.below(element, tag, level);
            if self.outline.lines.len() == own {
                self.outline.lines.pop();
            }
        } else if matches!(tag, "td" | "th") {
            // An empty cell still gets its separator, so that the other cells line up with their headers.
            let is_empty = element.child_element_count() == 0 && names::visible_text(element).is_empty();
            self.text += if is_empty || !self.text.trim_matches([' ', '|']).is_empty() { " | " } else { "" };
            self.children(element, tag, level);
        } else if matches!(dom::style(element, "display").as_str(), "inline" | "contents") {
            self.children(element, tag, level);
        } else {
            self.end_text();
            self.children(element, tag, level);
            self.end_text();
        }
    }

    fn control(&mut self, element: &Element, tag: &str, role: &str, kind: Kind, level: usize) {
        let Some(face) = labels::visible_parts(element).into_iter().next() else { return };
        let name = match self.reader.words(element) {
            name if !name.is_empty() => name,
            _ if kind == Kind::Button => reader::icon(element),
            _ => captions::caption(element, kind),
        };
        let is_open = matches!(kind, Kind::Button | Kind::Content)
            && (name.chars().count() >= LONGEST_NAME
                || dom::select_first(element, roles::CONTROLS).is_some()
                || (role == "clickable" && dom::select_first(element, "svg, img, i").is_some()));
        self.add(&face, if kind == Kind::Content { "draggable" } else { role }, name, states(element), false);
        if let Some(line) = self.outline.lines.last_mut() {
            line.handle = Some(handles::pin(element));
            line.is_covered = is_covered(element, &face, line.rect);
        }
        if is_open {
            self.below(element, tag, level);
        }
    }

    fn below(&mut self, element: &Element, tag: &str, level: usize) {
        self.depth += 1;
        self.children(element, tag, level);
        self.end_text();
        self.depth -= 1;
    }

    fn children(&mut self, element: &Element, tag: &str, level: usize) {
        for child in dom::drawn_children(element, tag) {
            match child.node_type() {
                Node::TEXT_NODE => {
                    let text = child.node_value().unwrap_or_default();
                    if text.trim().is_empty() {
                        self.text.push(' ');
                    } else if dom::style(element, "visibility") == "visible" {
                        self.text += &text;
                        self.text_rect.get_or_insert_with(|| dom::rect(element));
                    }
                }
                Node::ELEMENT_NODE => self.element(child.unchecked_ref(), level + 1),
                _ => {}
            }
        }
    }

    fn add(&mut self, element: &Element, role: &str, name: String, states: Vec<String>, is_used: bool) {
        self.end_text();
        self.outline.lines.push(Line {
            depth: self.depth,
            role: role.to_owned(),
            name: clip(name, 2 * LONGEST_NAME),
            states,
            handle: is_used.then(|| handles::pin(element)),
            rect: dom::rect(element),
            is_covered: false,
        });
    }

    fn end_text(&mut self) {
        let text = fold(&std::mem::take(&mut self.text));
        if let Some(rect) = self.text_rect.take() {
            let name = clip(text.trim_end_matches([' ', '|']).to_owned(), LONGEST_TEXT);
            self.outline.lines.push(Line { depth: self.depth, name, rect, ..Line::default() });
        }
    }
}

fn states(element: &Element) -> Vec<String> {
    let flags = [
        (":disabled, [aria-disabled=true]", "disabled"),
        ("[readonly]", "read-only"),
        (":required, [aria-required=true]", "required"),
        (":user-invalid, [aria-invalid=true]", "invalid"),
        ("[aria-expanded=true], details[open] > summary", "expanded"),
        ("[aria-expanded=false], details:not([open]) > summary", "collapsed"),
        ("[aria-selected=true], [aria-pressed=true]", "selected"),
        ("[aria-current]:not([aria-current=false], [aria-current=''])", "current"),
        (":focus", "focused"),
    ];
    let mut states: Vec<String> =
        flags.iter().filter(|(css, _)| dom::is(element, css)).map(|(_, word)| (*word).to_owned()).collect();
    let quoted = |text: String| format!("{:?}", clip(text, LONGEST_NAME));
    if dom::is(element, "[type=checkbox i]:indeterminate, [aria-checked=mixed], [data-indeterminate=true]") {
        states.push("partly checked".to_owned());
    } else if let Some(is_checked) = fields::checked(element) {
        states.push(if is_checked { "checked" } else { "not checked" }.to_owned());
    } else if element.local_name() == "select" {
        let chosen = fields::chosen(element).into_iter().filter_map(|option| option.label);
        states.extend(chosen.map(|label| format!("value {}", quoted(label))));
        let options = control_info::options(element);
        let listed: Vec<_> = options.iter().take(MAX_OPTIONS).map(|(label, _)| quoted(label.clone())).collect();
        states.push(format!("options {}{}", listed.join(" "), if options.len() > listed.len() { " …" } else { "" }));
    } else if fields::entry(element).is_some() {
        let (value, input_type) = (fields::value(element).unwrap_or_default(), roles::input_type(element));
        match (control_info::is_secret(element), value.is_empty()) {
            (true, is_empty) => states.push(if is_empty { "secret, empty" } else { "secret, filled" }.to_owned()),
            (false, false) => states.push(format!("value {}", quoted(value))),
            (false, true) => {}
        }
        let format = FORMATS.iter().find(|(own, _)| *own == input_type);
        states.extend(format.map(|(_, format)| format!("type {input_type}, as {format}")));
    } else if dom::is(element, "[role=combobox], [aria-haspopup=listbox]") {
        let shown = names::visible_text(element);
        states.extend(shown.contains(char::is_alphanumeric).then(|| format!("value {}", quoted(shown))));
    }
    states
}

fn is_covered(element: &Element, face: &Element, rect: Rect) -> bool {
    let hit = rect.intersection(dom::viewport()).and_then(|shown| dom::element_at(shown.centre()));
    hit.is_some_and(|hit| !dom::contains(face, &hit) && roles::control_of(&hit).as_ref() != Some(element))
}
