//! Charts that no tool declares. Each counts as one release.

use std::collections::BTreeSet;

use chartroom_model::DeployTool;

use super::node::Spot;
use super::release::{ChartSource, Release};
use super::scan::Scan;
use super::tree::{ancestors, base_name, join, parent};

/// `declared` are the releases of the tools, on both sides.
pub(super) fn releases<'a>(scan: &Scan, declared: impl Iterator<Item = &'a Release>) -> Vec<Release> {
    let folder_of =
        |it: &Release| if let ChartSource::Folder(_, folder) = &it.chart { Some(folder.clone()) } else { None };
    let mut used: BTreeSet<_> = declared.filter_map(folder_of).collect();
    let mut releases = Vec::new();
    for file in scan.files.iter().filter(|file| matches!(base_name(&file.path), "Chart.yaml" | "requirements.yaml")) {
        let folder = parent(&file.path);
        let metadata = file.documents().ok().and_then(|documents| documents.into_iter().next()).unwrap_or_default();
        let dependencies = metadata.key("dependencies").items().iter();
        used.extend(dependencies.filter_map(|it| join(folder, it.key("repository").text().strip_prefix("file://")?)));
        let is_subchart = ancestors(folder).any(|it| base_name(it) == "charts" && scan.tree.is_chart(parent(it)));
        if base_name(&file.path) == "Chart.yaml" && metadata.key("type").text() != "library" && !is_subchart {
            let name = metadata.key("name").text_or(base_name(folder));
            let spot = Spot { file: Some(file.clone()), line: 1 };
            let chart = ChartSource::Folder(scan.tree.clone(), folder.into());
            releases.push(Release { chart, ..Release::new(DeployTool::Chart, "", name, "", &spot) });
        }
    }
    releases.retain(|release| !used.contains(parent(release.spot.path())));
    releases
}
