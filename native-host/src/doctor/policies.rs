//! Says what the browser's policies mean for Surefoot.

use std::path::Path;

use surefoot_base::framing::HOST_NAME;
use surefoot_base::outcome::Failure;
use surefoot_cdp::Policies;

use super::check::Finding;

/// The policies that limit Surefoot without stopping it: the name, the value that matters if only one does, and the effect.
const LIMITS: [(&str, Option<u64>, &str); 9] = [
    ("DeveloperToolsAvailability", Some(2), "only the side panel can replay, with synthetic events"),
    ("DeveloperToolsAvailabilityBlocklist", None, "the pages that it lists cannot be driven"),
    ("DeveloperToolsAvailabilityAllowlist", None, "only the pages that it lists are sure to be driven"),
    (
        "DisableScreenshots",
        Some(1),
        "the side panel replays without pictures, and from Chrome 155 with synthetic events",
    ),
    ("HeadlessMode", Some(2), "runs need --headed"),
    ("URLBlocklist", None, "the addresses that it lists cannot be opened"),
    ("ProxySettings", None, "--proxy and client certificates from files have no effect"),
    ("ProxyMode", None, "--proxy and client certificates from files have no effect"),
    ("AuthServerAllowlist", None, "it takes the place of --auth-server-allowlist"),
];

/// What the registered host is like.
pub struct Installation {
    pub is_per_user: bool,
    /// The ids of the extensions that may start the host.
    pub extensions: Vec<String>,
}

pub fn check(browser: &Path, installation: &Installation) -> Finding {
    let policies = Policies::of(browser);
    let is_in_force = |(name, value, _): &&(&str, Option<u64>, &str)| {
        policies.get(name).is_some() && value.is_none_or(|value| policies.number(name) == Some(value))
    };
    let limits: Vec<_> =
        LIMITS.iter().filter(is_in_force).map(|(name, _, effect)| format!("{name}: {effect}.")).collect();
    let (problems, remedies): (Vec<_>, Vec<_>) = obstacles_to_the_panel(&policies, installation).into_iter().unzip();
    let lines = problems.iter().map(|problem| format!("{problem}, so the side panel cannot work.")).chain(limits);
    match lines.collect::<Vec<_>>().join("\n") {
        none if none.is_empty() => Ok("This machine sets none that limits Surefoot.".to_owned()),
        message if problems.is_empty() => Ok(message),
        message => Err(Failure::environment(message)
            .with_remedy(format!("Ask an administrator to {}.", remedies.join(", and to ")))),
    }
}

/// Each with its remedy.
fn obstacles_to_the_panel(policies: &Policies, installation: &Installation) -> Vec<(&'static str, String)> {
    let blocks = |list: &str, name: &str| {
        ["*", name].iter().any(|entry| policies.lists(&format!("{list}Blocklist"), entry))
            && !policies.lists(&format!("{list}Allowlist"), name)
    };
    let forced =
        ["ExtensionInstallForcelist", "ExtensionSettings"].map(|name| policies.get(name).map(|it| it.to_string()));
    let is_forced = installation.extensions.iter().any(|id| forced.iter().flatten().any(|text| text.contains(id)));
    let developer_mode = policies.number("ExtensionDeveloperModeSettings");
    let sign = || "install a signed extension by policy, as docs/administrators.md shows".to_owned();
    let all = [
        (
            blocks("NativeMessaging", HOST_NAME),
            "NativeMessagingBlocklist blocks the host",
            format!("add {HOST_NAME} to NativeMessagingAllowlist"),
        ),
        (
            installation.is_per_user && policies.number("NativeMessagingUserLevelHosts") == Some(0),
            "NativeMessagingUserLevelHosts is off",
            "run `surefoot install --system`".to_owned(),
        ),
        (
            is_the_command_prompt_forbidden() && policies.number("NativeHostsExecutablesLaunchDirectly") != Some(1),
            "Windows forbids cmd.exe, through which the browser starts the host",
            "turn on NativeHostsExecutablesLaunchDirectly".to_owned(),
        ),
        (
            !is_forced && policies.lists("ExtensionInstallBlocklist", "*"),
            "ExtensionInstallBlocklist forbids unpacked extensions",
            sign(),
        ),
        (!is_forced && developer_mode == Some(1), "ExtensionDeveloperModeSettings forbids Developer mode", sign()),
        (
            !is_forced && developer_mode.is_none() && policies.number("DeveloperToolsAvailability") == Some(2),
            "DeveloperToolsAvailability forbids Developer mode too",
            format!("set ExtensionDeveloperModeSettings to 0, or {}", sign()),
        ),
    ];
    all.into_iter().filter(|(holds, ..)| *holds).map(|(_, problem, remedy)| (problem, remedy)).collect()
}

/// The group policy "Prevent access to the command prompt". Its value 2 still lets programs run commands.
#[cfg(windows)]
fn is_the_command_prompt_forbidden() -> bool {
    let key = windows_registry::CURRENT_USER.open(r"Software\Policies\Microsoft\Windows\System");
    key.and_then(|key| key.get_u32("DisableCMD")).is_ok_and(|value| value == 1)
}

#[cfg(not(windows))]
fn is_the_command_prompt_forbidden() -> bool {
    false
}
