//! Runs an action through the step executor, and records it with its effects: navigations, dialogs, tabs, downloads.

use std::path::Path;
use std::time::Duration;

use serde_json::{Value, json};
use surefoot_base::files;
use surefoot_core::flow::{Action, Effect, InputAction, Step, TabAction, escape_variables};
use surefoot_driver::{Download, Mark, Tab};
use tokio::time::{Instant, sleep};

use super::fault::{Code, Fault};
use super::workbench::Workbench;

/// The pause after an action, for pages that react from a timer and for remote screens that lag.
const TIME_TO_REACT: Duration = Duration::from_millis(150);
const TIME_FOR_FRAMES: Duration = Duration::from_secs(3);

impl Workbench<'_, '_> {
    /// Runs an action and records it as a step. The step is dropped if it fails without navigating, or if what it
    /// caused was refused before any data was sent, because a replay would repeat it without asking for approval.
    pub(super) async fn take(&mut self, action: Action) -> Result<Value, Fault> {
        let step = Step { tab: self.tab_name.clone(), ..Step::new(String::new(), action) };
        let is_keys = matches!(step.action, Action::Input(InputAction::Press { .. } | InputAction::TypeText { .. }));
        let is_on_pixels = step.action.target().map_or(is_keys && self.pixel_focus.is_some(), |it| it.pixels.is_some());
        let (before, acts) = (self.tab().ok().map(|tab| (tab.clone(), tab.mark())), !step.action.is_check());
        let result = self.replay.run_agent_step(step.clone(), is_on_pixels).await;
        let has_left = before.as_ref().is_some_and(|(tab, mark)| tab.has_navigated(mark) || tab.is_loading());
        if result.failure.is_none() || (acts && has_left && step.action.target().is_some()) {
            self.last_action = if acts { Some(self.steps.len()) } else { self.last_action };
            self.keep(step);
        }
        let mut reply = json!({ "did": result.title });
        let failure = result.failure.clone();
        self.results.extend(failure.is_none().then_some(result));
        if acts {
            if !is_on_pixels {
                self.pixel_focus = None;
            }
            sleep(TIME_TO_REACT).await;
            if let Some((tab, mark)) = before {
                self.record_navigation(&tab, &mark).await;
            }
            self.note_effects().await?;
            self.tab().iter().for_each(|tab| reply["url"] = self.replay.secrets().redact(&tab.url()).into());
        }
        failure.map_or(Ok(reply), |failure| Err(failure.into()))
    }

    /// Records a step, removing any secret that the page has echoed into its target or texts.
    pub(super) fn keep(&mut self, mut step: Step) {
        let secrets = self.replay.secrets();
        if let Some(target) = step.action.target_mut() {
            target.leave_out(&|text| secrets.redact(text) != text);
        }
        step.rewrite_texts(&mut |_, text| *text = secrets.redact(text));
        self.steps.push(step);
    }

    /// Records the effects that have occurred since the last call. An error becomes a notice for the model.
    pub(super) async fn catch_up(&mut self) {
        if let Err(fault) = self.note_effects().await {
            self.notices.push(fault.message);
        }
    }

    async fn record_navigation(&mut self, tab: &Tab, mark: &Mark) {
        let _ = tab.settle(mark, Instant::now() + self.replay.options().settings.timeout).await;
        let _ = tab.wait_for_frames(Instant::now() + TIME_FOR_FRAMES).await;
        if !tab.has_navigated(mark) {
            return;
        }
        self.frame = None;
        self.ledger.borrow_mut().typed.clear();
        let url = tab.url().split(['?', '#']).next().unwrap_or_default().to_owned();
        let url = if self.replay.secrets().redact(&url) == url { url } else { String::new() };
        let is_expected = |step: &Step| {
            matches!(
                step.action,
                Action::Tab(
                    TabAction::Navigate { .. } | TabAction::Back {} | TabAction::Forward {} | TabAction::Reload {}
                )
            )
        };
        if self.last_action.is_some_and(|at| !is_expected(&self.steps[at])) {
            self.add_effect(|effect| effect.navigates = Some(url));
        }
    }

