//! A profile's patches. They are JSON Patch, except that `name=web` may stand for a list's index, and that the
//! patched values must keep their lines.

use super::field::Field;
use super::node::{Kind, Node};
use crate::place::Result;

/// Patches to the rest cannot affect a release.
const SECTIONS: [&str; 4] = ["deploy", "manifests", "requires", "resourceSelector"];

pub(crate) fn apply(document: &mut Node, patch: &Field) -> Result<()> {
    patch.check_keys("op path from value", "")?;
    let [op, path, from] = ["op", "path", "from"].map(|key| patch.get(key));
    let target = steps(&path)?;
    if !SECTIONS.contains(&target[0].as_str()) {
        return Ok(());
    }
    let nowhere = |field: &Field| field.fault(format!("there is nothing at {}", field.text().unwrap_or_default()));
    let value = patch.get("value").node.cloned().unwrap_or_default();
    let done = match op.text()? {
        "" | "replace" => find(document, &target).map(|node| *node = value),
        "add" => add(document, &target, value),
        "remove" => remove(document, &target).map(drop),
        "copy" => {
            let copied = find(document, &steps(&from)?).ok_or_else(|| nowhere(&from))?.clone();
            add(document, &target, copied)
        }
        "move" => {
            let moved = remove(document, &steps(&from)?).ok_or_else(|| nowhere(&from))?;
            add(document, &target, moved)
        }
        "test" => match find(document, &target) {
            Some(found) if !found.value().same_data(&value.value()) => return Err(path.fault("the test failed")),
            found => found.map(drop),
        },
        _ => return Err(op.fault("expected add, remove, replace, move, copy or test")),
    };
    done.ok_or_else(|| nowhere(&path))
}

fn steps(pointer: &Field) -> Result<Vec<String>> {
    let steps = pointer.required_text()?.strip_prefix('/').ok_or_else(|| pointer.fault("must start with /"))?;
    Ok(steps.split('/').map(|step| step.replace("~1", "/").replace("~0", "~")).collect())
}

fn position(items: &[Node], step: &str) -> Option<usize> {
    let Some((key, wanted)) = step.split_once('=') else { return step.parse().ok() };
    items.iter().position(|item| Field::root("", item).get(key).text().is_ok_and(|text| text == wanted))
}

fn find<'a>(document: &'a mut Node, steps: &[String]) -> Option<&'a mut Node> {
    steps.iter().try_fold(document, |node, step| match &mut node.kind {
        Kind::Map(entries) => entries.get_mut(step),
        Kind::List(items) => position(items, step).and_then(|index| items.get_mut(index)),
        _ => None,
    })
}

fn add(document: &mut Node, steps: &[String], value: Node) -> Option<()> {
    let (last, parents) = steps.split_last()?;
    match &mut find(document, parents)?.kind {
        Kind::Map(entries) => drop(entries.insert(last.clone(), value)),
        Kind::List(items) if last == "-" => items.push(value),
        Kind::List(items) => items.insert(position(items, last).filter(|&index| index <= items.len())?, value),
        _ => return None,
    }
    Some(())
}

fn remove(document: &mut Node, steps: &[String]) -> Option<Node> {
    let (last, parents) = steps.split_last()?;
    match &mut find(document, parents)?.kind {
        Kind::Map(entries) => entries.remove(last),
        Kind::List(items) => Some(items.remove(position(items, last).filter(|&index| index < items.len())?)),
        _ => None,
    }
}
