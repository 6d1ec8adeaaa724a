//! Tells a paste of what the page has just copied from a paste of the user's own text. The first differs in each run,
//! so it becomes a `paste` step. The second is typing.

use super::event::Gesture;
use crate::fingerprint::Fingerprint;
use crate::word_lists::pages::COPYING;
use crate::words::{identifier_words, words};

/// How many steps after a copy a paste is still taken to be of it.
const MAX_STEPS_BETWEEN: usize = 12;

#[derive(Debug, Default)]
pub struct Clipboard {
    /// How many steps had been recorded when the page last copied something.
    copied_at: Option<usize>,
    /// The field that was pasted into, and its value just after that, once that is known.
    pasted: Option<(u32, Option<String>)>,
}

impl Clipboard {
    /// Returns the gestures to record in place of this one. `steps` is the number of steps so far.
    pub fn convert(
        &mut self,
        gesture: Gesture,
        (element, control): (u32, Option<&Fingerprint>),
        steps: usize,
    ) -> Vec<Gesture> {
        let pasted = self.pasted.as_mut().filter(|(field, _)| *field == element).map(|(_, value)| value);
        match (&gesture, pasted) {
            (Gesture::PageCopied, _) => self.copied_at = Some(steps),
            (Gesture::Click { .. }, _) if control.is_some_and(copies) => self.copied_at = Some(steps),
            (Gesture::Copied { .. }, _) => self.copied_at = None,
            (Gesture::Pasting { kept }, _) if self.copied_at.is_some_and(|at| steps <= at + MAX_STEPS_BETWEEN) => {
                self.pasted = Some((element, None));
                return kept.clone().map(Gesture::Fill).into_iter().chain([gesture]).collect();
            }
            (Gesture::Pasting { .. }, _) => return Vec::new(),
            (Gesture::Fill(value) | Gesture::Append(value), Some(known @ None)) => {
                *known = Some(value.clone());
                return Vec::new();
            }
            (Gesture::FillSecret(_), Some(None)) => {
                self.pasted = None;
                return Vec::new();
            }
            (Gesture::Fill(value) | Gesture::Append(value), Some(Some(known))) if value.starts_with(&*known) => {
                let typed = Some(value[known.len()..].to_owned()).filter(|typed| !typed.is_empty());
                return Vec::from_iter(typed.map(Gesture::Append));
            }
            _ if control.is_some() => self.pasted = None,
            _ => {}
        }
        vec![gesture]
    }
}

/// A script can write to the clipboard without any event, so a control that says that it copies is believed.
fn copies(control: &Fingerprint) -> bool {
    let markup = [&control.id, &control.test_id, &control.icon].into_iter().chain(&control.classes);
    let mut said = markup.flat_map(|name| identifier_words(name)).chain(words(control.wording()));
    said.any(|word| word != "copyright" && COPYING.split(' ').any(|start| word.starts_with(start)))
}
