//! Checks whether an element can take input now, and finds the point to send the input to.

use surefoot_core::geometry::{Point, Rect};
use surefoot_core::probe::{Aim, Aimed, Need, NotYet};
use surefoot_core::words::clip;
use web_sys::{Element, ScrollBehavior, ScrollIntoViewOptions, ScrollLogicalPosition};

use crate::{dom, fields, handles, labels, names, roles};

/// The scroll positions to try in turn, because a sticky header or footer may cover the element at any one of them.
const ALIGNMENTS: [ScrollLogicalPosition; 3] =
    [ScrollLogicalPosition::Center, ScrollLogicalPosition::End, ScrollLogicalPosition::Start];

/// A box that is no wider than this is only its own border.
const THINNEST: f64 = 4.0;

pub fn aim(element: &Element, request: &Aim) -> Result<Aimed, NotYet> {
    if request.need == Need::Upload && fields::takes_files(element) {
        return if dom::is(element, ":disabled") { Err(NotYet::Disabled) } else { Ok(aim_at_centre(element)) };
    }
    let faces = if dom::is(element, "html, body") { vec![element.clone()] } else { labels::visible_parts(element) };
    let face = faces.first().ok_or(NotYet::Hidden)?;
    let is_disabled = || {
        dom::is(element, ":disabled")
            || dom::self_and_ancestors(element).any(|outer| dom::is(&outer, "[aria-disabled=true]"))
    };
    if !matches!(request.need, Need::Visible | Need::Hoverable) && is_disabled() {
        return Err(NotYet::Disabled);
    }
    if request.need == Need::Editable && dom::is(element, "input[readonly], textarea[readonly], [aria-readonly=true]") {
        return Err(NotYet::ReadOnly);
    }

    let attempt = |scrolled| {
        let mut found = faces.iter().map(|face| find_point(element, face, request));
        let first = found.next().unwrap_or(Err(NotYet::Hidden));
        first
            .or_else(|reason| found.find(Result::is_ok).unwrap_or(Err(reason)))
            .map(|aimed| Aimed { scrolled, ..aimed })
    };
    // Keys reach the focused element even when it is off screen, and scrolling to it would undo an earlier scroll step.
    if request.need == Need::Enabled && request.nudge.is_none() && dom::focused().as_ref() == Some(element) {
        return Ok(aim_at_centre(element));
    }
    if let Some(nudge) = request.nudge {
        scroll_into_view(face, ALIGNMENTS[nudge as usize % ALIGNMENTS.len()]);
        return attempt(true);
    }
    ALIGNMENTS.into_iter().fold(attempt(false), |outcome, alignment| {
        outcome.or_else(|_| {
            scroll_into_view(face, alignment);
            attempt(true)
        })
    })
}

/// Returns the nearest visible ancestor of a hidden element, if that is small. Hovering over it may reveal the element.
pub fn holder(hidden: &Element) -> Option<Element> {
    dom::self_and_ancestors(hidden)
        .skip(1)
        .find(|outer| dom::is_visible(outer) && dom::rect(outer).width > THINNEST)
        .filter(|holder| dom::rect(holder).height <= 200.0 && !dom::is(holder, "html, body"))
}

/// Describes the element that covers a target by its nearest positioned ancestor, for example `div#banner "Cookies"`.
pub fn describe_cover(cover: &Element) -> String {
    let overlays =
        |element: &Element| matches!(dom::style(element, "position").as_str(), "fixed" | "sticky" | "absolute");
    let overlay = dom::self_and_ancestors(cover).find(overlays).unwrap_or_else(|| cover.clone());
    let name = match (dom::attribute(&overlay, "id"), dom::attribute(&overlay, "class").split_whitespace().next()) {
        (id, _) if !id.is_empty() => format!("#{id}"),
        (_, Some(class)) => format!(".{class}"),
        _ => String::new(),
    };
    match clip(names::visible_text(&overlay), 60) {
        text if text.is_empty() => format!("{}{name}", overlay.local_name()),
        text => format!("{}{name} \"{text}\"", overlay.local_name()),
    }
}

