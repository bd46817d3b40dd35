//! What the cluster's panes have in common.

use yew::prelude::*;

use crate::state::Release;
use crate::store::Store;

#[derive(Properties, PartialEq)]
pub struct ReleaseProps {
    pub release: Release,
}

/// A callback that starts an effect on the release.
pub fn acts<E>(store: &Store, effect: impl Fn(&Store, &Release) + 'static) -> Callback<E> {
    store.starts(move |store, _| store.release.iter().for_each(|release| effect(store, release)))
}

pub fn checkbox(label: &'static str, checked: bool, disabled: bool, onchange: Callback<Event>) -> Html {
    html!(<label class="check"><input type="checkbox" {checked} {disabled} {onchange} />{label}</label>)
}
