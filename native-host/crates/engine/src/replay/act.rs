//! Performs each action on an element that has been verified and scrolled into view.

use std::time::Duration;

use surefoot_core::flow::{Action, CheckAction, InputAction, Read};
use surefoot_core::geometry::{Point, Rect};
use surefoot_core::probe::{Caret, Need, NotYet, Purpose};
use surefoot_driver::{Document, Tab};
use tokio::time::Instant;

use super::action_target::{ActionTarget, chord, ok_if_gone};
use super::plan::Plan;
use super::ready::Halt;
use super::{calendar, clipboard, fill, ready};

const MAX_LOADS: usize = 50;
const TIME_TO_GROW: Duration = Duration::from_secs(2);

/// What an action needs of its target.
pub struct ActionNeeds {
    pub purpose: Purpose,
    pub need: Need,
    pub position: Option<Point>,
    /// The action as a verb, such as "click", for a model's prompt.
    pub verb: &'static str,
}

#[deny(clippy::wildcard_enum_match_arm)]
pub fn needs_of(action: &Action) -> ActionNeeds {
    use CheckAction::*;
    use InputAction::*;
    let (purpose, need, verb) = match action {
        Action::Input(Click { .. }) => (Purpose::Point, Need::Clickable, "click"),
        Action::Input(DoubleClick { .. }) => (Purpose::Point, Need::Clickable, "double-click"),
        Action::Input(Check { .. }) => (Purpose::Point, Need::Clickable, "check or uncheck"),
        Action::Input(Hover { .. }) => (Purpose::Point, Need::Hoverable, "hover over"),
        Action::Input(MouseDown { .. }) => (Purpose::Point, Need::Hoverable, "press the mouse button on"),
        Action::Input(MouseUp { .. } | MouseOut { .. }) => (Purpose::Point, Need::Visible, "move the mouse at"),
        Action::Input(Drag { .. }) => (Purpose::Point, Need::Hoverable, "drag"),
        Action::Input(Wheel { .. }) => (Purpose::ReadText, Need::Hoverable, "scroll"),
        Action::Input(Upload { .. }) => (Purpose::Upload, Need::Upload, "upload a file with"),
        Action::Input(PickDate { .. }) => (Purpose::ReadText, Need::Visible, "pick a date in"),
        Action::Input(Fill { .. } | Type { .. } | Paste { .. } | SetHtml { .. }) => {
            (Purpose::Edit, Need::Editable, "type into")
        }
        Action::Input(Select { .. }) => (Purpose::Edit, Need::Enabled, "choose an option in"),
        Action::Input(Press { .. }) => (Purpose::Edit, Need::Enabled, "press a key in"),
        Action::Check(
            AssertValue { .. }
            | AssertChecked { .. }
            | AssertSelected { .. }
            | AssertEditable { .. }
            | Store { read: Some(Read::Value), .. },
        ) => (Purpose::Edit, Need::Visible, "read the value of"),
        Action::Check(AssertText { .. } | Store { .. }) => (Purpose::ReadText, Need::Visible, "read"),
        Action::Input(Scroll { .. }) => (Purpose::ReadText, Need::Visible, "scroll"),
        Action::Check(AssertScreenshot { .. }) => (Purpose::ReadText, Need::Visible, "look at"),
        Action::Tab(_)
        | Action::Input(TypeText { .. } | KeyDown { .. } | KeyUp { .. } | Submit { .. })
        | Action::Check(
            AssertUrl { .. }
            | AssertTitle { .. }
            | AssertCount { .. }
            | AssertMatches { .. }
            | AssertVariable { .. }
            | AssertScript { .. }
            | AssertPresent { .. }
            | AssertVisible { .. }
            | AssertHidden { .. },
        )
        | Action::Control(_) => (Purpose::Inspect, Need::Visible, "find"),
    };
    ActionNeeds { purpose, need, position: position_of(action), verb }
}

fn position_of(action: &Action) -> Option<Point> {
    use InputAction::*;
    match action {
        Action::Input(
            Click { position, .. }
            | DoubleClick { position, .. }
            | Drag { position, .. }
            | Hover { position, .. }
            | MouseDown { position, .. }
            | Wheel { position, .. },
        ) => *position,
        _ => None,
    }
}

