//! Chooses a model for each of the agent's roles. Only the executor's model has to be configured.

use surefoot_base::outcome::Failure;
use surefoot_base::settings::{ModelSettings, Provider, Replies, Settings};

use crate::shrink::Limits;
use crate::table::{self, Coordinates};
use crate::{Client, Models};

pub struct RoleClients {
    pub executor: Client,
    pub planner: Client,
    pub analyser: Client,
    pub validator: Client,
    /// The executor's image limits, or `None` if its model reads no images.
    pub limits: Option<Limits>,
}

impl Models {
    /// Creates a client for each role without making a request. `chosen` overrides the configured executor model.
    pub fn team(&self, settings: &Settings, chosen: Option<&str>) -> Result<RoleClients, Failure> {
        let mut own = settings.executor();
        own.model = chosen.map_or(own.model, str::to_owned);
        if own.model.is_empty() {
            return Err(Failure::usage("The agent needs a model, and none is set.")
                .with_remedy("Set SUREFOOT_AGENT_MODEL or agent.model to one from `surefoot models`."));
        }
        let client = |own: &ModelSettings| {
            Client::new(own, table::find(settings, own)?, self.budget.clone(), &settings.outgoing)
        };
        let executor = client(&own)?;
        let model = &executor.model;
        if settings.agent.replies == Replies::Computer && model.provider != Provider::Anthropic {
            return Err(Failure::usage(format!("The computer-use toolset is Claude's, and {} is not.", model.id))
                .with_remedy("Choose a Claude model, or set agent.replies to structured."));
        }
        // With a custom URL, no cheaper model is chosen, because that server may have only the configured model.
        let is_cheap = |it: &table::Model| it.provider == model.provider && it.tier == "fast" && own.url.is_none();
        let cheap = table::load(settings)?.into_iter().find(is_cheap).map_or(own.model.clone(), |it| it.id);
        let role = |role: &ModelSettings, usual: &String| {
            let mut role = role.clone();
            if role.model.is_empty() {
                (role.model, role.provider) = (usual.clone(), role.provider.or(Some(model.provider)));
            }
            if role.url.is_none() && role.provider.is_none() && !table::lists(settings, &role.model)? {
                role.provider = own.provider;
            }
            if table::find(settings, &role)?.provider == model.provider {
                // The executor's headers are for its own server only.
                role.headers = role.headers.or(own.headers.clone().filter(|_| role.url.is_none()));
                role.url = role.url.or(own.url.clone());
            }
            client(&role)
        };
        Ok(RoleClients {
            planner: role(&settings.agent.planner, &own.model)?,
            analyser: role(&settings.agent.analyser, &cheap)?,
            validator: role(&settings.agent.validator, &cheap)?,
            limits: model.reads_images.then(|| Limits {
                edge: own.image_edge.unwrap_or(model.image_edge),
                tokens: own.image_tokens.unwrap_or(model.image_tokens),
                in_whole_patches: model.coordinates == Some(Coordinates::PatchPixels),
            }),
            executor,
        })
    }
}
