//! Tokens that their providers mark with a prefix, and JWTs.

use std::{ops::Range, sync::LazyLock};

use aho_corasick::{AhoCorasick, AhoCorasickKind};

use super::{
    known, random,
    scan::{WINDOW, run_end},
    shape,
};

/// The tokens of one or more providers.
struct Format {
    prefixes: &'static [&'static str],
    /// The least length of what follows the prefix.
    min_length: usize,
    /// What it may hold beside letters, digits and dots.
    symbols: &'static str,
}

impl Format {
    const fn new(
        prefixes: &'static [&'static str],
        min_length: usize,
        symbols: &'static str,
    ) -> Self {
        Self {
            prefixes,
            min_length,
            symbols,
        }
    }

    fn allows(&self, byte: u8) -> bool {
        byte.is_ascii_alphanumeric() || byte == b'.' || self.symbols.as_bytes().contains(&byte)
    }
}

const FORMATS: &[Format] = &[
    // OpenAI, Anthropic, OpenRouter, DeepSeek and the many that copy them
    Format::new(&["sk-"], 20, "_-"),
    // Groq, xAI, Perplexity, Replicate, Hugging Face, Tavily, NVIDIA, Cerebras, Fireworks, Pinecone, LangSmith, Jina
    Format::new(
        &[
            "gsk_", "xai-", "pplx-", "r8_", "hf_", "tvly-", "nvapi-", "csk-", "fw_", "pcsk_",
            "lsv2_", "jina_",
        ],
        24,
        "_-",
    ),
    // Google
    Format::new(&["AIza", "GOCSPX-", "ya29.", "1//0"], 24, "_-"),
    // AWS
    Format::new(&["AKIA", "ASIA", "ABIA", "ACCA"], 16, ""),
    Format::new(&["ABSK", "bedrock-api-key-"], 60, "+/="),
    // GitHub, GitLab
    Format::new(
        &["ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"],
        20,
        "_",
    ),
    Format::new(
        &[
            "glpat-", "gldt-", "glrt-", "glptt-", "glcbt-", "gloas-", "glsoat-", "glft-",
            "glagent-",
        ],
        18,
        "_-",
    ),
    // Slack, Discord
    Format::new(
        &[
            "xoxb-", "xoxp-", "xoxa-", "xoxr-", "xoxs-", "xoxc-", "xoxd-", "xoxe-", "xoxe.",
            "xapp-",
        ],
        12,
        "-",
    ),
    Format::new(
        &[
            "hooks.slack.com/services/",
            "hooks.slack.com/workflows/",
            "hooks.slack.com/triggers/",
        ],
        24,
        "/",
    ),
    Format::new(
        &["discord.com/api/webhooks/", "discordapp.com/api/webhooks/"],
        40,
        "/_-",
    ),
    // Stripe, Shopify, Square
    Format::new(
        &["sk_live_", "sk_test_", "rk_live_", "rk_test_", "whsec_"],
        16,
        "+/=",
    ),
    Format::new(
        &["shpat_", "shpss_", "shpca_", "shppa_", "sq0atp-", "sq0csp-"],
        22,
        "_-",
    ),
    // Package registries
    Format::new(&["npm_", "pypi-", "rubygems_", "dckr_pat_"], 26, "_-"),
    // Hosts and services
    Format::new(
        &[
            "dop_v1_",
            "doo_v1_",
            "dor_v1_",
            "sbp_",
            "sb_secret_",
            "nfp_",
            "vcp_",
            "pscale_tkn_",
            "pscale_pw_",
        ],
        24,
        "_-",
    ),
    Format::new(
        &[
            "lin_api_", "ntn_", "figd_", "glsa_", "glc_", "sntrys_", "sntryu_", "PMAK-", "tskey-",
            "ATATT3",
        ],
        24,
        "_-=+/",
    ),
    Format::new(&["SG.", "hvs.", "hvb.", "dp.pt.", "dp.st."], 40, "_-"),
    Format::new(&["dapi", "sk_"], 32, ""),
    Format::new(&["AGE-SECRET-KEY-1"], 40, ""),
    // Telegram bots, after their number
    Format::new(&[":AA"], 32, "_-"),
    Format::new(&[JWT], 30, "_-="),
];

