use chartroom_value::{HelmVersion, Map, Value};
use fastrand::Rng;
use serde_json::{Value as Json, json};

use super::Quick;
use crate::ValuePath;
use crate::schema::compiled::Subject;
use crate::schema::{Schema, Validator};

fn instance(random: &mut Rng, depth: u32) -> Json {
    match random.u32(..if depth == 0 { 1 } else { 3 }) {
        0 => random.choice(json!([null, true, 0, 1, 1.0, -2, 2.5, "", "a", "éb"]).as_array().unwrap()).unwrap().clone(),
        1 => (0..random.u32(..3)).map(|_| instance(random, depth - 1)).collect(),
        _ => (0..random.u32(..3)).map(|_| (key(random), instance(random, depth - 1))).collect(),
    }
}

fn key(random: &mut Rng) -> &'static str {
    random.choice(["a", "b", "ab"]).unwrap()
}

fn schema(random: &mut Rng, depth: u32) -> Json {
    if depth == 0 {
        return (random.u32(..4) > 0).into();
    }
    let keywords = "type type type const enum minimum maximum minLength maxLength minItems maxItems pattern required \
        $ref items additionalProperties not if then else allOf anyOf oneOf properties patternProperties title";
    let keywords: Vec<_> = keywords.split(' ').collect();
    let entry = |_| {
        let keyword = *random.choice(&keywords).unwrap();
        let argument = match keyword {
            _ if random.u32(..30) == 0 => instance(random, 1),
            "type" => json!(["integer", "number", "object", "array", ["string", "null"]])[random.usize(..5)].clone(),
            "const" | "minimum" | "title" => instance(random, 0),
            "enum" => json!([instance(random, 0), instance(random, 0)]),
            "maximum" | "minLength" | "maxLength" | "minItems" | "maxItems" => random.u32(..3).into(),
            "pattern" => random.choice(["^a", "b$", "("]).into(),
            "required" => json!([key(random)]),
            "$ref" => random.choice(["#/definitions/one", "#/$defs/two", "#/$defs/none"]).into(),
            "allOf" | "anyOf" | "oneOf" => json!([schema(random, depth - 1), schema(random, depth - 1)]),
            "properties" | "patternProperties" => json!({ key(random): schema(random, depth - 1) }),
            _ => schema(random, depth - 1),
        };
        (keyword, argument)
    };
    (0..3).map(entry).collect()
}

#[test]
fn it_accepts_nothing_that_the_validator_refuses() {
    let mut proved = 0;
    let mut valid = 0;
    for seed in 0..2000 {
        let random = &mut Rng::with_seed(seed);
        let draft = random.choice(["draft-04/", "draft-07/", "draft-07/", "draft/2019-09/", ""]).unwrap();
        let text = json!({
            "$schema": format!("http://json-schema.org/{draft}schema#"),
            "definitions": {"one": schema(random, 1)},
            "$defs": {"two": schema(random, 1)},
            "properties": {"it": schema(random, 2)},
        })
        .to_string();
        let Some(quick) = Quick::read(text.as_bytes()) else { continue };
        let schema = Schema::new(text.as_str().into(), HelmVersion::V4);
        for _ in 0..10 {
            let values = Map::from_iter([("it", Value::from(&instance(random, 2)))]);
            let subject = Subject { values: &values, path: &ValuePath::default(), file: "" };
            let is_valid = (Validator::LINKED.0)(&schema, &subject).is_ok_and(|violations| violations.is_empty());
            assert!(is_valid || !quick.accepts(&values), "{values:?} under {text}");
            proved += u32::from(quick.accepts(&values));
            valid += u32::from(is_valid);
        }
    }
    assert!(proved > 500 && proved * 10 > valid * 9, "only {proved} of {valid} valid values were proved");
}
