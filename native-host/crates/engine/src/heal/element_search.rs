//! Finds one element in one document with the rungs that run locally: recorded selectors, a remembered heal, the
//! fingerprint, embeddings and a trial.

use std::time::Duration;

use serde_json::json;
use surefoot_base::log::SNAPSHOT_LOG;
use surefoot_base::outcome::{Attempt, Failure, FailureCode, Rung};
use surefoot_core::fingerprint::Fingerprint;
use surefoot_core::labels::Risk;
use surefoot_core::probe::{InspectOptions, Scope, Search, Snapshot, Wanted};
use surefoot_core::target::Target;
use surefoot_driver::{BrowserError, Document, Tab};
use surefoot_matcher::{Found, LEXICON, Lookup, NotFound, Rules};
use tokio::time::Instant;
use tracing::Level;

use super::options::HealOptions;
use super::settling::{Doubt, Settling};

/// Scrolling through a virtual list pauses after this long, so that the step can check its deadline.
const SWEEP_TURN: Duration = Duration::from_millis(500);
/// How long to wait for the main selectors before trying fallback selectors. Without a fingerprint to verify it, a
/// fallback may match a look-alike while the real element is still loading.
const BEFORE_FALLBACKS: Duration = Duration::from_secs(3);
/// The confidence from which a changed label counts as a rewording beyond much doubt.
const SURE: f64 = 0.9;

pub struct ElementSearch<'a> {
    pub target: &'a Target,
    pub inspect_options: InspectOptions,
    pub heal_options: HealOptions<'a>,
    /// The target that an earlier run healed to.
    pub remembered: Option<Target>,
    pub rejected: Vec<Fingerprint>,
    watched: Option<(Document, Settling)>,
    /// The last full snapshot, which is also used to explain a failure. Its `hits` list the recorded selectors first
    /// and the remembered ones after them.
    pub snapshot: Snapshot,
    /// The labels in the snapshot that the verifier was unsure of, each with its embedding similarity to the recorded
    /// label.
    pub closeness: Vec<(String, f64)>,
    /// Similar records that existed before the flow created its own. They must not be matched.
    pub old: &'a [Fingerprint],
    /// Whether the page may show a list from before the flow created its record, whose rows are not among `old`.
    pub may_be_stale: bool,
    /// Present if a control with another label may be proposed for a trial.
    pub trial: Option<TrialTerms>,
    /// The text that a check expects the element to show.
    pub expected_text: Option<String>,
    /// When the run last did something that the page may answer with a delay.
    pub last_action: Option<Instant>,
    /// When the page will have been still for long enough, if the last attempt had to wait for that.
    pub settles_at: Option<Instant>,
    sweep: Sweep,
    /// Whether to read all of a large page. It is set, for example, when a partial snapshot has found nothing.
    pub is_thorough: bool,
    /// Whether the last attempt found a match, which may still have to wait for the page to settle.
    is_waiting: bool,
    began: Instant,
    falls_back: bool,
}

pub struct TrialTerms {
    pub risk: Option<Risk>,
    /// There was a control to try, but its requests could not have been held.
    pub is_barred: bool,
}

/// The progress of scrolling through a virtual list. Such a list renders only the rows in view, so it is scrolled
/// through once before a row counts as missing.
#[derive(Clone, Copy, PartialEq)]
enum Sweep {
    NotBegun,
    UnderWay,
    Done,
}

