//! Opening a pasted `helm install` or `helm upgrade` line, as far as the page can reach what it names.

use std::sync::Arc;

use chartroom_model::Files;
use chartroom_protocol::{FullRequest, HelmCommand, RemoteChart};

use super::task::opening;
use super::{open, repository, uploads};
use crate::agent;
use crate::form::{Inputs, UpgradeFlags, ValuesFile};
use crate::state::{Action, Notice, Side, UpgradeAction, WorkAction, Workspace};
use crate::store::Store;

async fn chart(store: &Store, command: &HelmCommand) -> Result<Arc<Files>, String> {
    let wanted @ RemoteChart { repository, name, .. } = &command.chart;
    match () {
        () if command.is_local => Err(format!("Open {name}, or drop it here: the page cannot read your disk.")),
        () if agent::is_present() => open::through_agent(wanted).await,
        () if repository.starts_with("http") => repository::chosen_version(store, wanted).await,
        () if name.starts_with("http") => uploads::chart_at(store, name).await,
        () if name.contains("://") => Err("A browser cannot reach a registry. Drop here what helm pull saves.".into()),
        () => Err(format!("Drop {name} here, or paste the command again after its helm repo add line.")),
    }
}

/// The file for a `-f`. One that cannot be had gets a stand-in, which holds its place in the order until it is opened.
async fn values_file(place: &str, own: &[ValuesFile], remarks: &mut Vec<String>) -> ValuesFile {
    let name = Some(uploads::file_name(place)).filter(|name| uploads::is_text(name)).unwrap_or("values.yaml".into());
    let found = match own.iter().find(|file| file.name == name) {
        _ if place.contains("://") => uploads::values_at(place).await,
        Some(file) => {
            remarks.push(format!("The {name} that you had open stands for {place}."));
            Ok(file.clone())
        }
        None => Err(format!("Drop {name} here, or paste it in its tab.")),
    };
    found.unwrap_or_else(|remark| {
        remarks.push(remark);
        ValuesFile { text: format!("# Paste {name} here, or drop the file on the page.\n").into(), name }
    })
}

fn as_installed(work: &mut Workspace, chart: Option<Arc<Files>>, Inputs { values, set, settings, .. }: Inputs) {
    let clear = work.upgrade.is_example.then_some(UpgradeAction::Clear);
    let chart = chart.map(|chart| UpgradeAction::UseChart(Some(chart)));
    for action in clear.into_iter().chain(chart).chain([UpgradeAction::UseValues(values), UpgradeAction::UseSet(set)]) {
        work.apply(WorkAction::Upgrade(action));
    }
    work.inputs.settings.release_name = settings.release_name;
    work.inputs.settings.namespace = settings.namespace;
}

pub fn open(store: &Store, side: Side, line: String) {
    opening(store, "Opening the command", side, async move |store| {
        let command = store.explainer.ask::<HelmCommand>(FullRequest::ReadCommand(line).into()).await;
        let command = command.map_err(|problem| problem.message)?;
        let mut remarks = Vec::new();
        let chart = chart(store, &command).await.map_err(|remark| remarks.push(remark)).ok();
        let is_own = store.work.example.is_none();
        let mut own = if is_own { store.work.inputs.values.clone() } else { Vec::new() };
        // This gives each file a name of its own.
        let mut given = Workspace::default();
        for place in &command.values {
            let file = values_file(place, &own, &mut remarks).await;
            own.retain(|other| other.name != file.name);
            given.apply(WorkAction::AddValues(file));
        }
        remarks.extend(command.remarks);
        let inputs = Inputs { values: given.inputs.values, ..Inputs::from_spec(command.spec) };

        let mut work = store.work.clone();
        let message = "Opened the command.".into();
        if side == Side::Installed {
            as_installed(&mut work, chart, inputs);
            store.send(Action::Replace(work, message));
        } else {
            // The user's own chart may be the one that the command means, and an example is not.
            work = work.with_chart(chart.or(is_own.then(|| work.files.clone())).unwrap_or_default());
            work.take_command(inputs, UpgradeFlags::from_spec(command.flags));
            work.reviewing |= command.is_upgrade;
            store.send(Action::OpenChart(work, message));
        }
        if !remarks.is_empty() {
            store.send(Notice::error(remarks.join("\n")).offering("Undo", Action::Undo));
        }
        Ok(())
    });
}
