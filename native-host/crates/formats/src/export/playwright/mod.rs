//! Exports a flow as a Playwright test in TypeScript, JavaScript, Python, Java or C#.

mod actions;
mod checks;
mod context;
mod csharp;
mod effects;
mod java;
mod javascript;
mod language;
mod locators;
mod python;
mod values;
mod writer;

use std::path::Path;

use serde_json::json;
use surefoot_core::flow::{Action, CheckAction, ControlAction, DEFAULT_VIEWPORT, FormatError, TabAction};
use surefoot_core::target::Target;

use super::flatten::{Flat, FlatStep};
use super::output::{Engine, Exported, To, fill, quoted};
use language::{Language, ResultType, Snippet, capital, pascal, snake, words_of};
use values::ScriptUse;
use writer::Writer;

/// How long an optional step without a timeout waits, as in a replay.
const OPTIONAL_WAIT_MS: u64 = 2000;

pub fn language(to: To) -> Option<&'static dyn Language> {
    Some(match to {
        To::PlaywrightTs => &javascript::JavaScript { is_typed: true },
        To::PlaywrightJs => &javascript::JavaScript { is_typed: false },
        To::PlaywrightPython => &python::Python,
        To::PlaywrightJava => &java::Java,
        To::PlaywrightCsharp => &csharp::CSharp,
        To::Portable | To::Recorder | To::GithubActions => return None,
    })
}

pub fn write(
    flat: &Flat,
    language: &dyn Language,
    engine: Option<Engine>,
    folder: &Path,
) -> Result<Exported, Vec<FormatError>> {
    let (mut writer, flow) = (Writer::new(language, flat, folder), flat.flow);
    writer.declare_variables();
    let (mut errors, mut blocks) = (Vec::new(), Vec::new());
    if flow.screen.is_some() {
        errors.push(FormatError::new("screen", "Playwright drives only pages. Keep this flow in Surefoot."));
    }
    let context = writer.context_options(&flat.folder).map_err(|error| vec![error])?;
    writer.write_headers();
    // The dismissal rules may use the flow's variables, so the steps that set those are written first.
    let (declared, rest) = flat.steps.split_at(flow.variables.len());
    let mut write = |writer: &mut Writer, steps: &[FlatStep]| {
        let each = steps.iter().filter_map(|placed| Some(placed.fault(&writer.step(placed, &mut blocks).err()?)));
        each.collect::<Vec<_>>()
    };
    errors.extend(write(&mut writer, declared));
    for rule in &flat.dismiss {
        match writer.locator("page", rule) {
            Ok(control) => writer.write_statement(Snippet::Dismiss, &["page", &control]),
            Err(problem) => errors.push(FormatError::new("dismiss", problem)),
        }
    }
    errors.extend(write(&mut writer, rest));
    writer.end_block(0);
    if !errors.is_empty() {
        return Err(errors);
    }

    let mut words = words_of(&flow.name);
    if words.first().is_none_or(|word| word.starts_with(|c: char| c.is_ascii_digit())) {
        words.insert(0, "flow".to_owned());
    }
    let (viewport, name, (level, depth)) =
        (flow.viewport.unwrap_or(DEFAULT_VIEWPORT), language.file_name(&words), language.indent());
    let options = [
        ("locale", flow.locale.as_deref().map(quoted)),
        ("timezoneId", flow.timezone.as_deref().map(quoted)),
        ("deviceScaleFactor", viewport.scale.map(|scale| scale.to_string())),
        ("isMobile", viewport.mobile.then(|| writer.bool_literal(true))),
        ("hasTouch", viewport.touch.then(|| writer.bool_literal(true))),
    ];
    let option = |(name, value): (&str, Option<String>)| {
        Some(json!({ "camel": name, "snake": snake(name), "pascal": capital(name), "value": value? }))
    };
    let indented = |line: &String| {
        level.repeat(depth + line.len() - line.trim_start_matches('\t').len()) + line.trim_start_matches('\t')
    };
    let values = json!({
        "title": quoted(&flow.name),
        "name": words.join("_"),
        "class": pascal(&words),
        "typed": name.ends_with(".ts"),
        "engine": engine.map(|engine| ["chromium", "firefox", "webkit"][engine as usize]),
        "base": flat.base.current.as_ref().map(|url| quoted(if url.path() == "/" { url.as_str().trim_end_matches('/') } else { url.as_str() })),
        "width": viewport.width,
        "height": viewport.height,
        "options": options.into_iter().chain(context.into_iter().map(|(name, code)| (name, Some(code)))).filter_map(option).collect::<Vec<_>>(),
        "hoisted": writer.hoisted,
        "uses": writer.uses,
        "body": writer.lines.iter().map(indented).collect::<Vec<_>>().join("\n"),
    });
    let text = fill(language.template(), values).map_err(|problem| vec![FormatError::new("", problem)])?;
    Ok(Exported { text, name, notices: writer.notices.into_iter().collect() })
}

/// An open block: the index of its first line, and for a do-while loop the condition to write at its end.
type Block = (usize, Option<String>);

