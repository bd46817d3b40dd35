//! One helmfile with its parts, its bases and the values of one environment.

use std::collections::BTreeSet;
use std::sync::Arc;

use chartroom_value::yaml::Stream;
use chartroom_value::{Map, Value};

use crate::place::Result;
use crate::repository::go_template::{Part, Templates};
use crate::repository::node::{File, Node, Typing};
use crate::repository::release::Unread;
use crate::repository::tree::{Tree, joined, parent};

pub(super) const DEFAULT_ENVIRONMENT: &str = "default";
const MAX_NESTED_BASES: usize = 8;

#[derive(Clone, Default)]
pub(super) struct State {
    pub path: String,
    /// Where its paths start.
    pub folder: String,
    pub spec: Node,
    /// The top-level `values`, the environment's, and those that the including file passes.
    defaults: Node,
    own: Node,
    pub passed: Node,
    /// Whether helmfile reads this file in the environment at all.
    pub has_environment: bool,
}

impl State {
    /// `.Values`.
    pub fn values(&self) -> Node {
        let mut values = Node::default();
        [&self.defaults, &self.own, &self.passed]
            .into_iter()
            .filter(|it| it.is_map())
            .for_each(|it| values.merge(it, false));
        values
    }
}

pub(super) struct Loader<'a> {
    pub tree: &'a Arc<Tree>,
    pub environment: &'a str,
    pub templates: Templates<'a>,
    /// The names that the files have declared so far.
    pub environments: BTreeSet<String>,
}

impl<'a> Loader<'a> {
    pub fn new(tree: &'a Arc<Tree>, environment: &'a str) -> Self {
        Self { tree, environment, templates: Templates::of_helmfile(tree), environments: BTreeSet::new() }
    }

    pub fn load(&mut self, file: &Arc<File>, passed: &Node) -> Result<State> {
        let mut state = State {
            path: file.path.clone(),
            folder: parent(&file.path).into(),
            passed: passed.clone(),
            ..State::default()
        };
        state.has_environment = true;
        state.spec = self.parts(file, &mut state, 0)?;
        if state.spec.key("environments").entries().next().is_none() && passed.is_null() {
            state.has_environment = self.environment == DEFAULT_ENVIRONMENT;
        }
        Ok(state)
    }

    /// Each part is rendered with the values that the earlier ones define, which gather in `state`.
    fn parts(&mut self, file: &Arc<File>, state: &mut State, depth: usize) -> Result<Node> {
        let stream = Stream::new(&file.bytes);
        let text = String::from_utf8_lossy(stream.text());
        let mut whole = Node::default();
        let mut first_line = 1;
        for text in text.split("\n---\n") {
            let documents = match file.path.ends_with(".gotmpl") {
                true => {
                    let part = Part { file, text: text.as_bytes(), first_line };
                    self.templates.documents(
                        part,
                        &self.data(state, &state.values()),
                        &state.folder,
                        Typing::Helmfile,
                    )?
                }
                false => Node::parse(text.as_bytes(), Typing::Helmfile, &|line| file.spot(first_line + line - 1))?,
            };
            first_line += text.matches('\n').count() as u32 + 2;
            let mut part = Node::default();
            for base in documents.iter().flat_map(|document| document.key("bases").items()) {
                if depth > MAX_NESTED_BASES {
                    return Err(base.spot.error("these bases include one another"));
                }
                let base = self.tree.file(&joined(&state.folder, base.text(), &base.spot)?, &base.spot)?;
                self.templates.read.borrow_mut().insert(base.path.clone());
                let spec = self.parts(&base, &mut state.clone(), depth + 1)?;
                merge_spec(&mut part, &spec, true);
            }
            documents.iter().for_each(|document| merge_spec(&mut part, document, true));
            self.environments.extend(part.key("environments").entries().map(|(name, _)| name.clone()));
            self.take_environment(&part, state)?;
            merge_spec(&mut whole, &part, false);
            let declared: Vec<_> = whole.key("environments").entries().map(|(name, _)| name.as_str()).collect();
            if depth == 0
                && self.environment != DEFAULT_ENVIRONMENT
                && !declared.is_empty()
                && !declared.contains(&self.environment)
            {
                state.has_environment = false;
                break;
            }
        }
        Ok(whole)
    }

