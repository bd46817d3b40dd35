//! How minijinja is set up: its filters and functions, and how files find each other.

use std::borrow::Cow;
use std::sync::LazyLock;

use minijinja::syntax::SyntaxConfig;
use minijinja::value::{Rest, ValueKind, ValueOrKwargs};
use minijinja::{AutoEscape, Environment, Error, Output, State, Value};

use super::errors::{self, MAX_MACRO_CALLS};
use super::nesting::{self, Checks};
use super::run::with_run;
use super::{calls, chains, values};
use crate::engine::state::Files;
use crate::syntax::ParseError;
use crate::{Library, Template};

/// The names that mean Jinja's filter after `|`, and Helm's function in a plain call.
const JINJA_FILTERS: [&str; 16] = [
    "first", "int", "join", "last", "list", "lower", "max", "min", "replace", "reverse", "round", "slice", "split",
    "title", "trim", "upper",
];

/// What minijinja counts for a macro call, and for the frame and `{% include %}` that start a run.
const MACRO_DEPTH: usize = 6;
const START_DEPTH: usize = 11;

static BASE: LazyLock<Environment<'static>> = LazyLock::new(|| {
    let mut environment = Environment::new();
    let syntax = SyntaxConfig::builder().keep_trailing_newline(true).build();
    environment.set_syntax(syntax.expect("the delimiters are the default ones"));
    environment.set_auto_escape_callback(|_| AutoEscape::None);
    // This is what makes an error name the missing key.
    environment.set_debug(true);
    environment.set_recursion_limit(START_DEPTH + MACRO_DEPTH * MAX_MACRO_CALLS as usize);
    environment.set_formatter(print);
    environment.set_path_join_callback(resolve);
    environment.set_unknown_method_callback(minijinja_contrib::pycompat::unknown_method_callback);
    environment.remove_global("debug");
    for function in Library::get().functions() {
        for &name in &function.names {
            environment.add_function(name, move |state: &State, arguments: Rest<ValueOrKwargs>| {
                calls::function(state, name, function, &arguments.into_values())
            });
            if !JINJA_FILTERS.contains(&name) {
                environment.add_filter(name, move |state: &State, arguments: Rest<ValueOrKwargs>| {
                    calls::filter(state, name, function, arguments.into_values())
                });
            }
        }
    }
    environment.add_filter("default", default);
    environment.add_filter("d", default);
    environment.add_filter("string", |value: &Value| values::text(value).map(Cow::into_owned));
    nesting::add_filters(&mut environment);
    environment
});

pub(super) fn add(files: &mut Files, name: &str, template: &Template) -> Result<(), ParseError> {
    let source = str::from_utf8(template.source())
        .map_err(|error| ParseError { offset: error.valid_up_to(), message: "the file is not UTF-8".into() })?;
    chains::check(source)?;
    let checked = Checks::of(source.as_bytes()).insert_into(source);
    of(files).add_template_owned(name.to_owned(), checked).map_err(|error| ParseError {
        offset: errors::site(&error, template).start as usize,
        message: errors::message(&error),
    })
}

pub(super) fn of(files: &mut Files) -> &mut Environment<'static> {
    let environment = files.environment.get_or_insert_with(|| Box::new(BASE.clone()));
    environment.downcast_mut().expect("only this function sets it")
}

fn print(output: &mut Output, state: &mut State, value: &Value) -> Result<(), Error> {
    let text = values::text(value)?;
    with_run(|run| {
        run.pay_for_fuel(state)?;
        Ok(run.printed(&text)?)
    })?;
    Ok(output.write_str(&text)?)
}

/// Charts write an unset value as null, `""`, `[]` or `{}`, which Jinja's own `default` would keep. Helm's would
/// lose `false` and `0`; as in Jinja, a true second argument asks for that.
fn default(value: &Value, options: Rest<Value>) -> Value {
    let is_setting = value.is_number() || value.kind() == ValueKind::Bool;
    if value.is_true() || (is_setting && !options.get(1).is_some_and(Value::is_true)) {
        return value.clone();
    }
    options.first().cloned().unwrap_or_default()
}

/// The full name of the file that `parent` calls `name`. The empty name is `parent` itself.
fn resolve<'a>(name: &'a str, parent: &'a str) -> Cow<'a, str> {
    if name.is_empty() {
        return parent.into();
    }
    // Full names are `CHART/charts/SUBCHART/templates/…`, and a chart may itself be called `templates`.
    let parts: Vec<_> = parent.split('/').collect();
    match (1..parts.len()).step_by(2).find(|&index| parts[index] == "templates") {
        Some(index) => format!("{}/{}", parts[..=index].join("/"), name.trim_start_matches("./")).into(),
        None => name.into(),
    }
}
