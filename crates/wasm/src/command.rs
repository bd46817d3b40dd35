//! Reads a pasted `helm install`, `helm upgrade` or `helm template` line, with any `helm repo add` lines before it.

use chartroom_model::{SetKind, Setting, Strategy};
use chartroom_protocol::HelmCommand;

/// A word `helm` starts another command only before one of these, since it may also be a release's name.
const COMMANDS: [&str; 9] =
    ["install", "upgrade", "template", "repo", "search", "dependency", "list", "status", "test"];

/// Helm's flags that take the next word, besides the `--set*` flags, and their short forms.
const WITH_ARGUMENT: &str = "api-versions burst-limit ca-file cert-file color colour content-cache description \
    history-max key-file keyring kube-apiserver kube-as-group kube-as-user kube-ca-file kube-context \
    kube-tls-server-name kube-token kube-version kubeconfig labels name-template namespace output output-dir password \
    post-renderer post-renderer-args qps registry-config repo repository-cache repository-config show-only timeout \
    username values version";
const SHORT_FORMS: [(char, &str); 8] = [
    ('a', "api-versions"),
    ('f', "values"),
    ('g', "generate-name"),
    ('i', "install"),
    ('l', "labels"),
    ('n', "namespace"),
    ('o', "output"),
    ('s', "show-only"),
];

/// The flags that change nothing of what the page shows, and so go without a remark.
const IMMATERIAL: &str = "atomic burst-limit ca-file cert-file cleanup-on-fail color colour content-cache \
    create-namespace debug dependency-update description disable-openapi-validation dry-run hide-notes hide-secret \
    history-max include-crds insecure-skip-tls-verify key-file keyring kube-apiserver kube-as-group kube-as-user \
    kube-ca-file kube-context kube-insecure-skip-tls-verify kube-tls-server-name kube-token kubeconfig labels output \
    output-dir pass-credentials qps registry-config release-name replace repository-cache repository-config \
    rollback-on-failure timeout validate wait wait-for-jobs";

fn is_among(names: &str, name: &str) -> bool {
    names.split(' ').any(|known| known == name)
}

fn set_kind(name: &str) -> Option<SetKind> {
    SetKind::ALL.into_iter().find(|kind| kind.flag()[2..] == *name)
}

/// One command's words after `helm`.
#[derive(Default)]
struct Words {
    /// The subcommand and its arguments.
    plain: Vec<String>,
    /// Long names, each with its argument. A switch has `true`.
    flags: Vec<(String, String)>,
}

impl Words {
    /// Reads up to a pipe or the like. A field has no line breaks, so a word too many also begins another command.
    fn read(words: Vec<String>) -> Result<Self, String> {
        let mut read = Self::default();
        // A backslash before a line break has become an escaped space.
        let words = words.iter().map(|word| if word.starts_with(' ') { word.trim_start() } else { word });
        let mut words = words.filter(|word| !matches!(*word, "`" | "^"));
        while let Some(word) = words.next() {
            let most = if read.plain.first().is_some_and(|first| first == "repo") { 4 } else { 3 };
            let (name, given) = match word.strip_prefix('-') {
                _ if word.is_empty() => continue,
                None if word.starts_with(['|', '&', ';', '>', '<']) || word.starts_with("2>") => break,
                None if read.plain.len() == most => break,
                None => {
                    read.plain.push(word.into());
                    continue;
                }
                Some(rest) => long_form(rest),
            };
            let argument = match given {
                Some(given) => given,
                None if set_kind(&name).is_some() || is_among(WITH_ARGUMENT, &name) => {
                    words.next().ok_or_else(|| format!("flag needs an argument: {word}"))?
                }
                // It is a switch of `install`, and takes a word in `upgrade`.
                None if name == "server-side" && read.plain.first().is_some_and(|first| first == "upgrade") => {
                    words.next().unwrap_or_default()
                }
                None => "true",
            };
            read.flags.push((name, argument.into()));
        }
        Ok(read)
    }

    fn is_on(&self, name: &str) -> bool {
        self.flags.iter().rfind(|(own, _)| own == name).is_some_and(|(_, argument)| is_true(argument))
    }
}

fn is_true(argument: &str) -> bool {
    matches!(argument, "1" | "t" | "T" | "true" | "TRUE" | "True")
}

/// A flag's long name and the argument that is joined to it. `flag` lacks its first dash.
fn long_form(flag: &str) -> (String, Option<&str>) {
    if let Some(long) = flag.strip_prefix('-') {
        return long.split_once('=').map_or((long.into(), None), |(name, argument)| (name.into(), Some(argument)));
    }
    let known = SHORT_FORMS.iter().find_map(|(letter, name)| Some((*name, flag.strip_prefix(*letter)?)));
    let Some((name, rest)) = known else { return (flag.chars().take(1).collect(), None) };
    (name.into(), Some(rest.strip_prefix('=').unwrap_or(rest)).filter(|rest| !rest.is_empty()))
}

