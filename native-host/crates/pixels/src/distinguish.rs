//! Chooses what distinguishes a control from similar ones: its row key or its title.

use surefoot_core::fingerprint::MAX_LOOK_ALIKES;
use surefoot_core::labels::is_generic_title;
use surefoot_core::pixels::PixelKind;
use surefoot_core::row_key::{self, Piece};
use surefoot_core::words::is_volatile;
use surefoot_matcher::is_common;

use crate::controls::Control;
use crate::ocr::OcrError;
use crate::screen::Screen;
use crate::space::{Area, shared_columns};
use crate::spelling::normalize_for_ocr;
use crate::surroundings::{SMALL_PANEL, row, titles};
use crate::windows::Title;

const MAX_ROW_TEXTS: usize = 6;

/// Assigns a row or a title to `own` and to each of `likes`. Returns the lines that distinguish `own` from the rest.
pub fn assign_row_or_title(screen: &Screen, own: &mut Control, likes: &mut [Control]) -> Result<Vec<Area>, OcrError> {
    let dialog = dialog_title(screen, own)?;
    // The dialog's title already distinguishes `own` from controls behind the dialog, unless they are aligned with it
    // like the items of a list.
    let is_in_line = |other: Area| (other.min.x - own.area.min.x).abs().min((other.min.y - own.area.min.y).abs()) <= 2;
    let is_beside_it =
        |other: &Control| dialog.is_none_or(|(panel, _)| panel.intersects(&other.area) || is_in_line(other.area));
    likes.sort_by_key(|other| !is_beside_it(other));
    let count = likes.iter().take_while(|other| is_beside_it(other)).count();
    let mut telling = among(screen, own, &mut likes[..count])?;
    if let Some((_, title)) = dialog.filter(|_| own.seen.under.is_empty()) {
        likes[..count].iter_mut().chain([own]).for_each(|control| control.seen.under = screen.text(title));
        telling.push(title);
    }
    Ok(telling)
}

