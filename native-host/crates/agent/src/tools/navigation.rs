//! The tools that go to another page, tab or frame.

use serde_json::{Value, json};
use surefoot_core::flow::{Action, TabAction, escape_variables};
use url::Url;

use super::arguments::Arguments;
use super::fault::{Code, Fault};
use super::risk;
use super::workbench::Workbench;

impl Workbench<'_, '_> {
    pub(super) async fn navigate(&mut self, written: &str) -> Result<Value, Fault> {
        let here = Url::parse(&self.tab()?.url()).ok().filter(Url::has_host).or(self.replay.base().current.clone());
        // Without this check, `localhost:8000` would be accepted as a URL with the scheme `localhost`.
        let has_a_port = |url: &Url| url.cannot_be_a_base() && url.path().starts_with(|c: char| c.is_ascii_digit());
        let url = Url::options().base_url(here.as_ref()).parse(written.trim()).ok().filter(|url| !has_a_port(url));
        let url = url.ok_or_else(|| {
            Fault::bad_arguments(format!("{written:?} is not a URL. Start it with http:// or https://."))
        })?;
        let action = Action::Tab(TabAction::Navigate { url: escape_variables(url.as_str()) });
        self.gate.set_opening(!self.gate.has_origins());
        let reply = async {
            self.gate.permit_address(url.as_str()).await?;
            self.permit(risk::of_address(url.as_str()), &action).await?;
            self.take(action).await
        };
        let reply = reply.await;
        self.gate.set_opening(false);
        reply
    }

    /// Goes back, goes forward or reloads. Fails on a screen, which has no tab.
    pub(super) async fn travel(&mut self, action: Action) -> Result<Value, Fault> {
        self.tab()?;
        self.take(action).await
    }

    pub(super) fn switch_to_tab(&mut self, number: f64) -> Result<Value, Fault> {
        let tabs = self.open_tabs();
        let missing = || Fault::new(Code::NotFound, format!("There is no tab {number}."), "Call get_viewport_info.");
        let (name, tab) = (number as usize).checked_sub(1).and_then(|index| tabs.get(index)).ok_or_else(missing)?;
        tab.bring_to_front();
        (self.tab_name, self.frame, self.pixel_focus) = (name.clone(), None, None);
        Ok(json!({ "tabs": self.tab_list() }))
    }

    pub(super) async fn switch_to_frame(&mut self, arguments: &Arguments) -> Result<Value, Fault> {
        self.frame = None;
        let (_, frame) = self.survey_for(arguments).await?;
        self.frame = arguments.text("frame").map(str::to_owned);
        Ok(json!({ "frame": frame }))
    }

    pub(super) fn tab_list(&self) -> Vec<Value> {
        let each = (1..).zip(self.open_tabs()).map(|(number, (name, tab))| {
            json!({ "tab": number, "url": self.replay.secrets().redact(&tab.url()), "inUse": name == self.tab_name })
        });
        each.collect()
    }

    /// Returns the open tabs, oldest first, each with the name that steps use for it.
    fn open_tabs(&self) -> Vec<(Option<String>, surefoot_driver::Tab)> {
        let Some(tabs) = self.replay.tabs() else { return Vec::new() };
        let named = |tab| match self.replay.named_tabs().find(|(_, named)| **named == tab) {
            _ if tab == *tabs.first() => Some((None, tab)),
            found => found.map(|(name, _)| (Some(name.clone()), tab)),
        };
        tabs.all().into_iter().filter(|tab| !tab.is_closed()).filter_map(named).collect()
    }
}
