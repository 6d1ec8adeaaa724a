//! Secrets in the operating system's keyring, under the service "surefoot".
//!
//! A keyring call can block on a prompt to the user, or never return. So each call runs on its own thread, which is
//! abandoned if it times out.

use std::sync::{Mutex, mpsc};
use std::time::{Duration, Instant};
use std::{env, thread};

use keyring_core::api::CredentialStoreApi;
use keyring_core::{Entry, Error};

pub use platform::NAME;

use crate::outcome::Failure;
use crate::threads::lock;

const SERVICE: &str = "surefoot";
const SWITCH: &str = "SUREFOOT_KEYRING";
const OR_ENVIRONMENT: &str = "supply each secret in the environment as SUREFOOT_SECRET_NAME";

const TIME_TO_READ: Duration = Duration::from_secs(3);
/// Long enough for a person to answer the keyring's own prompt.
const TIME_TO_CHANGE: Duration = Duration::from_secs(60);
/// How long to skip the keyring after a timeout, so that a suite does not wait again for each secret.
const TIME_TO_RECOVER: Duration = Duration::from_secs(60);

static LAST_TIMEOUT: Mutex<Option<Instant>> = Mutex::new(None);

/// Checks that secrets can be read now, and returns the reason if not.
pub fn check() -> Result<(), Failure> {
    // No secret can have this name.
    get("-").map(drop)
}

/// Reads a secret. A locked Secret Service is not asked to unlock, because nobody may be there to answer its prompt.
pub fn get(name: &str) -> Result<Option<String>, Failure> {
    let name = name.to_owned();
    within(TIME_TO_READ, move || {
        if platform::is_locked().map_err(absent)? {
            return Err(locked());
        }
        found(entry(&name)?.get_password())
    })
}

pub fn set(name: &str, value: String) -> Result<(), Failure> {
    let name = name.to_owned();
    within(TIME_TO_CHANGE, move || entry(&name)?.set_password(&value).map_err(refused))
}

/// Returns whether there was such a secret.
pub fn remove(name: &str) -> Result<bool, Failure> {
    let name = name.to_owned();
    within(TIME_TO_CHANGE, move || Ok(found(entry(&name)?.delete_credential())?.is_some()))
}

/// Checks that a keyring exists, even if it is locked.
pub fn reach() -> Result<(), Failure> {
    within(TIME_TO_READ, || platform::is_locked().map(drop).map_err(absent))
}

fn within<T: Send + 'static>(
    time: Duration,
    work: impl FnOnce() -> Result<T, Failure> + Send + 'static,
) -> Result<T, Failure> {
    if env::var_os(SWITCH).is_some_and(|value| value.eq_ignore_ascii_case("off")) {
        return Err(Failure::environment(format!("The keyring is turned off by {SWITCH}."))
            .with_remedy(format!("Unset {SWITCH}, or {OR_ENVIRONMENT}.")));
    }
    let silent_since = || lock(&LAST_TIMEOUT);
    if silent_since().is_some_and(|since| since.elapsed() < TIME_TO_RECOVER) {
        return Err(silent());
    }
    let (sender, answer) = mpsc::channel();
    thread::Builder::new().spawn(move || sender.send(work())).map_err(absent)?;
    answer.recv_timeout(time).unwrap_or_else(|_| {
        *silent_since() = Some(Instant::now());
        Err(silent())
    })
}

/// Returns a secret's keyring entry. Names are case-insensitive, as they are for secrets in the environment.
fn entry(name: &str) -> Result<Entry, Failure> {
    platform::Store::new().map_err(absent)?.build(SERVICE, &name.to_uppercase(), None).map_err(refused)
}

fn found<T>(outcome: Result<T, Error>) -> Result<Option<T>, Failure> {
    match outcome {
        Err(Error::NoEntry) => Ok(None),
        other => other.map(Some).map_err(refused),
    }
}

fn refused(error: Error) -> Failure {
    match error {
        Error::NoStorageAccess(_) => locked(),
        Error::TooLong(..) => Failure::usage(format!("The {NAME} cannot hold this. {error}."))
            .with_remedy(format!("Instead, {OR_ENVIRONMENT}.")),
        _ => Failure::environment(format!("The {NAME} refused. {error}."))
            .with_remedy(format!("Look for \"{SERVICE}\" in the system's password manager, or {OR_ENVIRONMENT}.")),
    }
}

fn absent(why: impl std::fmt::Display) -> Failure {
    Failure::environment(format!("There is no keyring to use ({why})."))
        .with_remedy(format!("Run Surefoot in a desktop session that has a keyring, or {OR_ENVIRONMENT}."))
}

fn locked() -> Failure {
    Failure::environment("The keyring is locked, or has not been set up.")
        .with_remedy(format!("Unlock it in the system's password manager, or {OR_ENVIRONMENT}."))
}

fn silent() -> Failure {
    Failure::environment("The keyring did not answer in time.")
        .with_remedy(format!("Answer its prompt if it shows one and try again, or {OR_ENVIRONMENT}."))
}

#[cfg(all(unix, not(target_os = "macos")))]
mod platform {
    use secret_service::blocking::SecretService;
    use secret_service::{EncryptionType, Error};
    pub use zbus_secret_service_keyring_store::Store;

    pub const NAME: &str = "Secret Service";

    /// Checks for a lock without using `Store`, which would show an unlock prompt and wait for it.
    pub fn is_locked() -> Result<bool, Error> {
        // An unencrypted session is safe here, because no secret passes through it.
        let service = SecretService::connect(EncryptionType::Plain)?;
        Ok(!service.search_items([("service", super::SERVICE)].into())?.locked.is_empty())
    }
}

#[cfg(any(windows, target_os = "macos"))]
mod platform {
    #[cfg(target_os = "macos")]
    pub use apple_native_keyring_store::keychain::Store;
    #[cfg(windows)]
    pub use windows_native_keyring_store::Store;

    pub const NAME: &str = if cfg!(windows) { "Credential Manager" } else { "Keychain" };

    /// Always returns false, because these stores report a lock as an error when they are read.
    pub fn is_locked() -> Result<bool, std::convert::Infallible> {
        Ok(false)
    }
}
