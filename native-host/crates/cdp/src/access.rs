//! Signs in to servers and proxies that ask, and adds the extra headers. Each goes only to its own origin.

use std::sync::atomic::Ordering;

use serde_json::{Value, json};
use surefoot_base::threads::lock;
use surefoot_driver::support::rules::ChallengeAnswer;

use crate::connection::{Session, text};
use crate::requests::outgoing;
use crate::tab::CdpTab;

impl CdpTab {
    /// The requests that need a header or may need a sign-in. The browser reports a challenge only for a paused request.
    pub fn access_patterns(&self) -> Vec<Value> {
        let emulation = lock(&self.options.rules.emulation);
        // A challenge may come from a proxy that has these credentials, whatever the request's own origin is.
        if !self.options.rules.proxy_credentials.is_empty() || !emulation.credentials.is_empty() {
            return vec![json!({ "urlPattern": "*" })];
        }
        let pattern = |origin: &str| format!("{}/*", origin.replacen("http://", "http*://", 1));
        emulation.headers.iter().map(|it| json!({ "urlPattern": pattern(&it.origin) })).collect()
    }

    /// The parameters of `Fetch.continueRequest` for a paused request.
    pub fn continuation(&self, params: &Value) -> Value {
        let headers = self.options.rules.headers_for(&outgoing(&params["request"]));
        let entry = |(name, value)| json!({ "name": name, "value": value });
        let headers = headers.map(|all| all.into_iter().map(entry).collect::<Value>());
        json!({ "requestId": params["requestId"], "headers": headers })
    }

    /// Answers a `Fetch.authRequired` event.
    pub fn answer_challenge(&self, session: &Session, params: &Value) {
        let is_attended = self.options.is_relayed || self.options.is_recorded.load(Ordering::Relaxed);
        let (request, asker) = (text(&params["requestId"]), text(&params["authChallenge"]["origin"]));
        let answer = match self.options.rules.answer_challenge(request, asker, is_attended) {
            ChallengeAnswer::Prompt => json!({ "response": "Default" }),
            ChallengeAnswer::Cancel => json!({ "response": "CancelAuth" }),
            ChallengeAnswer::Credentials(own) => {
                json!({ "response": "ProvideCredentials", "username": own.username, "password": own.password })
            }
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
