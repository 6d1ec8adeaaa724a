//! The scripts that the host runs in pages. `build.rs` makes them.

/// The page core as wasm. It defines `globalThis.surefoot`, unless the page's Content-Security-Policy forbids wasm.
pub static CORE_WASM: &str = include_str!(concat!(env!("OUT_DIR"), "/core-wasm.js"));

/// The same page core translated to JavaScript, which no policy forbids.
pub static CORE_JS: &str = include_str!(concat!(env!("OUT_DIR"), "/core-js.js"));

/// The script of the window that shows a VNC server.
pub static VIEWER: &str = include_str!(concat!(env!("OUT_DIR"), "/viewer.js"));
