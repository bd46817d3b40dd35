//! What one review was made of, in the form that the page opens.

use std::cell::OnceCell;
use std::rc::Rc;
use std::sync::Arc;

use chartroom_chart::{Chart, SizeLimits};
use chartroom_model::{
    DeployerNote, DeployerSpec, Finding, InstalledSpec, PostRendered, Problem, ReleaseReview, RenderSpec, Shared,
    UpgradeFlags, UpgradeSpec, ValuesSpec,
};
use chartroom_review::{Deployer, PostRenderer};
use chartroom_session::{editable, make_portable, portable, post_rendered};
use serde_json::json;

use super::release::Caveats;

/// What a post-renderer did to the first objects that it was given. Later ones only have other random fields.
type Recording = Rc<OnceCell<Vec<PostRendered>>>;

pub(super) struct RecordedInputs {
    new: (Rc<Chart>, RenderSpec),
    installed: Option<(Rc<Chart>, ValuesSpec)>,
    flags: UpgradeFlags,
    rules: DeployerSpec,
    /// Of the installed side and of the new one.
    recordings: [Recording; 2],
}

fn record(post_renderer: &mut Option<PostRenderer>) -> Recording {
    let recording = Recording::default();
    if let Some(inner) = post_renderer.take() {
        let recording = recording.clone();
        *post_renderer = Some(Rc::new(move |objects| {
            let results = inner(objects.clone())?;
            recording.get_or_init(|| post_rendered(&objects, &results));
            Ok(results)
        }));
    }
    recording
}

impl RecordedInputs {
    /// From here on, `deployer` notes what its post-renderers do.
    pub fn record(
        new: (Rc<Chart>, RenderSpec),
        installed: Option<(Rc<Chart>, ValuesSpec)>,
        flags: UpgradeFlags,
        deployer: &mut Deployer,
        assumptions: Vec<String>,
    ) -> Self {
        let mut secrets = deployer.secrets.clone();
        secrets.sort();
        secrets.dedup();
        let Deployer { crds, pruning, uninstalls, .. } = *deployer;
        let rules = DeployerSpec { crds, pruning, uninstalls, secrets, assumptions, ..DeployerSpec::default() };
        let recordings = [&mut deployer.installed_post_renderer, &mut deployer.post_renderer].map(record);
        Self { new, installed, flags, rules, recordings }
    }

    pub fn annotate(&mut self, notes: &[Finding], caveats: &Caveats, doubt: Option<&str>) {
        let note = |it: &Finding| DeployerNote { kind: it.kind, severity: it.severity, message: it.message.clone() };
        self.rules.notes = notes.iter().map(note).collect();
        self.rules.assumptions.splice(..0, caveats.unread.iter().map(|unread| unread.why.clone()));
        self.rules.doubt = doubt.map(String::from);
    }

    /// `result` is what they gave.
    pub fn shared(self, result: &ReleaseReview, sizes: SizeLimits) -> Result<Shared, Problem> {
        let [installed_post_render, post_render] = self.recordings.map(|it| it.get().cloned().unwrap_or_default());
        let rules = DeployerSpec { installed_post_render, post_render, ..self.rules };
        let mut installed = InstalledSpec { deployer: json!(rules).to_string().into(), ..InstalledSpec::default() };
        if let Some((chart, mut values)) = self.installed {
            make_portable(&mut values)?;
            installed.charts = vec![Arc::new(editable(chart.files().to_vec(), sizes)?)];
            installed.chart = Some(0);
            installed.values = values;
        }
        let (chart, mut render) = self.new;
        make_portable(&mut render.values)?;
        let spec = UpgradeSpec { render, flags: self.flags, installed: installed.into() };
        let files = editable(chart.files().to_vec(), sizes)?.into();
        // With a review, only the CRDs that it needs go along.
        let spec = result
            .review
            .as_ref()
            .map_or_else(|| Ok(spec.clone()), |it| portable(&chart, &spec, it).map(|it| it.spec))?;
        Ok(Shared { files, spec, reviewing: true, ..Shared::default() })
    }
}
