//! The small pictures of targets that are kept beside a flow, so that any machine can show what a control looked like.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use image::imageops::{FilterType, crop_imm, resize};
use image::{Rgb, RgbImage};
use surefoot_base::files;
use surefoot_base::outcome::{Failure, Shot};
use surefoot_core::credentials::looks_like_a_secret;
use surefoot_core::flow::Flow;
use surefoot_core::geometry::{Point, Rect};
use surefoot_core::recording::{Gesture, Observation, PictureArea};
use surefoot_core::target::Target;
use surefoot_driver::Screenshot;
use surefoot_formats::library;
use surefoot_pixels::pictures;

const MASK: Rgb<u8> = Rgb([64, 64, 64]);
const OUTLINE: Rgb<u8> = Rgb([26, 102, 214]);

/// Pictures by their paths from the flow's folder. One is written only once a flow uses it.
#[derive(Default)]
pub struct TargetPictures {
    made: BTreeMap<String, Vec<u8>>,
    written: BTreeSet<String>,
}

impl TargetPictures {
    /// Converts a `Gesture::Screenshot` into a `Gesture::Pictured`, or into nothing if its element moved meanwhile. Any
    /// other observation is returned unchanged.
    pub fn convert(&mut self, observation: Observation, is_private: &dyn Fn(&str) -> bool) -> Option<Observation> {
        let Gesture::Screenshot { areas, image } = &observation.gesture else { return Some(observation) };
        let [before, after] = &**areas;
        if before.element.rounded() != after.element.rounded() {
            return None;
        }
        let screenshot = image::load_from_memory(&BASE64_STANDARD.decode(image).ok()?).ok()?.into_rgb8();
        let must_go = |text: &str| is_private(text) || text.split_whitespace().any(looks_like_a_secret);
        let echoes = after.texts.iter().filter(|(_, text)| must_go(text)).map(|(rect, _)| rect);
        let masks = echoes.chain(&before.masks).chain(&after.masks).copied().collect();
        let path = self.add(&screenshot, &PictureArea { masks, texts: Vec::new(), ..after.clone() })?;
        Some(Observation { gesture: Gesture::Pictured(path), ..observation })
    }

    /// Gives an element's target the picture that a run's screenshot shows of it. Secrets are painted out there already.
    pub fn take_from_shot(&mut self, target: &mut Target, run_folder: &Path, shot: &Shot) {
        let mut cut = || {
            let (element, screenshot) = (shot.outline?, pictures::load(&run_folder.join(&shot.file)).ok()?.into_rgb8());
            let crop = element.with_surroundings(Rect::new(0.0, 0.0, shot.width, shot.height))?;
            self.add(&screenshot, &PictureArea { viewport_width: shot.width, element, crop, ..PictureArea::default() })
        };
        if target.pixels.is_none() && target.fingerprint.is_some() {
            target.picture = cut().unwrap_or_default();
        }
    }

    /// Writes the pictures that the flow uses into its folder.
    pub fn write_used(&mut self, flow: &Flow, folder: &Path) -> Result<(), Failure> {
        used_by(flow).try_for_each(|path| self.write(path, folder))
    }

    pub fn write(&mut self, path: &str, folder: &Path) -> Result<(), Failure> {
        if let Some(jpeg) = self.made.get(path).filter(|_| !folder.join(path).exists()) {
            files::write_atomically(&folder.join(path), jpeg)?;
            self.written.insert(path.to_owned());
        }
        Ok(())
    }

    /// Deletes the pictures that were written for steps which the flow no longer has.
    pub fn remove_unused(&mut self, flow: Option<&Flow>, folder: &Path) {
        let used: Vec<&str> = flow.into_iter().flat_map(used_by).collect();
        let unused = std::mem::take(&mut self.written).into_iter().filter(|path| !used.contains(&path.as_str()));
        unused.for_each(|path| library::remove_upload(folder, &path));
    }

    fn add(&mut self, screenshot: &RgbImage, area: &PictureArea) -> Option<String> {
        let jpeg = Screenshot::jpeg(&cut(screenshot, area)?).ok()?;
        let path = format!("files/targets/{}.jpg", pictures::digest(&jpeg));
        self.made.insert(path.clone(), jpeg);
        Some(path)
    }
}

fn used_by(flow: &Flow) -> impl Iterator<Item = &str> {
    flow.steps.iter().filter_map(|step| Some(step.action.target()?.picture.as_str()))
}

/// The area at one pixel for each CSS pixel, with its masks painted out and its element outlined.
fn cut(
    screenshot: &RgbImage,
    PictureArea { viewport_width, element, crop, masks, .. }: &PictureArea,
) -> Option<RgbImage> {
    let ratio = f64::from(screenshot.width()) / viewport_width;
    let whole = Rect::new(0.0, 0.0, *viewport_width, f64::from(screenshot.height()) / ratio);
    let crop = crop.intersection(whole).filter(|crop| crop.width.min(crop.height) >= 8.0)?;
    let [x, y, width, height] = [crop.x, crop.y, crop.width, crop.height].map(|length| (length * ratio) as u32);
    let mut picture = crop_imm(screenshot, x, y, width, height).to_image();
    if (ratio - 1.0).abs() > 0.01 {
        picture = resize(&picture, crop.width as u32, crop.height as u32, FilterType::Triangle);
    }
    let grown = |it: &Rect, by: f64| Rect::new(it.x - by, it.y - by, it.width + 2.0 * by, it.height + 2.0 * by);
    let masks: Vec<Rect> = masks.iter().map(|mask| grown(mask, 1.0)).collect();
    let (inner, outer) = (grown(element, 1.0), grown(element, 3.0));
    for (x, y, pixel) in picture.enumerate_pixels_mut() {
        let at = Point { x: crop.x + f64::from(x), y: crop.y + f64::from(y) };
        if outer.contains(at) && !inner.contains(at) {
            *pixel = OUTLINE;
        } else if masks.iter().any(|mask| mask.contains(at)) {
            *pixel = MASK;
        }
    }
    Some(picture)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn observed(before: Rect) -> Observation {
        let after = PictureArea {
            viewport_width: 400.0,
            element: Rect::new(100.0, 40.0, 60.0, 20.0),
            crop: Rect::new(0.0, 0.0, 400.0, 100.0),
            masks: Vec::new(),
            texts: vec![(Rect::new(200.0, 40.0, 90.0, 20.0), "Your password is swordfish".to_owned())],
        };
        let white = Screenshot::jpeg(&RgbImage::from_pixel(800, 400, Rgb([255; 3]))).unwrap();
        let areas = Box::new([PictureArea { element: before, ..after.clone() }, after]);
        Observation::new(Gesture::Screenshot { areas, image: BASE64_STANDARD.encode(white) }, None, 1, 0.0)
    }

    #[test]
    fn a_text_that_holds_a_password_is_painted_out() {
        let mut pictures = TargetPictures::default();
        pictures.convert(observed(Rect::new(100.0, 40.0, 60.0, 20.0)), &|text| text.contains("swordfish")).unwrap();
        let picture = image::load_from_memory(pictures.made.values().next().unwrap()).unwrap().into_rgb8();
        assert_eq!(picture.dimensions(), (400, 100));
        assert!(picture.get_pixel(240, 50)[0] < 90 && picture.get_pixel(130, 50)[0] > 230);
    }

    #[test]
    fn an_element_that_moved_during_the_screenshot_gets_no_picture() {
        assert_eq!(TargetPictures::default().convert(observed(Rect::new(100.0, 90.0, 60.0, 20.0)), &|_| false), None);
    }
}
