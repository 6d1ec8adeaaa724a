//! What the rest of the page says about a candidate: whether it stands where the recorded control stood
//! among its neighbours, and whether the words that the two share are rare there.

use std::collections::{BTreeMap, BTreeSet};

use super::evidence::identifier_terms;
use super::link::{host, written_parts};
use super::meaning::{Relation, relate};
use super::vocabulary::is_filler;
use crate::fingerprint::{Fingerprint, Landmark};
use crate::geometry::{Point, Rect};
use crate::probe::Snapshot;
use crate::words::{has_digit, looks_generated};

/// A name that is on the page more often than this places nothing.
const MOST_NAMESAKES: usize = 6;

#[derive(Clone, Copy, Debug, Default)]
pub struct Standing {
    /// The share of the words in their labels and markup that both have, the rarer the more. From 0 to 1.
    pub words: f64,
    /// The shared words, of which each counts 1 if no other candidate has it.
    rare_words: f64,
    /// How well its offsets from the recorded landmarks have held, from 0 to 1.
    pub landmarks: f64,
    /// In pixels.
    distance: f64,
    /// The ratios of the widths and of the heights, multiplied. From 0 to 1.
    size: f64,
    /// The logarithm of how many times larger one is than the other. A control is often stretched, so height counts most.
    growth: f64,
    /// From 0 to 1.
    path: f64,
    /// It has come to lie above or left of the page, where nobody can scroll.
    is_off_the_page: bool,
    /// It has the recorded path, and as many elements as before have one like it.
    pub keeps_its_slot: bool,
}

/// The recorded control's view of one page.
pub struct Scene<'a> {
    recorded: &'a Fingerprint,
    words: BTreeSet<String>,
    /// How many candidates have each word, and how many there are.
    counts: BTreeMap<String, usize>,
    candidates: usize,
    /// Each landmark that is still there: where it was, and where it or its namesakes are.
    pins: Vec<(Rect, Vec<Rect>)>,
    alike: usize,
    /// The landmarks are known by their markup, and all have other words.
    pub is_translated: bool,
}

impl Standing {
    /// For a selector's hit that is judged without a look at the page.
    pub fn unmoved() -> Standing {
        Standing { keeps_its_slot: true, ..Standing::unknown() }
    }

    pub fn unknown() -> Standing {
        Standing { distance: 1000.0, ..Standing::default() }
    }

    /// What their boxes and paths say, without the page.
    pub fn alone(old: &Fingerprint, new: &Fingerprint) -> Standing {
        let ratio = |a: f64, b: f64| a.min(b).max(1.0) / a.max(b).max(1.0);
        let is_off = |rect: Rect| rect.area() > 0.0 && (rect.x + rect.width <= 0.0 || rect.y + rect.height <= 0.0);
        Standing {
            distance: old.rect.centre().distance(new.rect.centre()),
            size: ratio(old.rect.width, new.rect.width) * ratio(old.rect.height, new.rect.height),
            growth: -(ratio(old.rect.height, new.rect.height) * ratio(old.rect.width, new.rect.width).powf(0.3)).ln(),
            path: path_likeness(&old.path, &new.path),
            is_off_the_page: is_off(new.rect) && !is_off(old.rect),
            ..Standing::default()
        }
    }

    /// How well its position speaks for it, from 0 to 1.
    pub fn place(&self) -> f64 {
        let on_the_page = self.nearness() * (0.5 + 0.25 * self.size + 0.25 * self.path);
        if self.keeps_its_slot { 1.0 } else { on_the_page.max(self.landmarks) }
    }

    /// In the units of `Evidence::identity`.
    pub fn weight(&self) -> f64 {
        let words = 1.8 * self.words + 0.8 * self.rare_words.min(3.0);
        let shape = 1.1 * self.size - 1.5 * (self.growth - 0.6).clamp(0.0, 2.0) + self.path;
        let place = 2.0 * self.landmarks + 1.8 * self.nearness() - if self.is_off_the_page { 4.0 } else { 0.0 };
        words + shape + place
    }

