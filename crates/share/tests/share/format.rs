//! Links and files: whole, damaged and hostile.

use std::io::Write;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use chartroom_chart::{File, pack};
use chartroom_model::{HistoryStep, Shared, Strategy};
use chartroom_share::{Document, Error, MAX_UNPACKED_LINK_BYTES, Published, is_review};
use flate2::Compression;
use flate2::write::ZlibEncoder;
use serde_json::{Value, json};

use crate::files;

const FILE: &str = include_str!("fixtures/format-1.review.json");
const LINK: &str = include_str!("fixtures/format-1.link.txt");
const FILE_2: &str = include_str!("fixtures/format-2.review.json");
const LINK_2: &str = include_str!("fixtures/format-2.link.txt");

fn open(text: impl AsRef<[u8]>) -> Result<Shared, Error> {
    Document::read(text.as_ref())?.open(&[])
}

/// The fixture's error, once `value` is at `pointer`.
fn refusal(pointer: &str, value: Value) -> String {
    let mut document: Value = serde_json::from_str(FILE).unwrap();
    *document.pointer_mut(pointer).unwrap() = value;
    open(document.to_string()).unwrap_err().to_string()
}

#[test]
fn format_1_opens() {
    let shared = open(FILE).unwrap();
    assert_eq!(open(LINK).unwrap(), shared);
    assert_eq!(Vec::from_iter(shared.files.keys()), ["Chart.yaml", "NEWS.txt", "logo.png", "templates/map.yaml"]);
    assert_eq!(
        Vec::from_iter(shared.spec.installed.charts[0].keys()),
        ["Chart.yaml", "logo.png", "templates/map.yaml"]
    );
    assert_eq!(shared.files["logo.png"].bytes(), [255, 0]);
    assert!(shared.spec.installed.charts[0]["Chart.yaml"].bytes().ends_with(b"1.0.0\n"));
    assert_eq!((shared.spec.flags.strategy, shared.spec.flags.server_side), (Strategy::ReuseValues, Some(false)));
    assert_eq!((&shared.spec.installed.steps[1], shared.spec.installed.live_after), (&HistoryStep::RollBack(1), 2));
    let threads = shared.discussion.threads();
    let threads = threads.iter().map(|thread| (thread[0].on.to_string(), thread[0].resolved));
    assert_eq!(Vec::from_iter(threads), [("ConfigMap/shop data.size".into(), false), ("size".into(), true)]);
    assert!(shared.discussion.ticks_of("ConfigMap/shop", "000000000000")[0].is_given());
}

fn assert_within(part: &Value, whole: &Value) {
    match part {
        Value::Object(fields) => fields.iter().for_each(|(key, value)| assert_within(value, &whole[key])),
        Value::Array(items) => items.iter().enumerate().for_each(|(index, item)| assert_within(item, &whole[index])),
        _ => assert_eq!(part, whole),
    }
}

#[test]
fn a_plan_of_format_2_keeps_its_dry_run_and_who_said_what() {
    let fixture = include_str!("fixtures/format-2-plan.review.json");
    let mut shared = open(fixture).unwrap();
    let answers = shared.spec.installed.dry_run.iter().map(|it| (it.is_tried, it.refusal.is_some()));
    assert_eq!(Vec::from_iter(answers), [(true, false), (false, false), (true, true)]);
    shared.discussion.aliases.push(("of-the-secret".into(), "000000000000".into()));
    let file = Document::new(&shared, &[]).unwrap().to_file().unwrap();
    assert_within(&fixture.parse().unwrap(), &file.parse().unwrap());
    assert!(!file.contains("of-the-secret"));
}

#[test]
fn format_2_opens_and_what_is_written_has_all_its_fields() {
    let shared = open(FILE_2).unwrap();
    assert_eq!(open(LINK_2).unwrap(), shared);
    assert_eq!(open(FILE).unwrap(), shared);
    let document = Document::new(&shared, &[]).unwrap();
    let file = document.to_file().unwrap();
    assert_within(&serde_json::from_str(FILE_2).unwrap(), &serde_json::from_str(&file).unwrap());
    assert_eq!(open(document.to_fragment().unwrap()).unwrap(), shared);
}

