//! The requests that the host sends to the in-page code, and their responses.

use serde::{Deserialize, Serialize};

use crate::fingerprint::{Fingerprint, Kind, Landmark};
use crate::geometry::{Placement, Point, Rect};
use crate::selector::Selector;
use crate::words::words;

/// Refers to an element of one document. It is valid until the next [`Search`] in that document.
pub type Handle = u32;

/// How a step uses its target, which decides what may identify it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Purpose {
    /// Pointing with the mouse. A part of a control, such as its icon, resolves to the control.
    Point,
    /// Typing, choosing, or reading a value. A label resolves to its field.
    Edit,
    /// Reading the element's text, which therefore must not be used to identify it.
    ReadText,
    /// Uploading files. This works like `Point`, but a file field may be hidden.
    Upload,
    /// Anything else: the element is taken as it is.
    Inspect,
}

/// The options for resolving and fingerprinting elements.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct InspectOptions {
    pub purpose: Purpose,
    pub test_id_attributes: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Search {
    pub inspect_options: InspectOptions,
    pub selectors: Vec<Selector>,
    pub scope: Scope,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Scope {
    /// Stop at the first selector that matches exactly one element.
    FirstUnique,
    AllSelectors,
    /// Try all selectors, and also collect the visible elements that could be the wanted one.
    Page(Wanted),
}

/// What the page needs to know of a recorded element to collect the candidates for it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Wanted {
    pub kind: Kind,
    pub tag: String,
    /// If false, the long lists of a large page are read only near `rect`, and where they contain all the `words` or
    /// one of the `marks`.
    pub is_thorough: bool,
    pub rect: Rect,
    pub words: Vec<String>,
    pub marks: Vec<String>,
    /// The text that a check expects it to show.
    pub text: Option<String>,
}

impl Wanted {
    pub fn of(fingerprint: &Fingerprint, is_thorough: bool) -> Wanted {
        let key = fingerprint.row_key().join(" ");
        let marks = [&fingerprint.test_id, &fingerprint.id, &fingerprint.field_name, &fingerprint.link];
        Wanted {
            kind: fingerprint.kind(),
            tag: fingerprint.tag.clone(),
            is_thorough,
            rect: fingerprint.rect,
            words: words(if key.is_empty() { fingerprint.wording() } else { &key }),
            marks: marks.into_iter().filter(|mark| !mark.is_empty()).cloned().collect(),
            text: None,
        }
    }
}

/// What a search found in one document.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Snapshot {
    /// The matches of each selector that was tried, in order.
    pub hits: Vec<Hits>,
    pub candidates: Vec<Candidate>,
    /// With [`Scope::Page`], all visible controls and the texts of all headings.
    pub controls: Vec<Landmark>,
    pub headings: Vec<String>,
    /// The elements that show exactly `Wanted::text`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub showing: Vec<Handle>,
    /// The document is still loading, or says that it is busy.
    pub busy: bool,
    /// How long the document has gone without a change, in milliseconds.
    #[serde(default)]
    pub still_ms: u32,
    /// Parts of long lists were skipped.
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
    /// Scroll even if the element seems to be in view, and differently for each value. This is used when something
    /// outside the element's frame covers it.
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
    /// The element's text has changed since it was verified.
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
    /// The element is not of the kind that the step needs. The string names that kind.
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

/// The check that the page makes when the input arrives, to confirm that the element is still the verified one. Being
/// the same node is not enough, because frameworks reuse a row's elements for other data.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Guard {
    pub handle: Handle,
    pub inspect_options: InspectOptions,
    pub wording: String,
    pub row_texts: Vec<String>,
    /// The input is dispatched by a script, so its events have `isTrusted` false.
    pub is_synthetic: bool,
    pub watch: Watch,
}

/// How the guard monitors the fields that were filled.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Watch {
    /// If true, the input is blocked when an earlier field has lost its value. If false, those fields are forgotten.
    pub checks_earlier: bool,
    /// Set when the element is about to be filled: the id to watch it under, and the values that it may hold.
    pub field: Option<(u32, Vec<String>)>,
}

/// A watched field whose value differs from what was entered.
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
    /// The page has one password field and little else.
    pub asks_for_a_password: bool,
    /// The messages that the page marks as errors.
    pub errors: Vec<String>,
    /// A service worker gets the page's requests, and may answer them or send its own.
    pub has_a_service_worker: bool,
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
    /// The value is set directly. This is for dates, colours and ranges, whose keystrokes depend on the locale.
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
    /// In the box with this index, of the row of a code's boxes.
    InBox(usize),
}

/// The content of a file to upload, for a page that cannot be given the file's path.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FileContent {
    pub name: String,
    pub media_type: String,
    pub base64: String,
}

/// What an element shows now.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Reading {
    /// The text as written in the DOM. `shown_text` is the text as rendered, whose case CSS may have changed.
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
    /// Stricter than `is_secret`: the page itself masks the value or calls it a password.
    pub is_password: bool,
    pub takes_files: bool,
    pub is_editor: bool,
    /// It is an editor for code. `value` may then be only the part that is in view.
    pub takes_code: bool,
    /// If it is one of a code's boxes, what each of them holds.
    pub code_boxes: Vec<String>,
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

/// The boxes to hide in a screenshot, and the frames that may contain more such boxes.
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

/// What to click next in a calendar.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum CalendarClick {
    Day(Handle),
    /// The day is in another month. This is the button that pages towards it, if there is one, and the first day of
    /// the month on show.
    Page(Option<Handle>, String),
}
