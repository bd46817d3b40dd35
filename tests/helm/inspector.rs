//! The template inspector. Where Helm can write the same value, or show that a line ran, it is the judge.

use chartroom_chart::{Chart, File, SizeLimits, unpack};
use chartroom_explain::{Inspector, search_files};
use chartroom_model::{
    Evaluation, FileLine, FileMarks, Helm, Inspected, Inspection, InspectionTopic, NamedFile, PartValue, RenderEnv,
    RenderSpec, Runs,
};
use chartroom_session::{Job, helm_version, load_files};
use chartroom_value::HelmVersion;

use crate::tools::{Folder, Tool, repository};

const MAIN: &str = "templates/main.yaml";
const HELPERS: &str = "templates/_helpers.tpl";
const VALUES: &str = "\
name: Shop
size: 1000000
ports: [80, 80, 443]
image: {repository: nginx, tag: '1.2', pullPolicy: null}
labels: {a: one, b: two}
ingress: {enabled: false, hosts: []}
# annotation: none
annotations: {}
";

/// A chart whose templates have `‸` at the places to ask about.
struct Case {
    files: Vec<(String, String)>,
    spec: RenderSpec,
}

fn env() -> RenderEnv {
    RenderEnv::fixed([7; 32], 1_800_000_000)
}

fn question(file: &str, topic: InspectionTopic) -> Inspection {
    Inspection { file: file.into(), topic, first_run: 0, show_secrets: false }
}

/// The text of each run, in order.
fn texts(runs: &Runs) -> Vec<&str> {
    runs.values.iter().flat_map(|value| (value.first..=value.last).map(|_| &*value.text)).collect()
}

fn places(lines: &[FileLine]) -> Vec<String> {
    lines.iter().map(|it| format!("{}:{}", it.file, it.line)).collect()
}

impl Case {
    fn new(files: &[(&str, &str)]) -> Self {
        let usual = [("Chart.yaml", "apiVersion: v2\nname: demo\nversion: 0.1.0\n"), ("values.yaml", VALUES)];
        let usual = usual.iter().filter(|(path, _)| files.iter().all(|(own, _)| own != path));
        let files = usual.chain(files).map(|(path, text)| (path.to_string(), text.to_string())).collect();
        Self { files, spec: RenderSpec::default() }
    }

    fn of(template: &str) -> Self {
        Self::new(&[(MAIN, template)])
    }

    fn with_values(mut self, text: &str) -> Self {
        self.spec.values.files.push(NamedFile::text("mine.yaml", text.to_owned()));
        self
    }

    fn plain_files(&self) -> Vec<File> {
        self.files.iter().map(|(path, text)| File::new(path.clone(), text.replace('‸', "").as_bytes())).collect()
    }

    fn inspector(&self) -> Inspector {
        let chart = load_files(self.plain_files(), None, helm_version(self.spec.options.helm));
        let job = chart.and_then(|chart| Job::new(chart.into(), &self.spec, env()));
        job.map_err(|failure| failure.explain(true)).unwrap().inspector()
    }

    /// The file and the editor's offset of the caret.
    fn caret(&self) -> (&str, u32) {
        let (path, text) = self.files.iter().find(|(_, text)| text.contains('‸')).unwrap();
        let before = text.split('‸').next().unwrap().replace("\r\n", "\n").replace('\u{feff}', "");
        (path, before.encode_utf16().count() as u32)
    }

    fn part_as(&self, change: impl FnOnce(&mut Inspection)) -> Option<PartValue> {
        let (file, offset) = self.caret();
        let mut question = question(file, InspectionTopic::Part(offset));
        change(&mut question);
        let Inspected::Part(part) = self.inspector().answer(&question) else { panic!("another kind of answer") };
        part
    }

    fn part(&self) -> PartValue {
        self.part_as(|_| {}).expect("a part")
    }

    fn runs(&self) -> Runs {
        self.part().runs.unwrap()
    }

    fn evaluate(&self, expression: &str) -> Evaluation {
        let (file, offset) = self.caret();
        match self.inspector().answer(&question(file, InspectionTopic::Expression(offset, expression.into()))) {
            Inspected::Expression(evaluation) => evaluation,
            other => panic!("{other:?}"),
        }
    }

