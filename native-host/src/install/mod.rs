//! Unpacks the extension and registers the native host with the browsers, and undoes both.

mod disk;
mod extension;
mod plan;
mod registry;
pub mod signed;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{env, fs};

use serde::{Deserialize, Serialize};
use surefoot_base::framing::{self, HOST_NAME};
use surefoot_base::outcome::Failure;
use surefoot_base::{files, settings};

pub use extension::stale_file;
pub use plan::{Brand, Plan, Registration, Scope};

use plan::{Host, Machine, Os, RegistryKey};

const THIS_OS: Os = if cfg!(windows) {
    Os::Windows
} else if cfg!(target_os = "macos") {
    Os::Mac
} else {
    Os::Linux
};

/// The file that tells a browser which program is the host, and which extension may start it.
#[derive(Debug, Serialize, Deserialize)]
pub struct HostManifest {
    pub name: String,
    pub description: String,
    pub path: String,
    #[serde(rename = "type")]
    pub transport: String,
    pub allowed_origins: Vec<String>,
}

/// The plan for this machine, for these browsers or for all if none is named.
pub fn plan(scope: Scope, brands: &[Brand]) -> Result<Plan, Failure> {
    let program = env::current_exe().map_err(|error| {
        Failure::environment(format!("Surefoot cannot tell where its own binary is: {error}."))
            .with_remedy("Start it by its full path.")
    })?;
    let machine = Machine {
        os: THIS_OS,
        program,
        home: settings::home()?,
        home_is_chosen: env::var_os("SUREFOOT_HOME").is_some_and(|home| !home.is_empty()),
        config: dirs::config_dir(),
        program_files: env::var_os("ProgramFiles").map_or_else(|| r"C:\Program Files".into(), PathBuf::from),
    };
    Plan::new(&machine, scope, brands)
}

pub fn zip_extension(file: &Path) -> Result<(), Failure> {
    surefoot_base::files::stream_atomically(file, &mut |file| {
        let mut zip = zip::ZipWriter::new(file);
        for (name, content) in crate::assets::extension_files() {
            zip.start_file(name, zip::write::SimpleFileOptions::default())?;
            std::io::Write::write_all(&mut zip, content)?;
        }
        Ok(zip.finish().map(drop)?)
    })
}

/// The ids of the extensions that a host's manifest allows.
pub fn allowed_by(manifest: &Path) -> Vec<String> {
    let manifest = files::read_text(manifest).ok().and_then(|text| serde_json::from_str::<HostManifest>(&text).ok());
    let origins = manifest.into_iter().flat_map(|manifest| manifest.allowed_origins);
    origins
        .filter_map(|origin| signed::parse_id(origin.strip_prefix("chrome-extension://")?.trim_end_matches('/')).ok())
        .collect()
}

/// Installs the extension and the host. Manifests are written last, so that none points to a missing host. The host
/// also accepts the extensions with these ids. With none, it keeps those that it accepted before.
pub fn install(plan: &Plan, ids: &[String]) -> Result<(), Failure> {
    let before = plan.registrations.iter().flat_map(|it| allowed_by(&it.manifest)).filter(|_| ids.is_empty());
    let ids: BTreeSet<String> = before.chain(ids.iter().cloned()).chain([framing::EXTENSION_ID.to_owned()]).collect();
    let manifest = HostManifest {
        name: HOST_NAME.to_owned(),
        description: "Surefoot's native host".to_owned(),
        path: plan::as_text(&plan.host_path())?.to_owned(),
        transport: "stdio".to_owned(),
        allowed_origins: ids.iter().map(|id| format!("chrome-extension://{id}/")).collect(),
    };
    let manifest = serde_json::to_string_pretty(&manifest).map_err(|error| Failure::environment(error.to_string()))?;

    extension::unpack(plan)?;
    match &plan.host {
        Host::Launcher { file, script } => disk::write_program(&plan.scope, file, script.as_bytes())?,
        Host::Copy { from, file } if from != file => {
            let program = fs::read(from)
                .map_err(|error| Failure::environment(format!("{} cannot be read: {error}.", from.display())))?;
            disk::write_program(&plan.scope, file, &program)?;
        }
        Host::Copy { .. } | Host::Program(_) => {}
    }
    for registration in &plan.registrations {
        disk::write_file(&plan.scope, &registration.manifest, format!("{manifest}\n").as_bytes())?;
        if let Some(key) = &registration.key {
            registry::set(key, plan::as_text(&registration.manifest)?).map_err(|error| refused(plan, key, &error))?;
        }
    }
    Ok(())
}

/// Removes the plan's registrations, and returns the places that were removed.
pub fn unregister(plan: &Plan) -> Result<Vec<String>, Failure> {
    let mut removed = Vec::new();
    for Registration { manifest, key, .. } in &plan.registrations {
        if let Some(key) = key.as_ref().filter(|key| registry::get(key).is_some()) {
            registry::remove(key).map_err(|error| refused(plan, key, &error))?;
            removed.push(key.to_string());
        }
        if disk::remove_file(&plan.scope, manifest)? {
            removed.push(manifest.display().to_string());
        }
    }
    Ok(removed)
}

/// Unregisters the host, and removes the extension and the host's own files. Flows, history and settings stay.
pub fn uninstall(plan: &Plan) -> Result<Vec<String>, Failure> {
    let mut removed = unregister(plan)?;
    if extension::remove(plan)? {
        removed.push(plan.extension.display().to_string());
    }
    let host = match &plan.host {
        Host::Copy { file, .. } => file.clone(),
        // An earlier installation may have left a launcher.
        Host::Launcher { .. } | Host::Program(_) => plan::launcher_in(&plan.folder, THIS_OS),
    };
    if disk::remove_file(&plan.scope, &host)? {
        removed.push(host.display().to_string());
    }
    // `remove_dir` fails on a folder that is not empty, which is intended: other files must stay.
    let _ = host.parent().map(fs::remove_dir);
    if plan.scope.is_system() {
        let _ = fs::remove_dir(&plan.folder);
    }
    Ok(removed)
}

/// The command that makes or repairs an installation, ready to paste.
pub fn command(scope: &Scope) -> String {
    match scope {
        Scope::User => "surefoot install".to_owned(),
        Scope::System { .. } => "surefoot install --system".to_owned(),
        Scope::Profile(folder) => {
            format!("surefoot install --user-data-dir {}", plan::shell_word(&folder.to_string_lossy()))
        }
    }
}

impl Registration {
    /// Returns the path of the manifest that the browser would read, if one is registered.
    pub fn manifest_in_use(&self) -> Option<PathBuf> {
        match &self.key {
            Some(key) => registry::get(key).map(PathBuf::from),
            None => Some(self.manifest.as_path()).filter(|file| file.exists()).map(Path::to_owned),
        }
    }
}

fn refused(plan: &Plan, key: &RegistryKey, error: &std::io::Error) -> Failure {
    let remedy = if key.for_all_users { disk::remedy(&plan.scope) } else { "Ask an administrator to use --system." };
    Failure::environment(format!("The registry key {key} cannot be changed: {error}.")).with_remedy(remedy)
}
