//! What happens over time: reading, rendering and saving.

pub mod cluster;
pub mod command;
pub mod drafts;
pub mod explain;
pub mod fixes;
pub mod follow;
pub mod how;
pub mod latest;
pub mod open;
pub mod preferences;
pub mod receive;
pub mod releases;
pub mod render;
pub mod repository;
pub mod save;
pub mod share;
pub mod start;
mod task;
pub mod upgrade;
mod uploads;
