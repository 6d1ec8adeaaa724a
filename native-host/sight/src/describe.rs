//! Describing a control for a flow: what it says, what sets it apart from its like, and its picture.

use image::RgbaImage;
use surefoot_core::fingerprint::MOST_LOOK_ALIKES;
use surefoot_core::matching::is_common;
use surefoot_core::pixels::{Nearby, PixelKind, PixelTarget, Side};
use surefoot_core::row_key::{self, Piece};
use surefoot_core::words::varies;

use crate::change::on_white;
use crate::controls::{self, Control};
use crate::grey::Grey;
use crate::layout::Layout;
use crate::names::Names;
use crate::ocr::OcrError;
use crate::patch::Patch;
use crate::pointing::Pointer;
use crate::screen::Screen;
use crate::shape::{SAME, Shape};
use crate::space::{Area, gap, shared_columns, stored};
use crate::spelling::{skeleton, slips};
use crate::surroundings::{row, titles};

const MOST_AROUND: usize = 8;
const MOST_ROW_TEXTS: usize = 6;
/// A dialog has no more lines than this.
const SMALL_PANEL: usize = 7;

pub struct Described {
    /// Without its `image`, which the caller has to keep somewhere.
    pub target: PixelTarget,
    pub area: Area,
    /// The box around its text or icon, if it has one.
    pub frame: Option<Area>,
    pub picture: RgbaImage,
}

/// `None` if nothing is drawn there.
pub fn describe(screen: &Screen, pointer: Pointer) -> Result<Option<Described>, OcrError> {
    let Some(mut own) = screen.control_at(pointer)? else { return Ok(None) };
    (own.seen.rect, own.seen.scale) = (Some(stored(own.area)), Some((screen.scale() * 100.0).round() / 100.0));
    let mut others = others(screen, &mut own)?;
    let is_its_like = |other: &Control| other.is_namesake(&own.seen) && other.seen.kind == own.seen.kind;
    others.sort_by_key(|other| (!is_its_like(other), gap(other.area, own.area)));
    let likes = others.iter().take_while(|other| is_its_like(other)).count();
    let telling = set_apart(screen, &mut own, &mut others[..likes])?;

    let nearest: Vec<Area> = screen.layout.nearest(own.area).into_iter().take(MOST_AROUND + 2).collect();
    screen.read(nearest.iter().copied())?;
    let is_a_landmark = |run: &Area| {
        let is_data = screen.layout.fields.iter().any(|field| field.contains_box(run));
        screen.is_a_name(*run) && Some(*run) != own.caption && !is_data
    };
    let above = telling.iter().copied().filter(|run| run.max.y <= own.area.min.y && !screen.text(*run).is_empty());
    for run in nearest.iter().copied().filter(is_a_landmark).take(MOST_AROUND).chain(above) {
        let text = screen.text(run);
        if text != own.seen.wording() && !own.seen.around.iter().any(|near| near.text == text) {
            own.seen.around.push(Nearby { text, rect: stored(run) });
        }
    }
    own.seen.look_alikes = look_alikes(screen, &own, others, likes);

    let mut parts = [vec![own.area], telling].concat();
    parts.extend(own.caption.into_iter().chain(nearest.iter().copied().filter(is_a_landmark).take(3)));
    let is_typed_into = matches!(own.seen.kind(), PixelKind::Field | PixelKind::Line) && own.seen.text.is_empty();
    let patch = Patch::of(screen.colours, own.area, &parts, is_typed_into.then(|| own.area.inflate(-3, -3)));
    // A picture that the screen has twice cannot say which was meant.
    own.seen.image_at = patch.find(screen.colours).map(|_| patch.corner());
    Ok(Some(Described {
        target: own.seen,
        area: own.area,
        frame: screen.layout.own_frame(own.area),
        picture: patch.picture,
    }))
}

/// Completes a target that a flow gives as nothing but a picture of it.
pub fn of_picture(picture: &RgbaImage, target: PixelTarget) -> PixelTarget {
    let colours = on_white(picture.clone());
    let Layout { grey, blobs, .. } = Layout::of(Grey::of(&colours));
    let drawn = blobs.into_iter().reduce(|all, blob| all.union(&blob)).unwrap_or(grey.bounds());
    PixelTarget { shape: Shape::of(&grey, &colours, drawn).written(), rect: Some(stored(drawn)), ..target }
}

