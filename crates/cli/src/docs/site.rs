//! The pages of a docs folder, and the files that their addresses will lead to once the site is built.

use std::fs;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result};

const PAGES: [&str; 4] = ["md", "mdx", "markdown", "html"];
/// Where site generators keep what they serve from the site's root.
const STATIC_FOLDERS: [&str; 3] = ["", "static", "public"];

pub struct Page {
    /// As the user would name it.
    pub path: PathBuf,
    real: PathBuf,
    /// No address leads out of this folder, since a page may come from a stranger's pull request.
    top: PathBuf,
}

/// The page that `named` is, or those under it.
pub fn pages(named: &Path) -> Result<Vec<Page>> {
    let real = named.canonicalize().with_context(|| format!("open {}", named.display()))?;
    let folder = if real.is_dir() { &real } else { real.parent().unwrap_or(&real) };
    let working = Path::new(".").canonicalize()?;
    let top = if real.starts_with(&working) { &working } else { folder.parent().unwrap_or(folder) };
    let mut pages = Vec::new();
    let mut pending = vec![(named.to_owned(), real.clone())];
    while let Some((path, real)) = pending.pop() {
        if !real.is_dir() {
            pages.push(Page { path, real, top: top.into() });
            continue;
        }
        for entry in fs::read_dir(&real).with_context(|| format!("open {}", path.display()))? {
            let entry = entry?;
            let name = entry.file_name();
            let is_page = Path::new(&name).extension().is_some_and(|own| PAGES.iter().any(|known| own == *known));
            let is_hidden = name.as_encoded_bytes().starts_with(b".") || name == "node_modules";
            if !is_hidden && (entry.file_type()?.is_dir() || is_page && entry.path().is_file()) {
                pending.push((path.join(&name), entry.path()));
            }
        }
    }
    pages.sort_by(|first, second| first.path.cmp(&second.path));
    Ok(pages)
}

impl Page {
    /// The URL or the file that `address` means on this page.
    pub fn locate(&self, address: &str) -> Result<String> {
        if address.starts_with("http://") || address.starts_with("https://") {
            return Ok(address.into());
        }
        let path = address.split(['?', '#']).next().unwrap_or_default();
        let path = percent_encoding::percent_decode_str(path).decode_utf8_lossy();
        let folders = self.real.ancestors().skip(1).take_while(|folder| folder.starts_with(&self.top));
        let candidates: Vec<_> = match path.strip_prefix('/') {
            Some(path) => {
                // The site may be served under a base path, as on GitHub Pages.
                let paths = [Some(path), path.split_once('/').map(|(_, rest)| rest)].into_iter().flatten();
                let roots = folders.flat_map(|folder| STATIC_FOLDERS.map(|name| folder.join(name)));
                paths.flat_map(|path| roots.clone().map(move |root| root.join(path))).collect()
            }
            // MkDocs and Hugo make a folder of each page.
            None => folders.take(1).chain([&*self.real]).map(|folder| folder.join(&*path)).collect(),
        };
        let files = candidates.iter().filter_map(|path| without_dots(path).canonicalize().ok());
        let mut files = files.filter(|file| file.starts_with(&self.top) && file.is_file());
        let file =
            files.next().with_context(|| format!("no file under {} has the address {address}", self.top.display()))?;
        let working = Path::new(".").canonicalize()?;
        Ok(file.strip_prefix(working).unwrap_or(&file).display().to_string())
    }
}

/// A browser settles `..` without asking whether the folder before it exists.
fn without_dots(path: &Path) -> PathBuf {
    let mut settled = PathBuf::new();
    for part in path.components() {
        match part {
            Component::ParentDir => _ = settled.pop(),
            part => settled.push(part),
        }
    }
    settled
}
