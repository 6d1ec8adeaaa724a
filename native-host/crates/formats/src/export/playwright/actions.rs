//! Exports action steps, such as clicks and typing, as Playwright calls.

use std::path::{Path, PathBuf};

use surefoot_base::files;
use surefoot_base::keys::Chord;
use surefoot_core::fingerprint::Kind;
use surefoot_core::flow::{
    Action, CheckAction, ControlAction, Input, InputAction, MouseButton, Read, SelectMode, SelectOption, Step,
    TabAction,
};
use surefoot_core::geometry::Point;
use surefoot_core::target::Target;

use super::lacks;
use super::language::{ResultType, Snippet, capital};
use super::locators::is_an_editor;
use super::values::is_a_code;
use super::writer::{Options, Writer};
use crate::export::output::quoted;

impl Writer<'_> {
    /// Writes a step that has no target element.
    #[deny(clippy::wildcard_enum_match_arm)]
    pub fn act_on_page(&mut self, page: &str, action: &Action) -> Result<(), String> {
        use ControlAction::*;
        use InputAction::*;
        use TabAction::*;
        let (keyboard, none) = (self.language.member(page, "keyboard"), Vec::new);
        let (on, method, arguments) = match action {
            Action::Tab(Navigate { url }) => (page, "goto", vec![self.text(&self.flat.address(url)?)?]),
            Action::Tab(Reload {}) => (page, "reload", none()),
            Action::Tab(Back {}) => (page, "goBack", none()),
            Action::Tab(Forward {}) => (page, "goForward", none()),
            Action::Tab(CloseTab {}) if page == "page" => return Ok(()),
            Action::Tab(CloseTab {}) => (page, "close", none()),
            Action::Tab(SetViewport { viewport }) => (
                page,
                "setViewportSize",
                vec![self.phrase(Snippet::Size, &[&viewport.width.to_string(), &viewport.height.to_string()])],
            ),
            Action::Tab(SetNetwork { download, upload, latency }) => {
                let is_offline = (*download, *upload) == (Some(0.0), Some(0.0));
                if !is_offline && download.or(*upload).or(*latency).is_some() {
                    return Err(lacks("way to slow the network"));
                }
                (&*self.language.member(page, "context"), "setOffline", vec![self.bool_literal(is_offline)])
            }
            Action::Input(TypeText { value }) => (&*keyboard, "type", vec![self.input(value)?]),
            Action::Input(Press { key, .. }) => (&*keyboard, "press", vec![keys(key)?]),
            Action::Input(KeyDown { key }) => (&*keyboard, "down", vec![keys(key)?]),
            Action::Input(KeyUp { key }) => (&*keyboard, "up", vec![keys(key)?]),
            Action::Input(Scroll { x, y, .. }) => {
                (page, "evaluate", vec![self.language.function(&format!("() => window.scrollTo({x}, {y})"))])
            }
            Action::Control(Wait { ms }) => (page, "waitForTimeout", vec![self.amount(ms)?]),
            Action::Tab(FindTab { .. })
            | Action::Input(
                Click { .. }
                | DoubleClick { .. }
                | Hover { .. }
                | MouseDown { .. }
                | MouseUp { .. }
                | MouseOut { .. }
                | Drag { .. }
                | Upload { .. }
                | Type { .. }
                | Fill { .. }
                | Paste { .. }
                | PickDate { .. }
                | SetHtml { .. }
                | Select { .. }
                | Check { .. }
                | Wheel { .. }
                | Submit { .. },
            )
            | Action::Check(_)
            | Action::Control(
                Call { .. }
                | Do { .. }
                | Set { .. }
                | Script { .. }
                | Log { .. }
                | Comment { .. }
                | If { .. }
                | ElseIf { .. }
                | Else {}
                | While { .. }
                | Repeat { .. }
                | ForEach { .. }
                | End {},
            ) => return Err(lacks("such step")),
        };
        self.run(on, "Page", method, arguments, Vec::new());
        Ok(())
    }

    #[deny(clippy::wildcard_enum_match_arm)]
    pub fn act_on_element(
        &mut self,
        page: &str,
        step: &Step,
        target: &Target,
        uploads: &[PathBuf],
    ) -> Result<(), String> {
        use InputAction::*;
        let (it, mouse) = (self.locator(page, target)?, self.language.member(page, "mouse"));
        let (mut options, none): (Options, _) = (Vec::new(), Vec::new);
        let fingerprint = target.fingerprint.as_deref();
        let editor = fingerprint.filter(|_| is_an_editor(target)).map(|fingerprint| fingerprint.path.clone());
        let (method, arguments) = match &step.action {
            Action::Input(Click { button, modifiers, position, hold, .. }) => {
                let held: Vec<_> =
                    modifiers.iter().map(|key| self.language.choice("KeyboardModifier", &format!("{key:?}"))).collect();
                options.extend(self.button(*button)?);
                options
                    .extend((!held.is_empty()).then(|| ("modifiers", self.phrase(Snippet::List, &[&held.join(", ")]))));
                options.extend(
                    self.point("position", *position).into_iter().chain(hold.map(|ms| ("delay", ms.to_string()))),
                );
                ("click", none())
            }
            Action::Input(DoubleClick { button, position, .. }) => {
                options.extend(self.button(*button)?.into_iter().chain(self.point("position", *position)));
                ("dblclick", none())
            }
            Action::Input(
                Hover { position, .. } | MouseDown { position, .. } | MouseUp { position, .. } | Wheel { position, .. },
            ) => {
                options.extend(self.point("position", *position));
                ("hover", none())
            }
            Action::Input(MouseOut { .. }) => {
                self.run(&mouse, "Mouse", "move", vec!["0".to_owned(); 2], options);
                return Ok(());
            }
            Action::Input(Drag { position, to_position, to, .. }) => {
                options.extend(
                    self.point("sourcePosition", *position)
                        .into_iter()
                        .chain(self.point("targetPosition", *to_position)),
                );
                // The drop point may lie outside its target element, such as below a column's heading, which needs
                // `force`.
                let beside =
                    to.fingerprint.as_deref().zip(*to_position).filter(|(it, at)| {
                        !(0.0..it.rect.width).contains(&at.x) || !(0.0..it.rect.height).contains(&at.y)
                    });
                options.extend(beside.map(|_| ("force", self.bool_literal(true))));
                // Pages that implement dragging themselves need to see intermediate mouse moves.
                options.push(("steps", "20".to_owned()));
                ("dragTo", vec![self.locator(page, to)?])
            }
            Action::Input(Upload { drop: true, .. }) => {
                return Err(lacks("way to drop files that works in every browser"));
            }
            Action::Input(Upload { .. }) => {
                let paths: Vec<_> = uploads.iter().map(|file| self.file(file)).collect();
                let files = vec![self.phrase(Snippet::Files, &[&paths.join(", ")])];
                if fingerprint.is_some_and(|fingerprint| fingerprint.input_type != "file") {
                    let click = |writer: &mut Self| {
                        writer.run(&it, "Locator", "click", none(), Vec::new());
                        Ok(())
                    };
                    let chooser = self.listen(page, "fileChooser", "chooser", click)?;
                    self.run(&chooser, "FileChooser", "setFiles", files, options);
                    return Ok(());
                }
                ("setInputFiles", files)
            }
            Action::Input(Type { value, .. }) => {
                // When typing continues in the same editor, moving the caret would undo a format that was just chosen.
                if editor.is_none() || editor != self.editor {
                    self.run(&it, "Locator", "press", vec![quoted("Control+End")], Vec::new());
                }
                ("pressSequentially", vec![self.input(value)?])
            }
            // A rich text editor builds its paragraphs and spaces from key events, so `fill` cannot be used.
            // A code may go into a row of boxes, which pass the focus on after each key.
            Action::Input(Fill { value, .. }) if editor.is_some() || is_a_code(value) => {
                self.run(&it, "Locator", "clear", none(), Vec::new());
                ("pressSequentially", vec![self.input(value)?])
            }
            Action::Input(Fill { value, .. }) => match (kind_of(target), value) {
                (Some(Kind::Select), _) => ("selectOption", vec![self.input(value)?]),
                (Some(Kind::Checkbox | Kind::Radio), Input::Text(text)) if ["", "false"].contains(&text.as_str()) => {
                    ("uncheck", none())
                }
                (Some(Kind::Checkbox | Kind::Radio), _) => ("check", none()),
                _ => ("fill", vec![self.input(value)?]),
            },
            Action::Input(Select { options: chosen, mode: SelectMode::Replace, .. }) => {
                ("selectOption", vec![self.options(chosen)?])
            }
            Action::Input(Select { .. }) => return Err(lacks("way to add or remove one option")),
            // A switch or a web component covers its input with its own graphics, so Playwright's `check` would time
            // out.
            Action::Input(Check { checked, .. })
                if fingerprint
                    .is_some_and(|it| it.tag == "input" && (it.role == "switch" || !it.shadow.is_empty())) =>
            {
                (
                    "evaluate",
                    vec![
                        self.language
                            .function(&format!("(element) => element.checked === {checked} || element.click()")),
                    ],
                )
            }
            Action::Input(Check { checked, .. }) => (if *checked { "check" } else { "uncheck" }, none()),
            Action::Input(Press { key, .. }) => ("press", vec![keys(key)?]),
            Action::Input(Paste { .. }) => ("press", vec![quoted("ControlOrMeta+v")]),
            Action::Input(PickDate { .. }) => return Err(lacks("way to page a calendar to a date")),
            Action::Input(SetHtml { html, .. }) => {
                let function = self.language.function("(element, html) => void (element.innerHTML = html)");
                ("evaluate", vec![function, self.text(html)?])
            }
            Action::Input(Scroll { x, y, .. }) => {
                ("evaluate", vec![self.language.function(&format!("(element) => element.scrollTo({x}, {y})"))])
            }
            Action::Input(Submit { .. }) => {
                ("evaluate", vec![self.language.function("(element) => (element.form ?? element).requestSubmit()")])
            }
            Action::Tab(_)
            | Action::Input(TypeText { .. } | KeyDown { .. } | KeyUp { .. })
            | Action::Check(_)
            | Action::Control(_) => return Err(lacks("such step")),
        };
        options.extend(step.timeout.filter(|_| method != "evaluate").map(|ms| ("timeout", ms.to_string())));
        self.run(&it, "Locator", method, arguments, options);
        if matches!(step.action, Action::Input(Fill { .. } | Type { .. })) {
            self.editor = editor;
        }
        self.use_mouse_after_hover(&mouse, &step.action);
        Ok(())
    }

    /// A locator has no method for these actions, so they are written as a hover and then a call of the mouse.
    fn use_mouse_after_hover(&mut self, mouse: &str, action: &Action) {
        let (method, arguments) = match action {
            Action::Input(InputAction::MouseDown { .. }) => ("down", Vec::new()),
            Action::Input(InputAction::MouseUp { .. }) => ("up", Vec::new()),
            Action::Input(InputAction::Wheel { right, down, .. }) => {
                ("wheel", [right, down].map(|notches| (notches * 100).to_string()).into())
            }
            _ => return,
        };
        self.run(mouse, "Mouse", method, arguments, Vec::new());
    }

    /// Returns an expression for the value that a `store` step reads.
    pub fn read(&mut self, page: &str, action: &Action) -> Result<String, String> {
        let Action::Check(CheckAction::Store { pattern, read, attribute, target, .. }) = action else {
            return Err(lacks("such step"));
        };
        let it = if *read == Some(Read::Count) { self.matches(page, target)? } else { self.locator(page, target)? };
        let call = |method, arguments| self.call(&it, "Locator", method, arguments, Vec::new());
        let is_a_field = matches!(kind_of(target), Some(Kind::Field | Kind::Password | Kind::Select | Kind::Slider));
        let value = match (read, attribute) {
            (Some(Read::Count), _) => call("count", Vec::new()),
            (_, Some(name)) => call("getAttribute", vec![quoted(name)]),
            (Some(Read::Value), _) => call("inputValue", Vec::new()),
            (None, _) if is_a_field => call("inputValue", Vec::new()),
            (None, _) if target.fingerprint.is_none() => {
                let either = "(element) => (element.matches(\"input, select, textarea\") ? element.value : element.innerText.trim())";
                self.language.typed(call("evaluate", vec![self.language.function(either)]), ResultType::Text)
            }
            _ => {
                let text = call("innerText", Vec::new());
                self.phrase(Snippet::Trim, &[&text])
            }
        };
        let Some(pattern) = pattern else { return Ok(value) };
        let value = if *read == Some(Read::Count) { self.phrase(Snippet::AsText, &[&value]) } else { value };
        let groups =
            regex_lite::Regex::new(pattern).map_err(|error| format!("its pattern is wrong: {error}."))?.captures_len();
        Ok(self.phrase(Snippet::Match, &[&value, &quoted(pattern), if groups > 1 { "1" } else { "0" }]))
    }

    fn button(&self, button: MouseButton) -> Result<Option<(&'static str, String)>, String> {
        match button {
            MouseButton::Left => Ok(None),
            MouseButton::Middle | MouseButton::Right => {
                Ok(Some(("button", self.language.choice("MouseButton", &format!("{button:?}").to_lowercase()))))
            }
            MouseButton::Back | MouseButton::Forward => Err(lacks("back and forward mouse buttons")),
        }
    }

    fn point(&mut self, name: &'static str, point: Option<Point>) -> Option<(&'static str, String)> {
        let [x, y] = point.map(|point| [point.x, point.y].map(|offset| (offset as i64).to_string()))?;
        Some((name, self.phrase(Snippet::Point, &[&x, &y])))
    }

    fn options(&mut self, chosen: &[SelectOption]) -> Result<String, String> {
        let all = |own: fn(&SelectOption) -> Option<String>| chosen.iter().map(own).collect::<Option<Vec<_>>>();
        let ways = [
            ("label", all(|option| option.label.clone())),
            ("value", all(|option| option.value.clone())),
            ("index", all(|option| option.index.map(|index| index.to_string()))),
        ];
        let found = ways.into_iter().find_map(|(key, values)| Some((key, values?)));
        let (key, values) =
            found.ok_or_else(|| lacks("way to choose an option by its id, or each by another means"))?;
        let mut each = Vec::new();
        for value in values {
            let value = if key == "index" { value } else { self.text(&value)? };
            each.push(self.phrase(Snippet::Option, &[key, &capital(key), &value]));
        }
        Ok(self.phrase(Snippet::Options, &[key, &each.join(", ")]))
    }

    /// Returns code for a file's path. It is relative to the exported file in languages that can locate their source
    /// file, and to the working directory in the others.
    fn file(&mut self, file: &Path) -> String {
        let [from_export, from_here] =
            [self.folder, Path::new("")].map(|folder| quoted(&files::relative_path(&files::real_path(folder), file)));
        self.phrase(Snippet::File, &[&from_export, &from_here])
    }
}

