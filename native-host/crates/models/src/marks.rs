//! Draws numbered outlines on a screenshot.

use image::{Rgb, RgbImage};

use crate::question::{BoundingBox, ScreenBox};

/// The outline colours. A number tag may touch two controls, so it has the colour of the outline that it belongs to.
const OUTLINE_COLOURS: [[u8; 3]; 7] =
    [[208, 0, 0], [0, 70, 220], [0, 120, 40], [140, 0, 170], [180, 90, 0], [0, 120, 130], [20, 20, 20]];
const TAG_TEXT_COLOUR: Rgb<u8> = Rgb([255; 3]);
/// The side in pixels of one dot of a glyph.
const DOT: i64 = 2;
const GLYPH_CHARS: &str = "0123456789:%";
/// The bitmap of each character in `GLYPH_CHARS`, 5 dots wide and 7 high. Each number holds the bits of one row.
const GLYPHS: [[u8; 7]; 12] = [
    [14, 17, 17, 17, 17, 17, 14],
    [4, 12, 4, 4, 4, 4, 14],
    [14, 17, 1, 2, 4, 8, 31],
    [30, 1, 1, 14, 1, 1, 30],
    [2, 6, 10, 18, 31, 2, 2],
    [31, 16, 30, 1, 1, 17, 14],
    [6, 8, 16, 30, 17, 17, 14],
    [31, 1, 2, 4, 8, 8, 8],
    [14, 17, 17, 14, 17, 17, 14],
    [14, 17, 17, 15, 1, 2, 12],
    [0, 4, 0, 0, 0, 4, 0],
    [25, 25, 2, 4, 8, 19, 19],
];

/// Outlines each area, and numbers them from 1.
pub fn draw<Space: Copy>(image: &mut RgbImage, areas: &[BoundingBox<Space>]) {
    draw_numbered(image, (1..).zip(areas.iter().copied()));
}

pub fn draw_numbered<Space: Copy>(image: &mut RgbImage, areas: impl Iterator<Item = (u32, BoundingBox<Space>)>) {
    outline(image, areas.map(|(number, area)| (area.sides(), number.to_string())));
}

/// Like `draw`, but appends a remark to each number. A remark may contain only digits, `:` and `%`.
pub fn draw_with_remarks(image: &mut RgbImage, areas: impl Iterator<Item = (ScreenBox, String)>) {
    outline(image, (1..).zip(areas).map(|(number, (area, remark))| (area.sides(), format!("{number}{remark}"))));
}

fn outline(image: &mut RgbImage, areas: impl Iterator<Item = ([f64; 4], String)>) {
    let (areas, labels): (Vec<[i64; 4]>, Vec<String>) =
        areas.map(|(sides, label)| (sides.map(|length| length.round() as i64), label)).unzip();
    let ink = |number: usize| Rgb(OUTLINE_COLOURS[(number - 1) % OUTLINE_COLOURS.len()]);
    for (number, &[x, y, width, height]) in (1..).zip(&areas) {
        for side in [[x, y, width, 2], [x, y + height - 2, width, 2], [x, y, 2, height], [x + width - 2, y, 2, height]]
        {
            fill(image, side, ink(number));
        }
    }
    let mut tags: Vec<[i64; 4]> = Vec::new();
    for (number, &[x, y, width, height]) in (1_usize..).zip(&areas) {
        let digits = &labels[number - 1];
        let (across, down) = ((6 * digits.len() as i64 + 1) * DOT, 9 * DOT);
        // A tag goes where it hides least of the controls and of the other tags.
        let places = [(x, y - down), (x - across, y), (x + width, y), (x, y + height), (x, y)];
        let whole = [0, 0, i64::from(image.width()), i64::from(image.height())];
        let hidden = |tag: &[i64; 4]| {
            let covered = |boxes: &[[i64; 4]]| boxes.iter().map(|other| overlap(*tag, *other)).sum::<i64>();
            covered(&areas) + 4 * (covered(&tags) + across * down - overlap(*tag, whole))
        };
        let tag = places.map(|(x, y)| [x, y, across, down]).into_iter().min_by_key(hidden).unwrap_or_default();
        fill(image, tag, ink(number));
        for (at, digit) in (0..).zip(digits.chars()) {
            for (row, dots) in (0..).zip(GLYPH_CHARS.find(digit).map_or([0; 7], |index| GLYPHS[index])) {
                for column in (0..5).filter(|column| dots >> (4 - column) & 1 == 1) {
                    fill(
                        image,
                        [tag[0] + (6 * at + column + 1) * DOT, tag[1] + (row + 1) * DOT, DOT, DOT],
                        TAG_TEXT_COLOUR,
                    );
                }
            }
        }
        tags.push(tag);
    }
}

fn overlap(a: [i64; 4], b: [i64; 4]) -> i64 {
    let along = |axis: usize| ((a[axis] + a[axis + 2]).min(b[axis] + b[axis + 2]) - a[axis].max(b[axis])).max(0);
    along(0) * along(1)
}

fn fill(image: &mut RgbImage, [x, y, width, height]: [i64; 4], colour: Rgb<u8>) {
    let within = |start: i64, length: i64, side: u32| {
        let clamp = |at: i64| at.clamp(0, i64::from(side)) as u32;
        clamp(start)..clamp(start + length)
    };
    for row in within(y, height, image.height()) {
        within(x, width, image.width()).for_each(|column| image.put_pixel(column, row, colour));
    }
}
