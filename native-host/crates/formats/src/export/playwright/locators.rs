//! Exports a target as a Playwright locator.

use surefoot_core::escape::css_attribute;
use surefoot_core::selector::{DEFAULT_TEST_ID, Query, Selector};
use surefoot_core::target::Target;

use super::writer::Writer;
use crate::export::output::quoted;

/// The ARIA roles that Playwright supports, which are also the members of its `AriaRole` enum in Java and C#.
const ROLES: &str = "alert alertdialog application article banner blockquote button caption cell checkbox code \
    columnheader combobox complementary contentinfo definition deletion dialog directory document emphasis feed figure \
    form grid gridcell group heading img insertion link list listbox listitem log main marquee math meter menu menubar \
    menuitem menuitemcheckbox menuitemradio navigation note option paragraph progressbar radio radiogroup region row \
    rowgroup rowheader scrollbar search searchbox separator slider spinbutton status strong subscript superscript switch \
    tab table tablist tabpanel term textbox time timer toolbar tooltip tree treegrid treeitem";

/// The page, frame or locator to search in: its code, and its Playwright class.
#[derive(Clone)]
pub struct Scope(pub String, pub &'static str);

impl Writer<'_> {
    /// Returns a locator for the single element that a step acts on.
    pub fn locator(&mut self, page: &str, target: &Target) -> Result<String, String> {
        let scope = self.scope(page, &target.frames)?;
        self.one(&scope, target)
    }

    /// Every match of the target's first selector.
    pub fn matches(&mut self, page: &str, target: &Target) -> Result<String, String> {
        let scope = self.scope(page, &target.frames)?;
        self.chain(&scope, target.selectors.first().ok_or("it has no selector. Add one.")?)
    }

    pub fn visible(&mut self, locator: &str) -> String {
        let options = vec![("visible", self.bool_literal(true))];
        self.narrow(locator, "Locator", "filter", Vec::new(), options)
    }

    pub fn scope(&mut self, page: &str, frames: &[Target]) -> Result<Scope, String> {
        frames.iter().try_fold(Scope(page.to_owned(), "Page"), |scope, frame| {
            let element = self.one(&scope, frame)?;
            Ok(Scope(self.language.member(&element, "contentFrame"), "FrameLocator"))
        })
    }

    fn one(&mut self, scope: &Scope, target: &Target) -> Result<String, String> {
        if target.pixels.is_some() {
            return Err(
                "Playwright cannot find a control by its pixels. Remove the step, or keep the flow in Surefoot.".into(),
            );
        }
        // Every selector of a learnt target matched only that element, so the best can be chosen. For other targets
        // only the first selector is sure to be right, so it wins unless Playwright lacks an equivalent.
        let is_learnt = target.fingerprint.is_some();
        let best =
            target.selectors.iter().filter(|selector| !selector.fallback).min_by_key(|selector| match cost(selector) {
                // Playwright treats a rich text editor as a textbox only if it has an explicit `role`.
                _ if is_an_editor(target) && selector.role.is_some() => NO_EQUIVALENT_COST,
                cost if is_learnt || cost >= NO_EQUIVALENT_COST => cost,
                _ => 0,
            });
        let best = best.ok_or("it has no selector. Add one.")?;
        let locator = self.chain(scope, best)?;
        let is_an_id =
            best.css.as_deref().is_some_and(|css| css.starts_with('#') && !css.contains([' ', '>', ',', '~', '+']));
        let is_single = is_learnt || is_an_id || best.test_id.is_some() || best.frame_index.is_some();
        Ok(if is_single { locator } else { self.language.member(&locator, "first") })
    }

    fn chain(&mut self, root: &Scope, selector: &Selector) -> Result<String, String> {
        let Scope(on, class) = match &selector.within {
            Some(outer) => Scope(self.chain(root, outer)?, "Locator"),
            None => root.clone(),
        };
        let exact = vec![("exact", self.bool_literal(true))];
        let (method, argument, options) = match selector.query().ok_or("its selector is not whole.")? {
            Query::Aria { role: Some(role), name } if is_a_role(role) => {
                let name = name.map(|name| self.text(name)).transpose()?;
                let options = name.map(|name| [vec![("name", name)], exact].concat()).unwrap_or_default();
                ("getByRole", self.language.choice("AriaRole", role), options)
            }
            Query::Aria { name: Some(name), .. } => {
                let name = vec![self.text(name)?];
                let [label, text] =
                    ["getByLabel", "getByText"].map(|by| self.narrow(&on, class, by, name.clone(), exact.clone()));
                return Ok(self.narrow(&label, "Locator", "or", vec![text], Vec::new()));
            }
            Query::Aria { role, .. } => {
                ("locator", quoted(&css_attribute("role", role.unwrap_or_default())), Vec::new())
            }
            Query::TestId { attribute: DEFAULT_TEST_ID, value } => ("getByTestId", self.text(value)?, Vec::new()),
            Query::TestId { attribute, value } => ("locator", self.text(&css_attribute(attribute, value))?, Vec::new()),
            Query::Label(label) => ("getByLabel", self.text(label)?, exact),
            Query::Placeholder(text) => ("getByPlaceholder", self.text(text)?, exact),
            Query::Text { text, partial } => ("getByText", self.text(text)?, if partial { Vec::new() } else { exact }),
            Query::Css { css, .. } => ("locator", self.text(css)?, Vec::new()),
            Query::Xpath(xpath) => ("locator", self.text(&format!("xpath={xpath}"))?, Vec::new()),
            Query::FrameIndex(index) => {
                let frames = self.narrow(&on, class, "locator", vec![quoted("iframe, frame")], Vec::new());
                return Ok(self.narrow(&frames, "Locator", "nth", vec![index.to_string()], Vec::new()));
            }
        };
        let locator = self.narrow(&on, class, method, vec![argument], options);
        let Some(text) = &selector.has_text else { return Ok(locator) };
        let is_a_row =
            selector.role.as_deref() == Some("row") || selector.css.as_deref().is_some_and(|css| css.ends_with("tr"));
        // `hasText` also takes a part of a text, so "Order 1" would be met by "Order 12".
        let filter = match (is_a_row, text.contains("${")) {
            (true, _) => ("has", self.chain(root, &Selector { text: Some(text.clone()), ..Selector::default() })?),
            (false, false) => (
                "has",
                self.narrow(
                    &root.0,
                    root.1,
                    "locator",
                    vec![quoted(&format!("text={}", serde_json::json!(text)))],
                    Vec::new(),
                ),
            ),
            (false, true) => ("hasText", self.text(text)?),
        };
        Ok(self.narrow(&locator, "Locator", "filter", Vec::new(), vec![filter]))
    }
}

