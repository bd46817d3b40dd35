//! Seeded sequences of upgrades and rollbacks, made three times: by Helm, by the agent, and in a simulation. Every
//! stored revision is compared after every step.

use std::fs;
use std::path::Path;
use std::process::Output;
use std::rc::Rc;

use chartroom_chart::{Chart, File, Options, SizeLimits, UserValues};
use chartroom_model::{RenderEnv, SetKind, Setting, Strategy};
use chartroom_review::{Record, Settings, Timeline};
use chartroom_test_support::Helm;
use chartroom_value::HelmVersion;
use fastrand::Rng;
use serde_json::{Value, json};

use super::Stage;

const STEPS: usize = 6;
/// Few keys, so that nulls often meet earlier values, maps among them.
const KEYS: [&str; 9] =
    ["top", "own", "nested", "nested.key", "nested.more", "added.key", "sub.key", "sub.own", "global.g"];
const VALUES: [&str; 6] = ["null", "null", "x", "1000000", "true", "{a,b}"];

#[derive(Debug)]
enum Step {
    /// The chart, the strategy and the argument of `--set`.
    Upgrade(&'static str, Strategy, String),
    RollBack(u32),
}

struct Histories<'a> {
    stage: &'a Stage,
    helm: HelmVersion,
    /// Helm's release is in this namespace, and the agent's in one that ends in `-agent`.
    namespace: String,
    timeline: Timeline,
    taken: Vec<Step>,
}

fn files_under(folder: &Path, prefix: &str) -> Vec<File> {
    let files = fs::read_dir(folder).unwrap().map(Result::unwrap).flat_map(|entry| {
        let path = format!("{prefix}{}", entry.file_name().display());
        match fs::read(entry.path()) {
            Ok(data) => vec![File::new(path, &data)],
            Err(_) => files_under(&entry.path(), &format!("{path}/")),
        }
    });
    files.collect()
}

fn summary(record: &Record) -> Value {
    json!({
        "revision": record.revision,
        "chart": record.chart,
        "user": record.values.user,
        "defaults": record.values.defaults,
        "manifest": record.manifest,
    })
}

impl<'a> Histories<'a> {
    fn new(stage: &'a Stage, name: &str, helm: HelmVersion) -> Self {
        let env = RenderEnv::fixed([0; 32], 0);
        let timeline = Timeline::new(Settings::new(Options::new(helm), env));
        Self { stage, helm, namespace: format!("history-{name}-{}", helm.major()), timeline, taken: Vec::new() }
    }

    fn simulate(&mut self, step: &Step) -> bool {
        let (chart, strategy, set) = match step {
            Step::RollBack(number) => return self.timeline.roll_back(*number).is_ok(),
            Step::Upgrade(chart, strategy, set) => (chart, strategy, set),
        };
        let files = files_under(&self.stage.charts.path().join(chart), "");
        let chart = Rc::new(Chart::load(files, self.helm, SizeLimits::default()).unwrap());
        let setting = Setting { kind: SetKind::Typed, text: set.clone() };
        let values = UserValues::recording().merge(&[], &[setting], self.helm, &mut |_| unreachable!());
        values.is_ok_and(|values| self.timeline.upgrade(chart, values, *strategy).is_ok())
    }

    /// Runs chartroom in the agent's namespace.
    fn agent(&self, line: &str) -> bool {
        let mut command = self.stage.cluster.command(env!("CARGO_BIN_EXE_chartroom"));
        command.args(["--helm-version", &self.helm.major().to_string()]).args(line.split_whitespace());
        command.env("HELM_NAMESPACE", format!("{}-agent", self.namespace));
        command.current_dir(self.stage.charts.path()).output().unwrap().status.success()
    }

    /// Runs Helm in its namespace.
    fn helm(&self, line: &str) -> Output {
        let mut helm = self.stage.cluster.helm_command(if self.helm == HelmVersion::V3 { Helm::V3 } else { Helm::V4 });
        helm.args(line.split_whitespace()).env("HELM_NAMESPACE", &self.namespace);
        helm.current_dir(self.stage.charts.path()).output().unwrap()
    }

