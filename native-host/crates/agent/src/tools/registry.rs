//! Defines every tool and its parameters. The agent's prompt and the MCP server's tool list are generated from here.

use Kind::{Flag, Number, OneOf, Text};
use serde_json::{Map, Value, json};
use surefoot_core::flow::closest;

use super::fault::Fault;

pub struct Tool {
    pub name: &'static str,
    pub description: &'static str,
    pub id: Id,
    /// Whether the tool may change the page, in which case a new screenshot is shown after it.
    pub changes_the_page: bool,
    parameters: &'static [&'static [Parameter]],
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Id {
    WaitForLoad,
    WaitForSelector,
    WaitForText,
    WaitForUrl,
    Sleep,
    Navigate,
    GoBack,
    GoForward,
    Reload,
    Tree,
    FindElements,
    PageText,
    ListFrames,
    FrameContent,
    SwitchToFrame,
    SwitchToTab,
    Click,
    TypeText,
    Scroll,
    Hover,
    Drag,
    SelectOption,
    PressKey,
    Screenshot,
    SaveScreenshot,
    ViewportInfo,
    Assert,
    Done,
}

#[derive(Clone, Copy)]
pub struct Parameter {
    pub name: &'static str,
    pub kind: Kind,
    pub is_required: bool,
    pub description: &'static str,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Text,
    Number,
    Flag,
    OneOf(&'static [&'static str]),
}

pub const fn may(name: &'static str, kind: Kind, description: &'static str) -> Parameter {
    Parameter { name, kind, is_required: false, description }
}

pub const fn must(name: &'static str, kind: Kind, description: &'static str) -> Parameter {
    Parameter { name, kind, is_required: true, description }
}

const fn reads(id: Id, name: &'static str, description: &'static str, parameters: &'static [&[Parameter]]) -> Tool {
    Tool { id, name, description, parameters, changes_the_page: false }
}

const fn acts(id: Id, name: &'static str, description: &'static str, parameters: &'static [&[Parameter]]) -> Tool {
    Tool { id, name, description, parameters, changes_the_page: true }
}

const FRAME: &[Parameter] = &[may("frame", Text, "Only this frame: its number, its name or a part of its URL.")];
const TIMEOUT: &[Parameter] = &[may("timeout", Number, "In milliseconds, up to 60000.")];
const OFFSET: &[Parameter] = &[may("offset", Number, "Where to go on: the `next` of the last call.")];
/// The parameters that select an element: by number, point, name or selector.
pub const TARGET: &[Parameter] = &[
    may("target", Number, "The control's number."),
    may("x", Number, "Or a point of the last screenshot."),
    may("y", Number, "Goes with x."),
    may("name", Text, "Or the control's name or text."),
    may("selector", Text, "Or a CSS selector, or XPath."),
    FRAME[0],
];
const DIALOG: &[Parameter] = &[
    may("dialog", OneOf(&["accept", "dismiss"]), "The answer, if the browser then asks to confirm. Accept by default."),
    may("answer", Text, "The text, if the browser then prompts for one."),
];

