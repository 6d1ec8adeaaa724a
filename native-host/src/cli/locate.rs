//! `surefoot locate`: finds a control in a screenshot and prints the candidates.

use std::path::PathBuf;
use std::process::ExitCode;

use surefoot_base::outcome::Failure;
use surefoot_base::settings::Settings;
use surefoot_core::pixels::PixelTarget;
use surefoot_pixels::space::{Area, area};
use surefoot_runner::locate::{self, Sought};

#[derive(clap::Args)]
#[command(group(clap::ArgGroup::new("sought").required(true).args(["reference", "text", "label"])))]
pub struct Args {
    /// A PNG or JPEG of the screen to search
    screen: PathBuf,
    /// An earlier picture, which shows the control
    #[arg(long, value_name = "IMAGE", requires = "area")]
    reference: Option<PathBuf>,
    /// The control's box in the reference
    #[arg(long = "box", value_name = "X,Y,W,H", value_parser = parse_box, requires = "reference", allow_hyphen_values = true)]
    area: Option<Area>,
    /// Find the control that says this
    #[arg(long)]
    text: Option<String>,
    /// Find the field that has this label
    #[arg(long)]
    label: Option<String>,
    /// With --text or --label: only in the row that has this text
    #[arg(long, value_name = "TEXT", conflicts_with = "reference")]
    row: Vec<String>,
    /// With --text or --label: only under this title
    #[arg(long, value_name = "TITLE", conflicts_with = "reference")]
    under: Option<String>,
    /// Write the screen as a PNG, with the candidates and their scores drawn on it
    #[arg(long, value_name = "FILE")]
    annotate: Option<PathBuf>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<ExitCode, Failure> {
    let [text, label, under] = [args.text, args.label, args.under].map(Option::unwrap_or_default);
    let sought = match args.reference.as_deref().zip(args.area) {
        Some((reference, area)) => Sought::Boxed { reference, area },
        None => Sought::Written(PixelTarget { text, label, under, row: args.row, ..PixelTarget::default() }.into()),
    };
    args.annotate
        .iter()
        .try_for_each(|file| surefoot_formats::check_output(file, [args.screen.as_path()].into_iter()))?;
    let location = locate::locate(&args.screen, sought, args.annotate.as_deref(), &Settings::load()?)?;
    if args.json {
        say!("{:#}", serde_json::json!(location));
    } else {
        match location.point {
            Some(point) => say!("Found {} at {}, {}.", location.sought, point.x, point.y),
            None => say!("Did not find {}.", location.sought),
        }
        for (number, it) in (1..).zip(&location.candidates) {
            let (at, why) = (it.rect.centre(), it.refusal.as_ref().map(|why| format!(": {why}")).unwrap_or_default());
            say!("{number:>3}. {:>3.0}%  {} at {:.0}, {:.0}{why}", it.score * 100.0, it.description, at.x, at.y);
        }
    }
    Ok(ExitCode::from(u8::from(!location.found)))
}

fn parse_box(text: &str) -> Result<Area, String> {
    let parts = text.split([',', ';', ' ']).filter(|part| !part.is_empty());
    let numbers: Option<Vec<f64>> =
        parts.map(|part| part.parse().ok().filter(|number: &f64| number.abs() <= 20_000.0)).collect();
    match numbers.as_deref() {
        Some(&[x, y, width, height]) if width >= 1.0 && height >= 1.0 => {
            Ok(area(x.round() as i32, y.round() as i32, width.round() as i32, height.round() as i32))
        }
        _ => Err("give x, y, width and height in pixels, such as 120,48,90,28".to_owned()),
    }
}
