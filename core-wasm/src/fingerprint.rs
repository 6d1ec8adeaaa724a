//! The fingerprint: everything that is recorded about an element for the verifier to compare.

use serde::{Deserialize, Serialize};

use crate::geometry::Rect;
use crate::row_key::Piece;
use crate::words::{clip, has_digit, is_stable_id};

/// The confidence that a heal needs unless the user says otherwise.
pub const DEFAULT_THRESHOLD: f64 = 0.7;
/// How many look-alikes a recorded fingerprint keeps.
pub const MAX_LOOK_ALIKES: usize = 6;
/// Where `Fingerprint::alike` stops counting.
pub const MAX_ALIKE: usize = 40;

/// The prefix of the tag of a control that was read from pixels. No DOM element's tag starts with it.
pub const FROM_PIXELS: &str = "#";

/// The `type` of a code editor's input.
pub const CODE: &str = "code";

/// An element as it was seen. Whatever it lacks is left out. It never holds a field's content.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Fingerprint {
    pub tag: String,
    /// The ARIA role, explicit or implied. `clickable` is a container that acts as a button.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub role: String,
    /// The accessible name.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub name: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub label: String,
    /// The visible text, where it differs from the name.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub text: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub placeholder: String,
    /// The `name` attribute.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub field_name: String,
    #[serde(rename = "type", skip_serializing_if = "String::is_empty")]
    pub input_type: String,
    /// The fixed `value` attribute of a radio button, checkbox or button.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub value: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub id: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub classes: Vec<String>,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub test_id: String,
    /// Where a link leads or a frame loads from, without the page's own origin.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub link: String,
    /// The form that it belongs to: its id, its name or where it posts.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub form: String,
    /// What names its icon: a file name, an icon class or a digest of the drawing.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub icon: String,
    /// The text that a reader takes for its caption, where nothing labels it.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub caption: String,
    /// What a person would call a control that has no words of its own. It is for titles, and is never compared.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub known_as: String,
    /// The name that stands beside an action which is in no row.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub beside: String,
    /// The header of its table column.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub column: String,
    /// Its box in its own document, whatever the scroll position.
    #[serde(rename = "box")]
    pub rect: Rect,
    /// Its tags and positions, from the document or shadow root down.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub path: String,
    /// The shadow hosts around it, outermost first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub shadow: Vec<String>,
    /// The table row, list item or card that it belongs to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub row: Option<Row>,
    /// It belongs to a record that the flow has just made. Its numbers vary, and of several like it the newest is meant.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub newest: bool,
    /// Its markup says that it opens a menu.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub opens_a_menu: bool,
    /// No other element showed the text that was read from it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub unique_text: bool,
    /// The titles of the sections around it, innermost first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub sections: Vec<String>,
    /// The title of the dialog that it is in; empty for a dialog without one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dialog: Option<String>,
    /// The language that the page declared.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub language: String,
    /// The names of other controls on the page, nearest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub neighbours: Vec<String>,
    /// The nearest other controls, with their boxes.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub landmarks: Vec<Landmark>,
    /// How many visible elements have its path but for the positions in it, itself among them. Where words or a
    /// row identify it, the count stops at 40.
    #[serde(skip_serializing_if = "is_zero")]
    pub alike: usize,
    /// The elements most easily mistaken for this one.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub look_alikes: Vec<Fingerprint>,
}

/// A control by which others can be placed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Landmark {
    #[serde(skip_serializing_if = "String::is_empty")]
    pub name: String,
    /// The first that it has of a lasting test id, field name, link and id.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub mark: String,
    #[serde(rename = "box")]
    pub rect: Rect,
}

/// Computes `Landmark::mark`. A link's query is left out, because it may hold a session token.
pub fn mark(test_id: &str, field_name: &str, link: &str, id: &str) -> String {
    let page = link.split(['?', ';']).next().unwrap_or_default();
    let named = [test_id, field_name].into_iter().find(|name| !name.is_empty() && !has_digit(name));
    let mark = named.or(Some(page).filter(|page| !page.is_empty())).or(Some(id).filter(|id| is_stable_id(id)));
    clip(mark.unwrap_or_default().to_owned(), 80)
}

/// A path without its indexes, so that all items of a list have the same one: `ul[1]/li[3]` becomes `ul/li`.
pub fn shape(path: &str) -> String {
    path.split(['[', ']']).step_by(2).collect()
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}

/// One of several like things on a page: a table row, a list item or a card.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Row {
    /// The least text that sets it apart. A row without all of it is another row.
    /// It may hold `${variables}`. With no key, any row will do.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub key: Vec<String>,
    /// The application's own key for the record. It is recorded only where other rows have the same texts.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub id: String,
    /// Its texts in reading order.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub texts: Vec<String>,
    /// The column header of each text, in a table that has them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub columns: Vec<String>,
}

