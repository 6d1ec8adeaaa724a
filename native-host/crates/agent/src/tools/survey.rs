//! Takes a snapshot of the application: the outlines of all frames merged into one tree, or the text on a screen.

use std::time::Duration;

use surefoot_core::geometry::{Placement, Rect};
use surefoot_core::probe::{InspectOptions, Purpose};
use surefoot_engine::heal::FramedDocument;
use tokio::time::{Instant, sleep};

use super::arguments::Arguments;
use super::fault::{Code, Fault};
use super::listing::{Entry, Frame, Survey};
use super::workbench;
use super::workbench::Workbench;
use crate::tools::workbench::APPEAR_TIMEOUT;

/// How long to retry while a navigation replaces the page's document.
const TIMEOUT: Duration = Duration::from_secs(10);
/// The largest canvas is read by OCR if it fills at least this fraction of the viewport.
const MIN_CANVAS_SHARE: f64 = 0.125;

impl Workbench<'_, '_> {
    pub(super) async fn survey(&self) -> Result<Survey, Fault> {
        let deadline = Instant::now() + TIMEOUT;
        let mut survey = loop {
            match self.survey_once().await {
                Err(fault) if fault.code == Code::Stale && Instant::now() < deadline => {
                    sleep(Duration::from_millis(50)).await
                }
                other => break other?,
            }
        };
        let lines = survey.entries.iter_mut().flat_map(|it| it.line.states.iter_mut().chain([&mut it.line.name]));
        let frames = survey.frames.iter_mut().flat_map(|frame| [&mut frame.name, &mut frame.url]);
        for text in lines.chain(frames).chain([&mut survey.view.url, &mut survey.view.title]) {
            *text = self.replay.secrets().redact(text);
        }
        survey.add_contexts();
        Ok(survey)
    }

    /// Returns a survey and the frame to search: the one that the call names, or else the one that was switched to.
    /// Retries for a while, because the frame may not have loaded yet.
    pub(super) async fn survey_for(&self, arguments: &Arguments) -> Result<(Survey, Option<usize>), Fault> {
        let deadline = Instant::now() + APPEAR_TIMEOUT;
        loop {
            let survey = self.survey().await?;
            match arguments.text("frame").or(self.frame.as_deref()).map(|name| survey.frame_named(name)).transpose() {
                Err(_) if Instant::now() < deadline => sleep(workbench::PAUSE).await,
                scope => return scope.map(|scope| (survey, scope)),
            }
        }
    }

    pub(super) fn inspect_options(&self, purpose: Purpose) -> InspectOptions {
        InspectOptions { purpose, test_id_attributes: self.replay.options().settings.test_id_attributes.clone() }
    }

    async fn survey_once(&self) -> Result<Survey, Fault> {
        let mut survey = Survey::default();
        if self.screen.is_some() {
            let capture = self.capture(None).await?;
            (survey.view.width, survey.view.height) = (capture.place.width, capture.place.height);
            (survey.entries, survey.has_captcha) = self.read_capture(&capture, None).await?;
            return Ok(survey);
        }
        let place = FramedDocument::top(self.tab()?).await?;
        survey.view = place.document.view().await?;
        let (viewport, top) =
            (survey.viewport(), Frame { place, name: "main".to_owned(), url: survey.view.url.clone(), parent: None });
        survey.add_frame(top, (Placement::TOP, Some(viewport), 0), &self.inspect_options(Purpose::Point)).await?;

        let shown = |entry: &Entry| entry.line.rect.intersection(viewport).map_or(0.0, Rect::area);
        let canvases = survey.entries.iter().enumerate().filter(|(_, entry)| entry.line.role == "canvas");
        let largest = canvases.max_by(|(_, one), (_, other)| shown(one).total_cmp(&shown(other)));
        if let Some((at, canvas)) = largest.filter(|(_, canvas)| shown(canvas) >= MIN_CANVAS_SHARE * viewport.area()) {
            let capture = self.capture(Some(canvas.line.rect)).await?;
            // OCR errors, such as Tesseract being missing, are ignored: the model still sees the canvas in the
            // screenshot.
            let (drawn, has_captcha) = self.read_capture(&capture, Some(canvas)).await.unwrap_or_default();
            survey.entries.splice(at + 1..at + 1, drawn);
            survey.has_captcha |= has_captcha;
        }
        Ok(survey)
    }
}
