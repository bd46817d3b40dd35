//! What an editor marks in a template, and the words for why something never ran.

use bstr::ByteSlice;
use chartroom_chart::ErrorKind;
use chartroom_model::{FileLine, FileMarks, Remark, UnreachedText, words};
use chartroom_template::inspect::{Cause, Unreached};

use super::state::{Inspector, OpenFile, file_line, label};

const HINT_WIDTH: usize = 48;

pub(super) fn of_unfit_file(text: &str) -> FileMarks {
    FileMarks { remark: Some(Remark { text: text.into(), at: None }), ..FileMarks::default() }
}

fn is_partial(file: &OpenFile) -> bool {
    file.path.rsplit('/').next().is_some_and(|name| name.starts_with('_'))
}

impl Inspector {
    pub(super) fn marks(&self, file: &OpenFile) -> FileMarks {
        let visit = self.visit(file);
        let starts = line_starts(file);
        let unreached = visit.coverage.unreached.iter().map(|unreached| {
            let (reason, hint) = self.reason(file, unreached, &starts);
            let from = file.offsets.unit(unreached.range.start);
            let to = file.offsets.unit(unreached.range.end);
            UnreachedText { from, to, reason, hint }
        });
        let blank = || Remark { text: "With these values, this template writes nothing.".into(), at: None };
        FileMarks {
            // While a template does not parse, its error says all that there is to say.
            remark: self
                .remark(file)
                .filter(|_| visit.coverage.has_begun || visit.error.is_none())
                .or_else(|| visit.is_blank.then(blank)),
            unreached: unreached.collect(),
            misspelt: self.misspelt(file),
        }
    }

    /// Why nothing of `file` ran, if that is so.
    pub(super) fn remark(&self, file: &OpenFile) -> Option<Remark> {
        let visit = self.visit(file);
        let (text, at) = match self.failure(file) {
            _ if !visit.coverage.has_begun && visit.error.is_some() => {
                ("No template ran, because the render failed before that.", self.error_line(file))
            }
            _ if file.owners.is_empty() => ("This subchart is switched off, so its templates never run.", None),
            _ if visit.coverage.is_rendered || is_partial(file) => return None,
            _ if file.owners.iter().all(|owner| owner.chart.metadata().is_library()) => {
                ("Of a library chart, Helm reads only the files whose names start with `_`.", None)
            }
            failure => ("The render failed before it came to this file.", failure?),
        };
        Some(Remark { text: text.into(), at })
    }

    /// Why the render never came to `offset`.
    pub(super) fn why_unreached(&self, file: &OpenFile, offset: usize) -> Remark {
        let unreached = self.visit(file).coverage.unreached.iter().find(|it| it.range.contains(&offset));
        let reason = || unreached.map(|it| self.reason(file, it, &line_starts(file)).0);
        self.remark(file).or_else(reason).unwrap_or_else(|| {
            let (text, at) = match self.failure(file) {
                _ if !file.outline.is_in_definition(offset) && is_partial(file) => {
                    ("Never ran: of a file whose name starts with `_`, only what `define` holds is run.", None)
                }
                Some(at) => ("Never ran before the render failed.", at),
                None => ("Never ran: its `and` or `or` was decided earlier, or its `range` had no items.", None),
            };
            Remark { text: text.into(), at }
        })
    }

    /// If a template failed, the line where it did.
    fn failure(&self, file: &OpenFile) -> Option<Option<FileLine>> {
        matches!(self.visit(file).error.as_ref()?.kind, ErrorKind::Template(_)).then(|| self.error_line(file))
    }

    fn error_line(&self, file: &OpenFile) -> Option<FileLine> {
        let error = self.visit(file).error.as_ref().filter(|error| !matches!(error.kind, ErrorKind::Schema(_)))?;
        let place = error.place.as_ref()?;
        self.line(&place.file, place.line as u32)
    }

    /// A sentence and a hint. `starts` are those of the file's lines.
    fn reason(&self, file: &OpenFile, unreached: &Unreached, starts: &[usize]) -> (Remark, String) {
        let source = file.outline.source();
        let has_failed = self.visit(file).error.as_ref().is_some_and(|it| matches!(it.kind, ErrorKind::Template(_)));
        let (text, at, hint) = match &unreached.cause {
            Cause::Test { deciding, is_plain, outcome } => {
                let test = label(&source[deciding.clone()]);
                let line = starts.partition_point(|start| *start <= deciding.start);
                let text = source[starts[line - 1]..].lines().next().unwrap_or_default();
                let at = self.file(&file.path).map(|own| file_line(own, line as u32, text));
                let hint = match is_plain {
                    true => (*outcome).to_owned(),
                    false => format!("{} is {outcome}", words::cut(&test, HINT_WIDTH)),
                };
                (format!("Never ran, because `{test}` is {outcome}."), at, hint)
            }
            Cause::Replaced(name, winner) => {
                let text = format!("Never ran, because another file's definition of `{name}` replaces this one.");
                (text, self.template_line(winner), "replaced".into())
            }
            Cause::Uncalled(name) if has_failed => {
                let text = format!("Never ran, because nothing called `{name}` before the render failed.");
                (text, self.error_line(file), "not called".into())
            }
            Cause::Uncalled(name) => {
                (format!("Never ran, because nothing called `{name}`."), None, "not called".into())
            }
            Cause::Left if has_failed => {
                ("Never ran before the render failed.".into(), self.error_line(file), "".into())
            }
            Cause::Left => ("Never ran, because a `break` or a `continue` always came first.".into(), None, "".into()),
        };
        (Remark { text, at }, hint)
    }
}

fn line_starts(file: &OpenFile) -> Vec<usize> {
    [0].into_iter().chain(file.outline.source().find_iter("\n").map(|newline| newline + 1)).collect()
}
