//! A proxy on loopback, in front of the test's own API server, that loses, delays or refuses requests.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::panic::{self, AssertUnwindSafe};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use serde_json::json;

use crate::site::{Outcome, Site};

pub struct Request {
    pub method: String,
    pub path: String,
    content_type: String,
    body: String,
}

pub enum Verdict {
    Pass,
    /// The connection closes, and the server never sees the request.
    Lose,
    /// The server sees it, and the answer never arrives.
    LoseAnswer,
    /// This status, with these lines among the headers.
    Refuse(u16, &'static str),
}

/// Runs chartroom through a proxy that asks `rule` about each request.
pub fn run(site: &Site, line: &str, rule: impl FnMut(&mut Request) -> Verdict + Send) -> Outcome {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    let kubeconfig = json!({
        "current-context": "proxy", "contexts": [{"name": "proxy", "context": {"cluster": "proxy"}}],
        "clusters": [{"name": "proxy", "cluster": {"server": format!("http://{address}")}}],
    });
    site.write("proxy.json", &kubeconfig.to_string());
    let (rule, is_over) = (Mutex::new(rule), AtomicBool::new(false));
    thread::scope(|scope| {
        scope.spawn(|| {
            // The listener goes with this thread, so that a rule's panic does not leave the command waiting.
            let listener = listener;
            for stream in listener.incoming().flatten().take_while(|_| !is_over.load(Ordering::SeqCst)) {
                serve(site, stream, &mut *rule.lock().unwrap());
            }
        });
        let outcome = panic::catch_unwind(AssertUnwindSafe(|| site.run(&format!("{line} --kubeconfig proxy.json"))));
        is_over.store(true, Ordering::SeqCst);
        let _ = TcpStream::connect(address);
        outcome.unwrap()
    })
}

fn serve(site: &Site, mut stream: TcpStream, rule: &mut impl FnMut(&mut Request) -> Verdict) -> Option<()> {
    let mut request = read(&stream)?;
    let verdict = rule(&mut request);
    let forward = || site.cluster.send(&request.method, &request.path, &request.content_type, &request.body);
    let (status, headers, body) = match verdict {
        Verdict::Lose => return None,
        Verdict::LoseAnswer => return forward().ok().map(drop),
        Verdict::Refuse(status, headers) => {
            (format!("{status} No"), headers, json!({"message": "not now"}).to_string())
        }
        Verdict::Pass => match forward() {
            Ok(body) => ("200 OK".into(), "", body),
            Err(error) => error.split_once(": ").map(|(status, body)| (status.into(), "", body.into()))?,
        },
    };
    write!(stream, "HTTP/1.1 {status}\r\n{headers}Connection: close\r\nContent-Length: {}\r\n\r\n{body}", body.len())
        .ok()
}

fn read(stream: &TcpStream) -> Option<Request> {
    let mut reader = BufReader::new(stream);
    let head: Vec<_> = (&mut reader).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let header = |name: &str| head.iter().find_map(|line| line.strip_prefix(name)).unwrap_or_default();
    let (mut words, mut body) = (head.first()?.split(' ').map(String::from), String::new());
    reader.take(header("content-length: ").parse().unwrap_or(0)).read_to_string(&mut body).ok()?;
    Some(Request { method: words.next()?, path: words.next()?, content_type: header("content-type: ").into(), body })
}
