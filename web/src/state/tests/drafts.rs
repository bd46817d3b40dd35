use chartroom_protocol::{PastText, Source};
use serde_json::Value;

use super::user::example;
use crate::state::{Draft, State};

fn fixture(text: &str) -> Value {
    serde_json::from_str(text).unwrap()
}

fn rewritten(stored: &Value) -> Value {
    let work = serde_json::from_value::<Draft>(stored.clone()).unwrap().open(&[]);
    serde_json::to_value(Draft::new(&work).0).unwrap()
}

/// Checks that `new` has all that `old` has, and names what it lacks by its path.
fn assert_holds(new: &Value, old: &Value, path: &str) {
    match old {
        Value::Object(fields) => {
            fields.iter().for_each(|(key, old)| assert_holds(&new[key], old, &format!("{path}.{key}")))
        }
        Value::Array(items) => {
            assert_eq!(new.as_array().map(Vec::len), Some(items.len()), "{path}");
            (0..).zip(items).for_each(|(index, old): (usize, _)| assert_holds(&new[index], old, path));
        }
        // Version 2 has no use for these.
        _ if [".isExample", ".followed.revision", ".followed.draftKey"].contains(&path) => {}
        _ => assert_eq!(new, old, "{path}"),
    }
}

#[test]
fn drafts_of_every_version_open_whole() {
    let released = fixture(include_str!("../../../../tests/browser/fixtures/storage-1.json"));
    let others = [
        fixture(include_str!("../../../../tests/browser/fixtures/draft-1.json")),
        fixture(include_str!("../../../../tests/browser/fixtures/draft-2.json")),
    ];
    let drafts = released.as_object().unwrap().iter().filter(|(key, _)| !key.starts_with("comments "));
    for stored in drafts.map(|(_, stored)| stored).chain(&others) {
        let work = serde_json::from_value::<Draft>(stored.clone()).unwrap().open(&[]);
        let (_, secrets) = Draft::new(&work);
        let mut expected = stored["workspace"].clone();
        // Saving it again leaves out its Secrets, and nothing else.
        for pointer in ["/upgrade/past/live", "/upgrade/past/installed/release", "/upgrade/past/installed/manifest"] {
            let text = expected.pointer_mut(pointer).unwrap();
            if secrets.iter().any(|secret| text == secret.as_str()) {
                *text = "".into();
            }
        }
        assert_holds(&rewritten(stored)["workspace"], &expected, "");
    }
}

#[test]
fn texts_with_secrets_stay_out_of_a_draft_and_come_back_from_the_tab() {
    for (which, text, is_kept_out) in [
        (PastText::Release, "H4sIAAAA-hunter2", true),
        (PastText::Live, "items:\r\n- data: {a: hunter2}\r\n  kind: Secret\r\n", true),
        (PastText::Live, r#"{"kind":"SecretList","items":[{"data":{"a":"hunter2"}}]}"#, true),
        (PastText::Manifest, "kind: 'Secret'\nstringData: {a: hunter2}\n", true),
        (PastText::Live, "kind: SecretStore\nimagePullSecrets: [hunter2]\n", false),
    ] {
        let mut state = State::showing(example());
        state.write(Source::Past(which.clone()), text);
        let (draft, secrets) = Draft::new(&state.work);
        let stored = serde_json::to_string(&draft).unwrap();
        assert_eq!(!stored.contains("hunter2"), is_kept_out, "{text}");
        let open = |secrets| serde_json::from_str::<Draft>(&stored).unwrap().open(secrets);
        assert!(open(&secrets) == state.work, "{text}");

        let mut elsewhere = State::showing(open(&[]));
        assert_eq!(elsewhere.work.withheld.len(), usize::from(is_kept_out));
        elsewhere.write(Source::Past(which), "pasted again");
        assert!(elsewhere.work.withheld.is_empty());
    }
}