    /// With `is_planned` the agent upgrades through a saved plan.
    fn take(&mut self, step: Step, is_planned: bool) {
        let line = match &step {
            Step::RollBack(number) => format!("rollback demo {number}"),
            Step::Upgrade(chart, strategy, set) => {
                let flag = match strategy {
                    Strategy::Default => "",
                    Strategy::ReuseValues => "--reuse-values",
                    Strategy::ResetValues => "--reset-values",
                    Strategy::ResetThenReuseValues => "--reset-then-reuse-values",
                };
                let verb = if self.taken.is_empty() { "install --create-namespace" } else { "upgrade" };
                format!("{verb} demo ./{chart} {flag} --set={set}")
            }
        };
        let by_helm = self.helm(&line);
        let by_agent = match line.strip_prefix("upgrade").filter(|_| is_planned) {
            Some(rest) => {
                let plan = format!("{}.plan", self.namespace);
                self.agent(&format!("plan {rest} --out {plan}")) && self.agent(&format!("apply {plan}"))
            }
            None => self.agent(&line),
        };
        let simulated = self.simulate(&step);
        self.taken.push(step);

        let what = format!("{}: {:#?}\n{}", self.namespace, self.taken, String::from_utf8_lossy(&by_helm.stderr));
        assert_eq!([by_agent, simulated], [by_helm.status.success(); 2], "success: {what}");
        let real = self.stored(&self.namespace);
        assert_eq!(self.stored(&format!("{}-agent", self.namespace)), real, "the agent's records: {what}");
        let shown = self.timeline.revisions().map(|it| (&it.description, &it.user_values));
        let ours = self.timeline.records().zip(shown).map(|(record, shown)| json!([summary(record), shown]));
        assert_eq!(ours.collect::<Vec<_>>(), real, "the simulation: {what}");
    }

    /// Each revision's summary, with its description and its user values as `helm history` and `helm get` show them.
    fn stored(&self, namespace: &str) -> Vec<Value> {
        let secrets = self
            .stage
            .cluster
            .get(&format!("/api/v1/namespaces/{namespace}/secrets?labelSelector=owner%3Dhelm"))
            .unwrap();
        let decode = |secret: &Value| {
            let text = secret["data"]["release"].as_str().unwrap();
            chartroom_release::decode(text).unwrap()
        };
        let mut releases: Vec<_> = secrets["items"].as_array().unwrap().iter().map(decode).collect();
        releases.sort_by_key(|release| release.version);
        releases.iter().map(|it| json!([summary(&Record::from(it)), [it.info.description, it.config]])).collect()
    }
}

/// Helm 4 writes a null into the record that it supersedes, and a rollback brings that null back.
pub fn a_null_outlasts_a_rollback(stage: &Stage, helm: HelmVersion) {
    let mut histories = Histories::new(stage, "null", helm);
    let upgrade = |set: &str| Step::Upgrade("one", Strategy::ResetThenReuseValues, set.into());
    let install = Step::Upgrade("one", Strategy::Default, "nested.key=debug".into());
    for step in [install, upgrade("n=2"), upgrade("nested.key=null"), Step::RollBack(2)] {
        histories.take(step, true);
    }
    let chart = Chart::load(files_under(&stage.charts.path().join("one"), ""), helm, SizeLimits::default()).unwrap();
    let next = histories.timeline.preview(&chart, UserValues::recording(), Strategy::ResetThenReuseValues).unwrap();
    assert_eq!(next.review.changed, helm == HelmVersion::V4);
    histories.take(upgrade("n=3"), false);
    let last = histories.timeline.revisions().last().unwrap();
    assert_eq!(last.computed_values["nested"].get("key").is_none(), helm == HelmVersion::V4);
}

/// The null is written even if the upgrade fails, here on a selector that cannot change.
pub fn a_failed_upgrade_writes_its_null(stage: &Stage) {
    let histories = Histories::new(stage, "failed", HelmVersion::V4);
    for (line, succeeds) in [
        ("install demo ./shop --create-namespace --set=config.b=b", true),
        ("upgrade demo ./shop --reuse-values --set=config.b=null,app=other", false),
    ] {
        assert_eq!([histories.helm(line).status.success(), histories.agent(line)], [succeeds; 2], "{line}");
    }
    let installed = |namespace: &str| histories.stored(namespace)[0][0]["user"].clone();
    assert_eq!(installed(&histories.namespace), json!({"config": {"b": null}}));
    assert_eq!(installed(&format!("{}-agent", histories.namespace)), json!({"config": {"b": null}}));
}

/// Three seeds of four use Helm 4.
pub fn play(stage: &Stage, seed: u64) {
    let random = &mut Rng::with_seed(seed);
    let mut histories =
        Histories::new(stage, &seed.to_string(), if seed % 4 == 3 { HelmVersion::V3 } else { HelmVersion::V4 });
    histories.take(
        Step::Upgrade("one", Strategy::Default, random.choice(["", "own=x,nested.key=x"]).unwrap().into()),
        false,
    );
    for _ in 0..STEPS {
        let count = histories.timeline.revisions().count() as u32;
        let step = if count > 1 && random.u8(..4) == 0 {
            Step::RollBack(random.u32(1..count))
        } else {
            let setting = |_| format!("{}={}", random.choice(KEYS).unwrap(), random.choice(VALUES).unwrap());
            let mut settings: Vec<_> = (0..seed as usize % 2 + 2).map(setting).collect();
            settings.truncate(random.usize(..=3));
            let reusing = [Strategy::ReuseValues, Strategy::ResetThenReuseValues];
            let strategy = random.choice([&Strategy::ALL[..], &reusing].concat()).unwrap();
            Step::Upgrade(random.choice(["one", "two"]).unwrap(), strategy, settings.join(","))
        };
        histories.take(step, random.bool());
    }
}
