//! The buttons that download a review's reports.

use std::rc::Rc;

use chartroom_model::Review;
use chartroom_protocol::Aspect;
use yew::prelude::*;

use crate::effects::upgrade::export;
use crate::store::Store;
use crate::ui::icon::Icon;

/// They are off while there is no `review` of the present inputs.
pub fn report_buttons(store: &Store, review: Option<&Rc<Review>>) -> Html {
    let button = |(label, report, extension): (&'static str, Aspect, &str)| {
        let file_name = review.map(|it| format!("{}-upgrade.{extension}", it.release)).unwrap_or_default();
        let onclick = store.starts(move |store, _| export(store, report, file_name.clone()));
        let name = format!("Download the {label} report");
        html! {
            <button aria-label={name.clone()} title={name} disabled={review.is_none()} {onclick}>
                {Icon::DOWNLOAD.draw()}{label}
            </button>
        }
    };
    [("Markdown", Aspect::Markdown, "md"), ("HTML", Aspect::Html, "html")].into_iter().map(button).collect()
}