    fn values_of(&self, expression: &str) -> Vec<String> {
        let evaluation = self.evaluate(expression);
        assert_eq!(evaluation.error, None, "{expression}");
        texts(&evaluation.runs.unwrap()).into_iter().map(String::from).collect()
    }

    fn marks(&self, file: &str) -> FileMarks {
        let Inspected::File(marks) = self.inspector().answer(&question(file, InspectionTopic::File)) else {
            panic!("no marks")
        };
        marks
    }

    fn text(&self, file: &str, from: u32, to: u32) -> &str {
        &self.files.iter().find(|(path, _)| path == file).unwrap().1[from as usize..to as usize]
    }

    /// The text that never ran, each with its reason.
    fn unreached(&self, file: &str) -> Vec<(&str, String)> {
        let unreached = self.marks(file).unreached.into_iter();
        unreached.map(|it| (self.text(file, it.from, it.to).trim(), it.reason.text)).collect()
    }

    /// What Helm prints when `inserted` stands in the caret's place.
    fn helm_prints(&self, major: u8, inserted: &str) -> String {
        let folder = Folder::of("");
        self.files
            .iter()
            .for_each(|(path, text)| folder.write(&format!("chart/{path}"), text.replace('‸', inserted).as_bytes()));
        let outcome = Tool::helm(major).run(&folder, "template chart");
        assert_eq!(outcome.status, Some(0), "{}", outcome.stderr);
        outcome.stdout
    }
}

#[test]
fn an_expression_has_the_values_and_types_that_helm_gives_it_there() {
    let sub = ("charts/sub/Chart.yaml", "apiVersion: v2\nname: sub\nversion: 1.0.0\n");
    let aliases = "apiVersion: v2\nname: demo\nversion: 0.1.0\ndependencies:\n\
                   - {name: sub, version: 1.0.0, alias: one}\n- {name: sub, version: 1.0.0, alias: two}\n";
    let cases = [
        (
            Case::of("a: 1\n{{ $n := 0 }}{{ range $i, $p := .Values.ports }}{{ $n = add $n $p }}\n#x‸x\n{{ end }}"),
            &[".", "$i", "$n", "mul $p 2 | toString", "$.Values.size", "$.Values.nothing", "$.Chart.Name"][..],
        ),
        (
            Case::of(
                "a: 1\n{{ $x := 1 }}{{ with .Values.image }}{{ $x := .tag }}{{ if false }}{{ else }}\n#x‸x\n{{ end }}{{ end }}",
            ),
            &[".repository", "$x", "or .pullPolicy $x", "($y := upper .repository)"],
        ),
        (
            Case::new(&[
                (
                    MAIN,
                    "a: 1\n{{ range $k, $v := .Values.labels }}{{ include \"row\" (dict \"k\" $k \"v\" $v) }}{{ end }}",
                ),
                (HELPERS, "{{ define \"row\" }}\n#x‸x\n{{ end }}{{ define \"twice\" }}{{ . }}{{ . }}{{ end }}"),
            ]),
            &[".k", "include \"twice\" $.v", "tpl \"{{ .k }}!\" ."],
        ),
        (
            Case::new(&[
                ("Chart.yaml", aliases),
                ("values.yaml", "one: {n: 1}\ntwo: {n: 1}\nglobal: {g: true}\n"),
                sub,
                ("charts/sub/templates/a.yaml", "a: 1\n#x‸x\n"),
            ]),
            &[".Values.n", ".Values.global.g", "len .Chart.Name"],
        ),
    ];
    for (mut case, expressions) in cases {
        for (major, helm) in [(3, Helm::V3), (4, Helm::V4)] {
            case.spec.options.helm = helm;
            let probe = |(index, it)| format!("\n#{index}={{{{ typeOf ({it}) }}}} {{{{ {it} | toJson }}}}\n#");
            let printed = case.helm_prints(major, &expressions.iter().enumerate().map(probe).collect::<String>());
            for (index, expression) in expressions.iter().enumerate() {
                let start = format!("#{index}=");
                let expected: Vec<_> = printed.lines().filter_map(|line| line.strip_prefix(&start)).collect();
                let types = case.evaluate(expression).runs.unwrap().values.into_iter();
                let types = types.flat_map(|it| (it.first..=it.last).map(move |_| it.go_type.unwrap()));
                let values = case.values_of(&format!("{expression} | toJson"));
                let unquoted = values.iter().map(|it| serde_json::from_str::<String>(it).unwrap());
                let found: Vec<_> = types.zip(unquoted).map(|(ty, json)| format!("{ty} {json}")).collect();
                assert!(!expected.is_empty());
                assert_eq!(found, expected, "{expression} under Helm {major}");
            }
        }
    }
}

