//! `import-values`: tables of a subchart's defaults that become defaults of its parent.

use chartroom_value::{Map, MapType, Value};

use crate::error::show;
use crate::values::table_at;
use crate::{Change, History, ValuePath};

/// An entry of `import-values`, as two dotted paths.
pub(super) struct Import {
    child: String,
    parent: String,
}

impl Import {
    pub fn read(entry: &Value) -> Option<Self> {
        match entry {
            Value::Str(name) => Some(Self { child: format!("exports.{name}"), parent: ".".into() }),
            // Helm does not recognise an entry that it has already rewritten under another alias.
            Value::Map(map) if map.ty() == MapType::Any => {
                let [child, parent] = ["child", "parent"].map(|key| show(&map.get(key).unwrap_or_default()));
                Some(Self { child, parent })
            }
            _ => None,
        }
    }

    /// The entry as `.Chart.Dependencies` shows it.
    pub fn to_value(&self) -> Value {
        let pairs = [("child", Value::from(&*self.child)), ("parent", Value::from(&*self.parent))];
        Map::from_iter(pairs).with_type(MapType::Strings).into()
    }

    /// The subchart's table itself, wrapped in maps so that it lies where the parent wants it.
    pub fn offer(&self, subchart: &str, defaults: &Map, path: &ValuePath, history: &mut History) -> Option<Map> {
        let source = format!("{subchart}.{}", self.child);
        let Some(table) = table_at(defaults, &source) else {
            history.warn(format!("ImportValues missing table from chart {subchart}: {}", self.child));
            return None;
        };
        // Helm shares only a table that holds something.
        let table = if table.is_empty() { Map::new() } else { table };
        let keys: Vec<_> = if self.parent == "." { Vec::new() } else { self.parent.split('.').collect() };
        if history.is_recording() {
            let from = path.join(source.split('.'));
            let to = path.join(keys.iter().copied());
            for (key, entry) in table.snapshot() {
                history.record(&to.join([key.lossy()]), entry.origin, || Change::Imported(from.join([key.lossy()])));
            }
        }
        Some(keys.into_iter().rfold(table, |inner, key| Map::from_iter([(key, Value::Map(inner))])))
    }
}
