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
    /// For a partitioned cookie, the site of the top page under which it was set.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub partition_key: Option<String>,
    #[serde(rename = "_crHasCrossSiteAncestor", skip_serializing_if = "Option::is_none")]
    pub has_cross_site_ancestor: Option<bool>,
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
    /// The databases, in the form that [`STORAGE_SCRIPT`] reads and writes.
    #[serde(rename = "indexedDB", default, skip_serializing_if = "Vec::is_empty")]
    pub databases: Vec<serde_json::Value>,
    /// Playwright's copy of the origin's private file system.
    #[serde(default, skip_serializing)]
    opfs: Vec<serde_json::Value>,
    /// What the browser lets nobody copy, such as a key that cannot be extracted.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    left_out: Vec<String>,
}

/// A function that returns the page's [`OriginStorage`], or writes the one that it is given.
pub const STORAGE_SCRIPT: &str = include_str!("storage.js");

/// The path of the empty page through which an origin's storage is reached. No request for it reaches a server.
pub const BLANK_PAGE: &str = "/surefoot-blank";
pub const BLANK_PAGE_HTML: &str = "<link rel=icon href=data:,>";

impl OriginStorage {
    pub fn is_empty(&self) -> bool {
        self.local_storage.is_empty() && self.session_storage.is_empty() && self.databases.is_empty()
    }
}

impl SignIn {
    /// What the sign-in lacks, each as a sentence.
    pub fn warnings(&self) -> Vec<String> {
        let lacking = self.origins.iter().flat_map(|it| {
            let files = (!it.opfs.is_empty()).then_some("the private files (`opfs`)");
            it.left_out.iter().map(String::as_str).chain(files).map(move |what| (what, &it.origin))
        });
        lacking.map(|(what, origin)| format!("The saved sign-in cannot restore {what} of {origin}.")).collect()
    }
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
    let state: SignIn =
        serde_path_to_error::deserialize(document).map_err(|error| match error.path().iter().len() {
            0 => "it is not a saved sign-in, because it has no `cookies`.".to_owned(),
            _ => format!("it is not a saved sign-in: see `{}`.", error.path()),
        })?;
    match state.origins.iter().position(|stored| site_origin(&stored.origin).is_none()) {
        Some(index) => Err(format!("`origins[{index}].origin` must be like https://example.com.")),
        None => Ok(state),
    }
}

pub fn save(sign_in: &SignIn, path: &Path) -> Result<(), Failure> {
    let text = format!("{:#}\n", serde_json::json!(sign_in));
    if text.len() as u64 > files::LARGEST_FILE_MIB << 20 {
        return Err(Failure::usage(format!(
            "The application stores more than {} MiB in the browser, the most that a saved sign-in holds.",
            files::LARGEST_FILE_MIB
        ))
        .with_remedy("Save the sign-in right after signing in, or sign in with a called flow."));
    }
    files::write_privately(path, text.as_bytes())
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
