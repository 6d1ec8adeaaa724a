//! Explains why no element was accepted: what each rung proposed, and why the proposal was refused.

use surefoot_core::probe::Candidate;
use surefoot_core::rung::{Attempt, Rung};

use super::lookup::Lookup;
use super::verdict::Refusal;
use crate::vetoes::Veto;

/// How many of the best-matching candidates a failure report explains.
pub const MAX_EXPLAINED: usize = 3;
const POINT_AT_IT: &str = "Repair the flow, and point at the right control.";

pub struct NotFound {
    pub message: &'static str,
    pub remedy: &'static str,
    pub attempts: Vec<Attempt>,
    /// The best candidate was refused because it is in another row.
    pub is_row_gone: bool,
}

impl Lookup<'_> {
    pub fn explain(&self) -> NotFound {
        let verifier = self.verifier();
        let refusal = |hit: &Candidate| verifier.as_ref().and_then(|verifier| verifier.verify_hit(hit).err());
        let mut attempts = Vec::new();
        for (selector, hits) in self.target.selectors.iter().zip(&self.snapshot.hits) {
            let refusal = match (hits.count, self.visible(hits).next()) {
                _ if hits.invalid => "the browser cannot parse it".to_owned(),
                (0, _) => "matches nothing".to_owned(),
                (_, None) => "matches only what is hidden".to_owned(),
                (1, Some(hit)) => match refusal(hit) {
                    Some(why) => format!("matches {}, but {why}", hit.fingerprint.describe()),
                    None => match verifier.as_ref().and_then(|verifier| verifier.verify(hit).err()) {
                        Some(why) => format!("matches {}, but {why}", hit.fingerprint.describe()),
                        None => "matches, but the page did not come to rest".to_owned(),
                    },
                },
                (count, _) => format!("matches {count} elements, and none was accepted"),
            };
            attempts.push(Attempt { rung: Rung::Selectors, proposal: selector.to_string(), refusal });
        }

        if let (Some(remembered), Some(Err(refusal))) = (&self.remembered, verifier.as_ref().map(|it| self.recall(it)))
        {
            attempts.push(Attempt { rung: Rung::Remembered, proposal: remembered.describe(), refusal });
        }

        let best_matches: Vec<(&Candidate, Option<Refusal>)> = verifier
            .iter()
            .flat_map(|verifier| verifier.ranking().map(|candidate| (candidate, verifier.verify(candidate).err())))
            .take(MAX_EXPLAINED)
            .collect();
        let rung = Rung::Fingerprint;
        attempts.extend(best_matches.iter().map(|(candidate, why)| Attempt {
            rung,
            proposal: candidate.fingerprint.describe(),
            refusal: why.as_ref().map_or_else(|| "it would do, but healing is off".to_owned(), Refusal::to_string),
        }));
        if let Some(recorded) = self.target.fingerprint.as_deref().filter(|_| best_matches.is_empty()) {
            attempts.push(Attempt {
                rung,
                proposal: String::new(),
                refusal: format!("the page shows no {}", recorded.kind().noun()),
            });
        }

        attempts.extend(self.closeness.iter().take(MAX_EXPLAINED).map(|(label, closeness)| Attempt {
            rung: Rung::Embeddings,
            proposal: format!("\"{label}\""),
            refusal: format!(
                "its closeness in meaning, {closeness:.2}, is not enough to show that it is the same control"
            ),
        }));

        let refusal = best_matches.first().map(|(_, why)| why);
        let is_row_gone = matches!(refusal, Some(Some(Refusal::Veto(Veto::Row(_)))));
        let (message, remedy) = match refusal {
            _ if self.is_hidden() => {
                ("It is there, but hidden.", "Check the earlier steps: one of them should make it appear.")
            }
            _ if verifier.is_none() => ("No selector matches it.", POINT_AT_IT),
            Some(None) => ("No recorded selector reaches it.", "Run it with healing on, or repair the flow."),
            Some(Some(Refusal::Ambiguous(_) | Refusal::Recounted { .. })) => {
                ("Several controls could be it, so none was touched.", POINT_AT_IT)
            }
            Some(Some(Refusal::Unsure { .. })) => {
                ("A control resembles it, but not surely enough, so it was not touched.", POINT_AT_IT)
            }
            Some(Some(Refusal::Rejected)) => (
                "The only control like it was rejected in a review.",
                "Repair the flow, or take the rejection back among the heals.",
            ),
            Some(Some(Refusal::Old)) => (
                "Only older records with that text are there, so none was touched.",
                "Check that the earlier steps made a new record.",
            ),
            Some(Some(Refusal::Veto(Veto::Row(_)))) => (
                "Its row is gone, or no longer has it. No other row was touched.",
                "Check that the record exists, or repair the flow and point at the row that is meant.",
            ),
            _ => (
                "It is gone, and nothing on the page is the same control.",
                "If it was removed or replaced on purpose, repair the flow.",
            ),
        };
        NotFound { message, remedy, attempts, is_row_gone }
    }
}
