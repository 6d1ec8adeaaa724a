//! `surefoot run` and `surefoot learn`: run the chosen flows, print the results and write the reports.

mod args;
mod progress;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use futures_util::StreamExt;
use jiff::Timestamp;
use serde_json::json;
use surefoot_base::files;
use surefoot_base::outcome::{
    CaseResult, Failure, FailureCode, FailureKind, INTERRUPTED, RunResult, Status, SuiteResult,
};
use surefoot_base::settings::Settings;
use surefoot_driver::{LaunchOptions, SignIn, sign_in};
use surefoot_engine::replay::HealReuse;
use surefoot_formats::{FLOW_SUFFIX, flat_flow, has_suffix};
use surefoot_runner::browsers::SharedBrowsers;
use surefoot_runner::runs::{Learnt, Progress, Runner};
use surefoot_runner::suite;
use surefoot_runner::suite::Case;

pub use args::{Args, Mode};

use super::oversight::ask_in_terminal;
use super::signals::interrupted;
use progress::{PrintMode, SuiteProgress};

pub async fn run(args: Args, mode: Mode) -> Result<ExitCode, Failure> {
    let settings = args.settings()?;
    let (mut cases, notices) = suite::choose(&args.suite.choice(&args.paths, mode), &settings)?;
    notices.iter().for_each(|notice| warn!("{notice}"));
    if args.suite.list {
        list(&cases, args.evidence.json);
        return Ok(ExitCode::SUCCESS);
    }
    if args.save_state.is_some() && cases.len() > 1 {
        return Err(Failure::usage("--save-state takes the sign-in of one flow.")
            .with_remedy("Run only the flow that signs in, and in one browser."));
    }
    check_outputs(&args, &cases, &settings)?;
    let mut runner = Runner::new(settings).await?;
    runner.sign_in = args.state.as_deref().map(sign_in::load).transpose()?;
    runner.sign_in_file = args.save_state.as_deref().map(sign_in::check_place).transpose()?;
    runner.sign_in.iter().flat_map(SignIn::warnings).for_each(|warning| warn!("warning: {warning}"));
    runner.use_options(&args.options);
    runner.recall = if args.no_cache { HealReuse::Rejections } else { HealReuse::All };
    runner.keeps_traffic = args.evidence.har.is_some() || args.evidence.trace.is_some();

    let (mut agent_controls, has_sentences) =
        (args.allowed.agent_controls(), cases.iter().any(|it| runner.needs_the_agent(&it.job)));
    agent_controls.person = has_sentences.then(|| ask_in_terminal(args.options.headed, &agent_controls.stop)).flatten();
    cases.iter_mut().for_each(|case| case.job.agent_controls = agent_controls.clone());

    let started = Timestamp::now();
    let (runs, learnt): (Vec<_>, Vec<_>) = run_all(&runner, &cases, &args).await?.into_iter().unzip();
    let (was_stopped, result) = (runs.len() < cases.len(), SuiteResult::new(started, runs));
    let written = args.evidence.write(&result, &runner).await;
    if was_stopped {
        warn!("Stopped.");
        return Ok(ExitCode::from(INTERRUPTED));
    }
    let saved = args.save_state.as_deref().and_then(|file| sign_in::load(file).ok());
    saved.iter().flat_map(SignIn::warnings).for_each(|warning| warn!("warning: {warning}"));
    if let Err(failure) = runner.store.send_unsent().await {
        warn!("warning: {} The files stay on this machine, and are sent later.", failure.message);
    }
    if args.evidence.json {
        let mut summary = json!(result);
        if mode == Mode::Learn {
            summary["learnt"] = json!(learnt.iter().flatten().collect::<Vec<_>>());
        }
        say!("{summary:#}");
    } else {
        print_summary(&result);
        args.evidence.files().filter(|_| written.is_ok()).for_each(|(what, file)| say!("{what}: {}", file.display()));
    }
    written.map(|()| ExitCode::from(result.exit_code()))
}

