//! What redaction removes and what it leaves. Every secret is made up at run time.

mod aim;
mod typing;
mod weak;

use drafts_tui::redact::{self, MARKER};
use fastrand::Rng;
use proptest::{prelude::*, test_runner::RngSeed};

/// Letters and digits as a generator would make them, with at least two digits.
pub fn random(rng: &mut Rng, length: usize) -> String {
    let digits = [length / 3, length / 3 * 2];
    (0..length)
        .map(|at| {
            if digits.contains(&at) {
                rng.digit(10)
            } else {
                rng.alphanumeric()
            }
        })
        .collect()
}

fn provider_tokens(rng: &mut Rng) -> Vec<String> {
    let prefixes = "sk- sk-proj- sk-svcacct- sk-ant-api03- sk-ant-oat01- sk-or-v1- gsk_ xai- pplx- r8_ hf_ tvly- nvapi- \
        AIzaSy GOCSPX- ya29. ghp_ gho_ ghu_ ghs_ ghr_ github_pat_11 glpat- glrt- xoxb-1234-5678- xoxp-12-34- xapp-1- \
        sk_live_ sk_test_ rk_live_ whsec_ shpat_ npm_ pypi- dckr_pat_ dop_v1_ sbp_ lin_api_ ntn_ SG. hvs. AGE-SECRET-KEY-1";
    let mut tokens: Vec<String> = prefixes
        .split(' ')
        .map(|prefix| format!("{prefix}{}", random(rng, 44)))
        .collect();
    tokens.extend(
        ["AKIA", "ASIA"].map(|prefix| format!("{prefix}{}", random(rng, 16).to_uppercase())),
    );
    tokens.push(format!(
        "sk-ant-api03-{}_{}-{}AA",
        random(rng, 30),
        random(rng, 40),
        random(rng, 300)
    ));
    tokens.push(format!(
        "eyJ{}.eyJ{}.{}-{}",
        random(rng, 33),
        random(rng, 60),
        random(rng, 20),
        random(rng, 22)
    ));
    tokens
}