fn aim_at_centre(element: &Element) -> Aimed {
    let rect = dom::rect(labels::visible_parts(element).first().unwrap_or(element));
    Aimed { rect, point: rect.centre(), scrolled: false, hovered: false, under: handles::add(element) }
}

fn find_point(element: &Element, face: &Element, request: &Aim) -> Result<Aimed, NotYet> {
    let rect = dom::rect(face);
    let asked = request.position.map(|at| Point { x: rect.x + at.x, y: rect.y + at.y });
    let asked = asked.filter(|point| rect.contains(*point) || dom::is(face, "html, body"));
    // The exact position matters on a canvas or a map, so scroll to it instead of using another point that is in view.
    if asked.is_some_and(|point| !dom::viewport().contains(point))
        && request.nudge.is_none()
        && rect.height <= dom::viewport().height
    {
        return Err(NotYet::OutOfView);
    }
    // A link that wraps has one box per line, and the centre of their bounding box may miss the link.
    let lines = face.get_client_rects();
    let lines = (0..lines.length().min(4)).filter_map(|index| lines.item(index)).map(|line| dom::to_rect(&line));
    let shown: Vec<Rect> = lines.chain([rect]).filter_map(|line| line.intersection(dom::viewport())).collect();
    let aimed = |point, under: &Element| Aimed {
        rect,
        point,
        scrolled: false,
        // In a page without a doctype, `:hover` by itself matches only links.
        hovered: dom::is(face, ":nth-child(n):hover"),
        under: handles::add(under),
    };

    let may_pass_through = request.through_controls || matches!(request.need, Need::Editable | Need::Hoverable);
    let mut refusal = NotYet::OutOfView;
    for point in asked.into_iter().chain(shown.iter().flat_map(|line| line.grid())) {
        let Some(hit) = dom::element_at(point) else { continue };
        if matches!(request.need, Need::Visible | Need::Enabled) {
            return Ok(aimed(point, element));
        }
        let control = roles::control_of(&hit);
        let is_inside = dom::contains(face, &hit);
        let is_filled_by = |control: &Element| dom::rect(control).area() >= 0.9 * rect.area();
        match control {
            Some(control) if control == *element => return Ok(aimed(point, element)),
            // Skip a point that hits a nested control, such as a delete button in the middle of a clickable row.
            Some(it) if is_inside && dom::contains(face, &it) && !may_pass_through && !is_filled_by(&it) => {}
            Some(control) if is_inside && dom::contains(face, &control) => return Ok(aimed(point, &control)),
            _ if is_inside || is_own_decoration(element, &hit, request.need) => return Ok(aimed(point, element)),
            _ => {}
        }
        if refusal == NotYet::OutOfView {
            refusal = NotYet::Covered(describe_cover(&hit));
        }
    }
    Err(refusal)
}

/// Whether `cover` is part of the field's own widget, such as a floating placeholder. Typing needs no pointer, so such
/// an element does not block the field.
fn is_own_decoration(field: &Element, cover: &Element, need: Need) -> bool {
    let widget = dom::self_and_ancestors(field)
        .skip(1)
        .take(3)
        .take_while(|outer| dom::select(outer, roles::FIELDS).len() <= 1 && !dom::is(outer, "body"))
        .last();
    need == Need::Editable
        && widget.is_some_and(|widget| dom::contains(&widget, cover))
        && dom::style(cover, "position") != "fixed"
}

fn scroll_into_view(element: &Element, block: ScrollLogicalPosition) {
    let options = ScrollIntoViewOptions::new();
    options.set_behavior(ScrollBehavior::Instant);
    options.set_block(block);
    options.set_inline(ScrollLogicalPosition::Nearest);
    element.scroll_into_view_with_scroll_into_view_options(&options);
}
