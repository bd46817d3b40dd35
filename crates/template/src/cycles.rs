//! Frees maps that contain themselves, which real charts make with `set . "root" .` and reference counts never free.

use chartroom_value::{Map, Str, Value};

/// The keys where a render stored one container in another. Dropping this deletes them.
#[derive(Default)]
pub(crate) struct CycleBreaker(Vec<(Map, Str)>);

impl CycleBreaker {
    pub fn note(&mut self, map: &Map, key: &Str, stored: &Value) {
        if matches!(stored, Value::Map(_) | Value::List(_)) {
            self.0.push((map.clone(), key.clone()));
        }
    }
}

impl Drop for CycleBreaker {
    fn drop(&mut self) {
        self.0.drain(..).for_each(|(map, key)| _ = map.remove(key));
    }
}
