//! The one answer to "what here is secret, and where are its copies?". docs/secrets.md has the rules for users.
//!
//! A secret is known by where it flows, which the caller's trace tells, by its name (`names`) or by its form
//! (`forms`). [`Secrets`] gathers them, and [`Search`] finds their copies through quoting, escaping and base64. A
//! [`Mask`] hides what is found in reviews, findings and errors. Shared reviews put stand-ins there instead.

mod findings;
mod forms;
mod known;
mod mask;
mod names;
mod search;
mod walk;

pub use findings::{value_in, without_value};
pub use forms::{Reading, Why};
pub use known::{Secrets, is_plain_word, ordinary_words};
pub use mask::Mask;
pub use names::{could_be_a_password, could_be_a_token, flag_name, is_named_secret, is_public_name, is_reference};
pub use search::{Found, Search, decoded};
pub use walk::{Place, each_leaf};
