//! Exports a flow as Chrome DevTools Recorder JSON, which `@puppeteer/replay` runs. Where the format has no matching
//! step type, a `waitForExpression` step is used if possible.

mod selectors;

use std::collections::BTreeMap;

use serde_json::{Value, json};
use surefoot_base::keys::Chord;
use surefoot_core::fingerprint::Kind;
use surefoot_core::flow::{
    Action, CheckAction, Compare, ControlAction, DEFAULT_VIEWPORT, DialogKind, FormatError, Input, InputAction,
    LONGEST_TEXT, MouseButton, SelectMode, Step, TabAction, Viewport, fill_variables, rewrite_script,
};
use surefoot_core::geometry::Point;
use surefoot_core::target::Target;
use surefoot_core::words::fold;

use super::flatten::Flat;
use super::output::quoted;
use selectors::{expression, frame_path, in_script, lacks, on};

/// The click offset for an element of unknown size. It is inside even a checkbox, and clear of a rounded corner.
const NEAR_THE_CORNER: Point = Point { x: 6.0, y: 6.0 };

struct Writer<'a> {
    flat: &'a Flat<'a>,
    values: BTreeMap<String, String>,
    /// The URL of each named tab that the flow finds by URL.
    tabs: BTreeMap<String, String>,
    /// The field that the last step left the focus in.
    focused: Option<Target>,
}

pub fn write(flat: &Flat) -> Result<String, Vec<FormatError>> {
    let mut writer = Writer { flat, values: BTreeMap::new(), tabs: BTreeMap::new(), focused: None };
    let (mut steps, mut errors) = (vec![set_viewport(&flat.flow.viewport.unwrap_or(DEFAULT_VIEWPORT))], Vec::new());
    if !flat.dismiss.is_empty() {
        errors.push(FormatError::new(
            "dismiss",
            "a recording has no dismissal rules. Use a click, or export to Playwright.",
        ));
    }
    for placed in &flat.steps {
        match writer.step(&placed.step) {
            Ok(more) => steps.extend(more),
            Err(problem) => errors.push(placed.fault(&problem)),
        }
    }
    if errors.is_empty() {
        Ok(format!("{:#}\n", json!({ "title": flat.flow.name, "steps": steps })))
    } else {
        Err(errors)
    }
}