/// Refuses a report path that is also an input or another output. In `run --junit a.flow.json b.flow.json` the user
/// forgot the report's name, and the first flow would be overwritten.
fn check_outputs(args: &Args, cases: &[Case], settings: &Settings) -> Result<(), Failure> {
    let mut others: Vec<PathBuf> = args.state.iter().chain(&args.save_state).cloned().collect();
    others.extend(args.suite.data().map(Path::to_owned));
    others.push(settings.root.join(surefoot_base::settings::FILE_NAME));
    for Case { job, out } in cases.chunk_by(|a, b| Arc::ptr_eq(&a.job.flow, &b.job.flow)).map(|rows| &rows[0]) {
        others.extend(job.file.iter().chain(out).cloned());
        if args.evidence.files().next().is_some() {
            others.extend(flat_flow::files_used(
                &job.flow,
                &surefoot_formats::files_around(job.file.as_deref(), settings),
            ));
        }
    }
    for (_, file) in args.evidence.files() {
        files::check_writable(file)?;
        surefoot_formats::check_output(file, others.iter().map(PathBuf::as_path))?;
        others.push(file.clone());
    }
    Ok(())
}

/// Runs the cases and returns the results in the same order. After Ctrl+C it returns only the finished ones.
async fn run_all(runner: &Runner, cases: &[Case], args: &Args) -> Result<Vec<(CaseResult, Option<Learnt>)>, Failure> {
    let needs = cases.iter().map(|case| runner.browser_for(&case.job, args.options.headed));
    let needs: Vec<Option<LaunchOptions>> = needs.collect::<Result<_, _>>()?;
    let (mut stop, browsers) = (std::pin::pin!(interrupted()), SharedBrowsers::default());
    // If a browser does not start, say so once instead of failing every flow.
    tokio::select! {
        started = browsers.start_each_program(needs.iter().flatten()) => started?,
        () = &mut stop => return Ok(Vec::new()),
    };
    let lines = if runner.settings.jobs.min(cases.len()) == 1 { PrintMode::Live } else { PrintMode::Whole };
    let board = SuiteProgress::new(if args.evidence.json { PrintMode::None } else { lines }, cases.len());
    if cases.iter().any(|case| case.job.agent_controls.person.is_some()) {
        board.hide_bars();
    }
    let each = futures_util::stream::iter(cases.iter().enumerate()).map(async |(index, case)| {
        let (lane, browser) = (board.begin(&case.job), needs[index].as_ref().map(|options| (&browsers, options)));
        let (on_progress, on_retry) = (|progress: Progress| lane.hear(progress), |run: &_| lane.retry(run));
        let outcome = suite::run(runner, browser, case, args.suite.retries, (&on_progress, &on_retry)).await;
        lane.end(&outcome.0, outcome.1.as_ref());
        (index, outcome)
    });
    let mut finished: Vec<_> = each.buffer_unordered(runner.settings.jobs).take_until(stop).collect().await;
    browsers.close().await;
    finished.sort_by_key(|(index, _)| *index);
    Ok(finished.into_iter().map(|(_, outcome)| outcome).collect())
}

fn list(cases: &[Case], as_json: bool) {
    let file = |case: &Case| case.job.file.as_deref().unwrap_or(Path::new("")).display().to_string();
    if as_json {
        let each = |case: &Case| {
            let mut entry = json!({ "flow": case.job.name(), "file": file(case), "row": case.job.row.number, "tags": case.job.flow.tags });
            case.job.browser_label().into_iter().for_each(|browser| entry["browser"] = browser.into());
            entry
        };
        return say!("{:#}", json!({ "flows": cases.iter().map(each).collect::<Vec<_>>() }));
    }
    cases.iter().for_each(|case| say!("{} ({})", case.job.name(), file(case)));
}

fn print_summary(result: &SuiteResult) {
    if result.runs.len() != 1 {
        say!("{} flows: {}", result.runs.len(), result.counts);
        for case in result.runs.iter().filter(|case| case.flaky || case.run.status == Status::Failed) {
            say!("  {:<6} {}", case.word(), case.run.flow);
        }
        result.usage.iter().for_each(|usage| say!("{usage}"));
    }
    let is_repairable = |run: &&RunResult| {
        run.steps
            .iter()
            .flat_map(|step| &step.failure)
            .any(|it| it.kind == FailureKind::Test && it.code != Some(FailureCode::Unreachable))
    };
    let failed = result.runs.iter().map(|case| &case.run).filter(is_repairable).flat_map(|run| &run.file);
    for file in failed.filter(|file| has_suffix(file, FLOW_SUFFIX)).collect::<BTreeSet<_>>() {
        let here = std::env::current_dir().unwrap_or_default();
        say!(
            "If the application is right, repair the flow: surefoot repair {}",
            file.strip_prefix(here).unwrap_or(file).display()
        );
    }
    if result.runs.iter().flat_map(|case| &case.run.steps).flat_map(|step| &step.heal).any(|heal| heal.id.is_some()) {
        say!("Heals are not written to a flow until you accept them: surefoot heals review");
    }
}
