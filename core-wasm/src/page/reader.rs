//! Builds fingerprints of elements. A `Reader` caches its results, so it must not outlive one call into the page.

use std::cell::OnceCell;
use std::rc::Rc;

use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlAnchorElement, HtmlButtonElement, HtmlIFrameElement, HtmlInputElement, Node};

use super::handles::Memo;
use super::{dom, labels, lines, names, pieces, roles, rows, surroundings};
use crate::credentials::clean_address;
use crate::fingerprint::{Fingerprint, Kind, Landmark, Row, mark};
use crate::probe::{Lens, Purpose};
use crate::row_key::Piece;
use crate::words::{clip, fold, looks_generated};

const LONGEST_TEXT: usize = 120;
const MOST_CLASSES: usize = 8;

/// Class name endings that show temporary state, as in `is-active`.
const STATE_WORDS: [&str; 16] = [
    "active",
    "focus",
    "focused",
    "focusvisible",
    "hover",
    "hovered",
    "selected",
    "checked",
    "open",
    "dirty",
    "pristine",
    "touched",
    "untouched",
    "valid",
    "invalid",
    "disabled",
];

pub struct Reader {
    pub lens: Lens,
    _labels: labels::Index,
    roots: OnceCell<Vec<Node>>,
    texts: Memo<Rc<str>>,
    forms: Memo<String>,
    roles: Memo<Rc<str>>,
    names: Memo<Rc<str>>,
    paths: Memo<Rc<str>>,
    positions: Memo<usize>,
    pub(super) pieces: Memo<Rc<[Piece]>>,
    pub(super) row_pieces: Memo<Rc<[Piece]>>,
    pub(super) signatures: Memo<Rc<[String]>>,
    pub(super) titles: Memo<Option<Rc<str>>>,
    pub(super) headings_before: Memo<Option<Element>>,
    pub(super) dialogs: Memo<Option<Rc<str>>>,
}

impl Reader {
    pub fn new(lens: Lens) -> Reader {
        Reader {
            lens,
            _labels: labels::Index::begin(),
            roots: OnceCell::new(),
            texts: Memo::default(),
            forms: Memo::default(),
            roles: Memo::default(),
            names: Memo::default(),
            paths: Memo::default(),
            positions: Memo::default(),
            pieces: Memo::default(),
            row_pieces: Memo::default(),
            signatures: Memo::default(),
            titles: Memo::default(),
            headings_before: Memo::default(),
            dialogs: Memo::default(),
        }
    }

    /// The document and all its shadow roots.
    pub fn roots(&self) -> &[Node] {
        self.roots.get_or_init(|| dom::roots(&dom::document()))
    }

    pub fn select_everywhere(&self, css: &str) -> Vec<Element> {
        self.roots().iter().flat_map(|root| dom::select(root, css)).collect()
    }

    /// Returns the element's text content, including hidden text.
    pub fn text(&self, element: &Element) -> Rc<str> {
        self.texts.get_or(element, || dom::text_content(element).into())
    }

    pub fn role(&self, element: &Element) -> Rc<str> {
        self.roles.get_or(element, || roles::role(element).into())
    }

    pub fn kind(&self, element: &Element) -> Kind {
        Kind::of(&element.local_name(), &self.role(element), &roles::input_type(element))
    }

    pub fn name(&self, element: &Element) -> Rc<str> {
        self.names.get_or(element, || names::accessible_name(element, &roles::aria_role(element)).into())
    }

    /// Returns the element's accessible name, or else its visible text. It never returns a field's value.
    pub fn words(&self, element: &Element) -> String {
        let name = self.name(element);
        let shows_text = name.is_empty() && matches!(self.kind(element), Kind::Button | Kind::Content);
        clip(if shows_text { names::visible_text(element) } else { name.to_string() }, LONGEST_TEXT)
    }

    /// Returns the first test id attribute that the element has, and its value.
    pub fn test_id(&self, element: &Element) -> Option<(&str, String)> {
        self.lens.test_id_attributes.iter().find_map(|name| Some((name.as_str(), element.get_attribute(name)?)))
    }

    /// Returns the element that the step would use. For input that is the enclosing control, such as the button around
    /// an icon. For reading and inspecting it is the element itself.
    pub fn lift(&self, element: &Element) -> Element {
        let lifted = match self.lens.purpose {
            Purpose::Point | Purpose::Edit | Purpose::Upload => roles::control_of(element),
            Purpose::ReadText | Purpose::Inspect => None,
        };
        lifted.unwrap_or_else(|| element.clone())
    }

