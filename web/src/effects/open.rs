//! Charts and values from files, folders and addresses.

use std::rc::Rc;

use chartroom_protocol::{Content, Files, Request, ValuesFile};
use web_sys::js_sys::Promise;

use super::task;
use crate::bridge::{self, from_js, settled};
use crate::state::{Action, WorkAction};
use crate::store::Store;

/// A path, which starts with the folder's name if the file came in one, and the bytes.
type Upload = (String, Content);

/// Opens what the user picked or dropped: at most one chart, and any number of values files.
pub fn files(store: &Store, reading: Promise) {
    task(store, "Reading the files", async move |store| open(store, from_js(settled(reading).await?)?).await);
}

pub fn address(store: &Store, address: String) {
    task(store, "Downloading", async move |store| open(store, vec![download(&address).await?]).await);
}

/// The chart archive at an address.
pub async fn chart_at(store: &Store, address: &str) -> Result<Rc<Files>, String> {
    unpack(store, download(address).await?).await
}

pub async fn values_at(address: &str) -> Result<ValuesFile, String> {
    values_file(download(address).await?)
}

async fn download(address: &str) -> Result<Upload, String> {
    from_js(settled(bridge::fetch_file(address)).await?)
}

async fn open(store: &Store, uploads: Vec<Upload>) -> Result<(), String> {
    if uploads.is_empty() {
        return Err("There were no files to open.".into());
    }
    let (in_folders, loose): (Vec<_>, Vec<_>) = uploads.into_iter().partition(|(path, _)| path.contains('/'));
    let is_values =
        |(name, _): &Upload| [".yaml", ".yml", ".json"].iter().any(|end| name.to_ascii_lowercase().ends_with(end));
    let (values, mut archives): (Vec<_>, Vec<_>) = loose.into_iter().partition(is_values);
    if values.iter().any(|(name, _)| name == "Chart.yaml") {
        return Err("Open the folder that holds Chart.yaml, rather than the files in it.".into());
    }
    let values = values.into_iter().map(|upload| values_file(upload).map(WorkAction::AddValues));
    let values = values.collect::<Result<Vec<_>, _>>()?;
    let (name, chart) = match archives.pop() {
        Some(archive) if archives.is_empty() && in_folders.is_empty() => {
            (archive.0.clone(), unpack(store, archive).await?)
        }
        Some(_) => return Err(ONE_CHART.into()),
        None if in_folders.is_empty() => {
            values.into_iter().for_each(|action| store.send(action));
            return Ok(());
        }
        None => folder(store, in_folders).await?,
    };
    let mut work = store.work.with_chart(chart);
    values.into_iter().for_each(|action| work.apply(action));
    store.send(Action::Open(work, format!("Opened {name}.")));
    Ok(())
}

const ONE_CHART: &str = "Open one chart at a time: a .tgz or a folder, with any .yaml values files.";

async fn unpack(store: &Store, (name, archive): Upload) -> Result<Rc<Files>, String> {
    let unpacked = store.engine.ask(Request::Unpack(archive)).await;
    unpacked.map_err(|problem| format!("Could not open {name} as a chart archive: {}", problem.message))
}

async fn folder(store: &Store, uploads: Vec<Upload>) -> Result<(String, Rc<Files>), String> {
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

fn values_file((name, content): Upload) -> Result<ValuesFile, String> {
    match content.bytes().to_vec().into() {
        Content::Text(text) => Ok(ValuesFile { name, text }),
        Content::Binary(_) => Err(format!("{name} is not UTF-8 text. Save it as UTF-8 and open it again.")),
    }
}
