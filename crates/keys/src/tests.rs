//! RSA and Ed25519 signatures are deterministic. So with the same keys, serial number and dates, a certificate must
//! equal the one in `fixtures/`, which real Helm made.

use yasna::models::TaggedDerValue;

use crate::{KeyKind, Pair, Request, Role, generate, issue, stand_in};

const AUTHORITY: &str = include_str!("../fixtures/authority-helm4.pem");

fn parts(sequence: &[u8]) -> Vec<Vec<u8>> {
    yasna::parse_der(sequence, |reader| reader.collect_sequence_of(|part| part.read_der())).unwrap()
}

fn tagged(der: &[u8]) -> TaggedDerValue {
    yasna::parse_der(der, |reader| reader.read_tagged_der()).unwrap()
}

fn assert_reissues(expected: &str, role: Role, common_name: &str, names: &[&str], key: &str) {
    let body = parts(&parts(pem::parse(expected).unwrap().contents())[0]);
    let validity = parts(&body[4]);
    let request = Request {
        role,
        common_name: common_name.into(),
        dns_names: names.iter().filter(|name| name.ends_with(".test")).map(ToString::to_string).collect(),
        addresses: names.iter().filter_map(|name| name.parse().ok()).collect(),
        validity: [0, 1].map(|end| {
            let time = String::from_utf8(tagged(&validity[end]).value().into()).unwrap();
            if time.len() == "20060102150405Z".len() { time } else { format!("20{time}") }
        }),
        serial: *[&[0; 16], tagged(&body[1]).value()].concat().last_chunk().unwrap(),
        key: key.into(),
    };
    let pair = issue(&request).unwrap();
    assert_eq!(String::from_utf8(pair.certificate).unwrap(), expected);
    assert_eq!(pair.key, key.as_bytes());
}

#[test]
fn certificates_equal_helms() {
    let rsa = generate(KeyKind::Rsa2048, [29; 32]);
    let ed25519 = generate(KeyKind::Ed25519, [0; 32]);
    for (expected, sha1_key_id) in [(AUTHORITY, false), (include_str!("../fixtures/authority-helm3.pem"), true)] {
        assert_reissues(expected, Role::Authority { sha1_key_id }, "Test CA", &[], &rsa);
    }
    let role = Role::SignedBy(Pair { certificate: AUTHORITY.into(), key: rsa.into() });
    let names = ["10.0.0.1", "::1", "::ffff:1.2.3.4", "a.test"];
    assert_reissues(include_str!("../fixtures/signed.pem"), role, "*.é", &names, &ed25519);
    assert_reissues(include_str!("../fixtures/self-signed.pem"), Role::SelfSigned, "", &["a.test"], &ed25519);
}

#[test]
fn a_stand_in_gives_certificates_of_the_real_size() {
    let issued = |role, key: String| {
        let request = Request {
            role,
            common_name: "a".into(),
            dns_names: Vec::new(),
            addresses: Vec::new(),
            validity: ["20260101000000Z", "20270101000000Z"].map(Into::into),
            serial: [1; 16],
            key: key.into(),
        };
        issue(&request).unwrap()
    };
    let chain = |make: fn(KeyKind, [u8; 32]) -> String| {
        let authority = issued(Role::Authority { sha1_key_id: false }, make(KeyKind::Rsa2048, [29; 32]));
        issued(Role::SignedBy(authority), make(KeyKind::Rsa2048, [30; 32]))
    };
    let real = chain(generate);
    let other = chain(stand_in);
    assert_eq!(real.certificate.len(), other.certificate.len());
    assert!(real.key.len().abs_diff(other.key.len()) <= 8);
    assert_ne!(stand_in(KeyKind::Rsa4096, [1; 32]), stand_in(KeyKind::Rsa4096, [2; 32]));
    assert!(crate::key::Key::parse(&other.key).is_err(), "no other program takes it for a key");
}