    fn take_environment(&self, part: &Node, state: &mut State) -> Result<()> {
        let mut defaults = state.defaults.clone();
        self.add_values(&mut defaults, part.key("values"), state, part)?;
        state.defaults = defaults;
        let environment = part.key("environments").key(self.environment);
        let mut own = state.own.clone();
        self.add_values(&mut own, environment.key("values"), state, environment)?;
        for entry in environment.key("secrets").items() {
            let files = self.secret_files(entry, state)?;
            for mut values in files.iter().map(|file| file.documents()).collect::<Result<Vec<_>>>()?.concat() {
                let mut caveats = self.templates.caveats.borrow_mut();
                let name = values.spot.path().to_owned();
                caveats.strip_ciphertext(&name, &mut values, true);
                own.merge(&values, false);
            }
        }
        state.own = own;
        Ok(())
    }

    /// Lays each of `entries`, which are maps and files, over `values`. `holder` may excuse a missing file.
    pub fn add_values(&self, values: &mut Node, entries: &Node, state: &State, holder: &Node) -> Result<()> {
        for entry in entries.items() {
            if entry.is_map() {
                values.merge(entry, false);
                continue;
            }
            for file in self.files(entry, state, may_be_missing(&[holder, &state.spec]))? {
                let mut seen = state.values();
                values.is_map().then(|| seen.merge(values, false));
                for mut document in self.read(&file, &self.data(state, &seen), Typing::Helmfile)? {
                    self.templates.caveats.borrow_mut().strip_ciphertext(&file.path, &mut document, true);
                    values.merge(&document, false);
                }
            }
        }
        Ok(())
    }

    /// The documents of a values file, which may be a template.
    pub fn read(&self, file: &Arc<File>, data: &Map, typing: Typing) -> Result<Vec<Node>> {
        if !file.path.ends_with(".gotmpl") {
            return Node::parse(&file.bytes, typing, &|line| file.spot(line));
        }
        let stream = Stream::new(&file.bytes);
        self.templates.documents(Part { file, text: stream.text(), first_line: 1 }, data, parent(&file.path), typing)
    }

    /// The files that a path or a glob names.
    pub fn files(&self, entry: &Node, state: &State, is_optional: bool) -> Result<Vec<Arc<File>>> {
        let written = entry.text();
        if written.contains("://") || written.contains("::") || written.ends_with(".hcl") {
            let why = format!(
                "The values in `{}` are not known, as a review cannot read them.",
                chartroom_model::file_name(written)
            );
            self.templates.caveats.borrow_mut().add_unread(Unread { why, trace: written.into() });
            return Ok(Vec::new());
        }
        let pattern = joined(&state.folder, written, &entry.spot)?;
        let paths = self.tree.matching(&pattern, false);
        if paths.is_empty() && !is_optional {
            self.tree.file(&pattern, &entry.spot)?;
        }
        paths.into_iter().map(|path| self.tree.file(path, &entry.spot)).collect()
    }

    /// The same for an entry of `secrets`, which is often kept out of git.
    pub fn secret_files(&self, entry: &Node, state: &State) -> Result<Vec<Arc<File>>> {
        let files = self.files(entry, state, true).unwrap_or_default();
        if files.is_empty() {
            let name =
                if entry.text().contains("://") { chartroom_model::file_name(entry.text()) } else { entry.text() };
            self.templates
                .caveats
                .borrow_mut()
                .assume(format!("`{name}` is not in the repository, so its values are not known."));
        }
        Ok(files)
    }

    /// What every template sees.
    pub fn data(&self, state: &State, values: &Node) -> Map {
        let values = Value::from(values.value().as_map().cloned().unwrap_or_default());
        let context = state.spec.key("environments").key(self.environment).key("kubeContext").text();
        let environment =
            [("Name", self.environment.into()), ("Values", values.clone()), ("KubeContext", context.into())];
        let fields = [
            ("Environment", Map::from_iter(environment).into()),
            ("Namespace", state.spec.key("namespace").text().into()),
            ("StateValues", values.clone()),
            ("Values", values),
        ];
        Map::from_iter(fields)
    }
}

/// Lays one helmfile's settings over another's. As in Go, a key with no value changes nothing.
pub(super) fn merge_spec(lower: &mut Node, upper: &Node, joins_lists: bool) {
    upper.entries().filter(|(_, it)| !it.is_null()).for_each(|(key, it)| lower.entry(key).merge(it, joins_lists));
}

/// Whether the first of `holders` that has a `missingFileHandler` lets a file be missing.
pub(super) fn may_be_missing(holders: &[&Node]) -> bool {
    let mut handlers = holders.iter().map(|holder| holder.key("missingFileHandler").text());
    handlers.find(|handler| !handler.is_empty()).is_some_and(|handler| handler != "Error")
}
