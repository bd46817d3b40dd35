//! What templates make of stand-ins: checksums, addresses, whole configuration files.
//!
//! A stored manifest and the live objects hold what they made of the real secrets. Unless that is replaced by just what
//! they make of the stand-ins, the reader would be told of changes and restarts that will not happen.

use std::collections::HashMap;

use chartroom_secrets::decoded;
use chartroom_value::yaml::{self, Node, NodeKind};

use super::nodes::{label, pairs, text_of};

/// By an object's label, a key and its text. A Secret's data is decoded.
#[derive(Default)]
pub struct Derived(HashMap<[String; 3], String>);

impl Derived {
    /// Compares a render of the real inputs with one of the stand-ins. The second has no secret, so none is learnt.
    pub fn learn(&mut self, real: &str, stood_in: &str) {
        let [real, stood_in] = [real, stood_in].map(|text| yaml::outline(text.as_bytes()).unwrap_or_default());
        let others: HashMap<_, _> = stood_in.iter().filter_map(|object| Some((label(object)?, object))).collect();
        for object in &real {
            let Some((label, other)) = label(object).and_then(|label| others.get_key_value(&label)) else { continue };
            for ((key, real), (_, stood_in)) in pairs(object).zip(pairs(other)) {
                self.compare(label, &key, label.starts_with("Secret/") && key == "data", real, stood_in);
            }
        }
    }

    fn compare(&mut self, label: &str, key: &str, is_encoded: bool, real: &Node, stood_in: &Node) {
        match (&real.kind, &stood_in.kind) {
            (NodeKind::Map { .. }, _) => {
                for ((key, real), (_, stood_in)) in pairs(real).zip(pairs(stood_in)).filter(|(a, b)| a.0 == b.0) {
                    self.compare(label, &key, is_encoded, real, stood_in);
                }
            }
            (NodeKind::List { items, .. }, NodeKind::List { items: others, .. }) => {
                items.iter().zip(&**others).for_each(|(real, other)| self.compare(label, key, false, real, other));
            }
            _ => {
                let plain = |node| text_of(node).and_then(|text| if is_encoded { decoded(&text) } else { Some(text) });
                if let Some((real, stood_in)) = plain(real).zip(plain(stood_in)) {
                    let known = self.0.entry([label.into(), key.into(), real.clone()]).or_insert(stood_in.clone());
                    if *known == real {
                        *known = stood_in;
                    }
                }
            }
        }
    }

    pub fn get(&self, label: &str, key: &str, text: &str) -> Option<&String> {
        self.0.get(&[label, key, text].map(str::to_owned))
    }
}
