//! The full worker, which also explains, reviews and shares.

use std::rc::Rc;
use std::sync::Arc;

use chartroom_chart::{IndexEntry, ValuePath, choose_version, index_charts, index_entries};
use chartroom_explain::{EditError, NewValue, ValuesEditor, apply_edits};
use chartroom_model::{Discussion, Finding, InstalledSpec, Problem, RenderEnv, RenderSpec, Setting, UpgradeSpec};
use chartroom_protocol::{
    Aspect, FixRequest, FullReply, FullRequest, Listed, Proposal, RemoteChart, Reply, Request, ValueEdit,
};
use chartroom_review::report::{self, Format};
use chartroom_session::{Job, Progress, ReviewOptions, Reviewer, helm_version, mark_seen, receive, restore, send};
use chartroom_value::HelmVersion;

use crate::explained::Explained;
use crate::fixes::Subject;
use crate::inspecting::LastInspector;
use crate::releases::Dropped;
use crate::schemas::Schemas;
use crate::worker::{Build, Worker};
use crate::{call, command, history, markdown};

/// The preview shows users their own secrets, since they are in the editor beside it.
const FULL: Build = Build {
    job: Job::quick,
    load_failed: |failure| failure.explain(true),
    render_failed: |job, render, error| job.explain(job.renderer(), render, error, true),
};

/// Answers every request about one chart.
pub struct FullWorker {
    worker: Worker,
    explained: Option<Explained>,
    inspector: LastInspector,
    /// Those of the last render that got that far, since values are broken while they are being typed.
    schemas: Rc<Schemas>,
    dropped: Dropped,
    installed: Arc<InstalledSpec>,
    reviewer: Reviewer,
    /// Makes the fingerprints that ticks hold on to.
    fixed_reviewer: Reviewer,
    /// The comments and ticks that reports include.
    discussion: Discussion,
    /// Hears how far a migration has come, before each of its renders.
    pub on_progress: fn(Progress),
}

impl FullWorker {
    /// A worker with no chart yet.
    pub fn new(env: RenderEnv) -> Self {
        Self {
            worker: Worker::of(FULL, env.clone()),
            explained: None,
            inspector: LastInspector::default(),
            schemas: Rc::default(),
            dropped: Dropped::default(),
            installed: Arc::default(),
            reviewer: Reviewer::new(env),
            fixed_reviewer: Reviewer::fixed(),
            discussion: Discussion::default(),
            on_progress: |_| {},
        }
    }

    /// Handles one request.
    pub fn answer(&mut self, request: Request) -> Result<FullReply, Problem> {
        let Request::Full(request) = request else { return self.worker.answer(request).map(FullReply::Reply) };
        let done = FullReply::Reply(Reply::Done);
        let helm = self.worker.helm();
        Ok(match request {
            FullRequest::Explain(spec) => FullReply::Findings(self.explain(&spec)?),
            FullRequest::Ask(question) => self.explained.as_ref().and_then(|it| it.answer(question)).unwrap_or(done),
            FullRequest::Call(call) => FullReply::Text(call::answer(&mut self.worker, *call)?),
            FullRequest::ReadSettings(line) => {
                FullReply::Settings(Setting::from_command_line(&line).map_err(Problem::new)?)
            }
            FullRequest::Inspect(spec, question) => {
                FullReply::Inspected(self.inspector.answer(&mut self.worker, *spec, &question)?.into())
            }
            FullRequest::Search(text) => {
                FullReply::Matches(chartroom_explain::search_files(self.worker.files.values(), &text))
            }
            FullRequest::FieldOnLine(asked) => {
                let (spec, object, index) = *asked;
                let chart = self.worker.chart(helm_version(spec.options.helm));
                let job = chart.and_then(|chart| Job::quick(chart, &spec, self.worker.env.clone()));
                FullReply::FieldOnLine(chartroom_session::field_on_line(
                    &job.map_err(FULL.load_failed)?,
                    &object,
                    index,
                ))
            }
            FullRequest::How(asked) => {
                let (spec, question) = *asked;
                let chart = self.worker.chart(helm_version(spec.options.helm)).map_err(FULL.load_failed)?;
                FullReply::How(chartroom_session::how(&chart, &spec, &self.worker.env, &question, true)?)
            }
            FullRequest::Recall(installed) => {
                self.installed = installed;
                done
            }
            FullRequest::Upgrade(proposal, aspect) => self.upgrade(*proposal, aspect)?,
            FullRequest::Fixes(request) => self.fixes(*request)?,
            FullRequest::Quote(discussion) => {
                self.discussion = discussion;
                done
            }
            FullRequest::Schema { from, path } => FullReply::Schema(self.schemas.describe(&from, &path)),
            FullRequest::Markdown { text, is_comment } => {
                FullReply::Text(markdown::elements(&text, is_comment).to_string())
            }
            FullRequest::Compare(spec, environments) => {
                let chart = self.worker.chart(helm_version(spec.options.helm)).map_err(FULL.load_failed)?;
                let table =
                    chartroom_session::compare_environments(&chart, &spec, &environments, &self.worker.env, true);
                FullReply::Text(serde_json::to_string(&table?).map_err(Problem::new)?)
            }
            FullRequest::Send(sending) => FullReply::Parcel(send(&sending, None)?),
            FullRequest::Receive(data, downloads) => FullReply::Received(receive(data.bytes(), &downloads)?.into()),
            FullRequest::Restore(own, copy) => FullReply::Shared(restore(&own, *copy).into()),
            FullRequest::Releases(request) => self.dropped.answer(*request, &self.worker.env)?,
            FullRequest::Index(index, chart) => {
                FullReply::Listed(listed(index.bytes(), &chart, helm).map_err(Problem::new)?)
            }
            FullRequest::ChooseVersion(index, wanted) => {
                FullReply::Listed(chosen(index.bytes(), &wanted, helm).map_err(Problem::new)?.into_iter().collect())
            }
            FullRequest::ReadCommand(line) => FullReply::Command(command::read(&line).map_err(Problem::new)?.into()),
            FullRequest::EditValue(edit) => FullReply::Text(edited(edit, helm).map_err(Problem::new)?),
            FullRequest::Digest(data) => FullReply::Text(chartroom_share::digest(data.bytes())),
        })
    }

