//! Finds the control inside a box on the screen, by hit-testing a grid of 9 points in the box.

use surefoot_core::geometry::{Point, Rect};
use surefoot_core::grid::tally;
use surefoot_core::probe::{Handle, InspectOptions, Under};
use surefoot_driver::{BrowserError, Tab};

use super::FramedDocument;

const DEEPEST_FRAME: usize = 16;

/// Returns the control that the most grid points hit. `area` is in the top viewport, in CSS pixels.
pub async fn lookup(
    tab: &Tab,
    area: Rect,
    inspect_options: &InspectOptions,
) -> Result<Option<(FramedDocument, Handle)>, BrowserError> {
    let top = FramedDocument::top(tab).await?;
    let mut hits = Vec::new();
    for point in area.grid() {
        hits.push(probe(top.clone(), point, inspect_options).await?);
    }
    Ok(tally(hits).into_iter().next().map(|(winner, _)| winner))
}

/// Hit-tests one point. A document cannot see into a cross-origin frame, so the test is repeated inside each frame that
/// the point hits.
async fn probe(
    mut place: FramedDocument,
    mut point: Point,
    inspect_options: &InspectOptions,
) -> Result<Option<(FramedDocument, Handle)>, BrowserError> {
    for _ in 0..=DEEPEST_FRAME {
        match place.document.under(point, inspect_options).await? {
            Under::Blank => break,
            Under::Element(element) => return Ok(Some((place, element))),
            Under::Frame(frame, placement) => (place, point) = (place.enter(frame).await?, placement.inward(point)),
        }
    }
    Ok(None)
}
