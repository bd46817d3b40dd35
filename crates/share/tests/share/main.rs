//! The format, the merging of comments, and what is left out.

mod format;
mod merging;
mod releases;
mod secrets;

use std::sync::Arc;

use chartroom_model::Files;

fn files(texts: &[(&str, &str)]) -> Arc<Files> {
    Arc::new(texts.iter().map(|(path, text)| (path.to_string(), text.as_bytes().to_vec().into())).collect())
}
