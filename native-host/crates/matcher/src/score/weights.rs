//! The table of weights. Their values are in weights.tsv, whose last column scripts/fit-weights writes.

use std::sync::LazyLock;

use strum::{EnumCount, EnumIter, IntoEnumIterator, IntoStaticStr};

use super::terms::Term;

/// Each weight is the log-likelihood ratio that one unit of its feature adds to a score.
#[derive(Clone, Copy, Debug, PartialEq, EnumCount, EnumIter, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Weight {
    // The labels, by how they relate.
    SameLabel,
    RewordedLabel,
    SynonymousLabel,
    LooseLabel,
    SubstitutedLabel,
    BothUnlabelled,
    OneUnlabelled,
    TranslatedLabel,
    UnrelatedLabel,
    ConflictingLabel,
    Spelling,
    CloseInMeaning,
    // Where a link leads.
    SameUrl,
    SamePage,
    SimilarUrl,
    OtherUrl,
    // The markup.
    TextToButton,
    OtherKind,
    OneOfFew,
    TestId,
    Id,
    FieldName,
    NumberedFieldName,
    Value,
    NumberedAttribute,
    Icon,
    Placeholder,
    Tag,
    Role,
    InputType,
    Classes,
    // The context.
    KeyedRow,
    NearestSection,
    NextSection,
    Column,
    Form,
    // The layout, and the words of the whole page.
    SharedWords,
    RareWords,
    Size,
    Growth,
    Path,
    Landmarks,
    Nearness,
    OffThePage,
    RemoteWithItsLabel,
    RemoteWithAnotherLabel,
    // The hypothesis that the control is gone, which every candidate must beat.
    Gone,
    GoneOnALargePage,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Weights(pub [f64; Weight::COUNT]);

/// The fitted weights, which every run uses.
pub static WEIGHTS: LazyLock<Weights> = LazyLock::new(|| Weights::column(2));

impl Weights {
    /// The weights that fitting starts from, and keeps to where the captured pairs say little.
    pub fn prior() -> Weights {
        Weights::column(1)
    }

    pub fn sum(&self, terms: impl IntoIterator<Item = Term>) -> f64 {
        terms.into_iter().map(|(weight, amount)| self.0[weight as usize] * amount).sum()
    }

    /// The text of weights.tsv with these as its fitted weights.
    pub fn table(&self) -> String {
        let line = |(weight, prior): (Weight, f64)| {
            format!("{}\t{prior:.2}\t{:.2}\n", <&str>::from(weight), self.0[weight as usize])
        };
        Weight::iter().zip(Weights::prior().0).map(line).fold("weight\tprior\tfitted\n".to_owned(), |all, it| all + &it)
    }

    fn column(index: usize) -> Weights {
        let mut cells = TABLE.lines().skip(1).filter_map(|line| line.split('\t').nth(index)?.parse().ok());
        Weights(std::array::from_fn(|_| cells.next().unwrap_or_default()))
    }
}

const TABLE: &str = include_str!("weights.tsv");

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_table_has_a_line_for_each_weight_in_order() {
        assert_eq!(WEIGHTS.table(), TABLE);
    }
}
