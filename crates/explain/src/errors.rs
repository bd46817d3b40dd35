//! Errors at their cause: the template line, and the values line behind it.

use std::ops::Range;

use bstr::ByteSlice;
use chartroom_chart::{Error, ErrorKind, Output, Step, ValuePath, Violation};
use chartroom_model::{At, Excerpt, Finding, FindingKind, Privacy, Severity, SourceKind};
use chartroom_secrets::{Mask, Secrets};
use chartroom_template::{Frame, Kind, Reach, Trace};
use chartroom_value::{Flow, Origin};

use crate::Explainer;
use crate::lines::values_among;
use crate::paths::{entry_at, path_of};
use crate::secrets::secret_lines;
use crate::syntax::{metadata_line, slip};

/// How many lines are shown on each side of a fault.
const CONTEXT: u32 = 3;
/// How many of the values behind a fault are named.
const MAX_VALUES: usize = 3;
/// How many schema violations are given an excerpt.
const MAX_EXCERPTS: usize = 20;

/// The finding for a chart or values that did not load. `text` is that of the file that the error names, or else the
/// settings, one to a line.
///
/// Its message is Helm's wording, with secrets masked unless `show_secrets`.
pub fn unreadable(error: &Error, source: SourceKind, text: Option<&[u8]>, show_secrets: bool) -> Finding {
    let mut secrets = Secrets::default();
    let users_text = text.filter(|_| source != SourceKind::Chart).unwrap_or_default().to_str_lossy();
    secrets.add_unreadable(&users_text, &error.to_string());
    let mask = if show_secrets { Mask::none() } else { Mask::new(secrets) };
    mask.finding(load_error(error, source, text))
}

fn load_error(error: &Error, source: SourceKind, text: Option<&[u8]>) -> Finding {
    let mut finding = Finding::new(FindingKind::RenderError, Severity::Error, error.to_string().trim_end());
    if let Some(place) = &error.place {
        let text = text.filter(|_| source != SourceKind::Set);
        let is_yaml_fault = matches!(error.kind, ErrorKind::Values | ErrorKind::Chart) && place.line > 0;
        let slip = text.filter(|_| is_yaml_fault).and_then(|text| slip(text, place.line));
        let line = match (&slip, text) {
            (Some(slip), _) => slip.line,
            (_, Some(text)) if place.line == 0 && place.file.ends_with("Chart.yaml") => {
                metadata_line(text, &error.cause).unwrap_or(0)
            }
            _ => place.line,
        };
        finding.cause = slip.map(|slip| slip.cause);
        let column = (place.column > 0 && line == place.line).then_some(place.column as u32);
        let mut at = At { column, ..At::line(source, place.file.clone(), line.max(1) as u32) };
        if let Some(text) = text.filter(|_| line > 0) {
            at.range = line_range(text, at.line);
            let privacy = if source == SourceKind::Chart { Privacy::Chart } else { Privacy::Unreadable };
            finding.excerpts.extend(excerpt(&at, text, privacy));
        }
        finding.at.push(at);
    }
    finding
}

/// The bytes of a line, without its line break.
fn line_range(text: &[u8], number: u32) -> Option<Range<usize>> {
    let start = text.lines_with_terminator().take(number as usize - 1).map(<[u8]>::len).sum();
    Some(start..start + text[start..].lines().next()?.len())
}

/// The whole lines of `text` around `at`. Masking decides how much of them is shown.
fn excerpt(at: &At, text: &[u8], privacy: Privacy) -> Option<Excerpt> {
    let first_line = at.line.saturating_sub(CONTEXT).max(1);
    let wanted = text.lines().take((at.line + CONTEXT) as usize).skip(first_line as usize - 1);
    let lines: Vec<String> = wanted.map(|line| line.to_str_lossy().trim_start_matches('\u{feff}').into()).collect();
    (!lines.is_empty()).then(|| Excerpt {
        title: at.file.clone(),
        first_line,
        lines,
        line: at.line,
        column: at.column,
        privacy,
    })
}

