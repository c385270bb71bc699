//! Secrets that a person chose, which resemble versions, slugs, sentences or variables.

use drafts_tui::redact;

use super::assert_removed;

#[track_caller]
fn assert_all_removed(forms: &[&str], values: &[&str]) {
    let mut cases = Vec::new();
    for form in forms {
        for value in values {
            cases.push((form.to_string(), value.to_string()));
        }
    }
    assert_removed(cases);
}

#[test]
fn a_password_that_resembles_a_version_or_a_date_goes() {
    let literal = ["DB_PASSWORD=§", "tool --password §", "Server=db;Pwd=§;"];
    let values = ["1985.07.23", "v1.2.3", "1.2.3.4x"];
    assert_all_removed(&literal, &values);
    assert_all_removed(&literal, &["10.20.30"]);
    assert_all_removed(&["password: §", r#"{"password": "§"}"#], &values);
}

#[test]
fn a_passphrase_that_is_a_sentence_goes() {
    assert_all_removed(
        &[
            r#"{"password": "§"}"#,
            "password: '§'",
            "resetPassword = '§'",
        ],
        &[
            "open sesame now",
            "Let me in",
            "I love my dog.",
            "long live the king",
            "синий кит плывёт",
        ],
    );
}

#[test]
fn a_password_that_holds_the_words_of_a_label_goes() {
    assert_all_removed(
        &[
            r#"{"password": "§"}"#,
            "password: '§'",
            "DB_PASSWORD=\"§\"",
            "tool --password '§'",
        ],
        &[
            "my auth phrase",
            "Auth all the things",
            "my secret phrase",
            "My Secret Password",
            "super secret password",
            "too short",
            "very long and strong",
            "basic-auth",
            "mycreds",
            "senha do banco",
            "contraseña",
        ],
    );
}

#[test]
fn a_weak_token_goes_where_it_is_plainly_assigned() {
    let literal = [
        "API_KEY=§",
        "TOKEN=§",
        "tool --token=§",
        "Server=db;Uid=sa;Pwd=§;",
        "Pwd=§;Server=db",
        "https://example.org/a?access_token=§&page=2",
        r#""resetPassword": "§""#,
    ];
    let others = [
        "const apiKey = '§';",
        "X-Api-Key: §",
        "Authorization: Bearer §",
        r#"<add key="ApiKey" value="§"/>"#,
    ];
    let values = [
        "hunter2",
        "Winter.2024",
        "admin_2019",
        "prod-db-2024",
        "1.2.3.4x",
    ];
    assert_all_removed(&literal, &values);
    assert_all_removed(&literal, &["letmein", "123456", "ADMIN_2019"]);
    assert_all_removed(&others, &values);
    assert_all_removed(
        &["token: '§'", "aws_credential = '§'"],
        &["Winter.2024", "ADMIN_2019", "pa$$word"],
    );
}

#[test]
fn a_weak_session_cookie_goes() {
    assert_all_removed(
        &["Cookie: §", "curl -b '§' example.org"],
        &["sid=Summer2024!", "theme=dark; PHPSESSID=hunter2"],
    );
}

#[test]
fn a_password_that_starts_with_a_dollar_sign_goes() {
    assert_all_removed(
        &[
            "DB_PASSWORD='§'",
            r#"{"password": "§"}"#,
            "password: §",
            "mysql -p'§'",
        ],
        &["$uperMan99", "$ummer2024"],
    );
}

#[test]
fn snmp_communities_and_recovery_codes_go() {
    assert_all_removed(
        &[
            "snmp-server community § RO",
            "rocommunity § 10.0.0.0/8",
            "SNMP_COMMUNITY=§",
            "Your recovery code is §.",
            "Backup codes: §",
        ],
        &["Zq8Lm3Vx7Kd2Rt9Y", "7f3k9-x2m4q", "Summer2024"],
    );
}

#[test]
fn what_resembles_a_weak_secret_stays() {
    for line in [
        "DB_PASSWORD=$dbPassword2",
        r#""password": "This field is required.""#,
        r#""passport-password": "^1.0.0-beta.4""#,
        "tool --password=FILE --token=TOKEN",
        r#""password": "must be at least 8 characters""#,
        r#"clientSecret: "Client secret""#,
        "existingSecret: postgres-credentials",
        "MAX_TOKEN=128000",
        "CSRF_TOKEN=csrf_token",
        "PWD=/tmp",
        "progressToken: ProgressTokenSchema$1",
        "#define NT_STATUS_WRONG_PASSWORD (0xC0000000 | 0x006a)",
        "static u16 rs_fw_he_ieee80211_mcs_to_rs_mcs(u16 mcs)",
        r#"import { META_KEY } from "./src-CX2iR2pK.mjs";"#,
        "AUTH=CRAM-MD5",
        "Use the --username and --password options",
        "token: 'heading1'",
        "private_key: ed25519",
        "Cookie: sid=$SESSION; layout=columns2",
        "Set the snmp-server community string first.",
        "The error recovery code is simple.",
    ] {
        assert_eq!(redact::text(line), line);
    }
}

#[test]
fn a_word_of_prose_before_an_assignment_does_not_spare_its_token() {
    for word in ["key", "page", "next", "public"] {
        let line = format!("{word} token=x7Kq2mVb9RtL4nZc8WdY3hFs");
        assert_eq!(redact::text(&line), format!("{word} token=[REDACTED]"));
    }
}
