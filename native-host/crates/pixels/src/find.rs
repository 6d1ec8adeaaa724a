//! Finds a recorded control on a screen.

use surefoot_core::pixels::{PixelKind, PixelTarget};
use surefoot_core::probe::{Candidate, Snapshot};
use surefoot_matcher::{Refusal, Rules, Verified, Verifier, Veto};

use crate::controls::{self, Control};
use crate::fingerprints::{as_recorded, fingerprint, landmark};
use crate::known_texts::KnownTexts;
use crate::numbers::{has_an_amount, has_numbers_of};
use crate::ocr::OcrError;
use crate::pointing::Pointer;
use crate::screen::{MAX_LINES, Screen};
use crate::shape::SAME;
use crate::space::{Area, stored};
use crate::spelling::{HIGH_CONFIDENCE, is_in_capitals, normalize_for_ocr};
use crate::surroundings;

const MAX_REPORTED_CANDIDATES: usize = 8;
/// How many low-confidence lines are read again before a search gives up.
const MAX_REREAD_LINES: usize = 24;

pub struct Outcome {
    /// The control's box and the verifier's acceptance of it, if it was found.
    pub found: Option<(Area, Verified)>,
    /// The most similar candidates. The accepted or picked one comes first.
    pub sightings: Vec<RankedCandidate>,
}

#[derive(Clone, Debug)]
pub struct RankedCandidate {
    pub area: Area,
    pub description: String,
    /// The probability that this is the target, from 0 to 1.
    pub score: f64,
    pub refusal: Option<Refusal>,
}

impl Outcome {
    /// The box of a visible candidate that has enough evidence and no veto, even if it was refused as ambiguous.
    pub fn showing(&self) -> Option<Area> {
        let is_it = |it: &&RankedCandidate| !matches!(it.refusal, Some(Refusal::Veto(_) | Refusal::Weak));
        self.sightings.iter().find(is_it).map(|sighting| sighting.area)
    }
}

/// Searches the screen for the target. To save OCR time, it reads the lines that could match first and the rest only if
/// needed, and rereads low-confidence lines after each pass.
pub fn find(screen: &Screen, target: &PixelTarget, rules: Rules) -> Result<Outcome, OcrError> {
    let names = KnownTexts::new(screen, target);
    let runs = || screen.layout.runs.iter().copied();
    let mut outcome = judge(&names, target, controls::gather(&names, target)?, rules, None)?;
    if outcome.found.is_none() && lines_to_reread(&names, target).next().is_some() {
        screen.read_again(lines_to_reread(&names, target).take(MAX_REREAD_LINES))?;
        outcome = judge(&names, target, controls::gather(&names, target)?, rules, None)?;
    }
    if outcome.found.is_none() {
        screen.read(runs().take(MAX_LINES))?;
        screen.read_again(lines_to_reread(&names, target).take(MAX_REREAD_LINES))?;
        outcome = judge(&names, target, controls::gather(&names, target)?, rules, None)?;
    }
    Ok(outcome)
}

/// Judges the control in the box that a model picked. Its text may differ from the target's, but vetoes still apply.
pub fn judge_pick(screen: &Screen, target: &PixelTarget, rules: Rules, pick: Area) -> Result<Outcome, OcrError> {
    let names = KnownTexts::new(screen, target);
    screen.read(screen.layout.runs.iter().copied().take(MAX_LINES))?;
    let mut controls = controls::gather(&names, target)?;
    let Some(mut picked) = screen.control_at(Pointer::Box(pick))? else {
        return Ok(Outcome { found: None, sightings: Vec::new() });
    };
    let is_it = |control: &Control| control.area.intersects(&picked.area) && control.seen.kind == picked.seen.kind;
    let index = controls.iter().position(is_it).unwrap_or(controls.len());
    if index == controls.len() {
        controls.retain(|control| !control.area.intersects(&picked.area));
        picked.seen.shape.clear();
        controls.push(picked);
    }
    let index = index.min(controls.len() - 1);
    judge(&names, target, controls, rules, Some(index))
}

/// The lines worth reading again, closest match first: those read with low confidence that resemble one of the target's
/// texts, and those read with very low confidence.
fn lines_to_reread<'a>(names: &'a KnownTexts, target: &PixelTarget) -> impl Iterator<Item = Area> + 'a {
    let wanted: Vec<String> =
        target.clone().texts_mut().map(|text| normalize_for_ocr(text)).filter(|text| !text.is_empty()).collect();
    let mut near: Vec<(f64, Area)> = Vec::new();
    for run in names.screen.layout.runs.iter().filter(|run| names.screen.readings(**run).len() == 1) {
        let line = names.screen.line(*run).trimmed();
        let read = normalize_for_ocr(&line.text());
        let nearness = wanted.iter().map(|text| strsim::normalized_levenshtein(text, &read)).fold(0.0, f64::max);
        let is_in_doubt = (line.confidence() < HIGH_CONFIDENCE + 5.0 && nearness >= 0.5) || line.confidence() < 50.0;
        near.extend((is_in_doubt && names.known(*run).is_none()).then_some((nearness, *run)));
    }
    near.sort_by(|a, b| b.0.total_cmp(&a.0));
    near.into_iter().map(|(_, run)| run)
}