#[test]
fn each_stage_of_a_pipeline_has_the_value_that_helm_prints_when_the_pipeline_ends_there() {
    let stages = [".Values.name", "lower", "printf \"%s-%v\" .Values.size", "trunc 12", "quote"];
    for end in 1..=stages.len() {
        let mut marked = stages.map(String::from);
        marked[end - 1].insert(if end == 1 { 9 } else { 1 }, '‸');
        let ours = Case::of(&format!("a: {{{{ {} }}}}", marked.join(" | "))).runs();
        let printed =
            Case::of("a: 1\n#=‸").helm_prints(4, &format!("{{{{ {} | toJson }}}}", stages[..end].join(" | ")));
        assert_eq!(texts(&ours), [printed.split("#=").nth(1).unwrap().trim()]);
    }
}

#[test]
fn every_kind_of_part_has_its_values() {
    let cases: [(&str, &str, &[&str]); 16] = [
        ("{{ range .Values.ports }}{{ ‸. }}{{ end }}", ".", &["80", "80", "443"]),
        ("{{ range $‸k, $v := .Values.labels }}{{ end }}", "$k", &["\"a\"", "\"b\""]),
        ("{{ range $k, $‸v := .Values.labels }}{{ end }}", "$v", &["\"one\"", "\"two\""]),
        ("{{ ra‸nge $v := .Values.ports }}{{ end }}", "range $v := .Values.ports", &["- 80\n- 80\n- 443"]),
        ("{{ $‸a := 1 }}{{ $a = 2 }}", "$a", &["1"]),
        ("{{ $a := 1 }}{{ $a = 2 }}{{ $‸a }}", "$a", &["2"]),
        ("{{ $.Values.la‸bels.a }}", "$.Values.labels", &["a: \"one\"\nb: \"two\""]),
        ("{{ (.Values.image).t‸ag }}", "(.Values.image).tag", &["\"1.2\""]),
        ("{{ not ‸(eq 1 2) }}", "(eq 1 2)", &["false"]),
        ("{{ .Values.size | in‸t | quote }}", "… | int", &["1000000"]),
        ("{{ .Values.si‸ze }}", ".Values.size", &["1e+06"]),
        ("{{ a‸nd (or 0 1) .Values.nope 3 | not }}", "and (or 0 1) .Values.nope 3", &["nil"]),
        ("{{ and (o‸r 0 1) 2 }}", "or 0 1", &["1"]),
        ("{{ .Capabilities.APIVersions.H‸as \"v1\" | not }}", ".Capabilities.APIVersions.Has \"v1\"", &["true"]),
        ("{{ if false }}{{ else i‸f .Values.name }}{{ end }}", "if .Values.name", &["\"Shop\""]),
        ("\u{feff}# é😀\r\n\r\n{{ \"😀\" | up‸per }}", "… | upper", &["\"😀\""]),
    ];
    for (template, label, expected) in cases {
        let part = Case::of(template).part();
        assert_eq!((&*part.label, &texts(&part.runs.unwrap())[..]), (label, expected), "{template}");
    }
    let part = Case::of("# é😀\r\n{{ .Val‸ues }}").part();
    assert_eq!((part.from, part.to), (9, 16));
    assert_eq!(Case::of("a‸: {{ 1 }}").part_as(|_| {}), None);
}

#[test]
fn a_value_is_shown_as_it_was_when_it_ran() {
    let case = Case::of("{{ $d := dict }}{{ range list \"a\" \"b\" }}{{ $_ := set $‸d . 1 }}{{ end }}");
    assert_eq!(texts(&case.runs()), ["{}", "a: 1"]);
}

