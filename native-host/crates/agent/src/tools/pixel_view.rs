//! Captures and reads surfaces that have no DOM, only pixels: a desktop or remote screen, or a canvas.

use std::sync::Arc;
use std::time::Duration;

use image::imageops::crop_imm;
use surefoot_base::threads::blocking;
use surefoot_core::credentials::names_a_secret;
use surefoot_core::geometry::{Point, Rect};
use surefoot_core::outline::{ControlInfo, Line};
use surefoot_core::pixels::{PixelKind, PixelTarget};
use surefoot_core::target::Target;
use surefoot_desktop::Frame;
use surefoot_engine::pixel_recorder::{PixelRecorder, PointedTarget};
use surefoot_engine::scene::Scene;
use surefoot_pixels::space::stored;
use surefoot_pixels::{Content, Screen, change};
use tokio::time::{Instant, sleep};

use super::fault::{Code, Fault};
use super::listing::Entry;
use super::workbench::Workbench;

const CAPTURE_INTERVAL: Duration = Duration::from_millis(120);
/// How long to wait for the screen to stop changing. Some screens never do.
const LONGEST_WAIT: Duration = Duration::from_secs(2);

/// A captured image, and the rectangle of the viewport or screen that it covers.
pub struct PixelCapture {
    pub frame: Frame,
    pub place: Rect,
}

impl PixelCapture {
    fn density(&self) -> f64 {
        f64::from(self.frame.width()) / self.place.width
    }
}

impl Workbench<'_, '_> {
    /// Captures the screen once it stops changing. In a browser, captures the viewport or `part` of it, with secrets
    /// masked.
    pub(super) async fn capture(&self, part: Option<Rect>) -> Result<PixelCapture, Fault> {
        if self.replay.shows_a_secret() {
            let message = "A secret may be legible on the screen, so the screen is no longer read.";
            return Err(Fault::new(Code::Environment, message, "Type secrets only into fields that mask them."));
        }
        if let Some(screen) = &self.screen {
            screen.require_unlocked().await?;
            let (began, mut last) = (Instant::now(), screen.capture().await?);
            loop {
                sleep(CAPTURE_INTERVAL).await;
                let frame = screen.capture().await?;
                if change(&last, &frame, None, None).is_none() || began.elapsed() >= LONGEST_WAIT {
                    return Ok(PixelCapture {
                        place: Rect::new(0.0, 0.0, frame.width().into(), frame.height().into()),
                        frame,
                    });
                }
                last = frame;
            }
        }
        let screenshot = self.tab()?.steady_screenshot(true, Some(self.replay.secrets().hidden_texts())).await?;
        let viewport = Rect::new(0.0, 0.0, screenshot.view.width, screenshot.view.height);
        let place = part.unwrap_or(viewport).intersection(viewport).ok_or_else(Fault::stale)?;
        let cut = move || {
            let whole = screenshot.to_image()?;
            let pixels = |length: f64| (length * f64::from(whole.width()) / viewport.width).round() as u32;
            let Rect { x, y, width, height } = place;
            Ok(crop_imm(&whole, pixels(x), pixels(y), pixels(width).max(1), pixels(height).max(1)).to_image())
        };
        Ok(PixelCapture { frame: Arc::new(blocking(cut).await?), place })
    }

    /// Returns the texts and controls recognised in the capture, from top to bottom, and whether it shows a CAPTCHA.
    pub(super) async fn read_capture(
        &self,
        capture: &PixelCapture,
        canvas: Option<&Entry>,
    ) -> Result<(Vec<Entry>, bool), Fault> {
        let (frame, ocr) = (Arc::clone(&capture.frame), Arc::clone(self.replay.options().ocr));
        let mut contents = blocking(move || Ok(Screen::new(&frame, &ocr).contents()?)).await?;
        contents.sort_by_key(|(area, _)| ((area.min.y + area.max.y) / 24, area.min.x));
        let (ratio, place) = (1.0 / capture.density(), capture.place);
        let entry = |(area, content)| {
            let (role, name) = match content {
                Content::Text(text) if text.is_empty() => ("icon", text),
                Content::Text(text) => ("text", text),
                Content::Field => ("field", String::new()),
                Content::Checkbox => ("checkbox", String::new()),
            };
            let Rect { x, y, width, height } = stored(area);
            let line = Line {
                rect: Rect::new(place.x + x * ratio, place.y + y * ratio, width * ratio, height * ratio),
                depth: canvas.map_or(0, |canvas| canvas.line.depth + 1),
                handle: canvas.and_then(|canvas| canvas.line.handle),
                role: role.to_owned(),
                name,
                ..Line::default()
            };
            Entry {
                frame: canvas.map_or(0, |it| it.frame),
                line,
                context: String::new(),
                is_in_view: true,
                is_drawn: true,
            }
        };
        let mut entries: Vec<Entry> = contents.into_iter().map(entry).collect();
        let texts: Vec<Line> = entries.iter().map(|it| it.line.clone()).filter(|line| !line.name.is_empty()).collect();
        for entry in &mut entries {
            let has_a_namesake = texts.iter().filter(|text| text.name == entry.line.name).count() != 1;
            let beside = beside(&entry.line, &texts).filter(|_| has_a_namesake);
            entry.context = beside.map(|text| text.name.clone()).unwrap_or_default();
        }
        let says = |words: &str| texts.iter().any(|text| text.name.to_lowercase().contains(words));
        Ok((entries, says("captcha") || says("not a robot")))
    }

