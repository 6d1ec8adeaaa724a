//! The files that hold a visual check's baselines. Firefox draws a page unlike Chromium, so it has one of its own.

pub const FIREFOX_BASELINES: &str = "firefox";

/// The baseline `shot.png` is `shot.firefox.png` for the variant `firefox`.
pub fn baseline_for(written: &str, variant: Option<&str>) -> String {
    match (written.rsplit_once('.'), variant) {
        (Some((name, extension)), Some(variant)) => format!("{name}.{variant}.{extension}"),
        _ => written.to_owned(),
    }
}

/// Those of all browsers.
pub fn baselines(written: &str) -> [String; 2] {
    [None, Some(FIREFOX_BASELINES)].map(|variant| baseline_for(written, variant))
}
