//! Records a held press on the plus or minus button of a number field. Such a button repeats for as long as it is held,
//! so the click alone would replay as another number.

use surefoot_core::recording::Gesture;
use web_sys::Element;

use super::state::Recorder;
use crate::{dom, fields};

/// By now a button has taken the one step of its press, and has not yet begun to repeat.
pub const FIRST_STEP_MS: i32 = 100;
/// The tallest box that counts as a field with its own buttons, in CSS pixels.
const TALLEST_STEPPER: f64 = 120.0;

impl Recorder {
    pub(super) fn note_first_step(&mut self) {
        let field = self.pointer.pressed.as_ref().and_then(|press| field_beside(&press.control));
        self.pointer.stepped = field.and_then(|field| Some((number_in(&field)?, field)));
    }

    /// Call this on the release, before the page handles it: a step that the release itself takes is no repeat.
    pub(super) fn has_repeated(&mut self) -> bool {
        self.pointer.stepped.take_if(|(first, field)| number_in(field).is_none_or(|now| now == *first));
        self.pointer.stepped.is_some()
    }

    /// A number that cannot be typed is checked instead, so that the replay stops and does not go on with another.
    pub(super) fn report_repeats(&mut self) {
        let Some((_, field)) = self.pointer.stepped.take().filter(|(_, field)| field.is_connected()) else { return };
        match dom::is(&field, ":read-write") {
            true => self.report(Gesture::Fill(fields::value(&field).unwrap_or_default()), Some(&field)),
            false => self.check_value(&field),
        }
    }
}

fn field_beside(button: &Element) -> Option<Element> {
    let boxes =
        dom::self_and_ancestors(button).skip(1).take(3).take_while(|it| dom::rect(it).height <= TALLEST_STEPPER);
    let inputs = boxes.map(|it| dom::select(&it, "input:not([type=hidden i])")).find(|inputs| !inputs.is_empty())?;
    let [field] = inputs.try_into().ok()?;
    (field != *button && !fields::is_secret(&field)).then_some(field)
}

/// Units and signs of currency are left out, so that a page which only reformats the number has not changed it.
fn number_in(field: &Element) -> Option<f64> {
    let value = fields::value(field)?.replace(',', ".");
    value.matches(|c: char| c.is_ascii_digit() || matches!(c, '.' | '-')).collect::<String>().parse().ok()
}
