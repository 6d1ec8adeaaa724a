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

pub const LOCK_SCREEN_PHRASES: [&str; 10] = [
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
];
