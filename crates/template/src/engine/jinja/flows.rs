//! Works out which values each piece of a Jinja file's output may come from.
//!
//! Jinja's strings and numbers cannot carry a flow, so only the order of reads and prints is known. A print owes its
//! text to the reads since the last one and, if it uses a variable, to every earlier read that may have been stored.

use std::ops::Range;

use chartroom_value::{Flow, Value};
use minijinja::{Environment, OutputSpan, OutputSpanKind};
use rustc_hash::FxHashMap;

use super::nesting::Checks;
use super::run::{Print, Run};
use crate::Limit;
use crate::operand::Operand;
use crate::trace::{Moment, Place, Recorder};

/// A `{{ }}` in the source.
struct Tag {
    range: Range<usize>,
    variables: Vec<String>,
    has_call: bool,
}

impl Tag {
    fn around(span: &OutputSpan, environment: &Environment<'_>) -> Option<Self> {
        let template = environment.get_template(span.name()).ok()?;
        let inside = span.source_range();
        let start = template.source().get(..inside.start)?.rfind("{{")?;
        let end = start + template.source()[start..].find("}}")? + 2;
        let text = (end >= inside.end).then(|| &template.source()[start..end])?;
        let variables = Environment::empty().template_from_str(text).ok()?.undeclared_variables(false);
        Some(Self { range: start..end, variables: variables.into_iter().collect(), has_call: text.contains('(') })
    }
}

impl Run<'_, '_> {
    /// Notes that Jinja was given a value with this flow; `held` is its index if it has members.
    pub fn read(&mut self, flow: Flow, held: Option<usize>) {
        self.reads.holder = None;
        if flow != Flow::NONE {
            self.reads.recent.push(flow);
            self.reads.holder = held;
        }
    }

    /// `Values.a.b` reads `b`, and neither `Values` nor `a`.
    pub fn passed_through(&mut self, held: usize) {
        if self.reads.holder.take() == Some(held) {
            self.reads.recent.pop();
        }
    }

    pub fn looked_up(&mut self, name: &str) {
        if self.engine.recorder.is_some() {
            self.reads.built_ins.insert(name.to_owned());
        }
    }

    pub fn read_so_far(&mut self) -> Flow {
        let (Some(recorder), reads) = (&mut self.engine.recorder, &mut self.reads) else { return Flow::NONE };
        let new = &reads.recent[reads.counted..];
        // Any read may have been a test.
        new.iter().for_each(|&flow| recorder.decision(flow));
        reads.so_far = recorder.mix(new.iter().copied().chain([reads.so_far]));
        reads.counted = reads.recent.len();
        reads.holder = None;
        reads.so_far
    }

    /// A value that Jinja made may come from anything that it has read. A map's entries have their own flows.
    pub fn assume_flow(&mut self, operand: &mut Operand) {
        if operand.flow == Flow::NONE && !matches!(operand.value, Value::Map(_)) {
            operand.flow = self.read_so_far();
        }
    }

    pub fn printed(&mut self, text: &str) -> Result<(), Limit> {
        self.engine.context.budget.afford(text.len() as u64, 1)?;
        self.read_so_far();
        // Empty text has no span, so its reads wait for the next.
        if let (Some(recorder), reads, false) = (&mut self.engine.recorder, &mut self.reads, text.is_empty()) {
            let flow = recorder.mix(reads.recent.drain(..));
            let built_ins = std::mem::take(&mut reads.built_ins);
            reads.counted = 0;
            if recorder.has_room(2 * size_of::<Print>() + text.len() + built_ins.capacity() * size_of::<String>()) {
                reads.prints.push(Print { text: text.to_owned(), reads: flow, built_ins });
            }
        }
        Ok(())
    }

