//! Exports the code that handles a step's effects: dialogs, new tabs, downloads and navigations.

use surefoot_core::flow::{Action, Dialog, DialogKind, Step, TabAction};
use surefoot_core::words::has_digit;

use super::checks::escape_regex;
use super::language::{Snippet, capital, snake};
use super::writer::Writer;
use crate::export::output::quoted;

type Body<'w, 'a> = &'w dyn Fn(&mut Writer<'a>) -> Result<(), String>;

impl<'a> Writer<'a> {
    /// Writes the code of `act`, surrounded by the listeners, waits and assertions that the step's effects need.
    pub fn with_effects(&mut self, page: &str, step: &Step, act: Body<'_, 'a>) -> Result<(), String> {
        let effect = step.effect.clone().unwrap_or_default();
        let messages = self.answer(page, &effect.dialogs)?;
        let downloading = |writer: &mut Self| {
            if effect.downloads.is_none() {
                return act(writer);
            }
            let download = writer.listen(page, "download", "download", act)?;
            writer.run(&download, "Download", "path", Vec::new(), Vec::new());
            Ok(())
        };
        match &effect.opens_tab {
            Some(name) => {
                let tab = self.listen(&self.language.member(page, "context"), "page", "tab", downloading)?;
                self.name_tab(name, &tab);
            }
            None => downloading(self)?,
        }
        for (index, dialog) in effect.dialogs.iter().enumerate().filter(|(_, dialog)| dialog.exact) {
            let (actual, expected) =
                (self.phrase(Snippet::Message, &[&messages, &index.to_string()]), self.text(&dialog.message)?);
            self.write_statement(Snippet::AssertEqual, &[&actual, &expected]);
        }
        let is_in_a_frame = step.action.target().is_some_and(|target| !target.frames.is_empty());
        match effect.navigates.filter(|_| !is_in_a_frame && !effect.closes_tab).map(|address| self.pattern_of(&address))
        {
            Some(Some(pattern)) => self.run(page, "Page", "waitForURL", vec![pattern], Vec::new()),
            Some(None) => self.run(page, "Page", "waitForLoadState", Vec::new(), Vec::new()),
            None => {}
        }
        Ok(())
    }

    /// Writes the code of `act` with a listener for `event` on `on`, and returns an expression for the event's value.
    pub fn listen(
        &mut self,
        on: &str,
        event: &str,
        name: &str,
        act: impl Fn(&mut Self) -> Result<(), String>,
    ) -> Result<String, String> {
        let (outer, depth) = (std::mem::take(&mut self.lines), std::mem::take(&mut self.depth));
        let acted = act(self);
        let (body, name) = (std::mem::replace(&mut self.lines, outer).join("\n"), self.new_name(name));
        self.depth = depth;
        self.write_statement(
            Snippet::Listen,
            &[on, &event.to_lowercase(), &capital(event), &snake(event), &name, &body],
        );
        acted.map(|()| self.phrase(Snippet::Heard, &[&name]))
    }

    pub fn name_tab(&mut self, name: &str, code: &str) {
        let opens = |step: &&Step| {
            step.effect.as_ref().is_some_and(|effect| effect.opens_tab.as_deref() == Some(name))
                || matches!(&step.action, Action::Tab(TabAction::FindTab { name: own, .. }) if own == name)
        };
        let is_hoisted = self.depth > 0 || self.flat.steps.iter().map(|placed| &placed.step).filter(opens).count() > 1;
        let own = self.tabs.get(name).cloned().unwrap_or_else(|| {
            let own = self.new_name(name);
            if is_hoisted {
                self.hoist(&own, Snippet::PageType);
            }
            own
        });
        self.assign(
            &own,
            code.strip_prefix("(await").and_then(|_| code.get(1..code.len() - 1)).unwrap_or(code),
            Snippet::PageType,
            is_hoisted,
        );
        self.tabs.insert(name.to_owned(), own);
    }

    /// Writes the code that answers the dialogs. Returns the name of the variable that collects their messages, or an
    /// empty string if no message is asserted.
    fn answer(&mut self, page: &str, dialogs: &[Dialog]) -> Result<String, String> {
        // Playwright accepts `beforeunload` dialogs by default, so those need no handler.
        let dialogs: Vec<_> =
            dialogs.iter().filter(|dialog| dialog.kind != DialogKind::BeforeUnload || !dialog.accept).collect();
        let mut texts = Vec::new();
        for dialog in &dialogs {
            texts.push(dialog.text.as_ref().filter(|_| dialog.accept).map(|text| self.input(text)).transpose()?);
        }
        let is_checked = dialogs.iter().any(|dialog| dialog.exact);
        match dialogs.as_slice() {
            [] => {}
            [only] if !is_checked && !self.language.phrase(Snippet::OnceDialog).is_empty() => {
                let method = if only.accept { "accept" } else { "dismiss" };
                let answer = self.narrow("dialog", "Dialog", method, texts.into_iter().flatten().collect(), Vec::new());
                self.write_statement(Snippet::OnceDialog, &[page, &answer]);
            }
            _ => {
                let answers: Vec<_> = dialogs
                    .iter()
                    .zip(texts)
                    .map(|(dialog, text)| text.unwrap_or_else(|| self.bool_literal(dialog.accept)))
                    .collect();
                let call = self.phrase(Snippet::AnswerDialogs, &[page, &answers.join(", ")]);
                if is_checked {
                    let messages = self.new_name("messages");
                    self.assign(&messages, &call, Snippet::ListType, false);
                    return Ok(messages);
                }
                self.write_statement(Snippet::Do, &[&call]);
            }
        }
        Ok(String::new())
    }

    /// Returns a regular expression for the URL's path. A segment with a digit may be a record id, so it matches
    /// anything.
    fn pattern_of(&mut self, address: &str) -> Option<String> {
        let url = self.flat.base.resolve(address).ok().filter(|_| !address.is_empty() && !address.contains("${"))?;
        let part = |part| if has_digit(part) || part == "*" { "[^/]+".to_owned() } else { escape_regex(part) };
        let path: Vec<_> = url.path().trim_end_matches('/').split('/').map(part).collect();
        Some(self.phrase(Snippet::Pattern, &[&quoted(&format!("//[^/]+{}/?([?#]|$)", path.join("/")))]))
    }
}
