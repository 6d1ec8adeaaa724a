//! The provider-independent types for questions to a model and its answers.

use std::marker::PhantomData;

use surefoot_pixels::space::{Area, Image, Model};

/// A rectangle in one of the coordinate spaces of `surefoot_pixels::space`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BoundingBox<Space> {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
    space: PhantomData<Space>,
}

/// A rectangle in the pixels of the captured screen.
pub type ScreenBox = BoundingBox<Image>;
/// A rectangle in the pixels of the image that was sent to a model.
pub type ModelBox = BoundingBox<Model>;

impl<Space> BoundingBox<Space> {
    pub fn new(x: f64, y: f64, width: f64, height: f64) -> BoundingBox<Space> {
        BoundingBox { x, y, width, height, space: PhantomData }
    }

    pub fn sides(self) -> [f64; 4] {
        [self.x, self.y, self.width, self.height]
    }
}

impl ScreenBox {
    pub fn area(self) -> Area {
        let [x, y, width, height] = self.sides().map(|length| length.round() as i32);
        surefoot_pixels::space::area(x, y, width, height)
    }
}

impl From<Area> for ScreenBox {
    fn from(area: Area) -> ScreenBox {
        BoundingBox::new(area.min.x.into(), area.min.y.into(), area.width().into(), area.height().into())
    }
}

/// Describes the control to look for. Any field may be sent to a hosted model, so none may contain a secret.
#[derive(Clone, Debug, Default)]
pub struct Question {
    /// A verb, such as "click".
    pub action: String,
    pub kind: String,
    pub label: String,
    /// The control's row or section. May be empty.
    pub context: String,
    /// Other facts about the control, as names and values.
    pub facts: Vec<(&'static str, String)>,
    pub failed_selector: String,
    pub last_position: Option<ScreenBox>,
    pub page_url: String,
    pub page_title: String,
}

/// A candidate control that a model may choose by its number. It must contain no secret either.
#[derive(Clone, Debug, Default)]
pub struct OfferedControl {
    /// Facts about the control, as names and values.
    pub facts: Vec<(&'static str, String)>,
    /// The control's position in page order, which is the order in which candidates are listed.
    pub order: usize,
    /// The control's rectangle, for a model that sees the screen.
    pub area: Option<ScreenBox>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Answer {
    /// The model's pick, then its alternatives. Only valid boxes at or above the confidence floor are included. Empty
    /// if the model found nothing.
    pub sightings: Vec<Detection>,
    /// A sentence for each box that was dropped as malformed, off the image or under the floor.
    pub discarded: Vec<String>,
    pub evidence: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Detection {
    pub area: ScreenBox,
    /// From 0 to 1.
    pub confidence: f64,
    /// In lower case.
    pub kind: String,
    /// The text that the model read on the control.
    pub text: String,
    pub evidence: String,
}

/// Reduces text from a page or a server to one printable line of at most `most` characters.
pub(crate) fn one_line(text: &str, most: usize) -> String {
    let words: Vec<&str> =
        text.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty()).collect();
    let line = words.join(" ");
    if line.chars().count() <= most { line } else { line.chars().take(most.saturating_sub(1)).chain(['…']).collect() }
}
