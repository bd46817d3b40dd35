//! Works out what the markers in a text must be for it to become another text.

use crate::markers::Markers;

/// How many ways to cut a text are looked at. Their number grows as a power of the number of markers.
const MAX_CUTS: usize = 20_000;
const MAX_MARKERS: usize = 256;

/// For some markers, each one's owner and its text.
pub type Bindings = Vec<(usize, String)>;

struct Matcher<'a> {
    /// Each marker's owner and real text, and the text that follows it.
    parts: Vec<(usize, &'a str, &'a str)>,
    bound: Vec<&'a str>,
    best: Option<(usize, Vec<&'a str>)>,
    cuts: usize,
}

/// The texts that turn `pattern` into `wanted`, with as many as possible left as they really are.
pub fn bindings(markers: &Markers, pattern: &str, wanted: &str) -> Option<Bindings> {
    let found = markers.find(pattern);
    let start_of = |index: usize| found.get(index).map_or(pattern.len(), |(range, ..)| range.start);
    let rest = wanted.strip_prefix(&pattern[..start_of(0)]).filter(|_| found.len() <= MAX_MARKERS)?;
    let parts = found.iter().enumerate().map(|(index, (range, owner, real))| {
        (*owner, &***real, pattern.get(range.end..start_of(index + 1)).unwrap_or_default())
    });
    let mut matcher = Matcher { parts: parts.collect(), bound: Vec::new(), best: None, cuts: 0 };
    matcher.cut(rest, 0);
    let (_, texts) = matcher.best?;
    Some(matcher.parts.iter().zip(texts).map(|((owner, ..), text)| (*owner, text.to_owned())).collect())
}

impl<'a> Matcher<'a> {
    /// Binds the next marker to each start of `rest` in turn. So far, `changed` markers differ from their real texts.
    fn cut(&mut self, rest: &'a str, changed: usize) {
        if self.best.as_ref().is_some_and(|(least, _)| *least <= changed) {
            return;
        }
        let Some(&(owner, real, after)) = self.parts.get(self.bound.len()) else {
            if rest.is_empty() {
                self.best = Some((changed, self.bound.clone()));
            }
            return;
        };
        let earlier = self.parts.iter().zip(&self.bound).find(|((other, ..), _)| *other == owner).map(|(_, it)| *it);
        let kept = rest.starts_with(real).then_some(real.len());
        let others = (1..=rest.len()).filter(|end| rest.is_char_boundary(*end) && Some(*end) != kept);
        for end in kept.into_iter().chain(others) {
            let (text, following) = rest.split_at(end);
            let Some(following) = following.strip_prefix(after).filter(|_| earlier.is_none_or(|it| it == text)) else {
                continue;
            };
            self.cuts += 1;
            if self.cuts > MAX_CUTS {
                return;
            }
            self.bound.push(text);
            self.cut(following, changed + usize::from(text != real));
            self.bound.pop();
        }
    }
}