/// Returns the kind of control that the target is. If the target has not been learnt, this is a guess from its
/// selectors.
pub fn kind_of(target: &Target) -> Option<Kind> {
    let guess = target.selectors.iter().find_map(|selector| {
        let path = selector.css.as_deref().or(selector.xpath.as_deref()).unwrap_or_default();
        let own = path.rsplit([' ', '>', '/']).next().unwrap_or_default();
        match (own.split(['#', '.', '[', ':']).next(), selector.role.as_deref()) {
            (Some("select"), _) => Some(Kind::Select),
            (_, Some("checkbox")) => Some(Kind::Checkbox),
            (_, Some("radio")) => Some(Kind::Radio),
            _ => None,
        }
    });
    let learnt = target.fingerprint.as_deref().map(|fingerprint| match fingerprint.kind() {
        // `selectOption` works only on a native `<select>`.
        Kind::Select if fingerprint.tag != "select" => Kind::Field,
        kind => kind,
    });
    learnt.or(guess)
}

fn keys(chord: &str) -> Result<String, String> {
    let names = Chord::parse(chord).ok().map(|chord| chord.names().join("+")).filter(|names| names.is_ascii());
    names.map(|names| quoted(&names.replace(' ', "Space"))).ok_or_else(|| lacks("keys that a US keyboard lacks"))
}
