//! Template matching that ignores size and shade, by sampling a drawing onto a small grid.

use image::RgbImage;

use crate::grey::Grey;
use crate::space::{Area, area};

/// The similarity threshold at which two shapes count as the same. The same icon scores 0.95 or more after scaling and
/// compression, and two icons that differ in one stroke score up to 0.83.
pub const SAME: f32 = 0.87;
const CELLS: f32 = 400.0;
const DIGITS: &[u8; 16] = b"0123456789abcdef";

#[derive(Clone, Debug, PartialEq)]
pub struct Shape {
    columns: usize,
    rows: usize,
    /// The hue in degrees. It is set only for a plain patch of colour, such as a status light, which has no other
    /// distinguishing feature.
    hue: Option<u16>,
    /// How much ink each cell has, from 0 to 1.
    cells: Vec<f32>,
}

impl Shape {
    pub fn of(grey: &Grey, colours: &RgbImage, drawn: Area) -> Shape {
        let stretch = (drawn.width() as f32 / drawn.height().max(1) as f32).clamp(1.0 / 12.0, 12.0).sqrt();
        let side = CELLS.sqrt() * stretch.max(1.0 / stretch).sqrt();
        let (columns, rows) = ((side * stretch).round() as usize, (side / stretch).round() as usize);
        let cells = sample(grey, edges(drawn), grey.background_and_foreground(drawn).0 as f32, columns, rows);
        let peak = cells.iter().fold(f32::MIN_POSITIVE, |peak, cell| cell.max(peak));
        let cells: Vec<f32> = cells.iter().map(|cell| (cell / peak * 15.0).round() / 15.0).collect();
        let is_plain = cells.iter().filter(|cell| **cell > 0.8).count() * 5 > cells.len() * 2;
        Shape { columns, rows, hue: hue(colours, drawn).filter(|_| is_plain), cells }
    }

    /// Whether it is a plain patch of colour.
    pub fn is_plain_colour(&self) -> bool {
        self.hue.is_some()
    }

    /// Serialises the shape for a flow: `20x20:` or `20x20h120:`, followed by a hexadecimal digit for each cell.
    pub fn written(&self) -> String {
        let cells: String = self.cells.iter().map(|cell| char::from(DIGITS[(cell * 15.0).round() as usize])).collect();
        format!("{}x{}{}:{cells}", self.columns, self.rows, self.hue.map(|hue| format!("h{hue}")).unwrap_or_default())
    }

    pub fn read(text: &str) -> Option<Shape> {
        let (head, cells) = text.split_once(':')?;
        let (size, hue) = head.split_once('h').map_or((head, None), |(size, hue)| (size, hue.parse().ok()));
        let (columns, rows) = size.split_once('x')?;
        let (columns, rows) = (usize::from(columns.parse::<u8>().ok()?), usize::from(rows.parse::<u8>().ok()?));
        let cells: Vec<f32> =
            cells.chars().map(|digit| Some(digit.to_digit(16)? as f32 / 15.0)).collect::<Option<_>>()?;
        (columns.min(rows) >= 3 && cells.len() == columns * rows).then_some(Shape { columns, rows, hue, cells })
    }

    /// The similarity between this shape and the drawing in `drawn`, up to 1.
    pub fn likeness(&self, grey: &Grey, colours: &RgbImage, drawn: Area) -> f32 {
        let stretch = drawn.width() as f32 * self.rows as f32 / (drawn.height() as f32 * self.columns as f32);
        let has_other_hue =
            self.hue.is_some_and(|own| hue(colours, drawn).is_none_or(|now| (50..=310).contains(&own.abs_diff(now))));
        if !(0.7..=1.43).contains(&stretch) || has_other_hue {
            return 0.0;
        }
        let paper = grey.background_and_foreground(drawn).0 as f32;
        let there = |edges| sample(grey, edges, paper, self.columns, self.rows);
        let (mut best, mut score) = (edges(drawn), correlation(&self.cells, &there(edges(drawn))));
        if score < 0.45 {
            return score.max(0.0) / 2.0;
        }
        // A drawing's box is accurate only to about a pixel, so each edge is adjusted to find the best fit.
        let unit = (drawn.height() as f32 / 24.0).max(1.0);
        for step in [1.0, 0.5, 0.25] {
            for (edge, way) in (0..4).flat_map(|edge| [(edge, -step), (edge, step)]) {
                let mut moved = best;
                moved[edge] += way * unit;
                let now = correlation(&self.cells, &there(moved));
                (best, score) = if now > score { (moved, now) } else { (best, score) };
            }
        }
        // Penalise the worst cell, because two icons may differ in a single stroke, like zoom in and zoom out.
        score - (worst_difference(&self.cells, &there(best)) - 0.25).max(0.0)
    }

