//! Parses the values of settings and flags. Each error is a remedy for the user.

use std::time::Duration;

use surefoot_core::flow::{Viewport, is_locale};
use url::Url;

pub fn parse_duration(text: &str) -> Result<Duration, String> {
    let duration = humantime::parse_duration(&text.to_lowercase()).ok();
    duration
        .filter(|duration| (Duration::from_millis(1)..=Duration::from_secs(24 * 60 * 60)).contains(duration))
        .ok_or_else(|| "give a time with its unit, such as 15s or 500ms, up to 24h".to_owned())
}

/// Parses a pause such as `1s`. A bare number means milliseconds, as in other tools.
pub fn parse_pause(text: &str) -> Result<Duration, String> {
    let pause =
        text.parse().map(Duration::from_millis).or_else(|_| humantime::parse_duration(&text.to_lowercase())).ok();
    pause.filter(|pause| pause.as_secs() <= 600).ok_or_else(|| "give a time such as 500ms or 1s, up to 10m".to_owned())
}

pub fn parse_viewport(text: &str) -> Result<Viewport, String> {
    let side = |text: &str| between(1, 10_000)(text.trim()).ok();
    let (size, percent) = text.split_once('@').map_or((text, None), |(size, percent)| (size, Some(percent)));
    let sides = size.split_once(['x', 'X', '×', ',']).and_then(|(width, height)| side(width).zip(side(height)));
    let (width, height) = sides.ok_or("give a width and a height up to 10000, such as 1280x720")?;
    let percent = percent.map(|percent| between(100, 500)(percent.trim().trim_end_matches('%'))).transpose();
    let percent = percent.map_err(|_| "give a scale from 100% to 500%, such as 1920x1080@150%")?;
    Ok(Viewport { scale: percent.map(|percent| f64::from(percent) / 100.0), ..Viewport::new(width, height) })
}

pub fn parse_locale(text: &str) -> Result<String, String> {
    Some(text.replace('_', "-"))
        .filter(|tag| is_locale(tag))
        .ok_or_else(|| "give a language tag, such as en-GB or de-CH".to_owned())
}

pub fn parse_url(text: &str) -> Result<Url, String> {
    // A # in a password ends the address early, so a part of the password would be taken for the host.
    let is_cut =
        |url: Url| url.password().is_some() && url.path() == "/" && url.fragment().is_some_and(|it| it.contains('@'));
    if text.contains('@') && text.starts_with("http") && Url::parse(text).ok().is_none_or(is_cut) {
        return Err("in a password, write @ # / ? as %40 %23 %2F %3F".to_owned());
    }
    let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https" | "file"));
    url.ok_or_else(|| "give a whole URL, such as https://example.com".to_owned())
}

pub fn parse_jobs(text: &str) -> Result<usize, String> {
    between(1, 64)(text)
}

pub fn parse_threshold(text: &str) -> Result<f64, String> {
    between(0.0, 1.0)(&text.replace(',', "."))
}

pub(super) fn parse_languages(text: &str) -> Result<String, String> {
    let names: Vec<&str> = text.split(['+', ',', ';', ' ', '\n']).filter(|name| !name.is_empty()).collect();
    let is_plain = |name: &&str| name.chars().all(|c| c.is_ascii_alphabetic() || c == '_');
    let joined = (!names.is_empty() && names.iter().all(is_plain)).then(|| names.join("+").to_lowercase());
    joined.ok_or_else(|| "give languages as Tesseract names them, such as eng or deu+eng".to_owned())
}

pub fn parse_dollars(text: &str) -> Result<f64, String> {
    between(0.0, 10_000.0)(text.trim_start_matches('$'))
}

pub(super) fn parse_switch(text: &str) -> Result<bool, String> {
    match text.to_lowercase().as_str() {
        "true" | "on" | "yes" | "1" => Ok(true),
        "false" | "off" | "no" | "0" => Ok(false),
        _ => Err("give true or false".to_owned()),
    }
}

pub fn parse_names(text: &str) -> Result<Vec<String>, String> {
    let names: Vec<String> =
        text.split([',', ';', ' ', '\n']).filter(|name| !name.is_empty()).map(str::to_lowercase).collect();
    let is_plain = |name: &String| name.chars().all(|c| c.is_ascii_alphanumeric() || "-_:.".contains(c));
    if names.iter().all(is_plain) {
        Ok(names)
    } else {
        Err("give attribute names, such as data-testid, data-cy".to_owned())
    }
}

pub(super) fn between<T>(least: T, most: T) -> impl Fn(&str) -> Result<T, String>
where
    T: std::str::FromStr + PartialOrd + std::fmt::Display,
{
    move |text| {
        let number = text.parse().ok().filter(|number| least <= *number && *number <= most);
        number.ok_or_else(|| format!("give a number from {least} to {most}"))
    }
}
