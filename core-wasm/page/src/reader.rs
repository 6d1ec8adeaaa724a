//! Builds fingerprints of elements. A `Reader` caches its results, so it must not outlive one call into the page.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use surefoot_core::credentials::clean_address;
use surefoot_core::fingerprint::{Kind, Landmark, mark};
use surefoot_core::probe::{InspectOptions, Purpose};
use surefoot_core::row_key::Piece;
use surefoot_core::words::{clip, fold, looks_generated};
use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlAnchorElement, HtmlIFrameElement, Node};

use crate::handles::Memo;
use crate::{dom, labels, names, roles};

pub(crate) const LONGEST_TEXT: usize = 120;
const MAX_CLASSES: usize = 8;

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
    pub inspect_options: InspectOptions,
    _labels: labels::Index,
    roots: OnceCell<Vec<Node>>,
    texts: Memo<Rc<str>>,
    pub(crate) forms: Memo<String>,
    pub(crate) roles: Memo<Rc<str>>,
    pub(crate) names: Memo<Rc<str>>,
    pub(crate) paths: Memo<Rc<str>>,
    positions: Memo<usize>,
    pub(crate) pieces: Memo<Rc<[Piece]>>,
    pub(crate) row_pieces: Memo<Rc<[Piece]>>,
    pub(crate) signatures: Memo<Rc<[String]>>,
    pub(crate) titles: Memo<Option<Rc<str>>>,
    pub(crate) headings_before: Memo<Option<Element>>,
    pub(crate) dialogs: Memo<Option<Rc<str>>>,
    pub(crate) likely_names: RefCell<BTreeMap<String, (String, js_sys::Set)>>,
}

impl Reader {
    pub fn new(inspect_options: InspectOptions) -> Reader {
        Reader {
            inspect_options,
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
            likely_names: Default::default(),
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
        self.inspect_options
            .test_id_attributes
            .iter()
            .find_map(|name| Some((name.as_str(), element.get_attribute(name)?)))
    }

    /// Returns the element that the step would use. For input that is the enclosing control, such as the button around
    /// an icon. For reading and inspecting it is the element itself.
    pub fn element_for_purpose(&self, element: &Element) -> Element {
        let lifted = match self.inspect_options.purpose {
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
}

/// Returns the element's classes, without generated ones and those that show temporary state.
pub fn classes(element: &Element) -> Vec<String> {
    let is_state = |class: &str| {
        let last = class.rsplit(['-', '_']).next().unwrap_or(class).to_ascii_lowercase();
        STATE_WORDS.contains(&last.as_str())
    };
    let all = dom::attribute(element, "class");
    let lasting = all.split_whitespace().filter(|class| !is_state(class) && !looks_generated(class));
    lasting.take(MAX_CLASSES).map(str::to_owned).collect()
}

/// Removes a badge from either end of the texts, as in "Inbox 3". It shows a count or a notice and is
/// not part of the name.
pub(crate) fn drop_badge(element: &Element, texts: [&mut String; 2]) {
    let badge = dom::select(element, "[class*=badge i], [class~=count i], [class*=counter i], sup").pop();
    let Some(badge) = badge.map(|badge| names::visible_text(&badge)) else { return };
    for text in texts {
        let rest = text.strip_suffix(&badge).or(text.strip_prefix(&badge)).map(fold);
        *text = rest.filter(|rest| !rest.is_empty()).unwrap_or_else(|| text.clone());
    }
}

pub(crate) fn link(element: &Element) -> String {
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

pub(crate) fn form_name(form: &Element) -> String {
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
        (!shapes.is_empty()).then(|| format!("{:010}", surefoot_core::digest(&shapes)))
    };
    let described = file.or_else(stated).or_else(|| match (class(), drawing()) {
        (Some(class), Some(drawing)) => Some(format!("{class} {drawing}")),
        (class, drawing) => class.or(drawing),
    });
    clip(described.unwrap_or_default(), LONGEST_TEXT)
}
