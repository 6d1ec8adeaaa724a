//! Scales a screenshot down to a model's image limits. Otherwise the server would silently shrink it, and the model's
//! coordinates would refer to an image that we never saw.

use base64::prelude::{BASE64_STANDARD, Engine};
use image::codecs::jpeg::JpegEncoder;
use image::codecs::png::PngEncoder;
use image::imageops::FilterType;
use image::{DynamicImage, ImageError, RgbImage};

use crate::question::{BoundingBox, ModelBox};
use crate::{ModelError, ScreenBox};

/// An image costs one token for each square of this many pixels a side.
const PATCH: u32 = 28;
/// The size above which JPEG is used. It is just under 5 MB in base64, the lowest limit among the API's hosts.
const LARGEST_PNG: usize = 3_700_000;

#[derive(Clone, Copy)]
pub struct Limits {
    pub edge: u32,
    pub tokens: u32,
    /// Whether to round the sides down to multiples of `PATCH`, for a model that would otherwise resize the image.
    pub in_whole_patches: bool,
}

/// An encoded image, as it is sent to a model.
#[derive(Clone)]
pub struct Picture {
    pub bytes: Vec<u8>,
    pub media_type: &'static str,
    pub scale: Scale,
}

/// The width and height of the captured screen, and of the picture made from it.
#[derive(Clone, Copy)]
pub struct Scale {
    pub screen: (u32, u32),
    pub picture: (u32, u32),
}

/// Scales and encodes a screenshot, letting `draw` annotate it at its final size. This takes tens of milliseconds of
/// CPU time, so do not call it on an async thread.
pub fn shrink(
    screen: RgbImage,
    limits: Limits,
    draw: impl FnOnce(&mut RgbImage, Scale),
) -> Result<Picture, ModelError> {
    if screen.is_empty() {
        return Err(ModelError::Image("it is empty".into()));
    }
    let scale = Scale { screen: screen.dimensions(), picture: fit(screen.dimensions(), limits) };
    let mut image = DynamicImage::ImageRgb8(screen);
    if scale.picture != scale.screen {
        image = image.resize_exact(scale.picture.0, scale.picture.1, FilterType::CatmullRom);
    }
    let mut image = image.into_rgb8();
    draw(&mut image, scale);
    let (bytes, media_type) = encode(&image).map_err(|error| ModelError::Image(error.to_string()))?;
    Ok(Picture { bytes, media_type, scale })
}

impl Limits {
    /// The limits within which most models accept an image without shrinking it.
    pub const USUAL: Limits = Limits { edge: 1568, tokens: 1568, in_whole_patches: false };
}

impl Picture {
    pub fn base64(&self) -> String {
        BASE64_STANDARD.encode(&self.bytes)
    }

    pub fn tokens(&self) -> u64 {
        u64::from(self.scale.picture.0.div_ceil(PATCH) * self.scale.picture.1.div_ceil(PATCH))
    }
}

impl Scale {
    pub fn to_picture(self, area: ScreenBox) -> ModelBox {
        convert(area, self.screen, self.picture)
    }

    pub fn to_screen(self, area: ModelBox) -> ScreenBox {
        convert(area, self.picture, self.screen)
    }
}

/// Each axis has its own factor, since the picture's sides were rounded.
fn convert<From, To>(area: BoundingBox<From>, from: (u32, u32), to: (u32, u32)) -> BoundingBox<To> {
    let across = |length: f64| length * f64::from(to.0) / f64::from(from.0);
    let down = |length: f64| length * f64::from(to.1) / f64::from(from.1);
    BoundingBox::new(across(area.x), down(area.y), across(area.width), down(area.height))
}

