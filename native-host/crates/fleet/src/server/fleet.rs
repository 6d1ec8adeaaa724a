//! The routes that give an overview: flows, workers, models, trends and spending.

use axum::{Extension, Json};
use jiff::tz::TimeZone;
use jiff::{Timestamp, ToSpan};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use surefoot_base::files;
use surefoot_base::outcome::Failure;
use surefoot_base::threads::blocking;
use surefoot_formats::library;
use surefoot_models::table;
use surefoot_runner::review;
use surefoot_store::{Day, Healer, Machine, RunSummary, Spend, Token, file_key};

use super::wire::{App, List, Params, Reply, list, within};
use crate::jobs::schedules::zone_named;

#[derive(Serialize, JsonSchema)]
pub struct Flows {
    folder: String,
    items: Vec<Listed>,
    /// The folder holds more than 500.
    truncated: bool,
}

#[derive(Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "Flow")]
struct Listed {
    /// From the flows folder, as `flows.paths` takes it.
    path: String,
    /// As its runs give it.
    file: String,
    name: String,
    tags: Vec<String>,
    steps: usize,
    safe_to_repeat: bool,
    /// Why it cannot be read.
    failure: Option<Failure>,
    /// For a flow with data, the worst of the rows that ran last.
    last_run: Option<RunSummary>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "Model")]
pub struct ListedModel {
    id: String,
    provider: &'static str,
    tier: String,
    /// US dollars for a million tokens.
    input_price: Option<f64>,
    output_price: Option<f64>,
    /// For the token that asks.
    is_allowed: bool,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Span {
    /// How many days, today among them: from 1 to 366, and 30 if left out.
    days: Option<u32>,
    /// Where a day begins; UTC if left out.
    timezone: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Trend {
    days: Vec<Day>,
    healers: Vec<Healer>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Spending {
    /// In US dollars.
    total: f64,
    days: Vec<Day>,
    by_token: Vec<Spend>,
    by_flow: Vec<Spend>,
}

pub async fn flows(node: App) -> Reply<Flows> {
    let folder = node.settings.flows.clone();
    let mut flows = blocking(move || {
        let listing = library::list(&folder)?;
        let items = listing.files.iter().map(|file| {
            let path = files::relative_path(&folder, file);
            let listed = Listed { name: path.clone(), path, file: file_key(file), ..Listed::default() };
            match surefoot_formats::load(file) {
                Ok(flow) => Listed {
                    steps: flow.steps.len(),
                    safe_to_repeat: flow.safe_to_repeat,
                    name: flow.name,
                    tags: flow.tags,
                    ..listed
                },
                Err(failure) => Listed { failure: Some(failure), ..listed },
            }
        });
        Ok(Flows { items: items.collect(), folder: folder.display().to_string(), truncated: listing.truncated })
    })
    .await?;
    review::follow_moves(&node.store, std::slice::from_ref(&node.settings.flows)).await?;
    for flow in &mut flows.items {
        flow.last_run = node.store.last_run(flow.file.as_ref()).await?;
    }
    Ok(Json(flows))
}

pub async fn workers(node: App) -> Reply<List<Machine>> {
    list(node.store.machines().await?)
}

pub async fn models(node: App, Extension(token): Extension<Token>) -> Reply<List<ListedModel>> {
    let offer = |table::Model { id, provider, tier, input_price, output_price, .. }| ListedModel {
        is_allowed: token.allows(&tier),
        provider: provider.word(),
        id,
        tier,
        input_price,
        output_price,
    };
    list(table::load(&node.settings)?.into_iter().map(offer).collect())
}

pub async fn trend(node: App, Params(span): Params<Span>) -> Reply<Trend> {
    let (since, zone) = span.start()?;
    Ok(Json(Trend { days: node.store.days(since, &zone).await?, healers: node.store.healers(since, &zone).await? }))
}

pub async fn spend(node: App, Params(span): Params<Span>) -> Reply<Spending> {
    let (since, zone) = span.start()?;
    let (days, (by_token, by_flow)) = (node.store.days(since, &zone).await?, node.store.spending(since).await?);
    Ok(Json(Spending { total: days.iter().map(|day| day.cost).sum(), days, by_token, by_flow }))
}

impl Span {
    fn start(&self) -> Result<(Timestamp, TimeZone), Failure> {
        let days = within("days", self.days.unwrap_or(30), 366)?;
        let zone = self.timezone.as_deref().map_or(Ok(TimeZone::UTC), zone_named)?;
        let first = zone.to_datetime(Timestamp::now()).date().saturating_sub(i64::from(days - 1).days());
        Ok((first.to_zoned_datetime(zone.clone()).map(|start| start.timestamp()).unwrap_or_default(), zone))
    }
}
