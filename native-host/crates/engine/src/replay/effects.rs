//! Waits for a step's recorded effects (requests, navigation, tabs, downloads) after its input, and checks them.

use std::time::Duration;

use futures_util::future::OptionFuture;
use surefoot_base::outcome::Failure;
use surefoot_core::flow::{Action, Effect, InputAction, TabAction};
use surefoot_core::traffic::{Finding, Request, Trigger, contains_typed_text};
use surefoot_core::word_lists::languages::{SEARCHING, mentions};
use surefoot_core::words::words;
use surefoot_driver::{BrowserError, Mark, Tab, Tabs, now};
use tokio::time::{Instant, sleep};

use super::step_run::StepRun;
use super::writes::LOOK_AGAIN;

const TIME_FOR_FIRST_PAGE: Duration = Duration::from_secs(1);
const TIME_TO_CLOSE: Duration = Duration::from_secs(3);
/// How long to wait after the last step's input, because no later step would notice a delayed effect.
const TIME_AFTER_THE_LAST: Duration = Duration::from_millis(200);
/// A list is usually filtered up to half a second after the last key, which would undo what the next steps did in it.
const TIME_TO_FILTER: Duration = Duration::from_millis(600);
/// How long `learn` waits for a write request that the page sends from a timer.
const TIME_TO_LEARN: Duration = Duration::from_millis(500);
/// How long a page gets to process a response and show an error message.
const TIME_TO_REACT: Duration = Duration::from_millis(30);

/// The state of the browser just before a step's input, including the numbers of tabs and downloads.
#[derive(Clone)]
pub struct BeforeInput {
    pub mark: Mark,
    pub url: String,
    /// The error messages that the page showed, if they were read.
    pub errors: Option<Vec<String>>,
    pub tabs: usize,
    pub downloads: usize,
}

impl BeforeInput {
    pub fn now(tabs: &Tabs, tab: &Tab) -> BeforeInput {
        let (tabs, downloads) = tabs.counts();
        BeforeInput { mark: tab.mark(), url: tab.url(), errors: None, tabs, downloads }
    }
}

impl StepRun<'_, '_> {
    pub async fn wait_for_effects(&mut self, since: &BeforeInput) -> Result<(), Failure> {
        // Start a new deadline, so that time spent finding the element does not shorten the wait for the page.
        let mut deadline = Instant::now() + self.timeout;
        let effect = self.step.effect.clone().unwrap_or_default();
        self.replay.dialogs.wait(deadline).await?;
        let mut finding = Finding::AsRecorded;
        if self.input_began.is_some() {
            self.wait_for_delayed_effects().await;
            self.settle(since, deadline).await?;
            deadline = self.deadline_after(&since.mark, deadline);
            finding = self.judge_writes(deadline).await?;
        }
        let is_unredirected = matches!(finding, Finding::Changed { is_unredirected: true, .. });
        if let Finding::Changed { expected, actual, .. } = finding {
            self.changes.note(expected, actual).writes = self.writes_now();
        }
        if let Some(name) = effect.opens_tab.clone() {
            self.wait_for_tab(name, since.tabs, deadline).await?;
        }
        let learns_a_download =
            self.learnt.is_some() && self.input_began.is_some() && self.tabs.counts().1 > since.downloads;
        if effect.downloads.is_some() || learns_a_download {
            self.wait_for_download(&effect, since.downloads, deadline).await?;
        }
        match self.wait_for_page(&effect, since, is_unredirected, deadline).await {
            // A popup may close when its work is done. The first tab may not.
            Err(_) if self.tab.is_closed() && self.step.tab.is_some() => {}
            other => other?,
        }
        // At recording, the user may have closed the tab by hand just after the step, so close it if it stays open.
        if effect.closes_tab
            && self.step.tab.is_some()
            && !self.tab.wait_until_closed(deadline.min(Instant::now() + TIME_TO_CLOSE)).await
        {
            self.tab.close().await?;
        }
        if self.input_began.is_some() && self.has_written() && !self.tab.has_navigated(&since.mark) {
            sleep(TIME_TO_REACT).await;
        }
        self.replay.dialogs.check()?;
        self.heal_outcome()
    }

    async fn wait_for_delayed_effects(&self) {
        let action = &self.step.action;
        let may_write = !action.fills()
            && !matches!(
                action,
                Action::Tab(TabAction::Navigate { .. })
                    | Action::Input(InputAction::Scroll { .. } | InputAction::Hover { .. })
            );
        if self.learnt.is_some() && may_write {
            sleep(TIME_TO_LEARN).await;
        } else if self.later_steps().next().is_none() && !self.replay.is_agent_step && (may_write || action.fills()) {
            sleep(TIME_AFTER_THE_LAST).await;
        } else if action.fills() && self.filters_as_it_is_typed_in() {
            self.wait_for_the_filter().await;
        }
    }

