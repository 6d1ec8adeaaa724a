//! Finds the menus and drop-down lists that have opened between two captures, and reads their items.

use image::RgbImage;

use crate::change::{Changes, NOISE_OF_A_POPUP};
use crate::layout::{expander_among, pieces};
use crate::ocr::OcrError;
use crate::screen::Screen;
use crate::space::{Area, Spot, area};

const MIN_WIDTH: i32 = 30;
const MIN_HEIGHT: i32 = 16;
const HIGHEST_ITEM: i32 = 48;
/// How far a rounded corner or a shadow may set a popup's side off from the end of its bottom.
const CORNER: i32 = 7;

/// The rectangles that have appeared with a border of their own, such as a menu and its submenus.
pub fn popups(before: &RgbImage, now: &RgbImage) -> Vec<Area> {
    let (changes, mut found) = (Changes::between(before, now, NOISE_OF_A_POPUP), Vec::<Area>::new());
    for region in changes.regions().into_iter().filter(|it| it.width() >= MIN_WIDTH && it.height() >= MIN_HEIGHT) {
        // A popup's bottom is a new line. Its top is not looked for first, because the control that opened it lies there.
        for y in (region.min.y + MIN_HEIGHT - 1..region.max.y).rev() {
            let is_free = |x: &i32| !found.iter().any(|it| it.inflate(1, 1).contains((*x, y).into()));
            let is_drawn = |x: &i32| {
                changes.at(*x, y) && (differs(now, (*x, y), (*x, y + 1)) || differs(now, (*x, y), (*x, y - 1)))
            };
            let line: Vec<i32> = region.x_range().filter(is_drawn).filter(is_free).collect();
            for own in line.chunk_by(|a, b| b - a <= 6).filter(|own| own.len() as i32 >= MIN_WIDTH) {
                let (left, right) = (own[0], own[own.len() - 1] + 1);
                // One side may happen to lie on an old line, such as a grid's.
                let tops = |x: i32| [Some(&changes), None].map(|changes| top_of_side(now, changes, x, y));
                let ([new_left, any_left], [new_right, any_right]) = (tops(left), tops(right));
                let top = new_left.max(any_right).min(any_left.max(new_right));
                // A button that is enabled or highlighted changes its border, but was there before.
                let was_a_line = |x: i32| {
                    (top..y).filter(|y| differs(before, (x - 1, *y), (x, *y))).count() as i32 * 10 >= (y - top) * 7
                };
                let was_there = |x: i32| (x - CORNER..=x + CORNER).any(was_a_line);
                let had_its_bottom = (left..right)
                    .filter(|x| differs(before, (*x, y), (*x, y + 1)) || differs(before, (*x, y), (*x, y - 1)))
                    .count()
                    * 10
                    >= own.len() * 9;
                if had_its_bottom && was_there(left) && was_there(right) {
                    continue;
                }
                let has_a_top = |y: i32| {
                    (left..right).filter(|x| differs(now, (*x, y), (*x, y - 1))).count() as i32 * 10
                        >= (right - left) * 7
                };
                let top = (top - CORNER..=top + CORNER).filter(|y| has_a_top(*y)).min_by_key(|y| (y - top).abs());
                found.extend(
                    top.map(|top| area(left, top, right - left, y + 1 - top)).filter(|it| it.height() >= MIN_HEIGHT),
                );
            }
        }
    }
    // An item that is highlighted in relief may cut its menu in two.
    found.sort_by_key(|it| (it.min.x / CORNER, it.min.y));
    found.dedup_by(|lower, upper| {
        let is_one = (lower.min.x - upper.min.x).abs().max((lower.max.x - upper.max.x).abs()) <= 3
            && (0..=3).contains(&(lower.min.y - upper.max.y));
        *upper = if is_one { upper.union(lower) } else { *upper };
        is_one
    });
    found
}

/// Follows a vertical line up from near a corner. With `changes`, it must be new, but may cross old lines.
fn top_of_side(picture: &RgbImage, changes: Option<&Changes>, x: i32, bottom: i32) -> i32 {
    (x - CORNER + 2..=x + CORNER - 2).map(|x| top_of_side_at(picture, changes, x, bottom)).min().unwrap_or(bottom)
}

fn top_of_side_at(picture: &RgbImage, changes: Option<&Changes>, x: i32, bottom: i32) -> i32 {
    // A submenu may overlap its parent by a little, so that the line jumps.
    let is_drawn = |y: &i32| {
        let is_new = |x: i32| changes.is_none_or(|it| it.at(x - 1, *y) || it.at(x, *y));
        (x - 2..=x + 2).any(|x| differs(picture, (x - 1, *y), (x, *y)) && is_new(x))
    };
    let mut top = bottom - CORNER;
    while let Some(next) = ((top - 5).max(0)..top).rev().find(is_drawn) {
        top = next;
    }
    // No line shows where a highlighted item meets something of its colour: its submenu's item, or what lies beside it.
    if top >= bottom - 2 * CORNER {
        return top;
    }
    let above = || (top - HIGHEST_ITEM..top).rev();
    let between_items = above().take_while(|y| changes.is_some_and(|it| it.at(x - 2, *y) && it.at(x + 1, *y))).last();
    let goes_on =
        above().find(|y| *y > 3 * CORNER && (y - 3 * CORNER..=*y).all(|y| is_drawn(&y))).filter(|_| changes.is_some());
    goes_on.or(between_items).map_or(top, |y| top_of_side_at(picture, changes, x, y + CORNER))
}

