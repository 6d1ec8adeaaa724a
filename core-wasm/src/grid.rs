//! Tallies which elements were hit by the nine points that sample a box.

/// Counts what the points of [`crate::geometry::Rect::grid`] hit, most hits first. Blank space is not counted. The
/// centre point comes first, so it breaks a tie.
pub fn tally<T: PartialEq>(hits: impl IntoIterator<Item = Option<T>>) -> Vec<(T, usize)> {
    let mut votes: Vec<(T, usize)> = Vec::new();
    for hit in hits.into_iter().flatten() {
        match votes.iter_mut().find(|(known, _)| *known == hit) {
            Some((_, count)) => *count += 1,
            None => votes.push((hit, 1)),
        }
    }
    votes.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
    votes
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_majority_beats_the_centre_and_the_centre_breaks_a_tie() {
        assert_eq!(tally([Some('a'), Some('b'), None, Some('b')]), [('b', 2), ('a', 1)]);
        assert_eq!(tally([Some('a'), Some('b'), Some('b'), Some('a')])[0], ('a', 2));
        assert_eq!(tally::<char>([None; 9]), []);
    }
}
