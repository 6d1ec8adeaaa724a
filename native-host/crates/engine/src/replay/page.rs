//! Makes one attempt at a step that has no target element, such as a navigation or a key press.

use surefoot_base::outcome::Failure;
use surefoot_base::web::take_user;
use surefoot_core::flow::{Action, CheckAction, InputAction, TabAction};
use surefoot_core::geometry::Point;
use surefoot_driver::access::Credentials;
use surefoot_driver::{LoadProblem, Mark, NetworkLimits, now};
use tokio::time::Instant;
use url::Url;

use super::ready::{Halt, misrouted};
use super::step_run::StepRun;
use super::{act, action_target, expect, origins};

impl StepRun<'_, '_> {
    pub async fn try_on_page(&mut self) -> Result<Mark, Halt> {
        let (tab, action) = (self.tab, &self.step.action);
        let gives_input = !action.is_check()
            && !action.is_control_flow()
            && !matches!(
                action,
                Action::Tab(TabAction::SetViewport { .. } | TabAction::SetNetwork { .. } | TabAction::FindTab { .. })
            );
        if gives_input {
            let leaves = matches!(
                action,
                Action::Tab(TabAction::Navigate { .. } | TabAction::Reload {} | TabAction::CloseTab {})
            );
            self.replay.check_fields(leaves).await?;
        }
        if self.step.secrets().next().is_some() && !matches!(action, Action::Tab(TabAction::Navigate { .. })) {
            self.check_origin(&tab.top().await?).await?;
        }
        let (mark, began) = (tab.mark(), now());
        self.expect_dialogs();
        match action {
            Action::Tab(action) => self.act_on_tab(action, &mark).await?,
            Action::Input(action) => self.give_input_to_page(action).await?,
            Action::Check(check) => self.check_page(check).await?,
            Action::Control(_) => self.try_script().await?,
        }
        if gives_input {
            self.input_began = Some(began);
            self.note_input(None);
        }
        Ok(mark)
    }

    #[deny(clippy::wildcard_enum_match_arm)]
    async fn act_on_tab(&mut self, action: &TabAction, mark: &Mark) -> Result<(), Halt> {
        use TabAction::*;
        let tab = self.tab;
        match action {
            Navigate { url } => self.navigate(url, mark).await?,
            Reload {} => tab.reload().await?,
            Back {} | Forward {} => {
                let steps = if matches!(action, Back {}) { -1 } else { 1 };
                let missing =
                    Failure::test("The tab's history has no such page.").with_remedy("Check the earlier steps.");
                tab.go(steps).await?.then_some(()).ok_or(missing)?;
            }
            CloseTab {} if self.step.tab.is_some() => tab.close().await?,
            // The first tab is never closed: it may be the user's own, and the run's end deals with it.
            CloseTab {} => {}
            FindTab { .. } => self.find_tab().await?,
            SetViewport { viewport } => tab.set_viewport(viewport).await?,
            &SetNetwork { download, upload, latency } => {
                tab.limit_network(NetworkLimits { download, upload, latency_ms: latency.unwrap_or_default() }).await?
            }
        }
        Ok(())
    }

    async fn navigate(&self, url: &str, mark: &Mark) -> Result<(), Halt> {
        let url = origins::with_secrets(url, &self.planned.step, self.replay.plan);
        let (user, url) = (Url::parse(&url).ok().as_mut().and_then(take_user), self.replay.plan.base.resolve(&url));
        let url = url.map_err(Failure::usage)?;
        // The browser would keep them in the page's address, and then refuse the page's own requests.
        if let Some((tabs, (username, password))) = self.replay.tabs.zip(user) {
            let (origin, password) = (origins::of(url.as_str()), password.unwrap_or_default());
            tabs.use_credentials(Credentials { origin, username, password });
        }
        match self.tab.navigate(url.as_str()).await? {
            // A URL that starts a download is reported as a navigation error, because the page does not change.
            Some(_) if self.step.effect.as_ref().is_some_and(|effect| effect.downloads.is_some()) => {}
            // An error status with an empty body is reported as an error too, but is left to the status check.
            Some(error)
                if error.problem != LoadProblem::Status && !self.expects_status(self.tab.status_since(mark)) =>
            {
                return Err(error.failure(url.as_str()).into());
            }
            _ => _ = self.tab.wait_for_navigation(mark, Instant::now() + self.timeout).await?,
        }
        Ok(())
    }

    #[deny(clippy::wildcard_enum_match_arm)]
    async fn give_input_to_page(&mut self, action: &InputAction) -> Result<(), Halt> {
        use InputAction::*;
        let tab = self.tab;
        match action {
            Press { key, .. } => tab.press(&action_target::chord(key)?).await?,
            TypeText { value } => match self.replay.plan.text(value).as_str() {
                "" => {}
                text => tab.type_text(text).await?,
            },
            KeyDown { key } => tab.hold(&action_target::chord(key)?, true).await?,
            KeyUp { key } => tab.hold(&action_target::chord(key)?, false).await?,
            Scroll { x, y, .. } => {
                act::scroll(tab, &tab.top().await?, None, Point { x: *x, y: *y }, &mut self.remarks).await?
            }
            // These always have a target.
            Click { .. }
            | DoubleClick { .. }
            | Hover { .. }
            | MouseDown { .. }
            | MouseUp { .. }
            | MouseOut { .. }
            | Drag { .. }
            | Upload { .. }
            | Type { .. }
            | Fill { .. }
            | Paste { .. }
            | PickDate { .. }
            | SetHtml { .. }
            | Select { .. }
            | Check { .. }
            | Wheel { .. }
            | Submit { .. } => return Err(misrouted().into()),
        }
        Ok(())
    }

    #[deny(clippy::wildcard_enum_match_arm)]
    async fn check_page(&mut self, check: &CheckAction) -> Result<(), Halt> {
        use CheckAction::*;
        match check {
            AssertUrl { url, contains } => expect::url(self.tab.url(), url, *contains, &self.replay.plan.base),
            AssertTitle { title, contains } => {
                expect::title(&self.tab.top().await?.view().await?.title, title, *contains)
            }
            AssertScreenshot { .. } => self.try_visual(None).await,
            AssertScript { .. } => self.try_script().await,
            // These always have a target, or need no page.
            Store { .. }
            | AssertText { .. }
            | AssertValue { .. }
            | AssertChecked { .. }
            | AssertCount { .. }
            | AssertMatches { .. }
            | AssertSelected { .. }
            | AssertEditable { .. }
            | AssertVariable { .. }
            | AssertPresent { .. }
            | AssertVisible { .. }
            | AssertHidden { .. } => Err(misrouted().into()),
        }
    }
}
