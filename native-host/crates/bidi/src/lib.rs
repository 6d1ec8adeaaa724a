//! The driver for Firefox, over WebDriver BiDi: <https://www.w3.org/TR/webdriver-bidi/>.
//!
//! The protocol calls a tab or a frame a "browsing context", and what Surefoot calls a context a "user context".

mod browser;
mod context;
mod context_driver;
mod document;
mod events;
mod find_browser;
mod input;
mod limits;
mod load_errors;
mod log;
mod navigation;
mod network;
mod preferences;
mod recorder;
mod socket;
mod storage;
mod tab;
mod triggers;
mod values;

pub use browser::launch;
pub use find_browser::{find_browser, is_firefox};
pub use limits::{check_options, check_step};
