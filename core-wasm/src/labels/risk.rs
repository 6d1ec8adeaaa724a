//! What is at stake in an action, judged by its words in any language. The matcher and the agent both go by this.

use crate::word_lists::languages::{COSTING, DELETING, HARMLESS, PAYING, SUBMITTING, UNFINISHED, mentions};
use crate::words::{has_digit, words};

/// Of several that apply, the greatest counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Risk {
    Submit,
    Delete,
    Pay,
}

impl Risk {
    /// Classifies any text by the keywords in it.
    pub fn of_words(text: &str) -> Option<Risk> {
        let spaced = format!(" {} ", words(text).join(" "));
        let said = words(&HARMLESS.iter().fold(spaced, |all, phrase| all.replace(&format!(" {phrase} "), " ")));
        let lists = [(&PAYING, Risk::Pay), (&DELETING, Risk::Delete), (&SUBMITTING, Risk::Submit)];
        let risk = lists.into_iter().find(|(list, _)| mentions(&said, list.iter())).map(|(_, risk)| risk);
        risk.max(text.contains('🗑').then_some(Risk::Delete))
    }

    /// Like `of_words`, plus two rules for a button's label: "Cancel my booking" deletes, and "Upgrade for $49" pays.
    pub fn of_label(label: &str) -> Option<Risk> {
        let said = words(label);
        let cancels = said.len() > 1 && said[0] == "cancel" && !mentions(&said, UNFINISHED.iter());
        let has_a_price = label.contains(['$', '€', '£', '¥', '₹']) && has_digit(label);
        let pays = has_a_price && mentions(&said, COSTING.iter());
        Risk::of_words(label).max(cancels.then_some(Risk::Delete)).max(pays.then_some(Risk::Pay))
    }

    /// Whether `now` deletes or pays where `before` did not.
    pub fn grows(before: Option<Risk>, now: Option<Risk>) -> bool {
        now > Some(Risk::Submit) && now != before
    }
}
