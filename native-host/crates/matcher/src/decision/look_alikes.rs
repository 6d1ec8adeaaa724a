//! Rules out a candidate that was already on the page during recording, as a different control.

use surefoot_core::fingerprint::{Fingerprint, Landmark};
use surefoot_core::geometry::Rect;

use super::match_context::{Compared, MatchContext};
use crate::features::twins::are_twins;
use crate::features::{Anchor, Evidence, LayoutEvidence};
use crate::labels::{Relation, relate};
use crate::vetoes::Veto;

/// The margin by which a look-alike must match better. It exceeds the weight of a numbered id, because such an id
/// passes to the next element when one is removed.
const MARGIN: f64 = 0.4;

/// Each returns the other control's description.
type Rule = fn(&MatchContext, &Fingerprint, &Compared) -> Option<String>;

pub const LOOK_ALIKE_VETOES: [(&str, Rule); 5] = [
    ("it matches a look-alike better", matches_a_look_alike),
    ("it has a namesake's text", has_a_namesakes_text),
    ("it stands where an unlabelled neighbour stood", stands_in_a_neighbours_place),
    ("it has a neighbour's label", has_a_neighbours_label),
    ("it has a neighbour's markup", has_a_neighbours_markup),
];

pub fn taken(context: &MatchContext, new: &Fingerprint, compared: &Compared) -> Option<Veto> {
    let mut rules = LOOK_ALIKE_VETOES.iter().filter(|(name, _)| context.rules.has(name));
    rules.find_map(|(_, rule)| rule(context, new, compared)).map(Veto::Taken)
}

fn matches_a_look_alike(context: &MatchContext, new: &Fingerprint, ours: &Compared) -> Option<String> {
    let old = context.recorded;
    let explains_better = |other: &&Fingerprint| {
        let as_other =
            MatchContext { is_translated: ours.evidence.is_translated, ..MatchContext::alone(other, context.rules) };
        let theirs = as_other.compare(new, LayoutEvidence::unknown());
        // If the recorded control had a label, and both the look-alike and the candidate have none, the candidate is
        // probably the look-alike. Otherwise one control must have lost its label just as the other disappeared.
        let is_as_wordless =
            !old.wording().is_empty() && [other, new].iter().all(|fingerprint| fingerprint.wording().is_empty());
        let pair = as_other.pair(new, &theirs);
        theirs.identity > ours.identity + MARGIN
            && (theirs.evidence.relation == Relation::Same || ours.evidence.relation != Relation::Same)
            && !are_twins(old, other)
            && !(other.wording() == old.wording() && !old.newest && Anchor::Destination.is_shared(old, other))
            && (is_as_wordless || as_other.suffices(pair))
            && as_other.vetoes(pair).next().is_none()
    };
    old.others().find(explains_better).map(Fingerprint::describe)
}

/// A control that is a whole line is named by its first words, which others may share: "GET /pets" and "GET /owners".
fn has_a_namesakes_text(context: &MatchContext, new: &Fingerprint, _: &Compared) -> Option<String> {
    let old = context.recorded;
    let is_it =
        |other: &&Fingerprint| other.name == old.name && other.text == new.text && other.row_key() == old.row_key();
    let is_another = !old.text.is_empty() && !new.text.is_empty() && old.text != new.text;
    old.others().filter(|_| is_another).find(is_it).map(|other| format!("\"{}\"", other.text))
}

fn stands_in_a_neighbours_place(context: &MatchContext, new: &Fingerprint, ours: &Compared) -> Option<String> {
    let old = context.recorded;
    let has_lost_its_label = new.wording().is_empty() && !old.wording().is_empty() && ours.evidence.anchors.is_empty();
    let distance = |rect: Rect| rect.centre().distance(new.rect.centre());
    let stood_nearer = |other: &Landmark| other.name.is_empty() && 2.0 * distance(other.rect) < distance(old.rect);
    (has_lost_its_label && old.row.is_none() && old.landmarks.iter().any(stood_nearer))
        .then(|| "a control without words".to_owned())
}

fn has_a_neighbours_label(context: &MatchContext, new: &Fingerprint, ours: &Compared) -> Option<String> {
    let old = context.recorded;
    // When a screen-reader label is removed, the control's visible text becomes its name. That does not make it the
    // neighbour of the same name.
    let was_its_text = !old.text.is_empty() && old.text == new.wording();
    if was_its_text || is_plainly_the_same(&ours.evidence) {
        return None;
    }
    let namesake = old.neighbours.iter().find(|name| relate(name, new.wording(), &[]) == Relation::Same);
    namesake.map(|name| format!("\"{name}\""))
}

/// A neighbour can still be recognised by its markup after its label has changed or been removed.
fn has_a_neighbours_markup(context: &MatchContext, new: &Fingerprint, ours: &Compared) -> Option<String> {
    let (old, mark) = (context.recorded, new.mark());
    if ours.evidence.relation == Relation::Reworded || is_plainly_the_same(&ours.evidence) {
        return None;
    }
    let marked = old.landmarks.iter().find(|other| other.mark == mark && !mark.is_empty() && mark != old.mark())?;
    Some(format!("\"{}\"", if marked.name.is_empty() { &marked.mark } else { &marked.name }))
}

fn is_plainly_the_same(evidence: &Evidence) -> bool {
    let took_a_synonym = evidence.relation == Relation::Reworded && !evidence.anchors.is_empty();
    evidence.relation == Relation::Same || took_a_synonym || evidence.has(Anchor::Destination)
}
