//! A review on its way to a colleague and back.

use chartroom_model::{
    Anchor, Comment, DryRunAnswer, FindingKind, InstalledSpec, NamedFile, ObjectRef, Parcel, Review, Sending, Shared,
    Tick, UpgradeSpec,
};
use chartroom_review::report::{Format, render};
use chartroom_session::{ReviewOptions, Reviewer, mark_seen, portable, receive, restore, send};
use chartroom_value::HelmVersion;

use crate::{env, files, load, values};

const SECRET: &str =
    "{apiVersion: v1, kind: Secret, metadata: {name: db}, stringData: {login: {{ quote .Values.login }}}}";
const VALUES: &str = "\
size: 2 # Small.
login: 'hunter2 #1'
url: postgres://shop:hunter3x@db/shop
pin: {password: 4711}
tls:
  privateKey: |
    hunter4-first-line
    hunter4-second-line
env:
  - {name: MODE, value: plain}
  - {name: DB_PASSWORD, value: hunter5x}
# password: hunter6x
";

fn own() -> Shared {
    let mut chart = files("1.0.0");
    chart.insert("templates/secret.yaml".into(), SECRET.as_bytes().to_vec().into());
    let installed = InstalledSpec {
        charts: vec![chart.clone().into()],
        chart: Some(0),
        values: values("login: hunter1x\n", ""),
        ..InstalledSpec::default()
    };
    let mut spec = UpgradeSpec { installed: installed.into(), ..UpgradeSpec::default() };
    spec.render.values = values(VALUES, "--set a=1,apiToken=hunter7x");
    Shared { files: chart.into(), spec, reviewing: true, ..Shared::default() }
}

/// The parcel, and what its reader opens.
fn sent(shared: &Shared) -> (Parcel, Shared) {
    let parcel = send(&Sending { shared: shared.clone(), ..Sending::default() }, None).unwrap();
    let copy = receive(parcel.file.as_bytes(), &[]).unwrap().shared;
    (parcel, copy)
}

fn review(shared: &Shared) -> Review {
    let chart = load(&shared.files, HelmVersion::V4);
    let review =
        Reviewer::new(env()).review(&chart, &shared.spec, ReviewOptions::default(), &shared.discussion.comments);
    let mut review = review.unwrap();
    mark_seen(&mut review, &chart, &shared.spec, &shared.discussion).unwrap();
    review
}

fn tick(shared: &mut Shared, object: &str, name: &str) {
    let all = Reviewer::fixed().fingerprints(&load(&shared.files, HelmVersion::V4), &shared.spec).unwrap();
    let (object, fingerprint) = all.into_iter().find(|(anchor, _)| anchor == object).unwrap();
    shared.discussion.toggle(Tick { object, fingerprint, author: name.into(), reviewer: name.into(), edition: 0 });
}

fn text(shared: &Shared) -> &str {
    str::from_utf8(shared.spec.render.values.files[0].content.bytes()).unwrap()
}

fn edit(shared: &mut Shared, edit: impl Fn(&str) -> String) {
    shared.spec.render.values.files[0] = NamedFile::text("mine.yaml", edit(text(shared)));
}

#[test]
fn a_parcel_lists_what_it_holds() {
    let mut shared = own();
    tick(&mut shared, "Secret/db", "First");
    let expected = [
        "Chart: shop 1.0.0 (4 files)",
        "Values: mine.yaml, --set",
        "Installed chart: shop 1.0.0 (4 files)",
        "Installed values: mine.yaml",
        "Comments: 1 tick",
    ];
    assert_eq!(sent(&shared).0.contents, expected);
}

#[test]
fn ones_own_secrets_stay_where_a_copy_has_their_stand_ins() {
    let mut own = own();
    let (parcel, mut copy) = sent(&own);
    assert!(!parcel.file.contains("hunter") && !parcel.file.contains("4711"), "{}", parcel.file);
    assert_eq!(restore(&own, copy.clone()), own);

    // The colleague edits around the stand-ins, and meanwhile a new secret would shift their numbers.
    let theirs = |text: &str| {
        text.replace("size: 2", "size: 3")
            .replace("@db/", "@other/")
            .replace("env:\n", "env:\n  - {name: NEW, value: x}\n")
    };
    edit(&mut copy, theirs);
    copy.spec.render.values.settings[0].text.replace_range(..3, "a=2");
    edit(&mut own, |text| format!("adminPassword: hunter0x\n{text}"));
    let restored = restore(&own, copy.clone());
    let expected =
        theirs(VALUES).replace("postgres://shop:hunter3x@other/shop", "\"postgres://shop:hunter3x@other/shop\"");
    assert_eq!((text(&restored), restored.left_out), (&*expected, 0));
    assert_eq!(restored.spec.render.values.settings[0].text, "a=2,apiToken=hunter7x");

    edit(&mut own, |text| text.replace("pin: {password: 4711}\n", ""));
    assert_eq!(restore(&own, copy.clone()).left_out, copy.left_out);
}

