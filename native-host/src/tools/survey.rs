//! Takes a snapshot of the application: the outlines of all frames merged into one tree, or the text on a screen.

use std::collections::HashMap;
use std::time::Duration;

use surefoot_core::geometry::{Placement, Rect};
use surefoot_core::outline::Line;
use surefoot_core::probe::{Lens, Purpose, View};
use surefoot_core::words::clip;
use tokio::time::{Instant, sleep};

use super::Workbench;
use super::arguments::Arguments;
use super::fault::{Code, Fault};
use crate::browser::BrowserError;
use crate::heal::Place;

const MOST_FRAMES: usize = 32;
/// How long to retry while a navigation replaces the page's document.
const PATIENCE: Duration = Duration::from_secs(10);
/// The largest canvas is read by OCR if it fills at least this fraction of the viewport.
const LEAST_CANVAS: f64 = 0.125;

/// A snapshot of the page or screen. Rectangles are relative to the top-level viewport or to the screen, and secrets
/// are redacted from all text.
#[derive(Default)]
pub struct Survey {
    pub view: View,
    /// The first is the page itself. A screen has none.
    pub frames: Vec<Frame>,
    /// In reading order.
    pub entries: Vec<Entry>,
    pub is_cut: bool,
    pub has_captcha: bool,
}

pub struct Frame {
    pub place: Place,
    pub name: String,
    pub url: String,
    pub parent: Option<usize>,
}

#[derive(Clone)]
pub struct Entry {
    pub frame: usize,
    pub line: Line,
    /// Text that distinguishes the control from others with the same name: the start of its row, or the text before it.
    pub context: String,
    pub is_in_view: bool,
    /// Whether the entry was recognised from pixels. If so, its handle is that of its canvas, if any.
    pub is_drawn: bool,
}

impl Entry {
    pub fn is_a_control(&self) -> bool {
        self.is_drawn || (self.line.handle.is_some() && !self.line.is_a_frame())
    }
}

impl Survey {
    pub fn viewport(&self) -> Rect {
        Rect::new(0.0, 0.0, self.view.width, self.view.height)
    }

    /// Finds a frame's index by its number, or else its name, or else a part of its URL.
    pub fn frame_named(&self, wanted: &str) -> Result<usize, Fault> {
        let wanted = wanted.trim();
        let by_number = wanted.parse().ok().or(["main", "top"].contains(&wanted).then_some(0));
        let by_name = || self.frames.iter().position(|frame| frame.name.eq_ignore_ascii_case(wanted));
        let by_url = || self.frames.iter().skip(1).position(|frame| frame.url.contains(wanted)).map(|index| index + 1);
        let found = by_number
            .map_or_else(|| by_name().or_else(by_url), |number| (number < self.frames.len()).then_some(number));
        found.ok_or_else(|| Fault::new(Code::NotFound, format!("There is no frame {wanted:?}."), "Call list_frames."))
    }

    pub fn within(&self, scope: Option<usize>) -> impl Iterator<Item = &Entry> {
        self.entries.iter().filter(move |entry| scope.is_none_or(|frame| frame == entry.frame))
    }

    /// Adds a frame and its descendants. `at` holds the frame's placement, the part of the top-level viewport in which
    /// it is visible, and its depth in the tree.
    async fn add_frame(
        &mut self,
        frame: Frame,
        at: (Placement, Option<Rect>, usize),
        lens: &Lens,
    ) -> Result<(), BrowserError> {
        let ((placement, clip, depth), place, index) = (at, frame.place.clone(), self.frames.len());
        place.document.open_closed_roots(false).await?;
        let outline = place.document.outline(lens).await?;
        self.frames.push(frame);
        self.is_cut |= outline.is_cut;
        self.has_captcha |= outline.has_captcha;
        for mut line in outline.lines {
            (line.rect, line.depth) = (placement.outward_rect(line.rect), line.depth + depth);
            let (shown, inner) = (clip.and_then(|clip| clip.intersection(line.rect)), line.clone());
            let is_in_view = shown.is_some();
            self.entries.push(Entry { frame: index, line, context: String::new(), is_in_view, is_drawn: false });
            let Some(handle) = inner.handle.filter(|_| inner.is_a_frame()) else { continue };
            if self.frames.len() == MOST_FRAMES {
                self.is_cut = true;
                continue;
            }
            let (at, number) = (self.entries.len() - 1, self.frames.len());
            let enter = async {
                let own = place.document.place_frame(handle, None).await?.map_err(|_| BrowserError::Gone)?;
                let place = place.clone().enter(handle).await?;
                let url = place.document.view().await?.url;
                let frame = Frame { place, name: inner.name, url, parent: Some(index) };
                Box::pin(self.add_frame(frame, (placement.nest(own), shown, inner.depth + 1), lens)).await
            };
            // A frame that cannot be read is marked "not loaded", so that the rest of the page is still usable.
            let state = if enter.await.is_ok() { format!("number {number}") } else { "not loaded".to_owned() };
            self.entries[at].line.states.push(state);
        }
        Ok(())
    }

