//! Charts and values from files, folders and addresses.

use std::sync::Arc;

use chartroom_model::{Content, Files};
use chartroom_protocol::{PastText, RemoteChart, Request, Source};
use web_sys::js_sys::Promise;

use super::{receive, repository, task};
use crate::agent;
use crate::bridge::{self, from_js, settled};
use crate::form::ValuesFile;
use crate::state::{Action, Arrival, Pane, Side, UpgradeAction, ViewAction, WorkAction};
use crate::store::Store;

/// A path, which starts with the folder's name if the file came in one, and the bytes.
pub(super) type Upload = (String, Content);

/// Opens what the user picked or dropped: at most one chart, and any number of texts.
pub fn files(store: &Store, side: Side, reading: Promise) {
    task(store, "Reading the files", async move |store| open(store, side, from_js(settled(reading).await?)?).await);
}

pub fn address(store: &Store, side: Side, address: String) {
    task(store, "Downloading", async move |store| {
        if address.contains("#review=") {
            return open(store, side, vec![("The link".into(), Content::Text(address.into()))]).await;
        }
        let path = address.split(['?', '#']).next().unwrap_or_default();
        let name = path.rsplit(['/', '@']).next().unwrap_or_default().to_owned();
        // The browser goes first, since a shared link can name a chart that any browser may fetch.
        let upload = match download(&address).await {
            Err(_) if agent::is_present() && address.contains("://") && !is_text(&name) => {
                let files = repository::through_agent(&RemoteChart { name: address, ..RemoteChart::default() }).await?;
                chart(store, side, (name, files));
                return Ok(());
            }
            upload => upload?,
        };
        let is_archive = upload.1.bytes().starts_with(&[0x1f, 0x8b]);
        open(store, side, vec![upload]).await?;
        if is_archive {
            store.send(Action::Downloaded(bridge::absolute(&address)));
        }
        Ok(())
    });
}

pub(super) fn chart(store: &Store, side: Side, chart: Named) {
    let open = if side == Side::Installed { open_installed } else { open_new };
    open(store, (Some(chart), Vec::new()));
}

fn is_text(name: &str) -> bool {
    TEXTS.iter().any(|end| name.to_ascii_lowercase().ends_with(end))
}

/// The chart archive at an address.
pub async fn chart_at(store: &Store, address: &str) -> Result<Arc<Files>, String> {
    unpack(store, download(address).await?).await
}

pub async fn values_at(address: &str) -> Result<ValuesFile, String> {
    values_file(download(address).await?)
}

async fn download(address: &str) -> Result<Upload, String> {
    from_js(settled(bridge::fetch_file(address)).await?)
}

/// A chart's name and files.
type Named = (String, Arc<Files>);

async fn open(store: &Store, side: Side, uploads: Vec<Upload>) -> Result<(), String> {
    if uploads.is_empty() {
        return Err("There were no files to open.".into());
    }
    if let Some((name, data)) = uploads.iter().find(|upload| !upload.0.contains('/') && receive::is_review(upload)) {
        if uploads.len() > 1 {
            return Err(format!("{name} is a whole review, so open it by itself."));
        }
        return receive::open(store, Arrival { file_name: Some(name.clone()), data: data.clone(), needs: Vec::new() })
            .await;
    }
    match side {
        Side::New => open_new(store, sort(store, uploads).await?),
        Side::Installed => open_installed(store, sort(store, uploads).await?),
        Side::Live => {
            let texts = uploads.into_iter().map(values_file).collect::<Result<Vec<_>, _>>()?;
            let mut work = store.work.clone();
            work.apply(WorkAction::Write(Source::Past(PastText::Live), joined(&texts)));
            store.send(Action::Open(work, "Opened the live objects.".into()));
            store.send(ViewAction::ShowPane(Pane::Live));
        }
    }
    Ok(())
}

/// The chart among `uploads`, and the texts beside it.
async fn sort(store: &Store, uploads: Vec<Upload>) -> Result<(Option<Named>, Vec<ValuesFile>), String> {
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

fn open_new(store: &Store, (chart, values): (Option<Named>, Vec<ValuesFile>)) {
    let values = values.into_iter().map(WorkAction::AddValues);
    let Some((name, chart)) = chart else { return values.for_each(|action| store.send(action)) };
    let mut work = store.work.with_chart(chart);
    values.for_each(|action| work.apply(action));
    store.send(Action::Open(work, format!("Opened {name}.")));
}

/// What a text about a release is, unless it is values.
fn kind_of(text: &str) -> Option<PastText> {
    let has_line = |start: &str| text.lines().any(|line| line.trim_start_matches('\u{feff}').starts_with(start));
    match () {
        () if text.contains("helm.sh/release.v1") => Some(PastText::Release),
        () if has_line("# Source: ") || has_line("apiVersion:") && has_line("metadata:") => Some(PastText::Manifest),
        () => None,
    }
}

fn joined<'a>(files: impl IntoIterator<Item = &'a ValuesFile>) -> Arc<String> {
    let texts: Vec<_> = files.into_iter().map(|file| file.text.trim_start_matches('\u{feff}')).collect();
    texts.join("\n---\n").into()
}

fn open_installed(store: &Store, (chart, texts): (Option<Named>, Vec<ValuesFile>)) {
    let mut work = store.work.clone();
    if work.upgrade.is_example {
        work.apply(WorkAction::Upgrade(UpgradeAction::Clear));
    }
    let names: Vec<_> = chart.iter().map(|(name, _)| &**name).chain(texts.iter().map(|file| &*file.name)).collect();
    let mut message = format!("Opened {} as installed.", names.join(", "));
    let mut values: Vec<_> = texts.iter().filter(|file| kind_of(&file.text).is_none()).cloned().collect();
    let has_own_values = !work.is_example && work.inputs.values.iter().any(|file| !file.text.is_empty());
    if texts.is_empty() && !work.upgrade.has_past() && has_own_values {
        values.clone_from(&work.inputs.values);
        message += " It has a copy of your values files.";
    }
    let mut shown = values.first().map(|file| PastText::Values(file.name.clone()));
    if !values.is_empty() {
        work.apply(WorkAction::Upgrade(UpgradeAction::UseValues(values)));
    }
    if let Some((_, files)) = chart {
        work.apply(WorkAction::Upgrade(UpgradeAction::UseChart(Some(files))));
    }
    for kind in [PastText::Manifest, PastText::Release] {
        let text = joined(texts.iter().filter(|file| kind_of(&file.text).as_ref() == Some(&kind)));
        if !text.is_empty() {
            shown = Some(kind.clone());
            work.apply(WorkAction::Write(Source::Past(kind), text));
        }
    }
    store.send(Action::Open(work, message));
    store.send(shown.map_or(ViewAction::ShowPane(Pane::Installed), ViewAction::ShowPast));
}

const TEXTS: [&str; 4] = [".yaml", ".yml", ".json", ".txt"];
const ONE_CHART: &str = "Open one chart at a time: a .tgz or a folder, with any .yaml values files.";

pub(super) async fn unpack(store: &Store, (name, archive): Upload) -> Result<Arc<Files>, String> {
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

fn values_file((name, content): Upload) -> Result<ValuesFile, String> {
    match content.bytes().to_vec().into() {
        Content::Text(text) => Ok(ValuesFile { name, text }),
        Content::Binary(_) => Err(format!("{name} is not UTF-8 text. Save it as UTF-8 and open it again.")),
    }
}
