//! Flattens a flow and the flows that it calls into one list of steps, and resolves the files that they refer to.

use std::collections::BTreeSet;
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use surefoot_base::files::real_path;
use surefoot_base::outcome::Failure;
use surefoot_base::settings::Settings;
use surefoot_core::flow::{
    Action, CheckAction, ControlAction, Flow, FormatError, InputAction, MAX_STEPS, Step, closest, rewrite_script,
    secret_names, split_name,
};
use surefoot_core::target::Target;

use crate::variables::{Scope, Variables};

const DEEPEST_CALL: usize = 16;

/// Where to find the files that a flow refers to.
pub struct Files<'a> {
    /// The flow's own file, if it has one.
    pub file: Option<&'a Path>,
    /// The folder that the flow's relative paths start from.
    pub folder: &'a Path,
    /// The project root. A flow may read only files under `root` or `folder`.
    pub root: &'a Path,
    pub load: &'a (dyn Fn(&Path) -> Result<Flow, Failure> + Sync),
}

#[derive(Default)]
pub struct FlatFlow {
    pub steps: Vec<PlannedStep>,
    pub variables: Variables,
    pub dismiss: Vec<(Target, Scope)>,
    /// The number of steps so far. Calls count too, so that flows that only call each other soon reach the limit.
    count: usize,
}

pub struct PlannedStep {
    pub step: SharedStep,
    pub scope: Scope,
    /// The step's position in the flow that contains it.
    pub index: usize,
    /// How many steps that flow has.
    pub flow_length: usize,
    /// The step's id in its own flow. `step.id` also has the ids of the enclosing calls, as in `call/step`.
    pub own_id: String,
    /// The name and the file of the called flow that contains the step. `None` for a step of the main flow.
    pub called: Option<(String, PathBuf)>,
    pub uploads: Vec<PathBuf>,
    /// A visual check's baseline, which may not exist yet.
    pub baseline: Option<PathBuf>,
    /// Each image that the step refers to: its path as written in the flow, and the resolved file.
    pub pictures: Vec<(String, PathBuf)>,
    /// The file that shows the step's target as it was recorded. It need not exist.
    pub recorded_picture: Option<PathBuf>,
}

/// A step that stays in its flow where it can, so that a long flow is in memory only once.
#[derive(Clone)]
pub enum SharedStep {
    InFlow(Arc<Flow>, usize),
    Own(Box<Step>),
}

impl Deref for SharedStep {
    type Target = Step;

    fn deref(&self) -> &Step {
        match self {
            SharedStep::InFlow(flow, index) => &flow.steps[*index],
            SharedStep::Own(step) => step,
        }
    }
}

/// A flow whose steps are being added to the flattened list.
struct Visit<'a> {
    flow: &'a Flow,
    /// The same flow, if its steps may stay in it.
    shared: Option<&'a Arc<Flow>>,
    scope: Scope,
    file: Option<&'a Path>,
    folder: &'a Path,
    /// The `call` step that led to this flow, and the flow that contains that step.
    caller: Option<(&'a Step, &'a Visit<'a>)>,
}

/// The secrets that a flow and the flows that it calls need. A call that cannot be followed adds none.
pub fn needed_secrets(flow: &Flow, files: &Files) -> Vec<String> {
    let called = all_steps(flow, files);
    flow.browser_options.secrets().chain(secret_names(flow.steps.iter().chain(&called))).map(str::to_owned).collect()
}

/// Fails if a flow that this flow calls, or a file that it refers to, cannot be resolved.
pub fn check_files(flow: &Flow, files: &Files) -> Result<(), Failure> {
    FlatFlow::of(flow, files).map(drop)
}

/// The flows that a flow calls, and the files that their steps name.
pub fn files_used(flow: &Flow, files: &Files) -> Vec<PathBuf> {
    let each = FlatFlow::of(flow, files).unwrap_or_default().steps.into_iter().flat_map(|planned| {
        let named = planned.called.into_iter().chain(planned.pictures).map(|(_, file)| file);
        named.chain(planned.uploads).chain(planned.baseline)
    });
    each.collect()
}

