//! Drives Chromium over the DevTools protocol: a browser that the host launched, or the user's own
//! tab through the extension. It knows nothing of flows, steps or healing.
//!
//! chromiumoxide supplies the typed commands. The session routing is ours, because its page layer
//! does not see cross-origin frames.

mod activity;
mod connection;
mod document;
mod input;
mod launch;
mod pipe;
mod screenshot;
mod tab;
mod watch;

pub use activity::Mark;
pub use connection::{BrowserError, Connection};
pub use document::Document;
pub use input::Chord;
pub use launch::{Browser, LaunchOptions};
pub use tab::Tab;
pub use watch::Watcher;
