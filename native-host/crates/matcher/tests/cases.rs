//! The matcher on captured pages: a recorded target, and a later page's snapshot. scripts/capture-cases writes `cases`
//! from the pages in tests/browser/cases, and `scripts/bench apps --capture` writes `applications` from real upgrades.

mod support;

use regex_lite::Regex;
use support::{Case, Expected, Verdict, read_cases};
use surefoot_core::rung::Rung;
use surefoot_matcher::{LEXICON, Lookup, NotFound, Rules};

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

#[test]
fn it_finds_the_same_control_and_says_why_it_refuses_another() {
    let cases: Vec<Case> = read_cases("cases").into_iter().flat_map(|(_, cases)| cases).collect();
    let failures: Vec<String> =
        cases.iter().filter_map(|case| Some(format!("{}: {}", case.name, check(case).err()?))).collect();
    assert!(
        cases.len() > 100 && failures.is_empty(),
        "{} of {}:\n{}",
        failures.len(),
        cases.len(),
        failures.join("\n")
    );
}

#[test]
fn after_real_upgrades_it_finds_most_controls_and_no_wrong_one() {
    let cases: Vec<Case> = read_cases("applications").into_iter().flat_map(|(_, cases)| cases).collect();
    let verdicts: Vec<(&str, Verdict)> = cases.iter().map(|it| (&*it.name, it.verdict(Rules::new(LEXICON)))).collect();
    let with = |wanted: Verdict| Vec::from_iter(verdicts.iter().filter(|it| it.1 == wanted).map(|it| it.0));
    assert_eq!(with(Verdict::Wrong), [""; 0]);
    let refused = with(Verdict::RefusedNeedlessly);
    assert!(
        cases.len() > 100 && refused.len() * 5 <= cases.len(),
        "{} of {}: {refused:#?}",
        refused.len(),
        cases.len()
    );
}
