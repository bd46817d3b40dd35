//! What a review needs from outside its files: charts, kustomize and git.

use std::path::PathBuf;
use std::process::Command;
use std::sync::Arc;
use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};
use chartroom_remote::{Client, Reference};
use chartroom_sources::repository::{BuildFiles, Memo, Outside, RemoteChart, Revision};

use super::git::Repository;

pub struct LocalTools {
    repository: Repository,
    remotes: Vec<String>,
    /// The archives of `--charts`, by their names without `.tgz`.
    archives: Vec<(String, PathBuf)>,
    client: Client,
    is_offline: bool,
    indexes: Memo<String, Result<Arc<Vec<u8>>, String>>,
}

impl LocalTools {
    pub fn new(repository: Repository, folders: &[PathBuf], client: Client, is_offline: bool) -> Result<Self> {
        let mut archives = Vec::new();
        for folder in folders {
            for entry in fs::read_dir(folder).with_context(|| format!("open {}", folder.display()))? {
                let entry = entry?;
                archives.extend(
                    entry.file_name().to_string_lossy().strip_suffix(".tgz").map(|it| (it.into(), entry.path())),
                );
            }
        }
        Ok(Self { remotes: repository.remotes()?, repository, archives, client, is_offline, indexes: Memo::default() })
    }

    fn archive(&self, chart: &RemoteChart) -> Result<Vec<u8>> {
        if let Some(path) = chart.among(&self.archives, self.client.helm) {
            return fs::read(path).with_context(|| format!("open {}", path.display()));
        }
        ensure!(!self.is_offline, "it is not in a --charts folder, and --offline allows no download");
        let RemoteChart { repository, name, version, digest } = chart;
        let (address, version) = match repository.strip_prefix('@') {
            Some(alias) => (format!("{alias}/{name}"), &**version),
            None if repository.is_empty() && name.contains("://") => (name.clone(), ""),
            None if repository.is_empty() => bail!("the source that it names is not declared in the repository"),
            None if !repository.starts_with("oci://") => {
                let fetch = || self.client.index(repository).map(Arc::new).map_err(|error| format!("{error:#}"));
                let index = self.indexes.get(repository.clone(), fetch).map_err(anyhow::Error::msg)?;
                return Ok(self.client.chart_in(repository, &index, name, version)?.data);
            }
            None if digest.is_empty() => (format!("{repository}/{name}"), &**version),
            None => (format!("{repository}/{name}@{digest}"), ""),
        };
        Ok(self.client.chart(Reference { chart: &address, repo: "", version })?.data)
    }
}

impl Outside for LocalTools {
    fn chart(&self, chart: &RemoteChart) -> Result<Vec<u8>, String> {
        self.archive(chart).map_err(|error| format!("{error:#}"))
    }

    fn kustomize(&self, files: &BuildFiles, folder: &str) -> Result<Vec<u8>, String> {
        kustomize(files, folder).map_err(|error| format!("{error:#}"))
    }

    fn revision(&self, name: &str) -> Revision {
        self.repository.revision(name)
    }

    fn remotes(&self) -> &[String] {
        &self.remotes
    }
}

/// Builds in a temporary copy, with no plugins, and with no environment for a generator to read.
fn kustomize(files: &BuildFiles, folder: &str) -> Result<Vec<u8>> {
    let installed = [("kustomize", "build"), ("kubectl", "kustomize")].into_iter().find_map(|(name, verb)| {
        let paths = env::split_paths(&env::var_os("PATH")?).filter(|folder| folder.is_absolute()).collect::<Vec<_>>();
        let name = format!("{name}{}", env::consts::EXE_SUFFIX);
        Some((paths.iter().map(|folder| folder.join(&name)).find(|path| path.is_file())?, verb))
    });
    let (program, verb) = installed.context("install kustomize or kubectl, since neither is on the PATH")?;
    let scratch = tempfile::tempdir()?;
    let root = scratch.path().canonicalize()?;
    for (path, data) in files {
        let path = root.join(path);
        fs::create_dir_all(path.parent().unwrap_or(&root))?;
        fs::write(path, data)?;
    }
    let mut command = Command::new(&program);
    command.args([verb, "--load-restrictor", "LoadRestrictionsNone", "."]).current_dir(root.join(folder)).env_clear();
    // A version manager's shim needs these to find the program.
    command
        .envs(["PATH", "HOME", "SYSTEMROOT", "KUBECONFIG"].iter().filter_map(|name| Some((name, env::var_os(name)?))));
    let output = command.output().with_context(|| format!("cannot run {}", program.display()))?;
    if !output.status.success() {
        let complaint = String::from_utf8_lossy(&output.stderr).replace(&format!("{}/", root.display()), "");
        bail!("{}", without_quotations(&complaint));
    }
    Ok(output.stdout)
}

/// kustomize's complaint on one line, less the patches and objects that it quotes, which may hold secrets.
fn without_quotations(complaint: &str) -> String {
    let text = complaint.lines().filter(|line| !line.starts_with('#')).collect::<Vec<_>>().join(" ");
    let text = match text.split_once(" with config: `") {
        Some((before, rest)) => format!("{before}: {}", rest.split_once("`: ").unwrap_or_default().1),
        None => text,
    };
    // kustomize takes a patch that starts with a bracket for JSON, and so does Flux.
    if text.contains("unable to parse SM or JSON patch from [patch: \"[") {
        return "a patch that starts with `[` must be JSON, with its keys in quotes; in YAML, start each step with `- `".into();
    }
    let end = [" from [", " [patch", "{", "map["].iter().filter_map(|start| text.find(start)).min();
    text[..end.unwrap_or(text.len())].trim_start_matches("Error: ").trim_start_matches("error: ").trim_end().into()
}
