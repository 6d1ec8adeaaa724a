//! The matcher on captured pages. The cases are written in tests/browser/cases as a page before and after a change.
//! scripts/capture-cases turns each into a line of `cases/*.jsonl`: the recorded target, and the later page's snapshot.

use regex_lite::Regex;
use serde::Deserialize;
use surefoot_core::probe::{Handle, Snapshot};
use surefoot_core::rung::Rung;
use surefoot_core::target::Target;
use surefoot_matcher::{LEXICON, Lookup, NotFound, Rules};

#[derive(Deserialize)]
struct Case {
    name: String,
    expected: Expected,
    target: Target,
    snapshot: Snapshot,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Expected {
    /// The candidates that the page itself marks as right, and whether finding one is a heal, if the case says so.
    Found { handles: Vec<Handle>, heals: Option<bool> },
    /// A regular expression for the reason why nothing is accepted.
    Refused { says: String },
}

fn check(Case { expected, target, snapshot, .. }: &Case) -> Result<(), String> {
    let lookup = Lookup::new(target, snapshot, Rules::new(LEXICON));
    let Some(found) = lookup.accepted() else {
        let NotFound { message, attempts, .. } = lookup.explain();
        let reasons = attempts.iter().map(|attempt| format!("\n    {}: {}", attempt.proposal, attempt.refusal));
        let said = format!("{message}{}", reasons.collect::<String>());
        return match expected {
            Expected::Refused { says } if Regex::new(says).unwrap().is_match(&said) => Ok(()),
            Expected::Refused { says } => Err(format!("it was refused, but not with /{says}/. {said}")),
            Expected::Found { .. } => Err(format!("it was refused. {said}")),
        };
    };
    let (taken, has_healed) =
        (found.verified.candidate(), found.rung != Rung::Selectors || found.verified.has_new_label);
    match expected {
        Expected::Found { handles, heals } if handles.contains(&taken.handle) => match heals {
            Some(heals) if *heals != has_healed => Err(format!("it was found, but has_healed is {has_healed}")),
            _ => Ok(()),
        },
        _ => Err(format!("{} was wrongly taken: {}", taken.fingerprint.describe(), found.verified.reasons.join("; "))),
    }
}

fn check_all(lines: &str) {
    let cases: Vec<Case> = lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let failures: Vec<String> =
        cases.iter().filter_map(|case| Some(format!("{}: {}", case.name, check(case).err()?))).collect();
    assert!(
        !cases.is_empty() && failures.is_empty(),
        "{} of {}:\n{}",
        failures.len(),
        cases.len(),
        failures.join("\n")
    );
}

#[test]
fn it_finds_the_same_control() {
    check_all(include_str!("cases/same-control.jsonl"));
}

#[test]
fn it_refuses_a_look_alike_and_says_why() {
    check_all(include_str!("cases/look-alikes.jsonl"));
}

#[test]
fn it_knows_a_record_in_any_layout() {
    check_all(include_str!("cases/rows.jsonl"));
}

#[test]
fn it_tells_a_rewording_from_another_meaning() {
    check_all(include_str!("cases/meanings.jsonl"));
}
