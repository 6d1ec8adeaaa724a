//! Gets an element ready for input. An element that is hidden, moving, disabled or covered causes a retry.

use surefoot_base::outcome::Failure;
use surefoot_core::geometry::{Point, Rect};
use surefoot_core::probe::{Aim, Aimed, NotYet};
use surefoot_driver::{BrowserError, Tab};

use crate::heal::FramedDocument;

/// Why one attempt at a step did not complete it.
pub enum Halt {
    /// No input reached the page, so the step may be tried again.
    NotYet(NotYet),
    /// What the step checks does not hold yet.
    Unmet(Box<Failure>),
    Failed(Box<Failure>),
}

impl From<NotYet> for Halt {
    fn from(why: NotYet) -> Halt {
        Halt::NotYet(why)
    }
}

impl From<BrowserError> for Halt {
    fn from(error: BrowserError) -> Halt {
        match error {
            BrowserError::Gone => Halt::NotYet(NotYet::Detached),
            other => Failure::from(other).into(),
        }
    }
}

impl From<Failure> for Halt {
    fn from(failure: Failure) -> Halt {
        Halt::Failed(Box::new(failure))
    }
}

/// An element that has been scrolled into view. `rect` and `point` are in the top viewport.
#[derive(Clone, Debug)]
pub struct InView {
    pub rect: Rect,
    pub point: Point,
    pub own: Aimed,
}

/// Scrolls to the element if necessary, and finds a point on it that nothing covers in any enclosing frame.
pub async fn bring_into_view(place: &FramedDocument, aim: &Aim) -> Result<InView, Halt> {
    let mut outcome = look_at(place, aim).await;
    // A frame cannot see that the outer page hides the element, so try up to three other scroll positions.
    for nudge in (0..3).filter(|_| place.is_in_frame()) {
        if !matches!(outcome, Err(Halt::NotYet(NotYet::OutOfView | NotYet::Covered(_)))) {
            break;
        }
        let nudged = place.document.aim(&Aim { nudge: Some(nudge), ..aim.clone() }).await??;
        place.reveal(nudged.point).await?;
        place.document.next_frame().await?;
        outcome = look_at(place, aim).await.map(|seen| InView { own: Aimed { scrolled: true, ..seen.own }, ..seen });
    }
    outcome
}

/// Moves the mouse onto the element, and checks that it is still there a frame later.
pub async fn point_at(tab: &Tab, place: &FramedDocument, aim: &Aim, seen: &InView) -> Result<InView, Halt> {
    move_onto(tab, place, seen).await?;
    is_in_place(tab, place, aim, seen).await
}

pub async fn move_onto(tab: &Tab, place: &FramedDocument, seen: &InView) -> Result<(), Halt> {
    let document = &place.document;
    let (moved, drawn, rested) =
        tokio::join!(tab.move_mouse(seen.point), document.next_frame(), document.popups_at_rest(seen.own.point));
    Ok(moved.and(drawn).and(rested)?)
}

pub async fn is_in_place(tab: &Tab, place: &FramedDocument, aim: &Aim, seen: &InView) -> Result<InView, Halt> {
    let now = look_at(place, aim).await?;
    // The browser routes input to a cross-process frame by the last rendered layout, which lags behind a scroll. So in
    // a frame, check that the element really is hovered.
    let has_pointer = now.own.hovered || !place.is_in_frame() || !tab.capabilities().trusted_input;
    if now.rect == seen.rect && now.point == seen.point && has_pointer { Ok(now) } else { Err(NotYet::Moving.into()) }
}

async fn look_at(place: &FramedDocument, aim: &Aim) -> Result<InView, Halt> {
    use surefoot_core::probe::Need;
    let own = place.document.aim(aim).await??;
    let placement = match place.placement(Some(own.point)).await? {
        // An element that gets no mouse input may be covered by something else.
        Err(NotYet::Covered(_)) if matches!(aim.need, Need::Visible | Need::Enabled | Need::Upload) => {
            place.placement(None).await??
        }
        other => other?,
    };
    Ok(InView { rect: placement.outward_rect(own.rect), point: placement.outward(own.point), own })
}

/// For an action that has reached code that cannot take it, which is a bug. The step must fail, and not pass undone.
pub fn misrouted() -> Failure {
    Failure::environment("Surefoot has no way to take this step here.").with_remedy("Report this, with the step.")
}
