//! Follows values into the data of Secrets, also where the render failed or passed over a Secret.

use std::ops::Range;

use bstr::ByteSlice;
use chartroom_chart::{ErrorKind, Execution, Options, Output, UserValues, execute_without, split_documents};
use chartroom_model::RenderEnv;
use chartroom_secrets::{
    Mask, Place, Secrets, could_be_a_password, could_be_a_token, each_leaf, is_named_secret, is_plain_word,
};
use chartroom_template::{Kind, Reach, Trace};
use chartroom_value::yaml::{self, Node, NodeKind};
use chartroom_value::{HelmVersion, Map, Origin};
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::json;

use crate::paths::{keys, leaves, path_of};
use crate::{Explainer, Renderer};

/// After a failure, this many templates are set aside in turn to see what the others write.
const MAX_SKIPPED_TEMPLATES: usize = 4;

impl Explainer<'_> {
    /// Hides the secrets of this render, unless they are to be shown.
    pub fn mask(&self) -> &Mask {
        self.mask.get_or_init(|| if self.show_secrets { Mask::none() } else { Mask::new(self.secrets()) })
    }

    /// The secrets of this render.
    pub fn secrets(&self) -> Secrets {
        let mut secrets = Secrets::default();
        self.add_secrets(&mut secrets, false);
        secrets
    }

    /// Adds the secrets of this render to those known from elsewhere.
    ///
    /// A chart that keeps a Secret through `lookup` passes over the values that first filled it. With
    /// `also_without_cluster` it is rendered once more, with no cluster, to find those.
    pub fn add_secrets(&self, secrets: &mut Secrets, also_without_cluster: bool) {
        let render = self.render;
        let user = json!(render.user_values);
        self.chart.files().iter().for_each(|file| secrets.add_chart_file(&file.path, &file.data));
        self.documents().for_each(|document| secrets.add_name(&document.head.name));
        secrets.add_values(user.clone());
        let Some(computed) = &render.computed_values else {
            // No template can run, so any of the user's values may be one that goes into a Secret.
            if self.chart.files().iter().any(|file| file.data.contains_str("Secret")) {
                each_leaf(&user, &mut Place::default(), &mut |place, _| secrets.add_traced(place.keys.clone()));
            }
            return;
        };
        let computed_json = json!(computed);
        let mut is_traced = self.follow(&render.outputs, render.trace.as_ref(), computed, secrets);
        let mut outputs = render.outputs.clone();
        let is_cut_short = match render.manifest.as_ref().map_err(|error| &error.kind) {
            Ok(_) => false,
            Err(ErrorKind::Manifest { .. }) => render.trace.is_none(),
            Err(_) => true,
        };
        if (is_cut_short || also_without_cluster)
            && let Some(rest) = self.render_what_works(computed)
        {
            is_traced |= self.follow(&rest.outputs, rest.trace.as_ref(), computed, secrets);
            outputs.extend(rest.outputs);
        }
        if !is_traced {
            secrets.follow_by_text(&user, &computed_json);
        }
        self.guess(&user, &outputs, secrets);
        secrets.add_values(computed_json);
    }

    /// Runs the templates with no cluster and no schema, setting aside those that fail.
    fn render_what_works(&self, computed: &Map) -> Option<Execution> {
        let resolved = self.render.resolved.as_ref()?;
        let options = Options { trace: true, ..Options::new(self.chart.helm()) };
        let mut error = self.render.manifest.as_ref().err().cloned();
        let mut skipped = Vec::new();
        loop {
            if let Some(ErrorKind::Template(fault)) = error.map(|error| error.kind) {
                // A render that used up its budget is too slow to repeat.
                skipped.push(fault.frames.first().filter(|_| !fault.is_limit())?.file.clone());
            }
            let env = RenderEnv { hides_keys: true, ..RenderEnv::fixed([0; 32], 0) };
            let mut host = Renderer::offline(self.chart, UserValues::default(), options.clone(), env).host();
            let execution = execute_without(&skipped, resolved, &computed.deep_copy(), &options, &mut host);
            if execution.error.is_none() || skipped.len() >= MAX_SKIPPED_TEMPLATES {
                return Some(execution);
            }
            error = execution.error;
        }
    }

    /// Takes in the Secrets among `outputs` and the values that flow into them. Tells whether there was a trace.
    fn follow(&self, outputs: &[Output], trace: Option<&Trace>, computed: &Map, secrets: &mut Secrets) -> bool {
        let mut histories = trace.map(Trace::lines);
        let mut roots = Vec::new();
        for output in outputs.iter().filter(|output| !output.is_notes()) {
            for text in secret_documents(&output.text).map(|range| &output.text[range]) {
                yaml::parse_loose(&[text, b"\n"].concat(), Origin::NONE)
                    .iter()
                    .for_each(|it| secrets.add_object(&json!(it)));
            }
            let indexes = secret_lines(&output.text);
            if let Some(histories) = histories.as_mut().filter(|_| !indexes.is_empty()) {
                let lines = histories.of(&output.template);
                roots.extend(indexes.iter().filter_map(|index| lines.get(*index)).flat_map(|line| line.flows.clone()));
            }
        }
        let Some((trace, mut histories)) = trace.zip(histories) else { return false };
        let mut paths = FxHashSet::default();
        for flow in trace.sources(roots, Reach::Data) {
            if let Kind::Value { present: true, .. } = trace.kind(flow) {
                paths.insert(keys(&path_of(trace, flow)).cloned().collect::<Vec<_>>());
            }
        }
        // A global is copied into each subchart, and the copies share its origin.
        let leaves: Vec<_> =
            leaves(computed).into_iter().map(|(path, it)| (keys(&path).cloned().collect::<Vec<_>>(), it)).collect();
        let origins = leaves.iter().filter(|(keys, _)| paths.contains(keys)).map(|(_, entry)| entry.origin);
        let origins: FxHashSet<_> = origins.filter(|origin| *origin != Origin::NONE).collect();
        let mut words = FxHashMap::<Origin, FxHashSet<String>>::default();
        for (keys, entry) in leaves.iter().filter(|(_, entry)| entry.value.as_map().is_none()) {
            let is_traced = paths.contains(keys) || origins.contains(&entry.origin);
            if is_traced {
                secrets.add_traced(keys);
            }
            let name = keys.last().map_or("", String::as_str);
            let Some(text) = entry.value.as_str().map(|text| text.lossy()).filter(|text| !text.is_empty()) else {
                continue;
            };
            let is_users_secret = is_traced && self.is_users(entry.origin) && !is_plain_word(name, &text);
            if !could_be_a_password(&text) && !text.contains('\n') && (is_users_secret || is_named_secret(name, &text))
            {
                words.entry(entry.origin).or_default().insert(text.into_owned());
            }
        }

        // A short or ordinary word cannot be searched for, so only the trace tells its copies from coincidences.
        let words_of = |flow| if let Kind::Value { origin, .. } = trace.kind(flow) { words.get(origin) } else { None };
        let is_word = |flow| words_of(flow).is_some();
        let reached = (!words.is_empty()).then(|| trace.dependents(Reach::Data, is_word));
        let is_reached = |flow: &_| reached.as_ref().is_some_and(|reached| reached.contains(*flow));
        for output in outputs.iter().filter(|output| is_reached(&trace.output(&output.template))) {
            for (line, history) in output.text.lines().zip(histories.of(&output.template)) {
                if !history.flows.iter().any(is_reached) {
                    continue;
                }
                let sources = trace.sources(history.flows.iter().copied(), Reach::Data);
                for word in sources.into_iter().filter_map(words_of).flatten().filter(|word| line.contains_str(word)) {
                    secrets.add_traced_line(word, &line.to_str_lossy());
                }
            }
        }
        true
    }

    /// A Secret's template that failed, or that is switched off, leaves no trace. So its text tells what it would take.
    fn guess(&self, user: &serde_json::Value, outputs: &[Output], secrets: &mut Secrets) {
        let ran: FxHashSet<_> = outputs.iter().map(|output| &*output.file).collect();
        let with_secret = outputs.iter().filter(|output| secret_documents(&output.text).next().is_some());
        let with_secret: FxHashSet<_> = with_secret.map(|output| &*output.file).collect();
        let mut data = Vec::new();
        let mut has_failed = false;
        for file in
            self.chart.files().iter().filter(|it| it.path.contains("templates/") && !with_secret.contains(&*it.path))
        {
            if let Some(start) = file.data.find_iter("kind: Secret").find(|start| says_secret(&file.data[*start..])) {
                let document = file.data[start..].split_str("\n---").next().unwrap_or_default();
                data.extend(data_start(document).map(|start| &document[start..]));
                has_failed |= self.render.manifest.is_err() && !ran.contains(&*file.path);
            }
        }
        each_leaf(user, &mut Place::default(), &mut |place, text| {
            // A subchart knows its values by the end of their paths, and a template may take a whole map.
            let is_read = |length: usize| {
                // One key alone, such as `.server`, could as well be a field of anything else.
                let parent = length.checked_sub(2).map_or("Values", |index| place.keys[index]);
                let tail = format!(".{parent}.{}", place.keys[length - 1]);
                let is_whole = |next: &u8| !next.is_ascii_alphanumeric() && *next != b'.';
                data.iter().any(|data| data.find_iter(&tail).any(|at| data.get(at + tail.len()).is_none_or(is_whole)))
            };
            let has_token = place.keys.iter().any(|key| could_be_a_token(key));
            let is_likely = has_failed && (has_token || could_be_a_password(text));
            let is_plain = || place.object.is_some() || is_plain_word(place.name(), text);
            if (is_likely || !data.is_empty() && (1..=place.keys.len()).any(is_read)) && !is_plain() {
                secrets.add_traced(place.keys.clone());
            }
        });
    }
}

