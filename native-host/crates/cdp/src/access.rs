//! Signs in to servers and proxies that ask, and adds the extra headers. Each goes only to its own origin.

use std::sync::atomic::Ordering;

use serde_json::{Value, json};
use surefoot_base::threads::lock;
use surefoot_driver::access::belongs_to;

use crate::connection::{Session, text};
use crate::tab::CdpTab;

impl CdpTab {
    /// The requests that need a header or may need a sign-in. The browser reports a challenge only for a paused request.
    pub fn access_patterns(&self) -> Vec<Value> {
        let emulation = lock(&self.options.emulation);
        // A challenge may come from a proxy that has these credentials, whatever the request's own origin is.
        if !self.options.proxy_credentials.is_empty() || !emulation.credentials.is_empty() {
            return vec![json!({ "urlPattern": "*" })];
        }
        let pattern = |origin: &str| format!("{}/*", origin.replacen("http://", "http*://", 1));
        emulation.headers.iter().map(|it| json!({ "urlPattern": pattern(&it.origin) })).collect()
    }

    /// The parameters of `Fetch.continueRequest` for a paused request.
    pub fn continuation(&self, params: &Value) -> Value {
        let (emulation, request) = (lock(&self.options.emulation), &params["request"]);
        let extra: Vec<_> =
            emulation.headers.iter().filter(|it| belongs_to(&it.origin, &text(&request["url"]))).collect();
        let own = request["headers"].as_object().into_iter().flatten();
        let own = own.filter(|(name, _)| extra.iter().all(|it| !it.name.eq_ignore_ascii_case(name)));
        let headers = own
            .map(|(name, value)| json!({ "name": name, "value": value }))
            .chain(extra.iter().map(|it| json!({ "name": it.name, "value": it.value })));
        json!({ "requestId": params["requestId"], "headers": (!extra.is_empty()).then(|| headers.collect::<Value>()) })
    }

    /// Answers a `Fetch.authRequired` event. A second challenge means that the password is wrong, and trying it again
    /// could lock the account.
    pub fn answer_challenge(&self, session: &Session, params: &Value) {
        let (asker, emulation) = (text(&params["authChallenge"]["origin"]), lock(&self.options.emulation));
        // Only a person can answer the browser's own prompt, and the request would wait for it.
        let is_attended = self.options.is_relayed || self.options.is_recorded.load(Ordering::Relaxed);
        let mut known = emulation.credentials.iter().chain(&self.options.proxy_credentials);
        let answer = match known.find(|it| belongs_to(&it.origin, &asker)) {
            None if is_attended => json!({ "response": "Default" }),
            Some(own) if lock(&self.options.challenges).insert((text(&params["requestId"]), asker)) => {
                json!({ "response": "ProvideCredentials", "username": own.username, "password": own.password })
            }
            _ => json!({ "response": "CancelAuth" }),
        };
        let reply = json!({ "requestId": params["requestId"], "authChallengeResponse": answer });
        self.connection.notify(session, "Fetch.continueWithAuth", reply);
    }

    /// A service worker makes its page's requests again, in a session of its own.
    pub fn prepare_worker(&self, session: &Session) {
        self.options.emulate_user_agent(&self.connection, session, "Network.setUserAgentOverride");
        let patterns = self.access_patterns();
        if !patterns.is_empty() {
            lock(&self.frames).workers.push(session.clone());
            self.connection.notify(
                session,
                "Fetch.enable",
                json!({ "patterns": patterns, "handleAuthRequests": true }),
            );
        }
    }

    pub fn handle_worker_event(&self, session: &Session, method: &str, params: &Value) {
        match method {
            "Fetch.authRequired" => self.answer_challenge(session, params),
            "Fetch.requestPaused" => {
                self.connection.notify(session, "Fetch.continueRequest", self.continuation(params))
            }
            _ => {}
        }
    }
}
