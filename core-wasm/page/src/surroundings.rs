//! Reads an element's context on the page: its section titles, dialog, table column and caption.

use std::iter::successors;
use std::rc::Rc;

use surefoot_core::labels::is_generic_title;
use surefoot_core::words::clip;
use wasm_bindgen::JsCast;
use web_sys::{Element, Node};

use crate::columns::LONGEST_TITLE;
use crate::reader::Reader;
use crate::{dom, names, pieces, reader, repeats, roles};

const MAX_SECTIONS: usize = 3;

const DIALOGS: &str = "dialog, [role=dialog], [role=alertdialog], [aria-modal=true], .modal, .dialog";
const NAMED_PARTS: &str = "section, form, nav, aside, fieldset, table, article, [role=region], [role=group], \
    [role=radiogroup], [role=tabpanel], [role=form], [role=navigation], [role=toolbar], [role=grid], [role=table]";

/// Returns the titles of the sections around the element, innermost first. Titles inside its row are left out, because
/// they are among the row's texts.
pub fn sections(reader: &Reader, element: &Element, row: Option<&Element>) -> Vec<String> {
    let mut titles: Vec<String> = Vec::from_iter(row.is_none().then(|| radio_group_title(element)).flatten());
    for branch in dom::self_and_ancestors(row.unwrap_or(element)) {
        if titles.len() >= MAX_SECTIONS || dom::is(&branch, DIALOGS) {
            break;
        }
        let Some(outer) = dom::parent(&branch) else { break };
        // For a list nested in a card, the card's leading text is the title, even if it is not a heading.
        let outer_card = || {
            let is_card =
                row.is_some() && dom::is(&outer, "li, tr, article, div") && repeats::repeats(reader, &outer, element);
            is_card.then(|| pieces::lead(reader, &outer)).flatten()
        };
        // After a subheading, also collect the higher-level headings before it.
        let headings = successors(heading_before(reader, &branch), |lower| {
            heading_before(reader, lower).filter(|_| dom::is(lower, "h2, h3, h4, h5, h6"))
        });
        let mut found: Vec<String> =
            headings.map(|heading| clip(names::visible_text(&heading), LONGEST_TITLE)).collect();
        let is_rows_own =
            |title: &String| row.is_some_and(|row| pieces::of(reader, row).iter().any(|piece| piece.text == *title));
        if found.is_empty() {
            let own = own_title(reader, &outer).map(|title| title.to_string());
            found.extend(own.or_else(|| outer_card().filter(|title| !is_rows_own(title))));
        }
        found.retain(|title| !titles.contains(title));
        titles.extend(found);
    }
    titles.truncate(MAX_SECTIONS);
    titles
}

/// The title of the dialog that the element is in.
pub fn dialog(reader: &Reader, element: &Element) -> Option<Rc<str>> {
    dom::self_and_ancestors(element).skip(1).find_map(|outer| {
        reader.dialogs.get_or(&outer, || {
            dom::is(&outer, DIALOGS).then(|| {
                let heading =
                    || dom::select_first(&outer, roles::HEADINGS).map(|heading| names::visible_text(&heading));
                let title = Some(names::label(&outer)).filter(|label| !label.is_empty()).or_else(heading);
                // A generic title such as "Are you sure?" does not identify the dialog, so its first
                // specific text is used.
                let texts = title
                    .clone()
                    .into_iter()
                    .chain(pieces::of(reader, &outer).to_vec().into_iter().map(|piece| piece.text));
                let telling = texts.into_iter().find(|text| !is_generic_title(text));
                clip(telling.or(title).unwrap_or_default(), LONGEST_TITLE).into()
            })
        })
    })
}

/// The text before a group of radio buttons that has no title in its markup.
fn radio_group_title(radio: &Element) -> Option<String> {
    let name = radio
        .get_attribute("name")
        .filter(|_| dom::is(radio, "[type=radio i]:not(fieldset *, [role=radiogroup] *)"))?;
    let css = surefoot_core::escape::css_attribute("name", &name);
    let first = dom::self_and_ancestors(radio)
        .skip(1)
        .take(4)
        .map(|outer| dom::select(&outer, &css))
        .find(|all| all.len() > 1)?
        .remove(0);
    let before = dom::self_and_ancestors(&first)
        .take(4)
        .flat_map(|branch| successors(branch.previous_sibling(), Node::previous_sibling));
    let text = before.map(|node| (dom::text_content(&node), node)).find(|(text, _)| !text.is_empty());
    let is_plain = |node: &Node| {
        node.dyn_ref::<Element>()
            .is_none_or(|other| dom::select_first(other, roles::FIELDS).is_none() && !dom::is(other, "script, style"))
    };
    let is_own_label = |text: &String| *text == names::label(&first);
    text.filter(|(text, node)| is_plain(node) && !is_own_label(text)).map(|(text, _)| clip(text, LONGEST_TITLE))
}

