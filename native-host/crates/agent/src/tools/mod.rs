//! The tools that the agent and MCP clients call. They act through the replay's step executor, record each action as a
//! flow step, and enforce every safety rule. Both the model and the page are treated as untrusted.

mod arguments;
mod checking;
mod fault;
mod gate;
mod listing;
mod navigation;
mod numbers;
mod observe;
mod pixel_view;
mod pointing;
mod reading;
pub mod registry;
mod relevance;
mod risk;
mod run_step;
mod survey;
mod targeting;
mod traffic;
mod typing;
mod watch;
mod workbench;

use std::cell::RefCell;

use serde_json::{Map, Value, json};
use surefoot_core::flow::{Action, TabAction};
use surefoot_core::geometry::Point;
use surefoot_driver::Tab;
use surefoot_engine::replay::{Replay, Sentence};
use surefoot_models::shrink::Limits;

pub use arguments::Arguments;
pub use fault::{Code, Fault};
pub use gate::{About, Answer, Person, Question, Rules, parse_origin};
pub use observe::Observation;
pub use risk::Class;
pub use workbench::{ObserveOptions, Workbench};

use gate::ApprovalGate;
use numbers::Numbers;
use registry::{Id, Tool};
use watch::{ActionState, Watch};

/// Sets up the tools for a plain-language step (`sentence`) and runs `work` with them. Meanwhile the page's dialogs,
/// requests and navigations are intercepted and checked for approval.
pub async fn with_workbench<'a, T>(
    replay: &mut Replay<'a>,
    sentence: &Sentence<'_>,
    (rules, person): (&Rules, Option<Person>),
    work: impl AsyncFnOnce(&mut Workbench<'_, 'a>) -> T,
) -> T {
    let (gate, ledger) = (ApprovalGate::new(rules, person), RefCell::default());
    let (tabs, secrets, folder) = (replay.tabs(), replay.secrets(), replay.options().folder);
    let mut bench = Workbench {
        look: ObserveOptions {
            limits: Some(Limits::USUAL),
            is_in_thousandths: false,
            task: String::new(),
            favoured: Vec::new(),
        },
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
        self.call_uncounted(name, given).await
    }

    /// Calls a tool without counting it against the step limit, for calls that Surefoot makes itself.
    pub async fn call_uncounted(&mut self, name: &str, given: &Map<String, Value>) -> Result<Value, Fault> {
        let tool = registry::find(name)?;
        let arguments = Arguments::read(&tool.parameters(), given)?;
        self.catch_up().await;
        if tool.changes_the_page {
            self.gate.begin_action();
            let (dismisses, answer) =
                (arguments.text("dialog") == Some("dismiss"), arguments.text("answer").map(str::to_owned));
            let typed = std::mem::take(&mut self.ledger.borrow_mut().typed);
            *self.ledger.borrow_mut() = ActionState { dismisses, answer, typed, ..ActionState::default() };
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
            Id::GoBack => self.travel(Action::Tab(TabAction::Back {})).await,
            Id::GoForward => self.travel(Action::Tab(TabAction::Forward {})).await,
            Id::Reload => self.travel(Action::Tab(TabAction::Reload {})).await,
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
