//! Converts Selenium's dialog commands. Selenium answers a dialog with separate commands, whereas a flow stores the
//! answer on the step that opens the dialog.

use surefoot_core::flow::{Action, Dialog, DialogKind, Input, Step, TabAction};

pub enum Role {
    Asserts,
    /// The command answers the open dialog: true for OK, false for Cancel.
    Answers(bool),
    /// The command sets the answer for the next dialog: true for OK, false for Cancel.
    Prepares(bool),
}

pub fn role_of(command: &str) -> Option<(DialogKind, Role)> {
    use DialogKind::{Alert, Confirm, Prompt};
    Some(match command {
        "assertAlert" => (Alert, Role::Asserts),
        "assertConfirmation" => (Confirm, Role::Asserts),
        "assertPrompt" => (Prompt, Role::Asserts),
        "acceptAlert" => (Alert, Role::Answers(true)),
        "acceptConfirmation" | "webdriverChooseOkOnVisibleConfirmation" => (Confirm, Role::Answers(true)),
        "dismissConfirmation" | "webdriverChooseCancelOnVisibleConfirmation" => (Confirm, Role::Answers(false)),
        "answerPrompt" | "webdriverAnswerOnVisiblePrompt" => (Prompt, Role::Answers(true)),
        "dismissPrompt" | "webdriverChooseCancelOnVisiblePrompt" => (Prompt, Role::Answers(false)),
        "chooseOkOnNextConfirmation" => (Confirm, Role::Prepares(true)),
        "chooseCancelOnNextConfirmation" => (Confirm, Role::Prepares(false)),
        "answerOnNextPrompt" => (Prompt, Role::Prepares(true)),
        "chooseCancelOnNextPrompt" => (Prompt, Role::Prepares(false)),
        _ => return None,
    })
}

#[derive(Default)]
pub struct Dialogs {
    /// Answers set in advance, each with the number of steps that existed when it was set.
    prepared: Vec<(usize, Dialog)>,
    /// The step whose last dialog has been asserted and not answered.
    showing: Option<usize>,
}

impl Dialogs {
    /// Applies a dialog command to the step that opens the dialog. `text` is the command's target: the expected
    /// message, or a prompt's answer.
    pub fn take(&mut self, kind: DialogKind, role: Role, text: String, steps: &mut [Step]) -> Result<(), String> {
        let answer = |accept: bool| Dialog {
            kind,
            message: String::new(),
            exact: false,
            accept,
            text: (accept && kind == DialogKind::Prompt).then(|| Input::Text(text.clone())),
        };
        if let Role::Prepares(accept) = role {
            self.prepared.push((steps.len(), answer(accept)));
            return Ok(());
        }
        let opener = steps.iter().rposition(|step| step.action.is_control_flow() || acts(&step.action));
        let opener = opener.filter(|index| !steps[*index].action.is_control_flow()).ok_or(
            "no command just before it opens a dialog. Put it right after the one that does, in the same block.",
        )?;
        let dialogs = &mut steps[opener].effect.get_or_insert_default().dialogs;
        let is_showing = self.showing.take() == Some(opener);
        match (role, dialogs.last_mut().filter(|last| is_showing && last.kind == kind)) {
            (Role::Answers(accept), Some(shown)) => (shown.accept, shown.text) = (accept, answer(accept).text),
            (role, _) => {
                let prepared = self.prepared.iter().position(|(at, dialog)| *at <= opener && dialog.kind == kind);
                let prepared = prepared.map(|index| self.prepared.remove(index).1);
                dialogs.push(if let Role::Answers(accept) = role {
                    answer(accept)
                } else {
                    self.showing = Some(opener);
                    let unanswered = prepared.unwrap_or(Dialog { text: None, ..answer(true) });
                    Dialog { exact: !text.is_empty(), message: text, ..unanswered }
                });
            }
        }
        Ok(())
    }

    /// Attaches each prepared answer that is still unused to the first later step that acts on the page without typing.
    pub fn finish(self, steps: &mut [Step]) {
        for (at, dialog) in self.prepared {
            let opens = |step: &&mut Step| acts(&step.action) && step.action.input().is_none();
            let opener = steps.iter_mut().skip(at).find(opens);
            opener.into_iter().for_each(|step| step.effect.get_or_insert_default().dialogs.push(dialog.clone()));
        }
    }
}

fn acts(action: &Action) -> bool {
    !action.is_check()
        && !action.needs_no_page()
        && !action.is_control_flow()
        && !matches!(action, Action::Tab(TabAction::SetViewport { .. } | TabAction::FindTab { .. }))
}
