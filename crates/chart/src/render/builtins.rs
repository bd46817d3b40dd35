//! `.Chart`, `.Release` and `.Files`.

use chartroom_value::{Field, HelmVersion, List, ListType, Map, MapType, Object, Record, Str, Value, go};

use crate::{Dependency, File, Maintainer, Release, Resolved};

const CHART_TYPE: &str = "struct { chart.Metadata; IsRoot bool }";

pub(super) fn release(release: &Release) -> Value {
    let entries = [
        ("Name", Value::from(&*release.name)),
        ("Namespace", Value::from(&*release.namespace)),
        ("Revision", Value::int(release.revision.into())),
        ("IsUpgrade", release.is_upgrade.into()),
        ("IsInstall", (!release.is_upgrade).into()),
        ("Service", "Helm".into()),
    ];
    Map::from_iter(entries).into()
}

pub(super) fn files(files: &[File]) -> Value {
    let entries = files.iter().map(|file| (&*file.path, Value::Bytes(file.data.clone())));
    Map::from_iter(entries).with_type(MapType::Files).into()
}

pub(super) fn chart(chart: &Resolved, is_root: bool) -> Value {
    let shape = Shape(chart.helm);
    let mut fields = shape.metadata(chart);
    let is_root = Field::new("IsRoot", is_root);
    if chart.helm.shows_chart_as_map() {
        fields.push(is_root);
        return shape.structure(CHART_TYPE, fields);
    }
    let metadata = Field::new("Metadata", shape.structure("chart.Metadata", fields.clone()));
    let declared = shape.structure(CHART_TYPE, vec![metadata.clone(), is_root.clone()]);
    fields.push(is_root);
    let promoted = shape.structure(CHART_TYPE, fields.clone());
    fields.push(metadata);
    Value::object(Embedding { reachable: fields, declared, promoted })
}

/// `Chart.yaml` as a struct, which marshals as a release record has it.
pub(super) fn metadata(chart: &Resolved) -> Value {
    let shape = Shape(HelmVersion::V3);
    shape.structure("chart.Metadata", shape.metadata(chart))
}

/// Helm 3's `.Chart`, which embeds the metadata: it prints as two fields, but marshals as the fields within.
#[derive(Debug)]
struct Embedding {
    reachable: Vec<Field>,
    declared: Value,
    promoted: Value,
}

impl Object for Embedding {
    fn type_name(&self) -> &'static str {
        CHART_TYPE
    }

    fn fields(&self) -> &[Field] {
        &self.reachable
    }

    fn text(&self) -> Option<Str> {
        Some(go::display(&self.declared))
    }

    fn marshal(&self) -> Option<Value> {
        Some(self.promoted.clone())
    }
}

/// Builds metadata from structs and typed lists, or from the plain maps and lists that Helm 4 turns them into.
struct Shape(HelmVersion);

impl Shape {
    fn structure(&self, type_name: &'static str, fields: Vec<Field>) -> Value {
        if self.0.shows_chart_as_map() {
            Map::from_iter(fields.into_iter().map(|field| (field.name, field.value))).into()
        } else {
            Value::object(Record { type_name, fields })
        }
    }

    fn list<T>(&self, ty: ListType, items: Option<&[T]>, convert: impl Fn(&T) -> Value) -> List {
        let values = items.unwrap_or_default().iter().map(convert).collect();
        match items {
            _ if self.0.shows_chart_as_map() => List::new(ListType::Any, values),
            Some(_) => List::new(ty, values),
            None => List::nil(ty),
        }
    }

    fn strings(&self, items: Option<&[String]>) -> List {
        self.list(ListType::Strings, items, |item| item.as_str().into())
    }

    fn metadata(&self, chart: &Resolved) -> Vec<Field> {
        let metadata = chart.metadata();
        let maintainers = self.list(ListType::Maintainers, metadata.maintainers.as_deref(), |one| self.maintainer(one));
        let dependencies = self.list(ListType::Dependencies, chart.dependencies.as_deref(), |one| self.dependency(one));
        let annotations = metadata.annotations.as_ref().map_or_else(Map::nil, |annotations| {
            annotations.iter().map(|(key, value)| (key.as_str(), Value::from(value.as_str()))).collect()
        });
        vec![
            Field::optional("Name", "name", &*chart.name),
            Field::optional("Home", "home", &*metadata.home),
            Field::optional("Sources", "sources", self.strings(metadata.sources.as_deref())),
            Field::optional("Version", "version", &*metadata.version),
            Field::optional("Description", "description", &*metadata.description),
            Field::optional("Keywords", "keywords", self.strings(metadata.keywords.as_deref())),
            Field::optional("Maintainers", "maintainers", maintainers),
            Field::optional("Icon", "icon", &*metadata.icon),
            Field::optional("APIVersion", "apiVersion", &*metadata.api_version),
            Field::optional("Condition", "condition", &*metadata.condition),
            Field::optional("Tags", "tags", &*metadata.tags),
            Field::optional("AppVersion", "appVersion", &*metadata.app_version),
            Field::optional("Deprecated", "deprecated", metadata.deprecated),
            Field::optional("Annotations", "annotations", annotations.with_type(MapType::Strings)),
            Field::optional("KubeVersion", "kubeVersion", &*metadata.kube_version),
            Field::optional("Dependencies", "dependencies", dependencies),
            Field::optional("Type", "type", &*metadata.chart_type),
        ]
    }

    fn maintainer(&self, maintainer: &Maintainer) -> Value {
        let fields = vec![
            Field::optional("Name", "name", &*maintainer.name),
            Field::optional("Email", "email", &*maintainer.email),
            Field::optional("URL", "url", &*maintainer.url),
        ];
        self.structure("*chart.Maintainer", fields)
    }

    fn dependency(&self, dependency: &Dependency) -> Value {
        let imports = self.list(ListType::Any, dependency.import_values.as_deref(), Value::deep_copy);
        let fields = vec![
            Field { json_name: "name", ..Field::new("Name", &*dependency.name) },
            Field::optional("Version", "version", &*dependency.version),
            Field { json_name: "repository", ..Field::new("Repository", &*dependency.repository) },
            Field::optional("Condition", "condition", &*dependency.condition),
            Field::optional("Tags", "tags", self.strings(dependency.tags.as_deref())),
            Field::optional("Enabled", "enabled", dependency.enabled),
            Field::optional("ImportValues", "import-values", imports),
            Field::optional("Alias", "alias", &*dependency.alias),
        ];
        self.structure("*chart.Dependency", fields)
    }
}
