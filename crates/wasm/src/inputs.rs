//! From what the user typed to what the core takes.

use chartroom_chart::{File, Options, SetKind, Setting, UserValues, ValuesFile};
use chartroom_protocol::{Inputs, Problem, Settings, TypedLimits};
use chartroom_template::{KubeVersion, Limits};
use chartroom_value::HelmVersion;

use crate::stop::Stop;

const SET_KINDS: [SetKind; 5] = [SetKind::Typed, SetKind::String, SetKind::Json, SetKind::Literal, SetKind::File];

pub fn helm_version(settings: &Settings) -> HelmVersion {
    if settings.helm_version == "3" { HelmVersion::V3 } else { HelmVersion::default() }
}

pub fn options(settings: &Settings, helm: HelmVersion, mut options: Options) -> Result<Options, Problem> {
    let given = |text: &str| Some(text.trim().to_owned()).filter(|text| !text.is_empty());
    options.release.name = given(&settings.release_name).unwrap_or(options.release.name);
    options.release.namespace = given(&settings.namespace).unwrap_or(options.release.namespace);
    if let Some(text) = given(&settings.kube_version) {
        options.capabilities.kube_version = KubeVersion::parse(&text, helm)
            .map_err(|error| Problem::new(format!("invalid kube version '{text}': {error}")))?;
    }
    options.capabilities.api_versions.extend(settings.api_versions.split([',', ' ']).filter_map(given));
    options.limits = limits(&settings.limits, options.limits)?;
    Ok(options)
}

fn limits(typed: &TypedLimits, usual: Limits) -> Result<Limits, Problem> {
    let read = |name: &str, field: &str| {
        let refusal = |text| Problem::new(format!("the limit on {name} must be a whole number above 0, not '{text}'"));
        TypedLimits::read(field).map_err(refusal)
    };
    read("seconds", &typed.seconds)?;
    Ok(Limits {
        steps: read("steps", &typed.steps)?.unwrap_or(usual.steps),
        bytes: read("bytes", &typed.bytes)?.unwrap_or(usual.bytes),
        calls: read("calls", &typed.calls)?.map_or(usual.calls, |calls| calls.try_into().unwrap_or(u32::MAX)),
    })
}

/// Lays the user's values over `base`. `--set-file` reads from `chart_files`, there being no others.
pub fn user_values(
    base: UserValues,
    inputs: &Inputs,
    helm: HelmVersion,
    chart_files: &[File],
) -> Result<UserValues, Stop> {
    let settings = set_flags(&inputs.set).map_err(Stop::SetField)?;
    let files =
        inputs.values.iter().map(|file| ValuesFile { name: file.name.clone(), text: file.text.as_str().into() });
    let mut read_file = |path: &str| match chart_files.iter().find(|file| file.path == path) {
        Some(file) => Ok(file.data.to_vec()),
        None => Err(format!("the chart has no file {path}")),
    };
    let merged = base.merge(&files.collect::<Vec<_>>(), &settings, helm, &mut read_file);
    merged.map_err(Stop::Values)
}

/// Reads one bare argument of `--set`, or flags pasted from a command line.
pub fn set_flags(field: &str) -> Result<Vec<Setting>, String> {
    let field = field.trim();
    let line = match field {
        "" => return Ok(Vec::new()),
        _ if field.starts_with(['-', '"', '\'']) || field.contains(" --set") => field,
        _ => return Ok(vec![Setting { kind: SetKind::Typed, text: field.into() }]),
    };
    let words = shell_words::split(line).map_err(|error| format!("cannot read the --set field: {error}"))?;
    // Pasting into one line turns a backslash and line break into an escaped space.
    let mut words = words.iter().map(|word| if word.trim_start().starts_with("--") { word.trim_start() } else { word });
    let mut settings = Vec::new();
    while let Some(word) = words.find(|word| !word.trim().is_empty()) {
        let (flag, text) = match word.split_once('=') {
            _ if settings.is_empty() && !word.starts_with('-') => ("--set", Some(word)),
            Some((flag, text)) if word.starts_with("--") => (flag, Some(text)),
            _ => (word, words.next()),
        };
        let kind = SET_KINDS.into_iter().find(|kind| kind.flag() == flag);
        let kind = kind.ok_or_else(|| format!("{flag} is not one of {}", SET_KINDS.map(SetKind::flag).join(", ")))?;
        settings.push(Setting { kind, text: text.ok_or_else(|| format!("flag needs an argument: {flag}"))?.into() });
    }
    Ok(settings)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(field: &str) -> Result<Vec<String>, String> {
        Ok(set_flags(field)?.iter().map(|setting| format!("{} {}", setting.kind.flag(), setting.text)).collect())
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
