//! Infers hover steps. A hover is recorded only if it revealed the control that is used next, either through a `:hover`
//! style rule or through a DOM change that followed the pointer's arrival.

use js_sys::{Array, Date};
use wasm_bindgen::JsCast;
use web_sys::{Element, MutationRecord, Node};

use crate::{dom, hover_rules, names, roles};

/// A DOM change within this time after the pointer entered an element may have been caused by the hover.
const REACTION_WINDOW_MS: f64 = 1200.0;
const MAX_CHANGES: usize = 400;
/// The largest gap between a menu and its trigger, in CSS pixels. `TALLEST_ROW` limits the height of a trigger or row.
const WIDEST_GAP: f64 = 32.0;
const TALLEST_ROW: f64 = 160.0;

#[derive(Default)]
pub struct Hovers {
    /// The last element that the pointer entered since the previous step, and the time when it did.
    over: Option<(Element, f64)>,
    notes: Vec<DomChange>,
}

/// A change to the page since the last step.
struct DomChange {
    element: Element,
    is_inserted: bool,
    /// The element that the pointer had just entered. If `None`, the last step or the page itself caused the change.
    over: Option<Element>,
}

impl Hovers {
    pub fn entered(&mut self, element: Element) {
        // What appears while the document is still arriving comes from its markup, wherever the pointer is.
        self.over = (dom::document().ready_state() != "loading").then(|| (element, Date::now()));
    }

    pub fn acted(&mut self) {
        *self = Hovers::default();
    }

    pub fn changed(&mut self, changes: &Array) {
        let over =
            self.over.as_ref().filter(|(_, since)| Date::now() - since < REACTION_WINDOW_MS).map(|(over, _)| over);
        let changes = changes.iter().take(10 * MAX_CHANGES).map(MutationRecord::unchecked_from_js);
        for change in changes.filter(|change| change.type_() != "characterData").take(MAX_CHANGES / 4) {
            let (added, is_inserted) = (change.added_nodes(), change.type_() == "childList");
            let nodes: Vec<Node> = if is_inserted {
                (0..added.length().min(8)).filter_map(|index| added.item(index)).collect()
            } else {
                change.target().into_iter().collect()
            };
            let elements = nodes.into_iter().filter_map(|node| node.dyn_into::<Element>().ok());
            // Without a hover, an attribute change matters only if the element is visible after it.
            let shown = elements.filter(|element| over.is_some() || is_inserted || dom::is_visible(element));
            self.notes.extend(shown.map(|element| DomChange { element, is_inserted, over: over.cloned() }));
        }
        self.notes.drain(..self.notes.len().saturating_sub(MAX_CHANGES));
    }

    /// Returns the element that must be hovered over to reveal the control, and the element that the hover reveals.
    pub fn cause(&self, control: &Element) -> Option<(Element, Element)> {
        let lineage: Vec<Element> =
            dom::self_and_ancestors(control).take_while(|outer| !dom::is(outer, "body")).collect();
        let (near, shown) = by_style(&lineage).or_else(|| self.by_script(&lineage))?;
        let has_words = |element: &Element| {
            dom::is(element, roles::CONTROLS)
                || dom::is(element, "img, svg, i")
                || !dom::without(&shown, || names::visible_text(element)).is_empty()
        };
        let visible = || dom::self_and_ancestors(&near).take(4).filter(dom::is_visible);
        let trigger = visible().find(has_words).or_else(|| visible().next())?;
        let trigger = roles::control_of(&trigger).unwrap_or(trigger);
        (!dom::contains(&shown, &trigger) && !dom::is(&trigger, "html, body")).then_some((trigger, shown))
    }

    fn by_script(&self, lineage: &[Element]) -> Option<(Element, Element)> {
        let notes: Vec<&DomChange> = self.notes.iter().filter(|note| lineage.contains(&note.element)).collect();
        notes.iter().find_map(|note| {
            let over = note.over.as_ref().filter(|over| over.is_connected())?;
            let apart = lineage.iter().take_while(|outer| !dom::contains(outer, over)).count();
            let (apart, common) = lineage.split_at(apart);
            // A menu that a click opened may still be fading in as the pointer moves, but no hover caused it.
            let was_shown = notes.iter().any(|other| {
                other.over.is_none()
                    && apart.contains(&other.element)
                    && (other.is_inserted || dom::floats(&other.element))
            });
            if was_shown || apart.iter().any(|part| dom::is(part, "dialog, [role=dialog], [role=alertdialog], .modal"))
            {
                return None;
            }
            let trigger = dom::rect(&roles::control_of(over).unwrap_or_else(|| over.clone()));
            let is_beside = |part: &&Element| {
                let rect = dom::rect(part);
                // A virtual grid positions its rows as a menu is positioned, and restyles them under the pointer.
                // A layout may position its panels so too, and a panel under a bar across the window is no menu.
                let view = dom::viewport();
                let is_a_panel = trigger.width > view.width / 2.0 && rect.height > view.height / 2.0;
                dom::floats(part)
                    && !is_a_panel
                    && !dom::is(part, "[role=row], [role=gridcell], [role=rowgroup]")
                    && trigger.height <= TALLEST_ROW
                    && rect.gap(trigger) <= WIDEST_GAP
                    && !rect.contains(trigger.centre())
            };
            let row = common.iter().take(3).find(|outer| dom::is(outer, "tr, li, [role=row]")).or(common.first());
            let is_in_row = |row: &&Element| {
                // A list that draws further rows, as it loads or scrolls, does not do so for the pointer.
                let has_rows = dom::is(&note.element, "tr, li, [role=row], :has(tr, li, [role=row])");
                note.is_inserted && !has_rows && apart.contains(&note.element) && dom::rect(row).height <= TALLEST_ROW
            };
            match apart.iter().rev().find(is_beside) {
                Some(menu) => Some((over.clone(), menu.clone())),
                None => row.filter(is_in_row).map(|row| (row.clone(), note.element.clone())),
            }
        })
    }
}

/// Finds the innermost element of `self_and_ancestors` that a `:hover` rule on another element reveals. Returns the element to
/// hover over, and the revealed one.
fn by_style(lineage: &[Element]) -> Option<(Element, Element)> {
    let mut roots: Vec<Node> = lineage.iter().map(|element| element.get_root_node()).collect();
    roots.dedup();
    // No hover is recorded for a rule that cannot be read. Replay then tries a hover by itself.
    let selectors: Vec<String> = roots.iter().flat_map(hover_rules::showing_selectors).collect();
    let needs_hover = |element: &&Element| {
        selectors.iter().any(|css| dom::is(element, css) && !dom::is(element, &css.replace(":hover", ":not(*)")))
    };
    let shown = lineage.iter().find(needs_hover)?;
    let label =
        dom::earlier_siblings(shown).find(dom::is_visible).filter(|_| dom::floats(shown) || dom::is(shown, "ul"));
    let row = || dom::self_and_ancestors(shown).skip(1).take(3).find(|outer| dom::is(outer, "tr, [role=row]"));
    Some((label.or_else(row).or_else(|| dom::parent(shown))?, shown.clone()))
}
