//! Reviews on their way to and from other people.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;
use std::sync::Arc;

use chartroom_chart::Chart;
use chartroom_explain::{Crds, CustomKinds};
use chartroom_model::{
    Discussion, Download, InstalledSpec, MASK, NamedFile, Parcel, Problem, Received, ReleaseName, Review, Sending,
    SetKind, Setting, Shared, Tick, UpgradeSpec, ValuesSpec, file_name,
};
use chartroom_release::{Release, is_record, records};
use chartroom_secrets::without_value;
use chartroom_share::{Clues, Document, Published, Redactor};
use serde_json::{Value, json};

use crate::charts::files_of;
use crate::contents::contents;
use crate::fingerprints::Fingerprints;
use crate::installed::{live_objects, named_records, next_upgrade};
use crate::reviewer::Reviewer;
use crate::trial::Bench;

/// The upgrade behind `review`, in a form that needs none of this machine's files and holds no more than bears on it.
pub fn portable(chart: &Rc<Chart>, spec: &UpgradeSpec, review: &Review) -> Result<Shared, Problem> {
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
    if !spec.installed.dry_run.is_empty() {
        // If the reader's page cannot work the plan out, `send` says so.
        let plan = Reviewer::fixed().unmasked_plan(chart, &spec, &[]);
        let fingerprints = plan.map(|plan| Fingerprints::of(&plan)).unwrap_or_default();
        for answer in &mut Arc::make_mut(&mut spec.installed).dry_run {
            answer.fingerprint = fingerprints.of_write(&answer.object).into();
        }
    }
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

/// Rewrites `values` so that they name no address and no file of this machine.
pub fn make_portable(values: &mut ValuesSpec) -> Result<(), Problem> {
    let mut taken = HashSet::new();
    for file in &mut values.files {
        if file.name.contains("://") {
            file.name = file_name(&file.name).into();
        }
        while !taken.insert(file.name.clone()) {
            file.name.push('\'');
        }
    }
    // Without any of these, `--set-file` names files of the chart, which the reader has.
    if values.set_files.is_empty() {
        return Ok(());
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
    let clues = Clues { traced: &real.traced | &bench.trace_other_files(shared), published: public };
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
    // A quoted line that the reader's review lacks may be from a time when the secrets were others.
    let lines = received.lines();
    for anchor in sent.discussion.comments.iter_mut().map(|comment| &mut comment.on) {
        if !lines.contains(anchor.line.trim()) && !anchor.line.contains(MASK) {
            anchor.line = without_value(&anchor.line);
        }
    }
    for (comment, original) in sent.discussion.comments.iter_mut().zip(&shared.discussion.comments) {
        comment.left_out |= comment != original;
    }
    let aliases = restamp(&mut sent, shared, &real.fingerprints, &received.fingerprints);

    let file = Document::new(&sent, &[]).and_then(|document| document.to_file()).map_err(unfit)?;
    let link = Document::new(&sent, &published).map_err(unfit)?;
    Ok(Parcel {
        fragment: link.to_fragment().unwrap_or_default(),
        addresses: link.addresses(),
        file,
        contents: contents(&sent),
        aliases,
        suspects: redactor.suspects(),
        caveat: received.caveat(&real, shown).unwrap_or_default(),
    })
}

/// A fingerprint covers secrets too. So ticks and the answers of a dry run get those that the reader will see, and any
/// that no longer holds stays behind. Gives the pairs of fingerprints that differ.
fn restamp(sent: &mut Shared, shared: &Shared, real: &Fingerprints, received: &Fingerprints) -> Vec<(String, String)> {
    let own: HashMap<_, _> = real.by_anchor.iter().cloned().collect();
    let mut aliases = Vec::new();
    sent.discussion.ticks.clear();
    for (object, theirs) in &received.by_anchor {
        let Some(own) = own.get(object) else { continue };
        let ticks = [own, theirs].into_iter().flat_map(|fingerprint| shared.discussion.ticks_of(object, fingerprint));
        sent.discussion.ticks.extend(ticks.map(|tick| Tick { fingerprint: theirs.clone(), ..tick.clone() }));
        aliases.extend((own != theirs).then(|| (own.clone(), theirs.clone())));
    }
    sent.discussion.settle();
    let answers = Arc::make_mut(&mut sent.spec.installed).dry_run.iter_mut();
    for (answer, original) in answers.zip(&shared.spec.installed.dry_run) {
        let holds = original.fingerprint == real.of_write(&original.object);
        answer.fingerprint = if holds { received.of_write(&answer.object).into() } else { String::new() };
    }
    aliases
}

/// Names in `review` who has ticked each object off as it now is. `spec` is the review's.
pub fn mark_seen(
    review: &mut Review,
    chart: &Rc<Chart>,
    spec: &UpgradeSpec,
    discussion: &Discussion,
) -> Result<(), Problem> {
    if discussion.ticks.is_empty() {
        return Ok(());
    }
    let fingerprints = Reviewer::fixed().fingerprints(chart, spec)?;
    let mut discussion = discussion.clone();
    let is_known = |tick: &Tick| fingerprints.iter().any(|(_, fingerprint)| *fingerprint == tick.fingerprint);
    // A terminal keeps no aliases, so it works out which fingerprints the reader of its file saw.
    if discussion.aliases.is_empty() && !discussion.ticks.iter().all(is_known) {
        let parcel =
            portable(chart, spec, review).and_then(|shared| send(&Sending { shared, ..Sending::default() }, None));
        discussion.aliases = parcel.map(|parcel| parcel.aliases).unwrap_or_default();
    }
    for (object, (anchor, fingerprint)) in review.objects.iter_mut().zip(&fingerprints) {
        let ticks = discussion.ticks_of(anchor, fingerprint).into_iter().filter(|tick| tick.is_given());
        object.seen_by = ticks.map(|tick| tick.name().into()).collect();
    }
    Ok(())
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
