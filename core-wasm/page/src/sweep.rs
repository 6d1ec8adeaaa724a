//! Scrolls through a virtual list, which has only the visible rows in the DOM.

use std::cell::RefCell;

use surefoot_core::geometry::Point;
use web_sys::Element;

use crate::{dom, frames};

struct Sweep {
    scroller: Element,
    start: Point,
    /// The scroll offsets still to visit. They are popped from the end, so the one nearest to the start comes last.
    stops: Vec<f64>,
}

thread_local! {
    static SWEEP: RefCell<Option<Sweep>> = const { RefCell::new(None) };
}

/// Starts a sweep if the element is in a virtual list, and returns whether it is.
pub fn begin(element: &Element) -> bool {
    let Some(scroller) =
        dom::self_and_ancestors(element).skip(1).find(scrolls).filter(|scroller| is_virtual(element, scroller))
    else {
        return false;
    };
    let start = frames::scroll_position(&scroller);
    let stride = f64::from(scroller.client_height().max(20)) * 0.9;
    let end = f64::from(scroller.scroll_height() - scroller.client_height());
    let mut stops: Vec<f64> = (0..).map(|stop| f64::from(stop) * stride).take_while(|y| *y < end + stride).collect();
    stops.sort_by_key(|y| -((y - start.y).abs() as i64));
    SWEEP.set(Some(Sweep { scroller, start, stops }));
    true
}

/// Scrolls to the next offset. After the last one, restores the original position and returns false.
pub fn advance() -> bool {
    SWEEP.with_borrow_mut(|sweep| {
        let Some(Sweep { scroller, start, stops }) = sweep else { return false };
        let stop = stops.pop();
        frames::scroll(scroller, start.x, stop.unwrap_or(start.y));
        stop.is_some() && scroller.is_connected()
    })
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
