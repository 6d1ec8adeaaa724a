//! Why a model gave no answer.

use std::time::Duration;

/// Each reads as a plain statement and its remedy. None holds the key.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum ModelError {
    #[error("The vision API could not be reached ({0}). Check the network, the proxy and SUREFOOT_VISION_URL.")]
    Network(String),
    #[error(
        "The vision request timed out after {}. Raise SUREFOOT_VISION_TIMEOUT or choose a faster model.",
        humantime::format_duration(*.0)
    )]
    Timeout(Duration),
    #[error("The vision API's rate limit was reached ({0}). Try again later, or run with fewer --jobs.")]
    RateLimit(String),
    #[error("The vision account's quota is used up ({0}). Add credit or raise its spend limit.")]
    Quota(String),
    #[error("Authentication with the vision API failed ({0}). Check ANTHROPIC_API_KEY and what it may use.")]
    Authentication(String),
    /// The API, or the model behind it, will not take this request.
    #[error("The vision request was refused ({detail}). {remedy}")]
    Refused { detail: String, remedy: &'static str },
    #[error("The vision API had a server fault ({0}). Try again later.")]
    Server(String),
    /// What came back is not a message of this API.
    #[error(
        "The vision API's reply is invalid ({0}). Check that SUREFOOT_VISION_URL leads to an Anthropic Messages API."
    )]
    InvalidReply(String),
    /// A message came back, with no usable answer in it.
    #[error(
        "The vision model's answer could not be parsed ({0}). Set SUREFOOT_VISION_MODEL to a model with structured output."
    )]
    UnparsableReply(String),
    #[error(
        "The vision model was not asked: the circuit breaker is open after repeated failures. The last was: {last}"
    )]
    BreakerOpen { last: Box<ModelError> },
    #[error("The screenshot could not be prepared for the vision model ({0}). Check that the window has a size.")]
    Image(String),
}
