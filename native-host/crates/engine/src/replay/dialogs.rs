//! Answers native dialogs (alert, confirm, prompt) as the step specifies. An unexpected dialog is dismissed and fails
//! the step.

use std::collections::VecDeque;

use surefoot_base::outcome::Failure;
use surefoot_base::secrets::Secrets;
use surefoot_core::flow::{Dialog, DialogKind, Input};
use surefoot_core::words::{clip, fold};
use surefoot_driver::{DialogAnswer, OpenDialog, Tabs};
use surefoot_matcher::{Message, relate_messages};
use tokio::sync::watch;
use tokio::time::{Instant, timeout_at};

use super::Plan;
use super::origins::Origins;

/// The longest dialog message that a flow stores.
const LONGEST_MESSAGE: usize = 200;
/// The most unexpected alerts that `learn` accepts in one step, because a page can open them endlessly.
const MAX_ALERTS: usize = 10;

#[derive(Clone, Default)]
pub struct Dialogs(watch::Sender<DialogState>);

/// Differences from the recorded dialogs that do not fail the step.
#[derive(Default)]
pub struct DialogChanges {
    /// Each reworded message, with the index of its dialog in the step's effect.
    pub reworded: Vec<(usize, String)>,
    /// The messages of unexpected alerts, which are collected only during `learn`.
    pub alerts: Vec<String>,
}

#[derive(Default)]
struct DialogState {
    /// The dialogs still expected, each with its index in the step's effect and the text to enter in a prompt.
    expected: VecDeque<(usize, Dialog, Option<String>)>,
    origins: Origins,
    news: DialogChanges,
    refusal: Option<Failure>,
}

impl Dialogs {
    pub fn of(tabs: &Tabs, secrets: &Secrets, learns: bool) -> Dialogs {
        let script = watch::Sender::<DialogState>::default();
        let (own, secrets) = (script.clone(), secrets.clone());
        tabs.answer_dialogs(Some(Box::new(move |question| {
            let message = clip(fold(&secrets.redact(&question.message)), LONGEST_MESSAGE);
            let mut answer = DialogAnswer { accept: false, text: None };
            own.send_modify(|script| answer = script.answer(OpenDialog { message, ..question }, learns));
            answer
        })));
        Dialogs(script)
    }

    /// Sets the dialogs to expect. Call this just before the input, so that an earlier dialog cannot use up an answer.
    pub fn expect(&self, dialogs: &[Dialog], plan: &Plan, origins: Origins) {
        let text = |dialog: &Dialog| dialog.text.as_ref().map(|text| plan.text(text));
        let expected =
            dialogs.iter().enumerate().map(|(index, dialog)| (index, dialog.clone(), text(dialog))).collect();
        self.0.send_modify(|script| (script.expected, script.origins) = (expected, origins));
    }

    /// Waits until the expected dialogs have been answered. A `beforeunload` dialog is optional.
    pub async fn wait(&self, deadline: Instant) -> Result<(), Failure> {
        let missing = |script: &DialogState| {
            let mut expected = script.expected.iter().map(|(_, dialog, _)| dialog);
            expected.find(|dialog| dialog.kind != DialogKind::BeforeUnload).cloned()
        };
        let mut changes = self.0.subscribe();
        let _ = timeout_at(deadline, changes.wait_for(|script| script.refusal.is_some() || missing(script).is_none()))
            .await;
        self.check()?;
        missing(&self.0.borrow()).map_or(Ok(()), |dialog| {
            Err(Failure {
                expected: Some(phrase(dialog.kind, &dialog.message)),
                actual: Some("no dialog".to_owned()),
                ..Failure::test("The step was carried out, but the page did not open its dialog.")
                    .with_remedy("If the page no longer asks, repair the flow and accept the new outcome.")
            })
        })
    }

    /// Fails if a dialog has been declined.
    pub fn check(&self) -> Result<(), Failure> {
        self.0.borrow().refusal.clone().map_or(Ok(()), Err)
    }

    pub fn take_changes(&self) -> DialogChanges {
        let mut news = DialogChanges::default();
        self.0.send_modify(|script| news = std::mem::take(&mut script.news));
        news
    }

    /// Clears the expected dialogs at the end of a step. Unless the step `has_failed`, a dialog that was dismissed too
    /// late to fail it will fail the next step.
    pub fn finish(&self, has_failed: bool) {
        self.0.send_modify(|script| {
            script.expected.clear();
            script.refusal.take_if(|_| has_failed);
        });
    }
}

impl DialogState {
    fn answer(&mut self, OpenDialog { kind, message, url }: OpenDialog, learns: bool) -> DialogAnswer {
        let position =
            self.expected.iter().position(|(_, dialog, _)| dialog.kind == kind).filter(|_| self.refusal.is_none());
        let Some((index, recorded, text)) = position.and_then(|position| self.expected.remove(position)) else {
            return match kind {
                // The flow asked to leave the page, so confirm that.
                DialogKind::BeforeUnload => DialogAnswer { accept: true, text: None },
                DialogKind::Alert if learns && self.news.alerts.len() < MAX_ALERTS => {
                    self.news.alerts.push(message);
                    DialogAnswer { accept: true, text: None }
                }
                _ => self.decline(Failure {
                    expected: Some("no dialog".to_owned()),
                    actual: Some(phrase(kind, &message)),
                    ..Failure::test("The page opened a dialog that the step does not expect, so it was dismissed.")
                        .with_remedy(
                            "If it is meant to, repair the flow, take the step again yourself and answer the dialog.",
                        )
                }),
            };
        };
        let then = clip(fold(&recorded.message), LONGEST_MESSAGE);
        match relate_messages(&then, &message, kind != DialogKind::Alert) {
            _ if then == message || (then.is_empty() && !recorded.exact) => {}
            Message::Same if !recorded.exact => {}
            Message::Reworded if !recorded.exact => self.news.reworded.push((index, message)),
            _ => {
                return self.decline(Failure {
                    expected: Some(phrase(kind, &recorded.message)),
                    actual: Some(phrase(kind, &message)),
                    ..Failure::test("The page's dialog now says something else, so it was dismissed.").with_remedy(
                        "If that is intended, repair the flow, take the step again yourself and answer the dialog.",
                    )
                });
            }
        }
        match self.origins.check(&url) {
            Err(failure) if matches!(recorded.text, Some(Input::Secret { .. })) => self.decline(failure),
            _ => DialogAnswer { accept: recorded.accept, text },
        }
    }

    fn decline(&mut self, failure: Failure) -> DialogAnswer {
        self.refusal.get_or_insert(failure);
        DialogAnswer { accept: false, text: None }
    }
}

pub fn phrase(kind: DialogKind, message: &str) -> String {
    format!("{} \"{message}\"", kind.word())
}
