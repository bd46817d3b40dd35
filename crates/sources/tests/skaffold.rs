//! What each kind of `skaffold.yaml` means. The expected flags follow Skaffold's documentation and its Helm deployer.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use chartroom_model::Finding;
use chartroom_sources::skaffold::{Images, Invocation, Project, Release, env_file, read};
use chartroom_template::{SeededHost, Timestamp};

const BUILDS: &str = r#"{"builds": [
    {"imageName": "my-app", "tag": "reg.test:5000/team/my-app:v1@sha256:abc"},
    {"imageName": "reg.test/job", "tag": "reg.test/job:123"}]}"#;

fn tree(files: &[(&str, &str)]) -> BTreeMap<PathBuf, Vec<u8>> {
    files.iter().map(|&(path, text)| (path.into(), text.into())).collect()
}

fn printed(finding: &Finding) -> String {
    finding.at.iter().rev().map(|at| format!("{at}: ")).collect::<String>() + &finding.message
}

/// Reads `text` as `skaffold.yaml`, beside `other/skaffold.yaml`. Each of `words` is a profile or `VARIABLE=value`.
fn project(text: &str, other: &str, words: &[&str]) -> Result<Project, String> {
    let files = tree(&[("skaffold.yaml", text), ("other/skaffold.yaml", other), ("a.yaml", ""), ("other/b.yaml", "")]);
    let variables = words.iter().chain(&["STAGE=prod-eu"]).filter_map(|word| word.split_once('='));
    let invocation = Invocation {
        profiles: words.iter().filter(|word| !word.contains('=')).map(|name| name.to_string()).collect(),
        environment: variables.map(|(name, value)| (name.into(), value.into())).collect(),
        home: None,
        kube_context: "kind-dev".into(),
        is_context_named: false,
        images: Images::parse("builds.json", BUILDS.as_bytes()).unwrap(),
        host: SeededHost::new([0; 32], Timestamp::default()),
    };
    read(&files, Path::new("skaffold.yaml"), &invocation).map_err(|error| printed(&error))
}

/// A file of schema `version` whose one release starts on line 6.
fn with_release(version: &str, release: &str) -> String {
    let release = release.replace('\n', "\n      ");
    format!("apiVersion: skaffold/{version}\nkind: Config\ndeploy:\n  helm:\n    releases:\n    - {release}\n")
}

fn release(version: &str, release: &str) -> Release {
    project(&with_release(version, release), "", &[]).unwrap().releases.remove(0)
}

fn flags(release: &Release) -> Vec<String> {
    release.settings.iter().map(|setting| format!("{} {}", setting.kind.flag(), setting.text)).collect()
}

fn summary(text: &str, other: &str, profiles: &[&str]) -> String {
    let releases = project(text, other, profiles).unwrap().releases;
    let line =
        |it: &Release| [vec![it.name.clone(), it.chart.clone(), it.version.clone()], flags(it)].concat().join(" ");
    releases.iter().map(|it| line(it).split_whitespace().collect::<Vec<_>>().join(" ")).collect::<Vec<_>>().join("; ")
}

#[test]
fn old_and_current_schemas_name_remote_charts() {
    let old = release("v1", "name: db\nchartPath: stable/redis\nremote: true\nversion: 1.10");
    assert_eq!(
        (&*old.chart, old.builds_dependencies, &*old.version, old.upgrade_on_change),
        ("stable/redis", false, "1.10", None)
    );
    let new = release("v4beta11", "name: db-{{.STAGE}}\nremoteChart: redis\nrepo: https://a.test\nupgradeOnChange: no");
    assert_eq!((&*new.name, &*new.repo, new.upgrade_on_change), ("db-prod-eu", "https://a.test", Some(false)));
    assert!(!new.builds_dependencies && release("v3", "name: a\nchartPath: a").builds_dependencies);
}

