//! Taking back one step, and leaving the rest of the work as it is now.

use std::rc::Rc;
use std::sync::Arc;

use chartroom_model::Edit;

use super::discussion;
use super::upgrade::Upgrade;
use super::workspace::Workspace;
use crate::form::{Inputs, Installed, Past, ValuesFile};

fn put_back<T: Clone + PartialEq>(now: &mut T, after: &T, before: &T) {
    if after != before {
        now.clone_from(before);
    }
}

/// Puts back, in `work`, each part that differs between `after` and `before`.
pub fn take_back(work: &mut Workspace, after: &Workspace, before: &Workspace) {
    // What was saved on disk since the step is no part of it.
    let [after, before] = [after, before].map(|then| {
        let mut then = then.clone();
        work.followed.iter().for_each(|served| then.catch_up(served));
        then
    });
    // Every field is named, so that a new one cannot be forgotten.
    let Workspace {
        files,
        inputs: Inputs { values, set, settings, environments },
        shown_file,
        shown_values,
        example,
        upgrade,
        reviewing,
        followed,
        clashes,
        discussion,
        left_out,
        addresses,
        unsent,
        missing,
        withheld,
    } = work;
    for (path, content) in Edit::between(&after.files, &before.files).0 {
        match content {
            Some(content) => Arc::make_mut(files).insert(path, content),
            None => Arc::make_mut(files).remove(&path),
        };
    }
    take_back_values(values, &after.inputs.values, &before.inputs.values);
    put_back(set, &after.inputs.set, &before.inputs.set);
    put_back(settings, &after.inputs.settings, &before.inputs.settings);
    put_back(environments, &after.inputs.environments, &before.inputs.environments);
    put_back(shown_file, &after.shown_file, &before.shown_file);
    put_back(shown_values, &after.shown_values, &before.shown_values);
    put_back(example, &after.example, &before.example);
    take_back_upgrade(upgrade, &after.upgrade, &before.upgrade);
    put_back(reviewing, &after.reviewing, &before.reviewing);
    put_back(followed, &after.followed, &before.followed);
    put_back(clashes, &after.clashes, &before.clashes);
    if after.discussion != before.discussion {
        discussion::undo(Rc::make_mut(discussion), &after.discussion, &before.discussion);
    }
    put_back(left_out, &after.left_out, &before.left_out);
    put_back(addresses, &after.addresses, &before.addresses);
    for (key, _) in after.unsent.iter().chain(&before.unsent) {
        if after.unsent(key) != before.unsent(key) {
            unsent.retain(|(other, _)| other != key);
            unsent.extend(before.unsent(key).map(|text| (key.clone(), text.into())));
        }
    }
    put_back(missing, &after.missing, &before.missing);
    put_back(withheld, &after.withheld, &before.withheld);
    work.settle_values();
}

fn take_back_values(now: &mut Vec<ValuesFile>, after: &[ValuesFile], before: &[ValuesFile]) {
    if now == after {
        return before.clone_into(now);
    }
    let position = |files: &[ValuesFile], name: &str| files.iter().position(|file| file.name == name);
    now.retain(|file| position(before, &file.name).is_some() || position(after, &file.name).is_none());
    for (index, file) in before.iter().enumerate().filter(|(_, file)| !after.contains(file)) {
        match position(now, &file.name) {
            Some(index) => now[index] = file.clone(),
            None => now.insert(index.min(now.len()), file.clone()),
        }
    }
}

fn take_back_upgrade(now: &mut Upgrade, after: &Upgrade, before: &Upgrade) {
    put_back(&mut now.flags, &after.flags, &before.flags);
    put_back(&mut now.is_example, &after.is_example, &before.is_example);
    if after.past == before.past {
        return;
    }
    let Past { charts, installed, steps, live, live_after, dry_run, deployer } = Rc::make_mut(&mut now.past);
    let Installed { chart, values, set, release, manifest } = installed;
    let [after, before] = [&after.past, &before.past];
    // Revisions refer to charts by position, so these go together.
    if (&after.charts, after.installed.chart, &after.steps) != (&before.charts, before.installed.chart, &before.steps) {
        charts.clone_from(&before.charts);
        *chart = before.installed.chart;
        steps.clone_from(&before.steps);
    }
    take_back_values(values, &after.installed.values, &before.installed.values);
    put_back(set, &after.installed.set, &before.installed.set);
    put_back(release, &after.installed.release, &before.installed.release);
    put_back(manifest, &after.installed.manifest, &before.installed.manifest);
    put_back(live, &after.live, &before.live);
    put_back(deployer, &after.deployer, &before.deployer);
    put_back(dry_run, &after.dry_run, &before.dry_run);
    put_back(live_after, &after.live_after, &before.live_after);
}

/// Whether both hold the same texts. Comments are compared by their words, since one that comes back has a new id.
pub fn has_same_texts(one: &Workspace, other: &Workspace) -> bool {
    let [comments, other_comments] = [one, other].map(|work| work.discussion.threads().concat().into_iter());
    comments.map(|comment| &comment.text).eq(other_comments.map(|comment| &comment.text))
        && (&one.files, &one.inputs, &one.upgrade.past) == (&other.files, &other.inputs, &other.upgrade.past)
        && one.unsent == other.unsent
}

/// Whether a step only added to the history or to an empty installed side, so that `before` is not worth keeping.
pub fn only_adds(before: &Workspace, after: &Workspace) -> bool {
    let mut shortened = after.clone();
    let past = Rc::make_mut(&mut shortened.upgrade.past);
    past.steps.truncate(before.upgrade.past.steps.len());
    past.charts.truncate(before.upgrade.past.charts.len());
    if !before.upgrade.has_past() {
        past.installed.clone_from(&before.upgrade.past.installed);
    }
    has_same_texts(before, &shortened) && before.discussion == after.discussion
}