impl Row {
    /// Builds a row from its texts, leaving the key empty.
    pub fn of(pieces: &[Piece]) -> Row {
        let (texts, mut columns): (_, Vec<String>) =
            pieces.iter().map(|piece| (piece.text.clone(), piece.column.clone())).unzip();
        if columns.iter().all(String::is_empty) {
            columns.clear();
        }
        Row { texts, columns, ..Row::default() }
    }

    pub fn truncate(&mut self, most: usize) {
        self.texts.truncate(most);
        self.columns.truncate(most);
    }
}

/// What a user can do with an element. A heal never crosses from one kind to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// Buttons, links, tabs, menu items and clickable containers.
    Button,
    Field,
    Password,
    Select,
    Checkbox,
    Radio,
    Slider,
    File,
    Frame,
    /// Anything that is only read or scrolled.
    Content,
}

impl Kind {
    pub fn of(tag: &str, role: &str, input_type: &str) -> Kind {
        match (tag, role, input_type) {
            ("iframe" | "frame", ..) => Kind::Frame,
            ("input", _, "password") => Kind::Password,
            ("input", _, "file") => Kind::File,
            ("select", ..) => Kind::Select,
            (_, "checkbox" | "switch" | "menuitemcheckbox", _) => Kind::Checkbox,
            (_, "radio" | "menuitemradio", _) => Kind::Radio,
            (_, "slider", _) => Kind::Slider,
            (_, "button" | "link" | "tab" | "menuitem" | "option" | "treeitem" | "clickable", _) => Kind::Button,
            ("input" | "textarea", ..) | (_, "textbox" | "searchbox" | "spinbutton", _) => Kind::Field,
            // A custom dropdown is opened like any button.
            (_, "combobox", _) => Kind::Button,
            _ => Kind::Content,
        }
    }

    /// The name of the kind in messages to the user.
    pub fn noun(self) -> &'static str {
        match self {
            Kind::Button => "button or link",
            Kind::Field => "field",
            Kind::Password => "password field",
            Kind::Select => "list",
            Kind::Checkbox => "checkbox",
            Kind::Radio => "radio button",
            Kind::Slider => "slider",
            Kind::File => "file field",
            Kind::Frame => "frame",
            Kind::Content => "text",
        }
    }
}

impl Fingerprint {
    pub fn kind(&self) -> Kind {
        Kind::of(&self.tag, &self.role, &self.input_type)
    }

    /// The text by which a user knows the element, or an empty string.
    pub fn wording(&self) -> &str {
        [&self.name, &self.label, &self.text, &self.placeholder, &self.caption]
            .into_iter()
            .find(|text| !text.is_empty())
            .map_or("", String::as_str)
    }

    pub fn is_from_pixels(&self) -> bool {
        self.tag.starts_with(FROM_PIXELS)
    }

    /// Whether it is an editor for rich text or code.
    pub fn is_an_editor(&self) -> bool {
        self.input_type == CODE || (self.role == "textbox" && !matches!(self.tag.as_str(), "input" | "textarea"))
    }

    /// Whether it is a form's submit button.
    pub fn submits(&self) -> bool {
        self.input_type == "submit" && !self.form.is_empty()
    }

    /// Whether it is the content of a table's or grid's cell whose row and column are both known.
    pub fn is_a_cell(&self) -> bool {
        self.kind() == Kind::Content && !self.column.is_empty() && self.row.is_some()
    }

    pub fn mark(&self) -> String {
        mark(&self.test_id, &self.field_name, &self.link, &self.id)
    }

    pub fn shape(&self) -> String {
        shape(&self.path)
    }

    /// Whether the other element is inside this one.
    pub fn holds(&self, inner: &Fingerprint) -> bool {
        self.shadow == inner.shadow && inner.path.strip_prefix(&self.path).is_some_and(|rest| rest.starts_with('/'))
    }

    /// The look-alikes, except any that is now the target itself because a variable in the row key names its row.
    pub fn others(&self) -> impl Iterator<Item = &Fingerprint> + Clone {
        // A look-alike's row texts are stored only if it is in a different row from the target.
        let is_itself = |row: &Row| {
            !self.row_key().is_empty()
                && self.row_key().iter().all(|key| row.texts.contains(key))
                && row.key == self.row_key()
        };
        self.look_alikes.iter().filter(move |other| !other.row.as_ref().is_some_and(is_itself))
    }

    pub fn row_key(&self) -> &[String] {
        self.row.as_ref().map_or(&[], |row| &row.key)
    }
}