    /// Builds a pixel target for the point `at`. `canvas` is the element that was captured, if any. `is_exact` means
    /// that the position within the control matters.
    pub(super) async fn point_on(
        &self,
        capture: PixelCapture,
        canvas: Option<Target>,
        at: Point,
        is_exact: bool,
    ) -> Result<PointedTarget, Fault> {
        let (ocr, density) = (Arc::clone(self.replay.options().ocr), capture.density());
        let at = Point { x: (at.x - capture.place.x) * density, y: (at.y - capture.place.y) * density };
        let system = match &self.screen {
            Some(screen) => screen.windows().await?,
            None => None,
        };
        let point = move || {
            let mut pixel_recorder = PixelRecorder::new(ocr, None, canvas.map(|canvas| (canvas, density)));
            pixel_recorder.see(Scene { frame: capture.frame, system });
            pixel_recorder.point_at(at, is_exact)
        };
        Ok(blocking(point).await?)
    }
}

/// Describes a pixel target for the risk checks, which have only its text to go by. An icon could do anything, so it is
/// treated as a button that sends something.
pub fn control_info_of(pixels: &PixelTarget) -> ControlInfo {
    let takes_text = matches!(pixels.kind(), PixelKind::Field | PixelKind::Line | PixelKind::Cell);
    let label = format!("{} {}", pixels.label, pixels.text);
    let around = pixels.around.iter().map(|nearby| nearby.text.as_str()).filter(|text| text.ends_with('?'));
    let is_an_icon = pixels.kind() == PixelKind::Picture;
    ControlInfo {
        words: pixels.text.clone(),
        hints: if is_an_icon { "send" } else { "" }.to_owned(),
        dialog: around.chain([pixels.under.as_str()]).collect::<Vec<_>>().join(" "),
        is_secret: takes_text && (names_a_secret(&pixels.label) || names_a_secret(&pixels.text)),
        is_for_searching: takes_text && label.to_lowercase().contains("search"),
        takes_text,
        ..ControlInfo::default()
    }
}

/// Finds the text that identifies a control. For a field it is the nearest text to the left or above, for a checkbox
/// the nearest text in its row, and for anything else the first text in its row.
fn beside<'t>(own: &Line, texts: &'t [Line]) -> Option<&'t Line> {
    let others = texts.iter().filter(|text| text.rect != own.rect);
    let is_level = |text: &&Line| (text.rect.centre().y - own.rect.centre().y).abs() < own.rect.height.max(12.0) * 0.7;
    let nearest = |one: &&Line, other: &&Line| own.rect.gap(one.rect).total_cmp(&own.rect.gap(other.rect));
    match own.role.as_str() {
        "field" => {
            let is_a_label =
                |text: &&Line| text.rect.y < own.rect.centre().y && text.rect.x < own.rect.x + own.rect.width;
            let outside = others.filter(|text| !own.rect.contains(text.rect.centre()));
            let level = outside.clone().filter(is_level).filter(|text| text.rect.x < own.rect.x).min_by(nearest);
            level.or_else(|| outside.filter(is_a_label).min_by(nearest))
        }
        "checkbox" => others.filter(is_level).min_by(nearest),
        _ => others.filter(is_level).min_by(|one, other| one.rect.x.total_cmp(&other.rect.x)),
    }
}
