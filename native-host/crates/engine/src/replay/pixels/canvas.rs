//! Chooses the surface that a pixel step acts on, and finds its canvas if the surface is in a page.

use std::sync::Arc;

use surefoot_base::outcome::{Failure, Heal};
use surefoot_base::settings::ScreenChoice;
use surefoot_core::probe::{Aim, InspectOptions, Need, Purpose};
use surefoot_core::selector::Selector;
use surefoot_core::target::Target;
use surefoot_desktop::unusable;
use surefoot_driver::BrowserError;
use tokio::time::{Instant, sleep};

use super::PixelStepRun;
use crate::heal::TargetFinder;
use crate::replay::ready::{self, Halt};
use crate::replay::surface::{CAPTURE_INTERVAL, Surface};
use crate::replay::{element, origins};

impl<'t, 'a: 't> PixelStepRun<'t, 'a> {
    /// Fails if the step would type a secret into a page on the wrong origin. Call this before giving input.
    pub async fn check_origin(&self, surface: &Surface<'_>) -> Result<(), Failure> {
        let (Surface::Page { tab, .. }, true) = (surface, self.replay.types_a_secret(self.step)) else { return Ok(()) };
        // A step without a target may follow a navigation, which has replaced the canvas's document.
        let of_canvas = match &self.replay.pixels.document {
            Some(document) => document.view().await.ok(),
            None => None,
        };
        let origin = match of_canvas {
            Some(view) => view.origin,
            None => tab.top().await?.view().await?.origin,
        };
        match &self.replay.plan.screen {
            // The user has named this web client as the screen.
            Some(ScreenChoice::Page(client)) if origins::of(client.as_str()) == origins::of(&origin) => Ok(()),
            _ => self.replay.origins_for(self.step).check(&origin),
        }
    }

    /// Returns the step's surface, or `None` if the step is optional and its canvas did not appear.
    pub async fn surface(&mut self, deadline: Instant) -> Result<Option<Surface<'a>>, Failure> {
        let (plan, last) = (self.replay.plan, self.replay.pixels.surface.clone());
        let element = self.step.action.target().map(|target| Target { pixels: None, ..target.clone() });
        let is_a_web_client = matches!(plan.screen, Some(ScreenChoice::Page(_)));
        let canvas = || Target { selectors: vec![Selector::css("canvas")], ..Target::default() };
        let element = match (element.filter(|element| *element != Target::default()), &self.replay.options.screen) {
            (Some(element), _) => Some(element),
            _ if self.step.action.target().is_none() && last.is_some() => return Ok(last),
            (None, Some(screen)) => return Ok(Some(Surface::Screen(Arc::clone(screen)))),
            (None, None) => is_a_web_client.then(canvas),
        };
        let tab = self.tab.ok_or(BrowserError::Closed)?;
        let page = |part| Some(Surface::Page { tab: tab.clone(), part, secrets: &plan.secrets });
        self.replay.pixels.document = None;
        let Some(element) = element else { return Ok(page(None)) };
        let inspect_options = InspectOptions {
            purpose: Purpose::Inspect,
            test_id_attributes: self.replay.options.settings.test_id_attributes.clone(),
        };
        let mut finder = TargetFinder::new(tab, &element, inspect_options, self.replay.options.heal_options);
        loop {
            let is_last = Instant::now() >= deadline;
            let look = async {
                let Some(located) = finder.look(is_last).await? else { return Ok(None) };
                let aim = Aim {
                    handle: located.handle(),
                    need: Need::Visible,
                    position: None,
                    through_controls: true,
                    nudge: None,
                };
                let seen = ready::bring_into_view(&located.place, &aim).await?;
                let heal = element::heal(&element, &located, &seen, finder.inspect_options()).await?;
                Ok(Some((heal, seen.rect, located.place.document)))
            };
            match look.await {
                Ok(Some((heal, part, document))) => {
                    let with_pixels = |target: Target| Target {
                        pixels: self.step.action.target().and_then(|own| own.pixels.clone()),
                        ..target
                    };
                    self.result.heal = heal
                        .map(|heal| Box::new(Heal { old: with_pixels(heal.old), new: with_pixels(heal.new), ..*heal }));
                    self.replay.pixels.canvas = Some((element.clone(), tab.mark()));
                    self.replay.pixels.document = Some(document);
                    return Ok(page(Some(part)));
                }
                Err(Halt::Failed(failure)) => return Err(*failure),
                _ if !is_last => sleep(CAPTURE_INTERVAL).await,
                _ if self.step.optional => return Ok(None),
                _ if is_a_web_client => return Err(unusable("is disconnected: its page shows no canvas")),
                // A remote desktop's web client removes its canvas when the connection drops.
                _ if self
                    .replay
                    .pixels
                    .canvas
                    .as_ref()
                    .is_some_and(|(was, since)| *was == element && !tab.has_navigated(since)) =>
                {
                    return Err(unusable("is disconnected: its canvas has left the page"));
                }
                _ => {
                    let failure = finder.failure();
                    return Err(Failure { message: format!("Its canvas is missing. {}", failure.message), ..failure });
                }
            }
        }
    }
}
