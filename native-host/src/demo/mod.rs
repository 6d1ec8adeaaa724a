//! The demo: one recorded flow, replayed on four versions of a bundled application.

mod app;

use std::time::Duration;

use surefoot_base::files;
use surefoot_base::outcome::{Failure, RunResult, Status};
use surefoot_base::settings::{Screenshots, Settings, Storage};
use surefoot_core::fingerprint::DEFAULT_THRESHOLD;
use surefoot_core::flow::Flow;
use surefoot_driver::Browser;
use surefoot_engine::replay::HealReuse;
use surefoot_runner::runs::{OnProgress, RunSpec, Runner};

pub use app::{App, EMAIL, PASSWORD, Version};

/// The demo's flow. Its fingerprints were learnt against `surefoot demo --serve original`.
const FLOW: &str = include_str!("orders.flow.json");

/// The name of the password's secret. A more common name could collide with one of the user's own secrets.
const SECRET: &str = "ORDER_DESK_DEMO";

/// The id of the step that must fail where the button is missing or repurposed.
const APPROVE: &str = "approve";

/// The timeout of the step that is expected to fail, so that the user does not wait for the full default.
const SHORT_DEADLINE_MS: u64 = 3000;

const ALL_EXPECTED_EVENTS: &[&str] =
    &["signed in", "approved SO-1042", "saved SO-1045 for Quayside Hotel (12 × Oak shelf, express)"];

/// One scenario of the demo: a replay on one version of the application, and its expected result.
pub struct Scenario {
    pub title: &'static str,
    pub story: &'static str,
    version: Version,
    status: Status,
    /// What the application's server must have seen, and no more.
    events: &'static [&'static str],
}

pub const SCENARIOS: [Scenario; 4] = [
    Scenario {
        title: "As recorded",
        story: "A clerk signs in to Order Desk, approves order SO-1042 and enters a new order.",
        version: Version::Original,
        status: Status::Passed,
        events: ALL_EXPECTED_EVENTS,
    },
    Scenario {
        title: "After a redesign",
        story: "The ids, classes, layout and much of the wording are new, and the rows are in reverse.\n\
                \"Approve\" now says \"Sign off\". Surefoot holds its request, sees that it is the recorded one, and\n\
                lets it go. That proves the heal.",
        version: Version::Redesign,
        status: Status::Healed,
        events: ALL_EXPECTED_EVENTS,
    },
    Scenario {
        title: "With a button repurposed",
        story: "The same redesign, but \"Sign off\" now rejects the order. Nothing on the page shows that.\n\
                The right outcome is a failed step, and a request that never reaches the server.",
        version: Version::Repurposed,
        status: Status::Failed,
        events: &["signed in"],
    },
    Scenario {
        title: "With a control removed",
        story: "SO-1042 is on hold and has no Approve button. SO-1043 took its place, so the recorded position\n\
                leads to a button that looks the same. The right outcome is a failed step and no click.",
        version: Version::Removed,
        status: Status::Failed,
        events: &["signed in"],
    },
];

/// The result of one scenario.
pub struct ScenarioResult {
    pub run: RunResult,
    /// What the application's server saw.
    pub events: Vec<String>,
    /// How the result differed from the expected one, if it did.
    pub shortfall: Option<Failure>,
}

impl Scenario {
    /// Runs the scenario. The user's settings that affect a replay are overridden, so that the demo behaves the same
    /// for everyone and calls no model.
    pub async fn play(
        &self,
        browser: &Browser,
        settings: &Settings,
        on_progress: OnProgress<'_>,
    ) -> Result<ScenarioResult, Failure> {
        let app = App::start(self.version, 0).await?;
        let mut runner = Runner::new(Settings {
            base_url: Some(app.url.clone()),
            timeout: Duration::from_secs(15),
            screenshots: Screenshots::All,
            test_id_attributes: Vec::new(),
            threshold: DEFAULT_THRESHOLD,
            embeddings: false,
            viewport: None,
            locale: None,
            timezone: None,
            screen: None,
            dismiss: Vec::new(),
            slow_mo: Duration::ZERO,
            storage: Storage::default(),
            text: None,
            vision: None,
            ..settings.clone()
        })
        .await?;
        // Ignore remembered heals, so that every demo shows the healing from scratch.
        runner.recall = HealReuse::Nothing;
        // All scenarios use the same file, so that a heal's report can show the control's screenshot from the first
        // one.
        let file = settings.home.join("demo/orders.flow.json");
        files::write_atomically(&file, FLOW.as_bytes())?;
        let secrets = [(SECRET.to_owned(), PASSWORD.to_owned())].into();
        let job = RunSpec { secrets, ..RunSpec::new(self.flow()?, Some(file)) };
        let run = runner.run(Some(browser), &job, on_progress).await;
        let events = app.events();
        Ok(ScenarioResult { shortfall: self.shortfall(&run, &events), run, events })
    }

    fn flow(&self) -> Result<Flow, Failure> {
        let mut flow = Flow::parse(FLOW).map_err(|error| Failure::usage(format!("The bundled flow: {error}")))?;
        flow.name = format!("{}: {}", flow.name, self.title.to_lowercase());
        for step in flow.steps.iter_mut().filter(|step| self.status == Status::Failed && step.id == APPROVE) {
            step.timeout = Some(SHORT_DEADLINE_MS);
        }
        Ok(flow)
    }

    fn shortfall(&self, run: &RunResult, events: &[String]) -> Option<Failure> {
        let failed_step = run.steps.iter().find(|step| step.status == Status::Failed);
        let problem = if events != self.events {
            format!("the application should have seen just this: {}", self.events.join("; "))
        } else if run.status != self.status {
            format!("the run should have {}", self.status.word())
        } else if self.status == Status::Failed && failed_step.is_none_or(|step| step.id != APPROVE) {
            "the run should have stopped at the Approve button".to_owned()
        } else {
            return None;
        };
        // Keep the kind of the run's own failure, so that a browser crash exits with the environment's exit code.
        let mut failure = Failure::test(format!("\"{}\" did not go as promised: {problem}.", self.title));
        failure.kind = run.first_failure().map_or(failure.kind, |cause| cause.kind);
        Some(failure.with_remedy("See its report, and run `surefoot doctor`."))
    }
}
