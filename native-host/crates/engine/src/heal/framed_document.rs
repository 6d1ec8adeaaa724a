//! A document together with the chain of frames that leads to it from the top of the tab.

use surefoot_core::geometry::{Placement, Point};
use surefoot_core::probe::{Handle, InspectOptions, NotYet, Purpose};
use surefoot_core::target::Target;
use surefoot_driver::{BrowserError, Document, Tab};

#[derive(Clone, PartialEq)]
pub struct FramedDocument {
    pub document: Document,
    /// Each outer document with the frame element that leads inward, outermost first.
    outer: Vec<(Document, Handle)>,
}

impl FramedDocument {
    pub async fn top(tab: &Tab) -> Result<FramedDocument, BrowserError> {
        Ok(FramedDocument { document: tab.top().await?, outer: Vec::new() })
    }

    pub async fn enter(mut self, frame: Handle) -> Result<FramedDocument, BrowserError> {
        let inner = self.document.enter(frame).await?;
        self.outer.push((self.document, frame));
        Ok(FramedDocument { document: inner, outer: self.outer })
    }

    /// Each outer document, with the frame in it that leads inward.
    pub fn frames(&self) -> &[(Document, Handle)] {
        &self.outer
    }

    pub fn is_in_frame(&self) -> bool {
        !self.outer.is_empty()
    }

    /// Returns where the document's viewport lies in the top viewport. If `uncovered` gives a point in the document,
    /// also checks that no outer document covers that point or has scrolled it out of view.
    pub async fn placement(&self, uncovered: Option<Point>) -> Result<Result<Placement, NotYet>, BrowserError> {
        let mut so_far = Placement::TOP;
        for (document, frame) in self.outer.iter().rev() {
            match document.place_frame(*frame, uncovered.map(|point| so_far.outward(point))).await? {
                Ok(placement) => so_far = placement.nest(so_far),
                Err(why) => return Ok(Err(why)),
            }
        }
        Ok(Ok(so_far))
    }

    /// Scrolls the outer documents until `point`, which is in this document's viewport, is visible.
    pub async fn reveal(&self, mut point: Point) -> Result<(), BrowserError> {
        for (document, frame) in self.outer.iter().rev() {
            point = document.reveal_frame(*frame, point).await?.map_err(|_| BrowserError::Gone)?;
        }
        Ok(())
    }

    /// Builds a `Target`, including its frames, from the current state of one of the document's elements.
    pub async fn describe(
        &self,
        element: Handle,
        inspect_options: &InspectOptions,
    ) -> Result<Result<Target, NotYet>, BrowserError> {
        let frame_lens = InspectOptions { purpose: Purpose::Inspect, ..inspect_options.clone() };
        let mut frames = Vec::new();
        for (document, frame) in &self.outer {
            frames.push(document.describe(*frame, &frame_lens).await?);
        }
        let (frames, target) =
            (frames.into_iter().collect::<Result<_, _>>(), self.document.describe(element, inspect_options).await?);
        Ok(frames.and_then(|frames| Ok(Target { frames, ..target? })))
    }
}
