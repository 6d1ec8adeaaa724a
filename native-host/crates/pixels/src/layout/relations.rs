//! Finds the captions, rows and titles of controls from their positions alone.

use surefoot_core::pixels::Side;

use super::{Layout, expander_among, pieces};
use crate::space::{Area, centre, gap, share_in, shared_columns, shared_rows};

impl Layout {
    pub fn runs_in(&self, frame: Area) -> impl Iterator<Item = Area> + Clone {
        self.runs.iter().copied().filter(move |run| share_in(*run, frame) > 0.8)
    }

    /// The frames around something, innermost first.
    pub fn frames_around(&self, thing: Area) -> impl Iterator<Item = Area> {
        self.frames.iter().copied().filter(move |frame| *frame != thing && share_in(thing, *frame) > 0.9)
    }

    /// The frame that encloses only this text or icon, such as the border of a button or a cell.
    pub fn own_frame(&self, thing: Area) -> Option<Area> {
        let frame = self.frames_around(thing).next()?;
        let is_company = |run: &Area| !run.intersects(&thing) && run.width() > 2 * self.em;
        (frame.height() <= 5 * self.em && !self.runs_in(frame).any(|run| is_company(&run))).then_some(frame)
    }

    /// A field without the arrow of a combo box or the plus and minus of a spin box at its end.
    pub fn without_buttons(&self, field: Area) -> Area {
        let side = field.height().min(self.ems(3.5));
        let is_a_button = |run: &Area| {
            let (middle, around) = (field.max.x - side / 2, run.inflate(2, 2));
            run.width().max(run.height()) <= self.ems(1.6)
                && (run.center().x - middle).abs() <= self.em / 2
                && expander_among(self, &pieces(&self.grey, around), around).is_some()
        };
        let count = match self.runs_in(field).find(is_a_button) {
            Some(sign) if (sign.width() - sign.height()).abs() <= 1 && field.width() > 3 * side => 2,
            sign => i32::from(sign.is_some() && field.width() > 2 * side),
        };
        Area::new(field.min, (field.max.x - count * side, field.max.y).into())
    }

    /// Whether a text runs into the side of its pane or column, so that its end may be hidden.
    pub fn is_cut_off(&self, run: Area) -> bool {
        let is_a_line = |x: i32| {
            run.inflate(0, self.em / 2)
                .y_range()
                .all(|y| (self.grey.at(x + 1, y) - self.grey.at(x - 1, y)).abs() >= 20 || run.y_range().contains(&y))
        };
        (run.max.x - 1..run.max.x + 3).any(is_a_line)
    }

    /// The icon of a toolbar button that has this caption.
    pub fn icon_above(&self, caption: Area) -> Option<Area> {
        let is_its_own = |icon: &Area| {
            (self.ems(0.85).max(13)..=self.ems(4.5)).contains(&icon.height())
                && icon.width() * 10 <= icon.height() * 14
                && icon.width() * 10 >= icon.height() * 6
                && (icon.center().x - caption.center().x).abs() <= self.ems(0.4)
                && (0..=self.ems(1.5)).contains(&(caption.min.y - icon.max.y))
        };
        let icon = self.runs.iter().chain(&self.marks).copied().find(is_its_own)?;
        let is_a_divider = |line: &Area| {
            line.inflate(-2, 0).x_range().contains(&(caption.min.x - self.em))
                && (icon.max.y..caption.min.y).contains(&line.center().y)
        };
        (caption.height() <= self.ems(1.5) && caption.width() >= self.em && !self.lines.iter().any(is_a_divider))
            .then_some(icon)
    }

    /// The box of whatever of a mark's size is drawn just before the words of a line, which begin at `words`.
    pub fn unclear_mark_before(&self, run: Area, words: i32) -> Option<Area> {
        let (y, half) = (run.center().y, self.ems(0.85));
        let part = Area::new((words - self.ems(2.6), y - half).into(), (words - 1, y + half + 1).into());
        let is_whole = |piece: &Area| piece.min.x > part.min.x && piece.area() > 3;
        let drawn = pieces(&self.grey, part).into_iter().filter(is_whole).reduce(|all, it| all.union(&it))?;
        let side = drawn.width().max(drawn.height());
        let is_a_mark = side >= (self.em * 3 / 5).max(8) && (drawn.width() - drawn.height()).abs() * 3 <= side;
        is_a_mark.then(|| Area::new(drawn.min, drawn.min + euclid::vec2(side, side)))
    }