/// Performs the action on the element. `Halt::NotYet` means that no input reached the page, so a retry is safe.
#[deny(clippy::wildcard_enum_match_arm)]
pub async fn perform(action: &InputAction, subject: &mut ActionTarget<'_>, plan: &Plan) -> Result<(), Halt> {
    use InputAction::*;
    let (document, handle) = (&subject.place.document, subject.guard.handle);
    match action {
        Click { button, modifiers, hold, .. } => {
            subject.click_with(*button, modifiers, 1, Duration::from_millis(hold.unwrap_or_default())).await
        }
        DoubleClick { button, .. } => subject.click_with(*button, &[], 2, Duration::ZERO).await,
        MouseDown { .. } => {
            let point = ready::point_at(subject.tab, subject.place, &subject.aim, &subject.seen).await?.point;
            subject.guarded(subject.tab.hold_mouse(point, true)).await
        }
        MouseUp { position, .. } => {
            let point = subject.move_to(*position).await?;
            Ok(subject.tab.hold_mouse(point, false).await?)
        }
        MouseOut { .. } => {
            let Rect { y, height, .. } = subject.seen.rect;
            let (x, y) = (subject.seen.point.x, if y >= 2.0 { y - 2.0 } else { y + height + 2.0 });
            Ok(ok_if_gone(subject.tab.move_mouse(Point { x, y }).await, ())?)
        }
        Hover { position, .. } if subject.tab.is_mouse_down() => subject.move_to(*position).await.map(drop),
        Hover { .. } => ready::point_at(subject.tab, subject.place, &subject.aim, &subject.seen).await.map(drop),
        Wheel { right, down, .. } => {
            let point = ready::point_at(subject.tab, subject.place, &subject.aim, &subject.seen).await?.point;
            Ok(ok_if_gone(subject.tab.wheel(point, *right, *down).await, ())?)
        }
        Check { checked, .. } => subject.check(*checked).await,
        Fill { value, .. } => fill::fill(subject, &plan.text(value), value).await,
        Type { value, .. } => fill::append(subject, &plan.text(value), value).await,
        Paste { .. } => clipboard::paste(subject).await,
        PickDate { date, .. } => calendar::pick(subject, date).await,
        SetHtml { html, .. } => {
            subject.check_unchanged().await?;
            Ok(ok_if_gone(document.set_html(handle, html).await, Ok(()))??)
        }
        Select { options, mode, .. } => subject.select(options, *mode).await,
        Press { key, .. } => {
            let chord = chord(key)?;
            if !document.read(handle).await??.focused {
                document.focus(handle, Caret::Anywhere).await??;
            }
            subject.guarded(subject.tab.press(&chord)).await
        }
        Scroll { x, y, .. } => {
            scroll(subject.tab, document, Some(handle), Point { x: *x, y: *y }, subject.warnings).await
        }
        Submit { .. } => Ok(ok_if_gone(document.submit(handle).await, Ok(()))??),
        // The caller handles drags and uploads, which need more than this element. The others have no target.
        Drag { .. } | Upload { .. } | TypeText { .. } | KeyDown { .. } | KeyUp { .. } => Err(ready::misrouted().into()),
    }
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
    for _ in 0..MAX_LOADS {
        // The page gets the scroll event in its next animation frame.
        ok_if_gone(document.next_frame().await, ())?;
        if reached.distance(to) <= 2.0 {
            return Ok(());
        }
        ok_if_gone(document.next_frame().await, ())?;
        tab.settle(&std::mem::replace(&mut mark, document.mark()), Instant::now() + TIME_TO_GROW).await?;
        ok_if_gone(document.next_frame().await, ())?;
        match ok_if_gone(document.scroll(handle, to).await, Err(NotYet::Detached))? {
            Ok(further) if further != reached => reached = further,
            _ => break,
        }
    }
    warnings.push(format!("It scrolls only as far as {:.0}, {:.0}.", reached.x, reached.y));
    Ok(())
}
