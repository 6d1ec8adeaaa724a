//! A built-in vocabulary of the common words in English user interfaces.
//!
//! The words in one `|`-separated entry are synonyms. Different entries of a table mean different things.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

/// What a button does.
const ACTIONS: &[&str] = &[
    "sign in|log in|login|signin|log on|logon|sign on",
    "sign out|log out|logout|signout|log off|logoff|sign off",
    "sign up|signup|register|join|create account|create an account",
    "save|save changes|store|keep|floppy",
    "submit|send",
    "update|apply|apply changes",
    "ok|okay|confirm|yes|done|finish|complete|got it",
    "accept|agree|allow|approve",
    "reject|decline|deny|disagree|refuse",
    "cancel|abort",
    "close|dismiss|×|✕|✖",
    "discard|revert|discard changes",
    "delete|remove|erase|trash|bin|destroy|🗑",
    "add|create|new|plus|insert|+",
    "edit|change|modify|pencil|amend|✎",
    "next|continue|proceed|forward",
    "back|previous|prev",
    "search|find|look up|lookup|magnifier|🔍",
    "view|show|open|see|display|preview",
    "hide|conceal",
    "expand|more",
    "collapse|less|fewer",
    "download|export",
    "upload|attach",
    "import",
    "copy|duplicate|clone",
    "enable|activate|turn on|switch on",
    "disable|deactivate|turn off|switch off",
    "start|begin|launch|run|play|execute",
    "stop|end|halt",
    "terminate",
    "pause",
    "suspend",
    "checkout|check out",
    "buy|purchase|place order|order now",
    "increase|increment|raise",
    "decrease|decrement|minus|−",
    "reset|clear",
    "refresh|reload",
    "select|choose|pick",
    "settings|preferences|options|configuration|gear|cog|⚙",
    "help|support",
    "verify|validate",
    "retry|try again",
    "assign|allocate",
    "pay",
    "refund",
    "sell",
    "archive",
    "restore",
    "publish",
    "print",
    "share",
    "undo",
    "redo",
    "skip",
    "filter",
    "sort",
];

/// Actions that all submit a form, so that a button may plausibly change from one to another.
const COMMITS: [&str; 6] = ["save", "submit", "update", "ok", "add", "next"];

/// Destructive actions, for which it matters most what they are applied to.
const DESTRUCTIVE: &str = "delete cancel close discard reset stop terminate suspend disable reject archive refund";

/// Words that name a part of a page but say nothing about its subject.
const CONTAINERS: &str = "profile overview summary settings data page section panel list management manage about";

/// What a field holds or a button acts on.
const THINGS: &[&str] = &[
    "email|e mail|email address|e mail address|mail",
    "phone|telephone|tel|mobile|phone number|telephone number|mobile number",
    "fax",
    "username|user name|user id|userid|login name",
    "password|passphrase|passcode",
    "first name|given name|forename|firstname",
    "last name|surname|family name|lastname",
    "postcode|postal code|post code|zip|zip code",
    "city|town",
    "country",
    "street",
    "company|organisation|organization|business",
    "customer|client",
    "supplier|vendor",
    "quantity|qty",
    "price|cost",
    "cart|basket|bag|shopping cart|shopping basket|shopping bag",
    "comment|note|remark",
    "billing|invoicing",
    "shipping|delivery",
];

/// Pairs of opposites that distinguish two similar controls. "add" is the term for "new", and "ok" for "yes".
const OPPOSITES: &[(&str, &str)] = &[
    ("first", "last"),
    ("from", "to"),
    ("in", "out"),
    ("on", "off"),
    ("up", "down"),
    ("left", "right"),
    ("min", "max"),
    ("minimum", "maximum"),
    ("before", "after"),
    ("old", "add"),
    ("current", "add"),
    ("public", "private"),
    ("debit", "credit"),
    ("include", "exclude"),
    ("ascending", "descending"),
    ("ok", "no"),
];

/// Filler words, which can be added or removed without changing the meaning.
const FILLERS: &str = "a an the your my our us it this that to of for in on into with please here now go click enter type \
    full required optional detail information info button link form is s";

