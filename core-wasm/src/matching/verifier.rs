//! The one judge of every rung's proposals.

use std::fmt;

use super::evidence::{Evidence, is_translated, is_unchanged};
use super::meaning::Relation;
use super::recency::{identity, recency};
use super::record::key_texts;
use super::veto::{self, Veto, are_twins};
use crate::fingerprint::{Fingerprint, MOST_LOOK_ALIKES};
use crate::probe::{Candidate, Guard, Lens, Snapshot};

/// How much better than a rival the winner must match.
const MARGIN: f64 = 0.05;

/// An element that a step may act on. Only this module can make one.
#[derive(Clone, Debug)]
pub struct Verified {
    candidate: Candidate,
    row_texts: Vec<String>,
    /// From 0 to 1. It orders candidates; it is not a probability.
    pub confidence: f64,
    pub reasons: Vec<String>,
    /// Its label is the recorded one.
    pub has_same_wording: bool,
}

/// Why a candidate is not taken.
#[derive(Clone, Debug, PartialEq)]
pub enum Refusal {
    Veto(Veto),
    /// Nothing rules it out, but too little speaks for it.
    Weak,
    /// This other candidate matches about as well, or better.
    Ambiguous(String),
    /// It belongs to a record that was there before the flow made its own.
    Old,
    /// It is one of several that only their order tells apart, and their number changed.
    Recounted {
        recorded: usize,
        found: usize,
    },
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Refusal::Veto(veto) => veto.fmt(f),
            Refusal::Weak => f.write_str("too little shows that it is the same control"),
            Refusal::Ambiguous(rival) => write!(f, "{rival} matches as well"),
            Refusal::Old => f.write_str("it belongs to an older record than the one that this run made"),
            Refusal::Recounted { recorded, found } => {
                write!(
                    f,
                    "only its position told it from others like it, and there were {recorded} where there are now {found}"
                )
            }
        }
    }
}

impl Verified {
    /// A step that has not been learnt has nothing to verify against, so its selector is believed.
    pub fn unlearnt(candidate: &Candidate) -> Verified {
        let candidate = candidate.clone();
        Verified { candidate, row_texts: Vec::new(), confidence: 0.0, reasons: Vec::new(), has_same_wording: true }
    }

    pub fn candidate(&self) -> &Candidate {
        &self.candidate
    }

    /// Whether both have one name, one row and one destination or form, so that either does the job.
    pub fn is_twin_of(&self, other: &Verified) -> bool {
        are_twins(&self.candidate.fingerprint, &other.candidate.fingerprint)
    }

    /// What the page must find unchanged when the input arrives.
    pub fn guard(&self, lens: Lens) -> Guard {
        let wording = self.candidate.fingerprint.wording().to_owned();
        Guard { handle: self.candidate.handle, lens, wording, row_texts: self.row_texts.clone(), is_synthetic: false }
    }
}

/// Judges the candidates of a whole page against one recorded element.
pub struct Verifier<'a> {
    recorded: &'a Fingerprint,
    page: &'a Snapshot,
    /// The visible candidates, best first.
    ranked: Vec<Judged<'a>>,
    /// The like records that were there before the flow made its own.
    old: &'a [Fingerprint],
}

struct Judged<'a> {
    candidate: &'a Candidate,
    evidence: Evidence,
    veto: Option<Veto>,
}

impl<'a> Verifier<'a> {
    /// Accepts a selector's hit without a look at the rest of the page, if nothing about it changed.
    pub fn accept_unchanged(recorded: &Fingerprint, hit: &Candidate) -> Option<Verified> {
        let judged = Judged::new(recorded, hit, None);
        let is_same = judged.is_eligible(recorded) && is_unchanged(recorded, &hit.fingerprint, &judged.evidence);
        (is_same && !recorded.newest && peers(recorded).is_empty()).then(|| judged.verified(recorded))
    }

