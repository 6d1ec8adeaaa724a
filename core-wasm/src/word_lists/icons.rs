//! The icon names of common icon sets.

/// Pairs of icon names and the labels that the icon replaces. A name that the vocabulary already knows, such as
/// `trash`, needs no entry.
pub const ICONS: &[(&str, &str)] = &[
    ("x|xmark|times|cross", "close"),
    ("check|checkmark|tick", "confirm|accept"),
    ("paperclip|attachment", "attach"),
    ("cart|basket|bag", "buy|add to cart"),
    ("printer", "print"),
    ("eye|visibility", "view"),
    ("funnel", "filter"),
    ("pen", "edit"),
    ("disk", "save"),
    ("magnifying|magnify|loupe", "search"),
    ("sync|rotate", "refresh"),
    ("plane", "send"),
    ("clipboard", "copy"),
    ("house", "home"),
    ("envelope", "email|messages"),
    ("bell", "notifications|alerts"),
    ("clock", "history"),
    ("star|heart|bookmark", "favourites|favorites"),
    ("question", "help"),
    ("bars|hamburger", "menu"),
    ("person|avatar", "account|profile"),
    ("arrow right|chevron right|angle right", "next"),
    ("arrow left|chevron left|angle left", "back"),
];
