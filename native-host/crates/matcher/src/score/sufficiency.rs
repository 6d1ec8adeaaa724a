//! Decides whether the evidence is of the right kind to identify a candidate as the recorded control. A high score
//! alone is not enough: a button in the same spot with the same classes may still do something else.

use surefoot_core::fingerprint::{Fingerprint, Kind};
use surefoot_core::labels::{icons, identifier_terms, is_action, is_commit, is_filler, is_qualifier, terms};
use surefoot_core::words::{has_digit, words};

use crate::features::evidence::{is_generic, is_notice, overlap};
use crate::features::label_change::shows_its_rows_name;
use crate::features::record::both_select_their_row;
use crate::features::{Anchor, Evidence, LayoutEvidence, Pair};
use crate::labels::Relation::{self, *};
use crate::labels::relate;
use crate::link::LinkMatch;

/// The least `place()` at which a candidate counts as being where the recorded control was.
pub const IN_PLACE: f64 = 0.55;

type Rule = fn(&Pair) -> bool;

/// Any one of these is enough. Those whose name begins with "pixels" are for controls that were read from pixels, and
/// the others are for elements.
pub const SUFFICIENT: &[(&str, Rule)] = &[
    ("the same label", |it| it.is(&[Same, Reworded])),
    ("a similar label, and a lasting attribute", |it| it.is(&[Synonymous, Loose]) && it.evidence.is_anchored()),
    ("a synonym that links to the same page", |it| it.is(&[Synonymous]) && it.has_its_page()),
    ("a synonym in the same place", |it| it.is(&[Synonymous]) && it.stays_on_course() && it.is_in_place()),
    ("a link to the same page, in the same place", |it| {
        it.is(&[Loose, Unnamed]) && it.has_its_page() && it.is_in_place()
    }),
    // Adding or dropping a word turns a name into a different name, but usually leaves an action the same.
    ("the same action, in the same context", |it| {
        let acts = it.is(&[Loose])
            && it.old.kind() == Kind::Button
            && terms(it.old.wording()).iter().any(|term| is_action(term))
            && !renames_its_object(it.old.wording(), it.new.wording());
        acts && it.stays_on_course() && (it.is_in_place() || has_same_context(it.old, it.new))
    }),
    ("a field whose label goes on", |it| {
        it.is(&[Loose])
            && it.old.kind() == Kind::Field
            && it.is_in_place()
            && only_appends_words(it.old.wording(), it.new.wording())
    }),
    ("the name of its row", |it| shows_its_rows_name(it.old, it.new)),
    ("the checkbox that selects its row", |it| both_select_their_row(it.old, it.new)),
    ("a heading in the same place", |it| {
        it.is(&[Loose]) && it.old.role == "heading" && it.new.role == "heading" && it.is_in_place()
    }),
    // A number in a field's label is never a counter: "Address 1" and "Address 2" are different fields.
    ("another number, and a lasting attribute", |it| {
        it.is(&[Renumbered]) && it.evidence.is_anchored() && it.old.kind() != Kind::Field
    }),
    ("translated, with a lasting attribute", |it| it.is_translated() && !it.evidence.anchors.is_empty()),
    ("translated, in the same slot", |it| {
        let is_the_same_build = (&it.old.classes, &it.old.icon) == (&it.new.classes, &it.new.icon);
        it.is_translated() && it.layout.keeps_its_slot && is_the_same_build && it.evidence.leads != LinkMatch::Elsewhere
    }),
    ("the same destination or field name", |it| it.has_other_words() && it.evidence.does_the_same(it.old)),
    ("another caption, and a lasting attribute", |it| {
        let has_no_label = it.old.name.is_empty() && it.old.text.is_empty() && it.old.kind() == Kind::Content;
        it.has_other_words() && has_no_label && it.evidence.is_anchored()
    }),
    ("a test id that says what it is for", |it| it.has_other_words() && keeps_its_test_id(it.old, it.new, it.evidence)),
    ("the same form's submit button", |it| {
        it.has_other_words() && it.is_in_place() && submits_same_form(it.old, it.new, it.evidence)
    }),
    ("no label, and a lasting attribute", |it| it.is(&[Unnamed]) && !it.evidence.anchors.is_empty()),
    ("markup that says the label", |it| {
        it.is(&[Unnamed])
            && it.evidence.leads != LinkMatch::SimilarUrl
            && markup_says_the_label(it.old, it.new, it.is_in_place())
    }),
    ("no label, and like markup in the same place", |it| {
        let Pair { old, new, layout, .. } = *it;
        // A new icon set draws the same thing differently, which changes the hash of an unnamed icon.
        let is_redrawn = old.alike == 1 && [old, new].iter().any(|fingerprint| icons::is_nameless(&fingerprint.icon));
        let has_its_icon = old.icon == new.icon || (is_redrawn && old.wording() == new.wording());
        let shares_markup = layout.words >= 0.3 && old.kind() == new.kind() && has_its_icon;
        it.is(&[Unnamed])
            && it.stays_on_course()
            && it.is_in_place()
            && shares_markup
            && !has_moved_up(old, new, layout)
    }),
    ("no label, and built alike", |it| {
        it.is(&[Unnamed]) && it.evidence.leads != LinkMatch::Elsewhere && is_built_alike(it.old, it.new, it.layout)
    }),
    // What stands before an editor is often its toolbar or its placeholder, so its caption says little.
    ("an editor without a label", |it| {
        let is_unlabelled = it.old.label.is_empty() || it.new.label.is_empty();
        it.old.is_an_editor() && it.new.is_an_editor() && is_unlabelled && it.is(&[Unnamed, Unrelated, Loose])
    }),
    ("pixels: the same label", |it| !it.old.wording().is_empty() && it.is(&[Same])),
    ("pixels: the same picture", |it| {
        it.old.wording().is_empty() && it.old.kind() == Kind::Button && it.evidence.has(Anchor::Icon)
    }),
    ("pixels: no label, in the same place", |it| {
        let is_placed = it.old.row.is_some() || !it.old.sections.is_empty() || it.layout.landmarks >= 0.6;
        it.old.kind() != Kind::Button && it.old.wording().is_empty() && it.new.wording().is_empty() && is_placed
    }),
];

