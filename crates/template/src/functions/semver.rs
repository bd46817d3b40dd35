//! `semver`, `semverCompare` and the methods of a version.

use std::cmp::Ordering;
use std::rc::Rc;

use chartroom_value::{Field, IntType, Object, Str, Value};

use super::{Library, Named};
use crate::failure::Result;
use crate::semver::{Constraint, Version, check_metadata, check_prerelease};
use crate::{Context, Failure};

pub(super) fn register(library: &mut Library) {
    library.add("semver VERSION", "The version, with parts such as `.Major`, `.Minor` and `.Patch`.", semver);
    library.add("semverCompare CONSTRAINT VERSION", "Whether the version meets the constraint.", semver_compare);
    register_shared_methods::<true>(library);
    register_shared_methods::<false>(library);

    let ty = Pointer::TYPE_NAME;
    library.method(ty, "Original", |this: Rc<Pointer>| this.original.clone());
    library.method(ty, "Compare", |this: Rc<Pointer>, other: Rc<Pointer>| this.version.cmp(&other.version) as i64);
    for (name, holds) in [
        ("Equal", Ordering::is_eq as fn(Ordering) -> bool),
        ("LessThan", Ordering::is_lt),
        ("LessThanEqual", Ordering::is_le),
        ("GreaterThan", Ordering::is_gt),
        ("GreaterThanEqual", Ordering::is_ge),
    ] {
        library.method(ty, name, move |this: Rc<Pointer>, other: Rc<Pointer>| holds(this.version.cmp(&other.version)));
    }
}

fn register_shared_methods<const POINTER: bool>(library: &mut Library) {
    let ty = Semver::<POINTER>::TYPE_NAME;
    for (index, (getter, increment)) in
        [("Major", "IncMajor"), ("Minor", "IncMinor"), ("Patch", "IncPatch")].into_iter().enumerate()
    {
        library.method(ty, getter, move |this: Rc<Semver<POINTER>>| unsigned(this.version.numbers()[index]));
        library.method(ty, increment, move |context: &mut Context<'_>, this: Rc<Semver<POINTER>>| {
            this.increment(context, index)
        });
    }
    library.method(ty, "Prerelease", |this: Rc<Semver<POINTER>>| this.version.prerelease.clone());
    library.method(ty, "Metadata", |this: Rc<Semver<POINTER>>| this.version.metadata.clone());
    for name in ["String", "Value"] {
        library.method(ty, name, |this: Rc<Semver<POINTER>>| this.version.to_string());
    }
    for (name, quote) in [("MarshalText", ""), ("MarshalJSON", "\"")] {
        library.method(ty, name, move |this: Rc<Semver<POINTER>>| {
            Value::Bytes(format!("{quote}{}{quote}", this.version).into())
        });
    }
    library.method(ty, "SetPrerelease", |this: Rc<Semver<POINTER>>, text: Str| -> Result<Value> {
        Ok(this.successor(Version { prerelease: checked(&text, check_prerelease)?, ..this.version.clone() }))
    });
    library.method(ty, "SetMetadata", |this: Rc<Semver<POINTER>>, text: Str| -> Result<Value> {
        Ok(this.successor(Version { metadata: checked(&text, check_metadata)?, ..this.version.clone() }))
    });
}

fn semver(context: &mut Context<'_>, text: Str) -> Result<Value> {
    let version = Version::parse_as(context.helm, &text.lossy()).map_err(Failure::Message)?;
    Ok(Value::object(Pointer::new(version, text)))
}

fn semver_compare(context: &mut Context<'_>, constraint: Str, version: Str) -> Result<bool> {
    let constraint = Constraint::parse_as(context.helm, &constraint.lossy()).map_err(Failure::Message)?;
    Ok(constraint.matches(&Version::parse_as(context.helm, &version.lossy()).map_err(Failure::Message)?))
}

fn unsigned(number: u64) -> Value {
    Value::Int(number as i64, IntType::Uint64)
}

fn checked(text: &Str, check: fn(&str) -> Result<(), &'static str>) -> Result<String> {
    let text = text.lossy();
    if !text.is_empty() {
        check(&text).map_err(Failure::new)?;
    }
    Ok(text.into())
}

/// `semver` gives a pointer. The methods that change a version give a plain struct, which has fewer methods.
#[derive(Debug)]
struct Semver<const POINTER: bool> {
    version: Version,
    original: Str,
    fields: [Field; 6],
}

type Pointer = Semver<true>;

impl<const POINTER: bool> Semver<POINTER> {
    fn new(version: Version, original: Str) -> Self {
        let fields = [
            Field::new("major", unsigned(version.major)),
            Field::new("minor", unsigned(version.minor)),
            Field::new("patch", unsigned(version.patch)),
            Field::new("pre", version.prerelease.as_str()),
            Field::new("metadata", version.metadata.as_str()),
            Field::new("original", original.clone()),
        ];
        Self { version, original, fields }
    }

    fn successor(&self, version: Version) -> Value {
        let original = format!("{}{version}", if self.original.starts_with(b"v") { "v" } else { "" });
        Value::object(Semver::<false>::new(version, original.into()))
    }

    /// The next patch after a prerelease is its release.
    fn increment(&self, context: &Context<'_>, index: usize) -> Result<Value> {
        let mut numbers = self.version.numbers();
        let step = u64::from(index < 2 || self.version.prerelease.is_empty());
        let (next, overflowed) = numbers[index].overflowing_add(step);
        if overflowed && context.helm.has_strict_semver() {
            return Err(Failure::new(format!("{} version increment would overflow uint64", self.fields[index].name)));
        }
        numbers[index..].fill(0);
        numbers[index] = next;
        let [major, minor, patch] = numbers;
        Ok(self.successor(Version { major, minor, patch, ..Version::default() }))
    }
}

impl<const POINTER: bool> Named for Semver<POINTER> {
    const TYPE_NAME: &'static str = if POINTER { "*semver.Version" } else { "semver.Version" };
}

impl<const POINTER: bool> Object for Semver<POINTER> {
    fn type_name(&self) -> &'static str {
        Self::TYPE_NAME
    }

    fn fields(&self) -> &[Field] {
        &self.fields
    }

    fn text(&self) -> Option<Str> {
        Some(self.version.to_string().into())
    }

    fn marshal(&self) -> Option<Value> {
        self.text().map(Value::Str)
    }
}
