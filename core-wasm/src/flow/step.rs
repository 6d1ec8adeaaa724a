//! A step: an action, and the fields that every step may have.

use std::collections::BTreeSet;

use serde::{Serialize, Serializer, ser};
use serde_json::{Map, Value};

use super::{Action, Amount, CheckAction, ControlAction, DialogKind, Effect, Input, InputAction, TabAction, Window};

#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(deny_unknown_fields))]
pub struct Step {
    /// Unique in the flow, and kept through edits: history is filed under it.
    /// A step without one is known by its position.
    #[cfg_attr(feature = "schema", schemars(default))]
    pub id: String,
    /// A remark for readers.
    pub note: Option<String>,
    /// This step's own deadline in milliseconds.
    pub timeout: Option<u64>,
    /// The tab to act in, by the name that an earlier effect gave it. The first tab if left out.
    /// A `navigate` step opens the tab if the name is new.
    pub tab: Option<String>,
    /// The only origin on which its secrets are typed: `/` for the base URL's, or one such as `https://sso.example`.
    pub origin: Option<String>,
    /// On a desktop, the window that must be in front for keys without a target.
    pub window: Option<Window>,
    /// The step is skipped if its target does not turn up.
    #[cfg_attr(feature = "schema", schemars(default))]
    pub optional: bool,
    /// If the step fails, so does the run, but the later steps are still taken.
    #[cfg_attr(feature = "schema", schemars(default))]
    pub soft: bool,
    #[cfg_attr(feature = "schema", schemars(flatten))]
    pub action: Action,
    pub effect: Option<Effect>,
}

impl Step {
    /// The action, its tab, and the answers that it gives.
    pub fn describe(&self) -> String {
        let mut title = self.action.describe();
        if let Some(tab) = &self.tab {
            title += &format!(" in {tab}");
        }
        if let Some(window) = self.window() {
            title += &format!(" ({})", window.name());
        }
        for dialog in self.effect.iter().flat_map(|effect| &effect.dialogs) {
            title += &match (dialog.kind, dialog.accept, &dialog.text) {
                (DialogKind::BeforeUnload, true, _) => ", and leave the page".to_owned(),
                (DialogKind::BeforeUnload, false, _) => ", and stay on the page".to_owned(),
                (_, true, Some(text)) => format!(", and answer {text}"),
                (DialogKind::Alert, ..) | (_, true, None) => ", and press OK".to_owned(),
                (_, false, _) => ", and press Cancel".to_owned(),
            };
        }
        title
    }

    /// The window that its target is in, or that its keys go to.
    pub fn window(&self) -> Option<&Window> {
        self.window.as_ref().or_else(|| self.action.target()?.pixels.as_ref()?.window.as_ref())
    }

    /// The fields that every step may have, whatever its action.
    pub(super) const COMMON_FIELDS: [&str; 10] =
        ["id", "action", "note", "timeout", "tab", "origin", "window", "optional", "soft", "effect"];

    pub fn new(id: String, action: Action) -> Step {
        let (note, timeout, tab, origin, window, effect) = Default::default();
        Step { id, note, timeout, tab, origin, window, optional: false, soft: false, action, effect }
    }

    /// What it types or expects, in a field or in a prompt.
    pub fn inputs(&self) -> impl Iterator<Item = &Input> {
        let prompts = self.effect.iter().flat_map(|effect| &effect.dialogs).flat_map(|dialog| &dialog.text);
        self.action.input().into_iter().chain(prompts)
    }

    /// The secrets that it types or expects, or that it lets the agent type.
    pub fn secrets(&self) -> impl Iterator<Item = &str> {
        let named =
            self.inputs().filter_map(|input| if let Input::Secret { secret } = input { Some(secret) } else { None });
        let offered = match &self.action {
            Action::Control(ControlAction::Do { secrets, .. }) if self.action.needs_the_agent() => &secrets[..],
            _ => &[],
        };
        named.chain(offered).map(String::as_str).chain(self.secrets_in_address())
    }

