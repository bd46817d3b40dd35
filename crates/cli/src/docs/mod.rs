//! `chartroom check --markdown`: checks the examples that pages of documentation embed.

mod example;
mod scan;
mod site;

use std::path::Path;
use std::rc::Rc;

use anyhow::{Result, ensure};
use bstr::ByteSlice;
use chartroom_chart::{Chart, Selection, SizeLimits};
use chartroom_model::{
    At, Finding, FindingKind, Problem, RenderEnv, RenderOptions, RenderSpec, Severity, SourceKind, ValuesSpec,
};
use chartroom_session::{Job, ReviewOptions, Reviewer, helm_version, load_spec_files};
use chartroom_value::go;

use self::example::{Example, Reader};
use self::scan::{Embedded, scan};
use self::site::Page;
use crate::{host, local};

pub struct Checked {
    pub examples: usize,
    /// Each has a line of its page as its first place.
    pub findings: Vec<Finding>,
}

struct Checker {
    reader: Reader,
    env: RenderEnv,
    show_secrets: bool,
    /// The next chart reuses its parses.
    last_chart: Option<Rc<Chart>>,
}

/// Checks the pages at or under `paths`. `options` hold where an example has no attribute.
pub fn check(paths: &[String], options: RenderOptions, sizes: SizeLimits, show_secrets: bool) -> Result<Checked> {
    ensure!(!paths.is_empty(), "name the pages or the folders to check: chartroom check --markdown DOCS...");
    let mut checker =
        Checker { reader: Reader::new(options, sizes), env: host::env()?, show_secrets, last_chart: None };
    let mut checked = Checked { examples: 0, findings: Vec::new() };
    for path in paths {
        for page in site::pages(Path::new(path))? {
            let text = local::input(&page.path.to_string_lossy())?;
            let text = text.to_str_lossy().trim_start_matches('\u{feff}').replace("\r\n", "\n");
            for embedded in scan(&text, page.path.extension().is_none_or(|extension| extension != "html")) {
                checked.examples += 1;
                checked.findings.extend(checker.findings(&page, &embedded));
            }
        }
    }
    ensure!(checked.examples > 0, "found no <chartroom-preview> and no frame of embed.html outside code blocks");
    Ok(checked)
}

fn of_page(severity: Severity, message: impl Into<String>) -> Finding {
    Finding::new(FindingKind::ProjectFile, severity, message)
}

impl Checker {
    fn findings(&mut self, page: &Page, embedded: &Embedded) -> Vec<Finding> {
        let mut findings = if embedded.is_computed {
            vec![of_page(Severity::Warning, "this example is not checked, since an attribute is an expression")]
        } else {
            self.try_findings(page, embedded).unwrap_or_else(|error| match error.downcast_ref::<Problem>() {
                Some(problem) if !problem.findings.is_empty() => problem.findings.clone(),
                _ => vec![of_page(Severity::Error, format!("{error:#}"))],
            })
        };
        // A page may well teach by a mistake.
        for kind in embedded.attribute("data-expect").split_whitespace() {
            if findings.extract_if(.., |finding| finding.kind.name() == kind).count() == 0 {
                findings.push(of_page(
                    Severity::Error,
                    format!("`data-expect` has `{kind}`, but there is no such finding"),
                ));
            }
        }
        findings.retain(|finding| finding.severity != Severity::Info);
        let name = page.path.display().to_string();
        for finding in &mut findings {
            // Findings of several examples must not be told as one.
            finding.cause = None;
            for at in finding.at.iter_mut().filter(|at| at.file == name) {
                *at = At::line(SourceKind::Project, &name, at.line);
            }
            if finding.at.first().is_none_or(|at| at.file != name) {
                finding.at.insert(0, At::line(SourceKind::Project, &name, embedded.line));
            }
        }
        findings
    }

    fn try_findings(&mut self, page: &Page, embedded: &Embedded) -> Result<Vec<Finding>> {
        let Example { files, spec, is_upgrade } = self.reader.read(page, embedded)?;
        let show_secrets = self.show_secrets;
        let chart = load_spec_files(&files, self.last_chart.as_deref(), helm_version(spec.render.options.helm));
        let chart = self.last_chart.insert(chart.map_err(|failure| failure.explain(show_secrets))?).clone();
        let job =
            |spec: &RenderSpec| Job::new(chart.clone(), spec, self.env.clone()).map_err(|it| it.explain(show_secrets));
        let mut findings = if is_upgrade {
            let options = ReviewOptions { show_secrets, ..ReviewOptions::default() };
            Reviewer::new(self.env.clone()).review(&chart, &spec, options, &[])?.findings
        } else {
            job(&spec.render)?.findings(show_secrets).0
        };
        // A subchart's templates go by its alias, which its files do not tell.
        for pattern in embedded.attribute("templates").split_whitespace().filter(|it| !it.starts_with("charts/")) {
            if !files.keys().any(|path| go::path::matches(pattern.as_bytes(), path.as_bytes()).unwrap_or(false)) {
                findings
                    .push(of_page(Severity::Error, format!("`templates` names `{pattern}`, which the chart lacks")));
            }
        }
        if embedded.attribute("view") == "changes" && findings.is_empty() {
            let example = job(&spec.render)?;
            let bare = job(&RenderSpec { values: ValuesSpec::default(), ..spec.render })?;
            let printed = |job: &Job| job.render().manifest.ok().map(|manifest| manifest.print(Selection::default()));
            if !example.user.values.is_empty() && printed(&example) == printed(&bare) {
                let message = "these values change nothing against the chart's defaults, so the example shows nothing";
                findings.push(Finding::new(FindingKind::UnusedValue, Severity::Warning, message));
            }
        }
        Ok(findings)
    }
}
