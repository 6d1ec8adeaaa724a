//! Reads the host manifests as a browser would.

use std::path::{Path, PathBuf};

use surefoot_base::framing::HOST_NAME;
use surefoot_base::outcome::Failure;
use surefoot_base::{files, framing};

use super::check::Finding;
use crate::install;
use crate::install::{HostManifest, Plan, Scope};

pub struct Found {
    /// The installation that is in use, or that is missing.
    pub plan: Plan,
    pub finding: Finding,
    /// The programs named by valid manifests, without duplicates.
    pub hosts: Vec<PathBuf>,
    /// The ids of the extensions that those manifests allow.
    pub extensions: Vec<String>,
}

pub fn find(profile: Option<PathBuf>) -> Result<Found, Failure> {
    let has_profile = profile.is_some();
    let own = install::plan(profile.map_or(Scope::User, Scope::Profile), &[])?;
    let system = if has_profile { None } else { Some(install::plan(Scope::System { root: None }, &[])?) };

    let (mut browsers, mut hosts, mut extensions, mut failure) = (Vec::new(), Vec::new(), Vec::new(), None);
    for plan in [&own].into_iter().chain(&system) {
        for registration in &plan.registrations {
            // A per-user registration takes precedence over the system-wide one.
            let manifest = registration.manifest_in_use().filter(|_| !browsers.contains(&registration.browser));
            let Some(manifest) = manifest else { continue };
            browsers.push(registration.browser);
            extensions.extend(install::allowed_by(&manifest));
            match host_named_by(&manifest, plan) {
                Ok(host) if hosts.contains(&host) => {}
                Ok(host) => hosts.push(host),
                Err(problem) => failure = failure.or(Some(reinstall(problem, &plan.scope))),
            }
        }
    }
    let is_registered = |plan: &Plan| plan.registrations.iter().any(|each| each.manifest_in_use().is_some());
    let plan = system.filter(|system| is_registered(system) && !is_registered(&own)).unwrap_or(own);
    let finding = match failure {
        Some(failure) => Err(failure),
        None if browsers.is_empty() => Err(reinstall(format!("The host {HOST_NAME} is not registered."), &plan.scope)),
        None => Ok(format!("The host is registered for {}.", browsers.join(", "))),
    };
    Ok(Found { plan, finding, hosts, extensions })
}

fn reinstall(problem: String, scope: &Scope) -> Failure {
    Failure::environment(problem).with_remedy(format!("Run `{}`.", install::command(scope)))
}

fn host_named_by(file: &Path, plan: &Plan) -> Result<PathBuf, String> {
    let text = files::read_text(file).map_err(|failure| failure.message)?;
    let manifest: HostManifest =
        serde_json::from_str(&text).map_err(|error| format!("{} is not a host manifest: {error}.", file.display()))?;
    let host = PathBuf::from(&manifest.path);
    let problem = if manifest.name != HOST_NAME || manifest.transport != "stdio" {
        format!("must have the name {HOST_NAME} and the type stdio")
    } else if !manifest.allowed_origins.contains(&framing::origin()) {
        format!("does not allow the extension {}", framing::origin())
    } else if !host.is_absolute() {
        format!("names {}, which is not an absolute path", host.display())
    } else if !host.is_file() {
        format!("names {}, which does not exist", host.display())
    } else if !plan.shares_home_with(&host) {
        format!("was made for another SUREFOOT_HOME than {}", plan.folder.display())
    } else {
        return Ok(host);
    };
    Err(format!("{} {problem}.", file.display()))
}
