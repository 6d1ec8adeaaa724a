//! `surefoot models`: lists the hosted models, or downloads the embedding model.

use std::io::IsTerminal;
use std::path::PathBuf;
use std::process::ExitCode;

use indicatif::{ProgressBar, ProgressStyle};
use serde_json::json;
use surefoot_base::outcome::{Failure, INTERRUPTED};
use surefoot_base::settings::{Settings, parse_url};
use surefoot_models::embeddings::{Origin, Pulled};
use surefoot_models::table::Model;
use surefoot_models::{embeddings, table};

use super::signals;

#[derive(clap::Args)]
#[command(args_conflicts_with_subcommands = true)]
pub struct Args {
    #[command(subcommand)]
    command: Option<Command>,
    /// Print the table as JSON, and nothing else, on stdout
    #[arg(long)]
    json: bool,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Fetch the embedding model (91 MB) from Hugging Face, or from the mirror in HF_ENDPOINT
    Pull {
        /// Copy it from this folder instead
        #[arg(long, value_name = "DIR")]
        from: Option<PathBuf>,
    },
}

pub async fn run(args: Args) -> Result<ExitCode, Failure> {
    let settings = Settings::load()?;
    match args.command {
        Some(Command::Pull { from }) => pull(from, &settings).await,
        None => list(&settings, args.json).map(|()| ExitCode::SUCCESS),
    }
}

async fn pull(from: Option<PathBuf>, settings: &Settings) -> Result<ExitCode, Failure> {
    let hub = || {
        let named = std::env::var("HF_ENDPOINT").ok().filter(|url| !url.trim().is_empty());
        parse_url(named.as_deref().unwrap_or("https://huggingface.co").trim())
            .map_err(|remedy| Failure::usage(format!("HF_ENDPOINT is not a URL: {remedy}.")))
    };
    let origin = from.map_or_else(
        || hub().map(|hub| Origin::Hub(hub, settings.outgoing.clone())),
        |folder| Ok(Origin::Folder(folder)),
    )?;
    let style = ProgressStyle::with_template("{wide_bar} {decimal_bytes} of {decimal_total_bytes}, {eta} left");
    let bar = ProgressBar::no_length().with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
    let on_progress = |done: u64, total: u64| {
        // When stderr is not a terminal, print a line every 25% instead of the progress bar.
        if !std::io::stderr().is_terminal() && done * 4 / total > bar.position() * 4 / total {
            warn!("{}% of {} MB", done * 100 / total, total / 1_000_000);
        }
        bar.set_length(total);
        bar.set_position(done);
    };
    // Dropping the download removes its unfinished file.
    let pulled = tokio::select! {
        pulled = embeddings::pull(&origin, &settings.models_folder, &on_progress) => Some(pulled),
        () = signals::interrupted() => None,
    };
    bar.finish_and_clear();
    let Some(pulled) = pulled.transpose()? else { return Ok(ExitCode::from(INTERRUPTED)) };
    let already = if pulled == Pulled::Before { "already " } else { "" };
    let folder = embeddings::folder(&settings.models_folder);
    say!("{} is {already}in {}, and its checksums are right.", embeddings::NAME, folder.display());
    Ok(ExitCode::SUCCESS)
}

fn list(settings: &Settings, json: bool) -> Result<(), Failure> {
    let (models, is_pulled) = (table::load(settings)?, embeddings::is_pulled(&settings.models_folder));
    let folder = embeddings::folder(&settings.models_folder).display().to_string();
    let [text, vision] = [&settings.text, &settings.vision].map(|own| own.as_ref().map(|own| own.model.as_str()));
    if json {
        let embeddings = json!({ "id": embeddings::NAME, "pulled": is_pulled, "folder": folder });
        say!("{:#}", json!({ "models": models, "text": text, "vision": vision, "embeddings": embeddings }));
        return Ok(());
    }
    let header = ["ID", "PROVIDER", "TIER", "$/M IN", "$/M OUT", "IMAGE LIMITS", "POINTS BY"].map(str::to_owned);
    let rows: Vec<_> = [header].into_iter().chain(models.iter().map(cells)).collect();
    for row in &rows {
        let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
        let padded = row.iter().enumerate().map(|(column, cell)| format!("{cell:<0$}", width(column)));
        say!("{}", padded.collect::<Vec<_>>().join("  ").trim_end());
    }
    say!("\nText model: {}", text.unwrap_or("none. Name one in SUREFOOT_TEXT_MODEL."));
    say!("Vision model: {}", vision.unwrap_or("none. Name one in SUREFOOT_VISION_MODEL."));
    say!("Embedding model: {}", if is_pulled { &folder } else { "not here. `surefoot models pull` fetches it." });
    say!("Add models in {}.", table::files(settings)[1].display());
    Ok(())
}

fn cells(model: &Model) -> [String; 7] {
    let price = |price: Option<f64>| price.map_or_else(|| "?".to_owned(), |price| format!("{price:.2}"));
    let coordinates = json!(model.coordinates).as_str().unwrap_or("number").to_owned();
    let images =
        model.reads_images.then(|| (format!("{} px, {} tokens", model.image_edge, model.image_tokens), coordinates));
    let (limits, coordinates) = images.unwrap_or_else(|| ("no images".to_owned(), "number".to_owned()));
    let (id, provider, tier) = (model.id.clone(), model.provider.word().to_owned(), model.tier.clone());
    [id, provider, tier, price(model.input_price), price(model.output_price), limits, coordinates]
}
