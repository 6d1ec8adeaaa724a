//! Printing to the terminal.

use std::io::Write;

use crate::outcome::{Failure, RunResult, Status, StepResult};

/// `println!` for text that may come from a page, and for a reader that may have gone away.
macro_rules! say {
    ($($text:tt)*) => { $crate::cli::output::write_line(std::io::stdout(), &format!($($text)*)) };
}

/// The same on stderr.
macro_rules! warn {
    ($($text:tt)*) => { $crate::cli::output::write_line(std::io::stderr(), &format!($($text)*)) };
}

pub fn write_line(mut stream: impl Write, text: &str) {
    // A page must not be able to send the terminal escape sequences.
    let plain: String = text.chars().map(|c| if c.is_control() && c != '\n' { ' ' } else { c }).collect();
    // With the stream closed there is nobody left to tell.
    let _ = writeln!(stream, "{plain}");
}

/// A failure in full. Lines after the first start with `indent`.
pub fn explain(failure: &Failure, indent: &str) -> String {
    let details = [("sought", &failure.sought), ("expected", &failure.expected), ("actual", &failure.actual)];
    let details = details.into_iter().filter_map(|(label, text)| Some(format!("{label}: {}", text.as_ref()?)));
    let attempts = failure.attempts.iter().map(|attempt| match attempt.proposal.as_str() {
        "" => format!("{}: {}", attempt.rung.word(), attempt.refusal),
        proposal => format!("{}: {proposal}: {}", attempt.rung.word(), attempt.refusal),
    });
    let lines = [failure.message.clone()].into_iter().chain(details).chain(attempts).chain(failure.remedy.clone());
    lines.collect::<Vec<_>>().join(&format!("\n{indent}"))
}

/// A step's line, and below it what a heal or a failure has to say.
pub fn step_lines(step: &StepResult) -> String {
    const INDENT: &str = "               ";
    let how = if step.from_pixels { " (pixels only)" } else { "" };
    let mut lines = vec![format!("  {:<7} {:>3}. {}{how}", step.status.word(), step.number, step.title)];
    if let Some(heal) = &step.heal {
        let (rung, percent) = (heal.rung.means(), heal.confidence * 100.0);
        lines.push(format!("now {} (by {rung}, {percent:.0}%): {}", heal.new.describe(), heal.reasons.join("; ")));
    }
    lines.extend(step.usage.iter().map(ToString::to_string));
    lines.extend(step.warnings.iter().map(|warning| format!("warning: {warning}")));
    lines.extend(step.failure.iter().map(|failure| explain(failure, INDENT)));
    lines.join(&format!("\n{INDENT}"))
}

/// How a run ended, and where its report is.
pub fn run_summary(run: &RunResult) -> String {
    let counts = [Status::Passed, Status::Healed, Status::Failed, Status::Skipped].into_iter().filter_map(|status| {
        let count = run.steps.iter().filter(|step| step.status == status).count();
        (count > 0).then(|| format!("{count} {}", status.word()))
    });
    let (counts, seconds) = (counts.collect::<Vec<_>>().join(", "), run.duration_ms as f64 / 1000.0);
    let steps = if counts.is_empty() { String::new() } else { format!(" (steps: {counts})") };
    let mut lines = vec![format!("  {} in {seconds:.1} s{steps}", run.status.word().to_uppercase())];
    lines.extend(run.usage.iter().map(ToString::to_string));
    lines.extend(run.failure.iter().map(|failure| explain(failure, "  ")));
    lines.extend(run.report.iter().map(|report| format!("Report: {}", report.display())));
    lines.join("\n  ")
}