    /// How far it has gone without its neighbours: about 1 for a screenful, and 3 for the other end of a long page.
    pub fn remoteness(&self) -> f64 {
        (1.0 + self.distance / 400.0).ln() * (1.0 - self.landmarks)
    }

    fn nearness(&self) -> f64 {
        1.0 / (1.0 + self.distance / 150.0)
    }
}

impl<'a> Scene<'a> {
    /// Also gives the standing of each visible candidate.
    pub fn survey(recorded: &'a Fingerprint, page: &Snapshot) -> (Scene<'a>, Vec<Standing>) {
        let prints = || page.candidates.iter().filter(|candidate| candidate.visible).map(|shown| &shown.fingerprint);
        let each: Vec<BTreeSet<String>> = prints().map(telling_words).collect();
        let mut counts = BTreeMap::new();
        each.iter().flatten().for_each(|word| *counts.entry(word.clone()).or_default() += 1);
        let own_shape = recorded.shape();
        let scene = Scene {
            recorded,
            words: telling_words(recorded),
            counts,
            candidates: each.len(),
            pins: recorded.landmarks.iter().filter_map(|landmark| pin(landmark, &page.controls)).collect(),
            alike: prints().filter(|print| print.shadow == recorded.shadow && print.shape() == own_shape).count(),
            is_translated: is_translated(&recorded.landmarks, &page.controls),
        };
        let standings = prints().zip(&each).map(|(print, words)| scene.with_words(print, words)).collect();
        (scene, standings)
    }

    pub fn standing(&self, print: &Fingerprint) -> Standing {
        self.with_words(print, &telling_words(print))
    }

    fn with_words(&self, print: &Fingerprint, words: &BTreeSet<String>) -> Standing {
        let rarity = |word: &String| {
            let count = self.counts.get(word).copied().unwrap_or(0).max(1);
            (1.0 + self.candidates as f64 / count as f64).ln()
        };
        let [ours, theirs] = [&self.words, words].map(|words| words.iter().map(rarity).sum::<f64>());
        let shared: f64 = self.words.intersection(words).map(rarity).sum();
        let old = self.recorded;
        Standing {
            words: shared / (ours * theirs).sqrt().max(f64::MIN_POSITIVE),
            rare_words: shared / (1.0 + self.candidates as f64).ln(),
            landmarks: self.fit(print.rect),
            keeps_its_slot: (&old.path, &old.shadow, old.alike) == (&print.path, &print.shadow, self.alike),
            ..Standing::alone(old, print)
        }
    }

    /// The nearer a landmark was, the more it counts and the less it may have moved.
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
        // One landmark alone is weak proof.
        sum / (weights + 0.15)
    }
}

/// The longest run of steps that both take, in order. A step with another position counts half.
fn path_likeness(old: &str, new: &str) -> f64 {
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
    (found.len() <= MOST_NAMESAKES).then_some((landmark.rect, found))
}

/// Many applications declare one language whatever they show.
fn is_translated(landmarks: &[Landmark], controls: &[Landmark]) -> bool {
    let named = landmarks.iter().filter(|landmark| !landmark.mark.is_empty() && !landmark.name.is_empty());
    let relations: Vec<Relation> = named
        .filter_map(|landmark| {
            let now = controls.iter().find(|control| control.mark == landmark.mark)?;
            Some(relate(&landmark.name, &now.name, &[]))
        })
        .collect();
    let foreign = relations.iter().filter(|relation| **relation == Relation::Unrelated).count();
    foreign >= 3 && foreign * 4 >= relations.len() * 3
}

/// A redesign moves words about: from a label into an id, or from a class into an address.
fn telling_words(print: &Fingerprint) -> BTreeSet<String> {
    let names = [&print.id, &print.test_id, &print.field_name].into_iter().chain(&print.classes);
    let written = names.filter(|name| !looks_generated(name)).chain([&print.icon, &print.placeholder]);
    let linked = written_parts(&print.link).chain([host(&print.link)]);
    let mut words: BTreeSet<String> =
        written.map(String::as_str).chain(linked).chain([print.wording()]).flat_map(identifier_terms).collect();
    words.retain(|word| word.len() > 1 && !has_digit(word) && !is_filler(word));
    words
}
