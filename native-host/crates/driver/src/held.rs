//! A dialog or a request that the browser has paused until someone decides on it.

use surefoot_core::traffic::Request;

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

/// A request that has not left the browser. Dropping it without calling `release` aborts it.
pub struct HeldRequest {
    /// Its `id` is the one that it has in the run's requests. It has no times, trigger or page.
    pub request: Request,
    resume: Option<Box<dyn FnOnce(bool) + Send + Sync>>,
}

impl HeldRequest {
    /// `resume` is called once, with whether the request may go on.
    pub fn new(request: Request, resume: impl FnOnce(bool) + Send + Sync + 'static) -> HeldRequest {
        HeldRequest { request, resume: Some(Box::new(resume)) }
    }

    pub fn release(mut self) {
        self.resume.take().into_iter().for_each(|resume| resume(true));
    }
}

impl Drop for HeldRequest {
    fn drop(&mut self) {
        self.resume.take().into_iter().for_each(|resume| resume(false));
    }
}
