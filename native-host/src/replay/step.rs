//! One step from start to end: find, get ready, act, wait for the effect, take the picture.

use std::time::Duration;

use surefoot_core::flow::{Action, Effect, Step};
use surefoot_core::geometry::Point;
use surefoot_core::probe::{Aim, Lens};
use surefoot_core::target::Target;
use tokio::time::Instant;
use url::Url;

use super::act::{self, Subject};
use super::ready::{self, Halt, InView};
use super::{Lesson, Replay, address, expect};
use crate::browser::{BrowserError, Mark};
use crate::heal::{Eyes, Finder, Located};
use crate::outcome::{Failure, FailureKind, Heal, Status, StepResult};
use crate::settings::Screenshots;

const LONGEST_PAUSE: Duration = Duration::from_millis(100);
/// An element found on the last look still gets this long to become ready.
const GRACE: Duration = Duration::from_secs(1);

struct Taking<'t, 'a> {
    replay: &'t mut Replay<'a>,
    step: &'a Step,
    result: &'t mut StepResult,
    timeout: Duration,
    lesson: Option<Lesson>,
    /// The element of an assertion, for its picture.
    seen: Option<InView>,
}

/// Takes the step and fills in its result.
pub async fn take<'a>(replay: &mut Replay<'a>, step: &'a Step, result: &mut StepResult) -> Option<Lesson> {
    let started = Instant::now();
    let timeout = step.timeout.map_or(replay.options.timeout, Duration::from_millis);
    replay.tab.set_patience(timeout);
    let mut taking = Taking { replay, step, result, timeout, lesson: None, seen: None };
    let outcome = taking.act_and_wait().await;
    let Taking { lesson, seen, .. } = taking;

    result.duration_ms = started.elapsed().as_millis() as u64;
    result.url = Some(replay.tab.url());
    result.status = match (&outcome, &result.heal) {
        (Err(_), _) => Status::Failed,
        (Ok(()), Some(_)) => Status::Healed,
        (Ok(()), None) => Status::Passed,
    };
    result.failure = outcome.err();
    let dialogs = replay.tab.take_dialogs().into_iter().filter(|dialog| !dialog.starts_with("beforeunload"));
    result.warnings.extend(dialogs.map(|dialog| format!("The page's {dialog} was dismissed.")));

    let wants_picture = match &result.failure {
        Some(failure) => replay.camera.mode != Screenshots::Off && failure.kind == FailureKind::Test,
        None => replay.camera.mode == Screenshots::All,
    };
    if wants_picture {
        let outline = seen.filter(|_| act::is_assertion(&step.action)).map(|seen| seen.rect);
        result.after = replay.camera.take(outline).await;
        // An assertion changes nothing, so one picture shows how it found the page and how it left it.
        if outline.is_some() {
            result.before = result.after.clone();
        }
    }
    result.warnings.extend(replay.camera.trouble.take());
    lesson
}

