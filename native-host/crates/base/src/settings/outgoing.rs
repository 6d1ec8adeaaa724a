//! How Surefoot's own requests leave the machine: those to models, webhooks and object storage.

use base64::prelude::{BASE64_STANDARD, Engine};
use surefoot_core::flow::{BrowserOptions, Proxy};

use super::Private;
use super::browser::parse_proxy;
use super::source::Source;
use crate::outcome::Failure;

#[derive(Clone, Debug, Default)]
pub struct Outgoing {
    /// Without it, the environment's or the system's proxy is used.
    pub proxy: Option<Private<Proxy>>,
    /// The certificates of `ca_file`, in DER. A proxy that inspects TLS signs with one of the company's own.
    pub ca_certificates: Vec<Vec<u8>>,
}

impl Outgoing {
    pub(super) fn read(source: &mut Source, browser: &BrowserOptions) -> Result<Outgoing, Failure> {
        let parse = |text: &str| {
            let proxy = Some(parse_proxy(text)?).filter(|it| it.server.starts_with("http"));
            proxy.ok_or_else(|| "give an HTTP proxy, such as http://proxy.example:8080".to_owned())
        };
        let proxy = source.private("outgoing.proxy", parse)?;
        let bypass = source.get("outgoing.bypass", |text| Ok(text.replace(['\n', ';'], ",").replace("*.", ".")))?;
        let ca_certificates = browser.ca_certificates.iter().flat_map(|it| BASE64_STANDARD.decode(it)).collect();
        Ok(Outgoing { proxy: proxy.map(|proxy| Private(Proxy { bypass, ..proxy })), ca_certificates })
    }
}