const JWT: &str = "eyJ";

struct Prefix {
    text: &'static str,
    format: &'static Format,
}

static PREFIXES: LazyLock<Vec<Prefix>> = LazyLock::new(|| {
    let mut prefixes = Vec::new();
    for format in FORMATS {
        for text in format.prefixes {
            prefixes.push(Prefix { text, format });
        }
    }
    prefixes
});

pub fn find(text: &str, found: &mut Vec<Range<usize>>) {
    static FINDER: LazyLock<AhoCorasick> = LazyLock::new(|| {
        AhoCorasick::builder()
            .kind(Some(AhoCorasickKind::DFA))
            .build(PREFIXES.iter().map(|prefix| prefix.text))
            .expect("the prefixes are few")
    });
    let mut covered = 0;
    for hit in FINDER.find_overlapping_iter(text) {
        let Prefix {
            text: prefix,
            format,
        } = PREFIXES[hit.pattern()];
        if hit.start() < covered || !starts_token(&text.as_bytes()[..hit.start()], prefix) {
            continue;
        }
        let head = &text[hit.end()..run_end(text, hit.end(), WINDOW, |byte| format.allows(byte))];
        if !is_body(prefix, without_trailing_words(head), format.min_length) {
            continue;
        }
        covered = run_end(text, hit.end(), usize::MAX, |byte| format.allows(byte));
        let body = without_trailing_words(&text[hit.end()..covered]);
        let token = &text[hit.start()..hit.end() + body.len()];
        // Any JSON in base64 starts like a JWT; only one with a signature is a secret.
        if prefix == JWT && token.matches('.').count() < 2 {
            continue;
        }
        let is_webhook = prefix.contains(".com/");
        let start = if is_webhook { hit.end() } else { hit.start() };
        found.push(start..hit.start() + token.len());
    }
}

/// A token may hold dots, but a full stop, the next sentence's first word or an extension is no part of it.
fn without_trailing_words(mut body: &str) -> &str {
    while let Some((before, last)) = body.rsplit_once('.') {
        if last.len() > 16 || !shape::is_plain_word(last) {
            break;
        }
        body = before;
    }
    body
}

/// A token starts a word, or follows an escape such as `\n`, `%20` or a colour code.
fn starts_token(before: &[u8], prefix: &str) -> bool {
    match before {
        [.., last] if prefix.starts_with(':') => last.is_ascii_digit(),
        [.., b'\\', b'n' | b'r' | b't']
        | [.., b'%', _, _]
        | [.., b'[' | b';', b'0'..=b'9', b'm'] => true,
        [.., b'[' | b';', b'0'..=b'9', b'0'..=b'9', b'm'] => true,
        [.., last] => !last.is_ascii_alphanumeric(),
        [] => true,
    }
}

fn is_body(prefix: &str, body: &str, length: usize) -> bool {
    // An AWS key id has exactly this shape, and by chance may read as a word.
    if prefix.starts_with('A') && length == 16 {
        let id_length = body
            .bytes()
            .take_while(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit())
            .count();
        let is_shaped = id_length >= 16 && (body.len() == 16 || random::is_scrambled(body));
        return is_shaped && !shape::is_placeholder(body);
    }
    let longest = body
        .split(|character: char| !character.is_ascii_alphanumeric())
        .map(str::len)
        .max();
    // A long random body may hold a placeholder's letters by chance, so only a blatant one counts.
    let blatant = ["xxxxxxxx", "XXXXXXXX", "your", "YOUR"]
        .iter()
        .any(|part| body.contains(part));
    // `fw_he_ieee80211_mcs_to_rs_mcs` is a function.
    let is_snake_case = !body.contains(char::is_uppercase) && body.matches('_').count() >= 4;
    body.len() >= length
        && !is_snake_case
        && longest >= Some(7)
        && !shape::is_words(body)
        && !known::is_slug(body)
        && !blatant
}
