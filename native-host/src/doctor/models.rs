//! Has each configured model heal a bundled sample, to prove that its key, its address and its answers work.

use std::time::Instant;

use serde::Deserialize;
use surefoot_base::outcome::{Failure, Usage};
use surefoot_base::settings::Settings;
use surefoot_models::{Choice, Client, Models, OfferedControl, Question, ScreenBox, Vision, VisionInput};

use super::check::{Check, Finding};

/// A list of orders, in which the button "Approve" has become "Sign off".
const PICTURE: &[u8] = include_bytes!("sample.png");
const CONTROLS: &str = include_str!("sample.json");
const ROW: &str = "PO-1042 Larkfield Timber";
const LABEL: &str = "Sign off";

#[derive(Deserialize)]
struct Control {
    label: String,
    row: String,
    /// Left, top, width and height in the picture.
    area: [f64; 4],
}

struct Sample {
    controls: Vec<Control>,
    offers: Vec<OfferedControl>,
    question: Question,
}

pub async fn check_each(settings: &Settings) -> Result<Vec<Check>, Failure> {
    let (models, sample, mut checks) = (Models::new(settings)?, Sample::new()?, Vec::new());
    if let Some(text) = &models.text {
        checks.push(measured("text", text, async |usage| sample.by_description(text, usage).await).await);
    }
    if let Some(vision) = &models.vision {
        checks.push(measured("vision", &vision.client, async |usage| sample.by_picture(vision, usage).await).await);
    }
    if !settings.agent.executor.model.is_empty() {
        let (team, mut seen) = (models.team(settings, None)?, Vec::new());
        let roles = [
            ("agent", team.executor),
            ("planner", team.planner),
            ("analyser", team.analyser),
            ("validator", team.validator),
        ];
        for (role, client) in &roles {
            let model = (&client.model.id, client.origin());
            if !seen.contains(&model) {
                checks.push(measured(role, client, async |usage| sample.by_description(client, usage).await).await);
                seen.push(model);
            }
        }
    }
    match checks.is_empty() {
        true => Err(Failure::usage("No model is set, so none was called.")
            .with_remedy("Name one from `surefoot models` in SUREFOOT_VISION_MODEL or SUREFOOT_TEXT_MODEL.")),
        false => Ok(checks),
    }
}

async fn measured(name: &'static str, client: &Client, heal: impl AsyncFnOnce(&mut Usage) -> Finding) -> Check {
    let (began, mut usage) = (Instant::now(), Usage::default());
    let finding = heal(&mut usage).await;
    let (model, seconds) = (&client.model.id, began.elapsed().as_secs_f64());
    let said = |what: &str| match usage.calls {
        0 => format!("{model}: {what}"),
        _ => format!("{model}: {what}\nIt took {seconds:.1} s. {usage}"),
    };
    Check::new(name, finding.map(|what| said(&what)).map_err(|it| Failure { message: said(&it.message), ..it }))
}

impl Sample {
    fn new() -> Result<Sample, Failure> {
        let controls: Vec<Control> =
            serde_json::from_str(CONTROLS).map_err(|error| Failure::environment(error.to_string()))?;
        let offer = |(order, Control { label, row, area: [x, y, width, height] }): (usize, &Control)| OfferedControl {
            facts: vec![("kind", "button".to_owned()), ("label", label.clone()), ("row", row.clone())],
            order,
            area: Some(ScreenBox::new(*x, *y, *width, *height)),
        };
        let [action, kind, label, context, page_title] =
            ["click", "button", "Approve", ROW, "Orders"].map(String::from);
        let question = Question { action, kind, label, context, page_title, ..Question::default() };
        Ok(Sample { offers: controls.iter().enumerate().map(offer).collect(), controls, question })
    }

    async fn by_description(&self, client: &Client, usage: &mut Usage) -> Finding {
        self.judge_choice(client.choose(&self.question, &["Orders".to_owned()], &self.offers, usage).await)
    }

    async fn by_picture(&self, vision: &Vision, usage: &mut Usage) -> Finding {
        let screen = image::load_from_memory(PICTURE).map_err(|error| Failure::environment(error.to_string()))?;
        let input = VisionInput { screen: screen.into_rgb8(), crop: None };
        if vision.coordinates.is_none() {
            return self.judge_choice(vision.choose(input, &self.question, &self.offers, usage).await);
        }
        let answer = vision.locate(input, &self.question, usage).await.map_err(Failure::environment)?;
        let Some(ScreenBox { x, y, width, height, .. }) = answer.sightings.first().map(|it| it.area) else {
            return Err(wrong(format!("It found nothing. {} {}", answer.evidence, answer.discarded.join(" "))));
        };
        let (x, y) = (x + width / 2.0, y + height / 2.0);
        let holds_it = |Control { area: [left, top, width, height], .. }: &&Control| {
            (*left..left + width).contains(&x) && (*top..top + height).contains(&y)
        };
        judge(&format!("Its point ({x:.0}, {y:.0})"), self.controls.iter().find(holds_it))
    }

    fn judge_choice(&self, choice: Result<Choice, String>) -> Finding {
        match choice.map_err(Failure::environment)? {
            Choice::Offer { index, .. } => judge("Its choice", self.controls.get(index)),
            Choice::Nothing(why) => Err(wrong(format!("It chose nothing: {why}"))),
        }
    }
}

fn judge(answer: &str, control: Option<&Control>) -> Finding {
    match control {
        Some(Control { label, row, .. }) if label == LABEL && row == ROW => Ok(format!("{answer} is right.")),
        Some(Control { label, row, .. }) => Err(wrong(format!("{answer} is wrong: that is \"{label}\" of {row}."))),
        None => Err(wrong(format!("{answer} is wrong: no button is there."))),
    }
}

fn wrong(message: String) -> Failure {
    Failure::environment(message.trim_end()).with_remedy(format!(
        "The right one is \"{LABEL}\" of {ROW}. Choose a stronger model. If a vision model's points are off, set vision.answer to number."
    ))
}
