//! What the comparison with Helm cannot see: origins, reuse, partial results and limits.

mod files;
mod history;
mod index;
mod limits;
mod rendering;

use chartroom_chart::{Chart, File, Options, Render, SizeLimits, UserValues, ValuesFile};
use chartroom_model::{SetKind, Setting};
use chartroom_template::{SeededHost, Timestamp};
use chartroom_value::HelmVersion;

const HELM: HelmVersion = HelmVersion::V4;

fn metadata(name: &str, rest: &str) -> String {
    format!("apiVersion: v2\nname: {name}\nversion: 1.0.0\n{rest}")
}

fn files(pairs: &[(&str, &str)]) -> Vec<File> {
    pairs.iter().map(|(path, text)| File::new(*path, text.as_bytes())).collect()
}

fn load(pairs: &[(&str, &str)]) -> Chart {
    Chart::load(files(pairs), HELM, SizeLimits::default()).unwrap()
}

/// `text` as `user.yaml`, and then `set`.
fn user(start: UserValues, text: &str, set: &str) -> chartroom_chart::Result<UserValues> {
    let file = ValuesFile { name: "user.yaml".into(), text: text.into() };
    start.merge(&[file], &[Setting { kind: SetKind::Typed, text: set.into() }], HELM, &mut |_| unreachable!())
}

fn render_with(chart: &Chart, user: UserValues) -> Render {
    let host = &mut SeededHost::new([0; 32], Timestamp::default());
    chartroom_chart::render(chart, user, &Options::new(HELM), host)
}

fn render(chart: &Chart) -> Render {
    render_with(chart, UserValues::default())
}
