//! The progress output of `run`: a line for each step and, on a terminal, progress bars below them.

use std::sync::Mutex;
use std::time::Duration;

use indicatif::{MultiProgress, ProgressBar, ProgressDrawTarget, ProgressStyle};
use surefoot_base::outcome::{CaseResult, Counts, RunResult};
use surefoot_base::secrets;
use surefoot_core::words::fold;
use surefoot_runner::report::text;
use surefoot_runner::runs::{Learnt, Progress, RunSpec};

#[derive(Clone, Copy, PartialEq)]
pub enum PrintMode {
    None,
    /// Each step is printed as soon as it ends.
    Live,
    /// Each flow is printed when it ends, so that the lines of parallel flows do not interleave.
    Whole,
}

/// The progress display for all flows. Its bars are drawn only if stderr is a terminal.
pub struct SuiteProgress {
    lines: PrintMode,
    bars: MultiProgress,
    total: ProgressBar,
    counts: Mutex<Counts>,
}

/// The progress display for one running flow.
pub struct FlowProgress<'a> {
    board: &'a SuiteProgress,
    heading: String,
    bar: ProgressBar,
}

impl SuiteProgress {
    pub fn new(lines: PrintMode, count: usize) -> SuiteProgress {
        let bars = MultiProgress::new();
        let total = bars.add(bar("{bar:24} {pos} of {len}, {elapsed}  {wide_msg}"));
        total.set_length(count as u64);
        SuiteProgress { lines, bars, total, counts: Mutex::default() }
    }

    /// Hides the progress bars, which would overwrite the agent's confirmation prompts.
    pub fn hide_bars(&self) {
        self.bars.set_draw_target(ProgressDrawTarget::hidden());
    }

    pub fn begin(&self, job: &RunSpec) -> FlowProgress<'_> {
        let bar = self.bars.insert_before(&self.total, bar("{spinner} step {pos} of {wide_msg}"));
        bar.set_message(fold(&job.name()).replace(char::is_control, " "));
        bar.enable_steady_tick(Duration::from_millis(120));
        let heading = job.file.iter().fold(job.name(), |name, file| format!("{name} ({})", file.display()));
        self.say(PrintMode::Live, &heading);
        FlowProgress { board: self, heading, bar }
    }

    fn say(&self, when: PrintMode, text: &str) {
        if self.lines == when {
            self.bars.suspend(|| say!("{text}"));
        }
    }
}

impl Drop for SuiteProgress {
    fn drop(&mut self) {
        self.total.finish_and_clear();
    }
}

impl FlowProgress<'_> {
    pub fn hear(&self, progress: Progress) {
        match progress {
            Progress::Began { .. } => self.bar.set_position(0),
            Progress::Started { .. } => self.bar.inc(1),
            Progress::Finished(step) => self.board.say(PrintMode::Live, &text::step_lines(step)),
            Progress::Planned(_) | Progress::Acted { .. } | Progress::Performed { .. } => {}
        }
        self.board.total.tick();
    }

    pub fn retry(&self, run: &RunResult) {
        self.print(run, vec!["  Trying it again.".to_owned()]);
    }

    pub fn end(&self, case: &CaseResult, learnt: Option<&Learnt>) {
        let mut more =
            Vec::from_iter(case.flaky.then(|| format!("  FLAKY: it passed on attempt {}.", case.earlier.len() + 1)));
        if let Some(Learnt { file, steps, secrets }) = learnt {
            more.push(format!("  Learnt {steps} of its steps into {}", file.display()));
            let supply =
                |name: &String| format!("  A password was kept out of it. Supply it in {}.", secrets::variable(name));
            more.extend(secrets.iter().map(supply));
        }
        self.print(&case.run, more);
        if let Ok(mut counts) = self.board.counts.lock() {
            counts.add(case);
            self.board.total.set_message(counts.to_string());
        }
        self.board.total.inc(1);
    }

    fn print(&self, run: &RunResult, more: Vec<String>) {
        let end = [text::run_summary(run)].into_iter().chain(more).collect::<Vec<_>>();
        let whole = [self.heading.clone()].into_iter().chain(run.steps.iter().map(text::step_lines)).chain(end.clone());
        self.board.say(PrintMode::Live, &end.join("\n"));
        self.board.say(PrintMode::Whole, &whole.collect::<Vec<_>>().join("\n"));
    }
}

impl Drop for FlowProgress<'_> {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
        self.board.bars.remove(&self.bar);
    }
}

fn bar(template: &str) -> ProgressBar {
    ProgressBar::no_length()
        .with_style(ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar()))
}
