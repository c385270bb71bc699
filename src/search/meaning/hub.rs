//! Fetches a model's files from Hugging Face, into the cache that its own tools use.

use std::{
    fs::{self, File, OpenOptions, TryLockError},
    io::{self, Read, Write},
    path::{Path, PathBuf},
    thread,
    time::Duration,
};

use anyhow::{Context, Result, bail, ensure};
use aws_lc_rs::digest;
use ureq::{
    Body,
    http::{Method, Request, Response, StatusCode},
};
use url::Url;

use crate::base::{
    network,
    origin::{self, variable},
    text,
};

pub const DEFAULT_MODEL: &str = "Xenova/all-MiniLM-L6-v2";
pub const DEFAULT_MEGABYTES: usize = 23;
const DEFAULT_COMMIT: &str = "751bff37182d3f1213fa05d7196b954e230abad9";
const DEFAULT_NETWORK: Pinned = Pinned {
    sha256: "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
    bytes: 22_972_370,
};
const DEFAULT_TOKENIZER: Pinned = Pinned {
    sha256: "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
    bytes: 711_661,
};

/// Where a model may have its network, the smallest first.
pub const NETWORK_FILES: [&str; 4] = [
    "onnx/model_quantized.onnx",
    "model_quantized.onnx",
    "onnx/model.onnx",
    "model.onnx",
];
pub const TOKENIZER_FILE: &str = "tokenizer.json";

const DEFAULT_ENDPOINT: &str = "https://huggingface.co";
const REDIRECT_LIMIT: usize = 5;
const ANSWER_LIMIT: Duration = Duration::from_secs(120);
const DEFAULT_IDLE_LIMIT: Duration = Duration::from_secs(60);
const LOCK_POLL_INTERVAL: Duration = Duration::from_millis(200);
const DOWNLOAD_LIMIT: Duration = Duration::from_secs(3600);

/// How far the download of one file has come.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Download {
    /// Another download of it is under way.
    Waiting { file: &'static str },
    Receiving {
        file: &'static str,
        bytes: u64,
        total_bytes: u64,
    },
}

pub struct ModelPaths {
    pub network: PathBuf,
    pub tokenizer: PathBuf,
}

struct Pinned {
    sha256: &'static str,
    bytes: u64,
}

/// One version of a file in a model's repository.
struct HubFile<'a> {
    model: &'a str,
    name: &'static str,
    commit: String,
    bytes: u64,
    /// SHA-256 for a large file, and Git's own hash for a small one.
    checksum: String,
}

/// Downloads whatever the cache lacks or holds damaged. An error from `report` stops it.
pub fn fetch(model: &str, report: &mut dyn FnMut(Download) -> Result<()>) -> Result<ModelPaths> {
    let (network, tokenizer) = if model == DEFAULT_MODEL {
        (
            DEFAULT_NETWORK.file(NETWORK_FILES[0]),
            DEFAULT_TOKENIZER.file(TOKENIZER_FILE),
        )
    } else {
        (
            look_up(model, &NETWORK_FILES)?,
            look_up(model, &[TOKENIZER_FILE])?,
        )
    };
    Ok(ModelPaths {
        network: network.fetch(report)?,
        tokenizer: tokenizer.fetch(report)?,
    })
}

/// Whether it has the form `owner/model`.
pub fn is_model_name(name: &str) -> bool {
    text::pattern(r"^[A-Za-z0-9][A-Za-z0-9_.-]*/[A-Za-z0-9][A-Za-z0-9_.-]*$").is_match(name)
}

