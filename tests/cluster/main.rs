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

use std::process::ExitCode;
use std::sync::{Arc, LazyLock};

use chartroom_test_support::Cluster;
use libtest_mimic::{Arguments, Trial};

use crate::site::Site;

/// Much of a case is waiting, so a few share two cores well.
const WORKERS: usize = 3;

/// A name, which is also the case's namespace, and what to do there.
type Case = (&'static str, fn(&Site));

/// The cases that need nothing but a cluster.
const CASES: &[&[Case]] =
    &[interchange::CASES, faults::CASES, waits::CASES, plans::CASES, page::CASES, setbacks::CASES, credentials::CASES];

/// Runs each case as a test of its own. The first starts the cluster that all share, and it stops after the last.
fn main() -> ExitCode {
    let mut arguments = Arguments::from_args();
    arguments.test_threads.get_or_insert(WORKERS);
    let cluster = Arc::new(LazyLock::new(|| Cluster::start().expect("a cluster")));
    let trial = |&(name, play): &Case, missing: Option<&str>| {
        let cluster = Arc::clone(&cluster);
        let trial = Trial::test(name, move || {
            play(&Site::new(&cluster, name));
            Ok(())
        });
        match missing {
            Some(missing) => trial.with_kind(format!("needs {missing}")).with_ignored_flag(true),
            None => trial,
        }
    };
    let no_cluster = (!Cluster::is_available()).then_some("kube-apiserver");
    let no_corpus = (!corpus::folder().is_dir()).then_some("../shared");
    let mut trials: Vec<_> = corpus::CASES.iter().map(|case| trial(case, no_cluster.or(no_corpus))).collect();
    trials.extend(CASES.iter().copied().flatten().map(|case| trial(case, no_cluster)));
    libtest_mimic::run(&arguments, trials).exit_code()
}