fn among(screen: &Screen, own: &mut Control, likes: &mut [Control]) -> Result<Vec<Area>, OcrError> {
    let alike: Vec<Area> = likes.iter().chain([&*own]).map(|control| control.area).collect();
    let is_nameless = own.seen.wording().is_empty() && own.seen.kind() != PixelKind::Picture;
    if likes.is_empty() && !is_nameless {
        return Ok(Vec::new());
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
    let has_no_lasting_key = own.seen.row.iter().all(|key| is_volatile(key));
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
    let runs: Vec<Area> = row(screen, own, alike).into_iter().take(MAX_ROW_TEXTS).collect();
    screen.read_again(runs.iter().copied())?;
    let runs: Vec<Area> = runs
        .into_iter()
        .filter(|run| {
            screen.line(*run).trimmed().confidence() >= 50.0
                && !screen.may_be_icons(*run)
                && normalize_for_ocr(&screen.text(*run)).len() > 1
        })
        .collect();
    let pieces: Vec<Piece> = runs.iter().map(|run| Piece { text: screen.text(*run), ..Piece::default() }).collect();
    let rows: Vec<Vec<Area>> = likes.iter().map(|other| row(screen, other, alike)).collect();
    // Two texts correspond if they are in the same table column, or at the same offset from their controls, as in cards
    // that stand side by side.
    let left = own.area.min.x;
    let corresponds = |ours: Area, theirs: Area, other: &Control| {
        [0, other.area.min.x - left].iter().any(|by| shared_columns(ours.translate((*by, 0).into()), theirs) > 0)
    };
    let lasting: Vec<Area> =
        runs.iter().zip(&pieces).filter(|(_, piece)| piece.is_stable_text()).map(|(run, _)| *run).collect();
    let leads = if lasting.is_empty() { &runs[..] } else { &lasting[..lasting.len().min(3)] };
    let mut wanted = Vec::new();
    for (rank, (other, row)) in likes.iter().zip(&rows).enumerate() {
        // Only a line of about the same length can have the same or nearly the same text.
        let counts = |ours: &Area, theirs: &Area| {
            (rank < MAX_LOOK_ALIKES && ours == &leads[0]) || (ours.width() - theirs.width()).abs() <= screen.layout.em
        };
        wanted.extend(
            row.iter()
                .filter(|theirs| leads.iter().any(|ours| corresponds(*ours, **theirs, other) && counts(ours, theirs))),
        );
    }
    screen.read(wanted)?;
    let has = |row: &[Area], text: &str| {
        row.iter().any(|run| normalize_for_ocr(&screen.text(*run)) == normalize_for_ocr(text))
    };
    let mut key = row_key::choose(&pieces, &[], |texts| rows.iter().any(|row| texts.iter().all(|text| has(row, text))));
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

/// Assigns each control a title: the first line above it that is a name and is not repeated above the similar controls.
/// Returns the lines from `own` up to its title.
fn name_titles(
    screen: &Screen,
    own: &mut Control,
    likes: &mut [Control],
    alike: &[Area],
) -> Result<Vec<Area>, OcrError> {
    let count = likes.len().min(2 * MAX_LOOK_ALIKES);
    let mut all: Vec<&mut Control> = [own].into_iter().chain(&mut likes[..count]).collect();
    let each: Vec<Vec<Area>> = all.iter().map(|control| titles(screen, control, alike)).collect();
    screen.read(each.concat())?;
    let is_repeated = |run: Area| {
        let text = normalize_for_ocr(&screen.text(run));
        each.iter().flatten().any(|other| *other != run && normalize_for_ocr(&screen.text(*other)) == text)
    };
    let is_a_label = |run: Area| run.height() <= screen.layout.ems(1.3) && screen.layout.stands_above_a_field(run);
    let is_a_title = |run: &Area, but_labels: bool| {
        screen.is_a_name(*run) && !is_repeated(*run) && !(but_labels && is_a_label(*run))
    };
    let first = |titles: &Vec<Area>, but_labels| titles.iter().position(|run| is_a_title(run, but_labels));
    // Lines that look like field labels are skipped if possible, but a heading may also be directly above a field.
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

/// Finds the dialog around the control and the line that gives its subject. That line is needed because another dialog
/// may have the same controls.
fn dialog_title(screen: &Screen, own: &Control) -> Result<Option<(Area, Area)>, OcrError> {
    let layout = &screen.layout;
    let is_small = |panel: &Area| layout.runs_in(*panel).count() <= SMALL_PANEL;
    let is_above = |run: &Area| {
        run.max.y <= own.span().min.y
            && !layout.stands_beside_a_control(*run)
            && (run.height() > layout.ems(1.3) || !layout.stands_above_a_field(*run))
            && layout.own_frame(*run).is_none_or(|frame| frame.width() > 20 * layout.em)
            && !layout.is_typed(*run)
    };
    // A dialog may have its buttons in a separate panel, so the outer panels are searched too.
    let panels: Vec<Area> = layout.frames_around(own.area).take_while(is_small).collect();
    let Some(panel) = panels.into_iter().rfind(|panel| layout.runs_in(*panel).any(|run| is_above(&run))) else {
        return Ok(None);
    };
    let lines: Vec<Area> = layout.runs_in(panel).filter(is_above).take(3).collect();
    screen.read(lines.iter().copied())?;
    let is_the_title = |run: &Area| !screen.title.is_empty() && Title::exact(&screen.text(*run)).is(&screen.title);
    let lines: Vec<Area> = lines
        .into_iter()
        .filter(|run| screen.is_a_name(*run) && screen.text(*run).contains(' ') && !is_the_title(run))
        .collect();
    let asks = |run: &&Area| screen.line(**run).text().ends_with('?') && !is_generic_title(&screen.text(**run));
    let differs =
        |outside: i32, inside: i32, y: i32| (layout.grey.at(outside, y) - layout.grey.at(inside, y)).abs() >= 60;
    let stands_out = [panel.center().y, panel.max.y - layout.em].into_iter().all(|y| {
        differs(panel.min.x - layout.em, panel.min.x + layout.em / 2, y)
            && differs(panel.max.x + layout.em, panel.max.x - layout.em / 2, y)
    });
    let is_bare = own.seen.kind() == PixelKind::Button
        && is_common(&own.seen.text)
        && !layout.fields.iter().any(|field| *field != panel && panel.contains_box(field));
    let first = lines.iter().find(|run| !is_generic_title(&screen.text(**run))).filter(|_| stands_out || is_bare);
    Ok(lines.iter().find(asks).or(first).map(|title| (panel, *title)))
}
