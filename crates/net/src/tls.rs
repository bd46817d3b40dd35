//! OpenSSL, set to accept what Go's `crypto/tls` and `crypto/x509` accept.

use std::env;
use std::net::IpAddr;
use std::path::Path;
use std::sync::LazyLock;

use openssl::pkey::PKey;
use openssl::ssl::{Ssl, SslContext, SslContextBuilder, SslMethod, SslMode, SslOptions, SslVerifyMode, SslVersion};
use openssl::x509::store::X509StoreBuilder;
use openssl::x509::verify::{X509CheckFlags, X509VerifyFlags};
use openssl::x509::{X509, X509Ref, X509StoreContextRef};

use crate::error::Error;

/// Those of TLS 1.2.
const CIPHERS: &str = "ECDHE+AESGCM:ECDHE+CHACHA20:ECDHE+AES+SHA1";
/// It refuses SHA-1 signatures, and RSA keys under 1024 bits.
const SECURITY_LEVEL: u32 = 1;
/// `SSL_OP_LEGACY_SERVER_CONNECT`. A server's way to renegotiate does not matter to a client that never does.
const ANY_RENEGOTIATION: SslOptions = SslOptions::from_bits_retain(1 << 2);
/// `SSL_OP_IGNORE_UNEXPECTED_EOF`. Many servers just hang up, and HTTP notices when a body is cut short.
const ANY_ENDING: SslOptions = SslOptions::from_bits_retain(1 << 7);
/// The identifier of the extension, in DER.
const BASIC_CONSTRAINTS: [u8; 5] = [6, 3, 0x55, 0x1d, 0x13];

static SYSTEM_AUTHORITIES: LazyLock<Vec<X509>> = LazyLock::new(|| {
    let mut found = rustls_native_certs::load_native_certs().certs;
    // To Go, SSL_CERT_FILE replaces only the system's file, and not its folder too.
    if env::var_os("SSL_CERT_FILE").is_some() && env::var_os("SSL_CERT_DIR").is_none() {
        for folder in ["/etc/ssl/certs", "/etc/pki/tls/certs"] {
            found.extend(rustls_native_certs::load_certs_from_paths(None, Some(Path::new(folder))).certs);
        }
    }
    found.iter().filter_map(|der| X509::from_der(der).ok()).collect()
});

/// Which servers to trust, and which certificate to show them.
#[derive(Clone, Default)]
pub struct Tls {
    /// The certificates to trust instead of the system's, in PEM.
    pub authorities: Option<Vec<u8>>,
    /// The client's own.
    pub identity: Option<Identity>,
    /// The name to ask for and to expect, instead of the address's host.
    pub server_name: Option<String>,
    /// Whether to trust any server.
    pub skip_verify: bool,
}

/// A client's certificate and key.
#[derive(Clone, PartialEq, Eq)]
pub struct Identity {
    /// In PEM, followed by any intermediate ones.
    pub certificate: Vec<u8>,
    /// In PEM.
    pub key: Vec<u8>,
}

/// A [`Tls`] that has been read.
pub(crate) struct Sessions {
    context: SslContext,
    authorities: Option<Vec<X509>>,
    server_name: Option<String>,
    skip_verify: bool,
}

impl Sessions {
    pub fn new(tls: &Tls) -> Result<Self, Error> {
        let mut context = SslContext::builder(SslMethod::tls_client())?;
        context.set_min_proto_version(Some(SslVersion::TLS1_2))?;
        context.set_security_level(SECURITY_LEVEL);
        context.set_cipher_list(CIPHERS)?;
        context.set_options(SslOptions::NO_COMPRESSION | SslOptions::NO_RENEGOTIATION | ANY_RENEGOTIATION | ANY_ENDING);
        context.set_mode(SslMode::AUTO_RETRY | SslMode::NO_AUTO_CHAIN);
        if !tls.skip_verify {
            context.set_verify_callback(SslVerifyMode::PEER, |is_valid, chain| is_valid && may_have_signed(chain));
        }
        if let Some(identity) = &tls.identity {
            present(&mut context, identity)?;
        }
        let authorities = tls.authorities.as_deref().map(|pem| certificates(pem).ok_or(Error::Authorities));
        Ok(Self {
            context: context.build(),
            authorities: authorities.transpose()?,
            server_name: tls.server_name.clone(),
            skip_verify: tls.skip_verify,
        })
    }

