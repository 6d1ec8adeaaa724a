//! Chooses the cases that a command runs: every flow with every row of its data, in every browser, limited to the requested shard.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use surefoot_base::outcome::Failure;
use surefoot_base::settings::Settings;
use surefoot_core::flow::{closest, is_variable_name};
use surefoot_engine::replay::Row;
use surefoot_formats::{Filter, Gathered, Test, flat_flow};

use super::data;
use crate::browsers::{is_firefox, label};
use crate::runs::RunSpec;

const MAX_CASES: usize = 100_000;
const MAX_NAMES_SHOWN: usize = 20;

pub struct Choice<'a> {
    pub paths: &'a [PathBuf],
    pub filter: Filter,
    pub data: Option<&'a Path>,
    pub variables: &'a [(String, String)],
    pub shard: Option<Shard>,
    pub is_learning: bool,
}

/// Part `number` of `count` parts, counted from 1, as in `--shard 2/4`.
#[derive(Clone, Copy)]
pub struct Shard {
    number: usize,
    count: usize,
}

pub struct Case {
    pub job: RunSpec,
    /// When learning, the flow file to write.
    pub out: Option<PathBuf>,
}

pub fn parse_shard(text: &str) -> Result<Shard, String> {
    let parts =
        text.split_once('/').and_then(|(number, count)| number.trim().parse().ok().zip(count.trim().parse().ok()));
    let shard =
        parts.filter(|(number, count)| (1..=*count).contains(number)).map(|(number, count)| Shard { number, count });
    shard.ok_or_else(|| "give the part and the number of parts, such as 2/4. The first part is 1".to_owned())
}

pub fn parse_variable(text: &str) -> Result<(String, String), String> {
    let pair = text.split_once('=').filter(|(name, _)| is_variable_name(name.trim()));
    let pair = pair.ok_or("give NAME=VALUE, with letters, digits, _ and - in the name")?;
    Ok((pair.0.trim().to_owned(), pair.1.to_owned()))
}

/// Splits comma-separated tags. Each unsplit value is kept too, because a tag that is a suite's name may contain a
/// comma.
pub fn split_tags(lists: &[String]) -> Vec<String> {
    let tags = lists.iter().flat_map(|list| list.split(',').chain([list.as_str()]));
    tags.map(|tag| tag.trim().to_owned()).collect::<BTreeSet<_>>().into_iter().collect()
}

/// Returns the cases to run, and notices to show to the user.
pub fn choose(choice: &Choice, settings: &Settings) -> Result<(Vec<Case>, Vec<String>), Failure> {
    let Gathered { tests, mut notices } = surefoot_formats::gather(choice.paths, &choice.filter, choice.is_learning)?;
    if tests.is_empty() {
        let lines = ["No flow is left to run.".to_owned()].into_iter().chain(notices).collect::<Vec<_>>();
        return Err(Failure::usage(lines.join("\n")).with_remedy("Check --tag, --exclude-tag and --name."));
    }
    let names: Vec<Names> = tests.iter().map(|test| names_in(&test.opened.flow, &test.file, settings)).collect();
    let used: BTreeSet<&str> =
        names.iter().flat_map(|(it, secrets)| it.keys().chain(secrets.keys())).map(|it| &**it).collect();
    let mut table =
        choice.data.map(|path| data::read(path, &|name| used.contains(&*normalize_name(name)))).transpose()?;
    notices.extend(check_names(choice, table.as_ref().map_or(&[], |table| &table.columns), &used, &tests)?);
    notices.extend(table.as_mut().and_then(|table| table.notice.take()));
    if let Some(table) = table.as_mut().filter(|table| choice.is_learning && table.rows.len() > 1) {
        table.rows.truncate(1);
        notices.push("A flow is learnt from the first row alone.".to_owned());
    }
    let rows: Vec<_> = match &table {
        Some(table) => table.rows.iter().map(|row| table.columns.iter().zip(row).collect()).collect(),
        None => vec![Vec::new()],
    };
    let mut browsers = browsers_of(settings)?;
    if choice.is_learning && browsers.len() > 1 {
        browsers.truncate(1);
        notices.push("A flow is learnt in the first browser alone.".to_owned());
    }
    if tests.len() * rows.len() * browsers.len() > MAX_CASES {
        return Err(Failure::usage(format!("One command runs at most {MAX_CASES} flows and rows."))
            .with_remedy("Name fewer flows, or split the data."));
    }

    let (mut cases, mut position) = (Vec::new(), 0);
    for (Test { opened, file, out }, (variables, secrets)) in tests.into_iter().zip(&names) {
        let flow = Arc::new(opened.flow);
        for (number, cells) in (1..).zip(&rows) {
            position += 1;
            if choice.shard.is_some_and(|shard| (position - 1) % shard.count + 1 != shard.number) {
                continue;
            }
            let mut row = Row { number: table.as_ref().map(|_| number), ..Row::default() };
            for (column, cell) in cells {
                row.secrets
                    .extend(secrets.get(&normalize_name(column)).map(|name| (name.to_uppercase(), cell.to_string())));
            }
            for (name, value) in cells.iter().copied().chain(choice.variables.iter().map(|(name, value)| (name, value)))
            {
                let names = variables.get(&normalize_name(name)).into_iter().flatten();
                row.variables.extend(names.map(|name| (name.clone(), value.clone())));
            }
            for browser in browsers.iter().cloned() {
                let (secrets, row) = (opened.secrets.clone(), row.clone());
                let job = RunSpec { secrets, row, browser, ..RunSpec::new(flow.clone(), Some(file.clone())) };
                cases.push(Case { job, out: out.clone() });
            }
        }
    }
    Ok((cases, notices))
}

