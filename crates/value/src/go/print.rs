//! Values as `fmt` prints them.

use super::duration;
use super::spec::Spec;
use crate::{Field, IntType, Object, Str, Value};

/// Stands for every address. Go's differ from run to run.
const ADDRESS: i128 = 0xc0_0001_0000;

/// The months, with spaces between.
pub const MONTHS: &str = "January February March April May June July August September October November December";
/// The days of the week, with spaces between.
pub const WEEKDAYS: &str = "Sunday Monday Tuesday Wednesday Thursday Friday Saturday";

/// Appends a value as `%v` prints it.
pub fn write(out: &mut Vec<u8>, value: &Value) {
    match value {
        Value::Str(text) => out.extend_from_slice(text),
        _ => Printer::new(out, Spec::default(), usize::MAX).argument(value, 'v'),
    }
}

/// A value as `%v` prints it.
pub fn display(value: &Value) -> Str {
    value.as_str().cloned().unwrap_or_else(|| sprint(std::slice::from_ref(value)).into())
}

/// `fmt.Sprint`, which puts a space between two values when neither is a string.
pub fn sprint(values: &[Value]) -> Vec<u8> {
    write_spaced(values, |left, right| left.as_str().is_none() && right.as_str().is_none())
}

/// `fmt.Sprintln`
pub fn sprintln(values: &[Value]) -> Vec<u8> {
    let mut out = write_spaced(values, |_, _| true);
    out.push(b'\n');
    out
}

fn write_spaced(values: &[Value], is_spaced: fn(&Value, &Value) -> bool) -> Vec<u8> {
    let mut out = Vec::new();
    for (index, value) in values.iter().enumerate() {
        if index > 0 && is_spaced(&values[index - 1], value) {
            out.push(b' ');
        }
        write(&mut out, value);
    }
    out
}

/// What the value's `String` method returns, if it has one.
pub fn stringer(value: &Value) -> Option<Str> {
    let name = |names: &str, index: i64| names.split(' ').nth(index.try_into().ok()?).map(Str::from);
    match *value {
        Value::Int(nanoseconds, IntType::Duration) => Some(duration::format(nanoseconds).into()),
        Value::Int(month, IntType::Month) => name(MONTHS, month.wrapping_sub(1)),
        Value::Int(day, IntType::Weekday) => name(WEEKDAYS, day),
        Value::Object(ref object) => object.text(),
        _ => None,
    }
}

/// Applies one directive to a value and to everything in it.
pub(super) struct Printer<'a> {
    out: &'a mut Vec<u8>,
    spec: Spec,
    /// Lists and maps are cut short once `out` is longer than this.
    limit: usize,
    /// Off in the report of a bad verb, and under an unexported field.
    use_stringers: bool,
}

impl<'a> Printer<'a> {
    pub fn new(out: &'a mut Vec<u8>, spec: Spec, limit: usize) -> Self {
        Self { out, spec, limit, use_stringers: true }
    }

    pub fn argument(&mut self, value: &Value, verb: char) {
        match (value, verb) {
            (Value::Nil, 'v' | 'T') => self.spec.pad(self.out, b"<nil>"),
            (_, 'T') => self.spec.string(self.out, value.type_name().as_bytes(), 's'),
            (_, 'p') if matches!(value.kind(), "map" | "slice" | "ptr") => self.address(value, verb),
            (Value::Bytes(_), _) => self.value(value, verb, true),
            (Value::Nil, _) | (_, 'p' | 'w') => self.bad_verb(value, verb),
            _ => self.value(value, verb, true),
        }
    }

    /// Writes `type=value`, as Go's complaints name a value.
    pub fn typed(&mut self, value: &Value) {
        self.push(value.type_name());
        if !value.is_nil() {
            self.push("=");
            self.argument(value, 'v');
        }
    }

    fn push(&mut self, text: &str) {
        self.out.extend_from_slice(text.as_bytes());
    }

