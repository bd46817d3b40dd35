//! How each kind of layer is shown: a colour, a letter and a name.

use chartroom_model::LayerKind;
use yew::prelude::*;

/// The style, the letter and the meaning. With no layer, the key was deleted.
fn look(kind: Option<LayerKind>) -> (&'static str, &'static str, &'static str) {
    match kind {
        Some(LayerKind::Default) => ("from-default", "D", "From the values.yaml of the chart that it belongs to"),
        Some(LayerKind::Parent) => ("from-parent", "P", "From the values.yaml of a chart above it"),
        Some(LayerKind::Global) => ("from-global", "G", "Handed down from global"),
        Some(LayerKind::Import) => ("from-import", "I", "Taken from a subchart by import-values"),
        Some(LayerKind::File) => ("from-file", "F", "From one of your values files"),
        Some(LayerKind::Set) => ("from-set", "S", "From the --set field"),
        None => ("from-null", "×", "Taken away by a null"),
    }
}

pub fn style(kind: Option<LayerKind>) -> &'static str {
    look(kind).0
}

pub fn badge(kind: Option<LayerKind>) -> Html {
    let (style, letter, meaning) = look(kind);
    html! {
        <span class={classes!("origin-badge", style)} title={meaning}>
            <b aria-hidden="true">{letter}</b><span>{kind.map_or("deleted", LayerKind::label)}</span>
        </span>
    }
}

pub fn legend() -> Html {
    use LayerKind::{Default, File, Global, Import, Parent, Set};
    let kinds = [Default, Parent, Global, Import, File, Set].map(Some).into_iter().chain([None]);
    html!(<div class="legend" role="note" aria-label="Legend">{for kinds.map(badge)}</div>)
}
