//! The surface that a pixel step captures and sends input to: a screen, a tab's viewport, or a canvas in a tab.

use std::sync::Arc;
use std::time::Duration;

use image::imageops::crop_imm;
use surefoot_base::keys::Chord;
use surefoot_base::outcome::Failure;
use surefoot_base::secrets::Secrets;
use surefoot_base::threads::blocking;
use surefoot_core::flow::MouseButton;
use surefoot_core::geometry::{Point, Rect};
use surefoot_desktop::{Frame, Input, Key, Screen, SystemWindow};
use surefoot_driver::Tab;
use surefoot_pixels::change;
use surefoot_pixels::space::{Area, Spot, stored};
use tokio::time::{Instant, sleep};

use crate::scene::OpenWindow;

/// The pause between two captures that are compared. A remote display needs some time to react to input.
pub const CAPTURE_INTERVAL: Duration = Duration::from_millis(80);
/// The pause between the events of a gesture. A remote program, or one that polls for input, misses faster events.
pub const PACE: Duration = Duration::from_millis(25);
/// The longest wait for the screen to settle, because some screens never do.
const LONGEST_WAIT: Duration = Duration::from_secs(2);
/// The symbols that need Shift on a US keyboard.
const SHIFTED: &str = "~!@#$%^&*()_+{}|:\"<>?";

#[derive(Clone)]
pub enum Surface<'a> {
    Screen(Arc<Screen>),
    /// `part` is a canvas in the viewport. Without it, the whole viewport is meant.
    Page {
        tab: Tab,
        part: Option<Rect>,
        secrets: &'a Secrets,
    },
}

/// A capture, and where it lies on its surface.
#[derive(Clone)]
pub struct SurfaceCapture {
    /// What is searched: the step's window alone, or else the same as `whole`.
    pub frame: Frame,
    pub whole: Frame,
    /// The step's window, and all that are open, if they have been looked for.
    pub window: Option<OpenWindow>,
    pub windows: Vec<OpenWindow>,
    /// For a capture of a tab, its box in the viewport, in CSS pixels.
    pub(super) place: Option<Rect>,
}

impl SurfaceCapture {
    fn new(frame: Frame, place: Option<Rect>) -> SurfaceCapture {
        SurfaceCapture { whole: Arc::clone(&frame), frame, window: None, windows: Vec::new(), place }
    }

    pub fn as_a_whole(&self) -> SurfaceCapture {
        SurfaceCapture::new(Arc::clone(&self.whole), self.place)
    }

    /// Converts an area of the capture to surface coordinates: CSS pixels for a tab, and screen pixels otherwise.
    pub fn outline(&self, area: Area) -> Rect {
        let Some(place) = self.place else { return stored(area) };
        let (own, ratio) = (stored(area), place.width / f64::from(self.frame.width()));
        Rect::new(place.x + own.x * ratio, place.y + own.y * ratio, own.width * ratio, own.height * ratio)
    }

    fn in_page(&self, spot: Spot) -> Point {
        let (width, height) = self.frame.dimensions();
        self.place.unwrap_or_default().at(spot.x / f64::from(width), spot.y / f64::from(height))
    }
}