/// The words of each `helm` command in `text`.
fn commands(text: &str) -> Result<Vec<Words>, String> {
    let text = text.replace("\\\r\n", " ").replace("\\\n", " ").replace("\\  ", " ").replace("\\ -", " -");
    let starts_word = |at: &usize| text[..*at].chars().next_back().is_none_or(|it| " \t\n;&/".contains(it));
    let mut starts = text.match_indices("helm ").map(|(at, _)| at).filter(starts_word);
    let Some(mut start) = starts.next() else { return Ok(Vec::new()) };
    let split = |start: usize, end: usize| {
        shell_words::split(text[start + "helm ".len()..end].trim_end().trim_end_matches([';', '&']))
    };
    let mut found = Vec::new();
    for next in starts {
        let is_command = text[next..].split_whitespace().nth(1).is_some_and(|word| COMMANDS.contains(&word));
        // Within quotes, the command before it would not split.
        if is_command && let Ok(words) = split(start, next) {
            found.push(Words::read(words)?);
            start = next;
        }
    }
    found.push(Words::read(split(start, text.len()).map_err(|error| error.to_string())?)?);
    Ok(found)
}

/// Notes one flag in `command`, and tells whether it is accounted for.
fn take_flag(command: &mut HelmCommand, name: &str, argument: &str) -> bool {
    let HelmCommand { chart, values, spec, flags, .. } = command;
    let listed = || argument.split(',').filter(|item| !item.is_empty()).map(String::from);
    let is_on = is_true(argument);
    match name {
        "values" => values.extend(listed()),
        "namespace" => spec.options.release.namespace = Some(argument.into()),
        "repo" => chart.repository = argument.into(),
        "version" => chart.version = argument.into(),
        "kube-version" => spec.options.kube_version = Some(argument.into()),
        "api-versions" => spec.options.api_versions.extend(listed()),
        "skip-schema-validation" => spec.options.skip_schema_validation = is_on,
        "server-side" => flags.server_side = (argument != "auto").then_some(is_on),
        "force-conflicts" => flags.force_conflicts = is_on,
        "force" | "force-replace" => flags.force_replace = is_on,
        "take-ownership" => flags.take_ownership = is_on,
        "no-hooks" => flags.no_hooks = is_on,
        "devel" | "generate-name" | "install" | "reset-values" | "reuse-values" | "reset-then-reuse-values" => {}
        _ => match set_kind(name) {
            Some(kind) => spec.values.settings.push(Setting { kind, text: argument.into() }),
            None => return is_among(IMMATERIAL, name),
        },
    }
    true
}

fn has_variable(word: &str) -> bool {
    word.split('$').skip(1).any(|rest| rest.starts_with(|it: char| it.is_ascii_alphabetic() || "{(_".contains(it)))
}

/// The first command in `text` that renders a chart.
pub fn read(text: &str) -> Result<HelmCommand, String> {
    let all = commands(text).map_err(|cause| format!("Could not read the command: {cause}."))?;
    let renders = |words: &&Words| words.plain.first().is_some_and(|first| COMMANDS[..3].contains(&first.as_str()));
    let words = all.iter().find(renders).ok_or("There is no helm install, upgrade or template command in that.")?;
    let mut command = HelmCommand::default();
    let (name, chart) = match &words.plain[1..] {
        [name, chart] if !words.is_on("generate-name") => (Some(name.clone()), chart),
        [chart, ..] if words.plain[0] != "upgrade" => (None, chart),
        _ => return Err(format!("helm {} needs a release's name and a chart.", words.plain[0])),
    };
    command.spec.options.release.name = name;
    command.chart.name.clone_from(chart);
    command.is_upgrade = words.plain[0] == "upgrade" && !words.is_on("install");

    let mut left_out = Vec::new();
    for (name, argument) in &words.flags {
        let flag = format!("{}{name}", if name.len() == 1 { "-" } else { "--" });
        if !take_flag(&mut command, name, argument) && !left_out.contains(&flag) {
            left_out.push(flag);
        }
    }
    // This is the order in which Helm lets one overrule another.
    let strategies = [
        ("reset-values", Strategy::ResetValues),
        ("reuse-values", Strategy::ReuseValues),
        ("reset-then-reuse-values", Strategy::ResetThenReuseValues),
    ];
    command.flags.strategy = strategies.into_iter().find(|(flag, _)| words.is_on(flag)).unwrap_or_default().1;
    if words.is_on("devel") && command.chart.version.is_empty() {
        command.chart.version = ">0.0.0-0".into();
    }

    let added = all.iter().rev().find_map(|other| match &other.plain[..] {
        [repo, add, alias, address] if repo == "repo" && add == "add" => {
            Some((address, chart.strip_prefix(alias)?.strip_prefix('/')?))
        }
        _ => None,
    });
    if let Some((address, name)) = added.filter(|_| command.chart.repository.is_empty()) {
        command.chart.repository.clone_from(address);
        command.chart.name = name.into();
    }
    let is_path = chart.starts_with(['.', '/', '~']) || chart.ends_with(".tgz") || chart.matches('/').count() != 1;
    command.is_local = command.chart.repository.is_empty() && !chart.contains("://") && is_path;

    if !left_out.is_empty() {
        command.remarks.push(format!("This is without {}.", left_out.join(", ")));
    }
    if words.plain.iter().chain(words.flags.iter().map(|(_, argument)| argument)).any(|word| has_variable(word)) {
        command.remarks.push("Shell variables are taken as they are written.".into());
    }
    Ok(command)
}

