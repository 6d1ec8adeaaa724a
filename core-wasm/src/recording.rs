//! Folds what the page and the browser report into the few steps that a person would have written.

use serde::{Deserialize, Serialize};
use url::Url;

use crate::flow::escape_variables;
use crate::flow::{Action, Effect, Flow, Input, Modifier, MouseButton, SelectOption, Step, StepIds, Viewport};
use crate::geometry::Point;
use crate::target::Target;

/// A navigation that the page starts this soon after an action is taken for that action's effect.
const EFFECT_WINDOW_MS: f64 = 3000.0;

/// One thing that happened in a recorded tab. Times are milliseconds since the Unix epoch.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum Event {
    /// Recording began on this page.
    Started { url: String, viewport: Viewport },
    /// The page core saw the user act, inside these frames.
    Observed { frames: Vec<Target>, observation: Box<Observation> },
    /// The top frame arrived at a URL, in a new document or the same one.
    /// `time` is when the navigation began, so that a slow server changes nothing.
    Navigated { url: String, cause: Cause, time: f64 },
}

/// What started a navigation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Cause {
    /// A link, a form or a script.
    Page,
    /// The address bar or a bookmark.
    Address,
    Reload,
    /// The back or forward button.
    History,
}

/// What the page core reports. It holds no secret.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Observation {
    pub gesture: Gesture,
    pub target: Option<Target>,
    /// Tells one element from another within a recording. Zero is the page itself.
    pub element: u32,
    pub time: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Gesture {
    Click {
        button: MouseButton,
        modifiers: Vec<Modifier>,
        position: Option<Point>,
    },
    /// The last two clicks were a pair.
    DoubleClick,
    /// The field now holds this.
    Fill(String),
    /// The password field now holds something with this salted digest.
    FillSecret(u32),
    Select(Vec<SelectOption>),
    Check(bool),
    Press(String),
    Scroll(Point),
    Submit,
}

/// A recording under way.
#[derive(Debug, Default)]
pub struct Recording {
    entries: Vec<Entry>,
    base: Option<Url>,
    viewport: Option<Viewport>,
    /// The addresses behind and ahead, to tell back from forward.
    history: Vec<String>,
    position: usize,
    ids: StepIds,
}

#[derive(Debug)]
struct Entry {
    step: Step,
    element: Option<u32>,
    secret_digest: Option<u32>,
    time: f64,
}

impl Recording {
    pub fn add(&mut self, event: Event) {
        match event {
            Event::Started { url, viewport } => {
                self.viewport = Some(viewport);
                self.navigated(url, Cause::Address, 0.0);
            }
            Event::Observed { frames, observation } => self.observed(frames, *observation),
            Event::Navigated { url, cause, time } => self.navigated(url, cause, time),
        }
    }

    /// The flow so far. Later events may still change its last steps.
    pub fn to_flow(&self, name: &str) -> Flow {
        // One password typed twice is one secret; two passwords with one label are two.
        let mut secrets: Vec<(u32, String)> = Vec::new();
        let steps = self.entries.iter().map(|entry| {
            let mut step = entry.step.clone();
            if let (Some(digest), Action::Fill { value, target }) = (entry.secret_digest, &mut step.action) {
                let known = secrets.iter().find(|(known, _)| *known == digest).map(|(_, name)| name.clone());
                let name = known.unwrap_or_else(|| secret_name(target, &secrets));
                secrets.push((digest, name.clone()));
                *value = Input::Secret { secret: name };
            }
            step
        });
        Flow {
            base_url: self.base.as_ref().map(|base| base.origin().ascii_serialization()),
            viewport: self.viewport,
            steps: steps.collect(),
            ..Flow::new(name)
        }
    }

    fn observed(&mut self, frames: Vec<Target>, observation: Observation) {
        let Observation { gesture, target, element, time } = observation;
        let in_frame = !frames.is_empty();
        let target = target.map(|target| Target { frames: frames.clone(), ..target }.escaped());
        let secret_digest = if let Gesture::FillSecret(digest) = gesture { Some(digest) } else { None };
        let action = match (gesture, target) {
            (Gesture::Press(key), target) => Action::Press { key, target },
            (Gesture::Scroll(Point { x, y }), None) if in_frame => {
                let root =
                    Target { selectors: vec![crate::selector::Selector::css(":root")], frames, ..Target::default() };
                Action::Scroll { x, y, target: Some(root.escaped()) }
            }
            (Gesture::Scroll(Point { x, y }), target) => Action::Scroll { x, y, target },
            (_, None) => return,
            (Gesture::Click { button, modifiers, position }, Some(target)) => {
                Action::Click { button, modifiers, position, target }
            }
            (Gesture::DoubleClick, Some(target)) => Action::DoubleClick { position: None, target },
            (Gesture::Fill(text), Some(target)) => Action::Fill { value: Input::Text(escape_variables(&text)), target },
            (Gesture::FillSecret(_), Some(target)) => Action::Fill { value: Input::Text(String::new()), target },
            (Gesture::Select(options), Some(target)) => {
                let escaped = |text: Option<String>| text.as_deref().map(escape_variables);
                let options = options
                    .into_iter()
                    .map(|SelectOption { label, value }| SelectOption { label: escaped(label), value: escaped(value) });
                Action::Select { options: options.collect(), target }
            }
            (Gesture::Check(checked), Some(target)) => Action::Check { checked, target },
            (Gesture::Submit, Some(target)) => Action::Submit { target },
        };
        let mut taken = 0;
        let mut step = Step::new(self.ids.next(&action), action);
        while let Some(last) =
            self.entries.pop_if(|last| last.element == Some(element) && replaces(&step.action, &last.step))
        {
            step = merged(last.step, step.action);
            // A double click takes the place of two clicks and no more.
            taken += 1;
            if taken == 2 && matches!(step.action, Action::DoubleClick { .. }) {
                break;
            }
        }
        self.entries.push(Entry { step, element: Some(element), secret_digest, time });
    }

