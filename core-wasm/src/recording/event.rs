//! The events that the page and the browser report during a recording. No event that is stored contains a password.

use serde::{Deserialize, Serialize};

use super::Trace;
use crate::flow::{DialogKind, Modifier, MouseButton, SelectOption, Step, Viewport};
use crate::geometry::{Point, Rect};
use crate::target::Target;
use crate::traffic::Request;

/// Identifies a tab within a recording.
pub type TabKey = u64;

/// One thing that happened. Times are milliseconds since the Unix epoch.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Event {
    /// Recording began on this page, which becomes the first step.
    Started {
        #[serde(default)]
        tab: TabKey,
        url: String,
        viewport: Viewport,
        locale: Option<String>,
        timezone: Option<String>,
        /// The HTTP status of that page.
        #[serde(default)]
        status: Option<u16>,
        #[serde(default)]
        time: f64,
    },
    /// Recording continues an existing flow, in a tab that its earlier steps left at `url` and refer to as `name`.
    Resumed {
        tab: TabKey,
        name: Option<String>,
        url: String,
    },
    /// The page core reported a user action. `frames` are the frames that contain its element.
    Observed {
        #[serde(default)]
        tab: TabKey,
        frames: Vec<Target>,
        observation: Box<Observation>,
    },
    /// The top frame navigated, to a new document or within the same one. `time` is when the navigation began, so that
    /// a slow server does not affect which step it is attributed to.
    Navigated {
        #[serde(default)]
        tab: TabKey,
        url: String,
        cause: Cause,
        /// The HTTP status of a new document.
        #[serde(default)]
        status: Option<u16>,
        time: f64,
    },
    /// A page sent a request. It replaces an earlier report with the same id.
    Requested {
        request: Box<Request>,
    },
    /// A page opened a tab, or the user opened an empty one.
    TabOpened {
        tab: TabKey,
        by_user: bool,
        time: f64,
    },
    TabClosed {
        tab: TabKey,
        time: f64,
    },
    /// The user answered one of the browser's dialogs.
    Answered {
        tab: TabKey,
        kind: DialogKind,
        message: String,
        accept: bool,
        text: String,
        opened: f64,
        closed: f64,
    },
    /// A download began.
    Download {
        name: String,
        time: f64,
    },
    /// The last download ended without any content.
    DownloadWasEmpty,
    /// The user gave the browser's own prompt a name and a password for this origin.
    SignedIn {
        origin: String,
        username: String,
    },
    /// The user added this step by hand, such as a title check. The recording fills in its id and tab name.
    Added {
        tab: TabKey,
        step: Box<Step>,
        time: f64,
    },
}

/// What started a navigation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Cause {
    /// A link, a form or a script.
    Page,
    /// The address bar or a bookmark.
    Address,
    Reload,
    /// The back or forward button.
    History,
}

/// A gesture that the page core reports, with its target and time.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Observation {
    pub gesture: Gesture,
    pub target: Option<Target>,
    /// Identifies the element within a recording. Zero means the page itself.
    pub element: u32,
    pub time: f64,
    /// When the button went down, for a click.
    #[serde(default)]
    pub pressed: Option<f64>,
    /// The origin of the element's document.
    #[serde(default)]
    pub origin: String,
}

