//! Collects the controls on a screen that are candidates for a target.

use surefoot_core::pixels::{PixelKind, PixelTarget, Side};

use crate::cells::cells;
use crate::known_texts::KnownTexts;
use crate::layout::expander_before;
use crate::ocr::OcrError;
use crate::screen::{MAX_LINES, Screen};
use crate::shape::{SAME, Shape};
use crate::space::{Area, area, gap, restored, share_in, shared_columns};
use crate::spelling::{is_in_capitals, normalize_for_ocr};

/// The minimum similarity between the same character in two different fonts.
const SAME_LETTER: f32 = 0.45;

#[derive(Clone, Debug)]
pub struct Control {
    pub area: Area,
    /// The line of text that labels the control.
    pub caption: Option<Area>,
    /// The control's description, in the form in which it would be recorded.
    pub seen: PixelTarget,
    /// The similarity to the target, if the target is a picture.
    pub likeness: f32,
}

impl Control {
    pub fn new(kind: PixelKind, area: Area) -> Control {
        Control { area, caption: None, seen: PixelTarget { kind: Some(kind), ..PixelTarget::default() }, likeness: 0.0 }
    }

    pub fn with_text(screen: &Screen, area: Area, run: Area, text: String) -> Control {
        let is_boxed = screen.layout.own_frame(run).is_some_and(|frame| !screen.layout.fields.contains(&frame))
            || screen.layout.icon_above(run).is_some();
        let mut control = Control::new(if is_boxed { PixelKind::Button } else { PixelKind::Text }, area);
        let read = screen
            .line(run)
            .0
            .into_iter()
            .filter(|word| word.area.intersects(&area))
            .map(|word| word.text)
            .collect::<String>();
        // Use the case that the text has on screen, because case may be the only difference between two controls.
        control.seen.text = match (is_in_capitals(&read), is_in_capitals(&text)) {
            (Some(true), Some(false)) => text.to_uppercase(),
            (Some(false), Some(true)) => text.to_lowercase(),
            _ => text,
        };
        control
    }

    pub fn span(&self) -> Area {
        self.caption.map_or(self.area, |caption| caption.union(&self.area))
    }

    /// Whether the control has the target's text or picture, so that only its surroundings could distinguish the two.
    pub fn has_same_text_or_picture(&self, target: &PixelTarget) -> bool {
        self.seen.wording().to_lowercase() == target.wording().to_lowercase()
            && (target.kind() != PixelKind::Picture || self.likeness >= SAME)
    }
}

pub fn gather(names: &KnownTexts, target: &PixelTarget) -> Result<Vec<Control>, OcrError> {
    match target.kind() {
        PixelKind::Button | PixelKind::Text | PixelKind::Words => texts(names, target),
        PixelKind::Field => fields(names, target, &names.screen.layout.fields),
        PixelKind::Line => fields(names, target, &lines_to_type_on(names.screen)),
        PixelKind::Checkbox => checkboxes(names, target),
        PixelKind::Cell => cells(names, target),
        PixelKind::Expander => expanders(names, target),
        PixelKind::Value => values(names, target),
        PixelKind::Picture => Ok(pictures(names.screen, target)),
    }
}

