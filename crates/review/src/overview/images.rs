//! The images that an upgrade replaces, brings in or stops running.

use std::collections::{BTreeMap, BTreeSet};

use chartroom_chart::ImageReference;
use chartroom_model::words::{count, cut};
use chartroom_model::{Action, Fact};
use chartroom_secrets::{Mask, Place};
use serde_json::Value;

use crate::change::ObjectChange;
use crate::object::{CRD, Object, text};
use crate::predict::Predicted;
use crate::sides::{InstalledSide, ManifestSource};

/// The kinds in which a key called `image` is only data.
const DATA_KINDS: [&str; 3] = ["ConfigMap", "Secret", CRD];
/// A digest is shown as `sha256:` and twelve digits, as container tools do.
const DIGEST_CHARACTERS: usize = 19;

/// Images by their object, as `Kind/name`, its namespace, and their place in it.
type Images<'a> = BTreeMap<(String, String, String), &'a str>;

pub(super) fn facts(installed: &InstalledSide, predicted: &Predicted, mask: &Mask) -> Vec<Fact> {
    let mut old = Images::new();
    let mut new = Images::new();
    for change in predicted.changes.iter().filter(|it| !DATA_KINDS.contains(&it.kind())) {
        let identity = change.identity();
        let owner = (identity.to_string(), identity.namespace.clone().unwrap_or_default());
        for (side, images) in sides(change).into_iter().zip([&mut old, &mut new]) {
            side.into_iter().for_each(|object| collect(object, &owner, &mut String::new(), images));
        }
    }
    // A hook's images matter where it runs, and a stored manifest does not tell what they were.
    let runs = |hook: &&Object| {
        !DATA_KINDS.contains(&&*hook.head.kind) && installed.events().into_iter().any(|event| hook.runs_on(event))
    };
    let hooks = predicted.hooks.iter().map(|(_, hook)| *hook).filter(runs);
    for hook in hooks.filter(|_| installed.source != ManifestSource::StoredAlone) {
        let is_same = |it: &&Object| it.head.kind == hook.head.kind && it.head.name == hook.head.name;
        let owner = (format!("{}/{}", hook.head.kind, hook.head.name), String::new());
        for (side, images) in [(installed.objects.hooks.iter().find(is_same), &mut old), (Some(hook), &mut new)] {
            let object = side.and_then(|it| it.json().ok());
            object.into_iter().for_each(|object| collect(object, &owner, &mut String::new(), images));
        }
    }
    let is_install = installed.chart.is_none();
    let mut changes = Vec::from_iter(paired(&old, &new));
    changes.sort_by_key(|([old, new], objects)| (new.is_none(), old.is_none(), usize::MAX - objects.len()));
    changes.into_iter().map(|(images, objects)| fact(images, &objects, is_install, mask)).collect()
}

/// The object before and after, as if nothing were refused.
fn sides<'a>(change: &'a ObjectChange) -> [Option<&'a Value>; 2] {
    let written = || change.new.and_then(|new| new.json().ok());
    match (change.prediction.action, &change.prediction.after) {
        (Action::None | Action::Keep, _) => [None, None],
        (Action::Create, _) => [None, written()],
        (Action::Delete, _) => [change.before(), None],
        (Action::Update, Some(after)) if change.prediction.refusals.is_empty() => [change.before(), Some(after)],
        (Action::Update, _) => [change.old_json.as_deref(), written()],
    }
}

