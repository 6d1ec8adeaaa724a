//! Input events as the protocol's `Input` commands.

use futures_util::future::try_join_all;
use serde_json::{Value, json};
use surefoot_base::keys::Key;
use surefoot_base::threads::lock;
use surefoot_core::flow::{Modifier, MouseButton};
use surefoot_core::geometry::Point;
use surefoot_driver::BrowserError;
use surefoot_driver::input::{DragPhase, InputEvent};

use crate::tab::CdpTab;

const META: i64 = 4;
const SHIFT: i64 = 8;
/// Each with its key's name and its bit in the protocol's `modifiers`.
const MODIFIERS: [(Modifier, &str, i64); 4] = [
    (Modifier::Alt, "Alt", 1),
    (Modifier::Control, "Control", 2),
    (Modifier::Meta, "Meta", META),
    (Modifier::Shift, "Shift", SHIFT),
];
const MOUSE_EVENT: &str = "Input.dispatchMouseEvent";

impl CdpTab {
    pub async fn dispatch(&self, events: Vec<InputEvent>) -> Result<(), BrowserError> {
        let send = |event| {
            let (method, params) = command_for(event, &mut lock(&self.input).modifiers);
            self.call(method, params)
        };
        let replies: Vec<_> = events.into_iter().map(send).collect();
        try_join_all(replies).await.map(drop)
    }

    /// The browser would hand an HTML5 drag to the desktop. So it is intercepted, and carried on with drag events.
    pub async fn dispatch_drag(&self, phase: DragPhase, at: Point) -> Result<(), BrowserError> {
        let button = |is_down| InputEvent::MouseButton {
            at,
            button: MouseButton::Left,
            is_down,
            count: 1,
            modifiers: Vec::new(),
        };
        let (data, has_entered) = {
            let input = lock(&self.input);
            (input.drag_data.clone(), input.has_drag_entered)
        };
        match (phase, data) {
            (DragPhase::Press, _) => {
                self.intercept_drags(true);
                self.dispatch(vec![button(true)]).await
            }
            (DragPhase::Move, None) => {
                self.dispatch(vec![InputEvent::MouseMove { to: at, held: Some(MouseButton::Left) }]).await
            }
            (DragPhase::Move, Some(data)) => {
                if !has_entered {
                    self.drag_event("dragEnter", at, &data).await?;
                    lock(&self.input).has_drag_entered = true;
                }
                self.drag_event("dragOver", at, &data).await
            }
            (DragPhase::Release, data) => {
                let released = match data.filter(|_| has_entered) {
                    Some(data) => self.drag_event("drop", at, &data).await,
                    None => self.dispatch(vec![button(false)]).await,
                };
                self.intercept_drags(false);
                released
            }
        }
    }

    pub async fn drag_event(&self, kind: &str, at: Point, data: &Value) -> Result<(), BrowserError> {
        let params = json!({ "type": kind, "x": at.x, "y": at.y, "data": data });
        BrowserError::unless_unloaded(self.call("Input.dispatchDragEvent", params).await.map(drop))
    }

    fn intercept_drags(&self, is_on: bool) {
        let mut input = lock(&self.input);
        (input.drag_data, input.has_drag_entered) = (None, false);
        self.notify("Input.setInterceptDrags", json!({ "enabled": is_on }));
    }
}

/// `held` has the bits of the modifier keys that are down. A key event updates it.
fn command_for(event: InputEvent, held: &mut i64) -> (&'static str, Value) {
    match event {
        InputEvent::MouseMove { to, held: button } => (MOUSE_EVENT, mouse_event("mouseMoved", to, button, 0, *held)),
        InputEvent::MouseButton { at, button, is_down, count, modifiers } => {
            let asked = MODIFIERS.iter().filter(|(modifier, ..)| modifiers.contains(modifier));
            let bits = asked.fold(*held, |bits, (.., bit)| bits | bit);
            let kind = if is_down { "mousePressed" } else { "mouseReleased" };
            let mut params = mouse_event(kind, at, Some(button), count, bits);
            if !is_down {
                params["buttons"] = 0.into();
            }
            (MOUSE_EVENT, params)
        }
        InputEvent::Wheel { at, right, down } => {
            let mut params = mouse_event("mouseWheel", at, None, 0, *held);
            (params["deltaX"], params["deltaY"]) = (right.into(), down.into());
            (MOUSE_EVENT, params)
        }
        InputEvent::Key { key, is_down } => ("Input.dispatchKeyEvent", key_event(&key, is_down, held)),
        InputEvent::InsertText(text) => ("Input.insertText", json!({ "text": text })),
    }
}

fn mouse_event(kind: &str, at: Point, button: Option<MouseButton>, count: i64, modifiers: i64) -> Value {
    let named = button.map(|button| match button {
        MouseButton::Left => ("left", 1),
        MouseButton::Right => ("right", 2),
        MouseButton::Middle => ("middle", 4),
        MouseButton::Back => ("back", 8),
        MouseButton::Forward => ("forward", 16),
    });
    let (name, bit) = named.unzip();
    json!({
        "type": kind, "x": at.x, "y": at.y, "modifiers": modifiers,
        "button": name, "buttons": bit, "clickCount": button.map(|_| count),
    })
}

fn key_event(key: &Key, is_down: bool, held: &mut i64) -> Value {
    let bit = MODIFIERS.iter().find(|(_, name, _)| *name == key.name).map_or(0, |(.., bit)| *bit);
    *held = if is_down { *held | bit } else { *held & !bit };
    // With Control, Alt or Meta down, a key is a shortcut and types nothing.
    let text = key.text.as_ref().filter(|_| is_down && *held & !SHIFT == 0);
    let kind = match (is_down, text) {
        (false, _) => "keyUp",
        (true, None) => "rawKeyDown",
        (true, Some(_)) => "keyDown",
    };
    let commands = mac_command(&key.name, *held).filter(|_| cfg!(target_os = "macos") && is_down).map(|it| [it]);
    json!({
        "commands": commands, "type": kind, "modifiers": *held, "key": key.name, "code": key.code, "windowsVirtualKeyCode": key.key_code,
        "text": text, "unmodifiedText": text,
    })
}

/// On macOS these shortcuts belong to the menu bar, which the protocol's keys never reach, so each names its command.
fn mac_command(key: &str, held: i64) -> Option<&'static str> {
    Some(match (held, key.to_lowercase().as_str()) {
        (META, "a") => "selectAll",
        (META, "c") => "copy",
        (META, "v") => "paste",
        (META, "x") => "cut",
        (META, "z") => "undo",
        (META, "arrowup") => "moveToBeginningOfDocument",
        (META, "arrowdown") => "moveToEndOfDocument",
        (META, "arrowleft") => "moveToLeftEndOfLine",
        (META, "arrowright") => "moveToRightEndOfLine",
        (_, "z") if held == META | SHIFT => "redo",
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_types_with_shift_and_not_with_control() {
        let mut held = 0;
        let mut press = |name, is_down| key_event(&Key::named(name).unwrap(), is_down, &mut held);
        press("Shift", true);
        assert_eq!(press("A", true)["text"], "A");
        press("Control", true);
        let shortcut = press("A", true);
        assert_eq!((&shortcut["text"], &shortcut["modifiers"]), (&Value::Null, &json!(10)));
        assert_eq!(press("Control", false)["modifiers"], SHIFT);
    }
}
