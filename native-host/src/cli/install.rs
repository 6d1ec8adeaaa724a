//! `surefoot install`: installs or removes the extension and the native host's registration.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use surefoot_base::outcome::Failure;
use surefoot_base::settings::{Settings, parse_url};
use url::Url;

use crate::install::signed::{self, Signed};
use crate::install::{self, Brand, Plan, Scope};

#[derive(clap::Args)]
pub struct Args {
    /// Only this browser; may be repeated [default: all]
    #[arg(long, value_name = "NAME", value_delimiter = ',', ignore_case = true)]
    browser: Vec<Brand>,
    /// For every user of this machine; needs an administrator
    #[arg(long)]
    system: bool,
    /// With --system, write below this folder instead of /, as for a package
    #[arg(long, value_name = "DIR", requires = "system", value_parser = absolute)]
    root: Option<PathBuf>,
    /// Only the browser that is started with this --user-data-dir
    #[arg(long, value_name = "DIR", conflicts_with_all = ["browser", "system", "root"], value_parser = absolute)]
    user_data_dir: Option<PathBuf>,
    /// Undo the installation; flows, history and settings stay
    #[arg(long)]
    uninstall: bool,
    /// Install nothing, and write the extension to this zip file
    #[arg(long, value_name = "FILE", exclusive = true)]
    zip: Option<PathBuf>,
    /// Let the extension with this id start the host too; may be repeated
    #[arg(long, value_name = "ID", value_parser = signed::parse_id, conflicts_with = "uninstall")]
    extension_id: Vec<String>,
    /// Install nothing, and write a signed extension into this folder, for a policy to install
    #[arg(long, value_name = "FOLDER", requires_all = ["key", "url"], conflicts_with_all = ["browser", "system", "user_data_dir", "uninstall", "extension_id"])]
    sign: Option<PathBuf>,
    /// The key to sign with, which decides the extension's id. It is made if it does not exist
    #[arg(long, value_name = "FILE", requires = "sign")]
    key: Option<PathBuf>,
    /// The address at which you will serve that folder
    #[arg(long, value_name = "URL", requires = "sign", value_parser = parse_url)]
    url: Option<Url>,
}

pub fn run(args: Args) -> Result<ExitCode, Failure> {
    if let Some(file) = &args.zip {
        install::zip_extension(file)?;
        say!("Wrote the extension to {}", file.display());
        return Ok(ExitCode::SUCCESS);
    }
    if let (Some(folder), Some(key), Some(url)) = (&args.sign, &args.key, &args.url) {
        let browser = surefoot_cdp::find_browser(
            Settings::load()?.browsers.iter().map(|it| &**it).find(|it| !surefoot_runner::browsers::is_firefox(it)),
        )?;
        let Signed { id, updates } = signed::write(folder, key, url, &browser)?;
        say!("Wrote the signed extension to {}. Keep {} for later versions.", folder.display(), key.display());
        say!("  1. Serve that folder at {url}");
        say!("  2. Add this to the policy ExtensionInstallForcelist: {id};{updates}");
        say!("  3. On each machine, run: surefoot install --system --extension-id {id}");
        return Ok(ExitCode::SUCCESS);
    }
    let is_partial = !args.browser.is_empty() || args.user_data_dir.is_some();
    let scope = match args.user_data_dir {
        Some(folder) => Scope::Profile(folder),
        None if args.system => Scope::System { root: args.root },
        None => Scope::User,
    };
    let plan = install::plan(scope, &args.browser)?;
    if !args.uninstall {
        install::install(&plan, &args.extension_id)?;
        print_installed(&plan);
    } else if is_partial {
        print_removed(&install::unregister(&plan)?);
        say!("The extension stays for other browsers. --uninstall with no browser or profile named removes it.");
    } else {
        print_removed(&install::uninstall(&plan)?);
        say!("Flows, history and settings were kept. Remove the extension from the browser on chrome://extensions.");
    }
    Ok(ExitCode::SUCCESS)
}

pub fn absolute(text: &str) -> std::io::Result<PathBuf> {
    std::path::absolute(Path::new(text))
}

fn print_installed(plan: &Plan) {
    say!("Unpacked the extension to {}", plan.extension.display());
    say!("Registered the host {} for:", plan.host_path().display());
    for registration in &plan.registrations {
        let place = registration.key.as_ref().map(ToString::to_string);
        say!("  {:<19} {}", registration.browser, place.unwrap_or_else(|| registration.manifest.display().to_string()));
    }
    say!("\nNow load the extension:");
    say!("  1. Open chrome://extensions (in Edge, edge://extensions) and turn on Developer mode.");
    say!("  2. Choose \"Load unpacked\" and pick {}", plan.scope.installed(&plan.extension).display());
    say!("     If Surefoot is listed already, press its reload button instead.");
    say!("  3. Choose Surefoot in the toolbar's extensions menu to open its side panel.");
    say!("`surefoot doctor` checks the set-up.");
    say!("`surefoot models pull` fetches a 91 MB model with which more reworded controls heal, on this machine.");
}

fn print_removed(places: &[String]) {
    if places.is_empty() {
        say!("There was nothing to remove.");
    }
    for place in places {
        say!("Removed {place}");
    }
}
