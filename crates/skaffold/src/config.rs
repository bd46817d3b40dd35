//! Files, their documents, and the files that those require.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use crate::field::Field;
use crate::profile::{self, Active};
use crate::release::{HelmFlags, Reader};
use crate::template::Templates;
use crate::tree::{self, Node};
use crate::{Project, Surroundings};

const KEYS: &str = "apiVersion kind metadata requires profiles build test manifests deploy portForward \
    resourceSelector verify customActions";
const DEPLOY_KEYS: &str = "helm kubeContext kubectl kustomize kpt docker cloudrun logs statusCheck \
    statusCheckDeadlineSeconds tolerateFailuresUntilDeadline";
const MANIFEST_KEYS: &str = "helm rawYaml remoteManifests kustomize kpt validate output";
/// What Skaffold deploys besides Helm's releases.
const OTHER_TOOLS: [&str; 7] = ["kubectl", "kustomize", "kpt", "docker", "cloudrun", "rawYaml", "remoteManifests"];

/// Reads the file at `path`, and the files that it requires.
pub fn read(path: &Path, around: &Surroundings) -> Result<Project> {
    let mut loader = Loader { around, project: Project::default(), profiles: BTreeSet::new(), seen: BTreeMap::new() };
    loader.file(&Wanted { path, configs: &[], profiles: &around.profiles, is_required: false })?;
    if let Some(name) = around.profiles.iter().find(|name| !loader.profiles.contains(name.trim_start_matches('-'))) {
        let known = Vec::from_iter(loader.profiles).join(", ");
        bail!("{} has no profile {name:?}; it has {}", path.display(), if known.is_empty() { "none" } else { &known });
    }
    ensure!(!loader.project.releases.is_empty(), "{} has no Helm releases with these profiles", path.display());
    Ok(loader.project)
}

struct Wanted<'a> {
    path: &'a Path,
    /// The names of the documents to read, or none for all.
    configs: &'a [String],
    profiles: &'a [String],
    is_required: bool,
}

struct Loader<'a> {
    around: &'a Surroundings,
    project: Project,
    /// Every profile that some document has.
    profiles: BTreeSet<String>,
    /// The profiles that each document was read with, by its file and line.
    seen: BTreeMap<(PathBuf, usize), BTreeSet<String>>,
}

