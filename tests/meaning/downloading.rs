//! `meaning on` against a stand-in for Hugging Face on the loopback.

use std::{
    io::{BufRead, BufReader, Write},
    net::{TcpListener, TcpStream},
    sync::{Arc, Mutex},
    thread,
};

use aws_lc_rs::digest;

use crate::{
    add, assert_has, scramble,
    support::{Sandbox, path},
    titles,
    toy::{self, Toy},
};

const COMMIT: &str = "0123456789abcdef0123456789abcdef01234567";

#[derive(Clone, Copy, Default, PartialEq)]
enum Fault {
    #[default]
    None,
    Cut,
    Altered,
    /// Half is sent, and the connection stays open.
    Stalled,
}

#[derive(Default)]
struct HubState {
    fault: Fault,
    requests: Vec<String>,
    stalled: Vec<TcpStream>,
}

/// It has the toy under every name, and keeps the network at another address, as the hub does with large files.
struct Hub(Arc<Mutex<HubState>>);

impl Hub {
    fn start(home: &mut Sandbox) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        home.set(
            "HF_ENDPOINT",
            &format!("http://{}/", listener.local_addr().unwrap()),
        );
        let state = Arc::new(Mutex::new(HubState::default()));
        let shared = Arc::clone(&state);
        thread::spawn(move || {
            let toy = Toy::new(1);
            for stream in listener.incoming().flatten() {
                answer(stream, &toy, &mut shared.lock().unwrap());
            }
        });
        Self(state)
    }

    fn set_fault(&self, fault: Fault) {
        self.0.lock().unwrap().fault = fault;
    }

    fn take_requests(&self) -> Vec<String> {
        std::mem::take(&mut self.0.lock().unwrap().requests)
    }
}

fn answer(mut stream: TcpStream, toy: &Toy, state: &mut HubState) {
    let lines = BufReader::new(&stream).lines().map_while(Result::ok);
    let head: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
    let request = head[0].trim_end_matches(" HTTP/1.1");
    state.requests.push(request.to_owned());

    let (start, mut body) = if request.ends_with("/onnx/model_quantized.onnx") {
        let sha256 = hex(&digest::SHA256, &toy.network);
        let size = toy.network.len();
        let linked = format!("x-linked-etag: \"{sha256}\"\r\nx-linked-size: {size}");
        (
            format!("302 Found\r\nlocation: /large\r\n{linked}"),
            Vec::new(),
        )
    } else if request.ends_with("/large") {
        ("200 OK".to_owned(), toy.network.clone())
    } else {
        let blob = format!("blob {}\0{}", toy.tokenizer.len(), toy.tokenizer);
        let sha1 = hex(&digest::SHA1_FOR_LEGACY_USE_ONLY, blob.as_bytes());
        (
            format!("200 OK\r\netag: W/\"{sha1}\""),
            toy.tokenizer.clone().into_bytes(),
        )
    };
    let length = body.len();
    match state.fault {
        _ if request.starts_with("HEAD") => body.clear(),
        Fault::Cut | Fault::Stalled => body.truncate(length / 2),
        Fault::Altered if length == 0 => {}
        Fault::Altered => body[length / 2] ^= 1,
        Fault::None => {}
    }
    let head = format!(
        "HTTP/1.1 {start}\r\nx-repo-commit: {COMMIT}\r\ncontent-length: {length}\r\nconnection: close\r\n\r\n"
    );
    let _ = stream.write_all(&[head.as_bytes(), &body].concat());
    if state.fault == Fault::Stalled {
        state.stalled.push(stream);
    }
}

fn hex(algorithm: &'static digest::Algorithm, bytes: &[u8]) -> String {
    let hash = digest::digest(algorithm, bytes);
    hash.as_ref()
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect()
}

fn home_with_named_model() -> (Sandbox, Hub) {
    let mut home = Sandbox::new();
    let hub = Hub::start(&mut home);
    home.write("data/config.toml", "[meaning]\nmodel = 'acme/toy'\n");
    add(&home, "Garage", "The automobile is due on Monday.");
    (home, hub)
}

fn downloaded_bytes(home: &Sandbox) -> u64 {
    let entries = walkdir::WalkDir::new(home.home.join(".cache"))
        .into_iter()
        .flatten();
    let files = entries.filter(|entry| entry.file_type().is_file());
    files.map(|file| file.metadata().unwrap().len()).sum()
}

#[test]
fn a_named_model_is_downloaded_once_to_where_hf_home_says() {
    let (mut home, hub) = home_with_named_model();
    let cache = home.home.join("models");
    home.set("HF_HOME", path(&cache));
    let ran = home.run(&["meaning", "on", "--wait"]);
    assert_has!(ran.stderr, "Downloading onnx/model_quantized.onnx");
    assert_has!(ran.ok(), "on, with acme/toy: 1 of 1 embedded");
    assert!(hub.take_requests().contains(&"GET /large".to_owned()));

    home.ok(&["meaning", "on"]);
    assert_eq!(hub.take_requests(), [""; 0]);
    // An agent's server is started with few of the person's variables.
    home.unset("HF_HOME");
    assert_eq!(titles(&home, "vehicle"), ["Garage"]);

    home.set("HF_HOME", path(&cache));
    scramble(&cache.join(format!(
        "hub/models--acme--toy/snapshots/{COMMIT}/tokenizer.json"
    )));
    home.ok(&["meaning", "on"]);
    let mut fetched = hub.take_requests();
    fetched.retain(|request| request.starts_with("GET"));
    assert_eq!(
        fetched,
        [format!("GET /acme/toy/resolve/{COMMIT}/tokenizer.json")]
    );
    assert_eq!(titles(&home, "vehicle"), ["Garage"]);
}

