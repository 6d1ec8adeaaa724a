//! Words in a request's address that tell what it is for.

/// URL words that always indicate noise in a POST.
pub const NOISE_WORDS: &str = "analytics telemetry beacon beacons heartbeat keepalive rum sentry matomo piwik csp";

/// URL words that a real feature may use too. They indicate noise only if the request has none of the flow's data.
pub const LIKELY_NOISE_WORDS: &str = "collect track tracking metric metrics stats log logs event events ping poll presence pixel \
    impression impressions usage vitals";

pub const READS: &str = "search query list get find filter count read load fetch lookup validate check suggest \
    autocomplete preview status history options config";

pub const REPORTS: &str = "log logs track collect analytics metrics telemetry beacon rum events ping";

pub const SENDS: &str = "send submit publish approve invite reply replies comment comments message messages email mail";

/// The last words of field names whose value is one of a few that the application defines.
pub const CHOICE_FIELDS: &str = "action op operation cmd command method do verb intent transition decision status state stage \
    type kind mode event step result outcome resolution task";

/// The last words of field names whose value refers to something else, which may be a record or an operation.
pub const KEY_FIELDS: &str = "id code key name value";

/// The last words of field names whose value differs from run to run, however short it is.
pub const DATA_FIELDS: &str = "id pk uid uuid guid no nr number index idx position version rev revision count total form \
    page offset limit slug name title url path next referer referrer redirect return time date timezone tz locale lang x y";

/// Words of a request that does opposite things by turns, so that sending it shows nothing about a button's meaning.
pub const TOGGLES: &str = "toggle switch flip invert cycle advance umschalten basculer alternar";

/// Words in an address that say nothing about what is done there.
pub const ENDPOINTS: &str =
    "api ajax rpc action actions do handler index default post submit app v php aspx cgi graphql";
