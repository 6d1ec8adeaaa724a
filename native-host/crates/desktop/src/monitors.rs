//! Joins the pictures of several monitors into one of the whole desktop.

use euclid::{Box2D, Point2D, Scale};
use image::RgbImage;
use image::imageops::{self, FilterType};
use surefoot_pixels::space::{Device, Image};

pub struct Capture {
    /// Where no monitor is, it is black.
    pub picture: RgbImage,
    /// The system's coordinates of its top left corner. They are negative left of the primary monitor, and above it.
    pub origin: Point2D<i32, Device>,
    /// On macOS the pointer counts in points, each of which may have several pixels.
    pub to_device: Scale<f64, Image, Device>,
}

/// Each picture comes with its monitor's place in the pointer's coordinates.
#[cfg_attr(windows, allow(dead_code, reason = "Windows joins its monitors itself"))]
pub fn join(mut monitors: Vec<(Box2D<i32, Device>, RgbImage)>) -> Option<Capture> {
    let whole = monitors.iter().map(|(place, _)| *place).reduce(|a, b| a.union(&b)).filter(|it| !it.is_empty())?;
    let density = |(place, picture): &(Box2D<i32, Device>, RgbImage)| {
        f64::from(picture.width()) / f64::from(place.width().max(1))
    };
    let density = monitors.iter().map(density).fold(0.0, f64::max);
    let pixels = |length: i32| (f64::from(length) * density).round() as u32;
    let (origin, to_device) = (whole.min, Scale::new(1.0 / density));
    if monitors.len() == 1 {
        return monitors.pop().map(|(_, picture)| Capture { picture, origin, to_device });
    }
    let mut picture = RgbImage::new(pixels(whole.width()), pixels(whole.height()));
    for (place, mut own) in monitors {
        if own.width() != pixels(place.width()) {
            own = imageops::resize(&own, pixels(place.width()), pixels(place.height()), FilterType::Triangle);
        }
        imageops::replace(
            &mut picture,
            &own,
            pixels(place.min.x - origin.x).into(),
            pixels(place.min.y - origin.y).into(),
        );
    }
    Some(Capture { picture, origin, to_device })
}

#[cfg(test)]
mod tests {
    use image::Rgb;

    use super::*;

    #[test]
    fn a_coarser_monitor_left_of_the_primary_one_is_enlarged_and_put_in_its_place() {
        let monitor = |x, y, side: u32, grey| {
            (Box2D::new((x, y).into(), (x + 10, y + 10).into()), RgbImage::from_pixel(side, side, Rgb([grey; 3])))
        };
        let Capture { picture, origin, to_device } =
            join(vec![monitor(0, 0, 20, 100), monitor(-10, 5, 10, 200)]).unwrap();
        assert_eq!((picture.dimensions(), origin, to_device.get()), ((40, 30), (-10, 0).into(), 0.5));
        assert_eq!(
            [(0, 9), (0, 10), (19, 29), (20, 0), (39, 20)].map(|(x, y)| picture[(x, y)][0]),
            [0, 200, 200, 100, 0]
        );
    }
}
