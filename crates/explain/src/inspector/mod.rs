//! The template inspector: the values inside a template, its text that never ran, and its names.

mod marks;
mod names;
mod offsets;
mod runs;
mod search;
mod spelling;
mod state;

use chartroom_model::{Evaluation, Inspected, Inspection, InspectionTopic, PartValue, Remark, Runs};
use chartroom_template::Position;
use chartroom_template::inspect::Sampling;
pub use search::search_files;
pub use state::Inspector;

use self::state::{OpenFile, label};
use crate::seeded_host;

/// How many runs are looked at for one answer, and how many lines each value may take.
const PART: (u32, usize) = (1000, 40);
/// An expression is asked for to see more, and each of its runs costs more.
const EXPRESSION: (u32, usize) = (300, 400);

fn sampling(question: &Inspection, (runs, lines): (u32, usize)) -> Sampling {
    Sampling { runs: question.first_run..question.first_run.saturating_add(runs), lines }
}

impl Inspector {
    /// Answers `question`, for which it may repeat the render.
    pub fn answer(&self, question: &Inspection) -> Inspected {
        let file = self.open(&question.file);
        match (&question.topic, file) {
            (InspectionTopic::File, Ok(file)) => Inspected::File(self.marks(&file)),
            (InspectionTopic::File, Err(text)) => Inspected::File(marks::of_unfit_file(text)),
            (InspectionTopic::Part(offset), file) => {
                Inspected::Part(file.ok().and_then(|it| self.part(&it, *offset, question)))
            }
            (InspectionTopic::Expression(offset, text), Ok(file)) => {
                Inspected::Expression(self.evaluation(&file, *offset, text, question))
            }
            (InspectionTopic::Expression(..), Err(text)) => {
                let runs = Runs { remark: Some(Remark { text: text.into(), at: None }), ..Runs::default() };
                Inspected::Expression(Evaluation { runs: Some(runs), ..Evaluation::default() })
            }
        }
    }

    fn part(&self, file: &OpenFile, offset: u32, question: &Inspection) -> Option<PartValue> {
        let offset = file.offsets.byte(offset);
        let source = file.outline.source();
        let (range, label, runs, template) = match self.named_at(file, offset) {
            Some((range, template)) => (range.clone(), label(&source[range]), None, Some(template)),
            None => {
                let part = file.outline.part_at(offset)?;
                let text = &source[part.range.clone()];
                let samples = file.outline.values_of(&part, sampling(question, PART), &|it| _ = self.replay(it));
                let runs = self.runs(file, samples, text, part.range.start, question);
                let pipe = if part.is_piped { "… | " } else { "" };
                (part.range, format!("{pipe}{}", label(text)), Some(runs), None)
            }
        };
        Some(PartValue {
            from: file.offsets.unit(range.start),
            to: file.offsets.unit(range.end),
            label,
            runs,
            template,
        })
    }

    fn evaluation(&self, file: &OpenFile, offset: u32, text: &str, question: &Inspection) -> Evaluation {
        let expression = file.outline.expression_at(file.offsets.byte(offset), text, self.chart.helm());
        let line = Position::of(file.outline.source(), expression.offset).line;
        let scope = Evaluation { line, variables: expression.variables.clone(), ..Evaluation::default() };
        if text.trim().is_empty() {
            return scope;
        }
        let sampling = sampling(question, EXPRESSION);
        match file.outline.evaluate(&expression, seeded_host(&self.env), sampling, &|it| _ = self.replay(it)) {
            Ok(samples) => {
                let runs = self.runs(file, samples, text.as_bytes(), expression.offset, question);
                Evaluation { runs: Some(runs), ..scope }
            }
            // A mistake earlier in the file hides the variables after it, and is then the one to tell of.
            Err(_) if !self.visit(file).coverage.has_begun => {
                Evaluation { runs: Some(Runs { remark: self.remark(file), ..Runs::default() }), ..scope }
            }
            Err(error) => Evaluation { error: Some(error), ..scope },
        }
    }
}
