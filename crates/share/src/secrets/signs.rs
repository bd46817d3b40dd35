//! What gives a secret away: the name that it goes by, or its own form.

use std::ops::Range;

/// A name that ends in one of these holds a secret.
const SECRET_WORDS: &[&str] = &[
    "apikey",
    "authorization",
    "pass",
    "passcode",
    "passphrase",
    "passwd",
    "password",
    "pin",
    "pw",
    "pwd",
    "salt",
    "token",
];
/// `secret` and `key` mostly name a Secret or one of its keys, but not after these.
const QUALIFIERS: &[&str] = &[
    "access",
    "account",
    "api",
    "app",
    "auth",
    "client",
    "cookie",
    "encryption",
    "fernet",
    "hmac",
    "jwt",
    "licence",
    "license",
    "master",
    "oauth",
    "private",
    "secret",
    "session",
    "shared",
    "signing",
    "ssh",
    "webhook",
];
const TOKEN_STARTS: &[&str] =
    &["AIza", "AKIA", "ASIA", "ghp_", "gho_", "ghs_", "github_pat_", "glpat-", "hvs.", "sk_live_", "xoxb-", "xoxp-"];
const MIN_TOKEN_BYTES: usize = 20;

/// Why a text looks secret.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Why {
    Named,
    Traced,
    Data,
    Checksum,
    PrivateKey,
    Login,
    Token,
    Unreadable,
}

impl Why {
    pub fn words(self) -> &'static str {
        match self {
            Self::Named => "has the name of a secret",
            Self::Traced => "goes into a Secret",
            Self::Data => "is the data of a Secret",
            Self::Checksum => "is the checksum of a Secret",
            Self::PrivateKey => "is a private key",
            Self::Login => "is the password in an address",
            Self::Token => "is an access token",
            Self::Unreadable => "is not YAML, so its secrets cannot be told",
        }
    }

    /// A Secret also holds user names, hosts and settings.
    pub fn is_sure(self) -> bool {
        !matches!(self, Self::Traced | Self::Data)
    }
}

/// The words of `adminPassword`, `ADMIN_PASSWORD` or `admin-password`, in lower case.
fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    for (letter, before) in name.chars().zip([' '].into_iter().chain(name.chars())) {
        spaced.extend((letter.is_uppercase() && before.is_lowercase()).then_some(' '));
        spaced.push(if letter.is_alphabetic() { letter.to_ascii_lowercase() } else { ' ' });
    }
    spaced.split_whitespace().map(str::to_owned).collect()
}

fn is_secret_word(word: &str) -> bool {
    SECRET_WORDS.contains(&word) || word.ends_with("password")
}

/// Whether `value` stands for a secret that is kept elsewhere, or for none.
pub fn is_reference(value: &str) -> bool {
    let is_plain = |text: &str| text.bytes().all(|byte| byte.is_ascii_lowercase() || b"/._-".contains(&byte));
    let is_variable = |text: &str| text.bytes().all(|byte| byte.is_ascii_uppercase() || byte == b'_');
    let enclosed = [("${", "}"), ("$(", ")"), ("$__", "}"), ("<", ">")];
    matches!(value, "" | "true" | "false" | "null" | "~")
        || value.contains("{{") && value.contains("}}")
        || enclosed.iter().any(|(start, end)| value.starts_with(start) && value.ends_with(end))
        || value.strip_prefix('$').is_some_and(is_variable)
        || value.starts_with('/') && is_plain(value)
}

/// Whether a value called `name` is a secret.
pub fn is_named_secret(name: &str, value: &str) -> bool {
    let all = words(name);
    let (Some(last), before) = (all.last(), all.iter().nth_back(1)) else { return false };
    let is_qualified = before.is_some_and(|word| QUALIFIERS.contains(&&**word));
    let could_be_a_name = value.bytes().all(|byte| byte.is_ascii_lowercase() || b".-".contains(&byte))
        || value.contains('-') && value.len() < 32 && !value.contains(char::is_uppercase);
    let is_secret = match &**last {
        _ if all.iter().any(|word| word == "existing") => false,
        "key" => is_qualified && !words(value).last().is_some_and(|word| is_secret_word(word) || word == "key"),
        "secret" if before.is_some_and(|word| word == "tls" || word == "pull" || word.starts_with("cert")) => false,
        "secret" | "credential" | "credentials" => is_qualified || !could_be_a_name,
        // nginx's proxy_pass.
        "pass" if before.is_some_and(|word| word == "proxy" || word.ends_with("cgi")) => false,
        word => is_secret_word(word),
    };
    is_secret && !is_reference(value)
}

