//! The flags of `helm upgrade`.

use chartroom_model::Strategy;
use web_sys::HtmlSelectElement;
use yew::prelude::*;

use crate::form::{MergeChoice, Settings, UpgradeFlags};
use crate::state::{Action, UpgradeAction, WorkAction};
use crate::store::use_store;

const MERGES: [(MergeChoice, &str); 4] = [
    (MergeChoice::Auto, "automatic"),
    (MergeChoice::ClientSide, "--server-side=false"),
    (MergeChoice::ServerSide, "--server-side=true"),
    (MergeChoice::ForceConflicts, "--force-conflicts"),
];

/// The flag that chooses a strategy, and what it does.
pub fn wording(strategy: Strategy) -> (&'static str, &'static str) {
    match strategy {
        Strategy::Default => ("no flag", "Any new value replaces all the installed ones. With none, they stay."),
        Strategy::ReuseValues => {
            ("--reuse-values", "Adds new values to the installed ones, and keeps the old chart's defaults.")
        }
        Strategy::ResetValues => ("--reset-values", "Forgets the installed values."),
        Strategy::ResetThenReuseValues => {
            ("--reset-then-reuse-values", "Adds new values to the installed ones, over the new chart's defaults.")
        }
    }
}

#[derive(Properties, PartialEq)]
struct ChoiceProps {
    label: &'static str,
    options: [&'static str; 4],
    chosen: usize,
    on_choose: Callback<usize>,
}

#[component]
fn Choice(ChoiceProps { label, options, chosen, on_choose }: &ChoiceProps) -> Html {
    let select = use_node_ref();
    let field = select.clone();
    // Once the user has chosen, the `selected` attribute no longer moves a select.
    use_effect_with(*chosen, move |&index| {
        _ = field.cast::<HtmlSelectElement>().map(|it| it.set_selected_index(index as i32))
    });
    let index = |event: Event| event.target_unchecked_into::<HtmlSelectElement>().selected_index().max(0) as usize;
    html! {
        <label>
            <span>{*label}</span>
            <select ref={select} aria-label={*label} onchange={on_choose.reform(index)}>
                {for options.map(|option| html!(<option>{option}</option>))}
            </select>
        </label>
    }
}

#[derive(Properties, PartialEq)]
pub struct FlagsProps {
    /// The buttons that run the command.
    pub children: Html,
}

#[component]
pub fn Flags(FlagsProps { children }: &FlagsProps) -> Html {
    let store = use_store();
    // The flags of a repository's release are those of its tool, which may not run `helm upgrade` at all.
    if store.work.upgrade.is_declared() && store.release.is_none() {
        return Html::default();
    }
    let flags = store.work.upgrade.flags;
    // Helm 3 has one merge, but a choice made under Helm 4 must stay within reach.
    let has_merges = store.work.inputs.settings.helm_version != "3" || flags.merge != MergeChoice::Auto;
    // These come with a shared review, and are shown so that they can be taken off.
    let choose = |flags| Action::from(UpgradeAction::Choose(flags));
    let settings = &store.work.inputs.settings;
    let validating = WorkAction::Configure(Settings { skip_schema_validation: false, ..settings.clone() });
    let switches = [
        ("--no-hooks", flags.no_hooks, choose(UpgradeFlags { no_hooks: false, ..flags })),
        ("--take-ownership", flags.take_ownership, choose(UpgradeFlags { take_ownership: false, ..flags })),
        ("--force-replace", flags.force_replace, choose(UpgradeFlags { force_replace: false, ..flags })),
        ("--skip-schema-validation", settings.skip_schema_validation, validating.into()),
    ];
    let switch = |(flag, _, action): (&'static str, bool, Action)| html!(<label key={flag}><input type="checkbox" checked=true onchange={store.sends(action)} /><code>{flag}</code></label>);
    html! {
        <div class="bar flags">
            <code class="wide-only">{"helm upgrade"}</code>
            <Choice
                label="Strategy" options={Strategy::ALL.map(|strategy| wording(strategy).0)}
                chosen={Strategy::ALL.iter().position(|strategy| *strategy == flags.strategy).unwrap_or(0)}
                on_choose={store.on(move |index: usize| UpgradeAction::Choose(UpgradeFlags { strategy: Strategy::ALL[index], ..flags }))}
            />
            if has_merges {
                <Choice
                    label="Merge" options={MERGES.map(|(_, flag)| flag)}
                    chosen={MERGES.iter().position(|(merge, _)| *merge == flags.merge).unwrap_or(0)}
                    on_choose={store.on(move |index: usize| UpgradeAction::Choose(UpgradeFlags { merge: MERGES[index].0, ..flags }))}
                />
            }
            {for switches.into_iter().filter(|(_, is_on, _)| *is_on).map(switch)}
            <span class="run">{children.clone()}</span>
        </div>
    }
}
