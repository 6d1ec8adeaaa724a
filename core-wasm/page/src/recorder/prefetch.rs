//! Builds a control's target in advance, while the pointer rests on it. On a large page that takes a few frames, which
//! would otherwise delay the click.

use js_sys::Date;
use surefoot_core::fingerprint::Fingerprint;
use surefoot_core::target::Target;
use web_sys::Element;

use crate::reader::Reader;
use crate::{describe, dom};

/// How long the pointer must stay on a control before it is described. This skips controls that it only passes over.
pub const REST_MS: i32 = 60;

#[derive(Default)]
pub struct TargetPrefetch {
    /// The control under the pointer, and the time when the pointer entered it.
    under: Option<(Element, f64)>,
    ready: Option<(Element, Fingerprint, Target)>,
}

impl TargetPrefetch {
    pub fn entered(&mut self, control: Option<Element>) {
        // Controls in shadow roots are skipped, because the mutation observer does not see changes there.
        self.under = control.filter(|control| dom::host(control).is_none()).map(|control| (control, Date::now()));
    }

    /// Describes the control under the pointer if the pointer has rested on it, and returns it then.
    pub fn prepare(&mut self, reader: &Reader) -> Option<Element> {
        let rested = self.under.take_if(|(_, since)| Date::now() - *since >= f64::from(REST_MS - 5));
        let is_ready = |control: &Element| self.ready.as_ref().is_some_and(|(ready, ..)| ready == control);
        let (control, _) = rested.filter(|(control, _)| control.is_connected() && !is_ready(control))?;
        let (fingerprint, target) = (reader.fingerprint(&control), describe::target(reader, &control));
        self.ready = Some((control.clone(), fingerprint, target));
        Some(control)
    }

    pub fn page_changed(&mut self) {
        self.ready = None;
    }

    /// Returns the element's target. The mutation observer misses some changes, so the prepared target is used only if
    /// the fingerprint is still the same.
    pub fn describe(&mut self, reader: &Reader, element: &Element) -> Target {
        match std::mem::take(self).ready {
            Some((control, fingerprint, target))
                if control == *element && fingerprint == reader.fingerprint(element) =>
            {
                target
            }
            _ => describe::target(reader, element),
        }
    }
}
