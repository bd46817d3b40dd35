//! Secrets within a text that give themselves away: by their own form, or by the name that stands before them.

use std::ops::Range;

use crate::names::{could_be_a_password, flag_name, is_named_secret, is_reference, may_name_a_secret};

const TOKEN_STARTS: &str = "AIza AKIA ASIA ghp_ gho_ ghr_ ghs_ ghu_ github_pat_ glpat- hvs. sk_live_ xoxb- xoxp-";
/// A name is tested with this value first, to skip most assignments cheaply.
const DUMMY: &str = "Dummy1234";
const MIN_TOKEN_BYTES: usize = 20;
/// Only this much before an assignment is searched for an open template action, which keeps long lines quick.
const MAX_ACTION_BYTES: usize = 512;

/// Why a text is taken for a secret.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Why {
    /// Its key, variable or flag says so.
    Named,
    /// It flows into a Secret.
    Traced,
    /// It is in a Secret.
    Data,
    /// It is a hash of a Secret, against which a guess can be tested.
    Checksum,
    /// It is the body of a private key.
    PrivateKey,
    /// It is the password in an address.
    Login,
    /// It has the form of a well-known token.
    Token,
    /// It is in a text that does not parse.
    Unreadable,
}

impl Why {
    /// The reason, as the end of a sentence about the text.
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

    /// Whether this is proof. A Secret also holds user names, hosts and settings.
    pub fn is_sure(self) -> bool {
        !matches!(self, Self::Traced | Self::Data | Self::Unreadable)
    }
}

/// What kind of text is read, which decides the signs that count in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Reading {
    /// A manual or a schema, whose examples are no secrets. Only copies of known secrets count.
    Manual,
    /// Code, in which private keys, tokens and addresses count too.
    Code,
    /// Sentences, in which the one word after `password:` counts too.
    Prose,
    /// Configuration, in which all of the value after `password:` counts.
    Config,
}

/// The secrets in `text`, in no order.
pub(crate) fn within(text: &str, reading: Reading) -> Vec<(Range<usize>, Why)> {
    let mut parts = Vec::new();
    // Most texts are short keys and names, which these first tests rule out at a glance.
    if reading >= Reading::Code && text.contains('@') {
        parts.extend(logins(text).chain(database_logins(text)).map(|part| (part, Why::Login)));
    }
    if reading >= Reading::Code && text.len() >= MIN_TOKEN_BYTES {
        parts.extend(private_keys(text).map(|part| (part, Why::PrivateKey)));
        parts.extend(tokens(text).map(|part| (part, Why::Token)));
    }
    if reading >= Reading::Prose && text.bytes().any(|byte| matches!(byte, b':' | b'=' | b'>' | b' ' | b'\t' | b',')) {
        let lines = text.lines().filter(|line| may_name_a_secret(line) || has_keyword(line));
        let named = lines.flat_map(|line| assigned(line, reading).chain(following(line, reading)));
        parts.extend(named.map(|part| (part, Why::Named)));
    }
    parts.into_iter().map(|(part, why)| (range_of(part, text), why)).collect()
}

/// Where `part`, which is a slice of `text`, lies in it.
pub(crate) fn range_of(part: &str, text: &str) -> Range<usize> {
    let start = part.as_ptr().addr() - text.as_ptr().addr();
    start..start + part.len()
}

/// What follows each `sign`, up to the next. Asking first spares most texts the slow start of a search.
fn after_each<'a>(text: &'a str, sign: &'static str) -> impl Iterator<Item = &'a str> {
    text.contains(sign).then(|| text.split(sign).skip(1)).into_iter().flatten()
}

fn has_keyword(line: &str) -> bool {
    ["Bearer ", "IDENTIFIED ", "identified "].iter().any(|keyword| line.contains(keyword))
}

fn private_keys(text: &str) -> impl Iterator<Item = &str> {
    after_each(text, "-----BEGIN ").filter_map(|rest| {
        let (label, rest) = rest.split_once("-----")?;
        let body = rest.split_once("-----END")?.0.trim_start_matches("\\n").trim_end_matches("\\n");
        let body = body.trim_matches(|it: char| it.is_whitespace() || it == '#');
        (label.contains("PRIVATE KEY") && body.len() >= 40 && !body.contains("{{")).then_some(body)
    })
}

fn is_literal(value: &str) -> bool {
    !is_reference(value) && !["{{", "${", "$(", "`", "%s"].iter().any(|start| value.contains(start))
}

fn ends_address(letter: char) -> bool {
    letter.is_whitespace() || "\"'`".contains(letter)
}

/// The passwords in `scheme://user:password@host`. People leave a `/` in them unescaped.
fn logins(text: &str) -> impl Iterator<Item = &str> {
    text.split("://").skip(1).filter_map(|rest| {
        let (user, rest) = rest.split(ends_address).next()?.split_once(':')?;
        let authority = rest.split('/').next()?;
        let is_port = !user.is_empty()
            && authority.starts_with(|it: char| it.is_ascii_digit() || it == '$')
            && authority.split([',', '?']).next()?.chars().all(|it| !it.is_lowercase());
        let (password, host) = match authority.rsplit_once('@') {
            Some(login) => login,
            None => rest.split_once('@').filter(|_| !is_port)?,
        };
        let is_image = host.starts_with("sha256:");
        (!user.contains(['/', '[']) && !is_image && is_literal(password)).then_some(password)
    })
}

