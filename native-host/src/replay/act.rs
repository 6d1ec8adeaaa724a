//! Performs each action on an element that has been verified and scrolled into view.

use std::time::Duration;

use surefoot_core::flow::{Action, Modifier, MouseButton, Read, SelectMode, SelectOption};
use surefoot_core::geometry::{Point, Rect};
use surefoot_core::probe::{Aim, Caret, Guard, Need, NotYet, Purpose};
use tokio::time::Instant;

use super::fill;
use super::plan::{Plan, unknown_key};
use super::ready::{self, Halt, InView};
use crate::browser::{BrowserError, Chord, Document, Tab};
use crate::heal::Place;
use crate::outcome::Failure;

const MOST_LOADS: usize = 50;
const TIME_TO_GROW: Duration = Duration::from_secs(2);

/// What an action needs of its target.
pub struct Use {
    pub purpose: Purpose,
    pub need: Need,
    pub position: Option<Point>,
    /// The action as a verb, such as "click", for a model's prompt.
    pub verb: &'static str,
}

/// An element that is about to be acted on.
pub struct Subject<'a> {
    pub tab: &'a Tab,
    pub place: &'a Place,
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
    pub warnings: &'a mut Vec<String>,
}

pub fn use_of(action: &Action) -> Use {
    let (purpose, need, verb) = match action {
        Action::Click { .. } => (Purpose::Point, Need::Clickable, "click"),
        Action::DoubleClick { .. } => (Purpose::Point, Need::Clickable, "double-click"),
        Action::Check { .. } => (Purpose::Point, Need::Clickable, "check or uncheck"),
        Action::Hover { .. } => (Purpose::Point, Need::Hoverable, "hover over"),
        Action::MouseDown { .. } => (Purpose::Point, Need::Hoverable, "press the mouse button on"),
        Action::MouseUp { .. } | Action::MouseOut { .. } => (Purpose::Point, Need::Visible, "move the mouse at"),
        Action::Drag { .. } => (Purpose::Point, Need::Hoverable, "drag"),
        Action::Wheel { .. } => (Purpose::ReadText, Need::Hoverable, "scroll"),
        Action::Upload { .. } => (Purpose::Upload, Need::Upload, "upload a file with"),
        Action::Fill { .. } | Action::Type { .. } | Action::SetHtml { .. } => {
            (Purpose::Edit, Need::Editable, "type into")
        }
        Action::Select { .. } => (Purpose::Edit, Need::Enabled, "choose an option in"),
        Action::Press { .. } => (Purpose::Edit, Need::Enabled, "press a key in"),
        Action::AssertValue { .. }
        | Action::AssertChecked { .. }
        | Action::AssertSelected { .. }
        | Action::AssertEditable { .. }
        | Action::Store { read: Some(Read::Value), .. } => (Purpose::Edit, Need::Visible, "read the value of"),
        Action::AssertText { .. } | Action::Store { .. } => (Purpose::ReadText, Need::Visible, "read"),
        Action::Scroll { .. } => (Purpose::ReadText, Need::Visible, "scroll"),
        Action::AssertScreenshot { .. } => (Purpose::ReadText, Need::Visible, "look at"),
        _ => (Purpose::Inspect, Need::Visible, "find"),
    };
    let position = match action {
        Action::Click { position, .. }
        | Action::DoubleClick { position, .. }
        | Action::Drag { position, .. }
        | Action::Hover { position, .. }
        | Action::MouseDown { position, .. }
        | Action::Wheel { position, .. } => *position,
        _ => None,
    };
    Use { purpose, need, position, verb }
}

/// Performs the action on the element. `Halt::NotYet` means that no input reached the page, so a retry is safe.
pub async fn perform(action: &Action, subject: &mut Subject<'_>, plan: &Plan) -> Result<(), Halt> {
    let (document, handle) = (&subject.place.document, subject.guard.handle);
    match action {
        Action::Click { button, modifiers, hold, .. } => {
            subject.click_with(*button, modifiers, 1, Duration::from_millis(hold.unwrap_or_default())).await
        }
        Action::DoubleClick { button, .. } => subject.click_with(*button, &[], 2, Duration::ZERO).await,
        Action::MouseDown { .. } => {
            let point = ready::point_at(subject.tab, subject.place, &subject.aim, &subject.seen).await?.point;
            subject.guarded(subject.tab.hold_mouse(point, true)).await
        }
        Action::MouseUp { position, .. } => {
            let point = subject.move_to(*position).await?;
            Ok(subject.tab.hold_mouse(point, false).await?)
        }
        Action::MouseOut { .. } => {
            let Rect { y, height, .. } = subject.seen.rect;
            let (x, y) = (subject.seen.point.x, if y >= 2.0 { y - 2.0 } else { y + height + 2.0 });
            Ok(sent(subject.tab.move_mouse(Point { x, y }).await, ())?)
        }
        Action::Hover { position, .. } if subject.tab.is_mouse_down() => subject.move_to(*position).await.map(drop),
        Action::Hover { .. } => {
            ready::point_at(subject.tab, subject.place, &subject.aim, &subject.seen).await.map(drop)
        }
        Action::Wheel { right, down, .. } => {
            let point = ready::point_at(subject.tab, subject.place, &subject.aim, &subject.seen).await?.point;
            Ok(sent(subject.tab.wheel(point, *right, *down).await, ())?)
        }
        Action::Check { checked, .. } => subject.check(*checked).await,
        Action::Fill { value, .. } => fill::fill(subject, plan.text(value), value).await,
        Action::Type { value, .. } => fill::append(subject, plan.text(value), value).await,
        Action::SetHtml { html, .. } => {
            subject.check_unchanged().await?;
            Ok(sent(document.set_html(handle, html).await, Ok(()))??)
        }
        Action::Select { options, mode, .. } => subject.select(options, *mode).await,
        Action::Press { key, .. } => {
            let chord = chord(key)?;
            if !document.read(handle).await??.focused {
                document.focus(handle, Caret::Anywhere).await??;
            }
            subject.guarded(subject.tab.press(&chord)).await
        }
        Action::Scroll { x, y, .. } => {
            scroll(subject.tab, document, Some(handle), Point { x: *x, y: *y }, subject.warnings).await
        }
        Action::Submit { .. } => Ok(sent(document.submit(handle).await, Ok(()))??),
        // The other actions only read, or need more than this element (drag and upload), and are handled elsewhere.
        _ => Ok(()),
    }
}

