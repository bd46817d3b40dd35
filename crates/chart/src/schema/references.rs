//! Refuses a schema whose `$ref`s apply so many others to one value that checking it would overflow the stack or
//! never end. The validator has no budget of its own.

use rustc_hash::FxHashMap;
use serde_json::Value as Json;

const MAX_CHAIN: usize = 64;
const MAX_APPLIED: usize = 100_000;

/// Keywords that apply schemas to the value at hand, and not to its parts.
const IN_PLACE: [&str; 7] = ["allOf", "anyOf", "oneOf", "not", "if", "then", "else"];

pub(super) fn check(root: &Json) -> Result<(), String> {
    let mut survey = Survey { root, known: FxHashMap::default() };
    let mut pending = vec![root];
    while let Some(node) = pending.pop() {
        if node.get("$ref").is_some() {
            survey.measure(node, 0)?;
        }
        pending.extend(node.as_array().into_iter().flatten());
        pending.extend(node.as_object().into_iter().flat_map(|keywords| keywords.values()));
    }
    Ok(())
}

#[derive(Clone, Copy, Default)]
struct Size {
    chain: usize,
    applied: usize,
}

struct Survey<'a> {
    root: &'a Json,
    known: FxHashMap<*const Json, Size>,
}

impl Survey<'_> {
    fn measure(&mut self, schema: &Json, depth: usize) -> Result<Size, String> {
        let too_long = || format!("$ref passed the limit of {MAX_CHAIN} nested schemas for one value");
        if let Some(&size) = self.known.get(&std::ptr::from_ref(schema)) {
            return Ok(size);
        }
        if depth > MAX_CHAIN {
            return Err(too_long());
        }
        // A cycle counts for nothing here, since the validator reports it.
        self.known.insert(schema, Size::default());
        let root = self.root;
        let target = schema.get("$ref").and_then(|reference| root.pointer(reference.as_str()?.strip_prefix('#')?));
        let arguments = IN_PLACE.iter().filter_map(|keyword| schema.get(keyword));
        let parts =
            arguments.flat_map(|argument| argument.as_array().map_or(std::slice::from_ref(argument), |all| all));
        let mut size = Size { chain: 1, applied: 1 };
        for part in parts.chain(target) {
            let inner = self.measure(part, depth + 1)?;
            size = Size { chain: size.chain.max(inner.chain + 1), applied: size.applied + inner.applied };
            if size.chain > MAX_CHAIN {
                return Err(too_long());
            }
            if size.applied > MAX_APPLIED {
                return Err(format!("$ref passed the limit of {MAX_APPLIED} schemas for one value"));
            }
        }
        self.known.insert(schema, size);
        Ok(size)
    }
}
