//! A saved sign-in, and the file that holds one.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use surefoot_base::files;
use surefoot_base::outcome::Failure;
use surefoot_core::flow::parse_json;

/// Playwright's `storageState`, with session storage added. It has no `Debug`, because it is as good as a password.
#[derive(Serialize, Deserialize)]
pub struct SignIn {
    pub cookies: Vec<Cookie>,
    #[serde(default)]
    pub origins: Vec<OriginStorage>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Cookie {
    pub name: String,
    pub value: String,
    pub domain: String,
    pub path: String,
    /// Seconds since the Unix epoch, or -1 for the end of the session.
    pub expires: Option<f64>,
    #[serde(default)]
    pub http_only: bool,
    #[serde(default)]
    pub secure: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub same_site: Option<SameSite>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum SameSite {
    Strict,
    Lax,
    None,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct OriginStorage {
    pub origin: String,
    #[serde(default)]
    pub local_storage: Vec<StorageItem>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub session_storage: Vec<StorageItem>,
}

#[derive(Serialize, Deserialize)]
pub struct StorageItem {
    name: String,
    value: String,
}

pub fn load(path: &Path) -> Result<SignIn, Failure> {
    let refuse = |problem: String| {
        Failure::usage(format!("{}: {problem}", path.display()))
            .with_remedy("Save the sign-in again with --save-state.")
    };
    let document = parse_json(&files::read_text(path)?).map_err(|error| refuse(error.to_string()))?;
    read(document).map_err(refuse)
}

pub fn read(document: serde_json::Value) -> Result<SignIn, String> {
    // The parser's own message would quote the value, which is as good as a password.
    let state: SignIn = serde_path_to_error::deserialize(document)
        .map_err(|error| format!("it is not a saved sign-in: see `{}`.", error.path()))?;
    match state.origins.iter().position(|stored| site_origin(&stored.origin).is_none()) {
        Some(index) => Err(format!("`origins[{index}].origin` must be like https://example.com.")),
        None => Ok(state),
    }
}

pub fn save(sign_in: &SignIn, path: &Path) -> Result<(), Failure> {
    files::write_privately(path, format!("{:#}\n", serde_json::json!(sign_in)).as_bytes())
}

/// Refuses a path that holds anything but an older sign-in. It is called before a run, so that no run is wasted.
pub fn check_place(path: &Path) -> Result<PathBuf, Failure> {
    if path.metadata().is_ok_and(|file| file.len() > 0) && load(path).is_err() {
        return Err(Failure::usage(format!("{} exists, and is not a saved sign-in.", path.display()))
            .with_remedy("Name another file with --save-state."));
    }
    Ok(path.to_owned())
}

/// The origin of an http or https address, and `None` for any other text.
pub fn site_origin(text: &str) -> Option<String> {
    let url = url::Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"))?;
    Some(url.origin().ascii_serialization())
}
