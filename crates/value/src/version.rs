//! The two Helm releases that chartroom reproduces. Every difference between them is a method here, and no other
//! code matches on the version.

/// Which Helm to behave as.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum HelmVersion {
    /// Helm 3.19.0.
    V3,
    /// Helm 4.2.0.
    #[default]
    V4,
}

impl HelmVersion {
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

    /// Whether `fromToml` reads TOML 1.1, and not only 1.0.
    pub fn reads_toml_1_1(self) -> bool {
        self == Self::V4
    }

    /// Whether `toToml` writes large and small floats with an exponent.
    pub fn writes_toml_exponents(self) -> bool {
        self == Self::V4
    }

    /// Whether templates can call the function of this name.
    pub fn has_function(self, name: &str) -> bool {
        self == Self::V4 || !matches!(name, "mustToYaml" | "mustToToml")
    }
}
