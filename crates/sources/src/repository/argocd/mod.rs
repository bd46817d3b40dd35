//! The Helm sources of Argo CD's Applications.

mod overlays;
mod sets;

use std::sync::{Arc, LazyLock};

use chartroom_model::{DeployTool, SetKind};
use chartroom_review::{CrdPolicy, Pruning};
use regex_lite::{Captures, Regex};

use self::overlays::Overlays;
use super::node::{Node, Spot, Typing};
use super::outside::RemoteChart;
use super::release::{ChartSource, Declared, Layer, Obstacle, Presence, Release, UNKNOWN};
use super::scan::Scan;
use super::tree::{Tree, child, join, joined};
use crate::place::Result;

const GROUP: &str = "argoproj.io";
const FINALIZER: &str = "resources-finalizer.argocd.argoproj.io";

pub(super) fn releases(scan: &Scan) -> Declared {
    let overlays = Overlays::find(scan);
    let mut declared = of_documents(scan, scan.documents().filter(|node| !overlays.replaces(node)));
    for overlay in &overlays.built {
        let mut own = of_documents(scan, overlay.objects.iter());
        for release in &mut own.releases {
            release.entry.clone_from(&overlay.entry);
            release.overlay.clone_from(&overlay.folder);
            overlay.doubt.iter().for_each(|why| release.caveats.assume(why.clone()));
        }
        own.obstacles.iter_mut().for_each(|obstacle| obstacle.entry.clone_from(&overlay.entry));
        declared.add(own);
    }
    declared.obstacles.extend(overlays.obstacles);
    declared
}

pub(super) fn of_documents<'a>(scan: &Scan, documents: impl Iterator<Item = &'a Node>) -> Declared {
    let mut declared = Declared::default();
    for node in documents {
        if node.is_a(GROUP, "Application") {
            declared.releases.extend(Application { scan, node, spot: &node.spot, cascades: false }.releases());
        } else if node.is_a(GROUP, "ApplicationSet") {
            let cascades = !node.get("spec.syncPolicy.preserveResourcesOnDeletion").is_true();
            let owner = node.get("metadata.name").text().to_owned();
            for generator in node.get("spec.generators").items() {
                match sets::applications(scan, node, generator) {
                    Ok(generated) => {
                        let releases = |it| Application { scan, node: it, spot: &node.spot, cascades }.releases();
                        declared.releases.extend(
                            generated.iter().flat_map(releases).map(|it| Release { owners: vec![owner.clone()], ..it }),
                        );
                    }
                    Err(finding) => declared
                        .obstacles
                        .push(Obstacle { owner: owner.clone(), ..Obstacle::at(node.spot.path(), *finding) }),
                }
            }
        }
    }
    declared
}

struct Application<'a> {
    scan: &'a Scan<'a>,
    node: &'a Node,
    /// Its own, or that of its set.
    spot: &'a Spot,
    /// Whether its set deletes its objects with it.
    cascades: bool,
}

