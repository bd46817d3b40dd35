//! An embedded example as a spec. This follows web/embed/example.ts, which does the same for readers.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail, ensure};
use chartroom_chart::{SizeLimits, unpack};
use chartroom_model::{
    Files, Helm, InstalledSpec, NamedFile, RenderOptions, RenderSpec, Setting, Strategy, UpgradeFlags, UpgradeSpec,
    ValuesSpec,
};
use chartroom_session::editable;

use super::scan::Embedded;
use super::site::Page;
use crate::local;

const BARE_CHART: &str = "apiVersion: v2\nname: example\nversion: 0.1.0\n";

pub struct Example {
    pub files: Arc<Files>,
    pub spec: UpgradeSpec,
    /// Whether it has an installed side.
    pub is_upgrade: bool,
}

/// Reads each archive once for all pages.
pub struct Reader {
    /// What holds where an example has no attribute.
    options: RenderOptions,
    sizes: SizeLimits,
    archives: HashMap<String, Arc<Files>>,
}

fn choice<'a>(embedded: &'a Embedded, name: &str, choices: &[&str]) -> Result<&'a str> {
    let text = embedded.attribute(name);
    ensure!(text.is_empty() || choices.contains(&text), "{name}=\"{text}\" is not one of {}", choices.join(", "));
    Ok(text)
}

fn locate(page: &Page, embedded: &Embedded, address: &str) -> Result<String> {
    let base = &*embedded.base;
    match base.split_once("://") {
        _ if address.contains("://") => page.locate(address),
        Some((scheme, rest)) if address.starts_with('/') => {
            page.locate(&format!("{scheme}://{}{address}", rest.split('/').next().unwrap_or_default()))
        }
        _ if address.starts_with('/') => page.locate(address),
        _ => page.locate(&format!("{base}{address}")),
    }
}

/// A text of the page, as a file with the page's name and line numbers.
fn in_page(page: &Page, line: u32, text: &str) -> NamedFile {
    let text = "\n".repeat(line as usize - 1) + text;
    NamedFile { name: page.path.display().to_string(), content: text.into_bytes().into() }
}

/// The files that the attribute `role` names, and then the children that are marked so.
fn texts(page: &Page, embedded: &Embedded, role: &str) -> Result<Vec<NamedFile>> {
    let fetch = |address| {
        let name = locate(page, embedded, address)?;
        Ok(NamedFile { content: local::input(&name)?.into(), name })
    };
    let inline = embedded.inline(role).map(|child| Ok(in_page(page, child.line, &child.text)));
    embedded.attribute(role).split_whitespace().map(fetch).chain(inline).collect()
}

fn values(files: Vec<NamedFile>, set: &str) -> Result<ValuesSpec> {
    let settings = Setting::from_command_line(set).map_err(|cause| anyhow!(cause))?;
    Ok(ValuesSpec { files, settings, set_files: Vec::new() })
}

impl Reader {
    pub fn new(options: RenderOptions, sizes: SizeLimits) -> Self {
        Self { options, sizes, archives: HashMap::new() }
    }

    pub fn read(&mut self, page: &Page, embedded: &Embedded) -> Result<Example> {
        let text = |name| embedded.attribute(name);
        choice(embedded, "theme", &["page", "auto", "light", "dark"])?;
        let view = choice(embedded, "view", &["manifests", "changes", "values", "upgrade"])?;
        let strategy = choice(embedded, "strategy", &Strategy::ALL.map(Strategy::name))?;
        let strategy = Strategy::ALL.into_iter().find(|it| it.name() == strategy).unwrap_or_default();

        let Some(files) = self.chart(page, embedded, text("chart"), "file")? else {
            bail!("there is no chart: give chart=\"URL\", or inline files marked data-file=\"PATH\"");
        };
        let borrows_chart = text("old-chart").is_empty() && embedded.inline("old-file").next().is_some();
        let old_files =
            self.chart(page, embedded, text(if borrows_chart { "chart" } else { "old-chart" }), "old-file")?;
        let mut given = texts(page, embedded, "values")?;
        given.extend(embedded.attributes.get("values-text").map(|text| in_page(page, embedded.values_line, text)));
        let given = values(given, text("set"))?;
        let old_values = values(texts(page, embedded, "old-values")?, text("old-set"))?;
        let has_old_values = old_values != ValuesSpec::default();
        let live = texts(page, embedded, "live")?;

        let is_upgrade = view == "upgrade" || old_files.is_some() || has_old_values || !live.is_empty();
        let installed = InstalledSpec {
            charts: vec![old_files.unwrap_or_else(|| files.clone())],
            chart: Some(0),
            values: if has_old_values { old_values } else { given.clone() },
            live,
            ..InstalledSpec::default()
        };
        let spec = UpgradeSpec {
            render: RenderSpec { values: given, options: self.options(embedded)? },
            flags: UpgradeFlags { strategy, ..UpgradeFlags::default() },
            installed: installed.into(),
        };
        Ok(Example { files, spec, is_upgrade })
    }

    fn options(&self, embedded: &Embedded) -> Result<RenderOptions> {
        let given = |name| Some(embedded.attribute(name).to_owned()).filter(|text| !text.is_empty());
        let mut options = self.options.clone();
        options.helm = match choice(embedded, "helm-version", &["4", "3"])? {
            "3" => Helm::V3,
            "4" => Helm::V4,
            _ => options.helm,
        };
        options.release.name = given("release-name");
        options.release.namespace = given("namespace").or(options.release.namespace);
        options.kube_version = given("kube-version").or(options.kube_version);
        let apis = embedded.attribute("api-versions").split(|it: char| it == ',' || it.is_whitespace());
        options.api_versions.extend(apis.filter(|api| !api.is_empty()).map(String::from));
        Ok(options)
    }

    /// The archive at `address`, with the children that are marked as `role` laid over it.
    fn chart(&mut self, page: &Page, embedded: &Embedded, address: &str, role: &str) -> Result<Option<Arc<Files>>> {
        let mut files = match address {
            "" if embedded.inline(role).next().is_none() => return Ok(None),
            "" => Arc::new([("Chart.yaml".into(), BARE_CHART.as_bytes().to_vec().into())].into_iter().collect()),
            _ => self.archive(locate(page, embedded, address)?)?,
        };
        for child in embedded.inline(role) {
            ensure!(!child.name.is_empty(), "an inline file needs a path: data-{role}=\"templates/pod.yaml\"");
            Arc::make_mut(&mut files).insert(child.name.clone(), child.text.clone().into_bytes().into());
        }
        Ok(Some(files))
    }

    fn archive(&mut self, name: String) -> Result<Arc<Files>> {
        if let Some(files) = self.archives.get(&name) {
            return Ok(files.clone());
        }
        let files = unpack(&local::input(&name)?, self.sizes).with_context(|| format!("file '{name}'"))?;
        Ok(self.archives.entry(name).or_insert(editable(files, self.sizes)?.into()).clone())
    }
}
