//! Go templates outside charts, with the functions that helmfile and Argo CD add to Sprig's.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, LazyLock};

use chartroom_template::{Context, Engine, Extras, Host, Library, Limits, SeededHost, Template, Timestamp};
use chartroom_value::yaml::{self, Stream};
use chartroom_value::{HelmVersion, List, Map, Value};

use super::node::{File, Node, Spot, Typing};
use super::release::{Caveats, UNKNOWN};
use super::tree::{Tree, child, join};
use crate::place::Result;

/// How many `tpl` calls may be under way, and how many one file may make. Each has the budget of a render.
const MAX_DEPTH: usize = 24;
const MAX_CALLS: usize = 20_000;

static HELMFILE: LazyLock<Library> = LazyLock::new(|| {
    Library::of_host(
        "exec envExec fetchSecretValue expandSecretRefs env expandenv requiredEnv isFile isDir readFile readDir \
         toYaml fromYaml setValueAtPath get getOrNil sprigGet tpl",
    )
});
static ARGO_CD: LazyLock<Library> = LazyLock::new(|| Library::of_host("normalize slugify"));

/// Renders the templates of one helmfile or ApplicationSet. It runs no program, and reads no environment variable.
pub(crate) struct Templates<'a> {
    tree: &'a Tree,
    functions: &'static Library,
    refuses_missing_keys: bool,
    /// What the templates asked for and did not get.
    pub caveats: RefCell<Caveats>,
    /// The files that they read.
    pub read: RefCell<BTreeSet<String>>,
    calls: Cell<usize>,
}

impl<'a> Templates<'a> {
    pub fn of_helmfile(tree: &'a Tree) -> Self {
        let caveats = RefCell::default();
        Self {
            tree,
            functions: &HELMFILE,
            refuses_missing_keys: true,
            caveats,
            read: RefCell::default(),
            calls: Cell::new(0),
        }
    }

    pub fn of_argo_cd(tree: &'a Tree, refuses_missing_keys: bool) -> Self {
        Self { functions: &ARGO_CD, refuses_missing_keys, ..Self::of_helmfile(tree) }
    }

    /// Renders a string that is at `spot`. Paths in it start at `folder`.
    pub fn string(&self, text: &str, data: &Map, folder: &str, spot: &Spot) -> Result<String> {
        self.calls.set(0);
        self.run(text.as_bytes(), data, folder, 0).map_err(|(_, cause)| spot.error(cause))
    }

    /// Renders a part of `file` that starts at `first_line`, and reads the YAML that comes out.
    pub fn documents(&self, part: Part, data: &Map, folder: &str, typing: Typing) -> Result<Vec<Node>> {
        let Part { file, text, first_line } = part;
        self.calls.set(0);
        let spot_of = |line: u32| file.spot(first_line + line.saturating_sub(1));
        let output = self.run(text, data, folder, 0).map_err(|(line, cause)| spot_of(line).error(cause))?;
        let output = Stream::new(output.as_bytes());
        let lines = template_lines(&String::from_utf8_lossy(text), &String::from_utf8_lossy(output.text()));
        let typed = |line: u32| lines.get(line.saturating_sub(1) as usize).or(lines.last()).copied().unwrap_or(1);
        Node::parse(output.text(), typing, &|line| spot_of(typed(line)))
    }

