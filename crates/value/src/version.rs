//! The two Helm releases that chartroom reproduces. Every difference between them is a method here, and no other
//! code matches on the version.

/// Which Helm to behave as.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum HelmVersion {
    /// Helm 3.19.0.
    V3,
    /// Helm 4.2.0.
    #[default]
    V4,
}

impl std::fmt::Display for HelmVersion {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(if *self == Self::V3 { "Helm 3" } else { "Helm 4" })
    }
}

impl HelmVersion {
    /// The version that this is not.
    pub fn other(self) -> Self {
        if self == Self::V3 { Self::V4 } else { Self::V3 }
    }

    /// The Go type of `.Values`.
    pub fn values_type_name(self) -> &'static str {
        match self {
            Self::V3 => "chartutil.Values",
            Self::V4 => "common.Values",
        }
    }

    /// The Go type of `.Capabilities.APIVersions`.
    pub fn version_set_type_name(self) -> &'static str {
        match self {
            Self::V3 => "chartutil.VersionSet",
            Self::V4 => "common.VersionSet",
        }
    }

    /// Whether the semver library bounds its input, refuses to overflow, and quotes a bad constraint.
    pub fn has_strict_semver(self) -> bool {
        self == Self::V4
    }

    /// Whether `urlParse` wants an IPv6 address between brackets, and at most one colon in an HTTP host.
    pub fn has_strict_url_hosts(self) -> bool {
        self == Self::V4
    }

    /// Whether objects can be applied server-side, as those of a new release then are.
    pub fn applies_server_side(self) -> bool {
        self == Self::V4
    }

    /// Whether a rollback takes over an object that exists but is not in the latest manifest.
    pub fn adopts_on_rollback(self) -> bool {
        self == Self::V4
    }

    /// Whether `fromToml` reads TOML 1.1, and not only 1.0.
    pub fn reads_toml_1_1(self) -> bool {
        self == Self::V4
    }

    /// Whether `toToml` writes large and small floats with an exponent.
    pub fn writes_toml_exponents(self) -> bool {
        self == Self::V4
    }

    /// The Go type of `.Capabilities`.
    pub fn capabilities_type_name(self) -> &'static str {
        match self {
            Self::V3 => "*chartutil.Capabilities",
            Self::V4 => "*common.Capabilities",
        }
    }

    /// The Go type of `.Capabilities.KubeVersion`.
    pub fn kube_version_type_name(self) -> &'static str {
        match self {
            Self::V3 => "chartutil.KubeVersion",
            Self::V4 => "common.KubeVersion",
        }
    }

    /// The fields of `.Capabilities.HelmVersion`: Go name, JSON name and value. The commit and the compiler differ
    /// between builds of one release, so they are left empty.
    pub fn build_info(self) -> Vec<(&'static str, &'static str, &'static str)> {
        let version = if self == Self::V4 { "v4.2.0" } else { "v3.19.0" };
        let common = [
            ("Version", "version", version),
            ("GitCommit", "git_commit", ""),
            ("GitTreeState", "git_tree_state", "clean"),
            ("GoVersion", "go_version", ""),
        ];
        let client = (self == Self::V4).then_some(("KubeClientVersion", "kube_client_version", "v1.36"));
        common.into_iter().chain(client).collect()
    }

    /// The minor version of Kubernetes that is assumed without a cluster.
    pub fn default_kube_minor(self) -> u64 {
        match self {
            Self::V3 => 34,
            Self::V4 => 36,
        }
    }

    /// Whether templates see a vendor's suffix on the Kubernetes version.
    pub fn keeps_kube_version_suffix(self) -> bool {
        self == Self::V4
    }

    /// Whether an API that some Helm has compiled in is in this one.
    pub fn knows_api(self, api: &str) -> bool {
        match api {
            "scheduling.k8s.io/v1alpha2" | "storagemigration.k8s.io/v1beta1" => self == Self::V4,
            "autoscaling/v2beta1" | "autoscaling/v2beta2" => self == Self::V3,
            "scheduling.k8s.io/v1alpha1" | "storagemigration.k8s.io/v1alpha1" => self == Self::V3,
            _ => true,
        }
    }

    /// Whether most template errors are printed as three lines for each call.
    pub fn spreads_errors_over_lines(self) -> bool {
        self == Self::V4
    }

    /// Whether an authority's key identifier is its key's SHA-1, and not a part of its SHA-256.
    pub fn identifies_keys_by_sha1(self) -> bool {
        self == Self::V3
    }

    /// Whether templates can call the function of this name.
    pub fn has_function(self, name: &str) -> bool {
        self == Self::V4 || !matches!(name, "mustToYaml" | "mustToToml")
    }
}

/// Charts and values.
impl HelmVersion {
    /// Whether a top chart with this `apiVersion` loads.
    pub fn reads_chart_api_version(self, api_version: &str) -> bool {
        self == Self::V3 || matches!(api_version, "v1" | "v2")
    }

