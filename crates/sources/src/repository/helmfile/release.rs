//! One entry of a helmfile's `releases`.

use chartroom_model::{DeployTool, SetKind, Strategy};
use chartroom_value::{Map, Value};

use super::state::{Loader, State, may_be_missing, merge_spec};
use crate::place::Result;
use crate::repository::node::{Node, Typing};
use crate::repository::outside::RemoteChart;
use crate::repository::release::{ChartSource, Presence, Release, Unread};
use crate::repository::tree::{base_name, child, join};

/// How often helmfile renders a release's fields, which may refer to one another.
const MAX_PASSES: usize = 6;
const MAX_INHERITANCE: usize = 8;

pub(super) fn read(loader: &Loader, state: &State, entry: &Node, target: &str) -> Release {
    let values = state.values();
    let rendered = with_templates(state, entry, state.spec.key("defaultInherit"), 0)
        .and_then(|it| render(loader, state, &values, it));
    let spec = rendered.as_ref().unwrap_or(entry);
    let namespace = state.spec.key("namespace").text_or(spec.key("namespace").text());
    let target = match spec.key("kubeContext").text() {
        "" => target.to_owned(),
        context => format!("{target} --kube-context {context}"),
    };
    let mut release = Release::new(DeployTool::Helmfile, &target, spec.key("name").text(), namespace, &entry.spot);
    let setting = |key| if spec.key(key).is_null() { state.spec.key("helmDefaults").key(key) } else { spec.key(key) };
    let switch = [spec.key("installedTemplate"), spec.key("installed")].into_iter().find(|it| !it.is_null());
    let condition = spec.key("condition").text();
    if !condition.is_empty() && !values.get(condition).is_true() {
        release.presence = Presence::Ignored;
    } else if switch.is_some_and(|switch| !Node::of_text(switch.text().trim(), &switch.spot).is_true()) {
        release.presence = Presence::Uninstalled;
    }
    if setting("reuseValues").is_true() {
        release.flags.strategy = Strategy::ReuseValues;
    }
    release.skips_schema = setting("skipSchemaValidation").is_true();
    let own_or_shared = |key| if spec.key(key).is_null() { state.spec.key(key) } else { spec.key(key) };
    release.kube_version = Some(own_or_shared("kubeVersion").text().to_owned()).filter(|it| !it.is_empty());
    release.api_versions = own_or_shared("apiVersions").items().iter().map(|it| it.text().into()).collect();
    for key in ["jsonPatches", "strategicMergePatches", "transformers", "dependencies", "postRenderer"] {
        if !setting(key).one_or_many().is_empty() {
            let why =
                format!("The release's `{key}` are not applied, so its objects are shown as the chart renders them.");
            release.caveats.add_unread(Unread { why, trace: setting(key).json().to_string() });
        }
    }
    release.completed(|release| {
        let spec = rendered.as_ref().map_err(Clone::clone)?;
        release.chart = chart(loader, state, spec)?;
        add_values(loader, state, spec, &data(loader, state, &values, spec), release)?;
        add_settings(loader, state, spec, release)
    })
}

/// `entry` over the templates that it inherits from.
fn with_templates(state: &State, entry: &Node, usual: &Node, depth: usize) -> Result<Node> {
    let own = entry.key("inherit").one_or_many();
    let usual =
        usual.one_or_many().iter().filter(|name| !own.iter().any(|it| it.key("template").text() == name.text()));
    let mut merged = Node::default();
    for parent in usual.chain(own) {
        let name = parent.key("template").text_or(parent.text());
        let template = state.spec.key("templates").key(name);
        if template.is_null() || depth > MAX_INHERITANCE {
            return Err(parent
                .spot
                .error(format!("the release template `{name}` is missing, or inherits from itself")));
        }
        let mut template = with_templates(state, template, &Node::default(), depth + 1)?;
        parent.key("except").items().iter().for_each(|key| _ = template.remove(key.text()));
        merge_spec(&mut merged, &template, true);
    }
    merge_spec(&mut merged, entry, true);
    merged.spot = entry.spot.clone();
    Ok(merged)
}

