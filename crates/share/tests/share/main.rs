//! The format, the merging of comments, and what is left out.

mod format;
mod merging;
mod secrets;

use std::rc::Rc;

use chartroom_protocol::Files;

fn files(texts: &[(&str, &str)]) -> Rc<Files> {
    Rc::new(texts.iter().map(|(path, text)| (path.to_string(), text.as_bytes().to_vec().into())).collect())
}
