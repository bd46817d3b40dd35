//! Runs the `chartroom` binary beside real Helm 3 and 4.

mod advice;
mod cases;
mod commands;
mod embedded;
mod environments;
mod explanations;
mod fixing;
mod generated;
mod how;
mod inspector;
mod limits;
mod manual;
mod migrating;
mod pull_requests;
mod registries;
mod registry_forms;
mod repositories;
mod reviews;
mod saving;
mod serve;
mod server;
mod sharing;
mod sync;
mod tools;
mod upgrades;
