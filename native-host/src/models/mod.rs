//! Hosted models. This layer knows images and questions, and nothing of pages or flows. What a
//! model answers is only a proposal: the caller verifies it.

mod anthropic;
mod breaker;
mod error;
mod http;
mod prompt;
mod question;
mod reply;
mod retry;
mod shrink;
mod vision;

pub use error::ModelError;
pub use question::{Answer, Question, ScreenBox, Sighting};
pub use vision::Vision;