impl Surface<'_> {
    pub async fn capture(&self) -> Result<SurfaceCapture, Failure> {
        let (tab, part, secrets) = match self {
            Surface::Screen(screen) => return Ok(SurfaceCapture::new(screen.capture().await?, None)),
            Surface::Page { tab, part, secrets } => (tab, *part, secrets),
        };
        let screenshot = tab.steady_screenshot(true, (!secrets.is_empty()).then(|| secrets.hidden_texts())).await?;
        let viewport = Rect::new(0.0, 0.0, screenshot.view.width, screenshot.view.height);
        let place =
            part.map_or(Some(viewport), |part| part.intersection(viewport)).filter(|place| place.area() >= 16.0);
        let place = place.ok_or_else(|| surefoot_desktop::unusable("is out of view in its page"))?;
        blocking(move || {
            let whole = screenshot.to_image()?;
            let pixels = |length: f64| (length * f64::from(whole.width()) / viewport.width).round() as u32;
            let frame = match part {
                Some(_) => {
                    crop_imm(&whole, pixels(place.x), pixels(place.y), pixels(place.width), pixels(place.height))
                        .to_image()
                }
                None => whole,
            };
            Ok(SurfaceCapture::new(Arc::new(frame), Some(place)))
        })
        .await
    }

    /// Captures until two captures in a row match, or `LONGEST_WAIT` has passed. `since`, if given, is the first one.
    pub async fn settled(&self, since: Option<SurfaceCapture>) -> Result<SurfaceCapture, Failure> {
        let began = Instant::now();
        let mut last = match since {
            Some(view) => view,
            None => self.capture().await?,
        };
        loop {
            sleep(CAPTURE_INTERVAL).await;
            let now = self.capture().await?;
            if change(&last.whole, &now.whole, None, None).is_none() || began.elapsed() >= LONGEST_WAIT {
                return Ok(now);
            }
            last = now;
        }
    }

    pub async fn require_unlocked(&self) -> Result<(), Failure> {
        match self {
            Surface::Screen(screen) => screen.require_unlocked().await,
            Surface::Page { .. } => Ok(()),
        }
    }

    pub async fn system_windows(&self) -> Result<Option<Vec<SystemWindow>>, Failure> {
        match self {
            Surface::Screen(screen) => screen.windows().await,
            Surface::Page { .. } => Ok(None),
        }
    }

    pub async fn click(&self, view: &SurfaceCapture, at: Spot, button: MouseButton, count: i64) -> Result<(), Failure> {
        self.point(view, at, None).await?;
        for (nth, is_down) in (1..=count).flat_map(|nth| [(nth, true), (nth, false)]) {
            sleep(PACE).await;
            self.button(view, at, button, is_down, nth).await?;
        }
        sleep(PACE).await;
        Ok(())
    }

    /// Moves the pointer. `held` is the mouse button that is down during the move.
    pub async fn point(&self, view: &SurfaceCapture, to: Spot, held: Option<MouseButton>) -> Result<(), Failure> {
        match self {
            Surface::Screen(screen) => screen.give(Input::Move(to)).await,
            Surface::Page { tab, .. } => Ok(tab.move_mouse_holding(view.in_page(to), held).await?),
        }
    }

    /// Presses or releases a mouse button. `nth` is the click count: 2 for the second click of a double click.
    pub async fn button(
        &self,
        view: &SurfaceCapture,
        at: Spot,
        button: MouseButton,
        is_down: bool,
        nth: i64,
    ) -> Result<(), Failure> {
        match self {
            Surface::Screen(screen) => screen.give(Input::Button(button, is_down)).await,
            Surface::Page { tab, .. } => Ok(tab.button(view.in_page(at), button, is_down, nth).await?),
        }
    }

    pub async fn wheel_tick(&self, view: &SurfaceCapture, at: Spot, right: i32, down: i32) -> Result<(), Failure> {
        match self {
            Surface::Screen(screen) => screen.give(Input::Wheel(right, down)).await,
            Surface::Page { tab, .. } => Ok(tab.wheel(view.in_page(at), right, down).await?),
        }
    }

    /// Presses or releases a key. `name` is a character or a DOM key name, such as `Enter`.
    pub async fn key(&self, name: &str, is_down: bool) -> Result<(), Failure> {
        let unknown = || Failure::usage(format!("\"{name}\" is no key that a screen can be sent."));
        match self {
            Surface::Screen(screen) => screen.give(Input::Key(Key::named(name).ok_or_else(unknown)?, is_down)).await,
            Surface::Page { tab, .. } => Ok(tab.hold(&Chord::single(name).ok_or_else(unknown)?, is_down).await?),
        }
    }

    /// Types a character. In a tab it holds Shift as a keyboard would, since a remote desktop's web client may need
    /// that.
    pub async fn character(&self, character: char) -> Result<(), Failure> {
        let name = match character {
            '\n' => "Enter".to_owned(),
            '\t' => "Tab".to_owned(),
            other => other.to_string(),
        };
        let has_shift =
            matches!(self, Surface::Page { .. }) && (character.is_ascii_uppercase() || SHIFTED.contains(character));
        let keys: Vec<&str> = has_shift.then_some("Shift").into_iter().chain([name.as_str()]).collect();
        self.chord(&keys).await
    }

    pub async fn chord(&self, keys: &[&str]) -> Result<(), Failure> {
        for (key, is_down) in keys.iter().map(|key| (key, true)).chain(keys.iter().rev().map(|key| (key, false))) {
            self.key(key, is_down).await?;
        }
        Ok(())
    }
}
