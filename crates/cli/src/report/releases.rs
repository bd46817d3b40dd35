//! Releases, printed as Helm prints them.

use anyhow::{Result, anyhow};
use chartroom_chart::split_documents;
use chartroom_release::Release;
use chartroom_review::Record;
use chartroom_template::{Timestamp, format_time};
use chartroom_value::{HelmVersion, Value, yaml};
use clap::ValueEnum;
use jiff::fmt::temporal::Pieces;
use jiff::tz::{Offset, TimeZone};
use serde::Serialize;

use super::output;

/// Go's `time.ANSIC`.
pub const ANSIC: &str = "Mon Jan _2 15:04:05 2006";

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Format {
    Table,
    Json,
    Yaml,
}

impl Format {
    pub fn print(self, data: &impl Serialize, table: impl FnOnce() -> Result<String>) -> Result<()> {
        let text = match self {
            Self::Table => table()?,
            Self::Yaml => as_yaml(data)?,
            Self::Json => {
                serde_json::to_string(data)?.replace('<', "\\u003c").replace('>', "\\u003e").replace('&', "\\u0026")
                    + "\n"
            }
        };
        output(text.as_bytes())
    }
}

pub fn as_yaml(data: &impl Serialize) -> Result<String> {
    let text = yaml::to_yaml(&Value::from(&serde_json::to_value(data)?)).map_err(|error| anyhow!("{error}"))?;
    let text = String::from_utf8(text)?;
    Ok(format!("{}\n", text.strip_suffix('\n').unwrap_or(&text)))
}

/// What Helm prints after an install or an upgrade.
pub struct Summary<'a> {
    pub release: &'a Release,
    pub helm: HelmVersion,
    pub is_verbose: bool,
    pub hides_notes: bool,
}

impl Summary<'_> {
    pub fn text(&self) -> Result<String> {
        let Release { name, namespace, info, version, hooks, manifest, config, .. } = self.release;
        let mut text = format!("NAME: {name}\n");
        text.extend(time(&info.last_deployed, ANSIC).map(|time| format!("LAST DEPLOYED: {time}\n")));
        text += &format!("NAMESPACE: {namespace}\nSTATUS: {}\nREVISION: {version}\n", info.status);
        if self.helm.prints_description() {
            text += &format!("DESCRIPTION: {}\n", info.description);
        }
        if !hooks.iter().any(|hook| hook.events.iter().any(|event| event == "test")) {
            text += "TEST SUITE: None\n";
        }
        if self.is_verbose {
            let computed = as_yaml(&Record::from(self.release).values.computed(self.helm))?;
            text += &format!("USER-SUPPLIED VALUES:\n{}\nCOMPUTED VALUES:\n{computed}\n", as_yaml(config)?);
        }
        if self.is_verbose || info.description.eq_ignore_ascii_case("Dry run complete") {
            text += &format!("HOOKS:\n{}MANIFEST:\n{manifest}\n", self::hooks(self.release));
        }
        if !self.hides_notes && !info.notes.is_empty() {
            text += &format!("NOTES:\n{}\n", info.notes.trim());
        }
        Ok(text)
    }
}

pub fn hooks(release: &Release) -> String {
    release.hooks.iter().map(|hook| format!("---\n# Source: {}\n{}\n", hook.path, hook.manifest)).collect()
}

/// A manifest as `--hide-secret` leaves it.
pub fn without_secrets(manifest: &str, helm: HelmVersion) -> String {
    let mut text = manifest.to_owned();
    for range in split_documents(manifest.as_bytes(), helm).into_iter().rev() {
        let document = &manifest[range.clone()];
        if yaml::head(document.as_bytes()).is_ok_and(|head| head.kind == "Secret" && head.api_version == "v1") {
            let source = document.lines().next().unwrap_or_default();
            let end = manifest.len() - manifest[range.end..].trim_start().len();
            text.replace_range(
                range.start..end,
                &format!("{source}\n# HIDDEN: The Secret output has been suppressed\n"),
            );
        }
    }
    text
}

/// As `shop-1.2.0`.
pub fn chart_label(release: &Release) -> String {
    format!("{}-{}", release.chart.field("name"), release.chart.field("version"))
}

/// A record's time in one of Go's layouts. As in Go, its zone has a name only if it could be the local one.
pub fn time(recorded: &Option<String>, layout: &str) -> Option<String> {
    let recorded = recorded.as_deref()?;
    let moment = recorded.parse::<jiff::Timestamp>().ok()?;
    let offset = Pieces::parse(recorded).ok()?.to_numeric_offset();
    let zone = TimeZone::system();
    let offset = offset.unwrap_or(Offset::UTC);
    let local = zone.to_offset_info(moment);
    let name = match recorded.ends_with('Z') {
        true => "UTC",
        false => Some(local.abbreviation()).filter(|_| local.offset() == offset).unwrap_or_default(),
    };
    let moment = Timestamp { seconds: moment.as_second(), nanoseconds: moment.subsec_nanosecond().unsigned_abs() };
    Some(format_time(moment, name, offset.seconds().into(), layout))
}

/// Helm's tables pad every cell, put tabs between them, and give a cell as many lines as it has.
pub fn table<const N: usize>(rows: &[[String; N]]) -> String {
    let width =
        |column: usize| rows.iter().flat_map(|row| row[column].split('\n')).map(|line| line.chars().count()).max();
    let widths: [_; N] = std::array::from_fn(|column| width(column).unwrap_or(0));
    let mut text = String::new();
    for row in rows {
        for line in 0..row.iter().map(|cell| cell.split('\n').count()).max().unwrap_or(0) {
            let pad = |(cell, width): (&String, usize)| {
                let part = cell.split('\n').nth(line).unwrap_or_default();
                part.to_owned() + &" ".repeat(width - part.chars().count())
            };
            text += &(row.iter().zip(widths).map(pad).collect::<Vec<_>>().join("\t") + "\n");
        }
    }
    if text.is_empty() { "\n".into() } else { text }
}
