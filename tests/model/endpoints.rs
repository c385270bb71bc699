//! Reaching an endpoint, and what is said when that fails.

use std::{
    io::{self, Write},
    net::TcpListener,
    sync::Arc,
    thread,
};

use rustls::{ServerConfig, ServerConnection, StreamOwned, pki_types::PrivateKeyDer};
use serde_json::{Value, json};

use crate::{
    assert_has, reply,
    server::{Server, completion, use_endpoint},
    support::{Sandbox, path},
};

fn good() -> (u16, Value) {
    (200, completion(&reply("Oil the gate")))
}

#[test]
fn a_loopback_endpoint_is_reached_directly() {
    let proxy = Server::start(vec![(502, json!({}))]);
    let server = Server::start(vec![good()]);
    let mut home = server.home();
    for name in ["HTTPS_PROXY", "HTTP_PROXY", "http_proxy", "ALL_PROXY"] {
        home.set(name, &proxy.address);
    }
    home.ok(&["ai", "plan"]);
    assert!(proxy.requests().is_empty());
}

/// The certificates in `tls/` are for 127.0.0.1, and guard nothing.
fn start_tls_server() -> String {
    let certificate = include_bytes!("tls/server.der").to_vec().into();
    let key = PrivateKeyDer::try_from(include_bytes!("tls/server-key.der").to_vec()).unwrap();
    let provider = Arc::new(rustls::crypto::aws_lc_rs::default_provider());
    let config = ServerConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_no_client_auth()
        .with_single_cert(vec![certificate], key);
    let config = Arc::new(config.unwrap());
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("https://{}/v1", listener.local_addr().unwrap());
    thread::spawn(move || {
        for socket in listener.incoming() {
            let connection = ServerConnection::new(config.clone()).unwrap();
            let mut stream = StreamOwned::new(connection, socket.unwrap());
            let body = completion(&reply("Oil the gate")).to_string();
            let length = body.len();
            let _ = write!(
                stream,
                "HTTP/1.1 200 OK\r\nContent-Length: {length}\r\n\r\n{body}"
            );
            let _ = io::copy(&mut stream, &mut io::sink());
        }
    });
    address
}

#[test]
fn a_root_certificate_of_ones_own_is_trusted() {
    let mut home = Sandbox::new();
    use_endpoint(&home, &start_tls_server());
    assert_has!(home.fails(&["ai", "plan"]), "not trusted", "SSL_CERT_FILE");
    let root = home.write("root.pem", include_str!("tls/root.pem"));
    home.set("SSL_CERT_FILE", path(&root));
    assert_eq!(home.column(&["ai", "plan"], "title"), ["Oil the gate"]);
}

#[test]
fn a_refused_request_is_sent_again_without_the_schema() {
    for status in [400, 422] {
        let server = Server::start(vec![(status, json!({"detail": "Invalid request"})), good()]);
        server.home().ok(&["ai", "plan"]);
        let requests = server.requests();
        assert!(requests[0].body["response_format"].is_object());
        assert!(requests[1].body.get("response_format").is_none());
    }
}

#[test]
fn the_path_goes_before_the_query() {
    let server = Server::start(vec![good(), good()]);
    let home = Sandbox::new();
    for given in ["/gpt/", "/gpt/chat/completions"] {
        let url = format!("{}{given}?api-version=2024-10-21", server.address);
        use_endpoint(&home, &url);
        home.ok(&["ai", "plan"]);
        let target = &server.requests()[0].target;
        assert_eq!(target, "/gpt/chat/completions?api-version=2024-10-21");
    }
}

#[test]
fn a_prompt_that_the_server_cut_is_an_error_with_the_remedy() {
    let having_read = |tokens: usize| {
        let mut body = completion(&reply("Oil the gate"));
        body["usage"] = json!({"prompt_tokens": tokens});
        (200, body)
    };
    let too_long = json!({"error": {"type": "exceed_context_size_error", "message": "too many"}});
    let server = Server::start(vec![
        having_read(4096),
        having_read(2050),
        (400, too_long),
        having_read(5700),
        having_read(0),
        having_read(4096),
    ]);
    let home = server.home();
    let material = "The gate by the north field squeaks when it rains. ".repeat(420);
    let ask = || home.run_with(&["ai", "--file", "-", "plan"], material.clone());
    for _ in 0..3 {
        assert_has!(ask().fails(), "prompt", "OLLAMA_CONTEXT_LENGTH");
    }
    assert_eq!(home.json(&["drafts"]), json!([]));
    ask().ok();
    ask().ok();
    assert_has!(home.fails(&["ai", "plan"]), "OLLAMA_CONTEXT_LENGTH");
}

#[test]
fn no_error_repeats_a_key() {
    const KEY: &str = "plainwordskey";
    let said = json!({"message": format!("{KEY} is wrong")});
    let server = Server::start(vec![
        (401, json!({"error": said})),
        (200, json!({"error": said})),
        (403, said.clone()),
        (200, said.clone()),
        (401, said),
    ]);
    let mut home = Sandbox::new();
    home.set("MY_SECRET", KEY);
    let url = &server.address;
    let named = format!("url = '{url}'\nkey_env = 'MY_SECRET'");
    let check = |settings: &str, cause: &str| {
        home.write("data/config.toml", format!("[model]\n{settings}"));
        let error = home.fails(&["ai", "plan"]);
        assert_has!(error, cause);
        assert!(!error.contains(KEY), "{error}");
        let doctor = home.run(&["doctor"]).stdout;
        assert!(!doctor.contains(KEY), "{doctor}");
    };
    for _ in 0..4 {
        check(&named, "is wrong");
    }
    check(&format!("url = '{url}?code={KEY}'"), "is wrong");
    check(&format!("url = '{url}'\nkey_env = '{KEY}'"), "key_env");
    check(
        &format!("api_key = '{KEY}'"),
        "line 2: unknown field `api_key`",
    );
    check(&format!("timeout_seconds = '{KEY}'"), "line 2");
    check(&format!("name = '{KEY}"), "line 2");

    home.set("ANTHROPIC_API_KEY", KEY);
    let command = "[model]\ncommand = 'echo $ANTHROPIC_API_KEY is wrong; exit 1'";
    home.write("data/config.toml", command);
    assert_has!(home.fails(&["ai", "plan"]), "[REDACTED] is wrong");
}