    fn add_contexts(&mut self) {
        let mut counts = HashMap::<(String, String), usize>::new();
        let key = |entry: &Entry| (entry.line.role.clone(), entry.line.name.clone());
        self.entries
            .iter()
            .filter(|entry| entry.is_a_control())
            .for_each(|it| *counts.entry(key(it)).or_default() += 1);
        // The rows, list items and articles that enclose the current entry, each with its depth and first words.
        let mut records = Vec::<(usize, String)>::new();
        // The last heading, whether no control has come since, and the last text.
        let (mut heading, mut is_next, mut text) = (String::new(), false, String::new());
        for entry in self.entries.iter_mut().filter(|entry| !entry.is_drawn) {
            let Line { depth, role, name, .. } = &entry.line;
            records.retain(|(own, _)| own < depth);
            if entry.is_a_control() {
                let says_more = |words: &&String| !words.is_empty() && *words != name;
                let before = Some(&text).filter(|_| !is_next).filter(says_more).unwrap_or(&heading);
                let record = records.last().map(|(_, words)| words).filter(says_more);
                entry.context = record.or((counts[&key(entry)] > 1).then_some(before)).cloned().unwrap_or_default();
                is_next = false;
            }
            let first = name.split('|').find(|part| part.contains(char::is_alphanumeric));
            let words = clip(first.unwrap_or_default().trim().to_owned(), 60);
            match role.as_str() {
                "row" | "listitem" | "article" => records.push((*depth, String::new())),
                _ if words.is_empty() => {}
                "heading" | "group" => (heading, is_next, text) = (words.clone(), true, words.clone()),
                "" => text.clone_from(&words),
                _ => {}
            }
            if matches!(role.as_str(), "" | "heading" | "link") {
                records.iter_mut().filter(|(_, own)| own.is_empty()).for_each(|(_, own)| own.clone_from(&words));
            }
        }
    }
}

impl Workbench<'_, '_> {
    pub(super) async fn survey(&self) -> Result<Survey, Fault> {
        let deadline = Instant::now() + PATIENCE;
        let mut survey = loop {
            match self.survey_once().await {
                Err(fault) if fault.code == Code::Stale && Instant::now() < deadline => {
                    sleep(Duration::from_millis(50)).await
                }
                other => break other?,
            }
        };
        let lines = survey.entries.iter_mut().flat_map(|it| it.line.states.iter_mut().chain([&mut it.line.name]));
        let frames = survey.frames.iter_mut().flat_map(|frame| [&mut frame.name, &mut frame.url]);
        for text in lines.chain(frames).chain([&mut survey.view.url, &mut survey.view.title]) {
            *text = self.replay.secrets().redact(text);
        }
        survey.add_contexts();
        Ok(survey)
    }

    /// Returns a survey and the frame to search: the one that the call names, or else the one that was switched to.
    /// Retries for a while, because the frame may not have loaded yet.
    pub(super) async fn survey_for(&self, arguments: &Arguments) -> Result<(Survey, Option<usize>), Fault> {
        let deadline = Instant::now() + super::aim::TIME_TO_TURN_UP;
        loop {
            let survey = self.survey().await?;
            match arguments.text("frame").or(self.frame.as_deref()).map(|name| survey.frame_named(name)).transpose() {
                Err(_) if Instant::now() < deadline => sleep(super::aim::PAUSE).await,
                scope => return scope.map(|scope| (survey, scope)),
            }
        }
    }

    pub(super) fn lens(&self, purpose: Purpose) -> Lens {
        Lens { purpose, test_id_attributes: self.replay.options().settings.test_id_attributes.clone() }
    }

    async fn survey_once(&self) -> Result<Survey, Fault> {
        let mut survey = Survey::default();
        if self.screen.is_some() {
            let glass = self.glass(None).await?;
            (survey.view.width, survey.view.height) = (glass.place.width, glass.place.height);
            (survey.entries, survey.has_captcha) = self.read_glass(&glass, None).await?;
            return Ok(survey);
        }
        let place = Place::top(self.tab()?).await?;
        survey.view = place.document.view().await?;
        let (viewport, top) =
            (survey.viewport(), Frame { place, name: "main".to_owned(), url: survey.view.url.clone(), parent: None });
        survey.add_frame(top, (Placement::TOP, Some(viewport), 0), &self.lens(Purpose::Point)).await?;

        let shown = |entry: &Entry| entry.line.rect.intersection(viewport).map_or(0.0, Rect::area);
        let canvases = survey.entries.iter().enumerate().filter(|(_, entry)| entry.line.role == "canvas");
        let largest = canvases.max_by(|(_, one), (_, other)| shown(one).total_cmp(&shown(other)));
        if let Some((at, canvas)) = largest.filter(|(_, canvas)| shown(canvas) >= LEAST_CANVAS * viewport.area()) {
            let glass = self.glass(Some(canvas.line.rect)).await?;
            // OCR errors, such as Tesseract being missing, are ignored: the model still sees the canvas in the
            // screenshot.
            let (drawn, has_captcha) = self.read_glass(&glass, Some(canvas)).await.unwrap_or_default();
            survey.entries.splice(at + 1..at + 1, drawn);
            survey.has_captcha |= has_captcha;
        }
        Ok(survey)
    }
}
