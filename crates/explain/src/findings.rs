//! Gathers the findings of a render, and masks them.

use chartroom_model::Finding;

use crate::{Explainer, Renderer, Unused};

impl Explainer<'_> {
    /// What stopped the render, if anything did, with secrets masked.
    pub fn errors(&self) -> Vec<Finding> {
        self.masked(self.unmasked_errors())
    }

    /// Everything that the user should know, worst first, with secrets masked.
    pub fn findings(&self, renderer: &Renderer) -> Vec<Finding> {
        let mut findings = self.unmasked_errors();
        findings.extend(self.refusals(renderer));
        findings.extend(Unused::findings(&self.unused(renderer)));
        findings.extend(self.misreadings());
        findings.extend(self.version_differences(renderer));
        findings.sort_by_key(|finding| finding.severity);
        self.masked(findings)
    }

    fn masked(&self, findings: Vec<Finding>) -> Vec<Finding> {
        findings.into_iter().map(|finding| self.mask().finding(finding)).collect()
    }
}
