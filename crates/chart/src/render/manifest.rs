//! Rendered text as documents, in the order that Helm installs and prints them.

use std::rc::Rc;

use bstr::ByteSlice;
use chartroom_value::yaml::Head;
use chartroom_value::{HelmVersion, SyntaxError};

use super::hook::Role;
use super::split_documents;
use crate::load::heads::{Excerpt, Heads};
use crate::values::line_and_column;
use crate::{Chart, Error, ErrorKind, File, Hook, HookEvent, Output, Resolved, Result};

const INSTALL_ORDER: &str = "PriorityClass Namespace NetworkPolicy ResourceQuota LimitRange PodSecurityPolicy \
    PodDisruptionBudget ServiceAccount Secret SecretList ConfigMap StorageClass PersistentVolume PersistentVolumeClaim \
    CustomResourceDefinition ClusterRole ClusterRoleList ClusterRoleBinding ClusterRoleBindingList Role RoleList \
    RoleBinding RoleBindingList Service DaemonSet Pod ReplicationController ReplicaSet Deployment \
    HorizontalPodAutoscaler StatefulSet Job CronJob IngressClass Ingress APIService";

/// Everything that a render produces.
#[derive(Clone, Debug, Default)]
pub struct Manifest {
    /// The files under each enabled chart's `crds/`, verbatim, and named like templates.
    pub crds: Vec<File>,
    /// The release's documents, in the order of their kinds.
    pub resources: Vec<Document>,
    /// The hooks, in the order of their kinds.
    pub hooks: Vec<Document>,
    /// The top chart's `NOTES.txt`.
    pub notes: Option<Output>,
}

/// One YAML document of a template's output.
#[derive(Clone, Debug)]
pub struct Document {
    /// The name of the template that wrote it.
    pub template: String,
    /// Its kind, name and annotations.
    pub head: Rc<Head>,
    /// Present if it is a hook.
    pub hook: Option<Hook>,
    excerpt: Excerpt,
}

impl Document {
    /// The text, without its `---`.
    pub fn text(&self) -> &[u8] {
        self.excerpt.bytes()
    }

    /// Where it starts in its template's output.
    pub fn offset(&self) -> usize {
        self.excerpt.range.start
    }

    /// Gives it another text with the same head, at the same offset.
    pub(super) fn rewrite(&mut self, text: &[u8]) {
        let whole = [&self.excerpt.whole[..self.offset()], text].concat();
        self.excerpt = Excerpt { range: self.offset()..whole.len(), whole: whole.into() };
    }
}

/// What to print. The default is that of `helm template`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Selection {
    /// `--include-crds`
    pub include_crds: bool,
    /// `--no-hooks`
    pub no_hooks: bool,
    /// `--skip-tests`
    pub skip_tests: bool,
}

impl Manifest {
    /// Splits, checks and orders what [`crate::execute`] gave.
    pub fn collect(chart: &Chart, resolved: &Resolved, outputs: &[Output]) -> Result<Self> {
        let mut manifest = Self::default();
        let mut heads = Heads::default();
        for output in outputs {
            if output.is_notes() {
                if output.file == "templates/NOTES.txt" {
                    manifest.notes = Some(output.clone());
                }
                continue;
            }
            for range in split_documents(&output.text, chart.helm()) {
                let excerpt = Excerpt { whole: output.text.clone(), range };
                let head = heads
                    .read(&excerpt, &chart.heads.borrow())
                    .map_err(|error| invalid_document(output, excerpt.range.start, &error))?;
                let (documents, hook) = match Role::of(&head) {
                    Role::Resource => (&mut manifest.resources, None),
                    Role::Hook(hook) => (&mut manifest.hooks, Some(hook)),
                    Role::Dropped => continue,
                };
                documents.push(Document { template: output.template.clone(), head, hook, excerpt });
            }
        }
        chart.heads.replace(heads);
        sort_by_kind(&mut manifest.resources, chart.helm());
        sort_by_kind(&mut manifest.hooks, chart.helm());
        manifest.crds = resolved.crds();
        Ok(manifest)
    }

    /// The hooks that `selection` leaves.
    pub fn selected_hooks(&self, selection: Selection) -> impl Iterator<Item = &Document> {
        let is_test = |document: &Document| document.hook.iter().any(|hook| hook.events.contains(&HookEvent::Test));
        self.hooks.iter().filter(move |hook| !(selection.no_hooks || selection.skip_tests && is_test(hook)))
    }

    /// What `helm template` prints.
    pub fn print(&self, selection: Selection) -> Vec<u8> {
        let mut text = Vec::new();
        for crd in self.crds.iter().filter(|_| selection.include_crds) {
            write_document(&mut text, &crd.path, &crd.data);
        }
        for resource in &self.resources {
            write_document(&mut text, &resource.template, resource.text());
        }
        text.truncate(text.trim_end_with(char::is_whitespace).len());
        text.push(b'\n');
        for hook in self.selected_hooks(selection) {
            write_document(&mut text, &hook.template, hook.text());
        }
        text
    }
}

/// Appends a document under Helm's `# Source:` heading.
pub fn write_document(text: &mut Vec<u8>, source: &str, document: &[u8]) {
    for part in [b"---\n# Source: ", source.as_bytes(), b"\n", document, b"\n"] {
        text.extend_from_slice(part);
    }
}

/// Known kinds first, then the others by name. Ties stay in the order of their templates.
fn sort_by_kind(documents: &mut [Document], helm: HelmVersion) {
    let order: Vec<_> = INSTALL_ORDER.split(' ').chain(helm.kinds_installed_last().iter().copied()).collect();
    documents.sort_by_cached_key(|document| {
        let kind = &document.head.kind;
        (order.iter().position(|known| kind == known).unwrap_or(order.len()), kind.clone())
    });
}

fn invalid_document(output: &Output, offset: usize, error: &SyntaxError) -> Error {
    let (first_line, first_column) = line_and_column(&output.text, offset);
    let line = error.line as usize;
    let column = error.column as usize;
    let kind = ErrorKind::Manifest {
        template: output.template.clone(),
        line: first_line + line.saturating_sub(1),
        column: if line == 1 && column > 0 { first_column + column - 1 } else { column },
    };
    Error::new(kind, error).in_file(&output.file).after(format!("YAML parse error on {}: ", output.template))
}
