//! Computes the installation's paths for each operating system. Nothing here reads the environment or the disk.

use std::path::{Component, Path, PathBuf};

use surefoot_base::framing::HOST_NAME;
use surefoot_base::outcome::Failure;
use surefoot_base::settings::HOST_IN_HOME;

/// Everything that an installation consists of.
#[derive(Debug)]
pub struct Plan {
    pub scope: Scope,
    /// The folder that holds the extension and the host's own files.
    pub folder: PathBuf,
    pub extension: PathBuf,
    pub host: Host,
    pub registrations: Vec<Registration>,
}

/// Whom the installation is for.
#[derive(Clone, Debug, PartialEq)]
pub enum Scope {
    User,
    /// Every user. With `root` (for packaging), files are written below it, but the paths inside them leave it out.
    System {
        root: Option<PathBuf>,
    },
    /// A browser started with this `--user-data-dir`.
    Profile(PathBuf),
}

/// The program that the browser starts as the native host.
#[derive(Debug, PartialEq)]
pub enum Host {
    /// This binary, at its current path.
    Program(PathBuf),
    /// A script that sets `SUREFOOT_HOME`, which a browser started from the desktop lacks.
    Launcher { file: PathBuf, script: String },
    /// A copy of this binary: one that every user can run and none can change, or on Windows one that knows its home.
    Copy { from: PathBuf, file: PathBuf },
}

#[derive(Debug)]
pub struct Registration {
    /// The browser's display name.
    pub browser: &'static str,
    pub manifest: PathBuf,
    /// On Windows, the key whose default value is the manifest's path.
    pub key: Option<RegistryKey>,
}

