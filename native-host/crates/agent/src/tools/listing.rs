//! What was read of a page: its frames, and the entries in each.

use std::collections::HashMap;

use surefoot_core::geometry::{Placement, Rect};
use surefoot_core::outline::Line;
use surefoot_core::probe::{InspectOptions, View};
use surefoot_core::words::clip;
use surefoot_driver::BrowserError;
use surefoot_engine::heal::FramedDocument;

use super::fault::{Code, Fault};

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
    pub place: FramedDocument,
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
    pub(super) async fn add_frame(
        &mut self,
        frame: Frame,
        at: (Placement, Option<Rect>, usize),
        inspect_options: &InspectOptions,
    ) -> Result<(), BrowserError> {
        let ((placement, clip, depth), place, index) = (at, frame.place.clone(), self.frames.len());
        place.document.open_closed_roots(false).await?;
        let outline = place.document.outline(inspect_options).await?;
        self.frames.push(frame);
        self.is_cut |= outline.is_cut;
        self.has_captcha |= outline.has_captcha;
        for mut line in outline.lines {
            (line.rect, line.depth) = (placement.outward_rect(line.rect), line.depth + depth);
            let (shown, inner) = (clip.and_then(|clip| clip.intersection(line.rect)), line.clone());
            let is_in_view = shown.is_some();
            self.entries.push(Entry { frame: index, line, context: String::new(), is_in_view, is_drawn: false });
            let Some(handle) = inner.handle.filter(|_| inner.is_a_frame()) else { continue };
            if self.frames.len() == MAX_FRAMES {
                self.is_cut = true;
                continue;
            }
            let (at, number) = (self.entries.len() - 1, self.frames.len());
            let enter = async {
                let own = place.document.place_frame(handle, None).await?.map_err(|_| BrowserError::Gone)?;
                let place = place.clone().enter(handle).await?;
                let url = place.document.view().await?.url;
                let frame = Frame { place, name: inner.name, url, parent: Some(index) };
                Box::pin(self.add_frame(frame, (placement.nest(own), shown, inner.depth + 1), inspect_options)).await
            };
            // A frame that cannot be read is marked "not loaded", so that the rest of the page is still usable.
            let state = if enter.await.is_ok() { format!("number {number}") } else { "not loaded".to_owned() };
            self.entries[at].line.states.push(state);
        }
        Ok(())
    }

    pub(super) fn add_contexts(&mut self) {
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

const MAX_FRAMES: usize = 32;