impl Writer<'_> {
    fn step(&mut self, placed: &FlatStep, blocks: &mut Vec<Block>) -> Result<(), String> {
        let step = &placed.step;
        step.note.iter().for_each(|note| self.comment(note));
        let page = match &step.tab {
            Some(name)
                if !self.tabs.contains_key(name) && matches!(step.action, Action::Tab(TabAction::Navigate { .. })) =>
            {
                let tab = self.call(
                    &self.language.member("page", "context"),
                    "BrowserContext",
                    "newPage",
                    Vec::new(),
                    Vec::new(),
                );
                self.name_tab(name, &tab);
                self.tabs[name].clone()
            }
            Some(name) => {
                self.tabs.get(name).cloned().ok_or_else(|| format!("no earlier step opens the tab \"{name}\"."))?
            }
            None => "page".to_owned(),
        };
        if step.action.is_control_flow() {
            return self.write_control_flow(&page, &step.action, blocks);
        }
        let Some(target) = step.action.target().filter(|_| step.optional) else {
            return self.with_effects(&page, step, &|writer| writer.act(&page, placed));
        };
        let (it, wait) = (self.locator(&page, target)?, step.timeout.unwrap_or(OPTIONAL_WAIT_MS));
        let appears = self.phrase(Snippet::Appears, &[&it, &wait.to_string()]);
        self.write_statement(Snippet::If, &[&appears]);
        self.depth += 1;
        let written = self.with_effects(&page, step, &|writer| writer.act(&page, placed));
        self.depth -= 1;
        self.write_statement(Snippet::End, &[]);
        written
    }

    fn act(&mut self, page: &str, FlatStep { step, uploads, .. }: &FlatStep) -> Result<(), String> {
        match &step.action {
            Action::Control(ControlAction::Comment { text }) => self.comment(text),
            Action::Control(ControlAction::Log { text }) => {
                let text = self.text(text)?;
                self.write_statement(Snippet::Print, &[&text]);
            }
            Action::Control(ControlAction::Set { variable, value, json }) => {
                let text = self.input(value)?;
                let value = if *json { self.phrase(Snippet::ParseJson, &[&text]) } else { text };
                self.store(variable, &value);
            }
            Action::Check(CheckAction::Store { variable, .. }) => {
                let value = self.read(page, &step.action)?;
                self.store(variable, &value);
            }
            Action::Control(ControlAction::Script { code, variable, frames }) => {
                let call = self.evaluate(
                    page,
                    frames,
                    code,
                    if variable.is_some() { ResultType::Anything } else { ResultType::Nothing },
                )?;
                match variable {
                    Some(variable) => self.store(variable, &call),
                    None => self.write_statement(Snippet::Do, &[&call]),
                }
            }
            Action::Tab(TabAction::FindTab { name, url, title, .. }) => {
                let (expression, value) = match (url, title) {
                    (Some(url), _) => ("location.pathname", self.flat.base.resolve(url)?.path().to_owned()),
                    (_, Some(title)) => ("document.title", title.clone()),
                    _ => return Err(lacks("numbers for tabs")),
                };
                let value = self.text(&value)?;
                let tab = self.phrase(Snippet::FindTab, &["page", &quoted(expression), &value]);
                self.name_tab(name, &tab);
            }
            action if action.is_check() => self.check(page, step)?,
            action => match action.target() {
                Some(target) => self.act_on_element(page, step, target, uploads)?,
                None => self.act_on_page(page, action)?,
            },
        }
        Ok(())
    }

    fn evaluate(&mut self, page: &str, frames: &[Target], code: &str, gives: ResultType) -> Result<String, String> {
        let on = match self.scope(page, frames)? {
            _ if frames.is_empty() => page.to_owned(),
            scope => self.narrow(&scope.0, scope.1, "locator", vec![quoted("html")], Vec::new()),
        };
        let arguments = self.script(
            code,
            if gives == ResultType::Truth { ScriptUse::Condition } else { ScriptUse::Body },
            !frames.is_empty(),
        );
        Ok(self.language.typed(self.call(&on, "Page", "evaluate", arguments, Vec::new()), gives))
    }

    fn write_control_flow(&mut self, page: &str, action: &Action, blocks: &mut Vec<Block>) -> Result<(), String> {
        let ended = if action.opens_block() { None } else { blocks.pop() };
        ended.iter().for_each(|(start, _)| self.end_block(*start));
        let condition = action.script().map(|(code, frames)| self.evaluate(page, frames, code, ResultType::Truth));
        let (condition, depth) = (condition.transpose()?.unwrap_or_default(), (blocks.len() + 1).to_string());
        let mut at_its_end = None;
        match action {
            Action::Control(ControlAction::If { .. }) => self.write_statement(Snippet::If, &[&condition]),
            Action::Control(ControlAction::ElseIf { .. }) => self.write_statement(Snippet::ElseIf, &[&condition]),
            Action::Control(ControlAction::Else {}) => self.write_statement(Snippet::Else, &[]),
            Action::Control(ControlAction::While { at_least_once: false, .. }) => {
                self.write_statement(Snippet::While, &[&condition])
            }
            Action::Control(ControlAction::While { .. }) => {
                self.write_statement(Snippet::DoWhile, &[]);
                at_its_end = Some(condition);
            }
            Action::Control(ControlAction::Repeat { times }) => {
                let times = self.amount(times)?;
                self.write_statement(Snippet::Repeat, &[&times, &depth]);
            }
            Action::Control(ControlAction::ForEach { list, variable }) => {
                let ((list, _), (variable, _)) = (self.value(list)?, self.value(variable)?);
                self.write_statement(Snippet::ForEach, &[&variable, &list, &depth]);
            }
            _ => {
                match ended.and_then(|(_, condition)| condition) {
                    Some(condition) => self.write_statement(Snippet::Until, &[&condition]),
                    None => self.write_statement(Snippet::End, &[]),
                }
                return Ok(());
            }
        }
        self.depth += 1;
        blocks.push((self.lines.len(), at_its_end));
        Ok(())
    }
}

fn lacks(what: &str) -> String {
    format!("Playwright has no {what}. Change or remove the step.")
}
