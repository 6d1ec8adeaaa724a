//! Reads whether a checkbox or a radio button is set, and whether a tree's item is open.

use crate::layout::{expander_among, pieces};
use crate::screen::Screen;
use crate::space::Area;

impl Screen<'_> {
    /// Whether a checkbox or radio button is set. Returns `None` for the dash of one that is partly set.
    pub fn is_checked(&self, mark: Area) -> Option<bool> {
        let grey = &self.layout.grey;
        let margin = (mark.width() as f32 * 0.24).round() as i32;
        let inside = mark.inflate(-margin, -margin);
        let points = || inside.y_range().flat_map(|y| inside.x_range().map(move |x| (x, y)));
        let mut shades: Vec<i32> = points().map(|(x, y)| grey.at(x, y)).collect();
        shades.sort_unstable();
        let (darkest, lightest) = (*shades.get(shades.len() / 12)?, shades[shades.len() - 1 - shades.len() / 12]);
        let paper = grey.background_and_foreground(mark.inflate(1, 1)).0;
        if lightest - darkest < 55 {
            // Some themes fill the box instead of ticking it. An empty one is white, or about as dark as its window.
            return Some(lightest < 200 && (lightest - paper).abs() >= 70);
        }
        let is_even = |y: i32| {
            let row = || inside.inflate(-1, 0).x_range().map(|x| grey.at(x, y));
            row().max().zip(row().min()).is_some_and(|(most, least)| most - least < 25)
        };
        let (top, middle, bottom) = (inside.min.y, inside.center().y, inside.max.y - 1);
        let has_a_bar =
            (middle - 1..=middle).any(|y| (grey.at(inside.center().x, y) - grey.at(inside.center().x, top)).abs() > 55);
        let is_a_dash = inside.y_range().all(is_even)
            && has_a_bar
            && (grey.at(inside.min.x, top) - grey.at(inside.min.x, bottom)).abs() < 25;
        (!is_a_dash).then_some(true)
    }

    /// Whether a tree item's expander shows it as open.
    pub fn is_expanded(&self, expander: Area) -> Option<bool> {
        // The sign for the other state may be wider or higher.
        let side = expander.width().max(expander.height());
        let around = expander.inflate((side - expander.width()) / 2 + 3, (side - expander.height()) / 2 + 3);
        expander_among(&self.layout, &pieces(&self.layout.grey, around), around).map(|(_, is_open)| is_open)
    }
}