    /// The sets of certificates to trust, to be tried in turn. Of two authorities with one name, as a cluster has while
    /// it changes its own, OpenSSL may try only the first.
    pub fn trusted(&self) -> Vec<&[X509]> {
        let Some(all) = &self.authorities else {
            return vec![if self.skip_verify { &[] } else { &SYSTEM_AUTHORITIES }];
        };
        let name = |certificate: &X509| certificate.subject_name_hash();
        let namesakes = all.chunks(1).filter(|one| all.iter().filter(|other| name(other) == name(&one[0])).count() > 1);
        [&all[..]].into_iter().chain(namesakes).collect()
    }

    pub fn start(&self, host: &str, trusted: &[X509]) -> Result<Ssl, Error> {
        let mut session = Ssl::new(&self.context)?;
        let mut store = X509StoreBuilder::new()?;
        trusted.iter().try_for_each(|certificate| store.add_cert(certificate.clone()))?;
        session.set_verify_cert_store(store.build())?;
        // Any certificate may be the one that is trusted: a root, an intermediate one, or the server's own.
        session.param_mut().set_flags(X509VerifyFlags::PARTIAL_CHAIN)?;
        session.param_mut().set_hostflags(X509CheckFlags::NEVER_CHECK_SUBJECT | X509CheckFlags::NO_PARTIAL_WILDCARDS);
        let name = self.server_name.as_deref().unwrap_or(host).trim_matches(['[', ']']).trim_end_matches('.');
        match name.parse::<IpAddr>() {
            Ok(address) => session.param_mut().set_ip(address)?,
            // OpenSSL would take these for "any name" and "any name below".
            Err(_) if name.is_empty() || name.starts_with('.') || name.contains('\0') => {
                return Err(Error::Other(format!("{name:?} is not a server's name")));
            }
            Err(_) => {
                session.set_hostname(name)?;
                session.param_mut().set_host(name)?;
            }
        }
        Ok(session)
    }
}

/// OpenSSL lets a root sign that does not say whether it is an authority. Go lets only one of version 1, which cannot say.
fn may_have_signed(chain: &X509StoreContextRef) -> bool {
    let says = |der: Vec<u8>| der.windows(BASIC_CONSTRAINTS.len()).any(|bytes| bytes == BASIC_CONSTRAINTS);
    let may_sign = |signer: &X509Ref| signer.version() == 0 || signer.to_der().is_ok_and(says);
    chain.error_depth() == 0 || chain.current_cert().is_some_and(may_sign)
}

fn certificates(pem: &[u8]) -> Option<Vec<X509>> {
    X509::stack_from_pem(pem).ok().filter(|found| !found.is_empty())
}

fn present(context: &mut SslContextBuilder, identity: &Identity) -> Result<(), Error> {
    let chain = certificates(&identity.certificate).ok_or(Error::Identity("the certificate is not valid PEM"))?;
    // Without a callback, OpenSSL would ask the terminal for the password of an encrypted key.
    let key = PKey::private_key_from_pem_callback(&identity.key, |_| Ok(0));
    let key = key.map_err(|_| Error::Identity("the key is not valid PEM, or is encrypted"))?;
    if !chain[0].public_key()?.public_eq(&key) {
        return Err(Error::Identity("the key does not belong to the certificate"));
    }
    context.set_certificate(&chain[0])?;
    context.set_private_key(&key)?;
    Ok(chain.into_iter().skip(1).try_for_each(|certificate| context.add_extra_chain_cert(certificate))?)
}
