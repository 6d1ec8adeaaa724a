//! Finds the header of the column that an element is in.

use surefoot_core::escape::css_attribute;
use surefoot_core::words::clip;
use web_sys::Element;

use crate::{dom, names};

pub const LONGEST_TITLE: usize = 80;
pub const GRIDS: &str = "table, [role=table], [role=grid], [role=treegrid]";
/// Attributes that a cell shares with its header. A grid that pins or virtualises columns has one of them.
pub const COLUMN_ATTRIBUTES: [&str; 4] = ["col-id", "data-field", "tabulator-field", "aria-colindex"];

/// The header above the table cell that the element is in.
pub fn column(element: &Element) -> String {
    let header = || {
        let cell = element.closest("td, th, [role=cell], [role=gridcell]").ok()??;
        let table = cell.parent_element()?.closest(GRIDS).ok()??;
        by_attribute(&cell, &table).or_else(|| by_position(&cell, &table))
    };
    header().map(|header| title(&header)).unwrap_or_default()
}

pub fn title(header: &Element) -> String {
    clip(names::visible_text(header), LONGEST_TITLE)
}

fn by_attribute(cell: &Element, table: &Element) -> Option<Element> {
    let shared = |name: &&str| Some(css_attribute(name, &cell.get_attribute(name)?));
    let headers = |attribute: String| dom::select(table, &format!(":is(thead th, [role=columnheader]){attribute}"));
    // A group's header comes before its columns' own, and a row of filters has no text.
    let is_titled = |header: &Element| {
        !dom::text_content(header).is_empty() && dom::select_first(header, "input[type=text i]").is_none()
    };
    let found = COLUMN_ATTRIBUTES.iter().filter_map(shared).map(headers).find(|found| !found.is_empty())?;
    found.iter().rfind(|header| is_titled(header)).or(found.first()).filter(|header| *header != cell).cloned()
}

fn by_position(cell: &Element, table: &Element) -> Option<Element> {
    let first = dom::select_first(table, "thead th, tr:first-child:not(:has(td)) > th, [role=columnheader]")?;
    let headers = first.parent_element().filter(|headers| Some(headers) != cell.parent_element().as_ref())?;
    let span = |cell: &Element| dom::attribute(cell, "colspan").parse().unwrap_or(1).clamp(1, 1000);
    let mut left: i32 = dom::earlier_siblings(cell).map(|earlier| span(&earlier)).sum();
    dom::child_elements(&headers).find(|header| {
        left -= span(header);
        left < 0
    })
}
