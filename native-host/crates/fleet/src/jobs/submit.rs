//! Turns a submission into jobs. Every check that needs no worker is made here, before anything is queued.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use surefoot_base::digest::sha256;
use surefoot_base::outcome::Failure;
use surefoot_base::settings::{Address, ScreenChoice, Settings, parse_label};
use surefoot_core::credentials::clean_address;
use surefoot_engine::replay::Plan;
use surefoot_formats::{Filter, files_around, flat_flow};
use surefoot_runner::runs::{RunOptions, RunSpec, refuse_a_password_in, refuse_a_program_in};
use surefoot_runner::suite::{self, Choice};
use surefoot_store::{Batch, JobKind, JobRecord, Lane, NewJob, Store, file_key};

use super::bundle;
use super::order::{JobRequest, TaskRequest};

pub const DEFAULT_POOL: &str = "default";
const MAX_JOBS: usize = 5000;
const MAX_MIB: usize = 256;

/// Which flows to run, where and how.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
#[schemars(rename = "Selection")]
pub struct FlowSelection {
    /// Flows, or folders of them. In a request they count from the server's flows folder, which is ".".
    pub paths: Vec<PathBuf>,
    /// Only the flows that have one of these tags.
    pub tags: Vec<String>,
    pub exclude_tags: Vec<String>,
    /// Only the flows whose name holds one of these texts.
    pub names: Vec<String>,
    /// A CSV file. Each of its rows is a job.
    pub data: Option<PathBuf>,
    pub variables: BTreeMap<String, String>,
    pub pool: String,
    /// Counts each flow as safe to repeat, whatever it says itself.
    pub safe_to_repeat: bool,
    pub options: RunOptions,
    /// The project folder, whose files the flows may use. A request cannot set it.
    pub root: Option<PathBuf>,
}

impl Default for FlowSelection {
    fn default() -> FlowSelection {
        let (paths, tags, exclude_tags, names, data, variables, safe_to_repeat, options, root) = Default::default();
        FlowSelection {
            pool: DEFAULT_POOL.into(),
            paths,
            tags,
            exclude_tags,
            names,
            data,
            variables,
            safe_to_repeat,
            options,
            root,
        }
    }
}

