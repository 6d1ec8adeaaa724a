//! Packs a flow and the files that it needs into a bundle for a worker, and unpacks it there.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use surefoot_base::files::{self, real_path};
use surefoot_base::outcome::Failure;
use surefoot_base::scratch::{Scratch, Use};
use surefoot_base::settings::Settings;
use surefoot_core::flow::Flow;
use surefoot_formats::{files_around, portable};
use surefoot_store::file_key;

#[derive(Serialize, Deserialize)]
struct Bundle {
    portable: Value,
    /// The key of the flow's heals and history. `called` has the same for each flow that it calls.
    file: Option<String>,
    called: BTreeMap<String, String>,
}

/// A bundle unpacked into a temporary folder, which is deleted on drop.
pub struct Unpacked {
    root: Scratch,
    pub flow: Flow,
    pub file: PathBuf,
    /// The path of each unpacked flow file, with the key of its original file.
    pub aliases: Vec<(PathBuf, String)>,
}

pub fn pack(flow: &Flow, file: &Path, settings: &Settings) -> Result<String, Failure> {
    let around = files_around(Some(file), settings);
    let portable: Value = serde_json::from_str(&portable::write(flow, &around)?).map_err(damaged)?;
    let paths = portable["files"].as_object().into_iter().flat_map(|files| files.keys());
    let called = paths.filter(|path| path.to_lowercase().ends_with(".json"));
    let called = called.map(|path| (path.clone(), file_key(&around.folder.join(path)))).collect();
    Ok(json!(Bundle { portable, file: Some(file_key(file)), called }).to_string())
}

/// Makes a bundle from a flow or a portable file that was sent in a request, and so has no file on disk.
pub fn wrap(document: Value) -> String {
    let is_portable = document.get("surefootPortable").is_some();
    let portable = if is_portable { document } else { json!({ "surefootPortable": 1, "flow": document }) };
    json!(Bundle { portable, file: None, called: BTreeMap::new() }).to_string()
}

pub fn unpack(text: &str) -> Result<Unpacked, Failure> {
    let Bundle { portable, file: origin, called } = serde_json::from_str(text).map_err(damaged)?;
    let portable = portable::read(portable).map_err(|error| Failure::usage(format!("The flow: {error}")))?;
    let root = Scratch::new(Use::Job);
    let root = root.map_err(|error| Failure::environment(format!("A temporary folder cannot be made: {error}.")))?;
    // The flow is nested deeply enough that paths beginning with `..` stay inside the temporary folder.
    let depth = portable.files.keys().map(|path| path.matches("../").count()).max().unwrap_or_default();
    let folder = (0..=depth.min(64)).fold(root.path().to_owned(), |folder, _| folder.join("_"));
    let name = origin.as_deref().and_then(|origin| origin.rsplit(['/', '\\']).next());
    let file = folder.join(name.filter(|name| name.ends_with(".json")).unwrap_or("job.flow.json"));
    surefoot_formats::save(&portable.flow, &file)?;
    for (path, content) in &portable.files {
        let place = real_path(&folder.join(path));
        if !place.starts_with(root.path()) {
            return Err(Failure::usage(format!("The flow names {path}, which is outside its project.")));
        }
        files::write_atomically(&place, content)?;
    }
    let called = called.into_iter().map(|(path, key)| (folder.join(path), key));
    let aliases = origin.map(|key| (file.clone(), key)).into_iter().chain(called).collect();
    Ok(Unpacked { root, flow: portable.flow, file, aliases })
}

impl Unpacked {
    /// Restricts the flow to its unpacked files, so that it cannot read the worker's other files.
    pub fn confine(&self, settings: &mut Settings) {
        settings.flows = self.root.path().to_owned();
    }

    /// Replaces the temporary folder with the flow's original folder in all of `value`, so that messages show paths
    /// that the user knows.
    pub fn with_original_paths<T: Serialize + DeserializeOwned>(&self, value: T) -> T {
        let escaped = |text: &str| {
            let quoted = json!(text).to_string();
            quoted[1..quoted.len() - 1].to_owned()
        };
        let own = self.aliases.first().filter(|(file, _)| *file == self.file);
        let origin = own.and_then(|(_, key)| key.rsplit_once(['/', '\\'])).map_or(".", |(folder, _)| folder);
        let here = self.file.parent().unwrap_or(&self.file).to_string_lossy();
        let text = serde_json::to_string(&value).unwrap_or_default();
        serde_json::from_str(&text.replace(&escaped(&here), &escaped(origin))).unwrap_or(value)
    }
}

fn damaged(error: serde_json::Error) -> Failure {
    Failure::usage(format!("The job's flow cannot be read: {error}.")).with_remedy("Queue it again.")
}
