//! Turns the events of a recording into the few steps that a person would have written.

mod clipboard;
mod continuation;
mod effects;
mod entry;
mod event;
mod gestures;
mod history;
mod link;
mod names;
mod navigation;
mod outcomes;
mod password;
mod records;
mod redaction;
mod state;

use std::collections::BTreeMap;

use url::Url;

pub use event::{CanvasStep, Cause, Event, Gesture, Observation, PickKind, Picked, PictureArea, TabKey, Touch};
pub use gestures::selects_text;
pub use names::{name_for_host, secret_name, unused, variable_name, with_secrets};
pub use navigation::relative_to;
pub use password::Trace;
pub use records::change_row;
pub use state::Recording;

use crate::credentials::{REMOVED, clean_address, names_a_code};
use crate::flow::{
    Action, BASE_ORIGIN, CheckAction, Effect, Flow, HttpCredentials, Input, InputAction, PERMISSIONS, Step, StepIds,
    TabAction, escape_variables, is_locale,
};
use crate::target::Target;
use effects::Consequence;
use entry::{Entry, EntryState};
use state::Tab;

/// A picture that is taken up to this long after a step has begun still shows its element as it was.
const PICTURE_WINDOW_MS: f64 = 300.0;

impl Default for Recording {
    fn default() -> Recording {
        Recording::continuing(Flow::new(""), 0)
    }
}

impl Recording {
    /// Starts a recording whose steps are inserted into `flow` at index `at`.
    pub fn continuing(flow: Flow, at: usize) -> Recording {
        Recording {
            at: at.min(flow.steps.len()),
            entries: Vec::new(),
            consequences: Vec::new(),
            requests: Vec::new(),
            tabs: BTreeMap::new(),
            files: BTreeMap::new(),
            pictures: Vec::new(),
            clipboard: Default::default(),
            values: Vec::new(),
            base: flow.base_url.as_deref().and_then(|base| Url::parse(base).ok()),
            ids: StepIds::beside(&flow.steps),
            around: flow,
        }
    }

    pub fn add(&mut self, event: Event) {
        match event {
            Event::Started { tab, url, viewport, locale, timezone, status, time } => {
                self.around.viewport = Some(viewport);
                self.around.locale = locale.filter(|locale| is_locale(locale));
                self.around.timezone = timezone.filter(|zone| zone != "Etc/Unknown");
                self.navigated(tab, url, Cause::Address, status, time);
            }
            Event::Resumed { tab, name, url } => {
                let tab = self.tab(tab);
                tab.name = name;
                tab.history.visit(url);
            }
            Event::Observed { tab, frames, observation } => {
                let Observation { gesture, target, element, time, pressed, origin } = *observation;
                let control = target.as_ref().and_then(|target| target.fingerprint.as_deref());
                for gesture in self.clipboard.convert(gesture, (element, control), self.entries.len()) {
                    let (target, origin) = (target.clone(), origin.clone());
                    self.observed(tab, &frames, Observation { gesture, target, element, time, pressed, origin });
                }
            }
            Event::Navigated { tab, url, cause, status, time } => {
                self.navigated(tab, url, cause, status, time);
                // The old document can no longer report that an element disappeared, so move its absence checks now.
                let is_left = |entry: &Entry| {
                    entry.tab == tab && entry.entry_state == EntryState::AwaitsAbsence { has_navigated: false }
                };
                self.move_checks_to_end(is_left, true);
            }
            Event::TabOpened { tab, by_user, time } => self.tab_opened(tab, by_user, time),
            Event::TabClosed { tab, time } => self.tab_closed(tab, time),
            Event::Answered { tab, kind, message, accept, text, opened, closed } => {
                self.tab(tab).answered = closed;
                self.entries
                    .iter_mut()
                    .rfind(|entry| entry.may_cause(opened))
                    .into_iter()
                    .for_each(|it| it.answered = closed);
                self.consequences.push(Consequence::answer(tab, kind, &message, accept, text, opened));
            }
            Event::Download { name, time } => self.consequences.push(Consequence::download(name, time)),
            Event::DownloadWasEmpty => _ = self.consequences.iter_mut().rev().any(Consequence::mark_download_empty),
            Event::Requested { request } if request.is_a_poll() => {}
            Event::Requested { request } => match self.requests.iter().rposition(|known| known.id == request.id) {
                Some(index) => self.requests[index] = *request,
                None => self.requests.insert(self.requests.partition_point(|it| it.began <= request.began), *request),
            },
            Event::SignedIn { origin, username } => self.signed_in(origin, username),
            Event::Added { tab, step, time } => self.push(tab, *step, time),
        }
    }

