//! chartroom against a real API server, beside real Helm.

mod corpus;
mod credentials;
mod faults;
mod interchange;
mod page;
mod plans;
mod proxy;
mod setbacks;
mod site;
mod waits;

use std::sync::Mutex;
use std::{env, thread};

use chartroom_test_support::Cluster;

use crate::site::Site;

/// Much of a case is waiting, so a few share two cores well.
const WORKERS: usize = 3;

/// A name, which is also the case's namespace, and what to do there.
type Case = (&'static str, fn(&Site));

/// One test, so that one cluster serves and is stopped at the end. `CASES=plan-,wait-` runs only such cases.
#[test]
fn releases_in_a_cluster() {
    let Some(cluster) = Cluster::start() else { return };
    let wanted = env::var("CASES").unwrap_or_default();
    let is_wanted = |(name, _): &&Case| wanted.split(',').any(|part| name.contains(part));
    let cases = [
        corpus::CASES,
        interchange::CASES,
        faults::CASES,
        waits::CASES,
        plans::CASES,
        page::CASES,
        setbacks::CASES,
        credentials::CASES,
    ];
    let (queue, failed) = (Mutex::new(cases.into_iter().flatten().filter(is_wanted)), Mutex::new(Vec::new()));
    let next = || queue.lock().unwrap().next();
    let work = || {
        while let Some(&(name, case)) = next() {
            let (thread, play) = (thread::Builder::new().name(name.into()), || case(&Site::new(&cluster, name)));
            if thread::scope(|scope| thread.spawn_scoped(scope, play).unwrap().join()).is_err() {
                failed.lock().unwrap().push(name);
            }
        }
    };
    thread::scope(|scope| (0..WORKERS).for_each(|_| drop(scope.spawn(work))));
    assert_eq!(failed.into_inner().unwrap(), [""; 0], "these cases failed");
}
