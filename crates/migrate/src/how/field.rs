//! Fields of rendered objects, by their paths as reviews print them.

use std::collections::BTreeMap;
use std::iter::Peekable;
use std::str::Chars;

use chartroom_kube_model::json::{items, make_map};
use chartroom_kube_model::{Key, Path, Step};
use serde_json::{Value, json};

/// No object has fields that lie deeper, and the walks over a path recurse.
const MAX_STEPS: usize = 64;

/// Splits `FIELD=VALUE` at the first `=` outside brackets.
pub fn split_assignment(text: &str) -> Result<(&str, &str), String> {
    let (path, rest) = read_path(text)?;
    let value = rest.strip_prefix('=').ok_or(format!("give `{path}` a value, as in `{path}=VALUE`"))?;
    Ok((&text[..text.len() - rest.len()], value))
}

/// Reads a path such as `spec.containers[name=web].args[0]` or `metadata.labels["example.com/team"]`.
pub fn parse_field(text: &str) -> Result<Path, String> {
    match read_path(text.trim())? {
        (path, "") => Ok(path),
        (path, _) => Err(format!("a field's path has `=` only within brackets, and there is one after `{path}`")),
    }
}

/// The path that `text` starts with, and what is left from the `=` on.
fn read_path(text: &str) -> Result<(Path, &str), String> {
    let mut path = Path::default();
    let mut letters = text.strip_prefix('.').unwrap_or(text).chars().peekable();
    while path.0.is_empty() || letters.peek().is_some_and(|letter| *letter != '=') {
        let place = if path.0.is_empty() { "at its start".to_owned() } else { format!("after `{path}`") };
        let fault = |cause: &str| format!("the field's path {cause} {place}");
        if letters.next_if_eq(&'[').is_some() {
            path.0.push(read_bracket(&mut letters).map_err(fault)?);
        } else {
            let is_set_off = path.0.is_empty() || letters.next_if_eq(&'.').is_some();
            let name: String = std::iter::from_fn(|| letters.next_if(|it| !matches!(it, '.' | '[' | '='))).collect();
            if !is_set_off || name.is_empty() {
                return Err(fault(if is_set_off { "lacks a name" } else { "lacks a dot" }));
            }
            path.0.push(Step::Field(name));
        }
        if path.0.len() > MAX_STEPS {
            return Err(format!("the field's path has more than {MAX_STEPS} steps"));
        }
    }
    let left: usize = letters.map(char::len_utf8).sum();
    Ok((path, &text[text.len() - left..]))
}

/// Reads a step, from after its `[` to after its `]`.
fn read_bracket(letters: &mut Peekable<Chars>) -> Result<Step, &'static str> {
    let mut inner = String::new();
    if let Some(quote) = letters.next_if(|letter| matches!(letter, '"' | '\'')) {
        loop {
            match letters.next().ok_or("has a quote that is not closed")? {
                '\\' => inner.extend(letters.next()),
                letter if letter == quote => break,
                letter => inner.push(letter),
            }
        }
        return letters.next_if_eq(&']').map(|_| Step::Field(inner)).ok_or("lacks a `]`");
    }
    inner.extend(std::iter::from_fn(|| letters.next_if(|letter| *letter != ']')));
    letters.next().ok_or("lacks a `]`")?;
    let key = |text: &str| text.parse().map_or_else(|_| Key::Text(text.into()), Key::Number);
    if let Some(member) = inner.strip_prefix('=') {
        return Ok(Step::Member(key(member)));
    }
    let pair = |part: &str| part.split_once('=').map(|(name, text)| (name.to_owned(), key(text)));
    let keys = inner.split(',').map(pair).collect::<Option<_>>().or_else(|| Some([pair(&inner)?].into()));
    let step = inner.parse().ok().map(Step::Index).or(keys.map(Step::Item));
    step.ok_or("needs `[2]`, `[name=web]` or `[\"a.b\"]`")
}

