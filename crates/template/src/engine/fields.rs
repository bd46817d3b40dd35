//! `.name` on maps and structs, and the methods that hide such fields.

use chartroom_value::{MapType, Value};

use super::Engine;
use super::report::Fault;
use crate::operand::field;
use crate::syntax::{Call, Site};
use crate::{Failure, Function, Library, Template};

const NO_ARGUMENTS: Call = Call { first: 0, count: 0, piped: false };

pub(super) fn method(receiver: &Value, name: &[u8]) -> Option<&'static Function> {
    let plain_map = receiver.as_map().is_some_and(|map| map.ty() == MapType::Any);
    if plain_map || !name.first().is_some_and(u8::is_ascii_uppercase) {
        return None;
    }
    Library::get().find_method(receiver.type_name(), name)
}

impl Engine<'_> {
    #[inline]
    pub(super) fn take_field(&mut self, template: &Template, name: &[u8], site: Site) -> Result<(), Fault> {
        if let Some(method) = method(&self.top().value, name) {
            return self.invoke(template, method, NO_ARGUMENTS, Some(name), site);
        }
        let receiver = self.pop();
        let mut found = field(&receiver, name).map_err(|failure| Fault::of_field(site, failure, &receiver))?;
        if self.refuses_missing_keys && receiver.value.as_map().is_some_and(|map| !map.contains(name)) {
            let message = format!("map has no entry for key \"{}\"", String::from_utf8_lossy(name));
            return Err(Fault::at(site, Failure::new(message)));
        }
        if let (Some(recorder), Value::Map(map)) = (&mut self.recorder, &receiver.value) {
            found.flow = recorder.entry(map, receiver.flow, name);
        }
        self.stack.push(found);
        Ok(())
    }

    pub(super) fn call_method(
        &mut self,
        template: &Template,
        name: &[u8],
        call: Call,
        site: Site,
    ) -> Result<(), Fault> {
        let base = self.stack.len() - call.count as usize - 1;
        if call.piped {
            self.stack.swap(base, base + 1);
        }
        if let Some(method) = method(&self.stack[base].value, name) {
            return self.invoke(template, method, call, Some(name), site);
        }
        self.stack.truncate(base + 1);
        let receiver = &self.stack[base];
        field(receiver, name).map_err(|failure| Fault::of_field(site, failure, receiver))?;
        let complaint = match receiver.value {
            Value::Nil => return Ok(()),
            Value::Map(_) => "is not a method but has arguments",
            _ => "has arguments but cannot be invoked as function",
        };
        Err(Fault::at(site, Failure::new(format!("{} {complaint}", String::from_utf8_lossy(name)))))
    }
}
