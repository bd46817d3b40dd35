use chartroom_chart::index_charts;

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