/// Returns a flow's steps with each call replaced by the called flow's steps. Empty if a call cannot be resolved.
pub fn all_steps(flow: &Flow, files: &Files) -> Vec<Step> {
    FlatFlow::of(flow, files).unwrap_or_default().steps.into_iter().map(|planned| Step::clone(&planned.step)).collect()
}

impl FlatFlow {
    pub fn of(flow: &Flow, files: &Files) -> Result<FlatFlow, Failure> {
        FlatFlow::build(flow, None, files)
    }

    pub fn sharing(flow: &Arc<Flow>, files: &Files) -> Result<FlatFlow, Failure> {
        FlatFlow::build(flow, Some(flow), files)
    }

    fn build(flow: &Flow, shared: Option<&Arc<Flow>>, files: &Files) -> Result<FlatFlow, Failure> {
        let mut layout = FlatFlow::default();
        let (scope, file) =
            (layout.variables.enter(&flow.variables, None), files.file.and_then(|file| dunce::canonicalize(file).ok()));
        layout.add(&Visit { flow, shared, scope, file: file.as_deref(), folder: files.folder, caller: None }, files)?;
        Ok(layout)
    }

    fn add(&mut self, visit: &Visit, files: &Files) -> Result<(), Failure> {
        self.dismiss.extend(visit.flow.dismiss.iter().map(|rule| (rule.clone(), visit.scope)));
        let called = visit.caller.and(visit.file).map(|file| (visit.flow.name.clone(), file.to_owned()));
        for (index, step) in visit.flow.steps.iter().enumerate() {
            let refuse = |field, problem| refusal(called.as_ref(), index, FormatError::new(field, problem));
            let find = |field, path: &String| files.find(path, visit.folder).map_err(|problem| refuse(field, problem));
            self.count += 1;
            if self.count > MAX_STEPS {
                return Err(refuse("action", format!("with its calls, a flow may have {MAX_STEPS} steps. Split it.")));
            }
            let (own_id, mut step) = (step.id.clone(), step.clone());
            if let Some((call, _)) = visit.caller {
                step.id = format!("{}/{}", call.id, step.id);
                (step.tab, step.timeout) = (step.tab.or(call.tab.clone()), step.timeout.or(call.timeout));
            }
            let uploads = match &step.action {
                Action::Control(ControlAction::Call { flow, variables }) => {
                    let file = find("flow", flow)?;
                    let mut outward = std::iter::successors(Some(visit), |inner| Some(inner.caller?.1));
                    if outward.clone().count() > DEEPEST_CALL || outward.any(|outer| outer.file == Some(&file)) {
                        return Err(refuse(
                            "flow",
                            format!("{flow} calls itself, or calls nest more than {DEEPEST_CALL} deep. Remove a call."),
                        ));
                    }
                    let flow = (files.load)(&file)?;
                    let (scope, first) =
                        (self.variables.enter(&flow.variables, Some((visit.scope, variables))), self.steps.len());
                    let folder = file.parent().unwrap_or(visit.folder);
                    self.add(
                        &Visit {
                            flow: &flow,
                            shared: None,
                            scope,
                            file: Some(&file),
                            folder,
                            caller: Some((&step, visit)),
                        },
                        files,
                    )?;
                    let known = variables_of(&flow, self.steps[first..].iter().map(|planned| &*planned.step));
                    if let Some(name) = variables.keys().find(|name| !known.contains(*name)) {
                        let closest_name = closest(name, known.iter().map(String::as_str));
                        let remedy =
                            closest_name.map_or("Remove it.".to_owned(), |it| format!("Did you mean \"{it}\"?"));
                        return Err(refuse(
                            "variables",
                            format!("the called flow has no variable \"{name}\". {remedy}"),
                        ));
                    }
                    continue;
                }
                Action::Input(InputAction::Upload { files, .. }) => {
                    files.iter().map(|path| find("files", path)).collect::<Result<_, _>>()?
                }
                _ => Vec::new(),
            };
            let picture = |path: &String| Ok::<_, Failure>((path.clone(), find("target.pixels.image", path)?));
            let pictures: Vec<_> = step.action.pictures().map(picture).collect::<Result<_, _>>()?;
            let shown = step.action.target().filter(|target| target.picture.ends_with(".jpg"));
            let recorded_picture = (pictures.first().map(|(_, file)| file.clone()))
                .or_else(|| files.place(&shown?.picture, visit.folder).ok());
            let baseline = match &step.action {
                Action::Check(CheckAction::AssertScreenshot { baseline, .. })
                    if !baseline.to_lowercase().ends_with(".png") =>
                {
                    return Err(refuse("baseline", "name a file that ends in .png.".to_owned()));
                }
                Action::Check(CheckAction::AssertScreenshot { baseline, .. }) => {
                    Some(files.place(baseline, visit.folder).map_err(|problem| refuse("baseline", problem))?)
                }
                _ => None,
            };
            self.steps.push(PlannedStep {
                recorded_picture,
                baseline,
                step: visit
                    .shared
                    .map_or_else(|| SharedStep::Own(step.into()), |flow| SharedStep::InFlow(Arc::clone(flow), index)),
                pictures,
                scope: visit.scope,
                index,
                flow_length: visit.flow.steps.len(),
                own_id,
                called: called.clone(),
                uploads,
            });
        }
        Ok(())
    }
}