    /// The flow so far. Later events may still change its last steps.
    pub fn to_flow(&self, name: &str) -> Flow {
        let mut steps: Vec<Step> = self.entries.iter().map(|entry| entry.step.clone()).collect();
        let home = self.base.as_ref().map(|base| base.origin().ascii_serialization()).unwrap_or_default();
        // Local files have no origin, so their secrets are named after the URL of the first `navigate` step.
        let first = self.around.steps.iter().chain(&steps).find_map(|step| match &step.action {
            Action::Tab(TabAction::Navigate { url }) if home.is_empty() => Some(url.clone()),
            _ => None,
        });
        let mut secrets = names::Secrets::beside(&self.around, first.unwrap_or_else(|| home.clone()));
        for (entry, step) in self.entries.iter().zip(&mut steps) {
            step.tab = self.tabs.get(&entry.tab).and_then(|tab| tab.name.clone());
            if let Some((target, path)) = step.action.target_mut().zip(self.picture_of(entry)) {
                target.picture = path.to_owned();
            }
            self.follow_values(step);
            if let (
                EntryState::Secret(trace),
                Action::Input(InputAction::Fill { value, target })
                | Action::Check(CheckAction::AssertValue { value, target, .. }),
            ) = (&entry.entry_state, &mut step.action)
            {
                let label = target.fingerprint.as_deref().map_or("", |fingerprint| fingerprint.wording());
                *value = Input::Secret {
                    secret: secrets
                        .name(trace.digest, if trace.is_a_code && !names_a_code(label) { "code" } else { label }),
                };
                step.origin = Some(entry.origin.clone()).filter(|origin| !origin.is_empty());
            }
            match &mut step.action {
                Action::Tab(TabAction::Navigate { url }) => {
                    *url = with_secrets(url, |name| secrets.name(crate::digest(name), name))
                }
                // The token will differ in the next run, so only the part of the URL before it is checked.
                Action::Check(CheckAction::AssertUrl { url, contains }) => {
                    if let Some((start, _)) = clean_address(url).split_once(REMOVED) {
                        (*url, *contains) = (start.to_owned(), true);
                    }
                }
                _ => {}
            }
        }
        effects::place(&self.consequences, &self.entries, &mut steps, &mut secrets);
        steps
            .iter_mut()
            .flat_map(|step| &mut step.origin)
            .filter(|origin| **origin == home)
            .for_each(|it| *it = "/".into());

        let mut flow = Flow { name: name.to_owned(), ..self.around.clone() };
        flow.base_url = flow.base_url.or_else(|| Some(self.base.as_ref()?.origin().ascii_serialization()));
        flow.steps.splice(self.at..self.at, steps);
        let stored = self.entries.iter().map(|entry| match &entry.entry_state {
            EntryState::Stored(text) => Some(text.as_str()),
            _ => None,
        });
        link::link(&mut flow, self.at, &stored.collect::<Vec<_>>());
        let supplied = self.supplied_before(&flow);
        let steps = &mut flow.steps[self.at..self.at + self.entries.len()];
        outcomes::place(&self.requests, &self.entries, steps, (&flow.variables, supplied), &home);
        steps.iter_mut().for_each(|step| self.leave_passwords_out_of_effect(step));
        flow
    }

    /// Returns the name that steps use for a tab. The first tab has none.
    pub fn tab_name(&self, key: TabKey) -> Option<&str> {
        self.tabs.get(&key)?.name.as_deref()
    }

    /// The files that were uploaded: each one's path from the flow's folder, and its content in base64.
    pub fn files(&self) -> impl Iterator<Item = (&str, &str)> {
        self.files.iter().map(|(path, content)| (path.as_str(), content.as_str()))
    }

