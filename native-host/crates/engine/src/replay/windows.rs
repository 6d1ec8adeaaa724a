//! Resolves the tab names that steps use, and finds a tab by URL, title or index for a `findTab` step.

use std::time::Duration;

use surefoot_base::outcome::Failure;
use surefoot_core::flow::{Action, CheckAction, ControlAction, InputAction, Step, TabAction};
use surefoot_core::target::Target;
use surefoot_core::words::fold;
use surefoot_driver::{Tab, Tabs};
use surefoot_formats::base_url;
use tokio::time::Instant;
use url::Url;

use super::expect;
use super::ready::Halt;
use super::state::{NamedTab, Replay};
use super::step_run::StepRun;

/// How long to wait for an exact URL match. After that, the query and the record ids in the path may differ.
const TIME_FOR_EXACT_URL: Duration = Duration::from_secs(1);

impl Replay<'_> {
    /// Returns the step's tab. If the tab name refers to a frame, that frame's path is prepended to the step's frames.
    pub(super) async fn tab_for(&mut self, step: &mut Step, tabs: &Tabs) -> Result<Tab, Failure> {
        let Some(name) = &step.tab else { return Ok(tabs.first().clone()) };
        let closes = step.action == Action::Tab(TabAction::CloseTab {});
        let Some(NamedTab { tab, frames }) = self.named.get(name).filter(|it| closes || !it.tab.is_closed()) else {
            if !matches!(step.action, Action::Tab(TabAction::Navigate { .. })) {
                return Err(Failure::test(format!("The tab \"{name}\" is not open."))
                    .with_remedy("Check the earlier steps: its page may have closed it."));
            }
            let tab = tabs.open().await?;
            self.named.insert(name.clone(), tab.clone().into());
            return Ok(tab);
        };
        if closes && (!frames.is_empty() || tab == tabs.first()) {
            step.tab = None;
        }
        if let Action::Input(InputAction::Scroll { target: page @ None, .. }) = &mut step.action {
            *page = (!frames.is_empty()).then(Target::page);
        }
        let inner = match &mut step.action {
            Action::Control(ControlAction::Script { frames, .. })
            | Action::Check(CheckAction::AssertScript { frames, .. }) => Some(frames),
            // A learnt target already has the full frame path from the top document.
            action => action.target_mut().filter(|it| it.fingerprint.is_none()).map(|target| &mut target.frames),
        };
        inner.into_iter().for_each(|inner| drop(inner.splice(0..0, frames.iter().cloned())));
        Ok(tab.clone())
    }
}

impl StepRun<'_, '_> {
    pub async fn find_tab(&mut self) -> Result<(), Halt> {
        let Action::Tab(TabAction::FindTab { name, url, title, index }) = &self.step.action else { return Ok(()) };
        let all = self.tabs.all();
        // Search newest first: of several tabs with one URL, the newest is the one that the last steps opened.
        let open: Vec<&Tab> = all.iter().rev().filter(|tab| !tab.is_closed()).collect();
        let found = match (url, title) {
            (Some(url), _) => self.at_url(url, &open).await?,
            (_, Some(title)) => titled(title, &open).await.map(NamedTab::from),
            _ => index.and_then(|index| all.get(index as usize)).cloned().map(NamedTab::from),
        };
        let Some(found) = found else {
            let urls: Vec<String> = open.iter().rev().map(|tab| tab.url()).collect();
            let failure = Failure::test("There is no such tab.").with_remedy("Check the step that should open it.");
            return Err(expect::unmet(Failure { actual: Some(urls.join(", ")), ..failure }));
        };
        if &found.tab != self.tabs.first() {
            self.wait_for_new_tab_page(&found.tab, Instant::now() + self.timeout).await?;
        }
        self.replay.named.insert(name.clone(), found);
        Ok(())
    }

    async fn at_url(&self, written: &str, open: &[&Tab]) -> Result<Option<NamedTab>, Halt> {
        let wanted = self.replay.plan.base.resolve(written).ok();
        let tabs = open.iter().map(|tab| (*tab, None, tab.url()));
        let frames = open.iter().flat_map(|tab| tab.frame_urls().into_iter().map(|(id, url)| (*tab, Some(id), url)));
        let places: Vec<(&Tab, Option<String>, String)> = tabs.chain(frames).collect();
        let exact =
            places.iter().find(|(.., url)| url == written || wanted.as_ref().is_some_and(|it| it.as_str() == url));
        let mut alike = places.iter().filter(|(tab, frame, url)| {
            let both = wanted.as_ref().zip(Url::parse(url).ok());
            (frame.is_some() || *tab != self.tabs.first())
                && self.began.elapsed() >= TIME_FOR_EXACT_URL
                && both.is_some_and(|(wanted, now)| {
                    wanted.origin() == now.origin() && base_url::is_same_page(wanted, &now)
                })
        });
        let Some((tab, frame, _)) = exact.or_else(|| alike.next().filter(|_| alike.next().is_none())) else {
            return Ok(None);
        };
        let frames = match frame {
            Some(frame) => tab.frames_to(frame, &self.replay.options.settings.test_id_attributes).await?,
            None => Vec::new(),
        };
        Ok(Some(NamedTab { tab: (*tab).clone(), frames }))
    }
}

async fn titled(title: &str, open: &[&Tab]) -> Option<Tab> {
    for tab in open {
        let view = async { tab.top().await?.view().await }.await;
        if view.is_ok_and(|view| fold(&view.title) == fold(title)) {
            return Some((*tab).clone());
        }
    }
    None
}
