//! Runs a standalone agent task as a flow with a single sentence, and turns the steps taken into an ordinary flow.

use surefoot_agent::{Ending, Report};
use surefoot_base::outcome::{Failure, RunResult};
use surefoot_base::settings::ScreenChoice;
use surefoot_core::credentials::names_a_secret;
use surefoot_core::flow::{Action, BrowserOptions, Flow, Step, TabAction, Viewport, escape_variables};
use surefoot_core::recording::{secret_name, with_secrets};
use surefoot_core::words::clip;
use surefoot_driver::{Browser, Tabs};
use surefoot_formats::assign_step_ids;
use surefoot_formats::base_url::Base;
use surefoot_formats::browser_options::{move_credentials, take_credentials};
use url::Url;

use super::progress::OnProgress;
use super::sentences::make_relative;
use super::spec::{AgentControls, RunSpec};
use super::state::{Run, Runner};

#[derive(Clone, Default)]
pub struct Task {
    pub text: String,
    /// The start page. With neither `url` nor `screen`, the first step has to open a page.
    pub url: Option<Url>,
    pub screen: Option<ScreenChoice>,
    pub viewport: Option<Viewport>,
    pub secrets: Vec<String>,
    /// What the flow that is made of the task keeps.
    pub browser_options: BrowserOptions,
}

pub struct TaskResult {
    pub report: Report,
    pub run: RunResult,
    /// The steps that were taken, even if the task failed or was stopped.
    pub flow: Flow,
}

impl Task {
    /// Builds the job that runs this task. `is_open` means that the tab already shows the start page.
    pub fn job(&self, agent_controls: AgentControls, is_open: bool) -> Result<RunSpec, Failure> {
        let sentence = Action::sentence(escape_variables(self.text.trim()), self.secrets.clone());
        let mut flow = self.flow_with_credentials(&[Step::new(String::new(), sentence)]);
        flow.steps.drain(..usize::from(is_open && self.url.is_some()));
        flow.check().map_err(|error| Failure::usage(format!("The task cannot be used: {}", error.problem)))?;
        Ok(RunSpec { agent_controls, ..RunSpec::new(flow, None) })
    }

    /// Builds the flow to save. Credentials in its URLs are replaced with references to secrets.
    pub fn flow(&self, steps: &[Step]) -> Flow {
        let mut flow = self.flow_with_credentials(steps);
        move_credentials(&mut flow);
        let application = flow.base_url.clone().unwrap_or_default();
        for step in &mut flow.steps {
            if let Action::Tab(TabAction::Navigate { url }) = &mut step.action {
                *url = with_secrets(url, |name| secret_name(name, &application, |_| false));
            }
        }
        assign_step_ids(&mut flow);
        flow
    }

    fn flow_with_credentials(&self, steps: &[Step]) -> Flow {
        let (mut url, mut browser_options) = (self.url.clone(), self.browser_options.clone());
        browser_options.http_credentials.extend(url.as_mut().and_then(take_credentials));
        let open = url.map(|url| Action::Tab(TabAction::Navigate { url: escape_variables(url.as_str()) }));
        let mut steps: Vec<Step> =
            open.map(|it| Step::new(String::new(), it)).into_iter().chain(steps.iter().cloned()).collect();
        let first = steps.iter().find_map(|step| {
            if let Action::Tab(TabAction::Navigate { url }) = &step.action { Url::parse(url).ok() } else { None }
        });
        let base_url = first.map(|url| url.origin().ascii_serialization());
        make_relative(&mut steps, &Base { recorded: None, current: base_url.as_ref().and_then(|it| it.parse().ok()) });
        let (screen, viewport) = (self.screen.as_ref().map(ToString::to_string), self.viewport);
        let mut flow = Flow { base_url, screen, viewport, browser_options, steps, ..Flow::new(self.name()) };
        assign_step_ids(&mut flow);
        flow
    }

    /// Derives a flow name from the task's text. It is cut after a word such as "password", because a secret may
    /// follow.
    fn name(&self) -> String {
        let words: Vec<&str> = self.text.split_whitespace().collect();
        let secret = words.iter().position(|word| names_a_secret(word));
        let mut kept = words[..secret.unwrap_or(words.len())].to_vec();
        kept.extend(secret.and_then(|at| words[at].split([':', '=']).next()));
        clip(kept.join(" "), 80)
    }

    fn task_result(&self, run: RunResult, last: Option<(Report, Vec<Step>)>) -> TaskResult {
        let never_began = || (Report::new(Ending::Failed, run.first_failure().cloned()), Vec::new());
        let (report, steps) = last.unwrap_or_else(never_began);
        TaskResult { flow: self.flow(&steps), report, run }
    }
}

impl Runner {
    /// Performs the task in a fresh browser context, or on a screen with no browser. `job` comes from `Task::job`.
    pub async fn perform(
        &self,
        browser: Option<&Browser>,
        task: &Task,
        job: &RunSpec,
        on_progress: OnProgress<'_>,
    ) -> TaskResult {
        let ended = self.run_fresh(browser, Run::new(job, on_progress, false)).await;
        task.task_result(ended.result, ended.last_task_result)
    }

    pub async fn perform_in_tab(
        &self,
        tabs: &Tabs,
        task: &Task,
        job: &RunSpec,
        on_progress: OnProgress<'_>,
    ) -> TaskResult {
        let ended = self.run_in(tabs, Run::new(job, on_progress, false)).await;
        task.task_result(ended.result, ended.last_task_result)
    }
}
