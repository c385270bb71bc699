//! A loopback endpoint that gives scripted responses and keeps the requests.

use std::{sync::mpsc, thread};

use serde_json::{Value, json};

use crate::support::Sandbox;

pub struct Server {
    pub address: String,
    requests: mpsc::Receiver<Request>,
}

pub struct Request {
    pub target: String,
    pub body: Value,
}

impl Server {
    pub fn start(responses: Vec<(u16, Value)>) -> Self {
        let server = tiny_http::Server::http("127.0.0.1:0").unwrap();
        let address = format!("http://{}", server.server_addr());
        let (sender, requests) = mpsc::channel();
        thread::spawn(move || {
            for (status, body) in responses {
                let mut request = server.recv().unwrap();
                let _ = sender.send(Request {
                    target: request.url().to_owned(),
                    body: serde_json::from_reader(request.as_reader()).unwrap_or_default(),
                });
                let response = tiny_http::Response::from_string(body.to_string());
                request.respond(response.with_status_code(status)).unwrap();
            }
        });
        Self { address, requests }
    }

    /// A home whose model is this server.
    pub fn home(&self) -> Sandbox {
        let home = Sandbox::new();
        use_endpoint(&home, &format!("{}/v1", self.address));
        home
    }

    /// The requests since the last time that this was asked.
    pub fn requests(&self) -> Vec<Request> {
        self.requests.try_iter().collect()
    }
}

pub fn use_endpoint(home: &Sandbox, url: &str) {
    home.write("data/config.toml", format!("[model]\nurl = '{url}'\n"));
}

pub fn completion(content: &str) -> Value {
    json!({"choices": [{"message": {"content": content}, "finish_reason": "stop"}]})
}
