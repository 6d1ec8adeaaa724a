//! Checks the page that a step navigated to, and detects error pages, unexpected sign-in pages and rejected forms.

use std::time::Duration;

use surefoot_base::outcome::Failure;
use surefoot_core::address;
use surefoot_core::address::Fit;
use surefoot_core::flow::{Action, CheckAction, Input, InputAction, Step, TabAction};
use surefoot_core::probe::{PageState, Purpose};
use surefoot_core::target::Target;
use surefoot_core::traffic::{Request, RequestKind};
use surefoot_core::words::without_digits;
use surefoot_driver::{LoadError, LoadProblem};
use surefoot_formats::base_url::with_variables;
use surefoot_formats::flat_flow::PlannedStep;
use tokio::time::{Instant, sleep};

use super::effects::BeforeInput;
use super::step_run::StepRun;
use crate::heal::TargetFinder;

/// How long an intermediate page, such as a sign-in provider's, gets to redirect by itself.
const TIME_TO_MOVE_ON: Duration = Duration::from_secs(3);
const LOOK_AGAIN: Duration = Duration::from_millis(100);
/// A flow that types a secret within this many steps is assumed to be signing in.
const STEPS_TO_SIGN_IN: usize = 5;

pub const SIGN_IN_FIRST: &str = "Check the password and the saved sign-in, and whether the session has ended.";
const IF_REJECTION_IS_MEANT: &str =
    "Look at the screenshot for the reason. If the flow tests this rejection, record it with a check of the message.";

/// Whether the step is expected to lead to the sign-in page, for example because it signs out.
pub fn expects_sign_in_page(step: &Step) -> bool {
    let opened = if let Action::Tab(TabAction::Navigate { url }) = &step.action { Some(url) } else { None };
    let mut addresses = step.effect.iter().flat_map(|effect| &effect.navigates).chain(opened);
    address::mentions_signing_out(&step.describe()) || addresses.any(|url| address::is_for_signing_in(url))
}

/// A problem with the current page. It may still go away if the page redirects.
enum PageProblem {
    Failed(Box<Failure>),
    /// The step succeeded, but at a different URL. This holds the recorded URL.
    Moved(String),
}

impl StepRun<'_, '_> {
    /// Checks the page that the step led to. `is_unredirected` means that the server answered the step's form with a
    /// page, whereas at recording it answered with a redirect.
    pub async fn judge_page(
        &mut self,
        since: &BeforeInput,
        is_unredirected: bool,
        deadline: Instant,
    ) -> Result<(), Failure> {
        let until = deadline.min(Instant::now() + TIME_TO_MOVE_ON);
        let doubt = loop {
            self.refuse_an_unreachable_page()?;
            self.judge_status(self.tab.status_since(&since.mark), &self.tab.url())?;
            match self.doubt(since, is_unredirected).await {
                Some(_) if Instant::now() < until => {
                    sleep(LOOK_AGAIN).await;
                    self.tab.settle(&since.mark, deadline).await?;
                }
                doubt => break doubt,
            }
        };
        let (supplied, url) = (self.replay.supplied(self.planned.scope), self.tab.url());
        let now = supplied.generalize(&url, &self.replay.plan.base.home());
        let is_in_a_frame = self.is_in_a_frame();
        match doubt {
            Some(PageProblem::Failed(failure)) => return Err(*failure),
            Some(PageProblem::Moved(recorded)) => {
                let actual = format!("it led to {}", self.replay.plan.base.shorten(&url));
                self.changes.note(format!("it leads to {recorded}"), actual).navigates = Some(now);
                self.replay.history.other_address = Some(url);
            }
            None => {
                let (opened, status) = (self.opened(), self.tab.status());
                if let Some(learnt) = self.learnt.as_mut().filter(|_| !is_in_a_frame && !self.step.action.is_check()) {
                    let is_as_opened = opened.as_ref().is_some_and(|opened| address::is_same_path(opened, &url));
                    let moves_by_itself = matches!(
                        self.step.action,
                        Action::Tab(TabAction::Reload {} | TabAction::Back {} | TabAction::Forward {})
                    );
                    learnt.effect.navigates = Some(now).filter(|_| !is_as_opened && !moves_by_itself);
                    learnt.effect.status = learnt.effect.status.or(status.filter(|_| opened.is_some()));
                }
            }
        }
        Ok(())
    }

