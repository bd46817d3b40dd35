//! Compares random templates and values with Helm. `BATCHES=200 SEED=7` makes a longer or a different run.

mod grammar;

use std::env;

use chartroom_chart::{Chart, File, Options, SizeLimits, UserValues, ValuesFile, render};
use chartroom_template::{SeededHost, Timestamp};
use chartroom_value::HelmVersion;

use self::grammar::Grammar;
use crate::tools::{Folder, Tool};

const TEMPLATES_IN_BATCH: usize = 60;
const SHOW: &str = r#"{{ define "show" }}<{{ . }}>{{ end }}"#;

#[test]
fn random_templates_render_as_with_helm() {
    let setting = |name, default| env::var(name).map_or(default, |text| text.parse().unwrap());
    let first_seed = setting("SEED", 0) << 32;
    let mut tally = Tally::default();
    for seed in first_seed..first_seed + setting("BATCHES", 4) {
        let mut grammar = Grammar::new(seed);
        let (major, helm) = if seed % 2 == 0 { (4, HelmVersion::V4) } else { (3, HelmVersion::V3) };
        let batch = Batch { major, helm, defaults: grammar.values(0), supplied: grammar.values(0) };
        batch.compare((0..TEMPLATES_IN_BATCH).map(|_| grammar.template()).collect(), &mut tally);
    }
    println!("{} templates rendered and {} failed", tally.rendered, tally.failed);
    assert!(tally.differences.is_empty(), "{} differ:\n\n{}", tally.differences.len(), tally.differences.join("\n\n"));
    assert!(tally.rendered > tally.failed);
}

#[derive(Default)]
struct Tally {
    rendered: usize,
    failed: usize,
    differences: Vec<String>,
}

/// Values for many templates, so that one run of Helm serves all that succeed.
struct Batch {
    major: u8,
    helm: HelmVersion,
    defaults: String,
    supplied: String,
}

impl Batch {
    fn compare(&self, templates: Vec<String>, tally: &mut Tally) {
        let (sound, faulty): (Vec<_>, Vec<_>) =
            templates.into_iter().partition(|template| self.ours(std::slice::from_ref(template)).is_ok());
        (tally.rendered, tally.failed) = (tally.rendered + sound.len(), tally.failed + faulty.len());
        for group in faulty.chunks(1).chain([&sound[..]]) {
            self.narrow_down(group, &mut tally.differences);
        }
    }

    fn narrow_down(&self, templates: &[String], differences: &mut Vec<String>) {
        let theirs = self.helms(templates);
        let ours = self.ours(templates);
        // Of two faults on one line, Helm may tell the other first, so columns are not compared.
        let place = |error: &str| Some(error.rsplit_once("/_0.tpl:")?.1.split([':', ')']).next()?.to_owned());
        match (&theirs, &ours, templates) {
            (Ok(theirs), Ok(ours), _) if theirs == ours => {}
            (Err(theirs), Err(ours), [_]) if place(theirs) == place(ours) => {}
            (_, _, [template]) => {
                let Self { major, defaults, supplied, .. } = self;
                differences
                    .push(format!("{template}\nHelm {major}: {theirs:?}\nours:   {ours:?}\n{defaults}---\n{supplied}"));
            }
            _ => templates.chunks(templates.len().div_ceil(2)).for_each(|half| self.narrow_down(half, differences)),
        }
    }

    fn files(&self, templates: &[String]) -> Vec<File> {
        let mut probe = String::from(SHOW);
        let mut files = vec![
            File::new("Chart.yaml", b"apiVersion: v2\nname: demo\nversion: 0.1.0\n"),
            File::new("values.yaml", self.defaults.as_bytes()),
        ];
        for (index, template) in templates.iter().enumerate() {
            let path = format!("templates/_{index}.tpl");
            probe += &format!("# {{{{ include \"demo/{path}\" (deepCopy .Values.AsMap) | printf \"%+q\" }}}}\n");
            files.push(File::new(path, template.as_bytes()));
        }
        files.push(File::new("templates/probe.yaml", probe.as_bytes()));
        files
    }

    fn helms(&self, templates: &[String]) -> Result<String, String> {
        let folder = Folder::of("");
        self.files(templates).iter().for_each(|file| folder.write(&format!("chart/{}", file.path), &file.data));
        folder.write("mine.yaml", self.supplied.as_bytes());
        let outcome = Tool::helm(self.major).run(&folder, "template ./chart -f mine.yaml");
        if outcome.status == Some(0) { Ok(outcome.stdout) } else { Err(outcome.stderr) }
    }

    fn ours(&self, templates: &[String]) -> Result<String, String> {
        let chart = Chart::load(self.files(templates), self.helm, SizeLimits::default()).unwrap();
        let mine = ValuesFile { name: "mine.yaml".into(), text: self.supplied.as_str().into() };
        let user = UserValues::default().merge(&[mine], &[], self.helm, &mut |_| unreachable!()).unwrap();
        let mut host = SeededHost::new([0; 32], Timestamp { seconds: 0, nanoseconds: 0 });
        let manifest = render(&chart, user, &Options::new(self.helm), &mut host).manifest;
        Ok(String::from_utf8(manifest.map_err(|error| error.to_string())?.print(Default::default())).unwrap())
    }
}
