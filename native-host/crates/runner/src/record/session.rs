//! Sets up and ends a recording: opens the screen or the browser, replays the steps that come before the new ones, and
//! restores and saves the sign-in.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use surefoot_base::files;
use surefoot_base::outcome::Failure;
use surefoot_base::program::Program;
use surefoot_base::secrets::Secrets;
use surefoot_base::settings::{Address, ScreenChoice, Settings, parse_screen};
use surefoot_base::web::take_user;
use surefoot_core::flow::{BrowserOptions, ClientCertificate, Flow};
use surefoot_driver::{SignIn, Tabs, sign_in};
use surefoot_engine::replay::Surroundings;
use surefoot_formats::browser_options::{self, hide_passwords, take_credentials};
use surefoot_formats::library::AutosavedFlow;
use surefoot_store::TRIAL;
use tokio::sync::mpsc::UnboundedReceiver;
use url::{Origin, Url};

use super::page::{self, Prepared};
use super::{Command, Progress, continuing, screen};
use crate::access::Access;
use crate::browsers;
use crate::offers::OfferKind;
use crate::runs::{self, RunSpec, Runner};

const TIME_TO_SWITCH: Duration = Duration::from_secs(4);

pub enum Start {
    /// A new flow, which begins here.
    At(ScreenChoice),
    /// An existing flow, and how many of its steps come before the new ones.
    After(Box<Flow>, usize),
}

pub struct Session<'a> {
    pub start: Start,
    /// Values for the variables of the steps that are replayed first.
    pub variables: Vec<(String, String)>,
    /// The program that a new flow starts.
    pub program: Option<String>,
    /// What the flow keeps of the browser's options. The settings have them too.
    pub browser_options: BrowserOptions,
    pub out: &'a Path,
    pub settings: &'a Settings,
    pub sign_in: Option<SignIn>,
    /// Where the sign-in is saved at the end.
    pub sign_in_file: Option<PathBuf>,
    /// Whether the user started from a terminal, and so needs time to switch to the application.
    pub is_at_a_terminal: bool,
    /// The offers that are accepted without asking.
    pub accepts: &'a [OfferKind],
}

