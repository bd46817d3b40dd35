//! The Applications that an ApplicationSet generates without a cluster or a network.

use std::collections::BTreeMap;

use chartroom_model::Severity;
use serde_json::json;

use crate::place::Result;
use crate::repository::go_template::{Templates, normalize};
use crate::repository::node::{Kind, Node, Spot, Typing};
use crate::repository::scan::Scan;
use crate::repository::tree::{Glob, base_name, parent};

const MAX_APPLICATIONS: usize = 20_000;

pub(super) fn applications(scan: &Scan, set: &Node, generator: &Node) -> Result<Vec<Node>> {
    let spec = set.key("spec");
    let is_strict = spec.key("goTemplateOptions").items().iter().any(|it| it.text() == "missingkey=error");
    let templates = spec.key("goTemplate").is_true().then(|| Templates::of_argo_cd(scan.tree, is_strict));
    let generating = Generating { scan, set, templates };
    let mut template = spec.key("template").clone();
    for (_, settings) in generator.entries().filter(|(_, settings)| settings.key("template").is_map()) {
        template.merge(settings.key("template"), false);
    }
    let application = |parameters: &Node| {
        let mut application = generating.fill(&template, parameters)?;
        for patch in generating.fill(spec.key("templatePatch"), parameters)?.embedded(Typing::Kubernetes)? {
            application.merge(&patch, false);
        }
        Ok(application)
    };
    generating.parameters(generator)?.iter().map(application).collect()
}

struct Generating<'a> {
    scan: &'a Scan<'a>,
    set: &'a Node,
    /// Present with `goTemplate`.
    templates: Option<Templates<'a>>,
}

