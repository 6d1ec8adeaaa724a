//! The driver for Chrome, Chromium and Edge, over the DevTools protocol (CDP):
//! <https://chromedevtools.github.io/devtools-protocol/>.
//!
//! It drives a browser that the host launched, through a pipe, or the user's own tab, through the extension. Where
//! the extension may not use the debugger, its service worker answers the same commands with a content script.
//!
//! Commands and events are plain JSON. Only about fifty are used, and newer browsers add fields and enum values
//! that generated types would reject.

mod access;
mod browser;
mod connection;
mod context;
mod context_driver;
mod document;
mod document_driver;
mod events;
mod find_browser;
mod flags;
mod frame_sessions;
mod input;
mod interception;
mod load_errors;
mod log;
mod pipe;
mod policies;
mod recorder;
mod recorder_events;
mod requests;
mod runtime;
mod storage;
mod tab;
mod tab_driver;
mod tab_options;
mod upload;

pub use browser::launch;
pub use connection::{Connection, Wire, open_connection};
pub use context_driver::adopt;
pub use find_browser::find_browser;
pub use policies::Policies;
pub use requests::read_request;
