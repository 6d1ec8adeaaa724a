//! A greyscale picture. Colour is dropped because themes change it and compression smears it.

use image::RgbImage;

use crate::space::{Area, area};

pub struct Grey {
    pub width: i32,
    pub height: i32,
    pub pixels: Vec<u8>,
}

impl Grey {
    pub fn of(image: &RgbImage) -> Grey {
        let luma =
            |rgb: &[u8]| ((77 * u32::from(rgb[0]) + 150 * u32::from(rgb[1]) + 29 * u32::from(rgb[2])) >> 8) as u8;
        let pixels = image.as_raw().chunks_exact(3).map(luma).collect();
        Grey { width: image.width() as i32, height: image.height() as i32, pixels }
    }

    pub fn bounds(&self) -> Area {
        area(0, 0, self.width, self.height)
    }

    /// The box around all that differs from the top left pixel, with a margin.
    pub fn drawn_part(&self) -> Area {
        let paper = self.pixels.first().copied().unwrap_or(0);
        let in_row = |y: i32| {
            let (row, is_drawn) = (self.row(y), |shade: &u8| *shade != paper);
            let (first, last) = (row.iter().position(is_drawn)? as i32, row.iter().rposition(is_drawn)? as i32);
            Some(area(first, y, last + 1 - first, 1))
        };
        let drawn = (0..self.height).filter_map(in_row).reduce(|all, row| all.union(&row));
        drawn.and_then(|drawn| drawn.inflate(16, 16).intersection(&self.bounds())).unwrap_or(self.bounds())
    }

    pub fn cropped(&self, part: Area) -> Grey {
        let rows: Vec<&[u8]> = part.y_range().map(|y| &self.row(y)[part.min.x as usize..part.max.x as usize]).collect();
        Grey { width: part.width(), height: part.height(), pixels: rows.concat() }
    }

    /// The shade of a pixel. Coordinates outside the picture are clamped to its edge.
    pub fn at(&self, x: i32, y: i32) -> i32 {
        self.pixels[(y.clamp(0, self.height - 1) * self.width + x.clamp(0, self.width - 1)) as usize].into()
    }

    pub fn row(&self, y: i32) -> &[u8] {
        &self.pixels[(y.clamp(0, self.height - 1) * self.width) as usize..][..self.width as usize]
    }

    /// The shade at a fractional position, by bilinear interpolation between pixel centres.
    pub fn between(&self, x: f32, y: f32) -> f32 {
        let (x, y) = (x - 0.5, y - 0.5);
        let (left, top) = (x.floor(), y.floor());
        let at = |dx, dy| self.at(left as i32 + dx, top as i32 + dy) as f32;
        let along = |dy| at(0, dy) + (at(1, dy) - at(0, dy)) * (x - left);
        along(0) + (along(1) - along(0)) * (y - top)
    }

    /// Returns the background shade around the area, and the foreground shade: the lightest or darkest inside.
    pub fn background_and_foreground(&self, area: Area) -> (i32, i32) {
        let around = area.inflate(1, 1);
        let across = around.x_range().flat_map(|x| [self.at(x, around.min.y), self.at(x, around.max.y - 1)]);
        let down = around.y_range().flat_map(|y| [self.at(around.min.x, y), self.at(around.max.x - 1, y)]);
        let mut edge: Vec<i32> = across.chain(down).collect();
        let middle = edge.len() / 2;
        let paper = *edge.select_nth_unstable(middle).1;
        let inside = area.y_range().flat_map(|y| area.x_range().map(move |x| self.at(x, y)));
        // A shadow or compression may leave a few pixels that differ even more than the text, the other way.
        let (mut darkest, mut lightest, mut weight) = (paper, paper, 0_i64);
        for shade in inside {
            (darkest, lightest) = (darkest.min(shade), lightest.max(shade));
            weight += i64::from((shade - paper) * (shade - paper).abs());
        }
        (paper, if weight < 0 { darkest } else { lightest })
    }

    pub fn contrast(&self, area: Area) -> i32 {
        let (paper, ink) = self.background_and_foreground(area);
        (paper - ink).abs()
    }

    /// Downscales the picture by the factor `by`, averaging each square of pixels.
    pub fn shrunk(&self, by: i32) -> Grey {
        let (width, height) = ((self.width / by).max(1), (self.height / by).max(1));
        let mean = |x: i32, y: i32| {
            let rows = (0..by).map(|dy| (0..by).map(|dx| self.at(x * by + dx, y * by + dy)).sum::<i32>());
            (rows.sum::<i32>() / (by * by)) as u8
        };
        Grey { width, height, pixels: (0..height).flat_map(|y| (0..width).map(move |x| mean(x, y))).collect() }
    }
}