#[test]
fn values_reach_helm_in_skaffolds_order_and_spelling() {
    let text = "name: a\nchartPath: a\nvaluesFiles: [a.yaml]\noverrides: {on: yes, big: 12345678901234567890e0, n: 7}\n\
        setValueTemplates: {'{{.STAGE}}.tag': '{{.IMAGE_TAG2}}@{{.IMAGE_DIGEST2}}', b: '{{.IMAGE_REPO_my_app}}', \
        c: '{{.UNSET | default \"x\" | upper}}'}\n\
        setFiles: {cert: a.yaml}\nsetValues: {z: {list: [a, {k: yes}]}, size: 10000000, tag: 1.10, raw: '{{.STAGE}}'}";
    let found = release("v4beta11", text);
    let expected = "--set raw={{.STAGE}} --set size=10000000 --set tag=1.1 --set z.list[0]=a --set z.list[1].k=yes \
        --set-file cert=a.yaml --set b=reg.test:5000/team/my-app --set c=X --set prod-eu.tag=123";
    assert_eq!(flags(&found).join(" "), expected);
    assert_eq!(found.values_files, ["a.yaml"]);
    let overrides = String::from_utf8(found.overrides.unwrap().content.bytes().to_vec()).unwrap();
    assert!(overrides.contains("\"on\": \"yes\"") && overrides.contains("\"n\": 7"), "{overrides}");
    let warnings = project(&with_release("v3", text), "", &[]).unwrap().warnings;
    assert!(matches!(&warnings[..], [only] if only.message.contains("setValues.tag: Skaffold reads this as a number")));
}

#[test]
fn old_schemas_set_images_by_strategy() {
    let set = |rest: &str| flags(&release("v2beta29", &format!("name: a\nchartPath: a\n{rest}"))).join(" ");
    assert_eq!(set("values: {image: reg.test/job}"), "--set-string image=reg.test/job:123");
    assert_eq!(
        set("artifactOverrides: {web: {image: my-app}}\nimageStrategy: {helm: {}}"),
        "--set-string web.image.repository=reg.test:5000/team/my-app --set-string web.image.tag=v1@sha256:abc"
    );
    assert_eq!(
        set("artifactOverrides: {i: reg.test/job}\nimageStrategy: {helm: {explicitRegistry: true}}"),
        "--set-string i.registry=reg.test --set-string i.repository=job --set-string i.tag=123"
    );
}

const PROFILES: &str = "
apiVersion: skaffold/v4beta11
.shared: &shared {remoteChart: c, version: '1'}
deploy:
  helm:
    releases:
    - {<<: *shared, name: a, setValues: {image: {tag: x}}}
profiles:
- name: auto
  activation: [{command: dev}, {env: STAGE=^prod, kubeContext: '!minikube'}]
  patches: [{path: /deploy/helm/releases/0/version, value: '2'}, {op: remove, path: /build/absent}]
- name: never
  requiresAllActivations: true
  activation: [{env: STAGE=prod}, {env: STAGE=}]
  deploy: {helm: {releases: [{name: unsupported, packaged: {version: '1'}}]}}
- name: whole
  deploy: {helm: {releases: [{name: b, remoteChart: d}]}}
- name: patched
  patches:
  - {op: copy, from: /deploy/helm/releases/0, path: /deploy/helm/releases/-}
  - {path: /deploy/helm/releases/1/name, value: z}
  - {path: /deploy/helm/releases/name=z/setValues/image.tag, value: y}
  - {op: move, from: /deploy/helm/releases/0/setValues, path: /deploy/helm/releases/0/setValueTemplates}
  - {op: add, path: /deploy/helm/releases/0/dependsOn, value: [z]}
";

#[test]
fn profiles_turn_on_replace_and_patch() {
    assert_eq!(summary(PROFILES, "", &[]), "a c 2 --set image.tag=x");
    assert_eq!(summary(PROFILES, "", &["-auto"]), "a c 1 --set image.tag=x");
    assert_eq!(summary(PROFILES, "", &["whole"]), "b d");
    assert_eq!(summary(PROFILES, "", &["patched"]), "z c 2 --set image.tag=y; a c 2 --set image.tag=x");
    let fault = |profiles| project(PROFILES, "", profiles).err().unwrap();
    assert!(
        fault(&["whole", "patched"]).starts_with("skaffold.yaml:22: profiles[3].patches[2].path: there is nothing")
    );
    assert!(fault(&["never"]).starts_with("skaffold.yaml:15: deploy.helm.releases[0].packaged: "));
    assert_eq!(fault(&["prod"]), "skaffold.yaml has no profile \"prod\"; it has auto, never, patched, whole");
}

