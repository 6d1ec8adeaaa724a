//! Reads and scrolls this document's viewport, locates its frames, and finds what lies at a point.

use surefoot_core::geometry::{Placement, Point};
use surefoot_core::outline::Scroller;
use surefoot_core::probe::{NotYet, Purpose, Under, View};
use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlElement, ScrollBehavior, ScrollToOptions};

use crate::reader::Reader;
use crate::{aim, dom, handles, roles};

pub fn view() -> View {
    let size = dom::viewport();
    let (url, title) = (dom::document().url().unwrap_or_default(), dom::document().title());
    let formats = js_sys::Intl::DateTimeFormat::default().resolved_options();
    let timezone = js_sys::Reflect::get(&formats, &"timeZone".into()).ok().and_then(|zone| zone.as_string());
    let locale = dom::window().navigator().language();
    let (origin, status) = (dom::origin(), status());
    View {
        url,
        origin,
        status,
        title,
        width: size.width,
        height: size.height,
        scroll: dom::scroll_offset(),
        locale,
        timezone,
    }
}

fn status() -> Option<u16> {
    let get = |from: &wasm_bindgen::JsValue, name: &str| js_sys::Reflect::get(from, &name.into()).ok();
    let performance = get(&dom::window(), "performance")?;
    let entries =
        js_sys::Function::from(get(&performance, "getEntriesByType")?).call1(&performance, &"navigation".into());
    let status = get(&get(&entries.ok()?, "0")?, "responseStatus")?.as_f64()?;
    Some(status as u16).filter(|status| *status > 0)
}

pub fn scroll(element: &Element, x: f64, y: f64) -> Point {
    let options = ScrollToOptions::new();
    options.set_left(x);
    options.set_top(y);
    options.set_behavior(ScrollBehavior::Instant);
    element.scroll_to_with_scroll_to_options(&options);
    scroll_position(element)
}

pub fn scroll_position(element: &Element) -> Point {
    Point { x: f64::from(element.scroll_left()), y: f64::from(element.scroll_top()) }
}

/// Returns the nearest scrollable element at or above `inner`. Without `inner`, returns the document if it scrolls, or
/// else the scrollable element with the largest visible area.
pub fn scroller(inner: Option<Element>) -> Option<Scroller> {
    let root = dom::document().scrolling_element()?;
    let end = |element: &Element| Point {
        x: f64::from(element.scroll_width() - element.client_width()),
        y: f64::from(element.scroll_height() - element.client_height()),
    };
    let scrolls = |element: &Element| {
        let Point { x, y } = end(element);
        x.max(y) > 1.0
            && (*element == root || ["auto", "scroll"].iter().any(|it| dom::style(element, "overflow").contains(it)))
    };
    let shown = |element: &Element| dom::rect(element).intersection(dom::viewport()).map_or(0, |it| it.area() as u64);
    let found = match inner {
        Some(inner) => dom::self_and_ancestors(&inner).find(scrolls),
        None if scrolls(&root) => None,
        None => dom::roots(&root).iter().flat_map(|it| dom::select(it, "*")).filter(scrolls).max_by_key(shown),
    };
    let element = found.unwrap_or(root.clone());
    Some(Scroller {
        handle: (element != root).then(|| handles::add(&element)),
        offset: scroll_position(&element),
        size: Point { x: f64::from(element.client_width()), y: f64::from(element.client_height()) },
        end: end(&element),
    })
}

/// Returns the origin and scale of the frame's content box, inside its border and padding.
pub fn placement(frame: &Element) -> Placement {
    let rect = dom::rect(frame);
    let laid_out = frame.unchecked_ref::<HtmlElement>();
    // Layout sizes are integers, so a difference of less than a pixel comes from rounding and not from a CSS transform.
    let ratio = |drawn: f64, laid_out: i32| match f64::from(laid_out) {
        size if size > 0.0 && (drawn - size).abs() >= 1.0 => drawn / size,
        _ => 1.0,
    };
    let scale =
        Point { x: ratio(rect.width, laid_out.offset_width()), y: ratio(rect.height, laid_out.offset_height()) };
    let padding = |side| js_sys::parse_float(&dom::style(frame, side)).max(0.0);
    let inset = Point {
        x: f64::from(frame.client_left()) + padding("padding-left"),
        y: f64::from(frame.client_top()) + padding("padding-top"),
    };
    Placement { origin: Point { x: rect.x + inset.x * scale.x, y: rect.y + inset.y * scale.y }, scale }
}

pub fn place(frame: &Element, point: Option<Point>) -> Result<Placement, NotYet> {
    let placement = placement(frame);
    match point.map(|point| dom::element_at(placement.outward(point))) {
        Some(None) => Err(NotYet::OutOfView),
        Some(Some(cover)) if cover != *frame => Err(NotYet::Covered(aim::describe_cover(&cover))),
        _ => Ok(placement),
    }
}

/// If a point of the frame is out of view or covered, scrolls this document to centre it. Returns the point's position
/// in this viewport.
pub fn reveal(frame: &Element, point: Point) -> Result<Point, NotYet> {
    if place(frame, Some(point)).is_err() {
        frame.scroll_into_view();
        let (now, middle, offset) = (placement(frame).outward(point), dom::viewport().centre(), dom::scroll_offset());
        let root = dom::document().scrolling_element().ok_or(NotYet::OutOfView)?;
        scroll(&root, offset.x + now.x - middle.x, offset.y + now.y - middle.y);
    }
    Ok(placement(frame).outward(point))
}

/// Returns what would receive input at `point`, or at the focus if there is no point: a frame, a
/// control, or else the element there.
pub fn receiver(point: Option<Point>) -> Under {
    match point.map_or_else(dom::focused, dom::element_at) {
        None => Under::Blank,
        Some(frame) if dom::is(&frame, "iframe, frame") => Under::Frame(handles::pin(&frame), placement(&frame)),
        Some(hit) => Under::Element(handles::pin(&roles::control_of(&hit).unwrap_or(hit))),
    }
}

/// Returns what lies at one point of the grid that a heal samples.
pub fn under(reader: &Reader, x: f64, y: f64) -> Under {
    let Some(hit) = dom::element_at(Point { x, y }) else { return Under::Blank };
    if dom::is(&hit, "iframe, frame") {
        return Under::Frame(handles::add(&hit), placement(&hit));
    }
    // A container counts as blank, unless it shows text or an image of its own that could be the step's target.
    let shows_something =
        || hit.child_element_count() == 0 && (!dom::text_content(&hit).is_empty() || dom::is(&hit, "img, canvas"));
    let content = || shows_something().then(|| hit.clone());
    let found = match reader.inspect_options.purpose {
        Purpose::ReadText => content()
            .or_else(|| Some(hit.clone()).filter(|hit| hit.first_element_child().map(Into::into) != hit.first_child())),
        _ => roles::control_of(&hit).or_else(content),
    };
    found
        .filter(|found| !dom::is(found, "html, body"))
        .map_or(Under::Blank, |found| Under::Element(handles::add(&found)))
}
