//! What Helm or the API server will refuse of a render.

use std::collections::BTreeSet;

use chartroom_chart::{Document, File, HookEvent, Options, split_documents};
use chartroom_kube_model::json::{at, group, items, text};
use chartroom_kube_model::{AssumptionKind, Catalog, Merge, Path, Refusal, RefusalKind, Step, lookup_refusal};
use chartroom_model::{At, Finding, FindingKind, ObjectRef, Severity, SourceKind};
use chartroom_template::Capabilities;
use chartroom_value::HelmVersion;
use serde_json::Value;

use crate::crds::{CRD, Crds, CustomKinds, before_spec, in_chart, parse};
use crate::fields::{FieldFinder, offset_of};
use crate::{Explainer, Renderer};

/// Of a longer CRD only the metadata is checked. The rest is generated, and reading it takes longer than the render.
const MAX_CHECKED_CRD_BYTES: usize = 16 << 10;
/// The most findings about one document.
const MAX_FINDINGS: usize = 50;

impl<'a> Explainer<'a> {
    /// Validates custom resources against `crds` too, and not only against the chart's own.
    pub fn with_crds(self, crds: &'a Crds) -> Self {
        Self { crds: Some(crds), ..self }
    }

    /// What would stop an install on a cluster of the render's Kubernetes version.
    pub fn refusals(&self, renderer: &Renderer) -> Vec<Finding> {
        let render = renderer.for_cluster(self.render).map(|renderer| renderer.traced());
        match render.as_ref().filter(|render| render.manifest.is_ok()) {
            Some(render) => {
                Explainer { crds: self.crds, ..Explainer::new(self.chart, render) }.validate(&renderer.options)
            }
            None => self.validate(&renderer.options),
        }
    }

    fn validate(&self, options: &Options) -> Vec<Finding> {
        let Ok(manifest) = &self.render.manifest else { return Vec::new() };
        let Capabilities { kube_version, api_versions } = &options.capabilities;
        let kinds = CustomKinds::among(self.documents().map(|it| (group(&it.head.api_version), &*it.head.kind)));
        let given = self.crds.map(|crds| crds.defining(&kinds)).unwrap_or_default();
        let [in_files, templated] = in_chart(manifest, &kinds);
        let crds = given.iter().copied().chain(&in_files).chain(&templated);
        let catalog = Catalog::new(kube_version.as_str(), crds).serving(api_versions);
        let merge = Merge::default_for(self.chart.helm());
        let mut validator = Validator {
            finder: FieldFinder::new(self),
            catalog: &catalog,
            options,
            merge,
            helm: self.chart.helm(),
            seen: BTreeSet::new(),
            unchecked: BTreeSet::new(),
        };
        let mut findings: Vec<_> = self.documents().flat_map(|document| validator.document(document)).collect();
        let installed = Catalog::new(kube_version.as_str(), given.iter().copied().chain(&in_files));
        for crd in templated.iter().filter(|crd| crd["metadata"]["annotations"]["helm.sh/hook"].is_null()) {
            let defined = (text(at(crd, "spec.group")), text(at(crd, "spec.names.kind")));
            let user = manifest.resources.iter().find(|it| (group(&it.head.api_version), &*it.head.kind) == defined);
            if let Some(user) = user.filter(|_| installed.is_namespaced(defined.0, defined.1).is_none()) {
                let message = format!(
                    "`{}/{}`: its CRD is a template of the same release, so Helm fails unless the cluster already has \
                     that CRD",
                    user.head.kind, user.head.name
                );
                let finding = Finding::new(FindingKind::InvalidManifest, Severity::Warning, message);
                findings.push(validator.finder.place(finding, user, &Path::dotted("kind").0));
            }
        }
        findings.extend(validator.unchecked());
        findings.extend(self.oversized_record());
        findings.extend(self.refused_crds(options));
        findings
    }

    /// What the API server refuses of the files in `crds/`, which an install sends before anything else.
    pub fn refused_crds(&self, options: &Options) -> Vec<Finding> {
        let files = self.render.manifest.iter().flat_map(|manifest| &manifest.crds);
        let Capabilities { kube_version, api_versions } = &options.capabilities;
        let catalog = Catalog::new(kube_version.as_str(), []).serving(api_versions);
        let mut findings = Vec::new();
        for file in files.filter(|_| !options.release.is_upgrade) {
            let is_same = |own: &&File| own.data.as_ptr() == file.data.as_ptr();
            let path = &self.chart.files().iter().find(is_same).unwrap_or(file).path;
            for range in split_documents(&file.data, self.chart.helm()) {
                let Some(crd) = checked_json(&file.data[range.clone()], CRD).filter(|it| it["kind"] == CRD) else {
                    continue;
                };
                let identity = catalog.identity(&crd, "").ok();
                // Only what both merges refuse is certain here.
                for refusal in catalog.validate(&crd, Merge::ClientSide).refusals.iter().take(MAX_FINDINGS) {
                    let offset = range.start + offset_of(&file.data[range.clone()], &refusal.path.0);
                    let line = memchr::memchr_iter(b'\n', &file.data[..offset]).count() as u32 + 1;
                    let finding = refusal_finding(refusal, Severity::Error, identity.as_ref());
                    findings.push(finding.at([At::line(SourceKind::Chart, &**path, line)]));
                }
            }
        }
        findings
    }
}

