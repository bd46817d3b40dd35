use chartroom_protocol::{PastText, Source};

use super::user::{chart, example, in_chart, in_values, values};
use crate::state::{
    Action, ClusterAction, DiscussionAction, Notice, Side, State, Task, UpgradeAction, ViewAction, WorkAction,
};

#[test]
fn what_was_typed_into_an_example_goes_with_the_next_chart_and_the_rest_does_not() {
    let mut state = State::showing(example());
    state.write(Source::Set, "a=1");
    state.open_chart("next");
    assert!(state.work.inputs.values == [values("my-values.yaml", "")] && state.work.inputs.set == "a=1");

    let mut state = State::showing(example());
    state.write(in_values("my-values.yaml"), "mine: 1\n");
    state.open_chart("next");
    assert!(state.work.inputs.values == [values("my-values.yaml", "mine: 1\n")]);
}

#[test]
fn undo_goes_back_several_steps_and_keeps_what_was_typed_since() {
    let mut state = State::showing(example());
    state.act(WorkAction::Delete(in_chart("templates/a.yaml")));
    state.write(Source::Set, "a=1");
    state.act(WorkAction::Delete(in_chart("templates/")));
    state.write(in_values("my-values.yaml"), "later: 1\n");
    assert_eq!(state.work.files.len(), 2);
    state.act(Action::Undo);
    state.act(Action::Undo);
    assert_eq!(state.work.files, chart("example"));
    assert!(state.work.inputs.values == [values("my-values.yaml", "later: 1\n")] && state.work.inputs.set == "a=1");
    state.act(Action::Redo);
    assert_eq!(state.work.files.len(), 3);
    assert_eq!(state.edits.next_steps(), [Some("Deleted templates/a.yaml."), Some("Deleted templates/.")]);
}

#[test]
fn a_folder_is_renamed_with_all_that_is_in_it() {
    let mut state = State::showing(example());
    let folder = in_chart("templates/");
    state.act(WorkAction::Show(in_chart("templates/b.yaml")));
    assert!(state.work.check_name(&folder, "values.yaml").is_err());
    assert!(state.work.check_name(&folder, "templates/inner").is_ok());
    state.act(WorkAction::Rename(folder, "templates/inner".into()));
    let paths: Vec<_> = state.work.files.keys().collect();
    assert_eq!(paths, ["Chart.yaml", "templates/inner/a.yaml", "templates/inner/b.yaml", "values.yaml"]);
    assert_eq!(state.work.shown_file, "templates/inner/b.yaml");
}

#[test]
fn a_deleted_comment_comes_back_in_its_place_and_outlasts_a_merge() {
    let mut state = State::showing(example());
    state.comment("1", "First.");
    state.comment("2", "Second.");
    state.discuss(DiscussionAction::Reword("1".into(), "Reworded.".into()));
    let id = state.work.discussion.threads()[0][0].id.clone();
    state.discuss(DiscussionAction::Reword(id, String::new()));
    let stored = state.work.discussion.clone();
    state.comment("3", "Third.");
    state.act(Action::Undo);
    state.act(Action::MergeComments(stored));
    assert_eq!(state.comments(), ["Reworded.", "Second.", "Third."]);
    state.act(Action::Undo);
    assert_eq!(state.comments(), ["First.", "Second.", "Third."]);
    state.act(Action::Redo);
    state.act(Action::Redo);
    assert_eq!(state.comments(), ["Second.", "Third."]);
}

#[test]
fn a_simulated_history_comes_back_beside_later_typing() {
    let mut state = State::showing(example());
    state.act(UpgradeAction::InstallCurrent);
    state.act(UpgradeAction::Run);
    state.act(UpgradeAction::RollBack(1));
    state.act(UpgradeAction::UseChart(None));
    state.write(Source::Past(PastText::Live), "kind: Pod\n");
    state.act(Action::Undo);
    let past = &state.work.upgrade.past;
    assert_eq!((past.steps.len(), past.charts.len(), past.live.as_str()), (2, 1, "kind: Pod\n"));
}

#[test]
fn half_typed_text_outlasts_another_chart_and_its_discarding() {
    let mut state = State::showing(example());
    state.act(WorkAction::Type("form".into(), "Half".into()));
    state.act(WorkAction::Review(true));
    state.open_chart("next");
    state.act(WorkAction::Discard("form".into()));
    assert_eq!(state.work.unsent("form"), None);
    state.act(Action::Undo);
    assert_eq!(state.work.unsent("form"), Some("Half"));
}

#[test]
fn a_newer_values_file_takes_the_place_of_the_one_with_its_name() {
    let mut work = example();
    work.open_values(vec![values("prod.yaml", "old"), values("prod.yaml", "another")]);
    assert_eq!(work.open_values(vec![values("prod.yaml", "new")]), ["prod.yaml"]);
    assert!(work.inputs.values[1..] == [values("prod.yaml", "new"), values("prod-2.yaml", "another")]);
}

#[test]
fn opening_other_work_ends_the_downloads_that_would_replace_it() {
    let mut state = State::showing(example());
    for (id, side) in [(1, None), (2, Some(Side::Installed))] {
        state.act(ViewAction::Begin(Task { id, label: "", side }));
    }
    state.open_chart("next");
    assert_eq!(state.view.tasks.len(), 2);
    state.act(Action::Open(example(), String::new()));
    assert!(matches!(state.view.tasks[..], [Task { id: 1, .. }]));
    state.act(Action::Start(example().with_chart(chart("late"))));
    assert_eq!(state.work.files, chart("example"));
}

#[test]
fn an_error_outlasts_typing_and_goes_with_the_next_attempt() {
    let mut state = State::showing(example());
    state.act(Notice::error("Could not download it."));
    state.write(Source::Set, "a=1");
    assert!(state.notice.is_some());
    state.act(Action::Attempt);
    assert!(state.notice.is_none());
}

#[test]
fn the_error_of_one_apply_does_not_stand_above_the_next() {
    let mut state = State::showing(example());
    state.act(Notice::error("The plan for shop was not completed."));
    state.act(ClusterAction::Confirmed(2));
    assert!(state.notice.is_none());
}
