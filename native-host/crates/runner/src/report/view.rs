//! Converts a run's result into the values that the HTML templates use.

use minijinja::Value;
use minijinja::value::Serde;
use serde::Serialize;
use surefoot_base::outcome::{Failure, Heal, NewOutcome, RunResult, Rung, Status, StepResult};
use surefoot_core::target::Target;

use super::changes::{self, Change};
use super::picture::{Picture, RunFiles};

#[derive(Serialize)]
pub struct Run<'a> {
    id: &'a str,
    flow: &'a str,
    file: Option<String>,
    started: String,
    duration: String,
    usage: Option<String>,
    status: Status,
    counts: Vec<(Status, usize)>,
    failure: Option<&'a Failure>,
    steps: Value,
    version: &'static str,
}

#[derive(Serialize)]
struct Step<'a> {
    number: usize,
    title: &'a str,
    status: Status,
    duration: String,
    usage: Option<String>,
    /// The step's relative width in the timeline bar.
    weight: u64,
    /// Left out if the URL is the same as after the previous step, unless this step failed.
    url: Option<&'a str>,
    selector: Option<&'a str>,
    from_pixels: bool,
    download: Option<&'a str>,
    warnings: &'a [String],
    heal: Option<Healing<'a>>,
    outcome: Option<&'a NewOutcome>,
    failure: Option<&'a Failure>,
    before: Option<Picture>,
    after: Option<Picture>,
    console_errors: &'a [String],
    failed_requests: Vec<String>,
    /// The page snapshot's file, for a report that links to it. A self-contained report has the HTML in `snapshot`.
    snapshot_file: Option<&'a str>,
    snapshot: Option<String>,
    /// A visual check's pictures, with their captions.
    comparison: Vec<(&'static str, Picture)>,
}

#[derive(Serialize)]
struct Healing<'a> {
    rung: &'static str,
    id: Option<&'a str>,
    percent: u8,
    reasons: &'a [String],
    confirmed: bool,
    proof: Option<&'a str>,
    old: Side,
    new: Side,
    changes: Vec<Change>,
}

/// The target before or after a heal.
#[derive(Serialize)]
struct Side {
    description: String,
    selectors: Vec<String>,
    picture: Option<Picture>,
}

impl<'a> Run<'a> {
    pub fn of(run: &'a RunResult, run_files: &RunFiles) -> Run<'a> {
        let count = |status| (status, run.steps.iter().filter(|step| step.status == status).count());
        let earlier_urls = std::iter::once(None).chain(run.steps.iter().map(|step| step.url.as_deref()));
        Run {
            id: &run.id,
            flow: &run.flow,
            file: run.file.as_ref().map(|file| file.display().to_string()),
            started: moment(run.started),
            duration: duration(run.duration_ms),
            usage: run.usage.map(|usage| usage.to_string()),
            status: run.status,
            counts: [Status::Passed, Status::Healed, Status::Failed, Status::Skipped].map(count).to_vec(),
            failure: run.failure.as_ref(),
            steps: lazy_steps(run.steps.iter().zip(earlier_urls).map(|(step, url)| Step::of(step, url, run_files))),
            version: env!("CARGO_PKG_VERSION"),
        }
    }
}

/// Stores the steps as JSON text and parses each only when the template reaches it. This saves memory: a template value
/// is several times the size of its JSON, and a run may have 100,000 steps.
fn lazy_steps<'a>(steps: impl Iterator<Item = Step<'a>>) -> Value {
    let texts: Vec<Box<str>> = steps.map(|step| serde_json::json!(step).to_string().into()).collect();
    let unpack = |text: &str| Value::from(Serde(serde_json::from_str::<serde_json::Value>(text).unwrap_or_default()));
    Value::make_object_iterable(texts, move |texts| Box::new(texts.iter().map(move |text| unpack(text))))
}

impl<'a> Step<'a> {
    fn of(step: &'a StepResult, earlier_url: Option<&str>, run_files: &RunFiles) -> Step<'a> {
        let (evidence, picture) = (&step.evidence, |shot| run_files.picture(shot));
        Step {
            number: step.number,
            title: &step.title,
            status: step.status,
            duration: duration(step.duration_ms),
            usage: step.usage.map(|usage| usage.to_string()),
            weight: step.duration_ms.max(1),
            url: step.url.as_deref().filter(|url| step.failure.is_some() || Some(*url) != earlier_url),
            selector: step.selector.as_deref(),
            from_pixels: step.from_pixels && step.status != Status::Skipped,
            download: step.download.as_deref(),
            warnings: &step.warnings,
            heal: step
                .heal
                .as_ref()
                .filter(|it| it.rung != Rung::Outcome)
                .map(|heal| Healing::of(heal, step, run_files)),
            outcome: step.heal.as_ref().and_then(|heal| heal.outcome.as_ref()),
            failure: step.failure.as_ref(),
            console_errors: &evidence.console_errors,
            failed_requests: evidence.failed_requests.iter().map(ToString::to_string).collect(),
            snapshot_file: evidence.snapshot.as_deref().filter(|_| !run_files.is_inline()),
            snapshot: evidence.snapshot.as_ref().and_then(|file| String::from_utf8(run_files.content(file)?).ok()),
            comparison: (evidence.comparison.iter())
                .flat_map(|it| {
                    [
                        ("Baseline", it.baseline.as_ref()),
                        ("Actual", Some(&it.actual)),
                        ("Difference", it.difference.as_ref()),
                    ]
                })
                .filter_map(|(caption, shot)| Some((caption, picture(shot?)?)))
                .collect(),
            before: step.before.as_ref().and_then(picture),
            // An assertion uses the same screenshot for before and after, so show it only once.
            after: step
                .after
                .as_ref()
                .filter(|_| step.failure.is_some() || step.after != step.before)
                .and_then(picture),
        }
    }
}

impl<'a> Healing<'a> {
    fn of(heal: &'a Heal, step: &StepResult, run_files: &RunFiles) -> Healing<'a> {
        let picture = |shot| run_files.picture(shot);
        Healing {
            rung: heal.rung.made_by(),
            id: heal.id.as_deref(),
            percent: (heal.confidence * 100.0).round() as u8,
            reasons: &heal.reasons,
            confirmed: heal.confirmed,
            proof: heal.proof.as_deref(),
            old: Side::of(&heal.old, heal.old_shot.as_ref().and_then(picture)),
            new: Side::of(&heal.new, step.before.as_ref().and_then(picture)),
            changes: changes::between(&heal.old, &heal.new),
        }
    }
}

impl Side {
    fn of(target: &Target, picture: Option<Picture>) -> Side {
        let selectors = target.selectors.iter().map(ToString::to_string).collect();
        Side { description: target.describe(), selectors, picture }
    }
}

pub fn moment(time: jiff::Timestamp) -> String {
    time.strftime("%Y-%m-%d %H:%M:%S UTC").to_string()
}

pub fn duration(ms: u64) -> String {
    match ms {
        0..1000 => format!("{ms} ms"),
        1000..59_950 => format!("{:.1} s", ms as f64 / 1000.0),
        59_950..3_599_500 => {
            let seconds = (ms + 500) / 1000;
            format!("{} min {} s", seconds / 60, seconds % 60)
        }
        _ => {
            let minutes = ms.saturating_add(30_000) / 60_000;
            format!("{} h {} min", minutes / 60, minutes % 60)
        }
    }
}
