//! How values flow through each kind of function.

use chartroom_value::{Flow, Value};

use super::{Kind, Moment, Recorder, Skipped, Step};
use crate::Function;
use crate::functions::{Role, key_of};
use crate::operand::Operand;

fn flows(operands: &[Operand]) -> impl Iterator<Item = Flow> {
    operands.iter().map(|operand| operand.flow)
}

impl Recorder {
    /// The flow of `result`, which `function` gave for `operands`.
    pub fn called(&mut self, moment: Moment, function: &Function, operands: &[Operand], result: &Value) -> Flow {
        match (function.role, operands, result) {
            (Role::Compute, [api, Operand { value: Value::List(apis), .. }], _)
                if function.names[0] == "has" && matches!(apis.ty(), chartroom_value::ListType::VersionSet(_)) =>
            {
                self.node(Kind::Api { name: key_of(&api.value), served: result.is_truthy() }, [api.flow])
            }
            (Role::Compute | Role::Lookup, ..) => self.computed(moment, function, operands, result),
            (Role::Yaml | Role::Json, [operand], Value::Str(text)) if self.has_room(text.len()) => {
                let whole = self.whole(operands);
                self.graph.documents.push((operand.clone(), text.clone()));
                let kind = if function.role == Role::Yaml { Kind::Yaml } else { Kind::Json };
                self.node(kind(self.graph.documents.len() as u32 - 1), [whole])
            }
            (Role::Parse, [Operand { value: Value::Str(text), flow, .. }], _)
                if *flow != Flow::NONE && self.has_room(text.len()) =>
            {
                self.graph.parsed.push(text.clone());
                let root = self.node(Kind::Parsed(self.graph.parsed.len() as u32 - 1), [*flow]);
                self.label_parts(result, root);
                root
            }
            (Role::Entries, ..) => {
                let maps = operands.iter().filter_map(|operand| operand.value.as_map());
                self.mix(maps.flat_map(|map| map.snapshot()).map(|(_, entry)| entry.flow).chain(flows(operands)))
            }
            (Role::Dict, _, Value::Map(map)) => {
                for pair in operands.chunks_exact(2) {
                    if let Some(entry) = map.entries_mut().get_mut(&key_of(&pair[0].value)) {
                        entry.flow = pair[1].flow;
                    }
                }
                self.mix(flows(operands).step_by(2))
            }
            (Role::Set, [holder, key, value], Value::Map(map)) => {
                let flow = self.assigned(moment, value.flow);
                if let Some(entry) = map.entries_mut().get_mut(&key_of(&key.value)) {
                    entry.flow = flow;
                }
                self.decision(key.flow);
                holder.flow
            }
            (Role::Get, [holder, keys @ ..], _) => self.follow(holder, keys).0,
            (Role::Dig, [keys @ .., fallback, holder], _) => match self.follow(holder, keys) {
                (found, true) => found,
                (missing, false) => self.mix([missing, fallback.flow]),
            },
            (Role::Pluck, [key, holders @ ..], _) => {
                let found: Vec<_> = holders.iter().map(|it| self.follow(it, std::slice::from_ref(key)).0).collect();
                self.mix(found)
            }
            (Role::Default, [fallback, given, ..], _) if given.value.is_truthy() => {
                self.skipped(moment, given.flow, Skipped::Value(fallback.clone()));
                given.flow
            }
            (Role::Coalesce, ..) => {
                let chosen = operands.iter().position(|operand| operand.value.is_truthy());
                let (seen, ignored) = operands.split_at(chosen.map_or(operands.len(), |index| index + 1));
                for operand in ignored {
                    self.skipped(moment, seen[seen.len() - 1].flow, Skipped::Value(operand.clone()));
                }
                self.mix(flows(seen))
            }
            (Role::Ternary, [yes, no, condition], _) => {
                let (chosen, other) = if condition.value.is_truthy() { (yes, no) } else { (no, yes) };
                self.skipped(moment, condition.flow, Skipped::Value(other.clone()));
                let test = self.node(Kind::Condition(moment.place), [condition.flow]);
                self.mix([chosen.flow, test])
            }
            (Role::HasApi, [_, api], _) => {
                self.node(Kind::Api { name: key_of(&api.value), served: result.is_truthy() }, [api.flow])
            }
            _ => self.mix(flows(operands)),
        }
    }

    fn computed(&mut self, moment: Moment, function: &Function, operands: &[Operand], result: &Value) -> Flow {
        let mut flow = self.whole(operands);
        if function.unstable {
            let guard = self.guard(moment);
            flow = self.node(Kind::Unstable { function: function.names[0], place: moment.place }, [flow, guard]);
        } else if function.role == Role::Lookup {
            // The names choose an object, and none of their text is in it.
            let choice = self.node(Kind::Condition(moment.place), [flow]);
            flow = self.node(Kind::Lookup, [choice]);
        }
        // Maps made from text are new, and their entries may travel on alone.
        if !operands.iter().any(|operand| matches!(operand.value, Value::List(_) | Value::Map(_))) {
            stamp(result, flow);
        }
        flow
    }

    /// Gives each key under the parsed `value` a node, since entries may travel on alone.
    fn label_parts(&mut self, value: &Value, node: Flow) {
        match value {
            Value::Map(map) => {
                for (key, entry) in map.entries_mut().iter_mut() {
                    entry.flow = self.node(Kind::Part(Step::Key(key.clone())), [node]);
                    self.label_parts(&entry.value, entry.flow);
                }
            }
            Value::List(list) => {
                for (index, item) in list.items().iter().enumerate() {
                    if matches!(item, Value::Map(_) | Value::List(_)) {
                        let item_node = self.node(Kind::Part(Step::Index(index)), [node]);
                        self.label_parts(item, item_node);
                    }
                }
            }
            _ => {}
        }
    }

    /// The flow of what is at `keys` in `holder`, and whether anything is.
    fn follow(&mut self, holder: &Operand, keys: &[Operand]) -> (Flow, bool) {
        let mut value = Some(holder.value.clone());
        let mut flow = holder.flow;
        for key in keys {
            value = match (value, &key.value) {
                (Some(Value::Map(map)), Value::Str(key)) => {
                    flow = self.entry(&map, flow, key);
                    map.get(key)
                }
                (Some(Value::List(list)), Value::Int(index, _)) => list.get(*index as usize),
                _ => None,
            };
        }
        (self.mix([flow].into_iter().chain(flows(keys))), value.is_some())
    }
}

fn stamp(value: &Value, flow: Flow) {
    match value {
        Value::List(list) => list.items().iter().for_each(|item| stamp(item, flow)),
        Value::Map(map) => map.entries_mut().values_mut().for_each(|entry| {
            entry.flow = flow;
            stamp(&entry.value, flow);
        }),
        _ => {}
    }
}