impl Writer<'_> {
    fn step(&mut self, step: &Step) -> Result<Vec<Value>, String> {
        let (mut step, mut unknown) = (step.clone(), None);
        step.rewrite_texts(&mut |_, text| match fill_variables(text, |name| {
            self.values.get(name).cloned().ok_or(name.to_owned())
        }) {
            Ok(filled) => *text = filled,
            Err(name) => unknown = Some(name),
        });
        let mut length = 0;
        step.rewrite_texts(&mut |_, text| length = length.max(text.len()));
        if length > LONGEST_TEXT {
            return Err("with its variables, a text may have 1 MiB. Shorten them.".to_owned());
        }
        let effect = step.effect.clone().unwrap_or_default();
        match (&step.action, unknown) {
            // A variable without a fixed value is an error only if a later step uses it.
            (Action::Control(ControlAction::Set { variable, .. }), Some(_)) => {
                self.values.remove(variable);
                return Ok(Vec::new());
            }
            (_, Some(name)) => return Err(lacks(&format!("variables, and ${{{name}}} has no fixed value"))),
            _ if step.optional => return Err(lacks("optional steps")),
            _ if effect.dialogs.iter().any(|dialog| dialog.kind != DialogKind::BeforeUnload) => {
                return Err(lacks("dialogs"));
            }
            _ if step.action.targets().any(|target| target.pixels.is_some()) => return Err(lacks("pixel targets")),
            _ => {}
        }
        let tab = step
            .tab
            .as_ref()
            .map(|name| self.tabs.get(name).cloned().ok_or_else(|| lacks("names for tabs, only addresses")));
        let (tab, mut steps) = (tab.transpose()?, self.action(&step.action)?);
        self.focused =
            step.action.target().filter(|_| matches!(step.action, Action::Input(InputAction::Fill { .. }))).cloned();
        for written in &mut steps {
            tab.iter().for_each(|url| written["target"] = url.as_str().into());
            // Puppeteer takes no timeout above 30 s.
            step.timeout.iter().for_each(|ms| written["timeout"] = (*ms).min(30_000).into());
        }
        let navigates = effect.navigates.is_some()
            || matches!(step.action, Action::Tab(TabAction::Reload {} | TabAction::Back {} | TabAction::Forward {}));
        let acts = |written: &&mut Value| !matches!(written["type"].as_str(), Some("keyUp" | "waitForElement"));
        if let Some(written) = steps.iter_mut().rfind(acts).filter(|_| navigates) {
            written["assertedEvents"] = json!([{ "type": "navigation" }]);
        }
        Ok(steps)
    }

    #[deny(clippy::wildcard_enum_match_arm)]
    fn action(&mut self, action: &Action) -> Result<Vec<Value>, String> {
        use CheckAction::*;
        use ControlAction::*;
        use InputAction::*;
        use TabAction::*;
        let url = |written: &str| self.flat.base.resolve(written).map(String::from);
        let text = match action.input() {
            Some(Input::Secret { .. }) => return Err(lacks("secrets, and a password must not be written into it")),
            Some(Input::Text(text)) => text.as_str(),
            None => "",
        };
        Ok(vec![match action {
            Action::Tab(Navigate { url: written }) => json!({ "type": "navigate", "url": url(written)? }),
            Action::Tab(Reload {}) => expression("(location.reload(), true)"),
            Action::Tab(Back {}) => expression("(history.back(), true)"),
            Action::Tab(Forward {}) => expression("(history.forward(), true)"),
            Action::Tab(CloseTab {}) => json!({ "type": "close" }),
            Action::Tab(FindTab { name, url: Some(written), .. }) => {
                self.tabs.insert(name.clone(), url(written)?);
                return Ok(Vec::new());
            }
            Action::Control(Set { variable, json: false, .. }) => {
                self.values.insert(variable.clone(), text.to_owned());
                return Ok(Vec::new());
            }
            Action::Tab(SetViewport { viewport }) => set_viewport(viewport),
            Action::Tab(SetNetwork { download, upload, latency }) => json!({
                "type": "emulateNetworkConditions", "download": download.unwrap_or(-1.0),
                "upload": upload.unwrap_or(-1.0), "latency": latency.unwrap_or_default(),
            }),
            Action::Input(Click { button, modifiers, position, hold, target, .. }) => {
                let mut click = click("click", *button, *position, target)?;
                hold.iter().for_each(|ms| click["duration"] = (*ms).into());
                return Ok(holding(modifiers.iter().map(|key| format!("{key:?}")).collect(), Some(click)));
            }
            Action::Input(DoubleClick { button, position, target }) => {
                click("doubleClick", *button, *position, target)?
            }
            Action::Input(Hover { target, .. }) => on(target, json!({ "type": "hover" }))?,
            Action::Input(Fill { target, .. }) if kind(target) != Some(Kind::Select) => {
                on(target, json!({ "type": "change", "value": text }))?
            }
            Action::Input(Fill { target, .. }) => {
                choose(target, &format!("[option.value, option.label].includes({})", quoted(text)))?
            }
            Action::Input(Select { options, mode: SelectMode::Replace, target }) => match options.as_slice() {
                [only] if only.value.is_some() => on(target, json!({ "type": "change", "value": only.value }))?,
                _ => {
                    let each = options.iter().map(|option| match (&option.label, &option.value, &option.id) {
                        (Some(label), ..) => format!("option.label === {}", quoted(label)),
                        (_, Some(value), _) => format!("option.value === {}", quoted(value)),
                        (.., Some(id)) => format!("option.id === {}", quoted(id)),
                        _ => format!("option.index === {}", option.index.unwrap_or_default()),
                    });
                    choose(
                        target,
                        &each.reduce(|all, one| format!("{all} || {one}")).unwrap_or_else(|| "false".into()),
                    )?
                }
            },
            Action::Input(Check { checked, target }) => {
                let (before, after) = (has(target, "checked", !checked)?, has(target, "checked", *checked)?);
                return Ok(vec![before, click("click", MouseButton::Left, None, target)?, after]);
            }
            Action::Input(Press { key, target }) => {
                let unfocused = target.as_ref().filter(|target| {
                    self.focused.as_ref().map(|it| it.selectors.first()) != Some(target.selectors.first())
                });
                let focus =
                    unfocused.map(|target| in_script(target, "element && (element.focus(), true)")).transpose()?;
                return Ok(focus.into_iter().chain(holding(keys(key)?, None)).collect());
            }
            Action::Input(KeyDown { key }) => {
                return Ok(keys(key)?.iter().map(|key| json!({ "type": "keyDown", "key": key })).collect());
            }
            Action::Input(KeyUp { key }) => {
                return Ok(keys(key)?.iter().map(|key| json!({ "type": "keyUp", "key": key })).collect());
            }
            Action::Input(Scroll { x, y, target }) => {
                let scroll = json!({ "type": "scroll", "x": x, "y": y });
                target.iter().try_fold(scroll, |scroll, target| on(target, scroll))?
            }
            Action::Input(Submit { target }) => {
                in_script(target, "element && ((element.form ?? element).requestSubmit(), true)")?
            }
            Action::Control(Wait { ms }) => {
                let ms = ms.get().filter(|ms| *ms <= 25_000).ok_or_else(|| lacks("waits of more than 25 s"))?;
                let wait = format!("new Promise((done) => setTimeout(done, {ms}, true))");
                json!({ "type": "waitForExpression", "expression": wait, "timeout": ms + 5000 })
            }
            Action::Control(Log { text } | Comment { text }) => {
                json!({ "type": "customStep", "name": "comment", "parameters": { "text": text } })
            }
            Action::Control(Script { code, variable: None, frames })
            | Action::Check(AssertScript { condition: code, frames }) => {
                let code = rewrite_script(code, |name| self.values.get(name).map(|value| quoted(value)));
                let mut step = expression(&if action.is_check() {
                    code
                } else {
                    format!("(async () => {{\n{code}\n}})().then(() => true)")
                });
                frame_path(frames, &mut step).map(|()| step)?
            }
            Action::Check(AssertUrl { url: part, contains: true }) => {
                expression(&format!("location.href.includes({})", quoted(part)))
            }
            Action::Check(AssertUrl { url: written, .. }) => {
                expression(&format!("location.href === {}", quoted(&url(written)?)))
            }
            Action::Check(AssertTitle { title, contains }) => expression(&says("document.title", title, *contains)),
            Action::Check(AssertText { text, contains, not, target }) => {
                let either = ["innerText", "textContent"]
                    .map(|own| says(&format!("element.{own}"), text, *contains))
                    .join(" || ");
                match in_script(target, &format!("element && {}({either})", if *not { "!" } else { "" })) {
                    Err(_) if !contains && !not => has(target, "innerText", fold(text))?,
                    step => step?,
                }
            }
            Action::Check(AssertValue { not: false, target, .. }) => has(target, "value", text)?,
            Action::Check(AssertChecked { checked, target }) => has(target, "checked", *checked)?,
            Action::Check(AssertSelected { label, target }) => {
                has(target, "selectedOptions", json!({ "0": { "label": label } }))?
            }
            Action::Check(AssertEditable { editable, target }) => {
                in_script(target, &format!("element && !(element.disabled || element.readOnly) === {editable}"))?
            }
            Action::Check(AssertVisible { target }) => in_script(target, "element?.checkVisibility()")
                .or_else(|_| on(target, json!({ "type": "waitForElement" })))?,
            Action::Check(AssertHidden { target }) => in_script(target, "!element?.checkVisibility()")
                .or_else(|_| on(target, json!({ "type": "waitForElement", "visible": false })))?,
            Action::Check(AssertPresent { target }) => on(target, json!({ "type": "waitForElement" }))?,
            Action::Check(AssertCount { count, target }) => {
                let first = Target { selectors: target.selectors[..1].to_vec(), ..target.clone() };
                in_script(&first, &format!("elements.filter((it) => it.checkVisibility()).length === {count}"))
                    .or_else(|_| on(&first, json!({ "type": "waitForElement", "operator": "==", "count": count })))?
            }
            Action::Check(AssertMatches { count, compare, attributes, properties, not, target }) => {
                let operator = match compare {
                    Compare::Exactly => "==",
                    Compare::AtLeast => ">=",
                    Compare::AtMost => "<=",
                };
                let wait = json!({
                    "type": "waitForElement", "operator": operator, "count": count, "visible": !not,
                    "attributes": attributes, "properties": properties,
                });
                on(target, wait)?
            }
            Action::Control(Else {} | End {}) => return Ok(Vec::new()),
            Action::Tab(FindTab { .. })
            | Action::Input(
                MouseDown { .. }
                | MouseUp { .. }
                | MouseOut { .. }
                | Drag { .. }
                | Upload { .. }
                | Type { .. }
                | TypeText { .. }
                | Paste { .. }
                | PickDate { .. }
                | SetHtml { .. }
                | Select { .. }
                | Wheel { .. },
            )
            | Action::Check(Store { .. } | AssertValue { .. } | AssertVariable { .. } | AssertScreenshot { .. })
            | Action::Control(
                Call { .. }
                | Do { .. }
                | Set { .. }
                | Script { .. }
                | If { .. }
                | ElseIf { .. }
                | While { .. }
                | Repeat { .. }
                | ForEach { .. },
            ) => return Err(lacks("such step")),
        }])
    }
}

