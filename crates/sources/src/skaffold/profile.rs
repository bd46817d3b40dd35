//! Which profiles are on, and what they make of a document.

use std::collections::BTreeMap;

use regex_lite::Regex;

use super::field::Field;
use super::invocation::Invocation;
use super::node::{Kind, Node};
use super::patch;
use crate::place::Result;

/// The Skaffold command that `sync` stands in for.
const COMMAND: &str = "deploy";
const KEYS: &str = "name activation requiresAllActivations patches build test manifests deploy portForward \
    resourceSelector verify customActions";
const DEPLOYERS: [&str; 3] = ["helm", "kubectl", "kustomize"];

pub(crate) struct Active<'a> {
    pub name: &'a str,
    pub field: Field<'a>,
    /// Whether it is on because of the Kubernetes context.
    pub needs_context: bool,
}

/// Those that turn themselves on, and then the `named` ones.
pub(crate) fn active<'a>(root: &Field<'a>, named: &[String], invocation: &Invocation) -> Result<Vec<Active<'a>>> {
    let mut active = Vec::new();
    let mut all = BTreeMap::new();
    for field in root.get("profiles").items()? {
        let name = field.get("name").required_text()?;
        let conditions = field.get("activation").items()?;
        let mut met = Vec::new();
        for condition in &conditions {
            met.extend(is_met(condition, invocation)?.then(|| condition.get("kubeContext").is_set()));
        }
        let needs_all = field.get("requiresAllActivations").is_on()?;
        if invocation.activates_profiles() && !met.is_empty() && (!needs_all || met.len() == conditions.len()) {
            let needs_context = if needs_all { met.contains(&true) } else { met[0] };
            active.push(Active { name, field: field.clone(), needs_context });
        }
        all.insert(name, field);
    }
    for name in named {
        if let Some(name) = name.strip_prefix('-') {
            active.retain(|profile| profile.name != name);
        } else if let Some((name, field)) = all.get_key_value(name.as_str())
            && active.iter().all(|profile| profile.name != *name)
        {
            active.push(Active { name, field: field.clone(), needs_context: false });
        }
    }
    Ok(active)
}

fn is_met(condition: &Field, invocation: &Invocation) -> Result<bool> {
    condition.check_keys("env kubeContext command", "")?;
    let env = condition.get("env");
    let variable = |name| invocation.environment.get(name).map_or("", String::as_str);
    let fits_env = match env.text()?.split_once('=') {
        Some((name, "")) => variable(name).is_empty(),
        Some((name, pattern)) => fits(pattern, variable(name)),
        None if env.is_set() => return Err(env.fault("expected NAME=PATTERN")),
        None => true,
    };
    Ok(fits_env
        && fits(condition.get("command").text()?, COMMAND)
        && fits(condition.get("kubeContext").text()?, &invocation.kube_context))
}

/// Whether `text` is the pattern or holds a match for it. A `!` before the pattern turns that round.
fn fits(pattern: &str, text: &str) -> bool {
    let (wanted, pattern) = pattern.strip_prefix('!').map_or((true, pattern), |rest| (false, rest));
    wanted == (pattern == text || Regex::new(pattern).is_ok_and(|regex| regex.is_match(text)))
}

/// Each key of the profile's sections replaces the document's whole, so `helm` brings its own list of releases.
/// Its patches follow.
pub(crate) fn apply(document: &mut Node, profile: &Field, api_version: &str) -> Result<()> {
    profile.check_keys(KEYS, "")?;
    let has_one_deployer = api_version.starts_with("skaffold/v1") || api_version == "skaffold/v2alpha1";
    for section in ["deploy", "manifests", "resourceSelector"] {
        let mut joined = match document.get_mut(section).map(|node| std::mem::take(&mut node.kind)) {
            Some(Kind::Map(entries)) => entries,
            _ => BTreeMap::new(),
        };
        for (key, field) in profile.get(section).entries()? {
            let Some(node) = field.node.filter(|node| matches!(node.kind, Kind::Map(_)) || !node.is_unset()) else {
                continue;
            };
            if has_one_deployer && DEPLOYERS.contains(&key) {
                joined.retain(|key, _| !DEPLOYERS.contains(&key.as_str()));
            }
            joined.insert(key.into(), node.clone());
        }
        if let Kind::Map(sections) = &mut document.kind {
            let line = document.line;
            sections.entry(section.into()).or_insert(Node { line, kind: Kind::Null }).kind = Kind::Map(joined);
        }
    }
    flatten_settings(document);
    profile.get("patches").items()?.iter().try_for_each(|patch| patch::apply(document, patch))
}

/// Skaffold flattens these as it reads them, so a patch names `image.tag` however that was written.
pub(crate) fn flatten_settings(document: &mut Node) {
    for section in ["deploy", "manifests"] {
        let releases = document.get_mut(section).and_then(|section| section.get_mut("helm")?.get_mut("releases"));
        let Some(Node { kind: Kind::List(releases), .. }) = releases else { continue };
        for release in releases {
            for key in ["setValues", "setValueTemplates", "artifactOverrides", "values"] {
                release.get_mut(key).into_iter().for_each(Node::flatten);
            }
        }
    }
}
