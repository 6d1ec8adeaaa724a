//! Generates an element's selectors, best first. Each is checked to match that element and no other.

use surefoot_core::escape::{css_attribute, css_identifier, xpath_step};
use surefoot_core::fingerprint::{Fingerprint, Kind};
use surefoot_core::probe::Purpose;
use surefoot_core::selector::{DEFAULT_TEST_ID, Selector};
use surefoot_core::words::{is_stable_id, looks_generated};
use web_sys::Element;

use crate::columns::COLUMN_ATTRIBUTES;
use crate::reader::{self, Reader};
use crate::{dom, names, query, roles};

const LONGEST_TEXT: usize = 80;

/// `row` is the element's row, whose key is in `fingerprint`.
pub fn selectors(
    reader: &Reader,
    element: &Element,
    fingerprint: &Fingerprint,
    row: Option<&Element>,
) -> Vec<Selector> {
    let reaches =
        |selector: &Selector| query::matches(reader, selector).is_some_and(|found| found == [element.clone()]);
    let scopes = scopes(reader, element, fingerprint, row);
    // Use the look-alikes to detect a shared name. Querying the page would compute the name of every
    // control in a long table.
    let mut same_named = fingerprint.look_alikes.iter().filter(|other| {
        other.rect.area() > 0.0
            && !other.name.is_empty()
            && (&other.role, &other.name) == (&fingerprint.role, &fingerprint.name)
    });
    let has_duplicate_name = same_named.clone().next().is_some();
    let has_its_text =
        same_named.any(|other| other.label.is_empty() && other.text.is_empty() && fingerprint.text.is_empty());
    let mut has_scoped = false;
    let mut selectors: Vec<Selector> = Vec::new();
    for selector in descriptive(reader, element, fingerprint) {
        let is_shared = (has_duplicate_name && selector.name.is_some()) || (has_its_text && selector.text.is_some());
        if !is_shared && reaches(&selector) {
            selectors.push(selector);
        } else if !has_scoped {
            // One scoped selector is enough, because a second one with the same scope would break at the same time.
            let scoped = scopes.iter().map(|scope| selector.clone().inside(scope.clone())).find(reaches);
            has_scoped = scoped.is_some();
            selectors.extend(scoped);
        }
    }

    let in_host = |selector: Selector| match dom::host(element) {
        Some(host) => selector.inside(structural(reader, &host)),
        None => selector,
    };
    let id = dom::attribute(element, "id");
    let by_id = (!id.is_empty()).then(|| in_host(Selector::css(format!("#{}", css_identifier(&id)))));
    let (stable_id, generated_id) = if looks_generated(&id) { (None, by_id) } else { (by_id, None) };
    let by_xpath =
        dom::host(element).is_none().then(|| Selector { xpath: Some(xpath(reader, element)), ..Selector::default() });
    for selector in [stable_id, Some(structural(reader, element)), by_xpath, generated_id].into_iter().flatten() {
        if !selectors.contains(&selector) && reaches(&selector) {
            selectors.push(selector);
        }
    }
    selectors
}

/// Returns a selector that matches the element and the similar items of the same list.
pub fn siblings(reader: &Reader, item: &Element) -> Selector {
    let class = reader::classes(item).into_iter().next().filter(|_| !dom::is(item, "tr, li"));
    let own = css_identifier(&item.local_name())
        + &class.map(|class| format!(".{}", css_identifier(&class))).unwrap_or_default();
    let Some(list) = item.parent_element() else { return structural(reader, item) };
    let id = dom::attribute(&list, "id");
    let outer = match structural(reader, &list) {
        outer if is_stable_id(&id) => Selector { css: Some(format!("#{}", css_identifier(&id))), ..outer },
        outer => outer,
    };
    Selector { css: outer.css.as_ref().map(|css| format!("{css} > {own}")), ..outer }
}

/// Returns the selectors that describe the element: by test id, role and name, label, placeholder and text.
fn descriptive(reader: &Reader, element: &Element, fingerprint: &Fingerprint) -> Vec<Selector> {
    let usable =
        |text: &str| Some(text.to_owned()).filter(|text| !text.is_empty() && text.chars().count() <= LONGEST_TEXT);
    let none = Selector::default;
    let reads_text = reader.inspect_options.purpose == Purpose::ReadText;
    let role =
        usable(&roles::aria_role(element)).filter(|_| !matches!(fingerprint.kind(), Kind::Password | Kind::File));
    // A cell's text is its value.
    let is_unnamed = fingerprint.wording().is_empty() && fingerprint.is_a_cell();
    let name = usable(&if reads_text { names::label(element) } else { reader.name(element).to_string() })
        .filter(|_| !is_unnamed);
    let shows_text = !reads_text
        && !is_unnamed
        && matches!(fingerprint.kind(), Kind::Button | Kind::Content)
        && fingerprint.role != "combobox";
    let is_labelled_field = fingerprint.kind() != Kind::Button || role.is_none();
    [
        by_test_id(reader, element),
        role.map(|role| Selector { role: Some(role), name: name.clone(), ..none() })
            .filter(|_| name.is_some() || reads_text),
        usable(&fingerprint.label).filter(|_| is_labelled_field).map(|label| Selector { label: Some(label), ..none() }),
        usable(&fingerprint.placeholder).map(|text| Selector { placeholder: Some(text), ..none() }),
        usable(&dom::text_content(element)).filter(|_| shows_text).map(|text| Selector { text: Some(text), ..none() }),
    ]
    .into_iter()
    .flatten()
    .collect()
}