    /// The picture of the step's element that was taken closest to the step's beginning.
    fn picture_of(&self, entry: &Entry) -> Option<&str> {
        let own =
            self.pictures.iter().filter(|(tab, element, ..)| (*tab, Some(*element)) == (entry.tab, entry.element));
        // Each document numbers its own elements, so a picture from before the previous step may be of another one.
        let previous = self.entries.iter().map(|it| it.pressed).filter(|it| *it < entry.pressed).fold(0.0, f64::max);
        let own = own.filter(|(_, _, time, _)| (previous..entry.began + PICTURE_WINDOW_MS).contains(time));
        own.min_by_key(|(_, _, time, _)| (time - entry.pressed).abs() as u64).map(|(.., path)| path.as_str())
    }

    fn observed(&mut self, tab: TabKey, frames: &[Target], observation: Observation) {
        let Observation { gesture, target, element, time, pressed, origin } = observation;
        let entry_state = match &gesture {
            Gesture::File { path, content } => return drop(self.files.insert(path.clone(), content.clone())),
            Gesture::OnCanvas(steps) => return steps.iter().for_each(|step| self.on_canvas(tab, frames, step, time)),
            Gesture::Pictured(path) => return self.pictures.push((tab, element, time, path.clone())),
            Gesture::Paged => {
                let last = self.entries.last_mut().filter(|last| last.element == Some(element));
                return last.into_iter().for_each(|last| last.entry_state = EntryState::ListNavigation);
            }
            // A grid's parts scroll together, and each reports that in turn.
            Gesture::Scroll(_) => {
                let scrolls = |entry: &&Entry| matches!(entry.step.action, Action::Input(InputAction::Scroll { .. }));
                let from = self.entries.len() - self.entries.iter().rev().take_while(scrolls).count();
                let earlier = self.entries[from..].iter().position(|it| (it.tab, it.element) == (tab, Some(element)));
                earlier.into_iter().for_each(|at| self.entries[from + at..].rotate_left(1));
                EntryState::None
            }
            Gesture::Granted(name) => {
                let granted = &mut self.around.browser_options.permissions;
                let is_new = PERMISSIONS.contains(&name.as_str()) && !granted.contains(name);
                return granted.extend(is_new.then(|| name.clone()));
            }
            Gesture::ScriptNavigates => return self.tab(tab).script_navigates = time,
            Gesture::Became(value) => {
                let filled = self.entries.iter_mut().rfind(|it| it.element == Some(element) && it.step.action.fills());
                let becomes = Some(escape_variables(value));
                return filled
                    .into_iter()
                    .for_each(|it| it.step.effect.get_or_insert_default().becomes = becomes.clone());
            }
            Gesture::Gone { heading } => {
                let awaits = |entry: &Entry| {
                    entry.element == Some(element) && matches!(entry.entry_state, EntryState::AwaitsAbsence { .. })
                };
                let heading = Some(escape_variables(heading)).filter(|heading| !heading.is_empty());
                for entry in self.entries.iter_mut().filter(|entry| awaits(entry) && heading.is_some()) {
                    entry.step.effect.get_or_insert_default().heading = heading.clone();
                }
                return self.move_checks_to_end(awaits, false);
            }
            Gesture::Picked(Picked::Absent(_)) => EntryState::AwaitsAbsence { has_navigated: false },
            Gesture::Taken => {
                let last = self.entries.last_mut().filter(|last| last.element == Some(element));
                return last
                    .filter(|last| last.entry_state == EntryState::None)
                    .into_iter()
                    .for_each(|last| last.entry_state = EntryState::Complete);
            }
            // Drop the arrow keys or the paging. They depend on where the list or the calendar began, and choosing by
            // name or by date does not.
            Gesture::Choose | Gesture::PickDate(_) => {
                while self.entries.pop_if(|last| last.entry_state == EntryState::ListNavigation).is_some() {}
                EntryState::None
            }
            Gesture::Walk(_) => EntryState::ListNavigation,
            Gesture::FillSecret(trace) | Gesture::Picked(Picked::SecretValue(trace)) => EntryState::Secret(*trace),
            Gesture::Picked(Picked::Store(text)) => EntryState::Stored(text.clone()),
            // The step that stores the text replaces the selecting and the copying, which name this run's text.
            Gesture::Copied { text, .. } => {
                let is_spare = |last: &mut Entry| gestures::only_copies(&last.step, last.element == Some(element));
                while self.entries.pop_if(is_spare).is_some() {}
                EntryState::Stored(text.clone())
            }
            _ => EntryState::None,
        };
        let heading = match &gesture {
            Gesture::Picked(Picked::Absent(heading)) if !heading.is_empty() => Some(escape_variables(heading)),
            _ => None,
        };
        let Some(action) = gestures::action(gesture, target, frames) else { return };
        let (mut step, mut began, mut pressed) =
            (Step::new(self.ids.next(&action), action), time, pressed.unwrap_or(time));

        // A double click takes the place of two clicks and no more.
        let most = if matches!(step.action, Action::Input(InputAction::DoubleClick { .. })) { 2 } else { usize::MAX };
        for _ in 0..most {
            let Some(last) = self.entries.pop_if(|last| {
                last.tab == tab
                    && (last.element == Some(element) || gestures::choose_in_one_list(&step.action, &last.step.action))
                    && last.entry_state != EntryState::Complete
                    && gestures::replaces(&step.action, &last.step)
            }) else {
                break;
            };
            (step, began, pressed) = (gestures::merged(last.step, step.action), last.began, last.pressed);
        }
        // A rewrite that was recorded for the earlier text does not apply to the new text.
        step.effect.iter_mut().for_each(|effect| effect.becomes = None);
        step.effect.take_if(|effect| *effect == Effect::default());
        if heading.is_some() {
            step.effect.get_or_insert_default().heading = heading;
        }
        self.leave_out_passwords(&mut step);
        self.entries.push(Entry {
            element: Some(element),
            entry_state,
            began,
            pressed,
            origin,
            ..Entry::new(step, tab, time)
        });
    }

