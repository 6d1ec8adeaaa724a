//! What the common words of English labels mean.
//!
//! In `ACTIONS` and `THINGS`, the words of one entry are interchangeable, and two entries mean different things.

/// What a button does.
pub const ACTIONS: &[&str] = &[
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
pub const COMMITS: [&str; 6] = ["save", "submit", "update", "ok", "add", "next"];

/// Destructive actions, for which it matters most what they are applied to.
pub const DESTRUCTIVE: &str = "delete cancel close discard reset stop terminate suspend disable reject archive refund";

/// Words that name a part of a page but say nothing about its subject.
pub const CONTAINERS: &str = "profile overview summary settings data page section panel list management manage about";

/// What a field holds or a button acts on.
pub const THINGS: &[&str] = &[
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
pub const OPPOSITES: &[(&str, &str)] = &[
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
pub const FILLERS: &str = "a an the your my our us it this that to of for in on into with please here now go click enter type \
    full required optional detail information info button link form is s";

/// Words that turn a label into its opposite.
pub const NEGATIONS: &str = "no not dont never without non stop";

/// Words that widen or redirect an action.
pub const QUALIFIERS: &str = "all every everything everyone everybody other another again as draft later permanently forever repeat retype \
    confirmation alternative secondary test force partial only";

/// Words that make an action apply to everything, in English and the languages of `translations`.
pub const UNIVERSALS: &str = "all every everything everyone everybody entire whole alle allen alles sämtliche tous toutes \
    tout todos todas todo tutti tutte tutto tudo iedereen";

/// Actions that need nothing to be done to.
pub const STANDALONE_ACTIONS: [&str; 10] =
    ["sign in", "sign out", "sign up", "search", "next", "back", "cancel", "close", "help", "settings"];

pub const GENERIC_TITLE_TERMS: [&str; 10] =
    ["are", "you", "sure", "ok", "confirmation", "please", "warning", "attention", "action", "cancel"];

pub const GENERIC_IDENTIFIERS: &str =
    "commit submit action op button btn primary secondary main cta link item value field input";

pub const STOP_WORDS: &str = "the and for with then into from that this all click open page";