impl Observation {
    pub fn new(gesture: Gesture, target: Option<Target>, element: u32, time: f64) -> Observation {
        Observation { gesture, target, element, time, pressed: None, origin: String::new() }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Gesture {
    Click {
        button: MouseButton,
        modifiers: Vec<Modifier>,
        position: Option<Point>,
    },
    /// The last two clicks were a double click.
    DoubleClick,
    /// Hovering over the element revealed the target of the next gesture.
    Hover,
    Drag {
        position: Point,
        to: Box<Target>,
        to_position: Point,
    },
    /// The field now has this value.
    Fill(String),
    /// This text was appended to the editor's existing content.
    Append(String),
    /// A secret was typed into the field. Only its digest is reported.
    FillSecret(Trace),
    /// The page consumed the typed text and emptied the field, so further typing is a new step.
    Taken,
    Select(Vec<SelectOption>),
    Check(bool),
    Press(String),
    /// A key that moves through an open list. It is not needed if a `Choose` follows.
    Walk(String),
    /// The keyboard chose this option of a list.
    Choose,
    /// A day was clicked in the calendar. The value is its ISO date.
    PickDate(String),
    /// The last click paged a calendar to another month. It is not needed if a `PickDate` follows.
    Paged,
    /// The user copied text that the element shows. `pattern` picks it out of the element's text, if it is only a part.
    Copied {
        text: String,
        pattern: Option<String>,
    },
    /// The page's script wrote to the clipboard.
    PageCopied,
    /// The user is pasting at the end of the field. If that replaces a selection, `kept` is the text before it.
    Pasting {
        kept: Option<String>,
    },
    /// The element is in view here, so that a picture of it can be taken.
    Shows(Box<PictureArea>),
    /// A screenshot in base64, and where the element was just before and just after it. It may show a password, so the
    /// host converts it to `Pictured` before anything is stored.
    Screenshot {
        areas: Box<[PictureArea; 2]>,
        image: String,
    },
    /// The element's picture has this path, from the flow's folder.
    Pictured(String),
    Scroll(Point),
    Submit,
    /// Files were chosen or dropped. `files` has the paths to store them at.
    Upload {
        files: Vec<String>,
        drop: bool,
    },
    /// The content of an uploaded file, in base64.
    File {
        path: String,
        content: String,
    },
    /// A script is reloading the page or moving through the history. The browser reports that in the same way as its
    /// own reload, back and forward buttons.
    ScriptNavigates,
    /// The page has this permission.
    Granted(String),
    /// The page rewrote the field's value to this text.
    Became(String),
    /// The element that was picked for an absence check has disappeared. `heading` is the page's heading at that time.
    Gone {
        heading: String,
    },
    /// The user picked the element with the picker. The value is what was read from it.
    Picked(Picked),
    /// Input to a canvas, with an image of the canvas as a data URL. This is the only gesture that may contain a
    /// password, so the host converts it to `OnCanvas` before anything is stored. `density` is the number of canvas
    /// pixels per CSS pixel.
    Canvas {
        touch: Touch,
        picture: Option<String>,
        density: f64,
    },
    OnCanvas(Vec<CanvasStep>),
}

/// The part of the top viewport that a target's picture shows, in CSS pixels.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PictureArea {
    pub viewport_width: f64,
    pub element: Rect,
    pub crop: Rect,
    /// The secret fields and the frames, which are painted out.
    pub masks: Vec<Rect>,
    /// The texts in the crop. One that holds a password is painted out too.
    pub texts: Vec<(Rect, String)>,
}

/// Input to a surface that has no DOM, such as a canvas. Its points are in that surface's pixels.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum Touch {
    Move {
        at: Point,
    },
    Down {
        at: Point,
        button: MouseButton,
        modifiers: Vec<Modifier>,
    },
    Up {
        at: Point,
    },
    /// One notch of the mouse wheel.
    Wheel {
        at: Point,
        right: i32,
        down: i32,
    },
    /// A key press. `key` is a character or a `KeyboardEvent.key` name, and `at` is the pointer's position.
    Key {
        at: Point,
        key: String,
        modifiers: Vec<Modifier>,
    },
    /// There has been no input for a moment.
    Rest,
    /// The user has moved on to something outside the surface.
    Leave,
}

/// A step on a canvas. It replaces the earlier step with the same `key`, if there is one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct CanvasStep {
    pub key: String,
    /// Whether more than the step's effect has changed. If false, it only updates an existing step and never adds one.
    pub is_new: bool,
    pub step: Step,
}

/// Why the user is asked to point at an element.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub enum PickKind {
    Text,
    Value,
    Checked,
    Visible,
    Absent,
    Count,
    Store,
    /// To choose the target of an action step.
    Control,
    /// To choose a calendar, by any of its days.
    Calendar,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Picked {
    Text {
        text: String,
        is_whole: bool,
    },
    Value(String),
    SecretValue(Trace),
    Checked(bool),
    Visible,
    /// The value is the page's heading.
    Absent(String),
    Count(u32),
    Store(String),
    Control,
}
