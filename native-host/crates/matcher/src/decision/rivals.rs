//! Breaks ties between candidates that match the recorded control equally well.

use surefoot_core::fingerprint::{Fingerprint, MAX_LOOK_ALIKES};
use surefoot_core::recency::{identity, recency};

use super::look_alikes::taken;
use super::match_context::MatchContext;
use super::scored_candidate::ScoredCandidate;
use super::verdict::Refusal;
use crate::features::record::details_kept;
use crate::features::twins::are_twins;
use crate::features::{Anchor, LayoutEvidence};
use crate::score::layout_terms;

/// Candidates whose identity scores differ by less than this are tied.
pub const MARGIN: f64 = 1.0;
/// How much better a candidate's layout evidence must be than a tied rival's to break the tie by itself.
const LAYOUT_MARGIN: f64 = 1.2;

/// Whether two candidates count as one, because they are interchangeable or one is only a part of the other.
pub fn count_as_one(recorded: &Fingerprint, a: &Fingerprint, b: &Fingerprint) -> bool {
    // A new menu may repeat a link that used to be unique. Both copies lead where the recorded link did.
    let is_the_link = |fingerprint: &Fingerprint| {
        recorded.row.is_none() && recorded.link.contains('/') && Anchor::Destination.is_shared(recorded, fingerprint)
    };
    let fills = |inner: &Fingerprint, outer: &Fingerprint| {
        outer.holds(inner) && (inner.wording().is_empty() || inner.rect.area() * 2.0 >= outer.rect.area())
    };
    (is_the_link(a) && is_the_link(b)) || fills(a, b) || fills(b, a) || are_twins(a, b)
}

/// Refuses `own` unless something breaks its tie with each of `equals`. `eligible` yields all candidates that
/// would be accepted if they had no rivals.
pub fn settle<'a>(
    context: &MatchContext,
    peers: &[&Fingerprint],
    own: &ScoredCandidate,
    mut equals: Vec<&ScoredCandidate>,
    eligible: impl Iterator<Item = &'a Fingerprint> + Clone,
) -> Result<(), Refusal> {
    let (recorded, old, fingerprint) = (context.recorded, context.rules.old, own.fingerprint());
    if recorded.newest {
        // Indistinguishable records count as old only while there are no more of them than there were before.
        let is_old = |fingerprint: &Fingerprint| {
            let is_same = |other: &&Fingerprint| identity(other) == identity(fingerprint);
            old.iter().filter(is_same).count() >= eligible.clone().filter(is_same).count().max(1)
        };
        equals.retain(|rival| !is_old(rival.fingerprint()));
        if is_old(fingerprint)
            || equals.iter().any(|rival| recency(rival.fingerprint(), fingerprint).is_some_and(|order| order.is_gt()))
        {
            return Err(Refusal::Old);
        }
        equals.retain(|rival| recency(rival.fingerprint(), fingerprint).is_none());
    // A row without a key means that any row will do, and then the first one is chosen.
    } else if recorded.row.as_ref().is_some_and(|row| row.key.is_empty()) {
        equals.retain(|rival| {
            rival.fingerprint().row == fingerprint.row || comes_before(rival.fingerprint(), fingerprint)
        });
    // Controls read from pixels may look identical yet differ in something that could not be read, so neither order nor
    // position may break the tie.
    } else if recorded.is_from_pixels() {
        let is_its_double = |other: &&Fingerprint| {
            let [ours, theirs] = [recorded, *other].map(|it| (&it.tag, &it.name, &it.icon, it.row_key(), &it.sections));
            ours == theirs && recorded.value == other.value
        };
        let peer = peers.first().copied().or_else(|| recorded.look_alikes.iter().find(is_its_double));
        peer.map_or(Ok(()), |peer| Err(ambiguous(fingerprint, peer)))?;
    } else {
        // Of two rows with the recorded key, the one with more of the recorded texts is meant.
        let kept = |scored: &ScoredCandidate| details_kept(recorded, scored.fingerprint());
        if let Some(better) = equals.iter().find(|rival| kept(rival) > kept(own)) {
            return Err(ambiguous(fingerprint, better.fingerprint()));
        }
        equals.retain(|rival| kept(rival) == kept(own));
        // A look-alike may have lost what set it apart, and then it counts in the order too.
        let all = if equals.len() > peers.len() { equally_alike(context) } else { Vec::new() };
        let peers = if all.len() == equals.len() && !all.is_empty() { &all } else { peers };
        // The items of a list move up when one is removed, so position proves nothing within a list.
        let fit = |old: &Fingerprint| context.rules.weights.sum(layout_terms(&LayoutEvidence::alone(old, fingerprint)));
        let stood_apart =
            |peer: &&Fingerprint| peer.shape() != recorded.shape() && fit(recorded) > fit(peer) + LAYOUT_MARGIN;
        if !peers.iter().all(stood_apart) && has_recorded_index(recorded, peers, fingerprint, &equals)? {
            return Ok(());
        }
        let stands_apart = |rival: &ScoredCandidate| {
            rival.fingerprint().shape() != fingerprint.shape()
                && rival.fingerprint().row == fingerprint.row
                && own.score() > rival.score() + LAYOUT_MARGIN
        };
        equals.retain(|rival| !(peers.iter().all(stood_apart) && stands_apart(rival)));
    }
    equals.first().map_or(Ok(()), |rival| Err(ambiguous(fingerprint, rival.fingerprint())))
}

