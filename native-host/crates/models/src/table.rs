//! Loads the table of known models: the built-in entries, overridden by the user's `models.toml` files.

use std::path::{Path, PathBuf};

use crate::providers;
use serde::{Deserialize, Serialize};
use surefoot_base::files;
use surefoot_base::outcome::Failure;
use surefoot_base::settings::{ModelSettings, Provider, Settings};

const FILE_NAME: &str = "models.toml";

/// An entry of the model table. `surefoot models --json` prints these, so their serialized form must stay stable.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all(serialize = "camelCase"))]
pub struct Model {
    pub id: String,
    pub provider: Provider,
    /// A label for the model's capability and price. API tokens can be limited to certain tiers, and the agent's
    /// analyser and validator default to a model of the tier `fast`.
    #[serde(default)]
    pub tier: String,
    /// US dollars for a million tokens.
    pub input_price: Option<f64>,
    pub output_price: Option<f64>,
    #[serde(default = "yes")]
    pub reads_images: bool,
    /// The largest image that the model accepts without shrinking it: the longer edge in pixels, and in `image_tokens`
    /// the number of 28-pixel squares.
    #[serde(default = "usual_limit")]
    pub image_edge: u32,
    #[serde(default = "usual_limit")]
    pub image_tokens: u32,
    /// The model's convention for boxes. Without one, it is by default asked for a control's number instead.
    pub coordinates: Option<Coordinates>,
    /// The reasoning effort to request, for a model that supports it.
    pub effort: Option<String>,
    /// The user's file that defines this entry, or `None` for a built-in one.
    #[serde(skip_deserializing)]
    pub file: Option<String>,
}

/// The convention in which a model was trained to give a box. It cannot be inferred from the numbers in an answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Coordinates {
    /// A corner and a size, in pixels of the image.
    Pixels,
    /// Two corners, in pixels of an image whose sides are multiples of 28.
    PatchPixels,
    /// Two corners from 0 to 1000, x first.
    Thousandths,
    /// Two corners from 0 to 1000, y first.
    ThousandthsYx,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Table {
    #[serde(default)]
    model: Vec<Model>,
}

/// Returns all known models. The project's file overrides the home folder's, which overrides the built-in table.
pub fn load(settings: &Settings) -> Result<Vec<Model>, Failure> {
    let mut models = parse(include_str!("table.toml"), Path::new("the built-in model table"))?;
    for file in files(settings).iter().filter(|file| file.is_file()) {
        for model in parse(&files::read_text(file)?, file)? {
            models.retain(|known| (&known.id, known.provider) != (&model.id, model.provider));
            models.push(Model { file: Some(file.display().to_string()), ..model });
        }
    }
    Ok(models)
}

pub fn files(settings: &Settings) -> [PathBuf; 2] {
    [&settings.home, &settings.root].map(|folder| folder.join(FILE_NAME))
}

pub fn lists(settings: &Settings, id: &str) -> Result<bool, Failure> {
    Ok(load(settings)?.iter().any(|model| model.id == id))
}

/// Returns the model that `own` names. A model that is not in the table gets no price and the default image limits.
pub fn find(settings: &Settings, own: &ModelSettings) -> Result<Model, Failure> {
    let mut models = load(settings)?;
    models.retain(|model| own.provider.is_none_or(|provider| provider == model.provider));
    // A dated snapshot such as `name-20261221`, or an Ollama size such as `name:8b`, uses the entry for `name`.
    let is_of = |model: &&Model| {
        let rest = own.model.strip_prefix(&model.id).unwrap_or_default();
        rest.starts_with(':') || (rest.starts_with("-20") && rest.len() >= 9)
    };
    let known = models.iter().rfind(|model| model.id == own.model).or_else(|| models.iter().rfind(is_of));
    let is_openai = own.model.starts_with("gpt-") || own.url.as_ref().is_some_and(providers::is_azure);
    let provider = own.provider.unwrap_or(if is_openai { Provider::OpenAi } else { Provider::Anthropic });
    let is_claude = provider == Provider::Anthropic;
    let unknown = Model {
        id: String::new(),
        provider,
        tier: String::new(),
        input_price: None,
        output_price: None,
        reads_images: true,
        image_edge: usual_limit(),
        image_tokens: usual_limit(),
        coordinates: is_claude.then_some(Coordinates::Pixels),
        effort: is_claude.then(|| "low".to_owned()),
        file: None,
    };
    Ok(Model { id: own.model.clone(), ..known.cloned().unwrap_or(unknown) })
}

fn parse(text: &str, file: &Path) -> Result<Vec<Model>, Failure> {
    let refuse = |problem: String| {
        Failure::usage(format!("{}: {problem}", file.display()))
            .with_remedy("Correct the file at that place. docs/models.md lists what a model can have.")
    };
    let table: Table = toml::from_str(text).map_err(|error| refuse(error.to_string()))?;
    for model in &table.model {
        let prices = [model.input_price, model.output_price];
        let problem = if model.id.trim().is_empty() {
            "it needs an `id`"
        } else if prices[0].is_some() != prices[1].is_some() {
            "give both `input_price` and `output_price`, or neither"
        } else if prices.iter().flatten().any(|price| !(0.0..=10_000.0).contains(price)) {
            "keep its prices from 0 to 10000"
        } else if !(200..=8000).contains(&model.image_edge) || !(64..=100_000).contains(&model.image_tokens) {
            "keep `image_edge` from 200 to 8000, and `image_tokens` from 64 to 100000"
        } else {
            continue;
        };
        return Err(refuse(format!("the model \"{}\": {problem}.", model.id)));
    }
    Ok(table.model)
}

fn yes() -> bool {
    true
}

fn usual_limit() -> u32 {
    1568
}
