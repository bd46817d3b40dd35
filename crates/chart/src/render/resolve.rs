//! Applies `dependencies`: aliases, conditions, tags and `import-values`.
//!
//! Helm does this by changing charts in place, and its aliases are shallow copies, so what it does under one alias
//! can show under another. To give the same results, charts and their declarations live in tables here, and copies
//! share rows where Helm's share pointers.

use std::rc::Rc;

use chartroom_template::Budget;
use chartroom_value::{HelmVersion, Map};
use rustc_hash::FxHashSet;

use super::import::Import;
use super::options::satisfies;
use super::resolved::Resolved;
use super::switches;
use crate::load::Package;
use crate::values::{Coalescer, Layer, Nulls};
use crate::{Chart, Dependency, Error, ErrorKind, History, Options, Result, ValuePath};

/// Works out which charts `user`'s values enable.
pub fn resolve(chart: &Chart, user: &Map, options: &Options, history: &mut History) -> Result<Resolved> {
    check_present(chart)?;
    let mut tables = Tables { helm: chart.helm(), ..Tables::default() };
    let root = tables.add(&chart.root);
    if let Some(defaults) = &options.defaults {
        tables.charts[root].defaults = defaults.deep_copy();
    }
    let helm = chart.helm();
    let top = &*chart.metadata().name;
    let mut resolver = Resolver { tables, top, budget: Budget::new(options.limits), history };
    resolver
        .enable(root, user, "", &ValuePath::default())
        .and_then(|()| resolver.import(root, &ValuePath::default()))
        .map_err(|error| error.after(helm.dependency_failure_preamble()))?;
    Ok(resolver.tables.freeze(root))
}

/// Only the top chart is checked, and even its disabled dependencies must be there.
fn check_present(chart: &Chart) -> Result<()> {
    let missing = chart.missing_dependencies();
    if missing.is_empty() {
        return Ok(());
    }
    let cause = format!("found in Chart.yaml, but missing in charts/ directory: {}", missing.join(", "));
    Err(Error::new(ErrorKind::MissingDependencies, cause)
        .in_file("Chart.yaml")
        .after(chart.helm().missing_dependency_preamble()))
}

#[derive(Default)]
struct Tables {
    helm: HelmVersion,
    charts: Vec<Row>,
    headers: Vec<Header>,
    dependencies: Vec<Dependency>,
}

#[derive(Clone)]
struct Row {
    package: Rc<Package>,
    header: usize,
    defaults: Map,
    parent: Option<usize>,
    children: Vec<usize>,
}

/// The part of a chart's metadata that changes.
#[derive(Clone)]
struct Header {
    name: String,
    dependencies: Option<Vec<usize>>,
}

fn push<T>(table: &mut Vec<T>, row: T) -> usize {
    table.push(row);
    table.len() - 1
}

impl Tables {
    fn add(&mut self, package: &Rc<Package>) -> usize {
        let declared = package.metadata.dependencies.as_ref();
        let dependencies =
            declared.map(|all| all.iter().map(|one| push(&mut self.dependencies, one.clone())).collect());
        let header = push(&mut self.headers, Header { name: package.metadata.name.clone(), dependencies });
        let defaults = package.defaults.clone();
        let row = Row { package: package.clone(), header, defaults, parent: None, children: Vec::new() };
        let chart = push(&mut self.charts, row);
        let children = package.subcharts.iter().map(|subchart| self.add(subchart)).collect();
        self.adopt(chart, children);
        chart
    }

    fn header(&self, chart: usize) -> &Header {
        &self.headers[self.charts[chart].header]
    }

    fn adopt(&mut self, parent: usize, children: Vec<usize>) {
        for &child in &children {
            self.charts[child].parent = Some(parent);
        }
        self.charts[parent].children = children;
    }

    fn provides(&self, chart: usize, dependency: usize) -> bool {
        let Dependency { name, version, .. } = &self.dependencies[dependency];
        self.header(chart).name == *name && satisfies(&self.charts[chart].package.metadata.version, version, self.helm)
    }

    fn copy_as(&mut self, original: usize, name: String) -> usize {
        let mut header = Header { name, ..self.header(original).clone() };
        let mut row = self.charts[original].clone();
        if self.helm.gives_aliases_their_own_dependencies() {
            for dependency in header.dependencies.iter_mut().flatten() {
                let copy = self.dependencies[*dependency].clone();
                *dependency = push(&mut self.dependencies, copy);
            }
            let parent = Some(self.charts.len() + row.children.len());
            for child in &mut row.children {
                let copy = Row { parent, ..self.charts[*child].clone() };
                *child = push(&mut self.charts, copy);
            }
        }
        row.header = push(&mut self.headers, header);
        push(&mut self.charts, row)
    }

    fn full_path(&self, chart: usize) -> String {
        let name = &self.header(chart).name;
        self.charts[chart].parent.map_or_else(|| name.clone(), |parent| self.full_path(parent) + "/charts/" + name)
    }

