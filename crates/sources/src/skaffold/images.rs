//! The images that `skaffold build --file-output` lists.

use std::collections::BTreeMap;

use chartroom_chart::ImageReference;
use chartroom_value::yaml::Stream;
use serde::Deserialize;

use crate::place::{Place, Result};

/// What was built.
#[derive(Default, Deserialize)]
pub struct Images {
    builds: Vec<Build>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Build {
    image_name: String,
    /// The whole reference.
    tag: String,
}

impl Images {
    /// Reads the JSON in the file called `name`.
    pub fn parse(name: &str, json: &[u8]) -> Result<Self> {
        serde_json::from_slice(Stream::new(json).text()).map_err(|cause| {
            let place = Place::line(name, cause.line().max(1) as u32);
            place.error(format!("this is not what 'skaffold build --file-output' writes: {cause}"))
        })
    }

    /// Adds those of `SKAFFOLD_IMAGES`, each a tagged image or `NAME=IMAGE`. As in Skaffold, the file's come first.
    pub fn add_listed(&mut self, list: &str) {
        for item in list.split(',').filter(|item| !item.is_empty()) {
            let (name, tag) = item.split_once('=').unwrap_or_else(|| (ImageReference::parse(item).repository, item));
            if self.named(name).is_none() {
                self.builds.push(Build { image_name: name.into(), tag: tag.into() });
            }
        }
    }

    pub(super) fn are_all_in(&self, repository: &str) -> bool {
        self.builds.iter().all(|build| build.tag.starts_with(repository))
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.builds.is_empty()
    }

    /// Each build, by the name that it stands in for in a manifest.
    pub fn by_repository(&self) -> BTreeMap<String, String> {
        let entry = |build: &Build| (build.image_name.trim_start_matches("ko://").to_lowercase(), build.tag.clone());
        self.builds.iter().map(entry).collect()
    }

    pub(crate) fn named(&self, name: &str) -> Option<ImageReference<'_>> {
        self.builds.iter().find(|build| build.image_name == name).map(|build| ImageReference::parse(&build.tag))
    }

    /// Each image has every variable twice: `IMAGE_TAG_my_app`, and `IMAGE_TAG` or `IMAGE_TAG2` by its place.
    pub(crate) fn variables(&self) -> BTreeMap<String, String> {
        let mut variables = BTreeMap::new();
        for (number, Build { image_name, tag }) in (1..).zip(&self.builds) {
            let image = ImageReference::parse(tag);
            let (before_colon, after_colon) = tag.split_once(':').unwrap_or(("", tag));
            let by_place = if number == 1 { String::new() } else { number.to_string() };
            let by_name = format!("_{}", image_name.replace(['.', '-', '/', ':'], "_"));
            for (name, value) in [
                ("IMAGE_NAME", image_name.as_str()),
                ("IMAGE_FULLY_QUALIFIED", image.whole),
                ("IMAGE_REPO", image.repository),
                ("IMAGE_DOMAIN", image.domain),
                ("IMAGE_REPO_NO_DOMAIN", image.path),
                ("IMAGE_TAG", image.tag),
                ("IMAGE_DIGEST", image.digest),
                ("DIGEST", image.whole),
                ("DIGEST_ALGO", before_colon),
                ("DIGEST_HEX", after_colon),
            ] {
                variables.extend([&by_place, &by_name].map(|suffix| (format!("{name}{suffix}"), value.to_owned())));
            }
        }
        variables
    }
}
