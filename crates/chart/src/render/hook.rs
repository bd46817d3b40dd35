//! What a document's `helm.sh/hook*` annotations say.

use chartroom_value::yaml::Head;

/// When a hook runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the variants are Helm's names")]
pub enum HookEvent {
    PreInstall,
    PostInstall,
    PreUpgrade,
    PostUpgrade,
    PreRollback,
    PostRollback,
    PreDelete,
    PostDelete,
    Test,
}

impl HookEvent {
    const ALL: [Self; 9] = [
        Self::PreInstall,
        Self::PostInstall,
        Self::PreUpgrade,
        Self::PostUpgrade,
        Self::PreRollback,
        Self::PostRollback,
        Self::PreDelete,
        Self::PostDelete,
        Self::Test,
    ];

    /// The name in annotations and in release records.
    pub fn name(self) -> &'static str {
        match self {
            Self::PreInstall => "pre-install",
            Self::PostInstall => "post-install",
            Self::PreUpgrade => "pre-upgrade",
            Self::PostUpgrade => "post-upgrade",
            Self::PreRollback => "pre-rollback",
            Self::PostRollback => "post-rollback",
            Self::PreDelete => "pre-delete",
            Self::PostDelete => "post-delete",
            Self::Test => "test",
        }
    }

    fn parse(name: &str) -> Option<Self> {
        let name = if name == "test-success" { "test" } else { name };
        Self::ALL.into_iter().find(|event| event.name() == name)
    }
}

/// A document that Helm applies around a release, not as part of it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hook {
    /// When it runs.
    pub events: Vec<HookEvent>,
    /// Lighter hooks run first.
    pub weight: i64,
    /// When it is deleted, such as `hook-succeeded`. Helm keeps names that it does not know.
    pub delete_policies: Vec<String>,
    /// When its logs are shown.
    pub output_log_policies: Vec<String>,
}

/// What Helm makes of a document.
pub(super) enum Role {
    Resource,
    Hook(Hook),
    /// It names an event that Helm does not know, and is left out.
    Dropped,
}

impl Role {
    pub fn of(head: &Head) -> Self {
        let annotation =
            |wanted| head.annotations.iter().flatten().find(|(key, _)| key == wanted).map(|(_, text)| text);
        let names = |key| annotation(key).map(|list| list.split(',').map(|name| name.trim().to_lowercase()).collect());
        let Some::<Vec<_>>(events) = names("helm.sh/hook") else { return Self::Resource };
        let Some(events) = events.iter().map(|name| HookEvent::parse(name)).collect() else { return Self::Dropped };
        Self::Hook(Hook {
            events,
            weight: annotation("helm.sh/hook-weight").and_then(|weight| weight.parse().ok()).unwrap_or(0),
            delete_policies: names("helm.sh/hook-delete-policy").unwrap_or_default(),
            output_log_policies: names("helm.sh/hook-output-log-policy").unwrap_or_default(),
        })
    }
}
