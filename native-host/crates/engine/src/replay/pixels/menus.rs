//! Chooses items in the menus and drop-down lists that a click opens. An item is searched for only in the popup that
//! has just appeared, never in what lies around it.

use std::sync::Arc;
use std::time::Duration;

use surefoot_base::outcome::Failure;
use surefoot_core::flow::MouseButton;
use surefoot_core::pixels::{PixelKind, PixelTarget};
use surefoot_matcher::{LEXICON, Rules};
use surefoot_pixels::space::{Area, Spot, area, centre};
use surefoot_pixels::{change, changed_regions, popups, windows};
use tokio::time::{Instant, sleep};

use super::PixelStepRun;
use crate::replay::surface::{PACE, Surface, SurfaceCapture};

/// Most menus open a submenu when the pointer rests on its item. Others need a click.
const TIME_TO_HOVER: Duration = Duration::from_millis(900);
/// How long an open popup is searched before it is scrolled, because it may still be drawn.
const TIME_TO_DRAW: Duration = Duration::from_millis(500);
const NOTCHES: i32 = 2;

impl PixelStepRun<'_, '_> {
    /// Chooses `items` in the menus that have opened since `before`. If that fails, the menus are closed again.
    pub async fn choose_items(
        &mut self,
        surface: &Surface<'_>,
        before: &SurfaceCapture,
        items: &[String],
    ) -> Result<(), Failure> {
        let chosen = self.walk(surface, before, items).await;
        if chosen.is_err() {
            for _ in items {
                let is_open = !popups(&before.whole, &surface.settled(None).await?.whole).is_empty();
                if is_open && self.require_keyboard(surface, before).await.is_ok() {
                    surface.chord(&["Escape"]).await?;
                }
            }
        }
        chosen
    }

    async fn walk(&mut self, surface: &Surface<'_>, before: &SurfaceCapture, items: &[String]) -> Result<(), Failure> {
        let deadline = Instant::now() + self.timeout;
        let (mut parents, mut opened) = (Vec::new(), None);
        for (index, item) in items.iter().enumerate() {
            let popup = match opened.take() {
                Some(popup) => Some(popup),
                None => self.next_popup(surface, before, &parents, deadline).await?,
            };
            let popup = popup.ok_or_else(|| {
                Failure::test(format!("No menu or list opened in which to choose \"{item}\"."))
                    .with_remedy("See whether the control is disabled.")
            })?;
            let (view, area) = self.item_in(surface, popup, item, deadline).await?;
            if change(&before.whole, &view.whole, Some(area), None).is_none()
                && self.aimed_at.is_none_or(|own| !own.intersects(&area))
            {
                return Err(Failure::test(format!("\"{item}\" is on the screen, but not in a menu that has opened.")));
            }
            parents.push(popup);
            // Some menus highlight an item only when the pointer moves within them.
            for by in [-3.0, 0.0] {
                surface.point(&view, Spot::new(centre(area).x + by, centre(area).y), None).await?;
                sleep(PACE).await;
            }
            if index + 1 < items.len() {
                opened = self.next_popup(surface, before, &parents, Instant::now() + TIME_TO_HOVER).await?;
            }
            if opened.is_none() {
                // A click on an item without a submenu would carry out its command.
                if index + 1 < items.len()
                    && !self.read(&view, move |screen| Ok(screen.has_a_submenu(popup, area))).await?
                {
                    return Err(Failure::test(format!("\"{item}\" has no submenu, so it was not clicked.")));
                }
                let view = surface.settled(None).await?;
                surface.click(&view, centre(area), MouseButton::Left, 1).await?;
                if index + 1 == items.len() {
                    self.wait_until_closed(surface, &view, popup, item).await?;
                }
            }
        }
        Ok(())
    }

