//! From a kubeconfig and Helm's flags to a logged-in client, by client-go's rules.

mod connection;
mod grant;
mod kubeconfig;
mod login;
mod oidc;
mod plugin;

pub use connection::Connection;
pub(crate) use connection::Target;
