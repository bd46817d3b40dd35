//! The secrets in `--set*` flags.

use chartroom_model::{SetKind, Setting};
use chartroom_secrets::{Reading, flag_name};
use serde_json::Value;

use super::Redactor;
use super::scope::{Position, Scope};

/// The parts of `text` between those `separator`s that are neither escaped nor within braces.
fn split(text: &str, separator: char) -> Vec<&str> {
    let mut is_escaped = false;
    let mut in_list = false;
    let mut before = ' ';
    let separates = |letter| {
        let was_escaped = std::mem::replace(&mut is_escaped, false);
        match letter {
            _ if was_escaped => {}
            '\\' => is_escaped = true,
            '{' if before == '=' => in_list = true,
            '}' => in_list = false,
            _ => {}
        }
        before = letter;
        letter == separator && !was_escaped && !in_list
    };
    text.split(separates).collect()
}

fn unescaped(text: &str) -> String {
    let mut letters = text.chars();
    std::iter::from_fn(|| letters.next().and_then(|it| if it == '\\' { letters.next() } else { Some(it) })).collect()
}

/// `all` is the text of all flags, where a variable's name may be.
fn position_of(path: &str, all: &str) -> Position {
    let keys = split(path, '.').into_iter().map(|key| unescaped(key.split('[').next().unwrap_or_default()));
    let name = path.strip_suffix(".value").and_then(|item| all.split_once(&format!("{item}.name=")));
    let variable = name.and_then(|(_, rest)| rest.split([',', ' ', '\'', '"']).next()).map(str::to_owned);
    Position { keys: keys.collect(), variable, ..Position::default() }
}

impl Redactor {
    pub(super) fn settings(&mut self, settings: &mut [Setting]) {
        self.stand_ins.place.clear();
        let all = settings.iter().map(|setting| &*setting.text).collect::<Vec<_>>().join(" ");
        for setting in settings {
            // What could not be split into flags is here as one, and has no structure to go by.
            let is_unfinished = setting.kind == SetKind::Typed && Setting::from_command_line(&setting.text).is_err();
            let cleaned = if is_unfinished { self.stand_ins.clean(&setting.text, Reading::Config) } else { None };
            setting.text = cleaned.unwrap_or_else(|| self.setting(setting, &all));
        }
    }

    fn setting(&mut self, Setting { kind, text }: &Setting, all: &str) -> String {
        let cleaned = match (kind, text.split_once('=')) {
            (SetKind::Json, _) if text.trim_start().starts_with('{') => {
                self.yaml(text, Scope::Values, &Position::default())
            }
            (SetKind::Json, _) => Some(self.json_pairs(text, all)),
            (SetKind::File, _) | (_, None) => None,
            (SetKind::Literal, Some((path, value))) => {
                self.value(value, false, Scope::Values, &position_of(path, all)).map(|value| format!("{path}={value}"))
            }
            _ => Some(split(text, ',').into_iter().map(|pair| self.pair(pair, all)).collect::<Vec<_>>().join(",")),
        };
        cleaned.unwrap_or_else(|| text.clone())
    }

    fn pair(&mut self, pair: &str, all: &str) -> String {
        let Some((path, value)) = pair.split_once('=') else { return pair.into() };
        let position = position_of(path, all);
        let keys = position.keys.clone();
        let mut path = path.to_owned();
        for length in 1..=keys.len() {
            path = self.key(&keys[..length]).map_or(path.clone(), |with| path.replace(&keys[length - 1], &with));
        }
        let mut before = String::new();
        let mut item = |text: &str| {
            let mut position = position.clone();
            position.variable = flag_name(&before, text).map(str::to_owned).or(position.variable);
            before = text.into();
            let cleaned = self.value(&unescaped(text), text.parse::<i64>().is_ok(), Scope::Values, &position);
            cleaned.map_or(text.into(), |it| it.replace('\\', "\\\\").replace(',', "\\,"))
        };
        match value.strip_prefix('{').and_then(|list| list.strip_suffix('}')) {
            Some(list) => {
                format!("{path}={{{}}}", split(list, ',').into_iter().map(item).collect::<Vec<_>>().join(","))
            }
            None => format!("{path}={}", item(value)),
        }
    }

    fn json_pairs(&mut self, mut rest: &str, all: &str) -> String {
        let mut cleaned = String::new();
        while let Some((path, after)) = rest.split_once('=') {
            let mut values = serde_json::Deserializer::from_str(after).into_iter::<Value>();
            let Some(Ok(_)) = values.next() else { break };
            let json = &after[..values.byte_offset()];
            let position = position_of(path.trim_start_matches([',', ' ']), all);
            cleaned += &format!("{path}={}", self.yaml(json, Scope::Values, &position).as_deref().unwrap_or(json));
            rest = &after[json.len()..];
        }
        cleaned + self.stand_ins.clean(rest, Reading::Config).as_deref().unwrap_or(rest)
    }
}