#[cfg(test)]
mod tests {
    use chartroom_model::UpgradeFlags;

    use super::*;

    fn settings(command: &HelmCommand) -> String {
        Setting::to_command_line(&command.spec.values.settings)
    }

    #[test]
    fn a_readme_is_read_with_or_without_its_line_breaks() {
        let text = "$ helm repo add acme https://charts.example/stable # once\n$ helm repo update\n\
                    $ helm upgrade --install --wait --timeout 5m web \\\nacme/shop \\\n  -n=prod --version '^1.2' \\\n  \
                    -f base.yaml,https://x.example/a.yaml -fprod.yaml\\\n  --set-string 'a=b c' --set=d=1\n";
        for text in [text.to_owned(), text.replace('\n', " "), text.replace('\n', "\r\n")] {
            let command = read(&text).unwrap();
            let chart = &command.chart;
            assert_eq!(
                [&chart.repository, &chart.name, &chart.version],
                ["https://charts.example/stable", "shop", "^1.2"]
            );
            let release = &command.spec.options.release;
            assert_eq!((release.name.as_deref(), release.namespace.as_deref()), (Some("web"), Some("prod")));
            assert_eq!(command.values, ["base.yaml", "https://x.example/a.yaml", "prod.yaml"]);
            assert_eq!(settings(&command), "--set-string 'a=b c' --set d=1");
            assert!(!command.is_upgrade && !command.is_local && command.remarks.is_empty());
        }
    }

    #[test]
    fn the_flags_of_an_upgrade_are_taken() {
        let command = read(
            "helm -n a upgrade --server-side false helm ./c --reuse-values --reset-values --force --no-hooks=false",
        );
        let command = command.unwrap();
        let flags = UpgradeFlags {
            strategy: Strategy::ResetValues,
            server_side: Some(false),
            force_replace: true,
            ..UpgradeFlags::default()
        };
        assert_eq!(command.flags, flags);
        assert_eq!(command.spec.options.release.name.as_deref(), Some("helm"));
        assert!(command.is_upgrade && command.is_local);
    }

    #[test]
    fn what_follows_the_command_is_not_part_of_it() {
        for rest in
            ["| kubectl apply -n other -f -", "&& kubectl get -n other", "kubectl get -n other", "; helm list -n other"]
        {
            let command = read(&format!("helm template web ./c --set 'a=run helm install b' {rest}")).unwrap();
            assert_eq!(settings(&command), "a=run helm install b");
            assert_eq!((command.spec.options.release.namespace, command.values), (None, Vec::new()));
        }
    }

    #[test]
    fn what_is_not_followed_is_named_without_its_argument() {
        let command =
            read("helm install -g oci://r.example/c --password hunter2 --post-renderer=x --set a=$TAG").unwrap();
        let remarks =
            ["This is without --password, --post-renderer.", "Shell variables are taken as they are written."];
        assert_eq!(command.remarks, remarks);
        assert_eq!((command.spec.options.release.name, command.is_local), (None, false));
    }

    #[test]
    fn a_bad_command_says_what_is_wrong() {
        for (text, words) in [
            ("helm list", "no helm install"),
            ("helm upgrade ./c", "needs a release's name and a chart"),
            ("helm install a b --set 'c=1", "missing closing quote"),
            ("helm install a b -f", "flag needs an argument: -f"),
        ] {
            assert!(read(text).unwrap_err().contains(words), "{text}");
        }
    }
}
