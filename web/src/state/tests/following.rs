use std::rc::Rc;

use chartroom_protocol::Source;

use super::user::{chart, files, in_chart, in_values, served, values};
use crate::form::Served;
use crate::state::{Action, State, WorkAction, Workspace};

const VALUES: &str = "a: 1\n\n\nb: 1\n";

fn following() -> (State, Rc<Served>) {
    let served = served(chart("dev"), values("prod.yaml", VALUES));
    let mut state = State::showing(Workspace::following(&served));
    state.act(Action::Served(Ok(served.clone())));
    (state, served)
}

fn save_values(state: &mut State, text: &str) {
    state.act(Action::Served(Ok(served(chart("dev"), values("prod.yaml", text)))));
}

#[test]
fn a_change_on_disk_gives_an_idle_tab_nothing_to_save() {
    let (mut state, _) = following();
    state.write(Source::Set, "a=2");
    let saved = state.edits.clock;
    save_values(&mut state, "a: 3\n");
    assert!(state.edits.unsaved(saved, &state.work).is_empty());
}

#[test]
fn dropping_edits_drops_all_that_is_not_on_disk() {
    let (mut state, served) = following();
    state.act(WorkAction::Rename(in_values("prod.yaml"), "copy.yaml".into()));
    state.write(Source::Set, "a=2");
    state.act(WorkAction::CreateFile("templates/new.yaml".into()));
    assert_eq!(state.work.edited_here().len(), 4);
    state.act(Action::Revert(state.work.edited_here()));
    assert!(state.work.inputs == served.inputs && state.work.files == served.files);
}

#[test]
fn a_values_file_that_is_only_in_the_page_counts_as_an_edit() {
    let (mut state, _) = following();
    state.act(WorkAction::AddValues(values("shop-3.yaml", "a: 2\n")));
    assert_eq!(state.work.edited_here(), [in_values("shop-3.yaml")]);
    assert_eq!(state.work.overridden_by(state.work.only_here()[0]), Some("prod.yaml"));
}

#[test]
fn an_edit_goes_with_a_file_that_is_renamed_on_disk() {
    let (mut state, _) = following();
    state.write(in_chart("templates/a.yaml"), "mine\n");
    let with_c = |text| {
        files(&[("Chart.yaml", "dev"), ("templates/b.yaml", "b\n"), ("templates/c.yaml", text), ("values.yaml", "")])
    };
    state.act(Action::Served(Ok(served(with_c("a\n"), values("prod.yaml", VALUES)))));
    assert_eq!(state.work.files, with_c("mine\n"));
    assert!(state.work.clashes.is_empty());
}

#[test]
fn an_edit_goes_with_a_values_file_whose_path_is_spelled_anew() {
    let (mut state, _) = following();
    state.write(in_values("prod.yaml"), "mine\n");
    state.act(Action::Served(Ok(served(chart("dev"), values("./prod.yaml", VALUES)))));
    assert!(state.work.inputs.values == [values("./prod.yaml", "mine\n")]);
}

#[test]
fn a_clash_stays_until_it_is_settled() {
    let (mut state, _) = following();
    state.write(in_values("prod.yaml"), "mine\n");
    save_values(&mut state, "theirs\n");
    state.write(in_values("prod.yaml"), "mine, and more\n");
    assert_eq!(state.work.clashes, [in_values("prod.yaml")]);
    state.write(in_values("prod.yaml"), "theirs\n");
    assert!(state.work.clashes.is_empty());
}

#[test]
fn undo_leaves_what_was_saved_on_disk_since() {
    let (mut state, _) = following();
    state.write(in_values("prod.yaml"), &VALUES.replace("a: 1", "a: mine"));
    state.act(Action::Revert(state.work.edited_here()));
    save_values(&mut state, &VALUES.replace("b: 1", "b: saved"));
    state.act(Action::Undo);
    assert_eq!(*state.work.inputs.values[0].text, "a: mine\n\n\nb: saved\n");
}