#[test]
fn a_helper_tells_its_callers_and_counts_a_call_of_itself_once() {
    let helper = "{{ define \"down\" }}{{ if . }}{{ inc‸lude \"down\" (sub . 1) }}{{ end }}{{ . }}{{ end }}";
    let case =
        Case::new(&[(MAIN, "a: 1\nb: {{ include \"down\" 2 }}\nc: {{ template \"down\" 1 }}"), (HELPERS, helper)]);
    let runs = case.runs();
    assert_eq!(texts(&runs), ["\"0\"", "\"01\"", "\"0\""]);
    let callers: Vec<_> = runs.values.iter().flat_map(|value| places(&value.callers)).collect();
    assert_eq!(callers, [2, 2, 3].map(|line| format!("{MAIN}:{line}")));
}

#[test]
fn many_runs_come_in_pages_and_large_values_are_cut() {
    let case = Case::of("{{ range until 5000 }}{{ $_ := ‸. }}{{ end }}");
    let runs = case.runs();
    assert_eq!((runs.total, runs.values.len()), (5000, 100));
    let last = case.part_as(|question| question.first_run = 4999).unwrap().runs.unwrap();
    assert_eq!((last.values[0].first, texts(&last)), (5000, vec!["4999"]));

    let same = Case::of("{{ range until 250 }}{{ $_ := $.Values.na‸me }}{{ end }}").runs();
    assert_eq!((same.values.len(), same.values[0].last), (1, 250));

    let cut = |template| texts(&Case::of(template).runs())[0].to_owned();
    assert!(cut("{{ $_ := unt‸il 100000 }}").ends_with("- 39\n… 99960 more"));
    assert!(cut("{{ $_ := rep‸eat 1000000 \"x\" }}").ends_with("x… (1000000 bytes in all)\""));
    let dot = cut("{{ $_ := set . \"self\" . }}{{ $_ := ‸. }}");
    assert!(dot.lines().count() <= 41 && dot.contains("\nValues:") && dot.contains("\nself:"), "{dot}");
}

#[test]
fn values_are_there_up_to_a_failure() {
    let template =
        "{{ range list (dict \"a\" (dict \"b\" 1)) dict (dict \"a\" 3) }}\n{{ .a.‸b }}\n{{ end }}\nz: {{ 1 }}";
    let case = Case::of(template);
    assert_eq!(texts(&case.runs()), ["1", "The render failed here: nil pointer evaluating interface {}.b"]);
    assert_eq!(case.values_of("len ."), ["1", "0"]);
    let plain = Case::of(&template.replace('‸', ""));
    assert_eq!(plain.unreached(MAIN), [("z: {{ 1 }}", "Never ran before the render failed.".into())]);

    // Helm renders in the reverse order of the names.
    let earlier = Case::new(&[(MAIN, "{{ ‸. }}"), ("templates/z.yaml", "\n{{ fail \"no\" }}")]);
    let remark = earlier.runs().remark.unwrap();
    assert_eq!(remark.text, "The render failed before it came to this file.");
    assert_eq!(places(remark.at.as_slice()), ["templates/z.yaml:2"]);

    let broken = Case::of("{{ .Val‸ues }}\n{{ if }}");
    assert!(broken.runs().remark.unwrap().text.starts_with("No template ran"));
    assert_eq!(broken.marks(MAIN), FileMarks::default());
}

#[test]
fn an_expression_changes_nothing_for_later_runs() {
    let case = Case::of("{{ $d := dict }}{{ $_ := set $d \"d\" $d }}{{ range until 3 }}a‸: 1\n{{ end }}");
    assert_eq!(case.values_of("set $d.d (toString .) 1 | keys | len"), ["2"; 3]);
    assert_eq!(case.values_of("list (len $.Values) (unset $.Values \"name\" | len) | join \" \""), ["\"7 6\""; 3]);
    assert_eq!(case.values_of("set dict \"a\" (list 1)"), ["a:\n  - 1"; 3]);
    assert_eq!(case.values_of("len (until 100000000)"), ["the expression takes too much time or memory"; 3]);
}

