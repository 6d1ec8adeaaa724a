//! Makes one attempt at a step that has no target element, such as a navigation or a key press.

use surefoot_core::flow::Action;
use surefoot_core::geometry::Point;
use tokio::time::Instant;

use super::ready::Halt;
use super::step::Taking;
use super::{act, effects, expect, origins};
use crate::browser::{Mark, now};
use crate::outcome::Failure;

impl Taking<'_, '_> {
    pub async fn try_on_page(&mut self) -> Result<Mark, Halt> {
        let (tab, base) = (self.tab, &self.replay.plan.base);
        let action = &self.step.action;
        let gives_input = !action.is_check()
            && !action.steers()
            && !matches!(action, Action::SetViewport { .. } | Action::SetNetwork { .. } | Action::FindTab { .. });
        if gives_input {
            let leaves = matches!(action, Action::Navigate { .. } | Action::Reload {} | Action::CloseTab {});
            self.replay.check_fields(leaves).await?;
        }
        if self.step.secrets().next().is_some() && !matches!(action, Action::Navigate { .. }) {
            self.check_origin(&tab.top().await?).await?;
        }
        let (mark, began) = (tab.mark(), now());
        self.expect_dialogs();
        match action {
            Action::Navigate { url } => {
                let url = origins::with_secrets(url, &self.planned.step, self.replay.plan);
                let url = base.resolve(&url).map_err(Failure::usage)?;
                match tab.navigate(url.as_str()).await? {
                    // A URL that starts a download is reported as a navigation error, because the page does not change.
                    Some(_) if self.step.effect.as_ref().is_some_and(|effect| effect.downloads.is_some()) => {}
                    // An error status with an empty body is reported as an error too, but is left to the status check.
                    Some(error) if !error.ends_with("ERR_HTTP_RESPONSE_CODE_FAILURE") => {
                        return Err(effects::unreachable(url.as_str(), &error).into());
                    }
                    _ => _ = tab.wait_for_navigation(&mark, Instant::now() + self.timeout).await?,
                }
            }
            Action::Reload {} => tab.reload().await?,
            Action::Back {} | Action::Forward {} => {
                let steps = if self.step.action == (Action::Back {}) { -1 } else { 1 };
                let missing =
                    Failure::test("The tab's history has no such page.").with_remedy("Check the earlier steps.");
                tab.go(steps).await?.then_some(()).ok_or(missing)?;
            }
            // Never close the first tab: it may be the user's own, and the run's end deals with it.
            Action::CloseTab {} if self.step.tab.is_some() => tab.close().await?,
            Action::SetViewport { viewport } => tab.set_viewport(viewport).await?,
            Action::Press { key, .. } => tab.press(&act::chord(key)?).await?,
            Action::TypeText { value } => match self.replay.plan.text(value) {
                "" => {}
                text => tab.type_text(text).await?,
            },
            Action::KeyDown { key } => tab.hold(&act::chord(key)?, true).await?,
            Action::KeyUp { key } => tab.hold(&act::chord(key)?, false).await?,
            Action::Scroll { x, y, .. } => {
                act::scroll(tab, &tab.top().await?, None, Point { x: *x, y: *y }, &mut self.remarks).await?
            }
            Action::AssertUrl { url, contains } => expect::url(tab.url(), url, *contains, base)?,
            Action::AssertTitle { title, contains } => {
                expect::title(&tab.top().await?.view().await?.title, title, *contains)?
            }
            Action::AssertScreenshot { .. } => self.try_visual(None).await?,
            Action::FindTab { .. } => self.find_tab().await?,
            Action::SetNetwork { download, upload, latency } => {
                tab.limit_network(*download, *upload, latency.unwrap_or_default()).await?
            }
            // The remaining actions run a script, or have a target and are handled in `element`.
            action => {
                if let Some((code, frames)) = action.script() {
                    self.try_script(code, frames).await?;
                }
            }
        }
        if gives_input {
            self.input_began = Some(began);
            self.note_input(None);
        }
        Ok(mark)
    }
}