impl<'a> ElementSearch<'a> {
    pub fn new(
        target: &'a Target,
        inspect_options: InspectOptions,
        heal_options: HealOptions<'a>,
    ) -> ElementSearch<'a> {
        let (remembered, rejected, watched, snapshot, closeness) = Default::default();
        ElementSearch {
            target,
            inspect_options,
            heal_options,
            remembered,
            rejected,
            watched,
            snapshot,
            closeness,
            old: &[],
            may_be_stale: false,
            trial: None,
            expected_text: None,
            last_action: None,
            settles_at: None,
            sweep: Sweep::NotBegun,
            is_thorough: false,
            is_waiting: false,
            began: Instant::now(),
            falls_back: false,
        }
    }

    pub async fn look(&mut self, tab: &Tab, document: &Document, is_last: bool) -> Result<Option<Found>, BrowserError> {
        self.falls_back = false;
        if tracing::enabled!(target: SNAPSHOT_LOG, Level::TRACE) {
            self.refresh_snapshot(document).await?;
            let input = json!({ "url": tab.url(), "target": self.target, "snapshot": self.snapshot });
            tracing::trace!(target: SNAPSHOT_LOG, %input);
        }
        let was_waiting = std::mem::take(&mut self.is_waiting);
        if !was_waiting {
            let (inspect_options, selectors) = (self.inspect_options.clone(), self.target.selectors.clone());
            let quick = document.search(&Search { inspect_options, selectors, scope: Scope::FirstUnique }).await?;
            if let Some(found) = (Lookup { snapshot: &quick, ..self.lookup() }).unchanged_hit(true) {
                return Ok(Some(found));
            }
        }
        self.refresh_snapshot(document).await?;
        let has_waited = self.began.elapsed() >= BEFORE_FALLBACKS && !tab.is_loading() && !tab.is_fetching();
        self.falls_back = (is_last || has_waited) && self.lookup().has_no_hits();
        let mut found = self.lookup().accepted();
        let has_its_label = found.as_ref().is_some_and(Found::is_expected);
        if !is_last
            && !has_its_label
            && let Some(outcome) = self.sweep(document, &mut found).await?
        {
            return Ok(outcome);
        }
        // A stale list may arrive late, so the wait for a fresh one begins only then.
        let waits_anew = self.may_be_stale && found.is_some() && !was_waiting;
        let mut settling = match self.watched.take() {
            Some((watched, settling)) if watched == *document && !tab.is_loading() && !waits_anew => settling,
            _ => Settling::begin(),
        };
        let is_in_a_shadow_root = self.target.fingerprint.as_ref().is_some_and(|it| !it.shadow.is_empty());
        let last_cause =
            self.last_action.max(tab.last_traffic()).filter(|_| self.last_action.is_some() && !is_in_a_shadow_root);
        settling.observe(&self.snapshot, tab.is_fetching(), last_cause);
        let without_a_candidate = if self.trial.is_some() { Doubt::OnTrial } else { Doubt::Real };
        // Wait for the page to settle first, so that a control that is merely late does not cause a model to load.
        if found.is_none() && !self.lookup().is_hidden() && (is_last || settling.allows(without_a_candidate)) {
            found = self.by_embeddings().await;
            if found.is_none() && self.snapshot.is_partial {
                self.is_thorough = true;
                self.refresh_snapshot(document).await?;
                settling.start_from(&self.snapshot);
                found = self.lookup().accepted();
                if found.is_none() {
                    found = self.by_embeddings().await;
                }
            }
            if found.is_none() && (is_last || settling.is_idle || settling.has_waited_enough()) {
                found = self.for_trial(document).await?;
            }
        }
        self.is_waiting = found.is_some();
        let time_left = settling.time_left(found.as_ref().map_or(without_a_candidate, |found| self.doubt(found)));
        self.settles_at = (!time_left.is_zero()).then(|| Instant::now() + time_left);
        let found = found.filter(|found| self.has_settled_for(found, &settling, is_last));
        self.watched = Some((document.clone(), settling));
        Ok(found)
    }

    /// Takes a new full snapshot of the document, without choosing a candidate.
    pub async fn refresh_snapshot(&mut self, document: &Document) -> Result<(), BrowserError> {
        // Checking every built-in element for a closed shadow root is slow, so do that only if a recorded shadow host
        // is a built-in element (its tag has no hyphen).
        let hosts = self.target.fingerprint.iter().flat_map(|recorded| &recorded.shadow);
        document.open_closed_roots(hosts.clone().any(|host| !host.contains('-'))).await?;
        let targets = [self.target].into_iter().chain(&self.remembered);
        let selectors = targets.flat_map(|target| target.selectors.clone()).collect();
        let scope = self
            .target
            .fingerprint
            .as_deref()
            .map(|fingerprint| Wanted { text: self.expected_text.clone(), ..Wanted::of(fingerprint, self.is_thorough) })
            .map_or(Scope::AllSelectors, Scope::Page);
        self.snapshot =
            document.search(&Search { inspect_options: self.inspect_options.clone(), selectors, scope }).await?;
        self.closeness.clear();
        Ok(())
    }

    pub async fn is_showing(&mut self, document: &Document) -> Result<bool, BrowserError> {
        self.refresh_snapshot(document).await?;
        Ok(self.lookup().is_showing())
    }

    /// The matcher's view of the last full snapshot.
    pub fn lookup(&self) -> Lookup<'_> {
        let HealOptions { may_heal, threshold, .. } = self.heal_options;
        Lookup {
            target: self.target,
            snapshot: &self.snapshot,
            rules: Rules { threshold, old: self.old, rejected: &self.rejected, ..Rules::new(LEXICON) },
            may_heal,
            remembered: self.remembered.as_ref(),
            falls_back: self.falls_back,
            closeness: &self.closeness,
        }
    }

    pub fn failure(&self) -> Failure {
        let NotFound { message, remedy, mut attempts, is_row_gone } = self.lookup().explain();
        attempts.extend(self.trial.iter().filter(|trial| trial.is_barred).map(|_| Attempt {
            rung: Rung::Trial,
            proposal: String::new(),
            refusal: "the page has a service worker, so its requests cannot be held".to_owned(),
        }));
        let (sought, code) = (Some(self.target.describe()), is_row_gone.then_some(FailureCode::RowGone));
        Failure { sought, attempts, code, ..Failure::test(message).with_remedy(remedy) }
    }

    pub fn quiet_for(&self) -> Duration {
        self.watched.as_ref().map_or(Duration::ZERO, |(_, settling)| settling.quiet_for())
    }

    /// Returns a hash of the visible candidates at the last attempt, to detect that the page has changed.
    pub fn digest(&self) -> u64 {
        self.watched.as_ref().map_or(0, |(_, settling)| settling.digest)
    }

    /// Scrolls through a virtual list, updating `found` after each scroll. Returns `Some(Some(_))` on a match,
    /// `Some(None)` if this turn's time is up, and `None` if there is no list or its end was reached.
    async fn sweep(
        &mut self,
        document: &Document,
        found: &mut Option<Found>,
    ) -> Result<Option<Option<Found>>, BrowserError> {
        if self.sweep == Sweep::NotBegun && !self.lookup().is_hidden() {
            let best = self.lookup().verifier().and_then(|verifier| Some(verifier.ranking().next()?.handle));
            let column = self.target.fingerprint.as_deref().map_or("", |recorded| &recorded.column);
            if let Some(best) = best
                && document.begin_sweep(best, column).await?
            {
                self.sweep = Sweep::UnderWay;
            }
        }
        let began = Instant::now();
        while self.sweep == Sweep::UnderWay {
            if began.elapsed() > SWEEP_TURN {
                return Ok(Some(None));
            }
            if !document.sweep_on().await? {
                self.sweep = Sweep::Done;
            }
            // The list gets the scroll event in one animation frame, and may render its rows only in the next.
            document.next_frame().await?;
            document.next_frame().await?;
            self.refresh_snapshot(document).await?;
            *found = self.lookup().accepted();
            if found.as_ref().is_some_and(Found::is_expected) {
                return Ok(Some(found.take()));
            }
        }
        Ok(None)
    }

    async fn for_trial(&mut self, document: &Document) -> Result<Option<Found>, BrowserError> {
        let propose = |trial: &TrialTerms| self.lookup().verifier()?.for_trial(trial.risk);
        let Some(verified) = self.trial.as_ref().and_then(propose) else { return Ok(None) };
        let is_barred = document.page_state().await?.has_a_service_worker;
        self.trial.iter_mut().for_each(|trial| trial.is_barred = is_barred);
        Ok((!is_barred).then(|| Found::by(Rung::Trial, verified)))
    }

    async fn by_embeddings(&mut self) -> Option<Found> {
        let embeddings = self.heal_options.models.embeddings.as_ref().filter(|_| self.heal_options.may_heal)?;
        let pairs = self.lookup().verifier()?.pairs_to_embed();
        if pairs.is_empty() {
            return None;
        }
        let closeness = embeddings.closeness(&pairs).await?;
        self.closeness = pairs.into_iter().map(|[_, now]| now).zip(closeness).collect();
        Some(Found::by(Rung::Embeddings, self.lookup().verifier()?.best()?))
    }

    fn has_settled_for(&self, found: &Found, settling: &Settling, is_last: bool) -> bool {
        if self.target.fingerprint.is_none() || self.lookup().unchanged_hit(true).is_some() {
            return true;
        }
        match self.lookup().unchanged_hit(false) {
            // The recorded element is hidden, so it may still appear. Only an equivalent control, such as the same link
            // in another menu, may replace it.
            Some(hidden) => settling.has_waited_enough() && found.verified.is_twin_of(&hidden.verified),
            None if found.rung == Rung::Remembered && settling.is_idle && !self.may_be_stale => true,
            None if self.lookup().is_hidden() => settling.has_waited_enough() && found.verified.has_same_wording,
            None => is_last || settling.allows(self.doubt(found)),
        }
    }

    fn doubt(&self, found: &Found) -> Doubt {
        let is_vouched_for = found.rung == Rung::Selectors || self.trial.is_some();
        match () {
            () if self.may_be_stale => Doubt::Real,
            () if found.is_expected() => Doubt::Slight,
            () if found.rung != Rung::Trial && is_vouched_for && found.verified.confidence >= SURE => Doubt::Slight,
            () if self.trial.is_some() => Doubt::OnTrial,
            () => Doubt::Real,
        }
    }
}
