//! Issuing X.509 certificates with the fields that Go writes, in Go's order.

use std::net::IpAddr;

use serde::{Deserialize, Serialize};
use sha1::Sha1;
use sha2::{Digest, Sha256};
use yasna::models::{ObjectIdentifier, TaggedDerValue};
use yasna::tags::{TAG_GENERALIZEDTIME, TAG_UTCTIME};
use yasna::{ASN1Result, BERReader, DERWriter, DERWriterSeq, Tag, construct_der};

use crate::key::{Key, SHA256_WITH_RSA};
use crate::{stand_in, to_pem};

const COMMON_NAME: &[u64] = &[2, 5, 4, 3];
const SUBJECT_KEY_ID: &[u64] = &[2, 5, 29, 14];
const KEY_USAGE: &[u64] = &[2, 5, 29, 15];
const ALTERNATIVE_NAMES: &[u64] = &[2, 5, 29, 17];
const BASIC_CONSTRAINTS: &[u64] = &[2, 5, 29, 19];
const AUTHORITY_KEY_ID: &[u64] = &[2, 5, 29, 35];
const EXTENDED_KEY_USAGE: &[u64] = &[2, 5, 29, 37];
const SERVER_AUTH: &[u64] = &[1, 3, 6, 1, 5, 5, 7, 3, 1];
const CLIENT_AUTH: &[u64] = &[1, 3, 6, 1, 5, 5, 7, 3, 2];

/// A certificate and its private key, both in PEM.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Pair {
    /// The certificate.
    pub certificate: Vec<u8>,
    /// The private key.
    pub key: Vec<u8>,
}

/// What a certificate is for, and who signs it.
#[derive(Serialize, Deserialize)]
pub enum Role {
    /// It signs itself, and may sign others.
    Authority {
        /// Whether its key is identified by SHA-1, and not by a part of SHA-256.
        sha1_key_id: bool,
    },
    /// It signs only itself.
    SelfSigned,
    /// This authority signs it.
    SignedBy(Pair),
}

/// What goes into a certificate.
#[derive(Serialize, Deserialize)]
pub struct Request {
    /// What it is for.
    pub role: Role,
    /// The subject.
    pub common_name: String,
    /// Alternative names.
    pub dns_names: Vec<String>,
    /// Alternative names.
    pub addresses: Vec<IpAddr>,
    /// Its first and last moment, each written like `20060102150405Z`.
    pub validity: [String; 2],
    /// Random bytes.
    pub serial: [u8; 16],
    /// The subject's private key, in PEM.
    pub key: Vec<u8>,
}

/// What an issuer's certificate lends to those that it signs.
struct Issuer {
    name: Vec<u8>,
    public_key: Vec<u8>,
    key_id: Option<Vec<u8>>,
}

/// Checks that both halves can be read. As in Helm, they need not belong together.
pub fn check(pair: &Pair) -> Result<(), String> {
    parse_pair(pair).map(drop)
}

/// Makes and signs a certificate.
pub fn issue(request: &Request) -> Result<Pair, String> {
    let key = read_key(&request.key).map_err(|error| format!("parsing private key: {error}"))?;
    let authority = if let Role::SignedBy(pair) = &request.role { Some(parse_pair(pair)?) } else { None };
    let der = create(request, key.as_ref(), authority.as_ref());
    let (der, key) = der.map_err(|error| format!("error creating certificate: {error}"))?;
    Ok(Pair { certificate: to_pem("CERTIFICATE", &der).into(), key: key.pem.clone().into() })
}

fn read_key(text: &[u8]) -> Result<Option<Key>, String> {
    stand_in::read(text).map_or_else(|| Key::parse(text), |key| Ok(Some(key)))
}

