//! Finds a step's element by trying these stages ("rungs") in order: recorded selectors, a remembered heal, the
//! fingerprint, embeddings, a trial, a text model and a vision model. A rung only proposes a candidate, and the matcher
//! accepts or refuses it. Nothing here clicks or types.

mod element_search;
mod framed_document;
mod grid;
mod hosted_models;
mod options;
mod pixel_vision;
mod pixels;
mod question;
mod settling;
mod vision;

use std::time::{Duration, Instant};

use surefoot_base::outcome::{Failure, Rung, Usage};
use surefoot_core::fingerprint::Fingerprint;
use surefoot_core::labels::Risk;
use surefoot_core::probe::{Handle, InspectOptions, NotYet, Purpose};
use surefoot_core::target::Target;
use surefoot_core::words::fold;
use surefoot_driver::{BrowserError, Tab};
use surefoot_matcher::Found;

pub use framed_document::FramedDocument;
pub use hosted_models::ModelHealer;
pub use options::HealOptions;
pub use pixels::{PixelFinder, PixelMatch};

use element_search::{ElementSearch, TrialTerms};

/// A hosted model is asked before the deadline only if the page has shown nothing new for this long.
pub const QUIET_BEFORE_MODEL_CALL: Duration = Duration::from_secs(2);

/// The search for one step's element and the frames around it. The caller repeats `look` until the step's deadline.
pub struct TargetFinder<'a> {
    tab: &'a Tab,
    target: &'a Target,
    frames: Vec<ElementSearch<'a>>,
    element: ElementSearch<'a>,
    model_healer: Option<ModelHealer<'a>>,
    /// How many of the target's frames the last attempt found and entered.
    frames_found: usize,
}

/// An element that the verifier accepted, and where it is.
#[derive(Clone)]
pub struct Located {
    pub place: FramedDocument,
    pub found: Found,
    /// How each enclosing frame was found, outermost first.
    pub frames: Vec<Found>,
    /// How long the successful attempt took.
    pub took: Duration,
}

