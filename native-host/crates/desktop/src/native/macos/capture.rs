//! Captures each of macOS's monitors, and joins the pictures.

use euclid::Box2D;
use image::DynamicImage;

use crate::monitors::{self, Capture};

pub fn capture() -> Option<Capture> {
    let capture = |monitor: &xcap::Monitor| {
        let (corner, size) =
            ((monitor.x().ok()?, monitor.y().ok()?), (monitor.width().ok()? as i32, monitor.height().ok()? as i32));
        let picture = DynamicImage::ImageRgba8(monitor.capture_image().ok()?).into_rgb8();
        Some((Box2D::from_origin_and_size(corner.into(), size.into()), picture))
    };
    monitors::join(xcap::Monitor::all().ok()?.iter().map(capture).collect::<Option<_>>()?)
}