    /// Finds likely positions of the shape at about this size with a sliding window. This is for a picture that could
    /// not be segmented from its surroundings.
    pub fn sites(&self, grey: &Grey, width: f64, height: f64) -> Vec<Area> {
        const SIDE: f64 = 9.0;
        let by = (((width * height).sqrt() / SIDE).round() as i32).max(2);
        if width.min(height) < 10.0 {
            return Vec::new();
        }
        let small = grey.shrunk(by);
        let (columns, rows) = (((width / f64::from(by)) as usize).max(2), ((height / f64::from(by)) as usize).max(2));
        let own = Grey {
            width: self.columns as i32,
            height: self.rows as i32,
            pixels: self.cells.iter().map(|cell| (cell * 255.0) as u8).collect(),
        };
        let wanted = sample(&own, edges(own.bounds()), 0.0, columns, rows);
        let (mut scores, mut window) = (Vec::new(), Vec::new());
        for (x, y) in
            (0..=small.height - rows as i32).flat_map(|y| (0..=small.width - columns as i32).map(move |x| (x, y)))
        {
            let is_flat = |y: i32| small.row(y)[x as usize..][..columns].windows(2).all(|it| it[0].abs_diff(it[1]) < 8);
            if is_flat(y + rows as i32 / 3) && is_flat(y + rows as i32 / 2) && is_flat(y + 2 * rows as i32 / 3) {
                continue;
            }
            window.clear();
            (y..y + rows as i32).for_each(|y| {
                window.extend(small.row(y)[x as usize..][..columns].iter().map(|shade| f32::from(*shade)))
            });
            let score = correlation(&wanted, &window).abs();
            scores.extend((score > 0.6).then_some((score, area(x * by, y * by, width as i32, height as i32))));
        }
        scores.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut sites: Vec<Area> = Vec::new();
        for (_, site) in scores {
            if sites.len() < 12 && !sites.iter().any(|known| known.intersects(&site)) {
                sites.push(site);
            }
        }
        sites
    }
}

fn edges(drawn: Area) -> [f32; 4] {
    [drawn.min.x, drawn.min.y, drawn.max.x, drawn.max.y].map(|edge| edge as f32)
}

/// Samples a box onto a grid with a margin of one cell. The grid is blurred so that sharp and coarse drawings match.
fn sample(grey: &Grey, [left, top, right, bottom]: [f32; 4], paper: f32, columns: usize, rows: usize) -> Vec<f32> {
    let (width, height) =
        ((right - left) / (columns as f32 - 2.0).max(1.0), (bottom - top) / (rows as f32 - 2.0).max(1.0));
    let samples = (width.max(height).ceil() as usize).clamp(1, 4);
    let cell = |index: usize| {
        let at = |cell: usize, part: usize| cell as f32 - 1.0 + (part as f32 + 0.5) / samples as f32;
        let ink = |part: usize| {
            let (x, y) = (at(index % columns, part % samples), at(index / columns, part / samples));
            (grey.between(left + x * width, top + y * height) - paper).abs()
        };
        (0..samples * samples).map(ink).sum::<f32>() / (samples * samples) as f32
    };
    let mut cells: Vec<f32> = (0..columns * rows).map(cell).collect();
    for (stride, length) in [(1, columns), (columns, rows)] {
        let near = |index: usize| {
            let place = index / stride % length;
            let (before, after) =
                (index - stride * usize::from(place > 0), index + stride * usize::from(place + 1 < length));
            (cells[before] + 2.0 * cells[index] + cells[after]) / 4.0
        };
        cells = (0..cells.len()).map(near).collect();
    }
    cells
}

/// Returns the means of `a` and `b`, their covariance, and their variances. The last three are sums, not averages.
fn moments(a: &[f32], b: &[f32]) -> [f32; 5] {
    let [mean_a, mean_b] = [a, b].map(|cells| cells.iter().sum::<f32>() / cells.len() as f32);
    a.iter().zip(b).fold([mean_a, mean_b, 0.0, 1e-6, 1e-6], |[_, _, both, of_a, of_b], (a, b)| {
        let (a, b) = (a - mean_a, b - mean_b);
        [mean_a, mean_b, both + a * b, of_a + a * a, of_b + b * b]
    })
}

fn correlation(a: &[f32], b: &[f32]) -> f32 {
    let [.., both, of_a, of_b] = moments(a, b);
    both / (of_a * of_b).sqrt()
}

/// The largest difference in any cell, after `b` is scaled to the mean and variance of `a`.
fn worst_difference(a: &[f32], b: &[f32]) -> f32 {
    let [mean_a, mean_b, _, of_a, of_b] = moments(a, b);
    a.iter().zip(b).map(|(a, b)| (a - mean_a - (b - mean_b) * (of_a / of_b).sqrt()).abs()).fold(0.0, f32::max)
}

/// The hue of the centre pixel, or `None` if that is nearly grey.
fn hue(colours: &RgbImage, drawn: Area) -> Option<u16> {
    let middle = drawn.center().try_cast::<u32>()?;
    let [red, green, blue] = colours.get_pixel_checked(middle.x, middle.y)?.0.map(f32::from);
    let (across, up) = (red - (green + blue) / 2.0, (green - blue) * 0.866);
    (across.hypot(up) > 60.0).then(|| up.atan2(across).to_degrees().rem_euclid(360.0) as u16)
}
