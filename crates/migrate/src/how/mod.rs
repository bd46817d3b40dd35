//! Finds the values that give one field of one object a wanted value.
//!
//! The trace tells which keys the object's template read (`leads`). The likeliest get the value itself, and the others
//! get markers, many to a render, which show whether they reach the field and what they would have to be (`probes`).
//! If none does, the same is tried behind each likely switch. A render of the whole chart proves each answer, and the
//! one that changes the fewest fields wins.

mod changes;
mod edit;
mod field;
mod goal;
mod leads;
mod line;
mod pattern;
mod probes;
mod scene;
mod search;

pub use changes::{ObjectChange, SideEffect, side_effects};
pub use edit::{hunks, values_file, write_into};
pub use field::{follow, parse_field, split_assignment};
pub use goal::{Fit, Goal, Object};
pub use line::field_on_line;
pub use search::{Obstacle, find_values};
