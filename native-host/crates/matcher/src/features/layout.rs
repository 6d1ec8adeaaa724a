//! Computes layout evidence from the rest of the page: whether a candidate is where the recorded control was relative
//! to its neighbours, and whether the words that the two share are rare on the page.

use std::collections::{BTreeMap, BTreeSet};

use surefoot_core::fingerprint::{Fingerprint, Landmark};
use surefoot_core::geometry::{Point, Rect};
use surefoot_core::labels::{identifier_terms, is_filler};
use surefoot_core::probe::Snapshot;
use surefoot_core::words::{has_digit, looks_generated};

use crate::labels::meaning::{Relation, relate};
use crate::link::{host, written_parts};

/// A landmark whose name occurs more often than this on the page is too ambiguous to use.
const MAX_LANDMARK_MATCHES: usize = 6;

#[derive(Clone, Copy, Debug, Default)]
pub struct LayoutEvidence {
    /// The overlap of the words in both elements' labels and markup, from 0 to 1. Rarer words weigh more.
    pub words: f64,
    /// The number of shared words, weighted by rarity. A word that no other candidate has counts as 1.
    pub rare_words: f64,
    /// How well the candidate's offsets from the landmarks match the recorded ones, from 0 to 1.
    pub landmarks: f64,
    /// The distance between the centres of the two boxes, in pixels.
    distance: f64,
    /// The similarity in size, from 0 to 1: the ratio of the widths times the ratio of the heights.
    pub size: f64,
    /// The logarithm of the factor by which the sizes differ. Height weighs most, because controls are
    /// often stretched horizontally.
    pub growth: f64,
    /// The similarity of the two DOM paths, from 0 to 1.
    pub path: f64,
    /// The candidate has moved above or to the left of the page, where it cannot be scrolled to.
    pub is_off_the_page: bool,
    /// The candidate has the recorded path, and the number of elements with a similar path is unchanged.
    pub keeps_its_slot: bool,
}

/// Statistics about one page, from which each candidate's layout evidence is computed.
pub struct PageStatistics<'a> {
    recorded: &'a Fingerprint,
    words: BTreeSet<String>,
    /// The number of candidates that have each word. `candidates` is the total number of candidates.
    counts: BTreeMap<String, usize>,
    candidates: usize,
    /// For each landmark still on the page: its recorded box, and the boxes of the controls that match it now.
    pins: Vec<(Rect, Vec<Rect>)>,
    alike: usize,
    /// The page seems translated: most landmarks that were found by their markup now have unrelated text.
    pub is_translated: bool,
}

impl LayoutEvidence {
    /// The layout evidence assumed for a selector's match that is judged without a snapshot of the page.
    pub fn unmoved() -> LayoutEvidence {
        LayoutEvidence { keeps_its_slot: true, ..LayoutEvidence::unknown() }
    }

    pub fn unknown() -> LayoutEvidence {
        LayoutEvidence { distance: 1000.0, ..LayoutEvidence::default() }
    }

    /// The layout evidence from the two elements' boxes and paths alone, without the rest of the page.
    pub fn alone(old: &Fingerprint, new: &Fingerprint) -> LayoutEvidence {
        let ratio = |a: f64, b: f64| a.min(b).max(1.0) / a.max(b).max(1.0);
        let is_off = |rect: Rect| rect.area() > 0.0 && (rect.x + rect.width <= 0.0 || rect.y + rect.height <= 0.0);
        LayoutEvidence {
            distance: old.rect.centre().distance(new.rect.centre()),
            size: ratio(old.rect.width, new.rect.width) * ratio(old.rect.height, new.rect.height),
            growth: -(ratio(old.rect.height, new.rect.height) * ratio(old.rect.width, new.rect.width).powf(0.3)).ln(),
            path: path_similarity(&old.path, &new.path),
            is_off_the_page: is_off(new.rect) && !is_off(old.rect),
            ..LayoutEvidence::default()
        }
    }

    /// How well the candidate's position matches the recorded one, from 0 to 1.
    pub fn place(&self) -> f64 {
        let on_the_page = self.nearness() * (0.5 + 0.25 * self.size + 0.25 * self.path);
        if self.keeps_its_slot { 1.0 } else { on_the_page.max(self.landmarks) }
    }

    /// How far the candidate has moved away from its neighbours: about 1 for a screenful, and 3 for the
    /// other end of a long page.
    pub fn remoteness(&self) -> f64 {
        (1.0 + self.distance / 400.0).ln() * (1.0 - self.landmarks)
    }

    pub fn nearness(&self) -> f64 {
        1.0 / (1.0 + self.distance / 150.0)
    }
}

impl<'a> PageStatistics<'a> {
    /// Collects the page's statistics, and also returns the layout evidence of each visible candidate.
    pub fn survey(recorded: &'a Fingerprint, page: &Snapshot) -> (PageStatistics<'a>, Vec<LayoutEvidence>) {
        let fingerprints =
            || page.candidates.iter().filter(|candidate| candidate.visible).map(|shown| &shown.fingerprint);
        let each: Vec<BTreeSet<String>> = fingerprints().map(distinctive_words).collect();
        let mut counts = BTreeMap::new();
        each.iter().flatten().for_each(|word| *counts.entry(word.clone()).or_default() += 1);
        let own_shape = recorded.shape();
        let statistics = PageStatistics {
            recorded,
            words: distinctive_words(recorded),
            counts,
            candidates: each.len(),
            pins: recorded.landmarks.iter().filter_map(|landmark| pin(landmark, &page.controls)).collect(),
            alike: fingerprints()
                .filter(|fingerprint| fingerprint.shadow == recorded.shadow && fingerprint.shape() == own_shape)
                .count(),
            is_translated: is_translated(&recorded.landmarks, &page.controls),
        };
        let layouts =
            fingerprints().zip(&each).map(|(fingerprint, words)| statistics.with_words(fingerprint, words)).collect();
        (statistics, layouts)
    }

