//! Fills in the missing results of snippet files by running real Helm. See tests/README.md.

#[path = "../tests/template/format.rs"]
mod format;

use std::collections::BTreeMap;
use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// Snippets in one run of Helm. A failure costs a rerun of the others.
const BATCH: usize = 100;

fn main() -> Result<()> {
    for path in env::args().skip(1) {
        let file = fs::read_to_string(&path)?;
        let mut pending = format::snippets(&file);
        pending.retain(|snippet| snippet.helm4.is_none() && snippet.helm3.is_none());
        let mut lines: Vec<_> = file.lines().map(String::from).collect();
        for batch in pending.chunks(BATCH) {
            let helm4 = record("4", batch)?;
            let helm3 = record("3", batch)?;
            for (index, result) in helm4 {
                lines[index] += &format!("\n{result}");
                if helm3[&index] != result {
                    lines[index] += &format!("\n3{}", helm3[&index]);
                }
            }
        }
        fs::write(&path, lines.join("\n") + "\n")?;
    }
    Ok(())
}

/// The result line of each snippet, by the index of its line.
fn record(version: &str, batch: &[format::Snippet<'_>]) -> Result<BTreeMap<usize, String>> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let installed = root.join(format!("../../.tools/helm{version}/bin/helm"));
    let helm = env::var_os(format!("HELM{version}")).map_or(installed, PathBuf::from);
    let folder = tempfile::tempdir()?;
    let chart = folder.path().join("chart");
    Command::new("cp").arg("-R").arg(root.join("tests/chart")).arg(&chart).status()?;
    fs::create_dir(chart.join("templates"))?;
    let file_of = |index: usize| format!("templates/_{index}.tpl");
    for snippet in batch {
        fs::write(chart.join(file_of(snippet.index)), &snippet.template)?;
    }
    let mut results = BTreeMap::new();
    loop {
        let left: Vec<_> = batch.iter().map(|snippet| snippet.index).filter(|it| !results.contains_key(it)).collect();
        let probe = |&index: &usize| {
            let call = format!(r#"include "probe/{}" $ | printf "%q" | b64enc"#, file_of(index));
            format!("{{{{ $_ := set $ \"Values\" (deepCopy $values) }}}}#= {{{{ {call} }}}}\n")
        };
        let probes: String = left.iter().map(probe).collect();
        fs::write(chart.join("templates/probe.yaml"), format!("{{{{ $values := .Values }}}}{probes}"))?;
        let run =
            Command::new(&helm).arg("template").arg(&chart).env("TZ", "UTC").env("KUBECONFIG", "/dev/null").output()?;
        if run.status.success() {
            let printed = String::from_utf8(run.stdout)?;
            for (index, encoded) in left.iter().zip(printed.lines().filter_map(|line| line.strip_prefix("#= "))) {
                results.insert(*index, format!("= {}", String::from_utf8(STANDARD.decode(encoded)?)?));
            }
            return Ok(results);
        }
        let complaint = String::from_utf8_lossy(&run.stderr);
        let blamed = |&(line, index): &(usize, &usize)| {
            complaint.contains(&format!("probe.yaml:{}:", line + 1))
                || complaint.contains(&format!("(probe/{}", file_of(*index)))
        };
        let (_, &index) = left.iter().enumerate().find(blamed).ok_or_else(|| format!("Helm failed: {complaint}"))?;
        results.insert(index, format!("! {}", cause(&complaint)));
        fs::remove_file(chart.join(file_of(index)))?;
    }
}

/// The last part of Helm's error, without the places before it.
fn cause(complaint: &str) -> String {
    let error = complaint.split("\n\nUse --debug").next().unwrap_or(complaint);
    let error = error.split_whitespace().collect::<Vec<_>>().join(" ");
    let cause = error.rsplit_once(">: ").or_else(|| error.split_once("): "));
    cause.map_or(&*error, |(_, cause)| cause).to_owned()
}