/// Returns a container's own title: its accessible name, its tab's label or its `<summary>`.
fn own_title(reader: &Reader, part: &Element) -> Option<Rc<str>> {
    reader.titles.get_or(part, || {
        let title = if dom::is(part, "[role=tabpanel]") && reader.name(part).is_empty() {
            let tab = dom::self_and_ancestors(part)
                .skip(1)
                .take(3)
                .find_map(|outer| dom::select_first(&outer, "[role=tab][aria-selected=true]"));
            reader.words(&tab.filter(|_| dom::is_drawn(part))?)
        } else if dom::is(part, NAMED_PARTS) {
            reader.name(part).to_string()
        } else if dom::is(part, "details") {
            names::visible_text(&dom::select_first(part, "summary")?)
        } else {
            return None;
        };
        (!title.is_empty()).then(|| clip(title, LONGEST_TITLE).into())
    })
}

/// The nearest heading among the earlier siblings of `branch`.
fn heading_before(reader: &Reader, branch: &Element) -> Option<Element> {
    reader.headings_before.get_or(branch, || {
        if dom::is(branch, "tr") {
            return group_title(reader, branch);
        }
        if dom::is(branch, "td, th, li, option") {
            return None;
        }
        let outline = (branch.local_name(), reader::classes(branch));
        let level =
            |heading: &Element| heading.local_name().strip_prefix('h').and_then(|digit| digit.parse::<u8>().ok());
        let own_level = level(branch);
        for sibling in dom::earlier_siblings(branch) {
            let is_alike = || (sibling.local_name(), reader::classes(&sibling)) == outline;
            let heading = if dom::is(&sibling, roles::HEADINGS) {
                Some(sibling.clone())
            } else {
                title_bar(&sibling).filter(|_| outline.1.is_empty() || !is_alike())
            };
            // A heading belongs under an earlier heading only if that has a higher level, as an `h2` has for an `h3`.
            let heading = heading.filter(|heading| own_level.is_none() || level(heading) < own_level);
            let is_shown = |heading: &Element| dom::is_rendered(heading) || !dom::is_rendered(branch);
            if let Some(heading) =
                heading.filter(|heading| is_shown(heading) && !names::visible_text(heading).is_empty())
            {
                return Some(heading);
            }
            if own_level.is_none()
                && let Some(known) = reader.headings_before.get(&sibling)
                && is_alike()
            {
                return known;
            }
        }
        None
    })
}

/// The heading in a wrapper that holds little else, such as a card's header.
fn title_bar(wrapper: &Element) -> Option<Element> {
    let heading = dom::select_first(wrapper, roles::HEADINGS)?;
    let content = "input:not([type=hidden i]), textarea, table, ul, ol, nav, section";
    if dom::is(wrapper, NAMED_PARTS) || dom::is(wrapper, DIALOGS) || dom::select_first(wrapper, content).is_some() {
        return None;
    }
    let is_header = dom::is(wrapper, "header, hgroup, [class*=head i], [class*=title i], [class*=toolbar i]");
    let room = if is_header { 120 } else { 0 };
    let is_bare = dom::text_content(wrapper).len() <= dom::text_content(&heading).len() + room;
    is_bare.then_some(heading)
}

/// Returns the nearest full-width row above `row` that is the title of a group of rows.
fn group_title(reader: &Reader, row: &Element) -> Option<Element> {
    for above in dom::earlier_siblings(row) {
        if above.child_element_count() == 1
            && dom::is(&above, ":has(> th[colspan]), [class*=group i]:has(> td[colspan])")
        {
            return Some(above);
        }
        if let Some(known) = reader.headings_before.get(&above) {
            return known;
        }
    }
    None
}
