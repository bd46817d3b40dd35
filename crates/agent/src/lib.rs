//! Reads a Kubernetes cluster and carries out Helm's operations on it, in Helm's own release records.
//!
//! Everything starts from a [`Cluster`]:
//!
//! | To | Call |
//! |---|---|
//! | Name the cluster | [`Cluster::identity`] |
//! | Read releases | [`Cluster::releases`], [`Cluster::history`], [`Cluster::revision`], [`Cluster::live_objects`] |
//! | Install or upgrade as Helm does | [`Cluster::deploy`], after [`Cluster::decide`] to do so only on a change |
//! | Review first | [`Cluster::plan`], then [`Cluster::apply`] |
//! | Undo | [`Cluster::rollback`], [`Cluster::uninstall`] |
//! | Follow progress, or stop | [`Cluster::observed`], [`Cluster::interruptible`] |
//!
//! Every call blocks, and needs no runtime.

mod api;
mod cluster;
mod connect;
mod deploy;
mod discovery;
mod draft;
mod error;
mod event;
mod history;
mod hooks;
mod legacy_readiness;
mod object;
mod options;
mod plan;
mod readiness;
mod record;
mod resource;
mod rollback;
mod rollout;
mod store;
mod transition;
mod uninstall;
mod wait;
mod watch;
mod write;

pub use cluster::{Cluster, ClusterIdentity};
pub use connect::Connection;
pub use draft::dry_run_install;
pub use error::{Error, ErrorKind, Result};
pub use event::{Event, Progress};
pub use history::History;
pub use options::{ApplyOptions, Cascade, DryRun, Intent, Proposal, Rollback, UninstallOptions};
pub use plan::{Decision, Planned, SavedPlan};
pub use record::Revision;
