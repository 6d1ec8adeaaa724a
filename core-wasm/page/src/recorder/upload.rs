//! Records the files that the user chooses or drops.

use gloo_events::EventListener;
use surefoot_core::recording::Gesture;
use wasm_bindgen::JsCast;
use web_sys::{Element, FileList, HtmlInputElement};

use super::state::Recorder;
use super::with;
use crate::{dom, fields, files, roles};

const LARGEST_FILE: f64 = 32.0 * 1024.0 * 1024.0;

/// Watches a file field whose chooser has opened. A field that is not attached to the document needs its own listener,
/// because its events never reach the window.
pub fn watch_chooser(input: Element) {
    if !input.is_connected() {
        with(|recorder| recorder.scripted_click(input.clone()));
        EventListener::once(&input.clone(), "input", move |_| with(|recorder| recorder.chose_files(&input))).forget();
    }
}

impl Recorder {
    /// Remembers which control opened a file chooser. A styled button does that by clicking a hidden file field from
    /// script, and that click is not a step.
    pub(super) fn scripted_click(&mut self, origin: Element) {
        if fields::takes_files(&origin) {
            self.chooser = Some(origin).zip(self.last.as_ref().map(|(last, _)| last.clone()));
        }
    }

    pub(super) fn chose_files(&mut self, input: &Element) {
        let Some(list) = input.unchecked_ref::<HtmlInputElement>().files() else { return };
        let is_last = |opener: &Element| self.last.as_ref().is_some_and(|(last, _)| last == opener);
        let opener = self.chooser.take().filter(|(opened, opener)| opened == input && is_last(opener));
        self.uploaded(&list, opener.as_ref().map_or(input, |(_, opener)| opener), false);
    }

    pub(super) fn dropped(&mut self, list: &FileList, origin: Element) {
        // A drop on a file field is recorded through the field's own `input` event.
        if !fields::takes_files(&origin) {
            let zone = roles::control_of(&origin)
                .or_else(|| dom::self_and_ancestors(&origin).find(|outer| !dom::text_content(outer).is_empty()));
            self.uploaded(list, &zone.unwrap_or(origin), true);
        }
    }

    fn uploaded(&mut self, list: &FileList, element: &Element, drop: bool) {
        let chosen: Vec<_> = (0..list.length()).filter_map(|index| list.get(index)).collect();
        self.report(Gesture::Upload { files: chosen.iter().map(files::path).collect(), drop }, Some(element));
        for file in chosen.iter().filter(|file| file.size() <= self.options.largest_file.unwrap_or(LARGEST_FILE)) {
            let path = files::path(file);
            files::read(file, |content| with(|recorder| recorder.emit_non_step(Gesture::File { path, content }, None)));
        }
    }
}