    /// Returns the element's position among the siblings with the same tag, starting at 1.
    pub fn position(&self, element: &Element) -> usize {
        self.positions.get_or(element, || {
            let tag = element.local_name();
            let mut position = 1;
            for earlier in dom::earlier_siblings(element).filter(|sibling| sibling.local_name() == tag) {
                match self.positions.get(&earlier) {
                    Some(known) => return position + known,
                    None => position += 1,
                }
            }
            position
        })
    }

    pub fn landmark(&self, control: &Element) -> Landmark {
        let test_id = self.test_id(control).map(|(_, value)| value).unwrap_or_default();
        let [name, id] = ["name", "id"].map(|name| dom::attribute(control, name));
        Landmark {
            name: clip(self.words(control), 60),
            mark: mark(&test_id, &name, &link(control), &id),
            rect: dom::rect(control).moved_by(dom::scroll_offset()).rounded(),
        }
    }

    /// Returns the element's fingerprint without look-alikes, neighbours or a row key, which only a
    /// recorded target needs.
    pub fn fingerprint(&self, element: &Element) -> Fingerprint {
        let mut print = self.own_fingerprint(element);
        let face = dom::faces(element).into_iter().next();
        print.rect = face.map(|face| dom::rect(&face).moved_by(dom::scroll_offset()).rounded()).unwrap_or_default();
        print.path = self.path(element).to_string();
        print.dialog = surroundings::dialog(self, element).map(|title| title.to_string());

        let row = rows::find(self, element, &print);
        print.sections = surroundings::sections(self, element, row.as_ref().and_then(|row| row.element.as_ref()));
        print.row = row.map(|row| Row::of(&row.pieces));
        if print.row.is_none() && print.kind() == Kind::Button {
            print.beside = lines::beside(element, print.wording());
        }
        if self.lens.purpose == Purpose::ReadText {
            let read = names::visible_text(element);
            print.sections.retain(|title| *title != read);
            print.dialog.iter_mut().filter(|title| **title == read).for_each(String::clear);
        }
        print
    }

    /// Returns only the element's row, for callers that do not need the rest of its context.
    pub fn row(&self, element: &Element, own: &Fingerprint) -> Option<Row> {
        rows::find(self, element, own).map(|row| Row::of(&row.pieces))
    }

    /// Returns the element's own attributes and wording, without its context on the page, which is much slower to read.
    pub fn own_fingerprint(&self, element: &Element) -> Fingerprint {
        let attribute = |name| clip(fold(&dom::attribute(element, name)), LONGEST_TEXT);
        let (kind, role, input_type) = (self.kind(element), self.role(element).to_string(), roles::input_type(element));
        let has_fixed_value =
            matches!(kind, Kind::Button | Kind::Checkbox | Kind::Radio) && dom::is(element, "input, button");
        let mut print = Fingerprint {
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
            column: surroundings::column(element),
            shadow: std::iter::successors(dom::host(element), dom::host).map(|host| host.local_name()).collect(),
            language: dom::document().document_element().map(|root| dom::attribute(&root, "lang")).unwrap_or_default(),
            role,
            input_type,
            ..Fingerprint::default()
        };
        print.shadow.reverse();
        self.add_wording(element, &mut print);
        print
    }

