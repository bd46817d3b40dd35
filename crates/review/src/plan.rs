//! A review in three steps: resolve both sides, compare their values, and predict what becomes of each object.

use std::cell::RefCell;

use chartroom_chart::{Chart, Manifest, Render};
use chartroom_kube_model::{Merge, Prediction};
use chartroom_model::{Comment, FindingKind, Review, Severity};
use chartroom_secrets::{Mask, Secrets};

use crate::cluster::Cluster;
use crate::deployer::CrdPolicy;
use crate::fold::Checksums;
use crate::predict::predict;
use crate::record::Record;
use crate::request::{Failure, Request};
use crate::sides::{InstalledSide, NewSide};
use crate::values::ValueComparison;
use crate::{crds, findings, present};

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
    /// The keys of the values that flow into Secret data, on either side.
    pub secret_values: Vec<Vec<String>>,
    /// What the review was masked with, for anything that is added to it.
    pub mask: Mask,
}

impl Plan {
    /// Adds `comments` to the review, masked like the rest of it.
    pub fn quote(&mut self, comments: &[Comment]) {
        self.review.comments = present::comments(&self.review, comments, &self.mask);
    }

    /// The revision that carrying this out would store. `chart` is the request's.
    pub fn record(&self, chart: &Chart) -> Record {
        let mut record = Record::of(chart, &self.render, &self.manifest, self.review.revision);
        record.merge = Some(self.merge);
        record
    }
}

/// Reviews an install or an upgrade. If the new side does not render, the failure has a review of the values.
pub fn plan(request: &Request) -> Result<Plan, Failure> {
    let settings = request.settings;
    let cluster = Cluster::new(request);
    let mut secrets = Secrets::default();
    request.live.iter().for_each(|object| secrets.add_object(object));
    settings.deployer.add_secrets(&mut secrets);

    // Resolve both sides.
    let installed = match InstalledSide::load(request, &cluster, &mut secrets) {
        Ok(installed) => installed,
        Err(failure) => return Err(failure.of_installed().masked(&settings.mask(secrets))),
    };
    let remains = installed.remains();
    let answers = RefCell::new(Vec::new());
    let lookup = &|query: &_| cluster.lookup(query, &remains).inspect(|it| answers.borrow_mut().extend(it.clone()));
    let new = NewSide::render(request, &installed, lookup);
    let explainer = new.explainer();
    let answers = answers.take();
    answers.iter().for_each(|answer| secrets.add_object(answer));
    explainer.add_secrets(&mut secrets, !answers.is_empty() && installed.unused.is_none());

    // Compare the values.
    let values = ValueComparison::new(request, &installed, &new, &explainer);
    let objects = match new.objects(&settings.deployer, installed.chart.is_none()) {
        Ok(objects) => objects,
        Err(mut failure) => {
            let mask = settings.mask(secrets);
            failure.findings.extend(values.likely_cause());
            let found = failure.findings.iter().cloned().chain(values.findings_without_objects()).collect();
            let review = present::values(&values, found, &mask);
            return Err(Failure { review: Some(review.into()), ..failure.masked(&mask) });
        }
    };

    // Predict the objects.
    let oversized = explainer.oversized_record().filter(|_| !settings.deployer.only_templates());
    let record_fits = oversized.as_ref().is_none_or(|finding| finding.severity != Severity::Error);
    let predicted = predict(request, &cluster, &installed, &objects, record_fits);
    predicted.iter().flat_map(|it| &it.changes).for_each(|change| change.add_secrets(&mut secrets));
    let secret_values = secrets.traced();
    let mask = settings.mask(secrets);
    let outcome = predicted.and_then(|predicted| {
        let checksums = Checksums::new(request.chart, new.render.resolved.as_ref(), &predicted.changes);
        let crds = crds::changes(&installed, &predicted, settings.deployer.crds)?;
        let mut of_chart = Vec::from_iter(oversized);
        if installed.chart.is_none() && settings.deployer.crds != CrdPolicy::Skip {
            of_chart.extend(explainer.refused_crds(&new.renderer.options));
        }
        let found = findings::all(&values, &predicted, &crds, &checksums, of_chart)?;
        let review = present::upgrade(&values, &predicted, crds, &checksums, found, &mask)?;
        Ok((review, predicted.merge, predicted.changes.into_iter().map(|change| change.prediction).collect()))
    });
    let (review, merge, predictions) = outcome.map_err(|failure| {
        // A document that cannot be read as an object fails the upgrade as a template does.
        let is_of_manifest = failure.findings.iter().any(|finding| finding.kind == FindingKind::InvalidManifest);
        let found = || failure.findings.iter().cloned().chain(values.findings_without_objects()).collect();
        let review = is_of_manifest.then(|| present::values(&values, found(), &mask).into());
        Failure { review, ..failure.masked(&mask) }
    })?;
    Ok(Plan { review, manifest: objects.manifest, render: new.render, merge, predictions, secret_values, mask })
}
