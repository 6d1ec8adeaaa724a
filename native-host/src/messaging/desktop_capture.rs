//! Takes a screenshot of the user's tab by capturing the desktop, for when the browser is not allowed to take one. The
//! extension shows two coloured markers in the page for one capture and hides them for the next. The markers' positions
//! tell where the page is on the desktop.

use std::io::Cursor;

use base64::prelude::{BASE64_STANDARD, Engine};
use image::imageops::crop_imm;
use image::{ImageFormat, RgbImage};
use serde::Deserialize;
use surefoot_base::outcome::Failure;
use surefoot_base::settings::Settings;
use surefoot_base::threads::blocking;
use surefoot_core::geometry::Point;
use surefoot_desktop::{Frame, Screen};
use surefoot_pixels::space::Spot;

use super::replies::Reply;

const COLOURS: [[u8; 3]; 2] = [[255, 0, 255], [0, 255, 0]];

/// The positions of the markers and the size of the viewport, in the page's CSS pixels.
#[derive(Deserialize)]
pub struct PageMarkers {
    /// The centre of each mark.
    marks: [Point; 2],
    size: Point,
    lossless: bool,
}

pub async fn capture(settings: Settings) -> Result<Frame, Failure> {
    if !settings.desktop_capture {
        return Err(Failure::usage("The `desktop_capture` setting would let Surefoot take it from the desktop."));
    }
    Screen::local().await?.capture().await
}

/// Crops `plain`, the capture without markers, to the page and returns the image as base64.
pub async fn crop_to_page(marked: Frame, plain: Frame, page: PageMarkers) -> Result<Reply, Failure> {
    blocking(move || {
        let hidden = || Failure::environment("The tab is not in full view on the desktop.");
        let [first, second] = COLOURS.map(|colour| mark(&marked, &plain, colour));
        let ((first, second), [from, to]) = (first.zip(second).ok_or_else(hidden)?, page.marks);
        let (ratio, down) = ((second.x - first.x) / (to.x - from.x), (second.y - first.y) / (to.y - from.y));
        let sides = [first.x - from.x * ratio, first.y - from.y * ratio, page.size.x * ratio, page.size.y * ratio];
        let [x, y, width, height] = sides.map(|length| length.round() as u32);
        if !(0.98..=1.02).contains(&(down / ratio))
            || width.min(height) == 0
            || x.saturating_add(width) > plain.width() + 1
            || y.saturating_add(height) > plain.height() + 1
        {
            return Err(hidden());
        }
        let (mut encoded, format) =
            (Cursor::new(Vec::new()), if page.lossless { ImageFormat::Png } else { ImageFormat::Jpeg });
        crop_imm(&*plain, x, y, width, height).to_image().write_to(&mut encoded, format).map_err(|_| hidden())?;
        Ok(Reply::CaptureViewport { data: BASE64_STANDARD.encode(encoded.get_ref()) })
    })
    .await
}

/// Finds a marker: returns the centre of the pixels that have `colour` in `marked` but not in `plain`.
fn mark(marked: &RgbImage, plain: &RgbImage, colour: [u8; 3]) -> Option<Spot> {
    // The tolerance is wide because a monitor's colour profile shifts colours.
    let has_it = |pixel: &image::Rgb<u8>| pixel.0.iter().zip(colour).all(|(a, b)| a.abs_diff(b) < 120);
    let own = marked
        .enumerate_pixels()
        .zip(plain.pixels())
        .filter(|((.., then), now)| then != now && has_it(then) && !has_it(now));
    let (count, sum) = own.fold((0.0, Spot::zero()), |(count, sum), ((x, y, _), _)| {
        (count + 1.0, sum + euclid::vec2(f64::from(x) + 0.5, f64::from(y) + 0.5))
    });
    (count >= 16.0).then(|| sum / count)
}
