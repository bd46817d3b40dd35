//! The table of functions and methods, which also documents them for the editor.

use chartroom_value::Value;
use rustc_hash::FxHashMap;

use super::Role;
use super::adapter::{Callable, Param};
use crate::Context;
use crate::failure::Result;

type Body = dyn Fn(&mut Context<'_>, &mut [Value]) -> Result<Value> + Send + Sync;

/// A function, or a method with its receiver as the first parameter.
pub struct Function {
    /// The name, then its parameters in capitals: `trimSuffix SUFFIX TEXT`.
    pub usage: &'static str,
    /// One sentence on what it gives.
    pub summary: &'static str,
    /// The name, then any others that it goes by.
    pub names: Vec<&'static str>,
    pub(crate) params: &'static [Param],
    /// Whether the last parameter repeats.
    pub(crate) variadic: bool,
    pub(crate) unstable: bool,
    pub(crate) role: Role,
    pub(crate) body: Box<Body>,
}

impl Function {
    fn new<S, F: Callable<S>>(usage: &'static str, summary: &'static str, function: F) -> Self {
        let body: Box<Body> = Box::new(move |context, arguments| function.call(context, arguments));
        Self::from_parts(usage, summary, F::PARAMS, F::VARIADIC, body)
    }

    fn from_parts(
        usage: &'static str,
        summary: &'static str,
        params: &'static [Param],
        variadic: bool,
        body: Box<Body>,
    ) -> Self {
        let name = usage.split_once(' ').map_or(usage, |(name, _)| name);
        Self { usage, summary, names: vec![name], params, variadic, unstable: false, role: Role::Compute, body }
    }

    /// Gives the function another name, such as its `must` form where the two behave alike.
    pub(crate) fn alias(&mut self, name: &'static str) -> &mut Self {
        self.names.push(name);
        self
    }

    /// Says that the function does something other than compute from all of its arguments.
    pub(crate) fn role(&mut self, role: Role) -> &mut Self {
        self.role = role;
        self
    }

    /// Marks a result that depends on randomness or the clock.
    pub(crate) fn unstable(&mut self) -> &mut Self {
        self.unstable = true;
        self
    }
}

impl std::fmt::Debug for Function {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.usage)
    }
}

/// Everything that templates can call.
#[derive(Default)]
pub struct Library {
    functions: Vec<Function>,
    by_name: FxHashMap<&'static [u8], usize>,
    methods: FxHashMap<&'static str, Vec<Function>>,
}

impl Library {
    /// The library that `register` fills.
    pub(super) fn of(register: fn(&mut Self)) -> Self {
        let mut library = Self::default();
        register(&mut library);
        for (index, function) in library.functions.iter().enumerate() {
            library.by_name.extend(function.names.iter().map(|name| (name.as_bytes(), index)));
        }
        library
    }

    /// The functions that another program adds to Sprig's, by their `names`. The host runs them.
    pub fn of_host(names: &'static str) -> Self {
        let mut library = Self::default();
        for (index, name) in names.split_whitespace().enumerate() {
            let call = move |context: &mut Context<'_>, arguments: super::Rest<Value>| {
                context.host.call(name, &arguments.0).map_err(crate::Failure::new)
            };
            library.add(name, "", call);
            library.by_name.insert(name.as_bytes(), index);
        }
        library
    }

    /// All the functions.
    pub fn functions(&self) -> &[Function] {
        &self.functions
    }

    /// The function that goes by `name`.
    pub fn function(&self, name: &[u8]) -> Option<&Function> {
        self.by_name.get(name).map(|&index| &self.functions[index])
    }

    /// The method `name` of the Go type `type_name`.
    pub(crate) fn find_method(&self, type_name: &str, name: &[u8]) -> Option<&Function> {
        self.methods.get(type_name)?.iter().find(|method| method.names[0].as_bytes() == name)
    }

    /// Adds a function. Before it runs, the evaluator checks the arguments' types and weighs them; afterwards it
    /// pays for the result.
    pub(crate) fn add<S>(
        &mut self,
        usage: &'static str,
        summary: &'static str,
        function: impl Callable<S>,
    ) -> &mut Function {
        self.functions.push_mut(Function::new(usage, summary, function))
    }

    /// Adds a method of the Go type `type_name`. The function takes the receiver first.
    pub(crate) fn method<S>(
        &mut self,
        type_name: &'static str,
        name: &'static str,
        function: impl Callable<S>,
    ) -> &mut Function {
        self.methods.entry(type_name).or_default().push_mut(Function::new(name, "", function))
    }
}
