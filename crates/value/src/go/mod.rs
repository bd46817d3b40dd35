//! The parts of Go's standard library whose behaviour shows in a chart's output.

pub mod duration;
pub mod float;
pub mod int;
pub mod path;
mod print;
mod printf;
mod quote;
mod spec;
#[cfg(test)]
mod tests;
mod unicode;

pub use print::{MONTHS, WEEKDAYS, display, sprint, sprintln, stringer, write};
pub use printf::sprintf;
pub use quote::{quote, unquote, unquote_char};
pub use unicode::{
    decode_rune, is_digit, is_letter, is_lower, is_number, is_print, is_punct, is_title, is_upper, push_rune, runes,
    to_lower, to_title, to_upper, trim_space,
};
