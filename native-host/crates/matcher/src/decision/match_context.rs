//! What all the candidates of one search are compared against, and the stages applied to one pair.

use surefoot_core::fingerprint::{DEFAULT_THRESHOLD, Fingerprint};
use surefoot_core::probe::Snapshot;

use super::look_alikes::LOOK_ALIKE_VETOES;
use crate::features::{Evidence, LayoutEvidence, Pair};
use crate::labels::Lexicon;
use crate::score::{SUFFICIENT, WEIGHTS, Weights, identity_terms};
use crate::vetoes::{VETOES, Veto};

/// The verifier's inputs other than the page and the recorded element.
#[derive(Clone, Copy)]
pub struct Rules<'a> {
    pub lexicon: Lexicon,
    pub weights: &'a Weights,
    pub threshold: f64,
    /// The similar records that existed before the flow created its own.
    pub old: &'a [Fingerprint],
    /// The controls that someone rejected as heals for this step.
    pub rejected: &'a [Fingerprint],
    /// One of `rule_names`, which is left out in order to measure what it earns.
    pub without: Option<&'a str>,
}

impl Rules<'static> {
    pub fn new(lexicon: Lexicon) -> Rules<'static> {
        Rules { lexicon, weights: &WEIGHTS, threshold: DEFAULT_THRESHOLD, old: &[], rejected: &[], without: None }
    }
}

impl Rules<'_> {
    pub(super) fn has(&self, rule: &str) -> bool {
        self.without != Some(rule)
    }
}

/// The names of the vetoes, and of the kinds of evidence that are enough.
pub fn rule_names() -> impl Iterator<Item = &'static str> {
    let vetoes = VETOES.iter().map(|rule| rule.0).chain(LOOK_ALIKE_VETOES.iter().map(|rule| rule.0));
    vetoes.chain(SUFFICIENT.iter().map(|rule| rule.0))
}

#[derive(Clone, Copy)]
pub struct MatchContext<'a> {
    pub recorded: &'a Fingerprint,
    /// `None` when a single element is checked without a snapshot of the page.
    pub page: Option<&'a Snapshot>,
    pub rules: Rules<'a>,
    pub is_translated: bool,
}

/// A candidate's features, and their score without its place on the page.
pub struct Compared {
    pub evidence: Evidence,
    pub layout: LayoutEvidence,
    pub identity: f64,
}

impl<'a> MatchContext<'a> {
    /// The context for comparing with `recorded` by itself, without a page.
    pub fn alone(recorded: &'a Fingerprint, rules: Rules<'a>) -> MatchContext<'a> {
        MatchContext { recorded, page: None, rules, is_translated: false }
    }

    pub fn compare(&self, new: &Fingerprint, layout: LayoutEvidence) -> Compared {
        let evidence = Evidence::of(self.recorded, new, self.rules.lexicon, self.is_translated);
        let identity = self.rules.weights.sum(identity_terms(self.recorded, new, &evidence));
        Compared { evidence, layout, identity }
    }

    pub fn pair<'p>(&self, new: &'p Fingerprint, compared: &'p Compared) -> Pair<'p>
    where
        'a: 'p,
    {
        let Compared { evidence, layout, .. } = compared;
        Pair { old: self.recorded, new, evidence, layout, page: self.page, lexicon: self.rules.lexicon }
    }

    /// The vetoes that follow from comparing the two elements, most fundamental first.
    pub fn vetoes<'p>(&'p self, pair: Pair<'p>) -> impl Iterator<Item = Veto> + 'p {
        VETOES.iter().filter(|(name, _)| self.rules.has(name)).filter_map(move |(_, veto)| veto(&pair))
    }

    /// Whether the evidence is of a kind that can identify the candidate.
    pub fn suffices(&self, pair: Pair) -> bool {
        let applies = |name: &str| self.rules.has(name) && name.starts_with("pixels") == pair.old.is_from_pixels();
        SUFFICIENT.iter().any(|(name, holds)| applies(name) && holds(&pair))
    }

    /// Whether the candidate could be the recorded control, wherever the two are on their pages.
    pub fn could_be(&self, new: &Fingerprint, compared: &Compared) -> bool {
        let pair = self.pair(new, compared);
        self.suffices(pair) && self.vetoes(pair).next().is_none()
    }
}
