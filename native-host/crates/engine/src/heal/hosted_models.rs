//! The healing stages (rungs) that ask a hosted model to pick the element: first a text model, then a vision model. The
//! verifier checks each pick.

use std::path::Path;

use surefoot_base::outcome::{Attempt, Rung, Usage};
use surefoot_base::secrets::Secrets;
use surefoot_core::fingerprint::Fingerprint;
use surefoot_core::probe::Candidate;
use surefoot_driver::{BrowserError, Tab};
use surefoot_matcher::{Found, Verified};
use surefoot_models::{Choice, Client, OfferedControl};
use surefoot_store::Store;

use super::FramedDocument;
use super::element_search::ElementSearch;
use super::question::{offer, question};

/// The most times that one step consults the models. It consults them again only if the page has changed.
const MAX_ROUNDS: usize = 2;
/// The most candidates offered to a model. This is already more than fit into one prompt.
pub const MAX_OFFERS: usize = 400;

/// The state of one step's requests to the hosted models: pages asked about, refused picks and usage.
pub struct ModelHealer<'a> {
    pub(super) secrets: &'a Secrets,
    /// What the step does, as a verb.
    pub(super) action: &'static str,
    /// Where to look up a screenshot of the recorded control: the run store, the flow's file and the step's id.
    pub(super) history: Option<(&'a Store, &'a Path, &'a str)>,
    /// The digest of each page that was asked about.
    asked: Vec<u64>,
    /// The last accepted pick, cached so that waiting for the control to become ready needs no second model call.
    pick: Option<(FramedDocument, Found)>,
    pub(super) attempts: Vec<Attempt>,
    pub(super) usage: Usage,
}

impl<'a> ModelHealer<'a> {
    pub fn new(
        secrets: &'a Secrets,
        action: &'static str,
        history: Option<(&'a Store, &'a Path, &'a str)>,
    ) -> ModelHealer<'a> {
        let (asked, pick, attempts, usage) = Default::default();
        ModelHealer { secrets, action, history, asked, pick, attempts, usage }
    }

    pub(super) async fn seek(
        &mut self,
        tab: &Tab,
        place: &FramedDocument,
        search: &mut ElementSearch<'_>,
    ) -> Result<Option<Found>, BrowserError> {
        let (target, models) = (search.target, search.heal_options.models);
        let Some(recorded) = target.fingerprint.as_deref().filter(|_| !search.lookup().is_hidden()) else {
            return Ok(None);
        };
        if let Some((_, pick)) = self.pick.as_ref().filter(|(picked_in, _)| picked_in == place) {
            let is_the_pick = |now: &Fingerprint| pick.verified.guard(search.inspect_options.clone()).admits(now);
            let now = place.document.candidate(pick.verified.candidate().handle, &search.inspect_options).await?;
            if now.is_ok_and(|now| is_the_pick(&now.fingerprint)) {
                return Ok(Some(pick.clone()));
            }
        }
        if self.asked.contains(&search.digest()) || self.asked.len() >= MAX_ROUNDS {
            return Ok(None);
        }
        self.asked.push(search.digest());
        let mut found = None;
        if let Some(text) = &models.text {
            found =
                self.ask_text_model(text, tab, place, search, recorded).await?.map(|pick| Found::by(Rung::Text, pick));
        }
        if let (None, Some(vision)) = (&found, &models.vision) {
            found = self.show(vision, tab, place, search, recorded).await?.map(|pick| Found::by(Rung::Vision, pick));
        }
        self.pick = found.clone().map(|found| (place.clone(), found));
        Ok(found)
    }

    async fn ask_text_model(
        &mut self,
        model: &Client,
        tab: &Tab,
        place: &FramedDocument,
        search: &mut ElementSearch<'_>,
        recorded: &Fingerprint,
    ) -> Result<Option<Verified>, BrowserError> {
        let open: Vec<Candidate> =
            search.lookup().verifier().iter().flat_map(|it| it.open()).take(MAX_OFFERS).cloned().collect();
        if open.is_empty() {
            self.refuse(Rung::Text, String::new(), "it was not asked, since a veto rules out every control".to_owned());
            return Ok(None);
        }
        let offers: Vec<OfferedControl> =
            open.iter().map(|candidate| offer(candidate, &search.snapshot, self.secrets)).collect();
        let headings: Vec<String> = search.snapshot.headings.iter().map(|text| self.secrets.redact(text)).collect();
        let question = question(search.target, recorded, self.action, &tab.top().await?.view().await?, self.secrets);
        let choice = model.choose(&question, &headings, &offers, &mut self.usage).await;
        self.judge_choice(Rung::Text, choice, &open, place, search).await
    }

    /// Verifies the candidate that a model chose. `offered` holds the candidates as they were when it was asked.
    pub(super) async fn judge_choice(
        &mut self,
        rung: Rung,
        choice: Result<Choice, String>,
        offered: &[Candidate],
        place: &FramedDocument,
        search: &mut ElementSearch<'_>,
    ) -> Result<Option<Verified>, BrowserError> {
        let (then, confidence, evidence) = match choice {
            Ok(Choice::Offer { index, confidence, evidence }) => (&offered[index], confidence, evidence),
            Ok(Choice::Nothing(why)) | Err(why) => {
                self.refuse(rung, String::new(), why);
                return Ok(None);
            }
        };
        // Read the page again: while the model was answering, a framework may have reused the element for other data.
        search.refresh_snapshot(&place.document).await?;
        let is_as_offered = |now: &&Candidate| {
            now.visible
                && (now.fingerprint.wording(), &now.fingerprint.icon)
                    == (then.fingerprint.wording(), &then.fingerprint.icon)
        };
        let verdict = match search.snapshot.candidate(then.handle).filter(is_as_offered) {
            Some(now) => verify(search, now, rung, confidence, &evidence),
            None => Err("the page changed while the model was answering".to_owned()),
        };
        Ok(verdict.map_err(|why| self.refuse(rung, then.fingerprint.describe(), why)).ok())
    }

    pub(super) fn refuse(&mut self, rung: Rung, proposal: String, refusal: String) {
        self.attempts.push(Attempt { rung, proposal, refusal });
    }
}

/// Runs the verifier on a model's pick. An accepted pick gets the model's own confidence and evidence.
pub fn verify(
    search: &ElementSearch,
    pick: &Candidate,
    rung: Rung,
    confidence: f64,
    evidence: &str,
) -> Result<Verified, String> {
    let verifier = search.lookup().verifier().ok_or("the step has no fingerprint")?;
    let mut verified = verifier.verify_pick(pick, rung == Rung::Vision).map_err(|refusal| refusal.to_string())?;
    verified.confidence = confidence;
    verified.reasons.insert(0, format!("the model saw: {evidence}"));
    Ok(verified)
}
