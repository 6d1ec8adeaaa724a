//! How a call to the browser can fail.

use std::time::Duration;

use serde::de::DeserializeOwned;
use serde_json::Value;
use surefoot_base::outcome::Failure;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum BrowserError {
    #[error("The browser or its tab was closed.")]
    Closed,
    #[error("The tab crashed.")]
    Crashed,
    #[error("The page did not answer within {0:.0?}.")]
    Unresponsive(Duration),
    /// The document or the frame went away during the call. Callers usually try again in the new document.
    #[error("The page kept navigating.")]
    Gone,
    #[error("The browser refused {method}: {message}.")]
    Refused { method: String, message: String },
    /// This driver cannot do what was asked. The text is a whole sentence for the user.
    #[error("{0}")]
    Unsupported(String),
    /// A page tried to show or load this local file, which is outside the folders that the run may read.
    #[error("{0} is outside the project.")]
    Outside(String),
    /// The browser's set-up stands in the way, as a policy does.
    #[error("{}", .0.message)]
    Blocked(Box<Failure>),
    #[error("Surefoot's code in the page failed: {0}")]
    Script(String),
}

impl From<BrowserError> for Failure {
    fn from(error: BrowserError) -> Failure {
        match error {
            BrowserError::Unresponsive(_) => Failure::test(error.to_string())
                .with_remedy("A script may be stuck in a loop. If the server is only slow, raise the timeout."),
            BrowserError::Blocked(failure) => *failure,
            BrowserError::Gone => Failure::test(error.to_string()),
            BrowserError::Outside(_) => Failure::usage(error.to_string())
                .with_remedy("Run it from a folder that holds that page, or name the page's folder with --base-url."),
            BrowserError::Closed | BrowserError::Crashed => Failure::environment(error.to_string())
                .with_remedy("Run it again. If that keeps happening, check that the machine has memory to spare."),
            _ => Failure::environment(error.to_string()),
        }
    }
}

impl BrowserError {
    /// For the result of sending input. If the input unloaded the page or closed its tab, it was still delivered.
    pub fn unless_unloaded(result: Result<(), BrowserError>) -> Result<(), BrowserError> {
        match result {
            Err(BrowserError::Gone | BrowserError::Closed) => Ok(()),
            other => other,
        }
    }

    /// Reads a value that one of Surefoot's scripts returned.
    pub fn parse<T: DeserializeOwned>(value: Value) -> Result<T, BrowserError> {
        serde_json::from_value(value).map_err(|error| BrowserError::Script(error.to_string()))
    }
}
