//! The chart, out of the page.

use chartroom_model::Content;
use chartroom_protocol::Request;

use super::task::task;
use crate::bridge;
use crate::state::Notice;
use crate::store::Store;

pub fn archive(store: &Store) {
    task(store, "Packing the chart", async |store| {
        match store.engine.ask_about::<(String, Content)>(&store.work.files, Request::Pack).await {
            Ok((name, archive)) => bridge::save_file(&name, archive.bytes().to_vec()),
            Err(problem) => {
                let notice = Notice::error(format!("Could not pack the chart: {}", problem.message));
                store.send(Notice { ends_with_edit: true, ..notice });
            }
        }
        Ok(())
    });
}
