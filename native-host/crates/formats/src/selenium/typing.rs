//! Converts Selenium's `type` and `sendKeys` commands, which may each become several steps.

use surefoot_core::flow::{Action, Input, InputAction};
use surefoot_core::target::Target;

use super::source::Command;
use super::text::Stroke;
use super::walk::Walk;
use crate::opened::{FILE_IS_NEEDED, chosen_file};

impl Walk<'_> {
    pub fn typing(&mut self, command: &Command) -> Result<Vec<Action>, String> {
        let (target, replaces) = (self.element(command)?, command.command == "type");
        if let Some(file) = file_name(command) {
            self.notice(FILE_IS_NEEDED);
            return Ok(vec![Action::Input(InputAction::Upload { files: vec![file], drop: false, target })]);
        }
        let mut strokes = self.names.strokes(if replaces { command.value.trim() } else { &command.value })?.into_iter();
        let mut actions = Vec::new();
        if replaces {
            let text = match strokes.as_slice().first() {
                Some(Stroke::Text(text)) => text.clone(),
                _ => String::new(),
            };
            strokes.by_ref().take(usize::from(!text.is_empty())).for_each(drop);
            actions.push(Action::Input(InputAction::Fill { value: Input::Text(text), target: target.clone() }));
        }
        for stroke in strokes {
            // Only the first action targets the element. Later keys go to the focus, which Tab may have moved.
            let target = Some(target.clone()).filter(|_| actions.is_empty());
            match (stroke, target) {
                (Stroke::Chord(key), target) => actions.push(Action::Input(InputAction::Press { key, target })),
                (Stroke::Text(text), Some(target)) if is_the_page(&target) && !text.contains("${") => actions
                    .extend(text.chars().map(|key| {
                        Action::Input(InputAction::Press { key: key.into(), target: Some(target.clone()) })
                    })),
                (Stroke::Text(text), Some(target)) if !self.has_moved_the_caret(&target) => {
                    actions.push(Action::Input(InputAction::Type { value: Input::Text(text), target }))
                }
                (Stroke::Text(text), _) => {
                    actions.push(Action::Input(InputAction::TypeText { value: Input::Text(text) }))
                }
            }
        }
        Ok(actions)
    }

    /// Whether the previous step moved the caret in this field. Typing must then continue from there, because Selenium
    /// moves the caret to the end only if the field does not have the focus yet.
    fn has_moved_the_caret(&self, field: &Target) -> bool {
        let moves = |key: &str| ["ArrowLeft", "Home", "+a"].iter().any(|end| key.ends_with(end));
        matches!(self.steps.last().map(|step| &step.action),
            Some(Action::Input(InputAction::Press { key, target: Some(target) })) if moves(key) && target.selectors[0] == field.selectors[0])
    }
}

fn is_the_page(target: &Target) -> bool {
    let own = target.selectors.first().and_then(|selector| selector.css.as_ref().or(selector.xpath.as_ref()));
    own.is_some_and(|own| matches!(own.rsplit('/').next(), Some("body" | "html")))
}

/// Returns the file name if the command is an upload. A project does not store field types, so the value must be a
/// `C:\fakepath\` name, or an absolute path with a locator that mentions "file", "upload" or "attach".
fn file_name(command: &Command) -> Option<String> {
    let path = command.value.trim().replace("\\\\", "\\");
    let name = path.rsplit(['/', '\\']).next().filter(|name| name.contains('.') && !name.contains("${"))?;
    let is_absolute = path.starts_with('/') || matches!(path.get(1..3), Some(":\\" | ":/"));
    let speaks_of_files = |locator: &str| {
        let locator = locator.to_lowercase().replace("profile", "");
        ["file", "upload", "attach"].iter().any(|word| locator.contains(word))
    };
    let is_a_file_field = command.fallbacks().chain([command.target.as_str()]).any(speaks_of_files);
    (chosen_file(&path).is_some() || (is_absolute && is_a_file_field)).then(|| name.to_owned())
}
