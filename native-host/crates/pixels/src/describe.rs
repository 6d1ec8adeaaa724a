//! Records a control for a flow: its text, what distinguishes it from similar controls, and its picture.

use image::RgbaImage;
use surefoot_core::fingerprint::MAX_LOOK_ALIKES;
use surefoot_core::pixels::{Nearby, PixelKind, PixelTarget, Side};

use crate::cells::Cell;
use crate::change::on_white;
use crate::controls::{self, Control};
use crate::distinguish::assign_row_or_title;
use crate::grey::Grey;
use crate::known_texts::KnownTexts;
use crate::layout::Layout;
use crate::ocr::OcrError;
use crate::patch::Patch;
use crate::pointing::Pointer;
use crate::screen::{Line, Screen, Word};
use crate::shape::{SAME, Shape};
use crate::space::{Area, Spot, gap, stored};
use crate::spelling::{HIGH_CONFIDENCE, UNREAD, normalize_for_ocr, ocr_errors};
use crate::surroundings;

const MAX_AROUND: usize = 5;

pub struct Described {
    /// The target with `image` left empty. The caller must store `picture` and fill that in.
    pub target: PixelTarget,
    pub area: Area,
    /// The box around its text or icon, if it has one.
    pub frame: Option<Area>,
    pub picture: RgbaImage,
}

/// Describes the control at `pointer`. Returns `None` if nothing is drawn there.
pub fn describe(screen: &Screen, pointer: Pointer) -> Result<Option<Described>, OcrError> {
    if let Some(described) = screen.cell_at(pointer)?.map(|cell| described_cell(screen, &cell)).transpose()?.flatten() {
        return Ok(Some(described));
    }
    screen.control_at(pointer)?.map(|own| described_control(screen, own)).transpose()
}

fn described_control(screen: &Screen, mut own: Control) -> Result<Described, OcrError> {
    (own.seen.rect, own.seen.scale) = (Some(stored(own.area)), Some((screen.scale() * 100.0).round() / 100.0));
    mark_uncertain_words(screen, &mut own);
    let mut others = others(screen, &mut own)?;
    let is_its_like = |other: &Control| other.has_same_text_or_picture(&own.seen) && other.seen.kind == own.seen.kind;
    others.sort_by_key(|other| (!is_its_like(other), gap(other.area, own.area)));
    let likes = others.iter().take_while(|other| is_its_like(other)).count();
    let telling = assign_row_or_title(screen, &mut own, &mut others[..likes])?;

    let nearest: Vec<Area> = screen.layout.nearest(own.area).into_iter().take(2 * MAX_AROUND).collect();
    for batch in nearest.chunks(MAX_AROUND + 1) {
        if nearest.iter().filter(|run| screen.is_a_name(**run)).count() < MAX_AROUND {
            screen.read(batch.iter().copied())?;
        }
    }
    let is_a_landmark = |run: &Area| {
        let is_data = screen.layout.fields.iter().any(|field| field.contains_box(run));
        screen.is_a_name(*run) && Some(*run) != own.caption && !is_data
    };
    let above = telling.iter().copied().filter(|run| run.max.y <= own.area.min.y && !screen.text(*run).is_empty());
    for run in nearest.iter().copied().filter(is_a_landmark).take(MAX_AROUND).chain(above) {
        let text = screen.text(run);
        if text != own.seen.wording() && !own.seen.around.iter().any(|near| near.text == text) {
            own.seen.around.push(Nearby { text, rect: stored(run) });
        }
    }
    own.seen.look_alikes = look_alikes(screen, &own, others.clone(), likes);
    let indistinguishable_twin = indistinguishable_twin(screen, &own, &others[..likes])?;
    own.seen.look_alikes.splice(0..0, indistinguishable_twin);

    let mut parts = [vec![own.area], telling].concat();
    parts.extend(own.caption.into_iter().chain(nearest.iter().copied().filter(is_a_landmark).take(3)));
    let is_typed_into = matches!(own.seen.kind(), PixelKind::Field | PixelKind::Line) && own.seen.text.is_empty();
    let patch = Patch::of(screen.colours, own.area, &parts, is_typed_into.then(|| own.area.inflate(-3, -3)));
    // A picture that occurs twice on the screen cannot identify the control, so it gets no position.
    own.seen.image_at = patch.find(screen.colours).map(|_| patch.corner());
    Ok(Described { target: own.seen, area: own.area, frame: screen.layout.own_frame(own.area), picture: patch.picture })
}