    /// A failure has its line.
    fn run(&self, text: &[u8], data: &Map, folder: &str, depth: usize) -> std::result::Result<String, (u32, String)> {
        const NAME: &str = "template";
        // Both sides draw the same numbers, so that a random value is no change.
        let mut host =
            Functions { templates: self, folder, depth, seeded: SeededHost::new([0; 32], Timestamp::default()) };
        let mut engine = Engine::new(Context::new(HelmVersion::V4, &mut host, Limits::default(), Extras::ALL));
        engine.refuse_missing_keys(self.refuses_missing_keys);
        let includes =
            memchr::memmem::find(text, b"include").is_some() || memchr::memmem::find(text, b"template").is_some();
        for path in self.tree.matching(&child(folder, "_*.tpl"), false).into_iter().filter(|_| includes) {
            let file = self.tree.file(path, &Spot::default()).map_err(|finding| (1, finding.message))?;
            let helpers = Template::parse_with(file.bytes.as_slice().into(), self.functions);
            engine.add(path, &helpers).map_err(|error| (1, format!("{path}: {}", error.failure)))?;
        }
        let template = Template::parse_with(text.into(), self.functions);
        let output = engine.add(NAME, &template).and_then(|()| engine.render(NAME, &data.deep_copy()));
        let output = output.map_err(|error| {
            (error.frames.first().map_or(1, |frame| frame.line), format!("the template fails: {}", error.failure))
        })?;
        Ok(String::from_utf8_lossy(&output).into_owned())
    }
}

/// Some lines of a file.
pub(crate) struct Part<'a> {
    pub file: &'a Arc<File>,
    pub text: &'a [u8],
    pub first_line: u32,
}

/// For each line of `output`, the line of `template` that starts with the same key, or else the line after the last
/// that was found.
fn template_lines(template: &str, output: &str) -> Vec<u32> {
    fn key(line: &str) -> &str {
        line.split(':').next().unwrap_or(line).trim_end()
    }
    let mut whole = HashMap::<_, Vec<u32>>::new();
    let mut keyed = HashMap::<_, Vec<u32>>::new();
    for (number, line) in (1..).zip(template.lines()) {
        whole.entry(line).or_default().push(number);
        if line.contains("{{") {
            keyed.entry(key(line)).or_default().push(number);
        }
    }
    let count = template.lines().count() as u32;
    let mut last = 0;
    let find = |line: &str| {
        let candidates =
            [whole.get(line), keyed.get(key(line))].into_iter().flatten().filter(|_| !line.trim().is_empty());
        let later = candidates.clone().filter_map(|it| it.get(it.partition_point(|&number| number <= last))).min();
        // A loop goes back.
        match later.or_else(|| candidates.filter_map(|it| it.last()).max()) {
            Some(&number) => last = number,
            None => return count.min(last + 1),
        }
        last
    };
    output.lines().map(find).collect()
}

struct Functions<'a> {
    templates: &'a Templates<'a>,
    folder: &'a str,
    depth: usize,
    seeded: SeededHost,
}

