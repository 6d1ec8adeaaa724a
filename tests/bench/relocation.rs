//! Feeds captured elements to the verifier, a question a line. See docs/benchmarks.md.
//!
//! Usage: relocation [EMBEDDING_MODEL_FOLDER]
//!
//! This file only turns a capture into the fingerprints that the page core would have taken.

use std::error::Error;
use std::io::{BufRead, Write};

use serde::Deserialize;
use serde_json::{Value, json};
use surefoot_core::fingerprint::{Fingerprint, Kind, Landmark, MAX_LOOK_ALIKES};
use surefoot_core::geometry::Rect;
use surefoot_core::labels::neighbours::{confusability_rank, note_neighbours};
use surefoot_core::probe::{Candidate, Snapshot};
use surefoot_core::words::{clip, fold, looks_generated};
use surefoot_matcher::{LEXICON, Rules, Verifier};
use surefoot_models::embeddings::{Encoder, cosine};

#[derive(Deserialize)]
struct Question {
    target: Value,
    others: Vec<Value>,
    candidates: Vec<Value>,
}

fn main() -> Result<(), Box<dyn Error>> {
    let encoder = std::env::args_os().nth(1).map(|folder| Encoder::load(folder.as_ref())).transpose()?;
    let without = std::env::var("WITHOUT_RULE").ok();
    let mut rules = Rules { without: without.as_deref(), ..Rules::new(LEXICON) };
    if let Ok(threshold) = std::env::var("SUREFOOT_HEAL_THRESHOLD") {
        rules.threshold = threshold.parse()?;
    }
    let mut out = std::io::stdout().lock();
    for line in std::io::stdin().lock().lines() {
        let question: Question = serde_json::from_str(&line?)?;
        let (recorded, page) = (record(&question), snapshot(&question.candidates));
        let mut verifier = Verifier::new(&recorded, &page, rules);
        if let Some(encoder) = encoder.as_ref().filter(|_| verifier.best().is_none()) {
            let pairs = verifier.pairs_to_embed();
            let vectors = encoder.embed(&pairs.iter().flatten().map(String::as_str).collect::<Vec<_>>())?;
            let closeness: Vec<f64> = vectors.chunks(2).map(|pair| cosine(&pair[0], &pair[1])).collect();
            verifier = verifier.with_closeness(&closeness);
        }
        let accepted = verifier.best();
        let accept = accepted.as_ref().map(|verified| verified.candidate().handle);
        let first = verifier.ranking().next();
        let refusal = first.and_then(|first| verifier.verify(first).err()).map(|refusal| refusal.to_string());
        let confidence = accepted.map(|verified| verified.confidence);
        let best = accept.or(first.map(|first| first.handle));
        writeln!(out, "{}", json!({ "best": best, "accept": accept, "confidence": confidence, "refusal": refusal }))?;
        out.flush()?;
    }
    Ok(())
}

/// The target with what a flow keeps of its page.
fn record(question: &Question) -> Fingerprint {
    let mut fingerprint = fingerprint_of(&question.target);
    let mut others: Vec<Fingerprint> = question.others.iter().map(fingerprint_of).collect();
    others.sort_by_key(|other| other.rect.centre().distance(fingerprint.rect.centre()) as u32);
    note_neighbours(&mut fingerprint, others.iter().filter(|other| other.kind() != Kind::Content).map(landmark));
    let rank = |other: &Fingerprint| {
        let shares_attribute = !fingerprint.field_name.is_empty() && fingerprint.field_name == other.field_name;
        confusability_rank(fingerprint.wording(), other.wording(), shares_attribute, || {
            fingerprint.classes == other.classes
        })
    };
    others.retain(|other| other.kind() == fingerprint.kind() && rank(other).is_some());
    others.sort_by_key(rank);
    others.truncate(MAX_LOOK_ALIKES);
    Fingerprint { look_alikes: others, ..fingerprint }
}

fn snapshot(elements: &[Value]) -> Snapshot {
    let mut fingerprints: Vec<Fingerprint> = elements.iter().map(fingerprint_of).collect();
    let is_control =
        |fingerprint: &&Fingerprint| matches!(fingerprint.tag.as_str(), "a" | "button" | "input" | "select");
    let controls: Vec<Fingerprint> = fingerprints.iter().filter(is_control).cloned().collect();
    // The page core takes a part of a link for the link.
    for fingerprint in fingerprints.iter_mut().filter(|fingerprint| fingerprint.link.is_empty()) {
        fingerprint.link =
            controls.iter().find(|outer| outer.holds(fingerprint)).map(|outer| outer.link.clone()).unwrap_or_default();
    }
    let candidate = |(handle, fingerprint)| Candidate { handle, visible: true, fingerprint };
    Snapshot {
        controls: controls.iter().map(landmark).collect(),
        candidates: (0..).zip(fingerprints).map(candidate).collect(),
        ..Snapshot::default()
    }
}

fn landmark(fingerprint: &Fingerprint) -> Landmark {
    Landmark { name: clip(fingerprint.wording().to_owned(), 60), mark: fingerprint.mark(), rect: fingerprint.rect }
}

fn fingerprint_of(element: &Value) -> Fingerprint {
    let text = |key: &str| match &element[key] {
        Value::Array(words) => fold(&words.iter().filter_map(Value::as_str).collect::<Vec<_>>().join(" ")),
        other => fold(other.as_str().unwrap_or_default()),
    };
    let (tag, path) = (text("tag").to_lowercase(), text("xpath").replace("[1]", ""));
    let is_in = |outer: &str| path.split('/').any(|step| step.split('[').next() == Some(outer));
    let is_button = element["isButton"] == true;
    let role = match tag.as_str() {
        "input" if is_button => "button",
        "input" | "textarea" => "textbox",
        "select" => "combobox",
        _ if is_in("a") => "link",
        _ if is_in("button") => "button",
        "h1" | "h2" | "h3" | "h4" | "h5" | "h6" => "heading",
        "p" => "paragraph",
        // A capture has neither roles nor cursors, so any container may be clickable.
        _ => "clickable",
    };
    let shown = [text("visibleText"), text("alt")].into_iter().find(|text| !text.is_empty()).unwrap_or_default();
    let side = |name: &str| element["location"][name].as_f64().unwrap_or_default();
    let link = Some(text("href")).filter(|link| !link.ends_with('#') && !link.starts_with("javascript:"));
    Fingerprint {
        name: if tag == "select" { String::new() } else { clip(shown, 120) },
        role: role.to_owned(),
        id: text("id"),
        field_name: text("name"),
        classes: text("classList")
            .split_whitespace()
            .filter(|class| !looks_generated(class))
            .take(8)
            .map(str::to_owned)
            .collect(),
        link: clip(link.unwrap_or_default(), 240),
        rect: Rect::new(side("x"), side("y"), side("width"), side("height")),
        tag,
        path,
        ..Fingerprint::default()
    }
}
