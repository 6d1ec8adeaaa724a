//! The tools that the agent and MCP clients call. They act through the replay's step executor, record each action as a
//! flow step, and enforce every safety rule. Both the model and the page are treated as untrusted.

mod aim;
mod arguments;
mod checking;
mod fault;
mod gate;
mod glass;
mod moving;
mod numbers;
mod observe;
mod pointing;
mod reading;
pub mod registry;
mod relevance;
mod risk;
mod survey;
mod take;
mod traffic;
mod typing;
mod watch;

use std::cell::RefCell;
use std::path::Path;
use std::sync::Arc;

use serde_json::{Map, Value, json};
use surefoot_core::flow::{Action, Step};
use surefoot_core::geometry::Point;
use surefoot_core::outline::Nature;

pub use arguments::Arguments;
pub use fault::{Code, Fault};
pub use gate::{About, Answer, Person, Question, Rules, parse_origin};
pub use observe::{Look, Observation};
pub use risk::Class;

use crate::browser::{Document, Tab};
use crate::desktop::Screen;
use crate::models::shrink::Limits;
use crate::outcome::StepResult;
use crate::replay::{Replay, Sentence};
use gate::Gate;
use numbers::Numbers;
use registry::{Id, Tool};
use watch::{Ledger, Watch};

pub struct Workbench<'w, 'a> {
    /// The recorded steps. They have no ids yet, and their URLs are absolute.
    pub steps: Vec<Step>,
    /// The results of the steps that the caller has not yet collected.
    pub results: Vec<StepResult>,
    pub look: Look,
    replay: &'w mut Replay<'a>,
    gate: &'w Gate,
    ledger: &'w RefCell<Ledger>,
    output: &'w Path,
    /// The names of the secrets that may be typed.
    secrets: &'w [String],
    /// The screen that the tools act on, or `None` if they act on a browser tab.
    screen: Option<Arc<Screen>>,
    /// The tab in use. The first has no name.
    tab_name: Option<String>,
    first_url: String,
    /// The frame selected with `switch_to_frame`, as the call wrote it.
    frame: Option<String>,
    numbers: Numbers,
    /// The factors that convert a model's coordinates to viewport coordinates.
    scale: Point,
    /// `Some` if the last input went to a screen or canvas. The inner value is the focused field, if that is known.
    pixel_focus: Option<Option<Nature>>,
    /// The index of the step to which later effects, such as dialogs and downloads, are attributed.
    last_action: Option<usize>,
    /// How many tabs and how many downloads have already been handled.
    counts: (usize, usize),
    /// `Some` once the user has solved a CAPTCHA. The inner value is the page's document, or `None` on a screen.
    solved: Option<Option<Document>>,
    /// Messages for the model, which go out with the next tool result or observation.
    notices: Vec<String>,
    steps_left: usize,
}

/// Sets up the tools for a plain-language step (`sentence`) and runs `work` with them. Meanwhile the page's dialogs,
/// requests and navigations are intercepted and checked for approval.
pub async fn with_workbench<'a, T>(
    replay: &mut Replay<'a>,
    sentence: &Sentence<'_>,
    (rules, person): (&Rules, Option<Person>),
    work: impl AsyncFnOnce(&mut Workbench<'_, 'a>) -> T,
) -> T {
    let (gate, ledger) = (Gate::new(rules, person), RefCell::default());
    let (tabs, secrets, folder) = (replay.tabs(), replay.secrets(), replay.options().folder);
    let mut bench = Workbench {
        look: Look { limits: Some(Limits::USUAL), is_in_thousandths: false, task: String::new(), favoured: Vec::new() },
        steps_left: replay.options().settings.agent.max_steps,
        output: rules.output.as_deref().unwrap_or(folder),
        tab_name: sentence.written.tab.clone(),
        pixel_focus: sentence.is_on_pixels.then_some(None),
        counts: tabs.map(|tabs| tabs.counts()).unwrap_or_default(),
        screen: sentence.screen.clone(),
        secrets: sentence.secrets,
        scale: Point { x: 1.0, y: 1.0 },
        gate: &gate,
        ledger: &ledger,
        numbers: Numbers::default(),
        first_url: String::new(),
        steps: Vec::new(),
        results: Vec::new(),
        notices: Vec::new(),
        frame: None,
        last_action: None,
        solved: None,
        replay,
    };
    bench.first_url = bench.tab().map(Tab::url).unwrap_or_default();
    gate.allow_origin_of(&bench.first_url);
    bench.replay.base().current.iter().for_each(|base| gate.allow_origin_of(base.as_str()));
    match tabs {
        Some(tabs) => Watch { gate: &gate, ledger: &ledger, secrets }.over(tabs, work(&mut bench)).await,
        None => work(&mut bench).await,
    }
}

