//! Dragging one verified element to another.

use surefoot_base::outcome::Failure;
use surefoot_core::fingerprint::Kind;
use surefoot_core::geometry::{Point, Rect};
use surefoot_core::probe::{Aim, Need, Purpose};
use surefoot_core::target::Target;
use surefoot_driver::Drag;

use super::action_target::{ActionTarget, ok_if_gone};
use super::ready::Halt;
use super::{expect, ready};
use crate::heal::{Located, TargetFinder};

/// The length of the first move. Drag libraries start a drag only after a few pixels. The rest is done in `MOVES`
/// steps, because sortable lists make room as the pointer passes.
const START_PIXELS: f64 = 12.0;
const MOVES: u32 = 10;
/// Some libraries look where the pointer is only every 50 ms, and a move takes one frame.
const MOVES_AT_REST: u32 = 5;

/// Chooses how to fingerprint the drop target. A container that was recorded without its text is identified by its
/// other properties, because its contents change.
pub fn purpose_of(to: &Target) -> Purpose {
    let is_by_text = |fingerprint: &surefoot_core::fingerprint::Fingerprint| {
        fingerprint.kind() != Kind::Content || !fingerprint.text.is_empty() || fingerprint.role == "heading"
    };
    if to.fingerprint.as_deref().is_none_or(is_by_text) { Purpose::Inspect } else { Purpose::ReadText }
}

pub async fn find_destination(finder: &mut TargetFinder<'_>, is_last: bool) -> Result<Located, Halt> {
    let Some(located) = finder.look(is_last).await? else {
        let failure = finder.failure();
        return Err(expect::unmet(Failure {
            message: format!("The place to drop it is missing. {}", failure.message),
            ..failure
        }));
    };
    located.place.document.keep(located.handle()).await?;
    Ok(located)
}

pub async fn drag(
    subject: &ActionTarget<'_>,
    to: &Target,
    position: Option<Point>,
    destination: &Located,
) -> Result<(), Halt> {
    let (tab, document) = (subject.tab, &subject.place.document);
    // Measure before pressing the button, as the recorder did, because lists rearrange themselves during a drag.
    let end = end_in_view(to, position, destination).await?;
    let start = ready::point_at(tab, subject.place, &subject.aim, &subject.seen).await?.point;
    let mut drag = tab.drag_from(start);
    if let Err(halt) = subject.guarded(drag.press()).await {
        ok_if_gone(drag.release().await, ())?;
        return Err(halt);
    }

    let moved = async {
        let toward = end.unwrap_or(Point { x: start.x, y: start.y + START_PIXELS });
        glide(&mut drag, between(start, toward, (START_PIXELS / start.distance(toward).max(1.0)).min(1.0)), 3, subject)
            .await?;
        let end = match end {
            Some(end) => end,
            None => {
                let aim = Aim {
                    handle: destination.handle(),
                    need: Need::Visible,
                    position: None,
                    through_controls: true,
                    nudge: None,
                };
                let seen = ready::bring_into_view(&destination.place, &aim).await?;
                end_in_view(to, position, destination).await?.unwrap_or(seen.point)
            }
        };
        glide(&mut drag, end, MOVES, subject).await?;
        // One move tells the page where the pointer is. The page needs another to see that it has stopped there.
        glide(&mut drag, end, MOVES_AT_REST, subject).await
    };
    let moved = moved.await;
    ok_if_gone(drag.release().await, ())?;
    ok_if_gone(document.next_frame().await, ())?;
    match moved {
        // The button has already been pressed, so the step must not be retried.
        Err(Halt::NotYet(why)) => Err(Failure::test(format!("The drag began, but could not be finished: {why}."))
            .with_remedy("Repair the flow, and take the step another way.")
            .into()),
        other => other,
    }
}

/// Returns the drop point in the top viewport, or `None` if it is out of view or covered by an outer document.
async fn end_in_view(to: &Target, position: Option<Point>, destination: &Located) -> Result<Option<Point>, Halt> {
    let Located { place, .. } = destination;
    let view = place.document.view().await?;
    let rect =
        place.document.read(destination.handle()).await??.rect.unwrap_or(Rect::new(0.0, 0.0, view.width, view.height));
    let recorded = to.fingerprint.as_deref().map_or(rect, |fingerprint| fingerprint.rect);
    // A position inside the element scales with its size. A position outside it, such as below a column's heading,
    // keeps its distance from the edge.
    let along = |at: f64, old: f64, new: f64| {
        if at < 0.0 || old <= 0.0 {
            at
        } else if at <= old {
            at * new / old
        } else {
            at - old + new
        }
    };
    let end = position.map_or(rect.centre(), |at| Point {
        x: rect.x + along(at.x, recorded.width, rect.width),
        y: rect.y + along(at.y, recorded.height, rect.height),
    });
    let is_in_view = Rect::new(0.0, 0.0, view.width, view.height).contains(end);
    Ok(place.placement(Some(end)).await?.ok().filter(|_| is_in_view).map(|placement| placement.outward(end)))
}

async fn glide(drag: &mut Drag<'_>, to: Point, moves: u32, subject: &ActionTarget<'_>) -> Result<(), Halt> {
    let from = drag.at();
    for done in 1..=moves {
        // The browser delivers a move with its next frame, so both are awaited together.
        let point = between(from, to, f64::from(done) / f64::from(moves));
        tokio::try_join!(drag.move_to(point), subject.place.document.next_frame())?;
    }
    Ok(())
}

fn between(from: Point, to: Point, share: f64) -> Point {
    Point { x: from.x + (to.x - from.x) * share, y: from.y + (to.y - from.y) * share }
}
