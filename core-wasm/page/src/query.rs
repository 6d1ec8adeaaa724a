//! Finds the elements that a selector matches.

use std::cmp::Reverse;

use js_sys::{Reflect, Set};
use surefoot_core::escape::css_attribute;
use surefoot_core::selector::{Query, Selector};
use surefoot_core::words::fold;
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{Element, HtmlIFrameElement, Node, XPathResult};

use crate::reader::Reader;
use crate::{dom, labels, names, pieces, roles};

/// With more elements than this, accessible names are computed only for those that pass `might_be_named`.
const MANY: usize = 200;

/// Returns the selector's matches, each mapped by `Reader::element_for_purpose` to the element that the step would use. Returns `None`
/// if the selector cannot be parsed.
pub fn matches(reader: &Reader, selector: &Selector) -> Option<Vec<Element>> {
    Some(distinct(find(reader, selector)?.iter().map(|element| reader.element_for_purpose(element))))
}

/// The innermost elements below `root` whose text holds `text`.
pub fn holding_text(root: &Node, text: &str) -> Vec<Element> {
    let holders = |parent: &Node| -> Vec<Element> {
        let children = dom::child_elements(parent).filter(|child| !dom::is(child, "head, script, style, noscript"));
        children.filter(|child| dom::text_content(child).contains(text)).collect()
    };
    let (mut found, mut pending) = (Vec::new(), holders(root));
    pending.reverse();
    while let Some(element) = pending.pop() {
        match holders(&element) {
            inner if inner.is_empty() => found.extend(Some(element).filter(|element| {
                !dom::is(element, "html, :has(> script, > style)") || names::visible_text(element).contains(text)
            })),
            inner => pending.extend(inner.into_iter().rev()),
        }
    }
    found
}

/// The visible elements whose whole text is `text`. Of nested ones, the innermost counts.
pub fn showing_text(text: &str) -> Vec<Element> {
    let holders = holding_text(&dom::document(), text).into_iter();
    holders.filter(|element| dom::is_visible(element) && names::visible_text(element) == text).collect()
}

fn find(reader: &Reader, selector: &Selector) -> Option<Vec<Element>> {
    let query = selector.query()?;
    let mut found = match &selector.within {
        None => find_in(reader, query, None)?,
        Some(outer) => {
            let each = find(reader, outer)?.into_iter().map(|scope| find_in(reader, query, Some(&scope)));
            distinct(each.collect::<Option<Vec<_>>>()?.into_iter().flatten())
        }
    };
    if let Some(text) = &selector.has_text {
        let might_have = |element: &Element| {
            element.text_content().is_some_and(|all| all.trim().is_empty() || fold(&all).contains(text))
        };
        found.retain(|element| {
            might_have(element) && pieces::of(reader, element).iter().any(|piece| piece.text == *text)
        });
    }
    Some(found)
}

fn find_in(reader: &Reader, query: Query, scope: Option<&Element>) -> Option<Vec<Element>> {
    let all_roots = || scope.map_or_else(|| reader.roots().to_vec(), |scope| dom::roots(scope));
    // CSS selectors do not enter shadow roots, except for the root attached to the scope element itself.
    let near_roots = || match scope {
        Some(scope) => dom::shadow_root(scope).map(Node::from).into_iter().chain([scope.clone().into()]).collect(),
        None => vec![Node::from(dom::document())],
    };
    let select = |roots: Vec<Node>, css: &str| {
        Some(roots.iter().map(|root| dom::try_select(root, css)).collect::<Option<Vec<_>>>()?.concat())
    };
    let described = |css: &str, name: Option<&str>, fits: &dyn Fn(&Element) -> bool| {
        let all = select(all_roots(), css)?;
        let likely =
            name.filter(|_| all.len() > MANY && reader.roots().len() == 1).map(|name| might_be_named(reader, name));
        let is_likely = |element: &Element| likely.as_ref().is_none_or(|likely| likely(element));
        Some(prefer_visible(all.into_iter().filter(is_likely).filter(fits).collect()))
    };
    match query {
        Query::TestId { attribute, value } => select(all_roots(), &css_attribute(attribute, value)),
        Query::Css { css, pierce: true } => select(all_roots(), css),
        Query::Css { css, pierce: false } => {
            let each = near_roots().into_iter().map(|root| dom::try_select(&root, css)).collect::<Option<Vec<_>>>()?;
            Some(each.into_iter().find(|found| !found.is_empty()).unwrap_or_default())
        }
        Query::Aria { role, name } => {
            // DevTools recordings take roles from Chrome's accessibility tree, which has its own names for these two.
            let role = role.map(|role| match role {
                "image" => "img",
                "generic" => "",
                other => other,
            });
            let css =
                role.filter(|role| !role.is_empty()).map_or_else(|| "body *, :host *".to_owned(), roles::css_for_role);
            let name = name.map(fold);
            let found = described(&css, name.as_deref(), &|element| {
                role.is_none_or(|role| roles::aria_role(element) == role)
                    && name.as_ref().is_none_or(|name| *reader.name(element) == **name)
            })?;
            Some(if role.is_none() { innermost(found) } else { found })
        }
        Query::Label(label) => {
            let label = fold(label);
            described(
                "input, select, textarea, button, output, [aria-label], [aria-labelledby]",
                Some(&label),
                &|element| names::label(element) == label,
            )
        }
        Query::Placeholder(text) => {
            described("[placeholder]", None, &|element| fold(&dom::attribute(element, "placeholder")) == fold(text))
        }
        Query::Text { text, partial } => {
            let text = fold(text);
            let fits = |shown: String| if partial { shown.contains(&text) } else { shown == text };
            let roots = all_roots();
            let holders = roots
                .iter()
                .flat_map(|root| holding_text(root, &text))
                .filter(|element| fits(dom::text_content(element)));
            let buttons = select(roots.clone(), "input[type=submit i], input[type=button i], input[type=reset i]")?;
            let buttons = buttons.into_iter().filter(|button| fits(fold(&dom::attribute(button, "value"))));
            Some(prefer_visible(holders.chain(buttons).collect()))
        }
        Query::Xpath(xpath) => {
            // XPath cannot start at a shadow root, but it can at an element in one.
            let inside = scope.and_then(dom::shadow_root).and_then(|root| root.first_element_child());
            let context = inside.or_else(|| scope.cloned()).map_or_else(|| dom::document().into(), Node::from);
            evaluate_xpath(xpath, &context)
        }
        Query::FrameIndex(index) => {
            let window = Reflect::get_u32(&dom::window(), index).ok()?;
            let shows_it = |frame: &Element| {
                frame
                    .unchecked_ref::<HtmlIFrameElement>()
                    .content_window()
                    .is_some_and(|own| JsValue::from(own) == window)
            };
            Some(select(all_roots(), "iframe, frame")?.into_iter().filter(shows_it).collect())
        }
    }
}

