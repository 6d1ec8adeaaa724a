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
