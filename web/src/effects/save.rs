//! The chart, out of the page.

use chartroom_model::Content;
use chartroom_protocol::Request;

use super::task;
use crate::bridge;
use crate::store::Store;

pub fn archive(store: &Store) {
    task(store, "Packing the chart", async |store| {
        let packed = store.engine.ask_about(&store.work.files, Request::Pack).await;
        let (name, archive): (String, Content) =
            packed.map_err(|problem| format!("Could not pack the chart: {}", problem.message))?;
        bridge::save_file(&name, archive.bytes().to_vec());
        Ok(())
    });
}
