//! Builds overlays with the real kustomize, and finds the line behind each value that comes out.

mod inputs;
mod places;

use chartroom_model::{Finding, Severity};
use chartroom_value::yaml::{Stream, to_yaml};
use serde_json::{Value as Json, json};

pub(crate) use self::inputs::{FILE_NAMES, Inputs};
use self::places::Typed;
pub(crate) use self::places::{fill_spots, take_spots};
use super::node::{Node, Spot, Typing};
use super::outside::{BuildFiles, CachedOutside};
use crate::place::Result;

/// Marks each object on its way through a post-renderer, which may rename it.
const INDEX_ANNOTATION: &str = "chartroom.invalid/index";

/// An object that a build gave.
pub(crate) struct Built {
    pub node: Node,
    /// As kustomize printed it.
    pub printed: String,
}

/// The objects of these `kinds`. A failure is blamed on `spot`.
pub(crate) fn build(shared: &CachedOutside, inputs: &Inputs, kinds: &[&str], spot: &Spot) -> Result<Vec<Built>> {
    if inputs.is_empty() {
        return Ok(Vec::new());
    }
    if !shared.outside.has_programs() {
        return as_typed(inputs, kinds);
    }
    let failed = |cause| spot.error(format!("cannot build `{}`: {cause}", inputs.folder));
    let output = shared.kustomize(&inputs.files, &inputs.folder).map_err(failed)?;
    let mut typed = Typed::new(inputs);
    let mut objects = Vec::new();
    for document in Stream::new(&output).documents() {
        let printed = String::from_utf8_lossy(document.text);
        if printed.lines().find_map(|line| line.strip_prefix("kind: ")).is_some_and(|kind| kinds.contains(&kind)) {
            for mut node in Node::parse(document.text, Typing::Kubernetes, &|_| Spot::default())? {
                typed.place(&mut node, spot);
                objects.push(Built { node, printed: printed.to_string() });
            }
        }
    }
    Ok(objects)
}

/// The objects of a build's files, in their namespaces. That is what it gives, unless it is an overlay.
fn as_typed(inputs: &Inputs, kinds: &[&str]) -> Result<Vec<Built>> {
    let mut objects = Vec::new();
    for (file, namespace) in &inputs.resources {
        for mut node in file.documents()?.into_iter().filter(|node| kinds.contains(&node.key("kind").text())) {
            if !namespace.is_empty() {
                *node.entry("metadata").entry("namespace") = Node::of_text(namespace, &node.spot);
            }
            let printed = String::from_utf8_lossy(&to_yaml(&node.value()).unwrap_or_default()).into_owned();
            objects.push(Built { node, printed });
        }
    }
    Ok(objects)
}

/// If [`build`] has to pass over the changes of an overlay: a warning at `spot`, and an assumption for its releases.
pub(crate) fn unbuilt(shared: &CachedOutside, inputs: &Inputs, spot: &Spot) -> Option<(Finding, String)> {
    let folder = if inputs.folder.is_empty() { "." } else { &inputs.folder };
    (inputs.is_overlay && !shared.outside.has_programs()).then(|| {
        let why = format!("A browser cannot build the overlay `{folder}`, so its patches and generators are left out.");
        (spot.finding(Severity::Warning, &why), why)
    })
}

/// Each of `objects` after one of Flux's `postRenderers`, or `None` where a patch deletes it.
pub(crate) fn post_render(
    shared: &CachedOutside,
    renderer: &Json,
    objects: Vec<Option<Json>>,
) -> std::result::Result<Vec<Option<Json>>, String> {
    let mut manifest = String::new();
    for (index, object) in objects.iter().enumerate() {
        if let Some(mut object) = object.clone().filter(|it| it["metadata"].is_object()) {
            let mut annotations = object["metadata"]["annotations"].as_object().cloned().unwrap_or_default();
            annotations.insert(INDEX_ANNOTATION.into(), index.to_string().into());
            object["metadata"]["annotations"] = annotations.into();
            manifest += &format!("---\n{object}\n");
        }
    }
    if manifest.is_empty() {
        return Ok(objects);
    }
    let settings = &renderer["kustomize"];
    let patches: Vec<_> = settings["patches"].as_array().into_iter().flatten().map(inputs::inline_patch).collect();
    let kustomization = json!({"resources": ["all.yaml"], "patches": patches, "images": settings["images"]});
    let files = [("all.yaml", manifest), ("kustomization.yaml", kustomization.to_string())];
    let output = shared.kustomize(&BuildFiles::from(files.map(|(name, text)| (name.into(), text.into()))), "")?;
    let built = Node::parse(&output, Typing::Kubernetes, &|_| Spot::default()).map_err(|finding| finding.message)?;
    let mut results = vec![None; objects.len()];
    for mut node in built {
        let metadata = node.entry("metadata");
        let marked = metadata.entry("annotations").remove(INDEX_ANNOTATION).and_then(|it| it.text().parse().ok());
        if metadata.key("annotations").entries().next().is_none() {
            metadata.remove("annotations");
        }
        // A patch that replaces all annotations takes the mark with it.
        let json = node.json();
        let is_same = |it: &Json| it["kind"] == json["kind"] && it["metadata"]["name"] == json["metadata"]["name"];
        let index = marked.or_else(|| objects.iter().position(|object| object.as_ref().is_some_and(is_same)));
        if let Some(result) = index.and_then(|index: usize| results.get_mut(index)) {
            *result = Some(json);
        }
    }
    Ok(results)
}
