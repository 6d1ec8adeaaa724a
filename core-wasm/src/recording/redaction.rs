//! Keeps the passwords that were typed out of the recorded steps.

use super::entry::EntryState;
use super::state::Recording;
use crate::flow::{Action, Input, InputAction, Step};

impl Recording {
    /// Whether the text holds a password that was typed in this recording.
    pub fn has_a_password(&self, text: &str) -> bool {
        self.entries.iter().any(|it| matches!(&it.entry_state, EntryState::Secret(trace) if trace.redact(text) != text))
    }

    /// Redacts typed passwords from the step, since a page may echo them. A password that was also typed into an
    /// ordinary field, such as "admin", is readable in the flow anyway and is left alone.
    pub(super) fn leave_out_passwords(&self, step: &mut Step) {
        for entry in &self.entries {
            let EntryState::Secret(trace) = &entry.entry_state else { continue };
            let types_it = |step: &Step| matches!(&step.action, Action::Input(InputAction::Fill { value: Input::Text(text), .. }) if trace.is_of(text));
            if types_it(step) || self.entries.iter().any(|other| types_it(&other.step)) {
                continue;
            }
            if let Some(target) = step.action.target_mut() {
                target.leave_out(&|text| trace.redact(text) != text);
            }
            step.rewrite_texts(&mut |field, text| {
                if !matches!(field, "value" | "options") {
                    *text = trace.redact(text);
                }
            });
        }
    }

    pub(super) fn leave_passwords_out_of_effect(&self, step: &mut Step) {
        let Some(effect) = &mut step.effect else { return };
        for entry in &self.entries {
            let EntryState::Secret(trace) = &entry.entry_state else { continue };
            let is_private = |text: &str| trace.is_of(text) || trace.redact(text) != text;
            effect.heading.take_if(|heading| is_private(heading));
            effect.dialogs.iter_mut().for_each(|dialog| dialog.message = trace.redact(&dialog.message));
            effect.downloads.iter_mut().filter(|name| is_private(name)).for_each(String::clear);
            for write in &mut effect.writes {
                write.operation.retain(|_, value| !is_private(value));
                write.constants.retain(|_, value| !is_private(value));
                write.fields.retain(|name| trace.redact(name) == *name);
            }
            for address in effect.writes.iter_mut().map(|write| &mut write.url).chain(&mut effect.navigates) {
                let segments =
                    address.split('/').map(|segment| if trace.redact(segment) == segment { segment } else { "*" });
                *address = segments.collect::<Vec<_>>().join("/");
            }
        }
    }
}
