//! `.Capabilities`: what the cluster is and serves.

use chartroom_value::{Field, HelmVersion, List, ListType, Object, Record, Str, Value, go};

use crate::functions::{Library, Role};

/// The API versions compiled into Helm, in its order. Each version of Helm lacks a few.
const KNOWN_APIS: &[(&str, &str)] = &[
    ("", "v1"),
    ("admissionregistration.k8s.io/", "v1 v1alpha1 v1beta1"),
    ("internal.apiserver.k8s.io/", "v1alpha1"),
    ("apps/", "v1 v1beta1 v1beta2"),
    ("authentication.k8s.io/", "v1 v1alpha1 v1beta1"),
    ("authorization.k8s.io/", "v1 v1beta1"),
    ("autoscaling/", "v1 v2 v2beta1 v2beta2"),
    ("batch/", "v1 v1beta1"),
    ("certificates.k8s.io/", "v1 v1beta1 v1alpha1"),
    ("coordination.k8s.io/", "v1alpha2 v1beta1 v1"),
    ("discovery.k8s.io/", "v1 v1beta1"),
    ("events.k8s.io/", "v1 v1beta1"),
    ("extensions/", "v1beta1"),
    ("flowcontrol.apiserver.k8s.io/", "v1 v1beta1 v1beta2 v1beta3"),
    ("networking.k8s.io/", "v1 v1beta1"),
    ("node.k8s.io/", "v1 v1alpha1 v1beta1"),
    ("policy/", "v1 v1beta1"),
    ("rbac.authorization.k8s.io/", "v1 v1beta1 v1alpha1"),
    ("resource.k8s.io/", "v1 v1beta2 v1beta1 v1alpha3"),
    ("scheduling.k8s.io/", "v1alpha1 v1alpha2 v1beta1 v1"),
    ("storage.k8s.io/", "v1beta1 v1 v1alpha1"),
    ("storagemigration.k8s.io/", "v1alpha1 v1beta1"),
    ("apiextensions.k8s.io/", "v1beta1 v1"),
];

/// A Kubernetes version.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct KubeVersion {
    /// As templates see it.
    version: String,
    /// Without a vendor's suffix.
    plain: String,
    major: String,
    minor: String,
}

impl KubeVersion {
    /// Reads the argument of `--kube-version`: two or more numbers, then anything.
    pub fn parse(text: &str, helm: HelmVersion) -> Result<Self, String> {
        let quoted = go::quote(text.as_bytes());
        let trimmed = text.trim_start();
        let digits = trimmed.strip_prefix('v').unwrap_or(trimmed);
        let digits = &digits[..digits.find(|it: char| !it.is_ascii_digit() && it != '.').unwrap_or(digits.len())];
        let parts: Vec<_> = digits.split('.').take_while(|part| !part.is_empty()).collect();
        match parts[..] {
            [] => return Err(format!("could not parse {quoted} as version")),
            [_] => return Err(format!("illegal version string {quoted}")),
            [major, ..] if major.len() > 1 && major.starts_with('0') => {
                return Err(format!("illegal zero-prefixed version component \"{major}\" in {quoted}"));
            }
            _ => {}
        }
        let number = |part: &&str| {
            part.parse().map_err(|_| format!("illegal non-numeric version component \"{part}\" in {quoted}"))
        };
        let numbers: Vec<u64> = parts.iter().map(number).collect::<Result<_, _>>()?;
        let plain = format!("v{}", numbers.iter().map(u64::to_string).collect::<Vec<_>>().join("."));
        let typed = format!("v{}", text.strip_prefix('v').unwrap_or(text));
        let version = if helm.keeps_kube_version_suffix() { typed } else { plain.clone() };
        Ok(Self { version, plain, major: numbers[0].to_string(), minor: numbers[1].to_string() })
    }

    /// What an API server says of itself. Helm takes that as it is, a vendor's suffix and a minor of `31+` included.
    pub fn of_server(version: &str, major: &str, minor: &str) -> Self {
        Self { version: version.into(), plain: version.into(), major: major.into(), minor: minor.into() }
    }

    /// The version that a chart's `kubeVersion` is checked against.
    pub fn for_constraints(&self) -> &str {
        &self.plain
    }

    /// The version as templates see it.
    pub fn as_str(&self) -> &str {
        &self.version
    }
}

#[derive(Debug)]
struct KubeVersionObject {
    type_name: &'static str,
    fields: Vec<Field>,
    /// Go finds the `String` method when printing an action, but not once the struct is passed to a function.
    plain: Str,
}

impl Object for KubeVersionObject {
    fn type_name(&self) -> &'static str {
        self.type_name
    }

    fn fields(&self) -> &[Field] {
        &self.fields
    }
}

/// What `{{ .Capabilities.KubeVersion }}` prints, if `value` is that.
pub(crate) fn printed_kube_version(value: &Value) -> Option<Str> {
    value.as_object::<KubeVersionObject>().map(|version| version.plain.clone())
}

/// What templates are told about the cluster.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Capabilities {
    /// Its version.
    pub kube_version: KubeVersion,
    /// What it serves, as `group/version` or `group/version/Kind`.
    pub api_versions: Vec<String>,
}

impl Capabilities {
    /// What Helm assumes without a cluster.
    pub fn offline(helm: HelmVersion) -> Self {
        let minor = helm.default_kube_minor();
        let version = format!("v1.{minor}.0");
        let all =
            KNOWN_APIS.iter().flat_map(|(group, versions)| versions.split(' ').map(move |it| [group, it].concat()));
        Self {
            kube_version: KubeVersion::of_server(&version, "1", &minor.to_string()),
            api_versions: all.filter(|api| helm.knows_api(api)).collect(),
        }
    }

    /// The value of `.Capabilities`.
    pub fn to_value(&self, helm: HelmVersion) -> Value {
        let KubeVersion { version, plain, major, minor } = &self.kube_version;
        let mut fields = vec![Field::new("Version", &**version)];
        if helm.keeps_kube_version_suffix() {
            fields.push(Field::new("normalizedVersion", &**plain));
        }
        fields.extend([Field::new("Major", &**major), Field::new("Minor", &**minor)]);
        let kube_version =
            KubeVersionObject { type_name: helm.kube_version_type_name(), fields, plain: plain[..].into() };
        let apis = self.api_versions.iter().map(|api| Value::from(&**api)).collect();
        let build = helm.build_info().into_iter().map(|(name, json_name, text)| Field::optional(name, json_name, text));
        let build = Record { type_name: "version.BuildInfo", fields: build.collect() };
        let fields = vec![
            Field::new("KubeVersion", Value::object(kube_version)),
            Field::new("APIVersions", List::new(ListType::VersionSet(helm), apis)),
            Field::new("HelmVersion", Value::object(build)),
        ];
        Value::object(Record { type_name: helm.capabilities_type_name(), fields })
    }
}

pub(crate) fn register(library: &mut Library) {
    let version = |it: Value| it.as_object::<KubeVersionObject>().map_or(Value::Nil, |it| it.fields[0].value.clone());
    let has = |apis: Value, api: Str| apis.as_list().is_some_and(|apis| apis.items().contains(&api.into()));
    for helm in [HelmVersion::V3, HelmVersion::V4] {
        library.method(helm.kube_version_type_name(), "GitVersion", version);
        library
            .method(helm.kube_version_type_name(), "String", |it: Value| printed_kube_version(&it).unwrap_or_default());
        library.method(helm.version_set_type_name(), "Has", has).role(Role::HasApi);
        library.method(helm.capabilities_type_name(), "Copy", |it: Value| it);
    }
}
