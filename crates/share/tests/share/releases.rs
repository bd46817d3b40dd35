//! The file of a repository's releases.

use chartroom_model::{DeployerSpec, ReleaseAction};
use chartroom_share::{Error, ReleasesFile, is_releases_file};

const FILE: &str = include_str!("fixtures/releases-1.review.json");

#[test]
fn format_1_opens_however_it_was_saved() {
    for text in [FILE.to_owned(), format!("\u{feff}\r\n{}\r\n", FILE.replace('\n', "\r\n"))] {
        assert!(is_releases_file(text.as_bytes()));
        let file = ReleasesFile::read(text.as_bytes()).unwrap();
        let rows = file.list.releases.iter().map(|row| (&*row.label, row.action, row.opens));
        use ReleaseAction::{None, Uninstall, Upgrade};
        assert_eq!(
            Vec::from_iter(rows),
            [("shop/db", Uninstall, true), ("shop/web", Upgrade, true), ("shop/same", None, false)]
        );
        assert_eq!(file.discussions()[0].comments[0].text, "Is there a backup?");
        let web = file.open(&file.list.releases[1].key).unwrap();
        assert_eq!(Vec::from_iter(web.files.keys()), ["Chart.yaml", "templates/map.yaml", "values.yaml"]);
        assert_eq!(web.spec.installed.charts[0], web.files);
        assert_eq!(web.spec.installed.values.files[0].content.bytes(), b"size: medium\n");
        let rules: DeployerSpec = serde_json::from_str(&web.spec.installed.deployer).unwrap();
        assert_eq!(rules.post_render[0].after["metadata"]["labels"]["team"], "shop");
    }
}

#[test]
fn a_newer_or_damaged_file_says_so() {
    let refusal = |from: &str, to: &str| ReleasesFile::read(FILE.replace(from, to).as_bytes()).unwrap_err();
    assert_eq!(refusal("\"chartroomReleases\": 1", "\"chartroomReleases\": 2"), Error::NewerReleases(2));
    assert_eq!(refusal("\"chartroomReview\": 2", "\"chartroomReview\": 99"), Error::Newer(99));
    assert_eq!(refusal("        0,\n", "        7,\n"), Error::Damaged("a release's chart is missing".into()));
    assert!(refusal("templates/map.yaml", "../map.yaml").to_string().contains("not a path within a chart"));
}