#[test]
fn a_cut_or_altered_download_leaves_nothing_and_can_be_tried_again() {
    let (home, hub) = home_with_named_model();
    for (fault, cause) in [
        (Fault::Cut, "was cut off after"),
        (Fault::Altered, "the right checksum"),
    ] {
        hub.set_fault(fault);
        assert_has!(
            home.fails(&["meaning", "on"]),
            "cannot get the model acme/toy",
            cause
        );
        assert_eq!(downloaded_bytes(&home), 0);
        assert_eq!(home.json(&["meaning", "status"])["on"], false);
        assert_eq!(titles(&home, "automobile"), ["Garage"]);
    }
    hub.set_fault(Fault::None);
    home.ok(&["meaning", "on", "--wait"]);
    assert_eq!(titles(&home, "vehicle"), ["Garage"]);
}

#[test]
fn the_default_model_is_held_to_its_own_checksum_whatever_the_server_says() {
    let mut home = Sandbox::new();
    let _hub = Hub::start(&mut home);
    assert_has!(
        home.fails(&["meaning", "on"]),
        "Xenova/all-MiniLM-L6-v2",
        "the right checksum"
    );
    assert_eq!(downloaded_bytes(&home), 0);
}

#[test]
fn nothing_is_downloaded_unless_the_person_asks() {
    let (mut home, hub) = home_with_named_model();
    home.ok(&["search", "when is the vehicle due"]);
    assert_has!(home.ok(&["meaning", "status"]), "is off");
    for agent in ["pi", "claude", "codex"] {
        let ran = home.run(&[agent, "install", "--yes"]);
        assert_has!(ran.stderr, "`drafts-tui meaning on` turns it on");
    }
    home.set("PI_SESSION_ID", "s1");
    for switch in ["on", "off"] {
        assert_has!(home.fails(&["meaning", switch, "--json"]), "not_allowed");
    }
    assert_eq!(hub.take_requests(), [""; 0]);
    assert!(!home.data.join("vectors").exists());
}

#[test]
fn each_installer_offers_it_on_a_terminal() {
    for agent in ["pi", "claude", "codex"] {
        let (home, _hub) = home_with_named_model();
        let mut terminal = home.terminal(&[agent, "install"], 200, 30);
        terminal
            .sees("It downloads the model acme/toy from Hugging Face")
            .sees("Turn on search by meaning? [y/N]")
            .send("y\r");
        assert_eq!(terminal.sees("Search by meaning is on").exit_code(), 0);
        crate::wait_until_embedded(&home);
    }
}

#[test]
fn a_setting_that_names_no_model_says_so() {
    let home = toy::home();
    home.write("toy/model.onnx", "not a network");
    assert_has!(home.fails(&["meaning", "on"]), "the model cannot be used");
    std::fs::remove_file(home.home.join("toy/model.onnx")).unwrap();
    assert_has!(
        home.fails(&["meaning", "on"]),
        "~/toy has no onnx/model_quantized.onnx"
    );
    home.write("data/config.toml", "[meaning]\nmodel = '~/nowhere'\n");
    assert_has!(
        home.fails(&["meaning", "on"]),
        "there is no folder ~/nowhere"
    );
}

#[test]
fn a_mistyped_folder_is_not_asked_of_the_hub() {
    let (home, hub) = home_with_named_model();
    Toy::new(1).configure(&home, "data/models/mine");
    home.write("data/config.toml", "[meaning]\nmodel = 'models/mien'\n");
    assert_has!(home.fails(&["meaning", "on"]), "there is no folder");
    assert_eq!(hub.take_requests(), [""; 0]);
}

#[test]
fn the_screen_shows_a_download_and_a_second_one_says_that_it_waits() {
    let (mut home, hub) = home_with_named_model();
    hub.set_fault(Fault::Stalled);
    let mut screen = home.terminal(&[], 140, 36);
    screen.sees("Library").press("/car").sees("ctrl-t");
    screen.send("\x14").sees("% of ");

    home.set("HF_HUB_DOWNLOAD_TIMEOUT", "1");
    let mut second = home.terminal(&["meaning", "on"], 200, 30);
    second.sees("Waiting for another download");
    screen.close();
    assert_eq!(second.sees("stalled after").exit_code(), 1);
    assert_eq!(downloaded_bytes(&home), 0);
    let mut files = walkdir::WalkDir::new(home.home.join(".cache"))
        .into_iter()
        .flatten();
    let lock = files.find(|file| file.file_type().is_file()).unwrap();
    assert_has!(path(lock.path()), "hub/.locks/models--acme--toy/");
}
