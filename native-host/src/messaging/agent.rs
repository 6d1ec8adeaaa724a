//! Handles the side panel's agent requests: listing the models, and building the job for a task.

use std::sync::Arc;

use clap::ValueEnum;
use surefoot_base::outcome::Failure;
use surefoot_base::settings::{Provider, Settings};
use surefoot_core::flow::Viewport;
use surefoot_models::{key_of, table};
use surefoot_runner::runs::{AgentControls, RunSpec, Task};
use url::Url;

use super::replies::{ModelChoice, Reply};

/// Lists the models that the user can choose. If the settings name a server or a provider, only that provider's models
/// are listed.
pub fn models(settings: &Settings) -> Result<Reply, Failure> {
    let own = settings.executor();
    let named = (!own.model.is_empty()).then(|| table::find(settings, &own)).transpose()?;
    let only = own.provider.or(named.as_ref().filter(|_| own.url.is_some()).map(|model| model.provider));
    let mut all = table::load(settings)?;
    all.retain(|model| only.is_none_or(|only| only == model.provider) && model.id != own.model);
    let lacks_a_key =
        |provider: &&Provider| own.url.is_none() && !provider.is_self_hosted() && key_of(**provider).is_none();
    let keyless: Vec<&Provider> = Provider::value_variants().iter().filter(lacks_a_key).collect();
    let each = named.iter().chain(&all).map(|model| {
        let missing_key = keyless.contains(&&model.provider).then(|| model.provider.key_name());
        ModelChoice { id: model.id.clone(), prices: model.input_price.zip(model.output_price), missing_key }
    });
    Ok(Reply::Models { models: each.collect(), spend_cap: settings.spend_cap })
}

pub fn job(
    text: String,
    model: Option<String>,
    url: &str,
    viewport: Option<Viewport>,
) -> Result<(RunSpec, Task), Failure> {
    let url = Url::parse(url).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let url = url.ok_or_else(|| {
        Failure::usage("The agent works on http and https pages.").with_remedy("Open your application in this tab.")
    })?;
    let task = Task { text, url: Some(url), viewport, ..Task::default() };
    let mut job = task.job(AgentControls { model, ..AgentControls::default() }, true)?;
    // Do not resize the user's window.
    Arc::make_mut(&mut job.flow).viewport = None;
    Ok((job, task))
}
