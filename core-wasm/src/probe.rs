//! What the host asks the page core, and what it answers.

use serde::{Deserialize, Serialize};

use crate::fingerprint::{Fingerprint, Kind, Landmark};
use crate::geometry::{Placement, Point, Rect};
use crate::selector::Selector;
use crate::words::words;

/// Stands for an element of one document, until the next [`Search`] there.
pub type Handle = u32;

/// How a step uses its target, which decides what may identify it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Purpose {
    /// Pointing: a part of a control stands for the control.
    Point,
    /// Typing, choosing, or reading a value: a label stands for its field.
    Edit,
    /// Reading its text, which therefore must not identify it.
    ReadText,
    /// Giving it files: as for pointing, but a file field need not show.
    Upload,
    /// Anything else: the element is taken as it is.
    Inspect,
}

/// How to look at elements.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Lens {
    pub purpose: Purpose,
    pub test_id_attributes: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Search {
    pub lens: Lens,
    pub selectors: Vec<Selector>,
    pub scope: Scope,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Scope {
    /// Stop at the first selector that matches exactly one element.
    FirstUnique,
    AllSelectors,
    /// All selectors, and the visible elements that could be the wanted one.
    Page(Wanted),
}

/// What the page needs to know of a recorded element to collect the candidates for it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Wanted {
    pub kind: Kind,
    pub tag: String,
    /// Off, a large page's long lists are read only near `rect`, and where they have all the `words` or one of the `marks`.
    pub is_thorough: bool,
    pub rect: Rect,
    pub words: Vec<String>,
    pub marks: Vec<String>,
}

impl Wanted {
    pub fn of(print: &Fingerprint, is_thorough: bool) -> Wanted {
        let key = print.row_key().join(" ");
        let marks = [&print.test_id, &print.id, &print.field_name, &print.link];
        Wanted {
            kind: print.kind(),
            tag: print.tag.clone(),
            is_thorough,
            rect: print.rect,
            words: words(if key.is_empty() { print.wording() } else { &key }),
            marks: marks.into_iter().filter(|mark| !mark.is_empty()).cloned().collect(),
        }
    }
}

/// What a search found in one document.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Snapshot {
    /// For each selector that was tried, in order.
    pub hits: Vec<Hits>,
    pub candidates: Vec<Candidate>,
    /// With [`Scope::Page`], all visible controls and the texts of all headings.
    pub controls: Vec<Landmark>,
    pub headings: Vec<String>,
    /// The document is still loading, or says that it is busy.
    pub busy: bool,
    /// Parts of long lists were passed over.
    pub is_partial: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Hits {
    /// The browser cannot parse the selector.
    pub invalid: bool,
    pub count: usize,
    /// The first and the last matches, in document order.
    pub handles: Vec<Handle>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Candidate {
    pub handle: Handle,
    pub visible: bool,
    pub fingerprint: Fingerprint,
}

impl Snapshot {
    pub fn candidate(&self, handle: Handle) -> Option<&Candidate> {
        self.candidates.iter().find(|candidate| candidate.handle == handle)
    }
}

/// Asks where an element can be pointed at, scrolling to it if need be.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Aim {
    pub handle: Handle,
    pub need: Need,
    /// The preferred point, from the element's top left corner.
    pub position: Option<Point>,
    /// Whether the point may lie on another control inside the element.
    pub through_controls: bool,
    /// Scroll even if it seems in view, and differently each time: something outside its frame covers it.
    pub nudge: Option<u32>,
}

/// What must hold of an element before a step can use it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Need {
    /// A file field only has to be enabled. Anything else must be clickable.
    Upload,
    Visible,
    Enabled,
    Hoverable,
    Clickable,
    Editable,
}

/// An element that is ready. Coordinates are in its own frame's viewport.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Aimed {
    pub rect: Rect,
    pub point: Point,
    pub scrolled: bool,
    /// The mouse is over it.
    pub hovered: bool,
    /// The control under the point: the element, or one inside it.
    pub under: Handle,
}

/// Why an element cannot be used yet.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum NotYet {
    Detached,
    /// It no longer says what it said when it was verified.
    Changed,
    Hidden,
    Disabled,
    ReadOnly,
    Moving,
    OutOfView,
    Covered(String),
    Unfocusable,
    /// A field that was filled before no longer holds its value.
    FieldRewritten,
    NoOption(String),
    /// It is not the kind of element that the step needs, which is named.
    NotA(String),
}

