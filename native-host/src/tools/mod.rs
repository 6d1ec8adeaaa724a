//! The tools that the agent and MCP clients work with. They act through the step executor, keep each step as a
//! recording would, and enforce every safety rule. Nothing here trusts a model or a page.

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
    /// What was done, fit for a flow but for ids. Addresses are whole.
    pub steps: Vec<Step>,
    /// How each step went, until the caller takes it away.
    pub results: Vec<StepResult>,
    pub look: Look,
    replay: &'w mut Replay<'a>,
    gate: &'w Gate,
    ledger: &'w RefCell<Ledger>,
    output: &'w Path,
    /// The names of those that may be typed.
    secrets: &'w [String],
    /// Where the work is done, if not in a tab.
    screen: Option<Arc<Screen>>,
    /// The tab in use. The first has no name.
    tab_name: Option<String>,
    first_url: String,
    /// The frame that was switched to, as it was named.
    frame: Option<String>,
    numbers: Numbers,
    /// From a model's points to those of the viewport.
    scale: Point,
    /// Present if the last input went to pixels, with the field that then has the focus if that is known.
    pixel_focus: Option<Option<Nature>>,
    /// The step that caused whatever happens next.
    last_action: Option<usize>,
    /// How many tabs and downloads have been noted.
    counts: (usize, usize),
    /// The page, or the screen, whose CAPTCHA the user has solved.
    solved: Option<Option<Document>>,
    /// What the model has yet to be told.
    notices: Vec<String>,
    steps_left: usize,
}

/// Sets the tools up where a sentence is due. For as long as `work` runs, the page is watched.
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
    /// One step of a task. The caller shows the page afterwards where the tool changes it.
    pub async fn call(&mut self, name: &str, given: &Map<String, Value>) -> Result<Value, Fault> {
        let used_up =
            || Fault::new(Code::StepLimit, "The task has taken all its steps.", "The user can raise --max-steps.");
        self.steps_left = self.steps_left.checked_sub(1).ok_or_else(used_up)?;
        self.call_for_free(name, given).await
    }

    /// For a call of our own.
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