pub fn chord(key: &str) -> Result<Chord, Failure> {
    Chord::parse(key).map_err(|name| Failure::usage(unknown_key(&name).to_string()))
}

/// Scrolls an element or the page to `to`. Stopping short is only a warning, because the next step scrolls to its own
/// target.
pub async fn scroll(
    tab: &Tab,
    document: &Document,
    handle: Option<u32>,
    to: Point,
    warnings: &mut Vec<String>,
) -> Result<(), Halt> {
    let mut mark = document.mark();
    let mut reached = document.scroll(handle, to).await??;
    // An infinite list loads more when its end comes into view, so scroll again until it stops growing.
    for _ in 0..MOST_LOADS {
        // The page gets the scroll event in its next animation frame.
        sent(document.next_frame().await, ())?;
        if reached.distance(to) <= 2.0 {
            return Ok(());
        }
        sent(document.next_frame().await, ())?;
        tab.settle(&std::mem::replace(&mut mark, document.mark()), Instant::now() + TIME_TO_GROW).await?;
        sent(document.next_frame().await, ())?;
        match sent(document.scroll(handle, to).await, Err(NotYet::Detached))? {
            Ok(further) if further != reached => reached = further,
            _ => break,
        }
    }
    warnings.push(format!("It scrolls only as far as {:.0}, {:.0}.", reached.x, reached.y));
    Ok(())
}

/// Maps the reply of a call that sends input. If the document or its tab went away during the call, the input counts as
/// delivered and the result is `if_gone`.
pub fn sent<T>(reply: Result<T, BrowserError>, if_gone: T) -> Result<T, BrowserError> {
    match reply {
        Err(BrowserError::Gone | BrowserError::Closed) => Ok(if_gone),
        other => other,
    }
}

impl Subject<'_> {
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
        let guard = Guard { is_synthetic: self.tab.is_synthetic(), ..self.guard.clone() };
        let (ready, armed) = tokio::join!(biased; before, document.arm(&guard));
        if ready.is_err() && matches!(armed, Ok(Ok(()))) {
            document.disarm().await?;
        }
        ready?;
        armed??;
        let given = input.await;
        let (was_stopped, read) = tokio::join!(biased; document.disarm(), after);
        let was_stopped = was_stopped?;
        sent(given, ())?;
        if was_stopped { Err(NotYet::Moving.into()) } else { Ok(read) }
    }

    /// Checks that the element is unchanged. Call this before input that the page's guard cannot intercept.
    pub async fn check_unchanged(&self) -> Result<(), Halt> {
        self.guarded(async { Ok(()) }).await
    }

    pub async fn select(&mut self, options: &[SelectOption], mode: SelectMode) -> Result<(), Halt> {
        let document = &self.place.document;
        self.check_unchanged().await?;
        let chosen = sent(document.choose(self.guard.handle, options, mode).await, Ok(options.to_vec()))??;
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
    async fn move_to(&self, position: Option<Point>) -> Result<Point, Halt> {
        let Rect { x, y, .. } = self.seen.rect;
        let point = position.map_or(self.seen.point, |at| Point { x: x + at.x, y: y + at.y });
        sent(self.tab.move_mouse(point).await, ())?;
        Ok(sent(self.place.document.next_frame().await, ()).map(|()| point)?)
    }

    async fn click_with(
        &self,
        button: MouseButton,
        modifiers: &[Modifier],
        count: i64,
        hold: Duration,
    ) -> Result<(), Halt> {
        let Subject { tab, place, aim, seen, .. } = self;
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
            match sent(document.read(handle).await, Err(NotYet::Detached))? {
                Ok(reading) if reading.checked != Some(wanted) => sent(document.next_frame().await, ())?,
                _ => return Ok(()),
            }
        }
        let state = if wanted { "unchecked" } else { "checked" };
        Err(Failure::test(format!("It was clicked, but it stayed {state}."))
            .with_remedy("Check what the page does with that click.")
            .into())
    }
}