fn texts(names: &KnownTexts, target: &PixelTarget) -> Result<Vec<Control>, OcrError> {
    let (screen, is_a_part) = (names.screen, target.kind() == PixelKind::Words);
    let runs = || screen.layout.runs.iter().copied();
    names.look_for(&target.text, runs())?;
    if is_a_part {
        screen.read(runs().take(MAX_LINES))?;
    }
    let mut controls = Vec::new();
    for run in runs().filter(|run| !screen.text(*run).is_empty()) {
        let is_known = names.known(run).is_some();
        let phrases = if is_a_part && !is_known { names.phrases(run, &target.text) } else { Vec::new() };
        let pieces = match phrases.is_empty() {
            true => names.pieces(run),
            false => phrases.into_iter().map(|area| (target.text.clone(), area)).collect(),
        };
        for (text, area) in pieces {
            let mut control = Control::with_text(screen, area, run, text);
            control.seen.kind =
                if is_a_part && area.width() * 5 < run.width() * 4 { target.kind } else { control.seen.kind };
            controls.push(control);
        }
    }
    // A placeholder may have the same word as a menu or a button.
    let is_a_placeholder = |it: &Control| {
        screen.is_faint(it.area)
            && screen.field_around(it.area).is_some_and(|field| field.height() < 4 * screen.layout.em)
    };
    if controls.iter().any(|it| it.seen.text == target.text && !screen.is_faint(it.area))
        && target.look_alikes.is_empty()
    {
        controls.retain(|it| !is_a_placeholder(it));
    }
    // OCR is unreliable for a single letter or digit, so that is matched by shape, which works if the font is the same.
    let is_alone = |drawn: Area| !runs().any(|run| run.intersects(&drawn) && run.width() > drawn.width() + 2);
    let drawn = pictures(screen, target).into_iter().filter(|drawn| drawn.likeness >= SAME && is_alone(drawn.area));
    let drawn: Vec<Control> =
        drawn.map(|it| Control::with_text(screen, it.area, it.area, target.text.clone())).collect();
    controls.retain(|read| drawn.iter().all(|it| !it.area.intersects(&read.area) && read.seen.text != target.text));
    // OCR also reads icons as characters, and may read two icons as the same one. A real character keeps some
    // similarity to the recorded shape in any font.
    if let Some(shape) = Shape::read(&target.shape) {
        controls.retain(|read| read.seen.text != target.text || screen.likeness(&shape, read.area) >= SAME_LETTER);
    }
    controls.extend(drawn);
    // The two halves of a wrapped label are one control.
    let mut whole: Vec<Control> = Vec::new();
    for control in controls {
        let is_half = |it: &Control| {
            normalize_for_ocr(&screen.text(it.area)).len() + 1 < normalize_for_ocr(&it.seen.text).len()
                && !screen.text(it.area).is_empty()
        };
        let is_other_half = |other: &&mut Control| {
            other.seen.text == control.seen.text
                && gap(other.area, control.area) <= screen.layout.ems(2.5)
                && is_half(other)
        };
        match whole.iter_mut().filter(|_| is_half(&control)).find(is_other_half) {
            Some(other) => other.area = other.area.union(&control.area),
            None => whole.push(control),
        }
    }
    Ok(whole)
}

fn fields(names: &KnownTexts, target: &PixelTarget, boxes: &[Area]) -> Result<Vec<Control>, OcrError> {
    let (screen, layout) = (names.screen, &names.screen.layout);
    let labelled = |side: Option<Side>| -> Result<Vec<Control>, OcrError> {
        let control = |field: &Area| {
            let side = side.or_else(|| layout.caption_side(*field)).filter(|_| !target.label.is_empty());
            let caption = side.and_then(|side| layout.caption(*field, side)).map(|(run, _)| run);
            let mut control = Control { caption, ..Control::new(target.kind(), layout.without_buttons(*field)) };
            control.seen.side = side;
            control
        };
        let mut controls: Vec<Control> = boxes.iter().map(control).collect();
        // A field with a focus ring or with buttons is found more than once. The smallest comes first.
        let all = controls.clone();
        let repeats = |own: &Control, other: &Control| {
            own.caption.is_some() && other.caption == own.caption && share_in(other.area, own.area) > 0.5
        };
        controls = (0..)
            .zip(controls)
            .filter(|(at, own)| !all[..*at].iter().any(|other| repeats(own, other)))
            .map(|it| it.1)
            .collect();
        names.look_for(&target.label, controls.iter().filter_map(|control| control.caption))?;
        controls
            .iter_mut()
            .for_each(|it| it.seen.label = it.caption.map(|run| label_in(names, run, target)).unwrap_or_default());
        Ok(controls)
    };
    let mut controls = labelled(target.side)?;
    if target.side.is_some() && !controls.iter().any(|control| control.seen.label == target.label) {
        controls = labelled(None)?;
    }
    if target.text.is_empty() {
        return Ok(controls);
    }

    // A placeholder certainly belongs to its field, whereas the text above the field may be a heading.
    screen.read(controls.iter().filter_map(|control| prompt(screen, control.area)))?;
    controls
        .iter_mut()
        .for_each(|it| it.seen.text = prompt(screen, it.area).map(|run| names.of(run)).unwrap_or_default());
    names.look_for(&target.label, layout.runs.iter().copied())?;
    let is_label_left = layout.runs.iter().any(|run| names.known(*run) == Some(&target.label));
    let is_prompted = controls.iter().any(|control| control.seen.text == target.text);
    for Control { seen, area, .. } in controls.iter_mut().filter(|_| !target.label.is_empty()) {
        // Text that is neither faint like a placeholder nor known from the recording may have been
        // typed into the field.
        let was_there = |run: Area| screen.is_faint(run) || names.known(run).is_some();
        let is_anothers = seen.text != target.text && prompt(screen, *area).is_some_and(was_there);
        if seen.text == target.text && is_label_left {
            seen.label.clone_from(&target.label);
        } else if seen.label == target.label && (is_anothers || is_prompted) {
            seen.label.clear();
        }
    }
    Ok(controls)
}

