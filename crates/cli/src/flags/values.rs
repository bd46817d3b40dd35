//! Helm's value flags.

use anyhow::{Context, Result};
use chartroom_chart::{SetKind, Setting, UserValues, ValuesFile};
use chartroom_model::SourceKind;
use chartroom_review::input;
use chartroom_value::HelmVersion;
use clap::Args;

use crate::local;
use crate::report::Diagnosed;

#[derive(Args)]
#[command(next_help_heading = "Values")]
pub struct ValueFlags {
    /// A YAML file of values, or - for standard input; later files win
    #[arg(short = 'f', long = "values", value_name = "FILE", value_delimiter = ',')]
    files: Vec<String>,
    /// Set values: key1=val1,key2=val2
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
    /// Set values that stay strings
    #[arg(long, value_name = "KEY=VALUE")]
    set_string: Vec<String>,
    /// Set values from JSON
    #[arg(long, value_name = "KEY=JSON")]
    set_json: Vec<String>,
    /// Set values to the contents of files
    #[arg(long, value_name = "KEY=FILE")]
    set_file: Vec<String>,
    /// Set one string, commas and backslashes included
    #[arg(long, value_name = "KEY=VALUE")]
    set_literal: Vec<String>,
    /// Whether a file may start with the title that `helm get values` prints, which Helm would take for a key.
    #[arg(skip)]
    pub skips_titles: bool,
    /// A values file that is not on disk, and comes after those that are.
    #[arg(skip)]
    pub last_file: Option<ValuesFile>,
}

impl ValueFlags {
    pub fn files(&self) -> impl Iterator<Item = &String> {
        self.files.iter().filter(|name| !name.is_empty())
    }

    pub fn settings(&self) -> Vec<Setting> {
        let flags = [
            (SetKind::Typed, &self.set),
            (SetKind::String, &self.set_string),
            (SetKind::Json, &self.set_json),
            (SetKind::File, &self.set_file),
            (SetKind::Literal, &self.set_literal),
        ];
        flags
            .into_iter()
            .flat_map(|(kind, texts)| texts.iter().map(move |text| Setting { kind, text: text.clone() }))
            .collect()
    }

    pub fn read(&self, start: UserValues, helm: HelmVersion) -> Result<UserValues> {
        let mut files = values_files(&self.files, self.skips_titles)?;
        files.extend(self.last_file.clone());
        merge_values(start, &files, &self.settings(), helm)
    }
}

pub fn values_files(names: &[String], skips_titles: bool) -> Result<Vec<ValuesFile>> {
    let read = |name: &String| {
        let text = local::input(name)?;
        let text = if skips_titles { input::values(&text).context(name.clone())? } else { text };
        Ok(ValuesFile { name: name.clone(), text: text.into() })
    };
    names.iter().filter(|name| !name.is_empty()).map(read).collect()
}

pub fn merge_values(
    start: UserValues,
    files: &[ValuesFile],
    settings: &[Setting],
    helm: HelmVersion,
) -> Result<UserValues> {
    let read_file = &mut |name: &str| local::input(name).map_err(|error| format!("{error:#}"));
    let text_of = |name: &str| files.iter().find(|file| file.name == name).map(|file| &file.text);
    let merged = start.merge(files, settings, helm, read_file);
    Ok(merged.map_err(|error| Diagnosed::unreadable(error, SourceKind::Values, text_of))?)
}
