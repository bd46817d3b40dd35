//! Reviews on their way to and from other people.

use std::collections::HashSet;
use std::sync::Arc;

use chartroom_chart::Chart;
use chartroom_explain::{Crds, CustomKinds};
use chartroom_model::{
    Download, InstalledSpec, MASK, NamedFile, Parcel, Problem, Received, ReleaseName, Review, Sending, SetKind,
    Setting, Shared, UpgradeSpec, ValuesSpec, file_name,
};
use chartroom_release::{Release, is_record, records};
use chartroom_secrets::without_value;
use chartroom_share::{Clues, Document, Published, Redactor};
use serde_json::{Value, json};

use crate::charts::files_of;
use crate::installed::{live_objects, named_records, next_upgrade};
use crate::trial::{Bench, Trial};

/// The upgrade behind `review`, in a form that needs none of this machine's files and holds no more than bears on it.
pub fn portable(chart: &Chart, spec: &UpgradeSpec, review: &Review) -> Result<Shared, Problem> {
    let mut spec = spec.clone();
    let options = &mut spec.render.options;
    let installed = Arc::make_mut(&mut spec.installed);
    if let Some(file) = &installed.release {
        installed.release = records_file(&named_records(file, options)?)?;
    }
    // Helm's own Secrets hold the values of every earlier revision, and only the latest one's state counts here.
    let mut live = live_objects(installed)?;
    let latest = records(&live, Some(&review.release)).ok().and_then(|mut records| records.pop());
    live.retain(|object| !is_record(object));
    live.extend(latest.map(|latest| latest.header().secret()).transpose().map_err(Problem::new)?);
    installed.live = objects_file("live objects", &live).into_iter().collect();
    options.release = ReleaseName { name: Some(review.release.clone()), namespace: Some(review.namespace.clone()) };
    let used = review.objects.iter().map(|it| &it.object_ref).chain(review.hooks.iter().map(|it| &it.object_ref));
    let used = CustomKinds::among(used.map(|object| (&*object.group, &*object.kind)));
    let crds: Vec<_> = Crds::read(&options.crds)?.defining(&used).into_iter().cloned().collect();
    options.crds = objects_file("CRDs", &crds).into_iter().collect();
    make_portable(&mut installed.values)?;
    make_portable(&mut spec.render.values)?;
    let reviewing = *spec.installed != InstalledSpec { live: spec.installed.live.clone(), ..InstalledSpec::default() };
    Ok(Shared { files: files_of(chart.files()).into(), spec, reviewing, ..Shared::default() })
}

/// The record that an upgrade starts from, and of a later one just its header. `records` are oldest first.
pub fn records_file(records: &[Release]) -> Result<Option<NamedFile>, Problem> {
    let base = next_upgrade(records).base().map(|index| &records[index]);
    let latest = records.last().filter(|latest| base.is_none_or(|base| base.version != latest.version));
    let latest = latest.map(Release::header);
    let secrets: Result<Vec<_>, _> = base.into_iter().chain(&latest).map(Release::secret).collect();
    Ok(objects_file("release Secret", &secrets.map_err(Problem::new)?))
}

/// A file that holds `objects`, if there are any.
pub fn objects_file(name: &str, objects: &[Value]) -> Option<NamedFile> {
    let text: String = objects.iter().map(|object| format!("---\n{object:#}\n")).collect();
    (!text.is_empty()).then(|| NamedFile::text(name, text))
}

