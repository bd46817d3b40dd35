//! The page's state under a user's actions, with no browser.

mod drafts;
mod following;
mod reviews;
mod steps;
mod user;
mod walk;