/// The browsers to name in the runs. One that is alone and is not Firefox is the usual case, and goes unnamed.
fn browsers_of(settings: &Settings) -> Result<Vec<Option<PathBuf>>, Failure> {
    let mut labels = BTreeSet::new();
    if let Some(twice) = settings.browsers.iter().map(|it| label(it)).find(|label| !labels.insert(label.clone())) {
        return Err(Failure::usage(format!("Two of the browsers are called {twice}, so their runs would look alike."))
            .with_remedy("Name each browser once. For two versions, run twice or give one a link with another name."));
    }
    let is_usual = settings.browsers.len() < 2 && !settings.browsers.iter().any(|it| is_firefox(it));
    Ok(if is_usual { vec![None] } else { settings.browsers.iter().cloned().map(Some).collect() })
}

/// Checks the data columns and `--var` names against the flows' variables. A likely mistake is an error, because the
/// flows would silently run with their default values. Any other unused column only gets a notice.
fn check_names(
    choice: &Choice,
    columns: &[String],
    used: &BTreeSet<&str>,
    tests: &[Test],
) -> Result<Vec<String>, Failure> {
    let flags = || choice.variables.iter().map(|(name, _)| name);
    let given: BTreeSet<String> = columns.iter().chain(flags()).map(|name| normalize_name(name)).collect();
    let is_unused = |name: &&String| !name.is_empty() && !used.contains(&*normalize_name(name));
    let meant = |name: &str| closest(&normalize_name(name), used.iter().copied().filter(|it| !given.contains(*it)));
    let refuse = |problem: String, name: &str| {
        let known: Vec<&str> = used.iter().copied().filter(|it| !it.starts_with('$')).take(MAX_NAMES_SHOWN).collect();
        Failure::usage(problem).with_remedy(match meant(name) {
            Some(likest) => format!("Did you mean \"{likest}\"?"),
            None if known.is_empty() => "Put a ${variable} into a step, where the value belongs.".to_owned(),
            None => format!("The variables are: {}.", known.join(", ")),
        })
    };
    if let Some(name) = flags().find(is_unused) {
        return Err(refuse(format!("--var {name}: no flow uses this variable."), name));
    }
    let spare: Vec<&String> = columns.iter().filter(is_unused).collect();
    let are_all_spare = spare.len() == columns.iter().filter(|name| !name.is_empty()).count();
    if let Some((file, name)) = choice.data.zip(spare.iter().find(|name| are_all_spare || meant(name).is_some())) {
        let others = if are_all_spare && spare.len() > 1 { ", nor any other" } else { "" };
        return Err(refuse(format!("{}: no flow uses the column \"{name}\"{others}.", file.display()), name));
    }
    // An unused column together with an unfilled variable suggests a misnamed column. Every row would then test the
    // same default value.
    let mut defaults = tests.iter().flat_map(|test| test.opened.flow.variables.keys());
    let kept = defaults.find(|name| used.contains(&*normalize_name(name)) && !given.contains(&normalize_name(name)));
    if let (Some(file), Some(column), Some(kept)) = (choice.data, spare.first(), kept) {
        let problem = format!("no flow uses the column \"{column}\", and no column fills the variable \"{kept}\"");
        return Err(Failure::usage(format!("{}: {problem}.", file.display()))
            .with_remedy(format!("Rename or remove the column, or give the variable with --var {kept}=VALUE.")));
    }
    Ok(spare.iter().map(|name| format!("No flow uses the column \"{name}\".")).collect())
}

type Names = (BTreeMap<String, BTreeSet<String>>, BTreeMap<String, String>);

/// Returns the variables and secrets of a flow and of the flows that it calls, keyed by their normalised names.
fn names_in(flow: &surefoot_core::flow::Flow, file: &Path, settings: &Settings) -> Names {
    let files = surefoot_formats::files_around(Some(file), settings);
    let mut variables = BTreeMap::<_, BTreeSet<_>>::new();
    for name in flat_flow::variables_of(flow, flat_flow::all_steps(flow, &files).iter()) {
        variables.entry(normalize_name(&name)).or_default().insert(name);
    }
    (variables, flat_flow::needed_secrets(flow, &files).into_iter().map(|name| (normalize_name(&name), name)).collect())
}

/// Normalises a name, so that the column "First Name" matches the variables `first_name` and `firstName`.
fn normalize_name(name: &str) -> String {
    name.to_lowercase().replace([' ', '_', '-'], "")
}
