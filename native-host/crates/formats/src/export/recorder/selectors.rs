//! Exports a target as the selectors and frame path of a DevTools Recorder step.

use serde_json::{Value, json};
use surefoot_core::escape::{css_attribute, xpath_text};
use surefoot_core::selector::{Query, Selector};
use surefoot_core::target::Target;

use crate::export::output::quoted;

/// Adds the target's selectors and frame path to `step`.
pub fn on(target: &Target, mut step: Value) -> Result<Value, String> {
    let chains: Vec<Vec<String>> = usable(target).filter_map(chain).collect();
    if chains.is_empty() {
        return Err("a recording cannot say any of its selectors. Add one in CSS, or learn the flow.".to_owned());
    }
    step["selectors"] = chains.into();
    frame_path(&target.frames, &mut step).map(|()| step)
}

/// Returns a step that waits until `code` is true. The code sees the target's matches as `elements`, and the first
/// match as `element`.
pub fn in_script(target: &Target, code: &str) -> Result<Value, String> {
    let all = usable(target).filter(|selector| selector.within.is_none()).find_map(|selector| {
        let written =
            part(selector).filter(|part| !["aria/", "text/", "pierce/"].iter().any(|kind| part.starts_with(kind)))?;
        Some(match written.strip_prefix("xpath/") {
            Some(xpath) => format!(
                "((all) => Array.from({{ length: all.snapshotLength }}, (_, at) => all.snapshotItem(at)))\
                 (document.evaluate({}, document, null, XPathResult.ORDERED_NODE_SNAPSHOT_TYPE))",
                quoted(xpath)
            ),
            None => format!("[...document.querySelectorAll({})]", quoted(&written)),
        })
    });
    let all = all.ok_or("in a recording this step needs a plain CSS or XPath selector. Add one, or learn the flow.")?;
    let mut step = expression(&format!("((elements, element = elements[0]) => {code})({all})"));
    frame_path(&target.frames, &mut step).map(|()| step)
}

pub fn frame_path(frames: &[Target], step: &mut Value) -> Result<(), String> {
    let path = frames.iter().map(|frame| frame.selectors.iter().find_map(|selector| selector.frame_index));
    let path: Vec<u32> = path.collect::<Option<_>>().ok_or_else(|| lacks("selectors for frames, only `frameIndex`"))?;
    if !path.is_empty() {
        step["frame"] = path.into();
    }
    Ok(())
}

/// Returns the selectors that are not fallbacks. Puppeteer races all selectors, so a fallback could beat the right one.
fn usable(target: &Target) -> impl Iterator<Item = &Selector> {
    target.selectors.iter().filter(|selector| !selector.fallback)
}

fn chain(selector: &Selector) -> Option<Vec<String>> {
    let mut parts = selector.within.as_deref().map_or(Some(Vec::new()), chain)?;
    parts.push(part(selector)?);
    Some(parts)
}

fn part(selector: &Selector) -> Option<String> {
    // Puppeteer's `aria/` selectors cannot escape these characters in a name.
    let is_plain = |name: &str| !name.contains(['[', ']', '"', '\\', '\n']);
    Some(match selector.query().filter(|_| selector.has_text.is_none())? {
        Query::TestId { attribute, value } => css_attribute(attribute, value),
        Query::Aria { role, name } if name.is_none_or(is_plain) => {
            let role = role.map(|role| format!("[role=\"{}\"]", if role == "img" { "image" } else { role }));
            format!("aria/{}{}", name.unwrap_or_default(), role.unwrap_or_default())
        }
        Query::Label(label) if is_plain(label) => format!("aria/{label}"),
        Query::Placeholder(text) => css_attribute("placeholder", text),
        Query::Text { text, partial: true } => format!("text/{text}"),
        Query::Text { text, .. } => {
            let says = format!("normalize-space(.)={}", xpath_text(text));
            format!("xpath/.//*[{says}][not(*[{says}])][not(ancestor-or-self::head)]")
        }
        Query::Css { css, pierce: true } => format!("pierce/{css}"),
        Query::Css { css, .. } => css.to_owned(),
        Query::Xpath(xpath) => format!("xpath/{xpath}"),
        Query::Aria { .. } | Query::Label(_) | Query::FrameIndex(_) => return None,
    })
}

pub(super) fn lacks(what: &str) -> String {
    format!("a recording has no {what}. Remove the step, or export to Playwright.")
}

pub(super) fn expression(code: &str) -> Value {
    // Puppeteer wraps the expression in brackets, and a trailing line comment would swallow the closing one.
    let end = if code.lines().last().is_some_and(|line| line.contains(" //")) { "\n" } else { "" };
    json!({ "type": "waitForExpression", "expression": format!("{}{end}", code.trim_end_matches(';')) })
}
