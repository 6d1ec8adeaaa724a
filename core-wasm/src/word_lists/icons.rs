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

/// The words in an icon's name that say which set or style it is from, and not what it shows.
pub const ICON_SETS: &str = "icon icons svg fa fas far fab fw octicon glyphicon mdi bi lucide anticon feather material \
    symbols outlined outline solid regular filled ri ti pi ion ui";
