//! Words that tell what kind of page, form or screen is on show.

pub const ERROR_TITLES: &str = "error|went wrong|not found|session expired|has expired|timed out|access denied|forbidden|\
    unauthorized|unauthorised|unavailable|signed out|logged out";

pub const SIGN_IN: &str = "login|signin|logon|signon|sso|authorize|authenticate|anmelden|anmeldung|einloggen|connexion|\
    seconnecter|iniciarsesión|iniciarsesion|accedi|entrar|inloggen|aanmelden";

pub const SIGN_OUT: &str = "logout|signout|logoff|signoff|abmelden|ausloggen|déconnexion|deconnexion|déconnecter|\
    cerrarsesión|cerrarsesion|esci|sair|uitloggen|afmelden";

pub const ERRORS: &str = "error|errors|err|fail|failed|failure|exception|oops|denied|accessdenied|forbidden|unauthorized|\
    notfound|unavailable|maintenance|expired|fehler|erreur|errore|erro|fout";

pub const SEARCH_STEP_WORDS: &str =
    "search filter filters find query q lookup keyword go suche suchen recherche rechercher buscar";

pub const SEARCH_FIELD_WORDS: &str = "search find filter query q keyword keywords lookup suche suchen recherche rechercher buscar \
    cerca zoeken pesquisar";

pub const LOCK_SCREEN_PHRASES: [&str; 13] = [
    "to unlock",
    "screen is locked",
    "session is locked",
    "computer is locked",
    "ctrl+alt+del",
    "session has been disconnected",
    "session is disconnected",
    "connection lost",
    "connection is closed",
    "attempting to reconnect",
    "login failed",
    "error connecting to user session",
    "password is incorrect",
];

/// Parts of the names of the programs that show a remote desktop in a window.
pub const REMOTE_CLIENTS: [&str; 14] = [
    "cdviewer",
    "citrix",
    "freerdp",
    "horizon",
    "krdc",
    "msrdc",
    "mstsc",
    "rdesktop",
    "remmina",
    "remote desktop",
    "vmware",
    "vnc",
    "wfica",
    "windows app",
];

/// How the label, the icon or the markup of a control that copies to the clipboard begins.
pub const COPYING: &str = "copy clipboard kopier kopiëren kopiuj kopyala copia copie копир скопир コピー 复制 복사";

/// The words in the markup of a field that holds the name of a record.
pub const NAMING_FIELDS: &str = "name title subject slug titel nom titre nombre nome naam";

pub const EARLIER_MONTH: &str = "prev previous back backward left ‹ < ← ◀";
pub const LATER_MONTH: &str = "next forward right › > → ▶";
/// A calendar's button with one of these words moves further than a month.
pub const LONGER_THAN_A_MONTH: &str = "year years decade super double";