#[test]
fn both_outlast_editors_and_mail() {
    let (start, rest) = LINK.trim().split_at(76);
    let texts = [
        format!("\u{feff}\r\n{}\r\n", FILE.replace('\n', "\r\n")),
        format!("\u{feff}{start}\r\n{rest}\r\n"),
        format!("{start}%20{rest})."),
    ];
    for text in texts {
        assert!(is_review(text.as_bytes()));
        assert_eq!(open(text), open(FILE));
    }
    let wide: Vec<_> = format!("\u{feff}{FILE}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert!(is_review(&wide) && open(wide).unwrap_err().to_string().contains("UTF-16"));
    assert!(!is_review(b"{\"size\": 1}") && !is_review(b"see: https://a.example/#review=1.x"));
}

#[test]
fn a_link_that_is_cut_or_changed_never_opens_as_something_else() {
    let link = LINK.trim();
    let whole = open(LINK);
    for at in link.find("1.").unwrap()..link.len() {
        assert_eq!(open(&link[..at]), Err(Error::Garbled), "{at}");
        let changed = open(format!("{}A{}", &link[..at], &link[at + 1..]));
        assert!(changed == Err(Error::Garbled) || changed == whole, "{at}");
    }
    assert_eq!(
        open(&FILE[..FILE.find("\"leftOut").unwrap()]),
        Err(Error::Damaged("it ends too soon, at line 17".into()))
    );
}

#[test]
fn a_newer_one_is_told_from_a_damaged_one() {
    assert_eq!(open("#review=3.anything at all"), Err(Error::Newer(3)));
    assert_eq!(open(r#"{"chart": 5, "chartroomReview": 7}"#), Err(Error::Newer(7)));
    assert_eq!(open("{}"), Err(Error::NotAReview));
    assert_eq!(open(FILE.replacen('{', r#"{"later": [1],"#, 1)), open(FILE));
}

#[test]
fn a_link_is_not_unpacked_past_the_limit() {
    let mut packer = ZlibEncoder::new(Vec::new(), Compression::fast());
    packer.write_all(&vec![b' '; MAX_UNPACKED_LINK_BYTES + (1 << 20)]).unwrap();
    let mut packed = packer.finish().unwrap();
    // Whoever read on to the end would find it damaged instead.
    *packed.last_mut().unwrap() ^= 1;
    let error = open(format!("#review=1.{}", BASE64_URL_SAFE_NO_PAD.encode(packed))).unwrap_err();
    assert_eq!(error.to_string(), "is too large: it unpacks to more than 16 MiB");
}

#[test]
fn what_the_page_could_not_hold_is_refused() {
    assert!(refusal("/upgrade/charts", json!(vec![json!({}); 400_000])).contains("more than 300000 items"));
    assert!(refusal("/upgrade/steps", json!(vec![json!({"rollBack": 1}); 65])).contains("more than 64 revisions"));
    assert!(refusal("/upgrade/installed/chart", json!(1)).contains("chart is missing"));
    assert!(refusal("/inputs/values", json!(vec![json!({"name": "a", "text": ""}); 2])).contains("the same name"));
    assert!(refusal("/chart/files", json!({"../a": ""})).contains("\"../a\" is not a path within a chart"));
    assert!(refusal("/chart", json!({})).contains("no files"));
    for url in ["javascript:alert(1)", "/api/chart", "https://a.example@b.example/c.tgz", "https://a.example\\@b/c"] {
        assert!(refusal("/chart", json!({"url": url})).contains("not a plain http or https"), "{url}");
    }
    let repeated = json!({
        "chartroomReview": 1,
        "chart": {"files": {"a": " ".repeat(5 << 20)}},
        "upgrade": {"charts": vec![json!({"likeNew": true}); 64]},
    });
    assert_eq!(open(repeated.to_string()), Err(Error::TooLarge("it has more than 256 MiB of charts".into())));
    let limitless = open(FILE.replace("\"helmVersion\"", r#""limits": {"steps": "99999999999"}, "helmVersion""#));
    assert_eq!(limitless, open(FILE));
}

#[test]
fn a_chart_goes_by_its_address_and_digest_with_the_edits() {
    let mut random = fastrand::Rng::with_seed(1);
    let noise: String = (0..60_000).map(|_| random.alphanumeric()).collect();
    let publish = |address: &str, values: &str| {
        let texts = [("Chart.yaml", "name: shop"), ("noise", &noise), ("gone", ""), ("values.yaml", values)];
        let archive = pack("shop", &texts.map(|(path, text)| File::new(path, text.as_bytes()))).unwrap();
        [Published::new(&(address.into(), archive.into())).unwrap()]
    };
    let address = "https://charts.example/shop.tgz";
    let edited = files(&[("Chart.yaml", "name: shop"), ("noise", &noise), ("values.yaml", "a: 2")]);
    let shared = Shared { files: edited, ..Shared::default() };
    assert_eq!(Document::new(&shared, &[]).unwrap().to_fragment(), None);
    assert!(Document::new(&shared, &publish(&format!("{address}?token=1"), "a: 1")).unwrap().addresses().is_empty());

    let fragment = Document::new(&shared, &publish(address, "a: 1")).unwrap().to_fragment().unwrap();
    let read = || Document::read(fragment.as_bytes()).unwrap();
    assert!(fragment.len() < 500 && read().addresses() == [address]);
    assert_eq!(read().open(&publish(address, "a: 1")).unwrap(), shared);
    assert!(read().open(&publish(address, "a: 3")).unwrap_err().to_string().contains("has changed since"));
}
