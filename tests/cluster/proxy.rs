//! A proxy on loopback, in front of the test's own API server, that loses, delays or refuses requests.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::panic::{self, AssertUnwindSafe};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use openssl::ssl::SslAcceptor;
use serde_json::json;

use crate::site::{Outcome, Site, config};

pub struct Request {
    pub method: String,
    pub path: String,
    /// With their names in lower case.
    pub headers: Vec<(String, String)>,
    pub body: String,
    /// The common name in the client's certificate, or empty.
    pub client: String,
}

impl Request {
    pub fn header(&self, name: &str) -> &str {
        self.headers.iter().find(|(own, _)| own == name).map_or("", |(_, value)| value)
    }

    pub fn watches(&self, plural: &str) -> bool {
        self.path.contains(&format!("{plural}?")) && self.path.contains("watch=true")
    }
}

#[derive(Clone)]
pub enum Verdict {
    Pass,
    /// The connection closes, and the server never sees the request.
    Lose,
    /// The server sees it, and the answer never arrives.
    LoseAnswer,
    /// This status, with these lines among the headers.
    Refuse(u16, &'static str),
    /// This status and body.
    Answer(u16, String),
}

/// Runs chartroom through a proxy that asks `rule` about each request.
pub fn run(site: &Site, line: &str, rule: impl FnMut(&mut Request) -> Verdict + Send) -> Outcome {
    serving(site, None, rule, |address| {
        site.write("proxy.json", &config(json!({"server": address}), json!({})).to_string());
        site.run(&format!("{line} --kubeconfig proxy.json"))
    })
}

/// Keeps a proxy up during `work`, which gets its address. What passes reaches the server as the administrator's, and
/// with no `Accept` header.
pub fn serving<T>(
    site: &Site,
    tls: Option<&SslAcceptor>,
    rule: impl FnMut(&mut Request) -> Verdict + Send,
    work: impl FnOnce(&str) -> T,
) -> T {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    let proxy = &Proxy { site, rule: Mutex::new(rule), sockets: Mutex::default(), is_over: AtomicBool::new(false) };
    thread::scope(|scope| {
        scope.spawn(move || {
            for stream in listener.incoming().flatten().map_while(|stream| proxy.track(stream)) {
                scope.spawn(move || {
                    let socket = stream.try_clone().ok()?;
                    let served = match tls {
                        Some(tls) => proxy.serve_tls(tls, stream),
                        None => proxy.serve(&stream, String::new()),
                    };
                    socket.shutdown(Shutdown::Both).ok().and(served)
                });
            }
        });
        let scheme = if tls.is_some() { "https" } else { "http" };
        let outcome = panic::catch_unwind(AssertUnwindSafe(|| work(&format!("{scheme}://{address}"))));
        proxy.is_over.store(true, Ordering::SeqCst);
        let _ = TcpStream::connect(address);
        proxy.sockets.lock().unwrap().iter().for_each(|socket| drop(socket.shutdown(Shutdown::Both)));
        assert!(!proxy.rule.is_poisoned(), "the proxy's rule failed");
        outcome.unwrap()
    })
}

struct Proxy<'a, R> {
    site: &'a Site<'a>,
    rule: Mutex<R>,
    /// They are closed at the end, as a watch would otherwise go on.
    sockets: Mutex<Vec<TcpStream>>,
    is_over: AtomicBool,
}

impl<R: FnMut(&mut Request) -> Verdict> Proxy<'_, R> {
    fn track(&self, stream: TcpStream) -> Option<TcpStream> {
        self.sockets.lock().unwrap().push(stream.try_clone().ok()?);
        (!self.is_over.load(Ordering::SeqCst)).then_some(stream)
    }

    fn serve_tls(&self, tls: &SslAcceptor, stream: TcpStream) -> Option<()> {
        let stream = tls.accept(stream).ok()?;
        let name = stream
            .ssl()
            .peer_certificate()
            .map(|it| it.subject_name().entries().next().unwrap().data().as_slice().to_vec());
        self.serve(stream, String::from_utf8(name.unwrap_or_default()).unwrap())
    }

    fn serve(&self, mut stream: impl Read + Write, client: String) -> Option<()> {
        let mut request = read(&mut stream, client)?;
        // After a rule's panic every request is lost, so that the command ends.
        let verdict =
            panic::catch_unwind(AssertUnwindSafe(|| self.rule.lock().map(|mut rule| rule(&mut request)).ok()));
        let (status, headers, body) = match verdict.ok()?? {
            Verdict::Lose => return None,
            Verdict::LoseAnswer => return self.forward(&request)?.read(&mut [0]).ok().map(drop),
            Verdict::Pass => return io::copy(&mut self.forward(&request)?, &mut stream).ok().map(drop),
            Verdict::Refuse(status, headers) => (status, headers, json!({"message": "not now"}).to_string()),
            Verdict::Answer(status, body) => (status, "Content-Type: application/json\r\n", body),
        };
        let head = format!("HTTP/1.1 {status} No\r\n{headers}Connection: close\r\nContent-Length: {}", body.len());
        stream.write_all(format!("{head}\r\n\r\n{body}").as_bytes()).ok()
    }

    fn forward(&self, request: &Request) -> Option<TcpStream> {
        let Request { method, path, body, .. } = request;
        let mut server = self.track(TcpStream::connect(self.site.cluster.plain_address()).ok()?)?;
        let head = format!("Content-Type: {}\r\nContent-Length: {}", request.header("content-type"), body.len());
        let text = format!("{method} {path} HTTP/1.1\r\nHost: 127.0.0.1\r\nConnection: close\r\n{head}\r\n\r\n{body}");
        server.write_all(text.as_bytes()).ok().map(|()| server)
    }
}

fn read(stream: &mut impl Read, client: String) -> Option<Request> {
    let mut reader = BufReader::new(stream);
    let head: Vec<_> = (&mut reader).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let mut words = head.first()?.split(' ').map(String::from);
    let headers = head.iter().filter_map(|line| line.split_once(": "));
    let headers = headers.map(|(name, value)| (name.to_lowercase(), value.to_owned())).collect();
    let mut request = Request { method: words.next()?, path: words.next()?, headers, body: String::new(), client };
    reader.take(request.header("content-length").parse().unwrap_or(0)).read_to_string(&mut request.body).ok()?;
    Some(request)
}