    fn signed_in(&mut self, origin: String, username: String) {
        let password = Some(Input::Secret { secret: name_for_host(HttpCredentials::SECRET_STEM, &origin) });
        let is_home = self.base.as_ref().is_some_and(|base| base.origin().ascii_serialization() == origin);
        let known = &mut self.around.browser_options.http_credentials;
        if !known.iter().any(|it| it.origin == origin || (is_home && it.origin == BASE_ORIGIN)) {
            known.push(HttpCredentials {
                origin: if is_home { BASE_ORIGIN.to_owned() } else { origin },
                username,
                password,
            });
        }
    }

    fn on_canvas(&mut self, tab: TabKey, frames: &[Target], CanvasStep { key, is_new, step }: &CanvasStep, time: f64) {
        let (mut step, entry_state) = (step.clone(), EntryState::Drawn(key.clone()));
        let frames = Target { frames: frames.to_vec(), ..Target::default() }.escaped().frames;
        if let Action::Input(InputAction::Drag { to, .. }) = &mut step.action {
            to.frames.clone_from(&frames);
        }
        step.action.target_mut().into_iter().for_each(|target| target.frames.clone_from(&frames));
        match self.entries.iter_mut().rfind(|entry| entry.entry_state == entry_state) {
            Some(entry) => entry.step = Step { id: entry.step.id.clone(), ..step },
            None if *is_new => {
                step.id = self.ids.next(&step.action);
                self.entries.push(Entry { entry_state, ..Entry::new(step, tab, time) });
            }
            None => {}
        }
    }

    /// Moves the absence checks that match `is_due` to the end. With `may_stay` their element may still exist, so they
    /// move again if it disappears later.
    fn move_checks_to_end(&mut self, is_due: impl Fn(&Entry) -> bool, may_stay: bool) {
        let due: Vec<Entry> = self.entries.extract_if(.., |entry| is_due(entry)).collect();
        let entry_state =
            || if may_stay { EntryState::AwaitsAbsence { has_navigated: true } } else { EntryState::None };
        self.entries.extend(due.into_iter().map(|entry| Entry { entry_state: entry_state(), ..entry }));
    }

    /// Adds a step that does not come from a gesture on the page.
    fn push(&mut self, tab: TabKey, step: Step, time: f64) {
        let mut step = Step { id: self.ids.next(&step.action), ..step };
        self.leave_out_passwords(&mut step);
        self.entries.push(Entry::new(step, tab, time));
    }

    fn tab(&mut self, key: TabKey) -> &mut Tab {
        self.tabs.entry(key).or_default()
    }
}
