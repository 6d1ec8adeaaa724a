//! Listens to the user's input on an X11 desktop, through the RECORD extension.

use surefoot_base::outcome::Failure;
use surefoot_core::flow::Modifier;
use surefoot_core::geometry::Point;
use surefoot_core::recording::Touch;
use unicode_normalization::char::compose;
use x11rb::connection::Connection;
use x11rb::errors::ReplyOrIdError;
use x11rb::protocol::record::ConnectionExt as _;
use x11rb::protocol::xproto::{KeyButMask, KeyPressEvent};
use x11rb::protocol::{record, xproto};
use x11rb::x11_utils::TryParse;
use xkeysym::Keysym;

use super::keyboard::{Layout, group};
use super::server::Server;
use super::{BUTTONS, NOTCHES};
use crate::Key;
use crate::screen::unusable;

const MODIFIERS: [(KeyButMask, Modifier); 4] = [
    (KeyButMask::CONTROL, Modifier::Control),
    (KeyButMask::MOD1, Modifier::Alt),
    (KeyButMask::MOD4, Modifier::Meta),
    (KeyButMask::SHIFT, Modifier::Shift),
];
/// Each dead key, with its combining accent and the character that it produces when followed by a space.
const DEAD_KEYS: [(Keysym, char, char); 7] = [
    (Keysym::dead_grave, '\u{300}', '`'),
    (Keysym::dead_acute, '\u{301}', '\''),
    (Keysym::dead_circumflex, '\u{302}', '^'),
    (Keysym::dead_tilde, '\u{303}', '~'),
    (Keysym::dead_diaeresis, '\u{308}', '"'),
    (Keysym::dead_caron, '\u{30c}', 'ˇ'),
    (Keysym::dead_cedilla, '\u{327}', '¸'),
];
const EVENT_BYTES: usize = 32;
const FROM_SERVER: u8 = 0;

pub fn watch(tell: impl Fn(Touch) + Send + 'static) -> Result<(), Failure> {
    // Two connections are needed, because the one that receives recorded events cannot make other requests.
    let (x, feed) = (Server::connect()?, Server::connect()?);
    let create = || -> Result<u32, ReplyOrIdError> {
        let context = x.connection.generate_id()?;
        let device_events = record::Range8 { first: xproto::KEY_PRESS_EVENT, last: xproto::MOTION_NOTIFY_EVENT };
        let range = record::Range { device_events, ..Default::default() };
        x.connection.record_create_context(context, 0, &[record::CS::ALL_CLIENTS.into()], &[range])?.check()?;
        Ok(context)
    };
    let context = create().map_err(|_| unusable("cannot be recorded: its X server lacks the RECORD extension"))?;
    let at = x.pointer().map(|at| Point { x: at.root_x.into(), y: at.root_y.into() }).unwrap_or_default();
    let mut reader = Reader { x, at, accent: None };
    std::thread::spawn(move || {
        let replies = feed.connection.record_enable_context(context).into_iter().flatten().map_while(Result::ok);
        for reply in replies.filter(|reply| reply.category == FROM_SERVER) {
            // Key, button and motion events all have the same binary layout, so all are parsed as key presses.
            let events = reply.data.chunks(EVENT_BYTES).filter_map(|bytes| KeyPressEvent::try_parse(bytes).ok());
            events.filter_map(|(event, _)| reader.touch(event)).for_each(&tell);
        }
    });
    Ok(())
}

struct Reader {
    x: Server,
    at: Point,
    /// The dead key that was pressed last.
    accent: Option<(char, char)>,
}

impl Reader {
    fn touch(&mut self, event: KeyPressEvent) -> Option<Touch> {
        let modifiers = MODIFIERS.iter().filter(|(mask, _)| event.state.contains(*mask)).map(|(_, it)| *it).collect();
        let (at, button) = (self.at, BUTTONS.iter().find(|(_, number)| *number == event.detail).map(|(it, _)| *it));
        match event.response_type & 0x7f {
            xproto::MOTION_NOTIFY_EVENT => {
                self.at = Point { x: event.root_x.into(), y: event.root_y.into() };
                None
            }
            xproto::BUTTON_PRESS_EVENT => match NOTCHES.iter().find(|(_, number)| *number == event.detail) {
                Some(&((right, down), _)) => Some(Touch::Wheel { at, right, down }),
                None => Some(Touch::Down { at, button: button?, modifiers }),
            },
            xproto::BUTTON_RELEASE_EVENT => button.map(|_| Touch::Up { at }),
            xproto::KEY_PRESS_EVENT => Some(Touch::Key { at, key: self.key(event)?, modifiers }),
            _ => None,
        }
    }

    fn key(&mut self, event: KeyPressEvent) -> Option<String> {
        let (layout, has) = (Layout::of(&self.x).ok()?, |mask| event.state.contains(mask));
        let at_level = |has_shift| layout.symbol(event.detail, group(&self.x), has_shift, has(KeyButMask::MOD5));
        let is_a_letter = at_level(false).key_char().is_some_and(char::is_alphabetic);
        let is_locked =
            (has(KeyButMask::LOCK) && is_a_letter) || (has(KeyButMask::MOD2) && at_level(true).is_keypad_key());
        let symbol = at_level(has(KeyButMask::SHIFT) != is_locked);
        if let Some((_, accent, alone)) = DEAD_KEYS.iter().find(|(dead, ..)| *dead == symbol) {
            self.accent = Some((*accent, *alone));
            return None;
        }
        let name = Key(symbol).name().filter(|_| !symbol.is_modifier_key())?;
        Some(match (self.accent.take(), symbol.key_char()) {
            (Some((_, alone)), Some(' ')) => alone.into(),
            (Some((accent, _)), Some(letter)) => compose(letter, accent).map_or(name, String::from),
            _ => name,
        })
    }
}
