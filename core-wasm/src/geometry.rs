//! Points and boxes in CSS pixels.

use serde::{Deserialize, Serialize};

/// A position in CSS pixels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Point {
    pub x: f64,
    pub y: f64,
}

/// A box in CSS pixels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Rect {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
}

/// Where a frame's viewport lies in an outer one. A CSS transform or zoom may scale it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Placement {
    pub origin: Point,
    pub scale: Point,
}

impl Point {
    pub fn minus(self, other: Point) -> Point {
        Point { x: self.x - other.x, y: self.y - other.y }
    }

    pub fn distance(self, other: Point) -> f64 {
        ((self.x - other.x).powi(2) + (self.y - other.y).powi(2)).sqrt()
    }
}

impl Rect {
    pub fn new(x: f64, y: f64, width: f64, height: f64) -> Rect {
        Rect { x, y, width, height }
    }

    /// The point at the given fractions of the width and the height.
    pub fn at(self, across: f64, down: f64) -> Point {
        Point { x: self.x + self.width * across, y: self.y + self.height * down }
    }

    pub fn centre(self) -> Point {
        self.at(0.5, 0.5)
    }

    /// The centre first, then the eight points halfway from it to the sides and corners.
    pub fn grid(self) -> [Point; 9] {
        [(2, 2), (1, 2), (3, 2), (2, 1), (2, 3), (1, 1), (3, 1), (1, 3), (3, 3)]
            .map(|(across, down)| self.at(f64::from(across) / 4.0, f64::from(down) / 4.0))
    }

    /// Where the point lies from the top left corner, in whole pixels.
    pub fn offset_of(self, point: Point) -> Point {
        Point { x: (point.x - self.x).round(), y: (point.y - self.y).round() }
    }

    /// The larger of the horizontal and vertical gaps between the two boxes. Zero if they touch.
    pub fn gap(self, other: Rect) -> f64 {
        let across = (other.x - self.x - self.width).max(self.x - other.x - other.width).max(0.0);
        let down = (other.y - self.y - self.height).max(self.y - other.y - other.height).max(0.0);
        across.max(down)
    }

    pub fn area(self) -> f64 {
        self.width * self.height
    }

    pub fn contains(self, point: Point) -> bool {
        (self.x..=self.x + self.width).contains(&point.x) && (self.y..=self.y + self.height).contains(&point.y)
    }

    pub fn intersection(self, other: Rect) -> Option<Rect> {
        let (x, y) = (self.x.max(other.x), self.y.max(other.y));
        let width = (self.x + self.width).min(other.x + other.width) - x;
        let height = (self.y + self.height).min(other.y + other.height) - y;
        (width > 0.0 && height > 0.0).then_some(Rect { x, y, width, height })
    }

    /// The part of `within` that a picture of this box shows: the box with some of its surroundings, or the top left
    /// corner of a large box.
    pub fn with_surroundings(self, within: Rect) -> Option<Rect> {
        let span = |start: f64, length: f64, (least, most): (f64, f64), from: f64, room: f64| {
            let shown = (length + 48.0).clamp(least, most).min(room);
            let margin = ((shown - length) / 2.0).max(12.0);
            ((start - margin).min(from + room - shown).max(from), shown)
        };
        // A wide field's label is often on its left.
        let label = if self.width > 320.0 { 160.0 } else { 0.0 };
        let (x, width) = span(self.x - label, self.width + label, (360.0, 640.0), within.x, within.width);
        let (y, height) = span(self.y, self.height, (96.0, 280.0), within.y, within.height);
        self.intersection(within).map(|_| Rect::new(x, y, width, height))
    }

    pub fn moved_by(self, offset: Point) -> Rect {
        Rect { x: self.x + offset.x, y: self.y + offset.y, ..self }
    }

    pub fn rounded(self) -> Rect {
        Rect::new(self.x.round(), self.y.round(), self.width.round(), self.height.round())
    }
}

impl Placement {
    /// The identity placement, which is that of the top frame.
    pub const TOP: Placement = Placement { origin: Point { x: 0.0, y: 0.0 }, scale: Point { x: 1.0, y: 1.0 } };

    /// Maps a point of the frame to the outer viewport.
    pub fn outward(self, point: Point) -> Point {
        Point { x: self.origin.x + point.x * self.scale.x, y: self.origin.y + point.y * self.scale.y }
    }

    /// Maps a point of the outer viewport into the frame.
    pub fn inward(self, point: Point) -> Point {
        Point { x: (point.x - self.origin.x) / self.scale.x, y: (point.y - self.origin.y) / self.scale.y }
    }

    pub fn outward_rect(self, rect: Rect) -> Rect {
        let corner = self.outward(Point { x: rect.x, y: rect.y });
        Rect::new(corner.x, corner.y, rect.width * self.scale.x, rect.height * self.scale.y)
    }

    /// The placement, in the outer viewport, of a frame nested in this one.
    pub fn nest(self, inner: Placement) -> Placement {
        Placement {
            origin: self.outward(inner.origin),
            scale: Point { x: self.scale.x * inner.scale.x, y: self.scale.y * inner.scale.y },
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_grid_starts_at_the_centre_and_stays_inside() {
        let rect = Rect::new(10.0, 20.0, 100.0, 40.0);
        let grid = rect.grid();
        assert_eq!(grid[0], Point { x: 60.0, y: 40.0 });
        assert!(grid.iter().all(|point| rect.contains(*point)));
        assert!((1..9).all(|i| !grid[..i].contains(&grid[i])));
    }

    #[test]
    fn nested_scaled_frames_map_both_ways() {
        let outer = Placement { origin: Point { x: 100.0, y: 50.0 }, scale: Point { x: 0.5, y: 0.5 } };
        let inner = Placement { origin: Point { x: 20.0, y: 40.0 }, ..Placement::TOP };
        let on_top = outer.nest(inner).outward(Point { x: 10.0, y: 10.0 });
        assert_eq!(on_top, Point { x: 115.0, y: 75.0 });
        assert_eq!(inner.inward(outer.inward(on_top)), Point { x: 10.0, y: 10.0 });
    }
}
