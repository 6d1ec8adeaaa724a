//! Answering the browser's own dialogs as the step says, and declining any other.

use std::collections::VecDeque;

use surefoot_core::flow::{Dialog, DialogKind};
use surefoot_core::matching::contradicts;
use surefoot_core::words::{clip, fold, without_digits};
use tokio::sync::watch;
use tokio::time::{Instant, timeout_at};

use super::Plan;
use crate::browser::{Answer, Question, Tabs};
use crate::outcome::Failure;

/// As much of a message as a flow keeps.
const LONGEST_MESSAGE: usize = 200;
/// A page can ask without end.
const MOST_WARNINGS: usize = 10;

#[derive(Clone, Default)]
pub struct Dialogs(watch::Sender<Script>);

#[derive(Default)]
struct Script {
    /// Each with the text that it is given.
    expected: VecDeque<(Dialog, Option<String>)>,
    warnings: Vec<String>,
    refusal: Option<Failure>,
}

impl Dialogs {
    pub fn of(tabs: &Tabs) -> Dialogs {
        let script = watch::Sender::<Script>::default();
        let own = script.clone();
        tabs.answer_dialogs(move |question| {
            let mut answer = Answer { accept: false, text: None };
            own.send_modify(|script| answer = script.answer(question));
            answer
        });
        Dialogs(script)
    }

    /// Call this just before the input, so that an earlier dialog does not use the answers up.
    pub fn expect(&self, dialogs: &[Dialog], plan: &Plan) {
        let with_text = |dialog: &Dialog| (dialog.clone(), dialog.text.as_ref().map(|text| plan.text(text).to_owned()));
        self.0.send_modify(|script| script.expected = dialogs.iter().map(with_text).collect());
    }

    /// Waits until the expected ones have been answered. A page need not ask before it is left.
    pub async fn wait(&self, deadline: Instant) -> Result<(), Failure> {
        let missing = |script: &Script| {
            script
                .expected
                .iter()
                .map(|(dialog, _)| dialog)
                .find(|dialog| dialog.kind != DialogKind::BeforeUnload)
                .cloned()
        };
        let mut changes = self.0.subscribe();
        let _ = timeout_at(deadline, changes.wait_for(|script| script.refusal.is_some() || missing(script).is_none()))
            .await;
        let script = self.0.borrow();
        let unasked = missing(&script).map(|dialog| Failure {
            expected: Some(phrase(dialog.kind, &dialog.message)),
            ..Failure::test("The step was carried out, but the page did not open its dialog.")
                .with_remedy("If the page no longer asks, remove the dialog from the step's `effect`.")
        });
        script.refusal.clone().or(unasked).map_or(Ok(()), Err)
    }

    /// Ends the step, and returns its warnings.
    pub fn finish(&self) -> Vec<String> {
        self.0.send_replace(Script::default()).warnings
    }
}

impl Script {
    fn answer(&mut self, Question { kind, message }: Question) -> Answer {
        let message = clip(fold(&message), LONGEST_MESSAGE);
        let position =
            self.expected.iter().position(|(dialog, _)| dialog.kind == kind).filter(|_| self.refusal.is_none());
        let Some((recorded, text)) = position.and_then(|position| self.expected.remove(position)) else {
            // Leaving is what the flow asked for.
            if kind != DialogKind::BeforeUnload {
                self.warn(format!("The page's {} was dismissed.", phrase(kind, &message)));
            }
            return Answer { accept: kind == DialogKind::BeforeUnload, text: None };
        };
        let differs = recorded.exact && clip(fold(&recorded.message), LONGEST_MESSAGE) != message;
        if differs || contradicts(&recorded.message, &message) {
            self.refusal = Some(Failure {
                expected: Some(phrase(kind, &recorded.message)),
                actual: Some(phrase(kind, &message)),
                ..Failure::test("The page's dialog now says something else, so it was dismissed.")
                    .with_remedy("If that is intended, update the dialog's message in the step's `effect`.")
            });
            return Answer { accept: false, text: None };
        }
        if !recorded.message.is_empty() && without_digits(&recorded.message) != without_digits(&message) {
            self.warn(format!("The page's {} was \"{}\" at recording.", phrase(kind, &message), recorded.message));
        }
        Answer { accept: recorded.accept, text }
    }

    fn warn(&mut self, warning: String) {
        self.warnings.extend(Some(warning).filter(|_| self.warnings.len() < MOST_WARNINGS));
    }
}

fn phrase(kind: DialogKind, message: &str) -> String {
    format!("{} \"{message}\"", kind.word())
}
