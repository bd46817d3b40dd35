use chartroom_chart::{index_charts, index_entries};
use chartroom_value::HelmVersion;

#[test]
fn an_index_lists_its_charts_however_it_is_written() {
    let block =
        "apiVersion: v1\nentries:\n  web:\n  - name: web\n    urls: [a]\n\n  # Old.\n  \"db\":\n    - name: db\n";
    let json = r#"{"apiVersion": "v1", "entries": {"web": [], "db": []}}"#;
    for index in [block, &block.replace('\n', "\r\n"), &format!("\u{feff}{block}"), json, &json.replace(' ', "\n  ")] {
        assert_eq!(index_charts(index.as_bytes()).unwrap(), ["db", "web"], "{index}");
    }
    for other in ["<html>", "entries:\n  web: []\n"] {
        assert!(index_charts(other.as_bytes()).unwrap_err().to_string().contains("no API version"));
    }
}

#[test]
fn entries_are_read_as_leniently_as_helm_reads_them() {
    let index = "apiVersion: v1
entries:
  db:
  - &base
    name: db
    version: 9.0.0
    digest: shared
  web:
  - annotations:
      images: |
        - name: other
          version: 7.0.0

    appVersion: 1.10
    dependencies:
    - name: db
      version: 9.0.0
    digest:
    name: web
    urls:
    - web-2.0.0.tgz
    version: 2.0.0
  -
  - {name: web, version: 1.5, appVersion: 7, urls: null}
  - name: web
    version: none
";
    let read = |index: &str| -> Vec<String> {
        let entries = index_entries(index.as_bytes(), "web", HelmVersion::V4).unwrap();
        entries.iter().map(|it| format!("{} {} {:?} {}", it.version, it.app_version, it.urls, it.digest)).collect()
    };
    let expected = [r#"2.0.0 1.1 ["web-2.0.0.tgz"] "#, "1.5 7 [] "];
    for line_end in ["\n", "\r\n", "\r"] {
        assert_eq!(read(&index.replace('\n', line_end)), expected);
    }
    let merging = format!("{index}  - <<: *base\n    name: web\n");
    assert_eq!(read(&merging), ["9.0.0  [] shared", expected[0], expected[1]]);
    let deep = format!("{index}  - urls: {}", "[".repeat(1 << 20));
    assert!(index_entries(deep.as_bytes(), "web", HelmVersion::V4).unwrap_err().to_string().contains("256 levels"));
}
