//! Flux's `postBuild` substitution, which has Bash's forms of `${NAME}`.

use crate::repository::tree::Glob;

/// How deeply a default may hold further variables. Each level uses the call stack.
const MAX_DEPTH: usize = 32;

/// Gives the value of a variable, and is told whether the text has a default for it.
pub(super) type Lookup<'a> = &'a mut dyn FnMut(&str, bool) -> Option<String>;

pub(super) fn substitute(text: &str, lookup: Lookup) -> Result<String, String> {
    expand(text, lookup, 0)
}

fn expand(mut text: &str, lookup: Lookup, depth: usize) -> Result<String, String> {
    let mut output = String::new();
    while let Some((before, after)) = text.split_once('$') {
        output += before;
        text = match after.strip_prefix('{') {
            Some(inner) => {
                let end = closing_brace(inner).filter(|_| depth < MAX_DEPTH).ok_or("a `${` is not closed")?;
                output += &variable(&inner[..end], lookup, depth)?;
                &inner[end + 1..]
            }
            None => {
                output.push('$');
                after.strip_prefix('$').unwrap_or(after)
            }
        };
    }
    Ok(output + text)
}

fn closing_brace(text: &str) -> Option<usize> {
    let mut open = 0;
    for (index, character) in text.char_indices() {
        match character {
            '{' if text[..index].ends_with('$') => open += 1,
            '}' if open == 0 => return Some(index),
            '}' => open -= 1,
            _ => {}
        }
    }
    None
}

fn variable(expression: &str, lookup: Lookup, depth: usize) -> Result<String, String> {
    if let Some(name) = expression.strip_prefix('#') {
        return Ok(lookup(name, false).unwrap_or_default().len().to_string());
    }
    let end = expression.find(|it: char| !it.is_alphanumeric() && it != '_').unwrap_or(expression.len());
    let (name, rest) = expression.split_at(end);
    let operators =
        [":=", ":-", ":?", ":+", "=", "^^", "^", ",,", ",", "##", "#", "%%", "%", "//", "/#", "/%", "/", ":"];
    let operator = operators.into_iter().find(|it| rest.starts_with(it)).or(rest.is_empty().then_some(""));
    let operator = operator.filter(|_| !name.is_empty()).ok_or("a `${...}` is not a valid substitution")?;
    let has_default = operators[..5].contains(&operator);
    let value = lookup(name, has_default).unwrap_or_default();
    if has_default && !value.is_empty() {
        return Ok(value);
    }
    let argument = expand(&rest[operator.len()..], lookup, depth + 1)?;
    let (first, others) = value.split_at(value.chars().next().map_or(0, char::len_utf8));
    let (from, to) = argument.split_once('/').unwrap_or((&argument, ""));
    Ok(match operator {
        "" => value,
        "^^" => value.to_uppercase(),
        ",," => value.to_lowercase(),
        "^" => first.to_uppercase() + others,
        "," => first.to_lowercase() + others,
        "#" | "##" | "%" | "%%" => trimmed(&value, &argument, operator).into(),
        "//" => value.replace(from, to),
        "/" => value.replacen(from, to, 1),
        "/#" => value.strip_prefix(from).map_or(value.clone(), |rest| format!("{to}{rest}")),
        "/%" => value.strip_suffix(from).map_or(value.clone(), |rest| format!("{rest}{to}")),
        ":" => slice(&value, &argument).unwrap_or(&value).into(),
        _ => argument,
    })
}

/// `#` takes the shortest match off the start, and `%` off the end. Doubled, they take the longest.
fn trimmed<'a>(value: &'a str, pattern: &str, operator: &str) -> &'a str {
    let glob = Glob::new(pattern, true);
    let cuts = value.char_indices().map(|(index, _)| index).chain([value.len()]).map(|at| value.split_at(at));
    let mut rests = cuts.filter_map(|(start, end)| match operator.starts_with('#') {
        true => glob.matches(start).then_some(end),
        false => glob.matches(end).then_some(start),
    });
    if matches!(operator, "#" | "%%") { rests.next() } else { rests.next_back() }.unwrap_or(value)
}

fn slice<'a>(value: &'a str, bounds: &str) -> Option<&'a str> {
    let (start, length) = bounds.split_once(':').map_or((bounds, None), |(start, length)| (start, Some(length)));
    let start: isize = start.trim().parse().ok()?;
    let start =
        if start < 0 { value.len().saturating_add_signed(start) } else { value.len().min(start.unsigned_abs()) };
    let length = length.map_or(Some(value.len()), |length| length.trim().parse().ok())?;
    value.get(start..value.len().min(start.saturating_add(length)))
}