    pub fn new(recorded: &'a Fingerprint, page: &'a Snapshot) -> Verifier<'a> {
        let visible = page.candidates.iter().filter(|candidate| candidate.visible);
        let mut ranked: Vec<Judged> = visible.map(|candidate| Judged::new(recorded, candidate, Some(page))).collect();
        ranked.sort_by(|a, b| b.evidence.score().total_cmp(&a.evidence.score()));
        Verifier { recorded, page, ranked, old: &[] }
    }

    /// Rules out the records that `like_records` gave before the flow made its own.
    pub fn knowing(self, old: &'a [Fingerprint]) -> Verifier<'a> {
        Verifier { old, ..self }
    }

    /// The candidates that would each be taken for the recorded one if they stood alone.
    pub fn like_records(&self) -> Vec<Fingerprint> {
        self.eligible().map(|judged| judged.candidate.fingerprint.clone()).collect()
    }

    /// The visible candidates, most alike first, whether or not they would be accepted.
    pub fn ranking(&self) -> impl Iterator<Item = &'a Candidate> {
        self.ranked.iter().map(|judged| judged.candidate)
    }

    /// The fingerprint rung's answer.
    pub fn best(&self) -> Option<Verified> {
        if self.recorded.newest {
            return self.eligible().find_map(|judged| self.verify(judged.candidate).ok());
        }
        let best = self.eligible().next()?.evidence.identity;
        let leaders = self.eligible().take_while(|judged| judged.evidence.identity > best - 2.0 * MARGIN);
        // Past a handful of equal leaders the answer is "ambiguous" whichever is asked.
        leaders.take(2 * MOST_LOOK_ALIKES).find_map(|judged| self.verify(judged.candidate).ok())
    }

    /// Judges what a selector or the ranking proposes.
    pub fn verify(&self, candidate: &Candidate) -> Result<Verified, Refusal> {
        let judged = self.unvetoed(candidate)?;
        if !judged.is_eligible(self.recorded) {
            return Err(Refusal::Weak);
        }
        self.check_rivals(&judged).map(|()| judged.verified(self.recorded))
    }

    /// Judges a model's pick, which may win on weak evidence but not over a veto or a better candidate.
    pub fn verify_pick(&self, candidate: &Candidate) -> Result<Verified, Refusal> {
        let judged = self.unvetoed(candidate)?;
        // The model sees what tells wordless controls apart, but between equal labels it only guesses.
        if !candidate.fingerprint.wording().is_empty() {
            self.check_rivals(&judged)?;
        }
        Ok(judged.verified(self.recorded))
    }

    fn unvetoed<'c>(&self, candidate: &'c Candidate) -> Result<Judged<'c>, Refusal> {
        let judged = Judged::new(self.recorded, candidate, Some(self.page));
        judged.veto.clone().map_or(Ok(judged), |veto| Err(Refusal::Veto(veto)))
    }

    fn eligible(&self) -> impl Iterator<Item = &Judged<'a>> {
        self.ranked.iter().filter(|judged| judged.is_eligible(self.recorded))
    }

    fn check_rivals(&self, judged: &Judged) -> Result<(), Refusal> {
        let own = &judged.candidate.fingerprint;
        // A new menu may repeat a link that stood alone. Either leads where the recorded one did.
        let is_same_link = |print: &Fingerprint| {
            let Fingerprint { link, row, .. } = self.recorded;
            row.is_none() && link.contains('/') && *link == print.link && print.wording() == own.wording()
        };
        let is_rival = |other: &&Judged| {
            other.candidate.handle != judged.candidate.handle
                && other.evidence.identity > judged.evidence.identity - MARGIN
                && !are_twins(own, &other.candidate.fingerprint)
                && !(is_same_link(own) && is_same_link(&other.candidate.fingerprint))
        };
        let mut rivals: Vec<&Fingerprint> =
            self.eligible().filter(is_rival).map(|other| &other.candidate.fingerprint).collect();
        if self.recorded.newest {
            // Records that nothing tells apart are old only as long as there are no more of them than before.
            let is_old = |print: &Fingerprint| {
                let is_same = |other: &Fingerprint| identity(other) == identity(print);
                let now = self.eligible().filter(|other| is_same(&other.candidate.fingerprint)).count();
                self.old.iter().filter(|other| is_same(other)).count() >= now.max(1)
            };
            rivals.retain(|rival| !is_old(rival));
            if is_old(own) || rivals.iter().any(|rival| recency(rival, own).is_some_and(|order| order.is_gt())) {
                return Err(Refusal::Old);
            }
            rivals.retain(|rival| recency(rival, own).is_none());
        // Where the flow says that any row will do, the first is meant.
        } else if self.recorded.row.as_ref().is_some_and(|row| row.key.is_empty()) {
            rivals.retain(|rival| rival.row == own.row || comes_before(rival, own));
        } else if let peers @ [_, ..] = &peers(self.recorded)[..] {
            // A full list of look-alikes may have left some out, so only the same spot is proof.
            let is_counted = peers.len() < MOST_LOOK_ALIKES;
            if rivals.len() < peers.len() || (is_counted && rivals.len() > peers.len()) {
                return Err(Refusal::Recounted { recorded: peers.len() + 1, found: rivals.len() + 1 });
            }
            let rank =
                |others: &[&Fingerprint], print| others.iter().filter(|other| comes_before(other, print)).count();
            if if is_counted {
                rank(peers, self.recorded) == rank(&rivals, own)
            } else {
                own.path == self.recorded.path
            } {
                return Ok(());
            }
        }
        match rivals.first() {
            Some(rival) if rival.describe() == own.describe() => {
                Err(Refusal::Ambiguous(format!("another {}", rival.describe())))
            }
            Some(rival) => Err(Refusal::Ambiguous(rival.describe())),
            None => Ok(()),
        }
    }
}

