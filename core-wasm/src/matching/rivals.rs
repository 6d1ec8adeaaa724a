//! Breaks ties between candidates that match the recorded control equally well.

use super::evidence::Anchor;
use super::judged::{Case, Judged};
use super::proof::suffices;
use super::recency::{identity, recency};
use super::standing::Standing;
use super::twins::are_twins;
use super::verdict::Refusal;
use super::veto;
use crate::fingerprint::{Fingerprint, MOST_LOOK_ALIKES};

/// Candidates whose `Evidence::identity` scores differ by less than this are tied.
pub const MARGIN: f64 = 1.0;
/// How much better a candidate's layout evidence must be than a tied rival's to break the tie by itself.
const MARGIN_OF_PLACE: f64 = 1.2;

/// Whether two candidates count as one, because they are interchangeable or one is only a part of the other.
pub fn are_one(recorded: &Fingerprint, a: &Fingerprint, b: &Fingerprint) -> bool {
    // A new menu may repeat a link that used to be unique. Both copies lead where the recorded link did.
    let is_the_link = |print: &Fingerprint| {
        recorded.row.is_none() && recorded.link.contains('/') && Anchor::Destination.is_shared(recorded, print)
    };
    let fills = |inner: &Fingerprint, outer: &Fingerprint| {
        outer.holds(inner) && (inner.wording().is_empty() || inner.rect.area() * 2.0 >= outer.rect.area())
    };
    (is_the_link(a) && is_the_link(b)) || fills(a, b) || fills(b, a) || are_twins(a, b)
}

/// Refuses `own` unless something breaks its tie with each of `equals`. `old` holds the similar records that existed
/// before the flow created its own. `eligible` yields all candidates that would be accepted if they had no rivals.
pub fn settle<'a>(
    recorded: &Fingerprint,
    peers: &[&Fingerprint],
    own: &Judged,
    mut equals: Vec<&Judged>,
    old: &[Fingerprint],
    eligible: impl Iterator<Item = &'a Fingerprint> + Clone,
) -> Result<(), Refusal> {
    let print = own.print();
    if recorded.newest {
        // Indistinguishable records count as old only while there are no more of them than there were before.
        let is_old = |print: &Fingerprint| {
            let is_same = |other: &&Fingerprint| identity(other) == identity(print);
            old.iter().filter(is_same).count() >= eligible.clone().filter(is_same).count().max(1)
        };
        equals.retain(|rival| !is_old(rival.print()));
        if is_old(print) || equals.iter().any(|rival| recency(rival.print(), print).is_some_and(|order| order.is_gt()))
        {
            return Err(Refusal::Old);
        }
        equals.retain(|rival| recency(rival.print(), print).is_none());
    // A row without a key means that any row will do, and then the first one is chosen.
    } else if recorded.row.as_ref().is_some_and(|row| row.key.is_empty()) {
        equals.retain(|rival| rival.print().row == print.row || comes_before(rival.print(), print));
    // Controls read from pixels may look identical yet differ in something that could not be read, so neither order nor
    // position may break the tie.
    } else if recorded.is_from_pixels() {
        let is_its_double = |other: &&Fingerprint| {
            let [ours, theirs] = [recorded, *other].map(|it| (&it.tag, &it.name, &it.icon, it.row_key(), &it.sections));
            ours == theirs && recorded.value == other.value
        };
        let peer = peers.first().copied().or_else(|| recorded.look_alikes.iter().find(is_its_double));
        peer.map_or(Ok(()), |peer| Err(ambiguous(print, peer)))?;
    } else {
        // The items of a list move up when one is removed, so position proves nothing within a list.
        let stood_apart = |peer: &&Fingerprint| {
            peer.shape() != recorded.shape()
                && Standing::alone(recorded, print).weight() > Standing::alone(peer, print).weight() + MARGIN_OF_PLACE
        };
        if !peers.iter().all(stood_apart) && has_its_rank(recorded, peers, print, &equals)? {
            return Ok(());
        }
        let stands_apart = |rival: &Judged| {
            rival.print().shape() != print.shape()
                && rival.print().row == print.row
                && own.score() > rival.score() + MARGIN_OF_PLACE
        };
        equals.retain(|rival| !(peers.iter().all(stood_apart) && stands_apart(rival)));
    }
    equals.first().map_or(Ok(()), |rival| Err(ambiguous(print, rival.print())))
}

pub fn ambiguous(own: &Fingerprint, rival: &Fingerprint) -> Refusal {
    let (own, rival) = (own.describe(), rival.describe());
    Refusal::Ambiguous(if own == rival { format!("another {rival}") } else { rival })
}

/// The look-alikes that differ from the recorded element only by position.
pub fn peers<'a>(case: &Case<'a>) -> Vec<&'a Fingerprint> {
    let (recorded, then) = (case.recorded, Case { page: None, is_translated: false, ..*case });
    let own = then.weigh(recorded, recorded).identity;
    let is_peer = |other: &&Fingerprint| {
        let evidence = then.weigh(recorded, other);
        evidence.identity > own - MARGIN
            && other.rect.area() > 0.0
            && !are_twins(recorded, other)
            && suffices(recorded, other, &evidence, &Standing::unknown())
            && veto::direct(&then, recorded, other, &evidence).is_none()
    };
    recorded.others().filter(is_peer).collect()
}

/// Whether the candidate has the same index among its ties as the recorded control had among its peers. Fails if their
/// number has changed.
fn has_its_rank(
    recorded: &Fingerprint,
    peers: &[&Fingerprint],
    own: &Fingerprint,
    equals: &[&Judged],
) -> Result<bool, Refusal> {
    // A full list of look-alikes may have been truncated. Then the count is unknown, and the path must match instead.
    let is_counted = peers.len() < MOST_LOOK_ALIKES;
    if equals.len() < peers.len() || (is_counted && equals.len() > peers.len()) {
        return Err(Refusal::Recounted { recorded: peers.len() + 1, found: equals.len() + 1 });
    }
    let before = peers.iter().filter(|peer| comes_before(peer, recorded)).count();
    let now = equals.iter().filter(|rival| comes_before(rival.print(), own)).count();
    let in_line = equals.iter().filter(|rival| rival.print().shape() == own.shape()).count() + 1;
    let has_lost_one = in_line < recorded.alike && recorded.alike > MOST_LOOK_ALIKES;
    Ok(if is_counted { before == now } else { own.path == recorded.path && !has_lost_one })
}

/// Whether `a` precedes `b` in reading order: it is above `b`, or to its left on the same line.
fn comes_before(a: &Fingerprint, b: &Fingerprint) -> bool {
    let (here, there) = (a.rect.centre(), b.rect.centre());
    let is_same_line = (here.y - there.y).abs() < a.rect.height.min(b.rect.height) / 2.0;
    if is_same_line { here.x < there.x } else { here.y < there.y }
}
