//! Chooses the look-alikes, neighbours and landmarks that a recorded fingerprint keeps from the rest of its page.

use super::icons;
use super::terms::terms;
use crate::fingerprint::{Fingerprint, Landmark};
use crate::words::words;

const MAX_NEIGHBOURS: usize = 24;
const MAX_LANDMARKS: usize = 8;

/// Ranks how easily another element of the same kind could be mistaken for the recorded one, 0 being the easiest.
/// Returns `None` if it could not be.
pub fn confusability_rank(
    own: &str,
    theirs: &str,
    shares_attribute: bool,
    is_built_alike: impl Fn() -> bool,
) -> Option<u8> {
    match theirs == own {
        true if !own.is_empty() || is_built_alike() => Some(0),
        true => Some(1),
        false if shares_attribute => Some(1),
        false => {
            let own = words(own);
            words(theirs).iter().any(|word| word.len() > 2 && own.contains(word)).then_some(2)
        }
    }
}

/// Whether a control without text could be mistaken for one with this label, judging by its icon, id and classes.
pub fn depicts(label: &str, markup: &str) -> bool {
    icons::shows(markup, &terms(label))
}

/// Adds the page's other controls to the fingerprint as neighbours and landmarks. `controls` must be nearest first.
pub fn note_neighbours(fingerprint: &mut Fingerprint, controls: impl Iterator<Item = Landmark>) {
    for control in controls {
        if control.name == fingerprint.wording() && !control.name.is_empty() {
            continue;
        }
        if !control.name.is_empty() && !fingerprint.neighbours.contains(&control.name) {
            fingerprint.neighbours.push(control.name.clone());
        }
        let is_known = |other: &Landmark| (&other.name, &other.mark) == (&control.name, &control.mark);
        if fingerprint.landmarks.len() < MAX_LANDMARKS && !fingerprint.landmarks.iter().any(is_known) {
            fingerprint.landmarks.push(control);
        }
        if fingerprint.neighbours.len() == MAX_NEIGHBOURS {
            break;
        }
    }
}
