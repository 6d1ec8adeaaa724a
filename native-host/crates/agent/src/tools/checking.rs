//! The tools that wait and assert. A condition that held is recorded as an assertion, so a replay waits for it too.

use std::time::Duration;

use regex_lite::{Regex, escape};
use serde_json::{Value, json};
use surefoot_core::fingerprint::Kind;
use surefoot_core::flow::{Action, CheckAction, Input, escape_variables};
use surefoot_core::pixels::PixelTarget;
use surefoot_core::probe::Purpose;
use surefoot_core::recording::relative_to;
use surefoot_core::target::Target;
use surefoot_core::words::fold;
use tokio::time::{Instant, sleep};

use super::arguments::Arguments;
use super::fault::{Code, Fault};
use super::listing;
use super::listing::Survey;
use super::reading::is_text;
use super::targeting::selector_of;
use super::workbench::{APPEAR_TIMEOUT, PAUSE, Workbench};

const LONGEST_WAIT: Duration = Duration::from_secs(60);
const LONGEST_SLEEP: Duration = Duration::from_secs(30);

/// The result of testing a condition: the assertion to record and its frame's index, or `None` if it is not yet met.
type ConditionResult = Result<Option<(Action, usize)>, Fault>;

impl Workbench<'_, '_> {
    pub(super) async fn wait_for_load(&mut self, arguments: &Arguments) -> Result<Value, Fault> {
        let deadline = Instant::now() + self.timeout(arguments);
        let Ok(tab) = self.tab() else { return self.capture(None).await.map(|_| json!({})) };
        while tab.is_fetching() && Instant::now() < deadline {
            sleep(PAUSE).await;
        }
        if !(tab.settle(&tab.mark(), deadline).await? && tab.wait_for_frames(deadline).await?) {
            return Err(timed_out("The page is still loading."));
        }
        Ok(json!({ "url": self.replay.secrets().redact(&tab.url()) }))
    }

    pub(super) async fn sleep(&mut self, ms: f64) -> Result<Value, Fault> {
        let time = Duration::from_millis(ms as u64).min(LONGEST_SLEEP);
        sleep(time).await;
        Ok(json!({ "ms": time.as_millis() as u64 }))
    }

    pub(super) async fn wait_for_text(&mut self, arguments: &Arguments) -> Result<Value, Fault> {
        let found = self.wait(arguments, self.timeout(arguments), async |own, survey, scope| {
            own.text_holds(survey, scope, arguments).await
        });
        found.await?.ok_or_else(|| timed_out(&unmet_text(arguments)))
    }

    pub(super) async fn wait_for_selector(&mut self, arguments: &Arguments) -> Result<Value, Fault> {
        let selector = selector_of(arguments.given("selector"));
        let holds = async |own: &Self, survey: &Survey, scope: Option<usize>| {
            let first = own.matches(survey, scope, &selector, Purpose::Inspect).await?.into_iter().next();
            Ok(match (first, arguments.is_on("absent")) {
                (Some((place, handle)), false) => {
                    let aimed = own.aim_at_element(survey, place, handle, Purpose::Inspect).await?;
                    Some((Action::Check(CheckAction::AssertVisible { target: aimed.target }), aimed.frame))
                }
                (None, true) => {
                    let frames = own.page_of(survey, scope.unwrap_or(0)).await?.frames;
                    Some((
                        Action::Check(CheckAction::AssertHidden {
                            target: Target { frames, ..Target::by(selector.clone()).escaped() },
                        }),
                        scope.unwrap_or(0),
                    ))
                }
                _ => None,
            })
        };
        let state = if arguments.is_on("absent") { "still shows" } else { "did not show" };
        self.wait(arguments, self.timeout(arguments), holds)
            .await?
            .ok_or_else(|| timed_out(&format!("{selector} {state}.")))
    }

    pub(super) async fn wait_for_url(&mut self, arguments: &Arguments) -> Result<Value, Fault> {
        let (pieces, deadline) = (arguments.given("url").split('*'), Instant::now() + self.timeout(arguments));
        let pattern = Regex::new(&pieces.clone().map(escape).collect::<Vec<_>>().join(".*"));
        let pattern = pattern.map_err(|_| Fault::bad_arguments("The URL is too long."))?;
        while !pattern.is_match(&self.tab()?.url()) {
            if Instant::now() >= deadline {
                return Err(timed_out(&format!("The URL is {:?}.", self.replay.secrets().redact(&self.tab()?.url()))));
            }
            sleep(PAUSE).await;
        }
        self.take(self.url_check(pieces.max_by_key(|piece| piece.len()).unwrap_or_default())?).await
    }

