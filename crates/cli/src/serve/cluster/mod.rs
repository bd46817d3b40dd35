//! The cluster, for the page. It is contacted only within a request, and each request reads the kubeconfig afresh.

mod agent;
mod applying;
mod planning;
mod releases;
mod sharing;

use std::sync::Arc;

pub use agent::Agent;
use axum::Router;
use axum::extract::DefaultBodyLimit;
use chartroom_chart::SizeLimits;

use super::handler::action;

/// In JSON, a byte of a chart takes up to this many.
const JSON_GROWTH: u64 = 4;

pub(super) fn routes(agent: Agent) -> Router {
    let agent = Arc::new(agent);
    let whole_chart = DefaultBodyLimit::max((SizeLimits::default().chart * JSON_GROWTH) as usize);
    Router::new()
        .route("/cluster/releases", action(&agent, releases::list))
        .route("/cluster/release", action(&agent, releases::open))
        .route("/cluster/plan", action(&agent, planning::plan).layer(whole_chart))
        .route(
            "/cluster/share",
            action(&agent, |agent, (id, sending)| agent.shown.share(id, sending)).layer(whole_chart),
        )
        .route(
            "/cluster/review",
            action(&agent, |agent, (id, aspect, discussion)| agent.shown.answer(id, aspect, &discussion))
                .layer(whole_chart),
        )
        .route("/applying", action(&agent, applying::under_way))
        .route("/cluster/apply", action(&agent, applying::start))
        .route("/cluster/progress", action(&agent, applying::progress))
}
