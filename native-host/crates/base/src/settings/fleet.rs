//! The settings of unattended runs: the database, object storage, the webhook and the workers' heartbeat.

use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

use url::Url;

use super::Outgoing;
use super::models::one_of;
use super::parse::{parse_duration, parse_url};
use super::source::Source;
use crate::outcome::Failure;

#[derive(Clone, Debug, Default)]
pub struct Storage {
    /// The PostgreSQL URL. Without it, the database is a SQLite file in the home folder.
    pub database: Option<Private<Url>>,
    /// The location of object storage. Without it, objects are kept in the home folder.
    pub place: Option<StorageLocation>,
    pub endpoint: Option<Url>,
    pub region: Option<String>,
    pub cdn: Option<Url>,
    pub retention: Option<Duration>,
    pub outgoing: Outgoing,
}

#[derive(Clone, Debug, PartialEq)]
pub enum StorageLocation {
    Folder(PathBuf),
    Bucket { name: String, prefix: String },
}

#[derive(Clone, Debug)]
pub struct Webhook {
    /// The URL is private because chat services put a credential in its path.
    pub url: Option<Private<Url>>,
    pub secret: Option<Private<String>>,
    pub on: WebhookTrigger,
}

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum WebhookTrigger {
    All,
    /// A heal or a failure.
    Heals,
    Failures,
}

/// A value that `Debug` leaves out.
#[derive(Clone)]
pub struct Private<T>(pub T);

impl<T> fmt::Debug for Private<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("[private]")
    }
}

impl Storage {
    pub(super) fn read(source: &mut Source, outgoing: Outgoing) -> Result<Storage, Failure> {
        Ok(Storage {
            database: source.private("database.url", parse_database)?.map(Private),
            place: source.get_with_folder("storage.url", parse_place)?,
            endpoint: source.get("storage.endpoint", parse_web_url)?,
            region: source.get("storage.region", |text| Ok(text.to_owned()))?,
            cdn: source.get("storage.cdn_url", parse_web_url)?,
            retention: source.get("storage.retention", parse_age)?,
            outgoing,
        })
    }
}

impl Webhook {
    pub(super) fn read(source: &mut Source) -> Result<Webhook, Failure> {
        Ok(Webhook {
            url: source.private("webhook.url", parse_web_url)?.map(Private),
            secret: source.private("webhook.secret", parse_secret)?.map(Private),
            on: source.get("webhook.on", one_of("all, heals or failures"))?.unwrap_or(WebhookTrigger::All),
        })
    }
}

pub fn parse_web_url(text: &str) -> Result<Url, String> {
    match parse_url(text) {
        Ok(url) if url.scheme() != "file" => Ok(url),
        Err(remedy) if text.contains('@') => Err(remedy),
        _ => Err("give an http or https URL, such as https://example.com".to_owned()),
    }
}

pub fn parse_age(text: &str) -> Result<Duration, String> {
    // humantime reads `M` as months and `m` as minutes. A bare `m` is refused, because a user who meant months would
    // lose months of history.
    if text.strip_suffix('m').is_some_and(|number| number.trim().parse::<u32>().is_ok()) {
        return Err("write min for minutes, or months".to_owned());
    }
    let age = humantime::parse_duration(text).ok().or_else(|| {
        Some(text.to_lowercase()).filter(|text| !text.contains('m')).and_then(|it| humantime::parse_duration(&it).ok())
    });
    age.filter(|age| age.as_secs() <= 100 * 366 * 24 * 60 * 60)
        .ok_or_else(|| "give an age with its unit, such as 30d or 12h, up to 100 years".to_owned())
}

pub(super) fn parse_heartbeat(text: &str) -> Result<Duration, String> {
    let time = parse_duration(text).ok().filter(|time| (1..=600).contains(&time.as_secs()));
    time.ok_or_else(|| "give a time from 1s to 10m".to_owned())
}

/// Validates the name of a pool, worker, schedule or token, and lowercases it so that names are case-insensitive.
pub fn parse_label(text: &str) -> Result<String, String> {
    let is_plain = text.chars().all(|letter| letter.is_alphanumeric() || "-_.".contains(letter));
    let is_fit = is_plain && text.starts_with(char::is_alphanumeric) && text.chars().count() <= 64;
    is_fit.then(|| text.to_lowercase()).ok_or_else(|| {
        "give a name of up to 64 letters, digits, -, _ and ., which begins with a letter or a digit".to_owned()
    })
}

fn parse_database(text: &str) -> Result<Url, String> {
    let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "postgres" | "postgresql"));
    url.ok_or_else(|| {
        "give a URL such as postgres://user:password@host/database, with / ? # @ in the password percent-encoded. \
         For SQLite, leave it out"
            .to_owned()
    })
}

fn parse_place(text: &str, folder: &std::path::Path) -> Result<StorageLocation, String> {
    let wrong = || "give a folder, or s3://BUCKET/PREFIX with the server's address in storage.endpoint".to_owned();
    if !text.contains("://") {
        return std::path::absolute(folder.join(text)).map(StorageLocation::Folder).map_err(|_| wrong());
    }
    let url = Url::parse(text).map_err(|_| wrong())?;
    match (url.scheme(), url.host_str()) {
        ("file", _) => url.to_file_path().map(StorageLocation::Folder).map_err(|()| wrong()),
        ("s3", Some(name)) => {
            Ok(StorageLocation::Bucket { name: name.into(), prefix: url.path().trim_matches('/').into() })
        }
        _ => Err(wrong()),
    }
}

fn parse_secret(text: &str) -> Result<String, String> {
    (text.len() >= 16).then(|| text.to_owned()).ok_or_else(|| "give at least 16 characters".to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_age_in_capitals_is_never_read_as_a_shorter_one() {
        let days = |text| parse_age(text).ok().map(|age| age.as_secs() / 86_400);
        assert_eq!(
            ["30d", "30D", "2 Weeks", "6M", "6MIN", "30"].map(days),
            [30, 30, 14, 182].map(Some).into_iter().chain([None, None]).collect::<Vec<_>>()[..]
        );
    }
}
