//! The releases of each `skaffold.yaml`, with no profile named and no image built.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::Path;
use std::sync::LazyLock;

use chartroom_model::{DeployTool, SetKind};
use chartroom_template::{SeededHost, Timestamp};
use regex_lite::Regex;

use super::node::{File, Node, Spot, Typing};
use super::outside::RemoteChart;
use super::release::{Caveats, ChartSource, Declared, Obstacle, Release, UNKNOWN};
use super::scan::Scan;
use super::tree::{Tree, base_name, join, joined, parent};
use crate::place::Result;
use crate::skaffold::{self, FileTree, Found, Images, Invocation};

pub(super) fn releases(scan: &Scan) -> Declared {
    let is_config = |file: &&_| is_config(file);
    let configs: Vec<_> = scan.files.iter().map(|file| &**file).filter(is_config).collect();
    let (invocation, unknown) = invocation(scan, &configs);
    let mut declared = Declared::default();
    let mut seen = BTreeSet::new();
    // A file that another requires is read through that one, and so only once.
    let mut configs: Vec<_> =
        configs.into_iter().filter(|file| file.mentions("releases") || file.mentions("requires")).collect();
    configs.sort_by_key(|file| (!file.mentions("requires"), file.path.len()));
    for file in configs {
        let folder = Folder { tree: scan.tree, path: parent(&file.path) };
        let mut caveats = Caveats::default();
        for name in unknown.iter().filter(|name| file.mentions(&format!(".{name}"))) {
            caveats.assume(format!("`{UNKNOWN}` stands for `{name}`, which Skaffold sets when it runs."));
        }
        match skaffold::read(&folder, base_name(&file.path).as_ref(), &invocation) {
            Ok(project) => {
                let releases = project.releases.iter().map(|release| convert(scan, &folder, release, &caveats));
                declared.releases.extend(
                    releases.filter(|it| seen.insert((it.spot.path().to_owned(), it.spot.line, it.name.clone()))),
                );
            }
            // Without a place, the fault is only that no release is active.
            Err(finding) if finding.at.is_empty() => {}
            Err(mut finding) => {
                finding.at.iter_mut().for_each(|at| at.file = folder.resolve(at.file.as_ref()).unwrap_or_default());
                declared.obstacles.push(Obstacle::new(*finding, &file.path, &caveats));
            }
        }
    }
    declared
}

fn is_config(file: &File) -> bool {
    base_name(&file.path).starts_with("skaffold") && file.mentions("skaffold/v")
}

/// A run in which each image, and each variable that a template needs, has a stand-in. Those variables come with it.
fn invocation(scan: &Scan, configs: &[&File]) -> (Invocation, BTreeSet<String>) {
    static VARIABLE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\{\{-? *\.(\w+) *-?\}\}").expect("the pattern is valid"));
    let mut names = BTreeSet::new();
    for file in configs {
        names.extend(VARIABLE.captures_iter(&String::from_utf8_lossy(&file.bytes)).map(|found| found[1].to_owned()));
    }
    let mut images = Images::default();
    for config in scan.documents().filter(|node| node.key("apiVersion").text().starts_with("skaffold/")) {
        let artifacts = config.get("build.artifacts").items().iter();
        artifacts.for_each(|it| images.add_listed(&format!("{}:{UNKNOWN}", it.key("image").text())));
    }
    let invocation = Invocation {
        profiles: Vec::new(),
        environment: names
            .iter()
            .filter(|name| !name.starts_with("SKAFFOLD_"))
            .map(|name| (name.clone(), UNKNOWN.into()))
            .collect::<BTreeMap<_, _>>(),
        home: None,
        kube_context: String::new(),
        is_context_named: false,
        images,
        host: SeededHost::new([0; 32], Timestamp::default()),
    };
    (invocation, names)
}

fn convert(scan: &Scan, folder: &Folder, own: &skaffold::Release, caveats: &Caveats) -> Release {
    let path = folder.resolve(own.place.at.file.as_ref()).unwrap_or_default();
    let spot = Spot { file: scan.tree.file(&path, &Spot::default()).ok(), line: own.place.at.line };
    let mut release = Release::new(DeployTool::Skaffold, &own.kube_context, &own.name, &own.namespace, &spot);
    release.caveats = caveats.clone();
    let local = folder.resolve(own.chart.as_ref()).ok().filter(|_| own.repo.is_empty() && !own.chart.contains("://"));
    release.chart = match (local, own.chart.split_once('/')) {
        (Some(path), _) if own.builds_dependencies || scan.tree.is_chart(&path) => {
            ChartSource::Folder(scan.tree.clone(), path)
        }
        _ if own.chart.starts_with("oci://") => ChartSource::Remote(RemoteChart::in_registry(&own.chart, &own.version)),
        (Some(_), Some((alias, name))) => {
            ChartSource::Remote(RemoteChart::new(&format!("@{alias}"), name, &own.version))
        }
        _ => ChartSource::Remote(RemoteChart::new(&own.repo, &own.chart, &own.version)),
    };
    release.completed(|release| values(folder, own, release))
}

fn values(folder: &Folder, own: &skaffold::Release, release: &mut Release) -> Result<()> {
    let spot = release.spot.clone();
    let file = |name: &str| folder.tree.file(&joined(folder.path, name, &spot)?, &spot);
    for name in &own.values_files {
        match name.contains("://") {
            true => release.caveats.assume(format!("`{}` is not downloaded.", chartroom_model::file_name(name))),
            false => release.add_file(file(name)?)?,
        }
    }
    let overrides =
        Node::parse(own.overrides.as_ref().map_or(&[], |file| file.content.bytes()), Typing::Kubernetes, &|_| {
            spot.clone()
        })?;
    overrides.into_iter().try_for_each(|values| release.add_values(values))?;
    for setting in &own.settings {
        match setting.text.split_once('=').filter(|_| setting.kind == SetKind::File) {
            Some((key, name)) => release.set_file(key, &*file(&name.replace(r"\,", ","))?, &spot),
            None => release.settings.push((setting.clone(), spot.clone())),
        }
    }
    if !own.flags.upgrade.is_empty() {
        let why = "The `flags` that Skaffold passes to Helm are not followed.".into();
        release.caveats.add_unread(super::release::Unread { why, trace: own.flags.upgrade.join(" ") });
    }
    Ok(())
}

/// The tree as Skaffold sees it from the folder of its file.
struct Folder<'a> {
    tree: &'a Tree,
    path: &'a str,
}

impl Folder<'_> {
    fn resolve(&self, path: &Path) -> io::Result<String> {
        Ok(join(self.path, &path.to_string_lossy().replace('\\', "/")).ok_or(io::ErrorKind::NotFound)?)
    }
}

impl FileTree for Folder<'_> {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        Ok(self.tree.file(&self.resolve(path)?, &Spot::default()).map_err(|_| io::ErrorKind::NotFound)?.bytes.clone())
    }

    fn find(&self, path: &Path) -> io::Result<Found> {
        let path = self.resolve(path)?;
        let is_folder = self.tree.is_folder(&path);
        if !is_folder && !self.tree.is_file(&path) {
            return Err(io::ErrorKind::NotFound.into());
        }
        Ok(Found { canonical: path.into(), is_folder })
    }
}