impl FlowSelection {
    /// Returns the first field that is set and would change what a flow does or make it read another file. Through the
    /// API, only an admin may set those.
    pub fn admin_only_field(&self) -> Option<&'static str> {
        // Every option is listed, so that a new option does not compile until it has been classified here.
        let RunOptions {
            base_url,
            screen,
            dismiss,
            test_id_attributes,
            threshold,
            timeout,
            headed,
            browser_options,
            browser: _,
            viewport: _,
            locale: _,
            timezone: _,
            screenshots: _,
            strict: _,
            no_heal: _,
            trace: _,
        } = &self.options;
        let fields = [
            ("variables", !self.variables.is_empty()),
            ("data", self.data.is_some()),
            ("safeToRepeat", self.safe_to_repeat),
            ("options.baseUrl", base_url.is_some()),
            ("options.screen", screen.is_some()),
            ("options.dismiss", dismiss.is_some()),
            ("options.testIdAttributes", test_id_attributes.is_some()),
            ("options.threshold", threshold.is_some()),
            ("options.timeout", timeout.is_some()),
            ("options.headed", *headed),
            ("options.use", browser_options.is_some()),
        ];
        fields.into_iter().find_map(|(name, is_set)| is_set.then_some(name))
    }

    /// Masks the variables' values and the credentials in URLs, since they may contain passwords.
    pub fn hide_values(&mut self) {
        self.variables.values_mut().for_each(|value| *value = "***".into());
        for address in [&mut self.options.base_url, &mut self.options.screen].into_iter().flatten() {
            *address = clean_address(address);
        }
    }

    /// Makes the paths absolute and fills in the options, so that the selection means the same later, in another
    /// working directory and with other settings.
    pub fn pinned(mut self, settings: &Settings) -> Result<FlowSelection, Failure> {
        for path in self.paths.iter_mut().chain(&mut self.data) {
            *path = std::path::absolute(&*path).unwrap_or_else(|_| path.clone());
            if path.to_str().is_none() {
                return Err(
                    Failure::usage(format!("The name of {} is not UTF-8.", path.display())).with_remedy("Rename it.")
                );
            }
        }
        let root = files_around(self.paths.first().map(|path| path.join("_")).as_deref(), settings).root.to_owned();
        let (root, pool) = (Some(root).filter(|root| root.to_str().is_some()), pool(&self.pool)?);
        self.options.timezone.as_deref().map(super::cron::zone_named).transpose()?;
        Ok(FlowSelection { root, pool, options: self.options.completed(settings)?, ..self })
    }

    /// Reads the selected flow files, and returns their jobs and any notices for the user.
    pub fn batch(&self, settings: &Settings) -> Result<(Batch, Vec<String>), Failure> {
        let mut settings = settings.clone();
        self.options.apply(&mut settings)?;
        settings.root = self.root.clone().unwrap_or(settings.root);
        let (cases, notices) = self.cases(&self.paths, &settings)?;
        let (mut batch, mut last): (_, Option<(&RunSpec, String)>) = (Batch::default(), None);
        for job in &cases {
            let file = job.file.as_deref().unwrap_or(Path::new(""));
            let in_file = |failure: Failure| failure.at(file.display());
            let mut new = self.job(job, &settings).map_err(in_file)?;
            if !last.as_ref().is_some_and(|(last, _)| last.file == job.file && last.flow == job.flow) {
                let bundle =
                    bundle::pack(&job.flow, file, &settings).and_then(|it| check_self_contained(it, &settings));
                last = Some((job, add(&mut batch, bundle.map_err(in_file)?)?));
            }
            (new.file, new.bundle) = (Some(file_key(file)), last.as_ref().map(|(_, digest)| digest.clone()));
            batch.jobs.push(new);
        }
        Ok((batch, notices))
    }

    /// Like `batch`, but for a flow or a portable file that was sent in the request's body.
    pub fn batch_of(&self, document: Value, settings: &Settings) -> Result<(Batch, Vec<String>), Failure> {
        let (bundle, mut settings, mut batch) = (bundle::wrap(document), settings.clone(), Batch::default());
        let unpacked = bundle::unpack(&bundle)?;
        self.options.apply(&mut settings)?;
        unpacked.confine(&mut settings);
        let (cases, notices) = self
            .cases(std::slice::from_ref(&unpacked.file), &settings)
            .map_err(|it| unpacked.with_original_paths(it))?;
        let digest = add(&mut batch, bundle)?;
        for job in &cases {
            let new = self.job(job, &settings).map_err(|failure| unpacked.with_original_paths(failure))?;
            batch.jobs.push(NewJob { bundle: Some(digest.clone()), ..new });
        }
        Ok((batch, notices))
    }

    fn cases(&self, paths: &[PathBuf], settings: &Settings) -> Result<(Vec<RunSpec>, Vec<String>), Failure> {
        let filter =
            Filter { tags: self.tags.clone(), excluded_tags: self.exclude_tags.clone(), names: self.names.clone() };
        let variables: Vec<_> = self.variables.clone().into_iter().collect();
        let choice = Choice {
            paths,
            filter,
            data: self.data.as_deref(),
            variables: &variables,
            shard: None,
            is_learning: false,
        };
        let (cases, notices) = suite::choose(&choice, settings)?;
        if cases.len() > MAX_JOBS {
            return Err(Failure::usage(format!(
                "That makes {} jobs, and at most {MAX_JOBS} are queued at once.",
                cases.len()
            ))
            .with_remedy("Name fewer flows, or split the data."));
        }
        Ok((cases.into_iter().map(|case| case.job).collect(), notices))
    }

    fn job(&self, job: &RunSpec, settings: &Settings) -> Result<NewJob, Failure> {
        if let Some(name) = job.secrets.keys().chain(job.row.secrets.keys()).next() {
            return Err(Failure::usage(format!(
                "the value of the secret {name} is in a file, and a job carries no secret."
            ))
            .with_remedy("Take it out of the data, or `surefoot import` the recording. Then set it on each worker."));
        }
        let files = files_around(job.file.as_deref(), settings);
        // Placeholders stand in for the secrets, because only the worker needs to have them.
        let stand_ins =
            flat_flow::secrets_in_force(&job.flow, &files, settings).into_iter().map(|name| (name, "stand-in".into()));
        let plan = Plan::new(&job.flow, &files, settings, (&job.row, &stand_ins.collect()))?;
        if plan.needs_the_agent() {
            return Err(Failure::usage("it has a sentence that the agent has yet to perform.")
                .with_remedy("Run it once with `surefoot run`, which writes the steps into it."));
        }
        let is_on_the_desktop = plan.screen == Some(ScreenChoice::Direct(Address::Desktop)) || self.options.headed;
        let browser = job.browser_label().filter(|_| !self.options.browser.is_empty());
        let browser = browser.map_or_else(|| self.options.browser.clone(), |own| vec![own]);
        refuse_a_program_in(&browser)?;
        let order = JobRequest::Flow {
            options: RunOptions { browser, ..self.options.clone() },
            row: job.row.number,
            variables: job.row.variables.clone(),
        };
        Ok(NewJob {
            kind: JobKind::Flow,
            name: job.name(),
            file: None,
            pool: pool(&self.pool)?,
            lane: if is_on_the_desktop { Lane::Desktop } else { Lane::Browser },
            screen: plan.screen.as_ref().and_then(shared_screen),
            is_safe: self.safe_to_repeat || job.flow.safe_to_repeat,
            request: json!(order),
            bundle: None,
        })
    }
}

