//! Which values files are switched on, and named sets of them.

use chartroom_model::Environments;

use super::workspace::Workspace;
use crate::form::{Inputs, ValuesFile};

#[derive(Clone, PartialEq)]
pub enum EnvironmentAction {
    /// Switches a file on or off, also in the current environment.
    Toggle(String),
    /// Switches on the files of this environment, and no others.
    Choose(String),
    Define(Environments),
}

impl Inputs {
    pub fn is_on(&self, name: &str) -> bool {
        !self.environments.off.iter().any(|off| off == name)
    }

    /// The files that apply.
    pub fn values_on(&self) -> Vec<ValuesFile> {
        self.values.iter().filter(|file| self.is_on(&file.name)).cloned().collect()
    }

    /// Follows a file that is given another name.
    pub(super) fn rename_in_environments(&mut self, old: &str, new: &str) {
        let Environments { named, off, .. } = &mut self.environments;
        for name in named.iter_mut().flat_map(|(_, files)| files).chain(off).filter(|name| *name == old) {
            *name = new.into();
        }
    }

    /// Makes the environments follow the files that there are, and the current one those that are switched on.
    pub(super) fn settle_environments(&mut self) {
        let Environments { named, current, off } = &mut self.environments;
        let names = || self.values.iter().map(|file| &file.name);
        off.retain(|name| names().any(|known| known == name));
        for (name, files) in named {
            let has = |file: &&String| if name == current { !off.contains(file) } else { files.contains(file) };
            *files = names().filter(has).cloned().collect();
        }
    }
}

impl Workspace {
    pub(super) fn apply_to_environments(&mut self, action: EnvironmentAction) {
        let environments = &mut self.inputs.environments;
        match action {
            EnvironmentAction::Toggle(name) => {
                match environments.off.iter().position(|off| *off == name) {
                    Some(index) => _ = environments.off.remove(index),
                    None => environments.off.push(name),
                }
                return;
            }
            EnvironmentAction::Choose(name) => environments.current = name,
            EnvironmentAction::Define(defined) => *environments = defined,
        }
        let Environments { named, current, off } = environments;
        if let Some((_, files)) = named.iter().find(|(name, _)| name == current) {
            *off = self.inputs.values.iter().map(|file| &file.name).filter(|it| !files.contains(it)).cloned().collect();
            // Values that are set elsewhere in the page go into the file on show, so that should be the one that wins.
            files.last().inspect(|last| self.shown_values.clone_from(last));
        }
    }
}
