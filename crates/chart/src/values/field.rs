//! The playground's `--set` field.

use super::{SetKind, Setting};

const SET_KINDS: [SetKind; 5] = [SetKind::Typed, SetKind::String, SetKind::Json, SetKind::Literal, SetKind::File];

impl Setting {
    /// Reads one bare argument of `--set`, or flags pasted from a command line.
    pub fn from_field(field: &str) -> Result<Vec<Self>, String> {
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
            let kind = SET_KINDS.into_iter().find(|kind| kind.flag() == flag);
            let kind =
                kind.ok_or_else(|| format!("{flag} is not one of {}", SET_KINDS.map(SetKind::flag).join(", ")))?;
            settings.push(Self { kind, text: text.ok_or_else(|| format!("flag needs an argument: {flag}"))?.into() });
        }
        Ok(settings)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(field: &str) -> Result<Vec<String>, String> {
        Ok(Setting::from_field(field)?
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
    fn other_words_are_refused_by_name() {
        assert!(read("--set a=1 --wait").unwrap_err().starts_with("--wait is not one of --set, "));
        assert_eq!(read("--set").unwrap_err(), "flag needs an argument: --set");
        assert!(read("--set 'a=1").unwrap_err().contains("missing closing quote"));
    }
}