    /// The secrets that the address of a `navigate` step refers to.
    pub fn secrets_in_address(&self) -> impl Iterator<Item = &str> {
        let url = if let Action::Tab(TabAction::Navigate { url }) = &self.action { url.as_str() } else { "" };
        url.split("${").skip(1).filter_map(|piece| super::secret_in(piece.split_once('}')?.0))
    }

    /// Returns each variable that the step's texts use, as a pair of the field and the variable's name.
    pub fn variables_used(&self) -> Vec<(&'static str, String)> {
        let mut used = Vec::new();
        self.clone().rewrite_texts(&mut |field, text| {
            let _ = super::fill_variables(text, |name| {
                used.push((field, name.to_owned()));
                Ok::<_, ()>(String::new())
            });
        });
        used
    }

    /// Rewrites each text that may hold variables. `rewrite` is told the field that the text is in.
    #[deny(clippy::wildcard_enum_match_arm)]
    pub fn rewrite_texts(&mut self, rewrite: &mut impl FnMut(&'static str, &mut String)) {
        use CheckAction::*;
        use ControlAction::*;
        use InputAction::*;
        use TabAction::*;
        match &mut self.action {
            Action::Tab(Navigate { url }) | Action::Check(AssertUrl { url, .. }) => rewrite("url", url),
            Action::Input(
                Fill { value: Input::Text(text), .. }
                | Type { value: Input::Text(text), .. }
                | TypeText { value: Input::Text(text) },
            )
            | Action::Control(Set { value: Input::Text(text), .. })
            | Action::Check(AssertValue { value: Input::Text(text), .. }) => rewrite("value", text),
            Action::Check(AssertText { text, .. } | AssertVariable { text, .. }) | Action::Control(Log { text }) => {
                rewrite("text", text)
            }
            Action::Control(Do { text, performed, .. }) => {
                [text].into_iter().chain(performed).for_each(|it| rewrite("text", it))
            }
            Action::Input(Click { menu, .. }) => menu.iter_mut().for_each(|text| rewrite("menu", text)),
            Action::Input(PickDate { date, .. }) => rewrite("date", date),
            Action::Input(SetHtml { html, .. }) => rewrite("html", html),
            Action::Check(AssertSelected { label, .. }) => rewrite("label", label),
            Action::Control(Wait { ms: Amount::Text(text) }) => rewrite("ms", text),
            Action::Control(Repeat { times: Amount::Text(text) }) => rewrite("times", text),
            Action::Tab(FindTab { url, title, .. }) => {
                url.iter_mut().for_each(|text| rewrite("url", text));
                title.iter_mut().for_each(|text| rewrite("title", text));
            }
            Action::Check(AssertMatches { attributes, .. }) => {
                attributes.values_mut().for_each(|text| rewrite("attributes", text))
            }
            Action::Check(AssertScreenshot { masks, .. }) => {
                masks.iter_mut().for_each(|mask| mask.rewrite_texts(&mut |text| rewrite("masks", text)))
            }
            Action::Control(Script { frames, .. })
            | Action::Check(AssertScript { frames, .. })
            | Action::Control(If { frames, .. } | ElseIf { frames, .. } | While { frames, .. }) => {
                frames.iter_mut().for_each(|frame| frame.rewrite_texts(&mut |text| rewrite("frames", text)))
            }
            Action::Check(AssertTitle { title, .. }) => rewrite("title", title),
            Action::Input(Select { options, .. }) => {
                let texts = options
                    .iter_mut()
                    .flat_map(|option| option.label.iter_mut().chain(&mut option.value).chain(&mut option.id));
                texts.for_each(|text| rewrite("options", text));
            }
            Action::Control(Call { variables, .. }) => {
                variables.values_mut().for_each(|text| rewrite("variables", text))
            }
            Action::Input(Drag { to, .. }) => to.rewrite_texts(&mut |text| rewrite("to", text)),
            Action::Tab(Reload {} | Back {} | Forward {} | CloseTab {} | SetViewport { .. } | SetNetwork { .. })
            | Action::Input(
                DoubleClick { .. }
                | Hover { .. }
                | MouseDown { .. }
                | MouseUp { .. }
                | MouseOut { .. }
                | Upload { .. }
                | Paste { .. }
                | Type { .. }
                | TypeText { .. }
                | Fill { .. }
                | Check { .. }
                | Press { .. }
                | KeyDown { .. }
                | KeyUp { .. }
                | Scroll { .. }
                | Wheel { .. }
                | Submit { .. },
            )
            | Action::Check(
                Store { .. }
                | AssertValue { .. }
                | AssertChecked { .. }
                | AssertCount { .. }
                | AssertEditable { .. }
                | AssertPresent { .. }
                | AssertVisible { .. }
                | AssertHidden { .. },
            )
            | Action::Control(
                Set { .. } | Wait { .. } | Comment { .. } | Else {} | Repeat { .. } | ForEach { .. } | End {},
            ) => {}
        }
        if let Some(target) = self.action.target_mut() {
            target.rewrite_texts(&mut |text| rewrite("target", text));
        }
        self.window.iter_mut().flat_map(Window::texts_mut).for_each(|text| rewrite("window", text));
        let opened = self.effect.iter_mut().flat_map(|effect| &mut effect.opens_window);
        opened.for_each(|text| rewrite("effect.opensWindow", text));
        for dialog in self.effect.iter_mut().flat_map(|effect| &mut effect.dialogs) {
            rewrite("effect.dialogs", &mut dialog.message);
            if let Some(Input::Text(text)) = &mut dialog.text {
                rewrite("effect.dialogs", text);
            }
        }
    }
}

impl Serialize for Step {
    /// Writes what a person reads first, and the long target last.
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let tagged: Map<String, Value> =
            serde_json::to_value(&self.action).and_then(serde_json::from_value).map_err(ser::Error::custom)?;
        let Some((action, Value::Object(mut fields))) = tagged.into_iter().next() else {
            return Err(ser::Error::custom("an action must have named fields"));
        };
        let (target, to) = (fields.shift_remove("target"), fields.shift_remove("to"));
        let effect = serde_json::to_value(&self.effect).map_err(ser::Error::custom)?;
        let head = [("id", self.id.as_str().into()), ("action", action.into()), ("note", self.note.clone().into())];
        let tail = [
            ("tab", self.tab.clone().into()),
            ("origin", self.origin.clone().into()),
            ("window", serde_json::to_value(&self.window).map_err(ser::Error::custom)?),
            ("optional", self.optional.then_some(true).into()),
            ("soft", self.soft.then_some(true).into()),
            ("timeout", self.timeout.into()),
            ("effect", effect),
            ("target", target.into()),
            ("to", to.into()),
        ];
        let owned = |(key, value): (&str, Value)| (key.to_owned(), value);
        let entries = head.map(owned).into_iter().chain(fields).chain(tail.map(owned));
        serializer.collect_map(entries.filter(|(_, value)| !value.is_null()))
    }
}

/// Hands out step ids that are short, unique, and say nothing of the step's position,
/// so that inserting a step renumbers nothing.
#[derive(Debug, Default)]
pub struct StepIds {
    taken: BTreeSet<String>,
}

impl StepIds {
    /// Starts from existing steps, so that new ids differ from theirs.
    pub fn beside(steps: &[Step]) -> StepIds {
        StepIds { taken: steps.iter().map(|step| step.id.clone()).collect() }
    }

    /// The same actions in the same order get the same ids, so a second import gives the same file.
    pub fn next(&mut self, action: &Action) -> String {
        let mut seed = format!("{}{}", self.taken.len(), action.describe());
        loop {
            let id = format!("s{:05x}", crate::digest(&seed) & 0xf_ffff);
            if self.taken.insert(id.clone()) {
                return id;
            }
            seed.push('+');
        }
    }
}