impl Loader<'_> {
    fn file(&mut self, wanted: &Wanted) -> Result<()> {
        let name = wanted.path.display().to_string();
        let text = fs::read(wanted.path).with_context(|| format!("open {name}"))?;
        let mut missing: BTreeSet<_> = wanted.configs.iter().map(String::as_str).collect();
        for document in &tree::documents(&name, &text)? {
            let root = Field::root(&name, document);
            let config = root.get("metadata").get("name").text()?;
            missing.retain(|name| *name != config);
            if wanted.configs.is_empty() || wanted.configs.iter().any(|name| name == config) {
                self.document(&name, document, wanted)?;
            }
        }
        missing.first().map_or(Ok(()), |config| bail!("{name} has no config named {config:?}"))
    }

    fn document(&mut self, file: &str, written: &Node, wanted: &Wanted) -> Result<()> {
        let root = Field::root(file, written);
        let api_version = root.get("apiVersion").required_text()?;
        if !api_version.starts_with("skaffold/") {
            return Err(root.get("apiVersion").fault("expected one of Skaffold's, such as skaffold/v4beta11"));
        }
        root.check_keys(KEYS, "")?;
        for profile in root.get("profiles").items()? {
            self.profiles.insert(profile.get("name").text()?.into());
        }
        let active = profile::active(&root, wanted.profiles, self.around)?;
        let names: BTreeSet<_> = active.iter().map(|profile| profile.name.to_owned()).collect();
        match self.seen.insert((wanted.path.canonicalize()?, written.line), names.clone()) {
            Some(earlier) if earlier == names => return Ok(()),
            Some(_) => return Err(root.fault("this config is required twice, with different profiles")),
            None => {}
        }
        let mut document = written.clone();
        active.iter().try_for_each(|profile| profile::apply(&mut document, &profile.field, api_version))?;
        profile::flatten_settings(&mut document);
        let root = Field::root(file, &document);
        for required in root.get("requires").items()? {
            self.required(&required, &names, wanted).with_context(|| required.place())?;
        }
        self.releases(&root, &active, wanted)
    }

    fn required(&mut self, field: &Field, active: &BTreeSet<String>, by: &Wanted) -> Result<()> {
        field.check_keys("path configs activeProfiles", "git googleCloudStorage googleCloudBuildRepoV2")?;
        let mut profiles = Vec::new();
        for profile in field.get("activeProfiles").items()? {
            profile.check_keys("name activatedBy", "")?;
            let causes = profile.get("activatedBy").texts()?;
            if causes.is_empty() || causes.iter().any(|cause| active.contains(cause)) {
                profiles.push(profile.get("name").required_text()?.to_owned());
            }
        }
        profiles.extend(self.around.profiles.iter().cloned());
        let written = field.get("path").text()?;
        let mut path = if written.is_empty() { by.path.into() } else { folder_of(by.path).join(written) };
        if path.is_dir() {
            path.push("skaffold.yaml");
        }
        let (configs, is_required) = (field.get("configs").texts()?, by.is_required || !written.is_empty());
        self.file(&Wanted { path: &path, configs: &configs, profiles: &profiles, is_required })
    }

    fn releases(&mut self, root: &Field, active: &[Active], wanted: &Wanted) -> Result<()> {
        let (deploy, manifests) = (root.get("deploy"), root.get("manifests"));
        let others = [&deploy, &manifests].into_iter().flat_map(|section| OTHER_TOOLS.map(|key| section.get(key)));
        for other in others.filter(Field::is_set) {
            self.warn(&other, "this is not a Helm release, so it is not deployed");
        }
        deploy.check_keys(DEPLOY_KEYS, "")?;
        deploy.get("helm").check_keys("releases flags concurrency", "hooks")?;
        manifests.get("helm").check_keys("releases flags", "")?;
        let helm = self.helm_section(&deploy.get("helm"), &manifests.get("helm"))?;
        let fields = in_order(helm.get("releases").items()?)?;
        if fields.is_empty() {
            return manifests.check_keys(&format!("{MANIFEST_KEYS} transform hooks"), "");
        }
        manifests.check_keys(MANIFEST_KEYS, "transform hooks")?;
        if !self.around.images.is_empty() {
            root.get("resourceSelector").check_keys("", "allow deny")?;
        } else if root.get("build").get("artifacts").is_set() {
            self.warn(
                &root.get("build").get("artifacts"),
                "nothing is built; pass --build-artifacts to use new images",
            );
        }
        let mut reader = Reader {
            templates: Templates::new(self.around),
            images: &self.around.images,
            folder: folder_of(wanted.path),
            is_required: wanted.is_required,
            kube_context: kube_context(&deploy.get("kubeContext"), active, self.around)?,
            flags: HelmFlags::read(&helm.get("flags"))?,
            warnings: &mut self.project.warnings,
        };
        for field in &fields {
            self.project.releases.push(reader.release(field)?);
        }
        Ok(())
    }

    /// Where a file has both, Skaffold deploys the releases of `manifests.helm`.
    fn helm_section<'a>(&mut self, deployed: &Field<'a>, rendered: &Field<'a>) -> Result<Field<'a>> {
        if rendered.node.is_none() {
            return Ok(deployed.clone());
        }
        let kept = rendered.get("releases").items()?;
        for release in deployed.get("releases").items()? {
            if !kept.iter().any(|other| name_of(other) == name_of(&release)) {
                self.warn(&release, "as in Skaffold, this is not deployed, since manifests.helm takes its place");
            }
        }
        if deployed.node.is_none() && !kept.is_empty() {
            self.warn(rendered, "with no deploy.helm, Skaffold applies these with kubectl; here they become releases");
        }
        Ok(rendered.clone())
    }

    fn warn(&mut self, field: &Field, warning: &str) {
        self.project.warnings.push(field.fault(warning).to_string());
    }
}

fn folder_of(file: &Path) -> &Path {
    file.parent().unwrap_or(Path::new(""))
}

fn name_of<'a>(release: &Field<'a>) -> &'a str {
    release.get("name").text().unwrap_or_default()
}

fn kube_context<'a>(field: &Field<'a>, active: &[Active], around: &Surroundings) -> Result<&'a str> {
    let context = if around.is_context_named { "" } else { field.text()? };
    match active.iter().find(|profile| profile.needs_context) {
        Some(Active { name, .. }) if !context.is_empty() && context != around.kube_context => {
            Err(field.fault(format!("profile {name:?} is on because of another context, {:?}", around.kube_context)))
        }
        _ => Ok(context),
    }
}

/// As written, except that each release comes after those that it depends on.
fn in_order(mut waiting: Vec<Field>) -> Result<Vec<Field>> {
    let (mut ordered, mut done) = (Vec::new(), BTreeSet::new());
    while !waiting.is_empty() {
        let (mut ready, mut blocked) = (Vec::new(), Vec::new());
        for release in waiting {
            let is_ready = release.get("dependsOn").texts()?.iter().all(|name| done.contains(name.as_str()));
            if is_ready { &mut ready } else { &mut blocked }.push(release);
        }
        if ready.is_empty() {
            return Err(blocked[0]
                .get("dependsOn")
                .fault("names a release that is missing, or that waits for this one"));
        }
        done.extend(ready.iter().map(name_of));
        ordered.extend(ready);
        waiting = blocked;
    }
    Ok(ordered)
}