impl Workbench<'_, '_> {
    /// Calls a tool, counting it against the task's step limit. If the tool changes the page, it is up to the caller to
    /// show the model the new page.
    pub async fn call(&mut self, name: &str, given: &Map<String, Value>) -> Result<Value, Fault> {
        let used_up =
            || Fault::new(Code::StepLimit, "The task has taken all its steps.", "The user can raise --max-steps.");
        self.steps_left = self.steps_left.checked_sub(1).ok_or_else(used_up)?;
        self.call_for_free(name, given).await
    }

    /// Calls a tool without counting it against the step limit, for calls that Surefoot makes itself.
    pub async fn call_for_free(&mut self, name: &str, given: &Map<String, Value>) -> Result<Value, Fault> {
        let tool = registry::find(name)?;
        let arguments = Arguments::read(&tool.parameters(), given)?;
        self.catch_up().await;
        if tool.changes_the_page {
            self.gate.begin_action();
            let (dismisses, answer) =
                (arguments.text("dialog") == Some("dismiss"), arguments.text("answer").map(str::to_owned));
            let typed = std::mem::take(&mut self.ledger.borrow_mut().typed);
            *self.ledger.borrow_mut() = Ledger { dismisses, answer, typed, ..Ledger::default() };
            self.last_action = None;
        }
        let reply = Box::pin(self.carry_out(tool, &arguments)).await;
        let secrets = self.replay.secrets();
        let mut reply =
            reply.map_err(|it| Fault::new(it.code, secrets.redact(&it.message), secrets.redact(&it.hint)))?;
        if !self.notices.is_empty() {
            reply["notices"] = std::mem::take(&mut self.notices).into();
        }
        Ok(reply)
    }

    pub fn has_steps_left(&self) -> bool {
        self.steps_left > 0
    }

    pub fn is_a_screen(&self) -> bool {
        self.screen.is_some()
    }

    pub fn secret_names(&self) -> &[String] {
        self.secrets
    }

    pub fn url(&self) -> Option<String> {
        self.tab().ok().map(|tab| self.replay.secrets().redact(&tab.url()))
    }

    async fn carry_out(&mut self, tool: &Tool, arguments: &Arguments) -> Result<Value, Fault> {
        let number = |name| arguments.number(name).unwrap_or_default();
        match tool.id {
            Id::WaitForLoad => self.wait_for_load(arguments).await,
            Id::WaitForSelector => self.wait_for_selector(arguments).await,
            Id::WaitForText => self.wait_for_text(arguments).await,
            Id::WaitForUrl => self.wait_for_url(arguments).await,
            Id::Sleep => self.sleep(number("ms")).await,
            Id::Navigate => self.navigate(arguments.given("url")).await,
            Id::GoBack => self.travel(Action::Back {}).await,
            Id::GoForward => self.travel(Action::Forward {}).await,
            Id::Reload => self.travel(Action::Reload {}).await,
            Id::Tree | Id::FrameContent => self.tree(arguments).await,
            Id::FindElements => self.find_elements(arguments).await,
            Id::PageText => self.page_text(arguments).await,
            Id::ListFrames => self.list_frames().await,
            Id::SwitchToFrame => self.switch_to_frame(arguments).await,
            Id::SwitchToTab => self.switch_to_tab(number("tab")),
            Id::Click => self.click(arguments).await,
            Id::TypeText => self.type_text(arguments).await,
            Id::Scroll => self.scroll(arguments).await,
            Id::Hover => self.hover(arguments).await,
            Id::Drag => self.drag(arguments).await,
            Id::SelectOption => self.select_option(arguments).await,
            Id::PressKey => self.press_key(arguments).await,
            Id::Screenshot => Ok(json!({})),
            Id::SaveScreenshot => self.save_screenshot(arguments.given("path")).await,
            Id::ViewportInfo => self.viewport_info().await,
            Id::Assert => self.assert(arguments).await,
            Id::Done => Ok(json!({ "success": arguments.is_on("success"), "summary": arguments.given("summary") })),
        }
    }

    fn tab(&self) -> Result<&Tab, Fault> {
        let no_page =
            || Fault::new(Code::BadArguments, "This is a screen, with no page behind it.", "Use clicks and keys.");
        let tabs = self.replay.tabs().filter(|_| self.screen.is_none()).ok_or_else(no_page)?;
        let named = self.replay.named_tabs().find(|(name, _)| Some(*name) == self.tab_name.as_ref());
        Ok(named.map_or(tabs.first(), |(_, tab)| tab))
    }
}
