//! Sprig's keys and certificates. The work itself is reached only through [`Keys`].

use std::rc::Rc;

use chartroom_keys::{KeyKind, Pair, Request, Role};
use chartroom_value::{Field, Object, Str, Value, go};

use super::adapter::Argument;
use super::encoding::decode_base64;
use super::{Library, Named, Param};
use crate::context::Keys;
use crate::failure::Result;
use crate::time::duration::HOUR;
use crate::time::{Time, Zone};
use crate::{Context, Extra, Failure};

pub(super) fn register(library: &mut Library) {
    library.add("genPrivateKey TYPE", "A new `rsa`, `dsa`, `ecdsa` or `ed25519` key in PEM.", private_key).unstable();
    library.add("buildCustomCert CERT KEY", "A certificate from PEM texts that are in base 64.", build_custom);
    library.add("genCA NAME DAYS", "A new certificate authority, with `.Cert` and `.Key`.", authority).unstable();
    library
        .add("genCAWithKey NAME DAYS KEY", "A new certificate authority for a key in PEM.", authority_with_key)
        .unstable();
    library
        .add("genSelfSignedCert NAME IPS DNS_NAMES DAYS", "A new key and a certificate that it signs.", self_signed)
        .unstable();
    library
        .add(
            "genSelfSignedCertWithKey NAME IPS DNS_NAMES DAYS KEY",
            "A new self-signed certificate for a key in PEM.",
            self_signed_with_key,
        )
        .unstable();
    library
        .add("genSignedCert NAME IPS DNS_NAMES DAYS CA", "A new key and a certificate that the CA signs.", signed)
        .unstable();
    library
        .add(
            "genSignedCertWithKey NAME IPS DNS_NAMES DAYS CA KEY",
            "A new certificate for a key in PEM, signed by the CA.",
            signed_with_key,
        )
        .unstable();
}

#[derive(Debug)]
struct Certificate {
    pair: Pair,
    fields: [Field; 2],
}

impl Certificate {
    fn value(pair: Pair) -> Value {
        let fields = [Field::new("Cert", &pair.certificate[..]), Field::new("Key", &pair.key[..])];
        Value::object(Self { pair, fields })
    }
}

impl Named for Certificate {
    const TYPE_NAME: &'static str = "sprig.certificate";
}

impl Object for Certificate {
    fn type_name(&self) -> &'static str {
        Self::TYPE_NAME
    }

    fn fields(&self) -> &[Field] {
        &self.fields
    }
}

/// A `[]interface {}`, which may be nil.
#[derive(Default)]
struct Items(Vec<Value>);

impl Argument for Items {
    const PARAM: Param = Param::Named("[]interface {}");

    fn take(arguments: &mut std::slice::IterMut<'_, Value>) -> Self {
        Self(Value::take(arguments).as_list().map(|list| list.items().to_vec()).unwrap_or_default())
    }
}

impl Items {
    fn parse<T>(&self, activity: &str, parse: fn(&str) -> Option<T>) -> Result<Vec<T>> {
        let parse_item = |item: &Value| match item {
            Value::Str(text) => parse(&text.lossy()).ok_or_else(|| format!("error {activity}: {text}")),
            other => Err(format!("error {activity}: {} is not a string", go::display(other))),
        };
        self.0.iter().map(parse_item).collect::<Result<_, _>>().map_err(Failure::Message)
    }
}

fn keys(context: &Context<'_>) -> Result<Keys> {
    context.extras.keys.ok_or(Failure::Needs(Extra::Keys))
}

/// A remembered key costs as much as a new one, so that the outcome does not depend on earlier renders.
fn generate(context: &mut Context<'_>, kind: KeyKind) -> Result<Str> {
    let keys = keys(context)?;
    context.budget.spend_steps(match kind {
        KeyKind::Rsa2048 => 600_000,
        KeyKind::Rsa4096 | KeyKind::Dsa => 4_000_000,
        KeyKind::Ecdsa | KeyKind::Ed25519 => 5_000,
    })?;
    let mut seed = [0; 32];
    context.host.fill_random(&mut seed);
    let make = if context.host.shows_keys() { keys.generate } else { keys.stand_in };
    Ok(make(kind, seed).into())
}