impl Session<'_> {
    /// The desktop or the server that is recorded, if it is no page.
    pub fn screen(&self) -> Option<Address> {
        let place = match &self.start {
            Start::At(place) => Some(place.clone()),
            Start::After(flow, _) => {
                flow.screen.as_deref().and_then(|own| self.settings.screen.clone().or(parse_screen(own).ok()))
            }
        };
        if let Some(ScreenChoice::Direct(address)) = place { Some(address) } else { None }
    }

    pub async fn record(
        self,
        commands: UnboundedReceiver<Command>,
        on_progress: impl Fn(Progress),
    ) -> Result<(), Failure> {
        let (address, file) = (self.screen(), AutosavedFlow::new(self.out));
        let (flow, given) = self.flow_so_far();
        let in_force = browser_options::in_force(&flow, self.settings);
        let secrets =
            Secrets::gather((&[], &in_force), &BTreeMap::new(), &given).map_err(|it| it.at(self.out.display()))?;
        let access = Access { options: &in_force, secrets: &secrets };
        let options = access.launch_options(self.settings.browser(), &self.out.with_file_name(""), true)?;
        let needs_a_browser = address != Some(Address::Desktop);
        let browser = if needs_a_browser { Some(browsers::launch(&options).await?) } else { None };
        if !needs_a_browser && self.is_at_a_terminal && self.program.is_none() {
            on_progress(Progress::Waiting(TIME_TO_SWITCH));
            tokio::time::sleep(TIME_TO_SWITCH).await;
        }
        let recorded = async {
            let tabs = match &browser {
                Some(browser) => Some(browser.open_window().await?),
                None => None,
            };
            if let Some((tabs, state)) = tabs.as_ref().zip(self.sign_in.as_ref()) {
                tabs.restore(state).await?;
            }
            match (&address, &tabs) {
                (Some(address), tabs) => self.on_a_screen(address, tabs.as_ref(), file, commands, &on_progress).await?,
                (None, Some(tabs)) => {
                    tabs.emulate(access.emulation()).await?;
                    let prepared = match self.prepare_page(tabs, (flow.clone(), secrets.clone()), &on_progress).await {
                        Err(failure) if let Some(browser) = &browser => {
                            return Err(browser.hidden_cause(tabs).await.unwrap_or(failure));
                        }
                        other => other?,
                    };
                    page::record(prepared, (file, self.accepts), self.settings, commands, &on_progress).await?
                }
                (None, None) => return Ok(()),
            }
            if tabs.as_ref().is_some_and(|tabs| tabs.first().has_crashed()) {
                return Err(crashed("tab"));
            }
            if let Some(tabs) = &tabs {
                tabs.blocking_policy().await.map_or(Ok(()), Err)?;
            }
            let Some((tabs, file)) = tabs.as_ref().zip(self.sign_in_file.as_ref()) else { return Ok(()) };
            let state = tabs.sign_in().await?;
            state.warnings().into_iter().for_each(|warning| on_progress(Progress::Lost(warning)));
            sign_in::save(&state, file)
        };
        let mut recorded = recorded.await;
        if let Some(mut browser) = browser {
            if recorded.is_ok() && browser.has_crashed().await {
                recorded = Err(crashed("browser"));
            }
            browser.close().await;
        }
        recorded
    }

    /// The flow before anything is recorded, and the passwords that were taken out of its options, by their secrets' names.
    fn flow_so_far(&self) -> (Flow, BTreeMap<String, String>) {
        let (mut flow, mut options) = (Flow::new(surefoot_formats::stem(self.out)), self.browser_options.clone());
        match &self.start {
            Start::At(ScreenChoice::Page(url)) => {
                options.http_credentials.extend(take_credentials(&mut url.clone()));
                flow.base_url = Some(url.origin()).filter(Origin::is_tuple).map(|it| it.ascii_serialization());
            }
            Start::At(ScreenChoice::Direct(_)) => {}
            Start::After(existing, _) => flow = Flow::clone(existing),
        }
        let folder = files::real_path(&self.out.with_file_name(""));
        for path in options.client_certificates.iter_mut().flat_map(ClientCertificate::paths_mut) {
            *path = files::relative_path(&folder, &files::real_path(Path::new(path)));
        }
        let given = hide_passwords(&mut options, flow.base_url.as_deref().unwrap_or_default());
        (Flow { browser_options: options.or(flow.browser_options), ..flow }, given)
    }

    async fn prepare_page(
        &self,
        tabs: &Tabs,
        (flow, secrets): (Flow, Secrets),
        on_progress: &impl Fn(Progress),
    ) -> Result<Prepared, Failure> {
        let (flow, at) = match &self.start {
            Start::At(ScreenChoice::Page(url)) => {
                let mut url = url.clone();
                take_user(&mut url);
                return page::open(tabs, &url, (flow, secrets), self.settings).await;
            }
            Start::At(ScreenChoice::Direct(address)) => return Err(Failure::usage(format!("{address} is no page."))),
            Start::After(_, at) => (&flow, *at),
        };
        let mut recorder = tabs.start_recording(&self.settings.test_id_attributes);
        recorder.control().set_paused(true);
        let surroundings = self.replay(flow, at, Some(tabs), on_progress).await?;
        // What the browser has reported so far came from the replay.
        while recorder.has_more() && tokio::time::timeout(Duration::from_millis(50), recorder.next()).await.is_ok() {}
        tabs.answer_dialogs(None);
        recorder.control().set_paused(false);
        let base = surroundings.base.clone().or_else(|| Url::parse(flow.base_url.as_deref()?).ok());
        let recording = continuing(Flow::clone(flow), at, tabs, &surroundings);
        Ok(Prepared {
            recorder,
            recording,
            name: flow.name.clone(),
            around: (at, flow.steps.len() - at),
            origin: base.map_or_else(Origin::new_opaque, |base| base.origin()),
            secrets: surroundings.secrets,
            opened: None,
        })
    }

    async fn on_a_screen(
        &self,
        address: &Address,
        tabs: Option<&Tabs>,
        file: AutosavedFlow,
        commands: UnboundedReceiver<Command>,
        on_progress: &impl Fn(Progress),
    ) -> Result<(), Failure> {
        let existing = if let Start::After(flow, at) = &self.start { Some((Flow::clone(flow), *at)) } else { None };
        let program = existing.as_ref().map_or(&self.program, |(flow, _)| &flow.program).clone();
        let _program = program.as_deref().map(|name| Program::start(name, self.settings)).transpose()?;
        if let Some((flow, at)) = &existing {
            // The program must stay open after the replay.
            self.replay(&Flow { program: None, ..flow.clone() }, *at, None, on_progress).await?;
        }
        let screen = runs::open_screen(address, existing.as_ref().map(|(flow, _)| flow), self.settings).await?;
        let place = match existing {
            Some(place) => place,
            None => (Flow { program, ..screen::new_flow(address, &screen, self.out, self.settings).await? }, 0),
        };
        let viewer = tabs.map(|tabs| tabs.first());
        screen::record((&screen, viewer), place, file, self.settings, commands, on_progress).await
    }

    /// Replays the flow's first steps, and fails unless they pass.
    async fn replay(
        &self,
        flow: &Flow,
        count: usize,
        tabs: Option<&Tabs>,
        on_progress: &impl Fn(Progress),
    ) -> Result<Surroundings, Failure> {
        if count == 0 {
            let tabs = Vec::from_iter(tabs.map(|tabs| (tabs.first().clone(), None)));
            return Ok(Surroundings { tabs, ..Surroundings::default() });
        }
        let first = Flow { name: flow.name.clone() + TRIAL, ..flow.first_steps(count) };
        let (mut job, runner) =
            (RunSpec::new(first, Some(self.out.to_owned())), Runner::new(self.settings.clone()).await?);
        job.row.variables.extend(self.variables.iter().cloned());
        let (result, surroundings) = runner.run_and_stay(tabs, &job, &|_| {}).await;
        result.steps.iter().for_each(|step| on_progress(Progress::Replayed(step)));
        match (&result.failure, result.first_failure()) {
            (Some(failure), _) => Err(failure.clone()),
            (None, Some(failure)) => Err(Failure {
                kind: failure.kind,
                ..Failure::test("An earlier step failed, so nothing was recorded.")
                    .with_remedy(format!("Repair it first: surefoot repair {}", self.out.display()))
            }),
            (None, None) => Ok(surroundings),
        }
    }
}

fn crashed(what: &str) -> Failure {
    Failure::environment(format!("The {what} crashed, which ended the recording."))
        .with_remedy("The steps up to then are saved. `surefoot record --continue` goes on from the last one.")
}