/// Returns a cheap filter that accepts every element that could have this accessible name. It looks for the name's
/// rarest word in the text and attributes of the element and its labels. It is valid only without shadow roots.
fn might_be_named<'a>(reader: &'a Reader, name: &str) -> impl Fn(&Element) -> bool + 'a {
    let (word, stated) =
        reader.likely_names.borrow_mut().entry(name.to_owned()).or_insert_with(|| where_stated(reader, name)).clone();
    move |element| {
        let has_it = |element: &Element| stated.has(element) || reader.text(element).contains(&word);
        has_it(element) || labels::of(element).iter().any(has_it)
    }
}

/// The rarest word of a name, and the elements that may state it in an attribute, with their ancestors.
fn where_stated(reader: &Reader, name: &str) -> (String, Set) {
    let page = dom::page_text();
    // A word that is not in the page's text ranks last, because hidden text may have split it in two.
    let rarity = |word: &&str| match page.split_limit(word, MANY as u32).length() {
        1 => (u32::MAX, Reverse(word.len())),
        parts => (parts, Reverse(word.len())),
    };
    let word = name
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .take(8)
        .min_by_key(rarity)
        .unwrap_or_default()
        .to_owned();
    let stating = ["aria-label", "title", "alt", "value", "placeholder", "aria-placeholder"]
        .map(|attribute| css_attribute(attribute, &word).replacen('=', "*=", 1));
    let stated = Set::default();
    for element in reader.select_everywhere(&format!(
        "{}, [aria-labelledby], input[type=submit i], input[type=reset i]",
        stating.join(",")
    )) {
        dom::self_and_ancestors(&element)
            .take_while(|outer| !stated.has(outer))
            .for_each(|outer| _ = stated.add(&outer));
    }
    (word, stated)
}

fn evaluate_xpath(xpath: &str, context: &Node) -> Option<Vec<Element>> {
    let kind = XPathResult::ORDERED_NODE_SNAPSHOT_TYPE;
    let result = dom::document().evaluate_with_opt_callback_and_type(xpath, context, None, kind).ok()?;
    let nodes = (0..result.snapshot_length().ok()?).filter_map(|index| result.snapshot_item(index).ok().flatten());
    Some(nodes.filter_map(|node| node.dyn_ref::<Element>().cloned().or_else(|| node.parent_element())).collect())
}

/// Keeps the visible matches, as a user would. If there are none, keeps the hidden ones, so that the target can be
/// reported as hidden instead of missing.
fn prefer_visible(found: Vec<Element>) -> Vec<Element> {
    let visible: Vec<Element> =
        found.iter().filter(|element| !labels::visible_parts(element).is_empty()).cloned().collect();
    if visible.is_empty() { found } else { visible }
}

/// Drops each match that contains the next one. A cell gets its name from the link in it, but the link is the target.
fn innermost(found: Vec<Element>) -> Vec<Element> {
    let holds_next = |index: usize| found.get(index + 1).is_some_and(|next| dom::contains(&found[index], next));
    (0..found.len()).filter(|index| !holds_next(*index)).map(|index| found[index].clone()).collect()
}

pub fn distinct(elements: impl Iterator<Item = Element>) -> Vec<Element> {
    let seen = Set::default();
    elements.filter(|element| !seen.has(element) && seen.add(element).size() > 0).collect()
}
