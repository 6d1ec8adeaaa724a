//! Waiting for what a step caused at recording, once its input has been given.

use std::path::Path;
use std::time::Duration;

use surefoot_core::flow::{Action, Effect};
use surefoot_core::words::without_digits;
use tokio::time::Instant;
use url::Url;

use super::address;
use super::step::Taking;
use crate::browser::{BrowserError, Download, Mark, Tab, Tabs};
use crate::outcome::Failure;

const TIME_FOR_FIRST_PAGE: Duration = Duration::from_secs(1);
const TIME_TO_CLOSE: Duration = Duration::from_secs(3);
const DOWNLOADS: &str = "downloads";

/// The moment before the input, with how many tabs and downloads there had been.
pub struct Moment {
    pub mark: Mark,
    pub tabs: usize,
    pub downloads: usize,
}

impl Moment {
    pub fn now(tabs: &Tabs, mark: Mark) -> Moment {
        let (tabs, downloads) = tabs.counts();
        Moment { mark, tabs, downloads }
    }
}

impl Taking<'_, '_> {
    pub async fn wait_for_effects(&mut self, since: &Moment) -> Result<(), Failure> {
        // The time that finding took is not taken from the page.
        let deadline = Instant::now() + self.timeout;
        let effect = self.step.effect.clone().unwrap_or_default();
        self.replay.dialogs.wait(deadline).await?;
        if let Some(name) = effect.opens_tab {
            self.wait_for_tab(name, since.tabs, deadline).await?;
        }
        if let Some(name) = &effect.downloads {
            self.wait_for_download(name, since.downloads, deadline).await?;
        }
        let is_as_recorded = match self.wait_for_page(effect.navigates.as_deref(), &since.mark, deadline).await {
            // A popup may close when its work is done. The first tab may not.
            Err(_) if self.tab.is_closed() && self.step.tab.is_some() => true,
            other => other?,
        };
        // The user may have closed it by hand, just after the step.
        if effect.closes_tab
            && self.step.tab.is_some()
            && !self.tab.wait_until_closed(deadline.min(Instant::now() + TIME_TO_CLOSE)).await
        {
            self.tab.close().await?;
        }
        self.result.heal.iter_mut().for_each(|heal| heal.confirmed = is_as_recorded);
        Ok(())
    }

    /// Returns false if the page went somewhere else than at recording.
    async fn wait_for_page(&mut self, expected: Option<&str>, mark: &Mark, deadline: Instant) -> Result<bool, Failure> {
        let (tab, action) = (self.tab, &self.step.action);
        let always_navigates = matches!(action, Action::Reload {} | Action::Back {} | Action::Forward {});
        if (expected.is_some() || always_navigates) && !tab.wait_for_navigation(mark, deadline).await? {
            return Err(Failure {
                expected: expected.map(str::to_owned),
                actual: Some(tab.url()),
                ..missing("the page did not navigate")
            });
        }
        if !tab.settle(mark, deadline).await? {
            return Err(self.still_loading());
        }
        if !tab.has_navigated(mark) {
            return Ok(true);
        }
        if let Some(url) = tab.unreachable() {
            return Err(unreachable(&url, "the browser shows its error page"));
        }
        if let Some(status @ 400..) =
            tab.status().filter(|_| matches!(action, Action::Navigate { .. }) || expected.is_some())
        {
            self.remarks.push(format!("The server answered with the status {status}."));
        }

        let base = &self.replay.plan.base;
        if action.target().is_some_and(|target| !target.frames.is_empty()) {
            return Ok(true);
        }
        if let Some(lesson) = self.lesson.as_mut().filter(|_| !action.is_check()) {
            lesson.effect = Some(Effect { navigates: Some(base.shorten(&tab.url())), ..Effect::default() });
        }
        let addresses = expected
            .filter(|url| !url.is_empty())
            .and_then(|url| base.resolve(url).ok().zip(Url::parse(&tab.url()).ok()));
        let went_elsewhere = addresses.filter(|(recorded, now)| !address::is_same_page(recorded, now));
        if let Some((recorded, now)) = &went_elsewhere {
            self.remarks.push(format!("It led to {}, and at recording to {}.", now.path(), recorded.path()));
        }
        Ok(went_elsewhere.is_none())
    }

    async fn wait_for_tab(&mut self, name: String, index: usize, deadline: Instant) -> Result<(), Failure> {
        let Some(tab) = self.tabs.wait_for_tab(index, deadline).await else {
            let failure = missing("no tab opened");
            return Err(if self.tab.is_synthetic() {
                failure.with_remedy("Allow pop-ups for this site.")
            } else {
                failure
            });
        };
        self.arrive_in(&tab, deadline).await?;
        self.replay.named.insert(name, tab.into());
        Ok(())
    }

    /// Waits for a new tab's first page.
    pub async fn arrive_in(&mut self, tab: &Tab, deadline: Instant) -> Result<(), Failure> {
        match tab.wait_for_first_page(TIME_FOR_FIRST_PAGE, deadline).await {
            Ok(true) | Err(BrowserError::Closed) => {}
            Ok(false) => return Err(self.still_loading()),
            Err(error) => return Err(error.into()),
        }
        // The browser may have put it in front.
        self.replay.front = None;
        Ok(())
    }

    async fn wait_for_download(&mut self, recorded: &str, index: usize, deadline: Instant) -> Result<(), Failure> {
        let download = self.tabs.wait_for_download(index, deadline).await;
        let Download { name, is_complete, file, .. } = download.ok_or_else(|| missing("nothing was downloaded"))?;
        if is_complete != Some(true) {
            return Err(Failure::test(format!("The download of \"{name}\" did not finish."))
                .with_remedy("If the server is only slow, raise the timeout."));
        }
        if !recorded.is_empty() && without_digits(recorded) != without_digits(&name) {
            self.remarks.push(format!("It downloaded \"{name}\", and at recording \"{recorded}\"."));
        }
        let Some(file) = file else { return Ok(()) };
        let name = self.replay.plan.secrets.redact(&name);
        let kept = Path::new(DOWNLOADS)
            .join(self.result.number.to_string())
            .join(Path::new(&name).file_name().unwrap_or("file".as_ref()));
        let to = self.replay.options.folder.join(&kept);
        let copy = async {
            tokio::fs::create_dir_all(to.parent().unwrap_or(&to)).await?;
            tokio::fs::copy(file, &to).await
        };
        copy.await.map_err(|error| {
            Failure::environment(format!("The download cannot be kept as {}: {error}.", to.display()))
                .with_remedy("Check that the disk has room.")
        })?;
        self.result.download = Some(kept.to_string_lossy().replace('\\', "/"));
        Ok(())
    }

    fn still_loading(&self) -> Failure {
        Failure::test(format!("The page was still loading after {:.0?}.", self.timeout))
            .with_remedy("If the server is only slow, raise the timeout.")
    }
}

const IS_IT_RUNNING: &str = "Check that the application is running, and the base URL.";

pub fn unreachable(url: &str, why: &str) -> Failure {
    Failure::test(format!("{url} could not be opened: {why}.")).with_remedy(IS_IT_RUNNING)
}

pub fn is_unreachable(failure: &Failure) -> bool {
    failure.remedy.as_deref() == Some(IS_IT_RUNNING)
}

fn missing(what: &str) -> Failure {
    Failure::test(format!("The step was carried out, but unlike at recording {what}."))
        .with_remedy("Look at the screenshot for an error message. If the page no longer does this, remove it from the step's `effect`.")
}
