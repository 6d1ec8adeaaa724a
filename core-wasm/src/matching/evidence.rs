//! What speaks for a candidate. What rules one out is in `veto`.

use super::meaning::{Relation, relate, terms};
use super::vocabulary;
use crate::fingerprint::{Fingerprint, Kind};
use crate::words::{has_digit, identifier_words, is_stable_id, looks_generated, words};

#[derive(Clone, Debug)]
pub struct Evidence {
    pub relation: Relation,
    /// The lasting attributes that both have, by their plain names.
    pub anchors: Vec<Anchor>,
    /// How alike they are in what they are, from 0 to 1.
    pub identity: f64,
    /// How alike they are in where they are, from 0 to 1.
    pub place: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Anchor {
    TestId,
    Id,
    FieldName,
    Destination,
    Icon,
}

impl Anchor {
    const ALL: [Anchor; 5] = [Anchor::TestId, Anchor::Id, Anchor::FieldName, Anchor::Destination, Anchor::Icon];

    pub fn name(self) -> &'static str {
        match self {
            Anchor::TestId => "test id",
            Anchor::Id => "id",
            Anchor::FieldName => "field name",
            Anchor::Destination => "destination",
            Anchor::Icon => "icon",
        }
    }

    fn is_shared(self, a: &Fingerprint, b: &Fingerprint) -> bool {
        let same = |a: &str, b: &str| !a.is_empty() && a == b;
        match self {
            Anchor::TestId => same(&a.test_id, &b.test_id) && !has_digit(&a.test_id),
            Anchor::Id => a.id == b.id && is_stable_id(&a.id),
            // A row's checkbox holds the record's id, which differs from one database to the next.
            Anchor::FieldName => {
                // Some frameworks give every submit button one name.
                let is_any_button = a.kind() == Kind::Button && a.value.is_empty() && is_generic(&a.field_name);
                !is_any_button
                    && same(&a.field_name, &b.field_name)
                    && (a.value == b.value || (a.row.is_some() && has_digit(&a.value)))
            }
            // The link of a record that an earlier run made must not draw this run to it.
            Anchor::Destination if a.newest => same(&without_numbers(&a.link), &without_numbers(&b.link)),
            Anchor::Destination => same(&a.link, &b.link),
            Anchor::Icon => same(&a.icon, &b.icon),
        }
    }
}

impl Evidence {
    pub fn weigh(old: &Fingerprint, new: &Fingerprint) -> Evidence {
        let relation = relate_wording(old, new);
        // An attribute that a differently named control also had never identified this one.
        let is_own = |anchor: &Anchor| {
            let is_rival = |other: &&Fingerprint| other.wording() != old.wording() && other.row_key() == old.row_key();
            !old.look_alikes.iter().filter(is_rival).any(|other| anchor.is_shared(old, other))
        };
        let anchors = Anchor::ALL.into_iter().filter(|anchor| anchor.is_shared(old, new)).filter(is_own).collect();
        Evidence { relation, anchors, identity: identity(old, new, relation), place: place(old, new) }
    }

    pub fn score(&self) -> f64 {
        0.9 * self.identity + 0.1 * self.place
    }

    pub fn has(&self, anchor: Anchor) -> bool {
        self.anchors.contains(&anchor)
    }

    /// Whether this shows the candidate to be the recorded control, with no model's help.
    pub fn suffices(&self, old: &Fingerprint, new: &Fingerprint) -> bool {
        let is_anchored = self.anchors.iter().any(|anchor| *anchor != Anchor::Icon);
        // What the server receives outlasts any label. An id or test id may be left on a repurposed button.
        let does_the_same =
            self.has(Anchor::Destination) || (self.has(Anchor::FieldName) && !has_digit(&old.field_name));
        match self.relation {
            Relation::Same | Relation::Reworded => true,
            // A word more or less makes another name of a name, but leaves an action what it was.
            Relation::Loose => {
                let acts = terms(old.wording()).iter().any(|term| vocabulary::is_action(term));
                is_anchored || (old.kind() == Kind::Button && acts && stands_alike(old, new))
            }
            Relation::Renumbered => is_anchored,
            Relation::Substituted | Relation::Unrelated => {
                let has_no_label = old.name.is_empty() && old.text.is_empty() && old.kind() == Kind::Content;
                does_the_same
                    || (is_anchored && (is_translated(old, new) || has_no_label))
                    || self.keeps_its_test_id(old, new)
            }
            Relation::Unnamed => !self.anchors.is_empty() || icon_says(old, new) || self.is_built_alike(old, new),
            Relation::Conflicting => false,
        }
    }