/// What a release's templates see.
fn data(loader: &Loader, state: &State, values: &Node, spec: &Node) -> Map {
    let mut labels = spec.key("labels").clone();
    merge_spec(&mut labels, state.spec.key("commonLabels"), false);
    let labels: Map = labels.entries().map(|(key, label)| (key.as_str(), Value::from(label.text()))).collect();
    let context = spec.key("kubeContext").text_or(state.spec.get("helmDefaults.kubeContext").text());
    let release = Map::from_iter([
        ("Name", Value::from(spec.key("name").text())),
        ("Namespace", state.spec.key("namespace").text_or(spec.key("namespace").text()).into()),
        ("Chart", spec.key("chart").text().into()),
        ("ChartVersion", spec.key("version").text().into()),
        ("KubeContext", context.into()),
        ("Labels", labels.into()),
    ]);
    let data = loader.data(state, values);
    data.insert("Release", release);
    data.insert("KubeContext", context);
    data.insert("Chart", "");
    data
}

/// Renders the fields that may refer to `.Release`.
fn render(loader: &Loader, state: &State, values: &Node, mut spec: Node) -> Result<Node> {
    let fill = |spec: &mut Node, keys: &[&str]| {
        let mut seen = None;
        let before = spec.clone();
        let mut has_rendered = false;
        for key in keys.iter().filter(|key| !before.key(key).is_null()) {
            let mut render = |text: &str, spot: &_| {
                has_rendered = true;
                let data = seen.get_or_insert_with(|| data(loader, state, values, &before));
                loader.templates.string(text, data, &state.folder, spot)
            };
            *spec.entry(key) = match (*key, before.key(key)) {
                // Of `values`, only the paths are templates.
                ("values", list) => {
                    let item = |it: &Node| if it.is_map() { Ok(it.clone()) } else { it.filled(&mut render) };
                    let items = list.items().iter().map(item).collect::<Result<_>>()?;
                    Node { spot: list.spot.clone(), kind: crate::repository::node::Kind::List(items) }
                }
                (_, field) => field.filled(&mut render)?,
            };
        }
        Result::Ok(has_rendered)
    };
    for _ in 0..MAX_PASSES {
        if !fill(&mut spec, &["name", "namespace", "chart", "version", "labels", "kubeContext"])? {
            break;
        }
    }
    fill(&mut spec, &["installedTemplate", "values", "valuesTemplate", "secrets", "setTemplate"])?;
    Ok(spec)
}

fn chart(loader: &Loader, state: &State, spec: &Node) -> Result<ChartSource> {
    let chart = spec.key("chart").text();
    let version = spec.key("version").text();
    if chart.is_empty() {
        return Err(spec.spot.error("this release names no chart"));
    }
    let (alias, name) = chart.split_once('/').unwrap_or(("", chart));
    let repository = state.spec.key("repositories").items().iter().find(|it| it.key("name").text() == alias);
    let folder = join(&state.folder, chart);
    let tree = loader.tree;
    let remote = match (repository, folder) {
        _ if chart.starts_with("oci://") => RemoteChart::in_registry(chart, version),
        _ if chart.contains("::") || chart.starts_with("git") && chart.contains("://") => {
            return Ok(ChartSource::Unreachable("its chart is in another git repository".into()));
        }
        _ if chart.contains("://") => RemoteChart::new("", chart, ""),
        (None, Some(folder)) if tree.is_folder(&folder) && !tree.is_chart(&folder) => {
            return Ok(ChartSource::Unreachable(format!("`{folder}` holds manifests, and no chart")));
        }
        (None, Some(folder))
            if alias.is_empty() || alias.starts_with('.') || tree.is_chart(&folder) || tree.is_file(&folder) =>
        {
            return Ok(ChartSource::Folder(tree.clone(), folder));
        }
        (None, None) => return Ok(ChartSource::Unreachable(format!("`{chart}` lies outside the repository"))),
        (None, _) => RemoteChart::new(&format!("@{alias}"), name, version),
        (Some(repository), _) => match repository.key("url").text().trim_end_matches('/') {
            url if url.starts_with("git+") => {
                return Ok(ChartSource::Unreachable("its chart is in another git repository".into()));
            }
            url if repository.key("oci").is_true() || url.starts_with("oci://") => {
                RemoteChart::in_registry(&format!("oci://{}/{name}", url.trim_start_matches("oci://")), version)
            }
            url => RemoteChart::new(url, name, version),
        },
    };
    Ok(ChartSource::Remote(locked(loader, state, remote)))
}

