//! The interface to each provider's request, reply and error formats.

mod anthropic;
mod ollama;
mod openai;
pub mod wire_format;

use surefoot_base::settings::Provider;
use url::Url;

pub use wire_format::WireFormat;

pub fn wire(provider: Provider) -> &'static dyn WireFormat {
    match provider {
        Provider::Anthropic => &anthropic::Anthropic,
        Provider::OpenAi => &openai::Chat::OpenAi,
        Provider::OpenRouter => &openai::Chat::OpenRouter,
        Provider::Ollama => &ollama::Ollama,
    }
}

/// The first stable version of Azure's deployment API that has structured output.
const AZURE_VERSION: &str = "2024-10-21";

/// Azure OpenAI's older API has the model in its path, no `/v1`, and a header of its own for the key.
pub fn is_an_azure_deployment(base: &Url) -> bool {
    base.path().contains("/openai/deployments/")
}

pub fn is_azure(base: &Url) -> bool {
    is_an_azure_deployment(base) || base.host_str().is_some_and(|host| host.ends_with(".openai.azure.com"))
}

/// Returns the endpoint's URL. Users may give the base URL with or without the API's path, such as `/v1`.
pub fn address(wire: &dyn WireFormat, base: &Url) -> Url {
    let (version, request) = wire.paths();
    let path = base.path().trim_end_matches('/');
    let path = path.strip_suffix(request).unwrap_or(path);
    // A compatible server may have a version of its own, as in `/v1beta/openai`.
    let is_versioned = |part: &str| part.strip_prefix('v').is_some_and(|rest| rest.starts_with(char::is_numeric));
    let mut url = base.clone();
    if is_an_azure_deployment(base) && !base.query_pairs().any(|(name, _)| name == "api-version") {
        url.query_pairs_mut().append_pair("api-version", AZURE_VERSION);
    }
    url.set_path(&match version {
        _ if is_an_azure_deployment(base) => format!("{path}{request}"),
        _ if is_azure(base) && matches!(path, "" | "/openai") => format!("/openai{version}{request}"),
        "/api" => format!("{}/api{request}", path.trim_end_matches("/v1").trim_end_matches("/api")),
        _ if path.split('/').any(is_versioned) && (request != "/messages" || path.ends_with("/v1")) => {
            format!("{path}{request}")
        }
        _ => format!("{}{version}{request}", path.strip_suffix("/api").filter(|_| version != "/v1").unwrap_or(path)),
    });
    url
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn azure_has_two_kinds_of_address() {
        let at = |path: &str| {
            address(wire(Provider::OpenAi), &format!("https://qa.openai.azure.com{path}").parse().unwrap())
        };
        let path = |given| at(given)[url::Position::BeforePath..].to_owned();
        assert_eq!([path("/"), path("/openai/v1/")], ["/openai/v1/chat/completions"; 2]);
        assert_eq!(path("/openai/deployments/v2"), "/openai/deployments/v2/chat/completions?api-version=2024-10-21");
        let whole = "/openai/deployments/qa/chat/completions?api-version=2025-04-01-preview";
        assert_eq!(path(whole), whole);
    }

    #[test]
    fn the_base_url_may_end_in_the_apis_own_path() {
        let cases: [(_, &[&str], _); 6] = [
            (Provider::Anthropic, &["", "/", "/v1", "/v1/", "/v1/messages"], "/v1/messages"),
            (Provider::Anthropic, &["/v2/claude", "/v2/claude/v1"], "/v2/claude/v1/messages"),
            (Provider::OpenAi, &["", "/v1/", "/v1/chat/completions"], "/v1/chat/completions"),
            (Provider::OpenAi, &["/v1beta/openai/"], "/v1beta/openai/chat/completions"),
            (Provider::OpenRouter, &["", "/api", "/api/v1"], "/api/v1/chat/completions"),
            (Provider::Ollama, &["", "/api", "/v1", "/api/chat"], "/api/chat"),
        ];
        for (provider, given, expected) in cases {
            for path in given {
                let base = format!("https://gateway.test{path}").parse().unwrap();
                assert_eq!(address(wire(provider), &base).path(), expected, "{provider:?} {path}");
            }
        }
    }
}