    /// A test id that says what the control is for vouches for new wording, unless that names another action or thing.
    fn keeps_its_test_id(&self, old: &Fingerprint, new: &Fingerprint) -> bool {
        let known = [terms(old.wording()), identifier_terms(&old.test_id)].concat();
        let is_harmless = |term: &str| vocabulary::is_commit(term) || matches!(term, "view" | "refresh");
        let acts_anew = terms(new.wording())
            .iter()
            .any(|term| vocabulary::is_action(term) && !is_harmless(term) && !known.contains(term));
        self.has(Anchor::TestId)
            && self.relation == Relation::Unrelated
            && old.kind() != Kind::Content
            && !is_generic(&old.test_id)
            && !acts_anew
    }

    /// For an element that has neither words nor lasting attributes.
    fn is_built_alike(&self, old: &Fingerprint, new: &Fingerprint) -> bool {
        let is_control = old.kind() != Kind::Content;
        if (is_control && old.wording() != new.wording()) || old.icon != new.icon || old.kind() != new.kind() {
            return false;
        }
        let same_cell = !old.column.is_empty() && old.column == new.column && old.row.is_some();
        let same_classes = !old.classes.is_empty() && overlap(&old.classes, &new.classes) >= 0.5;
        // These tags say what an element is for. A `div` or an `input` could be anything.
        let is_singular = matches!(old.tag.as_str(), "h1" | "html" | "body" | "main" | "output");
        // A message to the user is one, however it is shown.
        let same_live_region = is_notice(old) && is_notice(new);
        let same_spot =
            old.path == new.path && old.shadow == new.shadow && old.sections.first() == new.sections.first();
        let is_the_rows_own = is_control && old.row.is_some();
        let same_tag = old.tag == new.tag && old.role == new.role;
        same_cell || same_live_region || (same_tag && (same_classes || is_singular || same_spot || is_the_rows_own))
    }
}

fn is_notice(print: &Fingerprint) -> bool {
    let names_one = |word: &String| matches!(word.as_str(), "toast" | "snackbar" | "alert" | "flash" | "notification");
    matches!(print.role.as_str(), "alert" | "status")
        || print.classes.iter().flat_map(|class| identifier_words(class)).any(|word| names_one(&word))
}

/// Whether an identifier could be any button's.
fn is_generic(identifier: &str) -> bool {
    const WORDS: &str = "commit submit action op button btn primary secondary main cta link item";
    identifier_words(identifier).iter().all(|word| WORDS.split(' ').any(|generic| generic == word))
}

/// Whether nothing that identifies the element has changed, so that no other can be a better match.
pub fn is_unchanged(old: &Fingerprint, new: &Fingerprint, evidence: &Evidence) -> bool {
    let lasting = |print: &Fingerprint| {
        let id = if is_stable_id(&print.id) { print.id.as_str() } else { "" };
        [&print.role, &print.test_id, id, &print.field_name, &print.column, &without_numbers(&print.link)]
            .map(str::to_owned)
    };
    let same_words = match evidence.relation {
        Relation::Same => true,
        Relation::Unnamed => old.wording() == new.wording() && (!evidence.anchors.is_empty() || old.path == new.path),
        _ => false,
    };
    same_words && lasting(old) == lasting(new) && old.sections.first() == new.sections.first()
}

