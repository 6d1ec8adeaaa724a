//! Defines a type for each coordinate space, so that they cannot be mixed up. CSS pixels are in
//! `surefoot_core::geometry`.

use euclid::{Box2D, Point2D, point2};
use surefoot_core::geometry::Rect;

/// The pixels of a captured picture.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Image;
/// The coordinates of the system's mouse pointer. On a scaled display they may differ from the capture's pixels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Device;
/// The frame buffer of a VNC server.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Remote;
/// The pixels of the picture that was sent to a model.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Model;

/// A box in a picture. Its right and bottom edges are exclusive.
pub type Area = Box2D<i32, Image>;
pub type Spot = Point2D<f64, Image>;

pub fn area(x: i32, y: i32, width: i32, height: i32) -> Area {
    Area::new(point2(x, y), point2(x.saturating_add(width), y.saturating_add(height)))
}

pub fn centre(area: Area) -> Spot {
    area.to_f64().center()
}

/// Converts a box to the form that a flow file stores.
pub fn stored(area: Area) -> Rect {
    Rect::new(area.min.x.into(), area.min.y.into(), area.width().into(), area.height().into())
}

pub fn restored(rect: Rect) -> Area {
    let whole = |number: f64| number.clamp(-1e6, 1e6).round() as i32;
    area(whole(rect.x), whole(rect.y), whole(rect.width), whole(rect.height))
}

/// The horizontal overlap of two boxes in pixels. A negative value is the gap between them.
pub(crate) fn shared_columns(a: Area, b: Area) -> i32 {
    a.max.x.min(b.max.x) - a.min.x.max(b.min.x)
}

pub(crate) fn shared_rows(a: Area, b: Area) -> i32 {
    a.max.y.min(b.max.y) - a.min.y.max(b.min.y)
}

pub(crate) fn gap(a: Area, b: Area) -> i32 {
    (-shared_columns(a, b)).max(-shared_rows(a, b)).max(0)
}

/// The share of `part` that lies in `whole`.
pub(crate) fn share_in(part: Area, whole: Area) -> f64 {
    f64::from(shared_columns(part, whole).max(0)) * f64::from(shared_rows(part, whole).max(0))
        / part.to_f64().area().max(1.0)
}