impl Pair<'_> {
    fn is(&self, relations: &[Relation]) -> bool {
        relations.contains(&self.evidence.relation)
    }

    fn is_translated(&self) -> bool {
        self.evidence.is_translated && self.is(&[Substituted, Unrelated])
    }

    fn has_other_words(&self) -> bool {
        self.is(&[Substituted, OtherVerb, Unrelated]) && !self.is_translated()
    }

    fn is_in_place(&self) -> bool {
        self.layout.place() >= IN_PLACE
    }

    fn has_its_page(&self) -> bool {
        self.evidence.leads == LinkMatch::SamePage
    }

    fn stays_on_course(&self) -> bool {
        matches!(self.evidence.leads, LinkMatch::Unknown | LinkMatch::SamePage)
    }
}

/// Whether it is worth comparing the embeddings of the two labels. An embedding may only confirm a match that the
/// candidate's attributes or position already suggest.
pub fn is_worth_embedding(evidence: &Evidence, layout: &LayoutEvidence) -> bool {
    let is_open = matches!(evidence.relation, Relation::Unrelated | Relation::OtherVerb)
        && evidence.leads != LinkMatch::SimilarUrl;
    let is_anchored = !evidence.anchors.is_empty() || evidence.leads == LinkMatch::SamePage;
    is_open && (is_anchored || (layout.place() >= IN_PLACE && evidence.leads == LinkMatch::Unknown))
}

/// Whether an unchanged, descriptive test id justifies accepting a new label. It does not if the new label names a
/// different action or thing.
fn keeps_its_test_id(old: &Fingerprint, new: &Fingerprint, evidence: &Evidence) -> bool {
    if !evidence.has(Anchor::TestId) || evidence.relation != Relation::Unrelated {
        return false;
    }
    let named = identifier_terms(&old.test_id);
    let known = [terms(old.wording()), named.clone()].concat();
    let is_harmless = |term: &str| is_commit(term) || matches!(term, "view" | "refresh");
    let acts_anew =
        terms(new.wording()).iter().any(|term| is_action(term) && !is_harmless(term) && !known.contains(term));
    // A toggle keeps the same test id in both of its states, although they do opposite things.
    let is_a_toggle = known.iter().any(|term| matches!(term.as_str(), "toggle" | "switch"));
    // A test id that only names a place in the layout, such as `ticket-workflow`, passes to any control put there.
    let names_it =
        [old, new].iter().flat_map(|fingerprint| terms(fingerprint.wording())).any(|term| named.contains(&term))
            || named.iter().any(|term| is_action(term));
    old.kind() != Kind::Content && names_it && !is_generic(&old.test_id) && !acts_anew && !is_a_toggle
}

/// Whether a noun right after the object makes it a different object: "Refund order" and "Refund order deposit".
fn renames_its_object(old: &str, new: &str) -> bool {
    let [before, now] = [old, new].map(terms);
    let shared = before.len().min(now.len());
    let is_a_noun = |term: &String| !is_action(term) && !is_filler(term);
    before[..shared] == now[..shared]
        && shared >= 2
        && is_a_noun(&before[shared - 1])
        && before.get(shared).or(now.get(shared)).is_some_and(is_a_noun)
}

