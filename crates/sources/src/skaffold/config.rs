//! Files, their documents, and the files that those require.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use chartroom_model::Finding;

use super::field::Field;
use super::files::FileTree;
use super::invocation::Invocation;
use super::node::{self, Node};
use super::profile::{self, Active};
use super::release::{HelmFlags, Reader, Release};
use super::template::Templates;
use crate::place::{Result, error};

const KEYS: &str = "apiVersion kind metadata requires profiles build test manifests deploy portForward \
    resourceSelector verify customActions";
const DEPLOY_KEYS: &str = "helm kubeContext kubectl kustomize kpt docker cloudrun logs statusCheck \
    statusCheckDeadlineSeconds tolerateFailuresUntilDeadline";
const MANIFEST_KEYS: &str = "helm rawYaml remoteManifests kustomize kpt validate output";
/// What Skaffold deploys besides Helm's releases.
const OTHER_TOOLS: [&str; 7] = ["kubectl", "kustomize", "kpt", "docker", "cloudrun", "rawYaml", "remoteManifests"];

/// The longest chain of `requires`. Each link uses the call stack.
const MAX_DEPTH: usize = 100;

/// What a file, and those that it requires, ask for.
pub struct Project {
    /// In the order in which to deploy them.
    pub releases: Vec<Release>,
    /// What the user should know before that.
    pub warnings: Vec<Finding>,
}

/// Reads the file at `path`, and the files that it requires.
pub fn read(files: &dyn FileTree, path: &Path, invocation: &Invocation) -> Result<Project> {
    let project = Project { releases: Vec::new(), warnings: invocation.unsupported_variables() };
    let mut loader = Loader {
        files,
        invocation,
        project,
        profiles: BTreeSet::new(),
        configs: BTreeSet::new(),
        seen: BTreeMap::new(),
    };
    let profiles = invocation.named_profiles();
    let modules = invocation.modules();
    let is_selected = modules.is_empty();
    loader.file(&Wanted { path, configs: &[], profiles: &profiles, is_required: false, is_selected, depth: 0 })?;
    let file = path.display();
    if let Some(name) = profiles.iter().find(|name| !loader.profiles.contains(name.trim_start_matches('-'))) {
        let known = Vec::from_iter(loader.profiles).join(", ");
        let known = if known.is_empty() { "none" } else { &known };
        return Err(error(format!("{file} has no profile {name:?}; it has {known}")));
    }
    if let Some(name) = modules.iter().find(|name| !loader.configs.contains(*name)) {
        return Err(error(format!("{file} has no config named {name:?}, which SKAFFOLD_MODULE asks for")));
    }
    if loader.project.releases.is_empty() {
        return Err(error(format!("{file} has no Helm releases with these profiles")));
    }
    Ok(loader.project)
}

/// A file to read, and how.
#[derive(Clone, Copy)]
struct Wanted<'a> {
    path: &'a Path,
    /// The names of the documents to read, or none for all.
    configs: &'a [String],
    profiles: &'a [String],
    is_required: bool,
    /// Whether its releases count. With `SKAFFOLD_MODULE`, only those of the named configs and what they require do.
    is_selected: bool,
    /// How many `requires` led here.
    depth: usize,
}

struct Loader<'a> {
    files: &'a dyn FileTree,
    invocation: &'a Invocation,
    project: Project,
    /// Every profile that some document has.
    profiles: BTreeSet<String>,
    /// The name of every document that was read.
    configs: BTreeSet<String>,
    /// The profiles that each document was read with, by its file, its position there and whether it was selected.
    seen: BTreeMap<(PathBuf, usize, bool), BTreeSet<String>>,
}

