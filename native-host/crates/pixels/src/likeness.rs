//! Compares a picture with its baseline. A pixel that is transparent in either is masked and never counts as changed.

use image::{Rgba, RgbaImage};

/// The tolerance for each colour channel. The edges of text render slightly differently from run to run.
const LEEWAY: u8 = 32;
const CHANGED: Rgba<u8> = Rgba([240, 20, 140, 255]);

pub struct Difference {
    pub changed: u64,
    pub compared: u64,
    /// The new picture, faded, with the changed pixels marked.
    pub picture: RgbaImage,
}

/// Compares the pictures pixel by pixel. If their sizes differ, pixels that only one of them has count as changed.
pub fn compare(baseline: &RgbaImage, actual: &RgbaImage) -> Difference {
    let (mut changed, mut compared) = (0, 0);
    let mut mark = |x, y| match (baseline.get_pixel_checked(x, y), actual.get_pixel_checked(x, y)) {
        (Some(Rgba([.., 0])), _) | (_, Some(Rgba([.., 0]))) | (None, None) => Rgba([0; 4]),
        (old, new) => {
            compared += 1;
            match old.zip(new).filter(|(old, new)| (0..3).all(|at| old[at].abs_diff(new[at]) <= LEEWAY)) {
                Some((_, Rgba([red, green, blue, _]))) => {
                    let faded = 192 + red / 12 + green / 12 + blue / 12;
                    Rgba([faded, faded, faded, 255])
                }
                None => {
                    changed += 1;
                    CHANGED
                }
            }
        }
    };
    let (width, height) = (baseline.width().max(actual.width()), baseline.height().max(actual.height()));
    let picture = RgbaImage::from_fn(width, height, &mut mark);
    Difference { changed, compared, picture }
}
