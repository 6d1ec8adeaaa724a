//! Fits the weights to the captured cases, writes them to weights.tsv if they do better on held-out cases, and
//! measures what each rule earns. See docs/benchmarks.md.

#[path = "../tests/support/mod.rs"]
#[expect(dead_code, reason = "only the tests read a case's name and its reasons")]
mod support;

use std::collections::BTreeMap;

use support::{Case, Verdict, read_cases};
use surefoot_matcher::{LEXICON, Rules, Term, Verifier, Weights, rule_names};

/// How strongly a weight is held to its prior value: the inverse of that value's variance. There are few cases, and
/// the priors come from a larger benchmark.
const STIFFNESS: f64 = 8.0;
const ROUNDS: usize = 300;
const RATE: f64 = 0.02;
/// Candidates below this rank have no share of the probability.
const MOST_CANDIDATES: usize = 40;

/// The terms of each candidate and of the control being gone, with whether that is a right answer.
type Choices = Vec<(bool, Vec<Term>)>;

fn choices(case: &Case) -> Option<Choices> {
    let prior = Weights::prior();
    let rules = Rules { weights: &prior, ..Rules::new(LEXICON) };
    let mut all = Verifier::new(case.target.fingerprint.as_deref()?, &case.snapshot, rules).choices();
    all.drain(MOST_CANDIDATES.min(all.len() - 1)..all.len() - 1);
    let right = case.right_handles();
    let is_right = |handle: Option<_>| handle.map_or(right.is_empty(), |handle| right.contains(&handle));
    let choices: Choices = all.into_iter().map(|(handle, terms)| (is_right(handle), terms)).collect();
    // No weight can bring back a candidate that a rule has refused.
    choices.iter().any(|(is_right, _)| *is_right).then_some(choices)
}

/// The probability of each choice, and that of all the right ones together.
fn chances(choices: &Choices, weights: &Weights) -> (Vec<f64>, f64) {
    let odds: Vec<f64> = choices.iter().map(|(_, terms)| weights.sum(terms.iter().copied()).exp()).collect();
    let total: f64 = odds.iter().sum();
    let each: Vec<f64> = odds.iter().map(|odds| odds / total).collect();
    let right = each.iter().zip(choices).filter(|(_, (is_right, _))| *is_right).map(|(chance, _)| chance).sum();
    (each, right)
}

/// Gradient ascent on the log-likelihood of the right choices.
fn fit(examples: &[&Choices]) -> Weights {
    let (prior, mut weights) = (Weights::prior(), Weights::prior());
    for _ in 0..ROUNDS {
        let mut slope: Vec<f64> = prior.0.iter().zip(weights.0).map(|(prior, now)| STIFFNESS * (prior - now)).collect();
        for choices in examples {
            let (each, right) = chances(choices, &weights);
            for (chance, (is_right, terms)) in each.into_iter().zip(*choices) {
                let pull = if *is_right { chance / right } else { 0.0 } - chance;
                terms.iter().for_each(|(weight, amount)| slope[*weight as usize] += pull * amount);
            }
        }
        weights.0.iter_mut().zip(slope).for_each(|(weight, slope)| *weight += RATE * slope);
    }
    weights
}

/// How many cases are right, refused needlessly, and wrong.
fn tally<'a>(cases: impl Iterator<Item = &'a Case>, rules: Rules) -> [i64; 3] {
    let verdicts: Vec<Verdict> = cases.map(|case| case.verdict(rules)).collect();
    [Verdict::Right, Verdict::RefusedNeedlessly, Verdict::Wrong]
        .map(|wanted| verdicts.iter().filter(|verdict| **verdict == wanted).count() as i64)
}

fn main() {
    let own: Vec<Case> = read_cases("cases").into_iter().flat_map(|(_, cases)| cases).collect();
    let mut groups: BTreeMap<String, Vec<Case>> = BTreeMap::from([("our own pages".to_owned(), own)]);
    read_cases("applications").into_iter().for_each(|(name, cases)| groups.entry(name).or_default().extend(cases));
    let examples: BTreeMap<&String, Vec<Choices>> =
        groups.iter().map(|(name, cases)| (name, cases.iter().filter_map(choices).collect())).collect();

    println!("| Held out | Cases | Prior: right, refused, wrong | Log loss | Fitted to the others | Log loss |");
    println!("| --- | --- | --- | --- | --- | --- |");
    let mut losses = [0.0; 2];
    for (name, cases) in &groups {
        let others: Vec<&Choices> = examples.iter().filter(|(it, _)| **it != name).flat_map(|(_, it)| it).collect();
        let cells = [(0, Weights::prior()), (1, fit(&others))].map(|(column, weights)| {
            let [right, refused, wrong] = tally(cases.iter(), Rules { weights: &weights, ..Rules::new(LEXICON) });
            let loss: f64 = examples[name].iter().map(|choices| -chances(choices, &weights).1.ln()).sum();
            losses[column] += loss;
            format!("{right}, {refused}, {wrong} | {:.3}", loss / examples[name].len() as f64)
        });
        println!("| {name} | {} | {} |", cases.len(), cells.join(" | "));
    }

    let is_better = losses[1] < losses[0];
    println!(
        "\nThe fitted weights do {} on held-out cases.",
        if is_better { "better, and are used" } else { "no better" }
    );
    let weights = if is_better { fit(&examples.values().flatten().collect::<Vec<_>>()) } else { Weights::prior() };
    std::fs::write(concat!(env!("CARGO_MANIFEST_DIR"), "/src/score/weights.tsv"), weights.table()).unwrap();

    let rules = Rules { weights: &weights, ..Rules::new(LEXICON) };
    let with_all = tally(groups.values().flatten(), rules);
    println!("\n| Without this rule | More refused needlessly | More wrong |\n| --- | --- | --- |");
    // No case is from pixels.
    for name in rule_names().filter(|name| !name.starts_with("pixels")) {
        let [_, refused, wrong] = tally(groups.values().flatten(), Rules { without: Some(name), ..rules });
        println!("| {name} | {} | {} |", refused - with_all[1], wrong - with_all[2]);
    }
}