    /// The text on the given side that labels a field or a checkbox, and its distance from that control.
    pub fn caption(&self, control: Area, side: Side) -> Option<(Area, i32)> {
        let line = (centre(control).y).min(f64::from(control.min.y + self.ems(1.5)));
        let is_level = |run: Area| {
            (centre(run).y - line).abs() <= f64::from(self.em) || (centre(run).y - centre(control).y).abs() <= 4.0
        };
        let distance = |run: Area| match side {
            Side::Left => (is_level(run) && run.max.x <= control.min.x + 2).then_some(control.min.x - run.max.x),
            Side::Right => (is_level(run) && run.min.x >= control.max.x - 2).then_some(run.min.x - control.max.x),
            Side::Above => {
                let is_aligned = (run.min.x - control.min.x).abs() <= self.ems(2.0);
                (is_aligned && run.center().y <= control.min.y + 3).then_some(control.min.y - run.max.y)
            }
        };
        let farthest = self.ems(match side {
            Side::Left => 30.0,
            Side::Right => 4.0,
            Side::Above => 2.2,
        });
        // The asterisk of a required field, or a help icon, is no caption.
        let is_a_speck = |run: &Area| run.width() * 10 < self.em * 9 && side != Side::Right;
        let each = self.runs.iter().filter(|run| !is_a_speck(run)).filter_map(|run| Some((*run, distance(*run)?)));
        let (run, distance) = each.min_by_key(|(_, distance)| *distance).filter(|(_, gap)| *gap <= farthest)?;
        // If a label has a hint below it, take the first line.
        let is_over = |other: &Area| {
            side == Side::Left && shared_columns(*other, run) > 0 && other.max.x <= control.min.x && is_level(*other)
        };
        let run = self.runs.iter().copied().find(is_over).unwrap_or(run);
        let span = run.union(&control);
        let is_between = |other: &Area| {
            !other.intersects(&control.inflate(-2, -2))
                && share_in(run, *other) < 0.5
                && match side {
                    Side::Above => shared_columns(*other, run) > 0 && span.y_range().contains(&other.center().y),
                    _ => shared_rows(*other, run) > 2 && span.x_range().contains(&other.center().x),
                }
        };
        let is_blocked = self.fields.iter().chain(&self.marks).any(is_between);
        let is_apart = self.is_on_other_background(run, control, side, distance);
        // The cell above another holds data, and is no label.
        let is_a_cell = |frame: Area| {
            self.fields.contains(&frame) && (frame.width() - control.width()).abs() <= 3 && gap(frame, control) <= 3
        };
        let is_data =
            side == Side::Above && self.own_frame(run).is_some_and(is_a_cell) && self.runs_in(control).next().is_some();
        (!is_blocked && !is_apart && !is_data && self.may_label(run, control)).then_some((run, distance))
    }

    /// Whether the text is on a different background from the control: behind a dialog, in a side menu, or on a bar
    /// that extends past the control.
    fn is_on_other_background(&self, run: Area, control: Area, side: Side, distance: i32) -> bool {
        let differs = |x: i32, y: i32| (self.grey.background_and_foreground(run).0 - self.grey.at(x, y)).abs() > 40;
        let differs_at = |x: i32| differs(x, control.center().y);
        let past = control.max.x + self.em;
        match side {
            Side::Left => distance > 3 * self.em && differs_at(control.min.x - 5),
            Side::Above => differs_at(control.min.x - 5) && differs_at(past) && !differs(past, run.min.y - 1),
            Side::Right => false,
        }
    }

