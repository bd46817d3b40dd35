//! Charts that would hang or exhaust Helm end with status 1 and the name of a limit.

use std::io::Read;

use flate2::Compression;
use flate2::write::GzEncoder;

use crate::tools::{Folder, Tool};

/// Small enough for an unoptimised build to reach soon. `./dev bench limits` times the defaults.
const SMALL_LIMITS: &str = "--max-steps 1000000 --max-bytes 50000000";

fn assert_refused(folder: &Folder, chart: &str, limit: &str) {
    for command in ["template", "check"] {
        let outcome = Tool::chartroom(4).run(folder, &format!("{command} {chart} {SMALL_LIMITS}"));
        let message = outcome.stderr + &outcome.stdout;
        assert_eq!(outcome.status, Some(1), "{command}: {message}");
        assert!(message.contains(limit), "{command} does not name {limit:?}: {message}");
        assert!(message.len() < 2000, "{command} says too much: {}", &message[..2000]);
    }
}

#[test]
fn runaway_charts_name_the_limit() {
    let cases: Vec<serde_json::Value> = serde_json::from_str(include_str!("../cases/runaway.json")).unwrap();
    for case in cases {
        println!("{}", case["name"]);
        let parts = case["text"].as_array().unwrap().iter().map(|part| match part.as_str() {
            Some(text) => text.to_owned(),
            None => part[0].as_str().unwrap().repeat(part[1].as_u64().unwrap() as usize),
        });
        let folder = Folder::of("");
        let file = case["file"].as_str().unwrap_or("templates/runaway.yaml");
        folder.write(&format!("chart/{file}"), parts.collect::<String>().as_bytes());
        assert_refused(&folder, "./chart", case["says"].as_str().unwrap());
    }
}

fn archive(entries: &[(&str, u64)]) -> Folder {
    let mut builder = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::fast()));
    for &(path, size) in entries {
        let mut header = tar::Header::new_old();
        // The tar crate would refuse to set such paths.
        header.as_old_mut().name[..path.len()].copy_from_slice(path.as_bytes());
        header.set_size(size);
        header.set_cksum();
        builder.append(&header, std::io::repeat(b'#').take(size.min(100_000))).unwrap();
    }
    let folder = Folder::of("");
    folder.write("chart.tgz", &builder.into_inner().unwrap().finish().unwrap());
    folder
}

#[test]
fn archives_cannot_unpack_without_bound_or_leave_the_chart() {
    assert_refused(&archive(&[("demo/big", 4 << 30)]), "chart.tgz", "larger than the maximum size");
    assert_refused(&archive(&[("demo/part", 100_000); 20]), "chart.tgz --max-chart-size 1000000", "size 1000000");
    assert_refused(&archive(&[("demo/../../outside", 1)]), "chart.tgz", "references parent directory");
    assert_refused(&archive(&[("demo//etc/outside", 1)]), "chart.tgz", "absolute paths");
}