    pub fn refuse_an_unreachable_page(&self) -> Result<(), Failure> {
        if let Some(url) = self.tab.unreachable().filter(|_| self.tab.status().is_none()) {
            let unknown =
                LoadError { reason: "the browser shows its error page".to_owned(), problem: LoadProblem::Other };
            return Err(self.tab.load_error().unwrap_or(unknown).failure(&url));
        }
        Ok(())
    }

    pub fn expects_status(&self, status: Option<u16>) -> bool {
        status.is_some() && self.step.effect.as_ref().is_some_and(|effect| effect.status == status)
    }

    /// Checks the HTTP status, if known, of a page that the step opened against the status that the step expects.
    pub fn judge_status(&mut self, status: Option<u16>, url: &str) -> Result<(), Failure> {
        let expected = self.step.effect.as_ref().and_then(|effect| effect.status).filter(|status| *status >= 400);
        let Some(status) = status.filter(|status| expected != Some(*status) && (expected.is_some() || *status >= 400))
        else {
            return Ok(());
        };
        let is_meant = self.replay.is_agent_step || (self.replay.options.learns && self.checks_the_page_next());
        if expected.is_none() && is_meant {
            self.remarks
                .push(format!("The server answered with the status {status}, which the step expects from now on."));
            self.learnt.iter_mut().for_each(|learnt| learnt.effect.status = Some(status));
            return Ok(());
        }
        let failure = match expected {
            None if let Some(refusal) = LoadError::of_status(status) => refusal.failure(url),
            // nginx and IIS finish the TLS handshake, and refuse a missing client certificate with these.
            None if matches!(status, 400 | 403) && url.starts_with("https:") && self.opened().is_some() => {
                Failure::test("The step led to an error page.").with_remedy(format!(
                    "If it asks for a certificate, name one with --client-certificate. If the flow tests this page, give the step \"effect\": {{ \"status\": {status} }}."
                ))
            }
            Some(_) => Failure::test("The page has another status than at recording.")
                .with_remedy("If that is intended, repair the flow and accept the new outcome."),
            None => Failure::test("The step led to an error page.").with_remedy(format!(
                "Look at the application's log. If the flow tests this page, give the step \"effect\": {{ \"status\": {status} }}."
            )),
        };
        Err(Failure {
            expected: Some(expected.map_or("a page without an error status".to_owned(), |it| format!("HTTP {it}"))),
            actual: Some(format!("HTTP {status} from {}", self.replay.plan.base.shorten(url))),
            ..failure
        })
    }

