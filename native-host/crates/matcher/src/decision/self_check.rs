//! Tries a target as it is recorded, on the look-alikes that its fingerprint keeps.

use surefoot_core::fingerprint::Fingerprint;

use super::match_context::{MatchContext, Rules};
use super::rivals::peers;
use crate::labels::LEXICON;

/// Says why a replay could not tell the recorded element from others, if it could not.
pub fn trouble_with(recorded: &Fingerprint) -> Option<String> {
    if recorded.is_from_pixels() || recorded.row_key().iter().any(|key| key.contains("${")) {
        return None;
    }
    let is_any_row = recorded.row.as_ref().is_some_and(|row| row.key.is_empty());
    // The layout tells it from those in other parts of the page.
    let peers = peers(&MatchContext::alone(recorded, Rules::new(LEXICON)));
    let peers = peers.iter().filter(|peer| peer.shape() == recorded.shape()).count();
    (peers > 0 && !is_any_row && !recorded.newest).then(|| {
        let others = if peers == 1 { "another".to_owned() } else { format!("{peers} others") };
        format!(
            "Only its position tells it from {others} like it, so the step stops if their number changes. If you can, use a control with a name of its own."
        )
    })
}