/// Whether the values directly within `name` are secrets.
pub fn holds_secrets(name: &str) -> bool {
    let all = words(name);
    let is_plural =
        all.last().is_some_and(|word| matches!(&**word, "secrets" | "credentials" | "passwords" | "tokens"));
    is_plural && !all.iter().any(|word| matches!(&**word, "pull" | "existing" | "external" | "from"))
}

/// The secrets within a text that give themselves away, in no order. With `by_name`, those assigned to a name too.
pub fn within(text: &str, by_name: bool) -> Vec<(Range<usize>, Why)> {
    let range = |part: &str| {
        let start = part.as_ptr().addr() - text.as_ptr().addr();
        start..start + part.len()
    };
    let keys = private_keys(text).map(|part| (part, Why::PrivateKey));
    let logins = logins(text).map(|part| (part, Why::Login));
    let tokens = tokens(text).map(|part| (part, Why::Token));
    let assigned = text.lines().filter(|_| by_name).flat_map(assigned).map(|part| (part, Why::Named));
    keys.chain(logins).chain(tokens).chain(assigned).map(|(part, why)| (range(part), why)).collect()
}

fn private_keys(text: &str) -> impl Iterator<Item = &str> {
    text.split("-----BEGIN ").skip(1).filter_map(|rest| {
        let (label, rest) = rest.split_once("-----")?;
        let body = rest.split_once("-----END")?.0.trim_start_matches("\\n").trim_end_matches("\\n");
        let body = body.trim_matches(|it: char| it.is_whitespace() || it == '#');
        (label.contains("PRIVATE KEY") && body.len() >= 40 && !body.contains("{{")).then_some(body)
    })
}

fn logins(text: &str) -> impl Iterator<Item = &str> {
    text.split("://").skip(1).filter_map(|rest| {
        let authority = rest.split(|it: char| it.is_whitespace() || "/\"'".contains(it)).next()?;
        let password = authority.rsplit_once('@')?.0.split_once(':')?.1;
        (!is_reference(password) && !password.contains("%s") && !password.contains("{{")).then_some(password)
    })
}

fn tokens(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|it: char| !it.is_ascii_alphanumeric() && !"._-".contains(it));
    let is_jwt = |word: &str| word.starts_with("eyJ") && word.matches('.').count() == 2;
    let is_token = move |word: &&str| {
        word.len() >= MIN_TOKEN_BYTES && (is_jwt(word) || TOKEN_STARTS.iter().any(|start| word.starts_with(start)))
    };
    let hooks = text.split("hooks.slack.com/services/").skip(1);
    let hooks = hooks.filter_map(|rest| rest.split(|it: char| !it.is_ascii_alphanumeric() && it != '/').next());
    words.filter(is_token).chain(hooks.filter(|path| path.len() >= MIN_TOKEN_BYTES))
}

/// The values of `password: x`, `"password": "x"` and `--password=x`.
fn assigned(line: &str) -> impl Iterator<Item = &str> {
    line.match_indices([':', '=']).filter_map(|(at, sign)| {
        let before = line[..at].trim_end().trim_end_matches(['"', '\'']);
        let lead = before.trim_end_matches(|it: char| it.is_ascii_alphanumeric() || "._-".contains(it));
        let (name, rest) = (&before[lead.len()..], line[at + 1..].trim_start());
        // Any value that is no name would do. This keeps a long line of other assignments quick.
        is_named_secret(name, "A").then_some(())?;
        let is_in_action = lead.rfind("{{") > lead.rfind("}}");
        let value = match rest.chars().next()? {
            _ if is_in_action || lead.ends_with('$') => return None,
            quote @ ('"' | '\'') => rest[1..].split(quote).next()?,
            '{' | '[' | '(' | '|' | '>' | '=' | '`' | '#' => return None,
            _ if sign == "=" => rest.split(|it: char| it.is_whitespace() || "&;,\"'".contains(it)).next()?,
            _ if !line[at + 1..].starts_with(' ') => return None,
            _ if lead.chars().all(|it| " \t#-".contains(it)) => rest.split(" #").next()?.trim_end(),
            _ => rest.split([',', '}', '"', '\'']).next()?.trim_end(),
        };
        let is_computed = ["{{", "${", "$(", "`"].iter().any(|start| value.contains(start));
        (is_named_secret(name, value) && !is_computed).then_some(value)
    })
}