impl Pinned {
    fn file(&self, name: &'static str) -> HubFile<'static> {
        HubFile {
            model: DEFAULT_MODEL,
            name,
            commit: DEFAULT_COMMIT.to_owned(),
            bytes: self.bytes,
            checksum: self.sha256.to_owned(),
        }
    }
}

/// The first of these files that the model has.
fn look_up<'a>(model: &'a str, names: &[&'static str]) -> Result<HubFile<'a>> {
    for name in names {
        let url = address(model, "main", name)?;
        let response = request(&Method::HEAD, url.clone())?;
        if response.status() == StatusCode::NOT_FOUND {
            continue;
        }
        ensure_accepted(&response, &url)?;
        // The hub describes a large file in headers of its own, on the redirect to where that is kept.
        let checksum = header(&response, "x-linked-etag").or(header(&response, "etag"));
        let bytes = header(&response, "x-linked-size").or(header(&response, "content-length"));
        let checksum = checksum.map(|tag| tag.trim_start_matches("W/").trim_matches('"'));
        let commit = header(&response, "x-repo-commit");
        let (Some(checksum), Some(commit), Some(bytes)) = (
            checksum.filter(|hash| is_hash(hash)),
            commit.filter(|hash| is_hash(hash)),
            bytes.and_then(|number| number.parse().ok()),
        ) else {
            bail!("{} gives no checksum for {name}", host(&url));
        };
        return Ok(HubFile {
            model,
            name,
            commit: commit.to_owned(),
            bytes,
            checksum: checksum.to_owned(),
        });
    }
    bail!("{model} has no {}", names.join(" or "))
}

impl HubFile<'_> {
    fn fetch(&self, report: &mut dyn FnMut(Download) -> Result<()>) -> Result<PathBuf> {
        let cache = cache_folder()?;
        let repository_name = format!("models--{}", self.model.replace('/', "--"));
        let repository = cache.join(&repository_name);
        let path = repository
            .join("snapshots")
            .join(&self.commit)
            .join(self.name);
        if self.is_at(&path) {
            return Ok(path);
        }
        let unfinished = path.with_extension("incomplete");
        let cannot_write = || format!("cannot write to {}", origin::tilde(&repository));
        let locks = cache.join(".locks").join(&repository_name);
        let _turn = self.wait_for_turn(&locks, report)?;
        if self.is_at(&path) {
            return Ok(path);
        }
        fs::create_dir_all(path.parent().unwrap_or(&path)).with_context(cannot_write)?;
        let mut file = File::create(&unfinished).with_context(cannot_write)?;
        if let Err(error) = self.download(&mut file, report) {
            let _ = fs::remove_file(&unfinished);
            return Err(error);
        }
        file.sync_all().with_context(cannot_write)?;
        fs::rename(&unfinished, &path).with_context(cannot_write)?;
        Ok(path)
    }

    /// Keeps others from downloading this file, for as long as the result is held.
    fn wait_for_turn(
        &self,
        locks: &Path,
        report: &mut dyn FnMut(Download) -> Result<()>,
    ) -> Result<File> {
        let cannot_write = || format!("cannot write to {}", origin::tilde(locks));
        fs::create_dir_all(locks).with_context(cannot_write)?;
        let lock_file = locks.join(format!("{}.lock", self.checksum));
        let lock = OpenOptions::new().create(true).append(true).open(lock_file);
        let lock = lock.with_context(cannot_write)?;
        loop {
            match lock.try_lock() {
                Ok(()) => return Ok(lock),
                Err(TryLockError::WouldBlock) => report(Download::Waiting { file: self.name })?,
                Err(TryLockError::Error(error)) => return Err(error).with_context(cannot_write),
            }
            thread::sleep(LOCK_POLL_INTERVAL);
        }
    }

    fn is_at(&self, path: &Path) -> bool {
        let Ok(mut file) = File::open(path) else {
            return false;
        };
        self.copy_checked(&mut file, &mut io::sink(), &mut |_| Ok(()))
            .is_ok()
    }

    fn download(
        &self,
        file: &mut File,
        report: &mut dyn FnMut(Download) -> Result<()>,
    ) -> Result<()> {
        let url = address(self.model, &self.commit, self.name)?;
        let mut response = request(&Method::GET, url.clone())?;
        // A mirror may hold only the newest version, which does as well if its checksum is right.
        if response.status() == StatusCode::NOT_FOUND {
            response = request(&Method::GET, address(self.model, "main", self.name)?)?;
        }
        ensure_accepted(&response, &url)?;
        self.copy_checked(&mut response.into_body().into_reader(), file, report)
    }

    fn copy_checked(
        &self,
        source: &mut dyn Read,
        destination: &mut dyn Write,
        report: &mut dyn FnMut(Download) -> Result<()>,
    ) -> Result<()> {
        let name = self.name;
        let mut source = source.take(self.bytes);
        let mut hasher = self.hasher();
        let mut buffer = vec![0; 64 * 1024];
        let mut bytes = 0;
        while bytes < self.bytes {
            let length = match source.read(&mut buffer) {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                // The server has sent all that it meant to, so it has another file under this name.
                Ok(0) => break,
                Err(error) => {
                    let what_happened = match ureq::Error::from(error) {
                        ureq::Error::Timeout(_) => "stalled",
                        _ => "was cut off",
                    };
                    bail!(
                        "the download of {name} {what_happened} after {} of {}",
                        text::size(bytes),
                        text::size(self.bytes)
                    );
                }
                Ok(length) => length,
            };
            hasher.update(&buffer[..length]);
            let written = destination.write_all(&buffer[..length]);
            written.with_context(|| format!("cannot save {name}"))?;
            bytes += length as u64;
            report(Download::Receiving {
                file: name,
                bytes,
                total_bytes: self.bytes,
            })?;
        }
        let has_more = source
            .into_inner()
            .read(&mut buffer)
            .is_ok_and(|length| length > 0);
        ensure!(
            !has_more && hex(hasher.finish().as_ref()) == self.checksum,
            "the download of {name} does not have the right checksum, so it was thrown away"
        );
        Ok(())
    }

    fn hasher(&self) -> digest::Context {
        if self.checksum.len() == 2 * digest::SHA256_OUTPUT_LEN {
            return digest::Context::new(&digest::SHA256);
        }
        let mut hasher = digest::Context::new(&digest::SHA1_FOR_LEGACY_USE_ONLY);
        hasher.update(format!("blob {}\0", self.bytes).as_bytes());
        hasher
    }
}

/// How long the server may send nothing. Hugging Face's own tools read the same variable.
fn idle_limit() -> Duration {
    match variable("HF_HUB_DOWNLOAD_TIMEOUT").and_then(|seconds| seconds.parse().ok()) {
        Some(seconds @ 1..) => Duration::from_secs(seconds).min(DOWNLOAD_LIMIT),
        _ => DEFAULT_IDLE_LIMIT,
    }
}

fn cache_folder() -> io::Result<PathBuf> {
    let named = |name: &str| variable(name).map(|path| origin::expand_tilde(&path));
    let folder = if let Some(cache) = named("HF_HUB_CACHE") {
        cache
    } else if let Some(home) = named("HF_HOME") {
        home.join("hub")
    } else {
        let caches = named("XDG_CACHE_HOME").unwrap_or_else(|| origin::home().join(".cache"));
        caches.join("huggingface/hub")
    };
    std::path::absolute(folder)
}

fn address(model: &str, revision: &str, name: &str) -> Result<Url> {
    let endpoint = variable("HF_ENDPOINT").unwrap_or_else(|| DEFAULT_ENDPOINT.to_owned());
    let endpoint = endpoint.trim_end_matches('/');
    match Url::parse(&format!("{endpoint}/{model}/resolve/{revision}/{name}")) {
        Ok(url) if ["http", "https"].contains(&url.scheme()) => Ok(url),
        _ => bail!("HF_ENDPOINT is not an address such as {DEFAULT_ENDPOINT}"),
    }
}

/// Follows redirects itself, since each host may have another proxy.
fn request(method: &Method, mut url: Url) -> Result<Response<Body>> {
    for _ in 0..=REDIRECT_LIMIT {
        let client = network::client(&url, DOWNLOAD_LIMIT)?;
        let request = Request::builder().method(method).uri(url.as_str());
        let request = client
            .configure_request(request.body(())?)
            .timeout_connect(Some(ANSWER_LIMIT))
            .timeout_recv_response(Some(ANSWER_LIMIT))
            .timeout_per_read(Some(idle_limit()))
            .build();
        let response = client.run(request);
        let response = response.with_context(|| format!("cannot reach {}", host(&url)))?;
        let is_described = method == Method::HEAD && header(&response, "x-linked-size").is_some();
        match header(&response, "location") {
            Some(next) if response.status().is_redirection() && !is_described => {
                url = url.join(next)?;
            }
            _ => return Ok(response),
        }
    }
    bail!("{} redirects too often", host(&url))
}

fn ensure_accepted(response: &Response<Body>, url: &Url) -> Result<()> {
    let status = response.status();
    ensure!(
        status.is_success() || status.is_redirection(),
        "{} answered {status} for {}",
        host(url),
        url.path()
    );
    Ok(())
}

fn header<'a>(response: &'a Response<Body>, name: &str) -> Option<&'a str> {
    response.headers().get(name)?.to_str().ok()
}

fn host(url: &Url) -> &str {
    url.host_str().unwrap_or_default()
}

/// A commit becomes a folder's name, so it must be nothing else.
fn is_hash(text: &str) -> bool {
    [40, 64].contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}