/// Checks rendered documents, and places each refusal at its template line and at the value behind that.
struct Validator<'a> {
    finder: FieldFinder<'a>,
    catalog: &'a Catalog<'a>,
    options: &'a Options,
    helm: HelmVersion,
    merge: Merge,
    seen: BTreeSet<ObjectRef>,
    /// The kinds whose CRD is missing.
    unchecked: BTreeSet<String>,
}

impl Validator<'_> {
    /// The findings of the objects in a document, as if Helm were to create them.
    fn document(&mut self, document: &Document) -> Vec<Finding> {
        let Some(json) = checked_json(document.text(), &document.head.kind) else { return Vec::new() };
        let mut findings = Vec::new();
        if json["items"].is_array() || text(&json["kind"]).ends_with("List") && json.get("metadata").is_none() {
            for (index, item) in items(&json["items"]).iter().enumerate().filter(|(_, item)| item["kind"].is_string()) {
                self.object(document, item, &[Step::Field("items".into()), Step::Index(index)], &mut findings);
            }
        } else if json.as_object().is_some_and(|fields| !fields.is_empty()) {
            self.object(document, &json, &[], &mut findings);
        }
        findings
    }

    /// `within` leads from the top of the document to the object.
    fn object(&mut self, document: &Document, object: &Value, within: &[Step], findings: &mut Vec<Finding>) {
        let mut validation = self.catalog.validate(object, self.merge);
        if !within.is_empty() {
            self.catalog.refuse_as_listed(object, &mut validation.refusals, &mut validation.ignored);
        }
        let identity = self.catalog.identity(object, &self.options.release.namespace).ok();
        if document.hook.is_none() {
            validation.refusals.extend(lookup_refusal(object, self.helm));
            if identity.clone().is_some_and(|identity| !self.seen.insert(identity)) && self.merge == Merge::ClientSide {
                let why = "The chart renders it more than once, and Helm cannot create it twice.";
                validation.refusals.push(Refusal::new(RefusalKind::Invalid, Path::default(), why));
            }
        }
        let kind = text(&object["kind"]);
        if validation.assumptions.iter().any(|assumption| assumption.kind == AssumptionKind::Crd) {
            self.unchecked.insert(kind.to_owned());
        }
        let severity = if self.is_sent(document) { Severity::Error } else { Severity::Warning };
        let refusals = validation.refusals.iter().map(|refusal| (refusal, severity));
        let warnings = validation.ignored.iter().map(|refusal| (refusal, Severity::Warning));
        for (refusal, severity) in refusals.chain(warnings).take(MAX_FINDINGS.saturating_sub(findings.len())) {
            let finding = refusal_finding(refusal, severity, identity.as_ref());
            findings.push(self.finder.place(finding, document, &[within, &refusal.path.0].concat()));
        }
    }

    /// Whether this install or upgrade sends the document. A test that is refused stops neither.
    fn is_sent(&self, document: &Document) -> bool {
        let events = match self.options.release.is_upgrade {
            true => [HookEvent::PreUpgrade, HookEvent::PostUpgrade],
            false => [HookEvent::PreInstall, HookEvent::PostInstall],
        };
        document.hook.as_ref().is_none_or(|hook| events.iter().any(|event| hook.events.contains(event)))
    }

    fn unchecked(&self) -> Option<Finding> {
        let kinds: Vec<_> = self.unchecked.iter().map(|kind| format!("`{kind}`")).collect();
        let message = format!("with no CRD at hand, only the metadata of these kinds is checked: {}", kinds.join(", "));
        (!kinds.is_empty()).then(|| Finding::new(FindingKind::UncheckedKind, Severity::Info, message))
    }
}

/// The finding for a refusal, with no place yet. An object with no `identity` lacks its name or its kind.
pub fn refusal_finding(refusal: &Refusal, severity: Severity, identity: Option<&ObjectRef>) -> Finding {
    let kind = match refusal.kind {
        RefusalKind::Ownership => FindingKind::Ownership,
        RefusalKind::Conflict => FindingKind::Conflict,
        RefusalKind::ImmutableField => FindingKind::ImmutableField,
        RefusalKind::RemovedApi => FindingKind::RemovedApi,
        RefusalKind::Server => FindingKind::Refused,
        _ => FindingKind::InvalidManifest,
    };
    let object = identity.map_or("an object".to_owned(), |identity| format!("`{identity}`"));
    let subject = if refusal.path.0.is_empty() { object } else { format!("`{}` of {object}", refusal.path) };
    let finding = Finding::new(kind, severity, format!("{subject}: {}", clause(&refusal.why)));
    identity.into_iter().fold(Finding { is_beyond_quoting: !refusal.may_be_mistyped, ..finding }, Finding::of)
}

/// A sentence as the end of another. One that starts with a name keeps its capital.
pub fn clause(sentence: &str) -> String {
    let sentence = sentence.trim_end_matches('.');
    match ["It ", "Its ", "The ", "A ", "An ", "Two ", "Only ", "Just ", "Neither "]
        .iter()
        .any(|word| sentence.starts_with(word))
    {
        true => sentence[..1].to_lowercase() + &sentence[1..],
        false => sentence.to_owned(),
    }
}

/// As much of a document as is worth checking.
pub fn checked_json(document: &[u8], kind: &str) -> Option<Value> {
    if kind != CRD || document.len() <= MAX_CHECKED_CRD_BYTES {
        return parse(document);
    }
    let is_whole = |head: &Value| head["metadata"].is_object() && head["kind"] == CRD && head["apiVersion"].is_string();
    parse(before_spec(document)).filter(is_whole)
}