#[test]
fn documents_and_required_files_come_in_order_and_once() {
    let main = "apiVersion: skaffold/v3\nrequires: [{configs: [second]}, {path: other, activeProfiles: [{name: big}]}]\n\
        deploy: {helm: {}}\nmanifests: {helm: {releases: [{name: first, remoteChart: c}]}}\n---\n\
        apiVersion: skaffold/v3\nmetadata: {name: second}\ndeploy: {helm: {releases: [{name: second, remoteChart: c}]}}\n---\n";
    let other = "apiVersion: skaffold/v3\nrequires: [{path: ..}]\n\
        profiles: [{name: big, deploy: {helm: {releases: [{name: far, chartPath: chart, setFiles: {f: b.yaml}}]}}}]";
    let expected = "second c; far other/chart --set-file f=other/b.yaml; first c";
    assert_eq!(summary(main, other, &[]), expected);
    assert_eq!(summary(&format!("\u{feff}\r\n{}", main.replace('\n', "\r\n")), other, &[]), expected);
    assert_eq!(summary(&main.replace('\n', "\r"), other, &[]), expected);
    let broken = project(&main.replace('\n', "\r"), "apiVersion: skaffold/v3\rdeplyo: {}", &[]).err().unwrap();
    assert!(broken.starts_with("skaffold.yaml:2: other/skaffold.yaml:2: deplyo: unknown key"), "{broken}");
}

#[test]
fn variables_stand_for_skaffolds_flags() {
    let plain = "a c 1 --set image.tag=x";
    assert_eq!(summary(PROFILES, "", &["SKAFFOLD_PROFILE_AUTO_ACTIVATION=false"]), plain);
    assert_eq!(summary(PROFILES, "", &["SKAFFOLD_PROFILE=-auto"]), plain);
    assert_eq!(summary(PROFILES, "", &["SKAFFOLD_PROFILE=whole", "-auto"]), "b d");

    let config = |name: &str, rest: &str| {
        let deploy = format!("deploy: {{helm: {{releases: [{{name: {name}, namespace: own, remoteChart: c}}]}}}}");
        format!("---\napiVersion: skaffold/v3\nmetadata: {{name: {name}}}\n{deploy}\n{rest}\n")
    };
    let main = config("top", "requires: [{path: other}]\nprofiles: [{name: new}]");
    let profile = "profiles: [{name: new, patches: [{op: add, path: /deploy/helm/releases/0/version, value: '2'}]}]";
    let other = config("db", profile) + &config("web", "requires: [{configs: [db]}]") + &config("job", "");
    assert_eq!(summary(&main, &other, &["SKAFFOLD_MODULE=web"]), "db c; web c");
    assert_eq!(summary(&main, &other, &["SKAFFOLD_MODULE=db", "new"]), "db c 2");
    assert_eq!(summary(&main, &other, &["SKAFFOLD_MODULE=db", "new", "SKAFFOLD_PROPAGATE_PROFILES=0"]), "db c");
    assert!(project(&main, &other, &["SKAFFOLD_MODULE=ui"]).err().unwrap().contains("no config named \"ui\""));

    let namespace = |variable| project(&main, &other, &[variable]).unwrap().releases.remove(0).namespace;
    let variables = ["SKAFFOLD_NAMESPACE=", "SKAFFOLD_NAMESPACE=shop", "SKAFFOLD_DEPLOY_NAMESPACE=old"];
    assert_eq!(variables.map(namespace), ["own", "shop", "old"]);
    let warnings = |variable| project(&main, &other, &[variable]).unwrap().warnings.len();
    let variables =
        ["SKAFFOLD_TAG=v2", "SKAFFOLD_DEFAULT_REPO=far.test", "SKAFFOLD_DEFAULT_REPO=reg.test", "SKAFFOLD_FORCE=false"];
    assert_eq!(variables.map(warnings), [1, 1, 0, 0]);

    let mut images = Images::parse("builds.json", BUILDS.as_bytes()).unwrap();
    images.add_listed("my-app=other:v9,web=reg.test/web:v2,reg.test/db:v3");
    let tags: Vec<_> = images.by_repository().into_values().collect();
    assert_eq!(
        tags,
        ["reg.test:5000/team/my-app:v1@sha256:abc", "reg.test/db:v3", "reg.test/job:123", "reg.test/web:v2"]
    );
}

