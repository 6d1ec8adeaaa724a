//! The browser's own dialogs: `alert`, `confirm`, `prompt` and `beforeunload`.

use surefoot_core::flow::DialogKind;

#[derive(Clone, Debug)]
pub struct OpenDialog {
    pub kind: DialogKind,
    pub message: String,
    /// The address of the document that opened it.
    pub url: String,
}

pub struct DialogAnswer {
    pub accept: bool,
    /// What to type into a prompt. With `None` the prompt keeps its default text.
    pub text: Option<String>,
}

pub type DialogHandler = Box<dyn Fn(OpenDialog) -> DialogAnswer + Send>;
