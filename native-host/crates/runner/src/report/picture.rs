//! Lays out a screenshot, its outline and its close-up, in percentages, so that they scale together.

use std::cell::Cell;
use std::path::Path;

use serde::Serialize;
use surefoot_base::outcome::Shot;
use surefoot_core::geometry::{Point, Rect};
use surefoot_pixels::pictures;

/// The aspect ratio (width / height) of a close-up. It must match the style sheet.
const CLOSE_UP_SHAPE: f64 = 1.6;
/// The minimum width of the page area that a close-up shows, in CSS pixels.
const CLOSE_UP_WIDTH: f64 = 320.0;

#[derive(Serialize)]
pub struct Picture {
    source: String,
    /// Whether `source` is a data URL. The report includes such an image only once, to save space.
    is_inline: bool,
    width: f64,
    height: f64,
    /// CSS that places the outline on the picture.
    outline: Option<String>,
    /// CSS that places the picture in a close-up of the outline.
    close_up: Option<String>,
}

/// Supplies a run's files to a report, either as relative links or embedded.
pub struct RunFiles<'a> {
    /// Set for a report that embeds the files: the run's folder, and how many more bytes may be embedded.
    inside: Option<(&'a Path, &'a Cell<usize>)>,
}

impl<'a> RunFiles<'a> {
    pub fn beside() -> RunFiles<'a> {
        RunFiles { inside: None }
    }

    pub fn inside(folder: &'a Path, room: &'a Cell<usize>) -> RunFiles<'a> {
        RunFiles { inside: Some((folder, room)) }
    }

    pub fn is_inline(&self) -> bool {
        self.inside.is_some()
    }

    /// Reads a file to embed. Returns `None` if it is missing, the size budget is used up, or files are only linked.
    pub fn content(&self, file: &str) -> Option<Vec<u8>> {
        let (folder, room) = self.inside.filter(|(_, room)| room.get() > 0)?;
        let content = std::fs::read(folder.join(file)).ok()?;
        room.set(room.get().saturating_sub(content.len()));
        Some(content)
    }

    pub fn picture(&self, shot: &Shot) -> Option<Picture> {
        let page = Some(Rect::new(0.0, 0.0, shot.width, shot.height)).filter(|page| page.area() > 0.0)?;
        let target = shot.outline.and_then(|outline| outline.intersection(page));
        Some(Picture {
            source: match self.is_inline() {
                true => pictures::data_url(&shot.file, &self.content(&shot.file)?),
                false => format!("./{}", shot.file),
            },
            is_inline: self.is_inline(),
            width: shot.width.round(),
            height: shot.height.round(),
            outline: target.map(|target| placement(target, page)),
            close_up: target.map(|target| placement(page, surroundings(target, page))),
        })
    }
}

/// The part of the page to show around the target.
fn surroundings(target: Rect, page: Rect) -> Rect {
    let width = (target.width.max(target.height * CLOSE_UP_SHAPE) * 1.25).max(CLOSE_UP_WIDTH);
    let width = width.min(page.width.max(page.height * CLOSE_UP_SHAPE));
    let height = width / CLOSE_UP_SHAPE;
    let start = |centre: f64, size: f64, room: f64| match room - size {
        spare if spare > 0.0 => (centre - size / 2.0).clamp(0.0, spare),
        spare => spare / 2.0,
    };
    let Point { x, y } = target.centre();
    Rect::new(start(x, width, page.width), start(y, height, page.height), width, height)
}

fn placement(inner: Rect, outer: Rect) -> String {
    let (across, down) = (100.0 / outer.width, 100.0 / outer.height);
    let (left, top) = ((inner.x - outer.x) * across, (inner.y - outer.y) * down);
    format!("left:{left:.3}%;top:{top:.3}%;width:{:.3}%;height:{:.3}%", inner.width * across, inner.height * down)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_close_up_holds_the_whole_target() {
        for page in [Rect::new(0.0, 0.0, 1920.0, 1080.0), Rect::new(0.0, 0.0, 300.0, 800.0)] {
            let corner = Rect::new(page.width - 8.0, page.height - 8.0, 8.0, 8.0);
            for target in [page, corner, Rect::new(0.0, 0.0, 8.0, 8.0), Rect::new(10.0, 300.0, 280.0, 20.0)] {
                assert_eq!(surroundings(target, page).intersection(target), Some(target));
            }
        }
    }
}
