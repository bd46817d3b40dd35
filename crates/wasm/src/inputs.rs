//! From what the user typed to what the core takes.

use chartroom_chart::{File, Options, Setting, UserValues, ValuesFile};
use chartroom_protocol::{Inputs, Problem, Settings, TypedLimits};
use chartroom_template::{KubeVersion, Limits};
use chartroom_value::HelmVersion;

use crate::stop::Stop;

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
    let settings = Setting::from_field(&inputs.set).map_err(Stop::SetField)?;
    let files =
        inputs.values.iter().map(|file| ValuesFile { name: file.name.clone(), text: file.text.as_str().into() });
    let mut read_file = |path: &str| File::read_among(chart_files, path);
    let merged = base.merge(&files.collect::<Vec<_>>(), &settings, helm, &mut read_file);
    merged.map_err(Stop::Values)
}
