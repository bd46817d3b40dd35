//! The chart's files, as a tree or, while the user looks for one, as a list.

use std::collections::BTreeSet;

use chartroom_model::Files;
use chartroom_protocol::{Location, Source};
use yew::prelude::*;

use super::controls::{Empty, IconButton, arrow_keys, tab_stop, typed, use_kept_in_view};
use super::icon::Icon;
use super::name_form::{FileActions, NameForm};
use super::source_editor::is_at_fault;
use crate::bridge;
use crate::state::{Pane, ViewAction, WorkAction};
use crate::store::use_store;

/// A folder's path ends with a slash.
#[derive(Debug, PartialEq)]
struct Row<'a> {
    path: &'a str,
    name: &'a str,
    depth: usize,
}

/// The folders that lead to `path`, outermost first.
fn folders(path: &str) -> impl Iterator<Item = &str> {
    path.match_indices('/').map(|(slash, _)| &path[..=slash])
}

/// Adds a folder's own files, and then its folders, with the content of those that are open.
fn add_rows<'a>(rows: &mut Vec<Row<'a>>, paths: &[&'a str], folder: &str, open: &BTreeSet<String>) {
    let depth = folders(folder).count();
    let inner = |path: &'a str| folders(path).nth(depth);
    let own = paths.iter().filter(|path| inner(path).is_none());
    rows.extend(own.map(|path| Row { path, name: &path[folder.len()..], depth }));
    for group in paths.chunk_by(|one, next| inner(one) == inner(next)) {
        if let Some(path) = inner(group[0]) {
            rows.push(Row { path, name: &path[folder.len()..path.len() - 1], depth });
            if open.contains(path) {
                add_rows(rows, group, path, open);
            }
        }
    }
}

fn rows<'a>(files: &'a Files, open: &BTreeSet<String>, filter: &str) -> Vec<Row<'a>> {
    let paths = files.keys().map(String::as_str);
    if filter.is_empty() {
        let mut rows = Vec::new();
        add_rows(&mut rows, &paths.collect::<Vec<_>>(), "", open);
        return rows;
    }
    let filter = filter.to_lowercase();
    let found = paths.filter(|path| path.to_lowercase().contains(&filter));
    found.map(|path| Row { path, name: path.rsplit('/').next().unwrap_or(path), depth: 0 }).collect()
}

#[component]
pub fn FileTree() -> Html {
    let store = use_store();
    let shown = &store.work.shown_file;
    let open = use_state_eq(|| BTreeSet::from(["templates/".to_owned()]));
    let filter = use_state(String::new);
    let creating = use_state(|| false);
    // The folder that was last clicked, unless a file was since.
    let folder = use_state_eq(|| None::<String>);
    let opened = open.clone();
    use_effect_with(shown.clone(), move |shown| {
        opened.set(opened.iter().cloned().chain(folders(shown).map(str::to_owned)).collect());
    });

    let rows = rows(&store.work.files, &open, filter.trim());
    let current = rows.iter().position(|row| row.path == shown);
    let tree = use_kept_in_view((shown.clone(), current.is_some()));
    let items = rows.iter().enumerate().map(|(index, &Row { path, name, depth })| {
        let source = Source::Chart(path.to_owned());
        let expanded = path.ends_with('/').then(|| open.contains(path));
        let icon = expanded.map_or(Icon::FILE, |expanded| if expanded { Icon::DOWN } else { Icon::RIGHT });
        let class = classes!("name", is_at_fault(&store, &source).then_some("at-fault"));
        let choose = folder.setter();
        let onclick = if expanded.is_some() {
            let open = open.clone();
            let toggled = BTreeSet::from([path.to_owned()]);
            Callback::from(move |_| {
                open.set(&*open ^ &toggled);
                choose.set(toggled.first().cloned());
            })
        } else {
            store.starts(move |store, _| {
                choose.set(None);
                store.send(WorkAction::Show(source.clone()));
                store.send(ViewAction::ShowPane(Pane::Chart));
            })
        };
        html! {
            <button
                key={path} role="treeitem" title={path.to_owned()} style={format!("--depth: {depth}")} {onclick}
                aria-level={(depth + 1).to_string()} aria-expanded={expanded.map(|expanded| expanded.to_string())}
                aria-selected={(path == shown).to_string()} tabindex={tab_stop(index == current.unwrap_or(0))}
            >
                {icon.draw()}
                <span {class}>{name}</span>
                if !filter.trim().is_empty() {
                    <span class="folder">{folders(path).last()}</span>
                }
            </button>
        }
    });

    let start = creating.setter();
    let stop = creating.setter();
    let filtered = filter.setter();
    let wanted = (*filter).clone();
    let create = store.starts(|store, path: String| {
        store.send(WorkAction::CreateFile(path.clone()));
        store.send(ViewAction::Jump(Location { source: Source::Chart(path), line: None }));
    });
    html! {
        <>
            <div class="bar">
                <input
                    type="search" aria-label="Find a file" placeholder="Find a file" spellcheck="false"
                    oninput={move |event| filtered.set(typed(&event))}
                />
                <IconButton icon={Icon::ADD} label="New file" onclick={move |_| start.set(true)} />
                if *creating {
                    <NameForm
                        label="Path of the new file" initial={folders(shown).last().unwrap_or("templates/").to_owned()}
                        file={Source::Chart(String::new())} on_name={create} on_close={move |()| stop.set(false)}
                    />
                }
            </div>
            if !filter.trim().is_empty() {
                <div class="bar">
                    <button class="link" style="margin: 0 auto" onclick={move |_| bridge::search_files(wanted.trim())}>
                        {"Search inside files"}
                    </button>
                </div>
            }
            if rows.is_empty() {
                <Empty title="No file matches" />
            } else {
                <div class="list" role="tree" aria-label="Files" ref={tree} onkeydown={arrow_keys()}>{for items}</div>
            }
            if let Some(path) = folder.as_ref().filter(|path| rows.iter().any(|row| row.path == *path)) {
                <div class="bar folder-bar">
                    <h3 title={path.clone()}>{path}</h3>
                    <span class="spacer" />
                    <FileActions file={Source::Chart(path.clone())} name={path.clone()} />
                </div>
            }
        </>
    }
}
