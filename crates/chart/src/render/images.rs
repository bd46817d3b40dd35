//! Newly built images in the place of those that workloads name, as Skaffold's post-renderer puts them.

use std::collections::BTreeMap;
use std::ops::Range;

use bstr::ByteSlice;
use chartroom_value::yaml::{self, Node, NodeKind};

use crate::Manifest;

/// The kinds in which every `image` is a container's.
const WORKLOADS: &str = "Pod DaemonSet Deployment ReplicaSet StatefulSet CronJob Job Service Rollout Workflow \
    CronWorkflow WorkflowTemplate ClusterWorkflowTemplate Fleet GameServer";

/// `[DOMAIN/]PATH[:TAG][@DIGEST]`. A part that is missing is empty.
pub struct ImageReference<'a> {
    /// All of it.
    pub whole: &'a str,
    /// The domain and the path.
    pub repository: &'a str,
    /// Whatever comes before the first slash.
    pub domain: &'a str,
    /// The rest of the repository.
    pub path: &'a str,
    /// The tag.
    pub tag: &'a str,
    /// The digest, with its algorithm.
    pub digest: &'a str,
}

impl<'a> ImageReference<'a> {
    /// Splits a reference, without checking it.
    pub fn parse(whole: &'a str) -> Self {
        let (rest, digest) = whole.split_once('@').unwrap_or((whole, ""));
        let (repository, tag) = rest.rsplit_once(':').filter(|(_, tag)| !tag.contains('/')).unwrap_or((rest, ""));
        let (domain, path) = repository.split_once('/').unwrap_or(("", repository));
        Self { whole, repository, domain, path, tag, digest }
    }
}

impl Manifest {
    /// Replaces each image whose repository is a key of `builds`, unless a digest pins it.
    pub(super) fn use_images(&mut self, builds: &BTreeMap<String, String>) {
        if builds.is_empty() {
            return;
        }
        let documents = self.resources.iter_mut().chain(&mut self.hooks);
        for document in documents.filter(|document| WORKLOADS.split(' ').any(|kind| kind == document.head.kind)) {
            let old = document.text();
            let mut images = Vec::new();
            yaml::outline(old).iter().flatten().for_each(|root| find_images(root, &mut images));
            let mut text = old.to_vec();
            for (range, image) in images.into_iter().rev() {
                let ImageReference { repository, digest, .. } = ImageReference::parse(&image);
                let build = builds.get(&repository.trim_start_matches("ko://").to_lowercase());
                if let Some(build) = build.filter(|_| digest.is_empty()) {
                    // The quotes and any anchor stay. An alias does not hold the text, and is replaced whole.
                    let within = old[range.clone()].rfind(&image).filter(|_| old[range.start] != b'*');
                    text.splice(
                        within.map_or(range.clone(), |at| range.start + at..range.start + at + image.len()),
                        build.bytes(),
                    );
                }
            }
            if text != old {
                document.rewrite(&text);
            }
        }
    }
}

/// Collects the value of each `image` key and its place, in written order.
fn find_images(node: &Node, images: &mut Vec<(Range<usize>, String)>) {
    match &node.kind {
        NodeKind::List { items, .. } => items.iter().for_each(|item| find_images(item, images)),
        NodeKind::Map { pairs, .. } => {
            for pair in pairs.iter() {
                match &pair.value.followed().kind {
                    NodeKind::Scalar(image) if pair.name().is_some_and(|key| &*key == b"image") => {
                        images.push((pair.value.range.clone(), image.text.to_string()));
                    }
                    _ => find_images(&pair.value, images),
                }
            }
        }
        _ => {}
    }
}