#[derive(Debug)]
pub struct RegistryKey {
    pub for_all_users: bool,
    pub path: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Brand {
    Chrome,
    Chromium,
    Edge,
    ChromeForTesting,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Os {
    Linux,
    Mac,
    Windows,
}

/// The facts about this machine that a plan depends on.
#[derive(Debug)]
pub struct Machine {
    pub os: Os,
    /// The running binary.
    pub program: PathBuf,
    pub home: PathBuf,
    /// Whether `SUREFOOT_HOME` chose the home.
    pub home_is_chosen: bool,
    /// `~/.config` or `~/Library/Application Support`.
    pub config: Option<PathBuf>,
    /// Windows's `Program Files`.
    pub program_files: PathBuf,
}

/// Where one browser looks for host manifests.
struct Locations {
    brand: Brand,
    name: &'static str,
    slug: &'static str,
    linux_user: &'static str,
    linux_system: &'static str,
    mac_user: &'static str,
    mac_system: &'static str,
    windows: &'static str,
}

const BROWSERS: [Locations; 4] = [
    Locations {
        brand: Brand::Chrome,
        name: "Chrome",
        slug: "chrome",
        linux_user: "google-chrome",
        linux_system: "/etc/opt/chrome",
        mac_user: "Google/Chrome",
        mac_system: "/Library/Google/Chrome",
        windows: r"Google\Chrome",
    },
    Locations {
        brand: Brand::Chromium,
        name: "Chromium",
        slug: "chromium",
        linux_user: "chromium",
        linux_system: "/etc/chromium",
        mac_user: "Chromium",
        mac_system: "/Library/Application Support/Chromium",
        windows: "Chromium",
    },
    Locations {
        brand: Brand::Edge,
        name: "Edge",
        slug: "edge",
        linux_user: "microsoft-edge",
        linux_system: "/etc/opt/edge",
        mac_user: "Microsoft Edge",
        mac_system: "/Library/Microsoft/Edge",
        windows: r"Microsoft\Edge",
    },
    Locations {
        brand: Brand::ChromeForTesting,
        name: "Chrome for Testing",
        slug: "chrome-for-testing",
        linux_user: "google-chrome-for-testing",
        linux_system: "/etc/opt/chrome_for_testing",
        mac_user: "Google/Chrome for Testing",
        mac_system: "/Library/Google/ChromeForTesting",
        windows: r"Google\Chrome for Testing",
    },
];

const HOSTS: &str = "NativeMessagingHosts";

impl Plan {
    /// The plan for these browsers, or for all if none is named.
    pub fn new(machine: &Machine, scope: Scope, brands: &[Brand]) -> Result<Plan, Failure> {
        if machine.os == Os::Windows && matches!(scope, Scope::Profile(_) | Scope::System { root: Some(_) }) {
            return Err(Failure::usage("On Windows a browser finds its hosts through the registry, not in a folder.")
                .with_remedy("Leave out --user-data-dir and --root."));
        }
        let folder = match (&scope, machine.os) {
            (Scope::User | Scope::Profile(_), _) => machine.home.clone(),
            (_, Os::Linux) => scope.staged("/opt/surefoot"),
            (_, Os::Mac) => scope.staged("/Library/Application Support/Surefoot"),
            // Not ProgramData, where any user may create files.
            (_, Os::Windows) => machine.program_files.join("Surefoot"),
        };
        let registrations = match &scope {
            Scope::Profile(profile) => {
                vec![Registration { browser: "this profile", manifest: manifest_in(profile.join(HOSTS)), key: None }]
            }
            _ => BROWSERS
                .iter()
                .filter(|browser| brands.is_empty() || brands.contains(&browser.brand))
                .map(|browser| registration(machine, &scope, &folder, browser))
                .collect::<Result<_, _>>()?,
        };
        let host = host(machine, &scope, &folder)?;
        Ok(Plan { extension: folder.join("extension"), scope, folder, host, registrations })
    }

    /// The program that the manifests name.
    pub fn host_path(&self) -> PathBuf {
        let (Host::Program(file) | Host::Launcher { file, .. } | Host::Copy { file, .. }) = &self.host;
        self.scope.installed(file)
    }

    /// Returns whether a registered program uses the same Surefoot home folder as this plan's host.
    pub fn shares_home_with(&self, program: &Path) -> bool {
        match &self.host {
            Host::Launcher { file, .. } => program == file,
            Host::Copy { file, .. } if !self.scope.is_system() => program == file,
            Host::Program(_) | Host::Copy { .. } => program.file_stem().is_none_or(|name| name != HOST_IN_HOME),
        }
    }
}

impl Scope {
    pub fn is_system(&self) -> bool {
        matches!(self, Scope::System { .. })
    }

    /// Where a written file will be once the staged tree is installed.
    pub fn installed(&self, file: &Path) -> PathBuf {
        match self {
            Scope::System { root: Some(root) } => Path::new("/").join(file.strip_prefix(root).unwrap_or(file)),
            _ => file.to_owned(),
        }
    }

    /// Returns where to write a file that belongs at this absolute path: below `--root` if that is given.
    fn staged(&self, path: &str) -> PathBuf {
        let Scope::System { root: Some(root) } = self else { return path.into() };
        root.components().chain(Path::new(path).components().filter(|part| *part != Component::RootDir)).collect()
    }
}

impl std::fmt::Display for RegistryKey {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, r"{}\{}", if self.for_all_users { "HKLM" } else { "HKCU" }, self.path)
    }
}

/// Where the launcher of an installation in `folder` is, if it has one.
pub fn launcher_in(folder: &Path, os: Os) -> PathBuf {
    folder.join("host").join(HOST_IN_HOME).with_extension(if os == Os::Windows { "exe" } else { "" })
}

