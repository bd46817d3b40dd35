//! The planner.

use std::cell::RefCell;

use chartroom_chart::{Chart, Manifest, Options, Render, ValuePath};
use chartroom_explain::Explainer;
use chartroom_kube_model::{Catalog, Merge, Operation, Prediction, Upgrade};
use chartroom_model::{Comment, Finding, FindingKind, Review, Severity, ValueChange};
use chartroom_value::Map;

use crate::cluster::Cluster;
use crate::fate::{Predictor, any_real_change, definitions};
use crate::findings::{self, ValueStory};
use crate::fold::Checksums;
use crate::installed::Old;
use crate::mask::{Mask, Secrets};
use crate::object::Object;
use crate::record::{name_of, notes_of};
use crate::unstable::Pins;
use crate::values::{Difference, differences};
use crate::{Carried, Failure, Installed, Record, Request, StoredValues, carry, crds, describe, hunks, unstable};
use chartroom_explain::Renderer;

/// An upgrade, worked out. Only the review is masked.
pub struct Plan {
    /// What to show.
    pub review: Review,
    /// The new revision's values, and its enabled charts with the defaults to store.
    pub render: Render,
    /// The documents to send and to store, generated passwords included.
    pub manifest: Manifest,
    /// How to send them.
    pub merge: Merge,
    /// One for each of the review's objects.
    pub predictions: Vec<Prediction>,
    /// The values that flow into Secret data, on either side.
    pub secret_values: Vec<ValuePath>,
    pub(crate) mask: Mask,
}

impl Plan {
    /// `text`, such as an answer of the API server, with whatever the review masks masked.
    pub fn masked(&self, text: &str) -> String {
        self.mask.text(text)
    }

    /// Adds `comments` to the review, masked like the rest of it.
    pub fn quote(&mut self, comments: &[Comment]) {
        self.review.comments = comments.into();
        for text in self.review.comments.iter_mut().flat_map(|comment| [&mut comment.text, &mut comment.on.line]) {
            *text = self.mask.text(text);
        }
    }

    /// The revision that carrying this out would store. `chart` is the request's.
    pub fn record(&self, chart: &Chart) -> Record {
        let mut record = Record::of(chart, &self.render, &self.manifest, self.review.revision);
        record.merge = Some(self.merge);
        record
    }
}

/// Reviews an install or an upgrade.
pub fn plan(request: &Request) -> Result<Plan, Failure> {
    let (settings, helm) = (request.settings, request.chart.helm());
    let cluster = Cluster::new(request);
    let mut secrets = Secrets { shown: settings.show_secrets, ..Secrets::default() };
    secrets.names.extend([&settings.options.release.name, &settings.options.release.namespace].map(String::clone));
    request.live.iter().for_each(|object| secrets.add_data(object));
    let old = Old::load(request, &cluster, &mut secrets).map_err(Failure::of_installed)?;

    let (remains, answers) = (old.remains(), RefCell::new(Vec::new()));
    let lookup = &|query: &_| cluster.lookup(query, &remains).inspect(|it| answers.borrow_mut().extend(it.clone()));
    let Carried { user, defaults, earlier } = carry(request.strategy, &old.values, request.values.clone(), helm);
    let options = options(request, &old, defaults);
    let renderer = Renderer { chart: request.chart, user, options, env: settings.env.clone(), lookup };
    let render = renderer.traced();
    answers.take().iter().for_each(|answer| secrets.add_looked_up(answer));
    let explainer = Explainer::new(request.chart, &render).showing_secrets(settings.show_secrets);
    let story = ValueStory {
        request,
        old: &old,
        earlier: &earlier,
        renderer: &renderer,
        render: &render,
        explainer: &explainer,
    };
    let manifest = secrets.manifest_of(request.chart, &render).map_err(|failure| story.explain(failure))?.clone();

    let new = New::of(&renderer, &render, &manifest)?;
    let objects = || old.objects.iter().chain(&new.objects);
    let known = definitions(new.crds.iter().chain(objects()), objects())?;
    // What is live beats `crds/`, which an upgrade skips.
    let catalog = Catalog::new(known.into_iter().chain(request.live));
    let upgrade = upgrade(request, &old, &catalog)?;
    let predictor = Predictor { upgrade, cluster: &cluster, describes_untouched: settings.describes_untouched };
    let (mut fates, strays) = predictor.fates(&old, &new.objects, &new.twins)?;
    predictor.hold_back(&mut fates);

    let computed = render.computed_values.clone().unwrap_or_default();
    secrets.add_objects(new.objects.iter().chain(&new.hooks))?;
    secrets.add_traced(&explainer, &computed);
    fates.iter().filter_map(|fate| fate.live.as_deref()).for_each(|live| secrets.add_data(live));
    let secret_values = secrets.paths.iter().cloned().collect();
    let mask = Mask::new(secrets);

    let value_changes = differences(&earlier, &render.user_values);
    let is_repeat = old.is_same_chart && value_changes.is_empty() && has_same_defaults(&old, &render, request);
    // A record lacks the templates of subcharts, so a change to one of their hooks shows only in what it renders.
    let had_hooks = |hooks, twins| unstable::are_alike(&catalog, &old.hooks, hooks, twins);
    let has_new_hooks = is_repeat
        && matches!(request.installed, Installed::Record { .. })
        && !had_hooks(&new.hooks, &new.hook_twins)?
        && !had_hooks(&old.reenacted_hooks[0], &old.reenacted_hooks[1])?;
    let checksums = Checksums::new(request.chart, render.resolved.as_ref(), &fates);
    let hooks = if settings.no_hooks { &[] } else { &*new.hooks };
    let mut pins = Pins::new(&renderer, &render, &explainer);
    let mut crds = crds::templated(&fates)?;
    crds.extend(crds::untemplated(&old, &manifest.crds, &new.crds)?);

    let mut found = story.findings(&fates, &mask);
    found.extend(fates.iter().flat_map(|fate| findings::of_object(fate, &mask)));
    found.extend(findings::of_crds(&crds));
    if old.chart.is_some() {
        found.extend(findings::of_churn(&checksums, &mut pins, &mask));
        found.extend(findings::of_hooks(&old, hooks, &new.hook_twins, &mut pins, &mask)?);
    }
    found.sort_by_key(rank);

    let masked = |values: &Map| mask.value(&ValuePath::default(), &values.clone().into());
    let review = Review {
        changed: !is_repeat || has_new_hooks || any_real_change(&fates),
        release: renderer.options.release.name.clone(),
        namespace: renderer.options.release.namespace.clone(),
        revision: renderer.options.release.revision,
        old_chart: old.chart.clone(),
        new_chart: name_of(request.chart),
        strategy: request.strategy,
        server_side: upgrade.merge == Merge::ServerSide,
        findings: found,
        user_values: masked(&render.user_values),
        computed_values: masked(&computed),
        value_changes: value_changes.iter().map(|change| value_change(change, &mask)).collect(),
        objects: fates
            .iter()
            .map(|fate| describe::object(fate, is_repeat, settings.names_fields, &mask))
            .collect::<Result<_, _>>()?,
        folded: checksums.folds(&mask),
        crds,
        hooks: describe::hooks(&old, hooks, &mask)?,
        notes: if old.is_manifest_only { Vec::new() } else { hunks::of_texts(&old.notes, &notes_of(&manifest), &mask) },
        assumptions: describe::assumptions(&old, &fates, &strays, !cluster.is_reachable()),
        comments: Vec::new(),
    };
    let (merge, predictions) = (upgrade.merge, fates.into_iter().map(|fate| fate.prediction).collect());
    Ok(Plan { review, render, manifest, merge, predictions, secret_values, mask })
}

