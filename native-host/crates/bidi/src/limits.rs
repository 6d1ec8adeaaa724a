//! What WebDriver BiDi cannot do. A run is refused for these before its first step.

use surefoot_base::keys::{Chord, Key};
use surefoot_base::outcome::Failure;
use surefoot_core::flow::{Action, InputAction, TabAction, Viewport};
use surefoot_driver::LaunchOptions;

use crate::input::value_of;

pub struct Limit<'a> {
    cannot: &'a str,
    instead: &'a str,
}

/// Firefox does not report a page's requests for local files, so nothing could keep those inside the project.
pub const LOCAL_PAGES: Limit = Limit { cannot: "run a page from a local file", instead: "Serve the folder over HTTP" };
const DEVICES: Limit =
    Limit { cannot: "act as a mobile or touch device", instead: "Give a plain size with --viewport" };
const SLOW_NETWORK: Limit = Limit { cannot: "slow the network down, only go offline", instead: "Remove the step" };
const STORED_CERTIFICATES: Limit = Limit {
    cannot: "take a client certificate from the system's store",
    instead: "Name its file with --client-certificate",
};
/// The protocol can grant these. Firefox never asks for `clipboard-write` or, here, for `local-network-access`.
const PERMISSIONS: [&str; 6] =
    ["clipboard-write", "geolocation", "local-network-access", "midi", "notifications", "persistent-storage"];

impl Limit<'_> {
    pub fn failure(&self) -> Failure {
        Failure::usage(format!("In Firefox, Surefoot cannot {}.", self.cannot))
            .with_remedy(format!("{}, or run this flow in Chrome or Edge.", self.instead))
    }

    fn unless(&self, is_fine: bool) -> Result<(), Failure> {
        if is_fine { Ok(()) } else { Err(self.failure()) }
    }
}

pub fn no_such_key(key: &Key) -> Failure {
    Limit { cannot: &format!("press the key {}", key.name), instead: "Use another key" }.failure()
}

pub fn check_options(options: &LaunchOptions, viewport: Option<Viewport>, permissions: &[&str]) -> Result<(), Failure> {
    STORED_CERTIFICATES.unless(options.network.stored_certificates.is_empty())?;
    if let Some(name) = permissions.iter().find(|name| !PERMISSIONS.contains(name)) {
        return Err(Limit { cannot: &format!("grant the permission {name}"), instead: "Remove it" }.failure());
    }
    DEVICES.unless(viewport.is_none_or(|it| !it.mobile && !it.touch))
}

/// `address` is where the step navigates to, if that is known before the run.
pub fn check_step(action: &Action, address: Option<&str>) -> Result<(), Failure> {
    LOCAL_PAGES.unless(address.is_none_or(|address| !address.starts_with("file:")))?;
    match action {
        Action::Tab(TabAction::SetViewport { viewport }) => DEVICES.unless(!viewport.mobile && !viewport.touch),
        Action::Tab(TabAction::SetNetwork { download, upload, latency }) => {
            let is_unlimited = download.or(*upload).is_none() && latency.unwrap_or_default() == 0.0;
            SLOW_NETWORK.unless(is_unlimited || (*download, *upload) == (Some(0.0), Some(0.0)))
        }
        Action::Input(InputAction::Press { key, .. } | InputAction::KeyDown { key } | InputAction::KeyUp { key }) => {
            let keys = Chord::parse(key).map(|chord| chord.keys().to_vec()).unwrap_or_default();
            keys.iter().find(|key| value_of(key).is_none()).map_or(Ok(()), |key| Err(no_such_key(key)))
        }
        _ => Ok(()),
    }
}
