//! The verifier, which accepts or refuses the candidates that every healing strategy proposes.

use super::evidence::{Anchor, is_unchanged};
use super::judged::{Case, Judged};
use super::lexicon::{Kin, Lexicon};
use super::meaning::{Relation, swapped_words};
use super::proof::is_seconded;
use super::rivals::{MARGIN, ambiguous, are_one, peers, settle};
use super::standing::{Scene, Standing};
use super::verdict::{Refusal, Verified};
use super::veto;
use super::wording::swapped_kin;
use crate::fingerprint::{Fingerprint, Kind, MOST_LOOK_ALIKES};
use crate::probe::{Candidate, Snapshot};

/// The confidence that a heal needs unless the user says otherwise.
pub const DEFAULT_THRESHOLD: f64 = 0.7;
/// The lower threshold for an element that a recorded selector matched, since that match is evidence too.
const THRESHOLD_OF_A_HIT: f64 = 0.3;
/// A rival that scores this much lower than a candidate has no measurable effect on the candidate's confidence.
const OUT_OF_THE_RUNNING: f64 = 7.0;
/// Beyond this many rivals, more would not change the verdict.
const MOST_RIVALS: usize = 16;
/// The maximum number of label pairs that are embedded for one snapshot of a page.
const MOST_DOUBTS: usize = 16;

/// The verifier's inputs other than the page and the recorded element.
#[derive(Clone, Copy)]
pub struct Rules<'a> {
    pub lexicon: Lexicon,
    pub threshold: f64,
    /// The similar records that existed before the flow created its own.
    pub old: &'a [Fingerprint],
    /// The controls that someone rejected as heals for this step.
    pub rejected: &'a [Fingerprint],
}

impl Rules<'static> {
    pub fn new(lexicon: Lexicon) -> Rules<'static> {
        Rules { lexicon, threshold: DEFAULT_THRESHOLD, old: &[], rejected: &[] }
    }
}

/// Judges the candidates of a whole page against one recorded element.
pub struct Verifier<'a> {
    case: Case<'a>,
    rules: Rules<'a>,
    scene: Scene<'a>,
    /// The visible candidates, best first.
    ranked: Vec<Judged<'a>>,
    peers: Vec<&'a Fingerprint>,
}

impl<'a> Verifier<'a> {
    /// Accepts a selector's match without examining the rest of the page, if nothing about the element has changed.
    pub fn accept_unchanged(recorded: &Fingerprint, hit: &Candidate, lexicon: Lexicon) -> Option<Verified> {
        let case = Case { recorded, page: None, lexicon, is_translated: false };
        let judged = Judged::new(case, hit, Standing::unmoved());
        let is_same = is_unchanged(recorded, &hit.fingerprint, &judged.evidence) && judged.is_eligible();
        // In a list of unlabelled controls, the recorded path may now lead to the next one.
        let is_bare = judged.evidence.relation == Relation::Unnamed && judged.evidence.anchors.is_empty();
        let is_only_placed =
            is_bare && recorded.alike > 1 && recorded.row.is_none() && recorded.kind() != Kind::Content;
        let is_sure = !is_only_placed && !recorded.newest;
        (is_same && is_sure && peers(&case).is_empty()).then(|| judged.verified(1.0))
    }

    pub fn new(recorded: &'a Fingerprint, page: &'a Snapshot, rules: Rules<'a>) -> Verifier<'a> {
        let (scene, standings) = Scene::survey(recorded, page);
        let case = Case { recorded, page: Some(page), lexicon: rules.lexicon, is_translated: scene.is_translated };
        let visible = page.candidates.iter().filter(|candidate| candidate.visible);
        let ranked = visible.zip(standings).map(|(candidate, standing)| Judged::new(case, candidate, standing));
        let mut verifier = Verifier { case, rules, scene, ranked: ranked.collect(), peers: peers(&case) };
        verifier.sort();
        verifier
    }

    /// The candidates that would each be accepted if they had no rivals.
    pub fn like_records(&self) -> Vec<Fingerprint> {
        self.eligible().map(|judged| judged.print().clone()).collect()
    }

    /// The visible candidates, most alike first, whether or not they would be accepted.
    pub fn ranking(&self) -> impl Iterator<Item = &'a Candidate> {
        self.ranked.iter().map(|judged| judged.candidate)
    }

