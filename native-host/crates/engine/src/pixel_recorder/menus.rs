//! Records a click in a menu or a drop-down list as a part of the click that opened it. The way to a submenu is read
//! from the highlighted items, so it makes no difference whether the user clicked them or only rested on them.

use std::collections::VecDeque;
use std::sync::Arc;

use surefoot_base::outcome::Failure;
use surefoot_core::flow::{Action, InputAction, MouseButton, SelectOption, escape_variables};
use surefoot_core::geometry::Point;
use surefoot_core::pixels::PixelKind;
use surefoot_desktop::Frame;
use surefoot_pixels::space::{Area, Spot};
use surefoot_pixels::{Screen, change, popups, windows};

use super::state::{Glimpse, PixelRecorder};
use crate::scene::window_at;

/// How far a menu may be from the click that opened it, in pixels.
const REACH: i32 = 48;

impl PixelRecorder {
    /// The popups that lead from the last step's click to the one at `at`. It is empty if `at` is in none.
    pub(super) fn open_menus(&self, now: &Glimpse, at: Point) -> Result<Vec<Area>, Failure> {
        let (spot, Some((last, step))) = (Spot::new(at.x, at.y), self.last.as_ref().zip(self.steps.last())) else {
            return Ok(Vec::new());
        };
        let opens = matches!(&step.action, Action::Input(InputAction::Click { modifiers, .. }) if modifiers.is_empty());
        let mut all = if (opens || last.menu.is_some()) && last.area.is_some() {
            popups(&last.before.frame, &now.scene.frame)
        } else {
            Vec::new()
        };
        let clicked = Spot::new(last.at.x, last.at.y).to_i32();
        let own_height = last.area.map_or(0, |own| own.height());
        // A control that is pressed changes its own look too. But a short list may open right over its combo box.
        let is_elsewhere = (at.y - last.at.y).abs() > 8.0;
        let is_a_list = |it: &Area| is_elsewhere && it.to_f64().contains(spot) && it.height() > own_height.max(20) + 6;
        all.retain(|it| !it.contains(clicked) || it.height() >= 3 * own_height / 2 + 24 || is_a_list(it));
        let Some(mut chain) = all.iter().find(|it| it.to_f64().contains(spot)).map(|own| vec![*own]) else {
            return Ok(Vec::new());
        };
        let open = now.scene.windows(&self.ocr)?;
        if window_at(&open, spot)
            .is_some_and(|own| !own.is_among(&last.windows) && chain[0].inflate(16, 16).contains_box(&own.area))
        {
            return Ok(Vec::new());
        }
        let distance = |it: &Area| {
            (it.min.x - clicked.x).max(clicked.x - it.max.x).max(it.min.y - clicked.y).max(clicked.y - it.max.y).max(0)
        };
        // The pointer may have moved along a menu bar to another menu.
        let hangs_from_the_bar = |it: &Area| (0..=REACH / 2).contains(&(it.min.y - clicked.y));
        let is_the_root = |it: &&Area| distance(it) <= REACH || hangs_from_the_bar(it);
        let Some(root) = all.iter().filter(is_the_root).min_by_key(|it| distance(it)) else { return Ok(Vec::new()) };
        while chain[0] != *root {
            let parent = all.iter().filter(|it| !chain.contains(it) && it.inflate(12, 0).intersects(&chain[0]));
            match parent.min_by_key(|it| (it.center().x - root.center().x).abs()) {
                Some(parent) => chain.insert(0, *parent),
                None => return Ok(Vec::new()),
            }
        }
        Ok(
            if last
                .menu
                .as_ref()
                .is_none_or(|(known, _)| known.intersects(root) && (known.height() - root.height()).abs() <= 8)
            {
                chain
            } else {
                Vec::new()
            },
        )
    }

