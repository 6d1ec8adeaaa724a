//! The errors of a model call, and their messages for the user.

use std::time::Duration;

use surefoot_base::settings::{ModelPurpose, Provider};
use surefoot_base::web::network_remedy;

/// Why a model gave no answer. No variant contains the API key.
#[derive(Clone, Debug, PartialEq)]
pub enum ModelError {
    Network(String),
    Timeout(Duration),
    RateLimit(String),
    Quota(String),
    Authentication(String),
    /// The API, or the model behind it, will not take this request.
    Refused(String, RefusalReason),
    Server(String),
    /// The response is not in this API's format.
    InvalidReply(String),
    /// The response is in the API's format, but contains no usable answer.
    UnparsableReply(String),
    BreakerOpen {
        last: Box<ModelError>,
    },
    OverBudget {
        cap: f64,
        committed: f64,
        needed: f64,
    },
    /// The paying account refused the call, for example because its credit is used up.
    NotAdmitted(String),
    Image(String),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RefusalReason {
    /// The model or a moderator declined.
    Content,
    Redirect,
    Proxy,
    Size,
    Request,
}

impl ModelError {
    /// Returns a message for the user that states the problem and its remedy.
    pub fn explain(&self, used_for: ModelPurpose, provider: Provider) -> String {
        let (kind, [url, model]) = (used_for.word(), ["url", "model"].map(|setting| used_for.variable(setting)));
        match self {
            ModelError::Network(why) => {
                format!(
                    "The {kind} API could not be reached ({why}). Check the network and {url}. {}",
                    network_remedy(why)
                )
            }
            ModelError::Timeout(time) => format!(
                "The {kind} request timed out after {}. Raise {} or choose a faster model.",
                humantime::format_duration(*time),
                used_for.variable("timeout")
            ),
            ModelError::RateLimit(why) => {
                format!("The {kind} API's rate limit was reached ({why}). Try again later, or run with fewer --jobs.")
            }
            ModelError::Quota(why) => {
                format!("The {kind} account's quota is used up ({why}). Add credit or raise its spend limit.")
            }
            ModelError::Authentication(why) => {
                let key = provider.key_name();
                format!("Authentication with the {kind} API failed ({why}). Check {key} and what it may use.")
            }
            ModelError::Refused(why, objection) => {
                let remedy = match objection {
                    RefusalReason::Content if used_for.heals() => {
                        format!("Choose another model with {model}, or repair the flow.")
                    }
                    RefusalReason::Content => format!("Choose another model with {model}."),
                    RefusalReason::Redirect => {
                        format!("Redirects are not followed: set {url} to the API's own address.")
                    }
                    RefusalReason::Proxy => {
                        "Give the proxy's user in `outgoing.proxy`, and check its password.".to_owned()
                    }
                    RefusalReason::Size if used_for == ModelPurpose::Vision => {
                        "Lower SUREFOOT_VISION_IMAGE_EDGE and SUREFOOT_VISION_IMAGE_TOKENS to the model's limits."
                            .into()
                    }
                    RefusalReason::Size => "Give the model a context of 16,000 tokens or more.".to_owned(),
                    RefusalReason::Request if why.contains("header") || why.contains("workspace") => {
                        format!("Add the header to {}, as \"Name: value\".", used_for.variable("headers"))
                    }
                    RefusalReason::Request => format!("Check {url}, and that {model} names a current {kind} model."),
                };
                format!("The {kind} request was refused ({why}). {remedy}")
            }
            ModelError::Server(why) => format!("The {kind} API had a server fault ({why}). Try again later."),
            ModelError::InvalidReply(why) => format!(
                "The {kind} API's reply is invalid ({why}). Check that {url} leads to an API of the provider {}.",
                provider.word()
            ),
            ModelError::UnparsableReply(why) => format!(
                "The {kind} model's answer could not be parsed ({why}). Set {model} to a model with structured output."
            ),
            ModelError::BreakerOpen { last } => format!(
                "The {kind} model was not asked: the circuit breaker is open after repeated failures. The last was: {}",
                last.explain(used_for, provider)
            ),
            ModelError::OverBudget { cap, committed, needed } => format!(
                "The {kind} model was not asked: the call could cost ${needed:.4}, and ${committed:.4} of the spending \
                 cap of ${cap} is used. Raise SUREFOOT_MODELS_SPEND_CAP{}.",
                if used_for.heals() { ", or accept the pending heals" } else { ", or the agent's --max-cost" }
            ),
            ModelError::NotAdmitted(why) => format!("The {kind} model was not asked: {why}"),
            ModelError::Image(why) => {
                format!("The screenshot could not be prepared for the model ({why}). Check that the window has a size.")
            }
        }
    }
}
