//! Describing a control while the pointer rests on it. On a large page that takes a few frames, and a click
//! should not wait for them.

use js_sys::Date;
use web_sys::Element;

use crate::fingerprint::Fingerprint;
use crate::page::reader::Reader;
use crate::page::{describe, dom};
use crate::target::Target;

/// A pointer that is only passing by has left by then.
pub const REST_MS: i32 = 60;

#[derive(Default)]
pub struct Ahead {
    /// The control under the pointer, and since when.
    under: Option<(Element, f64)>,
    ready: Option<(Element, Fingerprint, Target)>,
}

impl Ahead {
    pub fn entered(&mut self, control: Option<Element>) {
        // Changes inside a shadow root are not heard of.
        self.under = control.filter(|control| dom::host(control).is_none()).map(|control| (control, Date::now()));
    }

    pub fn prepare(&mut self, reader: &Reader) {
        let rested = self.under.take_if(|(_, since)| Date::now() - *since >= f64::from(REST_MS - 5));
        let is_ready = |control: &Element| self.ready.as_ref().is_some_and(|(ready, ..)| ready == control);
        if let Some((control, _)) = rested.filter(|(control, _)| control.is_connected() && !is_ready(control)) {
            let (print, target) = (reader.fingerprint(&control), describe::target(reader, &control));
            self.ready = Some((control, print, target));
        }
    }

    pub fn page_changed(&mut self) {
        self.ready = None;
    }

    /// Not every change to a page is heard of, so what was prepared counts only if the control still reads the same.
    pub fn describe(&mut self, reader: &Reader, element: &Element) -> Target {
        match std::mem::take(self).ready {
            Some((control, print, target)) if control == *element && print == reader.fingerprint(element) => target,
            _ => describe::target(reader, element),
        }
    }
}
