//! How the installed side is resolved, whichever shell gives it.

use chartroom_model::{Action, InstalledSpec, NamedFile, Problem, Review, Side, SourceKind, UpgradeSpec};
use chartroom_release::{ApplyMethod, Info, Release, Status};
use chartroom_session::{ReviewOptions, Reviewer, objects_file, portable};
use chartroom_share::Document;
use chartroom_value::HelmVersion;
use serde_json::json;

use crate::{env, files, load, values};

const MANIFEST: &str = "---
# Source: shop/templates/map.yaml
apiVersion: v1
kind: ConfigMap
metadata:
  name: web
  namespace: prod
  labels: {app.kubernetes.io/instance: web}
data:
  size: \"1\"
";

fn review(spec: &UpgradeSpec) -> Result<Review, Problem> {
    let chart = load(&files("1.0.0"), chartroom_session::helm_version(spec.render.options.helm));
    Reviewer::new(env()).review(&chart, spec, ReviewOptions::default(), &[])
}

fn from(installed: InstalledSpec) -> UpgradeSpec {
    UpgradeSpec { installed: installed.into(), ..UpgradeSpec::default() }
}

fn from_chart() -> InstalledSpec {
    InstalledSpec { charts: vec![files("1.0.0").into()], chart: Some(0), ..InstalledSpec::default() }
}

/// The Secrets of the release `web`, whose revision N has the value `size: N0`. The last was applied server-side.
fn records(statuses: &[Status]) -> Option<NamedFile> {
    let secret = |(version, status): (u32, &Status)| {
        let release = Release {
            name: "web".into(),
            namespace: "prod".into(),
            version,
            manifest: MANIFEST.into(),
            config: serde_json::from_value(json!({"size": version * 10})).unwrap(),
            apply_method: (version as usize == statuses.len()).then_some(ApplyMethod::ServerSide),
            info: Info { status: *status, ..Info::default() },
            ..Release::default()
        };
        release.secret().unwrap()
    };
    objects_file("records.yaml", &Vec::from_iter((1..).zip(statuses).map(secret)))
}

fn from_records(statuses: &[Status]) -> UpgradeSpec {
    from(InstalledSpec { release: records(statuses), ..InstalledSpec::default() })
}

#[test]
fn an_upgrade_takes_the_deployed_values_and_follows_the_latest_revision() {
    let review = review(&from_records(&[Status::Superseded, Status::Deployed, Status::Failed])).unwrap();
    assert_eq!([&review.release, &review.namespace], ["web", "prod"]);
    assert_eq!((review.revision, review.server_side, review.user_values), (4, true, json!({"size": 20})));
}

#[test]
fn an_uninstalled_release_is_installed_afresh() {
    let review = review(&from_records(&[Status::Superseded, Status::Uninstalled])).unwrap();
    assert_eq!((review.revision, review.old_chart, review.user_values), (3, None, json!({})));
    assert_eq!(review.objects[0].action, Action::Create);
}

#[test]
fn a_pending_revision_is_an_assumption_also_among_live_objects() {
    let statuses = [Status::Deployed, Status::PendingUpgrade];
    let mut among_live = from(InstalledSpec { live: Vec::from_iter(records(&statuses)), ..from_chart() });
    among_live.render.options.release.name = Some("web".into());
    for spec in [from_records(&statuses), among_live] {
        let review = review(&spec).unwrap();
        assert_eq!(review.revision, 3);
        assert!(review.assumptions[0].why.contains("pending"), "{:?}", review.assumptions);
    }
}

#[test]
fn the_records_must_be_those_of_the_release_that_is_named() {
    let mut spec = from_records(&[Status::Deployed]);
    spec.render.options.fallback.name = Some("other".into());
    assert_eq!(review(&spec).unwrap().release, "web");
    spec.render.options.release.name = Some("other".into());
    assert_eq!(
        review(&spec).unwrap_err().message,
        "records.yaml: there is no Secret of a Helm release named other in it"
    );
}

#[test]
fn a_stored_manifest_names_its_release() {
    let manifest = Some(NamedFile::text("manifest.yaml", MANIFEST.to_owned()));
    let review = review(&from(InstalledSpec { manifest, ..InstalledSpec::default() })).unwrap();
    assert_eq!((&*review.release, &*review.namespace, review.changed), ("web", "prod", false));
}

#[test]
fn server_side_apply_needs_helm_4() {
    let mut spec = from(from_chart());
    spec.flags.server_side = Some(true);
    assert!(review(&spec).unwrap().server_side);
    spec.render.options.helm = chartroom_model::Helm::V3;
    assert_eq!(review(&spec).unwrap_err().message, "--server-side=true needs --helm-version 4");
}

#[test]
fn either_side_may_be_what_helm_get_values_prints() {
    let printed = values("\u{feff}USER-SUPPLIED VALUES:\r\nsize: 2\r\n", "");
    let mut spec = from(InstalledSpec { values: printed.clone(), ..from_chart() });
    spec.render.values = printed;
    let review = review(&spec).unwrap();
    assert_eq!((review.changed, review.user_values), (false, json!({"size": 2})));
}

#[test]
fn a_fault_in_what_is_installed_is_placed_on_that_side() {
    let live = vec![NamedFile::text("live.yaml", "---\n---\nsize: 1\n".to_owned())];
    let cases = [
        (InstalledSpec { values: values("a: 1\nb: c: d\n", ""), ..from_chart() }, SourceKind::Values, "mine.yaml"),
        (InstalledSpec { live, ..from_chart() }, SourceKind::Live, "live.yaml"),
    ];
    for (installed, source, file) in cases {
        let problem = review(&from(installed)).unwrap_err();
        let at = &problem.findings[0].at[0];
        assert_eq!((at.side, at.source, &*at.file), (Side::Installed, source, file));
    }
}

#[test]
fn the_reader_of_a_file_gets_the_same_review_and_no_other_revision() {
    let mut spec = from_records(&[Status::Superseded, Status::Deployed, Status::Failed]);
    spec.render.values = values("", "--set-file size=size.txt");
    spec.render.values.set_files.push(NamedFile::text("size.txt", "two\nlines".to_owned()));
    spec.flags.no_hooks = true;
    spec.flags.take_ownership = true;
    let sent = review(&spec).unwrap();
    let shared = portable(&load(&files("1.0.0"), HelmVersion::V4), &spec, &sent).unwrap();
    let file = Document::new(&shared, &[]).unwrap().to_file().unwrap();
    let read = Document::read(file.as_bytes()).unwrap().open(&[]).unwrap().spec;
    assert_eq!(read.flags, spec.flags);
    assert_eq!(review(&read).unwrap(), sent);
    let secrets = chartroom_review::input::objects(read.installed.release.as_ref().unwrap().content.bytes()).unwrap();
    let stored = chartroom_release::records(&secrets, None).unwrap();
    assert_eq!(Vec::from_iter(stored.iter().map(|it| (it.version, it.config.len()))), [(2, 1), (3, 0)]);
}

#[test]
fn an_error_in_live_objects_does_not_quote_their_data() {
    let live = NamedFile::text("live.yaml", "kind: Secret\nstringData:\n  login: *hunter\n".to_owned());
    let problem = review(&from(InstalledSpec { live: vec![live], ..from_chart() })).unwrap_err();
    assert_eq!(problem.message, "live.yaml: line 3: unknown anchor '(hidden)' referenced");
}
