//! The trees of a git repository. Every command here only reads.

use std::collections::HashMap;
use std::fs;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Context, Result, bail, ensure};
use chartroom_sources::repository::{Revision, Tree};

const LINK_MODE: &str = "120000";

#[derive(Clone)]
pub struct Repository {
    pub root: PathBuf,
}

impl Repository {
    /// The repository around `path`, and that path from its root.
    pub fn around(path: &Path) -> Result<(Self, String)> {
        let path = path.canonicalize().with_context(|| format!("open {}", path.display()))?;
        let folder = if path.is_dir() { &path } else { path.parent().unwrap_or(&path) };
        let root = Self { root: folder.into() }.text(&["rev-parse", "--show-toplevel"]);
        let root =
            Path::new(root.with_context(|| format!("{} is not in a git repository", path.display()))?.trim_end())
                .canonicalize()?;
        let within = path.strip_prefix(&root)?.iter().map(|name| name.to_string_lossy()).collect::<Vec<_>>().join("/");
        Ok((Self { root }, within))
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new("git");
        command.current_dir(&self.root).args(["--no-optional-locks", "-c", "core.fsmonitor=false"]).args(arguments);
        command
    }

    fn text(&self, arguments: &[&str]) -> Result<String> {
        let output = self.command(arguments).output().context("cannot run git")?;
        ensure!(output.status.success(), "git {}: {}", arguments[0], String::from_utf8_lossy(&output.stderr).trim());
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }

    pub fn remotes(&self) -> Result<Vec<String>> {
        let listing = self.text(&["remote", "--verbose"])?;
        Ok(listing.lines().filter_map(|line| line.split_whitespace().nth(1)).map(String::from).collect())
    }

    /// The name of the branch that is checked out, or nothing.
    pub fn branch(&self) -> String {
        self.text(&["symbolic-ref", "--quiet", "HEAD"]).unwrap_or_default()
    }

    /// The paths that git does not ignore. Some may have been deleted.
    pub fn paths(&self) -> Result<Vec<String>> {
        let listing = self.text(&["ls-files", "-z", "--cached", "--others", "--exclude-standard", "--deduplicate"])?;
        Ok(listing.split_terminator('\0').map(String::from).collect())
    }

    /// The files on disk that git does not ignore.
    pub fn working_tree(&self) -> Result<Arc<Tree>> {
        let mut files = Vec::new();
        let mut links = Vec::new();
        for path in &self.paths()? {
            match self.root.join(path).symlink_metadata() {
                Ok(found) if found.is_file() => files.push(path.to_owned()),
                Ok(found) if found.is_symlink() => {
                    links.push((
                        path.to_owned(),
                        fs::read_link(self.root.join(path))?.to_string_lossy().replace('\\', "/"),
                    ));
                }
                _ => {}
            }
        }
        let root = self.root.clone();
        Ok(Tree::new(files, &links, Box::new(move |path| fs::read(root.join(path)))))
    }

    /// The id of a revision's commit.
    pub fn commit(&self, name: &str) -> Result<String> {
        match self.text(&["rev-parse", "--verify", "--quiet", "--end-of-options", &format!("{name}^{{commit}}")]) {
            Ok(id) => Ok(id.trim().into()),
            Err(_) => {
                bail!("this clone has no revision {name:?}; in CI, fetch it first, as with `git fetch origin BRANCH`")
            }
        }
    }

    /// The files of a revision.
    pub fn tree(&self, name: &str) -> Result<Arc<Tree>> {
        let commit = self.commit(name)?;
        let mut blobs = Blobs::start(self)?;
        let mut ids = HashMap::new();
        let mut links = Vec::new();
        for entry in self.text(&["ls-tree", "-r", "-z", "--full-tree", &commit])?.split_terminator('\0') {
            let (facts, path) = entry.split_once('\t').unwrap_or_default();
            match facts.split(' ').collect::<Vec<_>>()[..] {
                [LINK_MODE, _, id] => {
                    links.push((path.to_owned(), String::from_utf8_lossy(&blobs.read(id)?).into_owned()))
                }
                [_, "blob", id] => _ = ids.insert(path.to_owned(), id.to_owned()),
                _ => {}
            }
        }
        let files = ids.keys().cloned().collect();
        let blobs = Mutex::new(blobs);
        let read = move |path: &str| {
            blobs.lock().unwrap_or_else(PoisonError::into_inner).read(ids.get(path).ok_or(io::ErrorKind::NotFound)?)
        };
        Ok(Tree::new(files, &links, Box::new(read)))
    }

    /// A name that is no tag, and does not look like a commit or a version, is taken for a branch.
    pub fn revision(&self, name: &str) -> Revision {
        let tag = format!("refs/tags/{}", name.trim_start_matches("refs/tags/"));
        match self.tree(if Revision::looks_like_commit(name) { name } else { &tag }) {
            Ok(tree) => Revision::Pinned(tree),
            Err(_) if Revision::looks_pinned(name) => Revision::Unknown,
            Err(_) => Revision::Branch,
        }
    }
}

/// One `git cat-file` for all the files of a revision.
struct Blobs {
    git: Child,
    output: BufReader<std::process::ChildStdout>,
}

impl Blobs {
    fn start(repository: &Repository) -> Result<Self> {
        let mut command = repository.command(&["cat-file", "--batch"]);
        let mut git = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().context("cannot run git")?;
        Ok(Self { output: BufReader::new(git.stdout.take().context("git has no output")?), git })
    }

    fn read(&mut self, id: &str) -> io::Result<Vec<u8>> {
        self.git.stdin.as_mut().ok_or(io::ErrorKind::BrokenPipe)?.write_all(format!("{id}\n").as_bytes())?;
        let mut header = String::new();
        self.output.read_line(&mut header)?;
        let size = header.split_whitespace().nth(2).and_then(|size| size.parse::<usize>().ok());
        // A line feed follows the contents.
        let mut data = vec![0; size.ok_or_else(|| io::Error::other("this clone lacks its contents"))? + 1];
        self.output.read_exact(&mut data)?;
        data.pop();
        Ok(data)
    }
}

impl Drop for Blobs {
    fn drop(&mut self) {
        // Waiting closes its input, which ends it.
        _ = self.git.wait();
    }
}
