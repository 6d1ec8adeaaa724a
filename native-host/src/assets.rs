//! The files that the binary embeds. Every style sheet is here, so that editing one recompiles only this crate.

use surefoot_fleet::server::StaticFile;
use surefoot_page_assets::{CORE_JS, CORE_WASM};
use surefoot_runner::report::StyleSheets;

pub const REPORT_STYLES: StyleSheets =
    StyleSheets { report: include_str!("../styles/report.css"), suite: include_str!("../styles/suite.css") };

pub static DASHBOARD: [StaticFile; 3] = [
    StaticFile {
        path: "/",
        media_type: "text/html; charset=utf-8",
        content: include_str!("../../extension/src/dashboard/index.html"),
    },
    StaticFile {
        path: "/dashboard.js",
        media_type: "text/javascript; charset=utf-8",
        content: include_str!(concat!(env!("OUT_DIR"), "/dashboard.js")),
    },
    StaticFile {
        path: "/dashboard.css",
        media_type: "text/css; charset=utf-8",
        content: include_str!(concat!(env!("OUT_DIR"), "/dashboard.css")),
    },
];

/// The script and the style sheet of the window in which `surefoot repair` asks.
pub const REPAIR_WINDOW: [&str; 2] =
    [include_str!(concat!(env!("OUT_DIR"), "/repair.js")), include_str!(concat!(env!("OUT_DIR"), "/repair.css"))];

/// The unpacked extension: each file's name and content.
pub fn extension_files() -> impl Iterator<Item = (&'static str, &'static [u8])> {
    const BUNDLED: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/extension_files.rs"));
    let cores = [("core-wasm.js", CORE_WASM.as_bytes()), ("core-js.js", CORE_JS.as_bytes())];
    cores.into_iter().chain(BUNDLED.iter().copied())
}
