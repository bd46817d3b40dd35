//! Upgrades, from what the user says is installed to the session's chart.

mod fixed;
mod history;
mod release;
mod texts;

use std::rc::Rc;

use chartroom_chart::{Chart, File, UserValues};
use chartroom_model::{Assumption, Comment, Review};
use chartroom_protocol::{Aspect, Files, Insight, Past, Problem, Proposal};
use chartroom_review::Plan;
use chartroom_review::report::{self, Format};
use chartroom_value::HelmVersion;

pub use self::fixed::{fingerprints, fixed_surroundings};
use self::release::Release;
use crate::stop::Stop;
use crate::{Session, inputs, session};

/// Keeps the past read and its charts parsed, since a keystroke rarely changes them.
#[derive(Default)]
pub struct Reviewer {
    past: Rc<Past>,
    charts: Vec<(Rc<Files>, Rc<Chart>)>,
    release: Option<Release>,
    fixed: Option<Release>,
    /// For reports.
    pub comments: Vec<Comment>,
}

impl Reviewer {
    pub fn recall(&mut self, past: Rc<Past>) {
        (self.past, self.release, self.fixed) = (past, None, None);
    }

    pub fn answer(&mut self, session: &mut Session, proposal: &Proposal, aspect: Aspect) -> Result<Insight, Stop> {
        let helm = inputs::helm_version(&proposal.inputs.settings);
        let chart = session.chart(helm)?;
        let release = match self.release.take().filter(|release| release.suits(proposal, &chart)) {
            Some(release) => release,
            None => Release::read(self.past.clone(), self.load_charts(helm)?, &chart, proposal, &session.surroundings)?,
        };
        let release = &*self.release.insert(release);
        let values = || inputs::user_values(UserValues::recording(), &proposal.inputs, helm, chart.files());
        let review = || -> Result<Review, Stop> {
            let plan = release.planner(&chart, proposal.flags.merge)?(values()?, proposal.flags.strategy);
            let mut plan = plan.map_err(|failure| release.problem(failure))?;
            plan.quote(if aspect == Aspect::Review { &[] } else { &self.comments });
            let mut review = plan.review;
            review
                .assumptions
                .splice(..0, release.caveat().map(|why| Assumption { why: why.into(), objects: Vec::new() }));
            Ok(review)
        };
        let written = |format| -> Result<Insight, Stop> {
            Ok(Insight::Text(report::render(&review()?, format, None).map_err(Problem::new)?))
        };
        Ok(match aspect {
            Aspect::Review => {
                let mut review = review()?;
                // They can run to megabytes, and the page draws what changes.
                review.objects.iter_mut().for_each(|object| object.after = None);
                review.computed_values.take();
                Insight::Review(review.into())
            }
            Aspect::Comparison => {
                let (plan, values) = (release.planner(&chart, proposal.flags.merge)?, values()?);
                Insight::Comparison(Plan::compare(|strategy| plan(values.clone(), strategy)))
            }
            Aspect::History(shown) => Insight::History(history::of(release.timeline()?, shown)),
            Aspect::Fingerprints => Insight::Fingerprints(fingerprints(&self.fixed_plan(session, proposal)?.review)),
            Aspect::Markdown => written(Format::Markdown)?,
            Aspect::Html => written(Format::Html)?,
        })
    }

    /// A review with every object as it will be, from nothing that an earlier one kept.
    pub fn whole_review(past: Rc<Past>, session: &mut Session, proposal: &Proposal) -> Result<Review, Stop> {
        let chart = session.chart(inputs::helm_version(&proposal.inputs.settings))?;
        let charts = Self { past: past.clone(), ..Self::default() }.load_charts(chart.helm())?;
        let mut release = Release::read(past, charts, &chart, proposal, &session.surroundings)?;
        (release.settings.describes_untouched, release.settings.names_fields) = (true, false);
        let values = inputs::user_values(UserValues::recording(), &proposal.inputs, chart.helm(), chart.files())?;
        let plan = release.planner(&chart, proposal.flags.merge)?(values, proposal.flags.strategy);
        Ok(plan.map_err(|failure| release.problem(failure))?.review)
    }

    fn load_charts(&mut self, helm: HelmVersion) -> Result<Vec<Rc<Chart>>, Problem> {
        let known = std::mem::take(&mut self.charts);
        for files in &self.past.charts {
            let chart = match known.iter().find(|(same, chart)| same == files && chart.helm() == helm) {
                Some((_, chart)) => chart.clone(),
                None => {
                    let files = files.iter().map(|(path, content)| File::new(path.clone(), content.bytes()));
                    let previous = self.charts.last().map(|(_, chart)| &**chart);
                    let failed =
                        |stop| Problem::new(format!("in the installed chart: {}", Problem::from(stop).message));
                    session::load(files.collect(), previous, helm).map_err(failed)?.into()
                }
            };
            self.charts.push((files.clone(), chart));
        }
        Ok(self.charts.iter().map(|(_, chart)| chart.clone()).collect())
    }
}
