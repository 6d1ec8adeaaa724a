//! Clients for hosted and local models. This layer deals in images and questions, and knows nothing of pages or flows.
//! A model's answer is only a proposal, which the caller verifies.

mod breaker;
mod budget;
mod choice;
mod client;
pub mod embeddings;
mod error;
mod http;
pub mod marks;
mod prompt;
mod providers;
mod question;
mod reply;
mod retry;
pub mod shrink;
pub mod table;
pub mod team;
mod vision;

use std::sync::Arc;

use surefoot_base::outcome::Failure;
use surefoot_base::settings::{ModelSettings, Settings};

pub use budget::Account;
pub use choice::Choice;
pub use client::{Client, key_of};
pub use embeddings::Embeddings;
pub use prompt::{Prompt, object};
pub use question::{Answer, Detection, OfferedControl, Question, ScreenBox};
pub use reply::last_answer;
pub use vision::{Vision, VisionInput};

use budget::Budget;
use error::ModelError;

/// The models that the user has set up. They share one spending cap.
pub struct Models {
    pub embeddings: Option<Embeddings>,
    pub text: Option<Client>,
    pub vision: Option<Vision>,
    budget: Arc<Budget>,
}

impl Models {
    /// Sets up the configured models without making a request or loading a local model.
    pub fn new(settings: &Settings) -> Result<Models, Failure> {
        Models::paid_by(settings, None)
    }

    pub fn paid_by(settings: &Settings, account: Option<Arc<dyn Account>>) -> Result<Models, Failure> {
        let budget = Arc::new(Budget::new(settings.spend_cap).paid_by(account));
        let client =
            |own: &ModelSettings| Client::new(own, table::find(settings, own)?, budget.clone(), &settings.outgoing);
        let vision = |own: &ModelSettings| Vision::new(client(own)?, own);
        Ok(Models {
            embeddings: settings.embeddings.then(|| Embeddings::new(&settings.models_folder)),
            text: settings.text.as_ref().map(client).transpose()?,
            vision: settings.vision.as_ref().map(vision).transpose()?,
            budget,
        })
    }

    /// Resets the amount counted against the spending cap, for a process that serves more than one command.
    pub fn renew_budget(&self) {
        self.budget.renew();
    }
}

/// Parses `text` as a response from every provider, for fuzzing. Returns `text` and each text extracted from it.
pub fn read_as_any_reply(text: &str) -> Vec<String> {
    use table::Coordinates::{PatchPixels, Pixels, Thousandths, ThousandthsYx};
    let (body, mut all) = (serde_json::from_str(text).unwrap_or_default(), vec![text.to_owned()]);
    for wire in
        <surefoot_base::settings::Provider as clap::ValueEnum>::value_variants().iter().copied().map(providers::wire)
    {
        for status in [200, 400, 429] {
            let response = http::Response { status, headers: Default::default(), body: text.into() };
            all.extend(wire.read(&response, &body, Some("key")));
        }
        all.extend(wire.calls(&body).map(|calls| calls.to_string()));
        wire.tokens(&body);
    }
    all.dedup();
    let scale = shrink::Scale { screen: (2000, 1000), picture: (1000, 500) };
    for coordinates in [Pixels, PatchPixels, Thousandths, ThousandthsYx] {
        all.iter().for_each(|said| drop(reply::read(said, scale, coordinates, 0.5)));
    }
    all
}