impl Loader<'_> {
    fn file(&mut self, wanted: &Wanted) -> Result<()> {
        let name = wanted.path.display().to_string();
        let unreadable = |cause| error(format!("open {name}: {cause}"));
        let text = self.files.read(wanted.path).map_err(unreadable)?;
        let canonical = self.files.find(wanted.path).map_err(unreadable)?.canonical;
        let mut missing: BTreeSet<_> = wanted.configs.iter().map(String::as_str).collect();
        for (index, document) in node::documents(&name, &text)?.iter().enumerate() {
            let root = Field::root(&name, document);
            let config = root.get("metadata").get("name").text()?;
            missing.remove(config);
            if wanted.configs.is_empty() || wanted.configs.iter().any(|name| name == config) {
                self.configs.insert(config.into());
                let is_selected = wanted.is_selected || self.invocation.modules().iter().any(|name| name == config);
                self.document(&name, document, (&canonical, index), &Wanted { is_selected, ..*wanted })?;
            }
        }
        missing.first().map_or(Ok(()), |config| Err(error(format!("{name} has no config named {config:?}"))))
    }

    fn document(&mut self, file: &str, written: &Node, (path, index): (&Path, usize), wanted: &Wanted) -> Result<()> {
        let root = Field::root(file, written);
        let api_version = root.get("apiVersion").required_text()?;
        if !api_version.starts_with("skaffold/") {
            return Err(root.get("apiVersion").fault("expected one of Skaffold's, such as skaffold/v4beta11"));
        }
        root.check_keys(KEYS, "")?;
        for profile in root.get("profiles").items()? {
            self.profiles.insert(profile.get("name").text()?.into());
        }
        let active = profile::active(&root, wanted.profiles, self.invocation)?;
        let names: BTreeSet<_> = active.iter().map(|profile| profile.name.to_owned()).collect();
        match self.seen.insert((path.into(), index, wanted.is_selected), names.clone()) {
            Some(earlier) if earlier == names => return Ok(()),
            Some(_) => return Err(root.fault("this config is required twice, with different profiles")),
            None => {}
        }
        let mut document = written.clone();
        active.iter().try_for_each(|profile| profile::apply(&mut document, &profile.field, api_version))?;
        profile::flatten_settings(&mut document);
        let root = Field::root(file, &document);
        for required in root.get("requires").items()? {
            self.required(&required, &names, wanted).map_err(|error| error.at([required.place().at]))?;
        }
        if wanted.is_selected { self.releases(&root, &active, wanted) } else { Ok(()) }
    }

    fn required(&mut self, field: &Field, active: &BTreeSet<String>, by: &Wanted) -> Result<()> {
        field.check_keys("path configs activeProfiles", "git googleCloudStorage googleCloudBuildRepoV2")?;
        if by.depth == MAX_DEPTH {
            return Err(field.fault(format!("a chain of requires passed the limit of {MAX_DEPTH} configs")));
        }
        let mut profiles = Vec::new();
        for profile in field.get("activeProfiles").items()? {
            profile.check_keys("name activatedBy", "")?;
            let causes = profile.get("activatedBy").texts()?;
            if causes.is_empty() || causes.iter().any(|cause| active.contains(cause)) {
                profiles.push(profile.get("name").required_text()?.to_owned());
            }
        }
        if self.invocation.propagates_profiles() {
            profiles.extend(self.invocation.named_profiles());
        }
        let written = field.get("path").text()?;
        let mut path = if written.is_empty() { by.path.into() } else { folder_of(by.path).join(written) };
        if self.files.find(&path).is_ok_and(|found| found.is_folder) {
            path.push("skaffold.yaml");
        }
        let configs = field.get("configs").texts()?;
        let is_required = by.is_required || !written.is_empty();
        self.file(&Wanted {
            path: &path,
            configs: &configs,
            profiles: &profiles,
            is_required,
            depth: by.depth + 1,
            ..*by
        })
    }

    fn releases(&mut self, root: &Field, active: &[Active], wanted: &Wanted) -> Result<()> {
        let deploy = root.get("deploy");
        let manifests = root.get("manifests");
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
        if !self.invocation.images.is_empty() {
            root.get("resourceSelector").check_keys("", "allow deny")?;
        } else if root.get("build").get("artifacts").is_set() {
            self.warn(
                &root.get("build").get("artifacts"),
                "nothing is built; pass --build-artifacts to use new images",
            );
        }
        let mut reader = Reader {
            templates: Templates::new(self.invocation),
            invocation: self.invocation,
            files: self.files,
            folder: folder_of(wanted.path),
            is_required: wanted.is_required,
            kube_context: kube_context(&deploy.get("kubeContext"), active, self.invocation)?,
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
        self.project.warnings.push(field.warning(warning));
    }
}

fn folder_of(file: &Path) -> &Path {
    file.parent().unwrap_or(Path::new(""))
}

fn name_of<'a>(release: &Field<'a>) -> &'a str {
    release.get("name").text().unwrap_or_default()
}

fn kube_context<'a>(field: &Field<'a>, active: &[Active], invocation: &Invocation) -> Result<&'a str> {
    let context = if invocation.is_context_named { "" } else { field.text()? };
    match active.iter().find(|profile| profile.needs_context) {
        Some(Active { name, .. }) if !context.is_empty() && context != invocation.kube_context => {
            Err(field
                .fault(format!("profile {name:?} is on because of another context, {:?}", invocation.kube_context)))
        }
        _ => Ok(context),
    }
}

/// As written, except that each release comes after those that it depends on.
fn in_order(mut waiting: Vec<Field>) -> Result<Vec<Field>> {
    let mut ordered = Vec::new();
    let mut done = BTreeSet::new();
    while !waiting.is_empty() {
        let mut ready = Vec::new();
        let mut blocked = Vec::new();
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
