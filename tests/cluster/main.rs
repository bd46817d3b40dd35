//! chartroom against a real API server, beside real Helm.

mod certificates;
mod controllers;
mod corpus;
mod credentials;
mod faults;
mod interchange;
mod kubeconfigs;
mod outages;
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

/// A cluster that the first case to need it starts, and that stops after the last.
type Shared = Arc<LazyLock<Cluster>>;

/// The cases that need nothing but a cluster.
const CASES: &[&[Case]] = &[
    outages::CASES,
    interchange::CASES,
    faults::CASES,
    waits::CASES,
    plans::CASES,
    page::CASES,
    setbacks::CASES,
    credentials::CASES,
    certificates::CASES,
    kubeconfigs::CASES,
];

/// Runs each case as a test of its own.
fn main() -> ExitCode {
    let mut arguments = Arguments::from_args();
    arguments.test_threads.get_or_insert(WORKERS);
    let bare: Shared = Arc::new(LazyLock::new(Cluster::start));
    let controlled: Shared = Arc::new(LazyLock::new(|| Cluster::start().with_controllers()));
    let trial = |cluster: &Shared, &(name, play): &Case, missing: Option<&str>| {
        let cluster = Arc::clone(cluster);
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
    let mut trials: Vec<_> = corpus::CASES.iter().map(|case| trial(&bare, case, no_cluster.or(no_corpus))).collect();
    trials.extend(CASES.iter().copied().flatten().map(|case| trial(&bare, case, no_cluster)));
    trials.extend(controllers::CASES.iter().map(|case| trial(&controlled, case, no_cluster)));
    libtest_mimic::run(&arguments, trials).exit_code()
}
