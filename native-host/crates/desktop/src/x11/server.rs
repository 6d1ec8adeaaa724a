//! The connection to an X server.

use surefoot_base::outcome::Failure;
use x11rb::connection::Connection;
use x11rb::errors::ReplyError;
use x11rb::protocol::xproto;
use x11rb::protocol::xproto::{ConnectionExt as _, Window};
use x11rb::protocol::xtest::ConnectionExt as _;
use x11rb::rust_connection::RustConnection;

use crate::screen::unusable;

x11rb::atom_manager! {
    pub(super) Atoms: AtomsCookie {
        _GTK_FRAME_EXTENTS,
        _NET_ACTIVE_WINDOW,
        _NET_CLIENT_LIST_STACKING,
        _NET_FRAME_EXTENTS,
        _NET_SUPPORTING_WM_CHECK,
        _NET_WM_NAME,
        _NET_WM_WINDOW_TYPE,
        _NET_WM_WINDOW_TYPE_DESKTOP,
        _NET_WM_WINDOW_TYPE_DOCK,
    }
}

pub(super) struct Server {
    pub(super) connection: RustConnection,
    pub(super) root: Window,
    pub(super) atoms: Atoms,
}

impl Server {
    pub(super) fn connect() -> Result<Server, Failure> {
        let (connection, screen) = x11rb::connect(None).map_err(|error| {
            Failure::environment(format!("There is no desktop to use: {error}."))
                .with_remedy("Run in an X11 session, or set DISPLAY to one. Without a monitor, Xvfb or Xvnc gives one.")
        })?;
        // Xwayland sees only X11 windows, so it cannot capture the whole desktop.
        if connection.query_extension(b"XWAYLAND").is_ok_and(|asked| asked.reply().is_ok_and(|reply| reply.present)) {
            return Err(Failure::environment("This is a Wayland desktop, which Surefoot cannot capture.")
                .with_remedy("Sign in to an X11 session, or share the desktop over VNC and use vnc://."));
        }
        let root = connection.setup().roots[screen].root;
        let atoms = Atoms::new(&connection).map_err(ReplyError::from).and_then(AtomsCookie::reply).map_err(lost)?;
        Ok(Server { connection, root, atoms })
    }

    pub(super) fn pointer(&self) -> Result<xproto::QueryPointerReply, ReplyError> {
        self.connection.query_pointer(self.root)?.reply()
    }

    pub(super) fn button(&self, number: u8, is_down: bool) -> Result<(), ReplyError> {
        self.fake(if is_down { xproto::BUTTON_PRESS_EVENT } else { xproto::BUTTON_RELEASE_EVENT }, number, (0, 0))
    }

    pub(super) fn key(&self, code: u8, is_down: bool) -> Result<(), ReplyError> {
        self.fake(if is_down { xproto::KEY_PRESS_EVENT } else { xproto::KEY_RELEASE_EVENT }, code, (0, 0))
    }

    pub(super) fn fake(&self, kind: u8, detail: u8, (x, y): (i16, i16)) -> Result<(), ReplyError> {
        self.connection.xtest_fake_input(kind, detail, x11rb::CURRENT_TIME, self.root, x, y, 0)?.check()
    }
}

pub(super) fn lost(error: ReplyError) -> Failure {
    unusable(&format!("is disconnected: {error}"))
}
