//! Finds what looks secret in a review, and puts stand-ins in its place.
//!
//! One walk over all inputs gathers the secrets, by the signs of `chartroom_secrets`, and gives each a stand-in. Each
//! later walk replaces them, and their copies wherever those are.

mod deployer;
mod derived;
mod nodes;
mod scope;
mod settings;
mod stand_ins;
mod walk;

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use chartroom_model::{Comment, Content, Files, HistoryStep, NamedFile, Shared, Suspect, ValuesSpec};
use chartroom_release::Json;
use chartroom_secrets::{Reading, Why};
use chartroom_value::yaml::Stream;
use serde_json::json;

use self::derived::Derived;
use self::scope::{Position, Scope};
use self::stand_ins::StandIns;

/// What the texts alone do not tell.
pub struct Clues {
    /// The keys of the values that flow into Secret data. No keys at all stand for every value of the user's.
    pub traced: HashSet<Vec<String>>,
    /// Charts that anyone with the link can download, so that what is in them is no secret.
    pub published: Vec<Arc<Files>>,
}

/// Knows the secrets of one review.
pub struct Redactor {
    clues: Clues,
    stand_ins: StandIns,
    derived: Derived,
    /// Names of Kubernetes objects, which help to tell a common word from a secret.
    names: BTreeSet<String>,
    /// The texts that a repository's release takes from Secrets.
    from_secrets: HashSet<String>,
    nesting: usize,
}

fn rewrite(file: &mut NamedFile, clean: impl FnOnce(&str) -> Option<String>) {
    let cleaned = match &file.content {
        Content::Text(text) => clean(text),
        // Windows saves what a command prints as UTF-16.
        bytes => clean(&String::from_utf8_lossy(Stream::new(bytes.bytes()).text())),
    };
    if let Some(cleaned) = cleaned {
        file.content = Content::Text(cleaned.into());
    }
}

fn is_template(path: &str) -> bool {
    path.split('/').any(|part| part == "templates")
}

impl Redactor {
    /// Gathers the secrets of `shared`. Those whose numbers are in `kept` will stay.
    pub fn new(shared: &Shared, clues: Clues, kept: &[u32]) -> Self {
        let options = &shared.spec.render.options;
        let release = options.release.or(&options.fallback);
        let names = [release.name, release.namespace, Some("default".into())].into_iter().flatten().collect();
        let stand_ins = StandIns::new(shared.left_out, kept);
        let from_secrets = HashSet::new();
        let mut redactor = Self { clues, stand_ins, derived: Derived::default(), names, from_secrets, nesting: 0 };
        redactor.apply(shared);
        let files = shared.spec.installed.charts.iter().chain([&shared.files]).flat_map(|files| files.iter());
        let files = files.map(|(path, content)| (&**path, content.bytes()));
        redactor.stand_ins.settle(redactor.names.iter().map(String::as_str), files);
        redactor
    }

    /// Takes in what the templates write for the real inputs, and for those that [`Redactor::apply`] gave.
    pub fn learn(&mut self, real_manifest: &str, stood_in_manifest: &str) {
        self.derived.learn(real_manifest, stood_in_manifest);
    }

    /// What the last [`Redactor::apply`] found, whether it was left out or kept.
    pub fn suspects(&self) -> Vec<Suspect> {
        self.stand_ins.suspects()
    }

    /// The review without its secrets.
    pub fn apply(&mut self, shared: &Shared) -> Shared {
        self.stand_ins.forget_uses();
        let mut shared = shared.clone();
        self.deployer(&mut Arc::make_mut(&mut shared.spec.installed).deployer);
        let mut values = shared.all_values();
        self.values("", &mut values);
        shared.set_all_values(values);
        let installed = Arc::make_mut(&mut shared.spec.installed);
        self.values("installed ", &mut installed.values);
        for step in &mut installed.steps {
            if let HistoryStep::Upgrade { values, .. } = step {
                self.values("an earlier revision's ", values);
            }
        }
        self.chart("the chart's ", &mut shared.files);
        installed.charts.iter_mut().for_each(|files| self.chart("the installed chart's ", files));
        for file in installed.release.iter_mut().chain(&mut installed.manifest).chain(&mut installed.live) {
            self.stand_ins.source.clone_from(&file.name);
            rewrite(file, |text| self.yaml(text, Scope::Objects, &Position::default()));
        }
        self.stand_ins.source = "the dry run".into();
        for answer in &mut Arc::make_mut(&mut shared.spec.installed).dry_run {
            self.stand_ins.place = answer.object.kind.clone();
            for text in [&mut answer.message, &mut answer.object.name] {
                *text = self.stand_ins.clean(text, Reading::Code).unwrap_or_else(|| text.clone());
            }
        }
        self.stand_ins.source = "comments".into();
        for comment in &mut shared.discussion.comments {
            self.stand_ins.place.clone_from(&comment.author);
            let Comment { text, on, .. } = comment;
            for (text, reading) in
                [(text, Reading::Prose), (&mut on.line, Reading::Config), (&mut on.path, Reading::Code)]
            {
                *text = self.stand_ins.clean(text, reading).unwrap_or_else(|| text.clone());
            }
        }
        Shared { left_out: self.stand_ins.last_number(), ..shared }
    }

