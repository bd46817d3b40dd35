//! The namespace of the current Kubernetes context, which Helm uses even when it contacts no cluster.

use std::path::{Path, PathBuf};
use std::{env, fs};

use chartroom_value::{Map, Origin, Str, yaml};

/// Like Helm, this passes over a file that is missing or broken.
pub fn namespace(file: Option<&Path>, context: Option<&str>) -> Option<String> {
    let configs = configs(file);
    let wanted = context.filter(|name| !name.is_empty()).map(Str::from).or_else(|| current(&configs))?;
    let entry = configs.iter().find_map(|config| {
        let contexts = config.get("contexts")?;
        let entries = contexts.as_list()?.items();
        entries
            .iter()
            .filter_map(|entry| entry.as_map())
            .find(|entry| text(entry, "name").as_ref() == Some(&wanted))
            .cloned()
    })?;
    text(entry.get("context")?.as_map()?, "namespace").map(|name| name.to_string())
}

pub fn current_context(file: Option<&Path>) -> Option<String> {
    current(&configs(file)).map(|name| name.to_string())
}

fn current(configs: &[Map]) -> Option<Str> {
    configs.iter().find_map(|config| text(config, "current-context"))
}

fn configs(file: Option<&Path>) -> Vec<Map> {
    paths(file).iter().filter_map(|path| yaml::parse_map(&fs::read(path).ok()?, Origin::NONE).ok()).collect()
}

fn paths(file: Option<&Path>) -> Vec<PathBuf> {
    match (file, env::var_os("KUBECONFIG").filter(|list| !list.is_empty())) {
        (Some(file), _) => vec![file.into()],
        (None, Some(list)) => env::split_paths(&list).collect(),
        (None, None) => env::home_dir().iter().map(|home| home.join(".kube/config")).collect(),
    }
}

fn text(map: &Map, key: &str) -> Option<Str> {
    map.get(key)?.as_str().filter(|text| !text.is_empty()).cloned()
}