fn create<'a>(
    request: &Request,
    key: Option<&'a Key>,
    authority: Option<&(Issuer, Option<Key>)>,
) -> Result<(Vec<u8>, &'a Key), String> {
    let signer = authority.map_or(key, |(_, signer)| signer.as_ref());
    let signer = signer.ok_or("x509: certificate private key does not implement crypto.Signer")?;
    let key = key.ok_or("x509: unsupported public key type: *dsa.PublicKey")?;
    let issuer = authority.map(|(issuer, _)| issuer);
    if issuer.is_some_and(|issuer| issuer.public_key != signer.public) {
        return Err("x509: provided PrivateKey doesn't match parent's PublicKey".into());
    }
    if let Some(name) = request.dns_names.iter().find(|name| !name.is_ascii()) {
        return Err(format!("x509: {name:?} cannot be encoded as an IA5String"));
    }
    let subject = construct_der(|writer| write_name(writer, &request.common_name));
    let authority_key_id = issuer.filter(|issuer| issuer.name != subject).and_then(|issuer| issuer.key_id.as_deref());
    let body = sequence(|fields| {
        fields.next().write_tagged(Tag::context(0), |version| version.write_u8(2));
        fields.next().write_bigint_bytes(&request.serial, true);
        write_algorithm(fields.next(), signer);
        fields.next().write_der(issuer.map_or(&subject, |issuer| &issuer.name));
        fields.next().write_sequence(|ends| request.validity.iter().for_each(|end| write_time(ends.next(), end)));
        fields.next().write_der(&subject);
        fields.next().write_der(&key.public);
        fields.next().write_tagged(Tag::context(3), |extensions| {
            extensions.write_sequence(|extensions| write_extensions(extensions, request, key, authority_key_id));
        });
    });
    let signature = (signer.sign)(&body).ok_or("the key cannot sign")?;
    let der = sequence(|fields| {
        fields.next().write_der(&body);
        write_algorithm(fields.next(), signer);
        fields.next().write_bitvec_bytes(&signature, 8 * signature.len());
    });
    Ok((der, key))
}

fn sequence(write: impl FnOnce(&mut DERWriterSeq<'_>)) -> Vec<u8> {
    construct_der(|writer| writer.write_sequence(write))
}

fn write_oid(writer: DERWriter<'_>, arcs: &[u64]) {
    writer.write_oid(&ObjectIdentifier::from_slice(arcs));
}

fn write_algorithm(writer: DERWriter<'_>, signer: &Key) {
    writer.write_sequence(|fields| {
        write_oid(fields.next(), signer.algorithm);
        if signer.algorithm == SHA256_WITH_RSA {
            fields.next().write_null();
        }
    });
}

fn write_name(writer: DERWriter<'_>, common_name: &str) {
    let write_attribute = |attribute: &mut DERWriterSeq<'_>| {
        write_oid(attribute.next(), COMMON_NAME);
        if common_name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b" '()+,-./:=?".contains(&byte)) {
            attribute.next().write_printable_string(common_name);
        } else {
            attribute.next().write_utf8_string(common_name);
        }
    };
    writer.write_sequence(|parts| {
        if !common_name.is_empty() {
            parts.next().write_set_of(|attributes| attributes.next().write_sequence(write_attribute));
        }
    });
}

/// X.509 leaves out the century from 1950 to 2049.
fn write_time(writer: DERWriter<'_>, time: &str) {
    let (tag, text) =
        if ("1950".."2050").contains(&time) { (TAG_UTCTIME, &time[2..]) } else { (TAG_GENERALIZEDTIME, time) };
    writer.write_tagged_der(&TaggedDerValue::from_tag_and_bytes(tag, text.into()));
}