#[test]
fn the_scope_is_that_of_the_line() {
    let with = "{{- with .Values.image }}‸\n{{ .tag }}{{ end }}";
    assert_eq!(Case::of(with).values_of(".Values.name"), ["\"Shop\""]);
    let declared = Case::of("{{- $a := 1 }}\n{{- $b := 2 }}‸\n{{- $c := 3 }}");
    assert_eq!(declared.values_of("{{ add $a $b }}"), ["3"]);
    assert_eq!(declared.evaluate("").variables, ["$", "$a", "$b"]);
    assert_eq!(declared.evaluate("$c").error.unwrap(), "undefined variable \"$c\"");
    assert_eq!(declared.evaluate("nope 1").error.unwrap(), "function \"nope\" not defined");
    assert!(declared.evaluate("1 }} {{ 2").error.unwrap().starts_with("give one pipeline"));
    assert_eq!(declared.values_of(".Values.a.b"), ["nil pointer evaluating interface {}.b"]);
    assert_eq!(Case::of("{{ range $p := .Values.ports }}‸\n{{ end }}").values_of("$p"), ["80", "80", "443"]);
    let closed = Case::of("{{ if .Values.ingress.enabled }}\na‸: 1\n{{ end }}").evaluate(".").runs.unwrap();
    assert_eq!(closed.remark.unwrap().text, "Never ran, because `.Values.ingress.enabled` is false.");
}

#[test]
fn no_place_in_a_template_is_a_bad_one_to_ask_about() {
    let whole = "{{/* c */}}{{- define \"a\" -}}é{{ . }}{{- end -}}\n{{ range $i, $v := list 1 2 }}{{ if and $i (or $v 0) -}}\n\
                 {{ break }}{{ else if $v }}{{ end }}{{ else }}{{ block \"b\" . }}x{{ end }}{{ end }}{";
    let cut = [9, 22, 70, 101].map(|end| &whole[..end]);
    for template in cut.into_iter().chain([whole, "", "{{ ) . ( }}{{ end }}{{ else }}{{ $a, }}"]) {
        let inspector = Case::of(template).inspector();
        assert!(matches!(inspector.answer(&question(MAIN, InspectionTopic::File)), Inspected::File(_)));
        for offset in (0..template.len() as u32 + 2).chain([u32::MAX]) {
            let ask = |topic| inspector.answer(&Inspection { show_secrets: true, ..question(MAIN, topic) });
            ask(InspectionTopic::Part(offset));
            let Inspected::Expression(answer) = ask(InspectionTopic::Expression(offset, "list . $ | len".into()))
            else {
                panic!()
            };
            assert!(texts(&answer.runs.unwrap()).iter().all(|text| *text == "2"), "{template} at {offset}");
        }
    }
}

