//! Parses a DevTools Recorder file. The types mirror `src/Schema.ts` in `@puppeteer/replay`.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::{Map, Value};
use surefoot_core::flow::{FormatError, closest, read_part};

pub const STEP_TYPES: [&str; 14] = [
    "change",
    "click",
    "close",
    "customStep",
    "doubleClick",
    "emulateNetworkConditions",
    "hover",
    "keyDown",
    "keyUp",
    "navigate",
    "scroll",
    "setViewport",
    "waitForElement",
    "waitForExpression",
];

const RECORDING_FIELDS: &str = "title timeout selectorAttribute steps";
const STEP_FIELDS: &str = "type timeout assertedEvents target frame selectors offsetX offsetY button duration \
    deviceType value key url x y width height deviceScaleFactor isMobile hasTouch isLandscape operator count visible \
    properties attributes expression name parameters download upload latency";

pub struct Recording {
    pub title: String,
    pub timeout: Option<u64>,
    pub steps: Vec<RecordedStep>,
}

pub struct RecordedStep {
    pub common: Common,
    pub kind: Kind,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Common {
    #[serde(rename = "type")]
    pub type_name: String,
    pub timeout: Option<u64>,
    pub asserted_events: Option<Vec<AssertedEvent>>,
    /// `main`, or the address of a popup or of a frame in another process.
    pub target: Option<String>,
    pub frame: Option<Vec<u32>>,
    pub selectors: Option<Vec<Chain>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Kind {
    Change {
        value: String,
    },
    Click(Click),
    Close {},
    CustomStep {
        name: String,
    },
    DoubleClick(Click),
    EmulateNetworkConditions {
        download: f64,
        upload: f64,
        latency: f64,
    },
    Hover {},
    KeyDown {
        key: String,
    },
    KeyUp {
        key: String,
    },
    Navigate {
        url: String,
    },
    Scroll {
        x: Option<f64>,
        y: Option<f64>,
    },
    SetViewport {
        width: u32,
        height: u32,
        device_scale_factor: Option<f64>,
        is_mobile: Option<bool>,
        has_touch: Option<bool>,
    },
    WaitForElement(Wait),
    WaitForExpression {
        expression: String,
    },
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Click {
    pub offset_x: Option<f64>,
    pub offset_y: Option<f64>,
    pub button: Option<Button>,
    /// How long the button was held, in milliseconds.
    pub duration: Option<f64>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Button {
    Primary,
    Auxiliary,
    Secondary,
    Back,
    Forward,
}

#[derive(Deserialize)]
pub struct Wait {
    pub operator: Option<Operator>,
    pub count: Option<u32>,
    pub visible: Option<bool>,
    pub properties: Option<Map<String, Value>>,
    pub attributes: Option<BTreeMap<String, String>>,
}

#[derive(Clone, Copy, Deserialize)]
pub enum Operator {
    #[serde(rename = ">=")]
    AtLeast,
    #[serde(rename = "==")]
    Exactly,
    #[serde(rename = "<=")]
    AtMost,
}

#[derive(Deserialize)]
pub struct AssertedEvent {
    #[serde(rename = "type")]
    pub kind: EventKind,
    pub url: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum EventKind {
    Navigation,
}

/// One selector, or several from an ancestor or shadow host down to the element.
#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a selector in quotes, or a list of them")]
pub enum Chain {
    One(String),
    Nested(Vec<String>),
}

impl Recording {
    pub fn read(document: Value) -> Result<Recording, Vec<FormatError>> {
        #[derive(Deserialize)]
        struct Top {
            title: Option<String>,
            timeout: Option<u64>,
            steps: Vec<Value>,
        }
        let top = refuse_misspelt_fields(&document, RECORDING_FIELDS).and_then(|()| read_part(document));
        let Top { title, timeout, steps: values } = top.map_err(|error| vec![error])?;
        let (mut steps, mut errors) = (Vec::new(), Vec::new());
        for (index, value) in values.into_iter().enumerate() {
            match read_step(value) {
                Ok(step) => steps.push(step),
                Err(error) => errors.push(error.in_step(index)),
            }
        }
        if errors.is_empty() { Ok(Recording { title: title.unwrap_or_default(), timeout, steps }) } else { Err(errors) }
    }
}

impl Common {
    /// Returns the URL of the step's popup or frame, or `None` if the step runs in the main page.
    pub fn elsewhere(&self) -> Option<&str> {
        self.target.as_deref().filter(|target| !["", "main"].contains(target))
    }
}

impl Chain {
    pub fn parts(&self) -> &[String] {
        match self {
            Chain::One(part) => std::slice::from_ref(part),
            Chain::Nested(parts) => parts,
        }
    }
}

fn read_step(value: Value) -> Result<RecordedStep, FormatError> {
    if !value.is_object() {
        return Err(FormatError::new("", "a step must be an object with a `type`."));
    }
    refuse_misspelt_fields(&value, STEP_FIELDS)?;
    let common: Common = read_part(value.clone())?;
    // The step is wrapped as `{ type: fields }` because serde then reports which field an error is in.
    let tagged = Map::from_iter([(common.type_name.clone(), value)]);
    let kind = read_part(tagged.into()).map_err(|error: FormatError| match error.field.split_once('.') {
        Some((_, field)) => FormatError::new(field, error.problem),
        None => FormatError::new("type", error.problem.replace("unknown value", "unknown step type")),
    })?;
    Ok(RecordedStep { common, kind })
}

/// Rejects unknown fields whose names are close to a known one: they are probably typos, and ignoring them would change
/// the test. Other unknown fields are ignored, as in `@puppeteer/replay`, because other tools add their own.
fn refuse_misspelt_fields(object: &Value, known: &str) -> Result<(), FormatError> {
    for field in object.as_object().into_iter().flat_map(Map::keys) {
        if let Some(meant) = closest(field, known.split(' '))
            && object.get(meant).is_none()
        {
            return Err(FormatError::new(field, format!("unknown field `{field}`. Did you mean `{meant}`?")));
        }
    }
    Ok(())
}
