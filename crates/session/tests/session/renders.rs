//! From a spec to a render, or to the place where it fails.

use chartroom_chart::Selection;
use chartroom_model::{NamedFile, Problem, ReleaseName, RenderSpec, SourceKind};
use chartroom_session::Job;
use chartroom_value::HelmVersion;

use crate::{env, files, load, values};

fn rendered(spec: &RenderSpec) -> Result<String, Problem> {
    let job =
        Job::quick(load(&files("1.0.0"), HelmVersion::V4), spec, env()).map_err(|failure| failure.explain(false))?;
    let render = job.render();
    let manifest = render.manifest.as_ref().map_err(|error| job.explain(job.renderer(), &render, error, false))?;
    Ok(String::from_utf8(manifest.print(Selection::default())).unwrap())
}

#[test]
fn what_the_user_names_wins_over_the_fallback() {
    let mut spec = RenderSpec::default();
    spec.options.release.name = Some("web".into());
    spec.options.fallback = ReleaseName { name: Some("other".into()), namespace: Some("prod".into()) };
    assert!(rendered(&spec).unwrap().contains("  name: web\n  namespace: prod\n"));
}

#[test]
fn set_file_reads_the_spec_and_then_the_chart() {
    let mut spec = RenderSpec { values: values("", "--set-file size=values.yaml"), ..RenderSpec::default() };
    assert!(rendered(&spec).unwrap().contains(r#"size: "size: 1\n""#));
    spec.values.set_files.push(NamedFile::text("values.yaml", "large".to_owned()));
    assert!(rendered(&spec).unwrap().contains(r#"size: "large""#));
}

#[test]
fn a_failure_is_placed_in_the_users_own_text() {
    let cases = [
        (values("a: 1\nsize: null\n", ""), "give a size", SourceKind::Values, 2),
        (values("a: 1\nb: c: d\n", ""), "failed to parse mine.yaml", SourceKind::Values, 2),
        (values("", "size"), "has no value", SourceKind::Set, 1),
    ];
    for (values, words, source, line) in cases {
        let problem = rendered(&RenderSpec { values, ..RenderSpec::default() }).unwrap_err();
        assert!(problem.message.contains(words), "{problem}");
        assert!(problem.findings[0].at.iter().any(|at| (at.source, at.line) == (source, line)), "{problem:?}");
    }
}

#[test]
fn a_finding_about_broken_yaml_names_the_line_that_it_points_at() {
    let spec = RenderSpec { values: values("a:\n  b: 1\n c: 2\n", ""), ..RenderSpec::default() };
    let problem = rendered(&spec).unwrap_err();
    assert!(problem.message.contains("yaml: line 2:"), "Helm's words: {}", problem.message);
    let finding = &problem.findings[0];
    assert!(finding.message.starts_with("line 3 of mine.yaml is not") && finding.at[0].line == 3, "{finding:?}");
}
