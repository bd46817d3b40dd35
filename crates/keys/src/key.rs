//! Reading a private key, and signing with it.

use ed25519_dalek::pkcs8::KeypairBytes;
use rsa::pkcs1::{DecodeRsaPrivateKey, EncodeRsaPrivateKey};
use rsa::pkcs8::{DecodePrivateKey, EncodePrivateKey, EncodePublicKey};
use rsa::signature::Signer;
use sha2::{Digest, Sha256};

use crate::to_pem;

pub(crate) const RSA_LABEL: &str = "RSA PRIVATE KEY";
pub(crate) const DSA_LABEL: &str = "DSA PRIVATE KEY";
pub(crate) const EC_LABEL: &str = "EC PRIVATE KEY";
pub(crate) const PKCS8_LABEL: &str = "PRIVATE KEY";

/// An 8192-bit RSA key is 4.7 KB. Arithmetic on a much larger one would freeze the render.
const MAX_KEY_BYTES: usize = 5000;

type Sign = dyn Fn(&[u8]) -> Option<Vec<u8>>;

/// A key that can sign certificates.
pub(crate) struct Key {
    /// In the form that Sprig writes, whichever form it came in.
    pub pem: String,
    /// A `SubjectPublicKeyInfo`.
    pub public: Vec<u8>,
    /// The identifier of its signature algorithm.
    pub algorithm: &'static [u64],
    pub sign: Box<Sign>,
}

pub(crate) const SHA256_WITH_RSA: &[u64] = &[1, 2, 840, 113_549, 1, 1, 11];

/// Reads a key on the curve of the crate `$curve`, from SEC 1 or PKCS #8.
macro_rules! ec_key {
    ($curve:ident, $reader:ident, $der:expr, $hash_arc:literal) => {
        $curve::SecretKey::$reader($der).ok().and_then(|secret| {
            let signer = $curve::ecdsa::SigningKey::from(&secret);
            Some(Key {
                pem: to_pem(EC_LABEL, &secret.to_sec1_der().ok()?),
                public: secret.public_key().to_public_key_der().ok()?.into_vec(),
                algorithm: &[1, 2, 840, 10_045, 4, 3, $hash_arc],
                sign: Box::new(move |message| {
                    let signature: $curve::ecdsa::DerSignature = signer.try_sign(message).ok()?;
                    Some(signature.as_bytes().into())
                }),
            })
        })
    };
}

macro_rules! any_ec_key {
    ($reader:ident, $der:expr) => {
        ec_key!(p256, $reader, $der, 2)
            .or_else(|| ec_key!(p384, $reader, $der, 3))
            .or_else(|| ec_key!(p521, $reader, $der, 4))
    };
}

impl Key {
    /// Reads the first PEM block. `None` is a DSA key, which is valid but of no use in a certificate.
    pub fn parse(text: &[u8]) -> Result<Option<Self>, String> {
        let block = pem::parse(text).map_err(|_| "no PEM data in input")?;
        let der = block.contents();
        if der.len() > MAX_KEY_BYTES {
            return Err(format!("the key passes the limit of {MAX_KEY_BYTES} bytes"));
        }
        let (key, activity) = match block.tag() {
            PKCS8_LABEL => (Self::from_pkcs8(der), "decoding PEM as PKCS#8"),
            RSA_LABEL => {
                (rsa::PrivateKey::from_pkcs1_der(der).ok().and_then(Self::rsa), "parsing RSA private key from PEM")
            }
            EC_LABEL => (any_ec_key!(from_sec1_der, der), "parsing EC private key from PEM"),
            DSA_LABEL if is_dsa_key(der) => return Ok(None),
            DSA_LABEL => (None, "parsing DSA private key from PEM"),
            label if label.ends_with(" PRIVATE KEY") => return Err(format!("invalid private key type {label}")),
            label => return Err(format!("no private key data in PEM block of type {label}")),
        };
        key.map(Some).ok_or_else(|| format!("{activity}: the key is malformed or of an unsupported kind"))
    }

    fn from_pkcs8(der: &[u8]) -> Option<Self> {
        (rsa::PrivateKey::from_pkcs8_der(der).ok().and_then(Self::rsa))
            .or_else(|| any_ec_key!(from_pkcs8_der, der))
            .or_else(|| ed25519_dalek::SigningKey::from_pkcs8_der(der).ok().and_then(Self::ed25519))
    }

    fn rsa(key: rsa::PrivateKey) -> Option<Self> {
        Some(Self {
            pem: to_pem(RSA_LABEL, key.to_pkcs1_der().ok()?.as_bytes()),
            public: key.to_public_key().to_public_key_der().ok()?.into_vec(),
            algorithm: SHA256_WITH_RSA,
            sign: Box::new(move |message| key.sign(rsa::Pkcs1v15Sign::new::<Sha256>(), &Sha256::digest(message)).ok()),
        })
    }

    fn ed25519(key: ed25519_dalek::SigningKey) -> Option<Self> {
        Some(Self {
            pem: to_pem(PKCS8_LABEL, &ed25519_der(key.to_bytes())),
            public: key.verifying_key().to_public_key_der().ok()?.into_vec(),
            algorithm: &[1, 3, 101, 112],
            sign: Box::new(move |message| Some(key.sign(message).to_bytes().into())),
        })
    }
}

/// Go writes the first version of PKCS #8, without the public key.
pub(crate) fn ed25519_der(secret_key: [u8; 32]) -> Vec<u8> {
    let document = KeypairBytes { secret_key, public_key: None }.to_pkcs8_der();
    document.expect("any 32 bytes can be encoded").as_bytes().into()
}

fn is_dsa_key(der: &[u8]) -> bool {
    let numbers = yasna::parse_der(der, |reader| reader.collect_sequence_of(|number| number.read_bigint_bytes()));
    numbers.is_ok_and(|numbers| numbers.len() >= 6)
}
