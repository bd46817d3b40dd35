//! Takes a value each time that the render passes one instruction.

use std::ops::Range;

use chartroom_value::Value;

use super::excerpt::Excerpt;
use super::outline::Outline;
use super::replay::{Replay, TemplateLine, WatchedFile, watched};
use crate::Engine;
use crate::engine::state::Watch;
use crate::syntax::Op;

/// How much to keep of an expression's values.
#[derive(Clone, Debug)]
pub struct Sampling {
    /// Which runs, counted from 0. The others are only counted.
    pub runs: Range<u32>,
    /// How many parts of each value.
    pub lines: usize,
}

/// One time that an expression ran.
#[derive(Clone, Debug)]
pub struct Sample {
    /// If it is in a template that was called, the line that led there in the file that was being rendered.
    pub caller: Option<TemplateLine>,
    /// Its Go type and its value, or why it had none. With no reason, the render itself failed here.
    pub outcome: Result<(&'static str, Excerpt), Option<String>>,
}

/// The times that an expression ran.
#[derive(Clone, Debug, Default)]
pub struct Samples {
    /// How many there were.
    pub total: u32,
    /// Those that were asked for.
    pub kept: Vec<Sample>,
}

/// When a value is there to be read.
#[derive(Clone, Copy, Debug)]
pub(super) enum Moment {
    Before(u32),
    /// Once the instruction is done, with any template that it calls.
    After(u32),
}

struct Sampler<R> {
    file: WatchedFile,
    moment: Moment,
    read: R,
    sampling: Sampling,
    /// The depths at which the instruction has begun and not ended. A template that calls itself has several.
    under_way: Vec<usize>,
    /// The caller of the next run, if that is kept.
    caller: Option<TemplateLine>,
    samples: Samples,
}

impl<R: FnMut(&mut Engine<'_>) -> Result<Value, String>> Sampler<R> {
    fn keeps_next(&self) -> bool {
        self.sampling.runs.contains(&self.samples.total)
    }

    fn note_caller(&mut self, engine: &Engine<'_>) {
        let outermost = &engine.frames[0];
        let call = outermost.resume.checked_sub(1).filter(|_| engine.frames.len() > 1 && self.keeps_next());
        self.caller = call.and_then(|index| engine.line_of(&outermost.unit, index));
    }

    fn take(&mut self, engine: &mut Engine<'_>) {
        if self.keeps_next() {
            self.note_caller(engine);
            let outcome = (self.read)(engine).map(|it| (it.type_name(), Excerpt::of(&it, self.sampling.lines)));
            self.samples.kept.push(Sample { caller: self.caller.clone(), outcome: outcome.map_err(Some) });
        }
        self.samples.total = self.samples.total.saturating_add(1);
    }

    /// What is still under way when the render ends is what it failed in.
    fn finish(&mut self) -> Samples {
        if !self.under_way.is_empty() {
            let failed = self.keeps_next().then(|| Sample { caller: self.caller.take(), outcome: Err(None) });
            self.samples.kept.extend(failed);
            self.samples.total = self.samples.total.saturating_add(1);
        }
        std::mem::take(&mut self.samples)
    }
}

impl<R: FnMut(&mut Engine<'_>) -> Result<Value, String>> Watch for Sampler<R> {
    fn before_instruction(&mut self, engine: &mut Engine<'_>) {
        let depth = engine.frames.len();
        let next = engine.running().resume;
        let (Moment::Before(index) | Moment::After(index)) = self.moment;
        if self.under_way.pop_if(|own| *own == depth).is_some() {
            // A loop that has ended binds nothing.
            let op = engine.running().unit.template.code.instructions[index as usize].op;
            if !matches!(op, Op::Next(_)) || next == index + 1 {
                self.take(engine);
            }
        }
        if next == index && self.file.is_running(engine) {
            match self.moment {
                Moment::Before(_) => self.take(engine),
                Moment::After(_) => {
                    self.note_caller(engine);
                    self.under_way.push(depth);
                }
            }
        }
    }
}

impl Outline {
    /// What `read` gives at each `moment` of a replay.
    pub(super) fn sample(
        &self,
        moment: Moment,
        read: impl FnMut(&mut Engine<'_>) -> Result<Value, String> + 'static,
        sampling: Sampling,
        replay: Replay,
    ) -> Samples {
        let file = WatchedFile::of(self);
        let sampler =
            Sampler { file, moment, read, sampling, under_way: Vec::new(), caller: None, samples: Samples::default() };
        watched(sampler, replay, Sampler::finish)
    }
}
