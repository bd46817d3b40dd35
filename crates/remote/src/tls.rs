//! Certificates.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use rustls::crypto::CryptoProvider;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::sign::CertifiedKey;
use ureq::tls::{Certificate, ClientCert, PrivateKey, RootCerts, TlsConfig};

/// Which servers to trust, and which certificate to show them.
#[derive(Clone, Debug, Default)]
pub struct Tls {
    /// The authorities to trust instead of the system's.
    pub ca_file: Option<PathBuf>,
    /// The client's certificate.
    pub cert_file: Option<PathBuf>,
    /// Its key.
    pub key_file: Option<PathBuf>,
    /// Trust any server.
    pub skip_verify: bool,
}

impl Tls {
    pub(crate) fn names_files(&self) -> bool {
        self.ca_file.is_some() || self.cert_file.is_some() || self.key_file.is_some()
    }

    /// The system's certificates are not read before the first `https` connection.
    pub(crate) fn config(&self) -> Result<TlsConfig> {
        #[expect(deprecated, reason = "the Kubernetes client uses ring too, and one provider is enough")]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let roots = match &self.ca_file {
            Some(path) => RootCerts::new_with_certs(&for_client(&certificates(path)?)),
            None => RootCerts::PlatformVerifier,
        };
        let identity = match (&self.cert_file, &self.key_file) {
            (Some(certificate), Some(key)) => Some(identity(certificate, key, &provider)?),
            (None, None) => None,
            _ => bail!("a client certificate needs both --cert-file and --key-file"),
        };
        let config = TlsConfig::builder().root_certs(roots).client_cert(identity);
        Ok(config.disable_verification(self.skip_verify).unversioned_rustls_crypto_provider(provider).build())
    }
}

fn identity(cert_file: &Path, key_file: &Path, provider: &CryptoProvider) -> Result<ClientCert> {
    let chain = certificates(cert_file)?;
    let pem = fs::read(key_file).with_context(|| format!("open {}", key_file.display()))?;
    let key = PrivateKeyDer::from_pem_slice(&pem).with_context(|| format!("no key in {}", key_file.display()))?;
    // ureq panics on a key that rustls refuses.
    CertifiedKey::from_der(chain.clone(), key, provider)
        .with_context(|| format!("cannot use {} as the key of {}", key_file.display(), cert_file.display()))?;
    Ok(ClientCert::new_with_certs(&for_client(&chain), PrivateKey::from_pem(&pem)?))
}

fn certificates(path: &Path) -> Result<Vec<CertificateDer<'static>>> {
    let all = CertificateDer::pem_file_iter(path).and_then(Iterator::collect::<Result<Vec<_>, _>>);
    let all = all.with_context(|| format!("cannot read certificates from {}", path.display()))?;
    ensure!(!all.is_empty(), "no PEM certificate in {}", path.display());
    Ok(all)
}

fn for_client(certificates: &[CertificateDer<'_>]) -> Vec<Certificate<'static>> {
    certificates.iter().map(|der| Certificate::from_der(der).to_owned()).collect()
}
