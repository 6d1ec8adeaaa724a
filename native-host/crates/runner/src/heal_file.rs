//! The file that carries a run's heals to another machine, with their pictures.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::json;
use surefoot_base::files;
use surefoot_base::outcome::{CaseResult, Failure, RunResult, Status, StepResult, SuiteResult};
use surefoot_core::target::Target;
use surefoot_formats::{FLOW_SUFFIX, has_suffix};
use surefoot_store::{HealKey, Proposal, Slot, Store, StoredHeal};

use crate::report;

const VERSION: u32 = 1;
const SLOTS: [Slot; 4] = [Slot::Target, Slot::To, Slot::Baseline, Slot::Effect];

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct HealFile {
    surefoot_heals: u32,
    heals: Vec<FiledHeal>,
}

#[derive(Serialize, Deserialize)]
struct FiledHeal {
    /// The flow's file, from the project's folder.
    flow: String,
    step: String,
    slot: String,
    recorded: Target,
    proposal: Proposal,
    /// The proposal's pictures in base64, by their file names.
    pictures: BTreeMap<String, String>,
}

#[derive(Default)]
pub struct Imported {
    /// The ids of the heals that are now pending here.
    pub ids: Vec<String>,
    /// Why each of the others was left out.
    pub notices: Vec<String>,
}

/// The ids of the heals that a step has made or used.
pub fn heal_ids(step: &StepResult) -> BTreeSet<&String> {
    let own = step.heal.iter().flat_map(|heal| heal.id.iter().chain(heal.outcome.iter().flat_map(|it| &it.id)));
    own.chain(step.evidence.comparison.iter().flat_map(|it| &it.id)).collect()
}

/// Writes the pending heals that these runs have made or used. `root` is the project's folder.
pub async fn write(store: &Store, result: &SuiteResult, root: &Path, file: &Path) -> Result<(), Failure> {
    let steps = result.runs.iter().flat_map(CaseResult::attempts).flat_map(|run| &run.steps);
    let (ids, mut heals): (BTreeSet<&String>, _) = (steps.flat_map(heal_ids).collect(), Vec::new());
    for StoredHeal { key, proposal, .. } in store.heals(None).await?.into_iter().filter(|it| ids.contains(&it.id)) {
        let mut pictures = BTreeMap::new();
        for shot in proposal.shot.iter().chain(&proposal.heal.old_shot) {
            let content = store.read_file(&proposal.run, &shot.file).await?;
            pictures.extend(content.map(|content| (shot.file.clone(), BASE64_STANDARD.encode(content))));
        }
        let (flow, slot) = (files::relative_path(&files::real_path(root), &key.file), key.slot.field().to_owned());
        heals.push(FiledHeal { flow, step: key.step, slot, recorded: key.recorded, proposal, pictures });
    }
    heals.sort_by(|a, b| (&a.flow, a.proposal.number).cmp(&(&b.flow, b.proposal.number)));
    files::write_privately(file, format!("{:#}\n", json!(HealFile { surefoot_heals: VERSION, heals })).as_bytes())
}

/// Whether the file is meant as one of heals, which any file is but a flow.
pub fn is_one(file: &Path) -> bool {
    file.is_file() && !has_suffix(file, FLOW_SUFFIX) && surefoot_formats::load(file).is_err()
}

