use chartroom_template::{Context, Engine, Extras, Limits, Syntax, Template};
use chartroom_value::HelmVersion;

use crate::support::{dot, host};

fn run(source: &str, zone: &str, extras: Extras, steps: u64) -> Result<String, String> {
    let helm = HelmVersion::default();
    let mut host = host().in_zone(zone);
    let mut engine = Engine::new(Context::new(helm, &mut host, Limits { steps, ..Limits::default() }, extras));
    engine.add("file", &Template::parse(source.into(), Syntax::Go)).unwrap();
    engine.render("file", &dot(helm)).map(|text| String::from_utf8(text).unwrap()).map_err(|error| error.to_string())
}

#[test]
fn a_small_build_has_utc_and_names_what_it_lacks() {
    let small = |source, zone| run(source, zone, Extras::NONE, 10_000);
    assert_eq!(small(r#"{{ date "15 MST" 0 }} {{ htmlDateInZone 0 "UTC" }}"#, "UTC").unwrap(), "00 UTC 1970-01-01");
    assert!(small(r#"{{ htmlDateInZone 0 "Asia/Tokyo" }}"#, "UTC").unwrap_err().contains("time zones"));
    assert!(small("{{ htmlDate 0 }}", "Asia/Tokyo").unwrap_err().contains("time zones"));
    assert!(small(r#"{{ genCA "a" 1 }}"#, "UTC").unwrap_err().contains("keys and certificates"));
    assert!(small(r#"{{ regexMatch `\pL` "a" }}"#, "UTC").unwrap_err().contains("Unicode classes"));
}

/// The results are Helm's with `TZ=Europe/Berlin`.
#[test]
fn parsing_follows_the_local_zone_through_its_changes() {
    for (layout, text, expected) in [
        ("2006-01-02 15:04", "2024-03-31 02:30", "2024-03-31 03:30:00 +0200 CEST"),
        ("2006-01-02 15:04", "2024-10-27 02:30", "2024-10-27 02:30:00 +0100 CET"),
        ("2006-01-02 15:04 MST", "2024-10-27 02:30 CEST", "2024-10-27 02:30:00 +0200 CEST"),
        ("2006-01 MST", "2024-01 CEST", "2023-12-31 23:00:00 +0100 CET"),
        ("2006-01 -07", "2024-07 +02", "2024-07-01 00:00:00 +0200 CEST"),
        ("2006-01 -07", "2024-01 +02", "2024-01-01 00:00:00 +0200 +0200"),
        ("2006 MST", "2024 PST", "2024-01-01 00:00:00 +0000 PST"),
    ] {
        let source = format!("{{{{ toDate {layout:?} {text:?} }}}}");
        assert_eq!(run(&source, "Europe/Berlin", Extras::ALL, 10_000).unwrap(), expected);
    }
}

#[test]
fn a_loop_of_slow_functions_ends_at_the_limit() {
    for call in [r#"genCA "a" 1"#, r#"bcrypt "a""#, r#"derivePassword 1 "pin" "" "" """#, r#"genPrivateKey "rsa""#] {
        let source = format!("{{{{ range 1000 }}}}{{{{ {call} }}}}{{{{ end }}}}");
        assert!(run(&source, "UTC", Extras::ALL, 1_500_000).unwrap_err().contains("limit of 1500000 steps"), "{call}");
    }
}

#[test]
fn keys_differ_within_a_render_and_follow_the_seed() {
    let render = || run(r#"{{ genPrivateKey "ecdsa" }}|{{ genPrivateKey "ecdsa" }}"#, "UTC", Extras::ALL, 100_000);
    let keys = render().unwrap();
    let (first, second) = keys.split_once('|').unwrap();
    assert_ne!(first, second);
    assert_eq!(std::thread::spawn(render).join().unwrap().unwrap(), keys);
}
