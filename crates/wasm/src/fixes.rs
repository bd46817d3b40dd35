//! Fixes and migrations, as the page shows them before they are made.

use std::rc::Rc;

use chartroom_chart::Chart;
use chartroom_model::{Content, NamedFile, Problem, RenderEnv, UpgradeSpec, words};
use chartroom_protocol::{AccountGroup, EditPreview, EditedFile, FixTask, FullReply, OfferedFix};
use chartroom_review::diff_of_files;
use chartroom_session::{Fixed, MigratedValue, Offer, Outcome, Progress, Reviewer, UpgradeMigration, fix, offers};

/// The values that edits are looked for in.
pub struct Subject<'a> {
    pub chart: &'a Rc<Chart>,
    pub spec: &'a UpgradeSpec,
    pub env: &'a RenderEnv,
    pub reviewer: &'a mut Reviewer,
    /// Whether the findings are those of the review.
    pub is_upgrade: bool,
    /// Whether the review's findings are unmasked. The page tells them apart by their words.
    pub show_secrets: bool,
}

impl Subject<'_> {
    pub fn answer(self, task: FixTask, on_progress: &dyn Fn(Progress)) -> Result<FullReply, Problem> {
        let Self { chart, spec, env, reviewer, is_upgrade, show_secrets } = self;
        let typed = &spec.render.values.files;
        Ok(match task {
            FixTask::Offer => {
                let found = match is_upgrade {
                    true => reviewer.offers(chart, spec, show_secrets)?,
                    false => offers(chart, &spec.render, env)?,
                };
                FullReply::Offers(found.into_iter().map(|offer| offered(typed, offer)).collect())
            }
            FixTask::FixAll => {
                let fixed = if is_upgrade { reviewer.fix(chart, spec)? } else { fix(chart, &spec.render, env)? };
                FullReply::Preview(all_fixed(typed, fixed))
            }
            FixTask::Migrate => FullReply::Preview(migrated(typed, reviewer.migrate(chart, spec, on_progress)?)),
        })
    }
}

fn text_of(file: &NamedFile) -> &str {
    if let Content::Text(text) = &file.content { text } else { "" }
}

fn edited(before: &NamedFile, after: &NamedFile) -> EditedFile {
    let hunks = diff_of_files(text_of(before), text_of(after));
    EditedFile { name: after.name.clone(), text: text_of(after).to_owned().into(), hunks }
}

fn changed(before: &[NamedFile], after: &[NamedFile]) -> Vec<EditedFile> {
    before.iter().zip(after).filter(|(old, new)| old != new).map(|(old, new)| edited(old, new)).collect()
}

fn offered(typed: &[NamedFile], Offer { finding, files }: Offer) -> OfferedFix {
    let switches_on = finding.fix.as_ref().is_some_and(|fix| fix.switches_on);
    let caution = "This sets a switch, which may change more than this value. Fix all leaves that to you.";
    let cautions = Vec::from_iter(switches_on.then(|| caution.into()));
    OfferedFix { finding, preview: EditPreview { cautions, files: changed(typed, &files), ..EditPreview::default() } }
}

fn all_fixed(typed: &[NamedFile], Fixed { files, made }: Fixed) -> EditPreview {
    let summary = match made.len() {
        0 => "Nothing is left that can be fixed without a decision".into(),
        1 => "1 fix".into(),
        count => format!("{count} fixes"),
    };
    let group = AccountGroup { heading: "Fixes", lines: made, is_open: false, is_folded: false };
    let account = Vec::from_iter((!group.lines.is_empty()).then_some(group));
    EditPreview { summary, cautions: Vec::new(), account, files: changed(typed, &files) }
}

fn migrated(typed: &[NamedFile], upgrade: UpgradeMigration) -> EditPreview {
    let UpgradeMigration { migration, source, is_from_installed, keeps_old_keys } = upgrade;
    let group = |(heading, outcome): (&'static str, Option<Outcome>)| {
        let belongs = |value: &&MigratedValue| (!value.is_open).then_some(value.outcome) == outcome;
        let lines: Vec<_> = migration.values.iter().filter(belongs).map(|value| value.message.clone()).collect();
        let is_folded = outcome == Some(Outcome::Kept);
        (!lines.is_empty()).then_some(AccountGroup { heading, lines, is_open: outcome.is_none(), is_folded })
    };
    let groups = [
        ("Left for you to decide", None),
        ("Moved", Some(Outcome::Moved)),
        ("Not needed", Some(Outcome::Unneeded)),
        ("Kept", Some(Outcome::Kept)),
    ];
    let mut cautions = Vec::new();
    if let Some(problem) = &migration.problem {
        cautions.push(format!("The new chart still does not render: {}", problem.message));
    }
    if keeps_old_keys {
        let advice = "This strategy also passes the installed values on, under their old keys. Choose `--reset-values` \
                      once your files have all that you need.";
        cautions.push(advice.into());
    }
    let files = if is_from_installed {
        let copies = words::count(source.len(), "file");
        cautions.push(format!("You have no values to upgrade with, so this adds {copies} with the installed ones."));
        // A file that holds only comments gives way to a copy with its name, which the diff must show.
        let before = |copy| typed.iter().find(|it| is_replaced_by(it, copy)).unwrap_or(copy);
        source.iter().zip(&migration.files).map(|(old, new)| edited(before(old), new)).collect()
    } else {
        changed(typed, &migration.files)
    };
    EditPreview { summary: migration.tally(), cautions, account: groups.into_iter().filter_map(group).collect(), files }
}

fn is_replaced_by(own: &NamedFile, copy: &NamedFile) -> bool {
    own.name == copy.name && !text_of(own).trim().is_empty()
}
