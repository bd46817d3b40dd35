use chartroom_chart::{Chart, File, Options, Render, SizeLimits, UserValues, ValuesFile, render};
use chartroom_explain::{Explainer, Renderer};
use chartroom_model::{Finding, FindingKind, SetKind, Setting};
use chartroom_value::HelmVersion;

/// A traced render.
pub struct Case {
    pub chart: Chart,
    pub options: Options,
    pub render: Render,
}

impl Case {
    /// From files, each under a `-- path --` line. Those under `user/` are values files, and each line of `set` is
    /// a `--set`. A chart with no `Chart.yaml` is given one.
    pub fn new(text: &str) -> Self {
        Self::with_helm(text, HelmVersion::V4)
    }

    pub fn with_helm(text: &str, helm: HelmVersion) -> Self {
        let mut files = Vec::<File>::new();
        let mut values = Vec::new();
        let mut settings = Vec::new();
        for part in format!("\n{text}").split("\n-- ").skip(1) {
            let (path, body) = part.split_once(" --\n").unwrap();
            let body = format!("{}\n", body.trim_end_matches('\n'));
            match path.strip_prefix("user/") {
                Some(name) => values.push(ValuesFile { name: name.into(), text: body.into() }),
                None if path == "set" => settings.extend(body.lines().map(set)),
                None => files.push(File { path: path.into(), data: body.into() }),
            }
        }
        let folders = files.iter().filter_map(|file| file.path.strip_suffix("values.yaml")).chain([""]);
        for folder in folders.map(String::from).collect::<Vec<_>>() {
            let path = format!("{folder}Chart.yaml");
            let name = folder.rsplit('/').nth(1).unwrap_or("top");
            if !files.iter().any(|file| file.path == path) {
                files.push(File { path, data: format!("apiVersion: v2\nname: {name}\nversion: 1.0.0\n").into() });
            }
        }
        Self::of(Chart::load(files, helm, SizeLimits::default()).unwrap(), &values, &settings)
    }

    pub fn of(chart: Chart, files: &[ValuesFile], settings: &[Setting]) -> Self {
        let user =
            UserValues::recording().merge(files, settings, chart.helm(), &mut |_| Err("no files".into())).unwrap();
        let options = Options { trace: true, ..Options::new(chart.helm()) };
        Self { render: render(&chart, user, &options, &mut chartroom_explain::seeded_host(&env())), chart, options }
    }

    pub fn explainer(&self) -> Explainer<'_> {
        Explainer::new(&self.chart, &self.render)
    }

    pub fn renderer(&self) -> Renderer<'_> {
        Renderer::offline(&self.chart, UserValues::default(), self.options.clone(), env())
    }

    pub fn findings(&self, kind: FindingKind) -> Vec<Finding> {
        self.explainer().findings(&self.renderer()).into_iter().filter(|finding| finding.kind == kind).collect()
    }

    /// The one finding of this kind.
    #[track_caller]
    pub fn finding(&self, kind: FindingKind) -> Finding {
        let [finding] = <[_; 1]>::try_from(self.findings(kind)).unwrap();
        finding
    }

    pub fn messages(&self, kind: FindingKind) -> Vec<String> {
        self.findings(kind).into_iter().map(|finding| finding.message).collect()
    }
}

fn env() -> chartroom_model::RenderEnv {
    chartroom_model::RenderEnv::fixed([3; 32], 0)
}

pub fn set(text: &str) -> Setting {
    Setting { kind: SetKind::Typed, text: text.into() }
}

pub fn places(finding: &Finding) -> Vec<String> {
    finding.at.iter().map(ToString::to_string).collect()
}
