//! The secrets among the rules of a repository's release.

use std::sync::Arc;

use chartroom_model::DeployerSpec;
use chartroom_secrets::{Reading, Why};
use serde_json::json;

use super::Redactor;
use super::scope::{Position, Scope};

impl Redactor {
    /// This comes before the values, since it names those of them that were taken from Secrets.
    pub(super) fn deployer(&mut self, text: &mut Arc<String>) {
        let Ok(mut spec) = serde_json::from_str::<DeployerSpec>(text) else { return };
        self.stand_ins.source = "a Secret of the repository".into();
        self.stand_ins.place = "a value".into();
        for secret in &mut spec.secrets {
            self.from_secrets.insert(secret.clone());
            *secret = self.stand_ins.hide(secret, Why::Data, "").unwrap_or_else(|| secret.clone());
        }
        self.stand_ins.source = "the post-renderers".into();
        let records = spec.installed_post_render.iter_mut().chain(&mut spec.post_render);
        for object in records.flat_map(|record| [&mut record.before, &mut record.after]) {
            if let Some(cleaned) = self.yaml(&format!("{object:#}"), Scope::Objects, &Position::default()) {
                *object = serde_json::from_str(&cleaned).unwrap_or_default();
            }
        }
        self.stand_ins.source = "the notes on the release".into();
        for note in spec.notes.iter_mut().map(|note| &mut note.message).chain(&mut spec.assumptions) {
            *note = self.stand_ins.clean(note, Reading::Code).unwrap_or_else(|| note.clone());
        }
        *text = json!(spec).to_string().into();
    }
}