/// `chart` at the version that `helmfile deps` wrote down, if it did.
fn locked(loader: &Loader, state: &State, mut chart: RemoteChart) -> RemoteChart {
    let stem = base_name(&state.path).trim_end_matches(".gotmpl").trim_end_matches(".yaml").trim_end_matches(".yml");
    let path = join(&state.folder, state.spec.key("lockFilePath").text()).filter(|path| loader.tree.is_file(path));
    let path = path.unwrap_or_else(|| child(&state.folder, &format!("{stem}.lock")));
    let documents = loader.tree.file(&path, &state.spec.spot).and_then(|file| file.documents()).unwrap_or_default();
    let pins = documents.iter().flat_map(|lock| lock.key("dependencies").items());
    let versions: Vec<_> =
        pins.filter(|it| it.key("name").text() == chart.name).map(|it| it.key("version").text()).collect();
    if let Ok(Some(index)) = chartroom_chart::choose_version(&versions, &chart.version, Default::default()) {
        chart.version = versions[index].into();
    }
    chart
}

fn add_values(loader: &Loader, state: &State, spec: &Node, data: &Map, release: &mut Release) -> Result<()> {
    let add = |release: &mut Release, values: Node| {
        values.each_text(&mut |text| note_reference(release, text));
        release.add_values(values)
    };
    for entry in spec.key("valuesTemplate").items().iter().chain(spec.key("values").items()) {
        if entry.is_map() {
            add(release, entry.clone())?;
            continue;
        }
        let files = loader.files(entry, state, may_be_missing(&[spec, &state.spec]))?;
        if files.len() > 1 {
            return Err(entry
                .spot
                .error("helmfile refuses a pattern that matches several of a release's values files"));
        }
        for file in files {
            if file.path.ends_with(".gotmpl") || file.mentions("ref+") {
                loader
                    .read(&file, data, Typing::Kubernetes)?
                    .into_iter()
                    .try_for_each(|values| add(release, values))?;
            } else {
                release.add_file(file)?;
            }
        }
    }
    for entry in spec.key("secrets").items() {
        let files = if entry.is_map() { Vec::new() } else { loader.secret_files(entry, state)? };
        for file in files {
            for values in file.documents()? {
                values.each_text(&mut |text| release.caveats.secrets.push(text.into()));
                release.add_values(values)?;
            }
        }
    }
    Ok(())
}

/// helmfile fetches a value such as `ref+vault://…` from a secret store.
fn note_reference(release: &mut Release, text: &str) {
    if let Some((store, _)) = text.strip_prefix("ref+").and_then(|rest| rest.split_once("://")) {
        release
            .caveats
            .assume(format!("Values that start with `ref+{store}://` are not fetched, and stay as they are."));
    }
}

fn add_settings(loader: &Loader, state: &State, spec: &Node, release: &mut Release) -> Result<()> {
    let escaped = |value: &Node| value.text().replace('{', r"\{").replace('}', r"\}").replace(',', r"\,");
    for (key, kind) in [("setTemplate", SetKind::Typed), ("set", SetKind::Typed), ("setString", SetKind::String)] {
        for entry in spec.key(key).items() {
            let name = entry.key("name").text();
            let list: Vec<_> = entry.key("values").items().iter().map(escaped).collect();
            note_reference(release, entry.key("value").text());
            if !entry.key("value").text().is_empty() {
                release.set(kind, name, &escaped(entry.key("value")), &entry.spot);
            } else if !entry.key("file").text().is_empty() {
                loader
                    .files(entry.key("file"), state, false)?
                    .iter()
                    .for_each(|it| release.set_file(name, it, &entry.spot));
            } else if !list.is_empty() {
                release.set(kind, name, &format!("{{{}}}", list.join(",")), &entry.spot);
            }
        }
    }
    Ok(())
}