    fn values(&mut self, whose: &str, values: &mut ValuesSpec) {
        for file in &mut values.files {
            self.stand_ins.source = format!("{whose}{}", file.name);
            rewrite(file, |text| self.yaml(text, Scope::Values, &Position::default()));
        }
        self.stand_ins.source = format!("{whose}--set");
        self.settings(&mut values.settings);
    }

    fn chart(&mut self, whose: &str, files: &mut Arc<Files>) {
        for (path, content) in Arc::make_mut(files) {
            self.stand_ins.source = format!("{whose}{path}");
            if let Some(cleaned) = self.chart_file(path, content.bytes()) {
                *content = Content::Text(cleaned.into());
            }
        }
    }

    fn chart_file(&mut self, path: &str, data: &[u8]) -> Option<String> {
        if self.clues.published.iter().any(|files| files.get(path).is_some_and(|it| it.bytes() == data)) {
            return None;
        }
        self.stand_ins.place.clear();
        let extension = path.rsplit(['.', '/']).next().unwrap_or_default();
        let Ok(text) = str::from_utf8(data) else {
            let is_key = ["der", "jks", "key", "keystore", "keytab", "p12", "pfx"].contains(&extension);
            return is_key.then(|| self.stand_ins.hide(&BASE64_STANDARD.encode(data), Why::PrivateKey, "")).flatten();
        };
        let is_manual = matches!(extension, "md" | "gotmpl") || path.ends_with("values.schema.json");
        match extension {
            _ if path.ends_with("Chart.yaml") || path.ends_with("Chart.lock") => {
                self.stand_ins.clean(text, Reading::Code)
            }
            _ if is_manual || path.split('/').any(|part| part == "crds") => self.stand_ins.clean(text, Reading::Manual),
            _ if is_template(path) => self.template(text),
            "yaml" | "yml" | "json" => self.yaml(text, Scope::Defaults, &Position::default()),
            _ => self.stand_ins.clean(text, Reading::Config),
        }
    }

    /// Only a Secret's template is likely to have one written out.
    fn template(&mut self, text: &str) -> Option<String> {
        let is_secret = text.lines().any(|line| line.trim() == "kind: Secret");
        if is_secret || text.contains("PRIVATE KEY-----") {
            self.stand_ins.clean(text, if is_secret { Reading::Config } else { Reading::Code })
        } else {
            self.stand_ins.clean(text, Reading::Manual)
        }
    }

    /// The `data.release` of one of Helm's own Secrets.
    fn record(&mut self, encoded: &str) -> Option<String> {
        let decoded = chartroom_release::decode(encoded).ok().filter(|_| self.nesting == 0);
        let Some(mut release) = decoded else { return self.stand_ins.hide(encoded, Why::Data, "") };
        let before = release.clone();
        self.names.extend([release.name.clone(), release.namespace.clone()]);
        self.nesting += 1;
        self.json(&mut release.config, Scope::Values);
        self.json(&mut release.chart.values, Scope::Defaults);
        for text in release.hooks.iter_mut().map(|hook| &mut hook.manifest).chain([&mut release.manifest]) {
            *text = self.yaml(text, Scope::Objects, &Position::default()).unwrap_or_else(|| text.clone());
        }
        self.stand_ins.place = "notes".into();
        for text in [&mut release.info.notes, &mut release.info.description] {
            *text = self.stand_ins.clean(text, Reading::Prose).unwrap_or_else(|| text.clone());
        }
        for file in release.chart.templates.iter_mut().chain(&mut release.chart.files) {
            let cleaned = self.chart_file(&file.name, &BASE64_STANDARD.decode(&file.data).unwrap_or_default());
            file.data = cleaned.map_or_else(|| file.data.clone(), |text| BASE64_STANDARD.encode(text));
        }
        self.nesting -= 1;
        (release != before).then(|| chartroom_release::encode(&release).unwrap_or_default())
    }

    fn json(&mut self, values: &mut Json, scope: Scope) {
        if let Some(cleaned) = self.yaml(&format!("{:#}", json!(values)), scope, &Position::default()) {
            *values = serde_json::from_str(&cleaned).unwrap_or_default();
        }
    }
}
