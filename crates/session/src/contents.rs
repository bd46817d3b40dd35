//! Says in words what a shared review holds.

use chartroom_model::words::count;
use chartroom_model::{Files, HistoryStep, Shared, ValuesSpec};
use chartroom_review::input;
use chartroom_value::{Origin, yaml};

/// A line for each part of `shared`.
pub(crate) fn contents(shared: &Shared) -> Vec<String> {
    let installed = &shared.spec.installed;
    let options = &shared.spec.render.options;
    let release = options.release.or(&options.fallback);
    let named = [("release", &release.name), ("namespace", &release.namespace), ("Kubernetes", &options.kube_version)];
    let settings = named.into_iter().filter_map(|(name, value)| Some(format!("{name} {}", value.as_ref()?)));
    let apis = options.api_versions.len();
    let upgrades = installed.steps.iter().any(|step| matches!(step, HistoryStep::Upgrade { .. }));
    let live = installed.live.iter().map(|file| input::objects(file.content.bytes()).map(|objects| objects.len()));
    let comments = shared.discussion.written().count();
    let ticks = shared.discussion.ticks.iter().filter(|tick| tick.is_given()).count();
    let some = |number: usize, noun: &str| (number > 0).then(|| count(number, noun));
    let parts = [
        ("Chart", vec![chart(&shared.files)]),
        ("Values", values(&shared.spec.render.values)),
        ("Switched off", shared.switched_off.iter().map(|(_, file)| file.name.clone()).collect()),
        ("Environments", shared.environments.named.iter().map(|(name, _)| name.clone()).collect()),
        ("Settings", settings.chain(some(apis, "API version")).chain(some(options.crds.len(), "CRD file")).collect()),
        (
            "Installed chart",
            installed.chart.iter().filter_map(|it| installed.charts.get(*it)).map(|it| chart(it)).collect(),
        ),
        ("Installed values", values(&installed.values)),
        (
            "Release Secret",
            installed.release.iter().map(|_| "the installed values, chart and manifest".into()).collect(),
        ),
        (
            "Stored manifest",
            installed
                .manifest
                .iter()
                .map(|it| count(it.content.bytes().split(|it| *it == b'\n').count(), "line"))
                .collect(),
        ),
        (
            "History",
            some(installed.steps.len(), "simulated revision")
                .into_iter()
                .chain(upgrades.then(|| "with their charts and values".into()))
                .collect(),
        ),
        (
            "Live objects",
            live.map(|objects| objects.map_or("a text".into(), |number| count(number, "object"))).collect(),
        ),
        ("Dry run", some(installed.dry_run.len(), "answer").into_iter().collect()),
        ("Comments", some(comments, "comment").into_iter().chain(some(ticks, "tick")).collect()),
    ];
    let listed = parts.into_iter().filter(|(_, items)| !items.is_empty());
    listed.map(|(title, items)| format!("{title}: {}", items.join(", "))).collect()
}

fn chart(files: &Files) -> String {
    let metadata =
        files.get("Chart.yaml").and_then(|it| yaml::parse_map(it.bytes(), Origin::NONE).ok()).unwrap_or_default();
    let name = ["name", "version"].into_iter().filter_map(|key| Some(metadata.get(key)?.as_str()?.to_string()));
    format!("{} ({})", name.collect::<Vec<_>>().join(" "), count(files.len(), "file"))
}

fn values(spec: &ValuesSpec) -> Vec<String> {
    let files = spec.files.iter().filter(|file| !file.content.bytes().trim_ascii().is_empty());
    let mut flags: Vec<_> = spec.settings.iter().map(|setting| setting.kind.flag()).collect();
    flags.sort_unstable();
    flags.dedup();
    files.map(|file| &*file.name).chain(flags).map(String::from).collect()
}
