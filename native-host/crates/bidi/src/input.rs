//! Turns input events into the protocol's actions.

use futures_util::future::join_all;
use serde_json::{Value, json};
use surefoot_base::keys::Key;
use surefoot_base::threads::lock;
use surefoot_core::flow::{Modifier, MouseButton};
use surefoot_core::geometry::Point;
use surefoot_driver::BrowserError;
use surefoot_driver::input::{DragPhase, InputEvent};

use crate::limits;
use crate::tab::BidiTab;
use crate::values::from_json;

/// The characters that stand for keys, by the key's `code`: <https://www.w3.org/TR/webdriver2/#keyboard-actions>.
#[rustfmt::skip]
const KEYS: [(&str, u32); 42] = [
    ("Abort", 0x01), ("Help", 0x02), ("Backspace", 0x03), ("Tab", 0x04), ("Numpad5", 0x05), ("Enter", 0x06),
    ("ShiftLeft", 0x08), ("ControlLeft", 0x09), ("AltLeft", 0x0a), ("Pause", 0x0b), ("Escape", 0x0c), ("PageUp", 0x0e),
    ("PageDown", 0x0f), ("End", 0x10), ("Home", 0x11), ("ArrowLeft", 0x12), ("ArrowUp", 0x13), ("ArrowRight", 0x14),
    ("ArrowDown", 0x15), ("Insert", 0x16), ("Delete", 0x17), ("NumpadMultiply", 0x24), ("NumpadAdd", 0x25),
    ("NumpadSubtract", 0x27), ("NumpadDivide", 0x29), ("MetaLeft", 0x3d), ("ShiftRight", 0x50), ("ControlRight", 0x51),
    ("AltRight", 0x52), ("MetaRight", 0x53), ("Numpad9", 0x54), ("Numpad3", 0x55), ("Numpad1", 0x56), ("Numpad7", 0x57),
    ("Numpad4", 0x58), ("Numpad8", 0x59), ("Numpad6", 0x5a), ("Numpad2", 0x5b), ("Numpad0", 0x5c),
    ("NumpadDecimal", 0x5d), ("NumpadEqual", 0x19), ("NumpadEnter", 0x07),
];
const FIRST_KEY: u32 = 0xe000;
const BEFORE_F1: u32 = 0x30;
const DRAG_SCRIPT: &str = include_str!("drag.js");

/// The protocol has no command for text that arrives without keys. This does what a paste would, or returns the window
/// of the frame that has the focus. Editors that keep their own model take the text from `beforeinput`.
const INSERT_TEXT: &str = "(data) => {
    let field = document.activeElement;
    while (field?.shadowRoot?.activeElement) field = field.shadowRoot.activeElement;
    if (field?.contentWindow) return field.contentWindow;
    const details = { inputType: 'insertText', data, bubbles: true, cancelable: true, composed: true };
    if (field?.dispatchEvent(new InputEvent('beforeinput', details))) document.execCommand('insertText', false, data);
}";

