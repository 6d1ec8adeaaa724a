//! Describes a control that exists only as pixels, with no DOM element. See docs/pixels.md.

use serde::{Deserialize, Serialize};

use crate::flow::Window;
use crate::geometry::{Point, Rect};

/// A control known by its words, the labels around it and its picture. Whatever it lacks is left out.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct PixelTarget {
    /// What it looked like. Left out, it follows from the other fields.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kind: Option<PixelKind>,
    /// The text on it, or the prompt in an empty field.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub text: String,
    /// The text that labels a field, a checkbox or a value.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub label: String,
    /// OCR was unsure of that text or label, so a replay may read it a little differently.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub unsure: bool,
    /// Where that label stands.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub side: Option<Side>,
    /// The header of a cell's column, or a spreadsheet's letter for it.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub column: String,
    /// The text, level with it, that names its row. For a spreadsheet's cell it may be the row's number.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub row: Vec<String>,
    /// The title of its section, card or dialog.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub under: String,
    /// The window or dialog that it is in. It is searched for only there.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub window: Option<Window>,
    /// A PNG file, relative to the flow file. With `imageAt`, it shows the control among its labels.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub image: String,
    /// Where that picture's top left corner was on the recorded screen.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub image_at: Option<Point>,
    /// Its box on the recorded screen.
    #[serde(rename = "box", skip_serializing_if = "Option::is_none")]
    pub rect: Option<Rect>,
    /// How large that screen's text was. At 1, a line is 12 pixels high.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scale: Option<f64>,
    /// What is drawn on it, at no particular size and in no particular shade.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub shape: String,
    /// All the text of its row.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub row_texts: Vec<String>,
    /// The text that was around it, nearest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub around: Vec<Nearby>,
    /// The controls most easily mistaken for it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub look_alikes: Vec<PixelTarget>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum PixelKind {
    /// Text in a box of its own.
    Button,
    /// Text that stands by itself.
    Text,
    /// Some words of a longer line.
    Words,
    /// A box to type into.
    Field,
    /// A line to type on.
    Line,
    /// A checkbox or a radio button.
    Checkbox,
    /// A cell of a table or a spreadsheet.
    Cell,
    /// The triangle or plus sign that opens a tree's item.
    Expander,
    /// Whatever text or field its label has.
    Value,
    /// An icon, or anything else without words.
    Picture,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Side {
    Left,
    Above,
    Right,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Nearby {
    pub text: String,
    #[serde(rename = "box")]
    pub rect: Rect,
}

impl PixelTarget {
    /// The recorded kind. For a hand-written target without one, the kind is inferred from its other fields.
    pub fn kind(&self) -> PixelKind {
        self.kind.unwrap_or(match (self.text.is_empty(), self.label.is_empty()) {
            _ if !self.column.is_empty() => PixelKind::Cell,
            (_, false) => PixelKind::Field,
            (false, true) => PixelKind::Text,
            (true, true) => PixelKind::Picture,
        })
    }

    /// The text by which a user knows the control, or an empty string.
    pub fn wording(&self) -> &str {
        [&self.column, &self.label].into_iter().find(|it| !it.is_empty()).unwrap_or(&self.text)
    }

    /// The texts that identify it, which are the ones that may hold variables.
    pub fn texts_mut(&mut self) -> impl Iterator<Item = &mut String> {
        let titles = self.window.iter_mut().flat_map(Window::texts_mut);
        [&mut self.text, &mut self.label, &mut self.column, &mut self.under]
            .into_iter()
            .chain(&mut self.row)
            .chain(titles)
    }

    /// Describes the control for messages, such as `button "Delete" in "Alice"`.
    pub fn describe(&self) -> String {
        let noun = match self.kind() {
            PixelKind::Button => "button",
            PixelKind::Text | PixelKind::Words => "text",
            PixelKind::Field | PixelKind::Line => "field",
            PixelKind::Checkbox => "checkbox",
            PixelKind::Cell => "cell",
            PixelKind::Expander => "tree item",
            PixelKind::Value => "value",
            PixelKind::Picture => "picture",
        };
        let in_row = if self.kind() == PixelKind::Cell { " in row" } else { " in" };
        let said =
            [("", self.wording()), (in_row, self.row.first().map_or("", String::as_str)), (" under", &self.under)];
        let said: String =
            said.iter().filter(|(_, it)| !it.is_empty()).map(|(how, it)| format!("{how} \"{it}\"")).collect();
        match self.around.first() {
            _ if !said.is_empty() => format!("{noun}{said}"),
            Some(nearby) => format!("{noun} near \"{}\"", nearby.text),
            None if self.kind.is_none() => format!("{noun} {}", self.image),
            None => noun.to_owned(),
        }
    }
}