    async fn next_popup(
        &mut self,
        surface: &Surface<'_>,
        before: &SurfaceCapture,
        parents: &[Area],
        deadline: Instant,
    ) -> Result<Option<Area>, Failure> {
        let began = Instant::now();
        loop {
            let (is_last, now) = (Instant::now() >= deadline, surface.settled(None).await?);
            let mut all = popups(&before.whole, &now.whole);
            let is_next = |popup: &Area| parents.last().is_none_or(|parent| parent.inflate(12, 0).intersects(popup));
            all.retain(|popup| is_next(popup) && !parents.iter().any(|parent| parent.contains(popup.center())));
            // A combo box that is pressed changes its own look too.
            let is_the_control = |popup: &Area| {
                self.aimed_at
                    .is_some_and(|own| popup.height() < 3 * own.height() / 2 + 24 && popup.contains(own.center()))
            };
            // A short list that opens right over its combo box looks like that too.
            let has_waited = began.elapsed() >= TIME_TO_DRAW;
            let largest = all
                .into_iter()
                .filter(|it| !is_the_control(it) || (has_waited && it.height() > 26))
                .max_by_key(Area::area);
            if largest.is_some() {
                return Ok(largest);
            }
            // A popup's border may be lost among the lines behind it. Then all that has changed there is searched.
            let is_new = |part: &Area| part.height() >= 30 && is_next(part) && !is_the_control(part);
            let [then, here] =
                [before, &now].map(|it| windows::only(&it.whole, &[area(0, 0, i32::MAX, i32::MAX)], parents));
            let changed = changed_regions(&then, &here).into_iter().filter(is_new).max_by_key(Area::area);
            if is_last || (changed.is_some() && has_waited) {
                return Ok(changed);
            }
        }
    }

    /// Finds an item in a popup, which is scrolled up and then down if the item is not in view.
    async fn item_in(
        &mut self,
        surface: &Surface<'_>,
        popup: Area,
        item: &str,
        deadline: Instant,
    ) -> Result<(SurfaceCapture, Area), Failure> {
        let (began, mut ways, mut last) = (Instant::now(), [-1, 1].into_iter().peekable(), None::<SurfaceCapture>);
        loop {
            let mut view = surface.settled(None).await?;
            view.frame = Arc::new(windows::only(&view.whole, &[popup.inflate(-2, -1)], &[]));
            let target = PixelTarget { kind: Some(PixelKind::Text), text: item.to_owned(), ..PixelTarget::default() };
            if let Some(area) = self
                .read(&view, move |screen| {
                    surefoot_pixels::find(screen, &target, Rules::new(LEXICON)).map(|it| it.found.map(|(area, _)| area))
                })
                .await?
            {
                return Ok((view, area));
            }
            if last.as_ref().is_some_and(|last| change(&last.frame, &view.frame, None, None).is_none()) {
                ways.next();
            }
            let Some(way) = ways.peek().filter(|_| Instant::now() < deadline) else {
                return Err(Failure::test(format!(
                    "The menu or list that opened does not have \"{item}\" exactly once."
                ))
                .with_remedy("If the item was renamed, change its text in the step."));
            };
            if began.elapsed() >= TIME_TO_DRAW {
                surface.point(&view, centre(popup), None).await?;
                last = Some(surface.settled(None).await?).map(|now| SurfaceCapture {
                    frame: Arc::new(windows::only(&now.whole, &[popup.inflate(-2, -1)], &[])),
                    ..now
                });
                for _ in 0..NOTCHES {
                    surface.wheel_tick(&view, centre(popup), 0, *way).await?;
                }
            }
        }
    }

    async fn wait_until_closed(
        &self,
        surface: &Surface<'_>,
        open: &SurfaceCapture,
        popup: Area,
        item: &str,
    ) -> Result<(), Failure> {
        let deadline = Instant::now() + self.timeout;
        while change(&open.whole, &surface.settled(None).await?.whole, Some(popup), None).is_none() {
            if Instant::now() >= deadline {
                return Err(Failure::test(format!("\"{item}\" was clicked, but its menu stayed as it was."))
                    .with_remedy("See whether the item is disabled."));
            }
        }
        Ok(())
    }
}