/// Extracts the label from a line of text, because a label may have merged with the text next to it.
fn label_in(names: &KnownTexts, run: Area, target: &PixelTarget) -> String {
    let mut pieces = names.pieces(run).into_iter().map(|(text, _)| text);
    if target.side == Some(Side::Left) { pieces.next_back() } else { pieces.next() }.unwrap_or_default()
}

/// The first text in a field.
pub fn prompt(screen: &Screen, field: Area) -> Option<Area> {
    screen
        .layout
        .runs_in(field)
        .filter(|run| run.width() >= screen.layout.em)
        .min_by_key(|run| (run.min.y / screen.layout.em, run.min.x))
}

/// The area above each horizontal line that could be an underlined input. Frame edges and text underlines are skipped.
pub fn lines_to_type_on(screen: &Screen) -> Vec<Area> {
    let layout = &screen.layout;
    let is_free = |line: &&Area| {
        let is_its_side = |frame: &Area| {
            shared_columns(*frame, **line) > 0
                && [frame.min.y, frame.max.y].iter().any(|y| (y - line.center().y).abs() <= 3)
        };
        let is_underlined = |run: &Area| run.inflate(layout.em, layout.em / 2).contains_box(line);
        line.width() >= layout.ems(5.0)
            && !layout.frames.iter().any(is_its_side)
            && !layout.runs.iter().any(is_underlined)
    };
    let height = layout.ems(2.2);
    layout
        .lines
        .iter()
        .filter(is_free)
        .map(|line| area(line.min.x, line.min.y - height, line.width(), height))
        .collect()
}

fn checkboxes(names: &KnownTexts, target: &PixelTarget) -> Result<Vec<Control>, OcrError> {
    let layout = &names.screen.layout;
    let control = |mark: &Area| {
        let caption = layout.caption(*mark, Side::Right).filter(|_| !target.label.is_empty()).map(|(run, _)| run);
        Control { caption, ..Control::new(PixelKind::Checkbox, *mark) }
    };
    let mut controls: Vec<Control> = layout.marks.iter().map(control).collect();
    names.look_for(&target.label, controls.iter().filter_map(|control| control.caption))?;
    controls
        .iter_mut()
        .for_each(|it| it.seen.label = it.caption.map(|run| label_in(names, run, target)).unwrap_or_default());
    // A mark's outline may be blurred or half invisible, so that it was taken for the first letter of its label.
    if !target.label.is_empty() && !controls.iter().any(|control| control.seen.label == target.label) {
        names.look_for(&target.label, layout.runs.iter().copied())?;
        for run in layout.runs.iter().filter(|run| names.known(**run) == Some(&target.label)) {
            let words = names.phrases(*run, &target.label).first().map_or(run.min.x, |words| words.min.x);
            let seen = PixelTarget { kind: target.kind, label: target.label.clone(), ..PixelTarget::default() };
            let mark = layout.unclear_mark_before(*run, words);
            controls.extend(mark.map(|mark| Control {
                seen,
                caption: Some(*run),
                ..Control::new(PixelKind::Checkbox, mark)
            }));
        }
    }
    Ok(controls)
}

