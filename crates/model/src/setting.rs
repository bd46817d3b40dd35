//! The `--set*` flags, and how they are written on a command line.

use serde::{Deserialize, Serialize};

/// The `--set*` flags, in the order that Helm applies them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum SetKind {
    /// `--set-json`
    Json,
    /// `--set`, which recognises booleans, nulls and integers.
    Typed,
    /// `--set-string`
    String,
    /// `--set-file`
    File,
    /// `--set-literal`: one assignment, with no escapes.
    Literal,
}

impl SetKind {
    /// All five.
    pub const ALL: [Self; 5] = [Self::Typed, Self::String, Self::Json, Self::Literal, Self::File];

    /// The flag's name.
    pub fn flag(self) -> &'static str {
        match self {
            Self::Json => "--set-json",
            Self::Typed => "--set",
            Self::String => "--set-string",
            Self::File => "--set-file",
            Self::Literal => "--set-literal",
        }
    }
}

/// One `--set*` flag.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Setting {
    /// Which flag.
    pub kind: SetKind,
    /// Its argument.
    pub text: String,
}

impl Setting {
    /// Reads one bare argument of `--set`, or flags pasted from a command line.
    pub fn from_command_line(field: &str) -> Result<Vec<Self>, String> {
        let field = field.trim();
        let line = match field {
            "" => return Ok(Vec::new()),
            _ if field.starts_with(['-', '"', '\'']) || field.contains(" --set") => field,
            _ => return Ok(vec![Self { kind: SetKind::Typed, text: field.into() }]),
        };
        let words = shell_words::split(line).map_err(|error| format!("cannot read the --set field: {error}"))?;
        // Pasting into one line turns a backslash and line break into an escaped space.
        let mut words =
            words.iter().map(|word| if word.trim_start().starts_with("--") { word.trim_start() } else { word });
        let mut settings = Vec::new();
        while let Some(word) = words.find(|word| !word.trim().is_empty()) {
            let (flag, text) = match word.split_once('=') {
                _ if settings.is_empty() && !word.starts_with('-') => ("--set", Some(word)),
                Some((flag, text)) if word.starts_with("--") => (flag, Some(text)),
                _ => (word, words.next()),
            };
            let kind = SetKind::ALL.into_iter().find(|kind| kind.flag() == flag);
            let kind =
                kind.ok_or_else(|| format!("{flag} is not one of {}", SetKind::ALL.map(SetKind::flag).join(", ")))?;
            settings.push(Self { kind, text: text.ok_or_else(|| format!("flag needs an argument: {flag}"))?.into() });
        }
        Ok(settings)
    }

    /// Reads a command line that may be half typed. What cannot be split stays whole, as one `--set`.
    pub fn from_unfinished_command_line(line: &str) -> Vec<Self> {
        Self::from_command_line(line).unwrap_or_else(|_| vec![Self { kind: SetKind::Typed, text: line.into() }])
    }

    /// The shortest text that [`Setting::from_command_line`] reads as `settings`.
    pub fn to_command_line(settings: &[Self]) -> String {
        if let [only] = settings
            && Self::from_command_line(&only.text).is_ok_and(|read| read == settings)
        {
            return only.text.clone();
        }
        let mut line = String::new();
        for Self { kind, text } in settings {
            let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "=,.-_/:@+".contains(letter);
            let is_bare = !text.is_empty() && text.chars().all(is_plain);
            line += if line.is_empty() { "" } else { " " };
            line += kind.flag();
            line.push(' ');
            line += &if is_bare { text.into() } else { shell_words::quote(text) };
        }
        line
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(field: &str) -> Result<Vec<String>, String> {
        Ok(Setting::from_command_line(field)?
            .iter()
            .map(|setting| format!("{} {}", setting.kind.flag(), setting.text))
            .collect())
    }

    #[test]
    fn a_bare_argument_is_taken_as_it_is() {
        assert_eq!(read(r" a\.b=it's here,c=1 ").unwrap(), [r"--set a\.b=it's here,c=1"]);
        assert!(read(" ").unwrap().is_empty());
    }

    #[test]
    fn flags_are_split_as_a_shell_would() {
        let flags = read(r#"a=1 \  --set-string b=2 \ --set-json='c={"d": 3}'"#).unwrap();
        assert_eq!(flags, ["--set a=1", "--set-string b=2", r#"--set-json c={"d": 3}"#]);
    }

    #[test]
    fn settings_are_written_as_they_were_typed() {
        for line in ["", "a=1,b=it's", "--set a=1 --set b=2", "--set-string a=1", r#"--set-json 'c={"d": 3}' --set ''"#]
        {
            assert_eq!(Setting::to_command_line(&Setting::from_command_line(line).unwrap()), line);
        }
    }

    #[test]
    fn other_words_are_refused_by_name() {
        assert!(read("--set a=1 --wait").unwrap_err().starts_with("--wait is not one of --set, "));
        assert_eq!(read("--set").unwrap_err(), "flag needs an argument: --set");
        assert!(read("--set 'a=1").unwrap_err().contains("missing closing quote"));
    }
}
