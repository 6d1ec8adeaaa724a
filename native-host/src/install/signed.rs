//! Signs the extension with a company's own key, so that a policy can install it.

use std::path::Path;
use std::process::{Command, Stdio};

use surefoot_base::files;
use surefoot_base::outcome::Failure;
use url::Url;

const PACKAGE: &str = "surefoot.crx";
const UPDATES: &str = "updates.xml";

pub struct Signed {
    pub id: String,
    /// Where the browser will look for the list of updates.
    pub updates: Url,
}

/// Writes the package and its list of updates into `folder`, which is to be served at `address`. A key that does not
/// exist yet is made. The browser does the signing.
pub fn write(folder: &Path, key: &Path, address: &Url, browser: &Path) -> Result<Signed, Failure> {
    if files::real_path(key).starts_with(files::real_path(folder)) {
        return Err(Failure::usage(format!("{} would be served with the extension.", key.display()))
            .with_remedy("Keep the key outside that folder. Whoever has it can replace the extension."));
    }
    let beside = |name: &str| {
        let mut url = address.clone();
        url.set_path(&format!("{}/{name}", address.path().trim_end_matches('/')));
        url
    };
    let work = tempfile::tempdir()
        .map_err(|error| Failure::environment(format!("A temporary folder cannot be made: {error}.")))?;
    let source = work.path().join("surefoot");
    for (name, content) in crate::assets::extension_files() {
        files::write_atomically(&source.join(name), content)?;
    }
    let mut manifest: serde_json::Map<_, _> =
        serde_json::from_slice(&files::read_bytes(&source.join("manifest.json"))?).unwrap_or_default();
    manifest.remove("key");
    manifest.insert("update_url".to_owned(), beside(UPDATES).as_str().into());
    files::write_atomically(&source.join("manifest.json"), serde_json::json!(manifest).to_string().as_bytes())?;

    let package = pack(&source, key, browser)?;
    let id = id_of(&package).ok_or_else(|| Failure::environment("The browser wrote a package that cannot be read."))?;
    let (version, location) = (env!("CARGO_PKG_VERSION"), beside(PACKAGE).as_str().replace('&', "&amp;"));
    let updates = format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<gupdate xmlns=\"http://www.google.com/update2/response\" protocol=\"2.0\">\n  \
        <app appid=\"{id}\"><updatecheck codebase=\"{location}\" version=\"{version}\"/></app>\n</gupdate>\n"
    );
    files::write_atomically(&folder.join(PACKAGE), &package)?;
    files::write_atomically(&folder.join(UPDATES), updates.as_bytes())?;
    Ok(Signed { id, updates: beside(UPDATES) })
}

fn pack(source: &Path, key: &Path, browser: &Path) -> Result<Vec<u8>, Failure> {
    let flag = |name: &str, path: &Path| format!("--{name}={}", files::real_path(path).display());
    let mut command = Command::new(browser);
    // It opens no page, and so needs neither a window nor a sandbox, which root could not have.
    command.args(["--no-message-box", "--no-sandbox", "--ozone-platform=headless", "--do-not-de-elevate"]);
    command.args([flag("user-data-dir", &source.with_file_name("profile")), flag("pack-extension", source)]);
    let output = command.args(key.exists().then(|| flag("pack-extension-key", key))).stdin(Stdio::null()).output();
    let package = files::read_bytes(&source.with_extension("crx")).map_err(|_| {
        let said = output.map_or_else(
            |error| error.to_string(),
            |it| String::from_utf8_lossy(&[it.stderr, it.stdout].concat()).into_owned(),
        );
        Failure::environment(format!(
            "{} did not sign the extension: {}",
            browser.display(),
            said.trim().lines().last().unwrap_or("it gave no reason")
        ))
        .with_remedy("Give --key an RSA key in PKCS #8 PEM, or a file that does not exist yet.")
    })?;
    if !key.exists() {
        files::write_privately(key, &files::read_bytes(&source.with_extension("pem"))?)?;
    }
    Ok(package)
}

/// A package begins with its magic, its version and its header's length, and the header ends with the id's 16 bytes.
/// An id spells each half of a byte with a letter from a to p.
fn id_of(package: &[u8]) -> Option<String> {
    let end = 12 + u32::from_le_bytes(package.get(8..12)?.try_into().ok()?) as usize;
    let halves = package.get(end.checked_sub(16)?..end)?.iter().flat_map(|byte| [byte >> 4, byte & 15]);
    Some(halves.map(|half| char::from(b'a' + half)).collect())
}

pub fn parse_id(text: &str) -> Result<String, String> {
    let id = text.trim().to_lowercase();
    let is_an_id = id.len() == 32 && id.bytes().all(|letter| (b'a'..=b'p').contains(&letter));
    is_an_id.then_some(id).ok_or_else(|| "give an extension's id, which is 32 letters from a to p".to_owned())
}