    /// Adds the items that lead to `at` to the last step. Returns false if one of them has no legible text.
    pub(super) fn choose_item(
        &mut self,
        history: &VecDeque<Glimpse>,
        menus: &[Area],
        at: Point,
    ) -> Result<bool, Failure> {
        let (Some(now), Some(last)) = (history.front().map(|it| &it.scene.frame), &self.last) else { return Ok(false) };
        let only = |frame: &Frame, menu: &Area| Arc::new(windows::only(frame, &[menu.inflate(-2, -1)], &[]));
        let mut items = Vec::new();
        for (level, menu) in (1..).zip(menus) {
            let shown = only(now, menu);
            let spot = match menus.get(level) {
                Some(submenu) => Screen::new(&shown, &self.ocr).parent_item(*submenu),
                None => Some(Spot::new(at.x, at.y)),
            };
            let Some(spot) = spot else { return Ok(false) };
            // The item is read where it was not highlighted yet, if the rest of its menu was the same then.
            let row = Area::new((menu.min.x + 4, spot.y as i32 - 3).into(), (menu.max.x - 4, spot.y as i32 + 3).into());
            let is_plain = |it: &&Glimpse| {
                let changed = surefoot_pixels::changed_regions(&only(&it.scene.frame, menu), &shown);
                let height: i32 = changed.iter().map(|it| it.height()).sum();
                let is_open = popups(&last.before.frame, &it.scene.frame).iter().any(|own| own.contains(row.center()));
                height <= 100 && is_open && change(&it.scene.frame, now, Some(row), None).is_some()
            };
            // One of these captures may show the highlight half drawn.
            let plain: Vec<Frame> =
                history.iter().take(6).filter(is_plain).take(3).map(|it| only(&it.scene.frame, menu)).collect();
            let mut readings = Vec::new();
            for frame in &plain {
                readings.extend(Screen::new(frame, &self.ocr).item_at(spot)?);
            }
            if readings.is_empty() {
                readings.extend(Screen::new(&shown, &self.ocr).item_at(spot)?);
            }
            let Some((text, _)) = readings.into_iter().max_by(|a, b| a.1.total_cmp(&b.1)) else { return Ok(false) };
            items.push(escape_variables(&text));
        }
        let opener = self.opener(menus[0])?;
        let (Some(last), Some(step)) = (self.last.as_mut(), self.steps.last_mut()) else { return Ok(false) };
        let Action::Input(InputAction::Click { button, position, target, .. }) = &opener else { return Ok(false) };
        let is_a_combo_box =
            target.pixels.as_ref().is_some_and(|it| it.kind() == PixelKind::Field && !it.label.is_empty());
        let (button, position, target) = (*button, *position, target.clone());
        let option = SelectOption { label: items.first().cloned(), ..SelectOption::default() };
        let select = Some(Action::select(vec![option], target.clone()))
            .filter(|_| is_a_combo_box && items.len() == 1 && button == MouseButton::Left);
        let click = Action::Input(InputAction::Click {
            button,
            modifiers: Vec::new(),
            position,
            hold: None,
            menu: items,
            target,
        });
        (step.action, last.fallback) = select.map_or((click.clone(), None), |select| (select, Some(click)));
        (last.menu, last.has_changed, last.time, step.effect) = (Some((menus[0], opener)), None, f64::MIN, None);
        Ok(true)
    }

    /// The click that opens this menu. It is on another word of the menu bar if the pointer has moved along that.
    fn opener(&mut self, menu: Area) -> Result<Action, Failure> {
        let (Some(last), Some(step)) = (&self.last, self.steps.last()) else {
            return Err(Failure::test("No menu is open."));
        };
        let own = last.menu.as_ref().map_or(&step.action, |(_, opener)| opener).clone();
        let is_under_it = last.area.is_none_or(|area| {
            (menu.min.x - REACH / 2..menu.max.x + REACH).contains(&area.center().x) && area.min.x - menu.min.x < REACH
        });
        let is_a_word = own.target().and_then(|it| it.pixels.as_ref()).is_some_and(|it| it.kind() == PixelKind::Text);
        let reaches_the_edge = menu.max.x + 4 >= last.before.frame.width() as i32;
        if is_under_it
            || !is_a_word
            || reaches_the_edge
            || !matches!(own, Action::Input(InputAction::Click { button: MouseButton::Left, .. }))
        {
            return Ok(own);
        }
        let at = Point { x: f64::from(menu.min.x + REACH / 3), y: last.at.y };
        let sighting =
            self.sight(&VecDeque::from([Glimpse { scene: last.before.clone(), step: 0, pointer: None }]), at)?;
        Ok(Action::click(self.pointed(sighting, at, false)?.target))
    }
}