/// Actions of several devices, in the order in which they happen.
#[derive(Default)]
struct Actions(Vec<(&'static str, Value)>);

impl BidiTab {
    pub async fn dispatch(&self, events: Vec<InputEvent>) -> Result<(), BrowserError> {
        let mut actions = Actions::default();
        for event in events {
            match event {
                InputEvent::InsertText(text) => {
                    self.perform(std::mem::take(&mut actions)).await?;
                    self.insert_text(text).await?;
                }
                other => actions.add(other, &mut lock(&self.pointer))?,
            }
        }
        self.perform(actions).await
    }

    pub async fn dispatch_drag(&self, phase: DragPhase, at: Point) -> Result<(), BrowserError> {
        let (button, modifiers) = (MouseButton::Left, Vec::new());
        let event = match phase {
            DragPhase::Move => InputEvent::MouseMove { to: at, held: Some(button) },
            _ => InputEvent::MouseButton { at, button, is_down: phase == DragPhase::Press, count: 1, modifiers },
        };
        if phase == DragPhase::Press {
            self.in_each_frame("watch", &json!([])).await;
        } else if phase == DragPhase::Release {
            let items = self.in_each_frame("read", &json!([])).await.into_iter().find(Value::is_array);
            self.in_each_frame("finish", &items.unwrap_or(json!([]))).await;
        }
        self.dispatch(vec![event]).await
    }

    /// Calls `drag.js`. A frame that has gone takes no part in the drag.
    async fn in_each_frame(&self, phase: &str, items: &Value) -> Vec<Value> {
        let frames: Vec<String> = self.activity.borrow().frames.keys().cloned().collect();
        let call = async |frame: &String| {
            self.document(frame).await?.invoke(DRAG_SCRIPT, Vec::new(), vec![phase.into(), items.clone()]).await
        };
        join_all(frames.iter().map(call)).await.into_iter().flatten().collect()
    }

    async fn perform(&self, actions: Actions) -> Result<(), BrowserError> {
        if actions.0.is_empty() {
            return Ok(());
        }
        self.command("input.performActions", json!({ "actions": actions.by_device() })).await.map(drop)
    }

    async fn insert_text(&self, text: String) -> Result<(), BrowserError> {
        let (mut frame, text) = (Some(self.id.clone()), from_json(&text.into()));
        while let Some(id) = frame {
            let inner = self.document(&id).await?.run(INSERT_TEXT, vec![text.clone()], json!({})).await?;
            frame = inner["value"]["context"].as_str().map(str::to_owned);
        }
        Ok(())
    }
}

impl Actions {
    /// Firefox counts the clicks of a double click by itself, as long as the mouse does not move between them.
    fn add(&mut self, event: InputEvent, pointer: &mut Option<Point>) -> Result<(), BrowserError> {
        match event {
            InputEvent::MouseMove { to, .. } => self.move_to(*pointer.insert(to)),
            InputEvent::MouseButton { at, button, is_down, modifiers, .. } => {
                if pointer.replace(at) != Some(at) {
                    self.move_to(at);
                }
                let keys = || modifiers.iter().filter_map(modifier_key);
                keys().filter(|_| is_down).try_for_each(|key| self.key(&key, true))?;
                let kind = if is_down { "pointerDown" } else { "pointerUp" };
                self.0.push(("pointer", json!({ "type": kind, "button": number_of(button) })));
                keys().filter(|_| !is_down).try_for_each(|key| self.key(&key, false))?;
            }
            InputEvent::Wheel { at, right, down } => {
                let [x, y, right, down] = [at.x, at.y, right, down].map(|number| number as i64);
                self.0.push(("wheel", json!({ "type": "scroll", "x": x, "y": y, "deltaX": right, "deltaY": down })));
            }
            InputEvent::Key { key, is_down } => self.key(&key, is_down)?,
            InputEvent::InsertText(_) => {}
        }
        Ok(())
    }

    fn move_to(&mut self, to: Point) {
        self.0.push(("pointer", json!({ "type": "pointerMove", "x": to.x, "y": to.y })));
    }

    fn key(&mut self, key: &Key, is_down: bool) -> Result<(), BrowserError> {
        let value = value_of(key).ok_or_else(|| BrowserError::Blocked(limits::no_such_key(key).into()))?;
        self.0.push(("key", json!({ "type": if is_down { "keyDown" } else { "keyUp" }, "value": value })));
        Ok(())
    }

    /// The devices act in step with each other, so each pauses while another acts.
    fn by_device(&self) -> Value {
        let used = ["key", "pointer", "wheel"].into_iter().filter(|it| self.0.iter().any(|(own, _)| own == it));
        let list = |device| {
            let each =
                self.0.iter().map(|(own, it)| if *own == device { it.clone() } else { json!({ "type": "pause" }) });
            json!({ "type": device, "id": device, "actions": each.collect::<Value>() })
        };
        used.map(list).collect()
    }
}

/// `None` for a key that the protocol cannot press.
pub fn value_of(key: &Key) -> Option<char> {
    let function = key.code.strip_prefix('F').and_then(|it| it.parse::<u32>().ok()).filter(|number| *number <= 12);
    let listed = KEYS.iter().find(|(code, _)| *code == key.code).map(|(_, offset)| *offset);
    match listed.or(function.map(|number| BEFORE_F1 + number)) {
        Some(offset) => char::from_u32(FIRST_KEY + offset),
        None => key.name.parse().ok(),
    }
}

fn modifier_key(modifier: &Modifier) -> Option<Key> {
    Key::named(json!(modifier).as_str()?)
}

fn number_of(button: MouseButton) -> u8 {
    match button {
        MouseButton::Left => 0,
        MouseButton::Middle => 1,
        MouseButton::Right => 2,
        MouseButton::Back => 3,
        MouseButton::Forward => 4,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_modifier_is_down_around_its_click() {
        let (mut actions, at) = (Actions::default(), Point { x: 1.0, y: 2.0 });
        for is_down in [true, false] {
            let (button, modifiers) = (MouseButton::Left, vec![Modifier::Shift]);
            actions.add(InputEvent::MouseButton { at, button, is_down, count: 1, modifiers }, &mut Some(at)).unwrap();
        }
        let devices = actions.by_device();
        let kinds = |device: usize| (0..4).map(|it| devices[device]["actions"][it]["type"].clone()).collect::<Value>();
        assert_eq!(kinds(0), json!(["keyDown", "pause", "pause", "keyUp"]));
        assert_eq!(kinds(1), json!(["pause", "pointerDown", "pointerUp", "pause"]));
    }

    #[test]
    fn keys_go_by_their_character_or_their_place() {
        let values =
            ["ä", "F", "Space", "F12", "Enter", "F13", "CapsLock"].map(|it| value_of(&Key::named(it).unwrap()));
        assert_eq!(values, [Some('ä'), Some('F'), Some(' '), Some('\u{e03c}'), Some('\u{e006}'), None, None]);
    }
}
