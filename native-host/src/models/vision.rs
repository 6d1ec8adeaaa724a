//! One question to a vision model: through the breaker, shrink, ask with retries, read.

use std::env;
use std::sync::Arc;

use image::RgbImage;

use super::anthropic::{self, Anthropic};
use super::breaker::Breaker;
use super::prompt::prompt;
use super::retry::Policy;
use super::shrink::{Limits, shrink};
use super::{Answer, ModelError, Question, reply};
use crate::outcome::Failure;
use crate::settings::VisionSettings;

/// Clones share one breaker.
#[derive(Clone)]
pub struct Vision {
    api: Arc<Anthropic>,
    breaker: Arc<Breaker>,
    policy: Policy,
    limits: Limits,
    confidence_floor: f64,
}

impl Vision {
    /// Makes no request. The default URL needs `ANTHROPIC_API_KEY`; a custom one may have no key.
    pub fn new(settings: &VisionSettings) -> Result<Vision, Failure> {
        let key = env::var_os(anthropic::KEY_VARIABLE).map(|key| key.to_string_lossy().into_owned());
        let VisionSettings { retries, backoff_min, backoff_max, .. } = *settings;
        Ok(Vision {
            api: Arc::new(Anthropic::new(settings, key.as_deref())?),
            breaker: Arc::new(Breaker::new(settings.breaker_failures, settings.breaker_pause)),
            policy: Policy { retries, backoff_min, backoff_max },
            limits: Limits { edge: settings.image_edge, tokens: settings.image_tokens },
            confidence_floor: settings.confidence_floor,
        })
    }

    /// Asks where a control is. Boxes, in the question and the answer, are in `screen`'s pixels.
    pub async fn locate(&self, screen: RgbImage, question: &Question) -> Result<Answer, ModelError> {
        let permit = self.breaker.admit()?;
        let limits = self.limits;
        let shrunk = tokio::task::spawn_blocking(move || shrink(screen, limits)).await;
        let picture = shrunk.map_err(|error| ModelError::Image(error.to_string()))??;
        let request = self.api.request(&prompt(question, picture.scale), &picture);

        // One request is enough to learn whether the API is back.
        let policy = if permit.is_probe() { Policy { retries: 0, ..self.policy } } else { self.policy };
        let text = policy.run(|| self.api.send(&request)).await;
        let answer = text.and_then(|text| reply::read(&text, picture.scale, self.confidence_floor));
        permit.record(&answer);
        answer
    }
}
