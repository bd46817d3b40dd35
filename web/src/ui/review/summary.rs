//! The first screen: the answer in one line, the numbers behind it, and what the upgrade can be decided from.

use chartroom_model::{Fact, Review, Severity, Summary, Topic};
use yew::prelude::*;

use crate::ui::controls::count;
use crate::ui::findings::prose;
use crate::ui::icon::Icon;

pub fn draw(review: &Review) -> Html {
    let (tone, icon) = match review.summary.severity {
        Some(Severity::Error) => ("error", Icon::ALERT),
        Some(Severity::Warning) => ("warning", Icon::WARNING),
        _ => ("fine", Icon::CHECK),
    };
    let counts = review.summary.counts;
    let numbers = [
        ("refused", counts.refused, "refused"),
        ("create", counts.create, "created"),
        ("update", counts.update.saturating_sub(counts.folded), "updated"),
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
                <p class="stakes">{&review.summary.caution}</p>
                <ul>{for numbers.map(|(class, number, what)| html!(<li {class}><b>{number}</b>{" "}{what}</li>))}</ul>
            </div>
        </section>
    }
}

fn fact(fact: &Fact) -> Html {
    let Fact { name, old, new, note, objects } = fact;
    html! {
        <p class={fact.is_change().then_some("change")} title={objects.join("\n")}>
            <span class="name">{name}</span>{" "}
            if let Some(old) = old {
                <del>{old}</del>{if new.is_some() { " → " } else { "" }}
            }
            if let Some(new) = new {
                <ins>{new}</ins>
            }
            {" "}<span class="note">{prose(note)}</span>
        </p>
    }
}

#[derive(Properties, PartialEq)]
struct FactsProps {
    topic: Topic,
}

/// A major version changes hundreds of defaults, so those past the first are drawn on request.
#[component]
fn Facts(FactsProps { topic }: &FactsProps) -> Html {
    let open = use_state(|| false);
    let is_open = *open;
    let rest = topic.facts.len().saturating_sub(topic.shown);
    let label = match topic.shown {
        _ if is_open => "Show fewer".into(),
        0 => count(rest, "value") + "…",
        _ => format!("{rest} more…"),
    };
    html! {
        <>
            <dt>{&topic.title}</dt>
            <dd data-topic={topic.kind.clone()}>
                {for topic.facts.iter().take(if is_open { usize::MAX } else { topic.shown }).map(fact)}
                if rest > 0 {
                    <button class="link" aria-expanded={is_open.to_string()} onclick={move |_| open.set(!is_open)}>{label}</button>
                }
            </dd>
        </>
    }
}

/// The summary's topics, if this is their place.
pub fn topics(summary: &Summary, is_here: bool) -> Html {
    html! {
        if is_here && !summary.topics.is_empty() {
            <dl class="overview">
                {for summary.topics.iter().map(|topic| html!(<Facts key={topic.kind.clone()} topic={topic.clone()} />))}
            </dl>
        }
    }
}
