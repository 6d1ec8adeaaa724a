//! Sets up and ends a recording: opens the screen or browser, and restores and saves the sign-in state.

use std::path::{Path, PathBuf};
use std::time::Duration;

use surefoot_base::outcome::Failure;
use surefoot_base::settings::{Address, ScreenChoice, Settings};
use surefoot_driver::{LaunchOptions, SignIn, sign_in};
use tokio::sync::mpsc::UnboundedReceiver;

use super::{Command, Progress, record, screen};
use crate::{browsers, runs};

const TIME_TO_SWITCH: Duration = Duration::from_secs(4);

pub struct Session<'a> {
    pub place: &'a ScreenChoice,
    pub out: &'a Path,
    pub settings: &'a Settings,
    pub sign_in: Option<SignIn>,
    /// Where the sign-in is saved at the end.
    pub sign_in_file: Option<PathBuf>,
    /// Whether the user started from a terminal, and so needs time to switch to the application.
    pub is_at_a_terminal: bool,
}

impl Session<'_> {
    pub async fn record(
        self,
        commands: UnboundedReceiver<Command>,
        on_progress: impl Fn(Progress),
    ) -> Result<(), Failure> {
        let Session { place, out, settings, .. } = self;
        let screen = match place {
            ScreenChoice::Direct(address) => Some((address, runs::open_screen(address, None).await?)),
            ScreenChoice::Page(_) => None,
        };
        let options = LaunchOptions { program: settings.browser.clone(), headed: true };
        let needs_a_browser = *place != ScreenChoice::Direct(Address::Desktop);
        let browser = if needs_a_browser { Some(browsers::launch(&options).await?) } else { None };
        if !needs_a_browser && self.is_at_a_terminal {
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
            let flow = match (place, &tabs, &screen) {
                (_, tabs, Some((address, screen))) => {
                    let viewer = tabs.as_ref().map(|tabs| tabs.first());
                    screen::record((address, screen), viewer, out, settings, commands, &on_progress).await?
                }
                (ScreenChoice::Page(url), Some(tabs), _) => {
                    record(tabs, url, out, settings, commands, &on_progress).await?
                }
                _ => return Ok(()),
            };
            on_progress(Progress::Saved(&flow));
            if tabs.as_ref().is_some_and(|tabs| tabs.first().has_crashed()) {
                return Err(crashed("tab"));
            }
            match tabs.as_ref().zip(self.sign_in_file.as_ref()) {
                Some((tabs, file)) => sign_in::save(&tabs.sign_in().await?, file),
                None => Ok(()),
            }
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
}

fn crashed(what: &str) -> Failure {
    Failure::environment(format!("The {what} crashed, which ended the recording."))
        .with_remedy("The steps up to then are saved. The side panel can record on from the last one.")
}
