//! Records how the page rewrites a field after the user has filled it, for example by formatting a phone number. Replay
//! fails on a rewrite that was not recorded.

use surefoot_core::fingerprint::Kind;
use surefoot_core::recording::{Gesture, Observation};
use web_sys::Element;

use super::later;
use super::state::Recorder;
use crate::handles;
use crate::watched::shown;

/// A page that rewrites a field from a timer has usually done so within this time.
const TIME_TO_SETTLE_MS: i32 = 1000;

impl Recorder {
    pub(super) fn watch_field(&mut self, field: &Element) {
        self.end_watch();
        self.rewrites.fields.add(handles::number(field), field, vec![shown(field)]);
        self.rewrites.is_acting = false;
        later(TIME_TO_SETTLE_MS, Recorder::report_rewrites);
    }

    /// Checks the watched fields on the same events as replay does.
    pub(super) fn follow_fields(&mut self, event: &str, origin: &Element) {
        match event {
            "pointerdown" | "keydown" => {
                self.end_watch();
                self.report_rewrites();
                self.rewrites.is_acting = true;
            }
            "change" | "focusout" if self.rewrites.is_acting => self.rewrites.fields.commit(origin),
            "click" | "submit" => {
                self.send_rewrites(true);
                self.end_watch();
            }
            "keyup" => self.rewrites.is_acting = false,
            _ => {}
        }
    }

    pub(super) fn note_step(&mut self, Observation { gesture, target, .. }: &Observation) {
        let is_in_a_field =
            target.iter().flat_map(|it| &it.fingerprint).any(|it| matches!(it.kind(), Kind::Field | Kind::Password));
        match gesture {
            Gesture::Press(key) if key.ends_with("Tab") => later(50, |recorder| recorder.send_rewrites(false)),
            Gesture::Click { .. } if is_in_a_field => self.rewrites.is_acting = false,
            Gesture::Fill(_) | Gesture::FillSecret(_) | Gesture::Append(_) | Gesture::Select(_) => {}
            Gesture::Hover | Gesture::Scroll(_) => {}
            _ => self.rewrites.is_ending = true,
        }
    }

    pub(super) fn report_rewrites(&mut self) {
        if !self.rewrites.is_acting && !self.rewrites.is_ending {
            self.send_rewrites(false);
        }
    }

    fn end_watch(&mut self) {
        if std::mem::take(&mut self.rewrites.is_ending) {
            self.rewrites.fields.clear();
        }
    }

    fn send_rewrites(&mut self, only_committed: bool) {
        for field in self.rewrites.fields.rewritten(only_committed) {
            if !field.is_secret || field.value.is_empty() {
                self.emit(&Observation::new(Gesture::Became(field.value), None, field.id, js_sys::Date::now()));
            }
        }
    }
}