fn registration(machine: &Machine, scope: &Scope, folder: &Path, browser: &Locations) -> Result<Registration, Failure> {
    let config = || {
        machine.config.as_deref().ok_or_else(|| {
            Failure::environment("This user has no home folder, so the browsers' folders are unknown.")
                .with_remedy("Set HOME, or pass --user-data-dir.")
        })
    };
    let for_all_users = scope.is_system();
    let manifest = match (machine.os, for_all_users) {
        (Os::Linux, false) => manifest_in(config()?.join(browser.linux_user).join(HOSTS)),
        (Os::Linux, true) => manifest_in(scope.staged(browser.linux_system).join("native-messaging-hosts")),
        (Os::Mac, false) => manifest_in(config()?.join(browser.mac_user).join(HOSTS)),
        (Os::Mac, true) => manifest_in(scope.staged(browser.mac_system).join(HOSTS)),
        (Os::Windows, _) => folder.join("host").join(format!("{}.json", browser.slug)),
    };
    let key = (machine.os == Os::Windows)
        .then(|| RegistryKey { for_all_users, path: format!(r"Software\{}\{HOSTS}\{HOST_NAME}", browser.windows) });
    Ok(Registration { browser: browser.name, manifest, key })
}

fn manifest_in(folder: PathBuf) -> PathBuf {
    folder.join(format!("{HOST_NAME}.json"))
}

fn host(machine: &Machine, scope: &Scope, folder: &Path) -> Result<Host, Failure> {
    if scope.is_system() {
        let name = if machine.os == Os::Windows { "surefoot.exe" } else { "surefoot" };
        return Ok(Host::Copy { from: machine.program.clone(), file: folder.join("host").join(name) });
    }
    if !machine.home_is_chosen {
        return Ok(Host::Program(machine.program.clone()));
    }
    // On Windows a script would need cmd.exe, which many companies forbid.
    if machine.os == Os::Windows {
        return Ok(Host::Copy { from: machine.program.clone(), file: launcher_in(folder, machine.os) });
    }
    let [home, program] = [as_text(&machine.home)?, as_text(&machine.program)?].map(shell_word);
    let script = format!("#!/bin/sh\nexport SUREFOOT_HOME={home}\nexec {program} \"$@\"\n");
    Ok(Host::Launcher { file: launcher_in(folder, machine.os), script })
}

/// Returns the path as a string for a manifest or a script. Fails if it is not valid Unicode.
pub fn as_text(path: &Path) -> Result<&str, Failure> {
    path.to_str().ok_or_else(|| {
        Failure::usage(format!("{} is not valid Unicode, so a browser cannot be told of it.", path.display()))
            .with_remedy("Rename that folder or choose another.")
    })
}

/// Quotes the text, if necessary, so that a POSIX shell reads it as one word.
pub fn shell_word(text: &str) -> String {
    if text.chars().all(|c| c.is_ascii_alphanumeric() || "/._-".contains(c)) {
        return text.to_owned();
    }
    format!("'{}'", text.replace('\'', r"'\''"))
}

#[cfg(test)]
mod tests {
    use super::*;

    const SYSTEM: Scope = Scope::System { root: None };

    fn machine(os: Os) -> Machine {
        let (program, home, config) = match os {
            Os::Linux => ("/bin/surefoot", "/u/.local/share/surefoot", "/u/.config"),
            Os::Mac => ("/bin/surefoot", "/u/Library/Application Support/surefoot", "/u/Library/Application Support"),
            Os::Windows => ("C:/100%/surefoot.exe", "C:/u/AppData/Local/surefoot", "C:/u/AppData/Roaming"),
        };
        Machine {
            os,
            program: program.into(),
            home: home.into(),
            home_is_chosen: false,
            config: Some(config.into()),
            program_files: "C:/Program Files".into(),
        }
    }

    /// `expected` is the extension's folder, the host, and then each manifest's folder or registry key.
    fn check(os: Os, scope: Scope, expected: [&str; 6]) {
        let plan = Plan::new(&machine(os), scope, &[]).unwrap();
        let text = |path: &Path| path.to_str().unwrap().replace('\\', "/");
        let mut actual = vec![text(&plan.extension), text(&plan.host_path())];
        for registration in &plan.registrations {
            actual.push(match &registration.key {
                Some(key) => key.to_string().strip_suffix(r"\dev.surefoot.host").unwrap().to_owned(),
                None => text(&registration.manifest).strip_suffix("/dev.surefoot.host.json").unwrap().to_owned(),
            });
        }
        assert_eq!(actual, expected);
    }

