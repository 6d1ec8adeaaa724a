//! The verifier, which accepts or refuses the candidates that every healing strategy proposes.

use surefoot_core::fingerprint::{Fingerprint, Kind, MAX_LOOK_ALIKES};
use surefoot_core::probe::{Candidate, Handle, Snapshot};

use super::look_alikes::taken;
use super::match_context::{MatchContext, Rules};
use super::rivals::{MARGIN, ambiguous, count_as_one, equally_alike, peers, settle};
use super::scored_candidate::ScoredCandidate;
use super::verdict::{Refusal, Verified};
use crate::features::evidence::is_unchanged;
use crate::features::layout::{LayoutEvidence, PageStatistics};
use crate::features::record::{details, details_kept};
use crate::labels::lexicon::WordRelation;
use crate::labels::meaning::{Relation, swapped_words};
use crate::labels::wording::swapped_words_relation;
use crate::score::{Term, gone_terms, is_worth_embedding};
use crate::vetoes::Veto;

/// The lower threshold for an element that a recorded selector matched, since that match is evidence too.
const SELECTOR_HIT_THRESHOLD: f64 = 0.3;
/// A rival that scores this much lower than a candidate has no measurable effect on the candidate's confidence.
const NEGLIGIBLE_SCORE_GAP: f64 = 7.0;
/// Beyond this many rivals, more would not change the verdict.
const MAX_RIVALS: usize = 16;
/// The maximum number of label pairs that are embedded for one snapshot of a page.
const MAX_EMBEDDED_PAIRS: usize = 16;

/// Judges the candidates of a whole page against one recorded element.
pub struct Verifier<'a> {
    pub(super) context: MatchContext<'a>,
    statistics: PageStatistics<'a>,
    /// The visible candidates, best first.
    pub(super) ranked: Vec<ScoredCandidate<'a>>,
    peers: Vec<&'a Fingerprint>,
}

impl<'a> Verifier<'a> {
    /// Accepts a selector's match without examining the rest of the page, if nothing about the element has changed.
    pub fn accept_unchanged(recorded: &Fingerprint, hit: &Candidate, rules: Rules) -> Option<Verified> {
        let context = MatchContext::alone(recorded, rules);
        let scored = ScoredCandidate::new(context, hit, LayoutEvidence::unmoved());
        let is_same = is_unchanged(recorded, &hit.fingerprint, &scored.compared.evidence) && scored.is_eligible();
        // In a list of unlabelled controls, the recorded path may now lead to the next one.
        let is_bare =
            scored.compared.evidence.relation == Relation::Unnamed && scored.compared.evidence.anchors.is_empty();
        let is_only_placed =
            is_bare && recorded.alike > 1 && recorded.row.is_none() && recorded.kind() != Kind::Content;
        // Where the row's other texts have changed, a namesake elsewhere on the page may have kept them.
        let has_its_details = details_kept(recorded, &hit.fingerprint) == details(recorded).len();
        let is_sure = !is_only_placed && !recorded.newest && has_its_details;
        (is_same && is_sure && peers(&context).is_empty()).then(|| scored.verified(1.0))
    }

    pub fn new(recorded: &'a Fingerprint, page: &'a Snapshot, rules: Rules<'a>) -> Verifier<'a> {
        let (statistics, layouts) = PageStatistics::survey(recorded, page);
        let context = MatchContext { recorded, page: Some(page), rules, is_translated: statistics.is_translated };
        let visible = page.candidates.iter().filter(|candidate| candidate.visible);
        let ranked = visible.zip(layouts).map(|(candidate, layout)| ScoredCandidate::new(context, candidate, layout));
        let mut verifier = Verifier { context, statistics, ranked: ranked.collect(), peers: peers(&context) };
        verifier.sort();
        verifier
    }

    /// The candidates that would each be accepted if they had no rivals.
    pub fn eligible_fingerprints(&self) -> Vec<Fingerprint> {
        self.eligible().map(|scored| scored.fingerprint().clone()).collect()
    }

    /// The visible candidates, most alike first, whether or not they would be accepted.
    pub fn ranking(&self) -> impl Iterator<Item = &'a Candidate> {
        self.ranked.iter().map(|scored| scored.candidate)
    }