fn judge(
    names: &KnownTexts,
    target: &PixelTarget,
    mut controls: Vec<Control>,
    rules: Rules,
    pick: Option<usize>,
) -> Result<Outcome, OcrError> {
    let (screen, scale) = (names.screen, names.screen.scale());
    // The verifier ignores punctuation, and so would take -42.50 for 42.50.
    if pick.is_none() {
        let has_another_amount = |it: &str| {
            normalize_for_ocr(it) == normalize_for_ocr(target.wording())
                && (has_an_amount(it) || has_an_amount(target.wording()))
                && !has_numbers_of(it, target.wording())
        };
        controls.retain(|control| !has_another_amount(control.seen.wording()));
    }
    // For a model's pick, the other rows are those of the controls with the same text as the pick.
    let like = pick.map(|index| controls[index].seen.wording().to_owned());
    let counts = |(index, control): &(usize, &mut Control)| {
        control.has_same_text_or_picture(target)
            || pick == Some(*index)
            || like.as_deref().is_some_and(|like| !like.is_empty() && like == control.seen.wording())
    };
    let mut namesakes: Vec<&mut Control> = controls.iter_mut().enumerate().filter(counts).map(|(_, it)| it).collect();
    if target.kind() != PixelKind::Cell {
        surroundings::place(names, target, &mut namesakes)?;
    }
    let is_in_place = |it: &&&mut Control| it.seen.under == target.under && target.row.is_empty();
    // Two of its old neighbours are enough for a lone candidate. Among several, all of them help to choose.
    let enough = if namesakes.len() == 1 { 2 } else { usize::MAX };
    for control in namesakes.iter().filter(is_in_place).take(3).filter(|_| !target.around.is_empty()) {
        let nearest: Vec<Area> = screen.layout.nearest(control.area).into_iter().take(10).collect();
        for batch in nearest.chunks(enough.min(10)) {
            if nearest.iter().filter(|run| Some(**run) != control.caption && names.known(**run).is_some()).count()
                < enough
            {
                screen.read(batch.iter().copied())?;
            }
        }
    }
    // A theme may change a label's case. But if the surrounding text has changed as well, it is a different label.
    for control in namesakes.iter_mut().filter(|_| pick.is_none() && !target.around.is_empty() && target.row.is_empty())
    {
        let has_other_case =
            is_in_capitals(&control.seen.text).zip(is_in_capitals(&target.text)).is_some_and(|(a, b)| a != b);
        if has_other_case && !screen.layout.nearest(control.area).iter().take(10).any(|run| names.known(*run).is_some())
        {
            control.seen.text.clear();
        }
    }

    let candidate = |(handle, control): (u32, &mut Control)| {
        control.seen.rect = target.rect.map(|_| stored(control.area));
        Candidate { handle, visible: true, fingerprint: fingerprint(&control.seen, scale, control.likeness >= SAME) }
    };
    let texts = screen.layout.runs.iter().flat_map(|run| names.pieces(*run)).filter(|(text, _)| !text.is_empty());
    let page = Snapshot {
        candidates: (0..).zip(&mut controls).map(candidate).collect(),
        controls: texts.map(|(text, area)| landmark(&text, stored(area), scale)).collect(),
        ..Snapshot::default()
    };
    let recorded = as_recorded(target);
    let verifier = Verifier::new(&recorded, &page, rules);
    let verdict = |candidate: &Candidate| match pick {
        Some(_) => verifier.verify_pick(candidate, true),
        None => verifier.verify(candidate),
    };
    let found = match pick {
        Some(index) => verdict(&page.candidates[index]).ok(),
        None => verifier.best(),
    };
    let first = pick.map(|index| &page.candidates[index]).or(found.as_ref().map(Verified::candidate));
    let rest =
        verifier.ranking().filter(|other| pick.is_none() && first.is_none_or(|first| first.handle != other.handle));
    let sighting = |candidate: &Candidate| {
        let Control { area, seen, likeness, .. } = &controls[candidate.handle as usize];
        let seen = PixelTarget { row: seen.row_texts.iter().take(1).cloned().collect(), ..seen.clone() };
        let description = match seen.kind() {
            PixelKind::Picture => format!("{}, {:.0}% alike", seen.describe(), likeness * 100.0),
            _ => seen.describe(),
        };
        let refusal = verdict(candidate).err().map(|refusal| match (refusal, target.kind()) {
            (Refusal::Veto(Veto::Meaning(_)), PixelKind::Picture) => Refusal::Veto(Veto::Drawing),
            (refusal, _) => refusal,
        });
        RankedCandidate { area: *area, description, score: verifier.chance(candidate), refusal }
    };
    let sightings = first.into_iter().chain(rest).take(MAX_REPORTED_CANDIDATES).map(sighting).collect();
    Ok(Outcome {
        found: found.map(|verified| (controls[verified.candidate().handle as usize].area, verified)),
        sightings,
    })
}
