//! Opens the screen that a flow acts on. A screen has only one pointer, so a file lock allows one run at a time.

use std::fs::{File, TryLockError};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use surefoot_base::outcome::Failure;
use surefoot_base::settings::{ScreenChoice, Settings};
use surefoot_base::web::take_user;
use surefoot_core::flow::{Flow, Viewport};
use surefoot_desktop::{Address, Screen, ScreenOptions, unusable};
use surefoot_driver::access::Credentials;
use surefoot_driver::{LoadProblem, Tabs};
use tokio::time::Instant;
use url::Url;

/// Waits until the screen is free and opens it. Other runs wait until the returned lock file is dropped.
pub async fn prepare(
    choice: Option<&ScreenChoice>,
    flow: &Flow,
    tabs: Option<&Tabs>,
    settings: &Settings,
) -> Result<(Option<File>, Option<Arc<Screen>>), Failure> {
    match (choice, tabs) {
        (Some(ScreenChoice::Direct(address)), _) => {
            let display = std::env::var("DISPLAY").ok().filter(|_| *address == Address::Desktop).unwrap_or_default();
            let turn = lock_screen(&settings.home, &format!("{address}{display}")).await;
            Ok((turn, Some(Arc::new(open(address, Some(flow), settings).await?))))
        }
        (Some(ScreenChoice::Page(url)), Some(tabs)) => {
            let turn = lock_screen(&settings.home, &url[url::Position::BeforeHost..url::Position::AfterPath]).await;
            open_web_client(tabs, url, settings.timeout).await.map(|()| (turn, None))
        }
        _ => Ok((None, None)),
    }
}

/// Opens a screen for a flow, or for a new recording.
pub async fn open(address: &Address, flow: Option<&Flow>, settings: &Settings) -> Result<Screen, Failure> {
    let options = ScreenOptions {
        secret: flow.and_then(|flow| flow.screen_secret.as_deref()),
        size: settings.viewport.or(flow.and_then(|flow| flow.viewport)).unwrap_or(Viewport::new(1920, 1080)),
        keyboard: settings.keyboard,
        home: &settings.home,
    };
    Screen::open(address, &options).await
}

async fn lock_screen(home: &Path, screen: &str) -> Option<File> {
    let name: String =
        screen.chars().map(|letter| if letter.is_ascii_alphanumeric() { letter } else { '-' }).take(100).collect();
    let file = File::create(home.join(format!("{name}.lock"))).ok()?;
    while matches!(file.try_lock(), Err(TryLockError::WouldBlock)) {
        tokio::time::sleep(Duration::from_millis(100)).await;
    }
    Some(file)
}

async fn open_web_client(tabs: &Tabs, url: &Url, timeout: Duration) -> Result<(), Failure> {
    let (tab, mark) = (tabs.first(), tabs.first().mark());
    let mut url = url.clone();
    if let Some((username, password)) = take_user(&mut url) {
        let origin = url.origin().ascii_serialization();
        tabs.use_credentials(Credentials { origin, username, password: password.unwrap_or_default() });
    }
    if let Some(error) = tab.navigate(url.as_str()).await? {
        let failure = unusable(&format!("is disconnected: its page could not be opened ({})", error.reason));
        let remedy = error.failure(url.as_str()).remedy.filter(|_| error.problem != LoadProblem::Other);
        return Err(Failure { remedy: remedy.or(failure.remedy), ..failure });
    }
    tab.wait_for_navigation(&mark, Instant::now() + timeout).await?;
    Ok(())
}