#[test]
fn comments_and_ticks_come_back_from_a_copy_without_the_secrets() {
    let mut own = own();
    let on = Anchor { path: "login".into(), ..Anchor::default() };
    own.discussion.add(Comment {
        id: "1".into(),
        on: on.clone(),
        text: "It is\nhunter2 #1".into(),
        ..Comment::default()
    });
    tick(&mut own, "Secret/db", "First");
    let (parcel, mut copy) = sent(&own);
    assert!(!parcel.file.contains("hunter") && !parcel.file.contains(&own.discussion.ticks[0].fingerprint));
    tick(&mut copy, "Secret/db", "Second");
    copy.discussion.resolve(&on, true);

    own.discussion.merge(&sent(&copy).1.discussion);
    assert_eq!((&*own.discussion.comments[0].text, own.discussion.comments[0].resolved), ("It is\nhunter2 #1", true));
    let seen_by = |shared: &Shared| {
        let mut names = review(shared).objects.into_iter().find(|it| it.object == "Secret/db").unwrap().seen_by;
        names.sort();
        names
    };
    assert_eq!(seen_by(&own), ["First", "Second"]);
    own.discussion.aliases = parcel.aliases;
    tick(&mut own, "Secret/db", "First");
    assert_eq!(seen_by(&own), ["Second"]);
    assert_eq!(seen_by(&sent(&own).1), ["Second"]);

    let report = render(&review(&own), Format::Markdown, None).unwrap();
    assert!(report.contains(": It is<br>(hidden)\n\n### Seen\n\n- `Secret/db`: Second\n"), "{report}");
    assert!(render(&review(&own), Format::Html, None).unwrap().contains("<code>Secret/db</code>: Second\n"));
    edit(&mut own, |text| text.replace("hunter2", "changed"));
    assert_eq!(seen_by(&own), [""; 0]);
}

#[test]
fn the_answer_of_a_dry_run_holds_until_its_object_changes() {
    let own = own();
    let object =
        ObjectRef { group: String::new(), kind: "Secret".into(), namespace: Some("default".into()), name: "db".into() };
    let message = "a policy forbids hunter2 #1".to_owned();
    let refusal = DryRunAnswer { refusal: Some(FindingKind::Refused), message, ..DryRunAnswer::accepted(object) };
    let spec = UpgradeSpec {
        installed: InstalledSpec { dry_run: vec![refusal], ..InstalledSpec::default() }.into(),
        ..own.spec.clone()
    };
    let shared = portable(&load(&own.files, HelmVersion::V4), &spec, &review(&own)).unwrap();
    let (parcel, mut copy) = sent(&shared);
    assert!(!parcel.file.contains("hunter") && copy.reviewing);
    let is_refused = |shared: &Shared| review(shared).findings.iter().any(|it| it.kind == FindingKind::Refused);
    assert_eq!(review(&copy).summary.headline, "This install will fail");
    edit(&mut copy, |text| text.replace("size: 2", "size: 3"));
    assert!(is_refused(&copy));
    edit(&mut copy, |_| "login: other".into());
    assert!(!is_refused(&copy) && review(&copy).assumptions.iter().any(|it| it.objects == ["Secret/db"]));
}

#[test]
fn environments_travel_without_the_secrets_of_files_that_are_switched_off() {
    let mut shared = own();
    let template = "{{ if .Values.live }}{apiVersion: v1, kind: Secret, metadata: {name: mail}, stringData: \
                    {a: {{ .Values.mailer }}}}{{ end }}";
    std::sync::Arc::make_mut(&mut shared.files)
        .insert("templates/mail.yaml".into(), template.as_bytes().to_vec().into());
    let mut all = shared.all_values();
    let base = all.files[0].name.clone();
    all.files.insert(0, NamedFile::text("prod.yaml", "live: true\nmailer: hunter8x\n".to_owned()));
    let named = vec![("dev".into(), vec![base.clone()]), ("prod".into(), vec!["prod.yaml".into(), base])];
    shared.environments = chartroom_model::Environments { named, current: "dev".into(), off: vec!["prod.yaml".into()] };
    shared.set_all_values(all.clone());

    let (parcel, copy) = sent(&shared);
    assert!(!parcel.file.contains("hunter"), "{}", parcel.file);
    assert!(parcel.contents.contains(&"Environments: dev, prod".to_owned()), "{:?}", parcel.contents);
    assert_eq!(copy.environments, shared.environments);
    assert_eq!(copy.spec.render.values.files.len(), 1);
    assert_eq!(restore(&shared, copy).all_values(), all);
}
