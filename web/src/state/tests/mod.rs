//! The page's state under a user's actions, with no browser.

mod drafts;
mod environments;
mod following;
mod reviews;
mod steps;
mod user;
mod walk;
