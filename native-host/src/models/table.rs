//! The model table: the one that is built in, and the user's `models.toml` files on top of it.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::files;
use crate::outcome::Failure;
use crate::settings::{ModelSettings, Provider, Settings};

const FILE_NAME: &str = "models.toml";

/// `surefoot models --json` prints these, so their form is a promise.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all(serialize = "camelCase"))]
pub struct Model {
    pub id: String,
    pub provider: Provider,
    /// A word for how capable and how dear it is. Tokens are limited by it, and `fast` marks the models that help the agent.
    #[serde(default)]
    pub tier: String,
    /// US dollars for a million tokens.
    pub input_price: Option<f64>,
    pub output_price: Option<f64>,
    #[serde(default = "yes")]
    pub reads_images: bool,
    /// The longer edge in pixels, and the squares of 28 pixels, that it takes without shrinking the image.
    #[serde(default = "usual_limit")]
    pub image_edge: u32,
    #[serde(default = "usual_limit")]
    pub image_tokens: u32,
    /// Without them it is asked for a number, never for a box.
    pub coordinates: Option<Coordinates>,
    /// How hard it is asked to think, where it takes such a request.
    pub effort: Option<String>,
    /// The user's file that it is from.
    #[serde(skip_deserializing)]
    pub file: Option<String>,
}

/// How a model was trained to give a box. The numbers alone cannot tell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Coordinates {
    /// A corner and a size, in pixels of the image.
    Pixels,
    /// Two corners, in pixels of an image whose sides are multiples of 28.
    PatchPixels,
    /// Two corners from 0 to 1000, x first.
    Thousandths,
    /// The same, y first.
    ThousandthsYx,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Table {
    #[serde(default)]
    model: Vec<Model>,
}

/// All models. The project's file wins over the home's, and that over what is built in.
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

/// The model that the settings name. One that the table lacks has no price, and the usual limits.
pub fn find(settings: &Settings, own: &ModelSettings) -> Result<Model, Failure> {
    let mut models = load(settings)?;
    models.retain(|model| own.provider.is_none_or(|provider| provider == model.provider));
    // A snapshot, `name-20261221`, or one of Ollama's sizes, `name:8b`, is its model.
    let is_of = |model: &&Model| {
        let rest = own.model.strip_prefix(&model.id).unwrap_or_default();
        rest.starts_with(':') || (rest.starts_with("-20") && rest.len() >= 9)
    };
    let known = models.iter().rfind(|model| model.id == own.model).or_else(|| models.iter().rfind(is_of));
    let provider =
        own.provider.unwrap_or(if own.model.starts_with("gpt-") { Provider::OpenAi } else { Provider::Anthropic });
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
