//! Static analysis of a flow: warnings, the sites that it opens and the files that it uses.

use std::collections::BTreeSet;
use std::convert::Infallible;
use std::path::Path;

use surefoot_core::flow::{
    Action, ControlAction, Flow, InputAction, Step, TabAction, fill_variables, reference, split_name,
};
use surefoot_core::target::Target;
use url::Url;

/// Returns each step's warnings: undefined variables, missing files and targets that are like others. They do not block
/// an edit, because the next edit may fix them.
pub fn warnings(flow: &Flow, folder: &Path) -> Vec<Vec<String>> {
    let mut known: BTreeSet<&str> = flow.variables.keys().map(String::as_str).collect();
    let mut has_called = false;
    let mut all = Vec::new();
    for step in &flow.steps {
        let mut warnings = BTreeSet::new();
        for (_, name) in step.variables_used() {
            // A called flow may store any variable.
            if !known.contains(split_name(&name).0)
                && !known.contains(name.as_str())
                && !name.starts_with('$')
                && !has_called
            {
                warnings.insert(format!("The variable \"{name}\" has no value here."));
            }
        }
        warnings.extend(step.action.target().and_then(trouble_with));
        let mut files: Vec<&String> = files_of(step).collect();
        known.extend(step.action.stores());
        if let Action::Control(ControlAction::Call { flow, .. }) = &step.action {
            has_called = true;
            files.push(flow);
        }
        let missing = files.into_iter().map(|file| folder.join(file)).filter(|file| !file.is_file());
        warnings.extend(missing.map(|file| format!("Put the file at {}.", file.display())));
        all.push(warnings.into_iter().collect());
    }
    all
}

/// Says why a replay could not tell the target from others, if it could not.
pub fn trouble_with(target: &Target) -> Option<String> {
    surefoot_matcher::trouble_with(target.fingerprint.as_deref()?)
}

/// The origins that the flow opens.
pub fn sites(flow: &Flow, base_url: Option<&Url>) -> BTreeSet<String> {
    let visited = flow.steps.iter().flat_map(|step| {
        let opened = if let Action::Tab(TabAction::Navigate { url }) = &step.action { Some(url) } else { None };
        opened.into_iter().chain(step.effect.iter().flat_map(|effect| &effect.navigates))
    });
    let urls = visited.chain(&flow.base_url).filter_map(|url| Url::parse(url).ok()).chain(base_url.cloned());
    urls.map(|url| url.origin().ascii_serialization()).collect()
}

/// Returns the target with the flow's default variable values filled in. Other variables stay as references.
pub fn with_values(target: &Target, flow: &Flow) -> Target {
    let mut target = target.clone();
    target.rewrite_texts(&mut |text| {
        let value =
            |name: &str| Ok::<_, Infallible>(flow.variables.get(name).cloned().unwrap_or_else(|| reference(name)));
        let Ok(filled) = fill_variables(text, value);
        *text = filled;
    });
    target
}

/// Returns the files that a step uses: its uploads and the images of its targets.
pub(super) fn files_of(step: &Step) -> impl Iterator<Item = &String> {
    let uploads = if let Action::Input(InputAction::Upload { files, .. }) = &step.action { &files[..] } else { &[] };
    uploads.iter().chain(step.action.pictures())
}
