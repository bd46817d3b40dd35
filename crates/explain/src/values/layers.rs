//! What kind of layer a key is, for the value that it reached.

use std::cmp::Reverse;

use chartroom_chart::{SourceKind, ValuePath};
use chartroom_model::{Layer, LayerKind};
use chartroom_value::Origin;

use crate::Explainer;
use crate::paths::{charts_along, entry_at, keys};

impl Explainer<'_> {
    /// Orders layers from strongest to weakest: the user's from last to first, then charts from the top down.
    pub(super) fn weakness(&self, origin: Origin) -> (usize, Reverse<Origin>) {
        let source = self.render.sources.locate(origin).map(|location| location.source);
        let depth =
            source.filter(|source| source.kind == SourceKind::Chart).map(|source| source.name.matches('/').count());
        (depth.map_or(0, |depth| depth + 1), Reverse(origin))
    }

    /// The layer whose key at `origin` reached `path`, which `import-values` may have filled from `import`.
    pub(super) fn layer(
        &self,
        path: &ValuePath,
        origin: Origin,
        import: Option<&ValuePath>,
        value: Option<serde_json::Value>,
    ) -> Option<Layer> {
        let source = self.render.sources.locate(origin)?.source;
        let at = self.at(origin)?;
        let charts = self.render.resolved.as_ref().map(|top| charts_along(top, path)).unwrap_or_default();
        let depth = charts.len().saturating_sub(1);
        let folder = source.name.strip_suffix("values.yaml").filter(|_| source.kind == SourceKind::Chart);
        let writer = charts.iter().rposition(|chart| Some(chart.folder()) == folder);
        let is_global = keys(path).nth(depth).is_some_and(|key| *key == "global");

        // The same key stands at the same place in the `global` of a chart above.
        let above = (0..depth).map(|outer| ValuePath([&path.0[..outer], &path.0[depth..]].concat()));
        let holds_it = |outer: &ValuePath| {
            let sides = [self.render.computed_values.as_ref(), Some(&self.render.user_values)];
            sides.into_iter().flatten().any(|values| entry_at(values, &outer.0).is_some_and(|it| it.origin == origin))
        };
        let inherited = above.filter(|_| is_global && writer != Some(depth)).find(holds_it);

        let (kind, from) = match (source.kind, writer) {
            _ if inherited.is_some() => (LayerKind::Global, inherited),
            (SourceKind::File, _) => (LayerKind::File, None),
            (SourceKind::Set(_), _) => (LayerKind::Set, None),
            (_, Some(writer)) if writer == depth => (LayerKind::Default, None),
            (_, Some(_)) => (LayerKind::Parent, None),
            _ if import.is_some() => (LayerKind::Import, import.cloned()),
            // Deep maps under `global` are shared, so a subchart's defaults leak up and sideways.
            _ if is_global => (LayerKind::Global, None),
            _ => (LayerKind::Default, None),
        };
        Some(Layer { kind, at, from: from.map(|path| path.to_string()), value })
    }
}