/// Where the data of a Secret starts, going by its text alone.
fn data_start(document: &[u8]) -> Option<usize> {
    let is_key = |at: &usize| !document[..*at].last().is_some_and(u8::is_ascii_alphanumeric);
    ["data:", "stringData:"].iter().filter_map(|key| document.find_iter(key).find(is_key)).min()
}

/// Whether the line that `text` starts with says that an object is a Secret.
fn says_secret(text: &[u8]) -> bool {
    let kind = text.lines().next().and_then(|line| line.trim_ascii().strip_prefix(b"kind:")).unwrap_or_default();
    kind.split_str("#").next().unwrap_or_default().trim_with(|it| " \"'".contains(it)) == b"Secret"
}

/// The documents of what a template wrote that are Secrets, or lists that may hold some.
fn secret_documents(text: &[u8]) -> impl Iterator<Item = Range<usize>> {
    // Most documents that have the word only refer to a Secret, and need not be split off or parsed.
    let names_the_kind = |text: &[u8]| {
        let before = |start: usize| text[..start].trim_end_with(|it| it.is_whitespace() || ":\"'".contains(it));
        text.find_iter("Secret").any(|start| before(start).ends_with(b"kind"))
    };
    let documents = if names_the_kind(text) { split_documents(text, HelmVersion::default()) } else { Vec::new() };
    documents.into_iter().filter(move |range| {
        let document = &text[range.clone()];
        names_the_kind(document)
            && yaml::head(document).map_or(true, |head| head.kind == "Secret" || head.kind.ends_with("List"))
    })
}

