//! Runs the `chartroom` binary beside real Helm 3 and 4.

mod cases;
mod commands;
mod explanations;
mod registries;
mod repositories;
mod server;
mod tools;