impl TaskRequest {
    pub fn batch(self, in_pool: &str) -> Result<Batch, Failure> {
        let (task, agent_controls) = self.task()?;
        refuse_a_password_in(task.url.as_ref())?;
        let (name, pool) = (task.job(agent_controls, false)?.name(), pool(in_pool)?);
        let (request, (file, screen, is_safe, bundle)) = (json!(JobRequest::Task(self)), Default::default());
        let job =
            NewJob { kind: JobKind::Task, lane: Lane::Browser, name, pool, request, file, screen, is_safe, bundle };
        Ok(Batch { jobs: vec![job], ..Batch::default() })
    }
}

/// Returns a notice for each pool in which these jobs would wait because no suitable worker is running.
pub async fn notices_for(store: &Store, jobs: &[JobRecord]) -> Vec<String> {
    let machines = store.machines().await.unwrap_or_default();
    let is_served = |job: &&JobRecord| {
        let mut own = machines.iter().filter(|machine| machine.is_alive() && machine.pools.contains(&job.pool));
        own.any(|machine| if job.lane == Lane::Desktop { machine.has_desktop } else { machine.concurrency > 0 })
    };
    let notice = |job: &JobRecord| {
        let kind = if job.lane == Lane::Desktop { " with a desktop" } else { "" };
        format!("No worker{kind} is running in the pool \"{}\". Its jobs wait until one is.", job.pool)
    };
    let notices: std::collections::BTreeSet<_> = jobs.iter().filter(|job| !is_served(job)).map(notice).collect();
    notices.into_iter().collect()
}

fn pool(name: &str) -> Result<String, Failure> {
    parse_label(name).map_err(|remedy| Failure::usage(format!("The pool's name cannot be used: {remedy}.")))
}

/// Checks that a bundle is self-contained. A flow that names a file by an absolute path runs here but not on a worker.
fn check_self_contained(bundle: String, settings: &Settings) -> Result<String, Failure> {
    let (unpacked, mut settings) = (bundle::unpack(&bundle)?, settings.clone());
    unpacked.confine(&mut settings);
    flat_flow::check_files(&unpacked.flow, &files_around(Some(&unpacked.file), &settings)).map(|()| bundle).map_err(
        |failure| {
            unpacked
                .with_original_paths(failure)
                .with_remedy("In a queued flow, write each path from the flow's own folder.")
        },
    )
}

fn add(batch: &mut Batch, bundle: String) -> Result<String, Failure> {
    let digest = sha256(bundle.as_bytes());
    batch.bundles.insert(digest.clone(), bundle);
    if batch.bundles.values().map(String::len).sum::<usize>() > MAX_MIB << 20 {
        return Err(Failure::usage(format!("Flows that are queued at once carry at most {MAX_MIB} MiB of files."))
            .with_remedy("Name fewer flows."));
    }
    Ok(digest)
}

/// Returns the address that identifies a remote screen across workers. Returns `None` for the desktop or a loopback
/// address, since each worker has its own.
fn shared_screen(screen: &ScreenChoice) -> Option<String> {
    let address = screen.to_string().to_lowercase();
    let url = address.replacen("vnc://", "http://", 1).replacen("rdp://", "http://", 1).parse().ok()?;
    // Each user of an RDP server has a session of their own.
    (!surefoot_base::web::is_loopback(&url))
        .then(|| url[url::Position::BeforeUsername..url::Position::AfterPath].to_owned())
}
