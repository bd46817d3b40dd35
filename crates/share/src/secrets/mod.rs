//! Finds what looks secret in a review, and puts stand-ins in its place.
//!
//! One walk over all inputs gathers the secrets, by their `signs`, into a `ledger`. Each later walk replaces them, and
//! their copies wherever those are.

mod derived;
mod ledger;
mod settings;
mod signs;
mod walk;

use std::collections::{BTreeSet, HashSet};
use std::rc::Rc;

use base64::prelude::{BASE64_STANDARD, Engine};
use chartroom_chart::Setting;
use chartroom_protocol::{Content, Files, PastText, Shared, Step, Suspect, ValuesFile};
use chartroom_release::Json;
use serde_json::json;

use self::derived::Derived;
use self::ledger::Ledger;
use self::signs::Why;
use self::walk::{Scope, Way};

/// What the texts alone do not tell.
pub struct Clues {
    /// The keys of the values that flow into Secret data.
    pub traced: HashSet<Vec<String>>,
    /// Charts that anyone with the link can download, so that what is in them is no secret.
    pub published: Vec<Rc<Files>>,
    /// Reads a `--set` field.
    pub split_set: fn(&str) -> Result<Vec<Setting>, String>,
}

/// Knows the secrets of one review.
pub struct Redactor {
    clues: Clues,
    ledger: Ledger,
    derived: Derived,
    /// Of objects.
    names: BTreeSet<String>,
    nesting: usize,
}

fn rewrite(text: &mut Rc<String>, clean: impl FnOnce(&str) -> Option<String>) {
    if let Some(cleaned) = clean(text) {
        *text = cleaned.into();
    }
}

fn is_template(path: &str) -> bool {
    path.split('/').any(|part| part == "templates")
}

impl Redactor {
    /// Gathers the secrets of `shared`. Those whose numbers are in `kept` will stay.
    pub fn new(shared: &Shared, clues: Clues, kept: &[u32]) -> Self {
        let settings = &shared.inputs.settings;
        let names = [settings.release_name.clone(), settings.namespace.clone(), "default".into()].into();
        let ledger = Ledger::new(shared.left_out, kept);
        let mut redactor = Self { clues, ledger, derived: Derived::default(), names, nesting: 0 };
        redactor.apply(shared);
        let texts = |of_structure: bool| {
            let files = shared.past.charts.iter().chain([&shared.files]).flat_map(|files| files.iter());
            files.filter_map(move |(path, content)| match content {
                Content::Text(text) if of_structure == (is_template(path) || path.ends_with("Chart.yaml")) => {
                    Some(&***text)
                }
                _ => None,
            })
        };
        redactor.ledger.settle(redactor.names.iter().map(String::as_str).chain(texts(true)), texts(false));
        redactor
    }

    /// Takes in what the templates write for the real inputs, and for those that [`Redactor::apply`] gave.
    pub fn learn(&mut self, real_manifest: &str, stood_in_manifest: &str) {
        self.derived.learn(real_manifest, stood_in_manifest);
    }

    /// What the last [`Redactor::apply`] met, whether it was left out or kept.
    pub fn suspects(&self) -> Vec<Suspect> {
        self.ledger.suspects()
    }

    /// The review without its secrets.
    pub fn apply(&mut self, shared: &Shared) -> Shared {
        self.ledger.forget_meetings();
        let mut shared = shared.clone();
        let past = Rc::make_mut(&mut shared.past);
        self.values("", &mut shared.inputs.values, &mut shared.inputs.set);
        self.values("installed ", &mut past.installed.values, &mut past.installed.set);
        for step in &mut past.steps {
            if let Step::Upgrade { values, set, .. } = step {
                self.values("an earlier revision's ", values, set);
            }
        }
        self.chart("the chart's ", &mut shared.files);
        past.charts.iter_mut().for_each(|files| self.chart("the installed chart's ", files));
        let (release, manifest) = (&mut past.installed.release, &mut past.installed.manifest);
        for (which, text) in
            [(PastText::Release, release), (PastText::Manifest, manifest), (PastText::Live, &mut past.live)]
        {
            self.ledger.source = which.name();
            rewrite(text, |text| self.yaml(text, Scope::Objects, &Way::default()));
        }
        self.ledger.source = "comments".into();
        for comment in &mut Rc::make_mut(&mut shared.discussion).comments {
            self.ledger.place.clone_from(&comment.author);
            for text in [&mut comment.text, &mut comment.on.line] {
                *text = self.ledger.clean(text, false).unwrap_or_else(|| text.clone());
            }
        }
        Shared { left_out: self.ledger.last_number(), ..shared }
    }

