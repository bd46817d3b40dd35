//! The answer in one line, and the numbers behind it.

use chartroom_model::{Action, FindingKind, Review, Severity};
use yew::prelude::*;

use crate::ui::controls::count;
use crate::ui::icon::Icon;

fn verdict(review: &Review) -> (&'static str, Icon, String) {
    let has = |severity| review.findings.iter().any(|finding| finding.severity == severity);
    let written = review.objects.iter().filter(|object| object.action != Action::None).count();
    let (tone, icon) = if has(Severity::Warning) { ("warning", Icon::WARNING) } else { ("fine", Icon::CHECK) };
    let noun = if review.old_chart.is_some() { "upgrade" } else { "install" };
    let text = match (review.changed, written) {
        _ if has(Severity::Error) => return ("error", Icon::ALERT, format!("This {noun} will fail")),
        (false, 0) => "Nothing changes".into(),
        (false, _) => format!("You changed nothing, and yet {} will be rewritten", count(written, "object")),
        (true, 0) => "The chart or the values change, but no object does".into(),
        (true, _) => format!("This {noun} changes {}", count(written, "object")),
    };
    (tone, icon, text)
}

pub fn draw(review: &Review) -> Html {
    let (tone, icon, text) = verdict(review);
    let objects = |action| review.objects.iter().filter(|it| it.action == action && !it.refused).count();
    let findings = |kind| review.findings.iter().filter(|finding| finding.kind == kind).count();
    let dropped = findings(FindingKind::DroppedValue);
    let numbers = [
        ("dropped", dropped, if dropped == 1 { "value dropped" } else { "values dropped" }),
        ("refused", review.objects.iter().filter(|object| object.refused).count(), "refused"),
        ("create", objects(Action::Create), "created"),
        ("update", objects(Action::Update), "updated"),
        ("delete", objects(Action::Delete), "deleted"),
        ("keep", objects(Action::Keep), "left behind"),
        ("restart", findings(FindingKind::Restart), "restarted"),
        ("none", objects(Action::None), "unchanged"),
    ];
    let numbers = numbers.into_iter().filter(|(_, number, _)| *number > 0);
    let merge = if review.server_side { "server-side apply" } else { "three-way merge" };
    html! {
        <section class={classes!("verdict", tone)} aria-label="Summary">
            {icon.draw()}
            <div>
                <h2>{text}</h2>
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