    pub(super) async fn assert(&mut self, arguments: &Arguments) -> Result<Value, Fault> {
        let (text, value, checked) = (arguments.text("text"), arguments.text("value"), arguments.flag("checked"));
        let purpose = match (text, value) {
            (Some(_), _) => Purpose::ReadText,
            (_, Some(_)) => Purpose::Edit,
            _ => Purpose::Point,
        };
        let (aimed, not) = (self.aim(arguments, purpose.into()).await?.1, arguments.is_on("absent"));
        let mut checks = Vec::from_iter(arguments.text("url").map(|url| self.url_check(url)).transpose()?);
        checks.extend(
            arguments.text("title").map(|title| {
                Action::Check(CheckAction::AssertTitle { title: escape_variables(title), contains: true })
            }),
        );
        let mut reply = None;
        match (&aimed, text, value, checked) {
            (Some(aimed), ..) if aimed.control_info.is_secret && (text.is_some() || value.is_some()) => {
                return Err(Fault::new(
                    Code::SecretField,
                    "What a secret field holds cannot be checked.",
                    "Check something else.",
                ));
            }
            (Some(aimed), ..) => {
                let target = aimed.target.clone();
                checks.push(match (text.map(escape_variables), value.map(escape_variables), checked) {
                    (Some(text), ..) => Action::Check(CheckAction::AssertText { text, contains: true, not, target }),
                    (_, Some(label), _) if aimed.kind() == Some(Kind::Select) => {
                        Action::Check(CheckAction::AssertSelected { label, target })
                    }
                    (_, Some(value), _) => {
                        Action::Check(CheckAction::AssertValue { value: Input::Text(value), not, target })
                    }
                    (.., Some(checked)) => Action::Check(CheckAction::AssertChecked { checked, target }),
                    _ if not => Action::Check(CheckAction::AssertHidden { target }),
                    _ => Action::Check(CheckAction::AssertVisible { target }),
                });
            }
            (None, Some(_), ..) => {
                let found = self.wait(arguments, APPEAR_TIMEOUT / 2, async |own, survey, scope| {
                    own.text_holds(survey, scope, arguments).await
                });
                reply = Some(found.await?.ok_or_else(|| does_not_hold(unmet_text(arguments)))?);
            }
            (None, None, None, None) => {}
            (None, ..) => return Err(super::targeting::no_target()),
        }
        for check in checks {
            let held = self.take(check).await;
            reply = Some(held.map_err(|fault| {
                if fault.code == Code::ActionFailed { does_not_hold(fault.message) } else { fault }
            })?);
        }
        let mut reply =
            reply.ok_or_else(|| Fault::bad_arguments("Say what to check: `text`, `url`, `title` or an element."))?;
        aimed.iter().filter(|aimed| aimed.element.is_some()).for_each(|aimed| reply["frame"] = json!(aimed.frame));
        Ok(reply)
    }

    /// Polls `holds` until the condition is met, then runs and records its assertion. Returns `None` on timeout.
    async fn wait(
        &mut self,
        arguments: &Arguments,
        timeout: Duration,
        holds: impl AsyncFn(&Self, &Survey, Option<usize>) -> ConditionResult,
    ) -> Result<Option<Value>, Fault> {
        let deadline = Instant::now() + timeout;
        loop {
            let is_last = Instant::now() >= deadline;
            let look = async {
                let (survey, scope) = self.survey_for(arguments).await?;
                holds(self, &survey, scope).await
            };
            match look.await {
                Ok(Some((check, frame))) => {
                    let mut reply = self.take(check).await?;
                    self.screen.is_none().then(|| reply["frame"] = json!(frame));
                    return Ok(Some(reply));
                }
                Err(fault) if is_last || !matches!(fault.code, Code::NotFound | Code::Stale) => return Err(fault),
                _ if is_last => return Ok(None),
                _ => sleep(PAUSE).await,
            }
        }
    }