    /// The side on which a reader would look for this field's caption.
    pub fn caption_side(&self, field: Area) -> Option<Side> {
        // A hint under one field is not the caption of the next.
        let is_a_hint = |(run, distance): &(Area, i32)| {
            let is_over = |other: &&Area| shared_columns(**other, *run) > 0 && other.max.y <= run.min.y + 2;
            self.fields.iter().filter(is_over).any(|other| run.min.y - other.max.y < *distance)
        };
        let above = self.caption(field, Side::Above).filter(|caption| !is_a_hint(caption));
        match (self.caption(field, Side::Left), above) {
            (Some((left, near)), Some((above, over))) => {
                let votes = |side, run: Area| {
                    let is_alike = |other: &&Area| {
                        self.caption(**other, side).is_some_and(|(theirs, _)| {
                            let by = (theirs.center().y - other.center().y) - (run.center().y - field.center().y);
                            by.abs() <= self.em / 3 && (theirs.height() - run.height()).abs() <= self.em / 3
                        })
                    };
                    self.fields.iter().filter(|other| gap(**other, field) <= 20 * self.em).filter(is_alike).count()
                };
                // A form labels all of its fields on the same side, so the nearby fields decide.
                let is_left = match votes(Side::Left, left).cmp(&votes(Side::Above, above)) {
                    std::cmp::Ordering::Equal => near <= 3 * over.max(self.em / 2),
                    order => order.is_gt(),
                };
                Some(if is_left { Side::Left } else { Side::Above })
            }
            (Some(_), None) => Some(Side::Left),
            (None, Some(_)) => Some(Side::Above),
            (None, None) => self.has_a_unit(field).then_some(Side::Right),
        }
    }

    /// Whether a small field has a text just after it.
    pub fn has_a_unit(&self, field: Area) -> bool {
        let is_a_unit = |(run, gap): (Area, i32)| gap <= self.ems(1.3) && self.own_frame(run).is_none();
        field.width() <= 10 * self.em && self.caption(field, Side::Right).is_some_and(is_a_unit)
    }

    pub fn stands_beside_a_control(&self, run: Area) -> bool {
        self.captions(run, &self.fields, Side::Left) || self.captions(run, &self.marks, Side::Right)
    }

    pub fn stands_above_a_field(&self, run: Area) -> bool {
        self.captions(run, &self.fields, Side::Above)
    }

    /// Whether the text is the content of a labelled field. A title bar looks like a field, but spans its whole panel.
    pub fn is_typed(&self, run: Area) -> bool {
        let Some(field) = self.own_frame(run).filter(|frame| self.fields.contains(frame)) else { return false };
        let is_its_label = |(label, _): (Area, i32)| {
            let holds_both = |panel: Area| share_in(label, panel) > 0.9 && field.width() < panel.width() - self.em;
            self.frames_around(field).next().is_none_or(holds_both)
        };
        [Side::Left, Side::Above].into_iter().filter_map(|side| self.caption(field, side)).any(is_its_label)
    }

    fn captions(&self, run: Area, controls: &[Area], side: Side) -> bool {
        let mut near = controls
            .iter()
            .filter(|control| shared_rows(**control, run) > if side == Side::Above { -3 * self.em } else { 0 });
        near.any(|control| self.caption(*control, side).is_some_and(|(its, _)| its == run))
    }

    /// Whether the text can label the control. Text in a separate box cannot, unless the boxes adjoin like table cells.
    fn may_label(&self, run: Area, control: Area) -> bool {
        let Some(frame) = self.frames_around(run).next().filter(|frame| share_in(control, *frame) < 0.9) else {
            return true;
        };
        self.frames_around(control)
            .take(1)
            .chain([control])
            .any(|own| gap(own, frame) <= 4 && !own.contains_box(&frame))
    }

