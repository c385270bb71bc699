//! An OpenAI-compatible chat endpoint, such as Ollama, llama.cpp or OpenAI.

use std::{thread, time::Duration};

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde_json::{Value, json};
use ureq::Agent;

use super::{Answer, Model, Prompt};
use crate::{
    base::{origin::variable, process::Cancel, text},
    redact,
};

const REPLY_LIMIT: u64 = 64 * text::MIB as u64;

pub fn call(base: &str, model: &Model, prompt: &Prompt, cancel: &Cancel) -> Result<Answer> {
    let url = format!(
        "{}/chat/completions",
        base.trim_end_matches('/')
            .trim_end_matches("/chat/completions")
    );
    let key = key(&url, model.config.key_env.as_deref())?;
    let mut request = json!({
        "model": model.config.name.as_deref().unwrap_or("default"),
        "messages": [{"role": "system", "content": prompt.system}, {"role": "user", "content": prompt.user}],
        "response_format": {"type": "json_schema", "json_schema": {"name": "drafts", "schema": prompt.schema}},
    });
    let send = |request: &Value| {
        let (url, key, body, limit) = (
            url.clone(),
            key.clone(),
            request.to_string(),
            model.timeout(),
        );
        // A request cannot be interrupted, so a cancelled one is left to finish on its thread.
        let sending =
            thread::spawn(move || post(&url, key.as_deref(), body, limit + Duration::from_secs(1)));
        cancel.wait_for(limit, || sending.is_finished())?;
        sending.join().map_err(|_| anyhow!("the request failed"))?
    };
    let (mut status, mut body) = send(&request)?;
    // Not every server takes a schema, and the prompt holds it too.
    if matches!(status, 400 | 422)
        && ["response_format", "schema", "grammar"]
            .iter()
            .any(|word| body.contains(word))
    {
        request
            .as_object_mut()
            .map(|request| request.shift_remove("response_format"));
        (status, body) = send(&request)?;
    }
    let reply: Value = text::parse_json(&body).unwrap_or_default();
    if status != 200 {
        let detail = reply["error"]["message"]
            .as_str()
            .or(reply["error"].as_str())
            .unwrap_or(&body);
        let detail = key
            .iter()
            .fold(redact::text(detail).into_owned(), |detail, key| {
                detail.replace(key, redact::MARKER)
            });
        let meaning = match status {
            401 | 403 => ", the key was refused",
            429 => ", too many requests; try again later",
            500.. => ", a fault of the server; try again later",
            _ => "",
        };
        bail!("HTTP {status}{meaning}: {}", text::clip(&detail, 300));
    }
    let choice = &reply["choices"][0];
    ensure!(
        choice.is_object(),
        "its answer is not a chat completion: {}",
        text::clip(&redact::text(&body), 100)
    );
    ensure!(
        choice["finish_reason"] != "length",
        "its reply was cut off at the output limit"
    );
    Ok(Answer {
        text: choice["message"]["content"]
            .as_str()
            .unwrap_or_default()
            .to_owned(),
        model: reply["model"]
            .as_str()
            .map_or_else(|| model.name(), str::to_owned),
    })
}

/// `OPENAI_API_KEY` goes to OpenAI alone, unless the user names it for another server.
pub fn key(url: &str, named: Option<&str>) -> Result<Option<String>> {
    let host = url::Url::parse(url)
        .context("model.url is not a web address")?
        .host_str()
        .map(str::to_owned);
    match named {
        Some(name) => variable(name)
            .map(Some)
            .with_context(|| format!("{}, which key_env names, is not set", redact::text(name))),
        None if host.as_deref() == Some("api.openai.com") => variable("OPENAI_API_KEY")
            .map(Some)
            .context("OPENAI_API_KEY is not set"),
        None => Ok(None),
    }
}

fn post(url: &str, key: Option<&str>, body: String, limit: Duration) -> Result<(u16, String)> {
    let config = Agent::config_builder()
        .http_status_as_error(false)
        .timeout_global(Some(limit))
        .max_redirects(0);
    let mut request = config
        .build()
        .new_agent()
        .post(url)
        .content_type("application/json");
    if let Some(key) = key {
        request = request.header("Authorization", format!("Bearer {key}"));
    }
    let mut response = request
        .send(body)
        .with_context(|| format!("cannot reach {}", redact::text(url)))?;
    let body = response
        .body_mut()
        .with_config()
        .limit(REPLY_LIMIT)
        .read_to_string()
        .context("its reply was cut off")?;
    Ok((response.status().as_u16(), body))
}
