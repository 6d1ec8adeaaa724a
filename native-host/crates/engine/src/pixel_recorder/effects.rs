//! Notes what the last step has caused, and which window has the keyboard.

use surefoot_base::outcome::Failure;
use surefoot_core::flow::{Action, Effect, InputAction, escape_variables};
use surefoot_core::pixels::PixelKind;
use surefoot_pixels::windows::lasting_title;
use surefoot_pixels::{Screen, change, press_feedback_area};

use super::pointing::alone;
use super::state::PixelRecorder;
use super::typed::edits;
use crate::scene::OpenWindow;

impl PixelRecorder {
    /// Updates the last step's effect. A change must show in every capture since the step, because tooltips come and go
    /// and a slow response arrives late.
    pub(super) fn note_effect(&mut self, is_final: bool) -> Result<(), Failure> {
        let scene = self.scene();
        let Some((last, step)) = self.last.as_mut().zip(self.steps.last_mut()) else { return Ok(()) };
        let Action::Input(input) = &step.action else { return Ok(()) };
        let only_edits = matches!(input, InputAction::Press { key, .. } if edits(key));
        if only_edits
            || matches!(input, InputAction::Wheel { .. })
            || step.action.target().is_some_and(|it| it.pixels.is_none())
        {
            return Ok(());
        }
        let open = scene.windows(&self.ocr)?;
        let is_new = |it: &&OpenWindow| !it.is_among(&last.windows);
        let has_the_keyboard = |it: &&OpenWindow| it.may_have_the_keyboard();
        let opened = open
            .iter()
            .filter(is_new)
            .filter(has_the_keyboard)
            .map(|it| lasting_title(it.title.text()))
            .find(|it| it.contains(char::is_alphanumeric));
        let closes_window = opened.is_none()
            && last.window.as_ref().is_some_and(|own| !open.iter().any(|it| it.is_the_same_as(own) && it.is_shown()));
        let has_other_windows = opened.is_some() || closes_window;
        let [before, now] = [&last.before.frame, &scene.frame].map(|frame| alone(last.window.as_ref(), frame));
        if let Some(area) = last.area.filter(|_| last.fallback.is_some() && is_final) {
            let screen = Screen::new(&now, &self.ocr);
            let has_reached = match input {
                InputAction::Check { checked, target } => {
                    let is_an_expander = target.pixels.as_ref().is_some_and(|it| it.kind() == PixelKind::Expander);
                    Some(*checked) == if is_an_expander { screen.is_expanded(area) } else { screen.is_checked(area) }
                }
                InputAction::Select { options, .. } => {
                    screen.reading(area)?.shows_option(options[0].label.as_deref().unwrap_or_default())
                }
                _ => true,
            };
            // It only looked like a checkbox or a combo box.
            if let Some(click) = last.fallback.take().filter(|_| !has_reached && !has_other_windows) {
                step.action = click;
            }
        }
        // Ignore a wider margin around the control than a replay does, because text may be larger in a replay.
        let left_out = last.area.map(press_feedback_area).map(press_feedback_area);
        let has_changed = last.has_changed != Some(false)
            && !has_other_windows
            && !matches!(step.action, Action::Input(InputAction::Check { .. } | InputAction::Select { .. }))
            && change(&before, &now, None, left_out).is_some()
            && Screen::new(&now, &self.ocr).has_other_text_than(&Screen::new(&before, &self.ocr), left_out);
        last.has_changed = Some(has_changed);
        let effect = Effect {
            changes: has_changed,
            opens_window: opened.map(|it| escape_variables(&it)),
            closes_window,
            ..Effect::default()
        };
        step.effect = Some(effect).filter(|effect| *effect != Effect::default());
        Ok(())
    }

    /// The window that keys go to. In a picture, that is one that has just opened, or else the one that was used last.
    pub(super) fn keyboard_window(&self, open: &[OpenWindow]) -> Option<OpenWindow> {
        let active: Vec<&OpenWindow> = open.iter().filter(|it| it.may_have_the_keyboard()).collect();
        let (used, known) = &self.used;
        let is_new = |it: &&&OpenWindow| !it.is_among(known) && it.over.is_empty() && !known.is_empty();
        let in_use = active.iter().find(|it| used.as_ref().is_some_and(|own| own.is_the_same_as(it)));
        active
            .iter()
            .find(is_new)
            .or(in_use)
            .or(active.first())
            .map(|own| OpenWindow::clone(own))
            .filter(|own| own.named().is_some())
    }
}
