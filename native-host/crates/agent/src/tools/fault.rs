//! The error that a tool returns, in a form that a model can act on.

use serde::Serialize;
use surefoot_base::outcome::{Failure, FailureKind};
use surefoot_driver::BrowserError;

/// A tool's error. Other programs read it, so its serialized form must stay stable.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Fault {
    pub code: Code,
    pub message: String,
    /// What to try instead.
    pub hint: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Code {
    BadArguments,
    NotFound,
    Ambiguous,
    /// The control that a number referred to has changed or gone.
    Stale,
    ActionFailed,
    Timeout,
    AssertionFailed,
    /// The user said no, or there was nobody to ask.
    NotConfirmed,
    /// The action is never allowed, even with the user's approval.
    Forbidden,
    SecretField,
    Captcha,
    StepLimit,
    /// The browser or the screen is gone.
    Environment,
}

impl Fault {
    pub fn new(code: Code, message: impl Into<String>, hint: impl Into<String>) -> Fault {
        Fault { code, message: message.into(), hint: hint.into() }
    }

    pub fn bad_arguments(message: impl Into<String>) -> Fault {
        Fault::new(Code::BadArguments, message, "Correct the call.")
    }

    pub fn stale() -> Fault {
        Fault::new(Code::Stale, "That control has changed or gone.", "Look at the page again, and use its numbers.")
    }
}

impl From<Failure> for Fault {
    fn from(failure: Failure) -> Fault {
        let details = [("Expected", &failure.expected), ("Actual", &failure.actual)];
        let details = details.iter().filter_map(|(label, text)| Some(format!(" {label}: {}.", text.as_ref()?)));
        let message = details.fold(failure.message.clone(), |message, detail| message + &detail);
        match failure.kind {
            FailureKind::Test => Fault::new(
                Code::ActionFailed,
                message,
                "Look at the page: something may have to be closed or done first.",
            ),
            FailureKind::Usage => Fault::bad_arguments(message),
            FailureKind::Environment => Fault::new(Code::Environment, message, failure.remedy.unwrap_or_default()),
        }
    }
}

impl From<BrowserError> for Fault {
    fn from(error: BrowserError) -> Fault {
        if error == BrowserError::Gone { Fault::stale() } else { Failure::from(error).into() }
    }
}
