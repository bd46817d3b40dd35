//! Where each object is in the printed manifest.

use std::rc::Rc;

use bstr::ByteSlice;
use chartroom_chart::{Manifest, Resolved, split_documents, write_document};
use chartroom_protocol::Object;
use chartroom_value::yaml::{self, Head};
use chartroom_value::{HelmVersion, Str};
use rustc_hash::FxHashMap;

/// A file's documents, by their offsets in it.
type Heads = Rc<[(usize, Rc<Head>)]>;

/// Helm does not parse the files in `crds/`, which can run to megabytes. This does, once each.
#[derive(Default)]
pub struct Index {
    /// By the address of a file's text, which is held so that no other text gets that address.
    crds: FxHashMap<*const [u8], (Str, Heads)>,
}

fn heads(file: &[u8]) -> Heads {
    let read = |range: std::ops::Range<usize>| Some((range.start, Rc::new(yaml::head(&file[range]).ok()?)));
    let documents = split_documents(file, HelmVersion::default()).into_iter().filter_map(read);
    let heads: Heads = documents.filter(|(_, head)| !head.kind.is_empty()).collect();
    if heads.is_empty() { [(0, Rc::default())].into() } else { heads }
}

/// The path among the chart's files of what Helm calls `name`.
fn file_of(chart: &Resolved, name: &str) -> String {
    let inner = chart.subcharts.iter().find(|subchart| name.starts_with(&format!("{}/", subchart.full_path)));
    match (inner, name.strip_prefix(&chart.full_path)) {
        (Some(subchart), _) => file_of(subchart, name),
        (None, rest) => format!("{}{}", chart.folder(), rest.unwrap_or(name).trim_start_matches('/')),
    }
}

impl Index {
    /// `printed` is all of `manifest`, CRDs included.
    pub fn objects(&mut self, manifest: &Manifest, printed: &[u8], chart: &Resolved) -> Vec<Object> {
        let known = std::mem::take(&mut self.crds);
        let crds = manifest.crds.iter().map(|file| {
            let address = std::ptr::from_ref(&*file.data);
            let heads = known.get(&address).map_or_else(|| heads(&file.data), |(_, heads)| heads.clone());
            self.crds.insert(address, (file.data.clone(), heads.clone()));
            (&file.path, &*file.data, heads, false)
        });
        let documents = manifest.resources.iter().chain(&manifest.hooks).map(|document| {
            (&document.template, document.text(), [(0, document.head.clone())].into(), document.hook.is_some())
        });

        let mut objects: Vec<Object> = Vec::new();
        let mut searched = 0;
        let mut counted = 0;
        let mut line = 1;
        let mut line_at = |offset: usize| {
            line += memchr::memchr_iter(b'\n', &printed[counted..offset]).count() as u32;
            counted = offset;
            line
        };
        for (name, text, heads, hook) in crds.chain(documents) {
            let mut heading = Vec::new();
            write_document(&mut heading, name, b"");
            heading.pop();
            let Some(start) = printed[searched..].find(&heading).map(|found| searched + found) else { break };
            // The white space at the end of the last document is not printed.
            searched = start + heading.len() + text.trim_end_with(char::is_whitespace).len();
            for (index, (offset, head)) in heads.iter().enumerate() {
                let separator = text[..*offset].rfind("\n---").map_or(*offset, |line_break| line_break + 1);
                let first_line = line_at(if index == 0 { start } else { start + heading.len() + separator });
                if let Some(previous) = objects.last_mut() {
                    previous.last_line = first_line - 1;
                }
                let kind = head.kind.clone();
                let folded = head.kind == "CustomResourceDefinition";
                let file = file_of(chart, name);
                objects.push(Object { kind, name: head.name.clone(), file, hook, folded, first_line, last_line: 0 });
            }
        }
        if let Some(last) = objects.last_mut() {
            last.last_line = line_at(printed.len() - 1);
        }
        objects
    }
}
