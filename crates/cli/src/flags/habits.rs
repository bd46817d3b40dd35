//! How Helm reads a command line.

use std::env;

use clap::builder::BoolishValueParser;
use clap::{Arg, ArgAction, ArgMatches, Args, Command, Error, FromArgMatches};

/// Gives every flag the habits of Helm's: the last of a repeated flag wins, a switch takes `=false`, and a value
/// may start with a dash.
pub fn like_helm(command: Command) -> Command {
    let loosen = |arg: Arg| match arg.get_action() {
        ArgAction::SetTrue => {
            let arg = arg.num_args(0..=1).require_equals(true).value_name("BOOL");
            arg.value_parser(BoolishValueParser::new()).hide_possible_values(true).hide_default_value(true)
        }
        _ if arg.is_positional()
            || arg.get_num_args().is_some_and(|count| count.min_values() == 0)
            || arg.is_require_equals_set() =>
        {
            arg
        }
        _ => arg.allow_hyphen_values(true),
    };
    command.args_override_self(true).mut_args(loosen).mut_subcommands(like_helm)
}

/// The default of a switch that has a variable. To Helm, one that is empty or makes no sense is not set.
pub fn switch_in(variable: &str) -> &'static str {
    let is_on = env::var(variable).is_ok_and(|text| matches!(&*text, "1" | "t" | "T" | "true" | "True" | "TRUE"));
    if is_on { "true" } else { "false" }
}

/// A command's flags, declared only once it is chosen. Declaring those of all takes longer than a small render.
pub struct Deferred<T>(pub T);

impl<T: Args> Args for Deferred<T> {
    fn augment_args(command: Command) -> Command {
        // The comments on groups of flags would replace the command's own summary.
        let summary = command.get_about().cloned().unwrap_or_default();
        like_helm(T::augment_args(command)).about(summary).long_about(None)
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl<T: FromArgMatches> FromArgMatches for Deferred<T> {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, Error> {
        T::from_arg_matches(matches).map(Self)
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), Error> {
        self.0.update_from_arg_matches(matches)
    }
}
