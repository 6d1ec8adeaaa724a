//! Determines which control a click or a drawn box refers to.

use surefoot_core::pixels::{PixelKind, Side};

use crate::controls::{Control, lines_to_type_on, prompt};
use crate::ocr::OcrError;
use crate::screen::{Line, Screen};
use crate::space::{Area, Spot, area, gap, share_in, shared_columns};

/// Text with a lower OCR confidence is an icon, or is in a script that Tesseract was not configured for.
const LEGIBLE: f32 = 55.0;

#[derive(Clone, Copy, Debug)]
pub enum Pointer {
    Click(Spot),
    Box(Area),
}

impl Screen<'_> {
    pub(crate) fn control_at(&self, pointer: Pointer) -> Result<Option<Control>, OcrError> {
        match pointer {
            Pointer::Box(given) => self.control_in(given),
            Pointer::Click(spot) => self.around(spot).map_or(Ok(None), |given| self.control_in(given)),
        }
    }

    /// The box of the thing that was clicked. For a click on blank space, the box of the nearest thing.
    fn around(&self, spot: Spot) -> Option<Area> {
        let (layout, dot) = (&self.layout, area(spot.x as i32, spot.y as i32, 1, 1));
        let is_hit = |thing: &Area| thing.inflate(3, 3).contains_box(&dot);
        let frame = layout.frames_around(dot).next();
        let field = frame.filter(|frame| layout.fields.contains(frame));
        let is_labelled = |field: &Area| layout.caption_side(*field).is_some() || layout.runs_in(*field).count() <= 1;
        let blob = layout.blobs.iter().copied().filter(is_hit).min_by_key(|blob| gap(*blob, dot));
        let run = layout.runs.iter().copied().filter(is_hit).min_by_key(|run| gap(*run, dot));
        // An icon may stand in a line of text, or of other icons.
        let icon = blob.filter(|blob| {
            blob.width() * 10 <= blob.height() * 14
                && run.is_none_or(|run| {
                    self.read([run]).is_ok()
                        && !self.legible(run).is_some_and(|line| line.area().is_some_and(|text| is_hit(&text)))
                })
        });
        let button = frame.filter(|frame| frame.height() <= layout.ems(5.0) && layout.runs_in(*frame).count() == 1);
        let line =
            || lines_to_type_on(self).into_iter().find(|line| is_hit(line) && layout.caption_side(*line).is_some());
        let nearest = || layout.runs.iter().chain(&layout.blobs).copied().min_by_key(|thing| gap(*thing, dot));
        let mark = layout.marks.iter().copied().find(is_hit);
        mark.or(icon).or(field.filter(is_labelled)).or(run).or(button).or(blob).or_else(line).or_else(nearest)
    }

    fn control_in(&self, given: Area) -> Result<Option<Control>, OcrError> {
        let layout = &self.layout;
        let is_inside = |thing: &Area| share_in(*thing, given.inflate(2, 2)) > 0.6;
        let fills = |frame: &&Area| is_inside(frame) && share_in(given, **frame) > 0.3;
        let runs: Vec<Area> =
            layout.runs.iter().copied().filter(|run| run.intersects(&given.inflate(-1, -2))).collect();
        self.read_again(runs.iter().copied().take(4))?;
        let texts = runs.iter().filter_map(|run| Some((*run, self.words_in(*run, given)?)));
        let text =
            texts.max_by_key(|(_, words)| words.area().map(|area| area.height().min(layout.em * 2) * area.width()));

        let marks: Vec<Area> = layout.marks.iter().copied().filter(is_inside).collect();
        if let Some(field) = layout.fields.iter().rfind(fills) {
            let control = self.field(PixelKind::Field, *field)?;
            if !control.seen.wording().is_empty() || text.is_none() {
                return Ok(Some(control));
            }
        }
        if let ([mark], None) = (&marks[..], &text)
            && let Some(checkbox) = self.checkbox(*mark)?
        {
            return Ok(Some(checkbox));
        }
        // A link's underline is only as long as its text, whereas a line to type on is clearly longer.
        let written = text.as_ref().and_then(|(_, words)| words.area()).map_or(0, |area| area.width());
        let is_a_line = |line: &Area| {
            line.width() * 2 > written * 3
                && (line.max.y - given.max.y).abs() <= layout.em / 2
                && shared_columns(*line, given) * 10 >= line.width().max(given.width()) * 8
        };
        if let Some(line) = lines_to_type_on(self)
            .into_iter()
            .find(is_a_line)
            .filter(|_| !layout.frames.iter().any(|frame| fills(&frame)))
        {
            let control = self.field(PixelKind::Line, line)?;
            if !control.seen.wording().is_empty() {
                return Ok(Some(control));
            }
        }
        if let Some((run, words)) = text.filter(|_| runs.len() <= 4) {
            let is_whole = words.0.len() >= self.line(run).trimmed().0.len();
            let mut control =
                Control::with_text(self, words.area().filter(|_| !is_whole).unwrap_or(run), run, words.text());
            control.seen.kind = if is_whole { control.seen.kind } else { Some(PixelKind::Words) };
            if words.text().chars().count() == 1 {
                control.seen.shape = self.shape(control.area).written();
            }
            return Ok(Some(control));
        }
        let drawn = layout.blobs.iter().copied().filter(is_inside).reduce(|all, blob| all.union(&blob));
        let drawn = drawn.unwrap_or(given);
        let mut control = Control::new(PixelKind::Picture, drawn);
        control.seen.shape = self.shape(drawn).written();
        Ok((self.layout.grey.contrast(drawn) >= 12).then_some(control))
    }

    /// The line without its icons, or `None` if it is not legible text.
    fn legible(&self, run: Area) -> Option<Line> {
        let line = self.line(run).trimmed();
        let letters = |line: &Line| line.text().chars().filter(|letter| letter.is_alphanumeric()).count();
        let mean = line.0.iter().map(|word| word.confidence).sum::<f32>() / line.0.len().max(1) as f32;
        let is_squarish = run.width() * 10 <= run.height() * 15;
        let is_legible = match letters(&line) {
            0 => false,
            1 => {
                mean >= 80.0
                    && is_squarish
                    && run.height() <= self.layout.ems(1.2)
                    && (run.width() * 5 >= run.height() * 2 || line.text() == "1")
                    && line.text().chars().all(|letter| letter.is_ascii_digit() || letter.is_uppercase())
            }
            _ if is_squarish => mean >= 88.0,
            2 | 3 => mean >= 70.0,
            _ => mean >= LEGIBLE,
        };
        is_legible.then_some(line)
    }

    fn words_in(&self, run: Area, given: Area) -> Option<Line> {
        let mut words = self.legible(run)?.0;
        words.retain(|word| share_in(word.area, given.inflate(2, 2)) > 0.7);
        let words = Line(words).trimmed();
        let is_an_icon = words.area().is_some_and(|area| area.width() * 10 <= area.height() * 15)
            && words.confidence() < if words.text().chars().count() > 2 { 90.0 } else { 80.0 };
        (words.text().contains(char::is_alphanumeric) && !is_an_icon).then_some(words)
    }

    fn field(&self, kind: PixelKind, field: Area) -> Result<Control, OcrError> {
        let side = self.layout.caption_side(field);
        let (caption, inside) =
            (side.and_then(|side| self.layout.caption(field, side)).map(|(run, _)| run), prompt(self, field));
        self.read_again(caption.into_iter().chain(inside))?;
        let text =
            |run: Option<Area>| run.and_then(|run| self.legible(run)).map(|line| line.text()).unwrap_or_default();
        let mut control = Control { caption, ..Control::new(kind, field) };
        control.seen.label = text(caption);
        control.seen.side = side.filter(|_| !control.seen.label.is_empty());
        // A field's content is data and may be private, so only faint text, which is a placeholder, is recorded.
        control.seen.text = text(inside.filter(|run| self.is_faint(*run)));
        Ok(control)
    }

    pub(crate) fn is_faint(&self, run: Area) -> bool {
        let (paper, ink) = self.layout.grey.background_and_foreground(run);
        (paper - ink).abs() * 100 < 68 * if ink < paper { paper } else { 255 - paper }
    }

    /// Describes a checkbox, which must have a label or be empty. Returns `None` for a round or square icon.
    fn checkbox(&self, mark: Area) -> Result<Option<Control>, OcrError> {
        let beside = self.layout.caption(mark, Side::Right).filter(|(_, gap)| *gap <= self.layout.ems(1.6));
        self.read_again(beside.map(|(run, _)| run))?;
        let (caption, label) = beside.and_then(|(run, _)| Some((run, self.legible(run)?.text()))).unzip();
        let inside = mark.inflate(-mark.width() * 3 / 10, -mark.height() * 3 / 10);
        let is_empty = self.layout.grey.contrast(inside) < 30 && !self.shape(mark).is_plain_colour();
        let mut control = Control { caption, ..Control::new(PixelKind::Checkbox, mark) };
        control.seen.label = label.unwrap_or_default();
        Ok((caption.is_some() || is_empty).then_some(control))
    }
}
