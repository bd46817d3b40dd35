//! The commands and links in the README and in docs/.

use std::fs;
use std::path::PathBuf;

use crate::tools::{Folder, Tool, files_under, repository};

fn pages() -> Vec<(PathBuf, String)> {
    let paths = files_under(&repository().join("docs")).into_iter().chain([repository().join("README.md")]);
    let paths = paths.filter(|path| path.extension().is_some_and(|extension| extension == "md"));
    paths.map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect()
}

/// The arguments of each `chartroom` command in a code block, up to any comment, pipe or redirection.
fn commands(page: &str) -> Vec<String> {
    let joined = page.replace("\\\n", " ");
    let lines = joined.split("```").skip(1).step_by(2).flat_map(str::lines);
    let arguments = lines.filter_map(|line| line.trim_start_matches(['$', ' ']).strip_prefix("chartroom "));
    arguments.filter_map(|arguments| arguments.split(['#', '|', '>']).next()).map(String::from).collect()
}

#[test]
fn every_command_has_only_flags_that_exist() {
    let folder = Folder::of("");
    let all: Vec<_> = pages().iter().flat_map(|(_, text)| commands(text)).collect();
    assert!(all.len() > 10);
    for command in all {
        // Arguments are read in order, so a wrong one is refused before help is reached.
        let outcome = Tool::chartroom(4).run(&folder, &format!("{command} --help"));
        assert_eq!(outcome.status, Some(0), "{command}: {}", outcome.stderr);
    }
}

#[test]
fn the_offline_commands_of_the_readme_run() {
    let folder = Folder::of("-- values.yaml --\nimage: {tag: next}\n");
    let example = repository().join("web/examples/hello");
    for path in files_under(&example) {
        for chart in ["chart", "old", "new"] {
            let name = path.strip_prefix(&example).unwrap().display();
            folder.write(&format!("{chart}/{name}"), &fs::read(&path).unwrap());
        }
    }
    let mut offline = commands(&fs::read_to_string(repository().join("README.md")).unwrap());
    offline.retain(|command| !command.starts_with("plan ") && !command.starts_with("apply "));
    assert!(!offline.is_empty());
    for command in offline {
        let outcome = Tool::chartroom(4).run(&folder, &command);
        assert_eq!(outcome.status, Some(0), "{command}: {}", outcome.stderr);
    }
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let anchor = |line: &str| {
        let title = line.strip_prefix('#')?.trim_start_matches(['#', ' ']).to_lowercase().replace(' ', "-");
        Some(title.replace(|letter: char| !letter.is_alphanumeric() && letter != '-', ""))
    };
    for (path, text) in pages() {
        let prose = text.split('`').step_by(2).collect::<String>();
        let links = prose.split("](").skip(1).filter_map(|rest| rest.split(')').next());
        for link in links.filter(|link| !link.contains("://")) {
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            let has_heading =
                || fs::read_to_string(&target).unwrap().lines().filter_map(anchor).any(|it| it == heading);
            assert!(target.exists() && (heading.is_empty() || has_heading()), "{}: {link}", path.display());
        }
    }
}
