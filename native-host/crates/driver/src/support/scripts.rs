//! Small scripts that every driver runs in pages.

/// The print dialog blocks its page, and no command closes it. This leaves the events that a page gets around it.
pub const WITHOUT_PRINT_DIALOG: &str = "window.print = new Proxy(window.print, {
    apply() { for (const type of ['beforeprint', 'afterprint']) dispatchEvent(new Event(type)); },
});";

/// A function that puts its text on the clipboard. It must be called as if by a user's gesture.
pub const SET_CLIPBOARD: &str = "function (text) {
    const write = (event) => {
        event.clipboardData.setData('text/plain', text);
        event.preventDefault();
        event.stopImmediatePropagation();
    };
    addEventListener('copy', write, true);
    document.execCommand('copy');
    removeEventListener('copy', write, true);
}";

/// A root that has been opened can hold further hosts, so the search is repeated up to this many times.
pub const DEEPEST_CLOSED_ROOT: usize = 16;
