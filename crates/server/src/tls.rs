//! TLS to the database, with libpq's meanings of `sslmode` and `sslrootcert`.

use std::sync::Arc;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use rustls::crypto::{WebPkiSupportedAlgorithms, verify_tls12_signature, verify_tls13_signature};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{ClientConfig, DigitallySignedStruct, RootCertStore, SignatureScheme};
use tokio_postgres_rustls::MakeRustlsConnect;

use crate::error::{Error, Result};

pub struct Wishes {
    pub mode: String,
    root_file: Option<String>,
}

impl Wishes {
    /// Returns the URL without the two parameters, whose values the driver does not all know.
    pub fn take_from(url: &str) -> (String, Wishes) {
        let (start, parameters, separator) = match url.split_once('?') {
            Some((base, query)) => (format!("{base}?"), query, "&"),
            None => (String::new(), url, " "),
        };
        let (mut mode, mut root_file) = (std::env::var("PGSSLMODE").ok(), std::env::var("PGSSLROOTCERT").ok());
        let mut kept = Vec::new();
        for parameter in parameters.split(separator) {
            match form_urlencoded::parse(parameter.as_bytes()).next() {
                Some((name, value)) if name == "sslmode" => mode = Some(value.into_owned()),
                Some((name, value)) if name == "sslrootcert" => root_file = Some(value.into_owned()),
                _ => kept.push(parameter),
            }
        }
        let default = if root_file.as_deref() == Some("system") { "verify-full" } else { "prefer" };
        (start + &kept.join(separator), Wishes { mode: mode.unwrap_or_else(|| default.to_owned()), root_file })
    }

    pub fn connector(&self) -> Result<MakeRustlsConnect> {
        #[expect(deprecated, reason = "it lacks post-quantum key exchange, but the alternative is a large C build")]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let verifier = Verifier {
            roots: (self.root_file.is_some() || self.mode.starts_with("verify")).then(|| self.roots()).transpose()?,
            checks_name: self.mode == "verify-full",
            algorithms: provider.signature_verification_algorithms,
        };
        let config = ClientConfig::builder_with_provider(provider)
            .with_safe_default_protocol_versions()
            .map_err(Error::internal)?
            .dangerous()
            .with_custom_certificate_verifier(Arc::new(verifier))
            .with_no_client_auth();
        Ok(MakeRustlsConnect::new(config))
    }

    fn roots(&self) -> Result<RootCertStore> {
        let certificates = match self.root_file.as_deref() {
            None | Some("system") => rustls_native_certs::load_native_certs().certs,
            Some(file) => CertificateDer::pem_file_iter(file).and_then(Iterator::collect).map_err(|error| {
                Error::invalid(format_args!("cannot read {file}: {error}"), "sslrootcert names a PEM file.")
            })?,
        };
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(certificates);
        Ok(roots)
    }
}

/// Without roots it only encrypts, as `prefer` and `require` do in libpq.
#[derive(Debug)]
struct Verifier {
    roots: Option<RootCertStore>,
    checks_name: bool,
    algorithms: WebPkiSupportedAlgorithms,
}

type Verdict<T> = std::result::Result<T, rustls::Error>;

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer,
        intermediates: &[CertificateDer],
        name: &ServerName,
        _ocsp: &[u8],
        now: UnixTime,
    ) -> Verdict<ServerCertVerified> {
        if let Some(roots) = &self.roots {
            let parsed = ParsedCertificate::try_from(certificate)?;
            verify_server_cert_signed_by_trust_anchor(&parsed, roots, intermediates, now, self.algorithms.all)?;
            if self.checks_name {
                verify_server_name(&parsed, name)?;
            }
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Verdict<HandshakeSignatureValid> {
        verify_tls12_signature(message, certificate, signature, &self.algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Verdict<HandshakeSignatureValid> {
        verify_tls13_signature(message, certificate, signature, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
