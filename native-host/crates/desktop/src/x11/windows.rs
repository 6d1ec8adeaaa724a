//! Lists and activates the windows of an X11 desktop, through the properties that window managers keep (EWMH).

use surefoot_pixels::space::area;
use x11rb::errors::ReplyError;
use x11rb::protocol::xproto::{Atom, AtomEnum, ClientMessageEvent, ConnectionExt as _, EventMask, MapState, Window};

use super::server::Server;
use crate::screen::SystemWindow;

/// Tells the window manager that the request comes from the user, so that it does not guard against a stolen focus.
const FROM_A_PAGER: u32 = 2;

impl Server {
    /// The windows from front to back, or `None` without a window manager.
    pub(super) fn windows(&self) -> Result<Option<Vec<SystemWindow>>, ReplyError> {
        if self.numbers(self.root, self.atoms._NET_SUPPORTING_WM_CHECK)?.is_empty() {
            return Ok(None);
        }
        let (active, ids) = (self.active()?, self.numbers(self.root, self.atoms._NET_CLIENT_LIST_STACKING)?);
        // A window that closes meanwhile answers with an error, and is left out.
        Ok(Some(ids.into_iter().rev().filter_map(|id| self.window(id, active == Some(id)).ok()?).collect()))
    }

    pub(super) fn activate(&self, id: Window) -> Result<(), ReplyError> {
        let request = ClientMessageEvent::new(32, id, self.atoms._NET_ACTIVE_WINDOW, [FROM_A_PAGER, 0, 0, 0, 0]);
        let mask = EventMask::SUBSTRUCTURE_REDIRECT | EventMask::SUBSTRUCTURE_NOTIFY;
        self.connection.send_event(false, self.root, mask, request)?.check()
    }

    pub(super) fn active(&self) -> Result<Option<Window>, ReplyError> {
        Ok(self.numbers(self.root, self.atoms._NET_ACTIVE_WINDOW)?.first().copied().filter(|id| *id != 0))
    }

    fn window(&self, id: Window, is_active: bool) -> Result<Option<SystemWindow>, ReplyError> {
        let (x, atoms) = (&self.connection, &self.atoms);
        let types = self.numbers(id, atoms._NET_WM_WINDOW_TYPE)?;
        if types.contains(&atoms._NET_WM_WINDOW_TYPE_DESKTOP) || types.contains(&atoms._NET_WM_WINDOW_TYPE_DOCK) {
            return Ok(None);
        }
        let (size, at) = (x.get_geometry(id)?.reply()?, x.translate_coordinates(id, self.root, 0, 0)?.reply()?);
        let margins = |name| {
            let sides = self.numbers(id, name)?;
            Ok::<_, ReplyError>([0, 1, 2, 3].map(|side| sides.get(side).map_or(0, |it| (*it).min(1000) as i32)))
        };
        // The window manager draws its frame around the window, whereas GTK draws a shadow inside it.
        let (frame, shadow) = (margins(atoms._NET_FRAME_EXTENTS)?, margins(atoms._GTK_FRAME_EXTENTS)?);
        let [left, right, top, bottom] = [0, 1, 2, 3].map(|side| frame[side] - shadow[side]);
        let (width, height) = (i32::from(size.width) + left + right, i32::from(size.height) + top + bottom);
        let title = self.text(id, atoms._NET_WM_NAME)?;
        Ok(Some(SystemWindow {
            id,
            title: if title.is_empty() { self.text(id, AtomEnum::WM_NAME.into())? } else { title },
            program: self.text(id, AtomEnum::WM_CLASS.into())?.replace('\0', " "),
            area: area(i32::from(at.dst_x) - left, i32::from(at.dst_y) - top, width, height),
            content: area(at.dst_x.into(), at.dst_y.into(), size.width.into(), size.height.into()),
            owner: self.numbers(id, AtomEnum::WM_TRANSIENT_FOR.into())?.first().copied(),
            is_active,
            is_shown: x.get_window_attributes(id)?.reply()?.map_state == MapState::VIEWABLE,
        }))
    }

    fn numbers(&self, id: Window, name: Atom) -> Result<Vec<u32>, ReplyError> {
        let reply = self.connection.get_property(false, id, name, AtomEnum::ANY, 0, 4096)?.reply()?;
        Ok(reply.value32().into_iter().flatten().collect())
    }

    fn text(&self, id: Window, name: Atom) -> Result<String, ReplyError> {
        let reply = self.connection.get_property(false, id, name, AtomEnum::ANY, 0, 1024)?.reply()?;
        Ok(String::from_utf8_lossy(&reply.value).into_owned())
    }
}
