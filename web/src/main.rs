//! The playground. It draws what the worker returns, and holds no Helm logic.
//!
//! `state` is plain data and its reducers, `effects` is what happens over time, and `ui` draws.

mod agent;
mod bridge;
mod effects;
mod engine;
mod form;
mod state;
mod store;
mod ui;

fn main() {
    let root = gloo::utils::document().get_element_by_id("app").expect("index.html has #app");
    yew::Renderer::<ui::App>::with_root(root).render();
}