    fn navigated(&mut self, url: String, cause: Cause, time: f64) {
        let Some(parsed) = Url::parse(&url).ok().filter(|url| matches!(url.scheme(), "http" | "https" | "file")) else {
            return;
        };
        if self.base.is_none() && parsed.origin().is_tuple() {
            self.base = Some(parsed.clone());
        }
        let action = match cause {
            // With no page before it, nothing on a page can have caused it.
            Cause::Page if !self.entries.is_empty() => return self.note_effect(url, parsed, time),
            Cause::Reload if !self.entries.is_empty() => Action::Reload {},
            Cause::History if self.position > 0 && self.history[self.position - 1] == url => {
                self.position -= 1;
                Action::Back {}
            }
            Cause::History if self.history.get(self.position + 1) == Some(&url) => {
                self.position += 1;
                Action::Forward {}
            }
            _ => {
                self.visit(url);
                Action::Navigate { url: escape_variables(&self.relative(parsed)) }
            }
        };
        let step = Step::new(self.ids.next(&action), action);
        self.entries.push(Entry { step, element: None, secret_digest: None, time });
    }

    fn note_effect(&mut self, url: String, mut parsed: Url, time: f64) {
        if self.history.get(self.position) != Some(&url) {
            self.visit(url);
        }
        // A query holds what was typed and session tokens, and neither identifies a page.
        parsed.set_query(None);
        let route = parsed.fragment().filter(|route| route.starts_with(['/', '!']));
        let route = route.and_then(|route| route.split('?').next()).map(str::to_owned);
        parsed.set_fragment(route.as_deref());
        let address = self.relative(parsed);

        let can_navigate = |entry: &&mut Entry| {
            entry.element.is_some() && !matches!(entry.step.action, Action::Scroll { .. }) && entry.time <= time + 50.0
        };
        if let Some(cause) = self.entries.iter_mut().rfind(can_navigate)
            && time - cause.time <= EFFECT_WINDOW_MS
        {
            cause.step.effect = Some(Effect { navigates: Some(address), ..Effect::default() });
        }
    }

    fn visit(&mut self, url: String) {
        self.history.truncate(self.position + 1);
        self.history.push(url);
        self.position = self.history.len() - 1;
    }

    fn relative(&self, mut url: Url) -> String {
        // These fail only for URLs that cannot hold credentials.
        let _ = (url.set_username(""), url.set_password(None));
        match &self.base {
            Some(base) if base.origin() == url.origin() && !url.path().starts_with("//") => {
                url[url::Position::BeforePath..].to_owned()
            }
            _ => url.into(),
        }
    }
}

/// Whether `action` takes the place of the step before it on the same element.
fn replaces(action: &Action, last: &Step) -> bool {
    let is_plain_click =
        matches!(&last.action, Action::Click { button: MouseButton::Left, modifiers, .. } if modifiers.is_empty());
    match (action, &last.action) {
        (Action::Fill { .. }, Action::Fill { .. }) | (Action::Scroll { .. }, Action::Scroll { .. }) => true,
        (Action::Select { .. }, Action::Select { .. }) => last.effect.is_none(),
        // A fill focuses its field itself.
        (Action::Fill { .. }, Action::DoubleClick { .. }) => true,
        (Action::Fill { .. }, _) => is_plain_click && last.effect.is_none(),
        (Action::DoubleClick { .. }, _) => is_plain_click,
        _ => false,
    }
}

/// The earlier step keeps its id and its target, which shows the element before it was touched.
fn merged(mut earlier: Step, mut action: Action) -> Step {
    if let (Some(first), Some(target)) = (earlier.action.target_mut(), action.target_mut()) {
        std::mem::swap(first, target);
    }
    if let (Action::Click { position: first, .. }, Action::DoubleClick { position, .. }) =
        (&earlier.action, &mut action)
    {
        *position = *first;
    }
    Step { action, ..earlier }
}

/// Such as `PASSWORD`, or `PASSWORD_2` if that is taken.
fn secret_name(target: &Target, taken: &[(u32, String)]) -> String {
    let wording = target.fingerprint.as_ref().map_or("", |fingerprint| fingerprint.wording());
    let words: Vec<&str> =
        wording.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let is_usable = wording.is_ascii() && (1..=3).contains(&words.len());
    let stem = if is_usable { words.join("_").to_uppercase() } else { "PASSWORD".to_owned() };
    let numbered = (2..).map(|number| format!("{stem}_{number}"));
    let mut names = std::iter::once(stem.clone()).chain(numbered);
    names.find(|name| taken.iter().all(|(_, other)| other != name)).unwrap_or_default()
}
