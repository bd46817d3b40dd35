//! Turns a failure and the frames that are running into an [`Error`], in Helm's words.

use std::fmt::Write;

use chartroom_value::{Flow, HelmVersion, go};

use super::Engine;
use super::state::Entered;
use crate::operand::Operand;
use crate::syntax::{Op, ParseError, Site};
use crate::{Error, Failure, Frame, Position, Template};

/// Runaway recursion is shown by this many frames from each end.
const FRAMES_SHOWN: usize = 10;

/// A failure in the running frame.
pub(super) struct Fault {
    pub failure: Failure,
    pub site: Site,
    /// The function that gave it.
    pub function: Option<String>,
    /// The values behind it.
    pub flow: Flow,
    /// Whether a field was asked of a missing key.
    pub nil_pointer: bool,
}

impl Fault {
    #[cold]
    pub fn at(site: Site, failure: Failure) -> Self {
        Self { failure, site, function: None, flow: Flow::NONE, nil_pointer: false }
    }

    #[cold]
    pub fn in_call(site: Site, function: &[u8], failure: Failure) -> Self {
        Self { function: Some(String::from_utf8_lossy(function).into_owned()), ..Self::at(site, failure) }
    }

    #[cold]
    pub fn of_field(site: Site, failure: Failure, receiver: &Operand) -> Self {
        Self { flow: receiver.flow, nil_pointer: receiver.value.is_nil(), ..Self::at(site, failure) }
    }
}

/// One of the errors that Go wraps in each other: a `template` action adds none.
struct Layer {
    location: String,
    executing: String,
    message: String,
}

pub(super) fn parse_error(name: &str, template: &Template, error: ParseError) -> Error {
    let frame = Frame::new(Some(name), name, template.source(), error.offset..error.offset);
    let wording = format!("parse error at ({name}:{}): {}", frame.line, error.message);
    Error::new(Failure::Message(error.message), vec![frame], wording)
}

pub(super) fn no_such_file(name: &str) -> Error {
    let message = format!("template: no template \"{name}\" associated with template \"{INLINE_NAME}\"");
    Error::new(Failure::new(&message), Vec::new(), message)
}

impl Engine<'_> {
    pub(super) fn report(&mut self, fault: Fault) -> Error {
        if let Some((recorder, moment)) = self.recording() {
            recorder.failed(moment, fault.flow);
        }
        let mut frames = Vec::new();
        let mut layers = Vec::new();
        let mut through_tpl = false;
        let shown = |&index: &usize| index < FRAMES_SHOWN || index + FRAMES_SHOWN >= self.frames.len();
        for index in (0..self.frames.len()).filter(shown) {
            let running = &self.frames[index];
            let callee = self.frames.get(index + 1);
            let template = &running.unit.template;
            let site = callee.map_or(fault.site, |_| template.code.instructions[running.resume as usize - 1].site);
            let file = running.unit.file.map(|file| &*self.files[file as usize].0);
            let frame = Frame::new(file, &running.unit.name.lossy(), template.source(), site.range());
            let message = match callee.map(|callee| (callee.entered, callee.unit.template.source())) {
                Some((Entered::Include, _)) => Some("error calling include:".to_owned()),
                Some((Entered::Inline { .. }, text)) => {
                    through_tpl = true;
                    Some(format!("error calling tpl: error during tpl function execution for {}:", go::quote(text)))
                }
                Some(_) => None,
                None => Some(match &fault.function {
                    Some(function) => format!("error calling {function}: {}", fault.failure),
                    None => fault.failure.to_string(),
                }),
            };
            layers.extend(message.map(|message| {
                let anchor = Position::of(template.source(), site.anchor as usize);
                let location = format!("{}:{}:{}", frame.file, anchor.line, anchor.byte);
                Layer {
                    location,
                    executing: format!("executing \"{}\" at <{}>:", frame.template, frame.expression),
                    message,
                }
            }));
            frames.push(frame);
        }
        let plain_chain = !through_tpl && fault.function.is_none();
        let wording = wording(&fault.failure, &layers, plain_chain, self.context.helm);
        let missing = fault.nil_pointer.then(|| self.missing_key(fault.site)).flatten();
        Error { missing, ..Error::new(fault.failure, frames, wording) }
    }

    /// The part of a chain of fields that was nil, as written: `.Values.a` in `.Values.a.b`.
    fn missing_key(&self, site: Site) -> Option<String> {
        let frame = self.frames.last()?;
        let template = &frame.unit.template;
        let (Op::Field { start, .. } | Op::Method { start, .. }) =
            template.code.instructions[frame.resume as usize - 1].op
        else {
            return None;
        };
        let written = template.source().get(site.start as usize..start as usize - 1)?;
        Some(if written.is_empty() { ".".into() } else { String::from_utf8_lossy(written).into_owned() })
    }
}

fn wording(failure: &Failure, layers: &[Layer], plain_chain: bool, helm: HelmVersion) -> String {
    let Some(outermost) = layers.first() else { return failure.to_string() };
    if !matches!(failure, Failure::Message(_)) {
        return format!("execution error at ({}): {failure}", outermost.location);
    }
    let mut text = String::new();
    for Layer { location, executing, message } in layers {
        _ = if plain_chain && helm.spreads_errors_over_lines() {
            writeln!(text, "{location}\n  {executing}\n    {message}")
        } else {
            write!(text, "template: {location}: {executing} {message} ")
        };
    }
    text.trim_end().to_owned()
}

/// The name that Helm gives the text.
pub(super) const INLINE_NAME: &str = "gotpl";
