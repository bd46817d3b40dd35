//! What the name of a key, a variable or a flag says about its value.

/// A name that ends in one of these holds a secret.
const SECRET_WORDS: &str = "accesskey apikey authorization masterauth pass passcode passphrase passwd pin pw pwd \
                            requirepass salt secretkey token";
/// `secret` and `key` mostly name a Secret or one of its keys, but not after these.
const QUALIFIERS: &str = "access account api app auth client cookie encryption erlang fernet hmac jwt licence license \
                          master oauth private secret session shared signing ssh webhook";
/// These say which copy of a secret is meant, as in `DB_PASSWORD_PROD`, and leave its meaning alone.
const VARIANTS: &str = "b base current dev development hash new old plain previous primary prod production ro rw \
                        secondary stage staging test value";
/// A name that ends in one of these holds a fact that a Secret may carry beside its password.
const PUBLIC_WORDS: &str = "account addr address bucket class database db dbname dir domain driver email endpoint file \
                            host hostname hosts image issuer kind level method mode name names namespace org override \
                            path policy port protocol realm ref region registry repository schema scheme server tag \
                            type uri url user username version zone";

fn is_among(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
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
    word.ends_with("password") || is_among(SECRET_WORDS, word) || is_misspelt_password(word)
}

/// A key with a slip in it flows nowhere, so only its name can tell that it holds a password.
fn is_misspelt_password(word: &str) -> bool {
    (7..=9).contains(&word.len()) && word != "passwords" && strsim::osa_distance(word, "password") == 1
}

/// A quick test that every secret's name passes, and that most other names fail.
pub(crate) fn may_name_a_secret(name: &str) -> bool {
    let bytes = name.as_bytes();
    (0..bytes.len()).any(|start| {
        let is = |word: &[u8]| bytes[start..].get(..word.len()).is_some_and(|part| part.eq_ignore_ascii_case(word));
        match bytes[start].to_ascii_lowercase() {
            b'a' => is(b"auth"),
            b'c' => is(b"cred") || is(b"cookie"),
            b'k' => is(b"key"),
            b'p' => is(b"pass") || is(b"pasw") || is(b"pw") || is(b"pin"),
            b's' => is(b"secret") || is(b"salt"),
            b't' => is(b"token"),
            b'w' => is(b"word"),
            _ => false,
        }
    })
}

/// Whether `value` could be the name of a Kubernetes object.
fn could_be_a_name(value: &str) -> bool {
    value.bytes().all(|byte| byte.is_ascii_lowercase() || b".-".contains(&byte))
        || value.contains('-') && value.len() < 32 && !value.contains(char::is_uppercase)
}

/// Whether `value` stands for a secret that is kept elsewhere, or for none.
pub fn is_reference(value: &str) -> bool {
    let is_plain = |text: &str| text.bytes().all(|byte| byte.is_ascii_lowercase() || b"/._-".contains(&byte));
    let is_variable = |text: &str| text.bytes().all(|byte| byte.is_ascii_uppercase() || byte == b'_');
    let enclosed = [("${", "}"), ("$(", ")"), ("$__", "}"), ("<", ">")];
    matches!(value, "" | "true" | "false" | "yes" | "no" | "null" | "~" | chartroom_model::MASK)
        || value.contains("{{") && value.contains("}}")
        || enclosed.iter().any(|(start, end)| value.starts_with(start) && value.ends_with(end))
        || value.strip_prefix('$').is_some_and(is_variable)
        || value.starts_with('/') && is_plain(value)
}

/// Whether `word` is more like a password than like a word, a name, a host or a version.
pub fn could_be_a_password(word: &str) -> bool {
    let bytes = word.as_bytes();
    let digits = bytes.iter().filter(|byte| byte.is_ascii_digit()).count();
    let has_symbol = bytes.iter().any(|byte| b"!#$%&*?^~".contains(byte));
    let capitals = bytes.windows(2).filter(|pair| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase()).count();
    let is_address = word.contains("://")
        || !has_symbol && !word.contains(char::is_uppercase) && word.contains(['.', '/', '-', ':']) && digits < 8;
    word.len() >= 8
        && word.contains(char::is_alphabetic)
        && !word.contains(char::is_whitespace)
        && !is_address
        && (digits > 0 || has_symbol || capitals * 5 > word.len())
}

/// Whether the key of a map could be a secret itself. Ordinary keys have a digit or two as well, as `oauth2Proxy` does.
pub fn could_be_a_token(key: &str) -> bool {
    let numbers: Vec<_> = key.split(|it: char| !it.is_ascii_digit()).filter(|run| !run.is_empty()).collect();
    could_be_a_password(key) && !key.contains(['.', '/']) && (numbers.len() >= 3 || numbers.concat().len() >= 4)
}

/// Whether a value called `name` is a secret.
pub fn is_named_secret(name: &str, value: &str) -> bool {
    if !may_name_a_secret(name) || is_reference(value) {
        return false;
    }
    let mut all = words(name);
    while all.len() > 1 && all.last().is_some_and(|word| is_among(VARIANTS, word)) {
        all.pop();
    }
    let Some(last) = all.last() else { return false };
    let before = all.iter().nth_back(1).map_or("", String::as_str);
    let is_qualified = is_among(QUALIFIERS, before);
    match &**last {
        _ if all.iter().any(|word| word == "existing") => false,
        "key" => is_qualified && !words(value).last().is_some_and(|word| is_secret_word(word) || word == "key"),
        "secret" if matches!(before, "tls" | "pull") || before.starts_with("cert") => false,
        "secret" | "credential" | "credentials" => is_qualified || !could_be_a_name(value),
        "cookie" => before == "erlang" || could_be_a_password(value),
        // These are nginx's `proxy_pass` and `fastcgi_pass`.
        "pass" if before == "proxy" || before.ends_with("cgi") => false,
        word if is_secret_word(word) => true,
        // After a secret's word comes either whose it is or a setting, as in `passwordPolicy`. The value tells which.
        word => {
            let has_secret_word = all.iter().any(|word| word.ends_with("password") || word == "token");
            has_secret_word && !is_among(PUBLIC_WORDS, word) && could_be_a_password(value)
        }
    }
}

/// Whether a value called `name` is a user name, a host or the like.
pub fn is_public_name(name: &str) -> bool {
    words(name).last().is_some_and(|word| is_among(PUBLIC_WORDS, word)) || name.starts_with("existing")
}

/// Whether the values directly within `name` are secrets.
pub(crate) fn holds_secrets(name: &str) -> bool {
    if !name.ends_with(['s', 'S']) {
        return false;
    }
    let all = words(name);
    let is_plural = all.last().is_some_and(|word| is_among("secrets credentials passwords tokens", word));
    is_plural && !all.iter().any(|word| is_among("pull existing external from", word))
}

/// The name that the flag `before` gives to the `argument` after it, as in `--password hunter2`.
pub fn flag_name<'a>(before: &'a str, argument: &str) -> Option<&'a str> {
    let name = before.strip_prefix('-')?.trim_start_matches('-');
    let is_flag = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._-".contains(&byte));
    let is_switch = ["no-", "ask-", "use-", "skip-", "enable-"].iter().any(|start| name.starts_with(start));
    (is_flag && !is_switch && !name.ends_with("stdin") && !argument.starts_with('-')).then_some(name)
}
