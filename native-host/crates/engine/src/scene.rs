//! Says which windows a screen shows. It asks the window system where there is one, and reads the picture otherwise,
//! and inside a remote desktop's client. Recording and replay both use it, so that they agree.

use std::sync::Arc;

use image::imageops::crop_imm;
use surefoot_base::outcome::Failure;
use surefoot_core::flow::{Window, WindowDetails, escape_variables};
use surefoot_desktop::{Frame, Screen, SystemWindow};
use surefoot_pixels::space::{Area, Spot, area};
use surefoot_pixels::windows::{self, PicturedWindow, Title, lasting_title};
use surefoot_pixels::{Ocr, OcrError};

/// A capture, and what the window system said at that moment, if there is one.
#[derive(Clone, Default)]
pub struct Scene {
    pub frame: Frame,
    pub system: Option<Vec<SystemWindow>>,
}

/// At least one of `system` and `pictured` is set. If both are, `system` is the client that shows the window.
#[derive(Clone)]
pub struct OpenWindow {
    pub title: Title,
    pub area: Area,
    pub system: Option<SystemWindow>,
    pub pictured: Option<PicturedWindow>,
    /// The windows that lie over it, each with whether it may be a dialog that takes its keys.
    pub over: Vec<(Title, Area, bool)>,
}

impl From<Frame> for Scene {
    fn from(frame: Frame) -> Scene {
        Scene { frame, system: None }
    }
}

impl Scene {
    pub async fn of(screen: &Screen) -> Result<Scene, Failure> {
        Ok(Scene { frame: screen.capture().await?, system: screen.windows().await? })
    }

    /// The windows from front to back.
    pub fn windows(&self, ocr: &Ocr) -> Result<Vec<OpenWindow>, OcrError> {
        self.windows_with(ocr, None)
    }

    /// Like `windows`, but looks harder for the one that has the `wanted` title.
    pub fn windows_with(&self, ocr: &Ocr, wanted: Option<&str>) -> Result<Vec<OpenWindow>, OcrError> {
        let whole = area(0, 0, self.frame.width() as i32, self.frame.height() as i32);
        let mut all = if self.system.is_none() && !whole.is_empty() {
            self.pictured(ocr, whole, None, wanted)?
        } else {
            Vec::new()
        };
        for own in self.system.iter().flatten() {
            if let Some(content) = own.content.intersection(&whole).filter(|_| own.is_shown && own.is_a_remote_client())
            {
                all.extend(self.pictured(ocr, content, Some(own), wanted)?);
            }
            let title = Title::exact(&own.title);
            all.push(OpenWindow { title, area: own.area, system: Some(own.clone()), pictured: None, over: Vec::new() });
        }
        for index in 0..all.len() {
            let (in_front, own) = (&all[..index], &all[index]);
            let is_inside = |other: &OpenWindow| own.pictured.is_none() && other.system == own.system;
            let overlaps = |other: &OpenWindow| other.area.inflate(-6, -6).intersects(&own.area) && !is_inside(other);
            let is_its_dialog = |other: &OpenWindow| match (&own.pictured, &other.pictured) {
                (None, None) => {
                    other.system.as_ref().zip(own.system.as_ref()).is_some_and(|(it, own)| it.owner == Some(own.id))
                }
                (Some(_), Some(_)) => other.system == own.system && overlaps(other),
                _ => false,
            };
            let over = in_front.iter().filter(|it| it.is_shown() && (overlaps(it) || is_its_dialog(it)));
            all[index].over = over.map(|it| (it.title.clone(), it.area, is_its_dialog(it))).collect();
        }
        Ok(all)
    }

    fn pictured(
        &self,
        ocr: &Ocr,
        part: Area,
        client: Option<&SystemWindow>,
        wanted: Option<&str>,
    ) -> Result<Vec<OpenWindow>, OcrError> {
        let [x, y, width, height] = [part.min.x, part.min.y, part.width(), part.height()].map(|it| it as u32);
        let picture = match client {
            Some(_) => Arc::new(crop_imm(&*self.frame, x, y, width, height).to_image()),
            None => Arc::clone(&self.frame),
        };
        let open = |window: PicturedWindow| {
            let moved = |own: Area| own.translate(part.min.to_vector());
            let pictured = PicturedWindow { area: moved(window.area), title_area: moved(window.title_area), ..window };
            let (title, area, system) = (pictured.title.clone(), pictured.area, client.cloned());
            OpenWindow { title, area, system, pictured: Some(pictured), over: Vec::new() }
        };
        Ok(windows::windows(&picture, ocr, wanted)?.into_iter().map(open).collect())
    }
}

/// The window that shows at a point.
pub fn window_at(all: &[OpenWindow], spot: Spot) -> Option<&OpenWindow> {
    all.iter().find(|it| it.is_shown() && it.area.to_f64().contains(spot))
}

impl OpenWindow {
    /// The remote desktop client that shows it, or that it is.
    pub fn client(&self) -> Option<&SystemWindow> {
        self.system.as_ref().filter(|own| own.is_a_remote_client())
    }

    /// Whether the window system gives it, or its client, the keyboard. True where there is no window system.
    pub fn may_have_the_keyboard(&self) -> bool {
        self.system.as_ref().is_none_or(|own| own.is_active)
    }

    pub fn is_among(&self, earlier: &[OpenWindow]) -> bool {
        earlier.iter().any(|old| old.is_the_same_as(self))
    }

    pub fn is_shown(&self) -> bool {
        self.system.as_ref().is_none_or(|own| own.is_shown)
    }

    /// Whether the two are the same window at different times. Its title may have changed, or its place, but not both.
    pub fn is_the_same_as(&self, other: &OpenWindow) -> bool {
        let is_in_place = [self.area.min - other.area.min, self.area.max - other.area.max]
            .iter()
            .all(|by| by.x.abs().max(by.y.abs()) <= 12);
        let has_its_title = self.title.is(&lasting_title(other.title.text())) && self.area.intersects(&other.area);
        self.system.as_ref().map(|it| it.id) == other.system.as_ref().map(|it| it.id)
            && self.pictured.is_some() == other.pictured.is_some()
            && (self.pictured.is_none() || is_in_place || has_its_title)
    }

    pub fn is(&self, wanted: &WindowDetails) -> bool {
        let is_in_its_client = match self.client() {
            Some(client) if !wanted.client.is_empty() => Title::exact(&client.title).is(&wanted.client),
            // A flow that was recorded through a client may be replayed over a direct connection.
            _ => wanted.client.is_empty() || self.system.is_none(),
        };
        is_in_its_client && if wanted.title.is_empty() { self.pictured.is_none() } else { self.title.is(&wanted.title) }
    }

    /// The window as a step names it. Returns `None` if it has no title.
    pub fn named(&self) -> Option<Window> {
        let written = |title: &str| escape_variables(&lasting_title(title));
        let client = self.client().map(|client| written(&client.title)).unwrap_or_default();
        let title =
            if self.pictured.is_none() && !client.is_empty() { String::new() } else { written(self.title.text()) };
        let behind = self.over.iter().filter(|(.., is_a_dialog)| *is_a_dialog).map(|(title, ..)| written(title.text()));
        let window = Window::new(WindowDetails { title, client, behind: behind.filter(|it| !it.is_empty()).collect() });
        window.name().contains(char::is_alphanumeric).then_some(window)
    }

    /// A copy of the capture that shows nothing but this window.
    pub fn alone(&self, frame: &Frame) -> Frame {
        let covered: Vec<Area> = self.over.iter().map(|(_, area, _)| *area).collect();
        Arc::new(windows::only(frame, &[self.area], &covered))
    }
}
