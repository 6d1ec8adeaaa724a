//! Converts input on a `<canvas>` into steps. The raw canvas images and key presses are not passed on to the recording.

use std::path::Path;
use std::sync::Arc;

use surefoot_base::outcome::Failure;
use surefoot_core::flow::Step;
use surefoot_core::recording::{CanvasStep, Gesture, Observation, Touch};
use surefoot_engine::pixel_recorder::PixelRecorder;
use surefoot_pixels::{Ocr, pictures};

/// Records input on the canvas that the user touched last.
#[derive(Default)]
pub struct Canvases(Option<Current>);

struct Current {
    element: u32,
    /// When this canvas was first touched. It makes the keys of its steps differ from those of other canvases.
    began: f64,
    pixel_recorder: PixelRecorder,
    told: Vec<Step>,
}

impl Canvases {
    /// Converts a canvas observation into one that carries steps, and returns it with the paths of the files written to
    /// the flow's `folder`. Any other observation is returned unchanged.
    pub fn convert(
        &mut self,
        observation: Observation,
        ocr: &Arc<Ocr>,
        folder: &Path,
    ) -> Result<(Observation, Vec<String>), Failure> {
        let Observation { gesture: Gesture::Canvas { touch, picture, density }, target, element, time, origin, .. } =
            observation
        else {
            return Ok((observation, Vec::new()));
        };
        // Ignore `Rest` and `Leave` from another canvas. A canvas in another document can send them at any time, even
        // in the middle of a click on the current one.
        if matches!(touch, Touch::Rest | Touch::Leave) && self.0.as_ref().is_none_or(|it| it.element != element) {
            let gesture = Gesture::OnCanvas(Vec::new());
            return Ok((Observation::new(gesture, None, element, time), Vec::new()));
        }
        let current = match self.0.take().filter(|current| current.element == element) {
            Some(current) => self.0.insert(current),
            None => {
                let mut pixel_recorder = PixelRecorder::new(
                    Arc::clone(ocr),
                    Some(folder.to_owned()),
                    Some((target.unwrap_or_default(), density.max(0.01))),
                );
                pixel_recorder.application = origin.rsplit('/').next().unwrap_or_default().to_owned();
                self.0.insert(Current { element, began: time, pixel_recorder, told: Vec::new() })
            }
        };
        if let Some(Ok(picture)) = picture.as_deref().and_then(pictures::inline) {
            current.pixel_recorder.see(Arc::new(surefoot_pixels::on_white(picture.into_rgba8())).into());
        }
        current.pixel_recorder.touch(touch, time)?;
        current
            .pixel_recorder
            .warnings
            .drain(..)
            .for_each(|warning| tracing::warn!(warning, "a target failed its trial"));
        let Current { pixel_recorder, told, began, .. } = current;
        let news = pixel_recorder.steps.iter().enumerate().filter(|(index, step)| told.get(*index) != Some(step));
        let step = |(index, step): (usize, &Step)| CanvasStep {
            key: format!("{began}/{index}"),
            is_new: told.get(index).is_none_or(|told| told.action != step.action),
            step: step.clone(),
        };
        let gesture = Gesture::OnCanvas(news.map(step).collect());
        told.clone_from(&pixel_recorder.steps);
        Ok((Observation::new(gesture, None, element, time), std::mem::take(&mut pixel_recorder.kept)))
    }
}

#[cfg(test)]
mod tests {
    use surefoot_core::flow::InputAction;
    use surefoot_core::flow::{Action, MouseButton};
    use surefoot_core::geometry::Point;

    use super::*;

    #[test]
    fn a_click_survives_another_canvas_coming_to_rest() {
        let (mut canvases, folder) = (Canvases::default(), tempfile::tempdir().unwrap());
        let (at, ocr) = (Point { x: 5.0, y: 5.0 }, Arc::new(Ocr::new("tesseract".into(), "eng")));
        let down = Touch::Down { at, button: MouseButton::Left, modifiers: Vec::new() };
        let told = [(2, down), (1, Touch::Rest), (2, Touch::Up { at })].map(|(element, touch)| {
            let gesture = Gesture::Canvas { touch, picture: None, density: 1.0 };
            let observation = Observation::new(gesture, None, element, 0.0);
            canvases.convert(observation, &ocr, folder.path()).unwrap().0.gesture
        });
        assert!(
            matches!(&told[2], Gesture::OnCanvas(steps) if matches!(steps[0].step.action, Action::Input(InputAction::Click { .. })))
        );
    }
}
