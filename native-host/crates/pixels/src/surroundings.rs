//! Finds the row and the title of each of several similar controls.

use surefoot_core::pixels::PixelTarget;
use surefoot_core::words::{is_volatile, without_digits};

use crate::controls::Control;
use crate::known_texts::KnownTexts;
use crate::ocr::OcrError;
use crate::screen::Screen;
use crate::space::{Area, restored, shared_columns, shared_rows};
use crate::spelling::normalize_for_ocr;

/// How many lines above a control are looked at for its title.
const MAX_TITLES: usize = 10;
/// The maximum number of lines of text in a panel that counts as a dialog.
pub const SMALL_PANEL: usize = 14;

/// The lines in the same row as a control, except its own caption.
pub fn row(screen: &Screen, control: &Control, alike: &[Area]) -> Vec<Area> {
    let mut runs = screen.layout.level_with(control.area, alike);
    runs.retain(|run| Some(*run) != control.caption);
    runs
}

/// The lines above a control, except the other rows of its table and the labels beside fields.
pub fn titles(screen: &Screen, control: &Control, alike: &[Area]) -> Vec<Area> {
    let layout = &screen.layout;
    let is_in_a_row = |run: &Area| alike.iter().any(|other| shared_rows(*other, *run) * 2 > run.height());
    let titles = layout.titles(control.span()).into_iter();
    titles.filter(|run| !is_in_a_row(run) && !layout.stands_beside_a_control(*run)).take(MAX_TITLES).collect()
}

/// Fills in the row texts and the title of each candidate, if the target has a row or a title.
pub fn place(names: &KnownTexts, target: &PixelTarget, controls: &mut [&mut Control]) -> Result<(), OcrError> {
    let screen = names.screen;
    let mut alike: Vec<Area> = controls.iter().map(|control| control.area).collect();
    alike.dedup();
    if !target.row.is_empty() {
        let rows: Vec<Vec<Area>> = controls.iter().map(|control| row(screen, control, &alike)).collect();
        target.row.iter().try_for_each(|key| names.look_for(key, rows.concat()))?;
        let has_a_key = |row: &&Vec<Area>| row.iter().any(|run| target.row.contains(&names.of(*run)));
        screen.read(rows.iter().filter(has_a_key).flatten().copied())?;
        for (control, mut row) in controls.iter_mut().zip(rows) {
            // Another row may mention the key, as the rows of employees mention their manager's name.
            let lead = target.row_texts.iter().find(|text| !is_volatile(text)).filter(|lead| target.row.contains(lead));
            if let Some(key) = lead.and_then(|lead| row.iter().position(|run| names.known(*run) == Some(lead))) {
                let names_another = |run: &Area| screen.is_a_name(*run) && shared_columns(*run, row[key]) <= 0;
                row.truncate(if row[..key].iter().any(names_another) { key } else { row.len() });
            }
            let texts = row.into_iter().flat_map(|run| names.pieces(run)).map(|(text, _)| text);
            control.seen.row_texts = texts.filter(|text| !text.is_empty()).collect();
        }
    }
    if !target.under.is_empty() {
        let in_its_row =
            |control: &&mut &mut Control| target.row.iter().all(|key| control.seen.row_texts.contains(key));
        let mut each: Vec<_> =
            controls.iter_mut().filter(in_its_row).map(|it| (titles(screen, it, &alike), it)).collect();
        screen.read(each.iter().flat_map(|(titles, _)| titles.iter().copied()))?;
        // If only the title identifies the target, a title above the previous similar control belongs to that control.
        for (titles, control) in each.iter_mut().filter(|_| target.row.is_empty()) {
            let is_over =
                |other: &&Area| shared_columns(**other, control.area) > 0 && other.max.y <= control.area.min.y;
            titles.retain(|title| alike.iter().filter(is_over).all(|other| title.min.y >= other.min.y));
        }
        for (titles, control) in each {
            let is_its_dialog = is_in_its_dialog(names, target, control.area, &titles)?;
            control.seen.under = if is_its_dialog { target.under.clone() } else { title_among(names, target, &titles) };
        }
    }
    Ok(())
}

/// Whether the control is in the target's dialog. A title that distinguished the target from no other control is taken
/// to be a dialog's. It may wrap differently in another font, and numbers in it are ignored as data.
fn is_in_its_dialog(
    names: &KnownTexts,
    target: &PixelTarget,
    control: Area,
    titles: &[Area],
) -> Result<bool, OcrError> {
    if target.kind.is_none()
        || target.look_alikes.iter().any(|other| !other.under.is_empty() && other.under != target.under)
    {
        return Ok(false);
    }
    let layout = &names.screen.layout;
    let panels = layout.frames_around(control).take_while(|panel| layout.runs_in(*panel).count() <= 2 * SMALL_PANEL);
    let inside =
        panels.last().map(|panel| layout.runs_in(panel).filter(|run| run.max.y <= control.min.y).collect::<Vec<_>>());
    let mut lines = inside.filter(|lines| !lines.is_empty()).unwrap_or_else(|| titles.to_vec());
    lines.sort_by_key(|run| (run.center().y / layout.em, run.min.x));
    names.screen.read(lines.iter().copied())?;
    let plain = |text: &str| normalize_for_ocr(&without_digits(text));
    Ok(lines.iter().map(|run| plain(&names.of(*run))).collect::<String>().contains(&plain(&target.under)))
}

/// Going up from a control, the first line that was a title at recording or could be a new one.
fn title_among(names: &KnownTexts, target: &PixelTarget, titles: &[Area]) -> String {
    let (screen, others) = (names.screen, || target.look_alikes.iter().map(|other| &other.under));
    let recorded = target.around.iter().find(|near| near.text == target.under).zip(target.scale);
    let height = recorded.map(|(near, scale)| f64::from(restored(near.rect).height()) * screen.scale() / scale);
    let mut passed = vec![target.wording().to_owned()];
    for run in titles {
        let text = names.of(*run);
        // An icon before the title may have been recorded as a character.
        if target.under.split_once(' ').is_some_and(|(first, rest)| {
            first.chars().count() == 1 && normalize_for_ocr(rest) == normalize_for_ocr(&screen.line(*run).text())
        }) {
            return target.under.clone();
        }
        if text == target.under || others().any(|other| *other == text && !text.is_empty()) {
            return text;
        }
        // A text that occurs for the second time belongs to the card or section above.
        if passed.contains(&text) && !text.is_empty() {
            break;
        }
        let is_small = height.is_some_and(|height| f64::from(run.height()) < 0.72 * height);
        let is_a_caption = || target.kind.is_none() && screen.layout.stands_above_a_field(*run);
        if !(names.known(*run).is_some()
            || is_volatile(&text)
            || is_small
            || run.width() < 2 * screen.layout.em
            || is_a_caption())
        {
            return text;
        }
        passed.push(text);
    }
    String::new()
}
