//! The session of the full worker, which also explains and reviews.

use chartroom_chart::{Error, ErrorKind, Options};
use chartroom_explain::{Renderer, remove_value, set_value, unreadable};
use chartroom_model::{At, Finding, FindingKind, Severity, SourceKind};
use chartroom_protocol::{Call, Inputs, Inquiry, Insight, Problem, Reply, Request, Surroundings, ValueEdit};
use chartroom_template::Failure;

use crate::explained::{Explained, explainer};
use crate::repository::listed;
use crate::stop::Stop;
use crate::upgrade::Reviewer;
use crate::{Session, share};

/// Answers every request and inquiry about one chart.
pub struct FullSession {
    session: Session,
    explained: Option<Explained>,
    reviewer: Reviewer,
}

impl FullSession {
    /// A session with no chart yet.
    pub fn new(surroundings: Surroundings) -> Self {
        let session = Session::new(surroundings, Options::new);
        Self { session, explained: None, reviewer: Reviewer::default() }
    }

    /// Handles one request.
    pub fn answer(&mut self, request: Request) -> Result<Insight, Problem> {
        match request {
            Request::Inquire(inquiry) => self.inquire(inquiry),
            Request::Render(inputs) => match self.session.render(&inputs) {
                Ok(rendered) => Ok(Insight::Reply(Reply::Rendered(rendered))),
                Err(stop) => Err(self.diagnose(stop, &inputs, true)),
            },
            Request::Rerender(inputs) => {
                self.session.rerender(&inputs).map(Insight::Reply).map_err(|stop| self.diagnose(stop, &inputs, true))
            }
            other => self.session.answer(other).map(Insight::Reply),
        }
    }

    fn inquire(&mut self, inquiry: Inquiry) -> Result<Insight, Problem> {
        Ok(match inquiry {
            Inquiry::Explain(inputs) => {
                Insight::Findings(self.explain(&inputs).map_err(|it| self.diagnose(it, &inputs, true))?)
            }
            Inquiry::Call(call) => Insight::Text(self.call(&call)?),
            Inquiry::Ask(question) => {
                self.explained.as_ref().and_then(|it| it.answer(question)).unwrap_or(Insight::Reply(Reply::Done))
            }
            Inquiry::Recall(past) => {
                self.reviewer.recall(past);
                Insight::Reply(Reply::Done)
            }
            Inquiry::Upgrade(proposal, aspect) => {
                let answer = self.reviewer.answer(&mut self.session, &proposal, aspect);
                answer.map_err(|stop| self.diagnose(stop, &proposal.inputs, proposal.show_secrets))?
            }
            Inquiry::Quote(comments) => {
                self.reviewer.comments = comments;
                Insight::Reply(Reply::Done)
            }
            Inquiry::Send(sending) => Insight::Parcel(share::send(&sending, None)?),
            Inquiry::Receive(data, downloads) => Insight::Received(share::receive(data.bytes(), &downloads)?.into()),
            Inquiry::Index(index, chart) => {
                Insight::Listed(listed(index.bytes(), &chart, self.session.helm()).map_err(Problem::new)?)
            }
            Inquiry::EditValue(ValueEdit { text, keys, value }) => {
                let edited = match value {
                    Some(value) => set_value(&text, &keys, &value, self.session.helm()),
                    None => remove_value(&text, &keys, self.session.helm()),
                };
                Insight::Text(edited.map_err(Problem::new)?)
            }
        })
    }

    fn call(&mut self, call: &Call) -> Result<String, Problem> {
        let own = std::mem::replace(&mut self.session.surroundings, call.surroundings.clone());
        let answer = crate::call::answer(&mut self.session, call);
        let answer = answer.map_err(|stop| self.diagnose(stop, &call.inputs, call.show_secrets));
        self.session.surroundings = own;
        answer
    }

    fn explain(&mut self, inputs: &Inputs) -> Result<Vec<Finding>, Stop> {
        self.explained = None;
        let (chart, options, render) = self.session.run(inputs, true)?;
        let (_, objects) = self.session.print(&render);
        let own = chart.clone();
        let explained = Explained::new(chart, render, objects);
        let replay = &Renderer::offline(&own, Default::default(), options, self.session.surroundings.clone());
        let findings = explained.explainer().findings(replay);
        self.explained = Some(explained);
        Ok(findings)
    }

    /// Places the error in the texts that the user can edit.
    fn diagnose(&mut self, stop: Stop, inputs: &Inputs, show_secrets: bool) -> Problem {
        match stop {
            Stop::Plain(problem) => problem,
            Stop::Chart(error) => {
                let text = error.place.as_ref().and_then(|place| self.session.file(&place.file));
                unreadable(&error, SourceKind::Chart, text, show_secrets).into()
            }
            Stop::SetField(message) => {
                let field = At::line(SourceKind::Set, "--set", 1);
                Finding::new(FindingKind::RenderError, Severity::Error, message).at([field]).into()
            }
            Stop::Values(error) => {
                let file = error.place.as_ref().and_then(|place| inputs.values.iter().find(|it| it.name == place.file));
                let source = if file.is_some() { SourceKind::Values } else { SourceKind::Set };
                unreadable(&error, source, file.map(|file| file.text.as_bytes()), show_secrets).into()
            }
            Stop::Render(error, chart, render) => {
                let traced = is_worth_tracing(&error).then(|| self.session.run(inputs, true).ok()).flatten();
                let findings = explainer(&chart, traced.as_ref().map_or(&render, |(.., traced)| traced))
                    .showing_secrets(show_secrets)
                    .errors();
                Problem { findings, warnings: render.history.warnings, ..Problem::new(error) }
            }
        }
    }
}

/// Whether a trace can name the values behind the error. A render that used up its budget is too slow to repeat.
fn is_worth_tracing(error: &Error) -> bool {
    match &error.kind {
        ErrorKind::Template(cause) => !matches!(cause.failure, Failure::Limit(_)),
        kind => matches!(kind, ErrorKind::Manifest { .. }),
    }
}
