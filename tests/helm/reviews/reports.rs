//! Markdown and HTML, and templates of one's own.

use super::stories::CHARTS;
use super::{print, run};
use crate::tools::Folder;

const HOSTILE: &str = "note: \"<script>alert(1)</script> | `x` \\e[2J\\n```\\n# [a](b)\"\n";

#[test]
fn values_stay_text() {
    let folder = Folder::of(CHARTS);
    folder.write("hostile.yaml", HOSTILE.as_bytes());
    let report = |format| print(&folder, &format!("old new --old-values mine.yaml -f hostile.yaml -o {format}"));
    assert!(["text", "markdown", "html"].map(report).iter().all(|text| !text.contains('\x1b')));

    let html = report("html");
    assert!(html.starts_with("<!doctype html>") && html.contains("&lt;script&gt;alert(1)"));
    assert!(["<script", "src=", "href=", "url("].iter().all(|markup| !html.contains(markup)));

    let markdown = report("markdown");
    let prose: String = markdown.split("\n````").step_by(2).collect();
    assert!(markdown.contains("\n````diff\n") && !prose.contains("<script") && !prose.contains("[a](b)"), "{markdown}");
    let row = prose.lines().find(|line| line.starts_with("| `note`")).unwrap();
    assert_eq!(row.matches('|').count(), 4, "{row}");
}

#[test]
fn markdown_fits_in_a_comment() {
    let markdown = print(&Folder::of(CHARTS), "old new -f mine.yaml --set copies=500 -o markdown");
    assert!(markdown.len() < 65_536 && markdown.contains("more left out"), "{}", markdown.len());
    assert!(markdown.contains("`hosts` no longer reaches") && markdown.contains("500 to create"));
    assert_eq!(markdown.matches("<details>").count(), markdown.matches("</details>").count());
}

#[test]
fn a_template_can_be_replaced() {
    let folder = Folder::of(CHARTS);
    let with = |template: &str, format: &str| {
        folder.write("own.j2", template.as_bytes());
        run(&folder, &format!("old new --set 'note=<b>*x*' --report-template own.j2 -o {format}"))
    };
    let template = "{{ review.newChart.version }} {{ review.userValues.note }}\n";
    assert_eq!(with(template, "html").stdout, "2.0.0 &lt;b&gt;*x*\n");
    assert_eq!(with(template, "markdown").stdout, "2.0.0 &lt;b&gt;&#42;x&#42;\n");
    assert!(with(template, "json").stderr.contains("needs -o markdown or -o html"));
    assert!(with("\n{{ reveiw }}", "html").stderr.contains("own.j2: line 2: undefined"));
    let endless = "{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}";
    assert!(with(endless, "html").stderr.contains("fuel"));
}
