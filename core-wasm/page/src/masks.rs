//! Finds the areas that must be masked in a screenshot.

use surefoot_core::probe::Masks;
use surefoot_core::words::fold;

use crate::{dom, fields, frames, handles, query};

/// Returns the boxes of non-empty secret fields and of elements that show one of `secrets`, and the visible frames.
pub fn find(secrets: &[String]) -> Masks {
    let mut masks = Masks::default();
    for root in dom::roots(&dom::document()) {
        let inputs = "input:not([type=checkbox i], [type=radio i])";
        let filled = dom::select_having(&root, inputs, "HTMLInputElement", "value");
        let fields = filled.into_iter().chain(dom::select(&root, "textarea, [contenteditable]")).filter(|field| {
            let value = fields::value(field).unwrap_or_default();
            !value.is_empty() && (fields::is_secret(field) || secrets.iter().any(|secret| value.contains(secret)))
        });
        let echoes = secrets.iter().flat_map(|secret| query::holding_text(&root, &fold(secret)));
        masks.boxes.extend(fields.chain(echoes).filter(dom::is_visible).map(|element| dom::rect(&element)));

        for frame in dom::select(&root, "iframe, frame").into_iter().filter(dom::is_visible) {
            if let Some(shown) = dom::rect(&frame).intersection(dom::viewport()) {
                masks.frames.push((handles::add(&frame), frames::placement(&frame), shown));
            }
        }
    }
    masks
}
