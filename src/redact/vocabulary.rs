//! What the words of a name mean.

use std::{collections::HashMap, sync::LazyLock};

/// "Password" in other languages.
pub const TRANSLATIONS: &[&str] = &[
    "passwort",
    "kennwort",
    "mot de passe",
    "contraseña",
    "senha",
    "wachtwoord",
    "hasło",
    "heslo",
    "lösenord",
    "passord",
    "adgangskode",
    "salasana",
    "jelszó",
    "parola",
    "şifre",
    "Şifre",
    "пароль",
    "Пароль",
    "密码",
    "密碼",
    "密钥",
    "パスワード",
    "apiキー",
    "비밀번호",
    "kata sandi",
    "mật khẩu",
    "κωδικός",
    "סיסמה",
    "كلمة المرور",
    "पासवर्ड",
    "รหัสผ่าน",
];

/// What a word means in a name.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// Before `key` or `token`, it makes a credential.
    Owner,
    /// Before `pass`, it makes a password.
    Account,
    /// Before `key` or `token`, it makes a place in a list or the id of a request.
    Cursor,
    /// Before `key`, it makes an id or something published.
    Public,
    /// Before `pass`, it makes a tally.
    Count,
    /// Before `password` or `secret`, it makes the name of a button, a message or a flag.
    Mention,
    /// After a secret's name, it makes the name of a fact about the secret.
    Attribute,
    /// After a secret's name, it changes nothing.
    Variant,
}

const ROLES: [(Role, &str); 8] = [
    (
        Role::Owner,
        "api access secret private auth encryption master account client app subscription service admin role \
        shared preshared refresh bearer bot unseal recovery",
    ),
    (
        Role::Account,
        "db smtp mail ftp mysql admin root user bind require store key ssh",
    ),
    (
        Role::Cursor,
        "page next prev previous continuation pagination paging cursor sync delta resume scroll marker after before start starting skip \
        key lock update change idempotency idempotence cancellation",
    ),
    (
        Role::Public,
        "public pub publishable site cache gpg pgp host partition sort row object s3 foreign primary unique \
        routing lookup dedup dedupe hash index project issue item kms websocket request",
    ),
    (Role::Count, "tests checks cases total num"),
    (
        Role::Mention,
        "forgot forgotten reset show hide change enter invalid wrong incorrect weak has is",
    ),
    (
        Role::Attribute,
        "id ids uid uuid guid name names file filename path dir url uri endpoint host type kind length len size \
        count limit hash hashed digest sha sha1 sha256 h1 md5 checksum fingerprint thumbprint etag version ref arn label hint \
        prefix suffix pattern regex format field index address error commit revision rev build trace request integrity \
        resolved image tag user username owner public algorithm method policy usage nonce cursor state challenge session secure",
    ),
    (Role::Variant, "base value prod dev live data"),
];

/// The word must be in lower case.
pub fn has_role(word: &str, role: Role) -> bool {
    static WORDS: LazyLock<HashMap<&str, Vec<Role>>> = LazyLock::new(|| {
        let mut roles: HashMap<&str, Vec<Role>> = HashMap::new();
        for (role, words) in ROLES {
            for word in words.split(' ') {
                roles.entry(word).or_default().push(role);
            }
        }
        roles
    });
    WORDS.get(word).is_some_and(|roles| roles.contains(&role))
}

/// Whether the text holds "password" in another language.
pub fn has_translation(text: &str) -> bool {
    let lower = text.to_lowercase();
    TRANSLATIONS.iter().any(|word| lower.contains(word))
}

pub fn is_translation(word: &str) -> bool {
    TRANSLATIONS.contains(&word.to_lowercase().as_str())
}
