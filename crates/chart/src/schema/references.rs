//! Refuses a schema whose `$ref`s apply so many others to one value that checking it would overflow the stack or
//! never end. The validator has no budget of its own.

use percent_encoding::percent_decode_str;
use rustc_hash::FxHashMap;
use serde_json::Value as Json;

const MAX_CHAIN: usize = 64;
const MAX_APPLIED: usize = 100_000;

/// Keywords that apply schemas to the value at hand, and not to its parts.
const IN_PLACE: [&str; 7] = ["allOf", "anyOf", "oneOf", "not", "if", "then", "else"];
/// The same, with one schema for each of some keys.
const IN_PLACE_BY_KEY: [&str; 2] = ["dependentSchemas", "dependencies"];
const REFERENCES: [&str; 3] = ["$ref", "$dynamicRef", "$recursiveRef"];
const NAMES: [&str; 4] = ["$id", "id", "$anchor", "$dynamicAnchor"];

pub(super) fn check(root: &Json) -> Result<(), String> {
    let mut survey = Survey::default();
    let mut referring = Vec::new();
    let mut pending = vec![(root, root)];
    survey.named.insert(file_name(URL), root);
    while let Some((node, mut resource)) = pending.pop() {
        for keyword in NAMES {
            let Some(name) = node.get(keyword).and_then(Json::as_str) else { continue };
            if keyword.ends_with("id") && !name.starts_with('#') {
                resource = node;
                survey.named.insert(file_name(name.trim_end_matches('#')), node);
            } else {
                survey.anchors.insert((resource, name.trim_start_matches('#')), node);
            }
        }
        if REFERENCES.iter().any(|keyword| node.get(keyword).is_some()) {
            survey.resources.insert(node, resource);
            referring.push(node);
        }
        let parts = node.as_array().into_iter().flatten().chain(values(node));
        pending.extend(parts.map(|part| (part, resource)));
    }
    referring.into_iter().try_for_each(|node| survey.measure(node, 0).map(drop))
}

fn values(node: &Json) -> impl Iterator<Item = &Json> {
    node.as_object().into_iter().flat_map(|keywords| keywords.values())
}

/// Relative and absolute addresses of one schema end alike.
fn file_name(address: &str) -> &str {
    address.rsplit('/').next().unwrap_or(address)
}

#[derive(Clone, Copy, Default)]
struct Size {
    chain: usize,
    applied: usize,
}

/// A resource is the whole file, or a part of it that has an `$id`.
#[derive(Default)]
struct Survey<'a> {
    named: FxHashMap<&'a str, &'a Json>,
    anchors: FxHashMap<(*const Json, &'a str), &'a Json>,
    /// The resource around each reference.
    resources: FxHashMap<*const Json, &'a Json>,
    known: FxHashMap<*const Json, Size>,
}

impl<'a> Survey<'a> {
    fn target(&self, schema: &'a Json, keyword: &str) -> Option<&'a Json> {
        let reference = schema.get(keyword)?.as_str()?;
        let (address, fragment) = reference.split_once('#').unwrap_or((reference, ""));
        let resource = *match address {
            "" => self.resources.get(&std::ptr::from_ref(schema))?,
            _ => self.named.get(file_name(address))?,
        };
        let anchored = self.anchors.get(&(std::ptr::from_ref(resource), fragment)).copied();
        anchored.or_else(|| resource.pointer(&percent_decode_str(fragment).decode_utf8_lossy()))
    }

    fn measure(&mut self, schema: &'a Json, depth: usize) -> Result<Size, String> {
        let too_long = || format!("$ref passed the limit of {MAX_CHAIN} nested schemas for one value");
        if let Some(&size) = self.known.get(&std::ptr::from_ref(schema)) {
            return Ok(size);
        }
        if depth > MAX_CHAIN {
            return Err(too_long());
        }
        // A cycle counts for nothing here, since the validator reports it.
        self.known.insert(schema, Size::default());
        let targets = REFERENCES.map(|keyword| self.target(schema, keyword));
        let arguments = IN_PLACE.iter().filter_map(|keyword| schema.get(keyword));
        let parts =
            arguments.flat_map(|argument| argument.as_array().map_or(std::slice::from_ref(argument), |all| all));
        let by_key = IN_PLACE_BY_KEY.iter().filter_map(|keyword| schema.get(keyword)).flat_map(values);
        let mut size = Size { chain: 1, applied: 1 };
        for part in parts.chain(by_key).chain(targets.into_iter().flatten()) {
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

pub(super) const URL: &str = "file:///values.schema.json";
