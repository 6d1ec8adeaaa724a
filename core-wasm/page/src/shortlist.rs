//! Skips the items of a long list that cannot contain the wanted control, so that a large page is read quickly.

use js_sys::Set;
use surefoot_core::escape::css_attribute;
use surefoot_core::fingerprint::MAX_ALIKE;
use surefoot_core::probe::Wanted;
use web_sys::Element;

use crate::dom;
use crate::reader::Reader;

/// A page with fewer elements is read whole.
const LARGE_PAGE: u32 = 1200;
const LONG_LIST: usize = MAX_ALIKE;
/// How many of the items that have the wanted text are kept.
const MAX_WITH_TEXT: usize = 16;

/// The parts of the page that are worth reading. The flag is true for a whole subtree, and false for an ancestor of
/// which only some children are read.
pub struct Shortlist {
    parts: Vec<(Element, bool)>,
}

impl Shortlist {
    /// Returns `None` for a small page, which is read whole. The elements in `hits` are always included.
    pub fn of(reader: &Reader, wanted: &Wanted, hits: &[Element]) -> Option<Shortlist> {
        let body = dom::select(&dom::document(), "body").pop().filter(|body| size(body) > LARGE_PAGE)?;
        let names = ["id", "name", "href"]
            .into_iter()
            .chain(reader.inspect_options.test_id_attributes.iter().map(String::as_str));
        let marked: Vec<String> =
            names.flat_map(|name| wanted.marks.iter().map(move |mark| css_attribute(name, mark))).collect();
        let marked = dom::select(&body, &marked.join(","));
        let holders = Set::default();
        for seed in hits.iter().chain(marked.iter().take(MAX_WITH_TEXT)) {
            dom::self_and_ancestors(seed).for_each(|outer| _ = holders.add(&outer));
        }
        let (mut parts, mut pending) = (Vec::new(), vec![body]);
        while let Some(element) = pending.pop() {
            let is_whole = size(&element) < LONG_LIST as u32;
            if !is_whole {
                pending.extend(children_to_read(&element, wanted, &holders).into_iter().rev());
            }
            parts.push((element, is_whole));
        }
        Some(Shortlist { parts })
    }

    /// Returns the matches of `css` in the shortlisted parts and in all shadow roots.
    pub fn select(&self, reader: &Reader, css: &str) -> Vec<Element> {
        let in_parts = self.parts.iter().flat_map(|(part, is_whole)| {
            let inside = if *is_whole { dom::select(part, css) } else { Vec::new() };
            dom::is(part, css).then(|| part.clone()).into_iter().chain(inside)
        });
        in_parts.chain(reader.roots()[1..].iter().flat_map(|root| dom::select(root, css))).collect()
    }
}

fn size(element: &Element) -> u32 {
    element.query_selector_all("*").map_or(0, |all| all.length())
}

fn children_to_read(parent: &Element, wanted: &Wanted, holders: &Set) -> Vec<Element> {
    let children: Vec<Element> = dom::child_elements(parent).collect();
    if children.len() <= LONG_LIST {
        return children;
    }
    let has_text = |child: &Element| {
        let text = child.text_content().unwrap_or_default().to_lowercase();
        !wanted.words.is_empty() && wanted.words.iter().all(|word| text.contains(word))
    };
    let mut with_text: Vec<usize> = (0..children.len()).filter(|at| has_text(&children[*at])).collect();
    // If many items have the text, keep those at both ends. They are enough to show the ambiguity, and a newly created
    // record is at one end.
    if with_text.len() > MAX_WITH_TEXT {
        with_text.drain(MAX_WITH_TEXT / 2..with_text.len() - MAX_WITH_TEXT / 2);
    }
    let top = wanted.rect.y - dom::scroll_offset().y;
    let in_place = children.partition_point(|child| child.get_bounding_client_rect().bottom() < top);
    let held = (0..children.len()).filter(|at| holders.has(&children[*at]));
    let centres: Vec<usize> = with_text.into_iter().chain(held).chain([in_place]).collect();
    // A child with another tag, such as a heading or a toolbar, is not a list item and is always kept.
    let item_tag = children[children.len() / 2].local_name();
    // In a flat grid, a record's name and controls are separate siblings, so smaller items need more neighbours kept.
    let beside = match size(&children[children.len() / 2]) {
        0..3 => 8,
        3..20 => 2,
        _ => 1,
    };
    let is_kept = |at: usize, child: &Element| {
        at == 0
            || at + 1 == children.len()
            || centres.iter().any(|centre| centre.abs_diff(at) <= beside)
            || child.local_name() != item_tag
    };
    children.iter().enumerate().filter(|(at, child)| is_kept(*at, child)).map(|(_, child)| child.clone()).collect()
}
