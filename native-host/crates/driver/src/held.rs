//! A dialog or a request that the browser has paused until someone decides on it.

use crate::dialog::{DialogAnswer, OpenDialog};

/// Dropping it without calling `release` aborts the request, or dismisses the dialog.
pub struct Held {
    pub event: HeldEvent,
    resume: Option<Box<dyn FnOnce(DialogAnswer) + Send + Sync>>,
}

pub enum HeldEvent {
    Dialog(OpenDialog),
    /// A request for the document of a tab or a frame.
    Page {
        url: String,
        method: String,
        is_top: bool,
    },
    /// A script's request whose method may change something on the server.
    Write {
        url: String,
        method: String,
        body: String,
    },
}

impl Held {
    /// `resume` is called once with the decision. For a request, only `accept` matters.
    pub fn new(event: HeldEvent, resume: impl FnOnce(DialogAnswer) + Send + Sync + 'static) -> Held {
        Held { event, resume: Some(Box::new(resume)) }
    }

    /// Lets the request go, or accepts the dialog. `text` is the answer to a prompt.
    pub fn release(mut self, text: Option<String>) {
        self.decide(DialogAnswer { accept: true, text });
    }

    fn decide(&mut self, answer: DialogAnswer) {
        if let Some(resume) = self.resume.take() {
            resume(answer);
        }
    }
}

impl Drop for Held {
    fn drop(&mut self) {
        self.decide(DialogAnswer { accept: false, text: None });
    }
}
