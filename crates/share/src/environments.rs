//! Environments as they are stored. The files that are switched off are kept apart from the values, so that a reader
//! which knows nothing of environments renders the same.

use chartroom_model::{self as model, NamedFile, Shared, ValuesSpec};
use serde::{Deserialize, Serialize};

use crate::Error;
use crate::stored::{Values, ValuesFile, is_default};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Environments {
    #[serde(skip_serializing_if = "is_default")]
    pub named: Vec<Environment>,
    #[serde(skip_serializing_if = "is_default")]
    current: String,
    #[serde(skip_serializing_if = "is_default")]
    pub switched_off: Vec<SwitchedOff>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Environment {
    pub name: String,
    files: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct SwitchedOff {
    /// Among all the values files.
    position: usize,
    #[serde(flatten)]
    pub file: ValuesFile,
}

impl Environments {
    pub fn new(shared: &Shared) -> Result<Self, Error> {
        let (positions, files): (Vec<_>, _) = shared.switched_off.iter().cloned().unzip();
        let files = Values::new(&ValuesSpec { files, ..ValuesSpec::default() })?.files;
        let model::Environments { named, current, .. } = shared.environments.clone();
        Ok(Self {
            named: named.into_iter().map(|(name, files)| Environment { name, files }).collect(),
            current,
            switched_off: positions
                .into_iter()
                .zip(files)
                .map(|(position, file)| SwitchedOff { position, file })
                .collect(),
        })
    }

    /// The environments, and the files that are switched off.
    pub fn open(self) -> (model::Environments, Vec<(usize, NamedFile)>) {
        let named = self.named.into_iter().map(|it| (it.name, it.files)).collect();
        let off = self.switched_off.iter().map(|it| it.file.name.clone()).collect();
        let files = self.switched_off.into_iter().map(|it| (it.position, NamedFile::text(it.file.name, it.file.text)));
        (model::Environments { named, current: self.current, off }, files.collect())
    }
}