    /// The candidates that a model may pick (neither vetoed nor rejected), best first.
    pub fn open(&self) -> impl Iterator<Item = &'a Candidate> {
        let is_open = |judged: &&Judged| judged.veto().is_none() && !self.is_rejected(judged.candidate);
        self.ranked.iter().filter(is_open).map(|judged| judged.candidate)
    }

    /// The best candidate that passes verification. This is the result of healing by fingerprint.
    pub fn best(&self) -> Option<Verified> {
        // If more than a handful of candidates tie for the lead, all of them are ambiguous, so the search stops there.
        let most = if self.case.recorded.newest { usize::MAX } else { 2 * MOST_LOOK_ALIKES };
        let is_any_row = self.case.recorded.row.as_ref().is_some_and(|row| row.key.is_empty());
        let first_row =
            self.eligible().filter(|_| is_any_row).min_by(|a, b| a.print().rect.y.total_cmp(&b.print().rect.y));
        self.eligible().take(most).chain(first_row).find_map(|judged| self.heal(judged).ok())
    }

    /// The pairs of recorded and candidate labels for which only an embedding could decide the match.
    pub fn doubts(&self) -> Vec<[String; 2]> {
        let pair = |judged: &Judged| {
            let (before, now) = (self.case.recorded.wording(), judged.print().wording());
            match (judged.evidence.relation, swapped_words(before, now)) {
                // Only the verbs are compared, because the shared words would make any two verbs look similar.
                (Relation::OtherVerb, (dropped, added)) => [dropped.concat(), added.concat()],
                _ => [before.to_owned(), now.to_owned()],
            }
        };
        self.ranked.iter().filter(|judged| is_in_doubt(judged)).take(MOST_DOUBTS).map(pair).collect()
    }

    /// Applies the cosine similarity of each pair that `doubts` returned, given in the same order, and ranks again.
    pub fn with_closeness(mut self, closeness: &[f64]) -> Verifier<'a> {
        if closeness.is_empty() {
            return self;
        }
        let (before, lexicon) = (self.case.recorded.wording(), self.rules.lexicon);
        for (judged, closeness) in self.ranked.iter_mut().filter(|judged| is_in_doubt(judged)).zip(closeness) {
            let now = judged.print().wording();
            let (dropped, added) = swapped_words(before, now);
            let is_anchored = judged.evidence.anchors.iter().any(|anchor| *anchor != Anchor::Icon);
            // Embeddings rate opposites and words of one category as highly as synonyms. Such pairs are mostly
            // single-word swaps, so those get the strictest threshold.
            let least = match (swapped_kin(before, now, lexicon), dropped.len() + added.len() > 2) {
                (Kin::Relatives | Kin::RareSynonyms, _) => 0.5,
                (_, true) if is_anchored => 0.5,
                (_, true) => 0.6,
                (_, false) if is_anchored => 0.7,
                (_, false) => f64::INFINITY,
            };
            judged.closeness = Some(*closeness).filter(|closeness| *closeness >= least);
        }
        self.sort();
        self
    }

    /// Judges an element that a recorded selector matched. This is not a heal, so a raised threshold does not apply.
    /// The selector also counts in its favour: only candidates that are eligible themselves count as its rivals.
    pub fn verify_hit(&self, candidate: &Candidate) -> Result<Verified, Refusal> {
        self.judge(&self.judged(candidate), self.rules.threshold.min(THRESHOLD_OF_A_HIT), &Judged::is_eligible)
    }

    /// Judges a candidate for a heal.
    pub fn verify(&self, candidate: &Candidate) -> Result<Verified, Refusal> {
        self.heal(&self.judged(candidate))
    }

    /// Judges a model's pick. The pick may pass on weak evidence, but not against a veto or a better candidate. `sees`
    /// says whether the model was shown the screen.
    pub fn verify_pick(&self, candidate: &Candidate, sees: bool) -> Result<Verified, Refusal> {
        let judged = self.judged(candidate);
        self.check_vetoes(&judged)?;
        if self.is_rejected(candidate) {
            return Err(Refusal::Rejected);
        }
        // A model that sees the screen can tell unlabelled controls apart, but between equal labels it can only guess.
        let print = judged.print();
        if !(sees && print.wording().is_empty()) {
            let is_namesake = |other: &Judged| other.print().wording() == print.wording() && other.veto().is_none();
            self.settle(&judged, &|other| other.is_eligible() || is_namesake(other))?;
        }
        Ok(judged.verified(self.confidence(&judged, &[], &Judged::is_eligible).0))
    }

    /// The probability that the candidate is the recorded control, whether or not that reaches the threshold.
    pub fn chance(&self, candidate: &Candidate) -> f64 {
        let judged = self.judged(candidate);
        if judged.veto().is_some() { 0.0 } else { self.confidence(&judged, &[], &Judged::is_eligible).0 }
    }

    fn heal(&self, judged: &Judged) -> Result<Verified, Refusal> {
        // While a list of similar controls has the same length, each keeps its index, so the others are not rivals.
        let is_out_of_line = |other: &Judged| {
            judged.standing.keeps_its_slot
                && other.print().shape() == judged.print().shape()
                && other.evidence.identity < judged.evidence.identity + MARGIN
        };
        // Text that is searched for without its words resembles all other text, so only eligible candidates are rivals.
        let is_any_text = self.case.recorded.kind() == Kind::Content && self.case.recorded.wording().is_empty();
        let is_a_rival =
            |other: &Judged| other.is_eligible() || (!is_any_text && other.veto().is_none() && !is_out_of_line(other));
        let verified = self.judge(judged, self.rules.threshold, &is_a_rival)?;
        if self.is_rejected(judged.candidate) { Err(Refusal::Rejected) } else { Ok(verified) }
    }

    fn judge(
        &self,
        judged: &Judged,
        threshold: f64,
        is_a_rival: &dyn Fn(&Judged<'a>) -> bool,
    ) -> Result<Verified, Refusal> {
        self.check_vetoes(judged)?;
        if !judged.is_eligible() {
            return Err(Refusal::Weak);
        }
        let beaten = self.settle(judged, &Judged::is_eligible)?;
        match self.confidence(judged, &beaten, is_a_rival) {
            (confidence, _) if confidence >= threshold => Ok(judged.verified(confidence)),
            (_, Some(rival)) if rival.score() > judged.score() - MARGIN => {
                Err(ambiguous(judged.print(), rival.print()))
            }
            (confidence, _) => Err(Refusal::Unsure { confidence, threshold }),
        }
    }

    /// Breaks the ties with `own`, or refuses it. Returns the tied candidates that something other than their score,
    /// such as their order, has ruled out.
    fn settle(&self, own: &Judged, counts: &dyn Fn(&Judged<'a>) -> bool) -> Result<Vec<&Judged<'a>>, Refusal> {
        let is_equal = |other: &&Judged<'a>| {
            other.evidence.identity > own.evidence.identity - MARGIN && counts(other) && self.competes(own, other)
        };
        let equals: Vec<&Judged> = self.ranked.iter().filter(is_equal).collect();
        settle(
            self.case.recorded,
            &self.peers,
            own,
            equals.clone(),
            self.rules.old,
            self.eligible().map(Judged::print),
        )?;
        let recorded = self.case.recorded;
        let goes_by_order = recorded.newest || recorded.row.is_some() || !self.peers.is_empty();
        Ok(if goes_by_order { equals } else { Vec::new() })
    }

    /// Returns the candidate's confidence and its best rival. The confidence is a softmax over the candidate, the
    /// hypothesis that the control is gone, and all rivals except the `beaten` ones.
    fn confidence(
        &self,
        own: &Judged,
        beaten: &[&Judged],
        is_a_rival: &dyn Fn(&Judged<'a>) -> bool,
    ) -> (f64, Option<&Judged<'a>>) {
        let near = self.ranked.iter().take_while(|other| other.score() > own.score() - OUT_OF_THE_RUNNING);
        let is_beaten = |other: &Judged| beaten.iter().any(|beaten| beaten.candidate.handle == other.candidate.handle);
        let mut rivals: Vec<&Judged> = Vec::new();
        for other in near.filter(|other| is_a_rival(other) && !is_beaten(other) && self.competes(own, other)) {
            // A control and its wrapper elements count as a single rival.
            if !rivals.iter().chain(beaten).any(|known| !self.competes(known, other)) {
                rivals.push(other);
            }
            if rivals.len() == MOST_RIVALS {
                break;
            }
        }
        // The more there is on a page, the likelier it is that something resembles the control by chance.
        let gone = 2.0 + 0.85 * (self.ranked.len().clamp(10, 1000) as f64).ln();
        let against = rivals.iter().map(|rival| rival.score()).chain([gone]);
        (1.0 / (1.0 + against.map(|score| (score - own.score()).exp()).sum::<f64>()), rivals.first().copied())
    }

    fn competes(&self, own: &Judged, other: &Judged) -> bool {
        other.candidate.handle != own.candidate.handle && !are_one(self.case.recorded, own.print(), other.print())
    }

    fn check_vetoes(&self, judged: &Judged) -> Result<(), Refusal> {
        judged.veto().map_or(Ok(()), |veto| Err(Refusal::Veto(veto.clone())))
    }

    /// Whether a reviewer rejected this candidate. A rejection still applies after the control is restyled or moved.
    fn is_rejected(&self, candidate: &Candidate) -> bool {
        let print = &candidate.fingerprint;
        self.rules.rejected.iter().any(|rejected| {
            let case = Case { recorded: rejected, page: None, ..self.case };
            let evidence = case.weigh(rejected, print);
            let is_it = match evidence.relation {
                Relation::Unnamed => !evidence.anchors.is_empty() || rejected.path == print.path,
                relation => relation == Relation::Same,
            };
            is_it
                && veto::direct(&case, rejected, print, &evidence).is_none()
                && veto::taken(&case, print, &evidence).is_none()
        })
    }

    fn judged<'c>(&'c self, candidate: &'c Candidate) -> Judged<'c> {
        let mut judged = Judged::new(self.case, candidate, self.scene.standing(&candidate.fingerprint));
        let ranked = self.ranked.iter().find(|ranked| ranked.candidate.handle == candidate.handle);
        judged.closeness = ranked.and_then(|ranked| ranked.closeness);
        judged
    }

    fn eligible(&self) -> impl Iterator<Item = &Judged<'a>> + Clone {
        self.ranked.iter().filter(|judged| judged.is_eligible())
    }

    fn sort(&mut self) {
        self.ranked.sort_by(|a, b| b.score().total_cmp(&a.score()));
    }
}

fn is_in_doubt(judged: &Judged) -> bool {
    is_seconded(&judged.evidence, &judged.standing)
        && judged.veto().is_none()
        && !judged.is_eligible()
        && judged.may_be_english()
}
