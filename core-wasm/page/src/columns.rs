//! Finds the header of the column that an element is in.

use surefoot_core::words::clip;
use web_sys::Element;

use crate::{dom, names};

/// The header above the table cell that the element is in.
pub fn column(element: &Element) -> String {
    let header = || {
        let cell = element.closest("td, th, [role=cell], [role=gridcell]").ok()??;
        let table = cell.closest("table, [role=table], [role=grid], [role=treegrid]").ok()??;
        let first = dom::select_first(&table, "thead th, tr:first-child:not(:has(td)) > th, [role=columnheader]")?;
        let headers = first.parent_element().filter(|headers| Some(headers) != cell.parent_element().as_ref())?;
        let span = |cell: &Element| dom::attribute(cell, "colspan").parse().unwrap_or(1).clamp(1, 1000);
        let mut left: i32 = dom::earlier_siblings(&cell).map(|earlier| span(&earlier)).sum();
        dom::child_elements(&headers).find(|header| {
            left -= span(header);
            left < 0
        })
    };
    header().map(|header| clip(names::visible_text(&header), LONGEST_TITLE)).unwrap_or_default()
}

pub(crate) const LONGEST_TITLE: usize = 80;