    async fn doubt(&mut self, since: &BeforeInput, is_unredirected: bool) -> Option<PageProblem> {
        if self.replay.is_agent_step {
            return None;
        }
        let (url, base, recorded) = (self.tab.url(), &self.replay.plan.base, self.recorded_address());
        let supplied = self.replay.supplied(self.planned.scope);
        let (is_unmoved, has_written) = (address::is_same_path(&since.url, &url), self.has_written());
        let loads = |request: &&Request| request.kind == RequestKind::Page;
        let is_redirected = self.with_requests(|all| all.iter().filter(loads).any(|it| it.redirect.is_some()))
            || self.opened().is_some_and(|opened| !address::is_same_path(&opened, &url));
        let fits = recorded.as_ref().map(|recorded| match supplied.fit(recorded, &url, base.folder()) {
            // A link may lead to another record whose URL has a name instead of a number. After a write or a redirect
            // the server chose the URL, so the difference means another page.
            Fit::Perhaps => !has_written && !is_redirected,
            fit => fit == Fit::Yes,
        });
        let is_suspect = is_unredirected || (has_written && (is_unmoved || since.errors.is_some()));
        if !is_suspect && fits.unwrap_or(!is_redirected && !has_written) {
            return None;
        }

        let page = self.page_state().await;
        let new_error = page
            .errors
            .iter()
            .find(|error| since.errors.iter().flatten().all(|known| without_digits(known) != without_digits(error)));
        let fail = |message: &str, remedy: &str| {
            let said = new_error.or(page.alert.as_ref()).map(|error| format!(", which says \"{error}\""));
            Some(PageProblem::Failed(Box::new(Failure {
                expected: Some(recorded.clone().unwrap_or_else(|| "a page of the application".to_owned())),
                actual: Some(base.shorten(&url) + &said.unwrap_or_default()),
                ..Failure::test(message).with_remedy(remedy)
            })))
        };
        let is_named_sign_in = address::is_for_signing_in(&url) || address::is_a_sign_in_title(&page.title);
        let has_moved_there = is_redirected || fits == Some(false);
        let is_sign_in = if has_moved_there {
            let signed_in_there =
                self.replay.history.sign_in_page.as_ref().is_some_and(|it| address::is_same_path(it, &url));
            is_named_sign_in
                || page.asks_for_a_password
                || (signed_in_there && !is_unmoved && page.has_a_password_field)
        } else {
            is_named_sign_in && page.asks_for_a_password
        };
        let was_sign_in = expects_sign_in_page(self.step);
        if is_sign_in && fits != Some(true) && !was_sign_in {
            let may_use_it = fits.is_none() || self.opened().is_some();
            if may_use_it && self.goes_on_to_use_the_page().await {
                return None;
            }
            let message = if is_unmoved {
                "The sign-in was rejected: the sign-in page came again."
            } else {
                "The step led to the sign-in page."
            };
            return fail(message, SIGN_IN_FIRST);
        }
        let is_rejected = match fits {
            Some(false) => is_unmoved || is_unredirected || (has_written && new_error.is_some()),
            // A missing redirect and a new error message are a rejection, which only a flow that checks that message
            // can be testing. Any other element may be on the page whether or not the form was accepted.
            _ if is_unredirected && new_error.is_some() => !self.checks_next_for_one_of(&page.errors),
            // The URL does not show a rejection, so rely on the missing redirect or a new error message.
            _ => {
                (is_unredirected || (new_error.is_some() && since.errors.is_some()))
                    && !self.goes_on_with_the_form().await
            }
        };
        // A form with tabs may come back with its submit button hidden, so a new error message is also enough.
        let says_so = new_error.is_some() && (is_unredirected || (is_unmoved && fits == Some(false)));
        if is_rejected && has_written && (says_so || self.is_target_visible(self.step.action.target()).await) {
            return fail(
                "The form was rejected: it came again, where it had moved on at recording.",
                IF_REJECTION_IS_MEANT,
            );
        }
        let has_come_to_an_error = address::reports_an_error(&url) && !address::reports_an_error(&since.url);
        if has_come_to_an_error
            && has_moved_there
            && fits != Some(true)
            && !(fits.is_none() && self.checks_the_page_next())
        {
            return fail("The step led to an error page.", "Look at the screenshot, and at the application's log.");
        }
        // An application skips the sign-in page for a user who is already signed in.
        let skips_sign_in = was_sign_in && self.opened().is_some();
        let clicked = self.step.action.fingerprint();
        let leads_within_the_page =
            clicked.is_some_and(|it| it.link.starts_with('#') && address::page(&it.link).is_empty());
        match recorded.clone().filter(|_| fits == Some(false) && !skips_sign_in)? {
            _ if is_unmoved && leads_within_the_page => None,
            _ if is_unmoved && self.opened().is_none() => {
                fail("The page came again, where it had moved on at recording.", IF_REJECTION_IS_MEANT)
            }
            recorded => Some(PageProblem::Moved(recorded)),
        }
    }

    /// Where the step led at recording, if that is known.
    fn recorded_address(&self) -> Option<String> {
        let effect = self.step.effect.as_ref().filter(|_| !self.is_in_a_frame())?;
        // A `navigate` step with a recorded status but no `navigates` stayed on the URL that it opened.
        let stayed =
            || self.opened().filter(|_| effect.status.is_some()).map(|url| self.replay.plan.base.shorten(&url));
        effect.navigates.clone().or_else(stayed).filter(|url| !url.is_empty())
    }

    fn opened(&self) -> Option<String> {
        let Action::Tab(TabAction::Navigate { url }) = &self.step.action else { return None };
        self.replay.plan.base.resolve(url).ok().map(|url| with_variables(&url))
    }