impl<'a> TargetFinder<'a> {
    pub fn new(
        tab: &'a Tab,
        target: &'a Target,
        inspect_options: InspectOptions,
        heal_options: HealOptions<'a>,
    ) -> TargetFinder<'a> {
        let frame_lens = InspectOptions { purpose: Purpose::Inspect, ..inspect_options.clone() };
        let frames =
            target.frames.iter().map(|frame| ElementSearch::new(frame, frame_lens.clone(), heal_options)).collect();
        TargetFinder {
            tab,
            target,
            frames,
            element: ElementSearch::new(target, inspect_options, heal_options),
            model_healer: None,
            frames_found: 0,
        }
    }

    /// Allows the search to ask the hosted models, if healing is on and the user has configured one.
    pub fn use_hosted_models(&mut self, model_healer: ModelHealer<'a>) {
        let HealOptions { may_heal, models, .. } = self.element.heal_options;
        self.model_healer = (may_heal && (models.text.is_some() || models.vision.is_some())).then_some(model_healer);
    }

    /// Lets the text that a check expects count as evidence, where nothing else finds its element.
    pub fn expect_text(&mut self, text: &str) {
        self.element.expected_text = Some(fold(text)).filter(|text| !text.is_empty());
    }

    /// Allows the search to propose a control with another label, which the caller then tries with its requests held.
    /// `risk` is that of the step's recorded requests.
    pub fn allow_trial(&mut self, risk: Option<Risk>) {
        self.element.trial = Some(TrialTerms { risk, is_barred: false }).filter(|_| self.element.heal_options.may_heal);
    }

    /// Gives the search the target that an earlier run healed to, and the heals that were rejected in a review.
    pub fn recall(&mut self, remembered: Option<Target>, rejected: &[Target]) {
        // A heal that changed the frames but kept the element's first selector is a heal of a frame.
        let (of_frames, own): (Vec<_>, Vec<_>) = rejected.iter().partition(|heal| {
            heal.frames != self.target.frames && heal.selectors.first() == self.target.selectors.first()
        });
        for (index, frame) in self.frames.iter_mut().enumerate() {
            frame.remembered = remembered.as_ref().and_then(|heal| heal.frames.get(index)).cloned();
            frame.rejected =
                of_frames.iter().filter_map(|heal| heal.frames.get(index)?.fingerprint.as_deref().cloned()).collect();
        }
        self.element.rejected = own.iter().filter_map(|heal| heal.fingerprint.as_deref().cloned()).collect();
        self.element.remembered = remembered;
    }

    /// Lets the time for which the page has been still since this action count towards the wait before a heal.
    pub fn count_stillness_since(&mut self, last_action: Option<tokio::time::Instant>) {
        self.frames.iter_mut().chain([&mut self.element]).for_each(|search| search.last_action = last_action);
    }

    /// The time at which another attempt may succeed, although the page has not changed.
    pub fn settles_at(&self) -> Option<tokio::time::Instant> {
        self.element.settles_at.filter(|time| *time > tokio::time::Instant::now())
    }

    /// What the hosted models have cost so far.
    pub fn usage(&self) -> Usage {
        self.model_healer.as_ref().map(|model_healer| model_healer.usage).unwrap_or_default()
    }

    pub fn inspect_options(&self) -> &InspectOptions {
        &self.element.inspect_options
    }

    /// Searches the page once. With `is_last`, it no longer waits for the page to settle.
    pub async fn look(&mut self, is_last: bool) -> Result<Option<Located>, BrowserError> {
        let began = Instant::now();
        let Some((place, frames)) = self.enter_frames(is_last).await? else { return Ok(None) };
        let mut found = self.element.look(self.tab, &place.document, is_last).await?;
        let is_time_to_ask = is_last || self.element.quiet_for() >= QUIET_BEFORE_MODEL_CALL;
        if let (None, Some(model_healer)) = (&found, self.model_healer.as_mut().filter(|_| is_time_to_ask)) {
            found = model_healer.seek(self.tab, &place, &mut self.element).await?;
        }
        let (candidates, ms) = (self.element.snapshot.candidates.len(), began.elapsed().as_millis());
        match &found {
            Some(Found { rung, verified, .. }) => {
                tracing::debug!(rung = rung.word(), verified.confidence, ms, "found the target")
            }
            None => tracing::debug!(candidates, ms, is_last, "did not find the target"),
        }
        Ok(found.map(|found| Located { place, found, frames, took: began.elapsed() }))
    }

    /// The visible elements that were most like the target at the last attempt, best first.
    pub fn likeliest(&self, most: usize) -> Vec<Handle> {
        let verifier = self.element.lookup().verifier().filter(|_| self.frames_found == self.frames.len());
        let ranking = verifier.iter().flat_map(|verifier| verifier.suggestions());
        let ranking: Vec<_> = ranking.filter(|candidate| candidate.visible).take(3 * most).collect();
        // A wrapper that repeats its control's words would be offered as a second choice for the same thing.
        let wraps = |outer: &Fingerprint, inner: &Fingerprint| {
            (outer.role == "clickable" && inner.role != "clickable")
                && outer.wording() == inner.wording()
                && outer.rect.contains(inner.rect.centre())
        };
        let distinct =
            ranking.iter().filter(|it| !ranking.iter().any(|other| wraps(&it.fingerprint, &other.fingerprint)));
        distinct.take(most).map(|candidate| candidate.handle).collect()
    }

    /// Whether the element is visible. Returns false if its frame is missing. This never heals.
    pub async fn is_showing(&mut self) -> Result<bool, BrowserError> {
        self.element.is_thorough = true;
        match self.enter_frames(true).await? {
            Some((place, _)) => self.element.is_showing(&place.document).await,
            None => Ok(false),
        }
    }

    /// Whether the last attempt used a selector that the browser cannot parse.
    pub fn has_an_invalid_selector(&self) -> bool {
        self.frames.iter().chain([&self.element]).flat_map(|search| &search.snapshot.hits).any(|hits| hits.invalid)
    }

    /// How many visible elements the target's first selector matches. `None` if that cannot be parsed.
    pub async fn count(&mut self) -> Result<Option<u32>, BrowserError> {
        let (Some((place, _)), Some(selector)) = (self.enter_frames(true).await?, self.target.selectors.first()) else {
            return Ok(Some(0));
        };
        place.document.open_closed_roots(false).await?;
        place.document.count(selector, self.inspect_options()).await
    }

    /// Returns the fingerprints of the visible records (such as table rows) that could be mistaken for the target.
    pub async fn similar_records(&mut self) -> Result<Vec<Fingerprint>, BrowserError> {
        let Some((place, _)) = self.enter_frames(true).await? else { return Ok(Vec::new()) };
        self.element.is_thorough = true;
        self.element.refresh_snapshot(&place.document).await?;
        Ok(self.element.lookup().verifier().map(|verifier| verifier.eligible_fingerprints()).unwrap_or_default())
    }

    /// Excludes the records that `similar_records` returned before the flow created its own record.
    pub fn rule_out(&mut self, old: &'a [Fingerprint], may_be_stale: bool) {
        (self.element.old, self.element.may_be_stale) = (old, may_be_stale);
        // The old records are counted, so the search must read the whole page and skip none of them.
        self.element.is_thorough = self.target.fingerprint.as_deref().is_some_and(|recorded| recorded.newest);
    }

    /// Returns the target's element if the last attempt found it, but hidden.
    pub async fn hidden(&mut self) -> Result<Option<(FramedDocument, Handle)>, BrowserError> {
        let Some(hidden) = self.element.lookup().hidden_match() else { return Ok(None) };
        Ok(self.place().await?.map(|place| (place, hidden)))
    }

    /// The document that the target's frames lead to.
    pub async fn place(&mut self) -> Result<Option<FramedDocument>, BrowserError> {
        Ok(self.enter_frames(true).await?.map(|(place, _)| place))
    }

    /// If the last attempt found the target hidden inside a small element, returns that element as a place to hover.
    /// A target in a container without width seems to be covered by what lies behind it, so that counts too.
    pub async fn holder(&mut self, is_covered: bool) -> Result<Option<(FramedDocument, Handle)>, BrowserError> {
        let hidden = match is_covered {
            true => self.look(false).await?.map(|located| located.handle()),
            false => self.element.lookup().hidden(),
        };
        let Some(hidden) = hidden else { return Ok(None) };
        let Some((place, _)) = self.enter_frames(true).await? else { return Ok(None) };
        Ok(place.document.holder(hidden).await?.map(|holder| (place, holder)))
    }

    /// Builds the failure for the last attempt: what was sought, what each rung proposed, and why that was refused.
    pub fn failure(&self) -> Failure {
        let in_frame = self.frames.get(self.frames_found);
        let mut failure = in_frame.unwrap_or(&self.element).failure();
        if in_frame.is_some() {
            failure.message = format!("Its frame is missing. {}", failure.message);
        }
        failure.attempts.extend(self.model_healer.iter().flat_map(|model_healer| model_healer.attempts.clone()));
        failure
    }

    /// The failure for an element that was found but never became usable.
    pub fn unusable(&self, why: &NotYet) -> Failure {
        let remedy = match why {
            NotYet::Covered(_) => {
                "Repair the flow, and close what covers it before the step. Surefoot clicks nothing that the flow does not name."
            }
            NotYet::NoOption(_) | NotYet::NotA(_) => "Repair the flow, and take the step another way.",
            _ => "Check the earlier steps. If the page is only slow, raise the timeout.",
        };
        Failure {
            sought: Some(self.target.describe()),
            ..Failure::test(format!("It was found, but {why}.")).with_remedy(remedy)
        }
    }

    async fn enter_frames(&mut self, is_last: bool) -> Result<Option<(FramedDocument, Vec<Found>)>, BrowserError> {
        let mut place = FramedDocument::top(self.tab).await?;
        let mut frames = Vec::new();
        self.frames_found = 0;
        for search in &mut self.frames {
            let Some(found) = search.look(self.tab, &place.document, is_last).await? else { return Ok(None) };
            place = place.enter(found.verified.candidate().handle).await?;
            frames.push(found);
            self.frames_found += 1;
        }
        Ok(Some((place, frames)))
    }
}

impl Located {
    pub fn handle(&self) -> Handle {
        self.found.verified.candidate().handle
    }

    /// Returns the match, of the element or one of its frames, that needed the latest rung. Returns `None` if recorded
    /// selectors found them all and the element's label is unchanged.
    pub fn healed_by(&self) -> Option<&Found> {
        let healed = self.frames.iter().chain([&self.found]).filter(|found| found.rung != Rung::Selectors);
        healed.max_by_key(|found| found.rung).or(Some(&self.found).filter(|found| found.verified.has_new_label))
    }
}
