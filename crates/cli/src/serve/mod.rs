//! The web server behind `chartroom serve`.
//!
//! To add a route, merge it into the `api` of [`router`]: it is then under `/api/` and needs the token. A handler that
//! returns a [`Failure`] shows its message in the page.

mod cluster;
mod follow;
mod guard;
mod remote;
mod shared;
mod site;

use std::net::TcpListener;
use std::sync::Arc;

use anyhow::{Context, Result};
use axum::body::Bytes;
use axum::http::StatusCode;
use axum::middleware::from_fn_with_state;
use axum::response::{IntoResponse, Response};
use axum::routing::{MethodRouter, post};
use axum::{Json, Router};
pub use cluster::Agent;
pub use follow::{Followed, Input};
pub use guard::Guard;
pub use remote::Fetcher;
use serde::Serialize;
use serde::de::DeserializeOwned;
pub use site::Site;

/// That of a main thread, on which the commands do the same work.
const STACK_BYTES: usize = 8 << 20;

pub fn router(
    guard: Guard,
    site: Site,
    followed: Option<Followed>,
    review: Option<String>,
    agent: Agent,
    fetcher: Fetcher,
) -> Router {
    let guard = Arc::new(guard);
    let api = Router::new()
        .merge(guard::routes(guard.clone()))
        .merge(follow::routes(followed))
        .merge(shared::routes(review))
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

/// An error for the page to show.
struct Failure(anyhow::Error);

impl<E: Into<anyhow::Error>> From<E> for Failure {
    fn from(error: E) -> Self {
        Self(error.into())
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        (StatusCode::UNPROCESSABLE_ENTITY, cluster::problem(&self.0).message).into_response()
    }
}

/// Runs `work` on a thread of its own, where it may block and may use the core's values, which stay on one thread.
async fn blocking<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T, Failure> {
    Ok(tokio::task::spawn_blocking(work).await??)
}

/// A route that takes and gives JSON. It is a POST, which no link and no address bar sends.
fn action<S: Send + Sync + 'static, Q: DeserializeOwned + 'static, A: Serialize + 'static>(
    state: &Arc<S>,
    work: fn(&S, Q) -> Result<A>,
) -> MethodRouter {
    let state = state.clone();
    post(move |body: Bytes| {
        blocking(move || {
            let question = serde_json::from_slice(&body).context("the request is not one that the page sends")?;
            Ok(Json(work(&state, question)?).into_response())
        })
    })
}