#[test]
fn the_lines_that_are_dimmed_are_those_that_helm_does_not_print() {
    let template = "a: 1
{{- if .Values.ingress.enabled }}
#1.
  {{- if true }}
#2.
  {{- end }}
{{- else if .Values.name }}
#3.
{{- else }}
#4.
{{- end }}
{{- range .Values.ports }}
  {{- if eq . 443.0 }}
#5.
  {{- else }}
#6.
  {{- end }}
  {{- continue }}
#7.
{{- else }}
#8.
{{- end }}
{{- range $host := .Values.ingress.hosts }}
#9.
{{- end }}
{{- if and .Values.name .Values.ingress.enabled .Values.size }}
#10.
{{- end }}
{{- with and .Values.name (len .Values.annotations) }}
#11.
{{- end }}
{{- define \"unused\" }}
#12.
{{- end }}
#13.
";
    let case = Case::of(template);
    let unreached = case.unreached(MAIN);
    let printed = case.helm_prints(4, "");
    for line in (1..=13).map(|number| format!("#{number}.")) {
        assert_ne!(unreached.iter().any(|(text, _)| text.contains(&line)), printed.contains(&line), "{line}");
    }
    let reasons = [
        "`.Values.ingress.enabled` is false",
        "`.Values.name` is set",
        "a `break` or a `continue` always came first",
        "`.Values.ports` is set",
        "`.Values.ingress.hosts` is empty",
        "`.Values.ingress.enabled` is false",
        "`(len .Values.annotations)` is 0",
        "nothing called `unused`",
    ];
    let found: Vec<_> = unreached.into_iter().map(|(_, reason)| reason).collect();
    assert_eq!(found, reasons.map(|reason| format!("Never ran, because {reason}.")));
}

#[test]
fn a_file_that_does_not_run_says_why() {
    let remark = |case: Case, file| case.marks(file).remark.unwrap().text;
    let parent = "apiVersion: v2\nname: demo\nversion: 0.1.0\ndependencies:\n\
                  - {name: sub, version: 1.0.0, condition: ingress.enabled}\n";
    let sub = "charts/sub/templates/a.yaml";
    let off = [
        ("Chart.yaml", parent),
        ("charts/sub/Chart.yaml", "apiVersion: v2\nname: sub\nversion: 1.0.0\n"),
        (sub, "a: 1"),
    ];
    assert!(remark(Case::new(&off), sub).contains("switched off"));
    assert!(remark(Case::of("{{ if false }}a: 1{{ end }}\n"), MAIN).contains("writes nothing"));
    let jinja = "apiVersion: v2\nname: demo\nversion: 0.1.0\nannotations: {chartroom/jinja: 'true'}\n";
    let files = [("Chart.yaml", jinja), ("templates/a.yaml.j2", "a: {{ Values.name }}")];
    assert!(remark(Case::new(&files), "templates/a.yaml.j2").contains("Go templates only"));
}

#[test]
fn secrets_are_masked_unless_shown() {
    let secret = "kind: Secret\napiVersion: v1\nmetadata: {name: s}\ndata:\n  a: {{ .Values.opaque | b64enc }}\n  \
                  b: {{ .Values.auth.password | b64enc }}\n  c: {{ .Values.code | int64 | toString | b64enc }}\n";
    let values = "opaque: zebra-crossing\nauth: {password: q7x, user: admin}\ncode: 12345678\n";
    let case = Case::new(&[(MAIN, "a‸: 1"), ("templates/secret.yaml", secret)]).with_values(values);
    let expressions = [
        ".Values",
        ".Values.opaque",
        ".Values.opaque | b64enc | quote",
        "printf \"%s%s\" (repeat 9995 \" \") .Values.opaque",
        ".Values.auth.password",
        ".Values.auth.password | b64enc",
        ".Values.auth | toYaml",
        ".Values.code",
        "fail .Values.opaque",
        "include (print .Template.BasePath \"/secret.yaml\") .",
    ];
    for expression in expressions {
        let runs = case.evaluate(expression).runs.unwrap();
        let text = texts(&runs)[0];
        assert!(runs.is_masked, "{expression}: {text}");
        let copies = ["zebra", "emVicmE", "q7x", "cTd4", "12345678", "1.2345678", "MTIzNDU2Nzg"];
        assert!(!copies.iter().any(|it| text.contains(it)), "{expression}: {text}");
    }
    assert_eq!(case.values_of(".Values.auth.user"), ["\"admin\""]);
    let hovered =
        Case::new(&[(MAIN, "{{ .Values.opa‸que }}: 1"), ("templates/secret.yaml", secret)]).with_values(values);
    assert_eq!(texts(&hovered.runs()), ["(hidden)"]);
    let shown = hovered.part_as(|question| question.show_secrets = true).unwrap();
    assert_eq!(texts(&shown.runs.unwrap()), ["\"zebra-crossing\""]);
}

#[test]
fn a_name_leads_to_the_definition_that_helm_uses_and_to_its_uses() {
    let sub_helpers = "charts/sub/templates/_h.tpl";
    let files = [
        (
            MAIN,
            "a: {{ include \"x.na‸me\" . }}\n{{/* include \"x.name\" */}}\nb: {{ include (print \"x.\" \"name\") . }}",
        ),
        (HELPERS, "\n{{ define \"x.name\" }}parent{{ end }}"),
        ("values.yaml", "text: '{{ template \"x.name\" . }}'"),
        ("charts/sub/Chart.yaml", "apiVersion: v2\nname: sub\nversion: 1.0.0\n"),
        (sub_helpers, "{{ define \"x.name\" }}child{{ end }}"),
    ];
    let case = Case::new(&files);
    assert!(case.helm_prints(4, "").contains("a: parent"));
    let named = case.part().template.unwrap();
    assert_eq!(places(&named.definitions), [format!("{HELPERS}:2"), format!("{sub_helpers}:1")]);
    assert_eq!(places(&named.uses), [format!("{MAIN}:1"), format!("{MAIN}:3"), "values.yaml:1".into()]);
    assert!(case.unreached(sub_helpers)[0].1.contains("replaces this one"));

    let broken = Case::new(&[(MAIN, "{{ if ) }}\n{{ include \"x.na‸me\" "), files[1]]);
    assert_eq!(places(&broken.part().template.unwrap().definitions), [format!("{HELPERS}:2")]);
    let by_path = Case::new(&[(MAIN, "{{ include (print $.Template.BasePath \"/_hel‸pers.tpl\") . }}"), files[1]]);
    assert_eq!(places(&by_path.part().template.unwrap().definitions), [format!("{HELPERS}:1")]);
}

#[test]
fn all_files_are_searched() {
    let long = format!("{}Needle", "x ".repeat(500));
    let files = Case::new(&[("README.md", &long), (MAIN, "a\r\nthe needle\r\n"), ("files/a", &"needle\n".repeat(600))]);
    let found = search_files(&files.plain_files(), "needle");
    assert_eq!((found.total, found.lines.len()), (602, 500));
    assert_eq!(found.lines[0], FileLine { file: MAIN.into(), line: 2, text: "the needle".into() });
    assert!(found.lines[1].text.ends_with("x Needle"));
    assert_eq!(search_files(&files.plain_files(), "Needle").total, 1);
}

#[test]
fn a_key_that_is_nearly_a_declared_one_is_marked() {
    let template = "\
a: {{ .Values.imag }}{{ $.Values.image.repositry }}{{ with .Values.image }}{{ .pullpolicy }}{{ .pullPolicy }}{{ end }}
{{ if false }}{{ .Values.ingress.enbled.x }}{{ .Values.fromSchma }}{{ end }}
b: {{ .Values.unrelated }}{{ .Values.annotation }}{{ .Values.port }}{{ .Values.names }}{{ .Values.AsMap | len }}
c: {{ (dict \"image\" 1).imag }}";
    let schema = r##"{"$ref": "#/$defs/a", "$defs": {"a": {"properties": {"names": {}, "fromSchema": {}}}}}"##;
    let case = Case::new(&[(MAIN, template), ("values.schema.json", schema)]).with_values("port: 1");
    let misspelt = case.marks(MAIN).misspelt;
    let found: Vec<_> = misspelt.iter().map(|it| (case.text(MAIN, it.from, it.to), &*it.meant)).collect();
    let expected = [
        ("imag", "image"),
        ("repositry", "repository"),
        ("pullpolicy", "pullPolicy"),
        ("enbled", "enabled"),
        ("fromSchma", "fromSchema"),
    ];
    assert_eq!(found, expected);
    assert_eq!(misspelt[2].message, "The chart declares no `.Values.image.pullpolicy`. Did you mean `pullPolicy`?");

    let sub = "charts/sub/templates/a.yaml";
    let files = [
        ("charts/sub/Chart.yaml", "apiVersion: v2\nname: sub\nversion: 1.0.0\n"),
        ("charts/sub/values.yaml", "memory: 1"),
        (sub, "a: {{ .Values.memroy }}{{ .Values.imag }}"),
    ];
    let meant: Vec<_> = Case::new(&files).marks(sub).misspelt.into_iter().map(|it| it.meant).collect();
    assert_eq!(meant, ["memory"]);
}

#[test]
#[ignore = "needs ../shared"]
fn every_template_of_large_charts_can_be_inspected() {
    for name in ["bitnami-redis", "traefik"] {
        let archive = std::fs::read(repository().join("../shared/corpus").join(name).join("chart.tgz")).unwrap();
        let files = unpack(&archive, SizeLimits::default()).unwrap();
        let chart = Chart::load(files.clone(), HelmVersion::V4, SizeLimits::default()).unwrap();
        let job = Job::new(chart.into(), &RenderSpec::default(), env()).map_err(|it| it.explain(true)).unwrap();
        let outputs = job.render().outputs;
        let inspector = job.inspector();
        for file in files.iter().filter(|file| file.path.starts_with("templates/")) {
            let Inspected::File(marks) = inspector.answer(&question(&file.path, InspectionTopic::File)) else {
                panic!()
            };
            // With no failure and no `break`, a test or a missing call explains all that never ran.
            let is_explained = marks.unreached.iter().all(|it| !it.hint.is_empty());
            assert!(is_explained || file.data.lossy().contains("break"), "{name} {}: {marks:?}", file.path);
            let is_blank = outputs.iter().any(|it| it.file == file.path && it.text.trim_ascii().is_empty());
            assert_eq!(marks.remark.is_some(), is_blank, "{name} {}", file.path);
        }
    }
}
