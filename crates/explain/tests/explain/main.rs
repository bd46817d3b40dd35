//! Explanations of small charts that are written here, and of the corpus where it is at hand.

mod corpus;
mod editing;
mod errors;
mod lines;
mod misreadings;
mod moving;
mod origins;
mod random_edits;
mod support;
mod unused;
mod validation;
