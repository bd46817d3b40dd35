//! The way from the top of the values to one of them.

use std::fmt::{self, Write};

use chartroom_value::{Map, Str};

/// One step into a map or a list.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Step {
    /// Into a map.
    Key(String),
    /// Into a list.
    Index(usize),
}

impl From<&Str> for Step {
    fn from(key: &Str) -> Self {
        Self::Key(key.lossy().into_owned())
    }
}

/// A place in the top chart's values. It prints as `--set` would name it.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ValuePath(pub Vec<Step>);

impl ValuePath {
    /// This path followed by `keys`.
    pub fn join<K: Into<String>>(&self, keys: impl IntoIterator<Item = K>) -> Self {
        Self(self.0.iter().cloned().chain(keys.into_iter().map(|key| Step::Key(key.into()))).collect())
    }
}

impl fmt::Display for ValuePath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (position, step) in self.0.iter().enumerate() {
            match step {
                Step::Index(index) => write!(f, "[{index}]")?,
                Step::Key(key) => {
                    if position > 0 {
                        f.write_char('.')?;
                    }
                    for c in key.chars() {
                        if matches!(c, '.' | ',' | '=' | '[' | '\\') {
                            f.write_char('\\')?;
                        }
                        f.write_char(c)?;
                    }
                }
            }
        }
        Ok(())
    }
}

/// The map at a dotted path. Helm has no escapes here, so a key with a dot in it is out of reach.
pub(crate) fn table_at(values: &Map, path: &str) -> Option<Map> {
    path.split('.').try_fold(values.clone(), |table, key| table.get(key)?.as_map().cloned())
}
