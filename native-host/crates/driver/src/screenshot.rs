//! Pictures of the viewport, with secrets painted out before anyone sees them.

use std::time::Duration;

use image::codecs::jpeg::JpegEncoder;
use image::{Rgb, RgbImage};
use surefoot_core::geometry::{Placement, Rect};
use surefoot_core::probe::View;
use tokio::time::{Instant, sleep};

use crate::error::BrowserError;
use crate::tab::{ImageFormat, Tab};

const JPEG_QUALITY: u8 = 75;
const MASK: Rgb<u8> = Rgb([64, 64, 64]);
/// Frames past this many are masked whole instead of searched.
const MAX_FRAMES: usize = 32;

pub struct Screenshot {
    pub view: View,
    encoded: Vec<u8>,
    masks: Vec<Rect>,
}

impl Tab {
    /// With `Some`, even of an empty list, it masks password fields and each place where one of the secrets shows.
    pub async fn screenshot(&self, lossless: bool, secrets: Option<&[String]>) -> Result<Screenshot, BrowserError> {
        let top = self.top().await?;
        let mut masks = self.masks(secrets).await?;
        let format = if lossless { ImageFormat::Png } else { ImageFormat::Jpeg { quality: JPEG_QUALITY } };
        let (view, encoded) = tokio::try_join!(biased; top.view(), self.capture(format))?;
        // The page may have moved while the picture was taken.
        masks.extend(self.masks(secrets).await?);
        Ok(Screenshot { view, encoded, masks })
    }

    /// `screenshot`, tried again while the page is between two documents.
    pub async fn steady_screenshot(
        &self,
        lossless: bool,
        secrets: Option<&[String]>,
    ) -> Result<Screenshot, BrowserError> {
        let deadline = Instant::now() + Duration::from_secs(10);
        loop {
            match self.screenshot(lossless, secrets).await {
                Err(BrowserError::Gone) if Instant::now() < deadline => sleep(Duration::from_millis(20)).await,
                other => return other,
            }
        }
    }

    async fn masks(&self, secrets: Option<&[String]>) -> Result<Vec<Rect>, BrowserError> {
        let Some(secrets) = secrets else { return Ok(Vec::new()) };
        let mut boxes = Vec::new();
        let mut pending = vec![(self.top().await?, Placement::TOP)];
        let mut frames = 0;
        while let Some((document, placement)) = pending.pop() {
            let found = document.masks(secrets).await?;
            boxes.extend(found.boxes.into_iter().map(|rect| placement.outward_rect(rect)));
            for (frame, inner, rect) in found.frames {
                frames += 1;
                match if frames <= MAX_FRAMES { document.enter(frame).await.ok() } else { None } {
                    Some(document) => pending.push((document, placement.nest(inner))),
                    None => boxes.push(placement.outward_rect(rect)),
                }
            }
        }
        Ok(boxes)
    }
}

impl Screenshot {
    /// The picture in device pixels.
    pub fn to_image(&self) -> Result<RgbImage, BrowserError> {
        let mut image = image::load_from_memory(&self.encoded).map_err(unreadable)?.into_rgb8();
        let (width, height) = image.dimensions();
        let ratio = f64::from(width) / self.view.width;
        for mask in &self.masks {
            let span = |start: f64, length: f64, most: u32| {
                (start * ratio) as u32..(((start + length) * ratio).ceil() as u32).min(most)
            };
            for y in span(mask.y, mask.height, height) {
                span(mask.x, mask.width, width).for_each(|x| image.put_pixel(x, y, MASK));
            }
        }
        Ok(image)
    }

    /// The picture as JPEG. It must not have been taken with `lossless`.
    pub fn into_jpeg(self) -> Result<Vec<u8>, BrowserError> {
        if self.masks.is_empty() {
            return Ok(self.encoded);
        }
        Screenshot::jpeg(&self.to_image()?)
    }

    pub fn jpeg(picture: &RgbImage) -> Result<Vec<u8>, BrowserError> {
        let mut jpeg = Vec::new();
        JpegEncoder::new_with_quality(&mut jpeg, JPEG_QUALITY).encode_image(picture).map_err(unreadable)?;
        Ok(jpeg)
    }
}

fn unreadable(error: impl std::fmt::Display) -> BrowserError {
    BrowserError::Refused { method: "a screenshot".to_owned(), message: error.to_string() }
}