fn by_test_id(reader: &Reader, element: &Element) -> Option<Selector> {
    let (attribute, value) = reader.test_id(element)?;
    let attribute = (attribute != DEFAULT_TEST_ID).then(|| attribute.to_owned());
    Some(Selector { test_id: Some(value), attribute, ..Selector::default() })
}

/// Returns selectors for the element's containers: first its row, then up to three named ancestors, innermost first.
fn scopes(reader: &Reader, element: &Element, fingerprint: &Fingerprint, row: Option<&Element>) -> Vec<Selector> {
    let by_row = row.into_iter().flat_map(|row| {
        let css = css_identifier(&row.local_name())
            + &reader::classes(row)
                .first()
                .filter(|_| !dom::is(row, "tr"))
                .map(|class| format!(".{}", css_identifier(class)))
                .unwrap_or_default();
        let pierce = dom::host(row).is_some();
        fingerprint.row_key().iter().map(move |key| Selector {
            has_text: Some(key.clone()),
            pierce,
            ..Selector::css(&css)
        })
    });
    let by_part = dom::self_and_ancestors(element).skip(1).filter_map(|outer| {
        let (role, id) = (roles::aria_role(&outer), dom::attribute(&outer, "id"));
        let is_part = matches!(
            role.as_str(),
            "dialog" | "alertdialog" | "group" | "region" | "form" | "navigation" | "tabpanel" | "table"
        );
        let name = is_part.then(|| reader.name(&outer).to_string()).filter(|name| !name.is_empty());
        let by_role = (name.is_some() || role.ends_with("dialog")).then(|| Selector {
            role: Some(role),
            name,
            ..Selector::default()
        });
        by_test_id(reader, &outer)
            .or(by_role)
            .or_else(|| is_stable_id(&id).then(|| Selector::css(format!("#{}", css_identifier(&id)))))
    });
    by_row.chain(by_part.take(3)).collect()
}

/// Returns the shortest CSS child chain that is unique in the element's own root, scoped to its shadow hosts.
fn structural(reader: &Reader, element: &Element) -> Selector {
    let root = element.get_root_node();
    let is_unique = |css: &str| dom::select(&root, css).len() == 1;
    let mut css = String::new();
    for part in std::iter::successors(Some(element.clone()), |part| part.parent_element()) {
        let join = |head: String| if css.is_empty() { head } else { format!("{head} > {css}") };
        let plain = compound(&part, part == *element);
        let has_like_sibling =
            dom::earlier_siblings(&part).chain(dom::later_siblings(&part)).any(|sibling| dom::is(&sibling, &plain));
        css = join(if has_like_sibling { format!("{plain}:nth-of-type({})", reader.position(&part)) } else { plain });
        // A bare tag name is unique only by chance, so it is not enough.
        if css.contains(['#', '.', '[', '>']) && is_unique(&css) {
            break;
        }
    }
    match dom::host(element) {
        Some(host) if is_unique(&css) => Selector::css(css).inside(structural(reader, &host)),
        Some(host) => Selector::css(format!(":host > {css}")).inside(structural(reader, &host)),
        None => Selector::css(css),
    }
}

/// Returns the CSS compound selector for one element. The target's own id is not used, because it gets
/// a separate selector.
fn compound(element: &Element, is_target: bool) -> String {
    let id = dom::attribute(element, "id");
    if !is_target && is_stable_id(&id) {
        return format!("#{}", css_identifier(&id));
    }
    let tag = css_identifier(&element.local_name());
    match element.get_attribute("name").filter(|name| !name.is_empty() && !looks_generated(name)) {
        Some(name) if dom::is(element, "[type=radio i][value], [type=checkbox i][value], button[value]") => {
            tag + &css_attribute("name", &name) + &css_attribute("value", &dom::attribute(element, "value"))
        }
        Some(name) => tag + &css_attribute("name", &name),
        None if let Some(address) = grid_address(element) => tag + &address,
        // A row's classes, such as `odd` and `even`, change with its position.
        None if dom::is(element, "tr, html, body") => tag,
        None => {
            reader::classes(element).iter().take(2).fold(tag, |css, class| format!("{css}.{}", css_identifier(class)))
        }
    }
}

/// The attribute by which a grid knows a row or a cell. Its elements come and go in any order as it scrolls.
fn grid_address(element: &Element) -> Option<String> {
    let names = if dom::is(element, "[role=row]") { &["row-id", "data-id"][..] } else { &COLUMN_ATTRIBUTES };
    names.iter().find_map(|name| Some(css_attribute(name, &element.get_attribute(name)?)))
}

fn xpath(reader: &Reader, element: &Element) -> String {
    let step = |part: Element| {
        let is_html = part.namespace_uri().is_some_and(|namespace| namespace.ends_with("/xhtml"));
        format!("/{}", xpath_step(&part.local_name(), is_html, reader.position(&part)))
    };
    let mut steps: Vec<String> =
        std::iter::successors(Some(element.clone()), |part| part.parent_element()).map(step).collect();
    steps.reverse();
    steps.concat()
}
