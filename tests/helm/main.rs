//! Runs the `chartroom` binary beside real Helm 3 and 4.

mod cases;
mod commands;
mod explanations;
mod generated;
mod limits;
mod registries;
mod repositories;
mod serve;
mod reviews;
mod server;
mod sync;
mod tools;
mod upgrades;
