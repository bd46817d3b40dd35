//! The web server behind `chartroom serve`.
//!
//! To add a route, merge it into the `api` of [`router`]: it is then under `/api/` and needs the token. A handler that
//! returns a [`handler::Failure`] shows its message in the page.

mod cluster;
mod follow;
mod guard;
mod handler;
mod remote;
mod repository;
mod site;
mod stamp;

use std::net::TcpListener;
use std::sync::Arc;

use anyhow::Result;
use axum::http::StatusCode;
use axum::middleware::from_fn_with_state;
use axum::routing::get;
use axum::{Json, Router};

pub use cluster::Agent;
pub use follow::{Followed, Input};
pub use guard::Guard;
pub use remote::Fetcher;
pub use repository::Listed;
pub use site::Site;

use self::handler::STACK_BYTES;

pub fn router(
    guard: Guard,
    site: Site,
    followed: Option<Followed>,
    review: Option<String>,
    listed: Listed,
    agent: Agent,
    fetcher: Fetcher,
) -> Router {
    let guard = Arc::new(guard);
    let api = Router::new()
        .merge(guard::routes(guard.clone()))
        .merge(follow::routes(followed))
        // The text of the review file or link that the page opens on, or `null`.
        .route("/shared", get(async move || Json(review)))
        .merge(repository::routes(listed))
        .merge(cluster::routes(agent))
        .merge(remote::routes(fetcher))
        .fallback(StatusCode::NOT_FOUND)
        .layer(from_fn_with_state(guard.clone(), guard::require_token));
    site.routes().nest("/api", api).layer(from_fn_with_state(guard, guard::require_own_origin))
}

/// Answers until the process is ended.
pub fn run(listener: TcpListener, router: Router) -> Result<()> {
    listener.set_nonblocking(true)?;
    let runtime = tokio::runtime::Builder::new_current_thread().thread_stack_size(STACK_BYTES).enable_all().build()?;
    Ok(runtime.block_on(async { axum::serve(tokio::net::TcpListener::from_std(listener)?, router).await })?)
}
