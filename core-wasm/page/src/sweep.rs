//! Scrolls through a virtual list or grid, which has only the visible rows and columns in the DOM.

use std::cell::RefCell;

use surefoot_core::geometry::Point;
use web_sys::Element;

use crate::columns::{self, GRIDS};
use crate::{dom, frames};

/// One direction in which an element is scrolled.
struct Pass {
    scroller: Element,
    start: Point,
    /// The positions still to visit. They are popped from the end, so the one nearest to the start comes last.
    stops: Vec<Point>,
}

#[derive(Default)]
struct Sweep {
    /// Sideways, until the grid draws the column with this header.
    across: Option<(Pass, Element, String)>,
    down: Option<Pass>,
}

thread_local! {
    static SWEEP: RefCell<Sweep> = RefCell::default();
}

/// Starts a sweep if the element is in a virtual list, or in a grid that has not drawn `column`. Returns whether it is.
pub fn begin(element: &Element, column: String) -> bool {
    let around = || dom::self_and_ancestors(element).skip(1);
    let grid =
        around().find(|outer| dom::is(outer, GRIDS)).filter(|grid| !column.is_empty() && !has_column(grid, &column));
    let across = grid.and_then(|grid| {
        // A pinned cell lies outside the part that scrolls.
        let cells = dom::select(&grid, "[role=gridcell]");
        let scroller = cells
            .iter()
            .rev()
            .take(50)
            .find_map(|cell| dom::self_and_ancestors(cell).take(8).find(scrolls_sideways))?;
        Some((Pass::of(scroller, true), grid, column))
    });
    let down = around().find(scrolls).filter(|scroller| is_virtual(element, scroller)).map(|it| Pass::of(it, false));
    let has_begun = across.is_some() || down.is_some();
    SWEEP.set(Sweep { across, down });
    has_begun
}

/// Scrolls to the next position. After the last one, restores the original position and returns false.
pub fn advance() -> bool {
    SWEEP.with_borrow_mut(|sweep| {
        let across = sweep.across.take().filter(|(_, grid, column)| !has_column(grid, column));
        if let Some((mut pass, grid, column)) = across {
            let has_moved = pass.advance(true);
            sweep.across = has_moved.then_some((pass, grid, column));
            return has_moved || sweep.down.is_some();
        }
        sweep.down.as_mut().is_some_and(|pass| pass.advance(false))
    })
}

impl Pass {
    fn of(scroller: Element, is_sideways: bool) -> Pass {
        let start = frames::scroll_position(&scroller);
        let (shown, whole) = match is_sideways {
            true => (scroller.client_width(), scroller.scroll_width()),
            false => (scroller.client_height(), scroller.scroll_height()),
        };
        let (stride, end) = (f64::from(shown.max(20)) * if is_sideways { 0.5 } else { 0.9 }, f64::from(whole - shown));
        let offsets = (0..).map(|stop| f64::from(stop) * stride).take_while(|offset| *offset < end + stride);
        let at = |offset| if is_sideways { Point { x: offset, ..start } } else { Point { y: offset, ..start } };
        let mut stops: Vec<Point> = offsets.map(at).collect();
        stops.sort_by_key(|stop| -(stop.distance(start) as i64));
        Pass { scroller, start, stops }
    }

    /// The other direction stays as it is, because one element may scroll in both.
    fn advance(&mut self, is_sideways: bool) -> bool {
        let (stop, now) = (self.stops.pop(), frames::scroll_position(&self.scroller));
        let to = stop.unwrap_or(self.start);
        let (x, y) = if is_sideways { (to.x, now.y) } else { (now.x, to.y) };
        frames::scroll(&self.scroller, x, y);
        stop.is_some() && self.scroller.is_connected()
    }
}

fn has_column(grid: &Element, column: &str) -> bool {
    dom::select(grid, "th, [role=columnheader]").iter().any(|header| columns::title(header) == column)
}

fn scrolls_sideways(element: &Element) -> bool {
    element.scroll_width() > element.client_width() + 1
        && matches!(dom::style(element, "overflow-x").as_str(), "auto" | "scroll")
}

fn scrolls(element: &Element) -> bool {
    let may_scroll =
        dom::is(element, "html") || matches!(dom::style(element, "overflow-y").as_str(), "auto" | "scroll");
    may_scroll && element.scroll_height() > element.client_height() + 1
}

/// Whether the element is in a list of several rows whose scroll height is much larger than those rows need.
fn is_virtual(element: &Element, scroller: &Element) -> bool {
    let around: Vec<Element> = dom::self_and_ancestors(element)
        .skip(1)
        .take_while(|outer| !dom::contains(outer, scroller))
        .chain([scroller.clone()])
        .collect();
    around.iter().enumerate().any(|(depth, list)| {
        let rows = dom::child_elements(list).filter(|row| !dom::text_content(row).is_empty());
        let rows: Vec<_> = rows.take(500).map(|row| dom::rect(&row)).collect();
        let top = rows.iter().map(|row| row.y).fold(f64::MAX, f64::min);
        let filled = rows.iter().map(|row| row.y + row.height - top).fold(0.0, f64::max);
        let text = dom::text_content(list).len();
        let is_spacer = |outer: &Element| {
            f64::from(outer.scroll_height()) > 1.3 * filled.max(f64::from(scroller.client_height()))
                && dom::text_content(outer).len() <= text + 200
        };
        (3..500).contains(&rows.len()) && filled > 2.0 * rows[0].height && around[depth..].iter().any(is_spacer)
    })
}