impl<'a> Taking<'_, 'a> {
    async fn act_and_wait(&mut self) -> Result<(), Failure> {
        let mark = self.act().await?;
        let tab = self.replay.tab;
        // The time that finding took is not taken from the page.
        let deadline = Instant::now() + self.timeout;
        let expected = self.step.effect.as_ref().and_then(|effect| effect.navigates.as_deref());
        let always_navigates = matches!(self.step.action, Action::Reload {} | Action::Back {} | Action::Forward {});
        if (expected.is_some() || always_navigates) && !tab.wait_for_navigation(&mark, deadline).await? {
            let failure = Failure::test("The step was carried out, but the page did not navigate as it did at recording.")
                .with_remedy("Look at the screenshot for an error message. If the page no longer navigates here, remove the step's `effect`.");
            return Err(Failure { expected: expected.map(str::to_owned), actual: Some(tab.url()), ..failure });
        }
        if !tab.settle(&mark, deadline).await? {
            return Err(Failure::test(format!("The page was still loading after {:.0?}.", self.timeout))
                .with_remedy("If the server is only slow, raise the timeout."));
        }
        if let Some(url) = tab.unreachable().filter(|_| tab.has_navigated(&mark)) {
            return Err(unreachable(&url, "the browser shows its error page"));
        }

        let base = &self.replay.plan.base;
        let addresses = expected
            .filter(|url| !url.is_empty())
            .and_then(|url| base.resolve(url).ok().zip(Url::parse(&tab.url()).ok()));
        let is_in_frame = self.step.action.target().is_some_and(|target| !target.frames.is_empty());
        let went_elsewhere = addresses.filter(|(recorded, now)| !is_in_frame && !address::is_same_page(recorded, now));
        if let Some((recorded, now)) = &went_elsewhere {
            self.result.warnings.push(format!("It led to {}, and at recording to {}.", now.path(), recorded.path()));
        }
        if let Some(heal) = &mut self.result.heal {
            heal.confirmed = went_elsewhere.is_none();
        }
        if let Some(lesson) = self
            .lesson
            .as_mut()
            .filter(|_| tab.has_navigated(&mark) && !is_in_frame && !act::is_assertion(&self.step.action))
        {
            lesson.effect = Some(Effect { navigates: Some(base.shorten(&tab.url())), ..Effect::default() });
        }
        Ok(())
    }

    /// Tries until the input is given or the deadline has passed. Input is never given twice.
    async fn act(&mut self) -> Result<Mark, Failure> {
        let mut finder = self.step.action.target().map(|target| self.finder(target));
        let mut deadline = Instant::now() + self.timeout;
        let mut has_had_grace = false;
        let mut pause = Duration::ZERO;
        loop {
            let began = Instant::now();
            let is_last = began >= deadline;
            let outcome = match &mut finder {
                Some(finder) => self.try_on_element(finder, is_last, pause.is_zero()).await,
                None => self.try_on_page().await.map(Some),
            };
            let failure = match (outcome, &finder) {
                (Ok(Some(mark)), _) => return Ok(mark),
                (Err(Halt::Failed(failure)), _) => return Err(*failure),
                _ if !is_last => None,
                (Err(Halt::NotYet(_)), _) if !std::mem::replace(&mut has_had_grace, true) => {
                    deadline = Instant::now() + GRACE.min(self.timeout);
                    None
                }
                (Err(Halt::Unmet(failure)), _) => {
                    Some(Failure { sought: self.step.action.target().map(Target::describe), ..*failure })
                }
                (Err(Halt::NotYet(why)), Some(finder)) => Some(finder.unusable(&why)),
                (Ok(None), Some(finder)) => Some(finder.failure()),
                (_, None) => Some(BrowserError::Gone.into()),
            };
            if let Some(failure) = failure {
                // Nothing was done to what an earlier try found, so it was no heal.
                self.result.heal.take_if(|_| failure.expected.is_none());
                return Err(failure);
            }
            // A look at a large page takes long, and the page needs time of its own to get anywhere.
            pause = (pause * 2).clamp(Duration::from_millis(10), LONGEST_PAUSE);
            tokio::time::sleep_until(deadline.min(Instant::now() + pause.max(began.elapsed().min(5 * LONGEST_PAUSE))))
                .await;
        }
    }

    fn finder(&self, target: &'a Target) -> Finder<'a> {
        let Replay { tab, plan, options, .. } = &*self.replay;
        let used = act::use_of(&self.step.action);
        let lens = Lens { purpose: used.purpose, test_id_attributes: options.test_id_attributes.to_vec() };
        let eyes = options.vision.map(|vision| Eyes::new(vision, &plan.secrets, used.verb));
        Finder::new(tab, target, lens, options.may_heal, eyes)
    }

    async fn try_on_page(&mut self) -> Result<Mark, Halt> {
        let (tab, base) = (self.replay.tab, &self.replay.plan.base);
        let mark = tab.mark();
        match &self.step.action {
            Action::Navigate { url } => {
                let url = base.resolve(url).map_err(Failure::usage)?;
                if let Some(error) = tab.navigate(url.as_str()).await? {
                    return Err(unreachable(url.as_str(), &error).into());
                }
                tab.wait_for_navigation(&mark, Instant::now() + self.timeout).await?;
            }
            Action::Reload {} => tab.reload().await?,
            Action::Back {} | Action::Forward {} => {
                let steps = if self.step.action == (Action::Back {}) { -1 } else { 1 };
                let missing =
                    Failure::test("The tab's history has no such page.").with_remedy("Check the earlier steps.");
                tab.go(steps).await?.then_some(()).ok_or(missing)?;
            }
            Action::SetViewport { viewport } => tab.set_viewport(viewport).await?,
            Action::Press { key, .. } => tab.press(&act::chord(key)?).await?,
            Action::KeyDown { key } => tab.hold(&act::chord(key)?, true).await?,
            Action::KeyUp { key } => tab.hold(&act::chord(key)?, false).await?,
            Action::Scroll { x, y, .. } => {
                act::scroll(&tab.top().await?, None, Point { x: *x, y: *y }, &mut self.result.warnings).await?
            }
            Action::AssertUrl { url, contains } => expect::url(tab.url(), url, *contains, base)?,
            // The rest have a target.
            _ => {}
        }
        Ok(mark)
    }

    /// `None` if the element was not found.
    async fn try_on_element(
        &mut self,
        finder: &mut Finder<'a>,
        is_last: bool,
        is_first: bool,
    ) -> Result<Option<Mark>, Halt> {
        let (tab, action) = (self.replay.tab, &self.step.action);
        let Some(target) = action.target() else { return Ok(None) };
        if let Action::AssertHidden { .. } = action {
            let showing = Failure::test("It is still visible.")
                .with_remedy("Check the earlier steps: one of them should make it go.");
            return if finder.is_showing().await? { Err(expect::unmet(showing)) } else { Ok(Some(tab.mark())) };
        }
        let Some(located) = finder.look(is_last).await? else { return Ok(None) };
        let (used, is_learnt) = (act::use_of(action), target.fingerprint.is_some());
        let aim = Aim {
            handle: located.handle(),
            need: used.need,
            position: used.position,
            through_controls: !is_learnt,
            nudge: None,
        };
        let seen = ready::bring_into_view(&located.place, &aim).await?;
        let mut warnings = self.note_how(target, &located, &seen, finder.lens()).await?;

        if self.replay.camera.mode == Screenshots::All && !act::is_assertion(action) {
            let camera = &mut self.replay.camera;
            let is_as_pictured = is_first && !seen.own.scrolled;
            match &self.result.before {
                Some(shot) if shot.outline == Some(seen.rect) => {}
                _ if is_as_pictured => self.result.before = camera.reuse_or_take(seen.rect).await,
                _ => self.result.before = camera.take(Some(seen.rect)).await,
            }
        }
        self.seen = Some(seen.clone());
        let mark = located.place.document.mark();
        let guard = located.found.verified.guard(finder.lens().clone());
        let mut subject = Subject { tab, place: &located.place, guard, aim, seen, is_learnt, warnings: &mut warnings };
        let outcome = act::perform(action, &mut subject, self.replay.plan).await;
        self.result.warnings = warnings;
        outcome.map(|()| Some(mark))
    }

    /// Notes how the element was found, while it is still there to be described. Returns the warnings.
    async fn note_how(
        &mut self,
        target: &Target,
        located: &Located,
        seen: &InView,
        lens: &Lens,
    ) -> Result<Vec<String>, Halt> {
        let Located { place, found, .. } = located;
        let selector = found.selector.map(|(index, matches)| (target.selectors[index].to_string(), matches));
        let mut warnings = Vec::new();
        match (&selector, &target.fingerprint) {
            (Some((selector, matches @ 2..)), None) => {
                warnings.push(format!("{selector} matches {matches} elements, and the first was used."))
            }
            (Some(_), Some(_)) if !found.verified.has_same_wording => {
                warnings.push(format!("It is now {}.", found.verified.candidate().fingerprint.describe()));
            }
            _ => {}
        }
        self.result.selector = selector.map(|(selector, _)| selector);

        self.result.heal = match located.healed_by() {
            None => None,
            Some(healed) => Some(Heal {
                rung: healed.rung,
                confidence: healed.verified.confidence,
                reasons: healed.verified.reasons.clone(),
                old: target.clone(),
                new: place.describe(located.handle(), lens).await??,
                point: seen.rect.centre(),
                confirmed: false,
                old_shot: None,
            }),
        };
        if self.replay.options.learns && target.fingerprint.is_none() {
            // A selector for a wrapper clicks the control inside it, and that is what must be found again.
            let element = seen.own.under;
            let target = place.describe(element, lens).await??;
            self.lesson = Some(Lesson { target, is_same_element: element == located.handle(), effect: None });
        }
        Ok(warnings)
    }
}

fn unreachable(url: &str, why: &str) -> Failure {
    Failure::test(format!("{url} could not be opened: {why}."))
        .with_remedy("Check that the application is running, and the base URL.")
}
