//! Converts UI.Vision's own variables, whose names start with `!`.

use surefoot_core::flow::{reference, rewrite_script};

use super::names::takes_code;
use crate::selenium::source::{Command, Dialect};
use crate::selenium::walk::{Walk, comment};

impl Walk<'_> {
    /// Converts a command that stores into a variable which is one of UI.Vision's settings. Returns whether it is one.
    pub(super) fn internal_setting(&mut self, name: &str, command: &Command) -> Result<bool, String> {
        let stores = name.starts_with("store") || name.starts_with("executescript");
        let setting = command.value.trim().to_lowercase();
        if self.names.dialect != Dialect::UiVision || !stores || !setting.starts_with('!') {
            return Ok(false);
        }
        match (name, setting.as_str()) {
            ("store", "!timeout_wait") => self.set_timeout(&command.target, 1000.0)?,
            ("store", "!replayspeed" | "!waitforvisible") => {}
            ("store", "!errorignore") if command.target.trim().eq_ignore_ascii_case("false") => {}
            ("store", "!errorignore") => {
                self.notice("A failure still ends the run. Mark steps as `optional` or `soft`.")
            }
            ("store", _) if setting.starts_with("!timeout_") => self.notice("It does nothing. Use --timeout."),
            _ => return Err(format!("a flow has nothing like {}. Remove the command.", command.value.trim())),
        }
        self.add(comment(format!("{} = {}", command.value.trim(), command.target.trim())))?;
        Ok(true)
    }

    /// Replaces the `${!…}` variables that a command reads.
    pub(super) fn with_internal_variables(&self, command: &Command) -> Result<Command, String> {
        let mut command = command.clone();
        if self.names.dialect != Dialect::UiVision {
            return Ok(command);
        }
        if command.value.starts_with("__KANTU_ENCRYPTED__") {
            return Err("UI.Vision has encrypted its value. Write ${env:PASSWORD} there, to read a secret.".to_owned());
        }
        let (is_code, is_a_message) =
            (takes_code(&command.command), ["echo", "throwerror"].contains(&&*command.command));
        for text in [&mut command.target, &mut command.value] {
            if text.trim().eq_ignore_ascii_case("${!url}") && !is_code {
                *text = "javascript{location.href}".to_owned();
            }
            if text.contains("[${") && text.contains("}]}") {
                return Err("a variable cannot be the index of another. Read the item with `executeScript`.".to_owned());
            }
            let mut unknown = None;
            *text = rewrite_script(text, |name| match name.strip_prefix('!')?.to_lowercase().as_str() {
                // A flow runs once, as a macro does unless it is played in a loop.
                "loop" | "testsuite_loop" => Some("1".to_owned()),
                "url" if is_code => Some("location.href".to_owned()),
                given @ ("cmd_var1" | "cmd_var2" | "cmd_var3") => Some(reference(given)),
                column if column.strip_prefix("col").is_some_and(|it| it.parse::<u16>().is_ok()) => {
                    Some(reference(column))
                }
                _ if is_a_message => Some(name.to_owned()),
                _ => unknown.replace(reference(name)).and(None),
            });
            if let Some(name) = unknown {
                return Err(format!("a flow has nothing like {name}. Store what you need in a variable of your own."));
            }
        }
        Ok(command)
    }
}
