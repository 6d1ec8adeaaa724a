//! What the engine asks of a browser, whatever protocol drives it. It holds no logic of replay or healing.
//!
//! A driver implements one trait for each level: [`BrowserDriver`], [`ContextDriver`], [`TabDriver`] and
//! [`DocumentDriver`]. Callers hold the matching handle ([`Browser`], [`Tabs`], [`Tab`], [`Document`]), which adds
//! the logic that is the same for every driver, such as waiting for a page and masking secrets in a screenshot.

pub mod access;
pub mod activity;
mod browser;
mod capabilities;
mod certificate_proxy;
mod dialog;
mod document;
mod error;
mod held;
pub mod input;
mod load_error;
mod network;
mod recorder;
mod screenshot;
pub mod sign_in;
mod snapshot;
pub mod support;
mod tab;
mod tabs;
mod user_input;

pub use activity::Mark;
pub use browser::{Browser, BrowserDriver, LaunchOptions};
pub use capabilities::Capabilities;
pub use certificate_proxy::{CertificateProxy, read_pem, read_pkcs12};
pub use dialog::{DialogAnswer, DialogHandler, OpenDialog};
pub use document::{Document, DocumentDriver, PageObject, Reply};
pub use error::BrowserError;
pub use held::{Held, HeldEvent, HeldRequest};
pub use input::NOTCH;
pub use load_error::{LoadError, LoadProblem};
pub use network::{Exchange, MAX_EXCHANGES, PageErrors, Timings, now};
pub use recorder::{Recorder, RecorderControl};
pub use screenshot::Screenshot;
pub use sign_in::SignIn;
pub use snapshot::MarkupNode;
pub use tab::{ImageFormat, NetworkLimits, Tab, TabDriver};
pub use tabs::{ContextDriver, Download, Emulation, Holds, Tabs};
pub use user_input::Drag;
