//! Choosing between candidates that are as much like the recorded control as each other.

use super::evidence::Anchor;
use super::judged::{Case, Judged};
use super::proof::suffices;
use super::recency::{identity, recency};
use super::standing::Standing;
use super::twins::are_twins;
use super::verdict::Refusal;
use super::veto;
use crate::fingerprint::{Fingerprint, MOST_LOOK_ALIKES};

/// Candidates whose identities differ by less than this are equals.
pub const MARGIN: f64 = 1.0;
/// How much better than an equal's its standing must be for that alone to decide.
const MARGIN_OF_PLACE: f64 = 1.2;

/// Whether either does the job, or one is only a part of the other.
pub fn are_one(recorded: &Fingerprint, a: &Fingerprint, b: &Fingerprint) -> bool {
    // A new menu may repeat a link that stood alone. Either leads where the recorded one did.
    let is_the_link = |print: &Fingerprint| {
        recorded.row.is_none() && recorded.link.contains('/') && Anchor::Destination.is_shared(recorded, print)
    };
    let fills = |inner: &Fingerprint, outer: &Fingerprint| {
        outer.holds(inner) && (inner.wording().is_empty() || inner.rect.area() * 2.0 >= outer.rect.area())
    };
    (is_the_link(a) && is_the_link(b)) || fills(a, b) || fills(b, a) || are_twins(a, b)
}

/// Refuses `own` unless something sets it above each of its `equals`. `old` are the like records that were
/// there before the flow made its own, and `eligible` all the candidates that would do if they stood alone.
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
        // Records that nothing tells apart are old only as long as there are no more of them than before.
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
    // Where the flow says that any row will do, the first is meant.
    } else if recorded.row.as_ref().is_some_and(|row| row.key.is_empty()) {
        equals.retain(|rival| rival.print().row == print.row || comes_before(rival.print(), print));
    // In pixels, what seems the same may differ in what could not be read. So neither order nor place decides.
    } else if recorded.is_from_pixels() {
        let is_its_double = |other: &&Fingerprint| {
            let [ours, theirs] = [recorded, *other].map(|it| (&it.tag, &it.name, &it.icon, it.row_key(), &it.sections));
            ours == theirs && recorded.value == other.value
        };
        let peer = peers.first().copied().or_else(|| recorded.look_alikes.iter().find(is_its_double));
        peer.map_or(Ok(()), |peer| Err(ambiguous(print, peer)))?;
    } else {
        // The items of one list move up when one goes, so there a place proves nothing.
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

/// The look-alikes that nothing but position tells from the recorded element.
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

/// Whether it comes where the recorded one came among its peers, as long as their number holds.
fn has_its_rank(
    recorded: &Fingerprint,
    peers: &[&Fingerprint],
    own: &Fingerprint,
    equals: &[&Judged],
) -> Result<bool, Refusal> {
    // A full list of look-alikes may have left some out, so only the same spot is proof.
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

/// Reading order: above, or to the left on the same line.
fn comes_before(a: &Fingerprint, b: &Fingerprint) -> bool {
    let (here, there) = (a.rect.centre(), b.rect.centre());
    let is_same_line = (here.y - there.y).abs() < a.rect.height.min(b.rect.height) / 2.0;
    if is_same_line { here.x < there.x } else { here.y < there.y }
}
