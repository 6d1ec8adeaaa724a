//! The reasons for which a candidate is ruled out.

use std::fmt;

use surefoot_core::fingerprint::Kind;

/// What rules a candidate out.
#[derive(Clone, Debug, PartialEq)]
pub enum Veto {
    Kind {
        recorded: Kind,
        found: Kind,
    },
    /// It is not in the row with this key.
    Row(Vec<String>),
    Column(String),
    /// It is not under this title.
    Section(String),
    /// It is not in the dialog with this title, or it is in one although the target was not.
    Dialog(Option<String>),
    /// The recorded page was replaced by a page with this title.
    Page(String),
    /// Hardly any of the text that surrounded the recorded control is on the screen.
    Screen,
    /// The candidate's label does not mean the same as this recorded label.
    Meaning(String),
    /// Its label says the opposite of this one, or has another amount or a wider scope.
    Opposite(String),
    /// Its label deletes or pays, which this recorded one did not.
    Risk(String),
    /// It is a link, and the recorded control submitted a form.
    Link,
    /// It opens a menu, and the recorded button did not.
    Menu,
    /// The candidate does not look like the recorded picture.
    Drawing,
    /// The label is generic, like "Learn more", and the link no longer leads to this address.
    Destination(String),
    /// The candidate is a different element, described here, that was already on the page during recording.
    Taken(String),
}

impl fmt::Display for Veto {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Veto::Kind { recorded, found } => write!(f, "it is a {}, not a {}", found.noun(), recorded.noun()),
            Veto::Row(key) => write!(f, "it is not in the row or card \"{}\"", key.join("\", \"")),
            Veto::Column(column) => write!(f, "it is not in the column \"{column}\""),
            Veto::Section(title) => write!(f, "it is not under \"{title}\""),
            Veto::Dialog(Some(title)) if title.is_empty() => f.write_str("it is not in a dialog"),
            Veto::Dialog(Some(title)) => write!(f, "it is not in the dialog \"{title}\""),
            Veto::Dialog(None) => f.write_str("it is in a dialog, and the recorded one was not"),
            Veto::Page(title) => write!(f, "it is on another page, \"{title}\""),
            Veto::Screen => f.write_str("the text that was around it is gone, so this is another screen"),
            Veto::Meaning(wording) | Veto::Opposite(wording) => write!(f, "its label does not mean \"{wording}\""),
            Veto::Risk(wording) => write!(f, "its label does not mean \"{wording}\", because it deletes or pays"),
            Veto::Link => f.write_str("it is a link, and would leave the form unsent"),
            Veto::Menu => f.write_str("it only opens a menu"),
            Veto::Drawing => f.write_str("it does not look like the recorded picture"),
            Veto::Destination(link) => write!(f, "it no longer leads to {link}"),
            Veto::Taken(other) => write!(f, "it is {other}, which was a different control at recording"),
        }
    }
}
