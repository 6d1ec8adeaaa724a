//! Words in dates, times and amounts.

pub const CURRENCIES: [&str; 9] = ["$", "€", "£", "¥", "₹", "USD", "EUR", "GBP", "CHF"];

pub const UNITS: &str = "jan feb mar apr jun jul aug sep sept oct nov dec \
    mon monday tue tuesday wed wednesday thu thursday fri friday \
    sat saturday sun sunday am pm a p m t z utc gmt st nd rd th at in an ago s sec second seconds min mins minute \
    minutes h hr hrs hour hours d day days week weeks month months year years noon midnight \
    usd eur gbp chf jpy k b bytes kb mb gb kib mib gib item items";

pub const MOMENTS: &str = "today yesterday tomorrow now just ago";

pub const MONTHS: &str = "january february march april may june july august september october november december";
