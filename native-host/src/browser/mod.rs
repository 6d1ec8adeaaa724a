//! Drives Chromium over the DevTools protocol: a browser that the host launched, or the user's own
//! tab through the extension. It knows nothing of flows, steps or healing.
//!
//! chromiumoxide supplies the typed commands. The session routing is ours, because its page layer
//! does not see cross-origin frames.

mod activity;
mod connection;
mod document;
mod drag;
mod frames;
mod hold;
mod input;
mod kept;
mod launch;
mod log;
mod manner;
mod pipe;
mod requests;
mod screenshot;
mod script;
pub mod sign_in;
mod snapshot;
mod storage;
mod tab;
mod tabs;
mod tap;
mod untyped;
mod upload;
mod viewer;
mod watch;

pub use activity::Mark;
pub use connection::{BrowserError, Connection};
pub use document::Document;
pub use drag::Drag;
pub use hold::{Held, What};
pub use input::{Chord, NOTCH};
pub use kept::KeptBrowser;
pub use launch::{Browser, LaunchOptions};
pub use log::{Exchange, Log};
pub use manner::{Answer, Emulation, Question};
pub use requests::Requests;
pub use screenshot::Screenshot;
pub use snapshot::Piece;
pub use storage::SignIn;
pub use tab::Tab;
pub use tabs::{Download, Tabs};
pub use tap::now;
pub use viewer::Seen;
pub use watch::{Remote, Watcher};
