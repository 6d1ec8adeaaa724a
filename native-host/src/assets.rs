//! The files that are embedded in the binary: the extension, the dashboard, the VNC viewer and the lexicon.

use surefoot_core::matching::Lexicon;

/// The page core as wasm. Defines `globalThis.surefoot`, unless the page's policy forbids wasm.
pub const CORE_WASM: &str = include_str!(concat!(env!("OUT_DIR"), "/extension/core-wasm.js"));

/// The same page core translated to JavaScript, for pages whose Content Security Policy forbids wasm.
pub const CORE_JS: &str = include_str!(concat!(env!("OUT_DIR"), "/extension/core-js.js"));

/// The script of the window that shows a VNC server.
pub const VIEWER: &str = include_str!(concat!(env!("OUT_DIR"), "/viewer.js"));

/// The dashboard: each file's path on the server, its type and its content.
pub const DASHBOARD: [(&str, &str, &str); 3] = [
    ("/", "text/html; charset=utf-8", include_str!("../../extension/src/dashboard/index.html")),
    ("/dashboard.js", "text/javascript; charset=utf-8", include_str!(concat!(env!("OUT_DIR"), "/dashboard.js"))),
    ("/dashboard.css", "text/css; charset=utf-8", include_str!(concat!(env!("OUT_DIR"), "/dashboard.css"))),
];

/// The WordNet data that the matcher uses to compare English words.
pub const LEXICON: Lexicon = Lexicon(include_str!(concat!(env!("OUT_DIR"), "/lexicon.txt")));

/// The unpacked extension: each file's relative path, with `/`, and its content.
pub fn extension_files() -> impl Iterator<Item = (&'static str, &'static [u8])> {
    const OTHERS: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/extension_files.rs"));
    let cores = [("core-wasm.js", CORE_WASM.as_bytes()), ("core-js.js", CORE_JS.as_bytes())];
    cores.into_iter().chain(OTHERS.iter().copied())
}