/// The passwords in `user:password@tcp(host)`, as Go's MySQL driver takes them.
fn database_logins(text: &str) -> impl Iterator<Item = &str> {
    ["@tcp(", "@unix("].into_iter().flat_map(move |sign| {
        text.rsplit(sign).skip(1).filter_map(|before| {
            let login = before.rsplit(ends_address).next()?.rsplit("://").next()?;
            Some(login.split_once(':')?.1).filter(|password| is_literal(password))
        })
    })
}

fn tokens(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|it: char| !it.is_ascii_alphanumeric() && !"._-".contains(it));
    let is_jwt = |word: &str| word.starts_with("eyJ") && word.matches('.').count() == 2;
    let is_token = move |word: &&str| {
        word.len() >= MIN_TOKEN_BYTES && (is_jwt(word) || TOKEN_STARTS.split(' ').any(|start| word.starts_with(start)))
    };
    let hooks = after_each(text, "hooks.slack.com/services/");
    let hooks = hooks.filter_map(|rest| rest.split(|it: char| !it.is_ascii_alphanumeric() && it != '/').next());
    words.map(|word| word.trim_end_matches('.')).filter(is_token).chain(hooks.filter(|it| it.len() >= MIN_TOKEN_BYTES))
}

/// What stands within the quotes that `text` starts with.
fn quoted(text: &str) -> Option<&str> {
    let quote = ["\\\"", "\"", "'"].into_iter().find(|quote| text.starts_with(quote))?;
    let inner = &text[quote.len()..];
    let is_escaped = |end: usize| quote == "\"" && inner[..end].ends_with('\\') && !inner[..end].ends_with("\\\\");
    Some(inner.match_indices(quote).find(|(end, _)| !is_escaped(*end)).map_or(inner, |(end, _)| &inner[..end]))
}

/// The values of `password: x`, `"password": "x"`, `--password=x` and `<password>x</password>`.
fn assigned(line: &str, reading: Reading) -> impl Iterator<Item = &str> {
    let mut done = 0;
    line.match_indices([':', '=', '>']).filter_map(move |(at, sign)| {
        let before = line[..at].trim_end().trim_end_matches(['"', '\'', '\\']);
        let lead = before.trim_end_matches(|it: char| it.is_ascii_alphanumeric() || "._-".contains(it));
        let name = Some(&before[lead.len()..]).filter(|name| at >= done && is_named_secret(name, DUMMY))?;
        let rest = line[at + 1..].trim_start();
        let near = &lead[lead.ceil_char_boundary(lead.len().saturating_sub(MAX_ACTION_BYTES))..];
        if near.rfind("{{") > near.rfind("}}") || lead.ends_with('$') {
            return None;
        }
        let value = match rest.chars().next()? {
            _ if sign == ">" => {
                let (value, after) = rest.split_once('<').filter(|_| lead.ends_with('<'))?;
                after.starts_with('/').then_some(value)?
            }
            '"' | '\'' | '\\' => quoted(rest)?,
            '{' | '[' | '(' | '|' | '>' | '=' | '`' | '#' => return None,
            _ if sign == "=" && lead.trim().is_empty() => rest.split([' ', ';']).next()?,
            _ if sign == "=" => rest.split(|it: char| it.is_whitespace() || "&;,\"'".contains(it)).next()?,
            _ if !line[at + 1..].starts_with(' ') => return None,
            _ if reading == Reading::Prose => {
                let (word, more) = rest.split_once(' ').unwrap_or((rest, ""));
                let is_last = more.trim().is_empty() || word.ends_with([',', '.']);
                let word = word.trim_end_matches([',', '.', '`', '"']);
                (is_last || word.contains(|it: char| it.is_ascii_digit()) || could_be_a_password(word))
                    .then_some(word)?
            }
            _ if lead.chars().all(|it| " \t#-".contains(it)) => rest.split(" #").next()?.trim_end(),
            _ => rest.split([',', '}', '"', '\'']).next()?.trim_end(),
        };
        done = range_of(value, line).end;
        (is_named_secret(name, value) && is_literal(value)).then_some(value)
    })
}

/// The values of `--password x`, `["--password", "x"]`, `PASSWORD 'x'`, `IDENTIFIED BY 'x'` and `Bearer x`.
fn following(line: &str, reading: Reading) -> impl Iterator<Item = &str> {
    let words = move || line.split([' ', '\t', ',']).filter(|word| !word.is_empty());
    let has_keyword = has_keyword(line);
    words().zip(words().skip(1)).filter_map(move |(word, next)| {
        let name = word.trim_start_matches(['[', '"', '\'', '`', '\\']).trim_end_matches(['"', '\'', '\\']);
        let start = range_of(next, line).start;
        let in_quotes = || quoted(&line[start..]);
        let bare = || next.split(['"', '\'', '`', ';', ']', '\\']).next();
        let value = match flag_name(name, next.trim_start_matches(['"', '\'', '\\'])) {
            Some(flag) if may_name_a_secret(flag) && !next.starts_with(['|', '&', '>', '<']) => {
                let is_word = |value: &&str| reading == Reading::Config || could_be_a_password(value);
                in_quotes().or_else(|| bare().filter(is_word)).filter(|value| is_named_secret(flag, value))?
            }
            _ if word.eq_ignore_ascii_case("password") => in_quotes().filter(|value| !value.starts_with(' '))?,
            _ if word.eq_ignore_ascii_case("by") && has_keyword => in_quotes()?,
            _ if matches!(name, "requirepass" | "masterauth") && reading == Reading::Config => {
                in_quotes().or_else(bare)?
            }
            _ if name == "Bearer" => bare().filter(|value| could_be_a_password(value))?,
            _ => return None,
        };
        is_literal(value).then_some(value)
    })
}