/// Pays for reading a key and signing with it, which for RSA takes time cubic in its size.
fn spend_on_key(context: &mut Context<'_>, pem: &[u8]) -> Result<()> {
    let kilobits = (pem.len() as u64 / 800).clamp(2, 8);
    Ok(context.budget.spend_steps(5_000 * kilobits.pow(3))?)
}

fn private_key(context: &mut Context<'_>, kind: Str) -> Result<Str> {
    match &*kind {
        b"" | b"rsa" => generate(context, KeyKind::Rsa4096),
        b"dsa" => generate(context, KeyKind::Dsa),
        b"ecdsa" => generate(context, KeyKind::Ecdsa),
        b"ed25519" => generate(context, KeyKind::Ed25519),
        other => Ok([b"Unknown type ", other].concat().into()),
    }
}

fn build_custom(context: &mut Context<'_>, certificate: Str, key: Str) -> Result<Value> {
    let decode = |text, what| decode_base64(text).map_err(|_| Failure::new(format!("unable to decode base64 {what}")));
    let pair = Pair { certificate: decode(&certificate, "certificate")?, key: decode(&key, "private key")? };
    spend_on_key(context, &pair.key)?;
    (keys(context)?.check)(&pair).map_err(Failure::Message)?;
    Ok(Certificate::value(pair))
}

fn authority(context: &mut Context<'_>, name: Str, days: i64) -> Result<Value> {
    let key = generate(context, KeyKind::Rsa2048)?;
    authority_with_key(context, name, days, key)
}

fn authority_with_key(context: &mut Context<'_>, name: Str, days: i64, key: Str) -> Result<Value> {
    let role = Role::Authority { sha1_key_id: context.helm.identifies_keys_by_sha1() };
    issue(context, role, &name, Default::default(), days, &key)
}

fn self_signed(context: &mut Context<'_>, name: Str, ips: Items, dns: Items, days: i64) -> Result<Value> {
    let key = generate(context, KeyKind::Rsa2048)?;
    self_signed_with_key(context, name, ips, dns, days, key)
}

fn self_signed_with_key(
    context: &mut Context<'_>,
    name: Str,
    ips: Items,
    dns: Items,
    days: i64,
    key: Str,
) -> Result<Value> {
    issue(context, Role::SelfSigned, &name, [ips, dns], days, &key)
}

fn signed(
    context: &mut Context<'_>,
    name: Str,
    ips: Items,
    dns: Items,
    days: i64,
    authority: Rc<Certificate>,
) -> Result<Value> {
    let key = generate(context, KeyKind::Rsa2048)?;
    signed_with_key(context, name, ips, dns, days, authority, key)
}

fn signed_with_key(
    context: &mut Context<'_>,
    name: Str,
    ips: Items,
    dns: Items,
    days: i64,
    authority: Rc<Certificate>,
    key: Str,
) -> Result<Value> {
    spend_on_key(context, &authority.pair.key)?;
    issue(context, Role::SignedBy(authority.pair.clone()), &name, [ips, dns], days, &key)
}

fn issue(
    context: &mut Context<'_>,
    role: Role,
    name: &[u8],
    [ips, dns]: [Items; 2],
    days: i64,
    key: &[u8],
) -> Result<Value> {
    let keys = keys(context)?;
    spend_on_key(context, key)?;
    let start = Time::now(context.host.now(), Zone::utc());
    // Past 292 years the span wraps around, as Go's does.
    let end = start.add(days.wrapping_mul(24 * HOUR));
    let mut request = Request {
        role,
        addresses: ips.parse("parsing ip", |text| text.parse().ok())?,
        dns_names: dns.parse("processing alternate dns name", |text| Some(text.into()))?,
        common_name: str::from_utf8(name)
            .map_err(|_| Failure::new("error creating certificate: asn1: string not valid UTF-8"))?
            .into(),
        validity: [start, end].map(|time| Str::from(time.format(b"20060102150405Z")).to_string()),
        serial: [0; 16],
        key: key.into(),
    };
    context.host.fill_random(&mut request.serial);
    let pair = (keys.issue)(&request).map_err(Failure::Message)?;
    context.budget.spend_bytes(2 * (pair.certificate.len() + pair.key.len()))?;
    Ok(Certificate::value(pair))
}
