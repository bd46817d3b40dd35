//! The releases of a folder or a file that was dropped on the page.

use chartroom_model::{Content, Problem, RenderEnv};
use chartroom_protocol::{FullReply, ReleasesRequest, ReleasesTask};
use chartroom_session::{releases_file_with, seen};
use chartroom_share::{ReleaseList, ReleasesFile, digest};
use chartroom_sources::repository::Releases;
use serde_json::json;

enum Source {
    Folder(Box<Releases>, ReleaseList),
    /// With its name.
    File(ReleasesFile, String),
}

/// The last folder or file that was read, with its id.
#[derive(Default)]
pub struct Dropped(Option<(String, Source)>);

fn unreadable(name: &str, error: chartroom_share::Error) -> Problem {
    Problem::new(format!("{name} {error}."))
}

impl Source {
    fn read(files: Vec<(String, Content)>, env: &RenderEnv) -> Result<Self, Problem> {
        let (first, content) = files.first().ok_or_else(|| Problem::new("There were no files to open."))?;
        let Some(name) = first.split_once('/').map(|(name, _)| name.to_owned()) else {
            let file = ReleasesFile::read(content.bytes()).map_err(|error| unreadable(first, error))?;
            return Ok(Self::File(file, first.clone()));
        };
        let within = |(path, content): (String, Content)| Some((path.split_once('/')?.1.to_owned(), content));
        let releases = Releases::in_folder(&name, files.into_iter().filter_map(within).collect(), env.clone());
        let id = digest(format!("folder {name}").as_bytes())[..24].into();
        let list = releases.list(id, format!("{name}, with each release as an install"));
        Ok(Self::Folder(releases.into(), list))
    }
}

impl Dropped {
    pub fn answer(&mut self, request: ReleasesRequest, env: &RenderEnv) -> Result<FullReply, Problem> {
        let ReleasesRequest { id, files, task } = request;
        if let Some(files) = files {
            self.0 = None;
            self.0 = Some((id.clone(), Source::read(files, env)?));
        }
        let source = self.0.as_ref().filter(|(known, _)| *known == id).map(|(_, source)| source);
        let text = match (task, source) {
            (ReleasesTask::Seen(shared), _) => json!(seen(&shared, env.clone())?).to_string(),
            (_, None) => {
                return Err(Problem { needs: Some("files".into()), ..Problem::new("The files are not read.") });
            }
            (ReleasesTask::List, Some(Source::Folder(_, list))) => json!([list, []]).to_string(),
            (ReleasesTask::List, Some(Source::File(file, _))) => json!([file.list, file.discussions()]).to_string(),
            (ReleasesTask::Open(key), Some(Source::Folder(releases, list))) => {
                let mut shared = releases.open(&key)?;
                shared.discussion.id = list.discussion_id(&key);
                return Ok(FullReply::Shared(shared.into()));
            }
            (ReleasesTask::Open(key), Some(Source::File(file, name))) => {
                return Ok(FullReply::Shared(file.open(&key).map_err(|error| unreadable(name, error))?.into()));
            }
            (ReleasesTask::File(discussions), Some(Source::Folder(releases, list))) => {
                releases.file(list.clone(), &discussions, false)?.0
            }
            (ReleasesTask::File(discussions), Some(Source::File(file, _))) => releases_file_with(file, &discussions)?,
        };
        Ok(FullReply::Text(text))
    }
}
