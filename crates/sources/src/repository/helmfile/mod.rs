//! The releases of helmfiles, in each of their environments.

mod release;
mod state;

use std::collections::BTreeSet;
use std::sync::Arc;

use chartroom_model::Severity;

use self::state::{DEFAULT_ENVIRONMENT, Loader, State};
use super::node::{File, Node};
use super::parallel;
use super::release::{Caveats, Declared, Obstacle};
use super::scan::Scan;
use super::tree::{base_name, joined, parent};
use crate::place::Result;

/// The longest chain of `helmfiles`. Each link uses the call stack.
const MAX_DEPTH: usize = 16;

pub(super) fn releases(scan: &Scan) -> Declared {
    let is_listing = |node: &&Node| {
        let inherits = !node.key("bases").is_null() || !node.key("templates").is_null();
        let is_release = |it: &Node| !it.key("name").is_null() && (inherits || !it.key("chart").is_null());
        node.key("releases").items().iter().any(is_release) || !node.key("helmfiles").items().is_empty()
    };
    let listing: BTreeSet<_> = scan.documents().filter(is_listing).map(|node| node.spot.path()).collect();
    let is_candidate = |file: &&Arc<File>| {
        let has_key = |key: &str| file.bytes.starts_with(key.as_bytes()) || file.mentions(&format!("\n{key}"));
        matches!(base_name(&file.path).trim_end_matches(".gotmpl"), "helmfile.yaml" | "helmfile.yml")
            || base_name(parent(&file.path)) == "helmfile.d" && (has_key("releases:") || has_key("bases:"))
            || listing.contains(&*file.path)
            || file.path.ends_with(".gotmpl")
                && (has_key("helmfiles:") || has_key("releases:") && file.mentions("chart:"))
    };
    let candidates: Vec<_> = scan.files.iter().filter(is_candidate).collect();
    let read = parallel::map(scan.shared.threads, &candidates, |file| read(scan, file));
    let included: BTreeSet<_> = read.iter().flat_map(|(_, included)| included).cloned().collect();
    let mut declared = Declared::default();
    for (_, (found, _)) in candidates.iter().zip(read).filter(|(file, _)| !included.contains(&file.path)) {
        declared.add(found);
    }
    declared
}

/// The releases of every environment, and the other files that went into them.
fn read(scan: &Scan, file: &Arc<File>) -> (Declared, BTreeSet<String>) {
    let run = |environment: &str| {
        let mut run = Run {
            loader: Loader::new(scan.tree, environment),
            root: file,
            declared: Declared::default(),
            open: Vec::new(),
        };
        run.visit(file, &Node::default(), &Caveats::default());
        let mut included = run.loader.templates.read.take();
        included.remove(&file.path);
        (run.declared, included, run.loader.environments)
    };
    // Even a run that fails for want of an environment's values has seen which environments there are.
    let (found, mut included, environments) = run(DEFAULT_ENVIRONMENT);
    let has_default = environments.is_empty() || environments.contains(DEFAULT_ENVIRONMENT);
    let mut declared = if has_default { found } else { Declared::default() };
    for environment in environments.iter().filter(|name| *name != DEFAULT_ENVIRONMENT) {
        let (found, more, _) = run(environment);
        declared.add(found);
        included.extend(more);
    }
    (declared, included)
}

/// `helmfile -f ROOT -e ENVIRONMENT`.
struct Run<'a> {
    loader: Loader<'a>,
    root: &'a File,
    declared: Declared,
    /// The files that lead to the present one.
    open: Vec<String>,
}

impl Run<'_> {
    fn visit(&mut self, file: &Arc<File>, passed: &Node, inherited: &Caveats) {
        self.loader.templates.caveats.replace(inherited.clone());
        self.open.push(file.path.clone());
        if let Err(finding) = self.loader.load(file, passed).and_then(|state| self.take(&state)) {
            self.declared.obstacles.push(Obstacle::new(
                *finding,
                &self.root.path,
                &self.loader.templates.caveats.borrow(),
            ));
        }
        self.open.pop();
    }

    fn take(&mut self, state: &State) -> Result<()> {
        if !state.has_environment {
            return Ok(());
        }
        let caveats = self.loader.templates.caveats.borrow().clone();
        let target = match self.loader.environment {
            DEFAULT_ENVIRONMENT => self.root.path.clone(),
            environment => format!("{} -e {environment}", self.root.path),
        };
        for entry in state.spec.key("releases").items() {
            self.loader.templates.caveats.replace(caveats.clone());
            let mut release = release::read(&self.loader, state, entry, &target);
            release.entry.clone_from(&self.root.path);
            release.caveats.add(&self.loader.templates.caveats.borrow());
            self.declared.releases.push(release);
        }
        for entry in state.spec.key("helmfiles").items() {
            self.loader.templates.caveats.replace(caveats.clone());
            let path = if entry.is_map() { entry.key("path") } else { entry };
            if path.text().contains("://") || path.text().contains("::") {
                let message = "the releases of a helmfile in another repository are not reviewed";
                self.declared.obstacles.push(Obstacle::at(&self.root.path, path.spot.finding(Severity::Info, message)));
                continue;
            }
            let mut passed = state.passed.clone();
            self.loader.add_values(&mut passed, entry.key("values"), state, entry)?;
            let inherited =
                if passed.is_null() { Caveats::default() } else { self.loader.templates.caveats.borrow().clone() };
            let tree = self.loader.tree;
            let pattern = joined(&state.folder, path.text(), &path.spot)?;
            let nested = tree.matching(&pattern, false);
            if nested.is_empty() && !state::may_be_missing(&[&state.spec]) {
                tree.file(&pattern, &path.spot)?;
            }
            for nested in nested {
                let file = tree.file(nested, &path.spot)?;
                if self.open.len() > MAX_DEPTH || self.open.contains(&file.path) {
                    return Err(path.spot.error(format!("`{nested}` includes itself, or is nested too deeply")));
                }
                self.loader.templates.read.borrow_mut().insert(file.path.clone());
                self.visit(&file, &passed, &inherited);
            }
        }
        Ok(())
    }
}