/// `§` stands for the secret.
const TOKEN_FORMS: &str = r#"
export AWS_SECRET_ACCESS_KEY=§
aws_secret_access_key = §
MISTRAL_KEY=§
MISTRAL_KEY: §
API_TOKEN='§' ./run
{"apiKey":"§","model":"m"}
{\"access_token\": \"§\"}
{'client_secret': '§'}
[{"name": "API_TOKEN", "value": "§"}]
const API_KEY: &str = "§";
os.environ["AUTH_TOKEN"] = "§"
define('AUTH_TOKEN', '§');
:api_key => "§",
token := "§"
x-api-key: §
PRIVATE-TOKEN: §
Authorization: Bearer §
curl -H "authorization: bearer §" https://example.org
Authorization: Basic §
Authorization: token §
Cookie: §
deploy --token § --force
deploy --api-key=§
//registry.example.org/:_authToken=§
https://example.org/a?access_token=§&page=2
https://example.org/a?page=2&amp;key=§&amp;x=1
[link](https://example.org/a?sig=§)
https://§@example.org/repo.git
https://hooks.slack.com/services/§
Endpoint=x;AccountKey=§;Suffix=y
<apiKey>§</apiKey>
**API key:** §
my token is §.
"#;

const PASSWORD_FORMS: &str = r#"
DB_PASSWORD=§
PGPASSWORD=§ psql
export SMTP_PASS="§"
password=§
spring.datasource.password=§
password: §
  password: '§' # staging
password = "§"
password = b"§"
db_pass: §
{"user": "ann", "password": "§"}
connect(user='ann', passwd='§')
Server=db;Password=§;Pooling=true
login --password §
login --password='§' --user ann
mysql -u root -p§ larder
curl -u ann:§ https://example.org
postgres://ann:§@db.example.org:5432/larder
redis://:§@cache.example.org
<password>§</password>
"#;

#[track_caller]
fn assert_removed(cases: impl IntoIterator<Item = (String, String)>) {
    let mut wrong = Vec::new();
    for (form, secret) in cases {
        let (text, expected) = (form.replace('§', &secret), form.replace('§', MARKER));
        let clean = redact::text(&text);
        if clean != expected || redact::text(&clean) != clean {
            wrong.push(format!("{text}\n  became {clean}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

fn forms(table: &str) -> impl Iterator<Item = String> {
    table
        .trim()
        .lines()
        .flat_map(|form| [form.to_owned(), format!("é\r\n{form}\r\nnext line")])
}

#[test]
fn a_providers_token_goes_whole_wherever_it_stands() {
    let places = [
        "§",
        "Use §.",
        "(§)",
        "\"§\",",
        "`§`",
        "line\\n§\\n",
        "鍵は§です",
        "?q=a%20§&b",
        "\x1b[32m§\x1b[0m",
    ];
    let tokens = provider_tokens(&mut Rng::with_seed(1));
    assert_removed(places.iter().flat_map(|place| {
        tokens
            .iter()
            .map(|token| (place.to_string(), token.clone()))
    }));
}

#[test]
fn a_named_token_goes_whole_in_every_form() {
    let mut rng = Rng::with_seed(2);
    for _ in 0..20 {
        assert_removed(forms(TOKEN_FORMS).map(|form| {
            let name = if form.contains("Cookie") { "sid=" } else { "" };
            (form, format!("{name}{}", random(&mut rng, 40)))
        }));
    }
}

#[test]
fn a_password_goes_whole_in_every_form() {
    let made = |parts: &[&str]| parts.concat();
    let passwords = [
        made(&["hunt", "er22"]),
        made(&["Tr0ub", "4dor&3"]),
        made(&["p@ss", "W0rd!", "#9"]),
        made(&["Xk(9d", "%sQ2*z"]),
        made(&["Sömmer", "2026!"]),
        made(&["sword", "fish"]),
    ];
    assert_removed(
        forms(PASSWORD_FORMS)
            .flat_map(|form| passwords.clone().map(|password| (form.clone(), password))),
    );
}

#[test]
fn a_secret_goes_whole_over_spaces_quotes_and_lines() {
    let mut rng = Rng::with_seed(3);
    let [one, two] = [(); 2].map(|()| random(&mut rng, 12));
    let cases = [
        (
            "password: \"§\"",
            ["correct horse", "battery staple"].join(" "),
        ),
        ("{\"password\":\"§\"}", format!("{one}\\\"{two}")),
        ("DB_PASSWORD=§\n", format!("{one}'{two}<{one}")),
        ("api_key: |\n  §\nnext: 1", format!("{one}\n  {two}")),
        ("- name: DB_PASSWORD\n  value: §\n", one.clone()),
        ("export API_TOKEN=§", ["chosen", "byhand", "123"].concat()),
        ("AWS_SECRET_ACCESS_KEY=§", format!("{one}/{two}+{one}==")),
    ];
    assert_removed(cases.map(|(form, secret)| (form.to_owned(), secret)));
}

#[test]
fn generated_passwords_go_even_when_they_look_like_code_by_chance() {
    let mut rng = Rng::with_seed(6);
    for form in [
        "DB_PASSWORD=§",
        "password: §",
        "password = §",
        "\"password\": \"§\"",
        "api_key: §",
    ] {
        let survives = |_: &usize| {
            let mut pick = || {
                if rng.u8(..4) == 0 {
                    char::from(*rng.choice(b"!@#$%^&*()-_=+[]{}:;,.?").unwrap())
                } else {
                    rng.alphanumeric()
                }
            };
            let password: String = (0..20).map(|_| pick()).collect();
            redact::text(&form.replace('§', &password)).contains(&password[2..12])
        };
        let survivors = (0..1000).filter(survives).count();
        assert!(survivors < 10, "{survivors} of 1,000 survived in {form}");
    }
}

#[test]
fn every_kind_of_private_key_goes_whole_or_cut_short() {
    let mut rng = Rng::with_seed(4);
    let labels = ["", "RSA ", "EC ", "DSA ", "OPENSSH ", "ENCRYPTED "]
        .map(|kind| format!("{kind}PRIVATE KEY"));
    for label in labels
        .into_iter()
        .chain([format!("PGP {} KEY BLOCK", "PRIVATE")])
    {
        for end in ["\n", "\r\n", "\\n"] {
            let lines = [64, 64, 64, 12]
                .map(|length| random(&mut rng, length))
                .join(end);
            let cut = format!("-----BEGIN {label}-----{end}{lines}");
            let whole = format!("{cut}{end}-----END {label}-----");
            assert_removed([
                (format!("key:{end}§{end}after it"), whole),
                ("cut: §".to_owned(), cut),
            ]);
        }
    }
    let putty = format!(
        "Private-Lines: 2\n{}\n{}",
        random(&mut rng, 64),
        random(&mut rng, 20)
    );
    assert_removed([("§\nPrivate-MAC: 0".to_owned(), putty)]);
}

const HARMLESS: &str = r#"
let token = self.next_token();
token = next()
token: CancellationToken,
fn run(token: CancellationToken, secret: &[u8]) -> Token {
password: string;
let stop = move |token: CancellationToken| {
pub credentials: listener_requestcredentialsasync_ptr,
in_token: Some(in_token),
const SAFE_TOKEN = /^[A-Za-z0-9._~+/-]+=*$/u;
credentials: MergeFunctions<AwsCredentialIdentityProvider,
password: Option<SecretString>,
pub pwszPassword: windows_sys::core::PCWSTR,
Password: LPCWSTR,
ReturnTypeToken: D3D10_SB_RESOURCE_RETURN_TYPE,
password = getpass.getpass()
password = request.form["password"]
password = read_password(
connect(user=user, password=db_password)
const apiKey = process.env.OPENAI_API_KEY;
const isOAuth = isOAuthToken(apiKey);
client.auth = this.#x509Authentication;
secret = base64.b64decode(encoded)
if password == "" or token != expected_token:
api_key: ${{ secrets.API_KEY }}
password: {{ vault_password }}
PASSWORD=$DB_PASSWORD
TOKEN=$(cat token.txt)
API_KEY=your-api-key-here
OPENAI_API_KEY=sk-...
token: <your token>
password: ********
clientSecret: "STRING_VALUE",
"password": "Enter your password"
"pbkdf2-password": "1.2.1",
password_file: /run/secrets/db_password
max_tokens: 4096
tokens = 128000
const UNRECOGNIZED_TOKEN: Status = -2147205110i32;
Authorization: Bearer $TOKEN
Authorization: Bearer <token>
Bearer authentication is described in RFC 6750.
Basic internationalization is supported.
WWW-Authenticate: Bearer resource_metadata="https://example.org"
postgres://user:password@localhost/db
https://example.org:8080/@scope/name
ssh://git@example.org/larder.git
https://example.org/list?page=2&sort_key=created_at
arn:aws:secretsmanager:us-west-2:123456789012:secret:MyTestSecret-a1b2c3
re.sub(r".*Credential=[^/]+/([^/]+)/.*", "", header)
The password is required, and the token expires after 3600 seconds.
--password prompts for one, and --proxy-password respectively for the proxy
Here is the secret: patience
Pass `completeMcpSignIn()` the token.
Auth: `envApiKeyAuth`
Use sk-learn-compatible-estimators with npm_config_registry_setting_name.
mkdir -p build/output && docker run -p 8080:80 -u 1000:1000 larder
created at 1752311041 and 1752311041237
The largest capacity is 2147483647 entries.
1024 2048 4096 8192
3.1415926535
00000000-0000-0000-0000-000000000000
commit 9fceb02d0ae598e95dc970b74767f19372d61af8
sha256: e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855
cache_key: 9fceb02d0ae598e95dc970b74767f193
if line.starts_with("-----BEGIN PRIVATE KEY-----") { keys += 1 }
[REDACTED] [PHONE-REDACTED] $1=[REDACTED]
"#;

#[test]
fn ordinary_code_and_prose_are_left_alone() {
    let minified =
        "this.secret=secret,this.reset()}f({token:n},s)=>{if(n){var PER_TOKEN=4,MORE=4096;"
            .repeat(8);
    let lines = HARMLESS.lines().chain([HARMLESS, &minified]);
    let changed: Vec<_> = lines
        .map(|line| (line, redact::text(line)))
        .filter(|(line, clean)| line != clean)
        .collect();
    assert!(changed.is_empty(), "{changed:#?}");
}

#[test]
fn no_random_uuid_is_taken_for_a_secret() {
    let mut rng = Rng::with_seed(5);
    let mut uuid = || {
        [8, 4, 4, 4, 12]
            .map(|length| (0..length).map(|_| rng.digit(16)).collect::<String>())
            .join("-")
    };
    let text: String = (0..100_000).map(|_| format!("id {}\n", uuid())).collect();
    assert_eq!(redact::find(&text).len(), 0);
}

/// Any text, thick with the pieces that the finders look for.
fn noise() -> impl Strategy<Value = String> {
    let cue = "password|API_KEY|token|secret|value|Bearer |Basic |Authorization: |Cookie: |://|sk-|eyJ|AKIA| -u |curl|\
        -----BEGIN |PRIVATE KEY-----|-----END |Private-Lines: |[=:\"'`<>@&?;|,(){}\\\\ \n-]|[a-zA-Z0-9]{1,40}";
    prop::collection::vec(
        prop_oneof![4 => cue, 1 => any::<char>().prop_map(String::from)],
        0..40,
    )
    .prop_map(|pieces| pieces.concat())
}

pub fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn a_planted_token_goes_from_any_text_for_good(before in noise(), after in noise(), seed: u64, pick: usize) {
        let tokens = provider_tokens(&mut Rng::with_seed(seed));
        let token = &tokens[pick % tokens.len()];
        let text = format!("{before} {token} {after}");
        let clean = redact::text(&text);
        prop_assert!(!clean.contains(&token[token.len() - 12..]), "{clean}");
        prop_assert_eq!(redact::text(&clean), &*clean);
        prop_assert!(redact::unfinished(&text, pick % (text.len() + 2)).len() <= text.len());
    }
}

#[test]
fn a_url_password_goes_whole_whatever_follows_its_at_sign() {
    for mark in ["?", ","] {
        let url = format!(
            "postgres://app:{}@db.example.org?user=a@b",
            ["Zq8@Lm3", "Vx7"].join(mark)
        );
        assert_eq!(
            drafts_tui::redact::text(&url),
            "postgres://app:[REDACTED]@db.example.org?user=a@b"
        );
    }
}