pub fn is_translated(old: &Fingerprint, new: &Fingerprint) -> bool {
    let primary = |print: &Fingerprint| print.language.split(['-', '_']).next().unwrap_or_default().to_lowercase();
    !old.language.is_empty() && !new.language.is_empty() && primary(old) != primary(new)
}

/// The terms in the attributes that a developer wrote.
pub fn attribute_terms(print: &Fingerprint) -> Vec<String> {
    let attributes = [&print.id, &print.test_id, &print.field_name, &print.link, &print.form];
    attributes.into_iter().flat_map(|text| identifier_terms(text)).collect()
}

pub fn identifier_terms(identifier: &str) -> Vec<String> {
    vocabulary::terms(&identifier_words(identifier))
}

fn relate_wording(old: &Fingerprint, new: &Fingerprint) -> Relation {
    if old.wording() == new.wording() && old.wording().chars().any(char::is_alphanumeric) {
        return Relation::Same;
    }
    let unnumbered = |print: &Fingerprint| {
        let words = words(print.wording());
        words.into_iter().map(|word| if has_digit(&word) { String::new() } else { word }).collect::<Vec<_>>()
    };
    if old.newest && old.row.is_some() && has_digit(old.wording()) && unnumbered(old) == unnumbered(new) {
        return Relation::Same;
    }
    // A row's checkbox that went by the text beside it may gain or lose a label for screen readers that says that text.
    let restates_caption = |bare: &Fingerprint, labelled: &Fingerprint| {
        let (caption, label) = (words(&bare.caption), words(&labelled.name));
        bare.name.is_empty() && !caption.is_empty() && label.windows(caption.len()).any(|run| run == caption)
    };
    if old.row.is_some() && old.kind() == Kind::Checkbox && (restates_caption(old, new) || restates_caption(new, old)) {
        return Relation::Reworded;
    }
    let around = old.row.iter().flat_map(|row| &row.key).chain(old.sections.first()).chain(&old.dialog);
    let context: Vec<String> = around.flat_map(|text| terms(text)).chain(attribute_terms(old)).collect();
    let main = relate(old.wording(), new.wording(), &context);
    if matches!(main, Relation::Same | Relation::Conflicting) {
        return main;
    }
    // The words may have moved, as from a label into a placeholder or from the text into a tooltip.
    let shown = |print: &'_ Fingerprint| [print.wording(), &print.label, &print.text].map(str::to_owned);
    let moved = shown(old).iter().any(|a| {
        let places = shown(new).into_iter().chain([new.placeholder.clone()]);
        places.into_iter().any(|b| relate(a, &b, &context) >= Relation::Reworded)
    });
    let is_unlabelled_before = old.name.is_empty() && old.placeholder.is_empty() && old.kind() != Kind::Content;
    match main {
        Relation::Unrelated | Relation::Unnamed if moved => Relation::Reworded,
        // A caption is only a guess at a label, so a real label that differs does not count against it.
        Relation::Unrelated if is_unlabelled_before && !new.name.is_empty() => Relation::Unnamed,
        _ => main,
    }
}

/// Whether one is an icon whose name says what the other's words do: `icon-trash` and "Delete".
fn icon_says(old: &Fingerprint, new: &Fingerprint) -> bool {
    [(old, new), (new, old)].into_iter().any(|(worded, drawn)| {
        let (said, shown) = (terms(worded.wording()), identifier_terms(&drawn.icon));
        said.first().is_some_and(|verb| shown.contains(verb))
    })
}

/// Whether both have the same part in the same surroundings.
fn stands_alike(old: &Fingerprint, new: &Fingerprint) -> bool {
    let both_submit = old.input_type == "submit" && new.input_type == "submit";
    let same_section = old
        .sections
        .first()
        .is_some_and(|title| new.sections.iter().any(|other| relate(title, other, &[]) >= Relation::Loose));
    let leads_elsewhere = !old.link.is_empty() && !new.link.is_empty();
    !leads_elsewhere
        && (both_submit || same_section || old.row.is_some() || old.dialog.is_some() || old.path == new.path)
}

