//! Builds the steps that the user inserts from the side panel, and their targets from the elements that the user picks.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use surefoot_base::files::relative_path;
use surefoot_base::outcome::Failure;
use surefoot_core::credentials::clean_address;
use surefoot_core::fingerprint::Kind;
use surefoot_core::flow::{
    Action, CheckAction, ControlAction, Flow, Input, InputAction, Step, TabAction, escape_variables,
};
use surefoot_core::recording::{Event, Observation, Recording, TabKey, relative_to, secret_name};
use surefoot_core::target::Target;
use surefoot_core::words::fold;
use url::Url;

use super::targets::{check_kind, kind};

#[derive(Deserialize)]
pub struct Insertion {
    /// The id of the step to insert after, by default the last. While recording, the step goes after the last recorded
    /// one instead.
    after: Option<String>,
    what: InsertedStep,
    tab: TabKey,
    time: f64,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "camelCase")]
enum InsertedStep {
    /// An assertion or a `store`, whichever the pick was for.
    Check {
        pointed: PickedElement,
    },
    Click {
        pointed: PickedElement,
    },
    Hover {
        pointed: PickedElement,
    },
    Fill {
        pointed: PickedElement,
    },
    /// A visual check.
    Looks {
        pointed: PickedElement,
    },
    Url {
        url: String,
    },
    Title {
        title: String,
    },
    Navigate {
        url: String,
    },
    Press,
    Sentence,
    Reload,
    /// `file` is a flow in `library`.
    Call {
        file: PathBuf,
        library: PathBuf,
    },
}

/// An element that the user picked in the page, with the frames that contain it.
#[derive(Deserialize)]
pub struct PickedElement {
    frames: Vec<Target>,
    observation: Box<Observation>,
}

impl Insertion {
    /// Inserts the step. Returns its id if its value is only a placeholder that the user has to fill in.
    pub(super) fn apply(&self, flow: &mut Flow, file: Option<&Path>) -> Result<Option<String>, Failure> {
        let at =
            self.after.as_ref().map_or(Ok(flow.steps.len()), |id| index_of(&flow.steps, id).map(|index| index + 1))?;
        let mut recording = Recording::continuing(flow.clone(), at);
        recording.add(Event::Resumed { tab: self.tab, name: tab_after(&flow.steps[..at]), url: String::new() });
        recording.add(self.event(flow, file)?);
        *flow = recording.to_flow(&flow.name);
        Ok(flow.steps.get(at).filter(|_| self.is_unfinished()).map(|step| step.id.clone()))
    }

    pub(super) fn is_unfinished(&self) -> bool {
        use InsertedStep::*;
        matches!(self.what, Fill { .. } | Navigate { .. } | Press | Sentence)
    }

    pub(super) fn event(&self, flow: &Flow, own_file: Option<&Path>) -> Result<Event, Failure> {
        use CheckAction::*;
        use ControlAction::*;
        use InputAction::*;
        use TabAction::*;
        let Insertion { tab, time, .. } = *self;
        let action = match &self.what {
            InsertedStep::Check { pointed: PickedElement { frames, observation } } => {
                return Ok(Event::Observed { tab, frames: frames.clone(), observation: observation.clone() });
            }
            InsertedStep::Click { pointed } => Action::click(pointed.target()?),
            InsertedStep::Hover { pointed } => Action::Input(Hover { position: None, target: pointed.target()? }),
            InsertedStep::Fill { pointed } => {
                let target = pointed.target()?;
                let value = match kind(&target) {
                    Some(Kind::Password) => Input::Secret {
                        secret: secret_name("password", flow.base_url.as_ref().unwrap_or(&flow.name), |_| false),
                    },
                    _ => Input::Text(String::new()),
                };
                let fill = Action::Input(Fill { value, target: target.clone() });
                check_kind(&fill, &target)?;
                fill
            }
            InsertedStep::Looks { pointed } => Action::Check(AssertScreenshot {
                baseline: format!("files/baselines/{}.png", surefoot_pixels::pictures::digest(&time.to_be_bytes())),
                tolerance: None,
                masks: Vec::new(),
                target: Some(pointed.target()?),
            }),
            InsertedStep::Url { url } => {
                Action::Check(AssertUrl { url: address(flow, url).ok_or_else(no_page)?, contains: false })
            }
            InsertedStep::Title { title } => {
                Action::Check(AssertTitle { title: escape_variables(&fold(title)), contains: false })
            }
            InsertedStep::Navigate { url } => {
                Action::Tab(Navigate { url: address(flow, url).unwrap_or_else(|| "/".to_owned()) })
            }
            InsertedStep::Press => Action::Input(Press { key: "Enter".to_owned(), target: None }),
            InsertedStep::Sentence => Action::sentence("Say what to do".to_owned(), Vec::new()),
            InsertedStep::Reload => Action::Tab(Reload {}),
            InsertedStep::Call { file, .. } if Some(file.as_path()) == own_file => {
                return Err(Failure::usage("A flow cannot run itself.").with_remedy("Choose another flow."));
            }
            InsertedStep::Call { file, library } => {
                let folder = own_file.and_then(Path::parent).unwrap_or(library);
                Action::Control(Call { flow: relative_path(folder, file), variables: Default::default() })
            }
        };
        Ok(Event::Added { tab, step: Box::new(Step::new(String::new(), action)), time })
    }
}

impl PickedElement {
    pub(super) fn target(&self) -> Result<Target, Failure> {
        let target = self.observation.target.clone().ok_or_else(|| Failure::usage("Nothing was pointed at."))?;
        Ok(Target { frames: self.frames.clone(), ..target }.escaped())
    }
}

/// The names of the tabs that these steps leave open, oldest first.
pub(super) fn open_tabs(steps: &[Step]) -> Vec<Option<String>> {
    let mut open = vec![None];
    for step in steps {
        let effect = step.effect.clone().unwrap_or_default();
        for name in [step.tab.clone(), effect.opens_tab] {
            if name.is_some() && !open.contains(&name) {
                open.push(name);
            }
        }
        if effect.closes_tab || matches!(step.action, Action::Tab(TabAction::CloseTab {})) {
            open.retain(|name| *name != step.tab);
        }
    }
    open
}

/// Returns the name of the tab that is active after these steps, or `None` for the first tab.
pub(super) fn tab_after(steps: &[Step]) -> Option<String> {
    let open = open_tabs(steps);
    let shown = |step: &Step| {
        [step.effect.as_ref().and_then(|effect| effect.opens_tab.clone()).map(Some), Some(step.tab.clone())]
    };
    steps.iter().rev().flat_map(shown).flatten().find(|name| open.contains(name)).flatten()
}

/// Returns a URL in the form that the flow stores: without credentials, and relative to the base URL if possible.
fn address(flow: &Flow, url: &str) -> Option<String> {
    let url = Url::parse(&clean_address(url)).ok().filter(|url| matches!(url.scheme(), "http" | "https" | "file"))?;
    let base = flow.base_url.as_deref().and_then(|base| Url::parse(base).ok());
    Some(escape_variables(base.map_or(url.as_str(), |base| relative_to(&base.origin(), url.as_str()))))
}

fn no_page() -> Failure {
    Failure::usage("This tab shows no web page.").with_remedy("Switch to your application's tab.")
}

pub fn index_of(steps: &[Step], id: &str) -> Result<usize, Failure> {
    steps.iter().position(|step| step.id == id).ok_or_else(|| Failure::usage("That step is no longer in the flow."))
}
