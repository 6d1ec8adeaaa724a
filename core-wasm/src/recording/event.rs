//! What the page and the browser report while a person is being recorded. None of it that is kept holds a password.

use serde::{Deserialize, Serialize};

use super::Trace;
use crate::flow::{DialogKind, Modifier, MouseButton, SelectOption, Step, Viewport};
use crate::geometry::Point;
use crate::target::Target;
use crate::traffic::Request;

/// Tells one tab from another within a recording.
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
    /// Recording goes on in a tab that the flow's earlier steps left at this address, and know by this name.
    Resumed {
        tab: TabKey,
        name: Option<String>,
        url: String,
    },
    /// The page core saw the user act, inside these frames.
    Observed {
        #[serde(default)]
        tab: TabKey,
        frames: Vec<Target>,
        observation: Box<Observation>,
    },
    /// The top frame arrived at a URL, in a new document or the same one.
    /// `time` is when the navigation began, so that a slow server changes nothing.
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
    /// A page sent a request. It takes the place of one with its id.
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
    /// The user asked for this step, such as a check of the title. It gets an id and the tab's name here.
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

/// What the page core reports.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Observation {
    pub gesture: Gesture,
    pub target: Option<Target>,
    /// Tells one element from another within a recording. Zero is the page itself.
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
    /// The last two clicks were a pair.
    DoubleClick,
    /// Resting on this showed what the next gesture uses.
    Hover,
    Drag {
        position: Point,
        to: Box<Target>,
        to_position: Point,
    },
    /// The field now holds this.
    Fill(String),
    /// The editor now holds this behind what it held before.
    Append(String),
    /// The password field now holds something with this trace.
    FillSecret(Trace),
    /// The page took what was typed and emptied the field, so more typing is another step.
    Taken,
    Select(Vec<SelectOption>),
    Check(bool),
    Press(String),
    /// A key that moves through an open list. It is not needed if a `Choose` follows.
    Walk(String),
    /// The keyboard chose this option of a list.
    Choose,
    Scroll(Point),
    Submit,
    /// Files were chosen or dropped. Each has the path that it is to be kept under.
    Upload {
        files: Vec<String>,
        drop: bool,
    },
    /// The content of an uploaded file, in base64.
    File {
        path: String,
        content: String,
    },
    /// A script reloads the page or moves through the history, which the browser reports as it does its own buttons.
    ScriptNavigates,
    /// The page has turned what was put into the field into this.
    Became(String),
    /// The element that was picked for an absence check has gone, from the page with this heading.
    Gone {
        heading: String,
    },
    /// The user pointed at the element, which showed this.
    Picked(Picked),
    /// Input to a canvas, with a data URL of what it showed. This alone may hold a password, so the host
    /// makes `OnCanvas` of it before anything keeps it. `density` is the canvas's pixels for each CSS pixel.
    Canvas {
        touch: Touch,
        picture: Option<String>,
        density: f64,
    },
    OnCanvas(Vec<CanvasStep>),
}

/// Input where there are only pixels. Its points are in those pixels.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum Touch {
    Down {
        at: Point,
        button: MouseButton,
        modifiers: Vec<Modifier>,
    },
    Up {
        at: Point,
    },
    /// One notch.
    Wheel {
        at: Point,
        right: i32,
        down: i32,
    },
    /// A character, or a key as a page names it. `at` is the pointer's place.
    Key {
        at: Point,
        key: String,
        modifiers: Vec<Modifier>,
    },
    /// There has been none for a moment.
    Rest,
    /// The user has turned to something else.
    Leave,
}

/// A step that takes the place of the one with its key, if there is one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct CanvasStep {
    pub key: String,
    /// More than its effect is news.
    pub is_new: bool,
    pub step: Step,
}

/// Why the user is asked to point at an element.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Pick {
    Text,
    Value,
    Checked,
    Visible,
    Absent,
    Count,
    Store,
    /// As the target of a step that acts.
    Control,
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
    /// With the heading of its page.
    Absent(String),
    Count(u32),
    Store(String),
    Control,
}
