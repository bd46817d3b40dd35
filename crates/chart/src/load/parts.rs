//! A chart and its subcharts as they are written, whether or not values switch them on.

use std::collections::VecDeque;

use chartroom_value::Map;

use super::{Chart, Metadata, Package};
use crate::ValuePath;
use crate::render::satisfies;

/// Aliases of aliases multiply, so the list ends here.
const MAX_PARTS: usize = 1000;

/// The top chart or a subchart. A subchart is one part for each of its aliases.
pub struct Part<'a> {
    /// Where its values are among the top chart's.
    pub path: ValuePath,
    package: &'a Package,
}

impl<'a> Part<'a> {
    /// Its `Chart.yaml`.
    pub fn metadata(&self) -> &'a Metadata {
        &self.package.metadata
    }

    /// A copy of its own `values.yaml`.
    pub fn defaults(&self) -> Map {
        self.package.defaults.deep_copy()
    }
}

impl Chart {
    /// The top chart and every subchart, each after its parent.
    pub fn parts(&self) -> Vec<Part<'_>> {
        let mut parts = Vec::new();
        let mut pending = VecDeque::from([Part { path: ValuePath::default(), package: &self.root }]);
        while let Some(part) = pending.pop_front().filter(|_| parts.len() < MAX_PARTS) {
            for package in &part.package.subcharts {
                let Metadata { name, version, .. } = &package.metadata;
                let declared = part.metadata().dependencies.iter().flatten();
                let declared = declared.filter(|it| it.name == *name && satisfies(version, &it.version, self.helm));
                let mut keys: Vec<_> = declared.map(|it| it.key()).collect();
                if keys.is_empty() {
                    keys.push(name);
                }
                pending.extend(keys.into_iter().map(|key| Part { path: part.path.join([key]), package }));
            }
            pending.truncate(MAX_PARTS);
            parts.push(part);
        }
        parts
    }
}
