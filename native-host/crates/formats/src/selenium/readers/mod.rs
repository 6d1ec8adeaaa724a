//! Reads the files of Selenium IDE's relatives into the structure of a project.

mod html;
pub mod selenese;
pub mod ui_vision;

use surefoot_base::settings::parse_url;

use super::source::Test;

/// The origin of the first page that the tests open. As their base URL, it lets `--base-url` move them.
fn first_origin(tests: &[Test]) -> String {
    let commands = tests.iter().flat_map(|test| &test.commands);
    let mut addresses = commands.filter(|it| it.command.eq_ignore_ascii_case("open")).map(|it| it.target.trim());
    // A relative address shows that there was a base URL, which need not be this origin.
    let are_absolute = addresses.clone().all(|url| url.contains(':') || url.starts_with("${"));
    let first = addresses.next().filter(|url| are_absolute && url.contains("://")).and_then(|url| parse_url(url).ok());
    let origin = first.map(|url| url.origin()).filter(|origin| origin.is_tuple());
    origin.map(|origin| origin.ascii_serialization()).filter(|origin| !origin.contains('$')).unwrap_or_default()
}