    /// Whether a chart may not be called `.` or `..`.
    pub fn refuses_dots_as_chart_name(self) -> bool {
        self == Self::V4
    }

    /// Whether every document of a values file counts, and not only the first.
    pub fn merges_values_documents(self) -> bool {
        self == Self::V4
    }

    /// Whether `--set-json` takes a bare object.
    pub fn accepts_json_object_setting(self) -> bool {
        self == Self::V4
    }

    /// Whether a `--set` that ends inside an index, as `a[0` does, passes in silence.
    pub fn forgives_unclosed_index(self) -> bool {
        self == Self::V4
    }

    /// Whether nulls in a chart's own maps are left out, so that a user's null finds nothing there to delete.
    pub fn drops_null_defaults(self) -> bool {
        self == Self::V4
    }

    /// Whether merging two maps copies the nulls of the stronger into the weaker, which imports can show.
    pub fn writes_nulls_into_weaker_map(self) -> bool {
        self == Self::V4
    }

    /// Whether two aliases of a chart each get a copy of its dependencies, and do not share them.
    pub fn gives_aliases_their_own_dependencies(self) -> bool {
        self == Self::V4
    }

    /// Whether a schema's `$ref` to an unknown URN accepts anything.
    pub fn ignores_urn_references(self) -> bool {
        self == Self::V4
    }

    /// Whether `.Chart` is a map and not a struct.
    pub fn shows_chart_as_map(self) -> bool {
        self == Self::V4
    }

    /// Whether the white space after a file's last document is kept.
    pub fn keeps_space_after_documents(self) -> bool {
        self == Self::V4
    }

    /// The known kinds that follow `APIService`.
    pub fn kinds_installed_last(self) -> &'static [&'static str] {
        match self {
            Self::V3 => &[],
            Self::V4 => &["MutatingWebhookConfiguration", "ValidatingWebhookConfiguration"],
        }
    }

    /// What comes before an error about the release name.
    pub fn release_name_preamble(self) -> &'static str {
        match self {
            Self::V3 => "",
            Self::V4 => "release name check failed: ",
        }
    }

    /// What comes before an error in applying dependencies.
    pub fn dependency_failure_preamble(self) -> &'static str {
        match self {
            Self::V3 => "",
            Self::V4 => "chart dependencies processing failed: ",
        }
    }

    /// What comes before the list of missing dependencies.
    pub fn missing_dependency_preamble(self) -> &'static str {
        match self {
            Self::V3 => {
                "An error occurred while checking for chart dependencies. \
                 You may need to run `helm dependency build` to fetch missing dependencies: "
            }
            Self::V4 => {
                "an error occurred while checking for chart dependencies. \
                 You may need to run 'helm dependency build' to fetch missing dependencies: "
            }
        }
    }
}

/// Releases in a cluster.
impl HelmVersion {
    /// 3 or 4.
    pub fn major(self) -> u8 {
        if self == Self::V3 { 3 } else { 4 }
    }

    /// The flag that undoes a failed install or upgrade.
    pub fn rollback_flag(self) -> &'static str {
        if self == Self::V3 { "atomic" } else { "rollback-on-failure" }
    }

    /// Why a name cannot be installed again.
    pub fn name_in_use(self) -> &'static str {
        match self {
            Self::V3 => "cannot re-use a name that is still in use",
            Self::V4 => "release name check failed: cannot reuse a name that is still in use",
        }
    }

    /// Whether `--wait` follows Kubernetes' conventions for a status, and not Helm's own older rules.
    pub fn waits_by_kstatus(self) -> bool {
        self == Self::V4
    }

    /// Whether an upgrade fails if it cannot delete an object that left the chart.
    pub fn minds_failed_deletions(self) -> bool {
        self == Self::V4
    }

    /// Whether the ownership check passes an object with only a `generateName`, and refuses one with a `name` too.
    pub fn knows_generated_names(self) -> bool {
        self == Self::V4
    }

    /// Whether a file of `crds/` must hold an object.
    pub fn refuses_empty_crd_files(self) -> bool {
        self == Self::V4
    }

    /// Whether a deleted hook is waited for even without `--wait`.
    pub fn always_awaits_deleted_hooks(self) -> bool {
        self == Self::V3
    }

    /// Whether `list` shows releases in every state, and not only deployed and failed ones.
    pub fn lists_every_state(self) -> bool {
        self == Self::V4
    }

    /// Whether a release's summary has a `DESCRIPTION` line.
    pub fn prints_description(self) -> bool {
        self == Self::V4
    }

    /// Whether a record holds an unset time as an empty string, and does not leave it out.
    pub fn writes_unset_times(self) -> bool {
        self == Self::V3
    }
}
