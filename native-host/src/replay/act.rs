//! What each action does with an element that is verified and in view.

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
    /// For the vision model.
    pub verb: &'static str,
}

/// An element that is about to be acted on.
pub struct Subject<'a> {
    pub tab: &'a Tab,
    pub place: &'a Place,
    pub guard: Guard,
    pub aim: Aim,
    pub seen: InView,
    /// What a field may hold after the step. `None` if it may hold anything.
    pub accepted: Option<Vec<String>>,
    /// Cleared if the element is as the step wants it already.
    pub needs_input: bool,
    /// Each chosen option that has a new label: as it was, and as it is.
    pub renamed: Vec<(SelectOption, SelectOption)>,
    /// Set when the field turns out to be one for a password.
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

/// A `Halt::NotYet` from here means that no input reached the page.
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
        // The rest only read, or need more than their element.
        _ => Ok(()),
    }
}

pub fn chord(key: &str) -> Result<Chord, Failure> {
    Chord::parse(key).map_err(|name| Failure::usage(unknown_key(&name).to_string()))
}

/// A page that has become shorter is no failure: the next step scrolls to its own target.
pub async fn scroll(
    tab: &Tab,
    document: &Document,
    handle: Option<u32>,
    to: Point,
    warnings: &mut Vec<String>,
) -> Result<(), Halt> {
    let mut mark = document.mark();
    let mut reached = document.scroll(handle, to).await??;
    // An endless list grows when its end comes into view.
    for _ in 0..MOST_LOADS {
        // The page hears of a scroll with its next frame.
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

/// For a call that gives input: if the document or its tab went away during it, the input was given.
pub fn sent<T>(reply: Result<T, BrowserError>, if_gone: T) -> Result<T, BrowserError> {
    match reply {
        Err(BrowserError::Gone | BrowserError::Closed) => Ok(if_gone),
        other => other,
    }
}

impl Subject<'_> {
    /// Adds to what the field may hold.
    pub fn accept(&mut self, text: &str) {
        let watched = self.guard.watch.field.iter_mut().map(|(_, accepted)| accepted);
        self.accepted.iter_mut().chain(watched).for_each(|accepted| accepted.push(text.to_owned()));
    }

    /// Gives input while the page checks that it arrives at the verified element, and stops it if not.
    pub async fn guarded(&self, input: impl Future<Output = Result<(), BrowserError>>) -> Result<(), Halt> {
        self.guarded_between(async { Ok(()) }, input, async {}).await
    }

    /// The same, with what must hold just `before` it, and what is to be read just `after` it. Each travels
    /// with the guard's own call, since waiting for answers is most of a step's time.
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

    /// For input that the page's guard cannot see arrive, so that there is only the check before it.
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

    /// With the button down, a position may lie beyond the element, as when a handle is pulled along.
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
