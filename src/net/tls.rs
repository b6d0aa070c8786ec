//! Whom a connection trusts: the system's authorities, or the certificates in `ca_file`.
//!
//! `openssl req -x509` marks a self-signed certificate as an authority, and rustls refuses an authority as a server's
//! own certificate. ureq takes no other verifier, so with `ca_file` the connection is made here.

use std::io::{Read, Write};
use std::path::Path;
use std::sync::Arc;

use rustls::client::WebPkiServerVerifier;
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::{CertificateError, ClientConfig, ClientConnection, DigitallySignedStruct, RootCertStore};
use rustls::{SignatureScheme, StreamOwned};
use ureq::Agent;
use ureq::config::ConfigBuilder;
use ureq::tls::{RootCerts, TlsConfig};
use ureq::typestate::AgentScope;
use ureq::unversioned::resolver::DefaultResolver;
use ureq::unversioned::transport::{Buffers, ConnectProxyConnector, ConnectionDetails, Connector, Either};
use ureq::unversioned::transport::{LazyBuffers, NextTimeout, TcpConnector, Transport, TransportAdapter};

use crate::base::problem::{Problem, refuse};

pub(super) fn agent(config: ConfigBuilder<AgentScope>, ca_file: Option<&Path>) -> Result<Agent, Problem> {
    #[allow(deprecated, reason = "it lacks only post-quantum key exchange, and builds with no more than a C compiler")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let Some(path) = ca_file else {
        let tls = TlsConfig::builder().unversioned_rustls_crypto_provider(provider);
        return Ok(config.tls_config(tls.root_certs(RootCerts::PlatformVerifier).build()).build().new_agent());
    };
    let pem = std::fs::read(path).map_err(|error| refuse(format!("cannot read {}: {error}", path.display())))?;
    let certificates: Vec<CertificateDer> = CertificateDer::pem_slice_iter(&pem).flatten().collect();
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(certificates.iter().cloned());
    let unusable = || refuse(format!("{} holds no certificate", path.display())).hint("ca_file is in PEM format");
    let usual =
        WebPkiServerVerifier::builder_with_provider(roots.into(), provider.clone()).build().map_err(|_| unusable())?;
    let tls =
        ClientConfig::builder_with_provider(provider).with_safe_default_protocol_versions().map_err(|_| unusable())?;
    let tls = tls.dangerous().with_custom_certificate_verifier(Arc::new(Verifier { usual, certificates }));
    let connector = ConnectProxyConnector::default().chain(TcpConnector::default());
    let connector = connector.chain(Handshake(Arc::new(tls.with_no_client_auth())));
    Ok(Agent::with_parts(config.build(), connector, DefaultResolver::default()))
}

/// Verifies as usual, but also accepts a server whose own certificate is in `ca_file`, unless that is out of date.
#[derive(Debug)]
struct Verifier {
    usual: Arc<WebPkiServerVerifier>,
    certificates: Vec<CertificateDer<'static>>,
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        own: &CertificateDer,
        chain: &[CertificateDer],
        name: &ServerName,
        ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        match self.usual.verify_server_cert(own, chain, name, ocsp, now) {
            // `Other` is the error for an authority's certificate. The dates are checked before that, and have their
            // own.
            Err(rustls::Error::InvalidCertificate(CertificateError::Other(_))) if self.certificates.contains(own) => {
                Ok(ServerCertVerified::assertion())
            }
            verdict => verdict,
        }
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        self.usual.verify_tls12_signature(message, certificate, signature)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        self.usual.verify_tls13_signature(message, certificate, signature)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.usual.supported_verify_schemes()
    }
}

/// The last link in ureq's chain of connectors, which puts TLS on a plain connection.
#[derive(Debug)]
struct Handshake(Arc<ClientConfig>);

impl<Plain: Transport> Connector<Plain> for Handshake {
    type Out = Either<Plain, Secure>;

    fn connect(&self, details: &ConnectionDetails, plain: Option<Plain>) -> Result<Option<Self::Out>, ureq::Error> {
        let Some(plain) = plain else { return Ok(None) };
        if !details.needs_tls() || plain.is_tls() {
            return Ok(Some(Either::A(plain)));
        }
        let host = details.uri.host().unwrap_or_default().trim_matches(['[', ']']).to_owned();
        let name = ServerName::try_from(host).map_err(|_| ureq::Error::Tls("the server's name is not a valid one"))?;
        let mut socket = TransportAdapter::new(plain.boxed(), details.current_time.clone());
        socket.set_timeout(details.timeout);
        let mut connection = ClientConnection::new(self.0.clone(), name)?;
        connection.complete_io(&mut socket)?;
        let buffers = LazyBuffers::new(details.config.input_buffer_size(), details.config.output_buffer_size());
        Ok(Some(Either::B(Secure { buffers, stream: StreamOwned::new(connection, socket) })))
    }
}

/// A TLS connection, in the form that ureq reads and writes.
struct Secure {
    buffers: LazyBuffers,
    stream: StreamOwned<ClientConnection, TransportAdapter>,
}

impl std::fmt::Debug for Secure {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Secure")
    }
}

impl Transport for Secure {
    fn buffers(&mut self) -> &mut dyn Buffers {
        &mut self.buffers
    }

    fn transmit_output(&mut self, amount: usize, timeout: NextTimeout) -> Result<(), ureq::Error> {
        self.stream.sock.set_timeout(timeout);
        self.stream.write_all(&self.buffers.output()[..amount])?;
        Ok(self.stream.flush()?)
    }

    fn await_input(&mut self, timeout: NextTimeout) -> Result<bool, ureq::Error> {
        self.stream.sock.set_timeout(timeout);
        let amount = self.stream.read(self.buffers.input_append_buf())?;
        self.buffers.input_appended(amount);
        Ok(amount > 0)
    }

    fn is_open(&mut self) -> bool {
        self.stream.sock.get_mut().is_open()
    }

    fn is_tls(&self) -> bool {
        true
    }
}
