//! The parts of a review around its objects. One that has nothing to say is left out.

use chartroom_model::{Assumption, CrdChange, Fold, HookRun, Hunk, ValueChange};
use yew::prelude::*;

use super::diff::{Diff, Style};
use super::value;
use crate::ui::comments::{Commenting, OnValue};
use crate::ui::controls::{count, use_paged};
use crate::ui::findings::prose;
use crate::ui::icon::Icon;

const VALUES_PER_PAGE: usize = 12;
const MAX_NAMES: usize = 300;

fn section(title: &'static str, is_empty: bool, body: Html) -> Html {
    html!(if !is_empty { <section aria-label={title}><h3>{title}</h3>{body}</section> })
}

pub fn names<'a>(names: impl ExactSizeIterator<Item = &'a String>) -> Html {
    let rest = names.len().saturating_sub(MAX_NAMES);
    html! {
        <ul class="names">
            {for names.take(MAX_NAMES).map(|name| html!(<li>{name}</li>))}
            if rest > 0 {
                <li>{format!("and {rest} more")}</li>
            }
        </ul>
    }
}

/// A sentence that opens to show more, if there is more.
fn disclosure(sentence: Html, more: Option<Html>) -> Html {
    match more {
        Some(more) => html!(<details class="quiet"><summary>{sentence}</summary>{more}</details>),
        None => html!(<p class="quiet">{sentence}</p>),
    }
}

#[derive(Properties, PartialEq)]
struct ValueChangesProps {
    changes: Vec<ValueChange>,
}

#[component]
fn ValueChanges(ValueChangesProps { changes }: &ValueChangesProps) -> Html {
    let can_comment = use_context::<Commenting>().is_some();
    let change = |ValueChange { path, old, new }: &ValueChange| {
        html! {
            <div key={path.clone()} class="value-change" data-value={path.clone()}>
                <code>{path}</code>
                <span>
                    if old.is_some() {
                        <del>{value::draw(old.as_ref())}</del>
                        <span role="img" aria-label="becomes">{Icon::ARROW.draw()}</span>
                    }
                    if new.is_some() {
                        <ins>{value::draw(new.as_ref())}</ins>
                    } else {
                        {value::draw(None)}
                    }
                </span>
                if can_comment {
                    <OnValue path={path.clone()} />
                }
            </div>
        }
    };
    use_paged(changes.iter().map(change), VALUES_PER_PAGE)
}

pub fn value_changes(changes: &[ValueChange]) -> Html {
    html!(<ValueChanges changes={changes.to_vec()} />)
}

pub fn values(changes: &[ValueChange]) -> Html {
    section("User-supplied values", changes.is_empty(), html!(<div class="card">{value_changes(changes)}</div>))
}

pub fn folds(folds: &[Fold]) -> Html {
    folds.iter().map(|fold| disclosure(prose(&fold.summary), Some(names(fold.objects.iter())))).collect()
}

pub fn crds(crds: &[CrdChange]) -> Html {
    let crd = |crd: &CrdChange| {
        let (class, word) = if crd.applied { ("update", "applied") } else { ("keep", "skipped") };
        let sentence = html!(<><span class={classes!("action", class)}>{word}</span><b>{&crd.name}</b>{" "}{prose(&crd.summary)}</>);
        let lists = [("gained", &crd.added_fields), ("lost", &crd.removed_fields)];
        let lists = lists.into_iter().filter(|(_, fields)| !fields.is_empty());
        let lists: Vec<_> = lists
            .map(|(what, fields)| html!(<><h4>{count(fields.len(), "field")}{" "}{what}</h4>{names(fields.iter())}</>))
            .collect();
        disclosure(sentence, (!lists.is_empty()).then(|| lists.into_iter().collect()))
    };
    section("CustomResourceDefinitions", crds.is_empty(), crds.iter().map(crd).collect())
}

fn diff(hunks: &[Hunk], style: Style) -> Html {
    html!(<div class="card"><Diff hunks={hunks.to_vec()} {style} /></div>)
}

pub fn hooks(hooks: &[HookRun], style: Style) -> Html {
    let hook = |hook: &HookRun| {
        let policies = hook.delete_policies.iter().map(|policy| format!(", {policy}")).collect::<String>();
        let sentence = html! {
            <>
                <span class="action none">{&hook.event}</span><b>{&hook.object}</b>
                <span class="hint">{format!(" weight {}{policies}", hook.weight)}</span>
            </>
        };
        disclosure(sentence, (!hook.hunks.is_empty()).then(|| diff(&hook.hunks, style)))
    };
    section("Hooks that will run", hooks.is_empty(), hooks.iter().map(hook).collect())
}

pub fn notes(hunks: &[Hunk], style: Style) -> Html {
    section("Notes", hunks.is_empty(), disclosure("NOTES.txt changes.".into(), Some(diff(hunks, style))))
}

pub fn assumptions(assumptions: &[Assumption]) -> Html {
    let assumption =
        |it: &Assumption| disclosure(prose(&it.why), (!it.objects.is_empty()).then(|| names(it.objects.iter())));
    section("What this review assumes", assumptions.is_empty(), assumptions.iter().map(assumption).collect())
}