fn kind(target: &Target) -> Option<Kind> {
    target.fingerprint.as_deref().map(|fingerprint| fingerprint.kind())
}

fn has(target: &Target, property: &str, value: impl Into<Value>) -> Result<Value, String> {
    on(target, json!({ "type": "waitForElement", "properties": { property: value.into() } }))
}

fn says(code: &str, text: &str, contains: bool) -> String {
    let (own, text) = (format!("{code}.replace(/\\s+/g, \" \").trim()"), quoted(&fold(text)));
    if contains { format!("{own}.includes({text})") } else { format!("{own} === {text}") }
}

/// Selects the options that satisfy `test` with a script, because a `change` step can select only by value.
fn choose(target: &Target, test: &str) -> Result<Value, String> {
    let choose = format!("[...element.options].filter((option) => (option.selected = {test})).length > 0");
    let announce = "[\"input\", \"change\"].map((type) => element.dispatchEvent(new Event(type, { bubbles: true })))";
    in_script(target, &format!("element && {choose} && {announce}"))
}

fn set_viewport(viewport: &Viewport) -> Value {
    json!({
        "type": "setViewport", "width": viewport.width, "height": viewport.height,
        "deviceScaleFactor": viewport.scale.unwrap_or(1.0), "isMobile": viewport.mobile, "hasTouch": viewport.touch,
        "isLandscape": false,
    })
}

