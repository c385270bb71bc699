//! Reading an endpoint's response, in the variants of OpenAI's format that servers really send.

use serde::Deserialize;
use serde_json::Value;

use super::{Failure, reply};
use crate::{
    base::{api_keys, text},
    kind,
};

pub struct Response {
    pub status: u16,
    pub body: String,
}

pub struct Completion {
    pub text: String,
    pub model: Option<String>,
    /// How much of the prompt the server says that it read.
    pub prompt_tokens: Option<usize>,
}

#[derive(Deserialize)]
struct Body {
    choices: Vec<Choice>,
    model: Option<String>,
    usage: Option<Usage>,
}

#[derive(Deserialize)]
struct Usage {
    prompt_tokens: Option<usize>,
}

#[derive(Deserialize)]
struct Choice {
    message: Option<Message>,
    finish_reason: Option<String>,
    /// OpenRouter puts here an error that came after the reply had begun.
    error: Option<ServerError>,
}

#[derive(Deserialize)]
struct Message {
    content: Option<Content>,
    refusal: Option<String>,
    reasoning_content: Option<String>,
    reasoning: Option<String>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Content {
    Text(String),
    Parts(Vec<Part>),
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Part {
    #[serde(alias = "output_text")]
    Text {
        text: String,
    },
    Refusal {
        refusal: String,
    },
    /// Such as Mistral's `thinking`.
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
struct ErrorBody {
    error: ServerError,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum ServerError {
    Text(String),
    Object {
        message: String,
        /// A name, or an HTTP status.
        #[serde(default)]
        code: Value,
        #[serde(rename = "type")]
        kind: Option<String>,
        metadata: Option<Metadata>,
    },
    Other(Value),
}

/// OpenRouter's own message says only that the provider failed.
#[derive(Deserialize)]
struct Metadata {
    raw: Option<Value>,
}

impl Response {
    /// `secrets` are kept out of whatever a failure quotes.
    pub fn into_completion(self, secrets: &[String]) -> Result<Completion, Failure> {
        let quote = |said: &str| api_keys::redact_with(text::head(said, 8192), secrets);
        if let Some(error) = self.error() {
            let message = quote(&error.message());
            return Err(match self.status {
                _ if error.is_about_context_size() => Failure::PromptTooLong(message),
                200 => Failure::Reported(message),
                status => Failure::Http { status, message },
            });
        }
        let body: Body = text::parse_json(&self.body)
            .map_err(|error| Failure::Unexpected(quote(&format!("{error} in {}", self.body))))?;
        let Some(choice) = body.choices.into_iter().next() else {
            return Err(Failure::EmptyReply);
        };
        Ok(Completion {
            text: choice.into_answer(quote)?,
            model: body.model,
            prompt_tokens: body.usage.and_then(|usage| usage.prompt_tokens),
        })
    }

    fn error(&self) -> Option<ServerError> {
        match text::parse_json::<ErrorBody>(&self.body).map(|body| body.error) {
            Ok(ServerError::Other(Value::Null)) | Err(_) if self.status == 200 => None,
            Ok(error) => Some(error),
            // Mistral and vLLM send the error's fields at the top.
            Err(_) => match text::parse_json(&self.body) {
                Ok(error) => Some(error),
                Err(_) => Some(ServerError::Text(self.body.clone())),
            },
        }
    }
}

impl Choice {
    fn into_answer(self, quote: impl Fn(&str) -> String) -> Result<String, Failure> {
        if let Some(error) = self.error {
            return Err(Failure::Reported(quote(&error.message())));
        }
        match self.finish_reason.as_deref() {
            Some("length" | "model_length") => return Err(Failure::ReplyCut),
            Some("content_filter") => return Err(Failure::Filtered),
            Some("error") => return Err(Failure::Reported("it stopped midway".to_owned())),
            _ => {}
        }
        let Some(message) = self.message else {
            return Err(Failure::Unexpected("it has no `message`".to_owned()));
        };
        let mut answer = String::new();
        let mut refused = message.refusal.unwrap_or_default();
        match message.content {
            Some(Content::Text(text)) => answer = text,
            Some(Content::Parts(parts)) => {
                for part in parts {
                    match part {
                        Part::Text { text } => answer.push_str(&text),
                        Part::Refusal { refusal } => refused = refusal,
                        Part::Other => {}
                    }
                }
            }
            None => {}
        }
        if !refused.is_empty() {
            return Err(Failure::Refused(quote(&refused)));
        }
        if !answer.trim().is_empty() {
            return Ok(answer);
        }
        // Under a schema, LM Studio files the whole answer as reasoning. Real reasoning may hold ideas that were dropped.
        let reasoning = message.reasoning_content.or(message.reasoning);
        match reasoning.unwrap_or_default().trim() {
            "" => Err(Failure::EmptyReply),
            json if is_only_json(json) => Ok(json.to_owned()),
            _ => Err(Failure::OnlyReasoning),
        }
    }
}

fn is_only_json(reasoning: &str) -> bool {
    let unfenced = reasoning.trim_matches('`').trim_start_matches("json");
    reply::parse_leniently(unfenced).is_ok()
}

impl ServerError {
    fn message(&self) -> String {
        match self {
            Self::Text(message) => message.clone(),
            Self::Object {
                message,
                metadata: Some(Metadata { raw: Some(raw) }),
                ..
            } => format!("{message}: {}", kind::display(raw)),
            Self::Object { message, .. } => message.clone(),
            Self::Other(value) => value.to_string(),
        }
    }

    /// OpenAI and llama.cpp have names for this. Other servers only say it.
    fn is_about_context_size(&self) -> bool {
        if let Self::Object { code, kind, .. } = self
            && (code == "context_length_exceeded"
                || kind.as_deref() == Some("exceed_context_size_error"))
        {
            return true;
        }
        let message = self.message().to_lowercase();
        ["context length", "context size", "context window"]
            .iter()
            .any(|words| message.contains(words))
    }
}
