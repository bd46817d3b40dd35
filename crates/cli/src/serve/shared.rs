//! The shared review that the page opens on.

use axum::routing::get;
use axum::{Json, Router};

/// Answers with the text of the file or the link, or with `null`.
pub(super) fn routes(review: Option<String>) -> Router {
    Router::new().route("/shared", get(async move || Json(review)))
}