pub fn ambiguous(own: &Fingerprint, rival: &Fingerprint) -> Refusal {
    let (own, rival) = (own.describe(), rival.describe());
    Refusal::Ambiguous(if own == rival { format!("another {rival}") } else { rival })
}

/// The look-alikes that differ from the recorded element only by position.
pub fn peers<'a>(context: &MatchContext<'a>) -> Vec<&'a Fingerprint> {
    let then = MatchContext::alone(context.recorded, context.rules);
    let mut peers = equally_alike(context);
    peers.retain(|other| taken(&then, other, &then.compare(other, LayoutEvidence::unknown())).is_none());
    peers
}

/// The peers, and the look-alikes that only something of their own sets apart, such as a row's key.
pub fn equally_alike<'a>(context: &MatchContext<'a>) -> Vec<&'a Fingerprint> {
    let (recorded, then) = (context.recorded, MatchContext::alone(context.recorded, context.rules));
    let own = then.compare(recorded, LayoutEvidence::unknown()).identity;
    let is_peer = |other: &&Fingerprint| {
        let theirs = then.compare(other, LayoutEvidence::unknown());
        theirs.identity > own - MARGIN
            && other.rect.area() > 0.0
            && !are_twins(recorded, other)
            && then.could_be(other, &theirs)
    };
    recorded.others().filter(is_peer).collect()
}

/// Whether the candidate has the same index among its ties as the recorded control had among its peers. Fails if their
/// number has changed.
fn has_recorded_index(
    recorded: &Fingerprint,
    peers: &[&Fingerprint],
    own: &Fingerprint,
    equals: &[&ScoredCandidate],
) -> Result<bool, Refusal> {
    // A full list of look-alikes may have been truncated. Then the count is unknown, and the path must match instead.
    let is_counted = peers.len() < MAX_LOOK_ALIKES;
    if equals.len() < peers.len() || (is_counted && equals.len() > peers.len()) {
        return Err(Refusal::Recounted { recorded: peers.len() + 1, found: equals.len() + 1 });
    }
    let before = peers.iter().filter(|peer| comes_before(peer, recorded)).count();
    let now = equals.iter().filter(|rival| comes_before(rival.fingerprint(), own)).count();
    let in_line = equals.iter().filter(|rival| rival.fingerprint().shape() == own.shape()).count() + 1;
    let has_lost_one = in_line < recorded.alike && recorded.alike > MAX_LOOK_ALIKES;
    Ok(if is_counted { before == now } else { own.path == recorded.path && !has_lost_one })
}

/// Whether `a` precedes `b` in reading order: it is above `b`, or to its left on the same line.
fn comes_before(a: &Fingerprint, b: &Fingerprint) -> bool {
    let (here, there) = (a.rect.centre(), b.rect.centre());
    let is_same_line = (here.y - there.y).abs() < a.rect.height.min(b.rect.height) / 2.0;
    if is_same_line { here.x < there.x } else { here.y < there.y }
}