/// The lines of what a template wrote that hold Secret data, counted from 0.
pub(crate) fn secret_lines(text: &[u8]) -> Vec<usize> {
    let mut ranges = Vec::new();
    for Range { start, end } in secret_documents(text) {
        let document = &text[start..end];
        let mut within = Vec::new();
        match yaml::outline(document) {
            Ok(roots) => roots.iter().for_each(|root| collect_data(root, false, &mut within)),
            Err(_) => within.extend(data_start(document).map(|start| start..document.len())),
        }
        ranges.extend(within.into_iter().map(|range| start + range.start..start + range.end));
    }
    let breaks: Vec<_> = if ranges.is_empty() { Vec::new() } else { text.find_iter("\n").collect() };
    let line_of = |offset: usize| breaks.partition_point(|at| *at < offset);
    ranges
        .iter()
        .flat_map(|range| line_of(range.start)..=line_of(range.end.saturating_sub(1).max(range.start)))
        .collect()
}

/// An item of a `SecretList` may leave its kind out.
fn collect_data(object: &Node, is_in_secret_list: bool, ranges: &mut Vec<Range<usize>>) {
    let NodeKind::Map { pairs, .. } = &object.kind else { return };
    let field = |name: &'static str| pairs.iter().filter(move |pair| pair.name().is_some_and(|key| key == name));
    let is =
        |kind: &str| field("kind").any(|pair| matches!(&pair.value.kind, NodeKind::Scalar(own) if own.text == kind));
    if is_in_secret_list || is("Secret") {
        ranges.extend(field("data").chain(field("stringData")).map(|pair| pair.value.followed().range.clone()));
    }
    for pair in field("items") {
        if let NodeKind::List { items, .. } = &pair.value.kind {
            items.iter().for_each(|item| collect_data(item, is("SecretList"), ranges));
        }
    }
}