/// Finds every `image`, so that custom resources count as well. An item of a list goes by its name.
fn collect<'a>(value: &'a Value, owner: &(String, String), place: &mut String, images: &mut Images<'a>) {
    let start = place.len();
    match value {
        Value::Object(fields) => {
            for (key, inner) in fields.iter().filter(|(key, _)| !matches!(key.as_str(), "metadata" | "status")) {
                place.extend([".", key]);
                match inner.as_str() {
                    Some(image) if key == "image" && !image.is_empty() => {
                        images.insert((owner.0.clone(), owner.1.clone(), place.clone()), image);
                    }
                    _ => collect(inner, owner, place, images),
                }
                place.truncate(start);
            }
        }
        Value::Array(items) => {
            for (index, item) in items.iter().enumerate().filter(|(_, item)| item.is_object()) {
                *place += &format!("[{}]", item["name"].as_str().map_or_else(|| index.to_string(), String::from));
                collect(item, owner, place, images);
                place.truncate(start);
            }
        }
        _ => {}
    }
}

/// The objects for each pair of an old and a new image. Where a container or an object was renamed, images are paired
/// by the last part of their repository.
fn paired<'a>(old: &'a Images, new: &'a Images) -> BTreeMap<[Option<&'a str>; 2], BTreeSet<&'a str>> {
    let stem = |image| ImageReference::parse(image).repository.rsplit('/').next().unwrap_or_default();
    let mut leaving = BTreeMap::<&str, BTreeMap<&str, BTreeSet<&str>>>::new();
    for (place, image) in old.iter().filter(|(place, _)| !new.contains_key(place)) {
        leaving.entry(stem(image)).or_default().entry(image).or_default().insert(&place.0);
    }
    let mut pairs = BTreeMap::<_, BTreeSet<_>>::new();
    for (place, &image) in new {
        let renamed = || {
            let alike = leaving.get(stem(image))?;
            if alike.contains_key(image) { Some(image) } else { alike.keys().next().copied() }
        };
        pairs.entry([old.get(place).copied().or_else(renamed), Some(image)]).or_default().insert(&*place.0);
    }
    let succeeded: BTreeSet<_> = pairs.keys().filter_map(|[old, _]| *old).collect();
    let gone = leaving.into_values().flatten().filter(|(image, _)| !succeeded.contains(image));
    pairs.extend(gone.map(|(image, objects)| ([Some(image), None], objects)));
    pairs.retain(|[old, new], _| old != new);
    pairs
}

fn fact(images: [Option<&str>; 2], objects: &BTreeSet<&str>, is_install: bool, mask: &Mask) -> Fact {
    let masked = |image: &str| text(&mask.field(Place::at(["image"]), &image.into())).to_owned();
    let images = images.map(|image| image.map(masked));
    let [old, new] = images.each_ref().map(|image| image.as_deref().map(ImageReference::parse));
    let repository = new.as_ref().or(old.as_ref()).map_or("", |image| image.repository);
    let has_moved = old.as_ref().is_some_and(|old| old.repository != repository);
    let has_same_tag = old.as_ref().zip(new.as_ref()).is_some_and(|(old, new)| old.tag == new.tag);
    let version = |image: &ImageReference| {
        // A tag says more than a digest, unless it is the digest that changes.
        let shows_digest = !image.digest.is_empty() && (has_same_tag || image.tag.is_empty());
        let digest = if shows_digest { format!("@{}", cut(image.digest, DIGEST_CHARACTERS)) } else { String::new() };
        match image.tag {
            "" if has_moved => format!("{}{digest}", image.repository),
            tag if has_moved => format!("{}:{tag}{digest}", image.repository),
            "" if digest.is_empty() => "latest".into(),
            tag => format!("{tag}{digest}"),
        }
    };
    let objects: Vec<_> = objects.iter().map(|object| mask.name(object)).collect();
    let verb = match (&old, &new) {
        (None, _) if !is_install => "new in",
        (_, None) => "leaves",
        _ => "in",
    };
    let place = if let [only] = &objects[..] { format!("`{only}`") } else { count(objects.len(), "object") };
    let name = if has_moved { repository.rsplit('/').next().unwrap_or_default() } else { repository };
    let fact = Fact::change(name, old.as_ref().map(version), new.as_ref().map(version));
    Fact { objects, ..fact.noting(format!("{verb} {place}")) }
}