fn identity(old: &Fingerprint, new: &Fingerprint, relation: Relation) -> f64 {
    let mut sum = Weighted::default();
    if !old.wording().is_empty() || !new.wording().is_empty() {
        sum.add(6.0, likeness(relation));
    }
    // Numbered attributes shift when rows do, so they weigh little.
    let weight = |text: &str, full| if has_digit(text) || looks_generated(text) { 0.5 } else { full };
    sum.attribute(weight(&old.test_id, 3.0), &old.test_id, &new.test_id);
    sum.attribute(weight(&old.id, 2.0), &old.id, &new.id);
    sum.attribute(if has_digit(&old.field_name) { 1.5 } else { 3.0 }, &old.field_name, &new.field_name);
    sum.attribute(if old.newest { 0.0 } else { 1.5 }, &old.link, &new.link);
    sum.attribute(1.5, &without_numbers(&old.link), &without_numbers(&new.link));
    sum.attribute(weight(&old.value, 2.0), &old.value, &new.value);
    sum.attribute(1.5, &old.icon, &new.icon);
    sum.attribute(2.0, &old.column, &new.column);
    sum.attribute(1.0, &old.placeholder, &new.placeholder);
    sum.attribute(1.0, &old.form, &new.form);
    sum.attribute(1.0, &old.tag, &new.tag);
    sum.attribute(1.0, &old.role, &new.role);
    sum.attribute(1.0, &old.input_type, &new.input_type);
    if !old.classes.is_empty() {
        sum.add(1.0, overlap(&old.classes, &new.classes));
    }
    for (title, weight) in old.sections.iter().zip([3.0, 1.5]) {
        let best = new.sections.iter().map(|other| relate(title, other, &[])).max();
        sum.add(weight, best.filter(|relation| *relation >= Relation::Renumbered).map_or(0.0, likeness));
    }
    if old.row.as_ref().is_some_and(|row| !row.key.is_empty()) {
        // Any other row is vetoed.
        sum.add(3.0, 1.0);
    }
    sum.mean()
}

fn likeness(relation: Relation) -> f64 {
    match relation {
        Relation::Same => 1.0,
        Relation::Reworded => 0.8,
        Relation::Loose | Relation::Renumbered => 0.55,
        Relation::Substituted | Relation::Unnamed => 0.3,
        Relation::Unrelated | Relation::Conflicting => 0.0,
    }
}

fn place(old: &Fingerprint, new: &Fingerprint) -> f64 {
    let nearness = 1.0 / (1.0 + old.rect.centre().distance(new.rect.centre()) / 150.0);
    let areas = (old.rect.area().max(1.0), new.rect.area().max(1.0));
    0.6 * nearness + 0.15 * areas.0.min(areas.1) / areas.0.max(areas.1) + 0.25 * f64::from(old.path == new.path)
}

fn overlap(a: &[String], b: &[String]) -> f64 {
    let shared = a.iter().filter(|item| b.contains(item)).count();
    shared as f64 / (a.len() + b.len() - shared).max(1) as f64
}

fn without_numbers(link: &str) -> String {
    link.split_inclusive(['/', '?', '&', '=', '#']).filter(|part| !has_digit(part)).collect()
}

#[derive(Default)]
struct Weighted {
    sum: f64,
    weight: f64,
}

impl Weighted {
    fn add(&mut self, weight: f64, likeness: f64) {
        self.sum += weight * likeness;
        self.weight += weight;
    }

    /// A redesign renames attributes freely, so a lost one costs less than a kept one earns.
    fn attribute(&mut self, weight: f64, old: &str, new: &str) {
        match old {
            "" => {}
            _ if old == new => self.add(weight, 1.0),
            _ => self.add(weight * 0.6, 0.0),
        }
    }

    fn mean(&self) -> f64 {
        if self.weight > 0.0 { self.sum / self.weight } else { 0.0 }
    }
}