/// Whether one label only appends words to the other, as "Filter by tag or path" does to "Filter by tag". Appended
/// words explain a phrase, whereas words in front change the meaning, as in "Billing email".
fn only_appends_words(old: &str, new: &str) -> bool {
    let [before, now] = [old, new].map(words);
    let shared = before.len().min(now.len());
    let is_anothers = before.get(shared).or(now.get(shared)).is_some_and(|word| word == "of" || word == "for");
    shared >= 2 && !is_anothers && before.iter().zip(&now).all(|(a, b)| a == b) && !has_digit(old) && !has_digit(new)
}

/// Whether both buttons submit the same form and at most one names its content: "Save changes" and "Update profile".
fn submits_same_form(old: &Fingerprint, new: &Fingerprint, evidence: &Evidence) -> bool {
    let said = [old, new].map(|fingerprint| terms(fingerprint.wording()));
    let commits = |terms: &Vec<String>| {
        terms.first().is_some_and(|verb| is_commit(verb)) && !terms.iter().any(|term| is_qualifier(term))
    };
    let is_bare = |terms: &Vec<String>| terms[1..].iter().all(|term| is_filler(term));
    evidence.relation == Relation::Unrelated
        && [old, new].iter().all(|fingerprint| fingerprint.input_type == "submit")
        && old.form == new.form
        && said.iter().all(commits)
        && said.iter().any(is_bare)
}

/// Whether the icon or markup of a control without text names what the other's label says: `icon-trash` and "Delete".
fn markup_says_the_label(old: &Fingerprint, new: &Fingerprint, is_in_place: bool) -> bool {
    [(old, new), (new, old)].into_iter().any(|(worded, bare)| {
        let said: Vec<String> = terms(worded.wording()).into_iter().filter(|term| !is_filler(term)).collect();
        let names = [&bare.id, &bare.test_id, &bare.field_name].into_iter().chain(&bare.classes);
        let named: Vec<String> = names.flat_map(|name| identifier_terms(name)).collect();
        said.first().is_some_and(|first| {
            // The markup of any submit button may say "submit", so such a word counts only if the position matches too.
            let is_named = said.iter().all(|term| named.contains(term)) && (is_in_place || !is_commit(first));
            icons::shows(&bare.icon, &said) || (is_named && worded.kind() == bare.kind())
        })
    })
}

/// Whether the candidate may be the next in a list of similar elements, which moved up when one was removed.
fn has_moved_up(old: &Fingerprint, new: &Fingerprint, layout: &LayoutEvidence) -> bool {
    old.alike > 1 && old.shape() == new.shape() && !layout.keeps_its_slot
}

/// Whether the two elements match in structure. This is the test for elements with no label and no stable attributes.
fn is_built_alike(old: &Fingerprint, new: &Fingerprint, layout: &LayoutEvidence) -> bool {
    let is_control = old.kind() != Kind::Content;
    if (is_control && old.wording() != new.wording()) || old.icon != new.icon || old.kind() != new.kind() {
        return false;
    }
    let same_cell = !old.column.is_empty() && old.column == new.column && old.row.is_some();
    let same_classes = overlap(&old.classes, &new.classes) >= 0.5;
    // These tags say what an element is for. A `div` or an `input` could be anything.
    let is_singular = matches!(old.tag.as_str(), "h1" | "html" | "body" | "main" | "output");
    // Two notices, such as an alert and a toast, count as the same element however they are displayed.
    let same_live_region = is_notice(old) && is_notice(new);
    let same_spot = old.path == new.path
        && old.shadow == new.shadow
        && old.sections.first() == new.sections.first()
        && !(is_control && has_moved_up(old, new, layout));
    let is_the_rows_own = is_control && old.row.is_some();
    let same_tag = old.tag == new.tag && old.role == new.role;
    same_cell || same_live_region || (same_tag && (same_classes || is_singular || same_spot || is_the_rows_own))
}

/// Whether both elements play the same role in the same context, such as the same section, row or dialog.
fn has_same_context(old: &Fingerprint, new: &Fingerprint) -> bool {
    let both_submit = old.input_type == "submit" && new.input_type == "submit";
    let same_section = old
        .sections
        .first()
        .is_some_and(|title| new.sections.iter().any(|other| relate(title, other, &[]) >= Relation::Loose));
    both_submit || same_section || old.row.is_some() || old.dialog.is_some() || old.path == new.path
}