    /// The ranking without the controls that stood beside the target at recording under other words. A person who is
    /// asked for the target has no use for those.
    pub fn suggestions(&self) -> impl Iterator<Item = &'a Candidate> {
        let is_another = |scored: &ScoredCandidate| {
            scored.vetoes().any(|veto| matches!(veto, Veto::Taken(_)))
                && scored.candidate.fingerprint.wording() != self.context.recorded.wording()
        };
        self.ranked.iter().filter(move |scored| !is_another(scored)).map(|scored| scored.candidate)
    }

    /// The candidates that a model may pick (neither vetoed nor rejected), best first.
    pub fn open(&self) -> impl Iterator<Item = &'a Candidate> {
        let is_open = |scored: &&ScoredCandidate| scored.veto().is_none() && !self.is_rejected(scored.candidate);
        self.ranked.iter().filter(is_open).map(|scored| scored.candidate)
    }

    /// The best candidate that passes verification. This is the result of healing by fingerprint.
    pub fn best(&self) -> Option<Verified> {
        // If more than a handful of candidates tie for the lead, all of them are ambiguous, so the search stops there.
        let most = if self.context.recorded.newest { usize::MAX } else { 2 * MAX_LOOK_ALIKES };
        let is_any_row = self.context.recorded.row.as_ref().is_some_and(|row| row.key.is_empty());
        let first_row = self
            .eligible()
            .filter(|_| is_any_row)
            .min_by(|a, b| a.fingerprint().rect.y.total_cmp(&b.fingerprint().rect.y));
        self.eligible().take(most).chain(first_row).find_map(|scored| self.heal(scored).ok())
    }

    /// The pairs of recorded and candidate labels for which only an embedding could decide the match.
    pub fn pairs_to_embed(&self) -> Vec<[String; 2]> {
        let pair = |scored: &ScoredCandidate| {
            let (before, now) = (self.context.recorded.wording(), scored.fingerprint().wording());
            match (scored.compared.evidence.relation, swapped_words(before, now)) {
                // Only the verbs are compared, because the shared words would make any two verbs look similar.
                (Relation::OtherVerb, (dropped, added)) => [dropped.concat(), added.concat()],
                _ => [before.to_owned(), now.to_owned()],
            }
        };
        self.ranked.iter().filter(|scored| needs_embedding(scored)).take(MAX_EMBEDDED_PAIRS).map(pair).collect()
    }

    /// Applies the cosine similarity of each pair that `pairs_to_embed` returned, given in the same order, and ranks again.
    pub fn with_closeness(mut self, closeness: &[f64]) -> Verifier<'a> {
        if closeness.is_empty() {
            return self;
        }
        let (before, lexicon) = (self.context.recorded.wording(), self.context.rules.lexicon);
        for (scored, closeness) in self.ranked.iter_mut().filter(|scored| needs_embedding(scored)).zip(closeness) {
            let now = scored.fingerprint().wording();
            let (dropped, added) = swapped_words(before, now);
            let is_anchored = scored.compared.evidence.is_anchored();
            // Embeddings rate opposites and words of one category as highly as synonyms. Such pairs are mostly
            // single-word swaps, so those get the strictest threshold.
            let least = match (swapped_words_relation(before, now, lexicon), dropped.len() + added.len() > 2) {
                (WordRelation::BroaderOrNarrower | WordRelation::RareSynonyms, _) => 0.5,
                (_, true) if is_anchored => 0.5,
                (_, true) => 0.6,
                (_, false) if is_anchored => 0.7,
                (_, false) => f64::INFINITY,
            };
            scored.closeness = Some(*closeness).filter(|closeness| *closeness >= least);
        }
        self.sort();
        self
    }

    /// Judges an element that a recorded selector matched. This is not a heal, so a raised threshold does not apply.
    /// The selector also counts in its favour: only candidates that are eligible themselves count as its rivals.
    pub fn verify_hit(&self, candidate: &Candidate) -> Result<Verified, Refusal> {
        self.judge(
            &self.scored(candidate),
            self.context.rules.threshold.min(SELECTOR_HIT_THRESHOLD),
            &ScoredCandidate::is_eligible,
        )
    }

    /// Judges a candidate for a heal.
    pub fn verify(&self, candidate: &Candidate) -> Result<Verified, Refusal> {
        self.heal(&self.scored(candidate))
    }

    /// Judges a model's pick. The pick may pass on weak evidence, but not against a veto or a better candidate. `sees`
    /// says whether the model was shown the screen.
    pub fn verify_pick(&self, candidate: &Candidate, sees: bool) -> Result<Verified, Refusal> {
        let scored = self.scored(candidate);
        self.check_vetoes(&scored)?;
        if self.is_rejected(candidate) {
            return Err(Refusal::Rejected);
        }
        // A model that sees the screen can tell unlabelled controls apart, but between equal labels it can only guess.
        let fingerprint = scored.fingerprint();
        if !(sees && fingerprint.wording().is_empty()) {
            let is_namesake = |other: &ScoredCandidate| {
                other.fingerprint().wording() == fingerprint.wording() && other.veto().is_none()
            };
            self.settle(&scored, &|other| other.is_eligible() || is_namesake(other))?;
        }
        Ok(scored.verified(self.confidence(&scored, &[], &ScoredCandidate::is_eligible).0))
    }

    /// The probability that the candidate is the recorded control, whether or not that reaches the threshold.
    pub fn chance(&self, candidate: &Candidate) -> f64 {
        let scored = self.scored(candidate);
        if scored.veto().is_some() { 0.0 } else { self.confidence(&scored, &[], &ScoredCandidate::is_eligible).0 }
    }

    /// The terms of each candidate that could be accepted, and last those of the control being gone. The weights are
    /// fitted to choose rightly among these.
    pub fn choices(&self) -> Vec<(Option<Handle>, Vec<Term>)> {
        let gone = (None, gone_terms(self.ranked.len()).to_vec());
        self.eligible().map(|scored| (Some(scored.candidate.handle), scored.terms())).chain([gone]).collect()
    }

    fn heal(&self, scored: &ScoredCandidate) -> Result<Verified, Refusal> {
        // While a list of similar controls has the same length, each keeps its index, so the others are not rivals.
        let is_out_of_line = |other: &ScoredCandidate| {
            scored.compared.layout.keeps_its_slot
                && other.fingerprint().shape() == scored.fingerprint().shape()
                && other.compared.identity < scored.compared.identity + MARGIN
        };
        // Text that is searched for without its words resembles all other text, so only eligible candidates are rivals.
        let is_any_text = self.context.recorded.kind() == Kind::Content && self.context.recorded.wording().is_empty();
        let is_a_rival = |other: &ScoredCandidate| {
            other.is_eligible() || (!is_any_text && other.veto().is_none() && !is_out_of_line(other))
        };
        let verified = self.judge(scored, self.context.rules.threshold, &is_a_rival)?;
        if self.is_rejected(scored.candidate) { Err(Refusal::Rejected) } else { Ok(verified) }
    }

    fn judge(
        &self,
        scored: &ScoredCandidate,
        threshold: f64,
        is_a_rival: &dyn Fn(&ScoredCandidate<'a>) -> bool,
    ) -> Result<Verified, Refusal> {
        self.check_vetoes(scored)?;
        if !scored.is_eligible() {
            return Err(Refusal::Weak);
        }
        let beaten = self.settle(scored, &ScoredCandidate::is_eligible)?;
        match self.confidence(scored, &beaten, is_a_rival) {
            (confidence, _) if confidence >= threshold => Ok(scored.verified(confidence)),
            (_, Some(rival)) if rival.score() > scored.score() - MARGIN => {
                Err(ambiguous(scored.fingerprint(), rival.fingerprint()))
            }
            (confidence, _) => Err(Refusal::Unsure { confidence, threshold }),
        }
    }

    /// Breaks the ties with `own`, or refuses it. Returns the tied candidates that something other than their score,
    /// such as their order, has ruled out.
    fn settle(
        &self,
        own: &ScoredCandidate,
        counts: &dyn Fn(&ScoredCandidate<'a>) -> bool,
    ) -> Result<Vec<&ScoredCandidate<'a>>, Refusal> {
        let is_equal = |other: &&ScoredCandidate<'a>| {
            other.compared.identity > own.compared.identity - MARGIN && counts(other) && self.competes(own, other)
        };
        let equals: Vec<&ScoredCandidate> = self.ranked.iter().filter(is_equal).collect();
        settle(&self.context, &self.peers, own, equals.clone(), self.eligible().map(ScoredCandidate::fingerprint))?;
        let recorded = self.context.recorded;
        let goes_by_order = recorded.newest || recorded.row.is_some() || !self.peers.is_empty();
        let goes_by_order = goes_by_order || (!equals.is_empty() && equally_alike(&self.context).len() == equals.len());
        Ok(if goes_by_order { equals } else { Vec::new() })
    }

    /// Returns the candidate's confidence and its best rival. The confidence is a softmax over the candidate, the
    /// hypothesis that the control is gone, and all rivals except the `beaten` ones.
    fn confidence(
        &self,
        own: &ScoredCandidate,
        beaten: &[&ScoredCandidate],
        is_a_rival: &dyn Fn(&ScoredCandidate<'a>) -> bool,
    ) -> (f64, Option<&ScoredCandidate<'a>>) {
        let near = self.ranked.iter().take_while(|other| other.score() > own.score() - NEGLIGIBLE_SCORE_GAP);
        let is_beaten =
            |other: &ScoredCandidate| beaten.iter().any(|beaten| beaten.candidate.handle == other.candidate.handle);
        let mut rivals: Vec<&ScoredCandidate> = Vec::new();
        for other in near.filter(|other| is_a_rival(other) && !is_beaten(other) && self.competes(own, other)) {
            // A control and its wrapper elements count as a single rival.
            if !rivals.iter().chain(beaten).any(|known| !self.competes(known, other)) {
                rivals.push(other);
            }
            if rivals.len() == MAX_RIVALS {
                break;
            }
        }
        let gone = self.context.rules.weights.sum(gone_terms(self.ranked.len()));
        let against = rivals.iter().map(|rival| rival.score()).chain([gone]);
        (1.0 / (1.0 + against.map(|score| (score - own.score()).exp()).sum::<f64>()), rivals.first().copied())
    }

    fn competes(&self, own: &ScoredCandidate, other: &ScoredCandidate) -> bool {
        other.candidate.handle != own.candidate.handle
            && !count_as_one(self.context.recorded, own.fingerprint(), other.fingerprint())
    }

    fn check_vetoes(&self, scored: &ScoredCandidate) -> Result<(), Refusal> {
        scored.veto().map_or(Ok(()), |veto| Err(Refusal::Veto(veto.clone())))
    }

    /// Whether a reviewer rejected this candidate. A rejection still applies after the control is restyled or moved.
    pub(super) fn is_rejected(&self, candidate: &Candidate) -> bool {
        let fingerprint = &candidate.fingerprint;
        self.context.rules.rejected.iter().any(|rejected| {
            let context = MatchContext { recorded: rejected, page: None, ..self.context };
            let compared = context.compare(fingerprint, LayoutEvidence::unknown());
            let is_it = match compared.evidence.relation {
                Relation::Unnamed => !compared.evidence.anchors.is_empty() || rejected.path == fingerprint.path,
                relation => relation == Relation::Same,
            };
            is_it
                && context.vetoes(context.pair(fingerprint, &compared)).next().is_none()
                && taken(&context, fingerprint, &compared).is_none()
        })
    }

    fn scored<'c>(&'c self, candidate: &'c Candidate) -> ScoredCandidate<'c> {
        let mut scored = ScoredCandidate::new(self.context, candidate, self.statistics.layout(&candidate.fingerprint));
        let ranked = self.ranked.iter().find(|ranked| ranked.candidate.handle == candidate.handle);
        scored.closeness = ranked.and_then(|ranked| ranked.closeness);
        scored
    }

    fn eligible(&self) -> impl Iterator<Item = &ScoredCandidate<'a>> + Clone {
        self.ranked.iter().filter(|scored| scored.is_eligible())
    }

    fn sort(&mut self) {
        self.ranked.sort_by(|a, b| b.score().total_cmp(&a.score()));
    }
}

fn needs_embedding(scored: &ScoredCandidate) -> bool {
    is_worth_embedding(&scored.compared.evidence, &scored.compared.layout)
        && scored.veto().is_none()
        && !scored.is_eligible()
        && scored.may_be_english()
}