    /// Records the pieces of `text`, which is about to be added to the output.
    pub fn record_pieces(&mut self, environment: &Environment<'_>, text: &str, spans: &[OutputSpan]) {
        let everything = self.read_so_far();
        let mut files = FxHashMap::default();
        for span in spans {
            files.entry(span.name()).or_insert_with(|| {
                let unit = self.engine.jinja_unit(span.name())?;
                Some((unit.file?, Checks::of(unit.template.source())))
            });
        }
        let start = self.engine.output.len();
        let name = self.engine.frame().name;
        let Some((recorder, moment)) = self.engine.recording() else { return };
        let expressions: Vec<_> = spans.iter().filter(|span| span.kind() != OutputSpanKind::Raw).collect();
        let mut flows = attribute(recorder, environment, text, &expressions, &self.reads.prints).into_iter();
        for span in spans {
            let offset = span.source_range().start;
            let place = match &files[span.name()] {
                Some((file, checks)) => Place::new(*file, checks.written_offset(offset) as u32),
                None => Place::new(0, offset as u32),
            };
            let printed = (span.kind() != OutputSpanKind::Raw).then(|| flows.next().unwrap_or(everything));
            recorder.wrote(Moment { place, ..moment }, start + span.output_range().start, printed);
        }
        // Reads that only chose between literal texts still bear on the file as a whole.
        let whole = recorder.mix([name, everything]);
        self.engine.frame().name = whole;
    }
}

/// The earliest and the latest print that each span can be. They differ where a macro printed the same text.
fn candidates(text: &str, spans: &[&OutputSpan], prints: &[Print]) -> Option<Vec<(usize, usize)>> {
    let search = |span: &OutputSpan, mut indexes: &mut dyn Iterator<Item = usize>| {
        Iterator::find(&mut indexes, |&index| prints[index].text == text[span.output_range()])
    };
    let mut forwards = 0..prints.len();
    let mut backwards = (0..prints.len()).rev();
    let earliest = spans.iter().map(|span| search(span, &mut forwards)).collect::<Option<Vec<_>>>()?;
    let latest = spans.iter().rev().map(|span| search(span, &mut backwards)).collect::<Option<Vec<_>>>()?;
    Some(earliest.into_iter().zip(latest.into_iter().rev()).collect())
}

/// The flow of each of `spans`, or nothing if the prints do not account for them.
fn attribute(
    recorder: &mut Recorder,
    environment: &Environment<'_>,
    text: &str,
    spans: &[&OutputSpan],
    prints: &[Print],
) -> Vec<Flow> {
    let mut tags = FxHashMap::default();
    let mut flows = Vec::new();
    let mut stored = Flow::NONE;
    let mut next = 0;
    // The source after the previous print's tag, if that is known.
    let mut previous: Option<(&str, usize)> = None;
    for (span, (earliest, latest)) in spans.iter().zip(candidates(text, spans, prints).unwrap_or_default()) {
        let tag = tags.entry((span.name(), span.source_range())).or_insert_with(|| Tag::around(span, environment));
        let tag = tag.as_ref().filter(|_| earliest == latest);
        let print = &prints[latest];
        let uses_variable = tag.is_none_or(|tag| !tag.variables.iter().all(|name| print.built_ins.contains(name)));
        let stores_nothing = tag.zip(previous).is_some_and(|(tag, (file, end))| {
            let may_call_macro = uses_variable && tag.has_call;
            let follows = file == span.name() && only_text(environment, file, end..tag.range.start);
            next == latest && follows && !may_call_macro
        });
        if !stores_nothing {
            stored = recorder.mix(prints[next..=latest].iter().map(|print| print.reads).chain([stored]));
        }
        flows.push(if uses_variable { recorder.mix([print.reads, stored]) } else { print.reads });
        next = latest + 1;
        previous = tag.map(|tag| (span.name(), tag.range.end));
    }
    flows
}

fn only_text(environment: &Environment<'_>, file: &str, range: Range<usize>) -> bool {
    let has_no_tag = |text: &str| !text.contains("{%") && !text.contains("{{");
    environment.get_template(file).is_ok_and(|template| template.source().get(range).is_some_and(has_no_tag))
}