    fn without_stringers(&mut self) -> Printer<'_> {
        Printer { use_stringers: false, ..Printer::new(self.out, self.spec, self.limit) }
    }

    fn bad_verb(&mut self, value: &Value, verb: char) {
        self.push(&format!("%!{verb}("));
        self.without_stringers().typed(value);
        self.push(")");
    }

    fn value(&mut self, value: &Value, verb: char, outermost: bool) {
        let spec = self.spec;
        let takes_string = matches!(verb, 'v' | 's' | 'q' | 'x' | 'X');
        let takes_float = matches!(verb, 'v' | 'b' | 'e' | 'E' | 'f' | 'F' | 'g' | 'G' | 'x' | 'X');
        if takes_string
            && self.use_stringers
            && !spec.go_syntax
            && let Some(text) = stringer(value)
        {
            return spec.string(self.out, &text, verb);
        }
        match value {
            Value::Nil => self.push(if spec.go_syntax { "interface {}(nil)" } else { "<nil>" }),
            Value::Bool(flag) if matches!(verb, 'v' | 't') => {
                spec.pad(self.out, if *flag { b"true" } else { b"false" })
            }
            Value::Int(bits, ty) => match verb {
                'v' if spec.go_syntax && ty.kind().starts_with('u') => {
                    Spec { sharp: true, ..spec }.integer(self.out, ty.widen(*bits), 'x');
                }
                'v' | 'd' | 'b' | 'o' | 'O' | 'x' | 'X' => spec.integer(self.out, ty.widen(*bits), verb),
                'c' | 'q' | 'U' => spec.rune(self.out, *bits as u64, verb),
                _ => self.bad_verb(value, verb),
            },
            Value::Float(number) if takes_float => spec.float(self.out, *number, verb),
            Value::Complex(real, imaginary) if takes_float => {
                self.push("(");
                spec.float(self.out, *real, verb);
                Spec { plus: true, ..spec }.float(self.out, *imaginary, verb);
                self.push("i)");
            }
            Value::Str(text) if takes_string => spec.string(self.out, text, verb),
            Value::Bytes(bytes) if takes_string && verb != 'v' => spec.string(self.out, bytes, verb),
            Value::Bytes(bytes) => {
                let type_name = if outermost { "[]byte" } else { value.type_name() };
                self.sequence(type_name, ["[", "]"], bytes.iter(), |printer, &byte| {
                    printer.value(&Value::Int(byte.into(), IntType::Uint8), verb, false);
                });
            }
            Value::List(list) if spec.go_syntax && list.is_nil() => self.push(&format!("{}(nil)", value.type_name())),
            Value::Map(map) if spec.go_syntax && map.is_nil() => self.push(&format!("{}(nil)", value.type_name())),
            Value::List(list) => self.sequence(value.type_name(), ["[", "]"], list.items().iter(), |printer, item| {
                printer.value(item, verb, false);
            }),
            Value::Map(map) => {
                self.sequence(value.type_name(), ["map[", "]"], map.entries().iter(), |printer, (key, entry)| {
                    printer.value(&Value::Str(key.clone()), verb, false);
                    printer.push(":");
                    printer.value(&entry.value, verb, false);
                });
            }
            Value::Object(_) if value.kind() == "ptr" && !outermost => self.address(value, verb),
            Value::Object(object) => self.object(&**object, verb),
            _ => self.bad_verb(value, verb),
        }
    }

    fn object(&mut self, object: &dyn Object, verb: char) {
        let pointee = object.type_name().strip_prefix('*');
        if pointee.is_some() {
            self.push("&");
        }
        let type_name = pointee.unwrap_or(object.type_name());
        self.sequence(type_name, ["{", "}"], object.fields().iter(), |printer, field| printer.field(field, verb));
    }

    fn field(&mut self, field: &Field, verb: char) {
        if self.spec.field_names || self.spec.go_syntax {
            self.push(field.name);
            self.push(":");
        }
        if field.is_exported() {
            self.value(&field.value, verb, false);
        } else {
            self.without_stringers().value(&field.value, verb, false);
        }
    }

    fn address(&mut self, pointer: &Value, verb: char) {
        let spec = self.spec;
        match verb {
            'v' if spec.go_syntax => self.push(&format!("({})({ADDRESS:#x})", pointer.type_name())),
            'v' | 'p' => Spec { sharp: !spec.sharp, ..spec }.integer(self.out, ADDRESS, 'x'),
            'b' | 'o' | 'd' | 'x' | 'X' => spec.integer(self.out, ADDRESS, verb),
            _ => self.bad_verb(pointer, verb),
        }
    }

    fn sequence<T>(
        &mut self,
        type_name: &str,
        [open, close]: [&str; 2],
        items: impl Iterator<Item = T>,
        print: impl Fn(&mut Self, T),
    ) {
        let [name, open, separator, close] =
            if self.spec.go_syntax { [type_name, "{", ", ", "}"] } else { ["", open, " ", close] };
        self.push(name);
        self.push(open);
        for (index, item) in items.enumerate() {
            if self.out.len() > self.limit {
                return;
            }
            if index > 0 {
                self.push(separator);
            }
            print(self, item);
        }
        self.push(close);
    }
}