/// A text, a number or a boolean as it is written.
pub fn scalar_text(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        _ => None,
    }
}

/// A key that the item lacks has its default, as a port's protocol does.
fn has_keys(item: &Value, keys: &BTreeMap<String, Key>) -> bool {
    let mut written = keys.iter().filter_map(|(name, key)| Some((scalar_text(item.get(name)?)?, key))).peekable();
    written.peek().is_some() && written.all(|(text, key)| text == key.to_string())
}

/// The index of the item of `list` that `step` names.
fn position(list: &[Value], step: &Step) -> Option<usize> {
    match step {
        Step::Field(_) => None,
        Step::Index(index) => (*index < list.len()).then_some(*index),
        Step::Item(keys) => list.iter().position(|item| has_keys(item, keys)),
        Step::Member(key) => list.iter().position(|item| scalar_text(item) == Some(key.to_string())),
    }
}

/// As much of `path` as `object` has, with each item by its index, and what is there.
pub fn follow<'v>(object: &'v Value, path: &[Step]) -> (Vec<Step>, &'v Value) {
    let mut found = Vec::new();
    let mut node = object;
    for step in path {
        let next = match step {
            Step::Field(name) => node.get(name).map(|child| (step.clone(), child)),
            _ => position(items(node), step).map(|index| (Step::Index(index), &node[index])),
        };
        let Some((step, child)) = next else { break };
        found.push(step);
        node = child;
    }
    (found, node)
}

/// What is at `path`, or null.
pub fn value_of<'v>(object: &'v Value, path: &[Step]) -> &'v Value {
    let (found, node) = follow(object, path);
    if found.len() == path.len() { node } else { &Value::Null }
}

/// Puts `value` at `path`. An item that the list lacks is added last, with the keys that name it.
pub fn put(node: &mut Value, path: &[Step], value: Value) {
    let Some((step, rest)) = path.split_first() else { return *node = value };
    if let Step::Field(name) = step {
        return put(make_map(node).entry(name).or_insert(Value::Null), rest, value);
    }
    let mut list = items(node).to_vec();
    let index = position(&list, step).unwrap_or(list.len());
    if index == list.len() {
        list.push(if let Step::Item(keys) = step { json!(keys) } else { Value::Null });
    }
    put(&mut list[index], rest, value);
    *node = list.into();
}

/// Calls `visit` with each text, number and boolean in `node`, and its path.
pub fn each_scalar(node: &Value, path: &mut Vec<Step>, visit: &mut dyn FnMut(&[Step], &Value)) {
    let children: Vec<_> = match node {
        Value::Null => Vec::new(),
        Value::Object(map) => map.iter().map(|(name, child)| (Step::Field(name.clone()), child)).collect(),
        Value::Array(list) => list.iter().enumerate().map(|(index, child)| (Step::Index(index), child)).collect(),
        scalar => return visit(path, scalar),
    };
    for (step, child) in children {
        path.push(step);
        each_scalar(child, path, visit);
        path.pop();
    }
}

/// How many texts, numbers and booleans differ. Items are compared by their positions.
pub fn distance(one: &Value, other: &Value) -> usize {
    let is_holder = |value: &Value| value.is_object() || value.is_array();
    match (one, other) {
        _ if one == other => 0,
        (Value::Object(left), Value::Object(right)) => {
            let names = left.keys().chain(right.keys().filter(|name| !left.contains_key(*name)));
            names.map(|name| distance(&one[name], &other[name])).sum()
        }
        (Value::Array(left), Value::Array(right)) => {
            (0..left.len().max(right.len())).map(|index| distance(&one[index], &other[index])).sum()
        }
        (Value::Number(left), Value::Number(right)) => usize::from(left.as_f64() != right.as_f64()),
        _ if is_holder(one) || is_holder(other) => {
            let mut count = 0;
            [one, other].into_iter().for_each(|side| each_scalar(side, &mut Vec::new(), &mut |_, _| count += 1));
            count
        }
        _ => 1,
    }
}