    #[test]
    fn linux() {
        let for_one_user = [
            "/u/.local/share/surefoot/extension",
            "/bin/surefoot",
            "/u/.config/google-chrome/NativeMessagingHosts",
            "/u/.config/chromium/NativeMessagingHosts",
            "/u/.config/microsoft-edge/NativeMessagingHosts",
            "/u/.config/google-chrome-for-testing/NativeMessagingHosts",
        ];
        check(Os::Linux, Scope::User, for_one_user);
        let for_all = [
            "/opt/surefoot/extension",
            "/opt/surefoot/host/surefoot",
            "/etc/opt/chrome/native-messaging-hosts",
            "/etc/chromium/native-messaging-hosts",
            "/etc/opt/edge/native-messaging-hosts",
            "/etc/opt/chrome_for_testing/native-messaging-hosts",
        ];
        check(Os::Linux, SYSTEM, for_all);
    }

    #[test]
    fn mac() {
        let for_one_user = [
            "/u/Library/Application Support/surefoot/extension",
            "/bin/surefoot",
            "/u/Library/Application Support/Google/Chrome/NativeMessagingHosts",
            "/u/Library/Application Support/Chromium/NativeMessagingHosts",
            "/u/Library/Application Support/Microsoft Edge/NativeMessagingHosts",
            "/u/Library/Application Support/Google/Chrome for Testing/NativeMessagingHosts",
        ];
        check(Os::Mac, Scope::User, for_one_user);
        let for_all = [
            "/Library/Application Support/Surefoot/extension",
            "/Library/Application Support/Surefoot/host/surefoot",
            "/Library/Google/Chrome/NativeMessagingHosts",
            "/Library/Application Support/Chromium/NativeMessagingHosts",
            "/Library/Microsoft/Edge/NativeMessagingHosts",
            "/Library/Google/ChromeForTesting/NativeMessagingHosts",
        ];
        check(Os::Mac, SYSTEM, for_all);
    }

    #[test]
    fn windows() {
        let for_one_user = [
            "C:/u/AppData/Local/surefoot/extension",
            "C:/100%/surefoot.exe",
            r"HKCU\Software\Google\Chrome\NativeMessagingHosts",
            r"HKCU\Software\Chromium\NativeMessagingHosts",
            r"HKCU\Software\Microsoft\Edge\NativeMessagingHosts",
            r"HKCU\Software\Google\Chrome for Testing\NativeMessagingHosts",
        ];
        check(Os::Windows, Scope::User, for_one_user);
        let for_all = [
            "C:/Program Files/Surefoot/extension",
            "C:/Program Files/Surefoot/host/surefoot.exe",
            r"HKLM\Software\Google\Chrome\NativeMessagingHosts",
            r"HKLM\Software\Chromium\NativeMessagingHosts",
            r"HKLM\Software\Microsoft\Edge\NativeMessagingHosts",
            r"HKLM\Software\Google\Chrome for Testing\NativeMessagingHosts",
        ];
        check(Os::Windows, SYSTEM, for_all);
    }

    #[test]
    fn windows_has_no_folder_to_register_in() {
        for scope in [Scope::Profile("D:/profile".into()), Scope::System { root: Some("D:/stage".into()) }] {
            assert!(Plan::new(&machine(Os::Windows), scope, &[]).unwrap_err().message.contains("registry"));
        }
    }

    #[test]
    fn a_chosen_home_on_windows_gets_a_program_and_no_script() {
        let machine = Machine { home: "D:/R&D".into(), home_is_chosen: true, ..machine(Os::Windows) };
        let copy = Host::Copy { from: machine.program.clone(), file: "D:/R&D/host/surefoot-host.exe".into() };
        assert_eq!(Plan::new(&machine, Scope::User, &[]).unwrap().host, copy);
    }
}
