//! The web server behind `chartroom serve`.
//!
//! To add a route, merge it into the `api` of [`router`]: it is then under `/api/` and needs the token. A handler that
//! returns a [`Failure`] shows its message in the page.

mod follow;
mod guard;
mod shared;
mod site;

use std::net::TcpListener;
use std::sync::Arc;

use anyhow::Result;
use axum::Router;
use axum::http::StatusCode;
use axum::middleware::from_fn_with_state;
use axum::response::{IntoResponse, Response};
pub use follow::{Followed, Input};
pub use guard::Guard;
pub use site::Site;

pub fn router(guard: Guard, site: Site, followed: Option<Followed>, review: Option<String>) -> Router {
    let guard = Arc::new(guard);
    let api = Router::new()
        .merge(guard::routes(guard.clone()))
        .merge(follow::routes(followed))
        .merge(shared::routes(review))
        .fallback(StatusCode::NOT_FOUND)
        .layer(from_fn_with_state(guard.clone(), guard::require_token));
    site.routes().nest("/api", api).layer(from_fn_with_state(guard, guard::require_own_origin))
}

/// Answers until the process is ended.
pub fn run(listener: TcpListener, router: Router) -> Result<()> {
    listener.set_nonblocking(true)?;
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    Ok(runtime.block_on(async { axum::serve(tokio::net::TcpListener::from_std(listener)?, router).await })?)
}

/// An error for the page to show.
struct Failure(anyhow::Error);

impl<E: Into<anyhow::Error>> From<E> for Failure {
    fn from(error: E) -> Self {
        Self(error.into())
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        (StatusCode::UNPROCESSABLE_ENTITY, format!("{:#}", self.0)).into_response()
    }
}

/// Runs `work` on a thread of its own, where it may block and may use the core's values, which stay on one thread.
async fn blocking<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T, Failure> {
    Ok(tokio::task::spawn_blocking(work).await??)
}
