//! What the routes' handlers share: a thread to work on, and errors as the page may hear of them.

use std::sync::Arc;

use anyhow::{Context, Result};
use axum::Json;
use axum::body::Bytes;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use axum::routing::{MethodRouter, post};
use chartroom_agent::ErrorKind;
use chartroom_model::Problem;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::report;

/// What the page may hear of a failure to connect. The rest can quote the kubeconfig or a credential plugin's output.
const PLAIN_CAUSES: [(&str, &str); 7] = [
    ("no current context", "the kubeconfig has no current context"),
    ("failed to read kubeconfig", "the kubeconfig cannot be read"),
    ("credential plugin", "the kubeconfig's credential plugin failed"),
    ("Connection refused", "the connection was refused"),
    ("certificate", "a certificate was not accepted"),
    ("failed to lookup address", "its name was not found"),
    ("no answer in time", "it does not answer"),
];

/// An error as the page may hear of it.
pub(super) fn problem(error: &anyhow::Error) -> Problem {
    let message = format!("{error:#}");
    let Some(in_cluster) = error.downcast_ref::<chartroom_agent::Error>() else {
        let findings = error.downcast_ref::<Problem>().map(|it| it.findings.clone()).unwrap_or_default();
        return Problem { findings, ..Problem::new(message) };
    };
    let advice = in_cluster.advice.as_ref().map(|advice| format!("\n{advice}")).unwrap_or_default();
    if in_cluster.kind != ErrorKind::Connection {
        return Problem { findings: in_cluster.findings.clone(), ..Problem::new(message + &advice) };
    }
    report::error(error);
    let cause = PLAIN_CAUSES.iter().find(|(sign, _)| message.contains(sign)).map(|(_, cause)| format!(": {cause}"));
    let cause = cause.unwrap_or_default();
    Problem::new(format!("The cluster cannot be reached{cause}. The terminal of chartroom serve says more.{advice}"))
}

/// That of a main thread, on which the commands do the same work.
pub(super) const STACK_BYTES: usize = 8 << 20;

/// An error for the page to show.
pub(super) struct Failure(anyhow::Error);

impl<E: Into<anyhow::Error>> From<E> for Failure {
    fn from(error: E) -> Self {
        Self(error.into())
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        (StatusCode::UNPROCESSABLE_ENTITY, problem(&self.0).message).into_response()
    }
}

/// Runs `work` on a thread of its own, where it may block and may use the core's values, which stay on one thread.
pub(super) async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T, Failure> {
    Ok(tokio::task::spawn_blocking(work).await??)
}

/// A route that takes and gives JSON. It is a POST, which no link and no address bar sends.
pub(super) fn action<S: Send + Sync + 'static, Q: DeserializeOwned + 'static, A: Serialize + 'static>(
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
