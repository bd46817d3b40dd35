//! Joins OpenSSL to ureq.

use std::io::{Read, Write};
use std::{fmt, io};

use openssl::ssl::{self, SslStream};
use openssl::x509::{X509, X509VerifyResult};
use ureq::unversioned::transport::{
    Buffers, ConnectProxyConnector, ConnectionDetails, Connector, LazyBuffers, NextTimeout, SocksConnector,
    TcpConnector, Transport, TransportAdapter,
};

use crate::error::Error;
use crate::tls::{Sessions, Tls};

pub(crate) struct TlsConnector(Sessions);

impl TlsConnector {
    pub fn new(tls: &Tls) -> Result<Self, Error> {
        Sessions::new(tls).map(Self)
    }

    fn secure(&self, details: &ConnectionDetails, trusted: &[X509]) -> Result<TlsTransport, Error> {
        let session = self.0.start(details.uri.host().unwrap_or_default(), trusted)?;
        let mut socket = TransportAdapter::new(open(details)?, details.current_time.clone());
        socket.set_timeout(details.timeout);
        let mut stream = SslStream::new(session, socket)?;
        stream.connect().map_err(|error| match stream.ssl().verify_result() {
            X509VerifyResult::OK => failure(error),
            _ if stream.ssl().verify_mode().is_empty() => failure(error),
            refusal => Error::Certificate(refusal.error_string()),
        })?;
        let buffers = LazyBuffers::new(details.config.input_buffer_size(), details.config.output_buffer_size());
        Ok(TlsTransport { stream, buffers })
    }
}

impl Connector for TlsConnector {
    type Out = Box<dyn Transport>;

    fn connect(&self, details: &ConnectionDetails, _: Option<()>) -> Result<Option<Self::Out>, ureq::Error> {
        if !details.needs_tls() {
            return open(details).map(Some);
        }
        let mut attempts = self.0.trusted().into_iter().map(|trusted| self.secure(details, trusted));
        let outcome = match attempts.next().ok_or(ureq::Error::ConnectionFailed)? {
            Err(refusal @ Error::Certificate(_)) => attempts.find_map(Result::ok).ok_or(refusal),
            outcome => outcome,
        };
        outcome.map(|transport| Some(transport.boxed())).map_err(|error| ureq::Error::Other(error.into()))
    }
}

/// A plain connection to the server, through any proxy.
fn open(details: &ConnectionDetails) -> Result<Box<dyn Transport>, ureq::Error> {
    let ways =
        ().chain(SocksConnector::default()).chain(ConnectProxyConnector::default()).chain(TcpConnector::default());
    ways.connect(details, None::<()>)?.map(Transport::boxed).ok_or(ureq::Error::ConnectionFailed)
}

fn failure(error: ssl::Error) -> Error {
    match error.into_io_error() {
        Ok(cause) => ureq::Error::from(cause).into(),
        Err(error) => match error.ssl_error() {
            Some(stack) => stack.clone().into(),
            None => Error::Io(io::ErrorKind::UnexpectedEof.into()),
        },
    }
}

/// A server's alert, such as that it wants a certificate, can arrive with any read or write.
fn shortened(error: io::Error) -> ureq::Error {
    match error.downcast::<ssl::Error>() {
        Ok(cause) => ureq::Error::Other(failure(cause).into()),
        Err(error) => error.into(),
    }
}

struct TlsTransport {
    stream: SslStream<TransportAdapter>,
    buffers: LazyBuffers,
}

impl Transport for TlsTransport {
    fn buffers(&mut self) -> &mut dyn Buffers {
        &mut self.buffers
    }

    fn transmit_output(&mut self, amount: usize, timeout: NextTimeout) -> Result<(), ureq::Error> {
        self.stream.get_mut().set_timeout(timeout);
        self.stream.write_all(&self.buffers.output()[..amount]).map_err(shortened)
    }

    fn await_input(&mut self, timeout: NextTimeout) -> Result<bool, ureq::Error> {
        self.stream.get_mut().set_timeout(timeout);
        let amount = self.stream.read(self.buffers.input_append_buf()).map_err(shortened)?;
        self.buffers.input_appended(amount);
        Ok(amount > 0)
    }

    fn is_open(&mut self) -> bool {
        self.stream.get_mut().get_mut().is_open()
    }

    fn is_tls(&self) -> bool {
        true
    }
}

impl fmt::Debug for TlsConnector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("TlsConnector")
    }
}

impl fmt::Debug for TlsTransport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("TlsTransport")
    }
}
