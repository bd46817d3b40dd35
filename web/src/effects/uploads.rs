//! Telling charts from texts among the files that were picked, dropped or downloaded.

use std::sync::Arc;

use chartroom_model::{Content, Files};
use chartroom_protocol::Request;

use crate::bridge::{self, from_js, settled};
use crate::form::ValuesFile;
use crate::store::Store;

const TEXTS: [&str; 4] = [".yaml", ".yml", ".json", ".txt"];
const ONE_CHART: &str = "Open one chart at a time: a .tgz or a folder, with any .yaml values files.";

/// A path, which starts with the folder's name if the file came in one, and the bytes.
pub type Upload = (String, Content);

/// A chart's name and files.
pub type Named = (String, Arc<Files>);

/// The last part of an address, less its query.
pub fn file_name(address: &str) -> String {
    let path = address.split(['?', '#']).next().unwrap_or_default();
    path.rsplit(['/', '@']).next().unwrap_or_default().to_owned()
}

pub fn is_text(name: &str) -> bool {
    TEXTS.iter().any(|end| name.to_ascii_lowercase().ends_with(end))
}

/// The chart archive at an address.
pub async fn chart_at(store: &Store, address: &str) -> Result<Arc<Files>, String> {
    unpack(store, download(address).await?).await
}

pub async fn values_at(address: &str) -> Result<ValuesFile, String> {
    values_file(download(address).await?)
}

pub async fn download(address: &str) -> Result<Upload, String> {
    from_js(settled(bridge::fetch_file(address)).await?)
}

/// The chart among `uploads`, and the texts beside it.
pub async fn sort(store: &Store, uploads: Vec<Upload>) -> Result<(Option<Named>, Vec<ValuesFile>), String> {
    let (in_folders, loose): (Vec<_>, Vec<_>) = uploads.into_iter().partition(|(path, _)| path.contains('/'));
    let (texts, mut archives): (Vec<_>, Vec<_>) = loose.into_iter().partition(|(name, _)| is_text(name));
    if texts.iter().any(|(name, _)| name == "Chart.yaml") {
        return Err("Open the folder that holds Chart.yaml, rather than the files in it.".into());
    }
    let texts = texts.into_iter().map(values_file).collect::<Result<_, _>>()?;
    let chart = match archives.pop() {
        Some(archive) if archives.is_empty() && in_folders.is_empty() => {
            Some((archive.0.clone(), unpack(store, archive).await?))
        }
        Some(_) => return Err(ONE_CHART.into()),
        None if in_folders.is_empty() => None,
        None => Some(folder(store, in_folders).await?),
    };
    Ok((chart, texts))
}

pub async fn unpack(store: &Store, (name, archive): Upload) -> Result<Arc<Files>, String> {
    let unpacked = store.engine.ask(Request::Unpack(archive)).await;
    unpacked.map_err(|problem| format!("Could not open {name} as a chart archive: {}", problem.message))
}

async fn folder(store: &Store, uploads: Vec<Upload>) -> Result<Named, String> {
    let name = uploads[0].0.split('/').next().unwrap_or_default().to_owned();
    let prefix = format!("{name}/");
    let within = |(path, content): Upload| Some((path.strip_prefix(&prefix)?.to_owned(), content));
    let files: Files = uploads.into_iter().map(within).collect::<Option<_>>().ok_or(ONE_CHART)?;
    if !files.contains_key("Chart.yaml") {
        let inner = files.keys().filter_map(|path| path.strip_suffix("/Chart.yaml")).min_by_key(|path| path.len());
        let hint = inner.map(|path| format!(" Did you mean {name}/{path}?")).unwrap_or_default();
        return Err(format!("The folder {name} has no Chart.yaml.{hint}"));
    }
    match store.engine.ask(Request::Sift(files)).await {
        Ok(files) => Ok((name, files)),
        Err(problem) => Err(format!("Could not open {name}: {}", problem.message)),
    }
}

pub fn values_file((name, content): Upload) -> Result<ValuesFile, String> {
    match content.bytes().to_vec().into() {
        Content::Text(text) => Ok(ValuesFile { name, text }),
        Content::Binary(_) => Err(format!("{name} is not UTF-8 text. Save it as UTF-8 and open it again.")),
    }
}