    fn freeze(&self, chart: usize) -> Resolved {
        let row = &self.charts[chart];
        let Header { name, dependencies } = self.header(chart);
        Resolved {
            name: name.clone(),
            full_path: self.full_path(chart),
            dependencies: dependencies
                .as_ref()
                .map(|all| all.iter().map(|&one| self.dependencies[one].clone()).collect()),
            subcharts: row.children.iter().map(|&child| self.freeze(child)).collect(),
            defaults: row.defaults.clone(),
            helm: self.helm,
            package: row.package.clone(),
        }
    }
}

impl Layer for (&Tables, usize) {
    fn name(&self) -> &str {
        &self.0.header(self.1).name
    }

    fn defaults(&self) -> &Map {
        &self.0.charts[self.1].defaults
    }

    fn subcharts(&self) -> impl Iterator<Item = Self> {
        self.0.charts[self.1].children.iter().map(|&child| (self.0, child))
    }
}

struct Resolver<'a> {
    tables: Tables,
    top: &'a str,
    /// Aliases of aliases multiply, and imports can double a value or make it contain itself.
    budget: Budget,
    history: &'a mut History,
}

impl Resolver<'_> {
    fn enable(&mut self, chart: usize, given: &Map, prefix: &str, path: &ValuePath) -> Result<()> {
        let Some(mut declared) = self.tables.header(chart).dependencies.clone() else { return Ok(()) };
        self.apply_aliases(chart, &declared)?;

        // At every depth, Helm lays the chart's defaults under the top of the values, not under its own section.
        let values = given.deep_copy();
        let history = &mut History::default();
        let mut coalescer = Coalescer { helm: self.tables.helm, top: self.top, path: ValuePath::default(), history };
        coalescer.chart(&(&self.tables, chart), &values, Nulls::Delete)?;
        self.budget.weigh(&values.clone().into())?;

        let mut disabled = FxHashSet::default();
        for &index in &declared {
            let dependency = &mut self.tables.dependencies[index];
            dependency.enabled = switches::decide(dependency, &values, prefix, path, self.history);
            if !dependency.enabled {
                disabled.insert(dependency.name.clone());
            }
        }
        declared.retain(|&index| !disabled.contains(&self.tables.dependencies[index].name));
        let mut children = self.tables.charts[chart].children.clone();
        children.retain(|&child| !disabled.contains(&self.tables.header(child).name));
        for &child in &children {
            let name = self.tables.header(child).name.clone();
            self.enable(child, &values, &format!("{prefix}{name}."), &path.join([name]))?;
        }
        let header = self.tables.charts[chart].header;
        self.tables.headers[header].dependencies = Some(declared).filter(|declared| !declared.is_empty());
        self.tables.adopt(chart, children);
        Ok(())
    }

    /// Subcharts that no dependency matches stay as they are, and each dependency gets a copy of its match.
    fn apply_aliases(&mut self, chart: usize, declared: &[usize]) -> Result<()> {
        let tables = &mut self.tables;
        let present = tables.charts[chart].children.clone();
        let mut children = present.clone();
        children.retain(|&child| !declared.iter().any(|&dependency| tables.provides(child, dependency)));
        for &dependency in declared {
            let key = tables.dependencies[dependency].key().to_owned();
            if let Some(&original) = present.iter().find(|&&child| tables.provides(child, dependency)) {
                self.budget.spend_bytes(tables.charts[original].package.weight)?;
                children.push(tables.copy_as(original, key.clone()));
            }
            tables.dependencies[dependency].name = key;
        }
        tables.adopt(chart, children);
        Ok(())
    }

    /// Makes each chart's defaults take in those of its subcharts, and what it imports from them.
    fn import(&mut self, chart: usize, path: &ValuePath) -> Result<()> {
        for child in self.tables.charts[chart].children.clone() {
            self.import(child, &path.join([&*self.tables.header(child).name]))?;
        }
        let Some(declared) = self.tables.header(chart).dependencies.clone() else { return Ok(()) };
        let mut coalescer =
            Coalescer { helm: self.tables.helm, top: self.top, path: path.clone(), history: self.history };
        let mut defaults = Map::new();
        coalescer.chart(&(&self.tables, chart), &defaults, Nulls::Keep)?;
        let imported = Map::new();
        for index in declared {
            let dependency = &mut self.tables.dependencies[index];
            let imports: Vec<_> = dependency.import_values.iter().flatten().filter_map(Import::read).collect();
            dependency.import_values = (!imports.is_empty()).then(|| imports.iter().map(Import::to_value).collect());
            for import in imports {
                if let Some(offer) = import.offer(&dependency.name, &defaults, path, coalescer.history) {
                    self.budget.weigh(&offer.clone().into())?;
                    coalescer.tables(&imported, &offer, Nulls::Keep);
                    self.budget.weigh(&imported.clone().into())?;
                }
            }
        }
        if !imported.is_empty() {
            defaults = defaults.deep_copy();
            coalescer.tables(&defaults, &imported, Nulls::Keep);
        }
        self.tables.charts[chart].defaults = defaults;
        Ok(())
    }
}