#[test]
fn the_env_file_is_read_as_godotenv_reads_it() {
    let read = |text: &str| env_file(&tree(&[("skaffold.env", text)])).map_err(|error| printed(&error));
    let text =
        "# ours\nexport A=two words # why\nB: ${A}/$NONE/\\$A\n\nC='$A\\n' # kept\nD=\"$A\\n\\\"b\nc\"\nE=\nF=a#b\\c";
    let expected = ["two words", "two words//$A", "$A\\n", "two words\n\"b\nc", "", "a#b\\c"];
    for text in [text, &format!("\u{feff}{}", text.replace('\n', "\r\n"))] {
        assert_eq!(read(text).unwrap().into_values().collect::<Vec<_>>(), expected);
    }
    assert!(env_file(&tree(&[])).unwrap().is_empty());
    assert!(read("A=1\nB=\"open\n").unwrap_err().starts_with("skaffold.env:2: expected NAME=VALUE"));
    assert!(read(&format!("A=a\n{}", "A=$A$A\n".repeat(40))).unwrap_err().contains("limit of 2 MiB"));
}

#[test]
fn each_fault_has_its_line_and_key() {
    for (line, fault) in [
        ("useHelmSecrets: true", "useHelmSecrets: chartroom sync does not support this key"),
        ("setvalues: {}", "setvalues: unknown key"),
        ("wait: soon", "wait: expected true or false"),
        ("valuesFiles: a.yaml", "valuesFiles: expected a list"),
        ("valuesFiles: [absent.yaml]", "valuesFiles[0]: open absent.yaml"),
        ("valuesFiles: ['gs://a/b']", "valuesFiles[0]: chartroom sync does not support gs://"),
        ("setValues: {a: {b: }}", "setValues.a.b: has no value"),
        ("setValueTemplates: {a: '{{.STAGE}}{{.UNSET}}'}", "setValueTemplates.a: UNSET is not set"),
        ("version: '{{cmd \"date\"}}'", "version: function \"cmd\" not defined"),
        ("artifactOverrides: {image: unbuilt}", "artifactOverrides.image: no build of unbuilt"),
        ("dependsOn: [a]", "dependsOn: names a release"),
    ] {
        let text = with_release("v3", &format!("name: a\nchartPath: a\n{line}\nrecreatePods: false"));
        let found = project(&text, "", &[]).err().expect(line);
        assert!(found.starts_with(&format!("skaffold.yaml:8: deploy.helm.releases[0].{fault}")), "{found}");
    }
    let bomb: String = (1..40).map(|n| format!(".a{n}: &a{n} [*a{0}, *a{0}]\n", n - 1)).collect();
    for (rest, fault) in [
        (
            "    hooks: {before: [{host: {command: [a]}}]}",
            "skaffold.yaml:8: deploy.helm.hooks: chartroom sync does not",
        ),
        ("requires: [{git: {repo: a}}]", "requires[0].git: chartroom sync does not"),
        ("kind: Config", "skaffold.yaml:8: kind: the key is repeated from line 2"),
        (&format!(".a0: &a0 x\n{bomb}"), "too large"),
    ] {
        let found = project(&(with_release("v3", "name: a\nchartPath: a") + rest), "", &[]).err().expect(rest);
        assert!(found.contains(fault), "{found}");
    }
}
