//! The playground's files. They are held in memory, so no request can name a path on disk.

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use axum::Router;
use axum::body::Bytes;
use axum::http::{StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use include_dir::{Dir, DirEntry};

const PAGE: &str = "/index.html";

#[cfg(embedded_site)]
static EMBEDDED: Dir<'_> = include_dir::include_dir!("$CHARTROOM_EMBED_SITE");
#[cfg(not(embedded_site))]
static EMBEDDED: Dir<'_> = Dir::new("", &[]);

/// Files by their path in a URL.
#[derive(Default)]
pub struct Site(HashMap<String, Bytes>);

impl Site {
    pub fn embedded() -> Result<Self> {
        let mut site = Self::default();
        site.add_embedded(&EMBEDDED);
        ensure!(
            site.0.contains_key(PAGE),
            "this chartroom was built without the playground. In chartroom's source, './dev build' makes one that has \
             it; or run './dev build site' and pass its dist/ folder as --site. 'cargo install --git' includes it where \
             npm, wasm-opt, xz and Rust's wasm32 target are at hand: see docs/install.md"
        );
        Ok(site)
    }

    pub fn in_folder(folder: &Path) -> Result<Self> {
        let advice = "'./dev build site' leaves the playground in dist/";
        ensure!(folder.join(&PAGE[1..]).is_file(), "{} has no index.html; {advice}", folder.display());
        let mut site = Self::default();
        site.add_folder(folder, "").with_context(|| format!("cannot read the site in {}", folder.display()))?;
        Ok(site)
    }

    fn add_embedded(&mut self, folder: &Dir<'static>) {
        for entry in folder.entries() {
            match entry {
                DirEntry::Dir(inner) => self.add_embedded(inner),
                DirEntry::File(file) => {
                    self.0.insert(format!("/{}", file.path().display()), Bytes::from_static(file.contents()));
                }
            }
        }
    }

    fn add_folder(&mut self, folder: &Path, prefix: &str) -> Result<()> {
        for entry in fs::read_dir(folder)? {
            let entry = entry?;
            let path = format!("{prefix}/{}", entry.file_name().display());
            let kind = entry.file_type()?;
            if kind.is_dir() {
                self.add_folder(&entry.path(), &path)?;
            } else if kind.is_file() {
                self.0.insert(path, fs::read(entry.path())?.into());
            }
        }
        Ok(())
    }

    pub(super) fn routes(self) -> Router {
        let site = std::sync::Arc::new(self);
        Router::new().fallback_service(get(move |uri: Uri| std::future::ready(site.file(uri.path()))))
    }

    fn file(&self, path: &str) -> Response {
        let path = if path == "/" { PAGE } else { path };
        let Some(data) = self.0.get(path) else { return StatusCode::NOT_FOUND.into_response() };
        ([(header::CONTENT_TYPE, media_type(path))], data.clone()).into_response()
    }
}

/// The site has only these types. A crate's table of all types would be relocated at the start of every command.
fn media_type(path: &str) -> &'static str {
    match path.rsplit('.').next() {
        Some("html") => "text/html",
        Some("css") => "text/css",
        Some("js") => "text/javascript",
        Some("svg") => "image/svg+xml",
        Some("wasm") => "application/wasm",
        _ => "application/octet-stream",
    }
}
