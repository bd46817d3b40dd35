//! Private keys and certificates as Helm's functions make them. Errors are in Sprig's words.
//!
//! This is a crate of its own so that debug builds can optimise it: big-number code is generic, and is compiled with
//! its caller.

mod certificate;
mod fermat;
mod generate;
mod key;
mod prime;
mod stand_in;
#[cfg(test)]
mod tests;

pub use certificate::{Pair, Request, Role, check, issue};
pub use generate::{KeyKind, generate};
pub use stand_in::stand_in;

fn to_pem(label: &str, der: &[u8]) -> String {
    pem::encode_config(&pem::Pem::new(label, der), pem::EncodeConfig::new().set_line_ending(pem::LineEnding::LF))
}
