//! Which kinds the cluster knows, before an upgrade and while it runs.

use chartroom_explain::CustomKinds;
use chartroom_kube_model::{Catalog, Path, Refusal, RefusalKind};
use serde_json::Value;

use crate::object::{CRD, Object, group};
use crate::request::{Failure, Request};
use crate::sides::{InstalledSide, NewObjects};

pub(crate) struct Apis<'a> {
    /// With the CRDs that there are when Helm reads the manifests.
    before: Catalog<'a>,
    /// With the new manifest's CRDs too, which Helm writes before their objects.
    pub catalog: Catalog<'a>,
    built_in: Catalog<'a>,
}

impl<'a> Apis<'a> {
    pub fn new(request: &Request<'a>, installed: &'a InstalledSide, new: &'a NewObjects) -> Result<Self, Failure> {
        let old = &installed.objects.resources;
        let objects = old.iter().chain(&new.objects.resources).chain(&new.objects.hooks);
        let kinds = CustomKinds::among(objects.map(|it| (group(&it.head.api_version), &*it.head.kind)));
        // The other CRDs are large, and stay unparsed.
        let used = |objects: &'a [Object]| -> Result<Vec<&'a Value>, Failure> {
            let is_used = |crd: &&Object| crd.head.kind == CRD && kinds.may_be_defined_by(&crd.head.name);
            objects.iter().filter(is_used).map(Object::json).collect()
        };
        // Of two CRDs for one kind the later counts. What is live beats `crds/`, which an upgrade skips.
        let mut crds = request.settings.crds.defining(&kinds);
        crds.extend([used(&new.crds)?, used(&new.objects.hooks)?, used(old)?].concat());
        crds.extend(request.live);
        let capabilities = &request.settings.options.capabilities;
        let catalog = |crds: &[&'a Value]| {
            Catalog::new(capabilities.kube_version.as_str(), crds.iter().copied()).serving(&capabilities.api_versions)
        };
        let before = catalog(&crds);
        crds.extend(used(&new.objects.resources)?);
        Ok(Self { before, catalog: catalog(&crds), built_in: catalog(&[]) })
    }

    /// Why Helm cannot read one of these documents, in which case it writes nothing.
    pub fn unknown(&self, old: Option<&Object>, new: Option<&Object>) -> Option<Refusal> {
        let of_old = || {
            let head = &old?.head;
            let mut refusal = self.built_in.unserved(&head.api_version, &head.kind)?;
            let cause = refusal.why.split(" Use `").next().unwrap_or_default();
            refusal.why = format!(
                "{cause} The installed manifest has it, so Helm refuses every upgrade until the release's record is \
                 rewritten, as the mapkubeapis plugin does."
            );
            Some(refusal)
        };
        let of_new = || {
            let head = &new?.head;
            let is_known = |catalog: &Catalog| catalog.is_namespaced(group(&head.api_version), &head.kind).is_some();
            let comes_too_late = old.is_none() && !is_known(&self.before) && is_known(&self.catalog);
            let why = "Its CRD comes with the same manifest, and Helm needs every kind to exist before it writes any.";
            let too_late = || comes_too_late.then(|| Refusal::new(RefusalKind::MissingCrd, Path::default(), why));
            self.before.unserved(&head.api_version, &head.kind).or_else(too_late)
        };
        of_old().or_else(of_new)
    }
}
