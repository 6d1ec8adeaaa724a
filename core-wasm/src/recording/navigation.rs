//! Records navigations and tabs, each either as a step of its own or as the effect of a step.

use url::Url;

use super::effects::Consequence;
use super::entry::Entry;
use super::state::{Recording, Tab};
use super::{Cause, TabKey};
use crate::address;
use crate::credentials::clean_address;
use crate::flow::{Action, Effect, Step, TabAction, escape_variables};

/// A navigation that the page starts within this time after an action counts as that action's effect.
const EFFECT_WINDOW_MS: f64 = 3000.0;
/// A tab that closes within this time after an action in it counts as closed by its page, not by the user.
const CLOSING_WINDOW_MS: f64 = 1500.0;

impl Recording {
    pub(super) fn navigated(&mut self, key: TabKey, url: String, cause: Cause, status: Option<u16>, time: f64) {
        let Some(parsed) = Url::parse(&url).ok().filter(|url| matches!(url.scheme(), "http" | "https" | "file")) else {
            return;
        };
        if self.base.is_none() && parsed.origin().is_tuple() {
            self.base = Some(parsed.clone());
        }
        let is_first = self.entries.is_empty() && self.at == 0;
        let tab = self.tab(key);
        let is_unopened = std::mem::take(&mut tab.is_unopened);
        // The first navigation of a tab that a page opened is automatic, whatever cause the browser reports.
        let is_opening =
            tab.history.addresses.is_empty() && !is_unopened && (tab.name.is_some() || cause == Cause::Page);
        let cause = match cause {
            // There was no earlier page, so the user must have entered the URL.
            _ if is_unopened || is_first => Cause::Address,
            _ if is_opening => Cause::Page,
            cause => cause,
        };
        let is_scripted = time - std::mem::take(&mut tab.script_navigates) < EFFECT_WINDOW_MS;
        let button = match cause {
            Cause::Reload => Some(Action::Tab(TabAction::Reload {})),
            Cause::History => tab.history.traverse(&url),
            Cause::Page | Cause::Address => None,
        };
        tab.history.visit(url);
        if cause == Cause::Page || (is_scripted && cause != Cause::Address) {
            match is_opening {
                true => self
                    .consequences
                    .extend(status.filter(|status| *status >= 400).map(|it| Consequence::status(it, time))),
                false => self.note_navigation(key, &parsed, status, time),
            }
            return;
        }
        let action = button.unwrap_or_else(|| {
            Action::Tab(TabAction::Navigate { url: escape_variables(&self.relative(parsed.as_str())) })
        });
        let mut step = Step::new(String::new(), action);
        note_status(&mut step, status);
        self.push(key, step, time);
    }

    pub(super) fn tab_opened(&mut self, key: TabKey, by_user: bool, time: f64) {
        let steps = self.around.steps.iter();
        let used =
            steps.flat_map(|step| step.tab.iter().chain(step.effect.iter().flat_map(|effect| &effect.opens_tab)));
        let used: Vec<&String> = used.chain(self.tabs.values().flat_map(|tab| &tab.name)).collect();
        let name = (2..).map(|number| format!("tab{number}")).find(|name| !used.contains(&name));
        if let Some(name) = name.clone().filter(|_| !by_user) {
            self.consequences.push(Consequence::tab(name, time));
        }
        self.tabs.insert(key, Tab { name, is_unopened: by_user, ..Tab::default() });
    }

    pub(super) fn tab_closed(&mut self, key: TabKey, time: f64) {
        let Tab { name, answered, is_unopened, .. } = self.tab(key);
        // Closing the first tab is how a recording ends.
        if name.is_none() || *is_unopened {
            return;
        }
        let answered = *answered;
        let was_used = self.entries.iter().any(|entry| entry.tab == key);
        match self.cause(key, time, answered, CLOSING_WINDOW_MS) {
            Some(cause) => cause.step.effect.get_or_insert_default().closes_tab = true,
            // An unused tab may have closed itself, as one that only starts a download does.
            None if !was_used => {}
            None => self.push(key, Step::new(String::new(), Action::Tab(TabAction::CloseTab {})), time),
        }
    }

    fn note_navigation(&mut self, key: TabKey, url: &Url, status: Option<u16>, time: f64) {
        // The query is dropped. It holds typed text and session tokens, which do not identify a page.
        let page = self.relative(&address::page(url.as_str()));
        let Some(last) = self.entries.iter().rposition(|entry| entry.may_cause(time)) else { return };
        // A page may navigate only after its write request completes, so the window starts at the response.
        let began = self.entries[last].began;
        let writes = self.requests.iter().filter(|it| it.began >= began && it.is_a_write() && !it.trigger.is_timed());
        let answered = writes.filter_map(|request| request.ended).fold(self.tabs[&key].answered, f64::max);
        let entry = &mut self.entries[last];
        let opened = if let Action::Tab(TabAction::Navigate { url }) = &entry.step.action { Some(url) } else { None };
        if entry.tab != key
            || (entry.element.is_none() && opened.is_none())
            || time - entry.time.max(answered) > EFFECT_WINDOW_MS
        {
            return;
        }
        let is_what_it_opened = opened.is_some_and(|opened| address::page(opened) == page);
        entry.step.effect.get_or_insert_default().navigates = Some(page).filter(|_| !is_what_it_opened);
        note_status(&mut entry.step, status);
    }

    /// The last action, if it was on the page in this tab and not too long ago.
    fn cause(&mut self, key: TabKey, time: f64, answered: f64, window: f64) -> Option<&mut Entry> {
        let last = self.entries.iter_mut().rfind(|entry| entry.may_cause(time))?;
        (last.tab == key && last.element.is_some() && time - last.time.max(answered) <= window).then_some(last)
    }

    fn relative(&self, address: &str) -> String {
        let address = clean_address(address);
        self.base.as_ref().map_or(&*address, |base| relative_to(&base.origin(), &address)).to_owned()
    }
}

/// Records the HTTP status in the step's effect. Other steps keep only an error status, but a `navigate` step keeps
/// any, which also shows that its destination was observed.
fn note_status(step: &mut Step, status: Option<u16>) {
    let Some(status) = status else { return };
    let is_kept = status >= 400 || matches!(step.action, Action::Tab(TabAction::Navigate { .. }));
    step.effect.get_or_insert_default().status = Some(status).filter(|_| is_kept);
    step.effect.take_if(|effect| *effect == Effect::default());
}

/// Strips `origin` from the URL if it has that origin. The URL is left whole if its path starts with `//`, which would
/// be parsed as another host.
pub fn relative_to<'a>(origin: &url::Origin, address: &'a str) -> &'a str {
    let rest = address.strip_prefix(&origin.ascii_serialization());
    rest.filter(|rest| rest.starts_with('/') && !rest.starts_with("//")).unwrap_or(address)
}
