//! Takes the snapshot that matching works on: each selector's matches and, for a heal, every candidate on the page.

use surefoot_core::fingerprint::Kind;
use surefoot_core::probe::{Candidate, Handle, Hits, Purpose, Scope, Search, Snapshot};
use surefoot_core::selector::Selector;
use surefoot_core::words::clip;
use web_sys::{Element, Node};

use crate::reader::Reader;
use crate::shortlist::Shortlist;
use crate::{dom, fields, handles, labels, names, query, roles, stillness};

/// How many of a selector's matches are returned. One with more matches is too vague to identify an element.
const MAX_HITS: usize = 20;

pub fn search(request: Search) -> Snapshot {
    handles::release();
    let reader = Reader::new(request.inspect_options);
    let mut snapshot = Snapshot::default();
    let mut elements: Vec<Element> = Vec::new();
    for selector in &request.selectors {
        let found = query::matches(&reader, selector);
        let (invalid, mut found) = (found.is_none(), found.unwrap_or_default());
        let count = found.len();
        // Keep the first and last matches, because a newly created record is at one end of its list.
        found.drain((MAX_HITS / 2).min(count)..count.saturating_sub(MAX_HITS / 2).max((MAX_HITS / 2).min(count)));
        snapshot.hits.push(Hits { invalid, count, handles: found.iter().map(handles::add).collect() });
        // `FirstUnique` needs only a unique match, and fingerprinting the others would slow down every step.
        let is_quick = matches!(request.scope, Scope::FirstUnique);
        if !is_quick || count == 1 {
            elements.extend(found);
        }
        if is_quick && count == 1 {
            break;
        }
    }
    if let Scope::Page(wanted) = &request.scope {
        let shortlist = if wanted.is_thorough { None } else { Shortlist::of(&reader, wanted, &elements) };
        let select = |css: &str| match &shortlist {
            Some(shortlist) => shortlist.select(&reader, css),
            None => reader.select_everywhere(css),
        };
        snapshot.is_partial = shortlist.is_some();
        elements.extend(all_of_kind(&reader, wanted.kind, &wanted.tag, &select));
        if let Some(text) = &wanted.text {
            let showing = query::showing_text(text);
            snapshot.showing = showing.iter().take(MAX_HITS).map(handles::add).collect();
            elements.extend(showing.into_iter().take(MAX_HITS));
        }
        let shown = |css| select(css).into_iter().filter(dom::is_rendered);
        snapshot.controls = shown(roles::CONTROLS).map(|control| reader.landmark(&control)).collect();
        let titles = format!("{}, legend, caption, [role=tab], th[colspan]", roles::HEADINGS);
        snapshot.headings = shown(&titles).map(|heading| clip(names::visible_text(&heading), 80)).collect();
        snapshot.still_ms = stillness::at_rest_for();
        snapshot.busy = dom::document().ready_state() != "complete" || shown("[aria-busy=true]").next().is_some();
    }
    snapshot.candidates =
        query::distinct(elements.into_iter()).iter().map(|element| candidate(&reader, element)).collect();
    snapshot
}

pub fn candidate(reader: &Reader, element: &Element) -> Candidate {
    let visible = is_usable(reader, element) || dom::is(element, "html, body");
    Candidate { handle: handles::add(element), visible, fingerprint: reader.fingerprint(element) }
}

/// How many visible elements the selector matches. `None` if it cannot be parsed.
pub fn count(reader: &Reader, selector: &Selector) -> Option<usize> {
    Some(query::matches(reader, selector)?.iter().filter(|element| is_usable(reader, element)).count())
}

/// Returns the matches of the first selector that has any, and whether they all have `attributes`. Returns `None` if no
/// selector can be parsed.
pub fn match_all(
    reader: &Reader,
    selectors: &[Selector],
    attributes: &[(String, String)],
) -> Option<(Vec<Handle>, bool)> {
    handles::release();
    let mut each = selectors.iter().filter_map(|selector| query::matches(reader, selector)).peekable();
    each.peek()?;
    let found = each.find(|found| !found.is_empty()).unwrap_or_default();
    let has_them =
        |element: &Element| attributes.iter().all(|(name, value)| element.get_attribute(name).as_ref() == Some(value));
    Some((found.iter().map(handles::add).collect(), found.iter().all(has_them)))
}

fn is_usable(reader: &Reader, element: &Element) -> bool {
    !labels::visible_parts(element).is_empty()
        || (reader.inspect_options.purpose == Purpose::Upload && fields::takes_files(element))
}

fn all_of_kind(reader: &Reader, kind: Kind, tag: &str, select: &dyn Fn(&str) -> Vec<Element>) -> Vec<Element> {
    let css = match kind {
        Kind::Button | Kind::Content => "body *, :host *",
        Kind::Frame => "iframe, frame",
        _ => roles::CONTROLS,
    };
    let has_own_text = |element: &Element| {
        let mut children = std::iter::successors(element.first_child(), Node::next_sibling);
        children.any(|child| child.node_type() == Node::TEXT_NODE && !dom::text_content(&child).is_empty())
    };
    // A page has very many plain containers. Keep only those with something to recognise them by, such
    // as an id or text.
    let is_notable = |element: &Element| {
        let is_named =
            dom::is(element, "[id], [role], [aria-label], img, canvas, form") || reader.test_id(element).is_some();
        let is_like = element.local_name() == tag && (!matches!(tag, "div" | "span") || element.has_attribute("class"));
        (is_named || is_like || has_own_text(element)) && reader.element_for_purpose(element) == *element
    };
    let fits = |element: &Element| match (kind, reader.kind(element)) {
        (Kind::Content, Kind::Content) => is_notable(element),
        (Kind::Content, found) => found == Kind::Button,
        (_, found) => found == kind,
    };
    select(css).into_iter().filter(|element| fits(element) && is_usable(reader, element)).collect()
}
