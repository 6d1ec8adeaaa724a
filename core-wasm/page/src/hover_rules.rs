//! Reads the page's `:hover` style rules, which show what an element is like while the pointer is on it.
//!
//! A cross-origin style sheet cannot be read, so its rules are missed.

use std::cell::RefCell;

use js_sys::{Array, Date, Reflect};
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{CssRuleList, CssStyleRule, Element, Node};

use crate::dom;

/// Going through the style sheets for every element of a page would be too slow, so the result is kept for this long.
const KEPT_MS: f64 = 250.0;

/// The selectors of one style sheet's rules.
struct Found {
    showing: Array,
    pointing: Array,
}

thread_local! {
    /// Caches for each style sheet its rule count and the two lists of `Found`. Large sheets are too slow to read on
    /// every click.
    static READ: js_sys::WeakMap = js_sys::WeakMap::new();
    /// When the document's sheets were last read, and one selector for all that get a pointer cursor on hover.
    static POINTING: RefCell<(f64, String)> = const { RefCell::new((0.0, String::new())) };
}

/// The selectors of the rules that reveal one element while another is hovered over.
pub fn showing_selectors(root: &Node) -> Vec<String> {
    sheets(root).flat_map(|found| texts(&found.showing)).collect()
}

/// Whether a rule gives the element, or one around it, a pointer cursor on hover.
pub fn gets_a_pointer(element: &Element) -> bool {
    POINTING.with_borrow_mut(|(read_at, css)| {
        let now = Date::now();
        if (now - *read_at).abs() > KEPT_MS {
            let selectors: Vec<String> = sheets(&dom::document()).flat_map(|found| texts(&found.pointing)).collect();
            // `:nth-child(n)` matches every element.
            (*read_at, *css) = (now, selectors.join(",").replace(":hover", ":nth-child(n)"));
        }
        // `:is()` skips a selector that has become invalid, such as one for a scroll bar.
        !css.is_empty() && element.closest(&format!(":is({css})")).is_ok_and(|found| found.is_some())
    })
}

fn texts(list: &Array) -> Vec<String> {
    list.iter().filter_map(|text| text.as_string()).collect()
}

fn sheets(root: &Node) -> impl Iterator<Item = Found> + use<> {
    let lists = ["styleSheets", "adoptedStyleSheets"].map(|name| Reflect::get(root, &name.into()).unwrap_or_default());
    let all = lists.into_iter().filter(JsValue::is_object).flat_map(|list| Array::from(&list).to_vec());
    all.filter_map(|sheet| read(&sheet))
}

fn read(sheet: &JsValue) -> Option<Found> {
    let rules = rules_of(sheet)?;
    let known = READ.with(|read| read.get(sheet.unchecked_ref())).dyn_into::<Array>().ok();
    if let Some(known) = known.filter(|known| known.get(0) == rules.length()) {
        return Some(Found { showing: known.get(1).unchecked_into(), pointing: known.get(2).unchecked_into() });
    }
    let found = Found { showing: Array::new(), pointing: Array::new() };
    collect(&rules, None, &found, 0);
    let entry = Array::of3(&rules.length().into(), &found.showing, &found.pointing);
    READ.with(|read| read.set(sheet.unchecked_ref(), &entry));
    Some(found)
}

/// `outer` is the selector that these rules are nested in.
fn collect(rules: &CssRuleList, outer: Option<&str>, found: &Found, depth: usize) {
    for rule in (0..rules.length()).filter_map(|index| rules.get(index)) {
        let own = Reflect::get(&rule, &"selectorText".into()).ok().and_then(|own| own.as_string());
        let css = match (own, outer) {
            (Some(own), Some(outer)) => Some(own.replace('&', &format!(":is({outer})"))),
            (own, outer) => own.or(outer.map(str::to_owned)),
        };
        // If `:hover` is in the selector's last compound, the rule only restyles the hovered element itself.
        let acts_on_another = |css: &&String| {
            css.split(',').any(|part| part.rsplit_once(":hover").is_some_and(|(_, rest)| rest.contains(' ')))
        };
        let has_a_style = || Reflect::get(&rule, &"style".into()).is_ok_and(|style| style.is_object());
        if let Some(css) = css.as_ref().filter(|css| css.contains(":hover") && has_a_style()) {
            let rule: &CssStyleRule = rule.unchecked_ref();
            if acts_on_another(&css) && shows(rule) {
                found.showing.push(&css.into());
            }
            if rule.style().get_property_value("cursor").is_ok_and(|cursor| cursor == "pointer") {
                found.pointing.push(&css.into());
            }
        }
        let imported = || rules_of(&Reflect::get(&rule, &"styleSheet".into()).ok()?);
        if let Some(inner) = rules_of(&rule).or_else(imported).filter(|_| depth < 8) {
            collect(&inner, css.as_deref(), found, depth + 1);
        }
    }
}

fn rules_of(holder: &JsValue) -> Option<CssRuleList> {
    Reflect::get(holder, &"cssRules".into()).ok().filter(JsValue::is_object).map(JsCast::unchecked_into)
}

fn shows(rule: &CssStyleRule) -> bool {
    ["display", "visibility", "max-height", "max-width", "width", "pointer-events", "left"].iter().any(|property| {
        !matches!(
            rule.style().get_property_value(property).unwrap_or_default().as_str(),
            "" | "none" | "hidden" | "0px"
        )
    })
}
