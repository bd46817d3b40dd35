//! Values whose field the new chart puts together from other parts, as an image from registry, repository and tag.

use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::Rc;

use chartroom_chart::ValuePath;
use chartroom_explain::Write;

use super::data::Displaced;
use super::{Change, Proof, Search};
use crate::markers::Markers;
use crate::paths::{is_taken, sorted_set};
use crate::probe::Place;

/// A field with more parts than this is not taken apart.
const MAX_PARTS: usize = 4;

/// A field's text as the new chart builds it: what comes before each key, and what comes last.
struct Pattern {
    parts: Vec<(String, ValuePath)>,
    ending: String,
}

impl Search<'_> {
    /// Finds the values of the new keys that together give a field the text that it had.
    pub(super) fn rebuild_fields(&mut self, seekers: &[Displaced]) {
        let mut fields = BTreeMap::<_, Vec<(&Displaced, &Place)>>::new();
        for seeker in seekers.iter().filter(|it| it.kept.is_empty() && self.settings[it.index].value.as_str().is_some())
        {
            let is_one_word = |place: &&Place| matches!(self.old.objects.texts(&place.object, &place.field), [text] if !text.contains(char::is_whitespace));
            if let Some(place) = seeker.wanted.iter().find(is_one_word) {
                fields.entry((&place.object, &place.field)).or_default().push((seeker, place));
            }
        }
        for members in fields.into_values() {
            if members.iter().any(|(seeker, _)| !self.has_home(seeker)) {
                self.rebuild(&members);
            }
        }
    }

    fn rebuild(&mut self, members: &[(&Displaced, &Place)]) -> Option<()> {
        let (_, place) = members.first()?;
        let whole = self.old.objects.texts(&place.object, &place.field).first()?.clone();
        // Docker Hub is where an image with no registry comes from anyway.
        let now = self.new.objects.texts(&place.object, &place.field).first()?;
        let names_host = place.text.split_once('/').is_some_and(|(first, _)| first.contains(['.', ':']));
        if !names_host && now.starts_with(&format!("docker.io/{}", place.text)) {
            return None;
        }
        let span = |(_, place): &(&Displaced, &Place)| {
            let start = whole.find(&format!("{}{}", place.before, place.text))? + place.before.len();
            Some(start..start + place.text.len())
        };
        let spans: Vec<_> = members.iter().map(span).collect::<Option<_>>()?;
        let pattern = self.pattern(members)?;
        for pieces in pattern.solutions(&whole) {
            let is_users = |piece: &Range<usize>| {
                piece.is_empty() || spans.iter().any(|span| span.start < piece.end && piece.start < span.end)
            };
            let written: Vec<_> = pattern.parts.iter().zip(&pieces).filter(|(_, piece)| is_users(piece)).collect();
            let (Some((_, first)), Some((_, last))) = (written.first(), written.last()) else { continue };
            let proof = Proof { text: whole[first.start..last.end].into(), ..Proof::of(place) };
            let writes =
                written.iter().map(|((_, path), piece)| Write::new(path.clone(), whole[(*piece).clone()].into()));
            let settings = members.iter().map(|(seeker, _)| seeker.index).collect();
            let changes =
                [Rc::new(Change { settings, writes: writes.collect(), proofs: vec![proof], ..Change::default() })];
            let values = self.values_after(&changes);
            let Some(objects) = self.new.renders.objects(&values) else { continue };
            let text = objects.texts(&place.object, &place.field).first().map_or("", String::as_str);
            let portion = &whole[first.start..last.end];
            let has_same_ends =
                (first.start > 0 || text.starts_with(portion)) && (last.end < whole.len() || text.ends_with(portion));
            if has_same_ends && self.proofs.iter().chain(&changes[0].proofs).all(|proof| proof.holds(&objects)) {
                self.commit(&changes, values, objects);
                return Some(());
            }
        }
        None
    }

    /// Renders the field with a marker in the best key for each of its parts.
    fn pattern(&self, members: &[(&Displaced, &Place)]) -> Option<Pattern> {
        let (_, place) = members.first()?;
        let is_field = |other: &Place| other.object == place.object && other.field == place.field;
        let old_fields = sorted_set(members.iter().flat_map(|(it, _)| &it.wanted).map(|it| (&it.object, &it.field)));
        let mut slots = BTreeMap::new();
        for (candidate, landings) in members.iter().flat_map(|(seeker, _)| &seeker.probed) {
            let path = &candidate.write.path;
            let is_own = members.iter().any(|(seeker, _)| path.0.starts_with(&self.settings[seeker.index].path.0));
            let is_stray = |it: &Place| {
                self.old.objects.0.contains_key(&it.object) && !old_fields.contains(&(&it.object, &it.field))
            };
            let is_usable =
                candidate.write.value.as_str().is_some() && (is_own || !is_taken(&self.new.values, &path.0));
            if let Some((landing, after)) = landings.iter().find(|(other, _)| is_field(other))
                && is_usable
                && !landings.keys().any(is_stray)
                && landing.before != "@"
            {
                slots.entry((&landing.before, *after)).or_insert(path);
            }
        }
        let own = members.iter().map(|(seeker, _)| &self.settings[seeker.index]).filter(|it| it.lands_elsewhere);
        let paths = sorted_set(slots.into_values().chain(own.map(|setting| &setting.path)));
        if paths.is_empty() || paths.len() > MAX_PARTS {
            return None;
        }
        let mut markers = Markers::default();
        let values = self.new.values.deep_copy();
        for (index, path) in paths.iter().enumerate() {
            Write::new((*path).clone(), markers.mark(index, &"part".into())).apply(&values);
        }
        let objects = self.new.renders.marked(&values, &markers).ok()?;
        let text = objects.texts(&place.object, &place.field).first()?;
        let mut parts = Vec::new();
        let mut copied = 0;
        for (range, index, _) in markers.find(text) {
            parts.push((text.get(copied..range.start)?.to_owned(), paths[index].clone()));
            copied = range.end;
        }
        Some(Pattern { parts, ending: text[copied..].to_owned() })
    }
}