impl Generating<'_> {
    fn fill(&self, template: &Node, parameters: &Node) -> Result<Node> {
        if let Some(templates) = &self.templates {
            let data = parameters.value().as_map().cloned().unwrap_or_default();
            return template.filled(&mut |text, spot| templates.string(text, &data, "", spot));
        }
        let flat = flattened(parameters);
        template.filled(&mut |text, _| {
            let mut pieces = text.split("{{");
            let start = pieces.next().unwrap_or_default().to_owned();
            let piece = |piece: &str| {
                let known =
                    piece.split_once("}}").and_then(|(name, rest)| Some(format!("{}{rest}", flat.get(name.trim())?)));
                known.unwrap_or_else(|| format!("{{{{{piece}"))
            };
            Ok(start + &pieces.map(piece).collect::<String>())
        })
    }

    /// One map for each Application.
    fn parameters(&self, generator: &Node) -> Result<Vec<Node>> {
        let Some((kind, settings)) = generator.entries().find(|(key, _)| *key != "selector") else {
            return Ok(Vec::new());
        };
        let mut sets = match &**kind {
            "list" => {
                let more = settings.key("elementsYaml").embedded(Typing::Kubernetes)?;
                settings.key("elements").items().iter().chain(more.iter().flat_map(Node::items)).cloned().collect()
            }
            "git" => self.git(settings)?,
            "matrix" => self.matrix(settings)?,
            "merge" => self.merge(settings)?,
            other => {
                return Err(
                    self.unread(&generator.spot, format!("its `{other}` generator needs a cluster or a network"))
                );
            }
        };
        sets.retain(|parameters| is_selected(generator.key("selector"), parameters));
        Ok(sets)
    }

    fn unread(&self, spot: &Spot, why: String) -> Box<chartroom_model::Finding> {
        let name = self.set.get("metadata.name").text();
        spot.finding(Severity::Info, format!("the releases of `ApplicationSet/{name}` are not reviewed, because {why}"))
            .into()
    }

    fn git(&self, settings: &Node) -> Result<Vec<Node>> {
        let tree =
            self.scan.shared.checkout(self.scan.tree, settings.key("repoURL").text(), settings.key("revision").text());
        let tree = tree.map_err(|why| self.unread(&settings.spot, why))?;
        let chooser = |key, crosses| {
            let rule = |it: &Node| {
                (Glob::new(it.key("path").text().trim_start_matches("./"), crosses), it.key("exclude").is_true())
            };
            let rules: Vec<_> = settings.key(key).items().iter().map(rule).collect();
            move |path: &&str| {
                let matches = |excludes| rules.iter().any(|(glob, kind)| *kind == excludes && glob.matches(path));
                matches(false) && !matches(true)
            }
        };
        let mut sets = Vec::new();
        if settings.key("files").is_null() {
            let is_shown = |folder: &&str| !folder.split('/').any(|name| name.starts_with('.'));
            for folder in tree.folders().into_iter().filter(is_shown).filter(chooser("directories", false)) {
                sets.push(self.with_path(Node::default(), settings, folder, None)?);
            }
        }
        for path in tree.under("").filter(chooser("files", true)) {
            let content = tree.file(path, &settings.spot)?.documents()?.into_iter().next().unwrap_or_default();
            for parameters in if content.is_null() { std::slice::from_ref(&content) } else { content.one_or_many() } {
                sets.push(self.with_path(parameters.clone(), settings, parent(path), Some(base_name(path)))?);
            }
        }
        Ok(sets)
    }

    fn with_path(&self, mut parameters: Node, settings: &Node, folder: &str, file: Option<&str>) -> Result<Node> {
        let segments: Vec<_> = folder.split('/').collect();
        let mut facts = json!({"basename": base_name(folder), "basenameNormalized": normalize(base_name(folder))});
        if let Some(file) = file {
            facts["filename"] = file.into();
            facts["filenameNormalized"] = normalize(file).into();
        }
        let mut added = json!({});
        if self.templates.is_some() {
            facts["path"] = folder.into();
            facts["segments"] = json!(segments);
            added["path"] = facts;
        } else {
            added["path"] = folder.into();
            facts.as_object().into_iter().flatten().for_each(|(key, fact)| added[format!("path.{key}")] = fact.clone());
            segments.iter().enumerate().for_each(|(index, name)| added[format!("path[{index}]")] = json!(name));
        }
        let prefix = Some(settings.key("pathParamPrefix").text()).filter(|prefix| !prefix.is_empty());
        parameters.merge(&Node::of_json(&added, &settings.spot).under(prefix.into_iter()), false);
        if settings.key("values").is_map() {
            *parameters.entry("values") = self.fill(settings.key("values"), &parameters)?;
        }
        Ok(parameters)
    }

    fn matrix(&self, settings: &Node) -> Result<Vec<Node>> {
        let [first, second] = settings.key("generators").items() else {
            return Err(settings.spot.error("a `matrix` needs exactly two generators"));
        };
        let mut sets = Vec::new();
        for outer in self.parameters(first)? {
            // The second generator may use the parameters of the first, but its `values` wait for its own.
            let mut filled = second.clone();
            let values = filled.remove("git").map(|mut git| (git.remove("values"), git)).and_then(|(values, git)| {
                *filled.entry("git") = git;
                values
            });
            let mut filled = self.fill(&filled, &outer)?;
            values.into_iter().for_each(|values| *filled.entry("git").entry("values") = values);
            for mut parameters in self.parameters(&filled)? {
                parameters.merge(&outer, false);
                sets.push(parameters);
            }
            if sets.len() > MAX_APPLICATIONS {
                return Err(settings.spot.error(format!("this gives more than {MAX_APPLICATIONS} Applications")));
            }
        }
        Ok(sets)
    }

    fn merge(&self, settings: &Node) -> Result<Vec<Node>> {
        let key = |parameters: &Node| {
            let mut flat = flattened(parameters);
            settings.key("mergeKeys").items().iter().map(|key| flat.remove(key.text())).collect::<Vec<_>>()
        };
        let Some((first, others)) = settings.key("generators").items().split_first() else { return Ok(Vec::new()) };
        let mut sets = self.parameters(first)?;
        for generator in others {
            let overrides: BTreeMap<_, _> = self.parameters(generator)?.into_iter().map(|it| (key(&it), it)).collect();
            for parameters in &mut sets {
                overrides.get(&key(parameters)).into_iter().for_each(|upper| parameters.merge(upper, false));
            }
        }
        Ok(sets)
    }
}

/// Each scalar by its keys and indexes, joined by dots.
fn flattened(parameters: &Node) -> BTreeMap<String, String> {
    fn visit(path: String, node: &Node, flat: &mut BTreeMap<String, String>) {
        match &node.kind {
            Kind::Map(entries) => entries.iter().for_each(|(key, it)| visit(format!("{path}.{key}"), it, flat)),
            Kind::List(items) => items.iter().enumerate().for_each(|(at, it)| visit(format!("{path}.{at}"), it, flat)),
            _ => _ = flat.insert(path, node.text().into()),
        }
    }
    let mut flat = BTreeMap::new();
    parameters.entries().for_each(|(key, node)| visit(key.clone(), node, &mut flat));
    flat
}

fn is_selected(selector: &Node, parameters: &Node) -> bool {
    let flat = flattened(parameters);
    let holds = |expression: &Node| {
        let value = flat.get(expression.key("key").text());
        let is_listed = expression.key("values").items().iter().any(|it| value.is_some_and(|value| value == it.text()));
        match expression.key("operator").text() {
            "In" => is_listed,
            "NotIn" => !is_listed,
            "Exists" => value.is_some(),
            _ => value.is_none(),
        }
    };
    selector.key("matchLabels").entries().all(|(key, wanted)| flat.get(key).is_some_and(|it| it == wanted.text()))
        && selector.key("matchExpressions").items().iter().all(holds)
}
