//! What the page core tells the agent's tools: a document in outline, and what using an element would do.

use serde::{Deserialize, Serialize};

use crate::geometry::{Point, Rect};
use crate::probe::Handle;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Outline {
    /// In reading order.
    pub lines: Vec<Line>,
    /// The document has more than is ever read.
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
    /// Of a control or a frame. It stays good until the next outline.
    pub handle: Option<Handle>,
    /// In its document's viewport.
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
pub struct Nature {
    /// Its name, text and title.
    pub words: String,
    /// Its own, or that of the sortable column header that it is in.
    pub role: String,
    /// What its markup calls it and its icon.
    pub hints: String,
    /// The whole address that it leads to, if it is a link to another page.
    pub link: String,
    /// A link that a script handles, as it would a button.
    pub is_scripted: bool,
    /// What the dialog around it says.
    pub dialog: String,
    /// The form that it submits, or that the Enter key submits from it.
    pub form: Option<Form>,
    /// It takes a password, a one-time code or a card's security code.
    pub is_secret: bool,
    pub is_captcha: bool,
    pub is_for_searching: bool,
    /// Enter picks the marked entry of its open list.
    pub is_choosing: bool,
    pub takes_text: bool,
    pub is_multiline: bool,
    pub is_all_selected: bool,
    /// The label and value of each option of a list.
    pub options: Vec<(String, String)>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Form {
    /// The whole address that it is sent to.
    pub action: String,
    /// The words and hints of the button that sends it.
    pub button: (String, String),
    /// The labels of the options that are chosen in it.
    pub chosen: Vec<String>,
    pub is_for_searching: bool,
    /// It says that it is sent by GET, and has no field for a message or a person's details.
    pub only_reads: bool,
    pub takes_a_card: bool,
}

/// What scrolls, and how far it has.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Scroller {
    /// `None` for the document itself.
    pub handle: Option<Handle>,
    pub offset: Point,
    /// The size of what shows of it, and the furthest offset.
    pub size: Point,
    pub end: Point,
}