/// The variables that a flow declares or reads. `called` are the steps of the flows that it calls.
pub fn variables_of<'a>(flow: &'a Flow, called: impl Iterator<Item = &'a Step>) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    let mut note = |name: &str| {
        names.extend([name, split_name(name).0].map(str::to_owned));
        None
    };
    for (name, text) in &flow.variables {
        note(name);
        rewrite_script(text, &mut note);
    }
    for step in flow.steps.iter().chain(called) {
        step.variables_used().iter().for_each(|(_, name)| drop(note(name)));
        step.action.script().iter().for_each(|(code, _)| drop(rewrite_script(code, &mut note)));
        if let Action::Check(CheckAction::AssertVariable { variable: name, .. })
        | Action::Control(ControlAction::ForEach { list: name, .. }) = &step.action
        {
            note(name);
        }
    }
    for rule in &flow.dismiss {
        Step::new(String::new(), Action::click(rule.clone()))
            .variables_used()
            .iter()
            .for_each(|(_, it)| drop(note(it)));
    }
    names
}

impl PlannedStep {
    /// Turns an error into a failure that names the step and, for a called flow, its file.
    pub fn refuse(&self, error: FormatError) -> Failure {
        refusal(self.called.as_ref(), self.index, error)
    }
}

fn refusal(called: Option<&(String, PathBuf)>, index: usize, error: FormatError) -> Failure {
    let file = called.map(|(_, file)| format!("in the called flow {}: ", file.display()));
    Failure::usage(format!("{}{}", file.unwrap_or_default(), error.in_step(index)))
}

impl Files<'_> {
    /// Resolves a path written in a flow in `folder`. Fails if the file is missing or the flow may not read it.
    pub fn find(&self, path: &str, folder: &Path) -> Result<PathBuf, String> {
        match within(folder, path) {
            wanted if wanted.is_file() => self.place(path, folder),
            wanted => Err(format!("there is no file {}. Put it there, or correct the path.", wanted.display())),
        }
    }

    /// Like `find`, but the file need not exist yet.
    fn place(&self, path: &str, folder: &Path) -> Result<PathBuf, String> {
        let file = real_path(&within(folder, path));
        if [self.root, self.folder].into_iter().any(|folder| file.starts_with(real_path(folder))) {
            return Ok(file);
        }
        Err(format!("{} is outside the project, {}. Copy it next to the flow.", file.display(), self.root.display()))
    }
}

/// Joins `path` to `folder`, converting backslashes so that a flow written on Windows also runs elsewhere.
fn within(folder: &Path, path: &str) -> PathBuf {
    folder.join(path.replace('\\', "/"))
}

/// Like [`needed_secrets`], with the secrets of the browser's options as the settings leave them.
pub fn secrets_in_force(flow: &Flow, files: &Files, settings: &Settings) -> Vec<String> {
    let browser_options = crate::browser_options::in_force(flow, settings);
    needed_secrets(&Flow { browser_options, ..flow.clone() }, files)
}