fn click(kind: &str, button: MouseButton, position: Option<Point>, target: &Target) -> Result<Value, String> {
    let size = target.fingerprint.as_deref().map(|fingerprint| fingerprint.rect).filter(|rect| rect.area() > 0.0);
    // A wide element may be narrower in another window, so the point stays near its start.
    let inside = size.map(|rect| Point { x: (rect.width / 2.0).min(40.0), y: (rect.height / 2.0).min(40.0) });
    let Point { x, y } = position.or(inside).unwrap_or(NEAR_THE_CORNER);
    let mut click = on(target, json!({ "type": kind, "offsetX": x, "offsetY": y }))?;
    click["button"] = match button {
        MouseButton::Left => return Ok(click),
        MouseButton::Middle => "auxiliary",
        MouseButton::Right => "secondary",
        MouseButton::Back => "back",
        MouseButton::Forward => "forward",
    }
    .into();
    Ok(click)
}

fn keys(chord: &str) -> Result<Vec<String>, String> {
    let names =
        Chord::parse(chord).ok().map(|chord| chord.names()).filter(|names| names.iter().all(|name| name.is_ascii()));
    names.ok_or_else(|| lacks("keys that a US keyboard lacks"))
}

fn holding(keys: Vec<String>, step: Option<Value>) -> Vec<Value> {
    let down = keys.iter().map(|key| json!({ "type": "keyDown", "key": key }));
    down.chain(step).chain(keys.iter().rev().map(|key| json!({ "type": "keyUp", "key": key }))).collect()
}
