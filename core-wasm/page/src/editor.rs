//! Reads a rich-text editor's content as the plain text that a user would type, and moves its caret.

use wasm_bindgen::JsCast;
use web_sys::{Element, Node};

use crate::dom;

/// Returns the text with one line per paragraph or `<br>`. `innerText` would put a blank line between paragraphs.
pub fn text(editor: &Element) -> String {
    let mut lines = Lines::default();
    lines.children(editor, 0);
    lines.end_block();
    lines.done.join("\n")
}

/// Moves the caret to the end of the editor's text. A caret that is already there is left alone, to
/// keep its formatting.
pub fn move_to_end(editor: &Element) {
    let Ok(Some(selection)) = dom::window().get_selection() else { return };
    let is_at_end = || {
        let rest = selection.get_range_at(0).ok()?.clone_range();
        rest.set_end(editor, editor.child_nodes().length()).ok()?;
        Some(editor.contains(selection.anchor_node().as_ref()) && rest.to_string().length() == 0)
    };
    if is_at_end() != Some(true) {
        let _ = selection.select_all_children(editor).and_then(|()| selection.collapse_to_end());
    }
}

#[derive(Default)]
struct Lines {
    done: Vec<String>,
    open: Option<String>,
}

impl Lines {
    fn children(&mut self, parent: &Element, depth: usize) {
        let keeps_spaces = dom::style(parent, "white-space-collapse") != "collapse";
        for child in std::iter::successors(parent.first_child(), Node::next_sibling) {
            match child.dyn_ref::<Element>() {
                Some(element) if depth < 64 => self.element(element, depth + 1),
                None if child.node_type() == Node::TEXT_NODE => {
                    self.text(&child.node_value().unwrap_or_default(), keeps_spaces)
                }
                _ => {}
            }
        }
    }

    fn element(&mut self, element: &Element, depth: usize) {
        let display = dom::style(element, "display");
        let is_placeholder =
            dom::is(element, "[contenteditable=false]") && dom::style(element, "pointer-events") == "none";
        match element.local_name().as_str() {
            _ if display == "none" || is_placeholder => {}
            "br" => self.done.push(self.open.take().unwrap_or_default()),
            _ if display.starts_with("inline") || display == "contents" => self.children(element, depth),
            _ => {
                self.end_block();
                self.children(element, depth);
                self.end_block();
            }
        }
    }

    fn text(&mut self, text: &str, keeps_spaces: bool) {
        let mut follows_space = self.open.is_none();
        for c in text.chars() {
            let is_space = c.is_ascii_whitespace() && !keeps_spaces;
            match c {
                _ if is_space && follows_space => {}
                // Editors insert these zero-width characters to give the caret a position. They are not
                // part of the text.
                '\u{feff}' | '\u{200b}' | '\u{2060}' => drop(self.open.get_or_insert_default()),
                '\n' if keeps_spaces => self.done.push(self.open.take().unwrap_or_default()),
                _ => self.open.get_or_insert_default().push(if is_space || c == '\u{a0}' { ' ' } else { c }),
            }
            follows_space = is_space;
        }
    }

    fn end_block(&mut self) {
        self.done.extend(self.open.take());
    }
}
