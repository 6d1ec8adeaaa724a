//! What a driver can do.

/// The engine reads these instead of asking which driver it has. They can change during a run, as when a policy
/// takes the debugger away from the extension.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Capabilities {
    /// Input comes from the browser itself. Without this it is made by a script: the page sees `isTrusted` false,
    /// `:hover` does not apply, and a click may not open a pop-up.
    pub trusted_input: bool,
    /// It can answer `alert`, `confirm`, `prompt` and `beforeunload`.
    pub dialogs: bool,
    /// It can run a flow's own JavaScript in the page.
    pub scripts: bool,
    /// It can copy a page's markup for the report.
    pub snapshots: bool,
    /// It can set the viewport, the locale and the time zone.
    pub emulation: bool,
    /// It can keep a request from leaving the browser.
    pub holds_requests: bool,
}

impl Capabilities {
    pub const ALL: Capabilities = Capabilities {
        trusted_input: true,
        dialogs: true,
        scripts: true,
        snapshots: true,
        emulation: true,
        holds_requests: true,
    };
    pub const NONE: Capabilities = Capabilities {
        trusted_input: false,
        dialogs: false,
        scripts: false,
        snapshots: false,
        emulation: false,
        holds_requests: false,
    };
}