    fn add_wording(&self, element: &Element, print: &mut Fingerprint) {
        let kind = print.kind();
        let shows_its_value = self.lens.purpose == Purpose::ReadText || print.role == "combobox";
        print.label = clip(names::label(element), LONGEST_TEXT);
        print.name = clip(self.name(element).to_string(), LONGEST_TEXT);
        if shows_its_value && print.placeholder.is_empty() {
            print.name = print.label.clone();
        } else if matches!(kind, Kind::Button | Kind::Content) && !dom::is(element, "html, body, main, form") {
            print.text = clip(names::visible_text(element), LONGEST_TEXT);
            // A card or row that is one big control is named by its leading text. The rest of its text is data.
            if print.label.is_empty() && pieces::is_composite(self, element) {
                print.name = pieces::lead(self, element).unwrap_or_default();
            }
            if kind == Kind::Button {
                drop_badge(element, [&mut print.name, &mut print.text]);
            }
        }
        if print.text == print.name {
            print.text.clear();
        }
        let is_unlabelled = print.label.is_empty() && print.column.is_empty();
        if is_unlabelled && (shows_its_value || !matches!(kind, Kind::Button | Kind::Content | Kind::Frame)) {
            print.caption = surroundings::caption(element, kind);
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

/// Returns the element's classes, without generated ones and those that show temporary state.
pub fn classes(element: &Element) -> Vec<String> {
    let is_state = |class: &str| {
        let last = class.rsplit(['-', '_']).next().unwrap_or(class).to_ascii_lowercase();
        STATE_WORDS.contains(&last.as_str())
    };
    let all = dom::attribute(element, "class");
    let lasting = all.split_whitespace().filter(|class| !is_state(class) && !looks_generated(class));
    lasting.take(MOST_CLASSES).map(str::to_owned).collect()
}

/// Removes a badge from either end of the texts, as in "Inbox 3". It shows a count or a notice and is
/// not part of the name.
fn drop_badge(element: &Element, texts: [&mut String; 2]) {
    let badge = dom::select(element, "[class*=badge i], [class~=count i], [class*=counter i], sup").pop();
    let Some(badge) = badge.map(|badge| names::visible_text(&badge)) else { return };
    for text in texts {
        let rest = text.strip_suffix(&badge).or(text.strip_prefix(&badge)).map(fold);
        *text = rest.filter(|rest| !rest.is_empty()).unwrap_or_else(|| text.clone());
    }
}

fn link(element: &Element) -> String {
    if let Some(frame) = element.dyn_ref::<HtmlIFrameElement>() {
        // Only the path is kept, because a frame's host differs between environments and its query may hold tokens.
        let source = frame.src();
        let path = source.split_once("://").and_then(|(_, rest)| rest.find('/').map(|start| &rest[start..]));
        return path.and_then(|path| path.split(['?', '#']).next()).map(clean_address).unwrap_or_default();
    }
    let Some(anchor) = element.dyn_ref::<HtmlAnchorElement>() else { return String::new() };
    let written = dom::attribute(element, "href");
    let (url, origin) = (anchor.href(), dom::window().origin());
    let link = match written.trim() {
        "" | "#" | "#!" => "",
        fragment if fragment.starts_with(['#', '?']) => fragment,
        _ if url.starts_with("javascript:") || url.starts_with("data:") || url.starts_with("blob:") => "",
        _ => url.strip_prefix(&origin).filter(|rest| rest.starts_with('/')).unwrap_or(&url),
    };
    clip(clean_address(link), 2 * LONGEST_TEXT)
}

fn form_name(form: &Element) -> String {
    let names = ["id", "name", "action"].map(|name| dom::attribute(form, name));
    let name = names.iter().filter_map(|name| name.split('?').next()).find(|name| !name.is_empty());
    name.map(|name| clip(clean_address(name), LONGEST_TEXT)).unwrap_or_else(|| {
        let forms = dom::select(&form.get_root_node(), "form");
        format!("form {}", forms.iter().position(|other| other == form).unwrap_or(0) + 1)
    })
}

pub fn icon(element: &Element) -> String {
    const ICONS: &str = "img, svg, i:empty, [class*=icon i]:empty, input[type=image i]";
    let is_small = || dom::child_elements(element).count() <= 3;
    let drawn = if dom::is(element, ICONS) {
        Some(element.clone())
    } else {
        dom::select_first(element, ICONS).filter(|_| is_small())
    };
    let Some(drawn) = drawn else { return String::new() };
    let used = dom::select_first(&drawn, "use")
        .map(|used| dom::attribute(&used, "href") + &dom::attribute(&used, "xlink:href"));
    let file = used.or_else(|| drawn.get_attribute("src")).filter(|source| !source.starts_with("data:"));
    let file = file
        .and_then(|source| Some(source.split('?').next()?.rsplit(['/', '#']).next()?.split('.').next()?.to_owned()));
    let stated = || ["data-icon", "data-testid", "icon", "name"].iter().find_map(|name| drawn.get_attribute(name));
    // Icon fonts and icon sets name the picture in a class such as `fa-trash`.
    let class = || {
        let is_picture = |class: &String| {
            class.contains('-') && !class.contains(|c: char| c.is_ascii_digit() || c.is_ascii_uppercase())
        };
        Some(classes(&drawn).into_iter().filter(is_picture).collect::<Vec<_>>().join(" "))
            .filter(|names| !names.is_empty())
    };
    let drawing = || {
        let shapes = drawn.inner_html() + &dom::attribute(&drawn, "src");
        (!shapes.is_empty()).then(|| format!("{:010}", crate::digest(&shapes)))
    };
    let described = file.or_else(stated).or_else(|| match (class(), drawing()) {
        (Some(class), Some(drawing)) => Some(format!("{class} {drawing}")),
        (class, drawing) => class.or(drawing),
    });
    clip(described.unwrap_or_default(), LONGEST_TEXT)
}
