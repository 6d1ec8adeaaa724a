//! Names an element by what a person sees of it, for the titles of steps and for messages.

use crate::fingerprint::{Fingerprint, Kind};
use crate::word_lists::icons::ICON_SETS;
use crate::words::{has_digit, identifier_words, is_stable_id, looks_generated};

/// An element without a role or words that is taller than this is a part of the page, such as a grid or a drawing board.
const TALLEST_TEXT: f64 = 150.0;

impl Fingerprint {
    /// Describes the element for messages, such as `button "Delete" in "Alice"`.
    pub fn describe(&self) -> String {
        let (mut out, wording) = (self.noun().to_owned(), self.seen_words());
        let (hint, is_named) = (self.hint(), !wording.is_empty() || self.is_a_cell());
        if !wording.is_empty() {
            out += &format!(" \"{wording}\"");
        } else if self.is_a_cell() {
            out += &format!(" under \"{}\"", self.column);
        } else if let Some(hint) = &hint {
            out += &format!(" ({hint})");
        }
        let row = self.row.as_ref().and_then(|row| row.key.first().or(row.texts.first()));
        let has_namesake = self.look_alikes.iter().any(|other| other.wording() == self.wording());
        let is_nameless = !is_named && hint.is_none() && self.kind() != Kind::Content;
        if let Some(row) = row.filter(|row| *row != wording && self.role != "tab") {
            out += &format!(" in \"{row}\"");
        } else if let Some(dialog) = self.dialog.as_ref().filter(|title| !title.is_empty()) {
            out += &format!(" in dialog \"{dialog}\"");
        } else if let Some(section) = self.sections.first().filter(|_| has_namesake || is_nameless) {
            out += &format!(" under \"{section}\"");
        }
        out
    }

    fn seen_words(&self) -> &str {
        // What stands before a search field is a result or a neighbour, and no caption.
        let is_a_guess = self.wording() == self.caption && (self.role == "searchbox" || self.caption.is_empty());
        if is_a_guess { &self.known_as } else { self.wording() }
    }

    /// Whether the icon is all that it shows. A text that is read may have an icon beside it.
    fn is_an_icon(&self) -> bool {
        let is_drawn = self.kind() == Kind::Button || matches!(self.tag.as_str(), "svg" | "i" | "img");
        is_drawn && !self.icon.is_empty() && self.seen_words().is_empty()
    }

    fn noun(&self) -> &str {
        match (self.kind(), self.role.as_str(), self.tag.as_str()) {
            _ if self.is_an_editor() && self.tag != "span" && !self.is_from_pixels() => "editor",
            (_, "searchbox", _) if self.seen_words().is_empty() => "search field",
            (Kind::Button | Kind::Content, "clickable" | "" | "img" | "presentation" | "none", tag) => match tag {
                "img" => "image",
                _ if self.is_an_icon() => "icon",
                "svg" | "canvas" => "drawing",
                "rect" | "circle" | "ellipse" | "path" | "polygon" | "g" => "shape",
                "html" | "body" => "page",
                "form" => "form",
                _ if self.kind() == Kind::Button => "item",
                _ if self.seen_words().is_empty() && self.rect.height > TALLEST_TEXT => "area",
                _ => "text",
            },
            (Kind::Button | Kind::Content, role, _) => match role {
                "combobox" => "dropdown",
                "menuitem" => "menu item",
                "treeitem" => "tree item",
                "listitem" => "list item",
                "gridcell" => "cell",
                "columnheader" => "column header",
                "rowheader" => "row header",
                "rowgroup" => "rows",
                "tablist" => "tabs",
                "main" | "region" | "generic" => "area",
                other => other,
            },
            (kind, ..) => kind.noun(),
        }
    }

    /// What the markup calls an element that shows no words. Generated names say nothing to a reader.
    fn hint(&self) -> Option<String> {
        let is_readable = |name: &&String| !name.is_empty() && is_stable_id(name) && !looks_generated(name);
        let named = [&self.test_id, &self.field_name, &self.id].into_iter().find(is_readable).cloned();
        let pictured = || {
            let names = self.icon.split(' ').filter(|name| !has_digit(name) && !looks_generated(name));
            let mut words = identifier_words(&names.collect::<Vec<_>>().join(" "));
            words.retain(|word| word.len() > 1 && !ICON_SETS.split(' ').any(|set| set == word));
            words.dedup();
            Some(words.join(" ")).filter(|words| !words.is_empty() && self.is_an_icon())
        };
        // A class begins with its library's name and ends with what it is, as `chart-bar-handle` does.
        let styled = || {
            let class = self.classes.iter().find(|class| !has_digit(class) && !looks_generated(class))?;
            let mut words = identifier_words(class);
            words.dedup();
            let tells = words.len() > 1 && matches!(self.noun(), "shape" | "icon" | "item");
            tells.then(|| words[words.len() - 2..].join(" "))
        };
        pictured().filter(|_| self.test_id.is_empty()).or(named).or_else(styled)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn title(json: serde_json::Value) -> String {
        serde_json::from_value::<Fingerprint>(json).unwrap().describe()
    }

    #[test]
    fn a_title_has_no_hash_and_no_bare_tag() {
        use serde_json::json;
        assert_eq!(title(json!({ "tag": "svg", "icon": "octicon-plus 0259308238" })), "icon (plus)");
        assert_eq!(
            title(json!({ "tag": "span", "role": "clickable", "icon": "2703131384", "sections": ["Orders"] })),
            "icon under \"Orders\""
        );
        assert_eq!(title(json!({ "tag": "div", "role": "clickable", "text": "Rename" })), "item \"Rename\"");
        assert_eq!(title(json!({ "tag": "div", "role": "combobox", "name": "Carrier" })), "dropdown \"Carrier\"");
        assert_eq!(title(json!({ "tag": "rect", "classes": ["diagram-node-port"] })), "shape (node port)");
        assert_eq!(title(json!({ "tag": "input", "role": "searchbox", "caption": "Book shipment" })), "search field");
        assert_eq!(title(json!({ "tag": "p", "id": "ember1234" })), "text");
    }
}
