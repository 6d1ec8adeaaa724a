//! The data that the in-page code returns to the agent's tools: an outline of a document, and what
//! using an element would do.

use serde::{Deserialize, Serialize};

use crate::geometry::{Point, Rect};
use crate::probe::Handle;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Outline {
    /// In reading order.
    pub lines: Vec<Line>,
    /// The document is longer than the limit, so the outline is truncated.
    pub is_cut: bool,
    pub has_captcha: bool,
}

/// A node of the accessibility tree. Plain text has no role.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Line {
    pub depth: usize,
    pub role: String,
    pub name: String,
    /// Such as `checked` or `value "Ann"`. Never what a secret field holds.
    pub states: Vec<String>,
    /// Set for a control or a frame. It stays valid until the next outline is taken.
    pub handle: Option<Handle>,
    /// The node's box in its document's viewport.
    pub rect: Rect,
    pub is_covered: bool,
}

impl Line {
    pub const FRAME: &str = "frame";

    pub fn is_a_frame(&self) -> bool {
        self.role == Line::FRAME
    }
}

/// What the safety rules need to know of an element.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ControlInfo {
    /// The element's name, text and title.
    pub words: String,
    /// The element's role, or that of the sortable column header that contains it.
    pub role: String,
    /// The names that the markup gives to the element and its icon.
    pub hints: String,
    /// The absolute URL, if the element is a link to another page.
    pub link: String,
    /// The element is a link that a script handles like a button.
    pub is_scripted: bool,
    /// The text of the dialog that contains the element.
    pub dialog: String,
    /// The form that is submitted by activating the element, or by pressing Enter in it.
    pub form: Option<Form>,
    /// It takes a password, a one-time code or a card's security code.
    pub is_secret: bool,
    pub is_captcha: bool,
    pub is_for_searching: bool,
    /// Pressing Enter picks the highlighted entry of the element's open list.
    pub is_choosing: bool,
    pub takes_text: bool,
    pub is_multiline: bool,
    pub is_all_selected: bool,
    /// The label and value of each option of a list.
    pub options: Vec<(String, String)>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Form {
    /// The absolute URL that the form is submitted to.
    pub action: String,
    /// The `words` and `hints` of the form's submit button.
    pub button: (String, String),
    /// The labels of the options that are selected in the form.
    pub chosen: Vec<String>,
    pub is_for_searching: bool,
    /// The form declares the GET method, and has no field for a message or for personal details.
    pub only_reads: bool,
    pub takes_a_card: bool,
}

/// A scrollable element or document, and its scroll position.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Scroller {
    /// `None` for the document itself.
    pub handle: Option<Handle>,
    pub offset: Point,
    /// The size of the visible part. `end` is the largest possible offset.
    pub size: Point,
    pub end: Point,
}
