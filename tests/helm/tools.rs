//! Runs chartroom and Helm in a scratch folder.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use serde::{Deserialize, Serialize};
use tempfile::TempDir;

const DEFAULT_CHART: &str = "apiVersion: v2\nname: demo\nversion: 0.1.0\n";

pub fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Outcome {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

pub struct Tool {
    pub program: PathBuf,
    arguments: Vec<String>,
}

impl Tool {
    pub fn chartroom(major: u8) -> Self {
        Self { program: env!("CARGO_BIN_EXE_chartroom").into(), arguments: vec![format!("--helm-version={major}")] }
    }

    pub fn helm(major: u8) -> Self {
        let installed = || repository().join(format!(".tools/helm{major}/bin/helm"));
        let program = env::var_os(format!("HELM{major}")).map_or_else(installed, PathBuf::from);
        assert!(program.exists(), "{} is missing: run ./dev test, or set HELM{major}", program.display());
        Self { program, arguments: Vec::new() }
    }

    /// Runs a command `line`, which is split as a shell would split it.
    pub fn run(&self, folder: &Folder, line: &str) -> Outcome {
        self.run_with_input(folder, line, "")
    }

    pub fn run_with_input(&self, folder: &Folder, line: &str, input: &str) -> Outcome {
        let mut child = Command::new(&self.program)
            .args(&self.arguments)
            .args(shlex::split(line).expect("balanced quotes"))
            .current_dir(folder.path())
            .env_clear()
            .envs([("TZ", "UTC"), ("KUBECONFIG", "kubeconfig")])
            .env("HOME", folder.path())
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        let output = child.wait_with_output().unwrap();
        // Escaping keeps bytes that are not UTF-8 apart from U+FFFD.
        let text = |bytes: &[u8]| {
            bytes.utf8_chunks().map(|part| format!("{}{}", part.valid(), part.invalid().escape_ascii())).collect()
        };
        Outcome { status: output.status.code(), stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }
}

pub struct Folder(TempDir);

impl Folder {
    /// Writes the files of a txtar text: each follows a line `-- path --`. `chart/Chart.yaml` may be left out.
    pub fn of(txtar: &str) -> Self {
        let mut files = vec![("chart/Chart.yaml", DEFAULT_CHART.to_owned())];
        let name = |line| str::strip_prefix(line, "-- ")?.strip_suffix(" --\n");
        for line in txtar.split_inclusive('\n').skip_while(|line| name(line).is_none()) {
            match name(line) {
                Some(name) => files.push((name, String::new())),
                None => files.last_mut().unwrap().1.push_str(line),
            }
        }
        let folder = Self(TempDir::new().unwrap());
        files.iter().for_each(|(name, text)| folder.write(name, text.as_bytes()));
        folder
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn write(&self, name: &str, data: &[u8]) {
        let path = self.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, data).unwrap();
    }
}

/// Every file under `folder`, in order.
pub fn files_under(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths.into_iter().flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] }).collect()
}
