//! A link and a file that the released commit c06af4f wrote, and the fields of the review that it gave for them.

use chartroom_model::{Action, Setting, Shared, Strategy};
use chartroom_session::{ReviewOptions, Reviewer, receive};
use chartroom_value::HelmVersion;
use serde_json::{Value, json};

use crate::{env, load};

fn opened() -> Shared {
    let file = receive(include_bytes!("fixtures/c06af4f.review.json"), &[]).unwrap().shared;
    assert_eq!(receive(include_bytes!("fixtures/c06af4f.link.txt"), &[]).unwrap().shared, file);
    file
}

fn has_field(json: &Value, path: &[&str]) -> bool {
    match (json, path) {
        (_, []) => true,
        (Value::Array(items), _) => items.iter().any(|item| has_field(item, path)),
        (_, [first, rest @ ..]) => json.get(first).is_some_and(|inner| has_field(inner, rest)),
    }
}

#[test]
fn it_opens_whole() {
    let Shared { spec, discussion, reviewing, left_out, .. } = opened();
    assert!(spec.render.values.files[0].content.bytes().starts_with(b"# For production.\n"));
    assert_eq!(Setting::to_command_line(&spec.render.values.settings), "--set size=4 --set-string tag=2.10");
    assert_eq!(spec.render.options.kube_version.as_deref(), Some("1.33.0"));
    assert_eq!(spec.render.options.api_versions, ["x/v1", "y/v1"]);
    assert_eq!((spec.flags.strategy, spec.flags.server_side), (Strategy::ResetThenReuseValues, Some(false)));
    assert_eq!((spec.installed.steps.len(), reviewing, left_out), (2, true, 1));
    assert_eq!(discussion.threads()[0][0].text, "Is four enough?");
}

#[test]
fn it_gives_the_same_review_with_all_its_fields() {
    let shared = opened();
    let options = ReviewOptions { names_fields: true, ..ReviewOptions::default() };
    let review =
        Reviewer::new(env()).review(&load(&shared.files, HelmVersion::V4), &shared.spec, options, &[]).unwrap();
    let actions = Vec::from_iter(review.objects.iter().map(|object| (&*object.object, object.action)));
    assert_eq!(actions, [("Secret/web", Action::Update), ("Deployment/web", Action::Update)]);
    assert_eq!((review.revision, &review.user_values), (4, &json!({"password": "(hidden)", "size": 4, "tag": "2.10"})));
    let json = json!(review);
    for field in include_str!("fixtures/c06af4f.fields.txt").lines() {
        assert!(has_field(&json, &Vec::from_iter(field.split('.'))), "{field}");
    }
}

#[test]
fn its_ticks_still_hold() {
    let shared = opened();
    let fingerprints = Reviewer::fixed().fingerprints(&load(&shared.files, HelmVersion::V4), &shared.spec).unwrap();
    assert_eq!(fingerprints.len(), 2);
    for (object, fingerprint) in fingerprints {
        let mut ticks = shared.discussion.ticks.iter();
        assert!(ticks.any(|tick| (&tick.object, &tick.fingerprint) == (&object, &fingerprint)), "{object}");
    }
}
