//! Sends key presses that produce the right symbols on any keyboard layout of the X server.

use std::time::Duration;

use x11rb::connection::Connection;
use x11rb::errors::ReplyError;
use x11rb::protocol::xkb;
use x11rb::protocol::xkb::ConnectionExt as _;
use x11rb::protocol::xproto::{ConnectionExt as _, KeyButMask};
use xkeysym::Keysym;

use super::server::Server;

/// How long to wait around remapping a key. Applications reload the layout only after they are notified of the change.
const REMAP_DELAY: Duration = Duration::from_millis(60);

#[derive(Default)]
pub struct Keyboard {
    /// Each symbol that is down, with the keys that were pressed for it.
    held: Vec<(Keysym, Vec<u8>)>,
    /// The unused key codes that were temporarily mapped to symbols that the layout lacks, oldest first.
    borrowed: Vec<u8>,
}

/// The X server's mapping from key codes to symbols.
pub struct Layout {
    first: u8,
    columns: usize,
    symbols: Vec<u32>,
}

impl Layout {
    pub(super) fn of(x: &Server) -> Result<Layout, ReplyError> {
        let (first, last) = (x.connection.setup().min_keycode, x.connection.setup().max_keycode);
        let reply = x.connection.get_keyboard_mapping(first, last - first + 1)?.reply()?;
        Ok(Layout { first, columns: usize::from(reply.keysyms_per_keycode.max(1)), symbols: reply.keysyms })
    }

    /// Returns the symbol that a key produces. `group` is the index of the active layout. In a key's row, columns 0-1
    /// are group 0, columns 2-3 are group 1, and columns 4-5 are group 0 with AltGr.
    pub fn symbol(&self, code: u8, group: u8, has_shift: bool, has_alt_gr: bool) -> Keysym {
        let row = self.symbols.chunks(self.columns).nth(usize::from(code.wrapping_sub(self.first))).unwrap_or_default();
        let plain = match (group, has_alt_gr) {
            (0, false) => 0,
            (0, true) => 4,
            (1, false) => 2,
            _ => return Keysym::NoSymbol,
        };
        let at = |column: usize| row.get(column).copied().filter(|symbol| *symbol != 0);
        Keysym::new(at(plain + usize::from(has_shift)).or(at(plain)).unwrap_or(0))
    }

    pub fn code(&self, symbol: Keysym) -> Option<u8> {
        self.codes().find(|code| self.symbol(*code, 0, false, false) == symbol)
    }

    fn codes(&self) -> impl DoubleEndedIterator<Item = u8> + use<> {
        self.first..=self.first.saturating_add((self.symbols.len() / self.columns).saturating_sub(1) as u8)
    }

    /// Returns the key codes that produce the symbol, modifiers first. Keys of the real layout are better than remapped
    /// ones, because an RDP client forwards key codes, not symbols.
    fn keys_for(&self, symbol: Keysym, group: u8) -> Option<Vec<u8>> {
        [(false, false), (true, false), (false, true), (true, true)].into_iter().find_map(|(has_shift, has_alt_gr)| {
            let code = self.codes().find(|code| self.symbol(*code, group, has_shift, has_alt_gr) == symbol)?;
            let modifiers = [(has_shift, Keysym::Shift_L), (has_alt_gr, Keysym::ISO_Level3_Shift)];
            modifiers
                .iter()
                .filter(|(is_needed, _)| *is_needed)
                .map(|(_, symbol)| self.code(*symbol))
                .chain([Some(code)])
                .collect()
        })
    }
}

impl Keyboard {
    pub(super) fn give(&mut self, x: &Server, symbol: Keysym, is_down: bool) -> Result<(), ReplyError> {
        if !is_down {
            let keys = self.held.iter().position(|(held, _)| *held == symbol).map(|index| self.held.remove(index).1);
            return keys.iter().flatten().rev().try_for_each(|code| x.key(*code, false));
        }
        let layout = Layout::of(x)?;
        if let Some(lock) = layout
            .code(Keysym::Caps_Lock)
            .filter(|_| x.pointer().is_ok_and(|state| state.mask.contains(KeyButMask::LOCK)))
        {
            x.key(lock, true).and_then(|()| x.key(lock, false))?;
        }
        let mut keys = match layout.keys_for(symbol, group(x)) {
            Some(keys) => keys,
            None => Vec::from_iter(self.borrow(x, &layout, symbol)?),
        };
        keys.retain(|code| !self.held.iter().any(|(_, held)| held.contains(code)));
        keys.iter().try_for_each(|code| x.key(*code, true))?;
        self.held.push((symbol, keys));
        Ok(())
    }

    /// Releases all held keys and undoes the temporary mappings.
    pub(super) fn restore(&mut self, x: &Server) {
        self.held.drain(..).flat_map(|(_, keys)| keys).for_each(|code| drop(x.key(code, false)));
        if !self.borrowed.is_empty() {
            std::thread::sleep(REMAP_DELAY);
        }
        self.borrowed.drain(..).for_each(|code| drop(assign(x, code, Keysym::NoSymbol)));
    }

    /// Maps an unused key code to `symbol`. An earlier mapping is reused only when no unused code is left, because a
    /// slow application may look up the symbol long after the key press.
    fn borrow(&mut self, x: &Server, layout: &Layout, symbol: Keysym) -> Result<Option<u8>, ReplyError> {
        let is_unused = |code: &u8| {
            layout
                .symbols
                .chunks(layout.columns)
                .nth(usize::from(code - layout.first))
                .is_some_and(|row| row.iter().all(|symbol| *symbol == 0))
        };
        let code = layout
            .codes()
            .rev()
            .find(is_unused)
            .or_else(|| (!self.borrowed.is_empty()).then(|| self.borrowed.remove(0)));
        if let Some(code) = code {
            assign(x, code, symbol)?;
            self.borrowed.push(code);
            std::thread::sleep(REMAP_DELAY);
        }
        Ok(code)
    }
}

fn assign(x: &Server, code: u8, symbol: Keysym) -> Result<(), ReplyError> {
    x.connection.change_keyboard_mapping(1, code, 2, &[symbol.raw(); 2])?.check()
}

pub(super) fn group(x: &Server) -> u8 {
    let state = || {
        x.connection.xkb_use_extension(1, 0).ok()?.reply().ok()?;
        x.connection.xkb_get_state(xkb::ID::USE_CORE_KBD.into()).ok()?.reply().ok()
    };
    state().map_or(0, |state| state.group.into())
}