impl<'a> Judged<'a> {
    fn new(recorded: &Fingerprint, candidate: &'a Candidate, page: Option<&Snapshot>) -> Judged<'a> {
        let found = &candidate.fingerprint;
        let evidence = Evidence::weigh(recorded, found);
        let veto = veto::direct(recorded, found, &evidence, page).or_else(|| veto::taken(recorded, found, &evidence));
        Judged { candidate, evidence, veto }
    }

    fn is_eligible(&self, recorded: &Fingerprint) -> bool {
        self.veto.is_none() && self.evidence.suffices(recorded, &self.candidate.fingerprint)
    }

    fn verified(&self, recorded: &Fingerprint) -> Verified {
        let found = &self.candidate.fingerprint;
        let (before, now) = (recorded.wording(), found.wording());
        let mut reasons = vec![match self.evidence.relation {
            Relation::Same => format!("same label \"{now}\""),
            Relation::Unnamed => format!("same kind of control, a {}", found.kind().noun()),
            _ if is_translated(recorded, found) => {
                format!("the page is in another language, and \"{before}\" is now \"{now}\"")
            }
            _ => format!("\"{before}\" is now \"{now}\""),
        }];
        reasons.extend(self.evidence.anchors.iter().map(|anchor| format!("same {}", anchor.name())));
        let row = recorded.row.as_ref();
        reasons.extend(row.and_then(|row| row.key.first()).map(|key| format!("same row \"{key}\"")));
        let section = recorded.sections.first().filter(|title| found.sections.contains(title));
        reasons.extend(section.map(|title| format!("still under \"{title}\"")));
        Verified {
            candidate: self.candidate.clone(),
            row_texts: row.and_then(|row| key_texts(row, found)).unwrap_or_default(),
            confidence: self.evidence.score(),
            reasons,
            has_same_wording: self.evidence.relation == Relation::Same || before == now,
        }
    }
}

/// The look-alikes that nothing but position tells from the recorded element.
fn peers(recorded: &Fingerprint) -> Vec<&Fingerprint> {
    let is_peer = |other: &&Fingerprint| {
        let evidence = Evidence::weigh(recorded, other);
        evidence.identity > 1.0 - MARGIN
            && other.rect.area() > 0.0
            && !are_twins(recorded, other)
            && evidence.suffices(recorded, other)
            && veto::direct(recorded, other, &evidence, None).is_none()
    };
    recorded.look_alikes.iter().filter(is_peer).collect()
}

/// Reading order: above, or to the left on the same line.
fn comes_before(a: &Fingerprint, b: &Fingerprint) -> bool {
    let (here, there) = (a.rect.centre(), b.rect.centre());
    let is_same_line = (here.y - there.y).abs() < a.rect.height.min(b.rect.height) / 2.0;
    if is_same_line { here.x < there.x } else { here.y < there.y }
}