    /// Tests the call's `text` condition, ignoring case. The resulting assertion uses the page's own capitalisation,
    /// and requires only that the text appears somewhere in its frame.
    async fn text_holds(&self, survey: &Survey, scope: Option<usize>, arguments: &Arguments) -> ConditionResult {
        let wanted = fold(arguments.given("text"));
        let pattern = Regex::new(&format!("(?i){}", escape(&wanted))).ok().filter(|_| !wanted.is_empty());
        let pattern = pattern.ok_or_else(|| Fault::bad_arguments("The text is empty, or too long."))?;
        let spelling = |text: &str| pattern.find(text).map(|found| found.as_str().to_owned());
        let drawn: Vec<_> = survey.within(scope).filter(|entry| entry.is_drawn && is_text(entry)).collect();
        let on_pixels = async |entry: Option<&listing::Entry>, text: String| {
            let canvas = match entry.and_then(|entry| Some((entry.frame, entry.line.handle?))) {
                Some((frame, handle)) => {
                    self.aim_at_element(survey, survey.frames[frame].place.clone(), handle, Purpose::Inspect)
                        .await?
                        .target
                }
                None => Target::default(),
            };
            Ok::<_, Fault>(Target {
                pixels: Some(PixelTarget { text: escape_variables(&text), ..Default::default() }.into()),
                ..canvas
            })
        };
        let is_absent = arguments.is_on("absent");
        for (frame, own) in survey.frames.iter().enumerate().filter(|(index, _)| scope.is_none_or(|it| it == *index)) {
            let page = self.matches(survey, Some(frame), &Target::page().selectors[0], Purpose::ReadText).await?;
            let Some((_, handle)) = page.first() else { continue };
            let reading = own.place.document.read(*handle).await?.map_err(|_| Fault::stale())?;
            // Secrets are redacted first, so that a model cannot discover one by testing guesses.
            let mut texts =
                [reading.text].into_iter().chain(reading.shown_text).map(|text| self.replay.secrets().redact(&text));
            match texts.find_map(|text| spelling(&text)).map(|text| escape_variables(&text)) {
                Some(_) if is_absent => return Ok(None),
                Some(text) => {
                    let target = self.page_of(survey, frame).await?;
                    return Ok(Some((
                        Action::Check(CheckAction::AssertText { text, contains: true, not: false, target }),
                        frame,
                    )));
                }
                None => {}
            }
        }
        Ok(match (drawn.iter().find_map(|entry| Some((*entry, spelling(&entry.line.name)?))), is_absent) {
            (Some((entry, text)), false) => Some((
                Action::Check(CheckAction::AssertVisible { target: on_pixels(Some(entry), text).await? }),
                entry.frame,
            )),
            (None, true) if self.screen.is_some() || self.pixel_focus.is_some() => Some((
                Action::Check(CheckAction::AssertHidden { target: on_pixels(drawn.first().copied(), wanted).await? }),
                0,
            )),
            (None, true) => {
                let (frame, text) = (scope.unwrap_or(0), escape_variables(&wanted));
                Some((
                    Action::Check(CheckAction::AssertText {
                        text,
                        contains: true,
                        not: true,
                        target: self.page_of(survey, frame).await?,
                    }),
                    frame,
                ))
            }
            _ => None,
        })
    }

    /// Builds a URL assertion without the current origin, so that the flow also runs against another base URL.
    fn url_check(&self, wanted: &str) -> Result<Action, Fault> {
        let url = url::Url::parse(&self.tab()?.url()).map_or(wanted, |now| relative_to(&now.origin(), wanted));
        Ok(Action::Check(CheckAction::AssertUrl { url: escape_variables(url), contains: true }))
    }

    fn timeout(&self, arguments: &Arguments) -> Duration {
        let given = arguments.number("timeout").map(|ms| Duration::from_millis(ms as u64));
        given.unwrap_or(self.replay.options().settings.timeout).min(LONGEST_WAIT)
    }
}

fn unmet_text(arguments: &Arguments) -> String {
    let state = if arguments.is_on("absent") { "still shows" } else { "does not show" };
    format!("The text {:?} {state}.", arguments.given("text"))
}

fn timed_out(message: &str) -> Fault {
    Fault::new(Code::Timeout, message, "Look at the page, or wait longer.")
}

fn does_not_hold(message: String) -> Fault {
    Fault::new(Code::AssertionFailed, message, "Look at what the page shows.")
}
