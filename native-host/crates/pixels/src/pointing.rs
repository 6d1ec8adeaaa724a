//! Determines which control a click or a drawn box refers to.

use surefoot_core::pixels::{PixelKind, Side};
use surefoot_core::words::is_volatile;

use crate::cells::Cell;
use crate::controls::{Control, lines_to_type_on, prompt};
use crate::layout::expander_before;
use crate::ocr::OcrError;
use crate::screen::{Line, Screen};
use crate::space::{Area, Spot, area, centre, gap, share_in, shared_columns, shared_rows};

/// Text with a lower OCR confidence is an icon, or is in a script that Tesseract was not configured for.
const LEGIBLE: f32 = 55.0;

#[derive(Clone, Copy, Debug)]
pub enum Pointer {
    Click(Spot),
    Box(Area),
}

impl Screen<'_> {
    pub(crate) fn control_at(&self, pointer: Pointer) -> Result<Option<Control>, OcrError> {
        let given = match pointer {
            Pointer::Box(given) => Some(given),
            Pointer::Click(spot) => self.around(spot),
        };
        let Some(given) = given else { return Ok(None) };
        if let Some(expander) = self.expander_in(given)? {
            return Ok(Some(expander));
        }
        let control = self.control_in(given)?;
        let is_boxed_too =
            |mark: &Area| matches!(pointer, Pointer::Box(_)) && share_in(*mark, given.inflate(2, 2)) > 0.6;
        let mark = control.as_ref().and_then(|it| self.mark_of(it.area)).filter(is_boxed_too);
        Ok(mark.map(|mark| self.checkbox(mark)).transpose()?.flatten().or(control))
    }

    /// The checkbox or radio button that has this label.
    pub(crate) fn mark_of(&self, label: Area) -> Option<Area> {
        let is_its_own = |mark: &Area| {
            let beside = self.layout.caption(*mark, Side::Right).filter(|(_, gap)| *gap <= self.layout.ems(1.2));
            beside.is_some_and(|(run, _)| run.intersects(&label)) && !self.looks_like_an_icon(*mark)
        };
        self.layout.marks.iter().copied().find(is_its_own)
    }

    /// The cell that is meant, unless the pointer is on something in it that has a name or a shape of its own.
    pub(crate) fn cell_at(&self, pointer: Pointer) -> Result<Option<Cell>, OcrError> {
        let spot = match pointer {
            Pointer::Box(given) => centre(given),
            Pointer::Click(spot) => spot,
        };
        let Some(cell) = Cell::at(self, spot) else { return Ok(None) };
        let (area, layout) = (cell.area(), &self.layout);
        let is_control = |it: &Area| area.inflate(-1, -1).contains_box(it) && it.height() > layout.em;
        let is_too_large = matches!(pointer, Pointer::Box(given) if given.height() > 2 * area.height());
        if is_too_large || cell.is_in_a_sheet(self)? {
            return Ok(Some(cell).filter(|_| !is_too_large));
        }
        let own: Vec<Area> = layout.runs_in(area.inflate(1, 3)).collect();
        self.read(own.iter().copied())?;
        let is_a_value = |run: &Area| self.legible(*run).is_some_and(|line| is_volatile(&line.text()));
        let holds_a_control = layout.frames.iter().any(|it| is_control(it) && it.width() < area.width() - layout.em)
            || layout.marks.iter().any(is_control);
        Ok((!holds_a_control && own.iter().all(is_a_value)).then_some(cell))
    }

    fn expander_in(&self, given: Area) -> Result<Option<Control>, OcrError> {
        let layout = &self.layout;
        let is_next = |run: &&Area| {
            shared_rows(**run, given) > 2
                && run.width() >= 2 * layout.em
                && (-layout.em..=layout.ems(5.0)).contains(&(run.min.x - given.max.x))
        };
        let next =
            layout.runs.iter().filter(is_next).min_by_key(|run| run.min.x).filter(|_| given.width() <= 3 * layout.em);
        let Some(run) = next.copied() else { return Ok(None) };
        self.read_until_sure([run])?;
        let Some(line) = self.legible(run) else { return Ok(None) };
        // The arrow of a combo box and the plus of a spin box have a frame of their own.
        let is_free = |it: &Area| layout.frames_around(*it).next().is_none_or(|frame| share_in(run, frame) > 0.5);
        let expander = line.area().and_then(|words| expander_before(layout, words));
        Ok(expander.filter(|it| it.intersects(&given) && is_free(it)).map(|expander| {
            let mut control = Control { caption: Some(run), ..Control::new(PixelKind::Expander, expander) };
            control.seen.label = line.text();
            control
        }))
    }

    /// A square icon passes for a mark by its outline. But a mark holds no more than a tick or a dot.
    pub(crate) fn looks_like_an_icon(&self, mark: Area) -> bool {
        let (inside, grey) = (mark.inflate(-2, -2), &self.layout.grey);
        let edges = |x: i32| inside.y_range().filter(|y| (grey.at(x, *y) - grey.at(x, y + 1)).abs() > 25).count();
        (mark.width() - mark.height()).abs() > 2 || edges(inside.center().x) > 6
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
        // A combo box is known by its label, wherever it is clicked.
        let has_the_arrow = |field: &Area| {
            let arrow = self.arrow_after(layout.without_buttons(*field));
            arrow.is_some_and(|arrow| gap(arrow, dot) <= layout.em) && layout.caption_side(*field).is_some()
        };
        let combo = layout.fields.iter().copied().filter(|field| gap(*field, dot) <= 3 * layout.em).find(has_the_arrow);
        combo.or(mark).or(icon).or(field.filter(is_labelled)).or(run).or(button).or(blob).or_else(line).or_else(nearest)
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
        let is_a_cell =
            |field: &&Area| Cell::at(self, centre(**field)).is_some_and(|it| share_in(it.area(), **field) > 0.75);
        if let Some(field) = layout.fields.iter().rfind(fills).filter(|field| text.is_none() || !is_a_cell(field)) {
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
        let is_its_caption = |run: &&Area| layout.icon_above(**run).is_some_and(|icon| icon.intersects(&drawn));
        if let Some(caption) = layout.runs.iter().find(is_its_caption) {
            self.read_until_sure([*caption])?;
            if let Some(line) = self.legible(*caption).filter(|line| line.text().chars().count() > 1) {
                return Ok(Some(Control::with_text(self, *caption, *caption, line.text())));
            }
        }
        let mut control = Control::new(PixelKind::Picture, drawn);
        control.seen.shape = self.shape(drawn).written();
        Ok((self.layout.grey.contrast(drawn) >= 12).then_some(control))
    }

    /// The line without its icons, or `None` if it is not legible text.
    pub(crate) fn legible(&self, run: Area) -> Option<Line> {
        let line = self.line(run).trimmed();
        let letters = |line: &Line| line.text().chars().filter(|letter| letter.is_alphanumeric()).count();
        let mean = line.mean_confidence();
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
        let text =
            |run: Option<Area>| run.and_then(|run| self.legible(run)).map(|line| line.text()).unwrap_or_default();
        let (mut side, mut caption, inside) = (None, None, prompt(self, field));
        // What stands before a field may turn out to be a drawing, such as a slider. Then its unit may name it.
        for each in
            self.layout.caption_side(field).into_iter().chain(self.layout.has_a_unit(field).then_some(Side::Right))
        {
            if text(caption).is_empty() {
                (side, caption) = (Some(each), self.layout.caption(field, each).map(|(run, _)| run));
                self.read_again(caption)?;
            }
        }
        self.read_until_sure(inside.filter(|run| self.is_faint(*run)))?;
        let mut control = Control { caption, ..Control::new(kind, self.layout.without_buttons(field)) };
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
    pub(crate) fn checkbox(&self, mark: Area) -> Result<Option<Control>, OcrError> {
        let beside = self.layout.caption(mark, Side::Right).filter(|(_, gap)| *gap <= self.layout.ems(1.6));
        self.read_until_sure(beside.map(|(run, _)| run))?;
        let (caption, label) = beside.and_then(|(run, _)| Some((run, self.legible(run)?.text()))).unzip();
        let inside = mark.inflate(-mark.width() * 3 / 10, -mark.height() * 3 / 10);
        let is_empty = self.layout.grey.contrast(inside) < 30 && !self.shape(mark).is_plain_colour();
        let mut control = Control { caption, ..Control::new(PixelKind::Checkbox, mark) };
        control.seen.label = label.unwrap_or_default();
        Ok((caption.is_some() || is_empty).then_some(control))
    }
}
