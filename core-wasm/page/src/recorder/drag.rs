//! Finds the drop target of a drag. Sortable lists shift their items during a drag, so the element under the pointer at
//! the end is only a placeholder. The layout from before the drag shows what the user aimed at.

use surefoot_core::geometry::{Point, Rect};
use surefoot_core::probe::Purpose;
use surefoot_core::words::is_stable_id;
use web_sys::Element;

use crate::reader::Reader;
use crate::{dom, roles, rows};

/// Each element's box in the document.
pub struct Layout(Vec<(Element, Rect)>);

impl Layout {
    pub fn take() -> Layout {
        let scroll = dom::scroll_offset();
        let elements =
            dom::roots(&dom::document()).into_iter().flat_map(|root| dom::select(&root, "body, body *, :host *"));
        Layout(
            elements
                .map(|element| (element.clone(), dom::to_rect(&element.get_bounding_client_rect()).moved_by(scroll)))
                .collect(),
        )
    }

    /// The smallest shape at the point that belongs to a labelled part of a diagram, such as a node's port.
    fn shape_at(&self, reader: &Reader, source: &Element, point: Point) -> Option<&(Element, Rect)> {
        let row_of = |shape: &Element| rows::find(reader, shape, &reader.own_fingerprint(shape))?.element;
        let is_a_target = |(shape, rect): &&(Element, Rect)| {
            rect.contains(point)
                && dom::is(shape, roles::SHAPES)
                && dom::is_visible(shape)
                && row_of(shape).is_some_and(|row| row.local_name() == "g" && !dom::contains(&row, source))
        };
        self.0.iter().rev().filter(is_a_target).min_by_key(|(_, rect)| rect.area() as u64)
    }

    /// Returns the element that `source` was dropped on, the purpose to describe it with, and the drop point relative
    /// to its top left corner.
    pub fn destination(&self, reader: &Reader, source: &Element, point: Point) -> Option<(Element, Purpose, Point)> {
        let scroll = dom::scroll_offset();
        let point = Point { x: point.x + scroll.x, y: point.y + scroll.y };
        let is_a_surface = dom::is(source, "canvas, svg, [role=slider]") || roles::is_editor(source);
        let is_there = |(element, rect): &&(Element, Rect)| {
            rect.contains(point)
                && dom::is_visible(element)
                && !dom::is(element, "svg *")
                && (!dom::contains(source, element) || (is_a_surface && element == source))
        };
        if let Some((shape, rect)) = self.shape_at(reader, source, point) {
            return Some((shape.clone(), Purpose::ReadText, rect.offset_of(point)));
        }
        let under = self.0.iter().rev().filter(is_there).min_by_key(|(_, rect)| rect.area() as u64);
        let under = under.map(|(element, _)| element.clone()).or_else(|| dom::document().body().map(Element::from))?;

        let is_named = |element: &Element| {
            is_stable_id(&dom::attribute(element, "id"))
                || dom::is(element, "body, canvas, [aria-label]")
                || reader.test_id(element).is_some()
        };
        let to =
            dom::self_and_ancestors(&under).find(|outer| is_named(outer) || !dom::text_content(outer).is_empty())?;
        // The drop changes a container's content, so the container is identified by its name or its heading instead.
        let heading = dom::select_first(&to, roles::HEADINGS).filter(|heading| !dom::contains(source, heading));
        let (to, purpose) = match heading {
            _ if is_named(&to) || roles::is_editor(&to) => (to, Purpose::ReadText),
            Some(heading) => (heading, Purpose::Inspect),
            None if dom::contains(&to, source) || dom::is(&to, "ul, ol, tbody, table") => (to, Purpose::ReadText),
            None => (to, Purpose::Inspect),
        };
        let rect = self
            .0
            .iter()
            .find(|(element, _)| *element == to)
            .map_or_else(|| dom::rect(&to).moved_by(scroll), |(_, rect)| *rect);
        Some((to, purpose, rect.offset_of(point)))
    }
}