fn make_portable(values: &mut ValuesSpec) -> Result<(), Problem> {
    let mut taken = HashSet::new();
    for file in &mut values.files {
        if file.name.contains("://") {
            file.name = file_name(&file.name).into();
        }
        while !taken.insert(file.name.clone()) {
            file.name.push('\'');
        }
    }
    // The reader does not have the files that `--set-file` names, so their contents go in its place.
    for Setting { kind, text } in values.settings.iter_mut().filter(|setting| setting.kind == SetKind::File) {
        let with_contents = |pair: &str| {
            let named = pair
                .split_once('=')
                .and_then(|(key, path)| Some((key, values.set_files.iter().find(|file| file.name == path)?)));
            let (key, file) = named.ok_or_else(|| Problem::new(format!("--set-file {pair} names no file")))?;
            let text = str::from_utf8(file.content.bytes());
            Ok(format!("{key}={}", json!(text.map_err(|_| Problem::new(format!("{} is not UTF-8 text", file.name)))?)))
        };
        *text = text.split(',').map(with_contents).collect::<Result<Vec<_>, Problem>>()?.join(",");
        *kind = SetKind::Json;
    }
    values.set_files.clear();
    Ok(())
}

/// Leaves out the secrets, and packs the rest. `shown` is the review that the sender has seen, if it was made elsewhere.
pub fn send(Sending { shared, downloads, kept }: &Sending, shown: Option<&Review>) -> Result<Parcel, Problem> {
    let unfit = |error| Problem::new(format!("This review {error}."));
    let published: Vec<_> = downloads.iter().filter_map(|download| Published::new(download).ok()).collect();
    let named = Document::new(shared, &published).map_err(unfit)?.addresses();
    let published: Vec<_> = published.into_iter().filter(|chart| named.contains(&chart.address)).collect();

    let mut bench = Bench::new();
    let real = bench.try_out(shared);
    let public = published.iter().map(|chart| chart.files.clone()).collect();
    let clues = Clues { traced: real.traced.clone(), published: public };
    let mut redactor = Redactor::new(shared, clues, kept);
    let mut sent = redactor.apply(shared);
    let mut stood_in = None;
    if sent != *shared {
        let first = bench.try_out(&sent);
        real.manifests.iter().zip(&first.manifests).for_each(|(real, stood_in)| redactor.learn(real, stood_in));
        let last = redactor.apply(shared);
        stood_in = Some(if last == sent { first } else { bench.try_out(&last) });
        sent = last;
    }
    let received = stood_in.as_ref().unwrap_or(&real);
    restamp(&mut sent, &real, received);
    // A quoted line that the reader's review lacks may be from a time when the secrets were others.
    let lines = received.lines();
    for anchor in sent.discussion.comments.iter_mut().map(|comment| &mut comment.on) {
        if !lines.contains(anchor.line.trim()) && !anchor.line.contains(MASK) {
            anchor.line = without_value(&anchor.line);
        }
    }

    let file = Document::new(&sent, &[]).and_then(|document| document.to_file()).map_err(unfit)?;
    let link = Document::new(&sent, &published).map_err(unfit)?;
    Ok(Parcel {
        fragment: link.to_fragment().unwrap_or_default(),
        addresses: link.addresses(),
        file,
        suspects: redactor.suspects(),
        caveat: received.caveat(&real, shown).unwrap_or_default(),
    })
}

/// A fingerprint covers secrets too. So ticks get those that the reader will see, and any that no longer holds stays
/// behind.
fn restamp(sent: &mut Shared, real: &Trial, received: &Trial) {
    let [real, received] = [real, received].map(Trial::fingerprints);
    sent.discussion.ticks.retain_mut(|tick| {
        let Some(theirs) = received.get(&tick.object) else { return false };
        let holds = [Some(theirs), real.get(&tick.object)].contains(&Some(&tick.fingerprint));
        tick.fingerprint.clone_from(theirs);
        holds
    });
}

/// Reads a link or a file. The message of an error follows its name.
pub fn receive(data: &[u8], downloads: &[Download]) -> Result<Received, Problem> {
    let document = Document::read(data).map_err(Problem::new)?;
    let mut needs = document.addresses();
    needs.retain(|address| downloads.iter().all(|(known, _)| known != address));
    if !needs.is_empty() {
        return Ok(Received { needs, ..Received::default() });
    }
    let published: Result<Vec<_>, _> = downloads.iter().map(Published::new).collect();
    let shared = published.and_then(|published| document.open(&published)).map_err(Problem::new)?;
    Ok(Received { needs, shared })
}
