//! chartroom accepts the certificates that Helm accepts, and no others.

use std::time::{SystemTime, UNIX_EPOCH};

use chartroom_test_support::Helm;
use openssl::asn1::Asn1Time;
use openssl::bn::BigNum;
use openssl::ec::{EcGroup, EcKey};
use openssl::hash::MessageDigest;
use openssl::nid::Nid;
use openssl::pkey::{Id, PKey, Private};
use openssl::rsa::Rsa;
use openssl::ssl::{SslAcceptor, SslMethod, SslMode, SslVerifyMode};
use openssl::x509::extension::{BasicConstraints, ExtendedKeyUsage, KeyUsage, SubjectAlternativeName};
use openssl::x509::{X509, X509Name};
use serde_json::{Value, json};

use crate::Case;
use crate::proxy::{self, Verdict};
use crate::site::{Site, config};

pub const CASES: &[Case] = &[
    ("tls-accepted", what_helm_accepts_is_accepted),
    ("tls-refused", what_helm_refuses_is_refused),
    ("tls-clients", any_client_certificate_is_presented),
];

const DAY: i64 = 86_400;

/// What a certificate is to say.
pub struct Draft {
    name: &'static str,
    key: PKey<Private>,
    /// With none, it has no basic constraints.
    is_authority: Option<bool>,
    /// An address or a DNS name, or empty.
    host: &'static str,
    is_version_1: bool,
    is_only_for_clients: bool,
    days_left: i64,
    digest: MessageDigest,
}

pub struct Pair {
    certificate: X509,
    key: PKey<Private>,
}

fn curve(name: Nid) -> PKey<Private> {
    PKey::from_ec_key(EcKey::generate(&EcGroup::from_curve_name(name).unwrap()).unwrap()).unwrap()
}

fn rsa(bits: u32) -> PKey<Private> {
    PKey::from_rsa(Rsa::generate(bits).unwrap()).unwrap()
}

pub fn leaf(name: &'static str) -> Draft {
    Draft {
        name,
        key: curve(Nid::X9_62_PRIME256V1),
        is_authority: Some(false),
        host: "127.0.0.1",
        is_version_1: false,
        is_only_for_clients: false,
        days_left: 1,
        digest: MessageDigest::sha256(),
    }
}

pub fn authority(name: &'static str) -> Draft {
    Draft { is_authority: Some(true), ..leaf(name) }
}

impl Draft {
    /// With no `signer`, it signs itself.
    pub fn sign(self, signer: Option<&Pair>) -> Pair {
        let mut name = X509Name::builder().unwrap();
        name.append_entry_by_nid(Nid::COMMONNAME, self.name).unwrap();
        let name = name.build();
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_secs() as i64;
        let mut builder = X509::builder().unwrap();
        builder.set_serial_number(&BigNum::from_u32(fastrand::u32(1..)).unwrap().to_asn1_integer().unwrap()).unwrap();
        builder.set_subject_name(&name).unwrap();
        builder.set_issuer_name(signer.map_or(&*name, |signer| signer.certificate.subject_name())).unwrap();
        builder.set_not_before(&Asn1Time::from_unix(now - 9 * DAY).unwrap()).unwrap();
        builder.set_not_after(&Asn1Time::from_unix(now + self.days_left * DAY).unwrap()).unwrap();
        builder.set_pubkey(&self.key).unwrap();
        let mut hosts = SubjectAlternativeName::new();
        let hosts = if self.host.starts_with("127") { hosts.ip(self.host) } else { hosts.dns(self.host) };
        let extensions = [
            Some(match self.is_authority {
                Some(true) => BasicConstraints::new().critical().ca().build(),
                Some(false) => BasicConstraints::new().critical().build(),
                None => KeyUsage::new().digital_signature().key_cert_sign().build(),
            }),
            (!self.host.is_empty()).then(|| hosts.build(&builder.x509v3_context(None, None))),
            self.is_only_for_clients.then(|| ExtendedKeyUsage::new().client_auth().build()),
        ];
        if !self.is_version_1 {
            builder.set_version(2).unwrap();
            extensions.into_iter().flatten().for_each(|it| builder.append_extension(it.unwrap()).unwrap());
        }
        builder.sign(signer.map_or(&self.key, |signer| &signer.key), self.digest).unwrap();
        Pair { certificate: builder.build(), key: self.key }
    }
}

