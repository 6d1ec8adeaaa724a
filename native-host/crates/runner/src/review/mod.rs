//! Lists and accepts heals. A heal is written to its flow only when someone accepts it.

mod splice;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::json;
use surefoot_base::files;
use surefoot_base::outcome::{Failure, Rung, Shot, Usage};
use surefoot_core::flow::Flow;
use surefoot_core::target::Target;
use surefoot_formats::library;
use surefoot_pixels::pictures;
use surefoot_store::{Store, StoredHeal, closeness, file_key};

use crate::report::changes::{self, Change};
use crate::target_pictures::TargetPictures;

/// What `heals list --json` prints and the side panel shows, so its form is a promise.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct HealSummary {
    pub id: String,
    pub status: &'static str,
    pub file: String,
    /// The step's id, and the step in a tester's words.
    pub step: String,
    pub title: String,
    pub rung: Rung,
    pub confidence: f64,
    pub reasons: Vec<String>,
    /// What the step did that shows it to be the same control.
    pub proof: Option<String>,
    pub old: Side,
    pub new: Side,
    pub changes: Vec<Change>,
    pub successes: u32,
    #[schemars(with = "String")]
    pub last_used: Timestamp,
    pub usage: Option<Usage>,
    /// The run that made it, and its report if that is still there.
    pub run: String,
    pub report: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Side {
    pub description: String,
    pub selector: String,
    /// The path of the picture, if it is still there, and what it shows.
    pub picture: Option<String>,
    pub shot: Option<Shot>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Restored {
    /// False if the rejection was only forgotten, because the step has another pending heal or has been edited.
    pub is_pending: bool,
}

/// The pending or the rejected heals of the flows in or below `paths`, or of all flows, in the order of their steps.
/// Those whose target has since been edited are left out.
pub async fn list(store: &Store, paths: &[PathBuf], rejected: bool) -> Result<Vec<StoredHeal>, Failure> {
    follow_moves(store, paths).await?;
    let paths: Vec<String> = paths.iter().map(|path| file_key(path)).collect();
    let mut heals = store.heals(None).await?;
    heals.retain(|heal| {
        heal.is_rejected == rejected && (paths.is_empty() || paths.iter().any(|path| heal.key.file.starts_with(path)))
    });
    let mut flows: BTreeMap<PathBuf, Option<Flow>> = BTreeMap::new();
    // If a requested flow cannot be read, report the error instead of listing no heals for it.
    for file in heals.iter().map(|heal| &heal.key.file).filter(|file| !paths.is_empty() && file.exists()) {
        if !flows.contains_key(file) {
            flows.insert(file.clone(), Some(surefoot_formats::load(file)?));
        }
    }
    let placed = heals.into_iter().filter_map(|heal| {
        let flow = flows.entry(heal.key.file.clone()).or_insert_with(|| surefoot_formats::load(&heal.key.file).ok());
        Some(((heal.key.file.clone(), index_in(flow.as_ref()?, &heal)?, heal.id.clone()), heal))
    });
    Ok(placed.collect::<BTreeMap<_, _>>().into_values().collect())
}

/// Lists the pending or the rejected heals of the flows on this disk, followed by those of flows queued from other
/// machines. `folder` is where to look for flows that were moved.
pub async fn list_for_a_fleet(store: &Store, folder: &Path, rejected: bool) -> Result<Vec<StoredHeal>, Failure> {
    follow_moves(store, &[folder.to_owned()]).await?;
    let mut elsewhere = store.heals(None).await?;
    elsewhere.retain(|heal| heal.is_rejected == rejected && !heal.key.file.is_file());
    elsewhere.sort_by_key(|heal| (heal.key.file.clone(), heal.proposal.number));
    Ok([list(store, &[], rejected).await?, elsewhere].concat())
}

/// Reattaches stored heals to the flows in or below `paths` after those, or their project, have been moved or renamed.
pub async fn follow_moves(store: &Store, paths: &[PathBuf]) -> Result<(), Failure> {
    let (orphans, mut heirs) = (store.orphaned_heals().await?, Vec::new());
    for path in paths.iter().filter(|_| !orphans.is_empty()) {
        for file in if path.is_dir() { library::list(path)?.files } else { vec![path.clone()] } {
            let Ok(flow) = surefoot_formats::load(&file) else { continue };
            let key = PathBuf::from(file_key(&file));
            let related =
                orphans.iter().filter(|heal| heal.key.file.file_name() == key.file_name() || heal.fits(&flow));
            if let Some(rank) = related.map(|heal| closeness(&heal.key.file, &key)).max() {
                heirs.push((rank, file, flow));
            }
        }
    }
    // The likeliest goes first, so that a copy in another folder does not take the heals of a renamed flow.
    heirs.sort_by_key(|(rank, ..)| Reverse(*rank));
    for (_, file, flow) in &heirs {
        store.follow_move(file, flow).await?;
    }
    Ok(())
}

/// Takes a rejection back.
pub async fn restore(store: &Store, heal: &StoredHeal) -> Result<Restored, Failure> {
    if surefoot_formats::load(&heal.key.file).is_ok_and(|flow| !heal.fits(&flow)) {
        return store.forget_heal(&heal.id).await.map(|()| Restored { is_pending: false });
    }
    Ok(Restored { is_pending: store.restore_heal(&heal.id).await? })
}

/// Writes the new target, effect or baseline in place of the old one, and leaves the rest as it is.
pub async fn accept(store: &Store, heal: &StoredHeal) -> Result<(), Failure> {
    let file = &heal.key.file;
    if let (Some(baseline), Some(shot)) = (&heal.proposal.baseline, &heal.proposal.shot) {
        index_in(&surefoot_formats::load(file)?, heal).ok_or_else(|| outdated(file, heal))?;
        store.fetch(&heal.proposal.run, &shot.file).await?;
        let picture = files::read_bytes(&store.run_folder(&heal.proposal.run).join(&shot.file));
        let picture = picture.map_err(|failure| failure.with_remedy("Nothing was changed. Run the flow again."))?;
        let place = file.parent().unwrap_or(file).join(baseline.written.replace('\\', "/"));
        files::write_atomically(&files::real_path(&place), &picture)?;
    } else {
        let (mut target, mut pictures) = (heal.proposal.target.clone(), TargetPictures::default());
        if let Some(shot) = &heal.proposal.shot {
            // Without its picture the heal is still worth accepting.
            let _ = store.fetch(&heal.proposal.run, &shot.file).await;
            pictures.take_from_shot(&mut target, &store.run_folder(&heal.proposal.run), shot);
        }
        write_into(file, heal, target.clone())?;
        pictures.write(&target.picture, &file.with_file_name(""))?;
    }
    store.forget_heal(&heal.id).await
}

fn write_into(file: &Path, heal: &StoredHeal, mut target: Target) -> Result<(), Failure> {
    let _lock = files::lock(file)?;
    let (text, flow) = (files::read_text(file)?, surefoot_formats::load(file)?);
    let index = index_in(&flow, heal).ok_or_else(|| outdated(file, heal))?;
    target.pixels.iter_mut().try_for_each(|pixels| pictures::keep(pixels, file.parent().unwrap_or(file)).map(drop))?;
    let (field, value) =
        (heal.key.slot.field(), heal.proposal.effect.as_ref().map_or(json!(target), |it| json!(it.new)));
    let is_sound = |edited: &String| Flow::parse(edited).is_ok_and(|flow| json!(flow.steps[index])[field] == value);
    let edited = splice::replace(&text, index, field, &value).filter(is_sound).ok_or_else(|| {
        Failure::usage(format!("{}: the heal {} does not fit into step {}.", file.display(), heal.id, index + 1))
            .with_remedy("Nothing was changed. Repair the flow instead.")
    })?;
    files::rewrite_text(file, &edited)
}

/// Downloads the screenshots and reports of the heals' runs, which may have run on other machines.
pub async fn fetch_pictures(store: &Store, heals: &[StoredHeal]) -> Result<(), Failure> {
    for run in heals.iter().map(|heal| &heal.proposal.run).collect::<BTreeSet<_>>() {
        store.fetch_all(run).await?;
    }
    Ok(())
}

pub fn unknown(id: &str) -> Failure {
    Failure::usage(format!("There is no such heal, and no such flow or folder: {id}."))
        .with_remedy("`surefoot heals list` shows the pending heals. One ends when its step is edited or fails. `surefoot heals forget` takes a rejection back.")
}

impl HealSummary {
    pub fn of(kept: &StoredHeal, store: &Store) -> HealSummary {
        let (proposal, heal) = (&kept.proposal, &kept.proposal.heal);
        let outcome = heal.outcome.as_ref().filter(|_| proposal.effect.is_some());
        let path = |name: &str| {
            let path = store.run_folder(&proposal.run).join(name);
            path.is_file().then(|| path.display().to_string())
        };
        let side = |target: &Target, shot: &Option<Shot>, as_a_baseline: &str, outcome: Option<&String>| {
            let picture = shot.as_ref().and_then(|shot| path(&shot.file));
            let shot = shot.clone().filter(|_| picture.is_some());
            let (description, selector) = match (&proposal.baseline, outcome) {
                (Some(baseline), _) => (as_a_baseline.to_owned(), baseline.written.clone()),
                (_, Some(outcome)) => (outcome.clone(), String::new()),
                _ => (target.describe(), target.best_selector()),
            };
            Side { description, selector, picture, shot }
        };
        HealSummary {
            id: kept.id.clone(),
            status: if kept.is_rejected { "rejected" } else { "pending" },
            file: dunce::simplified(&kept.key.file).display().to_string(),
            step: kept.key.step.clone(),
            title: proposal.title.clone(),
            rung: heal.rung,
            confidence: heal.confidence,
            reasons: heal.reasons.clone(),
            proof: heal.proof.clone(),
            old: side(
                &kept.key.recorded,
                &heal.old_shot,
                if heal.old_shot.is_some() { "the baseline" } else { "no baseline" },
                outcome.map(|it| &it.expected),
            ),
            new: side(&proposal.target, &proposal.shot, "a new baseline", outcome.map(|it| &it.actual)),
            changes: changes::between(&heal.old, &heal.new),
            successes: kept.successes,
            last_used: kept.last_used,
            usage: proposal.usage,
            run: proposal.run.clone(),
            report: path(crate::report::FILE_NAME).map(|report| format!("{report}#step-{}", proposal.number)),
        }
    }
}

fn index_in(flow: &Flow, heal: &StoredHeal) -> Option<usize> {
    flow.steps.iter().position(|step| heal.is_of(&step.id, step))
}

fn outdated(file: &Path, heal: &StoredHeal) -> Failure {
    Failure::usage(format!("{}: the step \"{}\" has changed since it healed.", file.display(), heal.key.step))
        .with_remedy("Nothing was changed. Run the flow again.")
}
