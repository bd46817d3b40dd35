//! The releases of a repository on their way to and from other people.

use chartroom_model::{Discussion, Problem, RenderEnv, Sending, Severity, Shared, Weight};
use chartroom_share::{Note, ReleaseList, ReleasesFile};

use crate::charts::{helm_version, load_spec_files};
use crate::plan::ReviewOptions;
use crate::reviewer::Reviewer;
use crate::share::{mark_seen, receive, send};

/// One release, ready for a file.
pub struct PackedRelease {
    /// Its key in the list.
    pub key: String,
    /// Its review, or why that cannot go into the file.
    pub review: Result<Shared, Problem>,
    /// The place of each secret that is left out.
    pub left_out: Vec<String>,
    /// How its review differs for lack of them. Empty if it does not.
    pub caveat: String,
}

impl PackedRelease {
    /// With `keeps_secrets`, the review goes as it is.
    pub fn new(key: &str, review: Result<Shared, Problem>, keeps_secrets: bool) -> Self {
        let mut packed = Self { key: key.into(), review, left_out: Vec::new(), caveat: String::new() };
        if !keeps_secrets {
            packed.review = packed.review.and_then(|shared| {
                let parcel = send(&Sending { shared, ..Sending::default() }, None)?;
                packed.left_out = parcel.suspects.iter().map(ToString::to_string).collect();
                packed.caveat = parcel.caveat;
                Ok(receive(parcel.file.as_bytes(), &[])?.shared)
            });
        }
        packed
    }
}

/// The file of `list`. A release that could not be packed says why in its row.
pub fn releases_file(mut list: ReleaseList, packed: &[PackedRelease], has_secrets: bool) -> Result<String, Problem> {
    let mut reviews = Vec::new();
    for PackedRelease { key, review, caveat, .. } in packed {
        let message = match review {
            Err(problem) => format!("It is not in this file: {problem}"),
            Ok(_) if caveat.is_empty() => String::new(),
            Ok(_) => {
                "Its secrets are left out of this file, so it opens with another outcome than this row has.".into()
            }
        };
        let rows = list.releases.iter_mut().filter(|row| row.key == *key && !message.is_empty());
        rows.for_each(|row| row.notes.push(Note { severity: Severity::Info, message: message.clone(), at: "".into() }));
        reviews.extend(review.iter().map(|shared| (key.clone(), shared.clone())));
    }
    let file = ReleasesFile::new(list, reviews, has_secrets).and_then(|file| file.to_file());
    file.map_err(|error| Problem::new(format!("This review {error}.")))
}

/// `file` with more comments and ticks, and without any secrets that it or they hold.
pub fn releases_file_with(file: &ReleasesFile, discussions: &[Discussion]) -> Result<String, Problem> {
    let pack = |key: &str| {
        let mut shared = file.open(key).map_err(|error| Problem::new(format!("This review {error}.")))?;
        let before = shared.discussion.clone();
        discussions.iter().filter(|it| it.id == before.id).for_each(|it| shared.discussion.merge(it));
        let is_clean = !file.has_secrets && shared.discussion == before;
        Ok(PackedRelease::new(key, Ok(shared), is_clean))
    };
    let packed = file.list.releases.iter().filter(|row| row.opens).map(|row| pack(&row.key));
    releases_file(file.list.clone(), &packed.collect::<Result<Vec<_>, Problem>>()?, false)
}

/// How many of the objects whose change is worth a reader's time have a tick that holds, and how many there are.
pub fn seen(shared: &Shared, env: RenderEnv) -> Result<[usize; 2], Problem> {
    let chart = load_spec_files(&shared.files, None, helm_version(shared.spec.render.options.helm));
    let chart = chart.map_err(|failure| failure.explain(false))?;
    let mut review = Reviewer::new(env).review(&chart, &shared.spec, ReviewOptions::default(), &[])?;
    mark_seen(&mut review, &chart, &shared.spec, &shared.discussion)?;
    let changed = || review.weighing(Weight::Real);
    Ok([changed().filter(|object| !object.seen_by.is_empty()).count(), changed().count()])
}