    fn explain(&mut self, spec: &RenderSpec) -> Result<Vec<Finding>, Problem> {
        self.explained = None;
        let chart = self.worker.chart(helm_version(spec.options.helm));
        let job = chart.and_then(|chart| Job::new(chart, spec, self.worker.env.clone())).map_err(FULL.load_failed)?;
        let (findings, render) = job.findings(true);
        let (_, objects) = self.worker.print(&render);
        if let Some(resolved) = &render.resolved {
            self.schemas = Schemas::new(&job.chart, resolved).into();
        }
        self.explained = Some(Explained::new(job.chart, render, objects, self.schemas.clone()));
        Ok(findings)
    }

    fn fixes(&mut self, FixRequest { task, proposal, is_upgrade }: FixRequest) -> Result<FullReply, Problem> {
        let Proposal { render, flags, show_secrets } = proposal;
        let chart = self.worker.chart(helm_version(render.options.helm));
        let chart = &chart.map_err(|failure| failure.explain(show_secrets))?;
        let spec = &UpgradeSpec { render, flags, installed: self.installed.clone() };
        let env = &self.worker.env;
        Subject { chart, spec, env, reviewer: &mut self.reviewer, is_upgrade, show_secrets }
            .answer(task, &self.on_progress)
    }

    fn upgrade(&mut self, proposal: Proposal, aspect: Aspect) -> Result<FullReply, Problem> {
        let Proposal { render, flags, show_secrets } = proposal;
        let chart = self.worker.chart(helm_version(render.options.helm));
        let chart = &chart.map_err(|failure| failure.explain(show_secrets))?;
        let spec = &UpgradeSpec { render, flags, installed: self.installed.clone() };
        let options = ReviewOptions { show_secrets, is_brief: true, names_fields: true, ..ReviewOptions::default() };
        let mut written = |format| {
            let mut review = self.reviewer.review(chart, spec, options, &self.discussion.comments).or_else(partial)?;
            if !review.partial {
                mark_seen(&mut review, chart, spec, &self.discussion)?;
            }
            report::render(&review, format, None).map(FullReply::Text).map_err(Problem::new)
        };
        Ok(match aspect {
            Aspect::Markdown => written(Format::Markdown)?,
            Aspect::Html => written(Format::Html)?,
            Aspect::Review => {
                FullReply::Review(self.reviewer.review(chart, spec, options, &[]).or_else(partial)?.into())
            }
            Aspect::Comparison => FullReply::Comparison(self.reviewer.compare(chart, spec, show_secrets)?),
            Aspect::History(shown) => {
                FullReply::History(history::of(self.reviewer.history(chart, spec, show_secrets)?, shown))
            }
            Aspect::Fingerprints => FullReply::Fingerprints(self.fixed_reviewer.fingerprints(chart, spec)?),
        })
    }
}

/// If the new side does not render, the review of its values has the error as a finding.
fn partial(mut problem: Problem) -> Result<chartroom_model::Review, Problem> {
    problem.review.take().map(|review| *review).ok_or(problem)
}

fn edited(ValueEdit { name, text, keys, value, is_text }: ValueEdit, helm: HelmVersion) -> Result<String, EditError> {
    let editor = ValuesEditor::new(&name, &text, helm)?;
    let path = ValuePath::default().join(keys).0;
    let edits = match &value {
        Some(value) => editor.set(&path, if is_text { NewValue::Text(value) } else { NewValue::guess(value) }),
        None => editor.remove(&path),
    };
    Ok(apply_edits(&text, &edits?))
}

fn chosen(index: &[u8], wanted: &RemoteChart, helm: HelmVersion) -> chartroom_chart::Result<Option<Listed>> {
    let versions = listed(index, &wanted.name, helm)?;
    let labels: Vec<_> = versions.iter().map(|version| &*version.label).collect();
    Ok(choose_version(&labels, &wanted.version, helm)?.map(|position| versions[position].clone()))
}

/// The versions of `chart`, or with no name the charts.
fn listed(index: &[u8], chart: &str, helm: HelmVersion) -> chartroom_chart::Result<Vec<Listed>> {
    if chart.is_empty() {
        return Ok(index_charts(index)?.into_iter().map(|label| Listed { label, ..Listed::default() }).collect());
    }
    let listed = |IndexEntry { version, app_version, urls, digest, .. }| Listed {
        label: version,
        app_version,
        url: urls.into_iter().next().unwrap_or_default(),
        digest,
    };
    Ok(index_entries(index, chart, helm)?.into_iter().map(listed).collect())
}