    fn values(&mut self, whose: &str, files: &mut [ValuesFile], set: &mut String) {
        for file in files {
            self.ledger.source = format!("{whose}{}", file.name);
            rewrite(&mut file.text, |text| self.yaml(text, Scope::Values, &Way::default()));
        }
        self.ledger.source = format!("{whose}--set");
        *set = self.set_field(set).unwrap_or_else(|| set.clone());
    }

    fn chart(&mut self, whose: &str, files: &mut Rc<Files>) {
        for (path, content) in Rc::make_mut(files) {
            self.ledger.source = format!("{whose}{path}");
            if let Some(cleaned) = self.chart_file(path, content.bytes()) {
                *content = Content::Text(cleaned.into());
            }
        }
    }

    fn chart_file(&mut self, path: &str, data: &[u8]) -> Option<String> {
        if self.clues.published.iter().any(|files| files.get(path).is_some_and(|it| it.bytes() == data)) {
            return None;
        }
        self.ledger.place.clear();
        let extension = path.rsplit(['.', '/']).next().unwrap_or_default();
        let Ok(text) = str::from_utf8(data) else {
            let is_key = ["der", "jks", "key", "keystore", "keytab", "p12", "pfx"].contains(&extension);
            return is_key.then(|| self.ledger.hide(&BASE64_STANDARD.encode(data), Why::PrivateKey)).flatten();
        };
        let is_manual = matches!(extension, "md" | "gotmpl") || path.ends_with("values.schema.json");
        match extension {
            _ if path.ends_with("Chart.yaml") || path.ends_with("Chart.lock") => self.ledger.clean(text, false),
            _ if is_manual || path.split('/').any(|part| part == "crds") => self.ledger.without_copies(text),
            _ if is_template(path) => self.template(text),
            "yaml" | "yml" | "json" => self.yaml(text, Scope::Defaults, &Way::default()),
            _ => self.ledger.clean(text, true),
        }
    }

    /// Only a Secret's template is likely to have one written out.
    fn template(&mut self, text: &str) -> Option<String> {
        let is_secret = text.lines().any(|line| line.trim() == "kind: Secret");
        if is_secret || text.contains("PRIVATE KEY-----") {
            self.ledger.clean(text, is_secret)
        } else {
            self.ledger.without_copies(text)
        }
    }

    /// The `data.release` of one of Helm's own Secrets.
    fn record(&mut self, encoded: &str) -> Option<String> {
        let decoded = chartroom_release::decode(encoded).ok().filter(|_| self.nesting == 0);
        let Some(mut release) = decoded else { return self.ledger.hide(encoded, Why::Data) };
        let before = release.clone();
        self.names.extend([release.name.clone(), release.namespace.clone()]);
        self.nesting += 1;
        self.json(&mut release.config, Scope::Values);
        self.json(&mut release.chart.values, Scope::Defaults);
        for text in release.hooks.iter_mut().map(|hook| &mut hook.manifest).chain([&mut release.manifest]) {
            *text = self.yaml(text, Scope::Objects, &Way::default()).unwrap_or_else(|| text.clone());
        }
        self.ledger.place = "notes".into();
        for text in [&mut release.info.notes, &mut release.info.description] {
            *text = self.ledger.clean(text, false).unwrap_or_else(|| text.clone());
        }
        for file in release.chart.templates.iter_mut().chain(&mut release.chart.files) {
            let cleaned = self.chart_file(&file.name, &BASE64_STANDARD.decode(&file.data).unwrap_or_default());
            file.data = cleaned.map_or_else(|| file.data.clone(), |text| BASE64_STANDARD.encode(text));
        }
        self.nesting -= 1;
        (release != before).then(|| chartroom_release::encode(&release).unwrap_or_default())
    }

    fn json(&mut self, values: &mut Json, scope: Scope) {
        if let Some(cleaned) = self.yaml(&format!("{:#}", json!(values)), scope, &Way::default()) {
            *values = serde_json::from_str(&cleaned).unwrap_or_default();
        }
    }
}
