//! Says which part of the screen a target's picture shows, and what in it must be painted out.

use std::cell::RefCell;

use surefoot_core::geometry::{Placement, Point, Rect};
use surefoot_core::probe::Handle;
use surefoot_core::recording::PictureArea;
use web_sys::{Element, Window};

use crate::{dom, fields, frames, handles, labels, masks, query};

/// How many of the latest elements can be asked about again.
const MAX_RECENT: usize = 4;
/// The distance between the points at which the picture is searched for text. No legible password fits between them.
const STEP: Point = Point { x: 24.0, y: 10.0 };
/// A longer text is that of a container, whose parts are met by themselves.
const LONGEST_TEXT: usize = 300;

thread_local! {
    static RECENT: RefCell<Vec<Element>> = const { RefCell::new(Vec::new()) };
}

/// The area before the screenshot. It has no texts, because a click may be waiting.
pub fn before(element: &Element) -> Option<PictureArea> {
    RECENT.with_borrow_mut(|recent| {
        recent.insert(0, element.clone());
        recent.truncate(MAX_RECENT);
    });
    area(element, false)
}

/// The area after the screenshot, or `None` if the element has gone.
pub fn after(number: Handle) -> Option<PictureArea> {
    let element = RECENT.with_borrow(|recent| recent.iter().find(|it| handles::number(it) == number).cloned())?;
    area(&element, true)
}

fn area(element: &Element, with_texts: bool) -> Option<PictureArea> {
    let rect = dom::rect(labels::visible_parts(element).first()?);
    let (crop, (placement, top)) = (rect.with_surroundings(dom::viewport())?, placement(dom::window())?);
    let found = masks::find(&[]);
    let masks = found.boxes.into_iter().chain(found.frames.into_iter().map(|(.., shown)| shown));
    let texts = if with_texts { texts_in(crop) } else { Vec::new() };
    Some(PictureArea {
        viewport_width: top.inner_width().ok()?.as_f64()?,
        element: placement.outward_rect(rect),
        crop: placement.outward_rect(crop),
        masks: masks.map(|mask| placement.outward_rect(mask)).collect(),
        texts: texts.into_iter().map(|(rect, text)| (placement.outward_rect(rect), text)).collect(),
    })
}

/// Where the window lies in the top one, and that one. A frame cannot find that out across origins.
fn placement(window: Window) -> Option<(Placement, Window)> {
    let parent = window.parent().ok()??;
    if parent == window {
        return Some((Placement::TOP, window));
    }
    let own = frames::placement(&window.frame_element().ok()??);
    placement(parent).map(|(outer, top)| (outer.nest(own), top))
}

fn texts_in(crop: Rect) -> Vec<(Rect, String)> {
    let along = |length: f64, step: f64| (0..=(length / step) as u32).map(move |at| f64::from(at) * step);
    let row = |y: f64| along(crop.width, STEP.x).map(move |x| Point { x: crop.x + x, y: crop.y + y });
    let text = |element: &Element| {
        let all = fields::value(element).unwrap_or_else(|| dom::text_content(element));
        if all.len() <= LONGEST_TEXT || fields::entry(element).is_some() { all } else { dom::own_text(element) }
    };
    let shown = query::distinct(along(crop.height, STEP.y).flat_map(row).filter_map(dom::element_at));
    let open = shown.into_iter().filter(|element| !fields::is_secret(element));
    open.map(|element| (dom::rect(&element), text(&element))).filter(|(_, text)| !text.is_empty()).collect()
}
