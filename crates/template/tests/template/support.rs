use std::fs;
use std::path::{Path, PathBuf};

use chartroom_template::{
    Capabilities, Context, Engine, Error, Extras, Limits, SeededHost, Syntax, Template, Timestamp,
};
use chartroom_value::{HelmVersion, Map, MapType, Origin, Value, yaml};

pub fn tests_folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests")
}

/// The `.` of the chart in tests/chart.
pub fn dot(helm: HelmVersion) -> Map {
    let read = |name: &str| fs::read(tests_folder().join("chart").join(name)).unwrap();
    let values = yaml::parse_map(&read("values.yaml"), Origin::NONE).unwrap().with_type(MapType::Values(helm));
    let names = ["files/a/first.txt", "files/b/second.yaml", "files/top.txt"];
    let files: Map = names.into_iter().map(|name| (name, Value::Bytes(read(name).into()))).collect();
    let dot = Map::new().with_type(MapType::Values(helm));
    dot.insert("Values", values);
    dot.insert("Files", files.with_type(MapType::Files));
    dot.insert("Capabilities", Capabilities::offline(helm).to_value(helm));
    dot
}

pub fn host() -> SeededHost {
    SeededHost::new([7; 32], Timestamp { seconds: 1_800_000_000, nanoseconds: 0 })
}

/// Renders the last of `files`.
pub fn render(helm: HelmVersion, limits: Limits, files: &[(&str, &str)]) -> Result<Vec<u8>, Error> {
    let mut host = host();
    let mut engine = Engine::new(Context::new(helm, &mut host, limits, Extras::ALL));
    for (name, source) in files {
        let syntax = if name.ends_with(".j2") { Syntax::Jinja } else { Syntax::Go };
        engine.add(name, &Template::parse((*source).into(), syntax))?;
    }
    engine.render(files[files.len() - 1].0, &dot(helm))
}
