//! `chartroom template`

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use bstr::ByteSlice;
use chartroom_chart::{ErrorKind, Manifest, Output, Selection, split_documents, write_document};
use chartroom_remote::{Destination, save};
use chartroom_session::Job;
use chartroom_value::{HelmVersion, go};
use clap::Args;

use crate::flags::{GlobalFlags, OfflineFlags, RenderFlags};
use crate::report;

#[derive(Args)]
#[command(override_usage = "chartroom template [OPTIONS] [NAME] CHART")]
#[command(mut_arg("crds", |arg| arg.hide(true)))]
pub struct Template {
    /// Print only the documents of templates that match, such as templates/*.yaml
    #[arg(short, long, value_name = "PATTERN")]
    show_only: Vec<String>,
    /// Print the files under crds/ too
    #[arg(long)]
    include_crds: bool,
    /// Leave out hooks
    #[arg(long)]
    no_hooks: bool,
    /// Leave out test hooks
    #[arg(long)]
    skip_tests: bool,
    /// Write a file for each template into this folder instead
    #[arg(long, value_name = "FOLDER")]
    output_dir: Option<String>,
    /// Write under the release's name within --output-dir
    #[arg(long)]
    release_name: bool,
    #[command(flatten)]
    render: RenderFlags,
    #[command(flatten)]
    offline: OfflineFlags,
}

impl Template {
    pub fn run(&self, global: &GlobalFlags) -> Result<()> {
        self.offline.check()?;
        // The process is about to end, which frees these sooner than dropping them would.
        let job = ManuallyDrop::new(self.render.job(global, Job::quick)?);
        let render = ManuallyDrop::new(job.render());
        report::warnings(&render.history.warnings);
        let manifest = match &render.manifest {
            Ok(manifest) => manifest,
            Err(error) => {
                match error.kind {
                    ErrorKind::Manifest { .. } if global.debug => {
                        report::output(&self.narrow(unchecked(&render.outputs), global.helm)?)?;
                    }
                    ErrorKind::Template(_) if global.debug => report::output(b"\n")?,
                    _ => {}
                }
                return Err(job.explain(job.renderer(), &render, error, false).into());
            }
        };
        let Self { include_crds, no_hooks, skip_tests, .. } = *self;
        let selection = Selection { include_crds, no_hooks, skip_tests };
        let text = match self.output_dir.as_deref().filter(|folder| !folder.is_empty()) {
            Some(folder) => {
                let release = self.release_name.then_some(&*job.options.release.name);
                write_files(manifest, selection, folder, release)?;
                b"\n".to_vec()
            }
            None => manifest.print(selection),
        };
        report::output(&self.narrow(text, global.helm)?)
    }

    /// Applies `--show-only`. Helm splits its own output again, and goes by the `# Source:` comments in it.
    fn narrow(&self, text: Vec<u8>, helm: HelmVersion) -> Result<Vec<u8>> {
        if self.show_only.is_empty() {
            return Ok(text);
        }
        let documents: Vec<_> = split_documents(&text, helm).into_iter().map(|range| &text[range]).collect();
        let mut shown = Vec::new();
        for pattern in &self.show_only {
            let matches = |path| go::path::matches(pattern.as_bytes(), path).unwrap_or(false);
            let before = shown.len();
            for document in documents.iter().filter(|document| source_path(document).is_some_and(matches)) {
                shown.extend([b"---\n", *document, b"\n"]);
            }
            if shown.len() == before {
                bail!("could not find template {pattern} in chart");
            }
        }
        Ok(shown.concat())
    }
}

/// The path in a document's `# Source:` comment, without the chart's name.
fn source_path(document: &[u8]) -> Option<&[u8]> {
    let (_, source) = document.split_once_str("# Source: ")?;
    source.split_once_str("/")?.1.split_str("\n").next()
}

/// Every template's text as it is, to find invalid YAML in.
fn unchecked(outputs: &[Output]) -> Vec<u8> {
    let mut text = Vec::new();
    for output in outputs.iter().filter(|output| !output.is_notes() && !go::trim_space(&output.text).is_empty()) {
        write_document(&mut text, &output.template, &output.text);
    }
    [go::trim_space(&text), b"\n"].concat()
}

fn write_files(manifest: &Manifest, selection: Selection, root: &str, release: Option<&str>) -> Result<()> {
    let folder = release.map_or_else(
        || root.to_owned(),
        |name| String::from_utf8_lossy(&go::path::join(&[root.as_bytes(), name.as_bytes()])).into_owned(),
    );
    let mut files = OutputFiles::default();
    let mut begun = HashSet::new();
    // Helm leaves CRDs outside the release's folder.
    for crd in manifest.crds.iter().filter(|_| selection.include_crds) {
        files.add(root, &crd.path, &crd.data, !begun.insert(&crd.path))?;
    }
    for resource in &manifest.resources {
        files.add(&folder, &resource.template, resource.text(), !begun.insert(&resource.template))?;
    }
    // Helm adds hooks to whatever file is there, even one from an earlier run.
    for hook in manifest.selected_hooks(selection) {
        files.add(&folder, &hook.template, hook.text(), true)?;
    }
    files.write()
}

/// The files of `--output-dir`, gathered so that each is written once.
#[derive(Default)]
struct OutputFiles {
    texts: BTreeMap<PathBuf, Vec<u8>>,
    /// What Helm prints: a line for each document.
    log: String,
}

impl OutputFiles {
    fn add(&mut self, folder: &str, source: &str, document: &[u8], append: bool) -> Result<()> {
        if source.split(['/', '\\']).any(|part| part == "..") {
            bail!("{source} would be written outside {folder}");
        }
        let path = PathBuf::from(format!("{folder}/{source}"));
        self.log += &format!("wrote {}\n", path.display());
        let mut text = match self.texts.remove(&path) {
            Some(text) if append => text,
            None if append && path.is_file() => fs::read(&path).with_context(|| format!("open {}", path.display()))?,
            _ => Vec::new(),
        };
        write_document(&mut text, source, document);
        self.texts.insert(path, text);
        Ok(())
    }

    fn write(&self) -> Result<()> {
        for (path, text) in &self.texts {
            let folder = path.parent().unwrap_or(Path::new("."));
            fs::create_dir_all(folder).with_context(|| format!("cannot write {}", path.display()))?;
            save(path, text, Destination::Named)?;
        }
        report::output(self.log.as_bytes())
    }
}
