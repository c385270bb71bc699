//! Tokens that their providers mark with a prefix, and JWTs.

use std::{ops::Range, sync::LazyLock};

use aho_corasick::AhoCorasick;

use super::{LOOK, looks, run_end};

/// Prefixes, the least length of what follows, and the symbols that it may hold beside letters and digits.
const FORMATS: &[(&[&str], usize, &str)] = &[
    // OpenAI, Anthropic, OpenRouter, DeepSeek and the many that copy them
    (&["sk-"], 20, "_-"),
    // Groq, xAI, Perplexity, Replicate, Hugging Face, Tavily, NVIDIA, Cerebras, Fireworks, Pinecone, LangSmith, Jina
    (
        &[
            "gsk_", "xai-", "pplx-", "r8_", "hf_", "tvly-", "nvapi-", "csk-", "fw_", "pcsk_",
            "lsv2_", "jina_",
        ],
        24,
        "_-",
    ),
    // Google
    (&["AIza", "GOCSPX-", "ya29.", "1//0"], 24, "_-."),
    // AWS
    (&["AKIA", "ASIA", "ABIA", "ACCA"], 16, ""),
    (&["ABSK", "bedrock-api-key-"], 60, "+/="),
    // GitHub, GitLab
    (
        &["ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"],
        20,
        "_",
    ),
    (
        &[
            "glpat-", "gldt-", "glrt-", "glptt-", "glcbt-", "gloas-", "glsoat-", "glft-",
            "glagent-",
        ],
        18,
        "_-.",
    ),
    // Slack, Discord
    (
        &[
            "xoxb-", "xoxp-", "xoxa-", "xoxr-", "xoxs-", "xoxc-", "xoxd-", "xoxe-", "xoxe.",
            "xapp-",
        ],
        12,
        "-.",
    ),
    (
        &[
            "hooks.slack.com/services/",
            "hooks.slack.com/workflows/",
            "hooks.slack.com/triggers/",
        ],
        24,
        "/",
    ),
    (
        &["discord.com/api/webhooks/", "discordapp.com/api/webhooks/"],
        40,
        "/_-",
    ),
    // Stripe, Shopify, Square
    (
        &["sk_live_", "sk_test_", "rk_live_", "rk_test_", "whsec_"],
        16,
        "+/=",
    ),
    (
        &["shpat_", "shpss_", "shpca_", "shppa_", "sq0atp-", "sq0csp-"],
        22,
        "_-",
    ),
    // Package registries
    (&["npm_", "pypi-", "rubygems_", "dckr_pat_"], 26, "_-"),
    // Hosts and services
    (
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
    (
        &[
            "lin_api_", "ntn_", "figd_", "glsa_", "glc_", "sntrys_", "sntryu_", "PMAK-", "tskey-",
            "ATATT3",
        ],
        24,
        "_-=+/",
    ),
    (&["SG.", "hvs.", "hvb.", "dp.pt.", "dp.st."], 40, "_-."),
    (&["dapi", "sk_"], 32, ""),
    (&["AGE-SECRET-KEY-1"], 40, ""),
    // Telegram bots, after their number
    (&[":AA"], 32, "_-"),
    (&[JWT], 30, "_-.="),
];

const JWT: &str = "eyJ";

fn formats() -> impl Iterator<Item = (&'static str, usize, &'static str)> {
    FORMATS.iter().flat_map(|(prefixes, length, symbols)| {
        prefixes.iter().map(|prefix| (*prefix, *length, *symbols))
    })
}

pub fn find(text: &str, found: &mut Vec<Range<usize>>) {
    static FORMAT: LazyLock<Vec<(&str, usize, &str)>> = LazyLock::new(|| formats().collect());
    static PREFIXES: LazyLock<AhoCorasick> = LazyLock::new(|| {
        AhoCorasick::new(formats().map(|format| format.0)).expect("the prefixes are few")
    });
    let mut covered = 0;
    for hit in PREFIXES.find_overlapping_iter(text) {
        let (prefix, length, symbols) = FORMAT[hit.pattern()];
        if hit.start() < covered || !starts_token(&text.as_bytes()[..hit.start()], prefix) {
            continue;
        }
        let belongs = |byte: u8| byte.is_ascii_alphanumeric() || symbols.as_bytes().contains(&byte);
        let look = &text[hit.end()..run_end(text, hit.end(), LOOK, belongs)];
        if !is_body(prefix, look, length) {
            continue;
        }
        covered = run_end(text, hit.end(), usize::MAX, belongs);
        let token = text[hit.start()..covered].trim_end_matches('.');
        // Any JSON in base64 starts like a JWT; only one with a signature is a secret.
        if prefix != JWT || token.matches('.').count() >= 2 {
            let is_address = prefix.contains(".com/");
            found.push(if is_address { hit.end() } else { hit.start() }..hit.start() + token.len());
        }
    }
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
        let shaped = body.len() == 16 && !body.bytes().any(|byte| byte.is_ascii_lowercase());
        return shaped && !looks::is_placeholder(body);
    }
    let longest = body
        .split(|character: char| !character.is_ascii_alphanumeric())
        .map(str::len)
        .max();
    // A long random body may hold a placeholder's letters by chance, so only a blatant one counts.
    let blatant = ["xxxxxxxx", "XXXXXXXX", "your", "YOUR"]
        .iter()
        .any(|part| body.contains(part));
    body.len() >= length && longest >= Some(7) && !looks::is_words(body) && !blatant
}