impl Pair {
    pub fn pem(&self) -> String {
        String::from_utf8(self.certificate.to_pem().unwrap()).unwrap()
    }

    /// In the older form for its kind of key, if there is one.
    pub fn key_pem(&self) -> String {
        let pem = match self.key.id() {
            Id::RSA => self.key.rsa().unwrap().private_key_to_pem(),
            Id::EC => self.key.ec_key().unwrap().private_key_to_pem(),
            _ => self.key.private_key_to_pem_pkcs8(),
        };
        String::from_utf8(pem.unwrap()).unwrap()
    }

    /// A server that shows this certificate however weak it is, and takes any that a client has.
    pub fn acceptor(&self) -> SslAcceptor {
        let mut builder = SslAcceptor::mozilla_intermediate_v5(SslMethod::tls_server()).unwrap();
        builder.set_security_level(0);
        builder.set_mode(SslMode::NO_AUTO_CHAIN);
        builder.set_certificate(&self.certificate).unwrap();
        builder.set_private_key(&self.key).unwrap();
        builder.set_verify_callback(SslVerifyMode::PEER, |_, _| true);
        builder.build()
    }
}

/// Whether Helm and chartroom each connect to a server that shows `served`.
fn connect(site: &Site, served: &Pair, trusted: &[&Pair], settings: Value, flags: &str) -> [bool; 2] {
    site.write("ca.pem", &trusted.iter().map(|pair| pair.pem()).collect::<String>());
    proxy::serving(
        site,
        Some(&served.acceptor()),
        |_| Verdict::Pass,
        |address| {
            let mut cluster = settings;
            cluster["server"] = address.into();
            site.write("config", &config(cluster, json!({"token": "any"})).to_string());
            let line = format!("list --kubeconfig config {flags}");
            [site.helm(Helm::V4, &line), site.run(&line)].map(|outcome| {
                assert!(matches!(outcome.status, Some(0 | 1)), "{outcome:?}");
                outcome.status == Some(0)
            })
        },
    )
}

fn trusting() -> Value {
    json!({"certificate-authority": "ca.pem"})
}

fn what_helm_accepts_is_accepted(site: &Site) {
    let accepts = |what: &str, served: &Pair, trusted: &[&Pair]| {
        assert_eq!(connect(site, served, trusted, trusting(), ""), [true; 2], "{what}");
    };
    let ca = authority("ca").sign(None);
    let server = leaf("server").sign(Some(&ca));
    accepts("the usual", &server, &[&ca]);
    accepts("the server's own certificate", &server, &[&server]);
    accepts("an authority that signed itself", &ca, &[&ca]);
    accepts("an authority that another signed", &authority("server").sign(Some(&ca)), &[&ca]);
    let middle = authority("middle").sign(Some(&ca));
    accepts("an intermediate one without its root", &leaf("server").sign(Some(&middle)), &[&middle]);
    let namesake = authority("ca").sign(None);
    accepts("the first of two with one name", &server, &[&ca, &namesake]);
    accepts("the second of two with one name", &server, &[&namesake, &ca]);
    let old = Draft { is_version_1: true, ..authority("old") }.sign(None);
    accepts("an authority of version 1", &leaf("server").sign(Some(&old)), &[&old]);
    for (what, key) in [("P-521", curve(Nid::SECP521R1)), ("RSA of 1024 bits", rsa(1024))] {
        let ca = Draft { key: key.clone(), ..authority("ca") }.sign(None);
        accepts(what, &Draft { key, ..leaf("server") }.sign(Some(&ca)), &[&ca]);
    }
    accepts("Ed25519", &Draft { key: PKey::generate_ed25519().unwrap(), ..leaf("server") }.sign(Some(&ca)), &[&ca]);

    let named = Draft { host: "*.cluster.test", ..leaf("server") }.sign(Some(&ca));
    assert_eq!(connect(site, &named, &[&ca], trusting(), "--kube-tls-server-name api.cluster.test"), [true; 2]);
    assert_eq!(connect(site, &server, &[&ca], json!({}), "SSL_CERT_FILE=ca.pem"), [true; 2]);
    assert_eq!(connect(site, &named, &[&old], trusting(), "HELM_KUBEINSECURE_SKIP_TLS_VERIFY=1"), [true; 2]);
}