/// Makes the file's heals pending in this home, for the flows of the project in `root`.
pub async fn import(store: &Store, file: &Path, root: &Path) -> Result<Imported, Failure> {
    let refusal = |problem: String| {
        Failure::usage(format!("{}: {problem}.", file.display()))
            .with_remedy("Give the file that `surefoot run --heals` wrote, unpacked if it came in a zip.")
    };
    let text =
        files::read_text(file).map_err(|failure| Failure { remedy: refusal(String::new()).remedy, ..failure })?;
    let filed: HealFile =
        serde_json::from_str(&text).map_err(|error| refusal(format!("it is no file of heals: {error}")))?;
    if filed.surefoot_heals != VERSION {
        return Err(refusal(format!("it has version {}, and this Surefoot reads {VERSION}", filed.surefoot_heals)));
    }
    if let Some(first) = filed.heals.first().filter(|_| filed.heals.iter().all(|it| !root.join(&it.flow).is_file())) {
        return Err(Failure::usage(format!(
            "{}: there is no flow {} in {}.",
            file.display(),
            first.flow,
            root.display()
        ))
        .with_remedy("Run this in the same folder of your checkout as the run that wrote it."));
    }
    let mut imported = Imported::default();
    for heal in filed.heals {
        let name = format!("{}, {}", heal.flow, heal.proposal.title);
        match add(store, heal, root).await? {
            Ok(id) => imported.ids.push(id),
            Err(why) => imported.notices.push(format!("{name}: left out, because {why}.")),
        }
    }
    Ok(imported)
}

/// Returns the heal's id here, or why it does not apply.
async fn add(store: &Store, filed: FiledHeal, root: &Path) -> Result<Result<String, &'static str>, Failure> {
    let FiledHeal { flow, step, slot, recorded, proposal, pictures } = filed;
    let (file, slot) = (files::real_path(&root.join(flow)), SLOTS.into_iter().find(|it| it.field() == slot));
    let (Ok(flow), Some(slot)) = (surefoot_formats::load(&file), slot) else {
        return Ok(Err("its flow is not here, or cannot be read"));
    };
    let key = HealKey { file, step, slot, recorded };
    let mut heal =
        StoredHeal { id: String::new(), key, is_rejected: false, successes: 1, last_used: Timestamp::now(), proposal };
    if !heal.fits(&flow) {
        return Ok(Err("its step has changed since, or the heal is accepted already"));
    }
    let gist = |StoredHeal { key, proposal, .. }: &StoredHeal| {
        let (target, digest) = (&proposal.target, proposal.baseline.as_ref().map(|it| it.digest.clone()));
        (key.step.clone(), key.slot, target.describe(), target.best_selector(), proposal.effect.clone(), digest)
    };
    let is_the_same =
        |it: &StoredHeal| gist(it) == gist(&heal) && (it.is_rejected || it.key.recorded == heal.key.recorded);
    if let Some(known) = store.heals(Some(&heal.key.file)).await?.into_iter().find(is_the_same) {
        return Ok(if known.is_rejected { Err("it was rejected here") } else { Ok(known.id) });
    }
    let (run, folder) = store.new_run()?;
    // The pictures get names of our own, so that the file cannot choose where they are written.
    for (name, shot) in [("new", &mut heal.proposal.shot), ("old", &mut heal.proposal.heal.old_shot)] {
        let content = shot.as_ref().and_then(|shot| BASE64_STANDARD.decode(pictures.get(&shot.file)?).ok());
        match shot.as_mut().zip(content) {
            Some((shot, content)) => {
                shot.file = format!("{name}.{}", if shot.file.ends_with(".png") { "png" } else { "jpg" });
                files::write_privately(&folder.join(&shot.file), &content)?;
            }
            None => *shot = None,
        }
    }
    heal.proposal.run = run;
    report::write(&as_a_run(&heal, flow.name), &folder)?;
    if store.shares_files() {
        store.send_all(store.mark_unsent(&heal.proposal.run, false)?).await?;
    }
    store.remember_heal(&heal.key, &heal.proposal).await.map(Ok)
}

/// A run of just the healed step, whose report shows the two pictures side by side.
fn as_a_run(StoredHeal { key, proposal, last_used, .. }: &StoredHeal, flow: String) -> RunResult {
    let step = StepResult {
        status: Status::Healed,
        heal: Some(Box::new(proposal.heal.clone())),
        before: proposal.shot.clone(),
        ..StepResult::skipped(key.step.clone(), proposal.number, proposal.title.clone())
    };
    RunResult {
        id: proposal.run.clone(),
        flow,
        file: Some(key.file.clone()),
        started: *last_used,
        duration_ms: 0,
        status: Status::Healed,
        failure: None,
        steps: vec![step],
        report: None,
        usage: proposal.usage,
    }
}
