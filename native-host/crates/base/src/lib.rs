//! What every layer of the host shares. Nothing here knows of browsers, models or databases.

pub mod digest;
pub mod files;
pub mod framing;
pub mod keys;
pub mod log;
pub mod outcome;
#[cfg(windows)]
mod owner_only;
pub mod program;
pub mod scratch;
pub mod secrets;
pub mod settings;
pub mod threads;
pub mod web;
