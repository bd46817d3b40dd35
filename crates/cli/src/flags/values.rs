//! Helm's value flags.

use anyhow::Result;
use chartroom_chart::UserValues;
use chartroom_model::{NamedFile, SetKind, Setting, SourceKind, ValuesSpec};
use chartroom_session::Failure;
use chartroom_value::HelmVersion;
use clap::Args;

use crate::local;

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
}

impl ValueFlags {
    /// The last `-f` that is a file on this machine.
    pub fn last_file(&self) -> Option<&str> {
        self.files.iter().map(String::as_str).rfind(|name| std::path::Path::new(name).is_file())
    }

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

    /// Reads every file that the flags name, each once, since it may be a pipe.
    pub fn spec(&self, helm: HelmVersion) -> Result<ValuesSpec> {
        values_spec(read_files(&self.files)?, self.settings(), helm)
    }
}

/// Adds the files that the `--set-file` settings name.
pub fn values_spec(files: Vec<NamedFile>, settings: Vec<Setting>, helm: HelmVersion) -> Result<ValuesSpec> {
    // Only Helm's own parser can tell which files a `--set-file` names.
    let naming: Vec<_> = settings.iter().filter(|setting| setting.kind == SetKind::File).cloned().collect();
    let mut set_files = Vec::<NamedFile>::new();
    UserValues::default()
        .merge(&[], &naming, helm, &mut |name| {
            if set_files.iter().all(|file| file.name != name) {
                set_files.push(read_file(name).map_err(|error| format!("{error:#}"))?);
            }
            Ok(Vec::new())
        })
        .map_err(|error| Failure::unreadable(error, SourceKind::Set, None).explain(false))?;
    Ok(ValuesSpec { files, settings, set_files })
}

pub fn read_files(names: &[String]) -> Result<Vec<NamedFile>> {
    names.iter().filter(|name| !name.is_empty()).map(|name| read_file(name)).collect()
}

fn read_file(name: &str) -> Result<NamedFile> {
    Ok(NamedFile { name: name.into(), content: local::input(name)?.into() })
}
