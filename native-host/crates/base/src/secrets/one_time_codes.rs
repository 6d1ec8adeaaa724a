//! Secrets that are `otpauth://` addresses, and stand for the code that an authenticator app would show.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, SystemTime};

use totp_rs::Totp;
use url::Url;

use crate::digest::sha256;
use crate::files;
use crate::outcome::Failure;

/// A code that has less time left might expire before its form is sent.
const SHORTEST_LIFE: u64 = 5;

#[derive(Clone)]
pub struct OneTimeCodes {
    generator: Totp,
    /// The key as the address spells it, for redaction.
    pub key: String,
    /// The time of the code that was last reserved, in seconds since 1970.
    reserved: Arc<AtomicU64>,
}

pub fn is_an_address(value: &str) -> bool {
    value.trim_start().get(..8).is_some_and(|start| start.eq_ignore_ascii_case("otpauth:"))
}

impl OneTimeCodes {
    /// The error is a remedy. It never quotes the address.
    pub fn parse(address: &str) -> Result<OneTimeCodes, &'static str> {
        let url = Url::parse(address.trim())
            .ok()
            .filter(|url| url.host_str().is_some_and(|it| it.eq_ignore_ascii_case("totp")));
        let url = url.ok_or("it must begin with otpauth://totp/. Codes that go by a counter are not supported")?;
        let part = |name: &str| url.query_pairs().find(|(own, _)| own.eq_ignore_ascii_case(name)).map(|(_, it)| it);
        let key = part("secret").filter(|key| !key.is_empty()).ok_or("it lacks `?secret=KEY`")?.into_owned();
        // Sites show their keys in lower case and in groups, and the library refuses labels that apps accept.
        let mut plain = format!("otpauth://totp/a?secret={}", key.replace([' ', '-', '='], "").to_uppercase());
        for name in ["algorithm", "digits", "period"] {
            plain.extend(part(name).map(|value| format!("&{name}={}", value.to_uppercase())));
        }
        let generator = Totp::from_url_unchecked(plain).ok();
        let generator = generator.filter(|it| (6..=8).contains(&it.digits()) && (1..=300).contains(&it.step()));
        let remedy = "its `secret` must be base32, its `algorithm` SHA1, SHA256 or SHA512, its `digits` 6 to 8, and its `period` at most 300";
        Ok(OneTimeCodes { generator: generator.ok_or(remedy)?, key, reserved: Arc::default() })
    }

    /// The code that was last reserved, or else the current one.
    pub fn code(&self) -> String {
        let time = Some(self.reserved.load(Ordering::Relaxed)).filter(|time| *time > 0).unwrap_or_else(now);
        self.generator.generate(time).to_string()
    }

    /// Waits for a code that no run or recording with this home has typed, because a server accepts each code only once.
    pub async fn reserve(&self, name: &str, home: &Path) -> Result<(), Failure> {
        let file = home.join("codes").join(&sha256(self.generator.sign(0).as_ref())[..16]);
        let recorded = files::read_text(&recording_note(name, home)).ok().and_then(|time| time.parse().ok());
        loop {
            let (time, period) = (now(), self.generator.step());
            let ends = self.generator.next_step(time);
            {
                let _lock = files::lock(&file)?;
                let is_used = files::read_text(&file).is_ok_and(|last| last == ends.to_string())
                    || recorded.is_some_and(|time| self.generator.next_step(time) == ends);
                if !is_used && ends - time >= SHORTEST_LIFE.min(period / 2) {
                    self.reserved.store(time, Ordering::Relaxed);
                    return files::write_privately(&file, ends.to_string().as_bytes());
                }
            }
            tracing::info!(seconds = ends - time, "waiting for the next one-time code");
            tokio::time::sleep(Duration::from_secs(ends - time)).await;
        }
    }
}

/// Notes that a person has just typed the current code of this secret. The recorder never learns the key itself.
pub fn note_recorded(name: &str, home: &Path) {
    // Without the note, only a run in the same half minute fails.
    let _ = files::create_private_folder(home)
        .map(|()| files::write_privately(&recording_note(name, home), now().to_string().as_bytes()));
}

fn recording_note(name: &str, home: &Path) -> PathBuf {
    home.join("codes").join(name.to_uppercase())
}

fn now() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_codes_are_those_of_rfc_6238() {
        let at_59 = |address: &str| {
            let codes = OneTimeCodes::parse(address).unwrap();
            codes.reserved.store(59, Ordering::Relaxed);
            codes.code()
        };
        assert_eq!(at_59("otpauth://totp/a?secret=GEZDGNBVGY3TQOJQGEZDGNBVGY3TQOJQ&digits=8"), "94287082");
        assert_eq!(at_59(" OTPAUTH://TOTP/A:b?issuer=C&Secret=gezd gnbv gy3t qojq gezd gnbv gy3t qojq\n"), "287082");
        let long = "GEZDGNBVGY3TQOJQGEZDGNBVGY3TQOJQGEZDGNBVGY3TQOJQGEZA====";
        assert_eq!(at_59(&format!("otpauth://totp/?secret={long}&algorithm=sha256&digits=8")), "46119246");
    }

    #[test]
    fn an_address_that_gives_no_code_is_refused() {
        for rest in ["hotp/a?secret=GEZDGNBV", "totp/a", "totp/a?secret=1890", "totp/a?secret=GEZDGNBV&period=0"] {
            assert!(OneTimeCodes::parse(&format!("otpauth://{rest}")).is_err(), "{rest}");
        }
    }
}