    fn is_in_a_frame(&self) -> bool {
        self.step.action.target().is_some_and(|target| !target.frames.is_empty())
    }

    /// Reads the top document's state. Returns an empty state if the page cannot be read at the moment.
    pub async fn page_state(&self) -> PageState {
        async { self.tab.top().await?.page_state().await }.await.unwrap_or_default()
    }

    pub async fn with_page_error(&self, actual: String) -> String {
        let PageState { errors, alert, .. } = self.page_state().await;
        errors
            .into_iter()
            .chain(alert)
            .take(1)
            .fold(actual, |actual, error| format!("{actual}. The page says \"{error}\""))
    }

    /// The steps after this one that do or check something in a page.
    pub fn later_steps(&self) -> impl Iterator<Item = &PlannedStep> {
        let only_waits = |action: &Action| {
            (action.needs_no_page() && !action.is_control_flow())
                || matches!(action, Action::Tab(TabAction::SetViewport { .. }))
        };
        self.replay.plan.layout.steps[self.index + 1..].iter().filter(move |planned| !only_waits(&planned.step.action))
    }

    /// Whether the next step asserts that something is present on the page.
    pub fn checks_the_page_next(&self) -> bool {
        self.later_steps().next().is_some_and(|next| next.step.action.checks_presence())
    }

    async fn goes_on_to_use_the_page(&mut self) -> bool {
        let types_a_secret = |step: &Step| step.action.input().is_some_and(|it| matches!(it, Input::Secret { .. }));
        let mut until_it_leaves = self.later_steps().take(STEPS_TO_SIGN_IN).map(|planned| &*planned.step);
        let signs_in = until_it_leaves.any(types_a_secret);
        drop(until_it_leaves);
        let Some(next) = self.next_step() else { return false };
        match &next.action {
            _ if signs_in || next.optional || next.action.is_control_flow() || next.action.script().is_some() => true,
            Action::Tab(TabAction::Navigate { url }) | Action::Check(CheckAction::AssertUrl { url, .. }) => {
                address::is_for_signing_in(url) || self.tab.url().contains(url.as_str())
            }
            Action::Check(CheckAction::AssertTitle { title, .. }) => {
                self.page_state().await.title.contains(title.as_str())
            }
            Action::Input(InputAction::TypeText { .. } | InputAction::Press { target: None, .. })
            | Action::Check(CheckAction::AssertScreenshot { .. }) => true,
            action => {
                !action.checks_absence() && action.target().is_some() && self.is_target_visible(action.target()).await
            }
        }
    }

    /// Whether the next step checks or fills a visible element, as when a flow tests a rejected form.
    async fn goes_on_with_the_form(&mut self) -> bool {
        let Some(next) = self.next_step() else { return false };
        (next.action.checks_presence() || next.action.fills()) && self.is_target_visible(next.action.target()).await
    }

    /// Whether the next step checks that one of these messages is shown.
    fn checks_next_for_one_of(&mut self, messages: &[String]) -> bool {
        let Some(Step { action, .. }) = self.next_step().filter(|next| next.action.checks_presence()) else {
            return false;
        };
        let expected = match &action {
            Action::Check(CheckAction::AssertText { text, .. }) => text.trim(),
            _ => action.target().and_then(|target| target.fingerprint.as_ref()).map_or("", |it| it.wording()),
        };
        !expected.is_empty() && messages.iter().any(|message| message.contains(expected) || expected.contains(message))
    }

    fn next_step(&mut self) -> Option<Step> {
        let (step, scope) = self.later_steps().next().map(|next| (Step::clone(&next.step), next.scope))?;
        Some(self.replay.variables.fill(&step, scope).unwrap_or(step))
    }

    /// Whether the target is visible. No target stands for the whole page, which always is.
    async fn is_target_visible(&self, target: Option<&Target>) -> bool {
        let Some(target) = target else { return true };
        let mut finder = TargetFinder::new(
            self.tab,
            target,
            self.inspect_options(Purpose::Inspect),
            self.replay.options.heal_options,
        );
        finder.is_showing().await.unwrap_or_default()
    }
}
