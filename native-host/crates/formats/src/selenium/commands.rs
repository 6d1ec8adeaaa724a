//! Converts the Selenium commands that each map to a single action.

use surefoot_core::flow::{
    Action, Amount, CheckAction, Compare, ControlAction, Input, InputAction, MouseButton, Read, SelectMode, TabAction,
    Viewport, closest,
};
use surefoot_core::geometry::Point;

use super::locators;
use super::source::Command;
use super::walk::Walk;

/// Common command names, used to suggest a correction for a misspelt one.
pub const COMMON: &str = "open click type sendKeys select check uncheck assert verify assertText verifyText assertValue \
    assertTitle assertElementPresent waitForElementPresent waitForElementVisible executeScript store storeText echo \
    pause selectFrame selectWindow setWindowSize mouseOver doubleClick forEach elseIf";

impl Walk<'_> {
    pub fn action(&mut self, name: &str, command: &Command) -> Result<Action, String> {
        use CheckAction::*;
        use ControlAction::*;
        use InputAction::*;
        use TabAction::*;
        let (target, value) = (command.target.as_str(), command.value.as_str());
        let position = if name.ends_with("At") { position(value)? } else { None };
        if let Some(what) = ["assert", "verify", "waitFor"].iter().find_map(|verb| name.strip_prefix(verb)) {
            return self.check(what, command)?.ok_or_else(|| unknown(name));
        }
        Ok(match name.strip_suffix("At").unwrap_or(name) {
            "click" => {
                let (button, modifiers) = Default::default();
                Action::Input(Click {
                    button,
                    modifiers,
                    position,
                    hold: None,
                    menu: Vec::new(),
                    target: self.element(command)?,
                })
            }
            "doubleClick" => {
                Action::Input(DoubleClick { button: MouseButton::Left, position, target: self.element(command)? })
            }
            "mouseOver" | "mouseMove" => Action::Input(Hover { position, target: self.element(command)? }),
            "mouseDown" => Action::Input(MouseDown { position, target: self.element(command)? }),
            "mouseUp" => Action::Input(MouseUp { position, target: self.element(command)? }),
            "mouseOut" => Action::Input(MouseOut { target: self.element(command)? }),
            "dragAndDropToObject" => {
                let (target, to) = (self.element(command)?, Box::new(self.locate(value)?));
                Action::Input(Drag { position: None, to_position: None, target, to })
            }
            "check" | "uncheck" => Action::Input(Check { checked: name == "check", target: self.element(command)? }),
            "submit" => Action::Input(Submit { target: self.element(command)? }),
            "select" | "addSelection" | "removeSelection" => Action::Input(Select {
                options: vec![locators::option(&self.names.text(value))?],
                mode: match name {
                    "select" => SelectMode::Replace,
                    "addSelection" => SelectMode::Add,
                    _ => SelectMode::Remove,
                },
                target: self.element(command)?,
            }),
            "editContent" => Action::Input(SetHtml { html: self.names.text(value), target: self.element(command)? }),
            "setWindowSize" => Action::Tab(SetViewport { viewport: size(target, value)? }),
            "close" => Action::Tab(CloseTab {}),
            "echo" => Action::Control(Log { text: self.names.text(target) }),
            "pause" => Action::Control(Wait { ms: self.pause(target, value)? }),
            "runScript" | "executeScript" | "executeAsyncScript" => {
                let (code, frames) = (self.names.script(target), self.frames()?);
                let has_a_variable = name != "runScript" && !value.trim().is_empty();
                let variable = has_a_variable.then(|| self.names.store(value)).transpose()?;
                Action::Control(Script {
                    code: if name == "executeAsyncScript" { awaited(code) } else { code },
                    variable,
                    frames,
                })
            }
            "store" | "storeJson" => {
                let json = name == "storeJson";
                let text = if json { self.names.verbatim(target) } else { self.names.text(target) };
                Action::Control(Set { variable: self.names.store(value)?, value: Input::Text(text), json })
            }
            "storeTitle" => {
                let variable = self.names.store(if value.trim().is_empty() { target } else { value })?;
                Action::Control(Script {
                    code: "return document.title".to_owned(),
                    variable: Some(variable),
                    frames: Vec::new(),
                })
            }
            "storeText" | "storeValue" | "storeAttribute" | "storeXpathCount" | "storeElementCount" => {
                let (read, attribute, target) = match name {
                    "storeText" => (Some(Read::Text), None, self.element(command)?),
                    "storeValue" => (Some(Read::Value), None, self.element(command)?),
                    "storeAttribute" => {
                        let parts = target.trim().rsplit_once('@').filter(|(_, name)| !name.contains([']', '=']));
                        let (locator, name) = parts.ok_or("it names no attribute. Write it as id=save@title.")?;
                        (None, Some(name.to_owned()), self.locate(locator.trim_end_matches('/'))?)
                    }
                    _ => (Some(Read::Count), None, self.locate(target)?),
                };
                Action::Check(Store { variable: self.names.store(value)?, pattern: None, read, attribute, target })
            }
            _ => return Err(unknown(name)),
        })
    }

    /// Converts an assertion. `what` is the command's name after `assert`, `verify` or `waitFor`; all three become the
    /// same action, because a flow's assertions always wait. Returns `None` for an unknown name.
    fn check(&mut self, what: &str, command: &Command) -> Result<Option<Action>, String> {
        use CheckAction::*;
        let (target, value) = (command.target.as_str(), command.value.as_str());
        let (not, waits) = (what.contains("Not"), command.command.starts_with("waitFor"));
        // `waitFor` uses no fallback locators, since one could match another element while the intended one has not yet
        // appeared, or has correctly disappeared.
        let element = |walk: &mut Self| if waits { walk.locate(target) } else { walk.element(command) };
        Ok(Some(match (what.replacen("Not", "", 1).trim_start_matches("Element"), not) {
            ("", false) if !waits => {
                Action::Check(AssertVariable { variable: self.names.read(target), text: self.names.text(value) })
            }
            ("Title", false) => Action::Check(AssertTitle { title: self.names.text(target), contains: false }),
            ("Text", _) => {
                Action::Check(AssertText { text: self.names.text(value), contains: false, not, target: element(self)? })
            }
            ("Value" | "SelectedValue", _) => {
                Action::Check(AssertValue { value: Input::Text(self.names.text(value)), not, target: element(self)? })
            }
            ("SelectedLabel", false) => {
                Action::Check(AssertSelected { label: self.names.text(value), target: element(self)? })
            }
            ("Checked", _) => Action::Check(AssertChecked { checked: !not, target: element(self)? }),
            ("Editable", _) => Action::Check(AssertEditable { editable: !not, target: element(self)? }),
            ("Visible", false) => Action::Check(AssertVisible { target: self.locate(target)? }),
            ("Visible", true) => Action::Check(AssertHidden { target: self.locate(target)? }),
            ("Present", false) => Action::Check(AssertPresent { target: self.locate(target)? }),
            ("Present", true) => {
                let (attributes, properties, target) = (Default::default(), Default::default(), self.locate(target)?);
                Action::Check(AssertMatches {
                    count: 0,
                    compare: Compare::Exactly,
                    attributes,
                    properties,
                    not: false,
                    target,
                })
            }
            _ => return Ok(None),
        }))
    }

    /// The IDE's first releases read the time from the value and ignore the target. Later ones do the opposite.
    fn pause(&mut self, target: &str, value: &str) -> Result<Amount, String> {
        match self.amount(target) {
            _ if target.trim().is_empty() => self.amount(value),
            Err(_) if !value.trim().is_empty() => {
                self.notice("Its target is not a time, so it waits for as long as its value says.");
                self.amount(value)
            }
            time => time,
        }
    }

    pub fn amount(&mut self, written: &str) -> Result<Amount, String> {
        match self.names.text(written) {
            text if text.contains("${") => Ok(Amount::Text(text)),
            text if text.is_empty() => Ok(Amount::Number(0)),
            text => match text.parse::<f64>() {
                Ok(number) if number >= 0.0 => Ok(Amount::Number(number.ceil() as u64)),
                _ => Err(format!("\"{text}\" is not a number. Give one.")),
            },
        }
    }
}

