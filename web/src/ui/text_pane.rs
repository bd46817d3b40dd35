//! A text of the output, under a bar to copy or download it.

use std::sync::Arc;

use chartroom_model::Content;
use yew::prelude::*;

use super::code::{Code, Syntax};
use super::controls::Export;

/// `raw` has the bytes of a text that is not UTF-8.
pub fn text_pane(
    title: &'static str,
    file_name: &'static str,
    text: &Arc<String>,
    raw: Option<Content>,
    syntax: Syntax,
) -> Html {
    html! {
        <div class="column">
            <div class="bar plain">
                <h3>{title}</h3>
                <span class="spacer" />
                <Export what={title} {file_name} text={text.clone()} {raw} />
            </div>
            <Code label={title} text={text.clone()} {syntax} />
        </div>
    }
}