/// Describes the checkbox or radio button that has this label, if there is one.
pub fn describe_mark_of(screen: &Screen, label: Area) -> Result<Option<Described>, OcrError> {
    let mark = screen
        .mark_of(label)
        .or_else(|| screen.layout.unclear_mark_before(label, label.min.x).filter(|it| !screen.looks_like_an_icon(*it)));
    let own = mark.map(|mark| screen.checkbox(mark)).transpose()?.flatten().filter(|it| it.caption.is_some());
    own.map(|own| described_control(screen, own)).transpose()
}

/// Describes the cell at a point, whatever it holds. Returns `None` if the point is in no cell that can be named.
pub fn describe_cell(screen: &Screen, spot: Spot) -> Result<Option<Described>, OcrError> {
    Cell::at(screen, spot).map_or(Ok(None), |cell| described_cell(screen, &cell))
}

fn described_cell(screen: &Screen, cell: &Cell) -> Result<Option<Described>, OcrError> {
    let Some((Control { area, seen, .. }, names)) = cell.control(screen)? else { return Ok(None) };
    let patch = Patch::of(screen.colours, area, &[vec![area], names].concat(), Some(area.inflate(-1, -1)));
    let scale = Some((screen.scale() * 100.0).round() / 100.0);
    // Its picture has no position, because the exact pixels would not show that a second row has the same name.
    let target = PixelTarget { rect: Some(stored(area)), scale, row_texts: seen.row.clone(), ..seen };
    Ok(Some(Described { target, area, frame: None, picture: patch.picture }))
}

/// Fills in the shape and box of a target for which a flow gives only a picture.
pub fn of_picture(picture: &RgbaImage, target: PixelTarget) -> PixelTarget {
    let colours = on_white(picture.clone());
    let Layout { grey, blobs, .. } = Layout::of(Grey::of(&colours));
    let drawn = blobs.into_iter().reduce(|all, blob| all.union(&blob)).unwrap_or(grey.bounds());
    PixelTarget { shape: Shape::of(&grey, &colours, drawn).written(), rect: Some(stored(drawn)), ..target }
}

/// Notes that OCR was unsure of a control's name, and leaves out the words of one or two characters that it guessed.
fn mark_uncertain_words(screen: &Screen, own: &mut Control) {
    let line = screen.line(own.caption.unwrap_or(own.area)).trimmed();
    let readings = screen.readings(own.caption.unwrap_or(own.area));
    let agrees = |other: &Line| {
        normalize_for_ocr(&other.trimmed().text()) == normalize_for_ocr(&line.text()) || !other.is_sure()
    };
    if (line.is_sure() && readings.iter().all(agrees)) || line.text() != own.seen.wording() || line.0.is_empty() {
        return;
    }
    let is_a_guess = |at: usize, word: &Word| {
        (1..line.0.len() - 1).contains(&at) && word.text.chars().count() <= 2 && word.confidence < HIGH_CONFIDENCE
    };
    let words = line.0.iter().enumerate().map(|(at, word)| if is_a_guess(at, word) { UNREAD } else { &word.text });
    *if own.seen.label.is_empty() { &mut own.seen.text } else { &mut own.seen.label } =
        words.collect::<Vec<_>>().join(" ");
    // A short name that is one letter off is usually another word.
    own.seen.unsure = own.seen.wording().chars().count() > 6;
}