impl Application<'_> {
    fn name(&self) -> &str {
        self.node.get("metadata.name").text()
    }

    fn sources(&self) -> &[Node] {
        let several = self.node.get("spec.sources").items();
        if several.is_empty() { self.node.get("spec.source").one_or_many() } else { several }
    }

    fn releases(&self) -> Vec<Release> {
        self.sources().iter().filter_map(|source| self.release(source)).collect()
    }

    fn checkout(&self, source: &Node) -> std::result::Result<Arc<Tree>, String> {
        self.scan.shared.checkout(self.scan.tree, source.key("repoURL").text(), source.key("targetRevision").text())
    }

    /// `None` for a source that Helm does not render.
    fn chart(&self, source: &Node) -> Option<ChartSource> {
        let url = source.key("repoURL").text();
        let version = source.key("targetRevision").text();
        let name = source.key("chart").text();
        let is_other_tool = ["plugin", "kustomize", "directory"].iter().any(|key| source.key(key).is_map());
        if url.is_empty() || is_other_tool && name.is_empty() {
            return None;
        }
        if url.starts_with("oci://") && (source.key("helm").is_map() || !name.is_empty()) {
            let (version, digest) = if version.starts_with("sha256:") { ("", version) } else { (version, "") };
            return Some(ChartSource::Remote(RemoteChart {
                digest: digest.into(),
                ..RemoteChart::in_registry(url, version)
            }));
        }
        if url.starts_with("oci://") {
            return Some(ChartSource::Remote(RemoteChart::in_registry(url, version)))
                .filter(|_| source.key("ref").is_null() && matches!(source.key("path").text(), "" | "."));
        }
        if !name.is_empty() {
            // An address with no scheme is a registry's.
            let url = if url.contains("://") { url.into() } else { format!("oci://{url}") };
            return Some(ChartSource::Remote(RemoteChart::new(&url, name, version)));
        }
        if source.key("path").is_null() {
            return None;
        }
        let folder = join("", source.key("path").text())?;
        let has_settings = source.key("helm").is_map();
        match self.checkout(source) {
            // A folder that has gone is an error of the release, and no uninstall.
            Ok(tree) if tree.is_chart(&folder) || has_settings => Some(ChartSource::Folder(tree, folder)),
            Ok(_) => None,
            Err(why) => has_settings.then_some(ChartSource::Unreachable(why)),
        }
    }

    fn release(&self, source: &Node) -> Option<Release> {
        let chart = self.chart(source)?;
        let mut source = source.clone();
        let overridden = self.override_source(&mut source, &chart);
        let helm = source.key("helm");
        let destination = self.node.get("spec.destination");
        let cluster = match destination.key("name").text_or(destination.key("server").text()).trim_end_matches('/') {
            "https://kubernetes.default.svc" => "in-cluster",
            other => chartroom_model::file_name(other),
        };
        let name = helm.key("releaseName").text_or(self.name());
        let namespace = helm.key("namespace").text_or(destination.key("namespace").text());
        let mut release = Release::new(DeployTool::Argocd, cluster, name, namespace, self.spot);
        let policy = self.node.get("spec.syncPolicy");
        let has_option = |option| policy.key("syncOptions").items().iter().any(|it| it.text() == option);
        let prunes = policy.get("automated.prune").is_true() && policy.get("automated.enabled").text() != "false";
        release.pruning = Some(if prunes && !has_option("Prune=false") { Pruning::Automatic } else { Pruning::ByHand });
        release.flags.server_side = (!has_option("ServerSideApply=true")).then_some(false);
        release.flags.take_ownership = true;
        release.crds = if helm.key("skipCrds").is_true() { CrdPolicy::Skip } else { CrdPolicy::Apply };
        release.skips_schema = helm.key("skipSchemaValidation").is_true();
        release.kube_version = Some(helm.key("kubeVersion").text().to_owned()).filter(|it| !it.is_empty());
        release.api_versions = helm.key("apiVersions").items().iter().map(|it| it.text().into()).collect();
        if self.cascades
            || self.node.get("metadata.finalizers").items().iter().any(|it| it.text().starts_with(FINALIZER))
        {
            release.when_removed = Presence::Uninstalled;
        }
        release.chart = chart;
        Some(release.completed(|release| overridden.and_then(|()| self.values(&source, release))))
    }

    /// Merges the `.argocd-source` files of the chart's folder over `source`.
    fn override_source(&self, source: &mut Node, chart: &ChartSource) -> Result<()> {
        let ChartSource::Folder(tree, folder) = chart else { return Ok(()) };
        for name in [".argocd-source.yaml".into(), format!(".argocd-source-{}.yaml", self.name())] {
            if let Ok(file) = tree.file(&child(folder, &name), self.spot) {
                file.documents()?.iter().filter(|it| it.is_map()).for_each(|settings| source.merge(settings, false));
            }
        }
        Ok(())
    }

    fn values(&self, source: &Node, release: &mut Release) -> Result<()> {
        let helm = source.key("helm");
        let is_optional = helm.key("ignoreMissingValueFiles").is_true();
        for item in helm.key("valueFiles").items() {
            match self.locate(source, item, release)? {
                Location::Unread => {}
                Location::InChart(path) => release.layers.push(Layer::InChart { path, is_optional }),
                Location::Tree(tree, pattern) => {
                    let paths = tree.matching(&pattern, false);
                    if paths.is_empty() && !is_optional {
                        tree.file(&pattern, &item.spot)?;
                    }
                    paths.into_iter().try_for_each(|path| release.add_file(tree.file(path, &item.spot)?))?;
                }
            }
        }
        if helm.key("valuesObject").is_null() {
            helm.key("values").embedded(Typing::Kubernetes)?.into_iter().try_for_each(|it| release.add_values(it))?;
        } else {
            release.add_values(helm.key("valuesObject").clone())?;
        }
        for parameter in helm.key("parameters").items() {
            let kind = if parameter.key("forceString").is_true() { SetKind::String } else { SetKind::Typed };
            let value = self.expand(source, parameter.key("value").text());
            let is_list = value.starts_with('{') && value.ends_with('}');
            let value = if is_list { value } else { value.replace(r"\,", ",").replace(',', r"\,") };
            release.set(kind, parameter.key("name").text(), &value, &parameter.spot);
        }
        for parameter in helm.key("fileParameters").items() {
            let name = parameter.key("name").text();
            match self.locate(source, parameter.key("path"), release)? {
                Location::Unread => {}
                Location::InChart(path) => release.set(SetKind::File, name, &path, &parameter.spot),
                Location::Tree(tree, path) => {
                    release.set_file(name, &*tree.file(&path, &parameter.spot)?, &parameter.spot)
                }
            }
        }
        Ok(())
    }

    fn locate(&self, source: &Node, item: &Node, release: &mut Release) -> Result<Location> {
        let written = item.text();
        let (first, rest) = written.split_once('/').unwrap_or((written, ""));
        let referred = self.sources().iter().find(|it| first.strip_prefix('$') == Some(it.key("ref").text()));
        let mut unread = |why: String| {
            let name = if written.contains("://") { chartroom_model::file_name(written) } else { written };
            release.caveats.assume(format!("The values in `{name}` are not known, because {why}."));
            Ok(Location::Unread)
        };
        if written.contains("://") {
            return unread("a review neither downloads nor decrypts values".into());
        }
        if let Some(referred) = referred {
            return match self.checkout(referred) {
                Ok(tree) => Ok(Location::Tree(tree, joined("", &self.expand(source, rest), &item.spot)?)),
                Err(why) => unread(why),
            };
        }
        if first.starts_with('$') && !first.contains("ARGOCD_") {
            return Err(item.spot.error(format!("no source has `ref: {}`", &first[1..])));
        }
        let path = self.expand(source, written);
        Ok(match &release.chart {
            ChartSource::Folder(tree, folder) => {
                let folder = if path.starts_with('/') { "" } else { folder };
                Location::Tree(tree.clone(), joined(folder, path.trim_start_matches('/'), &item.spot)?)
            }
            _ => Location::InChart(joined("", path.trim_start_matches('/'), &item.spot)?),
        })
    }

    /// Fills in Argo CD's build environment. Any other variable is empty.
    fn expand(&self, source: &Node, text: &str) -> String {
        static VARIABLE: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"\$(\$|\w+|\{\w+\})").expect("the pattern is valid"));
        let value = |found: &Captures| match found[1].trim_matches(['{', '}']) {
            "$" => "$",
            "ARGOCD_APP_NAME" => self.name(),
            "ARGOCD_APP_NAMESPACE" => self.node.get("spec.destination.namespace").text(),
            "ARGOCD_APP_PROJECT_NAME" => self.node.get("spec.project").text(),
            "ARGOCD_APP_SOURCE_PATH" => source.key("path").text(),
            "ARGOCD_APP_SOURCE_REPO_URL" => source.key("repoURL").text(),
            "ARGOCD_APP_SOURCE_TARGET_REVISION" => source.key("targetRevision").text(),
            name if name.starts_with("ARGOCD_APP_REVISION") || name.starts_with("KUBE_") => UNKNOWN,
            _ => "",
        };
        VARIABLE.replace_all(text, |found: &Captures| value(found).to_owned()).into_owned()
    }
}

/// Where a file of values is.
enum Location {
    Tree(Arc<Tree>, String),
    InChart(String),
    Unread,
}
