//! Which kinds the cluster knows, before an upgrade and while it runs.

use chartroom_explain::CustomKinds;
use chartroom_kube_model::{Catalog, Path, Refusal, RefusalKind};
use serde_json::Value;

use crate::object::{CRD, Object, group};
use crate::request::{Failure, Request};
use crate::sides::{InstalledSide, NewObjects};

/// No chart asks for these, so `--api-versions` has them only if it is all that a cluster serves.
const SIGNS_OF_WHOLE_LIST: [&str; 3] = ["v1/Node", "v1/PodTemplate", "apps/v1/ControllerRevision"];

pub(crate) struct Apis<'a> {
    /// With the CRDs that there are when Helm reads the manifests.
    before: Catalog<'a>,
    /// With the new manifest's CRDs too, which Helm writes before their objects.
    pub catalog: Catalog<'a>,
    built_in: Catalog<'a>,
    /// Each `group/version/Kind` that the cluster serves, if the whole list was given.
    served: Option<&'a [String]>,
    is_install: bool,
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
        let listed = capabilities.api_versions.as_slice();
        let is_whole = SIGNS_OF_WHOLE_LIST.iter().all(|sign| listed.iter().any(|api| api == sign));
        Ok(Self {
            before,
            catalog: catalog(&crds),
            built_in: catalog(&[]),
            served: is_whole.then_some(listed),
            is_install: installed.chart.is_none(),
        })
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
            let unlisted = || {
                // An install first creates what is in `crds/`.
                let is_there = is_known(&self.built_in) || (self.is_install && is_known(&self.before));
                let is_listed = self.served?.contains(&format!("{}/{}", head.api_version, head.kind));
                let why = "The cluster does not serve its kind, so install the CRD first.";
                (!is_there && !is_listed).then(|| Refusal::new(RefusalKind::MissingCrd, Path::default(), why))
            };
            self.before.unserved(&head.api_version, &head.kind).or_else(too_late).or_else(unlisted)
        };
        of_old().or_else(of_new)
    }
}
