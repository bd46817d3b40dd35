//! The nouns that all shells share: the specs that go into the driver, and the findings and reviews that come out.
//!
//! Commands print the latter as JSON, and programs depend on their names: add, never rename.

mod deployer;
mod discussion;
mod dry_run;
mod environment;
mod files;
mod finding;
mod how;
mod hunk;
mod inspection;
mod line;
mod object;
mod place;
mod problem;
mod repository;
mod review;
mod setting;
mod share;
mod spec;
mod summary;
mod timeline;
mod value;
pub mod words;

pub use deployer::{CrdPolicy, DeployerNote, DeployerSpec, PostRendered, Pruning};
pub use discussion::{Anchor, Comment, Discussion, Tick};
pub use dry_run::DryRunAnswer;
pub use environment::{Environment, EnvironmentCell, EnvironmentRow, EnvironmentTable, Environments};
pub use files::{Content, Edit, Files, NamedFile, file_name};
pub use finding::{Excerpt, Finding, FindingKind, Fix, Privacy, Quote, Severity, TextEdit};
pub use how::{FieldAnswer, FieldOnLine, FieldQuestion, FoundValues, ObjectName, OtherChange};
pub use hunk::{DiffLine, Hunk, LineChange};
pub use inspection::{
    Evaluation, FileLine, FileMarks, Inspected, Inspection, InspectionTopic, Matches, MisspeltKey, NamedTemplate,
    PartValue, Remark, RunValue, Runs, UnreachedText,
};
pub use line::{Condition, Effect, LineExplanation, ValueUse};
pub use object::ObjectRef;
pub use place::{At, Side, SourceKind};
pub use problem::Problem;
pub use repository::{DeployTool, ReleaseAction, ReleaseReview, RepositoryReview};
pub use review::{
    Action, Assumption, ChartName, CrdChange, FieldChange, FieldFate, Fold, HookRun, ObjectReview, Review, Strategy,
    ValueChange,
};
pub use setting::{SetKind, Setting};
pub use share::{Download, Parcel, Received, Sending, Shared, Suspect};
pub use spec::{
    Helm, HistoryStep, InstalledSpec, Limits, ReleaseName, RenderEnv, RenderOptions, RenderSpec, UpgradeFlags,
    UpgradeSpec, ValuesSpec,
};
pub use summary::{Counts, Fact, Summary, Topic, Weight};
pub use timeline::{ComparedValue, Comparison, Outcome, Provenance, Revision};
pub use value::{Layer, LayerKind, ValueRow};

/// What stands for secret data.
pub const MASK: &str = "(hidden)";