impl Host for Functions<'_> {
    fn now(&mut self) -> Timestamp {
        self.seeded.now()
    }

    fn fill_random(&mut self, bytes: &mut [u8]) {
        self.seeded.fill_random(bytes);
    }

    fn call(&mut self, name: &str, arguments: &[Value]) -> std::result::Result<Value, String> {
        let Templates { tree, caveats, read, calls, .. } = self.templates;
        let text = arguments.first().and_then(Value::as_str).map(ToString::to_string).unwrap_or_default();
        let path = || join(self.folder, &text).ok_or_else(|| format!("`{text}` lies outside the repository"));
        let assume = |why: String, stand_in: Value| {
            caveats.borrow_mut().assume(why);
            stand_in
        };
        Ok(match (name, arguments) {
            ("exec" | "envExec", _) => {
                assume(format!("A review runs no program, so `{name}` gives nothing."), "".into())
            }
            ("fetchSecretValue", _) => assume(format!("`{name}` is not run, and gives `{UNKNOWN}`."), UNKNOWN.into()),
            ("expandSecretRefs", [values]) => assume(format!("`{name}` is not run."), values.clone()),
            ("env", [_]) => assume(format!("The environment variable `{text}` is taken to be unset."), "".into()),
            ("expandenv", [value]) => assume("`expandenv` is not run.".into(), value.clone()),
            ("requiredEnv", [_]) => {
                assume(format!("`{UNKNOWN}` stands for the environment variable `{text}`."), UNKNOWN.into())
            }
            ("isFile", [_]) => path().is_ok_and(|path| tree.is_file(&path)).into(),
            ("isDir", [_]) => path().is_ok_and(|path| tree.is_folder(&path)).into(),
            ("readFile", [_]) => {
                let file = tree.file(&path()?, &Spot::default()).map_err(|finding| finding.message)?;
                read.borrow_mut().insert(file.path.clone());
                file.bytes.clone().into()
            }
            ("readDir", [_]) => {
                let files = tree.matching(&child(&path()?, "*"), false);
                let named =
                    |path| child(text.trim_start_matches("./").trim_end_matches('/'), super::tree::base_name(path));
                List::of_strings(
                    files.into_iter().map(|path| named(path).as_str().into()).collect::<Vec<chartroom_value::Str>>(),
                )
                .into()
            }
            ("toYaml", [value]) => yaml::to_yaml(value).map_err(|cause| cause.to_string())?.into(),
            ("fromYaml", [_]) => {
                let documents = Node::parse(text.as_bytes(), Typing::Helmfile, &|_| Spot::default());
                documents.map_err(|finding| finding.message)?.first().map_or_else(|| Map::new().into(), Node::value)
            }
            ("setValueAtPath", [_, value, Value::Map(map)]) => {
                let (outer, key) = text.rsplit_once('.').unwrap_or(("", &text));
                let holder = dig(&map.clone().into(), outer).and_then(|holder| holder.as_map().cloned());
                holder.ok_or_else(|| format!("there is no map at `{outer}`"))?.insert(key, value.deep_copy());
                map.clone().into()
            }
            ("get", [_, within]) => dig(within, &text).ok_or_else(|| format!("there is no value at `{text}`"))?,
            ("get", [_, default, within]) => dig(within, &text).unwrap_or_else(|| default.clone()),
            ("getOrNil", [_, within]) => dig(within, &text).unwrap_or_default(),
            ("sprigGet", [Value::Map(map), Value::Str(key)]) => map.get(key).unwrap_or_else(|| "".into()),
            ("tpl", [_, data]) => {
                calls.set(calls.get() + 1);
                if self.depth >= MAX_DEPTH || calls.get() > MAX_CALLS {
                    return Err("`tpl` is called too deeply or too often".into());
                }
                let data = data.as_map().cloned().unwrap_or_default();
                let output = self.templates.run(text.as_bytes(), &data, self.folder, self.depth + 1);
                output.map_err(|(_, cause)| cause.trim_start_matches("the template fails: ").to_owned())?.into()
            }
            ("normalize", [_]) => normalize(&text).into(),
            ("slugify", [first @ .., Value::Str(name)]) => slug(&name.lossy(), first).into(),
            _ => return Err(format!("wrong arguments for `{name}`")),
        })
    }
}

fn dig(within: &Value, path: &str) -> Option<Value> {
    path.split('.').filter(|_| !path.is_empty()).try_fold(within.clone(), |value, key| value.as_map()?.get(key))
}

/// A text as Argo CD makes it fit for a name.
pub(crate) fn normalize(text: &str) -> String {
    let fit = |it: char| if it.is_ascii_alphanumeric() || it == '.' { it.to_ascii_lowercase() } else { '-' };
    text.chars().map(fit).take(253).collect::<String>().trim_matches(['-', '.']).into()
}

/// `options` are the longest length, and whether to cut between words.
fn slug(text: &str, options: &[Value]) -> String {
    let limit =
        if let Some(Value::Int(limit, _)) = options.first() { usize::try_from(*limit).unwrap_or(0) } else { 50 };
    let whole = normalize(text).split(['-', '.']).filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-");
    let Some(start) = whole.get(..limit).filter(|_| whole.len() > limit) else { return whole };
    let between_words = whole[..=limit].rfind('-').filter(|_| options.get(1).is_none_or(Value::is_truthy));
    between_words.map_or(start, |end| &whole[..end]).trim_end_matches('-').into()
}
