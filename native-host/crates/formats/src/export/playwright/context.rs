//! Exports the browser's options as those of a Playwright context.

use std::path::Path;

use surefoot_base::{files, secrets};
use surefoot_core::flow::{BrowserOptions, ClientCertificate, FormatError, Input};

use super::language::Snippet;
use super::writer::Writer;
use crate::browser_options::certificate_secret;
use crate::export::output::quoted;

impl Writer<'_> {
    /// Each option's name in JavaScript, and the code of its value. `folder` is the flow's.
    pub fn context_options(&mut self, folder: &Path) -> Result<Vec<(&'static str, String)>, FormatError> {
        let (options, mut written) = (&self.flat.browser_options, Vec::new());
        let refuse = |field: &str, problem: &str| FormatError::new(format!("use.{field}"), problem);
        if options.ignore_https_errors == Some(true) {
            written.push(("ignoreHTTPSErrors", self.bool_literal(true)));
        }
        written.extend(options.user_agent.as_deref().map(|name| ("userAgent", quoted(name))));
        written.extend(options.color_scheme.map(|it| ("colorScheme", self.language.choice("ColorScheme", it.word()))));
        let permissions: Vec<_> = options.granted().map(quoted).collect();
        if !permissions.is_empty() {
            written.push(("permissions", self.phrase(Snippet::List, &[&permissions.join(", ")])));
        }
        if let Some(at) = options.geolocation {
            let cast = |number: f64| self.language.float(number);
            let fields = [("latitude", cast(at.latitude)), ("longitude", cast(at.longitude))];
            written.push(("geolocation", self.language.object("Geolocation", 2, &fields)));
        }
        match &options.http_credentials[..] {
            [] => {}
            [own] => {
                let fields = [
                    ("username", quoted(&own.username)),
                    ("password", self.private(&own.password)),
                    ("origin", quoted(&own.origin)),
                ];
                written.push(("httpCredentials", self.language.object("HttpCredentials", 2, &fields)));
            }
            _ => return Err(refuse("httpCredentials", "Playwright signs in to one origin. Keep one entry.")),
        }
        if let Some(proxy) = &options.proxy {
            let mut fields = vec![("server", quoted(&proxy.server))];
            fields.extend(proxy.bypass.as_deref().map(|hosts| ("bypass", quoted(hosts))));
            if let Some(username) = &proxy.username {
                fields.extend([("username", quoted(username)), ("password", self.private(&proxy.password))]);
            }
            written.push(("proxy", self.language.object("Proxy", 1, &fields)));
        }
        let stored = "Playwright takes no certificate from the system's store. Name a file.";
        let certificates = options.client_certificates.iter().map(|own| self.client_certificate(own, folder));
        let certificates =
            certificates.collect::<Option<Vec<_>>>().ok_or_else(|| refuse("clientCertificates", stored))?;
        if !certificates.is_empty() {
            written.push(("clientCertificates", self.phrase(Snippet::List, &[&certificates.join(", ")])));
        }
        self.note_what_a_context_lacks(options);
        Ok(written)
    }

    /// Playwright's own `extraHTTPHeaders` go to every origin, so each header is added by a route for its own.
    pub fn write_headers(&mut self) {
        for header in &self.flat.browser_options.extra_http_headers {
            let (pattern, value) = (quoted(&format!("{}/**", header.origin)), self.private(&header.value));
            self.write_statement(Snippet::AddHeader, &[&pattern, &quoted(&header.name.to_lowercase()), &value]);
        }
    }

    fn private(&mut self, input: &Option<Input>) -> String {
        match input {
            Some(Input::Secret { secret }) => self.phrase(Snippet::Environment, &[&quoted(&secrets::variable(secret))]),
            Some(Input::Text(text)) => quoted(text),
            None => quoted(""),
        }
    }

    fn client_certificate(&mut self, own: &ClientCertificate, folder: &Path) -> Option<String> {
        let mut fields = vec![("origin", quoted(&own.origin))];
        let key = own.key_path.as_ref().or(own.cert_path.as_ref());
        for (name, path) in [("certPath", own.cert_path.as_ref()), ("keyPath", key), ("pfxPath", own.pfx_path.as_ref())]
        {
            let Some(file) = path.map(|path| files::real_path(&folder.join(path))) else { continue };
            let [own, from_here] =
                [self.folder, Path::new("")].map(|from| quoted(&files::relative_path(&files::real_path(from), &file)));
            fields.push((name, self.phrase(Snippet::File, &[&own, &from_here])));
            self.uses.insert("Files".to_owned());
        }
        let secret = Some(Input::Secret { secret: certificate_secret(&own.origin) });
        fields.extend(own.pfx_path.as_ref().map(|_| ("passphrase", self.private(&secret))));
        (fields.len() > 1).then(|| self.language.object("ClientCertificate", 1, &fields))
    }

    fn note_what_a_context_lacks(&mut self, options: &BrowserOptions) {
        if !options.ca_certificates.is_empty() {
            self.notices.insert(
                "Playwright takes no CA file. Add the certificate to the system's store where the test runs."
                    .to_owned(),
            );
        }
        if !options.auth_server_allowlist.is_empty() {
            let hosts = options.auth_server_allowlist.join(",");
            self.notices
                .insert(format!("For the Windows sign-in, launch Chromium with --auth-server-allowlist={hosts}."));
        }
    }
}