impl Explainer<'_> {
    /// [`Explainer::errors`], for a caller that knows more secrets than this render does, and masks them itself.
    pub fn unmasked_errors(&self) -> Vec<Finding> {
        let Err(error) = &self.render.manifest else { return Vec::new() };
        match &error.kind {
            ErrorKind::Template(fault) => vec![self.template_error(fault)],
            ErrorKind::Manifest { template, line, column } => {
                let output = self.render.outputs.iter().find(|output| output.template == *template);
                output.map(|output| self.invalid_manifest(error, output, *line, *column)).into_iter().collect()
            }
            ErrorKind::Schema(violations) if !violations.is_empty() => {
                violations.iter().enumerate().map(|(index, it)| self.violation(it, index < MAX_EXCERPTS)).collect()
            }
            _ => {
                let file = error.place.as_ref().and_then(|at| self.chart.files().iter().find(|it| it.path == at.file));
                vec![load_error(error, SourceKind::Chart, file.map(|file| &*file.data))]
            }
        }
    }

    fn source_excerpt(&self, at: &At) -> Option<Excerpt> {
        excerpt(at, self.text_at(at)?, if at.source == SourceKind::Chart { Privacy::Chart } else { Privacy::Values })
    }

    fn template_error(&self, fault: &chartroom_template::Error) -> Finding {
        let in_files = fault.frames.iter().rev().filter(|frame| !frame.inline);
        let place = |it: &Frame| At { range: Some(it.range.clone()), ..self.in_template(&it.file, it.line, it.column) };
        let chain: Vec<_> = in_files.map(place).collect();
        let culprits = self.render.trace.as_ref().map(|trace| self.culprits(trace)).unwrap_or_default();
        let mut message = fault.failure.to_string().trim().to_owned();
        if let Some(frame) = fault.frames.last().filter(|frame| !frame.expression.is_empty() && !fault.is_raised()) {
            message = format!("{message}, in `{}`", frame.expression);
        }
        if let Some(missing) = &fault.missing {
            let deleted = culprits.first().is_some_and(|(_, origin)| self.is_users(*origin));
            message = format!("`{missing}` is {}: {message}", if deleted { "null" } else { "not set" });
        }
        let values: Vec<_> = culprits.iter().filter_map(|(_, origin)| self.at(*origin)).collect();
        let mut finding = Finding::new(FindingKind::RenderError, Severity::Error, message);
        finding.path = culprits.first().map(|(path, _)| path.to_string());
        finding.excerpts.extend(chain.first().and_then(|at| self.source_excerpt(at)));
        let users = values.first().filter(|at| at.source == SourceKind::Values);
        finding.excerpts.extend(users.and_then(|at| self.source_excerpt(at)));
        finding.at(chain.iter().take(1).chain(&values).chain(&chain).cloned())
    }

    /// The values that a failed call was given, or failing that the user's values that led to it.
    fn culprits(&self, trace: &Trace) -> Vec<(ValuePath, Origin)> {
        let Some((operands, guard)) = trace.failure() else { return Vec::new() };
        let direct = self.ranked(trace, &trace.sources([operands], Reach::Data));
        if direct.iter().any(|(_, origin)| self.is_users(*origin)) || matches!(trace.kind(operands), Kind::Value { .. })
        {
            return direct;
        }
        let mut indirect = self.ranked(trace, &trace.sources([operands, guard], Reach::Control));
        indirect.retain(|(_, origin)| self.is_users(*origin));
        if indirect.is_empty() { direct } else { indirect }
    }

    /// The first few values among `sources`, the user's before the chart's. A deleted key is placed at its null.
    fn ranked(&self, trace: &Trace, sources: &[Flow]) -> Vec<(ValuePath, Origin)> {
        let place = |(flow, origin): (Flow, Origin)| {
            let path = path_of(trace, flow);
            let null = entry_at(&self.render.user_values, &path.0).filter(|_| origin == Origin::NONE);
            (path, null.map_or(origin, |null| null.origin))
        };
        let mut values: Vec<_> = values_among(trace, sources).into_iter().map(place).collect();
        values.sort_by_key(|(_, origin)| !self.is_users(*origin));
        values.truncate(MAX_VALUES);
        values
    }

    fn invalid_manifest(&self, error: &Error, output: &Output, line: usize, column: usize) -> Finding {
        let text = output.text.lines().nth(line.saturating_sub(1)).unwrap_or_default();
        let cause = error.cause.rsplit_once("yaml: ").map_or(&*error.cause, |(_, cause)| cause);
        // Helm's line number counts from the start of one document, so it only misleads.
        let cause = cause.strip_prefix("line ").and_then(|rest| rest.split_once(": ")).map_or(cause, |(_, rest)| rest);
        let mut message = format!("line {line} of what `{}` writes is not valid: {cause}", output.file);
        let mut chain = Vec::new();
        let mut values = Vec::new();
        if let Some(trace) = &self.render.trace {
            // A parser that runs out of input blames the line after the last.
            let lines = trace.lines().of(&output.template);
            if let Some(history) = lines.iter().take(line).rfind(|history| !history.places.is_empty()) {
                // The outermost call is the line of this file; helpers only pass the text through.
                chain = history.places.iter().rev().map(|&place| self.at_place(trace, place)).collect();
                values = self.ranked(trace, &trace.sources(history.flows.iter().copied(), Reach::Data));
            }
        }
        let written = values.first().and_then(|(_, origin)| self.line_within(*origin, text));
        let keys: Vec<_> = values.iter().filter_map(|(_, origin)| self.at(*origin)).collect();
        if let Some(emitter) = chain.first() {
            message += &format!(". It is written by {emitter}");
        }
        if let (Some((path, _)), Some(at)) = (values.first(), written.as_ref().or(keys.first())) {
            message += &format!(", from `{path}` at {at}");
        }
        let mut finding = Finding::new(FindingKind::InvalidManifest, Severity::Error, message);
        finding.path = values.first().map(|(path, _)| path.to_string());
        let in_output = At::line(SourceKind::Chart, format!("output of {}", output.file), line as u32);
        let in_output = At { column: (column > 0).then_some(column as u32), ..in_output };
        let secret_lines = secret_lines(&output.text).into_iter().map(|index| index as u32 + 1).collect();
        finding.excerpts.extend(excerpt(&in_output, &output.text, Privacy::Output { secret_lines }));
        finding.excerpts.extend(chain.first().and_then(|at| self.source_excerpt(at)));
        let users = written.as_ref().or(keys.first()).filter(|at| at.source == SourceKind::Values);
        finding.excerpts.extend(users.and_then(|at| self.source_excerpt(at)));
        let whole_file = At::line(SourceKind::Chart, output.file.clone(), 1);
        let first = chain.first().cloned().unwrap_or(whole_file);
        finding.at([first].into_iter().chain(written).chain(keys).chain(chain))
    }

    /// Where `rendered` stands within the text of several lines whose key is at `origin`.
    fn line_within(&self, origin: Origin, rendered: &[u8]) -> Option<At> {
        let location = self.render.sources.locate(origin)?;
        let text = &location.source.text;
        let wanted = rendered.trim_ascii();
        let indent = location.offset - text[..location.offset].rfind_byte(b'\n').map_or(0, |newline| newline + 1);
        let mut lines = text[location.offset..].lines_with_terminator();
        let mut offset = location.offset + lines.next()?.len();
        for line in lines {
            let own_indent = line.len() - line.trim_ascii_start().len();
            if own_indent <= indent && !line.trim_ascii().is_empty() {
                break;
            }
            if line.trim_ascii() == wanted {
                return Some(self.at_offset(location.source, offset + own_indent));
            }
            offset += line.len();
        }
        None
    }

    fn violation(&self, violation: &Violation, with_excerpt: bool) -> Finding {
        let mut reasons = Vec::new();
        collect_reasons(violation, &mut reasons);
        let blamed = reasons.iter().find(|reason| self.is_users(reason.origin)).unwrap_or(&reasons[0]);
        let same_value = reasons.iter().filter(|reason| reason.path == blamed.path);
        let mut why = same_value.map(|reason| &*reason.message).collect::<Vec<_>>().join("; or ");
        let is_retyped = ["got number, want", "got boolean, want"].iter().any(|words| why.starts_with(words));
        if is_retyped && why.contains("string") && self.is_users(blamed.origin) {
            let is_setting = self.at(blamed.origin).is_some_and(|at| at.source == SourceKind::Set);
            why += if is_setting {
                "; use `--set-string` to keep it as text"
            } else {
                "; put it in quotes to keep it as text"
            };
        }
        let subject =
            if blamed.path.0.is_empty() { "the values break".into() } else { format!("`{}` breaks", blamed.path) };
        let mut finding =
            Finding::new(FindingKind::Schema, Severity::Error, format!("{subject} {}: {why}", blamed.schema));
        finding.path = (!blamed.path.0.is_empty()).then(|| blamed.path.to_string());
        let named = self.keys_named_by(blamed);
        let schema = At::line(SourceKind::Chart, blamed.schema.clone(), 1);
        let finding = finding.at(named.into_iter().chain([blamed.origin]).filter_map(|origin| self.at(origin)));
        let mut finding = if finding.at.is_empty() { finding.at([schema]) } else { finding };
        let users = finding.at.first().filter(|at| with_excerpt && at.source == SourceKind::Values);
        finding.excerpts.extend(users.and_then(|at| self.source_excerpt(at)));
        finding
    }

    /// The user's keys that a violation of their map names: those not allowed, and the nulls that removed required ones.
    fn keys_named_by(&self, violation: &Violation) -> Vec<Origin> {
        let names = violation.message.split('\'').skip(1).step_by(2).filter(|_| violation.message.contains("propert"));
        let origin = |name: &str| {
            let path = [&violation.path.0[..], &[Step::Key(name.into())]].concat();
            entry_at(&self.render.user_values, &path).map(|entry| entry.origin)
        };
        names.filter_map(origin).collect()
    }
}

/// The violations at the bottom of `violation`, of which there is at least one.
fn collect_reasons<'a>(violation: &'a Violation, reasons: &mut Vec<&'a Violation>) {
    if violation.causes.is_empty() {
        reasons.push(violation);
    }
    violation.causes.iter().for_each(|cause| collect_reasons(cause, reasons));
}