/// The other controls of the same kind that share the text of `own` or look like it.
fn others(screen: &Screen, own: &mut Control) -> Result<Vec<Control>, OcrError> {
    // The same text has the same length throughout a screen, so only lines of about that length need OCR.
    let worded = own.caption.unwrap_or(own.area);
    let is_as_long = |run: &Area| screen.could_have_the_same_text(*run, worded);
    screen.read(screen.layout.runs.iter().copied().filter(|run| is_as_long(run) && !own.seen.wording().is_empty()))?;
    let mut names = KnownTexts::new(screen, &own.seen);
    names.is_exact = true;
    let mut others = controls::gather(&names, &own.seen)?;
    others.retain(|other| !other.area.intersects(&own.area.inflate(-2, -2)));
    // A placeholder that other fields share does not identify this field, so it is dropped. But a label above such a
    // field may really be a heading. In that case the placeholder is kept, and the label is dropped so that it can
    // serve as the title.
    let shares_its_prompt = |other: &Control| {
        other.seen.text == own.seen.text && other.caption.is_none_or(|run| names.of(run) != own.seen.label)
    };
    if !own.seen.label.is_empty() && !own.seen.text.is_empty() && others.iter().any(shares_its_prompt) {
        match own.seen.side {
            Some(Side::Above) => (own.seen.label, own.seen.side, own.caption) = Default::default(),
            _ => own.seen.text.clear(),
        }
        others = controls::gather(&names, &own.seen)?;
        others.retain(|other| !other.area.intersects(&own.area.inflate(-2, -2)));
    }
    Ok(others)
}

/// Finds a similar control that a replay could not distinguish from `own`, even on this screen. Storing it as an
/// identical look-alike makes the verifier refuse both, even when only one of them is left.
fn indistinguishable_twin(screen: &Screen, own: &Control, likes: &[Control]) -> Result<Option<PixelTarget>, OcrError> {
    let (target, mut all) = (&own.seen, [likes, std::slice::from_ref(own)].concat());
    all.iter_mut().for_each(|control| (control.seen.under, control.seen.row_texts) = Default::default());
    let mut names = KnownTexts::new(screen, target);
    names.is_exact = true;
    surroundings::place(&names, target, &mut all.iter_mut().collect::<Vec<_>>())?;
    let passes = |other: &&Control| {
        other.seen.under == target.under && target.row.iter().all(|key| other.seen.row_texts.contains(key))
    };
    let PixelTarget { kind, text, label, row, under, .. } = target.clone();
    let equal = PixelTarget { kind, text, label, row, under, ..PixelTarget::default() };
    Ok(all[..likes.len()].iter().find(passes).map(|other| PixelTarget { rect: Some(stored(other.area)), ..equal }))
}

/// Chooses the look-alikes to store. The first `likes` items of `others` have the same text or picture as `own`. Among
/// them, those whose row and title are spelt most like those of `own` come first.
fn look_alikes(screen: &Screen, own: &Control, mut others: Vec<Control>, likes: usize) -> Vec<PixelTarget> {
    let name = |seen: &PixelTarget| normalize_for_ocr(&(seen.row.concat() + &seen.under));
    others[..likes].sort_by_key(|other| {
        strsim::levenshtein(&name(&other.seen), &name(&own.seen)).min(4) + usize::from(name(&other.seen).is_empty())
    });
    let is_confusable = |other: &Control| match own.seen.kind() {
        PixelKind::Picture => other.likeness >= 0.5,
        _ => {
            let (ours, theirs) = (own.seen.wording(), other.seen.wording());
            let is_prompted =
                !own.seen.text.is_empty() && !other.seen.text.is_empty() && own.seen.kind() == PixelKind::Field;
            is_prompted
                || (!theirs.is_empty()
                    && (ocr_errors(theirs, 0.0, ours).is_some()
                        || normalize_for_ocr(theirs).contains(&normalize_for_ocr(ours)) && !ours.is_empty()))
        }
    };
    let mut unlike = others.split_off(likes);
    unlike.retain(is_confusable);
    unlike.sort_by(|a, b| b.likeness.total_cmp(&a.likeness));
    unlike.dedup_by(|a, b| {
        a.seen.wording() == b.seen.wording() && (a.likeness - b.likeness).abs() < 0.02 && a.seen.kind == b.seen.kind
    });
    let kept = |mut other: Control| {
        if other.seen.kind() == PixelKind::Picture && other.likeness < SAME {
            other.seen.shape = screen.shape(other.area).written();
        }
        PixelTarget { rect: Some(stored(other.area)), row_texts: Vec::new(), ..other.seen }
    };
    others.into_iter().take(MAX_LOOK_ALIKES).chain(unlike.into_iter().take(4)).map(kept).collect()
}