fn write_extensions(list: &mut DERWriterSeq<'_>, request: &Request, key: &Key, authority_key_id: Option<&[u8]>) {
    let mut add = |id, critical: bool, value: Vec<u8>| {
        list.next().write_sequence(|fields| {
            write_oid(fields.next(), id);
            if critical {
                fields.next().write_bool(true);
            }
            fields.next().write_bytes(&value);
        });
    };
    let is_authority = matches!(request.role, Role::Authority { .. });
    // Digital signature and key encipherment, and for an authority certificate signing.
    let (usages, bits) = if is_authority { (0b1010_0100, 6) } else { (0b1010_0000, 3) };
    add(KEY_USAGE, true, construct_der(|writer| writer.write_bitvec_bytes(&[usages], bits)));
    let purposes = [SERVER_AUTH, CLIENT_AUTH];
    add(EXTENDED_KEY_USAGE, false, sequence(|ids| purposes.iter().for_each(|id| write_oid(ids.next(), id))));
    add(BASIC_CONSTRAINTS, true, sequence(|fields| _ = is_authority.then(|| fields.next().write_bool(true))));
    if let Role::Authority { sha1_key_id } = request.role {
        add(SUBJECT_KEY_ID, false, construct_der(|writer| writer.write_bytes(&key_id(key, sha1_key_id))));
    }
    if let Some(id) = authority_key_id {
        add(AUTHORITY_KEY_ID, false, sequence(|fields| write_implicit(fields.next(), 0, id)));
    }
    if !request.dns_names.is_empty() || !request.addresses.is_empty() {
        add(ALTERNATIVE_NAMES, request.common_name.is_empty(), alternative_names(request));
    }
}

fn write_implicit(writer: DERWriter<'_>, tag: u64, bytes: &[u8]) {
    writer.write_tagged_implicit(Tag::context(tag), |inner| inner.write_bytes(bytes));
}

fn alternative_names(request: &Request) -> Vec<u8> {
    sequence(|names| {
        for name in &request.dns_names {
            write_implicit(names.next(), 2, name.as_bytes());
        }
        for address in &request.addresses {
            match address.to_canonical() {
                IpAddr::V4(address) => write_implicit(names.next(), 7, &address.octets()),
                IpAddr::V6(address) => write_implicit(names.next(), 7, &address.octets()),
            }
        }
    })
}

fn key_id(key: &Key, sha1: bool) -> Vec<u8> {
    let info = rsa::pkcs8::SubjectPublicKeyInfoRef::try_from(&key.public[..]).expect("the same library wrote it");
    let bits = info.subject_public_key.raw_bytes();
    if sha1 { Sha1::digest(bits).to_vec() } else { Sha256::digest(bits)[..20].to_vec() }
}

fn parse_pair(pair: &Pair) -> Result<(Issuer, Option<Key>), String> {
    let block = pem::parse(&pair.certificate).map_err(|_| "unable to decode certificate")?;
    let issuer = yasna::parse_der(block.contents(), read_certificate)
        .map_err(|_| "error parsing certificate: decodedCert.Bytes: x509: malformed certificate")?;
    Ok((issuer, read_key(&pair.key).map_err(|error| format!("error parsing private key: {error}"))?))
}

fn read_certificate(reader: BERReader<'_, '_>) -> ASN1Result<Issuer> {
    reader.read_sequence(|fields| {
        let issuer = read_body(fields.next())?;
        fields.next().read_der()?;
        fields.next().read_bitvec_bytes()?;
        Ok(issuer)
    })
}

fn read_body(reader: BERReader<'_, '_>) -> ASN1Result<Issuer> {
    reader.read_sequence(|fields| {
        fields.read_optional(|version| version.read_tagged(Tag::context(0), |version| version.read_u8()))?;
        // The serial number, the algorithm, its own issuer and its validity.
        for _ in 0..4 {
            fields.next().read_der()?;
        }
        let name = fields.next().read_der()?;
        let public_key = fields.next().read_der()?;
        let mut key_id = None;
        while let Some(field) = fields.read_optional(|field| field.read_tagged_der())? {
            if field.tag() == Tag::context(3) {
                let ids = yasna::parse_der(field.value(), |list| list.collect_sequence_of(read_key_id))?;
                key_id = ids.into_iter().flatten().find(|id| !id.is_empty());
            }
        }
        Ok(Issuer { name, public_key, key_id })
    })
}

/// Reads an extension, and gives its value if it is the subject's key identifier.
fn read_key_id(extension: BERReader<'_, '_>) -> ASN1Result<Option<Vec<u8>>> {
    extension.read_sequence(|fields| {
        let is_key_id = fields.next().read_oid()?.components() == SUBJECT_KEY_ID;
        fields.read_optional(|critical| critical.read_bool())?;
        let value = fields.next().read_bytes()?;
        is_key_id.then(|| yasna::parse_der(&value, |id| id.read_bytes())).transpose()
    })
}
