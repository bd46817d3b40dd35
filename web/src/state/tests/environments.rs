use chartroom_model::Environments;
use chartroom_protocol::Source;

use super::user::values;
use crate::state::{Action, EnvironmentAction, State, UpgradeAction, WorkAction, Workspace};

/// Three files, and the environments `dev` and `prod`, of which the first is on.
fn with_environments() -> State {
    let mut state = State::default();
    for name in ["base", "dev", "prod"] {
        state.apply(WorkAction::AddValues(values(name, "a: 1\n")).into());
    }
    let named = ["dev", "prod"].map(|name| (name.into(), vec!["base".into(), name.into()])).into();
    state.apply(EnvironmentAction::Define(Environments { named, current: "dev".into(), off: Vec::new() }).into());
    state
}

fn applied(state: &State) -> String {
    let files = state.work.inputs.spec().unwrap().values.files;
    files.into_iter().map(|file| file.name).collect::<Vec<_>>().join(" ")
}

fn choose(state: &mut State, name: &str) -> String {
    state.apply(EnvironmentAction::Choose(name.into()).into());
    applied(state)
}

#[test]
fn environments_follow_their_files() {
    let mut state = with_environments();
    assert_eq!(applied(&state), "base dev");
    state.apply(WorkAction::AddValues(values("extra", "")).into());
    state.apply(EnvironmentAction::Toggle("base".into()).into());
    state.apply(WorkAction::Rename(Source::Values("prod".into()), "live".into()).into());
    assert_eq!(applied(&state), "dev extra");
    assert_eq!(choose(&mut state, "prod"), "base live");
    assert_eq!(state.work.shown_values, "live");
    assert_eq!(choose(&mut state, "dev"), "dev extra");

    state.apply(WorkAction::Delete(Source::Values("live".into())).into());
    state.apply(Action::Undo);
    assert_eq!(applied(&state), "dev extra");
    assert_eq!(choose(&mut state, "prod"), "base live");
}

#[test]
fn only_the_files_that_apply_are_installed_and_all_are_shared() {
    let mut state = with_environments();
    state.apply(UpgradeAction::InstallCurrent.into());
    assert!(state.work.upgrade.past.installed.values == state.work.inputs.values[..2]);
    choose(&mut state, "prod");
    assert!(Workspace::received(state.work.shared(), Vec::new()).inputs == state.work.inputs);
}