pub static TOOLS: [Tool; 28] = [
    acts(Id::Navigate, "navigate", "Open a URL.", &[&[must("url", Text, "Whole, or relative to the page.")]]),
    acts(Id::GoBack, "go_back", "Go back in the tab's history.", &[]),
    acts(Id::GoForward, "go_forward", "Go forward in the tab's history.", &[]),
    acts(Id::Reload, "reload", "Reload the page.", &[]),
    acts(
        Id::Click,
        "click",
        "Click an element.",
        &[
            TARGET,
            &[
                may("button", OneOf(&["left", "right", "middle"]), "Left by default."),
                may("double", Flag, "Click twice."),
                may("modifiers", Text, "Keys to hold, such as Control+Shift."),
            ],
            DIALOG,
        ],
    ),
    acts(
        Id::TypeText,
        "type_text",
        "Type into a field, or without one where the focus is. A password or one-time-code field takes only a secret \
         that the user named, written {{secret:NAME}}; with any other text the user is asked to fill it in.",
        &[
            TARGET,
            &[
                must("text", Text, "What to type."),
                may("clear", Flag, "Replace what the field holds. True by default where a field is named."),
                may("press_enter", Flag, "Press Enter afterwards."),
            ],
        ],
    ),
    acts(
        Id::SelectOption,
        "select_option",
        "Choose an option of a native list. Other dropdowns are clicked.",
        &[TARGET, &[must("option", Text, "Its label or value. Several go on a line each.")]],
    ),
    acts(
        Id::PressKey,
        "press_key",
        "Press a key on an element, or where the focus is.",
        &[&[must("key", Text, "Such as Enter, Escape, ArrowDown or Control+a.")], TARGET, DIALOG],
    ),
    acts(Id::Hover, "hover", "Move the pointer over an element.", &[TARGET]),
    acts(
        Id::Drag,
        "drag",
        "Drag an element onto another.",
        &[
            TARGET,
            &[
                may("to", Number, "The number of the control to drop it on."),
                may("to_x", Number, "Or a point of the last screenshot."),
                may("to_y", Number, "Goes with to_x."),
            ],
        ],
    ),
    acts(
        Id::Scroll,
        "scroll",
        "Scroll the page, or the part of it that holds an element.",
        &[
            &[
                may("direction", OneOf(&["down", "up", "right", "left", "top", "bottom"]), "Down by default."),
                may("amount", Number, "In pixels. Most of a screenful by default."),
            ],
            TARGET,
        ],
    ),
    acts(Id::SwitchToTab, "switch_to_tab", "Go on in another open tab.", &[&[must("tab", Number, "From 1.")]]),
    reads(Id::WaitForLoad, "wait_for_load", "Wait until the page and its frames have loaded.", &[TIMEOUT]),
    reads(
        Id::WaitForSelector,
        "wait_for_selector",
        "Wait until an element shows.",
        &[
            &[must("selector", Text, "A CSS selector, or XPath."), may("absent", Flag, "Until none does.")],
            TIMEOUT,
            FRAME,
        ],
    ),
    reads(
        Id::WaitForText,
        "wait_for_text",
        "Wait until a text shows.",
        &[
            &[must("text", Text, "A part of the page's text."), may("absent", Flag, "Until it has gone.")],
            TIMEOUT,
            FRAME,
        ],
    ),
    reads(
        Id::WaitForUrl,
        "wait_for_url",
        "Wait until the page's URL holds a text.",
        &[&[must("url", Text, "A part of the URL. * stands for anything.")], TIMEOUT],
    ),
    reads(Id::Sleep, "sleep", "Do nothing for a while.", &[&[must("ms", Number, "Milliseconds, up to 30000.")]]),
    reads(Id::Tree, "get_accessibility_tree", "Read the whole accessibility tree, a part at a time.", &[FRAME, OFFSET]),
    reads(
        Id::FindElements,
        "find_interactive_elements",
        "List controls with their numbers, also those that an observation left out.",
        &[&[may("query", Text, "Words in their names or rows.")], FRAME, OFFSET],
    ),
    reads(Id::PageText, "get_page_text", "Read the page's text, a part at a time.", &[FRAME, OFFSET]),
    reads(Id::ListFrames, "list_frames", "List the frames. The page itself is frame 0.", &[]),
    reads(
        Id::FrameContent,
        "get_frame_content",
        "Read one frame's tree, with its text and controls.",
        &[&[must("frame", Text, "Its number, its name or a part of its URL.")], OFFSET],
    ),
    reads(
        Id::SwitchToFrame,
        "switch_to_frame",
        "Make later tools search only one frame, until the page navigates. Without a frame they search all again.",
        &[FRAME],
    ),
    reads(Id::Screenshot, "screenshot", "Look at the page: its tree, and a screenshot with numbered controls.", &[]),
    reads(
        Id::SaveScreenshot,
        "save_screenshot",
        "Save a screenshot into the output folder.",
        &[&[must("path", Text, "A file name that ends in .png or .jpg.")]],
    ),
    reads(Id::ViewportInfo, "get_viewport_info", "Tell the viewport's size, the scroll position and the tabs.", &[]),
    reads(
        Id::Assert,
        "assert",
        "Check something, and keep the check in the flow: a text on the page or in an element, a field's value, a \
         checkbox, the URL or the title. With an element alone, that it shows.",
        &[
            &[
                may("text", Text, "This text shows."),
                may("absent", Flag, "It does not."),
                may("value", Text, "The field holds this."),
                may("checked", Flag, "The checkbox is in this state."),
                may("url", Text, "The URL holds this."),
                may("title", Text, "The title holds this."),
            ],
            TARGET,
        ],
    ),
    reads(
        Id::Done,
        "done",
        "End the task.",
        &[&[must("success", Flag, "Whether it was achieved."), may("summary", Text, "What happened, or the answer.")]],
    ),
];

pub fn find(name: &str) -> Result<&'static Tool, Fault> {
    TOOLS.iter().find(|tool| tool.name == name).ok_or_else(|| {
        let meant = closest(name, TOOLS.iter().map(|tool| tool.name)).map(|it| format!(" Did you mean {it}?"));
        Fault::bad_arguments(format!("There is no tool {name:?}.{}", meant.unwrap_or_default()))
    })
}

impl Tool {
    pub fn only_waits(&self) -> bool {
        matches!(self.id, Id::Sleep | Id::WaitForLoad | Id::WaitForSelector | Id::WaitForText | Id::WaitForUrl)
    }

    pub fn parameters(&self) -> Vec<Parameter> {
        self.parameters.concat()
    }
}

/// The JSON Schema of a tool's arguments.
pub fn schema(parameters: &[Parameter]) -> Map<String, Value> {
    let property = |Parameter { name, kind, description, .. }: &Parameter| {
        let mut property = match kind {
            Text => json!({ "type": "string" }),
            Number => json!({ "type": "number" }),
            Flag => json!({ "type": "boolean" }),
            OneOf(choices) => json!({ "type": "string", "enum": choices }),
        };
        property["description"] = json!(description);
        ((*name).to_owned(), property)
    };
    let required = parameters.iter().filter(|it| it.is_required).map(|it| it.name).collect();
    let properties = Value::Object(parameters.iter().map(property).collect());
    [("type", json!("object")), ("properties", properties), ("required", required)]
        .map(|(name, value)| (name.to_owned(), value))
        .into_iter()
        .collect()
}