fn unknown(name: &str) -> String {
    match closest(name, COMMON.split(' ')) {
        Some(meant) => format!("Selenium IDE has no such command. Did you mean `{meant}`?"),
        None => "Selenium IDE has no such command, and plugins are not run. Replace it, or disable it with //.".into(),
    }
}

/// Parses an offset such as `10,20` from the element's top left corner. Early IDE releases recorded one for every
/// click.
pub fn position(written: &str) -> Result<Option<Point>, String> {
    let number = |text: &str| text.trim().parse::<f64>().ok().filter(|number| number.abs() < 1e6);
    let point = written.split_once(',').and_then(|(x, y)| Some(Point { x: number(x)?, y: number(y)? }));
    if point.is_none() && !written.trim().is_empty() {
        return Err(format!("\"{written}\" is not a position. Give two plain numbers, such as 10,20."));
    }
    Ok(point)
}

fn size(target: &str, value: &str) -> Result<Viewport, String> {
    let (width, height) = target.split_once(['x', 'X', ',']).unwrap_or((target, value));
    let side = |text: &str| text.trim().parse::<f64>().ok().filter(|side| (1.0..=10_000.0).contains(side));
    let sides = side(width).zip(side(height)).map(|(width, height)| Viewport::new(width as u32, height as u32));
    sides.ok_or_else(|| format!("\"{target}\" is not a size. Give one such as 1280x800."))
}

/// Rewrites an `executeAsyncScript` body so that it returns a promise. The original either produces a promise, with or
/// without `return`, or calls the callback that is its last argument.
fn awaited(code: String) -> String {
    if code.contains("arguments[") || code.contains("callback") {
        let call = format!("(function () {{\n{code}\n}}).call(window, callback)");
        return format!("return new Promise((callback, fail) => {call}?.then?.(callback, fail))");
    }
    let returns = code.split([';', '\n']).any(|statement| statement.trim_start().starts_with("return"));
    if returns && !code.starts_with("new ") { code } else { format!("return {code}") }
}
