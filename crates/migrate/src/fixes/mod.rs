//! Finds the fixes of findings. Each is made in a copy of the user's files, which is then rendered as the proof.

mod keys;
mod scalars;

use std::cell::OnceCell;
use std::ops::Range;

use chartroom_chart::{UserValues, ValuePath};
use chartroom_explain::{Edit, Move, Renderer, apply_edits, leaves};
use chartroom_model::{Content, Finding, FindingKind, Fix, NamedFile, Severity};
use chartroom_value::{Map, Value};
use rustc_hash::FxHashMap;

use crate::files::{Files, text_edits};
use crate::objects::Objects;
use crate::renders::Renders;

/// What the fixes of some findings are looked for in.
pub struct Fixer<'a> {
    /// The chart, with the values that the findings are about.
    pub renderer: &'a Renderer<'a>,
    /// The chart that those values were written for, if this is an upgrade to another.
    pub old: Option<&'a Renderer<'a>>,
    /// The files that may be edited.
    pub files: &'a [NamedFile],
    /// Merges other files as these were merged, with the same flags.
    pub merge: &'a dyn Fn(&[NamedFile]) -> Option<UserValues>,
    /// Gives the findings that other values have.
    pub check: &'a dyn Fn(UserValues) -> Vec<Finding>,
    /// How many findings may be tried, each of which takes a render or two.
    pub most: usize,
    /// Whether to look for the switches that turn values on, which takes several renders for each.
    pub tries_switches: bool,
}

/// A proven fix.
#[derive(Clone)]
pub struct ProvenFix {
    /// The position of its finding.
    pub finding: usize,
    /// What it does.
    pub title: String,
    /// Whether it switches a feature on, which is for the user to decide.
    pub switches_on: bool,
    moves: Vec<Move>,
    /// Changes to the text of scalars, each with the position of its file.
    splices: Vec<(usize, Edit)>,
}

/// The state of one search for fixes.
struct Trials<'a> {
    fixer: &'a Fixer<'a>,
    renders: Renders<'a>,
    objects: OnceCell<Option<Objects>>,
    /// The user's values, by their paths as findings have them.
    values: FxHashMap<String, (ValuePath, Value)>,
}

impl ProvenFix {
    fn new(finding: usize, title: String) -> Self {
        Self { finding, title, switches_on: false, moves: Vec::new(), splices: Vec::new() }
    }

    fn splice(mut self, file: usize, range: Range<usize>, text: &str) -> Self {
        self.splices.push((file, Edit { range, text: text.into() }));
        self
    }

    /// The values that its edits may spell out, under their old keys and their new ones.
    pub fn written(&self) -> impl Iterator<Item = (&ValuePath, &Value)> {
        self.moves.iter().flat_map(|it| {
            it.writes.iter().flat_map(move |write| [(&it.from, &write.value), (&write.path, &write.value)])
        })
    }
}