fn what_helm_refuses_is_refused(site: &Site) {
    let refuses = |what: &str, served: Draft, signer: &Pair, flags: &str| {
        assert_eq!(connect(site, &served.sign(Some(signer)), &[signer], trusting(), flags), [false; 2], "{what}");
    };
    let ca = authority("ca").sign(None);
    refuses("expired", Draft { days_left: -1, ..leaf("server") }, &ca, "");
    refuses("for another address", Draft { host: "127.0.0.2", ..leaf("server") }, &ca, "");
    refuses("only for clients", Draft { is_only_for_clients: true, ..leaf("server") }, &ca, "");
    refuses("signed with SHA-1", Draft { digest: MessageDigest::sha1(), ..leaf("server") }, &ca, "");
    let by_name = "--kube-tls-server-name api.cluster.test";
    refuses("named only as its subject", Draft { host: "", ..leaf("api.cluster.test") }, &ca, by_name);
    refuses("half a wildcard", Draft { host: "a*.cluster.test", ..leaf("server") }, &ca, by_name);
    refuses("an expired authority", leaf("server"), &Draft { days_left: -1, ..authority("ca") }.sign(None), "");
    refuses("a signer that is no authority", leaf("server"), &leaf("ca").sign(None), "");
    refuses("a signer that does not say", leaf("server"), &Draft { is_authority: None, ..leaf("ca") }.sign(None), "");

    let server = leaf("server").sign(Some(&ca));
    let [other, third] = [(); 2].map(|()| authority("ca").sign(None));
    site.write("system.pem", &ca.pem());
    assert_eq!(connect(site, &server, &[&other, &third], trusting(), "SSL_CERT_FILE=system.pem"), [false; 2]);
    for off in ["", "0", "yes"] {
        let variable = format!("HELM_KUBEINSECURE_SKIP_TLS_VERIFY={off}");
        assert_eq!(connect(site, &server, &[], json!({}), &variable), [false; 2], "{variable}");
    }
    let skipping = json!({"insecure-skip-tls-verify": true});
    assert_eq!(connect(site, &server, &[&other], skipping, "--kube-ca-file ca.pem"), [false; 2]);
    let both = json!({"insecure-skip-tls-verify": true, "certificate-authority": "ca.pem"});
    assert_eq!(connect(site, &server, &[&ca], both, ""), [false; 2]);
}

fn any_client_certificate_is_presented(site: &Site) {
    let ca = authority("ca").sign(None);
    let acceptor = leaf("server").sign(Some(&ca)).acceptor();
    site.write("ca.pem", &ca.pem());
    let drafts = [
        Draft { is_version_1: true, ..leaf("user") },
        Draft { key: curve(Nid::SECP521R1), ..leaf("user") },
        Draft { key: rsa(1024), ..leaf("user") },
        Draft { key: PKey::generate_ed25519().unwrap(), ..leaf("user") },
    ];
    let rule = |request: &mut proxy::Request| if request.client == "user" { Verdict::Pass } else { Verdict::Lose };
    proxy::serving(site, Some(&acceptor), rule, |address| {
        let cluster = json!({"server": address, "certificate-authority": "ca.pem"});
        let user = json!({"client-certificate": "user.pem", "client-key": "user.pem"});
        site.write("config", &config(cluster, user).to_string());
        for pair in drafts.map(|draft| draft.sign(Some(&ca))) {
            site.write("user.pem", &(pair.key_pem() + &pair.pem()));
            site.helm(Helm::V4, "list --kubeconfig config").ok();
            site.run("list --kubeconfig config --kube-token beside-it").ok();
        }
        site.write("user.pem", &(ca.key_pem() + &leaf("user").sign(Some(&ca)).pem()));
        site.run("list --kubeconfig config").fails(&["the key does not belong to the certificate"]);
    });
}