fn expanders(names: &KnownTexts, target: &PixelTarget) -> Result<Vec<Control>, OcrError> {
    let layout = &names.screen.layout;
    names.look_for(&target.label, layout.runs.iter().copied())?;
    let control = |run: &Area| {
        let words = names.phrases(*run, &target.label).first().map_or(run.min.x, |words| words.min.x);
        let expander = expander_before(layout, Area::new((words, run.min.y).into(), run.max))?;
        let mut control = Control { caption: Some(*run), ..Control::new(PixelKind::Expander, expander) };
        control.seen.label.clone_from(&target.label);
        Some(control)
    };
    Ok(layout.runs.iter().filter(|run| names.known(**run) == Some(&target.label)).filter_map(control).collect())
}

/// Finds the values for the target's label: the field or text after each line that is the label or starts with it.
fn values(names: &KnownTexts, target: &PixelTarget) -> Result<Vec<Control>, OcrError> {
    let (screen, layout) = (names.screen, &names.screen.layout);
    let mut controls = fields(names, target, &layout.fields)?;
    controls.retain(|field| field.seen.label == target.label);
    screen.read(layout.runs.iter().copied().take(MAX_LINES))?;
    for run in layout.runs.iter().copied() {
        let is_after = |other: &&Area| {
            layout.caption(**other, target.side.unwrap_or(Side::Left)).is_some_and(|(its, _)| its == run)
        };
        let value = match names.phrases(run, &target.label).first() {
            _ if controls.iter().any(|field| field.caption == Some(run)) => None,
            _ if names.known(run) == Some(&target.label) => layout.nearest(run).iter().take(12).find(is_after).copied(),
            Some(label) if label.min.x <= run.min.x + layout.em => {
                Some(Area::new((label.max.x + 1, run.min.y).into(), run.max))
            }
            _ => None,
        };
        let mut control = value
            .filter(|value| !value.is_empty())
            .map(|value| Control { caption: Some(run), ..Control::new(PixelKind::Value, value) });
        control.iter_mut().for_each(|control| control.seen.label.clone_from(&target.label));
        controls.extend(control);
    }
    Ok(controls)
}

/// Finds the drawings that resemble the target, most similar first.
fn pictures(screen: &Screen, target: &PixelTarget) -> Vec<Control> {
    let Some(shape) = Shape::read(&target.shape) else { return Vec::new() };
    let (layout, recorded) = (&screen.layout, target.rect.map(restored));
    let growth = target.scale.map_or(1.0, |scale| screen.scale() / scale);
    let fits = |drawn: &Area| {
        recorded
            .is_none_or(|then| (0.45..=2.2).contains(&(f64::from(drawn.height()) / f64::from(then.height()) / growth)))
    };
    let rivals: Vec<Shape> = target.look_alikes.iter().filter_map(|other| Shape::read(&other.shape)).collect();
    let judge = |drawn: Area| {
        let likeness = screen.likeness(&shape, drawn);
        let is_anothers = likeness >= SAME && rivals.iter().any(|rival| screen.likeness(rival, drawn) > likeness);
        Control {
            likeness: if is_anothers { SAME - 0.01 } else { likeness },
            ..Control::new(PixelKind::Picture, drawn)
        }
    };
    let sites = layout.blobs.iter().chain(&layout.runs).chain(&layout.frames).copied();
    let mut found: Vec<Control> = sites.filter(fits).map(judge).collect();
    if let Some(then) =
        recorded.filter(|_| !found.iter().any(|control| control.likeness >= SAME)).map(|then| then.to_f64())
    {
        for growth in [growth, 1.0, growth * 1.12, growth / 1.12, growth * 1.25, growth / 1.25] {
            found.extend(
                shape.sites(&screen.layout.grey, then.width() * growth, then.height() * growth).into_iter().map(judge),
            );
        }
    }
    found.sort_by(|a, b| b.likeness.total_cmp(&a.likeness));
    // An icon has the same size throughout a screen, so a weaker match of another size is probably a letter.
    if let Some((best, size)) = found.first().map(|best| (best.likeness, best.area.height())) {
        let is_another =
            |other: &&mut Control| other.likeness < best - 0.04 && (other.area.height() - size).abs() * 7 > size;
        found.iter_mut().filter(is_another).for_each(|other| other.likeness = other.likeness.min(SAME - 0.01));
    }
    let mut distinct: Vec<Control> = Vec::new();
    for control in found.into_iter().filter(|control| control.likeness >= 0.4) {
        if !distinct.iter().any(|known| known.area.intersects(&control.area)) {
            distinct.push(control);
        }
    }
    distinct
}
