//! Sorts one chart's files into metadata, values, templates, other files and subcharts.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::hash::Hash;
use std::rc::Rc;

use chartroom_template::{Syntax, Template};
use chartroom_value::{HelmVersion, Map, Origin, Str};
use rustc_hash::FxHashMap;

use super::Metadata;
use super::lock::check_lock;
use crate::files::{Flat, MAX_NESTED_CHARTS, is_hidden_subchart};
use crate::schema::Schema;
use crate::values::parse_file;
use crate::{Error, ErrorKind, File, Result, SourceKind, Sources};

/// About how much memory one use of a chart takes, besides its files.
const CHART_WEIGHT: usize = 64 << 10;
const FILE_WEIGHT: usize = 256;
/// How much larger YAML is once parsed.
const PARSED_WEIGHT_PER_BYTE: usize = 8;

/// One chart of the tree, as its files describe it.
#[derive(Default)]
pub(crate) struct Package {
    /// What its files' paths start with: nothing for the top chart, else such as `charts/redis/`.
    pub folder: String,
    pub metadata: Metadata,
    /// Shared between renders, so it is copied before use.
    pub defaults: Map,
    pub schema: Option<Rc<Schema>>,
    pub templates: Vec<(String, Rc<LazyTemplate>)>,
    /// What `.Files` holds.
    pub files: Vec<File>,
    pub subcharts: Vec<Rc<Package>>,
    /// What an alias of it costs, subcharts included.
    pub weight: usize,
}

/// A template that is parsed when first used, which a disabled subchart's never are.
pub(crate) struct LazyTemplate {
    pub source: Str,
    syntax: Syntax,
    parsed: OnceCell<Rc<Template>>,
}

impl LazyTemplate {
    pub fn get(&self) -> &Rc<Template> {
        self.parsed.get_or_init(|| Template::parse(self.source.clone(), self.syntax))
    }
}

/// Work kept by the contents of the file, for the next load and for the copies of a library that subcharts carry.
#[derive(Default)]
pub(super) struct Parses {
    templates: FxHashMap<(Str, bool), Rc<LazyTemplate>>,
    values: FxHashMap<(Str, Origin, HelmVersion), Map>,
    schemas: FxHashMap<(Str, HelmVersion), Rc<Schema>>,
}

fn reuse<K: Hash + Eq, V: Clone>(
    current: &mut FxHashMap<K, V>,
    previous: Option<&FxHashMap<K, V>>,
    key: K,
    make: impl FnOnce() -> Result<V>,
) -> Result<V> {
    let known = current.get(&key).or_else(|| previous?.get(&key));
    let value = known.cloned().map_or_else(make, Ok)?;
    current.insert(key, value.clone());
    Ok(value)
}

pub(super) struct Loader<'a> {
    helm: HelmVersion,
    flat: &'a Flat,
    previous: Option<&'a Parses>,
    pub parses: Parses,
    pub sources: Sources,
}

impl<'a> Loader<'a> {
    pub fn new(helm: HelmVersion, flat: &'a Flat, previous: Option<&'a Parses>) -> Self {
        Self { helm, flat, previous, parses: Parses::default(), sources: Sources::for_chart() }
    }

    /// Loads the chart whose `files` all lie in `folder`.
    pub fn load(&mut self, files: &[&File], folder: &str, depth: usize) -> Result<Rc<Package>> {
        if depth > MAX_NESTED_CHARTS {
            let cause = format!("subcharts passed the limit of {MAX_NESTED_CHARTS} nested levels");
            return Err(Error::new(ErrorKind::Limit, cause));
        }
        let metadata = Metadata::load(files, folder, self.helm)?;
        let mut package = Package { folder: folder.into(), metadata, weight: CHART_WEIGHT, ..Package::default() };
        // Helm's order among subcharts is random.
        let mut subcharts: BTreeMap<&str, Vec<&File>> = BTreeMap::new();
        for &file in files {
            let name = &file.path[folder.len()..];
            match name.strip_prefix("charts/").filter(|_| !name.ends_with(".prov")) {
                Some(rest) if is_hidden_subchart(rest) => {}
                Some(rest) => subcharts.entry(rest.split('/').next().unwrap_or(rest)).or_default().push(file),
                None => self.add_file(&mut package, name, file)?,
            }
        }
        for (name, files) in subcharts {
            let path = format!("{folder}charts/{name}");
            let subchart = self.load_subchart(files, &path, depth + 1).map_err(|error| {
                let suffix = if self.flat.unpacked.contains(&format!("{path}/")) { ".tgz" } else { "" };
                error.after(format!("error unpacking subchart {name}{suffix} in {}: ", package.metadata.name))
            })?;
            package.weight = package.weight.saturating_add(subchart.weight);
            package.subcharts.push(subchart);
        }
        Ok(Rc::new(package))
    }

    fn load_subchart(&mut self, mut files: Vec<&File>, path: &str, depth: usize) -> Result<Rc<Package>> {
        if let Some(error) = self.flat.failures.get(path) {
            return Err(error.clone().in_file(path));
        }
        files.retain(|file| file.path != path);
        if path.ends_with(".tgz") && !files.is_empty() {
            return Err(Error::new(ErrorKind::Chart, "expected an archive, got a folder").in_file(path));
        }
        self.load(&files, &format!("{path}/"), depth)
    }

    fn add_file(&mut self, package: &mut Package, name: &str, file: &File) -> Result<()> {
        let helm = self.helm;
        let previous = self.previous;
        let data = &file.data;
        let is_parsed = matches!(name, "Chart.yaml" | "requirements.yaml" | "values.yaml");
        let weight = data.len().saturating_mul(if is_parsed { PARSED_WEIGHT_PER_BYTE } else { 1 });
        package.weight = package.weight.saturating_add(weight).saturating_add(FILE_WEIGHT);
        if matches!(name, "Chart.lock" | "requirements.lock") {
            check_lock(file)?;
        }
        match name {
            "Chart.yaml" | "Chart.lock" => {}
            "requirements.yaml" | "requirements.lock" if package.metadata.api_version != "v1" => {}
            "values.yaml" => {
                let base = self.sources.add(SourceKind::Chart, &file.path, data.clone());
                let parse = || parse_file(&file.path, data, base, helm);
                let key = (data.clone(), base, helm);
                package.defaults = reuse(&mut self.parses.values, previous.map(|old| &old.values), key, parse)
                    .map_err(|error| error.after("cannot load values.yaml: "))?;
            }
            "values.schema.json" => {
                let make = || Ok(Rc::new(Schema::new(data.clone(), helm)));
                let key = (data.clone(), helm);
                package.schema = Some(reuse(&mut self.parses.schemas, previous.map(|old| &old.schemas), key, make)?);
            }
            _ if name.starts_with("templates/") => {
                let is_jinja = name.ends_with(".j2") && package.metadata.uses_jinja();
                let syntax = if is_jinja { Syntax::Jinja } else { Syntax::Go };
                let make = || Ok(Rc::new(LazyTemplate { source: data.clone(), syntax, parsed: OnceCell::new() }));
                let key = (data.clone(), is_jinja);
                let template = reuse(&mut self.parses.templates, previous.map(|old| &old.templates), key, make)?;
                package.templates.push((name.into(), template));
            }
            _ => package.files.push(File { path: name.into(), data: data.clone() }),
        }
        Ok(())
    }
}