impl std::fmt::Display for NotYet {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            NotYet::Detached | NotYet::Changed => f.write_str("the page keeps replacing it"),
            NotYet::Hidden => f.write_str("it is hidden"),
            NotYet::Disabled => f.write_str("it is disabled"),
            NotYet::ReadOnly => f.write_str("it is read-only"),
            NotYet::Moving => f.write_str("it keeps moving"),
            NotYet::OutOfView => f.write_str("it cannot be scrolled into view"),
            NotYet::Covered(cover) => write!(f, "it is covered by {cover}"),
            NotYet::Unfocusable => f.write_str("it does not take the keyboard focus"),
            NotYet::FieldRewritten => f.write_str("an earlier field has lost its value"),
            NotYet::NoOption(option) => write!(f, "it has no option {option}"),
            NotYet::NotA(kind) => write!(f, "it is not {kind}"),
        }
    }
}

/// What the page checks as the input arrives: that the element still is the one that was verified.
/// Frameworks reuse a row's elements for other data, so the same node is not enough.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Guard {
    pub handle: Handle,
    pub lens: Lens,
    pub wording: String,
    pub row_texts: Vec<String>,
    /// The input comes from a script, and is not trusted.
    pub is_synthetic: bool,
    pub watch: Watch,
}

/// What the guard does about fields that were filled.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Watch {
    /// The input is stopped if one of the earlier fields has lost its value. Without this they are forgotten.
    pub checks_earlier: bool,
    /// The element is about to be filled. It is watched under this number, and may hold any of these texts.
    pub field: Option<(u32, Vec<String>)>,
}

/// A watched field that holds something else than was put into it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rewritten {
    pub id: u32,
    pub value: String,
    pub is_secret: bool,
}

/// What kind of page a document is.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct PageState {
    pub is_loading: bool,
    pub is_blank: bool,
    pub title: String,
    pub heading: String,
    pub has_a_password_field: bool,
    /// It has one password field, and little else.
    pub asks_for_a_password: bool,
    /// The messages that it marks as errors.
    pub errors: Vec<String>,
    /// Another message that may say what went wrong.
    pub alert: Option<String>,
}

impl PageState {
    /// What a person would call the page.
    pub fn name(self) -> String {
        if self.heading.is_empty() { self.title } else { self.heading }
    }
}

impl Guard {
    pub fn admits(&self, now: &Fingerprint) -> bool {
        let is_in_row = |text| now.row.as_ref().is_some_and(|row| row.texts.contains(text));
        now.wording() == self.wording && self.row_texts.iter().all(is_in_row)
    }
}

/// How a field takes its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Entry {
    Keys,
    /// Dates, colours and ranges, whose keys depend on the locale.
    Direct,
    List,
}

/// Where the caret goes when a field is focused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Caret {
    Anywhere,
    /// Everything is selected, so that typing replaces it.
    Around,
    End,
}

/// A file for a page that cannot be given its path.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FileContent {
    pub name: String,
    pub media_type: String,
    pub base64: String,
}

/// What an element shows now.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Reading {
    /// Its text as written, and as drawn, where CSS may have changed its case.
    pub text: String,
    pub shown_text: Option<String>,
    pub value: Option<String>,
    pub entry: Option<Entry>,
    pub checked: Option<bool>,
    /// The labels of a list's chosen options.
    pub chosen: Vec<String>,
    /// It is neither disabled nor read-only.
    pub is_editable: bool,
    pub focused: bool,
    pub is_secret: bool,
    /// A narrower word than secret: the page itself hides it, or calls it a password.
    pub is_password: bool,
    pub takes_files: bool,
    pub is_editor: bool,
    /// Its box in the viewport, if it is visible.
    pub rect: Option<Rect>,
}

/// What lies under a point.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Under {
    Blank,
    Element(Handle),
    Frame(Handle, Placement),
}

/// What a screenshot must not show, and the frames that may hold more of it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Masks {
    pub boxes: Vec<Rect>,
    pub frames: Vec<(Handle, Placement, Rect)>,
}

/// A document's viewport.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct View {
    pub url: String,
    pub origin: String,
    /// The HTTP status that the document came with.
    pub status: Option<u16>,
    pub title: String,
    pub width: f64,
    pub height: f64,
    pub scroll: Point,
    pub locale: Option<String>,
    pub timezone: Option<String>,
}
