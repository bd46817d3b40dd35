//! Puts the playground into the binary: the folder that `CHARTROOM_EMBED_SITE` names, or in a release build `dist/`,
//! or under `cargo install --git` one that is built here, if the tools for that are at hand.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

/// Cargo leaves this file in its own checkouts, which never change.
const CARGO_CHECKOUT_MARK: &str = ".cargo-ok";
const NPM: &str = if cfg!(windows) { "npm.cmd" } else { "npm" };

fn main() {
    println!("cargo::rustc-check-cfg=cfg(embedded_site)");
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rerun-if-env-changed=CHARTROOM_EMBED_SITE");
    if env::var("TARGET").is_ok_and(|target| target.ends_with("-linux-gnu")) {
        // With its own unwinder the program has one library fewer to load, which is a twentieth of a short run.
        println!("cargo::rustc-link-lib=static:-bundle=gcc_eh");
    }
    if let Some(site) = site() {
        println!("cargo::rustc-env=CHARTROOM_EMBED_SITE={}", site.display());
        println!("cargo::rustc-cfg=embedded_site");
    }
}

fn site() -> Option<PathBuf> {
    let root = &Path::new(&env::var_os("CARGO_MANIFEST_DIR")?).join("../..");
    let is_release = env::var("PROFILE").is_ok_and(|profile| profile == "release");
    // Watching a folder that is missing would make every build start again, so `./dev` names it in the variable.
    let dist = Some(root.join("dist")).filter(|dist| is_release && dist.join("index.html").exists());
    if let Some(site) = env::var_os("CHARTROOM_EMBED_SITE").map(PathBuf::from).or(dist) {
        let is_site = site.is_absolute() && site.join("index.html").exists();
        assert!(is_site, "CHARTROOM_EMBED_SITE must be the absolute path of a built playground");
        println!("cargo::rerun-if-changed={}", site.display());
        return Some(site);
    }
    if !root.join(CARGO_CHECKOUT_MARK).exists() {
        return None;
    }
    println!("cargo::rerun-if-env-changed=PATH");
    // The terminal commands need no playground, so a failure here does not fail the install.
    let warn = |error: &io::Error| println!("cargo::warning=leaving out the playground: {error}");
    check_tools().and_then(|()| build_site(root, is_release)).inspect_err(warn).ok()
}

fn check_tools() -> io::Result<()> {
    for tool in [NPM, "wasm-opt", "xz"] {
        run(Command::new(tool).arg("--version"))?;
    }
    let library = run(Command::new("rustc").args(["--print", "target-libdir", "--target", "wasm32-unknown-unknown"]))?;
    let is_there = Path::new(library.trim()).is_dir();
    is_there.then_some(()).ok_or_else(|| io::Error::other("Rust's wasm32-unknown-unknown target is not installed"))
}

/// Builds in a copy of the source, since a build script may write only to `OUT_DIR`.
fn build_site(root: &Path, is_release: bool) -> io::Result<PathBuf> {
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    let source = out.join("source");
    copy_folder(root, &source)?;
    let steps: [(&str, &[&str]); 2] = [
        (NPM, &["ci", "--include=dev", "--ignore-scripts", "--no-audit", "--no-fund"]),
        ("node", &["web/build/site.js"]),
    ];
    for (program, arguments) in steps {
        let mut command = Command::new(program);
        command.args(arguments).current_dir(&source).env("CARGO_TARGET_DIR", out.join("target"));
        command.env("CHARTROOM_QUICK", if is_release { "" } else { "1" });
        // These describe the native build.
        run(command.env_remove("RUSTC").env_remove("CARGO_ENCODED_RUSTFLAGS").env_remove("RUSTFLAGS"))?;
    }
    Ok(source.join("dist"))
}

fn copy_folder(from: &Path, to: &Path) -> io::Result<()> {
    fs::create_dir_all(to)?;
    for entry in fs::read_dir(from)? {
        let entry = entry?;
        match entry.file_name() {
            name if name == ".git" || name == "target" => {}
            name if entry.path().is_dir() => copy_folder(&entry.path(), &to.join(name))?,
            name => drop(fs::copy(entry.path(), to.join(name))?),
        }
    }
    Ok(())
}

/// What the command printed. Its complaints go to the build's log, which `cargo install -vv` shows.
fn run(command: &mut Command) -> io::Result<String> {
    let program = command.get_program().display().to_string();
    let output = command.output().map_err(|error| io::Error::other(format!("cannot run {program}: {error}")))?;
    let printed = String::from_utf8_lossy(&output.stdout).into_owned();
    if !output.status.success() {
        eprintln!("{printed}{}", String::from_utf8_lossy(&output.stderr));
        return Err(io::Error::other(format!("{program} failed")));
    }
    Ok(printed)
}