    /// The texts in the same row as a control, from left to right. The similar controls in `alike` limit the row.
    pub fn level_with(&self, control: Area, alike: &[Area]) -> Vec<Area> {
        let off = |a: Area, b: Area| (centre(a).y - centre(b).y).abs();
        let reach = f64::from(self.ems(1.15).max(control.height() / 2));
        let others = || alike.iter().filter(|other| **other != control);
        let is_shared = others().any(|other| off(*other, control) < f64::from(self.em));
        let panel = self.panel(control);
        let is_its_own = |run: &Area| {
            let is_nearer =
                |other: &Area| shared_columns(*other, control) > 0 && off(*run, *other) < off(*run, control);
            off(*run, control) <= reach
                && !run.intersects(&control)
                && panel.is_none_or(|panel| share_in(*run, panel) > 0.5)
                && !others().any(is_nearer)
        };
        let mut runs: Vec<Area> = self.runs.iter().copied().filter(is_its_own).collect();
        runs.sort_by_key(|run| (run.min.x / (2 * self.em), run.min.y));
        // Keep only text that has a counterpart in most other rows. This drops a side menu that is level by chance.
        let column: Vec<&Area> = others().filter(|other| shared_columns(**other, control) > 0).take(12).collect();
        runs.retain(|run| {
            let has_its_like = |other: &&&Area| {
                let there = run.translate(euclid::vec2(0, other.center().y - control.center().y));
                self.runs.iter().any(|theirs| shared_columns(*theirs, there) > 0 && off(*theirs, there) <= reach / 3.5)
            };
            column.iter().filter(has_its_like).count() * 5 >= column.len() * 3
        });
        let has_one_before = runs.iter().any(|run| run.max.x <= control.min.x);
        if is_shared && has_one_before && panel.is_none_or(|panel| others().any(|other| share_in(*other, panel) > 0.5))
        {
            runs.retain(|run| run.max.x <= control.min.x && !alike.iter().any(|other| other.intersects(run)));
            runs.drain(..runs.len().saturating_sub(1));
        }
        runs
    }

    /// The card or window that holds a control and other text. Table cells do not count.
    pub fn panel(&self, control: Area) -> Option<Area> {
        self.frames_around(control).find(|frame| {
            let is_a_cell = self.frames.iter().any(|other| {
                other != frame
                    && (other.height() - frame.height()).abs() <= 2
                    && shared_columns(*other, *frame).abs() <= 4
                    && shared_rows(*other, *frame) > frame.height() / 2
            });
            !is_a_cell && self.runs_in(*frame).any(|run| !run.intersects(&control))
        })
    }

    /// The text above a control that may be its title, likeliest first. `span` is the control with its caption.
    pub fn titles(&self, span: Area) -> Vec<Area> {
        let panel = self.panel(span).map(|panel| panel.inflate(0, self.em));
        let line = self.with_preceding_boxes(span);
        let cost = |run: &Area| {
            let aside = (-shared_columns(*run, line)).max(0) + (-shared_columns(*run, span)).max(0) / 30;
            let is_in_panel = panel.is_some_and(|panel| share_in(*run, panel) > 0.5);
            span.min.y - run.max.y
                + if is_in_panel { aside / 4 } else { 3 * aside + i32::from(panel.is_some()) * 8 * self.em }
        };
        let is_a_title = |run: &Area| {
            run.center().y < span.min.y
                && run.min.x < span.max.x + 2 * self.em
                && run.width() >= self.em
                && self.own_frame(*run).is_none_or(|frame| {
                    frame.width() >= span.width() + 4 * self.em && !self.fields.contains(&frame)
                        || frame.width() > 20 * self.em
                })
        };
        let mut titles: Vec<Area> = self.runs.iter().copied().filter(is_a_title).collect();
        titles.sort_by_key(cost);
        titles
    }

    /// The box around a control and the boxes just before it on its line. Such a group has its title above the first.
    fn with_preceding_boxes(&self, control: Area) -> Area {
        let own = self.own_frame(control).unwrap_or(control);
        let before = |line: &Area| {
            let is_next = |frame: &&Area| {
                (frame.height() - own.height()).abs() <= self.em / 2
                    && shared_rows(**frame, own) * 2 > own.height()
                    && (-1..=3 * self.em).contains(&(line.min.x - frame.max.x))
            };
            self.frames.iter().find(is_next).map(|frame| frame.union(line))
        };
        std::iter::successors(Some(own), before).last().unwrap_or(own)
    }

    /// The text around something, nearest first.
    pub fn nearest(&self, thing: Area) -> Vec<Area> {
        let mut runs: Vec<Area> =
            self.runs.iter().copied().filter(|run| !run.intersects(&thing) && run.width() >= self.em * 3 / 2).collect();
        runs.sort_by_key(|run| gap(*run, thing));
        runs
    }
}
