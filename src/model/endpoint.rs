//! An OpenAI-compatible chat endpoint, such as Ollama, llama.cpp or OpenAI.

use std::{thread, time::Duration};

use serde_json::{Value, json};
use url::Url;

use super::{
    Failure, Prompt,
    completion::{Completion, Response},
    tokens,
};
use crate::base::{
    api_keys,
    config::ModelConfig,
    network,
    origin::variable,
    process::{Cancel, GaveUp},
    text,
};

const REPLY_LIMIT: usize = 64 * text::MIB;
const CHAT_PATH: &str = "/chat/completions";

pub struct Endpoint<'a> {
    url: Url,
    key: Option<String>,
    config: &'a ModelConfig,
}

/// The server alone. The rest of an address may hold a key.
pub fn name(address: &str) -> String {
    match chat_url(address) {
        Ok(url) => url.origin().ascii_serialization(),
        Err(_) => "the endpoint".to_owned(),
    }
}

impl<'a> Endpoint<'a> {
    pub fn new(address: &str, config: &'a ModelConfig) -> Result<Self, Failure> {
        let url = chat_url(address)?;
        let key = key(&url, config)?;
        Ok(Self { url, key, config })
    }

    pub fn call(
        &self,
        prompt: &Prompt,
        user: &str,
        cancel: &Cancel,
    ) -> Result<Completion, Failure> {
        let plain = json!({
            "model": self.config.name.as_deref().unwrap_or("default"),
            "messages": [
                {"role": "system", "content": prompt.system},
                {"role": "user", "content": user},
            ],
        });
        let mut with_schema = plain.clone();
        with_schema["response_format"] = json!({
            "type": "json_schema",
            "json_schema": {"name": "drafts", "schema": prompt.schema},
        });
        let completion = match self.complete(&with_schema, cancel) {
            // Not every server takes a schema, nor says that this is what it objects to. The prompt holds it too.
            Err(Failure::Http {
                status: 400 | 422, ..
            }) => self.complete(&plain, cancel)?,
            outcome => outcome?,
        };
        let sent = format!("{}\n{user}", prompt.system);
        if let Some(read) = completion.prompt_tokens
            && tokens::was_cut(&sent, read, self.config.context_tokens())
        {
            let sent = tokens::estimate(&sent);
            return Err(Failure::PromptCut { read, sent });
        }
        Ok(completion)
    }

    fn complete(&self, body: &Value, cancel: &Cancel) -> Result<Completion, Failure> {
        let limit = self.config.timeout();
        let client = network::client(&self.url, limit + Duration::from_secs(1))
            .map_err(|bad| Failure::BadProxy(bad.0))?;
        let mut request = client
            .post(self.url.as_str())
            .content_type("application/json");
        if let Some(key) = &self.key {
            request = request.header("Authorization", format!("Bearer {key}"));
        }
        let body = body.to_string();
        // A request cannot be interrupted, so a cancelled one is left to finish on its thread.
        let sending = thread::spawn(move || receive(request.send(body)?));
        cancel
            .wait_for(limit, || sending.is_finished())
            .map_err(Failure::GaveUp)?;
        match sending.join() {
            Ok(Ok(response)) => response.into_completion(&self.secrets()),
            Ok(Err(error)) => Err(self.transport_failure(&error)),
            Err(_) => Err(Failure::Unreachable("the request failed".to_owned())),
        }
    }

    fn transport_failure(&self, error: &ureq::Error) -> Failure {
        let cause = api_keys::redact_with(&error.to_string(), &self.secrets());
        match error {
            ureq::Error::BodyExceedsLimit(_) => Failure::GaveUp(GaveUp::TooMuchOutput(REPLY_LIMIT)),
            // rustls's error comes inside an I/O error, and ureq does not export its type.
            _ if cause.contains("certificate") => Failure::UntrustedCertificate(cause),
            _ => Failure::Unreachable(cause.trim_start_matches("io: ").to_owned()),
        }
    }

    /// What we send that must not be shown if the server repeats it.
    fn secrets(&self) -> Vec<String> {
        let mut secrets = Vec::new();
        secrets.extend(self.key.clone());
        secrets.extend(self.url.password().map(str::to_owned));
        for (name, value) in self.url.query_pairs() {
            if !name.contains("version") {
                secrets.push(value.into_owned());
            }
        }
        secrets
    }
}

fn receive(mut response: ureq::http::Response<ureq::Body>) -> Result<Response, ureq::Error> {
    let status = response.status().as_u16();
    let body = response
        .body_mut()
        .with_config()
        .limit(REPLY_LIMIT as u64)
        .read_to_string()?;
    Ok(Response { status, body })
}

fn chat_url(address: &str) -> Result<Url, Failure> {
    let mut url = Url::parse(address).map_err(|_| Failure::BadAddress)?;
    if !matches!(url.scheme(), "http" | "https") {
        return Err(Failure::BadAddress);
    }
    let base = url.path().trim_end_matches('/').trim_end_matches(CHAT_PATH);
    url.set_path(&format!("{base}{CHAT_PATH}"));
    Ok(url)
}

/// `OPENAI_API_KEY` goes to OpenAI alone, unless the user names it for another server.
fn key(url: &Url, config: &ModelConfig) -> Result<Option<String>, Failure> {
    let name = match &config.key_env {
        Some(name) => name.as_str(),
        None if url.host_str() == Some("api.openai.com") => "OPENAI_API_KEY",
        None => return Ok(None),
    };
    if let Some(key) = variable(name) {
        return Ok(Some(key.trim().to_owned()));
    }
    let is_name = !name.contains(|character: char| character.is_lowercase() || character == '-');
    Err(Failure::MissingKey(is_name.then(|| name.to_owned())))
}
