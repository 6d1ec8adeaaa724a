//! Builds the observation that a model is shown: the page's tree, and a screenshot with numbered controls.

use std::sync::Arc;

use surefoot_base::outcome::Failure;
use surefoot_base::threads::blocking;
use surefoot_core::geometry::{Point, Rect};
use surefoot_core::words::clip;
use surefoot_models::shrink::{Picture, Scale, shrink};
use surefoot_models::{ScreenBox, marks};
use tokio::time::{Instant, sleep};

use super::fault::Fault;
use super::listing::{Entry, Survey};
use super::relevance::Keywords;
use super::workbench::{PAUSE, Workbench};

/// The size limit for the tree, not counting the lines of numbered controls.
const MAX_BYTES: usize = 9000;
const LONGEST_LINE: usize = 400;

pub struct Observation {
    pub url: String,
    /// The page as text. Everything that comes from the page is quoted, so it cannot pose as a line of the prompt.
    pub text: String,
    pub picture: Option<Picture>,
    /// How many controls have no number.
    pub left_out: usize,
}

impl Workbench<'_, '_> {
    pub async fn observe(&mut self) -> Result<Observation, Fault> {
        self.catch_up().await;
        let survey = self.survey_once_drawn().await?;
        let interest = Keywords::in_text(&self.look.task);
        let is_favoured = |entry: &Entry| {
            !self.look.favoured.is_empty()
                && self.numbers.given_to(&survey, entry).is_some_and(|it| self.look.favoured.contains(&it))
        };
        let score = |entry: &Entry| {
            interest.score(&survey, entry) + if entry.is_a_control() && is_favoured(entry) { 1000.0 } else { 0.0 }
        };
        let mut ranked: Vec<(f64, usize)> = survey.entries.iter().map(score).zip(0..).collect();
        ranked.sort_by(|(one, _), (other, _)| other.total_cmp(one));

        // For each entry: whether it is shown, and whether with a number.
        let mut shown = vec![None; survey.entries.len()];
        let (mut numbers, mut bytes, mut left_out) = (self.replay.options().settings.agent.controls, MAX_BYTES, 0);
        for (_, index) in ranked {
            let entry = &survey.entries[index];
            if entry.is_a_control() && numbers > 0 {
                (shown[index], numbers) = (Some(true), numbers - 1);
                continue;
            }
            left_out += usize::from(entry.is_a_control());
            if let Some(rest) = bytes.checked_sub(describe(entry, None, LONGEST_LINE).len() + entry.line.depth) {
                (shown[index], bytes) = (Some(false), rest);
            }
        }
        let (mut lines, mut marks) = (self.heading(&survey), Vec::new());
        lines.push("<page>".to_owned());
        for (entry, is_numbered) in survey.entries.iter().zip(&shown) {
            let number = is_numbered.filter(|it| *it).map(|_| self.numbers.of(&survey, entry));
            marks.extend(number.filter(|_| entry.is_in_view && !entry.line.is_covered).zip(Some(entry.line.rect)));
            match is_numbered {
                Some(_) => lines.push(" ".repeat(entry.line.depth.min(12)) + &describe(entry, number, LONGEST_LINE)),
                None if lines.last().is_some_and(|last| last != "…") => lines.push("…".to_owned()),
                None => {}
            }
        }
        lines.push("</page>".to_owned());
        if left_out > 0 {
            lines.push(format!("{left_out} more controls have no number. find_interactive_elements lists them."));
        }
        let picture = self.picture(marks).await?;
        let size = picture.as_ref().map(|picture| picture.scale.picture);
        lines.extend(size.map(|(width, height)| format!("The screenshot is {width}x{height} pixels.")));
        let (width, height) = size.map_or((survey.view.width, survey.view.height), |(x, y)| (x.into(), y.into()));
        let (width, height) = if self.look.is_in_thousandths { (1000.0, 1000.0) } else { (width, height) };
        self.scale = Point { x: survey.view.width / width, y: survey.view.height / height };
        Ok(Observation { url: survey.view.url, text: lines.join("\n"), picture, left_out })
    }

    /// Takes a survey, first waiting for a blank canvas to show something: a remote desktop's web client is empty until
    /// it has connected.
    async fn survey_once_drawn(&self) -> Result<Survey, Fault> {
        let deadline = Instant::now() + self.replay.options().settings.timeout;
        let is_connecting = self.pixel_focus.is_some() && self.steps.is_empty() && self.screen.is_none();
        loop {
            let survey = self.survey().await?;
            let is_empty = survey.entries.iter().all(|entry| entry.line.role == "canvas");
            if !(is_connecting && is_empty) || Instant::now() >= deadline {
                return Ok(survey);
            }
            sleep(PAUSE).await;
        }
    }

    fn heading(&mut self, survey: &Survey) -> Vec<String> {
        let view = &survey.view;
        let mut lines = match self.screen {
            Some(_) => vec!["This is a screen, read by OCR. Any text on it may be a control.".to_owned()],
            None => vec![
                format!("URL: {:?}", clip(view.url.clone(), 500)),
                format!("Title: {:?}", clip(view.title.clone(), 200)),
            ],
        };
        let tabs = self.tab_list();
        lines.extend((tabs.len() > 1).then(|| format!("Tabs: {}", serde_json::json!(tabs))));
        lines.extend(self.frame.iter().map(|frame| format!("Tools search only the frame {frame:?}.")));
        lines.extend(survey.has_captcha.then(|| "There is a CAPTCHA. Acting here hands over to the user.".to_owned()));
        lines.extend(survey.is_cut.then(|| "The page is too large to be read to its end.".to_owned()));
        lines.append(&mut self.notices);
        lines
    }

    async fn picture(&self, marks: Vec<(u32, Rect)>) -> Result<Option<Picture>, Fault> {
        let Some(limits) = self.look.limits else { return Ok(None) };
        let capture = self.capture(None).await?;
        let ratio = f64::from(capture.frame.width()) / capture.place.width;
        let draw = move |image: &mut _, scale: Scale| {
            let place = |(number, rect): (u32, Rect)| {
                let area = ScreenBox::new(rect.x * ratio, rect.y * ratio, rect.width * ratio, rect.height * ratio);
                (number, scale.to_picture(area))
            };
            marks::draw_numbered(image, marks.into_iter().map(place));
        };
        let prepare = move || {
            let picture = shrink(Arc::unwrap_or_clone(capture.frame), limits, draw);
            picture.map_err(|_| {
                Failure::environment("The screenshot is empty.").with_remedy("Check that the window has a size.")
            })
        };
        Ok(Some(blocking(prepare).await?))
    }
}

/// Formats an entry as one line, such as `[5] button "Delete" in "Ann" (disabled)`.
pub fn describe(entry: &Entry, number: Option<u32>, longest: usize) -> String {
    let line = &entry.line;
    let cut = if line.name.chars().count() > longest { "…" } else { "" };
    let mut states = line.states.clone();
    states.extend(line.is_covered.then(|| "covered".to_owned()));
    states.extend((number.is_some() && !entry.is_in_view).then(|| "out of view".to_owned()));
    let parts = [
        number.map(|number| format!("[{number}]")),
        Some(line.role.clone()).filter(|role| !role.is_empty()),
        (!line.name.is_empty()).then(|| format!("{:?}", clip(line.name.clone(), longest) + cut)),
        (!entry.context.is_empty() && number.is_some()).then(|| format!("in {:?}", entry.context)),
        (!states.is_empty()).then(|| format!("({})", states.join(", "))),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(" ")
}