impl Fixer<'_> {
    /// At most one fix for each of `findings`.
    pub fn remedies(&self, findings: &[Finding]) -> Vec<ProvenFix> {
        let is_mendable = |finding: &Finding| match finding.kind {
            FindingKind::UnusedValue => self.tries_switches || self.old.is_some() || finding.suggestion.is_some(),
            FindingKind::DroppedValue | FindingKind::RetypedValue => true,
            FindingKind::InvalidManifest | FindingKind::Schema => finding.path.is_some() && !finding.is_beyond_quoting,
            _ => false,
        };
        let mut open: Vec<_> = findings.iter().enumerate().filter(|(_, finding)| is_mendable(finding)).collect();
        let is_refusal = |finding: &Finding| {
            self.old.is_some()
                && finding.severity == Severity::Error
                && matches!(finding.kind, FindingKind::RenderError | FindingKind::Schema)
        };
        let refusal = findings.iter().position(is_refusal);
        if self.files.is_empty() || open.is_empty() && refusal.is_none() {
            return Vec::new();
        }
        let user = &self.renderer.user.values;
        let renders = Renders::new(self.renderer, Objects::default(), &|| {});
        let values = leaves(user).into_iter().map(|(path, entry)| (path.to_string(), (path, entry.value))).collect();
        let trials = Trials { fixer: self, objects: OnceCell::new(), renders, values };
        let mut remedies = Vec::from_iter(refusal.and_then(|position| trials.whole_migration(position)));
        open.truncate(self.most);
        let searches = [Trials::migrated, Trials::respelt, Trials::switched_on];
        for search in &searches[..2 + usize::from(self.tries_switches)] {
            open.retain(|(position, _)| remedies.iter().all(|remedy| remedy.finding != *position));
            remedies.extend(search(&trials, &open));
        }
        remedies.extend(open.iter().filter_map(|(position, finding)| trials.retyped(*position, finding, findings)));
        remedies.sort_by_key(|remedy| remedy.finding);
        remedies.dedup_by_key(|remedy| remedy.finding);
        remedies
    }

    /// The files after all of `remedies`.
    pub fn edited(&self, remedies: &[&ProvenFix]) -> Option<Vec<NamedFile>> {
        let splice = |(position, file): (usize, &NamedFile)| {
            let own = remedies.iter().flat_map(|it| &it.splices).filter(|(file, _)| *file == position);
            let mut edits: Vec<_> = own.map(|(_, edit)| edit.clone()).collect();
            edits.sort_by_key(|edit| edit.range.start);
            edits.dedup_by(|later, earlier| later == earlier || later.range.start < earlier.range.end);
            match &file.content {
                Content::Text(text) if !edits.is_empty() => NamedFile::text(&file.name, apply_edits(text, &edits)),
                _ => file.clone(),
            }
        };
        let files: Vec<_> = self.files.iter().enumerate().map(splice).collect();
        let mut moves: Vec<_> = remedies.iter().flat_map(|remedy| remedy.moves.clone()).collect();
        let mut seen = rustc_hash::FxHashSet::default();
        moves.retain(|it| seen.insert(it.from.clone()));
        Files::new(&files, &self.renderer.user, self.renderer.chart.helm()).rearranged(&moves).ok()
    }

    /// The files after as many of `remedies` as go together, with those that were made. Switching a feature on is left
    /// to the user.
    pub fn edited_together<'r>(
        &self,
        mut remedies: Vec<&'r ProvenFix>,
    ) -> Option<(Vec<NamedFile>, Vec<&'r ProvenFix>)> {
        remedies.retain(|remedy| !remedy.switches_on);
        // Of two values that want one key, the second must not replace the first. Nor may a value be both moved and
        // quoted at once, since the move has the value as it was.
        let mut targets = rustc_hash::FxHashSet::default();
        let has_moves = remedies.iter().any(|remedy| !remedy.moves.is_empty());
        remedies.retain(|remedy| {
            let mut writes = remedy.moves.iter().flat_map(|it| &it.writes);
            has_moves != remedy.moves.is_empty() && writes.all(|write| write.appends || targets.insert(&write.path))
        });
        let renders = Renders::new(self.renderer, Objects::default(), &|| {});
        let rendered = renders.objects(&self.renderer.user.values).is_some();
        while !remedies.is_empty() {
            let renders_still = |files: &Vec<NamedFile>| {
                (self.merge)(files).is_some_and(|user| !rendered || renders.objects(&user.values).is_some())
            };
            if let Some(files) = self.edited(&remedies).filter(renders_still) {
                return Some((files, remedies));
            }
            remedies.truncate(remedies.len() / 2);
        }
        None
    }

    /// `remedy` as a finding carries it.
    pub fn fix(&self, remedy: &ProvenFix) -> Option<Fix> {
        let edits = match remedy.moves.is_empty() {
            true => remedy
                .splices
                .iter()
                .map(|(file, edit)| crate::files::text_edit(&self.files[*file], edit.clone()))
                .collect(),
            false => {
                self.files.iter().zip(self.edited(&[remedy])?).flat_map(|(old, new)| text_edits(old, &new)).collect()
            }
        };
        Some(Fix { title: remedy.title.clone(), edits, switches_on: remedy.switches_on })
    }
}

impl Trials<'_> {
    /// What the values give as they are, unless the chart refuses them.
    fn objects(&self) -> Option<&Objects> {
        self.objects.get_or_init(|| self.renders.objects(&self.fixer.renderer.user.values)).as_ref()
    }

    /// The user's values once `remedy` is made in the files, if it changes them.
    fn user_after(&self, remedy: &ProvenFix) -> Option<UserValues> {
        self.fixer
            .edited(&[remedy])
            .filter(|files| files != self.fixer.files)
            .and_then(|files| (self.fixer.merge)(&files))
    }

    /// Those values and their render.
    fn after(&self, remedy: &ProvenFix) -> Option<(Map, Objects)> {
        let values = self.user_after(remedy)?.values;
        self.renders.objects(&values).map(|objects| (values, objects))
    }

    /// The user's value that `finding` is about.
    fn value(&self, finding: &Finding) -> Option<&(ValuePath, Value)> {
        self.values.get(finding.path.as_ref()?)
    }
}