/// The new side's objects.
struct New {
    objects: Vec<Object>,
    twins: Vec<Object>,
    hooks: Vec<Object>,
    hook_twins: Vec<Object>,
    /// Those in `crds/`.
    crds: Vec<Object>,
}

impl New {
    fn of(renderer: &Renderer, render: &Render, manifest: &Manifest) -> Result<Self, Failure> {
        let (twins, hook_twins) = unstable::twins(renderer, render)?;
        let (objects, hooks) = (Object::rendered(&manifest.resources)?, Object::rendered(&manifest.hooks)?);
        Ok(Self { objects, twins, hooks, hook_twins, crds: crds::in_files(&manifest.crds) })
    }
}

fn options(request: &Request, old: &Old, defaults: Option<Map>) -> Options {
    let is_upgrade = old.chart.is_some();
    let mut options =
        Options { defaults: defaults.filter(|_| is_upgrade), trace: false, ..request.settings.options.clone() };
    options.release.revision = options.release.revision.max(old.revision.saturating_add(1));
    options.release.is_upgrade = is_upgrade;
    options
}

fn upgrade<'a>(request: &Request<'a>, old: &Old, catalog: &'a Catalog<'a>) -> Result<Upgrade<'a>, Failure> {
    let (settings, helm) = (request.settings, request.chart.helm());
    let release = &settings.options.release;
    let followed = old.merge.or_else(|| old.chart.as_ref().and(request.live.iter().find_map(Merge::of_live)));
    let merge = settings.merge.or(followed).filter(|_| helm.applies_server_side()).unwrap_or(Merge::default_for(helm));
    let refusal = match merge {
        Merge::ServerSide if settings.flags.force_replace => "--force-replace does not go with server-side apply",
        Merge::ClientSide if settings.flags.force_conflicts => "--force-conflicts needs server-side apply",
        _ => {
            return Ok(Upgrade {
                operation: if old.chart.is_some() { Operation::Upgrade } else { Operation::Install },
                merge,
                previous_merge: old.merge,
                flags: settings.flags,
                ..Upgrade::new(&release.name, &release.namespace, helm, catalog)
            });
        }
    };
    Err(Failure::new(FindingKind::RenderError, refusal))
}

/// A record has its chart's `values.yaml` only as data, and after `--reuse-values` not even that.
fn has_same_defaults(old: &Old, render: &Render, request: &Request) -> bool {
    let helm = request.chart.helm();
    !matches!(request.installed, crate::Installed::Record { .. })
        || differences(&old.values.computed(helm), &StoredValues::of(render).computed(helm)).is_empty()
}

fn value_change(Difference { path, old, new }: &Difference, mask: &Mask) -> ValueChange {
    let [old, new] = [old, new].map(|value| value.as_ref().map(|value| mask.value(path, value)));
    ValueChange { path: path.to_string(), old, new }
}

/// Dropped values come first: nothing else in the review would lead a reader to them.
fn rank(finding: &Finding) -> (bool, Severity, FindingKind) {
    (finding.kind != FindingKind::DroppedValue, finding.severity, finding.kind)
}