impl Pattern {
    /// The ways to cut `whole` into a piece for each key, likeliest first.
    fn solutions(&self, whole: &str) -> Vec<Vec<Range<usize>>> {
        let mut found = Vec::from_iter(self.cut(whole, 0));
        // Charts leave out an empty first part, such as a registry, together with its separator.
        let without_first = self.cut(whole, 1).map(|pieces| std::iter::once(0..0).chain(pieces).collect());
        let names_host = found.first().is_some_and(|pieces| whole[pieces[0].clone()].contains(['.', ':']));
        found.splice(if names_host { 1..1 } else { 0..0 }, without_first);
        found
    }

    /// Cuts `whole` for the parts from `first` on. A `/` ends a part where it first comes, and a `:` where it last does.
    fn cut(&self, whole: &str, first: usize) -> Option<Vec<Range<usize>>> {
        let parts = self.parts.get(first..).filter(|parts| !parts.is_empty())?;
        let opening = if first == 0 { parts[0].0.as_str() } else { "" };
        let mut start = whole.starts_with(opening).then_some(opening.len())?;
        let mut pieces = Vec::new();
        for (separator, _) in &parts[1..] {
            let rest = &whole[start..];
            let length = if separator == "/" { rest.find(separator) } else { rest.rfind(separator) }?;
            pieces.push(start..start + length);
            start += length + separator.len();
        }
        // What the chart adds at the end, such as its default tag, may differ from what it added before.
        let added = self.ending.chars().next().and_then(|separator| whole[start..].rfind(separator));
        pieces.push(start..added.map_or(whole.len(), |length| start + length));
        pieces.iter().all(|piece| !piece.is_empty()).then_some(pieces)
    }
}