/// The picture's edge counts as a difference.
fn differs(picture: &RgbImage, a: (i32, i32), b: (i32, i32)) -> bool {
    let shade = |(x, y): (i32, i32)| picture.get_pixel_checked(x as u32, y as u32).map(|pixel| pixel[1]);
    shade(a).zip(shade(b)).is_none_or(|(a, b)| a.abs_diff(b) > NOISE_OF_A_POPUP)
}

/// Whether the point is on the scroll bar of a popup.
pub fn is_on_a_scroll_bar(picture: &RgbImage, popup: Area, spot: Spot) -> bool {
    let rows = popup.inflate(0, -20).y_range();
    let is_a_line =
        |x: i32| rows.clone().filter(|y| differs(picture, (x, *y), (x + 1, *y))).count() * 10 > rows.len() * 8;
    spot.x >= f64::from(popup.max.x - 20) && (popup.max.x - 24..popup.max.x - 9).any(is_a_line)
}

impl Screen<'_> {
    /// The text of the item at this height, on a screen that shows only a popup. A shortcut after it is left out.
    /// It comes with OCR's confidence.
    pub fn item_at(&self, spot: Spot) -> Result<Option<(String, f32)>, OcrError> {
        let is_level = |run: &&Area| (f64::from(run.center().y) - spot.y).abs() <= f64::from(self.layout.em) * 1.3;
        let off = |run: &Area| (run.center().y - spot.y as i32).abs() / (self.layout.em / 2);
        let mut level: Vec<Area> = self.layout.runs.iter().filter(is_level).copied().collect();
        let nearest = level.iter().filter(|run| run.width() >= self.layout.em).min_by_key(|run| off(run)).copied();
        level.retain(|run| nearest.is_some_and(|it| (it.center().y - run.center().y).abs() <= self.layout.em / 2));
        level.sort_by_key(|run| run.min.x);
        self.read_again(level.iter().copied())?;
        let is_a_word = |run: &&Area| run.width() * 10 > run.height() * 13 || level.len() == 1;
        Ok(level
            .iter()
            .filter(is_a_word)
            .find_map(|run| self.legible(*run).map(|line| (line.text(), line.confidence()))))
    }

    /// A point on the item of a menu that has opened this submenu: one beside it whose background is unlike the others'.
    pub fn parent_item(&self, submenu: Area) -> Option<Spot> {
        let paper = |run: &Area| self.layout.grey.background_and_foreground(*run).0;
        let words: Vec<&Area> = self.layout.runs.iter().filter(|run| run.width() >= 2 * self.layout.em).collect();
        let unlike = |own: &Area| words.iter().filter(|other| (paper(other) - paper(own)).abs() >= 6).count();
        let beside = words.iter().filter(|run| submenu.inflate(0, 4).y_range().contains(&run.center().y));
        let run = beside.max_by_key(|run| (unlike(run), -run.min.y))?;
        (unlike(run) * 2 >= words.len() || words.len() == 1).then(|| run.center().to_f64())
    }

    /// Whether a menu's item ends in a sign, as one that has a submenu does. A shortcut's text is wider.
    pub fn has_a_submenu(&self, menu: Area, item: Area) -> bool {
        let em = self.layout.em;
        let end = area(menu.max.x - 3 * em, item.min.y - 1, 3 * em - 4, item.height() + 2);
        let drawn = pieces(&self.layout.grey, end)
            .into_iter()
            .filter(|it| it.min.x > item.max.x + 2)
            .reduce(|all, it| all.union(&it));
        drawn.is_some_and(|drawn| drawn.width() <= em)
    }

    /// The icon of the toolbar button that has this caption.
    pub fn icon_above(&self, caption: Area) -> Option<Area> {
        self.layout.icon_above(caption)
    }

    /// The arrow that opens a combo box, which stands at the end of its field or just after it.
    pub fn arrow_after(&self, field: Area) -> Option<Area> {
        let reach = Area::new(
            (field.max.x - field.height(), field.min.y).into(),
            (field.max.x + 2 * field.height(), field.max.y).into(),
        );
        let em = self.layout.em;
        let parts =
            reach.x_range().step_by(3).map(|x| area(x - em, field.center().y - em * 2 / 3, 2 * em, em * 4 / 3 + 1));
        let mut signs = parts.filter_map(|part| expander_among(&self.layout, &pieces(&self.layout.grey, part), part));
        // A letter v has others close before it.
        let stands_alone = |sign: &Area| {
            self.layout.grey.contrast(area(sign.min.x - 3, sign.min.y, 2, sign.height())) < 60
                && sign.width() > sign.height()
        };
        signs.find(|(sign, points_down)| *points_down && sign.height() > 2 && stands_alone(sign)).map(|(sign, _)| sign)
    }
}
