//! The answer in one line, and the numbers behind it.

use chartroom_model::{Review, Severity};
use yew::prelude::*;

use crate::ui::icon::Icon;

pub fn draw(review: &Review) -> Html {
    let (tone, icon) = match review.summary.severity {
        Some(Severity::Error) => ("error", Icon::ALERT),
        Some(Severity::Warning) => ("warning", Icon::WARNING),
        _ => ("fine", Icon::CHECK),
    };
    let counts = review.summary.counts;
    let numbers = [
        ("dropped", counts.dropped_values, if counts.dropped_values == 1 { "value dropped" } else { "values dropped" }),
        ("refused", counts.refused, "refused"),
        ("create", counts.create, "created"),
        ("update", counts.update, "updated"),
        ("update", counts.unstable, "rewritten anyway"),
        ("delete", counts.delete, "deleted"),
        ("keep", counts.keep, "left behind"),
        ("restart", counts.restarts, "restarted"),
        ("none", counts.unchanged, "unchanged"),
    ];
    let numbers = numbers.into_iter().filter(|(_, number, _)| *number > 0);
    let merge = if review.server_side { "server-side apply" } else { "three-way merge" };
    html! {
        <section class={classes!("verdict", tone)} aria-label="Summary">
            {icon.draw()}
            <div>
                <h2>{&review.summary.headline}</h2>
                <p>
                    if let Some(old) = review.old_chart.as_ref().filter(|old| **old != review.new_chart) {
                        {old.to_string()}<span role="img" aria-label="to">{Icon::ARROW.draw()}</span>
                    }
                    {review.new_chart.to_string()}
                    <span class="hint">
                        {format!("revision {} of {} in {}, by {merge}", review.revision, review.release, review.namespace)}
                    </span>
                </p>
                <ul>{for numbers.map(|(class, number, what)| html!(<li {class}><b>{number}</b>{" "}{what}</li>))}</ul>
            </div>
        </section>
    }
}
