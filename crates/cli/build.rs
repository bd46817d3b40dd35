//! Puts the playground into a release build, if `dist/` was built first. Other builds never look at it.

use std::env;
use std::path::Path;

fn main() {
    println!("cargo::rustc-check-cfg=cfg(embedded_site)");
    println!("cargo::rerun-if-changed=build.rs");
    // Watching a folder that is missing would make every build start again, so `./dev build` touches this file.
    if env::var("PROFILE").is_ok_and(|profile| profile == "release") && Path::new("../../dist/index.html").exists() {
        println!("cargo::rerun-if-changed=../../dist");
        println!("cargo::rustc-cfg=embedded_site");
    }
}
