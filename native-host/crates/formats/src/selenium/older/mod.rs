//! Converts the commands of Selenese, and of Katalon Recorder and UI.Vision, which descend from it. A command that a
//! `.side` project also has is handed on under that name.

mod accessors;
mod checks;
mod internals;
mod jumps;
mod keys;
mod locators;
mod names;
mod patterns;
mod scripts;
mod windows;

use surefoot_core::flow::{Action, ControlAction, InputAction, MouseButton, Step, TabAction, reference};

use super::blocks::OpenBlock;
use super::commands::position;
use super::source::{Command, Dialect};
use super::walk::{Walk, comment};
use keys::{is_same_stroke, key, modifier};
pub use locators::locator;
use patterns::js_text;

/// What earlier commands have set for later ones.
#[derive(Default)]
pub struct Session {
    /// In milliseconds.
    timeout: Option<u64>,
    /// How many windows are known to have opened.
    popups: u32,
}

impl Walk<'_> {
    pub fn older_command(&mut self, all: &[Command], index: usize, open: &mut Vec<OpenBlock>) -> Result<(), String> {
        let (written, dialect) = (&all[index], self.names.dialect);
        let (name, loads_a_page) = names::plain(&written.command);
        let name = name.as_str();
        if name.is_empty() || name == "comment" || name.starts_with(['#', '/']) {
            // The value is left out, because a disabled `type` keeps its password there.
            return self.add(comment(written.target.clone()));
        }
        if names::does_nothing(name, dialect) {
            self.notice("It does nothing in a flow.");
            return self.add(comment(written.command.clone()));
        }
        names::refuse(name, dialect)?;
        if self.internal_setting(name, written)? {
            return Ok(());
        }
        // The command goes on after this error, so that an `if` still opens the block that its `end` closes.
        let command = self.with_internal_variables(&written.named(name)).unwrap_or_else(|problem| {
            self.error(&problem);
            written.named(name)
        });
        let command = self.with_computed_values(&command)?;
        let first = self.steps.len();
        match name {
            "label" | "goto" | "gotolabel" | "gotoif" => self.jump(&command, all, index, open)?,
            "selectwindow" | "selectpopup" | "deselectpopup" | "waitforpopup" | "openwindow" => {
                self.older_window(&command)?
            }
            "run" if !self.tests.iter().any(|test| test.id == command.target) => {
                return Err("the macro that it runs is not in this folder or above it. Export that one too.".to_owned());
            }
            _ => match self.as_in_a_project(&command, all.get(index + 1))? {
                Some(same) => {
                    if ["elseIf", "else", "end", "repeatIf"].contains(&same.command.as_str()) {
                        self.close_crossing_jumps(open);
                    }
                    self.command(&same, index, open)?
                }
                None => {
                    let actions = self.older_actions(&command, index.checked_sub(1).map(|before| &all[before]))?;
                    self.add_all(actions, &command, first)?
                }
            },
        }
        if name != "run" {
            self.apply_waits(&command, loads_a_page, first);
        }
        Ok(())
    }

    /// Returns the command as a `.side` project would have it, if it has one that means the same.
    fn as_in_a_project(&mut self, command: &Command, next: Option<&Command>) -> Result<Option<Command>, String> {
        if let Some(dialog) = self.dialog_check(command, next)? {
            return Ok(Some(dialog));
        }
        let Some(name) = names::in_a_project(&command.command) else { return Ok(None) };
        let mut same = command.named(name);
        match name {
            "select" | "addSelection" | "removeSelection" => same.value = locators::option(&same.value)?,
            "type" | "sendKeys" if self.names.dialect == Dialect::UiVision => {
                same.value = keys::in_seleniums_form(&same.value)
            }
            _ => {}
        }
        Ok(Some(same))
    }

    fn older_actions(&mut self, command: &Command, before: Option<&Command>) -> Result<Vec<Action>, String> {
        let (name, target, value) = (command.command.as_str(), command.target.as_str(), command.value.as_str());
        Ok(vec![match name {
            "refresh" => Action::Tab(TabAction::Reload {}),
            "goback" => Action::Tab(TabAction::Back {}),
            "contextmenu" | "contextmenuat" => Action::Input(InputAction::Click {
                button: MouseButton::Right,
                modifiers: Default::default(),
                position: if name.ends_with("at") { position(value)? } else { None },
                hold: None,
                menu: Vec::new(),
                target: self.element(command)?,
            }),
            "keydown" | "keypress" | "keyup" if is_same_stroke(before, command) => return Ok(Vec::new()),
            "keydown" | "keypress" | "keyup" => {
                Action::Input(InputAction::Press { key: key(value)?, target: Some(self.element(command)?) })
            }
            "shiftkeydown" | "controlkeydown" | "altkeydown" | "metakeydown" => {
                self.notice("The key is held for clicks and key presses, but does not change the text of a `type`.");
                Action::Input(InputAction::KeyDown { key: modifier(name) })
            }
            "shiftkeyup" | "controlkeyup" | "altkeyup" | "metakeyup" => {
                Action::Input(InputAction::KeyUp { key: modifier(name) })
            }
            "focus" | "fireevent" => {
                let (element, event) = (self.js_element(target)?, if name == "focus" { name } else { value.trim() });
                let code = match event {
                    "focus" | "blur" | "click" => format!("{element}.{event}()"),
                    _ => {
                        let event = js_text(&self.names.text(event));
                        format!("{element}.dispatchEvent(new Event({event}, {{ bubbles: true, cancelable: true }}))")
                    }
                };
                self.script_action(code, "")?
            }
            "runscript" | "executescript" | "executescript_sandbox" => {
                let code = self.function_body(target)?;
                self.script_action(code, value)?
            }
            "throwerror" => {
                let code = format!("throw new Error({})", js_text(&self.names.text(target)));
                self.script_action(code, "")?
            }
            "deleteallvisiblecookies" | "deleteallcookies" => {
                // A run starts without cookies, and a blank page may not touch them.
                if self.steps.iter().all(|step| step.action.needs_no_page()) {
                    return Ok(vec![comment("A run starts without cookies.".to_owned())]);
                }
                self.notice("It deletes only the cookies that the page can see, and none that is HttpOnly.");
                self.script_action(DELETE_COOKIES.to_owned(), "")?
            }
            "settimeout" => return self.set_timeout(target, 1.0).map(|()| Vec::new()),
            // Each step waits for the page that it loads.
            "waitforpagetoload" | "waitforframetoload" => {
                if name == "waitforpagetoload" && self.names.dialect == Dialect::Selenese {
                    self.expect_a_page(self.steps.len().saturating_sub(1));
                }
                return Ok(Vec::new());
            }
            _ => return self.accessor_actions(command)?.ok_or_else(|| names::unknown(name)),
        }])
    }

    fn script_action(&mut self, code: String, variable: &str) -> Result<Action, String> {
        let variable = (!variable.trim().is_empty()).then(|| self.names.store(variable)).transpose()?;
        Ok(Action::Control(ControlAction::Script { code, variable, frames: self.frames()? }))
    }

    /// Adds a step for each `javascript{…}` among the arguments, and puts that step's variable in its place.
    fn with_computed_values(&mut self, command: &Command) -> Result<Command, String> {
        let mut command = command.clone();
        let takes_code = names::takes_code(&command.command);
        for (field, text) in [("target", &mut command.target), ("value", &mut command.value)] {
            let Some(code) = text.trim().strip_prefix("javascript{").and_then(|it| it.strip_suffix('}')) else {
                continue;
            };
            *text = if takes_code && field == "target" {
                code.to_owned()
            } else {
                let (variable, code) = (format!("computed_{field}"), self.expression(code, true)?);
                let action = self.script_action(format!("return String({code})"), &variable)?;
                self.add(action)?;
                reference(&variable)
            };
        }
        Ok(command)
    }

    fn set_timeout(&mut self, written: &str, unit_ms: f64) -> Result<(), String> {
        let ms = written
            .trim()
            .parse::<f64>()
            .map(|time| time * unit_ms)
            .ok()
            .filter(|ms| (0.0..=86_400_000.0).contains(ms));
        let ms = ms.ok_or_else(|| format!("\"{written}\" is not a time of up to a day. Give a plain number."))?;
        self.session.timeout = Some(ms as u64).filter(|ms| *ms > 0);
        Ok(())
    }

    /// Gives the command's steps, which start at `first`, their timeout and the page load that they must cause.
    fn apply_waits(&mut self, command: &Command, loads_a_page: bool, first: usize) {
        let name = command.command.as_str();
        let own =
            command.value.trim().parse().ok().filter(|ms| name == "waitforcondition" && (1..=86_400_000).contains(ms));
        let waits = loads_a_page || name == "open" || name.starts_with("waitfor");
        for step in self.steps[first..].iter_mut().filter(|step| !step.action.needs_no_page()) {
            // UI.Vision's timeout is for finding elements, and Selenese's for the commands that wait.
            let applies = if self.names.dialect == Dialect::UiVision { step.action.target().is_some() } else { waits };
            if applies {
                step.timeout = own.or(self.session.timeout);
            }
        }
        if loads_a_page && self.steps.len() > first {
            self.expect_a_page(self.steps.len() - 1);
        }
    }

    fn expect_a_page(&mut self, index: usize) {
        let (is_in_a_frame, tab) =
            (self.frames().is_ok_and(|frames| !frames.is_empty()), self.window().unwrap_or_default());
        let is_elsewhere =
            |step: &Step| step.tab != tab || step.action.target().is_some_and(|it| !it.frames.is_empty());
        match self.steps.get_mut(index) {
            Some(step) if !matches!(step.action, Action::Input(_) | Action::Control(ControlAction::Script { .. })) => {}
            Some(step) if is_in_a_frame || is_elsewhere(step) => {
                self.notice("In a frame or another window, it is not checked that a page loads.")
            }
            Some(step) => step.effect.get_or_insert_default().navigates = Some(String::new()),
            None => {}
        }
    }
}

/// A cookie is deleted only under its own path and domain, which a script cannot read, so each possible one is tried.
const DELETE_COOKIES: &str = r#"const paths = location.pathname.split("/").map((_, at, all) => all.slice(0, at + 1).join("/"));
const domains = location.hostname.split(".").map((_, at, all) => "; domain=" + all.slice(at).join("."));
for (const cookie of document.cookie.split("; "))
  for (const path of paths.flatMap((it) => [it, it + "/"]))
    for (const domain of ["", ...domains]) document.cookie = cookie + "; max-age=0; path=" + path + domain;"#;