    async fn note_effects(&mut self) -> Result<(), Fault> {
        let Some(tabs) = self.replay.tabs().filter(|_| self.screen.is_none()) else { return Ok(()) };
        let (deadline, (opened, downloaded)) = (Instant::now() + self.replay.options().settings.timeout, tabs.counts());
        let mut new_tab = None;
        for index in std::mem::replace(&mut self.counts.0, opened)..opened {
            let Some(tab) = tabs.wait_for_tab(index, deadline).await else { continue };
            let _ = tab.wait_for_first_page(Duration::from_secs(1), deadline).await;
            new_tab = Some((format!("tab{}", index + 1), tab));
        }
        let (dialogs, mut refusals, has_sent) = {
            let mut ledger = self.ledger.borrow_mut();
            (std::mem::take(&mut ledger.dialogs), std::mem::take(&mut ledger.refusals), ledger.has_sent)
        };
        // The URL is checked again after arriving, because navigations are not intercepted without the debugger, nor
        // when the page comes from history or a cache.
        let arrived =
            new_tab.as_ref().map_or(self.tab().ok(), |(_, tab)| Some(tab)).filter(|tab| !tab.is_closed()).cloned();
        if let Some(tab) =
            arrived.filter(|tab| !matches!(tab.url().as_str(), "" | "about:blank") && tab.url() != self.first_url)
            && let Err(fault) = self.gate.permit_address(&tab.url()).await
        {
            refusals.push(fault);
            let mark = tab.mark();
            if new_tab.is_none() && tab.go(-1).await == Ok(true) {
                let _ = tab.wait_for_navigation(&mark, deadline).await;
            }
        }
        if let Some(fault) = refusals.into_iter().next() {
            if let Some((_, tab)) = new_tab {
                let _ = tab.close().await;
            }
            if has_sent {
                let message = format!("The page has sent its data, so do not repeat this. {}", fault.message);
                return Err(Fault { message, ..fault });
            }
            self.last_action.take().into_iter().for_each(|at| drop(self.steps.remove(at)));
            return Err(fault);
        }
        for dialog in dialogs {
            let answer = if dialog.accept { "accepted" } else { "dismissed" };
            self.notices.push(format!("The browser's {} {:?} was {answer}.", dialog.kind.word(), dialog.message));
            self.add_effect(|effect| effect.dialogs.push(dialog));
        }
        for index in std::mem::replace(&mut self.counts.1, downloaded)..downloaded {
            if let Some(download) = tabs.wait_for_download(index, deadline).await {
                self.keep_download(download)?;
            }
        }
        if self.tab_name.is_some() && self.tab().is_ok_and(Tab::is_closed) {
            self.add_effect(|effect| effect.closes_tab = true);
            self.notices.push("The tab closed, so the first one is in use again.".to_owned());
            (self.tab_name, self.frame) = (None, None);
        }
        if let Some((name, tab)) = new_tab.filter(|(_, tab)| !tab.is_closed()) {
            self.add_effect(|effect| effect.opens_tab = Some(name.clone()));
            self.notices.push("A new tab opened, and is now in use.".to_owned());
            self.replay.name_tab(name.clone(), tab);
            (self.tab_name, self.frame) = (Some(name), None);
        }
        Ok(())
    }

    fn keep_download(&mut self, Download { name, file, is_complete, .. }: Download) -> Result<(), Fault> {
        let name = self.replay.secrets().redact(&name);
        self.add_effect(|effect| effect.downloads = Some(escape_variables(&name)));
        self.notices.push(format!("The page downloaded {name:?}."));
        let Some(from) = file.filter(|_| is_complete == Some(true)) else { return Ok(()) };
        let to =
            self.output_file(&Path::new("downloads").join(Path::new(&name).file_name().unwrap_or("file".as_ref())))?;
        Ok(files::stream_privately(&to, &mut |file| std::io::copy(&mut std::fs::File::open(&from)?, file).map(drop))?)
    }

    /// Resolves `path` inside the output folder. Symbolic links are resolved first, so none can lead out of the folder.
    pub(super) fn output_file(&self, path: &Path) -> Result<std::path::PathBuf, Fault> {
        let folder = files::real_path(self.output);
        let outside =
            || Fault::new(Code::Forbidden, "Files are saved only inside the output folder.", "Give a plain file name.");
        Some(files::real_path(&folder.join(path)))
            .filter(|file| file.starts_with(&folder) && *file != folder)
            .ok_or_else(outside)
    }

    fn add_effect(&mut self, add: impl FnOnce(&mut Effect)) {
        if let Some(step) = self.last_action.and_then(|at| self.steps.get_mut(at)) {
            add(step.effect.get_or_insert_default());
        }
    }
}