/// Words that turn a label into its opposite.
const NEGATIONS: &str = "no not dont never without non stop";

/// Words that widen or redirect an action.
const QUALIFIERS: &str = "all every everything everyone everybody other another again as draft later permanently forever repeat retype \
    confirmation alternative secondary test force partial only";

/// Words that make an action apply to everything, in English and the languages of `translations`.
const UNIVERSALS: &str = "all every everything everyone everybody entire whole alle allen alles sämtliche tous toutes \
    tout todos todas todo tutti tutte tutto tudo iedereen";

static HEADWORDS: LazyLock<BTreeMap<&str, &str>> = LazyLock::new(|| {
    let lines = ACTIONS.iter().chain(THINGS);
    lines.flat_map(|line| line.split('|').map(|phrase| (phrase, first(line)))).collect()
});

/// Normalises words into terms: known phrases are joined, plurals become singular, and each synonym is replaced by the
/// first word of its entry.
pub fn terms(words: &[String]) -> Vec<String> {
    let mut terms = Vec::new();
    let mut rest = words;
    while !rest.is_empty() {
        let longest = if starts_a_phrase(&rest[0]) { rest.len().min(3) } else { 1 };
        let known = (1..=longest).rev().find_map(|length| {
            let phrase = rest[..length].join(" ");
            Some((length, headword(&phrase).or_else(|| headword(singular(&phrase)))?))
        });
        let (length, term) = known.unwrap_or_else(|| (1, singular(&rest[0])));
        // A final "ie" becomes "y", so that "categories" matches "category" and "movies" still matches "movie".
        terms.push(
            term.strip_suffix("ie").filter(|stem| stem.len() >= 3).map_or(term.to_owned(), |stem| format!("{stem}y")),
        );
        rest = &rest[length..];
    }
    terms
}

pub fn is_action(term: &str) -> bool {
    static FIRSTS: LazyLock<BTreeSet<&str>> = LazyLock::new(|| ACTIONS.iter().copied().map(first).collect());
    FIRSTS.contains(term)
}

pub fn is_thing(term: &str) -> bool {
    THINGS.iter().any(|line| first(line) == term)
}

pub fn is_commit(term: &str) -> bool {
    COMMITS.contains(&term)
}

pub fn is_destructive(term: &str) -> bool {
    DESTRUCTIVE.split(' ').any(|word| word == term)
}

pub fn is_container(term: &str) -> bool {
    CONTAINERS.split(' ').any(|word| word == term)
}

pub fn is_filler(term: &str) -> bool {
    static ALL: LazyLock<BTreeSet<&str>> = LazyLock::new(|| FILLERS.split(' ').collect());
    ALL.contains(term)
}

pub fn is_negation(term: &str) -> bool {
    NEGATIONS.split(' ').any(|word| word == term)
}

pub fn is_universal(word: &str) -> bool {
    UNIVERSALS.split(' ').any(|listed| listed == word)
}

pub fn is_qualifier(term: &str) -> bool {
    QUALIFIERS.split(' ').any(|word| word == term)
}

pub fn are_opposites(a: &str, b: &str) -> bool {
    let negates = |long: &str, short: &str| {
        short.len() >= 3
            && ["un", "de", "dis", "in", "non"].iter().any(|prefix| long.strip_prefix(prefix) == Some(short))
    };
    negates(a, b) || negates(b, a) || OPPOSITES.iter().any(|pair| *pair == (a, b) || *pair == (b, a))
}

fn headword(phrase: &str) -> Option<&'static str> {
    HEADWORDS.get(phrase).copied()
}

fn starts_a_phrase(word: &str) -> bool {
    static STARTS: LazyLock<BTreeSet<&str>> =
        LazyLock::new(|| HEADWORDS.keys().filter_map(|phrase| Some(phrase.split_once(' ')?.0)).collect());
    STARTS.contains(word)
}

fn first(line: &'static str) -> &'static str {
    line.split('|').next().unwrap_or(line)
}

fn singular(word: &str) -> &str {
    word.strip_suffix('s').filter(|stem| stem.len() >= 3 && !stem.ends_with('s') && *stem != "thi").unwrap_or(word)
}
