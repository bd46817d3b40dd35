//! A throwaway cluster for the browser tests. Prints the path of its kubeconfig, and ends with its standard input.

use std::io;

fn main() -> io::Result<()> {
    let cluster = chartroom_test_support::Cluster::start();
    println!("{}", cluster.kubeconfig().display());
    io::copy(&mut io::stdin(), &mut io::sink()).map(drop)
}
