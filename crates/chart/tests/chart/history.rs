use chartroom_chart::{Change, Chart, Render, UserValues};
use chartroom_value::Origin;

use crate::{load, metadata, render_with, user};

fn shop() -> Chart {
    let dependencies = "dependencies:
- {name: sub, version: 1.0.0, alias: cache, import-values: [data]}
- {name: sub, version: 1.0.0, alias: spare, condition: 'absent,spare.enabled', tags: [extra]}";
    load(&[
        ("Chart.yaml", &metadata("shop", dependencies)),
        ("values.yaml", "size: 1\ncolour: red\nunset: null\ncache:\n  port: 2\nglobal:\n  zone: a\n"),
        ("charts/sub/Chart.yaml", &metadata("sub", "")),
        ("charts/sub/values.yaml", "port: 1\nexports:\n  data:\n    shared: 1\n"),
    ])
}

fn render(start: UserValues) -> Render {
    render_with(&shop(), user(start, "colour: null\nsize: 2\n", "spare.enabled=false,size=3").unwrap())
}

fn place(render: &Render, origin: Origin) -> String {
    let location = render.sources.locate(origin).unwrap();
    let (line, column) = location.line_and_column();
    format!("{}:{line}:{column}", location.source.name)
}

fn story(render: &Render, path: &str) -> Vec<String> {
    let events = render.history.events.iter().filter(|event| event.path.to_string() == path);
    events
        .map(|event| {
            let change = match &event.change {
                Change::Beat(loser) => format!("beat {}", place(render, loser.origin)),
                Change::Deleted(default) => format!("deleted {}", place(render, default.origin)),
                Change::Imported(from) => format!("imported from {from}"),
                other => format!("{other:?}"),
            };
            format!("{} {change}", place(render, event.origin))
        })
        .collect()
}

#[test]
fn every_merge_is_recorded_once() {
    let render = render(UserValues::recording());
    assert_eq!(story(&render, "size"), ["--set:1:21 beat user.yaml:2:1", "--set:1:21 beat values.yaml:1:1"]);
    assert_eq!(story(&render, "colour"), ["user.yaml:1:1 deleted values.yaml:2:1"]);
    assert_eq!(story(&render, "unset"), ["values.yaml:3:1 Dropped"]);
    assert_eq!(story(&render, "cache.port"), ["values.yaml:5:3 beat charts/sub/values.yaml:1:1"]);
    assert_eq!(story(&render, "cache.global.zone"), ["values.yaml:7:3 Inherited"]);
    assert_eq!(story(&render, "shared"), ["charts/sub/values.yaml:4:5 imported from cache.exports.data.shared"]);
}

#[test]
fn a_switch_says_what_it_read() {
    let render = render(UserValues::recording());
    let [cache, spare] = &*render.history.switches else { panic!("{:?}", render.history.switches) };
    assert!(cache.enabled && !spare.enabled);
    let readings = spare.tags.iter().chain(&spare.conditions).map(|reading| (reading.path.to_string(), reading.flag()));
    let expected = [("tags.extra".into(), None), ("absent".into(), None), ("spare.enabled".into(), Some(false))];
    assert_eq!(readings.collect::<Vec<_>>(), expected);
}

#[test]
fn origins_survive_without_a_record() {
    let plain = render(UserValues::default());
    let recorded = render(UserValues::recording());
    assert!(plain.history.events.is_empty() && plain.history.switches.is_empty());
    assert_eq!(plain.computed_values, recorded.computed_values);
    let size = plain.computed_values.as_ref().unwrap().entry("size").unwrap();
    assert_eq!(place(&plain, size.origin), "--set:1:21");
}
