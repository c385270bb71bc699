//! How well redaction aims, on forms that were written to be hard.

use drafts_tui::redact::{self, MARKER};
use fastrand::Rng;
use serde::Deserialize;

use super::random;

const HARD: &str = include_str!("../../fixtures/redaction.jsonl");
const MORE: &str = include_str!("../../fixtures/redaction-more.jsonl");

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Case {
    /// A form in which `{value}` stands for a secret.
    Secret(String),
    Harmless(String),
}

fn cases(set: &str) -> impl Iterator<Item = Case> {
    set.lines().map(|line| serde_json::from_str(line).unwrap())
}

fn secret_forms(set: &str) -> Vec<String> {
    let mut forms = Vec::new();
    for case in cases(set) {
        if let Case::Secret(form) = case {
            forms.push(form);
        }
    }
    forms
}

pub fn hard_forms() -> Vec<String> {
    secret_forms(HARD)
}

const HEX: &str = "0123456789abcdef";
const BASE62: &str = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";

fn draw(rng: &mut Rng, alphabet: &str, length: usize) -> String {
    (0..length)
        .map(|_| char::from(*rng.choice(alphabet.as_bytes()).unwrap()))
        .collect()
}

/// One value of each shape that generators make.
fn values(rng: &mut Rng) -> Vec<String> {
    vec![
        draw(rng, HEX, 16),
        draw(rng, HEX, 64),
        [8, 4, 4, 4, 12]
            .map(|length| draw(rng, HEX, length))
            .join("-"),
        draw(rng, BASE62, 12),
        draw(rng, BASE62, 40),
        draw(rng, &BASE62[..36], 24),
        draw(rng, &format!("{BASE62}+/"), 43) + "=",
        draw(rng, &format!("{BASE62}-_"), 43),
        draw(rng, &format!("{BASE62}!@#$%^&*-_+"), 18),
    ]
}

/// Whether `length` characters in a row of the value are in the text.
pub fn shows_part(text: &str, value: &str, length: usize) -> bool {
    (length..=value.len()).any(|end| text.contains(&value[end - length..end]))
}

#[test]
fn at_most_one_secret_in_twenty_is_missed_whatever_its_shape() {
    let mut rng = Rng::with_seed(1);
    for set in [HARD, MORE] {
        let mut tried = 0;
        let mut missed = Vec::new();
        for form in secret_forms(set) {
            for value in [values(&mut rng), values(&mut rng)].concat() {
                let clean = redact::text(&form.replace("{value}", &value)).into_owned();
                tried += 1;
                if shows_part(&clean, &value, 6) {
                    missed.push(clean);
                }
            }
        }
        println!("{} of {tried} were missed", missed.len());
        assert!(missed.len() * 20 <= tried, "of {tried}: {missed:#?}");
    }
}

fn damaged(set: &str) -> Vec<String> {
    let mut damaged = Vec::new();
    for case in cases(set) {
        if let Case::Harmless(line) = case
            && redact::text(&line) != line
        {
            damaged.push(line);
        }
    }
    damaged
}

#[test]
fn lines_that_only_resemble_secrets_stay() {
    assert_eq!(damaged(HARD), [""; 0]);
    // Nothing tells these from a weak secret, or from a generated one near its name.
    let known = [
        "secret: app-config-v2",
        r#""secret": "Geheimnis","#,
        r#"class="auth-form css-1x7k2p9qz4Lm Login_root__3xKq9""#,
    ];
    let mut damaged = damaged(MORE);
    damaged.retain(|line| !known.contains(&line.as_str()));
    assert_eq!(damaged, [""; 0]);
}

#[test]
fn weak_passwords_go() {
    let forms = [
        "DB_PASSWORD=§",
        "password = \"§\"",
        "{\"password\": \"§\"}",
        "mysql -u root -p§",
        "curl -u ann:§ x",
        "redis://ann:§@db",
    ];
    for form in forms {
        for password in [
            "hunter2",
            "letmein",
            "admin",
            "123456",
            "Passw0rd!",
            "1.2.3abc!",
            "my.dev",
        ] {
            assert_eq!(
                redact::text(&form.replace('§', password)),
                form.replace('§', MARKER)
            );
        }
    }
}

#[test]
fn a_dotted_key_with_a_known_prefix_goes_whole() {
    let mut rng = Rng::with_seed(2);
    for prefix in [
        "sk-", "sk-ws-H.", "ghs_", "gsk_", "glpat-", "sk_live_", "dapi",
    ] {
        let key = format!(
            "{prefix}{}.01.{}.{}",
            random(&mut rng, 32),
            random(&mut rng, 9),
            random(&mut rng, 30)
        );
        for place in ["§", "Use §.", "Use §.Then go on", "§.json"] {
            assert_eq!(
                redact::text(&place.replace('§', &key)),
                place.replace('§', MARKER)
            );
        }
    }
}

#[test]
fn a_private_key_behind_a_logs_prefixes_goes_whole_or_cut_short() {
    let mut rng = Rng::with_seed(3);
    let long = "2026-03-01T12:00:00.123456Z prod-eu-west-1/payments-7d9f8b6c5-x2k4p INFO [org.example.config.Loader] \
        trace=4bf92f3577b34da6a3ce929d0e0e4736 thread=main request=/internal/reload/configuration stdout F §\n";
    let json = "{\"time\":\"2026-03-01T12:00:00Z\",\"log\":\"§\\n\",\"stream\":\"stdout\"}\n";
    for form in ["> §\n", "    §\r\n", "web_1  | §\n", long, json] {
        let material = [64, 64, 64, 20].map(|length| random(&mut rng, length));
        let logged = |line: &str| form.replace('§', line);
        let mut cut = logged(&format!("-----BEGIN {} KEY-----", "RSA PRIVATE"));
        for line in &material {
            cut += &logged(line);
        }
        let whole = cut.clone() + &logged(&format!("-----END {} KEY-----", "RSA PRIVATE"));
        for key in [cut, whole] {
            let clean = redact::text(&(key + &logged("server has started"))).into_owned();
            assert!(
                material.iter().all(|line| !shows_part(&clean, line, 6)),
                "{clean}"
            );
            assert!(clean.ends_with(&logged("server has started")), "{clean}");
        }
    }
}

#[test]
fn a_tables_column_goes_and_its_neighbours_stay() {
    let mut rng = Rng::with_seed(4);
    let mut table = "id,password,role\n".to_owned();
    let mut expected = table.clone();
    for _ in 0..5 {
        let id = draw(&mut rng, HEX, 32);
        table += &format!("{id},{},admin\n", random(&mut rng, 24));
        expected += &format!("{id},{MARKER},admin\n");
    }
    assert_eq!(redact::text(&table), expected);
}
