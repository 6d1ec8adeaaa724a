//! An element that is about to be acted on, and giving it input under the guard.

use std::time::Duration;

use surefoot_base::keys::Chord;
use surefoot_base::outcome::Failure;
use surefoot_core::flow::{Modifier, MouseButton, SelectMode, SelectOption};
use surefoot_core::geometry::{Point, Rect};
use surefoot_core::probe::{Aim, Guard, NotYet};
use surefoot_driver::{BrowserError, Tab};

use super::plan::unknown_key;
use super::ready;
use super::ready::{Halt, InView};
use crate::heal::FramedDocument;

/// An element that is about to be acted on.
pub struct ActionTarget<'a> {
    pub tab: &'a Tab,
    pub place: &'a FramedDocument,
    pub guard: Guard,
    pub aim: Aim,
    pub seen: InView,
    /// The values that a field may hold after the step. `None` if any value is allowed.
    pub accepted: Option<Vec<String>>,
    /// Set to false if the element is already in the wanted state, such as a checkbox that is already checked.
    pub needs_input: bool,
    /// The old and the new form of each selected option whose label has changed.
    pub renamed: Vec<(SelectOption, SelectOption)>,
    /// Set when the field turns out to be a password field.
    pub is_secret: bool,
    /// Set when it turns out to be an editor for rich text or code.
    pub is_an_editor: bool,
    pub warnings: &'a mut Vec<String>,
}

pub fn chord(key: &str) -> Result<Chord, Failure> {
    Chord::parse(key).map_err(|name| Failure::usage(unknown_key(&name).to_string()))
}

/// Maps the reply of a call that sends input. If the document or its tab went away during the call, the input counts as
/// delivered and the result is `if_gone`.
pub fn ok_if_gone<T>(reply: Result<T, BrowserError>, if_gone: T) -> Result<T, BrowserError> {
    match reply {
        Err(BrowserError::Gone | BrowserError::Closed) => Ok(if_gone),
        other => other,
    }
}

impl ActionTarget<'_> {
    /// Adds `text` to the values that the field may hold after the step.
    pub fn accept(&mut self, text: &str) {
        let watched = self.guard.watch.field.iter_mut().map(|(_, accepted)| accepted);
        self.accepted.iter_mut().chain(watched).for_each(|accepted| accepted.push(text.to_owned()));
    }

    /// Sends input under a guard: a script in the page that blocks the input unless it reaches the verified element.
    pub async fn guarded(&self, input: impl Future<Output = Result<(), BrowserError>>) -> Result<(), Halt> {
        self.guarded_between(async { Ok(()) }, input, async {}).await
    }

    /// Like `guarded`, with a check that runs just `before` the input and a read that runs just `after` it. Each is
    /// sent together with a call to the guard, because round trips to the browser take most of a step's time.
    pub async fn guarded_between<T>(
        &self,
        before: impl Future<Output = Result<(), Halt>>,
        input: impl Future<Output = Result<(), BrowserError>>,
        after: impl Future<Output = T>,
    ) -> Result<T, Halt> {
        let document = &self.place.document;
        let guard = Guard { is_synthetic: !self.tab.capabilities().trusted_input, ..self.guard.clone() };
        let (ready, armed) = tokio::join!(biased; before, document.arm(&guard));
        if ready.is_err() && matches!(armed, Ok(Ok(()))) {
            document.disarm().await?;
        }
        ready?;
        armed??;
        let given = input.await;
        let (was_stopped, read) = tokio::join!(biased; document.disarm(), after);
        let was_stopped = was_stopped?;
        ok_if_gone(given, ())?;
        if was_stopped { Err(NotYet::Moving.into()) } else { Ok(read) }
    }

    /// Checks that the element is unchanged. Call this before input that the page's guard cannot intercept.
    pub async fn check_unchanged(&self) -> Result<(), Halt> {
        self.guarded(async { Ok(()) }).await
    }

    pub async fn select(&mut self, options: &[SelectOption], mode: SelectMode) -> Result<(), Halt> {
        let document = &self.place.document;
        self.check_unchanged().await?;
        let chosen = ok_if_gone(document.choose(self.guard.handle, options, mode).await, Ok(options.to_vec()))??;
        for wanted in options.iter().filter(|wanted| wanted.label.is_some()) {
            if let Some(now) = chosen.iter().find(|now| now.value == wanted.value && now.label != wanted.label) {
                self.renamed.push((wanted.clone(), now.clone()));
            }
        }
        Ok(())
    }

    pub async fn click(&self) -> Result<(), Halt> {
        self.click_with(MouseButton::Left, &[], 1, Duration::ZERO).await
    }

    /// Moves the mouse to `position`, which may lie outside the element, as when a slider's handle is dragged.
    pub(super) async fn move_to(&self, position: Option<Point>) -> Result<Point, Halt> {
        let Rect { x, y, .. } = self.seen.rect;
        let point = position.map_or(self.seen.point, |at| Point { x: x + at.x, y: y + at.y });
        ok_if_gone(self.tab.move_mouse(point).await, ())?;
        Ok(ok_if_gone(self.place.document.next_frame().await, ()).map(|()| point)?)
    }

    pub(super) async fn click_with(
        &self,
        button: MouseButton,
        modifiers: &[Modifier],
        count: i64,
        hold: Duration,
    ) -> Result<(), Halt> {
        let ActionTarget { tab, place, aim, seen, .. } = self;
        ready::move_onto(tab, place, seen).await?;
        let is_in_place = async { ready::is_in_place(tab, place, aim, seen).await.map(drop) };
        self.guarded_between(is_in_place, tab.click(seen.point, button, modifiers, count, hold), async {}).await
    }

    pub(super) async fn check(&mut self, wanted: bool) -> Result<(), Halt> {
        let (document, handle) = (&self.place.document, self.guard.handle);
        let before = document.read(handle).await??.checked;
        if before.ok_or_else(|| NotYet::NotA("a checkbox or radio button".to_owned()))? == wanted {
            self.needs_input = false;
            return Ok(());
        }
        self.click().await?;
        // A framework may take some frames, or a round trip to its server, to show the new state.
        for _ in 0..120 {
            match ok_if_gone(document.read(handle).await, Err(NotYet::Detached))? {
                Ok(reading) if reading.checked != Some(wanted) => ok_if_gone(document.next_frame().await, ())?,
                _ => return Ok(()),
            }
        }
        let state = if wanted { "unchecked" } else { "checked" };
        Err(Failure::test(format!("It was clicked, but it stayed {state}."))
            .with_remedy("Check what the page does with that click.")
            .into())
    }
}