/// The cost of a selector that has no exact Playwright equivalent. The selector with the lowest cost is exported.
const NO_EQUIVALENT_COST: usize = 100;

fn cost(selector: &Selector) -> usize {
    let own = match selector.query() {
        Some(Query::Aria { role, .. }) if !role.is_some_and(is_a_role) => NO_EQUIVALENT_COST,
        Some(Query::Aria { name: Some(_), .. }) => 1,
        Some(Query::Label(_)) => 2,
        Some(Query::TestId { .. }) => 3,
        Some(Query::Placeholder(_)) => 4,
        Some(Query::Text { .. } | Query::Aria { .. }) => 6,
        // `div` and `span` elements nest, so an outer one would match the same text.
        Some(Query::Css { css: "div" | "span", .. }) => 10,
        _ if selector.has_text.is_some() => 1,
        Some(Query::Css { .. }) if !selector.is_a_path() => 5,
        Some(Query::Css { .. }) => 10,
        _ => 20,
    };
    own + selector.within.as_deref().map_or(0, cost)
}

pub fn is_an_editor(target: &Target) -> bool {
    target
        .fingerprint
        .as_deref()
        .is_some_and(|fingerprint| fingerprint.role == "textbox" && !["input", "textarea"].contains(&&*fingerprint.tag))
}

fn is_a_role(role: &str) -> bool {
    ROLES.split(' ').any(|known| known == role)
}