/// The other controls of its kind that share its words, or look like it.
fn others(screen: &Screen, own: &mut Control) -> Result<Vec<Control>, OcrError> {
    // On one screen the same words are equally long, so few lines need reading.
    let worded = own.caption.unwrap_or(own.area);
    let is_as_long = |run: &Area| {
        (run.width() * worded.height() - worded.width() * run.height()).abs() * 5 <= worded.width() * run.height()
    };
    screen.read(screen.layout.runs.iter().copied().filter(|run| is_as_long(run) && !own.seen.wording().is_empty()))?;
    let mut names = Names::new(screen, &own.seen);
    names.is_exact = true;
    let mut others = controls::gather(&names, &own.seen)?;
    others.retain(|other| !other.area.intersects(&own.area.inflate(-2, -2)));
    // A prompt that other fields have too names none of them. But the text above such a field may be a heading,
    // so then the prompt names it, under that.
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

/// Gives each of the like controls its row or its title, and returns the lines that tell the first from the rest.
fn set_apart(screen: &Screen, own: &mut Control, likes: &mut [Control]) -> Result<Vec<Area>, OcrError> {
    let alike: Vec<Area> = likes.iter().chain([&*own]).map(|control| control.area).collect();
    let is_nameless = own.seen.wording().is_empty() && own.seen.kind() != PixelKind::Picture;
    if likes.is_empty() && !is_nameless {
        return name_its_dialog(screen, own);
    }
    let is_labelled = !own.seen.label.is_empty() || own.seen.kind() == PixelKind::Field && !is_nameless;
    let by_row = |own: &mut Control, likes: &mut [Control]| name_rows(screen, own, likes, &alike);
    let mut telling = if is_labelled { Vec::new() } else { by_row(own, likes)? };
    let is_set_apart = |own: &Control, likes: &[Control]| {
        let is_same = |other: &Control| {
            other.seen.under == own.seen.under && own.seen.row.iter().all(|key| other.seen.row_texts.contains(key))
        };
        !likes.iter().any(is_same)
    };
    let has_no_lasting_key = own.seen.row.iter().all(|key| varies(key));
    if !is_set_apart(own, likes) || has_no_lasting_key {
        let above = name_titles(screen, own, likes, &alike)?;
        if !own.seen.under.is_empty() && likes.iter().all(|other| other.seen.under != own.seen.under) {
            telling.clear();
            likes.iter_mut().chain([&mut *own]).for_each(|it| (it.seen.row, it.seen.row_texts) = Default::default());
        }
        telling.extend(above);
    }
    if is_labelled && !is_set_apart(own, likes) {
        telling.extend(by_row(own, likes)?);
    }
    Ok(telling)
}

fn name_rows(screen: &Screen, own: &mut Control, likes: &mut [Control], alike: &[Area]) -> Result<Vec<Area>, OcrError> {
    let runs: Vec<Area> = row(screen, own, alike).into_iter().take(MOST_ROW_TEXTS).collect();
    screen.read_again(runs.iter().copied())?;
    let runs: Vec<Area> = runs
        .into_iter()
        .filter(|run| screen.line(*run).trimmed().confidence() >= 50.0 && skeleton(&screen.text(*run)).len() > 1)
        .collect();
    let pieces: Vec<Piece> = runs.iter().map(|run| Piece { text: screen.text(*run), ..Piece::default() }).collect();
    let rows: Vec<Vec<Area>> = likes.iter().map(|other| row(screen, other, alike)).collect();
    // The cell of a table is under its own, and that of a card beside it is as far from its control.
    let left = own.area.min.x;
    let corresponds = |ours: Area, theirs: Area, other: &Control| {
        [0, other.area.min.x - left].iter().any(|by| shared_columns(ours.translate((*by, 0).into()), theirs) > 0)
    };
    let lasting: Vec<Area> =
        runs.iter().zip(&pieces).filter(|(_, piece)| piece.is_lasting()).map(|(run, _)| *run).collect();
    let leads = if lasting.is_empty() { &runs[..] } else { &lasting[..lasting.len().min(3)] };
    let mut wanted = Vec::new();
    for (rank, (other, row)) in likes.iter().zip(&rows).enumerate() {
        // Only a line of about the same length can say the same, or nearly.
        let counts = |ours: &Area, theirs: &Area| {
            (rank < MOST_LOOK_ALIKES && ours == &leads[0]) || (ours.width() - theirs.width()).abs() <= screen.layout.em
        };
        wanted.extend(
            row.iter()
                .filter(|theirs| leads.iter().any(|ours| corresponds(*ours, **theirs, other) && counts(ours, theirs))),
        );
    }
    screen.read(wanted)?;
    let has = |row: &[Area], text: &str| row.iter().any(|run| skeleton(&screen.text(*run)) == skeleton(text));
    let mut key = row_key::choose(&pieces, |texts| rows.iter().any(|row| texts.iter().all(|text| has(row, text))));
    if rows.iter().all(|row| key.iter().all(|text| has(row, text))) && !rows.is_empty() {
        key.clear();
    }
    let columns: Vec<Area> = runs.iter().copied().filter(|run| key.contains(&screen.text(*run))).collect();
    for (other, row) in likes.iter_mut().zip(&rows).filter(|_| !key.is_empty()) {
        let keyed = row.iter().filter(|run| columns.iter().any(|column| corresponds(*column, **run, other)));
        let texts: Vec<String> = keyed.map(|run| screen.text(*run)).filter(|text| !text.is_empty()).collect();
        (other.seen.row, other.seen.row_texts) = (texts.clone(), texts);
    }
    own.seen.row_texts = pieces.into_iter().map(|piece| piece.text).filter(|_| !key.is_empty()).collect();
    own.seen.row = key;
    Ok(columns)
}

/// A control's title is the first line above it that names something, and is not what each of its like has.
fn name_titles(
    screen: &Screen,
    own: &mut Control,
    likes: &mut [Control],
    alike: &[Area],
) -> Result<Vec<Area>, OcrError> {
    let count = likes.len().min(2 * MOST_LOOK_ALIKES);
    let mut all: Vec<&mut Control> = [own].into_iter().chain(&mut likes[..count]).collect();
    let each: Vec<Vec<Area>> = all.iter().map(|control| titles(screen, control, alike)).collect();
    screen.read(each.concat())?;
    let is_repeated = |run: Area| {
        let text = skeleton(&screen.text(run));
        each.iter().flatten().any(|other| *other != run && skeleton(&screen.text(*other)) == text)
    };
    let is_a_label = |run: Area| {
        let labels = |field: &Area| screen.layout.caption(*field, Side::Above).is_some_and(|(its, _)| its == run);
        run.height() <= screen.layout.ems(1.3) && screen.layout.fields.iter().any(labels)
    };
    let is_a_title = |run: &Area, but_labels: bool| {
        screen.is_a_name(*run) && !is_repeated(*run) && !(but_labels && is_a_label(*run))
    };
    let first = |titles: &Vec<Area>, but_labels| titles.iter().position(|run| is_a_title(run, but_labels));
    // A heading may stand right above a field, as a label does.
    let found: Vec<Option<Area>> = each.iter().map(|titles| first(titles, true).map(|rank| titles[rank])).collect();
    let but_labels = found[0].is_some() && !found[1..].contains(&found[0]);
    let rank = |titles: &Vec<Area>| first(titles, but_labels);
    let passed = rank(&each[0]).map(|rank| each[0][..=rank].to_vec()).unwrap_or_default();
    screen.read_again(passed.last().copied())?;
    for (control, titles) in all.iter_mut().zip(&each) {
        control.seen.under = rank(titles).map(|rank| screen.text(titles[rank])).unwrap_or_default();
    }
    let is_useless = passed.is_empty() || all.iter().all(|control| control.seen.under == all[0].seen.under);
    all.iter_mut().filter(|_| is_useless).for_each(|control| control.seen.under.clear());
    Ok(if is_useless { Vec::new() } else { passed })
}

/// Every dialog has an OK, so that goes by the question.
fn name_its_dialog(screen: &Screen, own: &mut Control) -> Result<Vec<Area>, OcrError> {
    let layout = &screen.layout;
    let is_a_dialog = |panel: &Area| {
        layout.runs_in(*panel).count() <= SMALL_PANEL
            && !layout.fields.iter().any(|field| field != panel && panel.contains_box(field))
    };
    let is_bare = own.seen.kind() == PixelKind::Button && is_common(&own.seen.text);
    let panel = layout.panel(own.area).filter(|panel| is_bare && is_a_dialog(panel));
    let above =
        titles(screen, own, &[own.area]).into_iter().filter(|run| panel.is_some_and(|panel| panel.contains_box(run)));
    let question = above.take(3).max_by_key(|run| run.width());
    screen.read_again(question)?;
    let question = question.filter(|run| screen.is_a_name(*run) && screen.text(*run).contains(' '));
    own.seen.under = question.map(|run| screen.text(run)).unwrap_or_default();
    Ok(Vec::from_iter(question))
}

/// `others` begin with the `likes`. Those whose names are nearest to its own come first.
fn look_alikes(screen: &Screen, own: &Control, mut others: Vec<Control>, likes: usize) -> Vec<PixelTarget> {
    let name = |seen: &PixelTarget| skeleton(&(seen.row.concat() + &seen.under));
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
                    && (slips(theirs, 0.0, ours).is_some()
                        || skeleton(theirs).contains(&skeleton(ours)) && !ours.is_empty()))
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
    others.into_iter().take(MOST_LOOK_ALIKES).chain(unlike.into_iter().take(4)).map(kept).collect()
}