/// Returns the largest size within the limits that keeps the aspect ratio. It never enlarges.
fn fit((width, height): (u32, u32), limits: Limits) -> (u32, u32) {
    let longer = width.max(height);
    let scaled = |side: u32, edge: u32| ((f64::from(side) * f64::from(edge) / f64::from(longer)).round() as u32).max(1);
    let whole = |side: u32| if limits.in_whole_patches { (side / PATCH).max(1) * PATCH } else { side };
    (1..=longer.min(limits.edge))
        .rev()
        .map(|edge| (whole(scaled(width, edge)), whole(scaled(height, edge))))
        .find(|(width, height)| width.div_ceil(PATCH) * height.div_ceil(PATCH) <= limits.tokens)
        .unwrap_or((1, 1))
}

/// PNG keeps small text sharp. Only a screen full of photographs needs JPEG.
fn encode(image: &RgbImage) -> Result<(Vec<u8>, &'static str), ImageError> {
    let mut bytes = Vec::new();
    image.write_with_encoder(PngEncoder::new(&mut bytes))?;
    if bytes.len() <= LARGEST_PNG {
        return Ok((bytes, "image/png"));
    }
    bytes.clear();
    image.write_with_encoder(JpegEncoder::new_with_quality(&mut bytes, 80))?;
    Ok((bytes, "image/jpeg"))
}

#[cfg(test)]
mod tests {
    use image::{ImageFormat, Rgb};

    use super::*;

    const STANDARD: Limits = Limits { edge: 1568, tokens: 1568, in_whole_patches: false };
    const HIGH: Limits = Limits { edge: 2576, tokens: 4784, in_whole_patches: false };

    #[test]
    fn a_screen_gets_the_largest_size_that_fits() {
        assert_eq!(fit((1920, 1080), STANDARD), (1456, 819));
        assert_eq!(fit((3840, 2160), STANDARD), (1456, 819));
        assert_eq!(fit((1080, 1920), STANDARD), (819, 1456));
        assert_eq!(fit((1366, 768), STANDARD), (1366, 768));
        assert_eq!(fit((1920, 1080), HIGH), (1920, 1080));
        assert_eq!(fit((1280, 720), Limits { in_whole_patches: true, ..STANDARD }), (1260, 700));
        assert_eq!(fit((8000, 2), STANDARD), (1568, 1));
    }

    #[test]
    fn a_box_marks_the_same_thing_in_both_images() {
        let red = Rgb([255, 0, 0]);
        let is_inside = |x, y| (300..340).contains(&x) && (100..120).contains(&y);
        let screen = RgbImage::from_fn(400, 200, |x, y| if is_inside(x, y) { red } else { Rgb([255; 3]) });
        let picture = shrink(screen, Limits { edge: 200, ..STANDARD }, |_, _| {}).unwrap();
        let sent = image::load_from_memory_with_format(&picture.bytes, ImageFormat::Png).unwrap().into_rgb8();
        assert_eq!((sent.dimensions(), picture.media_type), ((200, 100), "image/png"));

        let on_screen = ScreenBox::new(300.0, 100.0, 40.0, 20.0);
        let in_picture = picture.scale.to_picture(on_screen);
        assert_eq!(in_picture, ModelBox::new(150.0, 50.0, 20.0, 10.0));
        assert_eq!(sent[(160, 55)], red);
        assert_eq!(picture.scale.to_screen(in_picture), on_screen);
    }

    #[test]
    fn a_screen_too_heavy_for_png_is_sent_as_jpeg() {
        let mut noise = RgbImage::new(1200, 1100);
        fastrand::Rng::with_seed(1).fill(&mut noise);
        let picture = shrink(noise, HIGH, |_, _| {}).unwrap();
        assert_eq!(picture.media_type, "image/jpeg");
        assert_eq!(image::guess_format(&picture.bytes).unwrap(), ImageFormat::Jpeg);
        assert!(picture.bytes.len() < LARGEST_PNG);
    }

    #[test]
    fn an_empty_screen_is_an_error() {
        assert!(matches!(shrink(RgbImage::new(0, 10), STANDARD, |_, _| {}), Err(ModelError::Image(_))));
    }
}