    /// A request with the typed text, sent after the last key and answered, shows that the page has filtered.
    async fn wait_for_the_filter(&self) {
        let (typed, until) = (now(), Instant::now() + TIME_TO_FILTER);
        let text = self.replay.history.typed.last().cloned();
        let is_the_search = |it: &Request| {
            let is_drawn = it.ended.is_some_and(|ended| now() - ended > 2.0 * TIME_TO_REACT.as_millis() as f64);
            let may_be_a_poll = it.is_a_poll() || it.trigger == Trigger::Interval;
            it.began > typed && is_drawn && !may_be_a_poll && contains_typed_text(it, text.as_slice())
        };
        while Instant::now() < until && !self.with_requests(|all| all.iter().any(is_the_search)) {
            sleep(LOOK_AGAIN).await;
        }
    }

    /// Whether the field is for searching, and no key or submit button follows that would start the search.
    fn filters_as_it_is_typed_in(&self) -> bool {
        let searches = self
            .step
            .action
            .fingerprint()
            .is_some_and(|field| field.input_type == "search" || mentions(&words(field.wording()), &*SEARCHING));
        let starts_it = |next: &Action| {
            let submits = next.fingerprint().is_some_and(|it| it.submits());
            submits || matches!(next, Action::Input(InputAction::Press { .. }))
        };
        searches && self.later_steps().next().is_some_and(|next| !starts_it(&next.step.action))
    }

    async fn settle(&self, since: &BeforeInput, deadline: Instant) -> Result<(), Failure> {
        let is_used_next = self.later_steps().next().is_some_and(|next| next.step.action.target().is_some());
        let prepare = OptionFuture::from(is_used_next.then(|| self.tab.prepare_next_page(&since.mark, deadline)));
        match tokio::join!(self.tab.settle(&since.mark, deadline), prepare).0 {
            Ok(false) => Err(self.still_loading()),
            Err(error) if !(self.tab.is_closed() && self.step.tab.is_some()) => Err(error.into()),
            _ => Ok(()),
        }
    }

    async fn wait_for_page(
        &mut self,
        effect: &Effect,
        since: &BeforeInput,
        is_unredirected: bool,
        deadline: Instant,
    ) -> Result<(), Failure> {
        let (tab, mark) = (self.tab, &since.mark);
        let always_navigates =
            matches!(self.step.action, Action::Tab(TabAction::Reload {} | TabAction::Back {} | TabAction::Forward {}));
        let must_navigate =
            always_navigates || (effect.navigates.is_some() && (self.input_began.is_some() || self.is_on_pixels));
        if must_navigate {
            tracing::debug!(recorded = effect.navigates, "waiting for the next page");
        }
        if must_navigate && !tab.wait_for_navigation(mark, deadline).await? {
            let expected =
                effect.navigates.clone().filter(|url| !url.is_empty()).unwrap_or_else(|| "another page".to_owned());
            let actual = self.with_page_error(format!("still {}", self.replay.plan.base.shorten(&tab.url()))).await;
            return Err(missing("the page did not navigate", expected, actual));
        }
        if !tab.settle(mark, deadline).await? {
            return Err(self.still_loading());
        }
        if tab.has_navigated(mark) { self.judge_page(since, is_unredirected, deadline).await } else { Ok(()) }
    }

    async fn wait_for_tab(&mut self, name: String, index: usize, deadline: Instant) -> Result<(), Failure> {
        let Some(tab) = self.tabs.wait_for_tab(index, deadline).await else {
            let failure = missing("no tab opened", "a new tab".to_owned(), "none".to_owned());
            return Err(if self.tab.capabilities().trusted_input {
                failure
            } else {
                failure.with_remedy("Allow pop-ups for this site.")
            });
        };
        self.wait_for_new_tab_page(&tab, deadline).await?;
        self.judge_status(tab.status(), &tab.url())?;
        self.replay.named.insert(name, tab.into());
        Ok(())
    }

    /// Waits for a new tab's first page.
    pub async fn wait_for_new_tab_page(&mut self, tab: &Tab, deadline: Instant) -> Result<(), Failure> {
        match tab.wait_for_first_page(TIME_FOR_FIRST_PAGE, deadline).await {
            Ok(true) | Err(BrowserError::Closed) => {}
            Ok(false) => return Err(self.still_loading()),
            Err(error) => return Err(error.into()),
        }
        // The browser may have brought the new tab to the front.
        self.replay.front = None;
        Ok(())
    }

    fn still_loading(&self) -> Failure {
        Failure::test(format!("The page was still loading after {:.0?}.", self.timeout))
            .with_remedy("If the server is only slow, raise the timeout.")
    }
}

pub fn missing(what: &str, expected: String, actual: String) -> Failure {
    let failure = Failure::test(format!("The step was carried out, but unlike at recording {what}."))
        .with_remedy("Look at the screenshot for an error message. If the page no longer does this, repair the flow and accept the new outcome.");
    Failure { expected: Some(expected), actual: Some(actual), ..failure }
}