    pub fn layout(&self, fingerprint: &Fingerprint) -> LayoutEvidence {
        self.with_words(fingerprint, &distinctive_words(fingerprint))
    }

    fn with_words(&self, fingerprint: &Fingerprint, words: &BTreeSet<String>) -> LayoutEvidence {
        let rarity = |word: &String| {
            let count = self.counts.get(word).copied().unwrap_or(0).max(1);
            (1.0 + self.candidates as f64 / count as f64).ln()
        };
        let [ours, theirs] = [&self.words, words].map(|words| words.iter().map(rarity).sum::<f64>());
        let shared: f64 = self.words.intersection(words).map(rarity).sum();
        let old = self.recorded;
        LayoutEvidence {
            words: shared / (ours * theirs).sqrt().max(f64::MIN_POSITIVE),
            rare_words: shared / (1.0 + self.candidates as f64).ln(),
            landmarks: self.fit(fingerprint.rect),
            keeps_its_slot: (&old.path, &old.shadow, old.alike) == (&fingerprint.path, &fingerprint.shadow, self.alike),
            ..LayoutEvidence::alone(old, fingerprint)
        }
    }

    /// Scores how well `rect` keeps the recorded offsets from the landmarks. Nearer landmarks weigh more and are
    /// allowed less drift.
    fn fit(&self, rect: Rect) -> f64 {
        let offset = |from: Rect, to: Rect| to.centre().minus(from.centre());
        let (mut sum, mut weights) = (0.0, 0.0);
        for (rank, (was, is)) in self.pins.iter().enumerate() {
            let before = offset(*was, self.recorded.rect);
            let slack = 20.0 + 0.3 * before.distance(Point::default());
            let drift = is.iter().map(|is| offset(*is, rect).distance(before)).fold(f64::MAX, f64::min);
            let weight = 1.0 / (rank as f64 + 2.0);
            sum += weight / (1.0 + (drift / slack).powi(2));
            weights += weight;
        }
        // The added constant lowers the score when there are few landmarks, since a single one is weak evidence.
        sum / (weights + 0.15)
    }
}

/// The similarity of two paths, from their longest common subsequence of steps. A step with the same tag but a
/// different index counts half.
fn path_similarity(old: &str, new: &str) -> f64 {
    const DEEPEST: usize = 32;
    let [old, new] = [old, new].map(|path| path.rsplit('/').take(DEEPEST).collect::<Vec<_>>());
    let mut best = vec![0.0_f64; new.len() + 1];
    for ours in &old {
        let mut diagonal = 0.0;
        for (at, theirs) in new.iter().enumerate() {
            let same_tag = ours.split('[').next() == theirs.split('[').next();
            let gain = f64::from(u8::from(same_tag) + u8::from(ours == theirs)) / 2.0;
            let here = f64::max(diagonal + gain, best[at].max(best[at + 1]));
            diagonal = std::mem::replace(&mut best[at + 1], here);
        }
    }
    best[new.len()] / old.len().max(new.len()) as f64
}

fn pin(landmark: &Landmark, controls: &[Landmark]) -> Option<(Rect, Vec<Rect>)> {
    let has_name = |control: &Landmark| !landmark.name.is_empty() && control.name.eq_ignore_ascii_case(&landmark.name);
    let has_mark = |control: &Landmark| !landmark.mark.is_empty() && control.mark == landmark.mark;
    let tests: [&dyn Fn(&Landmark) -> bool; 3] =
        [&|control| has_name(control) && has_mark(control), &has_name, &has_mark];
    let each = tests.iter().map(|test| controls.iter().filter(|control| test(control)).map(|control| control.rect));
    let found = each.map(Vec::from_iter).find(|found| !found.is_empty())?;
    (found.len() <= MAX_LANDMARK_MATCHES).then_some((landmark.rect, found))
}

/// Detects a translation from the landmarks' text, because many applications declare the same language
/// whatever they display.
fn is_translated(landmarks: &[Landmark], controls: &[Landmark]) -> bool {
    // A numbered address may have passed to another record, whose name is no translation.
    let named = landmarks.iter().filter(|it| !it.mark.is_empty() && !has_digit(&it.mark) && !it.name.is_empty());
    let relations: Vec<Relation> = named
        .filter_map(|landmark| {
            let now = controls.iter().find(|control| control.mark == landmark.mark)?;
            Some(relate(&landmark.name, &now.name, &[]))
        })
        .collect();
    let foreign = relations.iter().filter(|relation| **relation == Relation::Unrelated).count();
    foreign >= 3 && foreign * 4 >= relations.len() * 3
}

/// The distinctive words of an element's label and markup. They are pooled because a redesign moves words around, for
/// example from a label into an id, or from a class into a URL.
fn distinctive_words(fingerprint: &Fingerprint) -> BTreeSet<String> {
    let names =
        [&fingerprint.id, &fingerprint.test_id, &fingerprint.field_name].into_iter().chain(&fingerprint.classes);
    let written = names.filter(|name| !looks_generated(name)).chain([&fingerprint.icon, &fingerprint.placeholder]);
    let linked = written_parts(&fingerprint.link).chain([host(&fingerprint.link)]);
    let mut words: BTreeSet<String> =
        written.map(String::as_str).chain(linked).chain([fingerprint.wording()]).flat_map(identifier_terms).collect();
    words.retain(|word| word.len() > 1 && !has_digit(word) && !is_filler(word));
    words
}
